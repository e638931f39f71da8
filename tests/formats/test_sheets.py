"""Which sheets of a workbook are read, and where their tables lie."""

from pathlib import Path
from unittest.mock import Mock

import pytest

from rowsift.errors import RowsiftError
from rowsift.sources import open_sources
from rowsift.sources.xlsx import strings
from tests.formats.writers import workbook, workbook_of

COVER = [["Stock report"]]
ORDERS = [["id", "qty"], [1, 5], [2, 6]]
STAFF = [["name", "age"], ["Ann", 31], ["Bo", 45]]
ORDER_COLUMNS = (("id",), ("qty",))


def opened(sheets, options=None, hidden=(), **replay):
    Path("in.xlsx").write_bytes(workbook_of(sheets, hidden))
    return open_sources(["in.xlsx"], options or {}, **replay)


def sheets_read(*args, **kwargs):
    return [source.info.sheet for source in opened(*args, **kwargs)]


def test_a_table_away_from_the_corner_of_a_later_sheet(read, read_source, block_bytes):
    rows = {3: ["item", "n"], 4: ["bolt", 4], 7: ["nut", 9], 8: ["pin"], 9: ["cog", 1], 12: ["Source: us"]}

    def fill(book):
        book.add_worksheet("Cover").write(0, 0, "Stock report")
        sheet = book.add_worksheet("Stock")
        sheet.write(1, 1, "March")
        for row, cells in rows.items():
            sheet.write_row(row, 1, cells)

    table = read(workbook(fill), "in.xlsx")
    assert table.names == ["item", "n"]
    assert table.lines == [5, 8, 9, 10]
    assert table.broken == {13: "footnote"}
    assert table.skipped == 7
    assert table.info.sheet == "Stock"
    assert table.info.sheets == ("Cover", "Stock")
    assert '"Cover"' in table.info.notes[-1]
    block_bytes(1)
    assert read_source(table.source) == table
    assert read(workbook(fill), "in.xlsx", sheet="1").names == ["Stock report"]
    with pytest.raises(RowsiftError, match='"Cover", "Stock"'):
        read(workbook(fill), "in.xlsx", sheet="Stok")


@pytest.mark.parametrize("size", [500, 1 << 20])
def test_a_value_beside_the_table_breaks_its_row_and_spaces_there_do_not(read, block_bytes, size):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", *(f"k{number}" for number in range(700))])
        sheet.write_column(0, 1, ["n", *range(700)])
        sheet.write(600, 16_383, "note")
        sheet.write(601, 3, " ")

    block_bytes(size)
    table = read(workbook(fill))
    assert table.broken == {601: "too long"}
    assert len(table.rows) == 699
    assert table.raws == ["k599,599" + "," * 16_382 + "note"]


def test_a_sheet_with_only_a_header(read):
    table = read(workbook_of({"Orders": [["id", "name"]]}))
    assert table.names == ["id", "name"]
    assert table.rows == []


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("*", ["Q1", "Q2", "Staff", "Q3", "Q4"]),
        ("q*", ["Q1", "Q2", "Q3", "Q4"]),
        (["Staff", "Q1"], ["Q1", "Staff"]),
        (["Cover", 2], ["Cover", "Q1"]),
        (3, ["Q2"]),
    ],
)
def test_several_sheets_come_in_workbook_order(sheet, expected):
    sheets = {"Cover": COVER, "Q1": ORDERS, "Q2": ORDERS, "Staff": STAFF, "Q3": ORDERS, "Q4": ORDERS[:1]}
    sheets |= {"Blank": [], "Lists": [["code", "rate"], ["a", 1]]}
    assert sheets_read(sheets, {"sheet": sheet}, hidden=["Q3", "Lists"]) == expected


def test_each_sheet_has_its_own_header_and_they_share_their_strings(read_source, monkeypatch):
    counted_reader = Mock(wraps=strings.read_children)
    monkeypatch.setattr(strings, "read_children", counted_reader)
    sources = opened({"A": ORDERS, "B": [["Orders of March"], [], *ORDERS]}, {"sheet": "*"})
    assert [read_source(source).lines for source in sources] == [[2, 3], [4, 5]]
    assert counted_reader.call_count == 1


def test_the_sheet_that_was_read_is_learned_and_the_others_are_offered():
    (source,) = opened({"Blank": [], "Orders": ORDERS, "Staff": [["Our staff"], [], *STAFF]})
    assert ("sheet", "Orders") in source.info.learned
    blank, orders, staff = source.info.tables
    assert [blank.is_read, orders.is_read, staff.is_read] == [False, True, False]
    assert staff.options == (("sheet", "Staff"),)
    assert list(staff.preview) == [("name", "age"), ("Ann", "31"), ("Bo", "45")]
    assert list(blank.preview) == []


@pytest.mark.parametrize(
    ("sheets", "remembered", "expected"),
    [
        ({"Last week": ORDERS, "Orders": ORDERS}, "Orders", "Orders"),
        ({"Staff": STAFF, "Week 2": ORDERS}, "Week 1", "Week 2"),
        ({"Staff": STAFF, "Orders": ORDERS}, None, "Orders"),
        ({"Sheet1": STAFF, "Sheet2": ORDERS}, "Sheet1", "Sheet2"),
        ({"Last week": ORDERS, "Orders": [["id", "units"], [3, 4]]}, "Orders", "Orders"),
    ],
)
def test_a_replay_reads_the_sheet_with_its_columns(sheets, remembered, expected):
    assert sheets_read(sheets, {"sheet": remembered}, expected_columns=ORDER_COLUMNS) == [expected]


@pytest.mark.parametrize("remembered", [None, "Week 1"])
def test_a_replay_stops_where_several_sheets_fit(remembered):
    with pytest.raises(RowsiftError, match='several places: "Week 2", "Week 3"'):
        opened({"Week 2": ORDERS, "Week 3": ORDERS}, {"sheet": remembered}, expected_columns=ORDER_COLUMNS)


def test_an_empty_sheet_is_not_replaced_by_last_week():
    with pytest.raises(RowsiftError, match="is empty"):
        opened({"Last week": ORDERS, "Orders": []}, {"sheet": "Orders"}, expected_columns=ORDER_COLUMNS)


def test_a_sheet_named_for_this_run_is_never_replaced():
    with pytest.raises(RowsiftError, match='no sheet "Refunds"'):
        opened({"Orders": ORDERS}, {"sheet": "Refunds"}, expected_columns=ORDER_COLUMNS, typed_keys={"sheet"})
