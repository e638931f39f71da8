"""An upsert tells a key that a record lacks from one that is null."""

import json
import random

import polars as pl
import pytest

import rowsift
from rowsift.pipeline.export import Export
from rowsift.session import hand_edits
from rowsift.session.exporting import export_rows
from rowsift.session.view import View
from rowsift.sinks import Destination, tables
from rowsift.sources import limits
from tests.support import open_session, profile, write

KEY = 'columns.id = { type = "integer", unique = true }\n'
RECORDS = [{"id": 1, "city": "Graz"}, {"id": 2, "phone": None}, {"id": 3, "phone": "777", "city": ""}, {"id": 4}]
UPDATED = [(1, "111", "Graz"), (2, None, "Nice"), (3, "777", None), (4, None, None)]
XML = """<all><one><id>1</id><city>Graz</city></one><one><id>2</id><phone/></one>
<one><id>3</id><phone>777</phone><city></city></one><one><id>4</id></one></all>"""


def json_lines(records, name="in.jsonl"):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def upsert(database, sources, rules=KEY):
    rowsift.run(sources, profile(rules), database.target, table="t", if_exists="upsert")
    return stored(database)


def stored(database):
    return database.rows("SELECT * FROM t ORDER BY 1, 2")


def add_contacts(database):
    database.execute("CREATE TABLE t (id int UNIQUE, phone text, city text)")
    database.execute("INSERT INTO t VALUES (1, '111', 'Lyon'), (2, '222', 'Nice'), (3, '333', 'Bern')")


@pytest.fixture
def contacts(sqlite_standard):
    add_contacts(sqlite_standard)
    return sqlite_standard


def test_a_lacking_key_keeps_the_stored_value_and_a_null_empties_it(database):
    add_contacts(database)
    assert upsert(database, json_lines(RECORDS)) == UPDATED


@pytest.mark.parametrize(("name", "text"), [("in.json", json.dumps({"data": RECORDS}, indent=1)), ("in.xml", XML)])
def test_so_it_is_in_a_document(contacts, name, text):
    assert upsert(contacts, write(name, text)) == UPDATED


def test_so_it_is_in_small_files_that_are_joined(contacts):
    first = {"id": None, "phone": "0", "city": "-"}
    sources = [json_lines([first, record], f"{record['id']}.jsonl") for record in RECORDS]
    assert [row for row in upsert(contacts, sources) if row[0]] == UPDATED


def test_a_short_array_under_a_header_has_empty_cells(contacts):
    rows = {"values": [["id", "phone", "city"], [1, 555], [2, 666, "Oslo"], [3, 777, "Rome"]]}
    assert upsert(contacts, write("in.json", json.dumps(rows)))[0] == (1, "555", None)


@pytest.mark.parametrize("others", [[], [{"id": 3, "home": {"city": "Rome"}}]])
def test_a_null_object_empties_what_was_inside_it(contacts, others):
    rules = KEY + 'columns.city = { from = ["home.city"], may_be_absent = true }'
    source = json_lines([{"id": 1, "home": None}, {"id": 2}, *others])
    assert upsert(contacts, source, 'extra_columns = "drop"\n' + rules)[:2] == [(1, "111", None), (2, "222", "Nice")]


def test_defaults_are_only_for_new_rows_and_derived_columns_follow_their_inputs(database):
    database.execute("CREATE TABLE t (id int UNIQUE, phone text DEFAULT '?', tier text, area text, label text)")
    database.execute("INSERT INTO t VALUES (1, '111', 'gold', '1', 'a'), (2, '222', 'gold', '2', 'b')")
    rules = """columns.tier.default = "basic"
    columns.area.derive = "coalesce(left(phone, 1), 'none')"
    columns.label.derive = "tier || phone"
    """
    records = [{"id": 1}, {"id": 2, "phone": None, "tier": None}, {"id": 3}, {"id": 4, "phone": "444"}]
    assert upsert(database, json_lines(records), KEY + rules) == [
        (1, "111", "gold", "1", "a"),
        (2, None, "basic", "none", None),
        (3, "?", "basic", "none", None),
        (4, "444", "basic", "4", "basic444"),
    ]


