"""The values in the cells of a workbook."""

import io
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from unittest.mock import Mock

import pytest

import rowsift
from rowsift.sources import open_sources
from rowsift.sources.sheets import source as sheet_source
from rowsift.sources.xlsx import children
from tests.formats.writers import workbook

CELLS = [
    (0.1 + 0.2, "General", "0.3"),
    (1234.5678901234, "0.00", "1234.5678901234"),
    (1e-7, "General", "0.0000001"),
    (1234567890123456, "General", "1234567890123456"),
    (1e20, "General", "100000000000000000000"),
    (0.25, "0%", "0.25"),
    (5, "[Red]#,##0.00", "5"),
    # Letters that are a unit, and no date.
    (-5, '0 "days"', "-5"),
    (5, "0 days", "5"),
    (5.5, '0.00 "m;s"', "5.5"),
    (5, "General\\ hrs", "5"),
    (5, "0.00E+00", "5"),
    (5, '"yes";"yes";"no"', "5"),
    # Codes.
    (501, "00000", "00501"),
    (501, "00000_ ", "00501"),
    (501, "[Blue]#00000;@", "00501"),
    (123456, "00000", "123456"),
    (21341234, "00000\\-0000", "02134-1234"),
    (501, "[<=99999]00000;00000\\-0000", "00501"),
    (21341234, "[<=99999]00000;00000\\-0000", "02134-1234"),
    (42, '"INV-"0000', "INV-0042"),
    (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
    (1234567890, '000"."000"."000\\-00', "012.345.678-90"),
    # Dates and times.
    (date(2026, 3, 4), "dd/mm/yyyy", "2026-03-04"),
    (date(2026, 3, 4), '[=0]"";yyyy-mm-dd', "2026-03-04"),
    (0, '[=0]"-";yyyy-mm-dd', None),
    (0, "yyyy-mm-dd;;", None),
    (date(2026, 3, 4), "[$-409]mmmm;@", "2026-03-04"),
    (datetime(2026, 3, 4, 8, 30), "dd/mm/yyyy", "2026-03-04T08:30:00"),
    (datetime(2026, 3, 4), "yyyy-mm-dd hh:mm", "2026-03-04T00:00:00"),
    (time(8, 30, 1), "h:mm AM/PM", "08:30:01"),
    (time(0, 30, 1, 500_000), "mm:ss.0", "00:30:01.500"),
    (timedelta(hours=30), "[h]:mm", "30:00:00"),
    (True, "General", "true"),
    ('<a> & "&lt;" é', "General", '<a> & "&lt;" é'),
    (" a\rb_x0001_ ", "General", " a\rb_x0001_ "),
]


def column_of(table, name):
    return [row[table.names.index(name)] for row in table.rows]


def edited(content, old, new):
    """The workbook with some of its XML replaced, as other programs would have written it."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as original, zipfile.ZipFile(file, "w") as copy:
        parts = {name: original.read(name).decode() for name in original.namelist()}
        assert any(old in xml for xml in parts.values())
        for name, xml in parts.items():
            copy.writestr(name, xml.replace(old, new))
    return file.getvalue()


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}])
@pytest.mark.parametrize("first_run_bytes", [20, 700, 1 << 20])
def test_cells(read, monkeypatch, block_bytes, options, first_run_bytes):
    """The size of the first run decides which rows go through the XML parser."""
    block_bytes(1 << 20)
    monkeypatch.setattr(children, "_FIRST_BYTES", first_run_bytes)

    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["k", "v"])
        for row, (value, number_format, _) in enumerate(CELLS, 1):
            sheet.write(row, 0, "x")
            sheet.write(row, 1, value, book.add_format({"num_format": number_format}))
        sheet.write(len(CELLS) + 1, 0, "x")
        sheet.write_formula(len(CELLS) + 1, 1, "=1/0", None, "#DIV/0!")

    table = read(workbook(fill, **options), "really-xlsx.csv", header_line=1, keep_footer=True)
    assert column_of(table, "v") == [*(text for *_, text in CELLS), "#DIV/0!"]


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("Order_x0020_Date caf_x00e9_", "Order Date café"),
        ("_xD83D__xDE00_", "😀"),
        ("half _xD83D_", "half _xD83D_"),
        ("_x005F_x0041_ _x0041_", "_x0041_ A"),
    ],
)
def test_escaped_characters(read, stored, text):
    content = workbook(lambda book: book.add_worksheet().write_column(0, 0, ["name", "HERE"]))
    assert read(edited(content, "HERE", stored), header_line=1).rows == [[text]]


def with_formulas(formulas_and_results):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["qty", "total"])
        for row, (formula, result) in enumerate(formulas_and_results, 1):
            sheet.write(row, 0, 7)
            sheet.write_formula(row, 1, formula, None, result)

    return workbook(fill)


@pytest.mark.parametrize(
    ("asks_for_calculation", "formulas_and_results", "texts"),
    [
        (True, [("=A2*2", 0), ("=A3*2", 0)], ["=A2*2", "=A3*2"]),
        (True, [("=A2*2", 14), ("=A3*0", 0)], ["14", "0"]),
        (False, [("=A2*0", 0), ("=A3*0", 0)], ["0", "0"]),
        (False, [("=1200.50", 0), ("=-3", 0), ("=B2+B3", 0)], ["1200.5", "-3", "=B2+B3"]),
        (True, [('="007"', 0), ("=0", 0)], ["007", "0"]),
    ],
)
@pytest.mark.parametrize("first_run_bytes", [20, 1 << 20])
def test_a_placeholder_never_passes_for_a_result(
    read, monkeypatch, block_bytes, asks_for_calculation, formulas_and_results, texts, first_run_bytes
):
    block_bytes(1 << 20)
    monkeypatch.setattr(children, "_FIRST_BYTES", first_run_bytes)
    content = with_formulas(formulas_and_results)
    if not asks_for_calculation:
        content = edited(content, ' fullCalcOnLoad="1"', "")
    assert column_of(read(content, header_line=1, keep_footer=True), "total") == texts


def amounts(*formats):
    def fill(book):
        sheet = book.add_worksheet()
        pounds = book.add_format({"num_format": "[$£-809]0.00"})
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
        ([44, '0.00\\ "zł"', "[$CHF]\\ 0.00", "#,##0.00 USD"], ["$ ", "zł ", "CHF ", "USD "]),
        (['"$"0.00', "[$$-409]#,##0", "0.00_€"], ["", "", ""]),
        (['"$"0.00'] * 900 + ['0.00 "€"'], ["$ "] * 900 + ["€ "]),
    ],
)
def test_amounts_have_their_currency_only_in_a_column_of_several(read, read_source, block_bytes, formats, signs):
    table = read(amounts(*formats))
    assert table.rows == [[f"{sign}1.1250" if sign else "1.125", "2"] for sign in signs]
    block_bytes(500)
    assert read_source(read(amounts(*formats)).source) == table


def test_a_column_in_one_currency_says_which(read):
    assert read(amounts('0.00 "€"', "General")).info.currencies == (("amount", "€"), ("fee", "£"))
    assert read(amounts(*["General"] * 600, "[$£-809]0")).info.currencies == (("amount", "£"), ("fee", "£"))


def test_a_first_amount_in_another_currency_is_not_merged_with_the_rest(tmp_path):
    (tmp_path / "in.xlsx").write_bytes(amounts('"$"0.00', *['0.00 "€"'] * 30))
    (tmp_path / "in.toml").write_text('[columns.amount]\ntype = "money"\ncurrency = "EUR"\n')
    cleaned = rowsift.clean(tmp_path / "in.xlsx", profile=tmp_path / "in.toml")
    assert cleaned.rejected["_line"].to_list() == [2]
    assert cleaned.clean["amount"].to_list() == [Decimal("1.125")] * 30


@pytest.mark.parametrize("first_run_bytes", [20, 1 << 20])
def test_a_cell_merged_downwards_belongs_to_each_of_its_records(read, monkeypatch, first_run_bytes):
    monkeypatch.setattr(children, "_FIRST_BYTES", first_run_bytes)

    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["region", "rep", "sales"])
        for row in (1, 2, 3, 5, 6, 7):
            sheet.write_row(row, 1, [f"rep {row}", row * 11])
        sheet.merge_range("A2:A3", "North")
        sheet.merge_range("A4:A6", "South")
        sheet.write("A8", "West")

    table = read(workbook(fill))
    assert column_of(table, "region") == ["North", "North", "South", "South", None, "West"]
    assert table.lines == [2, 3, 4, 6, 7, 8]


@pytest.mark.parametrize("options", [{}, {"constant_memory": True}])
def test_rows_that_bypass_the_xml_parser_read_the_same(read, monkeypatch, block_bytes, options):
    block_bytes(1 << 20)

    def fill(book):
        sheet = book.add_worksheet()
        day = book.add_format({"num_format": "d/m/yy"})
        for row in range(300):
            sheet.write_row(row, 0, [f"a&<{row}>\n", row / 7, None, row % 2 == 0])
            sheet.write(row, 4, 46000 + row if row % 3 else None, day)
            sheet.write_formula(row, 5, '="<"&A1', None, "<&amp;")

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
    counted_grids_of = Mock(wraps=sheet_source.grids_of)
    monkeypatch.setattr(sheet_source, "grids_of", counted_grids_of)
    monkeypatch.setattr(sheet_source, "_KEPT_CELLS", kept_cells)
    next(source.blocks())
    expected = [[f"k{number}", str(number)] for number in range(200)]
    assert read_source(source).rows == expected
    assert read_source(source).rows == expected
    assert counted_grids_of.call_count == passes


@pytest.mark.parametrize(("currency", "clean"), [("$", 0), ("EUR", 3)])
def test_cells_formatted_in_euros_are_no_dollars(tmp_path, currency, clean):
    (tmp_path / "in.xlsx").write_bytes(amounts(*['0.00 "€"'] * 3))
    (tmp_path / "in.toml").write_text(f'[columns.amount]\ntype = "money"\ncurrency = "{currency}"\n')
    assert rowsift.clean(tmp_path / "in.xlsx", profile=tmp_path / "in.toml").clean.height == clean


@pytest.mark.parametrize(("stray", "profile"), [("€6", "money.toml"), ("#DIV/0!", None), ("=A2*2", None)])
def test_what_is_no_dollar_amount_among_dollars_is_rejected(tmp_path, stray, profile):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", *range(30)])
        sheet.write_column(0, 1, ["amount", *range(100, 130)], book.add_format({"num_format": '"$"0.00'}))
        sheet.write(9, 1, stray)

    (tmp_path / "in.xlsx").write_bytes(workbook(fill))
    (tmp_path / "money.toml").write_text('[columns.amount]\ntype = "money"\n')
    cleaned = rowsift.clean(tmp_path / "in.xlsx", profile)
    assert cleaned.rejected["_line"].to_list() == [10]
    assert cleaned.clean["amount"][0] == 100
