"""Records inside the replies of services."""

import json
from pathlib import Path

import pytest

from rowsift.errors import RowsiftError
from rowsift.sources import open_sources
from rowsift.sources.json import survey

PAGES = '{"data":[{"a":1},{"a":2}],"next":"x"}\n{"data":[{"a":3}],"next":null}\n'


@pytest.mark.parametrize("size", [5, 1 << 20])
@pytest.mark.parametrize(
    ("text", "name", "lines"),
    [
        (PAGES, "in.jsonl", [1, 1, 2]),
        (PAGES, "in.json", [1, 1, 2]),
        ('{"count":3,"results":[]}\n{"count":3,"results":[{"a":1},{"a":2},{"a":3}]}\n', "in.jsonl", [2, 2, 2]),
        ('{\n"items":[{"a":1}],\n"meta":{"n":1}\n}\n{\n"items":[{"a":2},{"a":3}]\n}', "in.json", [2, 6, 6]),
        ('{"took":1,"hits":{"total":3,"hits":[{"a":1},{"a":2},{"a":3}]}}\n', "in.jsonl", [1, 1, 1]),
        ('[{"a":1},{"a":2}]\n[{"a":3}]\n[]\n', "in.jsonl", [1, 1, 2]),
        ('[{"page":1,"total":3},[{"a":1},{"a":2},{"a":3}]]', "in.json", [1, 1, 1]),
        ('[\n{"page":1},\n[\n{"a":1},\n{"a":2},\n{"a":3}\n]\n]', "in.json", [4, 5, 6]),
        ('[{"page":1},[{"a":1},{"a":2}]]\n[{"page":2},[{"a":3}]]\n', "in.jsonl", [1, 1, 2]),
        ('{"columns":["a"],"index":[0,1,2],"data":[[1],[2],[3]]}', "in.json", [1, 1, 1]),
        ('{"rows":[[1],[2],[3]],"fields":[{"name":"a","type":"int"}]}', "in.json", [1, 1, 1]),
    ],
)
def test_records_are_found_in_their_envelope(read, block_bytes, text, name, lines, size):
    block_bytes(size)
    table = read(text, name)
    assert table.names == ["a"]
    assert table.rows == [["1"], ["2"], ["3"]]
    assert table.lines == lines
    assert table.broken == {}


def test_what_is_around_the_records_is_named(read):
    assert '"next"' in read(PAGES, "in.jsonl").info.notes[0]
    assert '"0.page"' in read('[{"page":1},[{"a":1}]]', "in.json").info.notes[0]
    assert read('{"columns":["a"],"data":[[1]]}', "in.json").info.notes == ()


def test_the_envelope_can_be_read_instead(read):
    assert read(PAGES, "in.jsonl", records=".").names == ["data", "next"]
    assert read(PAGES, "in.jsonl", format="jsonl").names == ["data", "next"]
    assert read('[{"page":1},[{"a":1}]]', "in.json", records=".").names == ["page"]
    assert read('[{"page":1},[{"a":1}]]', "in.json", records="1").names == ["a"]


@pytest.mark.parametrize("items", [1, 20_000])
def test_an_order_with_items_stays_a_record(read, items):
    text = (json.dumps({"items": [{"sku": "x"}] * items, "id": 7, "total": 5}) + "\n") * 2
    table = read(text, "in.jsonl")
    assert table.names == ["items", "id", "total"]
    assert table.lines == [1, 2]
    assert 'Set records to "items"' in table.info.notes[0]
    assert len(read(text, "in.jsonl", records="items").rows) == 2 * items


def test_a_page_that_is_cut_short_is_refused(read):
    with pytest.raises(RowsiftError, match="cut short"):
        read(PAGES + '{"data":[{"a":4},{"a"', "in.jsonl")


def test_names_that_do_not_fit_the_records_are_not_used(read):
    table = read('{"columns":["a"],"data":[["x","y"],["z","w"]]}', "in.json")
    assert table.names == ["column_1", "column_2"]
    assert len(table.rows) == 2
    assert '"columns"' in table.info.notes[0]


@pytest.mark.parametrize("keys", ['"request_id":1,"status":"paid","total":9', '"credit_limit":5'])
def test_a_record_with_no_word_of_paging_is_no_page(read, keys):
    assert "items" in read(f'{{{keys},"items":[{{"sku":"x"}}]}}\n' * 3, "in.jsonl").names


