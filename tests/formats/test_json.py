"""JSON values and shapes, and the agreement of the three ways in which records are read."""

import gzip
import json
import random

import pytest

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.json import batches
from rowsift.sources.json.columns import BlockMaker
from tests.support import FUZZ


def cells(table):
    return [filled for _, filled in table.records.values()]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('{"a":0.10,"b":1E+5,"c":12345678901234567890123}', {"a": "0.10", "b": "1E+5", "c": "12345678901234567890123"}),
        ('{"a":true,"b":null,"c":"","d":"null"}', {"a": "true", "d": "null"}),
        ('{"a":{"b":{"c":1}},"d":{}}', {"a.b.c": "1", "d": "{}"}),
        ('{"a": [1.50, {"b": "é"}, []]}', {"a": '[1.50,{"b":"é"},[]]'}),
        (r'{"a":"\"q\": \\n \ud83d\ude00\n","b":":"}', {"a": '"q": \\n 😀\n', "b": ":"}),
        ('{"a":1,"a":2}', {"a": "2", "a#2": "1"}),
        ('{"a.b":1,"a":{"b":2}}', {"a.b": "2", "a.b#2": "1"}),
        ('{"a":[{"b":1,"b":2}]}', {"a": '[{"b":1,"b":2}]'}),
        ('{"n":{"a":1},"n":{"c":2}}', {"n.c": "2", "n#2.a": "1"}),
        ('{"a":NaN}', {"a": "NaN"}),
    ],
)
@pytest.mark.parametrize("bulk", [False, True])
def test_values(read, block_bytes, line, expected, bulk):
    if bulk:
        block_bytes(1 << 20)
    assert cells(read(f"{line}\n" * 4, "in.jsonl")) == [expected] * 4


@pytest.mark.parametrize(
    ("text", "expected", "lines", "broken"),
    [
        ('[\n {"a": 1},\n\n {\n  "a": 2\n }\n]', ["1", "2"], [2, 4], {}),
        ('{"n": 2, "x": [1], "r": {"items": [{"a": "]"}, {"a": "\\\\"}]}}', ["]", "\\"], [1, 1], {}),
        ('{"a": 1}\n\n{"a"\n3\n{"a": 2}', ["1", "2"], [1, 5], {3: "bad JSON", 4: "bad JSON"}),
        ('{"a": \n{"a": 1}\n{"a": 2}\n', ["1", "2"], [2, 3], {1: "bad JSON"}),
        ('{\n "a": 1\n}\n{\n "a": 2\n}\n', ["1", "2"], [1, 4], {}),
        ('{"a": 1}', ["1"], [1], {}),
        ('[{"a": 1},\n{"a": oops},\n{"a": 2},\n]', ["1", "2"], [1, 3], {2: "bad JSON"}),
        ('[\n{"a": 1},\n{"a": 2}\n]\n[{"a": 3}]', ["1", "2", "3"], [2, 3, 5], {}),
        ('{"a": "\\ud83d"}\n{"a": 1}\n', ["1"], [2], {1: "bad JSON"}),
        ('// export "v2"\n[{"a": 1},\n{"a": 2}]', ["1", "2"], [2, 3], {}),
        ('Results:\n\n{\n "data": [{"a": 1}]\n}', ["1"], [4], {}),
        ('```json\n[{"a": 1}]\n```\n', ["1"], [2], {}),
        ('Here:\r\n```\r\n{"a": 1}\r\n{"a": 2}\r\n```', ["1", "2"], [3, 4], {}),
        ('HTTP/1.1 200 OK\nETag: "x"\n\n{"data": [{"a": 1}]}', ["1"], [4], {}),
        ('[["a"],\n[1],\n[2]]', ["1", "2"], [2, 3], {}),
        ('[["a"],\n[oops],\n[2]]', ["2"], [3], {2: "bad JSON"}),
        ("[]", [], [], {}),
        ('{"count": 0, "data": []}', [], [], {}),
    ],
)
@pytest.mark.parametrize("size", [5, 1 << 20])
def test_shapes(read, block_bytes, text, expected, lines, broken, size):
    block_bytes(size)
    table = read(text, "in.json")
    assert cells(table) == [{"a": value} for value in expected]
    assert table.lines == lines
    assert table.broken == broken


@pytest.mark.parametrize(
    "text", ['[{"a": 1}, {"a": 2}', '[{"a": 1}, {"a"', '[{"a": 1},', '{"data": [{"a": 1}]', '[{"a": 1}] x']
)
def test_a_document_that_is_cut_short_is_refused(read, text):
    with pytest.raises(RowsiftError, match=r"in\.json"):
        read(text, "in.json")


