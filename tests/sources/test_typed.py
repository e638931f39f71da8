"""Workbooks, Parquet files and frames."""

import io
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import polars as pl
import pytest
import xlsxwriter

import rowsift
from rowsift.errors import RowsiftError
from rowsift.sources import frame_source, open_sources
from rowsift.sources.xlsx import children, grids
from rowsift.sources.xlsx import source as sheets


def workbook(fill, **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        fill(book)
    return file.getvalue()


CELLS = [
    (0.1 + 0.2, "General", "0.3"),
    (1234.5678901234, "0.00", "1234.5678901234"),
    (1e-7, "General", "0.0000001"),
    (1234567890123456, "General", "1234567890123456"),
    (1e20, "General", "100000000000000000000"),
    (-5, '0 "days"', "-5"),
    (501, "00000", "00501"),
    (21341234, "00000\\-0000", "02134-1234"),
    (0.25, "0%", "0.25"),
    (5, "[Red]#,##0.00", "5"),
    (date(2026, 3, 4), "dd/mm/yyyy", "2026-03-04"),
    (datetime(2026, 3, 4, 8, 30), "dd/mm/yyyy", "2026-03-04T08:30:00"),
    (datetime(2026, 3, 4), "yyyy-mm-dd hh:mm", "2026-03-04T00:00:00"),
    (time(8, 30, 1), "h:mm AM/PM", "08:30:01"),
    (timedelta(hours=30), "[h]:mm", "30:00:00"),
    (True, "General", "true"),
    ('<a> & "&lt;" é', "General", '<a> & "&lt;" é'),
    (" a\rb_x0001_ ", "General", " a\rb_x0001_ "),
]


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}])
@pytest.mark.parametrize("feed", [20, 700, 1 << 20])
def test_cells(read, monkeypatch, block_bytes, options, feed):
    """The size of the first run decides which rows go through the XML parser."""
    block_bytes(1 << 20)
    monkeypatch.setattr(children, "_FIRST_BYTES", feed)

    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["k", "v"])
        for row, (value, number_format, _) in enumerate(CELLS, 1):
            sheet.write(row, 0, "x")
            sheet.write(row, 1, value, book.add_format({"num_format": number_format}))
        sheet.write_formula(len(CELLS) + 1, 1, "=1/0", None, "#DIV/0!")

    table = read(workbook(fill, **options), "really-xlsx.csv")
    assert [value for _, value in table.rows] == [*(text for *_, text in CELLS), "#DIV/0!"]


def test_a_table_away_from_the_corner_of_a_later_sheet(read, read_source, block_bytes):
    def fill(book):
        book.add_worksheet("Cover").write(0, 0, "Stock report")
        sheet = book.add_worksheet("Stock")
        sheet.write(1, 1, "March")
        for row, cells in {
            3: ["item", "n"],
            4: ["bolt", 4],
            7: ["nut", 9],
            8: ["pin"],
            9: ["cog", 1],
            12: ["Source: us"],
        }.items():
            sheet.write_row(row, 1, cells)

    table = read(workbook(fill), "in.xlsx")
    assert (table.names, table.lines, table.broken, table.skipped) == (
        ["item", "n"],
        [5, 8, 9, 10],
        {13: "footnote"},
        7,
    )
    assert (table.info.sheet, table.info.sheets) == ("Stock", ("Cover", "Stock"))
    assert '"Cover"' in table.info.notes[-1]
    block_bytes(1)
    assert read_source(table.source) == table
    assert read(workbook(fill), "in.xlsx", sheet="1").names == ["Stock report"]
    with pytest.raises(RowsiftError, match='"Cover", "Stock"'):
        read(workbook(fill), "in.xlsx", sheet="Stok")