@pytest.mark.parametrize("size", [5, 1 << 20])
@pytest.mark.parametrize(
    "page",
    [
        '{"error":"rate limit"}',
        '{"data":{"a":9},"next":4}',
        '{"items":[{"a":9}]}',
        '{"data":null,"errors":[1],"next":1}',
    ],
)
def test_a_page_of_another_shape_is_rejected(read, block_bytes, page, size):
    block_bytes(size)
    table = read(f'{page}\n{PAGES}{page}\n{{"data":null,"next":null}}\n{PAGES}', "in.jsonl")
    assert table.lines == [2, 2, 3, 6, 6, 7]
    assert table.broken == {1: "another shape", 4: "another shape"}
    assert table.raws == [page, page]


def test_one_line_like_a_page_does_not_make_the_others_pages(read):
    table = read('{"items":[{"sku":"A"}]}\n' + '{"order":1}\n' * 5, "in.jsonl")
    assert table.lines == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("size", [5, 1 << 20])
@pytest.mark.parametrize("name", ["in.json", "in.jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        '{"columns":["a","b"],"data":[[1,2]]}\n{"columns":["b","c","a"],"data":[[4,5,3]]}\n{"data":[[7,8,6]]}\n',
        '{"data":[[1,2]],"columns":["a","b"]}\n{"data":[[4,5,3],[7,8,6]],"columns":["b","c","a"]}\n',
    ],
)
def test_each_page_is_read_by_its_own_names(read, block_bytes, text, name, size):
    block_bytes(size)
    table = read(text, name)
    assert table.names == ["a", "b", "c"]
    assert table.rows == [["1", "2", None], ["3", "4", "5"], ["6", "7", "8"]]


def test_each_page_may_start_with_its_own_header(read):
    table = read('{"values":[["a","b"],[1,2]]}\n{"values":[["b","a"],[4,3]]}\n', "in.json", records="values")
    assert table.rows == [["1", "2"], ["3", "4"]]
    assert table.skipped == 2


@pytest.mark.parametrize("keys", [["columns", "index", "data"], ["data", "columns"]])
def test_records_and_their_names_are_found_past_a_long_array(read, monkeypatch, keys):
    monkeypatch.setattr(survey, "_SURVEY_BYTES", 10)
    members = {"columns": ["a"], "index": [0, 1], "data": [["x"], ["y"]]}
    table = read(json.dumps({key: members[key] for key in keys}), "in.json")
    assert table.names == ["a"]
    assert table.rows == [["x"], ["y"]]


ONE = [{"id": 1}]
MANY = [{"id": 2}, {"id": 3}]
USERS = [{"name": "Ann"}, {"name": "Bo"}, {"name": "Cy"}]


def replayed(document, remembered, **replay):
    Path("in.json").write_text(document if isinstance(document, str) else json.dumps(document))
    (source,) = open_sources(["in.json"], {"records": remembered}, expected_columns=(("id",),), **replay)
    return source


def test_the_array_that_was_read_is_learned_and_the_others_are_offered(read):
    info = read(json.dumps({"orders": ONE, "users": USERS}), "in.json").info
    assert info.learned == (("records", "users"),)
    assert [(found.preview[:2], found.is_read) for found in info.tables] == [
        ((("id",), ("1",)), False),
        ((("name",), ("Ann",)), True),
    ]


@pytest.mark.parametrize(
    ("document", "remembered", "ids"),
    [
        ({"orders": ONE, "refunds": MANY}, "orders", ["1"]),
        ({"orders": [], "refunds": MANY}, "orders", []),
        ({"orders": ONE, "users": USERS}, None, ["1"]),
        ({"data": ONE, "users": USERS}, "orders", ["1"]),
        ({"week 2": ONE}, "week 1", ["1"]),
        (MANY, "orders", ["2", "3"]),
        ('{"id":1}\n' * 30, "orders", ["1"] * 30),
        ({"id": 1, "items": USERS}, None, ["1"]),
    ],
)
def test_a_replay_reads_the_array_with_its_columns(read_source, document, remembered, ids):
    assert [row[0] for row in read_source(replayed(document, remembered)).rows] == ids


@pytest.mark.parametrize(
    ("document", "remembered", "typed_keys", "words"),
    [
        ({"orders": ONE, "refunds": MANY}, None, set(), "several places"),
        ({"refunds": MANY}, "orders", set(), 'no array at "orders"'),
        ({"data": MANY}, "orders", {"records"}, 'no array at "orders"'),
    ],
)
def test_a_replay_stops_sooner_than_read_other_records(document, remembered, typed_keys, words):
    with pytest.raises(RowsiftError, match=words):
        replayed(document, remembered, typed_keys=typed_keys)
