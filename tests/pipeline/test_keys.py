import random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rowsift
from rowsift.pipeline.key_table import KeyTable
from rowsift.pipeline.key_winners import may_repeat
from rowsift.sources import limits
from tests.support import FUZZ, profile, read_jsonl, run, write, write_csv


@pytest.mark.parametrize(("keep", "kept"), [("first", "1345"), ("last", "3456"), ("none", "345")])
def test_composite_keys(keep, kept):
    rules = f'keys = [{{ columns = ["a", "b"], keep = "{keep}" }}]'
    clean, rejected = run("n,a,b\n1,x,yz\n2,x,yz\n3,xy,z\n4,x,\n5,x,\n6,x,yz\n", rules)
    assert "".join(row["n"] for row in clean) == kept
    assert all('a, b: "x", "yz"' in reasons for reasons in rejected.values())


def test_a_repeat_names_the_line_and_source_of_the_row_that_stays():
    sources = [write("a.csv", "id,k\n1.0,x\n"), write("b.csv", "id,k\n2,x\n1,x\n")]
    cleaned = rowsift.clean(sources, profile('columns.id = { type = "decimal", unique = true }'))
    assert cleaned.rejected["_reasons"].to_list() == ['id: "1" repeats line 2 of a.csv']


def going_down_the_rows(rows):
    """Return the numbers of the rows that a plain loop keeps. An empty key never collides."""
    seen_a = set()
    seen_b = set()
    kept = []
    for number, (a, b, is_otherwise_clean) in enumerate(rows):
        repeats = a in seen_a - {None} or b in seen_b - {None}
        if is_otherwise_clean and not repeats:
            kept.append(number)
            seen_a.add(a)
            seen_b.add(b)
    return kept


KEY = st.none() | st.integers(0, 12)


@settings(max_examples=30 * FUZZ)
@given(
    st.lists(st.tuples(KEY, KEY, st.sampled_from([1, 1, 1, 0])), min_size=1, max_size=40), st.sampled_from([40, 10**6])
)
def test_two_keys_keep_what_a_plain_loop_keeps(rows, block_bytes):
    write_csv("in.csv", [("n", "a", "b", "ok"), *((number, *row) for number, row in enumerate(rows))])
    rules = profile("""
        columns = { a = { type = "integer", unique = true }, b = { unique = true }, ok = { allowed = ["1"] } }
        read = { header_line = 1, delimiter = "," }
    """)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "BLOCK_BYTES", block_bytes)
        write("out.jsonl", "")
        rowsift.run("in.csv", rules, "out.jsonl", rejects="bad.jsonl")
        in_memory = rowsift.clean("in.csv", rules)
    assert [int(row["n"]) for row in read_jsonl("out.jsonl")] == going_down_the_rows(rows)
    assert in_memory.rejected.to_dicts() == read_jsonl("bad.jsonl")


@pytest.mark.parametrize("kind", ["text", "integer", "decimal"])
def test_keys_that_rise_and_then_scatter(kind, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 15_000)
    scattered = random.Random(1).choices(range(10_000, 30_000), k=8000)
    keys = [*range(12_000, 15_000), *scattered, *range(29_000, 32_000)]
    clean, _ = run(
        "id,k\n" + "".join(f"{key},a\n" for key in keys), f'columns.id = {{ type = "{kind}", unique = true }}'
    )
    assert [int(row["id"]) for row in clean] == list(dict.fromkeys(keys))


def test_the_key_table_grows_and_is_not_fooled_by_equal_hashes(monkeypatch):
    table = KeyTable()
    keys = pl.int_range(200_000, eager=True).shuffle(seed=1)
    monkeypatch.setattr(pl.Series, "hash", lambda series: (series // 2).cast(pl.UInt64) * 0x9E3779B97F4A7C15)
    for start in range(0, 100_000, 20_000):
        table.add(pl.DataFrame({"key": keys.slice(start, 20_000), "place": -keys.slice(start, 20_000)}))
    positions, places = table.find(keys)
    assert positions.sort().to_list() == list(range(100_000))
    assert (keys.gather(positions) == -places).all()


CONTACTS = """email,updated,phone,city
a@x.org,2026-01-05,555-0101,Lyon
b@x.org,2026-01-06,,Graz
a@x.org,2026-02-01,,Leeds
a@x.org,2025-12-01,555-0199,Porto
a@x.org,,555-0000,York
"""


@pytest.mark.parametrize("block_bytes", [40, 10**6])
@pytest.mark.parametrize(
    ("settings", "survivor"),
    [
        ('keep = "last", order_by = "updated"', (None, "Leeds", None)),
        ('keep = "first", order_by = "updated"', ("555-0199", "Porto", "0199")),
        ('keep = "last", order_by = "updated", fill = true', ("555-0101", "Leeds", "0101")),
    ],
)
def test_the_row_that_stays_goes_by_a_column_and_takes_what_it_lacks(settings, survivor, block_bytes, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block_bytes)
    rules = f"""
        columns.updated.type = "date"
        columns.ending.derive = "right(phone, 4)"
        keys = [{{ columns = ["email"], on_fail = "drop", {settings} }}]
    """
    clean, _ = run(CONTACTS, rules)
    [row] = [row for row in clean if row["email"] == "a@x.org"]
    assert (row["phone"], row["city"], row["ending"]) == survivor
    assert rowsift.clean("in.csv", profile(rules)).clean["phone"].to_list() == [row["phone"] for row in clean]


def test_a_fill_keeps_its_digits_is_logged_and_never_comes_from_a_reject():
    rules = """
        columns.price.type = "decimal"
        columns.n.type = "integer"
        keys = [{ columns = ["id"], fill = true }]
    """
    run("id,price,n\n1,,1\n1,9.99,x\n1,1.250,2\n", rules, log="log.jsonl")
    assert read_jsonl("out.jsonl", parse_float=str) == [{"id": "1", "price": "1.250", "n": 1}]
    assert [entry["rule"] for entry in read_jsonl("log.jsonl") if entry["line"] == 2] == ["fill"]


def test_repeats_are_found_among_many_shuffled_keys():
    keys = pl.int_range(60_000, eager=True).shuffle(seed=1)
    for values in (keys, keys.cast(pl.String)):
        with_repeat = pl.concat([values, values.slice(7, 1)])
        assert may_repeat(with_repeat).arg_true().to_list() == [7, 60_000]