def test_a_value_beside_the_table_breaks_its_row_and_spaces_there_do_not(read, block_bytes):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", *(f"k{number}" for number in range(700))])
        sheet.write_column(0, 1, ["n", *range(700)])
        sheet.write(600, 16_383, "note")
        sheet.write(601, 3, " ")

    for size in (1 << 20, 500):
        block_bytes(size)
        table = read(workbook(fill))
        assert (table.broken, len(table.rows)) == ({601: "too long"}, 699)
        assert table.raws == ["k599,599" + "," * 16_382 + "note"]


def test_a_sheet_with_only_a_header(read):
    table = read(workbook(lambda book: book.add_worksheet().write_row(0, 0, ["id", "name"])))
    assert (table.names, table.rows) == (["id", "name"], [])


def amounts(*formats):
    def fill(book):
        sheet, pounds = book.add_worksheet(), book.add_format({"num_format": "[$£-809]0.00"})
        sheet.write_row(0, 0, ["amount", "fee"])
        for row, number_format in enumerate(formats, 1):
            sheet.write(row, 0, 1.125, book.add_format({"num_format": number_format}))
            sheet.write(row, 1, 2, pounds)

    return workbook(fill)


@pytest.mark.parametrize(
    ("formats", "signs"),
    [
        (['"$"#,##0.00', "[$€-407]#,##0.00", "General"], ["$ ", "€ ", ""]),
        (["[$$-409]0.00", "[$$-1009]0.00", "[$$-en-AU]0.00"], ["$ ", "CAD ", "AUD "]),
        ([44, '0.00\\ "zł"', "[$CHF]\\ 0.00"], ["$ ", "zł ", "CHF "]),
        (['"$"0.00', "[$$-409]#,##0", "0.00_€"], ["", "", ""]),
        (['"$"0.00'] * 900 + ['0.00 "€"'], ["$ "] * 900 + ["€ "]),
    ],
)
def test_amounts_have_their_currency_only_in_a_column_of_several(read, read_source, block_bytes, formats, signs):
    table = read(amounts(*formats))
    assert table.rows == [[f"{sign}1.1250" if sign else "1.125", "2"] for sign in signs]
    block_bytes(500)
    assert read_source(read(amounts(*formats)).source) == table


def test_a_first_amount_in_another_currency_is_not_merged_with_the_rest(tmp_path):
    (tmp_path / "in.xlsx").write_bytes(amounts('"$"0.00', *['0.00 "€"'] * 30))
    (tmp_path / "in.toml").write_text('[columns.amount]\ntype = "money"\ncurrency = "EUR"\n')
    cleaned = rowsift.clean(tmp_path / "in.xlsx", profile=tmp_path / "in.toml")
    assert cleaned.rejected["_line"].to_list() == [2]
    assert cleaned.clean["amount"].to_list() == [Decimal("1.125")] * 30


@pytest.mark.parametrize("name", ["^a$", "*", "^.*$"])
def test_a_column_named_like_a_pattern(tmp_path, name):
    frame = pl.DataFrame({"id": [1, 2], name: [3, 4], "in": [{name: "x"}, {name: "y"}]})
    frame.write_parquet(tmp_path / "in.parquet")
    for source in (frame, tmp_path / "in.parquet"):
        assert rowsift.clean(source).clean.to_dict(as_series=False) == {
            "id": [1, 2],
            name: [3, 4],
            f"in.{name}": ["x", "y"],
        }


COLUMNS = {
    "*": ([1, None], ["1", None]),
    "float": ([1e-7, 2.0], ["0.0000001", "2"]),
    "large": ([1e21, float("nan")], ["1000000000000000000000", "NaN"]),
    "decimal": ([Decimal("0.10"), None], ["0.10", None]),
    "text": ([" a", ""], [" a", None]),
    "flag": ([True, False], ["true", "false"]),
    "day": ([date(2026, 3, 4), None], ["2026-03-04", None]),
    "moment": (
        [datetime(2026, 3, 4, 8), datetime(2026, 3, 4, 8, 0, 0, 5000)],
        ["2026-03-04T08:00:00", "2026-03-04T08:00:00.005"],
    ),
    "zoned": ([datetime(2026, 3, 4, tzinfo=UTC), None], ["2026-03-04T00:00:00+00:00", None]),
    "time": ([time(8, 30), None], ["08:30:00", None]),
    "list": ([[Decimal("1.50")], []], ["[1.50]", "[]"]),
    "bytes": ([b"a", b"\xff"], ["a", "0xff"]),
}


