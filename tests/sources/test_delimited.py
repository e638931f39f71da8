"""The CSV reader against the standard library's, and against itself at other block sizes."""

import csv
import io
import random
from unittest.mock import create_autospec

import pytest

from rowsift.sources.delimited import records
from rowsift.sources.delimited.dialect import NO_DELIMITER, Dialect
from tests.support import FUZZ

PIECES = ["a", "bc", "é", "東", "1", " x", ",", ";", '"', "\n", "\r\n", "\\", "'", "\u2028", "x^", "#"]


def plain_reader(text, width, **dialect):
    """The line and cells of each record, and the lines of those that are too short or too long."""
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, **dialect)
    good = []
    broken = []
    line = 1
    for cells in reader:
        is_record = line > 1 and any(cells)
        if is_record and len(cells) == width:
            good.append((line, [cell or None for cell in cells]))
        elif is_record:
            broken.append(line)
        line = reader.line_num + 1
    return good, broken


@pytest.mark.parametrize("seed", range(40 * FUZZ))
def test_it_agrees_with_the_plain_reader(read, block_bytes, seed):
    rng = random.Random(seed)
    width = rng.randint(2, 5)
    faulty = rng.choice([0, 0, 0.1])
    dialect = {"delimiter": rng.choice(",;\t"), "quotechar": rng.choice('""\'')}
    escape = rng.choice([None, None, "\\"])
    out = io.StringIO()
    writer = csv.writer(
        out,
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=csv.QUOTE_ALL if escape else rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        escapechar=escape,
        doublequote=not escape,
        **dialect,
    )
    writer.writerow(f"h{at}" for at in range(width))
    for number in range(80):
        count = width + (rng.choice([-1, 1]) if number > 30 and rng.random() < faulty else 0)
        texts = ["".join(rng.choices(PIECES, k=rng.randint(0, 3))) for _ in range(count - 1)]
        writer.writerow([number, *texts])
    text = out.getvalue()
    good, broken = plain_reader(text, width, escapechar=escape, **dialect)
    block_bytes(rng.choice([60, 300, 1 << 20]))
    options = {"delimiter": dialect["delimiter"], "quote": dialect["quotechar"], "escape": escape or "none"}
    table = read(text, header_line=1, pad_short_rows=False, **options)
    assert list(zip(table.lines, table.rows, strict=True)) == good
    assert list(table.broken) == broken


@pytest.mark.parametrize("seed", range(40 * FUZZ))
def test_fast_equals_slow_on_any_bytes(read, read_source, block_bytes, monkeypatch, seed):
    rng = random.Random(seed)
    delimiter = rng.choice([b",", b",", b", ", b" "])
    noise = [
        b'"',
        b'""',
        b",",
        b"\n",
        b"\r",
        b"\r\n",
        b"\xff",
        b"\0",
        b" ",
        b"\n\n",
        b"\n# c\n",
        b"\\",
        b'\\"',
        b"=",
        b"\t",
    ]
    body = bytearray()
    cells = [b"1", b"ab", b'"c,d"', b'""', b'"e""f"', b'"g\nh"']
    if seed % 4 == 0:
        cells += [b'="007"', b'"=""08"""', b'=""']
    line_end = rng.choice([b"\n", b"\r\n"])
    for _ in range(120):
        body += delimiter.join(rng.choices(cells, k=3)) + line_end
    for _ in range(rng.choice([2, 10, 60])):
        at = rng.randrange(40, len(body))
        body[at : at + rng.randint(0, 2)] = rng.choice(noise)
    block_bytes(rng.choice([30, 100, 400]))
    monkeypatch.setattr(records, "_LOOSE_BYTES", 40)
    options = {"delimiter": delimiter[:1].decode(), "pad_short_rows": rng.random() < 0.3, "encoding": "utf-8"}
    fast = read(delimiter.join([b"a", b"b", b"c\n"]) + body, header_line=1, **options)
    block_bytes(1 << 20)
    monkeypatch.setattr(records, "read_if_all_regular", lambda *_: None)
    monkeypatch.setattr(records, "regular_lines", lambda lines, *_: lines.is_null())
    assert read_source(fast.source) == fast


@pytest.mark.parametrize("delimiter", [",", "\t", "||", "§", NO_DELIMITER])
@pytest.mark.parametrize("quote", ['"', ""])
def test_a_line_splits_as_it_does_field_by_field(delimiter, quote):
    rng = random.Random(1)
    dialect = Dialect(delimiter, quote)
    pieces = [b"a", b" ", b'"', b'"', b'""', b"\r", b"\n", b"\xe2", b"\0", *[delimiter.encode()] * 3]
    for _ in range(2000 * FUZZ):
        data = b"".join(rng.choices(pieces, k=rng.randrange(9))) + b"\n"
        assert dialect.split(data) == dialect.split_by_fields(data, 0), data


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_regular_blocks_are_never_split_in_python(read, read_source, block_bytes, monkeypatch, line_end):
    rows = ["id,k,note", *['1,"a,b","say ""hi"""', '2,"",', '3,é,"two\nlines"'] * 300]
    source = read(line_end.join(rows) + line_end).source
    line_by_line = create_autospec(records.Splitter._line_by_line, side_effect=records.Splitter._line_by_line)
    monkeypatch.setattr(records.Splitter, "_line_by_line", line_by_line)
    block_bytes(2000)
    assert len(read_source(source).rows) == 900
    assert line_by_line.call_count == 0


def test_carriage_returns_end_lines_and_stay_in_cells(read):
    table = read('a,b\r1,"x\ry"\r2,"v\nw"\r3\r')
    assert (table.rows, table.broken) == ([["1", "x\ry"], ["2", "v\nw"]], {5: "too short"})


def test_padding_is_taken_off_alike_with_and_without_quotes(read, block_bytes):
    block_bytes(200)
    plain = "1, a b ,  x\n2, ,\ty\n" * 40
    table = read(f'n, k, v\n0, "p, q", " r"\n{plain}')
    assert table.rows == [["0", "p, q", " r"], *[["1", "a b ", "x"], ["2", None, "y"]] * 40]
