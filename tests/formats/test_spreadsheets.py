"""Workbooks in formats other than xlsx."""

import pytest
import xlwt

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from tests.formats import samples
from tests.formats.samples import ods_cell, ods_row
from tests.formats.writers import ods_parts, xls, xlsb_parts, zipped

WORKBOOKS = {
    "xls": samples.XLS,
    "xlsb": zipped(samples.XLSB_PARTS),
    "ods": zipped(samples.ODS_PARTS),
    "spreadsheetml": samples.SPREADSHEETML.encode(),
}


@pytest.mark.parametrize("format_name", WORKBOOKS)
def test_every_workbook_gives_the_same_table(read, format_name):
    table = read(WORKBOOKS[format_name], "export.xls")
    assert table.info.format == format_name
    assert table.info.sheet == "Sales"
    assert table.names == samples.NAMES
    assert table.rows == samples.ROWS
    assert table.lines == samples.LINES
    assert dict(table.info.currencies) in ({"amount": "€"}, {"amount": "EUR"})


@pytest.mark.parametrize("format_name", WORKBOOKS)
def test_half_a_workbook_is_refused(read, format_name):
    content = WORKBOOKS[format_name]
    with pytest.raises(RowsiftError, match="damaged"):
        read(content[: len(content) // 3], "export.xls")


@pytest.mark.parametrize("format_name", WORKBOOKS)
def test_the_limit_on_columns_holds(read, monkeypatch, format_name):
    monkeypatch.setattr(limits, "COLUMNS", 3)
    with pytest.raises(RowsiftError, match="the limit of 3 columns"):
        read(WORKBOOKS[format_name])


def test_errors_and_booleans_in_xls(read):
    def fill(book):
        sheet = book.add_sheet("Sales")
        sheet.write(0, 0, "flag")
        sheet.write(0, 1, "ratio")
        sheet.write(1, 0, True)
        sheet.row(1).set_cell_error(1, "#DIV/0!")
        sheet.write(2, 0, False)
        sheet.write(2, 1, 0.5, xlwt.easyxf(num_format_str="0.00 USD"))

    assert read(xls(fill), header_line=1).rows == [["true", "#DIV/0!"], ["false", "0.5"]]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (ods_cell("#DIV/0!", 'table:formula="of:=1/0" office:value-type="string" office:string-value=""'), "#DIV/0!"),
        ('<table:table-cell table:formula="of:=[.A2]*2"/>', "=[.A2]*2"),
        (ods_cell("30:15", 'office:value-type="time" office:time-value="PT30H15M00S"'), "30:15:00"),
        (ods_cell("x", 'office:value-type="date" office:date-value="2026-04-14T08:30:00"'), "2026-04-14T08:30:00"),
        (ods_cell("25%", 'office:value-type="percentage" office:value="0.25"'), "0.25"),
        (ods_cell("WAHR", 'office:value-type="boolean" office:boolean-value="true"'), "true"),
        (ods_cell("untyped", ""), "untyped"),
    ],
)
def test_ods_cells(read, cell, text):
    rows = ods_row(ods_cell("key"), ods_cell("value")) + ods_row(ods_cell("a"), cell, repeated=2)
    assert read(zipped(ods_parts(rows)), header_line=1).rows == [["a", text]] * 2


@pytest.mark.parametrize(
    "parts",
    [
        ods_parts(
            ods_row(ods_cell("a", 'office:value-type="string" table:number-columns-repeated="999"'), repeated=10**9)
        ),
        xlsb_parts({0: ["a"], 1_000_000: ["b"] * 100}),
    ],
)
def test_a_small_file_cannot_span_billions_of_cells(read, parts):
    with pytest.raises(RowsiftError, match="spans more than the limit"):
        read(zipped(parts))


def with_password_record(content):
    """The xls as an encrypted one starts: the record after the first is about the password."""
    start = content.index(b"\x09\x08\x10\x00\x00\x06\x05\x00") + 20
    return content[:start] + b"\x2f\x00" + content[start + 2 :]


@pytest.mark.parametrize(
    "content",
    [
        with_password_record(samples.XLS),
        samples.XLS.replace("Workbook".encode("utf-16-le") + bytes(16), "EncryptedPackage".encode("utf-16-le")),
        zipped(samples.ODS_PARTS | {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}),
    ],
    ids=["xls", "xlsx", "ods"],
)
def test_a_workbook_with_a_password_is_refused(read, content):
    with pytest.raises(RowsiftError, match="protected by a password"):
        read(content)