def test_frames_and_parquet_spell_values_alike(read, read_source):
    frame = pl.DataFrame({name: values for name, (values, _) in COLUMNS.items()} | {"who": [{"id": 1}, None]})
    frame.write_parquet(file := io.BytesIO())
    for table in (
        read_source(frame_source(frame)),
        read_source(frame_source(frame.lazy())),
        read(file.getvalue(), "r[1].bin"),
    ):
        columns = dict(zip(table.names, map(list, zip(*table.rows, strict=True)), strict=True))
        assert columns == {name: texts for name, (_, texts) in COLUMNS.items()} | {"who.id": ["1", None]}
        assert table.lines == [1, 2]


def test_an_empty_frame_keeps_its_names(read_source):
    assert read_source(frame_source(pl.DataFrame(schema={"a": pl.Int64}))).names == ["a"]
    assert read_source(frame_source(pl.DataFrame())).names == []


def test_a_frame_that_fails_is_an_error_of_ours(read_source):
    with pytest.raises(RowsiftError, match="cannot read frame"):
        read_source(frame_source(pl.LazyFrame({"a": ["x"]}).cast(pl.Int64)))


def test_rows_that_bypass_the_xml_parser_read_the_same(read, monkeypatch, block_bytes):
    block_bytes(1 << 20)

    def fill(book):
        sheet, day = book.add_worksheet(), book.add_format({"num_format": "d/m/yy"})
        for row in range(300):
            sheet.write_row(row, 0, [f"a&<{row}>\n", row / 7, None, row % 2 == 0])
            sheet.write(row, 4, 46000 + row if row % 3 else None, day)
            sheet.write_formula(row, 5, '="<"&A1', None, "<&amp;")

    for options in ({}, {"constant_memory": True}):
        monkeypatch.setattr(children, "_FIRST_BYTES", 1 << 20)
        parsed = read(workbook(fill, **options))
        monkeypatch.setattr(children, "_FIRST_BYTES", 2000)
        assert read(workbook(fill, **options)) == parsed


@pytest.mark.parametrize(("kept_cells", "passes"), [(1000, 1), (30, 2)])
def test_the_top_of_a_sheet_is_parsed_once(tmp_path, read_source, block_bytes, monkeypatch, kept_cells, passes):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", *(f"k{number}" for number in range(200))])
        sheet.write_column(0, 1, ["n", *range(200)])

    (tmp_path / "in.xlsx").write_bytes(workbook(fill))
    (source,) = open_sources([str(tmp_path / "in.xlsx")], {"keep_footer": True})
    block_bytes(1000)
    calls, sheet_cells = [], grids.sheet_cells
    monkeypatch.setattr(grids, "sheet_cells", lambda *args: calls.append(1) or sheet_cells(*args))
    monkeypatch.setattr(sheets, "_KEPT_CELLS", kept_cells)
    next(source.blocks())
    first, second = read_source(source), read_source(source)
    assert first.rows == second.rows == [[f"k{number}", str(number)] for number in range(200)]
    assert len(calls) == passes


def test_moments_at_the_ends_of_time_and_in_odd_zones(read_source):
    frame = pl.DataFrame(
        {
            "day": pl.Series([0, 2**31 - 1], dtype=pl.Int32).cast(pl.Date),
            "at": pl.Series([0, -(2**63) + 1]).cast(pl.Datetime("us", "UTC")).dt.convert_time_zone("Africa/Monrovia"),
        }
    )
    near, far = read_source(frame_source(frame)).rows
    assert near == ["1970-01-01", "1970-01-01T00:00:00+00:00"]
    assert all(cell.startswith("off the calendar") for cell in far)
