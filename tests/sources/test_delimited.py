"""The CSV reader against the standard library's, and against itself at other block sizes."""

import csv
import io
import json
import random

import pytest

from rowsift.sources.delimited import records
from rowsift.sources.delimited.dialect import NO_DELIMITER, Dialect
from tests.support import FUZZ

PIECES = ["a", "bc", "é", "東", "1", " x", ",", ";", '"', "\n", "\r\n", "\\", "'", "\u2028", "x^", "#"]


def plain_reader(text, width, **dialect):
    """The line and cells of each record, and the lines of those that are too short or too long."""
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, **dialect)
    good, broken, line = [], [], 1
    for cells in reader:
        if line > 1 and any(cells):
            good.append((line, [cell or None for cell in cells])) if len(cells) == width else broken.append(line)
        line = reader.line_num + 1
    return good, broken


@pytest.mark.parametrize("seed", range(40))
def test_it_agrees_with_the_plain_reader(read, block_bytes, seed):
    rng = random.Random(seed)
    width, faulty = rng.randint(2, 5), rng.choice([0, 0, 0.1])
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


@pytest.mark.parametrize("seed", range(40))
def test_fast_equals_slow_on_any_bytes(read, read_source, block_bytes, monkeypatch, seed):
    rng = random.Random(seed)
    delimiter = rng.choice([b",", b",", b", ", b" "])
    noise = [b'"', b'""', b",", b"\n", b"\r", b"\r\n", b"\xff", b"\0", b" ", b"\n\n", b"\n# c\n", b"\\", b'\\"']
    body = bytearray()
    for _ in range(120):
        body += delimiter.join(rng.choices([b"1", b"ab", b'"c,d"', b'""', b'"e""f"', b'"g\nh"'], k=3)) + b"\n"
    for _ in range(rng.choice([2, 10, 60])):
        at = rng.randrange(40, len(body))
        body[at : at + rng.randint(0, 2)] = rng.choice(noise)
    block_bytes(rng.choice([30, 100, 400]))
    monkeypatch.setattr(records, "_LOOSE_BYTES", 40)
    options = {"delimiter": delimiter[:1].decode(), "pad_short_rows": rng.random() < 0.3, "encoding": "utf-8"}
    fast = read(delimiter.join([b"a", b"b", b"c\n"]) + body, header_line=1, **options)
    block_bytes(1 << 20)
    monkeypatch.setattr(records, "regular_lines", lambda lines, *_: lines.is_null())
    assert read_source(fast.source) == fast


@pytest.mark.parametrize("delimiter", [",", "\t", "||", "§", NO_DELIMITER])
@pytest.mark.parametrize("quote", ['"', ""])
def test_a_line_splits_as_it_does_field_by_field(delimiter, quote):
    rng, dialect = random.Random(1), Dialect(delimiter, quote)
    pieces = [b"a", b" ", b'"', b'"', b'""', b"\r", b"\n", b"\xe2", b"\0", *[delimiter.encode()] * 3]
    for _ in range(2000 * FUZZ):
        data = b"".join(rng.choices(pieces, k=rng.randrange(9))) + b"\n"
        assert dialect.split(data) == dialect.split_by_fields(data, 0), data


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_regular_blocks_are_never_split_in_python(read, read_source, block_bytes, monkeypatch, line_end):
    rows = ["id,k,note", *['1,"a,b","say ""hi"""', '2,"",', '3,é,"two\nlines"'] * 300]
    source = read(line_end.join(rows) + line_end).source
    calls, line_by_line = [], records.Splitter._line_by_line
    monkeypatch.setattr(records.Splitter, "_line_by_line", lambda *args: calls.append(1) or line_by_line(*args))
    block_bytes(2000)
    assert len(read_source(source).rows) == 900
    assert len(calls) == 1


def test_carriage_returns_end_lines_and_stay_in_cells(read):
    table = read('a,b\r1,"x\ry"\r2,"v\nw"\r3\r')
    assert (table.rows, table.broken) == ([["1", "x\ry"], ["2", "v\nw"]], {5: "too short"})


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *((name, "Zoë 東京") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32")),
        ("cp1252", "Besançon café crème à 5 €"),
        ("cp1252", "Müller Straße"),
        ("cp1252", "£5"),
        ("cp1252", "José"),
        ("utf-16-le", "Оплата товаров и услуг в магазине"),
        ("cp1251", "Оплата товаров и услуг в магазине"),
        ("cp932", "東京都の銀行口座への振込です"),
    ],
)
def test_encodings(read, block_bytes, encoding, word):
    block_bytes(33)
    assert read(f"id,name\n1,plain\n2,{word}\n".encode(encoding)).rows == [["1", "plain"], ["2", word]]


def test_the_first_accent_comes_late(read_source, tmp_path):
    from rowsift.sources import open_sources

    (tmp_path / "in.csv").write_bytes(("id,name\n" + "1,plain\n" * 400_000 + "2,café crème\n").encode("cp1252"))
    *_, block = open_sources([str(tmp_path / "in.csv")], {})[0].blocks()
    assert (block.cells[1][-1], block.source.encoding) == ("café crème", "cp1252")


def test_one_bad_line_in_utf8_costs_only_that_line(read):
    table = read(b"id,k\n1,bad \xff\n" + "2,é\n3,\ufffd\n".encode())
    assert (table.rows, table.broken) == ([["2", "é"], ["3", "\ufffd"]], {2: "bad encoding"})


def test_an_order_mark_before_another_encoding_is_no_part_of_the_header(read):
    table = read(b"\xef\xbb\xbf" + "id,name\n1,Müller Straße\n2,Bäckerei\n".encode("cp1252"))
    assert (list(table.names), table.rows) == (["id", "name"], [["1", "Müller Straße"], ["2", "Bäckerei"]])


@pytest.mark.parametrize(("real", "named"), [("utf-8-sig", "cp1252"), ("utf-16", "utf-8"), ("utf-16-le", "utf-16")])
def test_the_option_gives_way_to_a_mark_and_needs_none(read, real, named):
    assert read("id,name\n1,José\n".encode(real), encoding=named).rows == [["1", "José"]]


def test_many_amounts_in_pounds_are_no_other_script(read):
    amounts = [f"£{number * 37}.{number % 90 + 10}" for number in range(600)]
    text = "k,amount\n" + "".join(f"a,{amount}\n" for amount in amounts)
    assert [cell for _, cell in read(text.encode("cp1252")).rows] == amounts


@pytest.mark.parametrize("padding", ["", " ", "  "])
def test_one_long_line_of_utf8_is_not_judged_by_where_it_is_cut(read, padding):
    text = padding + json.dumps([{"t": "東京都の天気" * 500}] * 200, ensure_ascii=False)
    assert {cell for [cell] in read(text, "in.json").rows} == {"東京都の天気" * 500}