@pytest.mark.parametrize(
    ("rules", "records"),
    [
        (KEY + "columns.phone.fill_down = true", [{"id": 2, "phone": "9"}, {"id": 1}]),
        (KEY + 'columns.phone.transform = "coalesce(phone, city)"', [{"id": 2, "phone": "8"}, {"id": 1, "city": "9"}]),
        (
            'columns.id.type = "integer"\nkeys = [{ columns = ["id"], fill = true, on_fail = "drop" }]',
            [{"id": 1}, {"id": 1, "phone": "9"}],
        ),
    ],
)
def test_a_value_that_a_rule_takes_from_elsewhere_is_stored(contacts, rules, records):
    assert upsert(contacts, json_lines(records), rules)[0][:2] == (1, "9")


@pytest.mark.parametrize(
    ("step", "records"),
    [
        ('do = "unpivot", keep = ["id"], keep_empty = true', [{"id": 1, "a": None}, {"id": 2, "b": "new"}]),
        (
            'do = "split_rows", column = "name", on = "|"',
            [
                {"id": 1, "name": "a", "value": None},
                {"id": 1, "name": "b|"},
                {"id": 2, "name": "b", "value": "new"},
                {"id": 2, "name": "a"},
            ],
        ),
        (
            'do = "transpose"',
            [
                {"is": "id", "w": 1, "x": 1, "y": 2, "z": 2},
                {"is": "name", "w": "a", "x": "b", "y": "a", "z": "b"},
                {"is": "value", "w": None, "z": "new"},
            ],
        ),
    ],
)
def test_steps_keep_the_difference(sqlite_standard, step, records):
    sqlite_standard.execute('CREATE TABLE t (id text, name text, value text, "is" text, UNIQUE (id, name))')
    old_rows = "(1, 'a', 'old'), (1, 'b', 'old'), (2, 'a', 'old'), (2, 'b', 'old')"
    sqlite_standard.execute(f"INSERT INTO t (id, name, value) VALUES {old_rows}")
    rules = f'steps = [{{ {step} }}]\nkeys = [{{ columns = ["id", "name"] }}]'
    assert [row[2] for row in upsert(sqlite_standard, json_lines(records), rules)] == [None, "old", "old", "new"]


@pytest.mark.parametrize("is_sorted_view", [False, True])
def test_the_workbench_stores_hand_edits_too(contacts, is_sorted_view):
    session = open_session(json_lines(RECORDS), rules=KEY)
    session.change(hand_edits.set_cells(session, [0], "city", None), "empty")
    session.change(hand_edits.set_cells(session, [1], "city", "Oslo"), "set")
    if is_sorted_view:
        result = session.evaluate()
        view = View(result, View.of(result, "clean").masks, pl.Series([3, 2, 1, 0], dtype=pl.UInt32))
        export_rows(view, Destination(contacts.target, table="t", if_exists="upsert"))
    else:
        session.export(Export(contacts.target, table="t", if_exists="upsert"))
    assert stored(contacts) == [(1, "111", None), (2, None, "Oslo"), *UPDATED[2:]]


def test_any_mix_of_lacking_keys_and_nulls(database, monkeypatch):
    monkeypatch.setattr(limits, "BULK_BYTES", 0)
    monkeypatch.setattr(tables, "_MOST_STATEMENTS_IN_ORDER", 5)
    chance = random.Random(1)
    records = [{"id": number, "a": chance.choice(["new", None]), "b": "new"} for number in range(200)]
    for record in chance.sample(records[10:], 60):
        record["b"] = None
        del record[chance.choice("ab")]
    database.execute("CREATE TABLE t (id int UNIQUE, a text, b text)")
    upsert(database, json_lines({"id": record["id"], "a": "old", "b": "old"} for record in records))
    expected = [(record["id"], record.get("a", "old"), record.get("b", "old")) for record in records]
    assert upsert(database, json_lines(records)) == expected


def test_a_row_still_finds_the_earlier_row_that_it_refers_to(database, monkeypatch):
    monkeypatch.setattr(tables, "_MOST_STATEMENTS_IN_ORDER", 1)
    database.execute("CREATE TABLE t (id int UNIQUE, boss int REFERENCES t (id), tier text DEFAULT '?')")
    records = [{"id": 1, "tier": "a"}, {"id": 2, "boss": 1}, {"id": 3, "boss": 2, "tier": "b"}]
    rules = KEY + 'columns.boss.type = "integer"'
    assert upsert(database, json_lines(records), rules) == [(1, None, "a"), (2, 1, "?"), (3, 2, "b")]
    with pytest.raises(rowsift.RowsiftError, match="line 4"):
        upsert(database, json_lines([*records, {"id": 4, "boss": 9}]), rules)
