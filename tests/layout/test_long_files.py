"""Totals, notes and further tables far below the rows in which the table was found."""

from unittest.mock import create_autospec

import pytest

from rowsift.layout import grammar
from rowsift.layout.body import Body
from rowsift.layout.totals import SUMMED_ROWS
from tests.formats.writers import workbook

RECORDS = "k,a,b,n\n" + "x,p,q,1\n" * 3000


@pytest.mark.parametrize(
    ("ending", "kinds"),
    [
        ("Total,,,3000\n,,,\nname,age,,\nAnn,30,,\n", ["total", None, "second table", "second table"]),
        ("n,b,a,k\n1,q,p,x\nk,a,b,n\nx,p,q,1\n", ["second table", "second table"]),
        ("Plate,Wells,Mean,Site\nP1,96,0.5,A\n", ["second table", "second table"]),
        ("Total: Account, --,q,3000\nTotal: Video, --,q,4\n", ["total", "total"]),
        ("Total,p,q,3000\n", ["total"]),
        (",p,q,3000\n", ["total"]),
        (",p,q,5\n", []),
        ("y,p,q,two\nx,p,q,1\n", []),
        ("Source: stores,,,\n", ["footnote"]),
    ],
)
def test_how_a_long_table_ends(read, block_bytes, ending, kinds):
    block_bytes(5000)
    assert read(RECORDS + ending).broken == {line: kind for line, kind in enumerate(kinds, 3002) if kind}


@pytest.mark.parametrize("heading", ["\nRegion,2025,2026", "Returns,,\nReason,Count,Paid", "Plate,Mean,Cells"])
def test_a_further_table_of_the_same_shape_is_no_part_of_the_first(read, heading):
    table = read("k,a,n\n" + "x,1.5,2\n" * 900 + heading + "\n" + "y,3.5,4\n" * 100)
    assert table.lines == list(range(2, 902))
    assert set(table.broken.values()) == {"second table"}


def test_a_run_of_words_among_numbers_is_no_further_table(read):
    words = "".join(f"r{letter},x{letter}\n" for letter in "abcdefghijkl")
    assert not read("label,v\n" + "ra,17\n" * 300 + words + "ra,2.5\n").broken


@pytest.mark.parametrize("size", [300, 1 << 20])
def test_subtotals_of_long_groups(read, block_bytes, size):
    block_bytes(size)
    table = read("k,t,n\n" + ("a,x,2\n" * 700 + "Total,,1400\n") * 2 + "b,y,1\n" * 100)
    assert table.broken == {702: "total", 1403: "total"}
    assert table.raws == ["Total,,1400"] * 2


def test_many_subtotals_are_all_found(read):
    table = read("k,t,n\n" + "a,x,2\nb,x,3\nSubtotal,,5\n" * 100)
    assert table.broken == dict.fromkeys(range(4, 302, 3), "total")


@pytest.mark.parametrize("size", [3000, 1 << 20])
@pytest.mark.parametrize(
    ("count", "excess", "broken"),
    [(701, 0, {2: "total"}), (701, 1, {}), (SUMMED_ROWS, 0, {2: "total"}), (SUMMED_ROWS + 1, 0, {})],
)
def test_a_first_row_with_no_label_must_be_the_exact_sum(read, block_bytes, count, excess, broken, size):
    block_bytes(size)
    table = read(f"k,n\n,{1237 * count + excess}\n" + "a,1237\n" * count)
    assert table.broken == broken
    assert len(table.records) == count + 1 - len(broken)


@pytest.mark.parametrize("size", [200, 1 << 20])
def test_wrapped_lines_are_joined_across_blocks(read, block_bytes, size):
    block_bytes(size)
    table = read("day,text,n\n" + "2026-03-02,Paid to,5.00\n,Ann Lee,\n,ref A-,\n,B7,\n" * 100)
    assert table.rows == [["2026-03-02", "Paid to Ann Lee ref A-B7", "5.00"]] * 100
    assert table.skipped == 300


def test_a_late_value_in_a_margin_is_not_lost(read):
    table = read("id,k,\n" + "1,a,\n" * 600 + "2,Lee, Ann\n")
    assert table.names == ["id", "k"]
    assert table.raws == ["2,Lee, Ann"]


