"""Text whose columns line up."""

import random
from pathlib import Path

import pytest

import rowsift
from rowsift.errors import RowsiftError
from rowsift.sources import open_sources
from tests.support import FUZZ, write

STAFF = """\
Name            Town        Joined        Salary
Ann Lee         New York    2026-01-05  1,200.50
Bo Ek                       2026-02-11     80.00
Fox, Cy         Zürich      2026-03-20
"""
NAMES = ["Name", "Town", "Joined", "Salary"]
ROWS = [
    ["Ann Lee", "New York", "2026-01-05", "1,200.50"],
    ["Bo Ek", None, "2026-02-11", "80.00"],
    ["Fox, Cy", "Zürich", "2026-03-20", None],
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_blank_cells_shift_nothing(read, line_end):
    table = read(STAFF.replace("\n", line_end), "in.txt")
    assert (table.info.format, table.names, table.rows, table.lines) == ("fixed", NAMES, ROWS, [2, 3, 4])
    assert ("cuts", table.info.cuts) in table.info.learned


def test_titles_are_not_cut_and_not_read_when_they_come_again(read):
    page = "\fStaff list for the first quarter      Page {}\n\n" + STAFF
    table = read(page.format(1) + page.format(2))
    assert (table.names, table.rows, table.lines) == (NAMES, ROWS * 2, [4, 5, 6, 10, 11, 12])


def test_a_drawn_line_shows_the_columns(read):
    table = read("id name     n\n-- -------- --\n 1 Ann Lee   5\n12 Jo Marsh 10\n 3          7\n 4 Bo        8\n")
    assert table.names == ["id", "name", "n"]
    assert table.rows[:3] == [["1", "Ann Lee", "5"], ["12", "Jo Marsh", "10"], ["3", None, "7"]]


def test_names_at_the_left_of_figures_at_the_right(read):
    table = read("Item     Sum         Note\nRed pen        5.00  ok\nInk           15.25\nBig box        7.00  a b\n")
    assert table.names == ["Item", "Sum", "Note"]
    assert table.rows[1] == ["Ink", "15.25", None]


def test_with_no_header(read):
    table = read(
        "A1  0012  North End     5\nA2  0013  Old Town\nB1  0014  Ash          17\nB2  0015  Elm Row       3\n"
    )
    assert table.rows[:2] == [["A1", "0012", "North End", "5"], ["A2", "0013", "Old Town", None]]


def test_a_late_value_that_overruns_its_column_is_rejected_until_it_is_mended():
    overrun = "Maximiliane Obermaier Bern        2026-04-01      5.00"
    records = STAFF.partition("\n")[2]
    rowsift.run(write("in.txt", STAFF + records * 200 + overrun + "\n" + records), as_text=True, rejects="bad.csv")
    assert rowsift.clean("bad.csv", as_text=True).rejected["_raw"].to_list() == [overrun]
    write("bad.csv", Path("bad.csv").read_text().replace("Maximiliane Obermaier ", "Max Obermaier   "))
    assert rowsift.clean("bad.csv", as_text=True).clean.rows() == [("Max Obermaier", "Bern", "2026-04-01", "5.00")]


def test_given_cuts_part_fields_that_touch(read):
    table = read("0120260105Ann\n0220260211Bo\n", cuts=[2, 10], header_line=0)
    assert table.rows == [["01", "20260105", "Ann"], ["02", "20260211", "Bo"]]
    assert table.source.parse_record("0320260320Cy") == {"column_1": "03", "column_2": "20260320", "column_3": "Cy"}


def test_remembered_cuts_follow_columns_that_have_grown(read):
    cuts = read(STAFF).info.cuts
    wider = "".join(line[:10] + "     " + line[10:] + "\n" for line in STAFF.splitlines())
    assert read(wider, cuts=cuts).rows == ROWS
    assert read("Name,Town\nAnn Lee,Rome\n", cuts=cuts).rows == [["Ann Lee", "Rome"]]


def test_a_late_value_past_the_last_named_column_is_not_lost(read):
    table = read("id  k\n" + "1   a\n" * 600 + "2   b    late\n", cuts=[4, 8])
    assert (table.names, table.broken) == (["id", "k"], {602: "too long"})


def test_typed_cuts_are_obeyed(read_source):
    (source,) = open_sources([write("in.txt", STAFF)], {"cuts": [3, 16, 28]}, typed_keys=frozenset(["cuts"]))
    assert read_source(source).rows[0][:2] == ["Ann", "Lee"]


@pytest.mark.parametrize(
    "text",
    [
        "id ,name    ,n\n1  ,Ann Lee ,5\n2  ,Bo      ,6\n3  ,Cy      ,7\n",
        "id, name   , n\n1,  Ann Lee,  5\n2,  Bo,       6\n3,  Cy,       7\n",
        "1,VISA   SHOP   OSLO,5\n2,VISA   CAFE   ROME,6\n3,VISA   FUEL   BERN,7\n",
        "1;Ann     ;5\n2;Bo      ;6\n3;Cy      ;7\n",
        "1,  10,  5\n2,  11,  6\n3,  12,  7\n",
    ],
)
def test_padded_cells_between_delimiters_are_not_fixed_width(read, text):
    table = read(text)
    assert (table.info.format, len(table.names)) == ("csv", 3)


@pytest.mark.parametrize(("options", "words"), [({"format": "fixed"}, "Set cuts"), ({"cuts": [5, 3]}, "rising")])
def test_refusals(read, options, words):
    with pytest.raises(RowsiftError, match=words):
        read("a,b\n1,2\n", **options)


def random_column(rng, name, count):
    """A header and cells, padded to one width."""
    if rng.random() < 0.5:
        cells = [str(rng.randrange(10 ** rng.randint(1, 5))) for _ in range(count)]
        pad = str.rjust
    else:
        cells = rng.choices(["Ann Lee", "Bo", "Old Town Hall", "Zoë", "Fox, Cy", ""], k=count)
        pad = str.ljust
    width = max(map(len, [name, *cells])) + rng.randint(0, 3)
    return [pad(cell, width) for cell in [name, *cells]]


@pytest.mark.parametrize("seed", range(25 * FUZZ))
def test_any_aligned_table_is_read_as_written(read, read_source, block_bytes, seed):
    rng = random.Random(seed)
    count = rng.choice([8, 40])
    names = rng.sample(["Name", "Unit price", "Qty", "City", "Last seen"], rng.randint(2, 4))
    ids = ["Id  ", *(f"K{number:03}" for number in range(count))]
    rows = list(zip(ids, *(random_column(rng, name, count) for name in names), strict=True))
    title = rng.choice(["", "Stock report\n\n"])
    table = read(title + "".join("  ".join(row).rstrip() + "\n" for row in rows), keep_footer=True)
    assert table.names == ["Id", *names]
    assert table.rows == [[cell.strip() or None for cell in row] for row in rows[1:]]
    block_bytes(50)
    assert read_source(table.source) == table


@pytest.mark.parametrize("seed", range(25 * FUZZ))
def test_damage_loses_no_line(read, seed):
    rng = random.Random(seed)
    data = bytearray((STAFF + STAFF.partition("\n")[2] * 3).encode())
    for _ in range(rng.choice([1, 4, 20])):
        position = rng.randrange(50, len(data))
        data[position : position + rng.randint(0, 3)] = rng.choice([b" ", b"    ", b"x", b"\n", b"\t", b"\xff", b"--"])
    table = read(bytes(data), cuts=[16, 28, 38], format="fixed", header_line=1, encoding="utf-8")
    assert len(table.records) + len(table.broken) + table.skipped == len(bytes(data).splitlines()) - 1
