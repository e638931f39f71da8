"""Records inside the replies of services."""

import json

import pytest

from rowsift.errors import RowsiftError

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
    assert (table.names, table.rows, table.lines, table.broken) == (["a"], [["1"], ["2"], ["3"]], lines, {})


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
    assert (table.names, table.lines) == (["items", "id", "total"], [1, 2])
    assert 'Set records to "items"' in table.info.notes[0]
    assert len(read(text, "in.jsonl", records="items").rows) == 2 * items


def test_a_page_that_is_cut_short_is_refused(read):
    with pytest.raises(RowsiftError, match="cut short"):
        read(PAGES + '{"data":[{"a":4},{"a"', "in.jsonl")


def test_names_that_do_not_fit_the_records_are_not_used(read):
    table = read('{"columns":["a"],"data":[["x","y"],["z","w"]]}', "in.json")
    assert (table.names, len(table.rows)) == (["column_1", "column_2"], 2)
    assert '"columns"' in table.info.notes[0]


@pytest.mark.parametrize("keys", ['"request_id":1,"status":"paid","total":9', '"credit_limit":5'])
def test_a_record_with_no_word_of_paging_is_no_page(read, keys):
    assert "items" in read(f'{{{keys},"items":[{{"sku":"x"}}]}}\n' * 3, "in.jsonl").names