def test_a_long_file_has_no_more_rows_weighed_than_a_short_one(read, monkeypatch):
    weighed = []
    scores = grammar._scores
    monkeypatch.setattr(grammar, "_scores", lambda features: weighed.append(features) or scores(features))

    def count_weighed(groups):
        weighed.clear()
        read("k,a,n\n" + ("x,1,2\n" * 8 + "y,late,two\n") * groups)
        return len(weighed)

    assert count_weighed(2000) == count_weighed(100)


def test_a_further_table_in_a_sheet(read):
    def fill(book):
        sheet = book.add_worksheet()
        for row, cells in enumerate([["k", "net", "tax"], ["a", 5, 1], ["b", 6, 2], ["k", "tax", "net"], ["c", 1, 7]]):
            sheet.write_row(row, 1, cells)

    assert read(workbook(fill)).broken == {4: "second table", 5: "second table"}


@pytest.mark.parametrize("size", [300, 5000])
def test_empty_extra_cells_are_dropped_unless_the_row_has_shifted(read, block_bytes, size):
    block_bytes(size)
    lines = [f'"Lee, Ann",{number},x' + "," * (number % 3 == 0) * 2 for number in range(1, 301)]
    table = read("\r\n".join(["name,n,k", *lines, "Lee,Ann,7,", "Bo,8,y"]) + "\r\n")
    assert table.broken == {302: "too long"}
    assert table.rows == [*(["Lee, Ann", str(number), "x"] for number in range(1, 301)), ["Bo", "8", "y"]]


def test_a_word_that_keeps_coming_among_the_numbers_is_soon_not_weighed(read, block_bytes, monkeypatch):
    block_bytes(4000)
    weighing = create_autospec(Body._opens_other_table, side_effect=Body._opens_other_table)
    monkeypatch.setattr(Body, "_opens_other_table", weighing)
    with_gaps = ("x,2026-01-05,2\n" * 4 + "y,2026-01-06,absent\n") * 1000
    further = "\nRegion,Opened,absent\n" + "North,2020-05-01,4\n" * 5
    table = read("k,day,n\n" + "x,2026-01-05,1\n" * 600 + with_gaps + further)
    assert table.lines == list(range(2, 5602))
    assert set(table.broken.values()) == {"second table"}
    assert weighing.call_count < 100


@pytest.mark.parametrize("amounts", [("£5", "-£5"), ("5,00", "−5,00"), ("EUR 5", "EUR -5")])
def test_amounts_that_start_with_a_sign_are_not_weighed_one_by_one(read, monkeypatch, amounts):
    weighing = create_autospec(Body._as_rows, side_effect=Body._as_rows)
    monkeypatch.setattr(Body, "_as_rows", weighing)
    records = [f"x;2026-01-05;{amount}\n" for amount in amounts for _ in range(3)]
    assert len(read("k;day;paid\n" + "".join(records) * 1000).rows) == 6000
    assert sum(len(call.args[1]) for call in weighing.call_args_list) < 1500


@pytest.mark.parametrize(
    "heading",
    ["\nBy region,,\nRegion,Opened,absent\n", "By region,,\nRegion,Opened,absent\n", "day,k,absent\n"],
)
def test_a_header_is_found_though_it_has_a_word_that_kept_coming_among_the_numbers(read, block_bytes, heading):
    block_bytes(4000)
    with_gaps = ("x,2026-01-05,2\n" * 4 + "y,2026-01-06,absent\n") * 200
    table = read("k,day,n\n" + "x,2026-01-05,1\n" * 600 + with_gaps + heading + "2020-05-01,North,4\n" * 5)
    assert table.lines == list(range(2, 1602))


def test_a_further_table_with_no_header_may_have_codes_where_the_numbers_were(read):
    records = "".join(f"n{number},{number},{number}.50\n" for number in range(700))
    further = "".join(f"{number}.25,INV-2026-{number:03},v1.{number}\n" for number in range(20))
    assert read("name,qty,price\n" + records + further).lines == list(range(2, 702))