def test_arrays_that_are_not_read_are_named_and_can_be_chosen(read):
    text = '{"users": [{"a": 1}], "orders": [{"b": 1}, {"b": 2}]}'
    table = read(text, "in.json")
    assert table.info.records == "orders"
    assert '"users"' in table.info.notes[0]
    assert read(text, "in.json", records="users").rows == [["1"]]
    assert read(text, "in.json", records=".").names == ["users", "orders"]
    with pytest.raises(RowsiftError, match='"users", "orders"'):
        read(text, "in.json", records="user")


def test_records_that_are_no_objects(read):
    assert read("[[1, 2.0], [3, null]]", "in.json").rows == [["1", "2.0"], ["3", None]]
    assert read('["a", "b"]', "in.json").names == ["value"]


def test_a_header_among_arrays_can_be_switched_off(read):
    assert read('[["a"], [1]]', "in.json", header_line=0).rows == [["a"], ["1"]]


def test_json_in_the_first_cell_of_a_table_is_no_document(read):
    assert read('data\tn\n{"a": 1}\t2\n{"a": 3}\t4\n').names == ["data", "n"]


def test_a_line_of_json_among_records_is_no_document(read):
    assert read("# made by x\n" * 45 + 'k,n\na,1\n{"a": 1}\nb,2\n').rows == [["a", "1"], ["b", "2"]]


def test_only_wanted_columns_are_built(read):
    text = '{"type":"a","who":{"id":1,"x":2},"y":3}\n{"type":"b","y":tru}\n{"who.id":5}\n'
    table = read(text, "in.jsonl", wanted={"type", "who.id"})
    assert table.rows == [["a", "1"], [None, "5"]]
    assert table.broken == {2: "bad JSON"}


@pytest.mark.parametrize("line", ['{"n":{"a":1},"n":{"c":2}}', '{"n":{"a":1},"n":null}', '{"n":{"a":1},"n":{"a":2}}'])
@pytest.mark.parametrize("name", ["n.a", "n#2.a"])
def test_a_repeated_key_reads_the_same_when_only_part_of_it_is_wanted(read, line, name):
    (whole,) = cells(read(line, "in.jsonl"))
    (part,) = cells(read(line, "in.jsonl", wanted={name}))
    assert part.get(name) == whole.get(name)


def plain_cells(value, prefix=""):
    for key, item in value.items():
        if isinstance(item, dict):
            yield from plain_cells(item, f"{prefix}{key}.")
        elif item not in (None, ""):
            yield prefix + key, item if isinstance(item, str) else json.dumps(item)


@pytest.mark.parametrize("seed", range(30))
def test_it_agrees_with_the_plain_reader(read, block_bytes, seed):
    rng = random.Random(seed)
    marks = ["a", "é", "😀", '"', "\\", ":", ",", "{", "]", "\n", "u0041", "null", " ", "\x1f"]

    def value():
        if rng.random() < 0.5:
            return "".join(rng.choices(marks, k=rng.randint(0, 3)))
        return rng.choice([None, True, rng.randint(-5, 5), rng.random()])

    records = [{"id": value(), "é": {"id": value(), "n": value()}, "z": value()} for _ in range(60)]
    rng.choice(records)["late"] = "x"
    style = {"ensure_ascii": rng.random() < 0.5, "separators": rng.choice([(",", ":"), (", ", ": ")])}
    if seed % 2:
        text = json.dumps({"data": records}, indent=rng.choice([None, 2]), **style)
    else:
        text = "".join(json.dumps(record, **style) + "\n" for record in records)
    text = text.replace("\n", rng.choice(["\n", "\r\n"]))
    block_bytes(rng.choice([400, 1500, 1 << 20]))
    assert cells(read(text, "in.json")) == [dict(plain_cells(record)) for record in records]


def test_regular_lines_are_never_decoded_one_by_one(read, block_bytes, monkeypatch):
    block_bytes(1 << 20)
    monkeypatch.setattr(batches, "_decode", None)
    table = read('{"a":1.0,"b":"x\\"y"}\n{"a":null,"b":"12:30"}\n' * 9, "in.jsonl")
    assert table.rows == [["1.0", 'x"y'], [None, "12:30"]] * 9


STRINGS = [b"", b"x", b":", b"a:b", "é".encode(), rb"\"", rb"\\", rb"\":", rb"\u003a", b"null"]
BARE_VALUES = [b"null", b"true", b"0", b"-0", b"-0.0", b"1.50", b"1e5", b"12345678901234567890123"]
SCALARS = [b'"%b"' % text for text in STRINGS] + BARE_VALUES
NESTED_VALUES = [b"{}", b"[1.0, {}]", b'{"n":1}', b'{"n":1,"n":2}', b'[{"b":1,"b":2}]']
NOISE = [bytes([code]) for code in b'"\\:,{}[ \t\r\n\x1f\xff0n'] + [b"", b'":', rb"\ud83d", rb"\"", b'"id":1,']


def damaged_lines(rng, values):
    """Records of one shape, some with a few bytes changed. The first are whole, so that a template is found."""
    shape = rng.choice(
        [b'{"id":%b,"who":{"id":%b,"n":%b},"z":%b}', b' {"id": %b, "who": {"id": %b},\t"who.n": %b, "z": %b }']
    )
    end = rng.choice([b"\n", b"\r\n"])
    lines = [bytearray(shape % tuple(rng.choices(values, k=4)) + end) for _ in range(150)]
    for line in rng.choices(lines[5:], k=rng.choice([0, 3, 30, 150])):
        start = rng.randrange(len(line) + 1)
        line[start : start + rng.randint(0, 2)] = rng.choice(NOISE)
    return b"".join(lines)


def switch_off_fast_ways(monkeypatch):
    monkeypatch.setattr(BlockMaker, "_template", lambda *_: None)
    monkeypatch.setattr(batches, "_objects", lambda _: {})


@pytest.mark.parametrize("seed", range(30 * FUZZ))
def test_fast_equals_slow_on_any_bytes(read, read_source, block_bytes, monkeypatch, seed):
    rng = random.Random(seed)
    data = damaged_lines(rng, SCALARS + NESTED_VALUES if seed % 3 == 0 else SCALARS)
    block_bytes(rng.choice([700, 3000, 1 << 20]))
    monkeypatch.setattr(limits, "BLOCK_CELLS", rng.choice([300, 10_000]))
    monkeypatch.setattr(limits, "PIECE_BYTES", rng.choice([100, 10_000]))
    fast = read(gzip.compress(data) if seed % 2 else data, format="jsonl", encoding="utf-8")
    wanted = set(rng.sample(["id", "who", "who.id", "who.n", "z", "z.n", "absent"], 2))
    narrowed = read_source(fast.source, wanted)
    switch_off_fast_ways(monkeypatch)
    assert read_source(fast.source) == fast
    assert narrowed.lines == fast.lines
    assert narrowed.broken == fast.broken
    assert cells(narrowed) == [{name: row[name] for name in wanted if name in row} for row in cells(fast)]


def test_faults_in_two_lines_do_not_cancel_out(read, block_bytes):
    block_bytes(1 << 20)
    table = read('{"a":"x","b":1}\n' * 5 + '{"a":"x\\","b":1}\n{"a":"x"y","b":1}\n', "in.jsonl")
    assert table.broken == {6: "bad JSON", 7: "bad JSON"}


@pytest.mark.parametrize("split", ['{"b":[{}\n,{}]}', '{"b":[{},\n{}]}', '{"b":[{}\n{}]}'])
def test_narrowed_records_keep_to_their_lines(read, block_bytes, split):
    block_bytes(1 << 20)
    table = read('{"a":1,"b":[]}\n' * 5 + '{"a":2}{"a":3}\n' + split + "\n", "in.jsonl", wanted={"a"})
    assert table.rows == [["1"]] * 5
    assert list(table.broken) == [6, 7, 8]


@pytest.mark.parametrize(
    "line",
    [
        '{"id": 7, "who": {"name": "Zoë", "at": {"x": 0.10}}, "ok": true, "tags": [1,"a"], "more": {}}',
        '{"zip": "007", "zero": "-0", "list": "[1, 2]", "none": "null", "nan": "NaN", "two": "1,\\"v\\":1"}',
        '{"a": 1, "a.b": 2, "c": {"d": 3, "d.e": 4}, "f.": 5}',
    ],
)
def test_a_parsed_record_is_spelled_as_it_was(read, line):
    table = read(f'{line}\n{{"other": 1}}\n', "in.jsonl")
    assert table.source.raw_record(tuple(table.names), tuple(table.rows[0])) == line


def test_rare_keys_keep_their_rows_in_blocks_of_any_size(read, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_CELLS", 30_000)
    lines = [f'{{"id": {row}, "m": {{"k{row * 7 % 300}": {row}}}}}\n\n' for row in range(600)]
    table = read("".join(lines), "in.jsonl")
    expected = [{"id": str(row), f"m.k{row * 7 % 300}": str(row)} for row in range(600)]
    assert cells(table) == expected
