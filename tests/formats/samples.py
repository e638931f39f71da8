"""The same small table in each format of sheets.

It starts on row 3, and has a merged cell, a padded code, an amount formatted in euros and a date.
"""

from datetime import date

import xlwt

from tests.formats.writers import ods_parts, xls, xlsb_parts

NAMES = ["region", "zip", "amount", "day"]
ROWS = [
    ["North", "00501", "1200.5", "2026-04-14"],
    ["North", "02134", "-7", "2026-04-15"],
    ["Süd", "10001", "0.3", "2026-04-16"],
]
LINES = [4, 5, 6]
_STORED = [(501, 1200.5, date(2026, 4, 14)), (2134, -7, date(2026, 4, 15)), (10001, 0.1 + 0.2, date(2026, 4, 16))]
_FORMATS = ["00000", '#,##0.00 "€"', "dd/mm/yyyy"]


def _fill_xls(book):
    sheet = book.add_sheet("Sales")
    for column, name in enumerate(NAMES):
        sheet.write(2, column, name)
    sheet.write_merge(3, 4, 0, 0, "North")
    sheet.write(5, 0, "Süd")
    for row, values in enumerate(_STORED, 3):
        for column, (value, code) in enumerate(zip(values, _FORMATS, strict=True), 1):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=code))


def ods_cell(shown, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"


def ods_row(*cells, repeated=1):
    return f'<table:table-row table:number-rows-repeated="{repeated}">{"".join(cells)}</table:table-row>'


def _ods_rows():
    blank = '<table:table-cell table:number-columns-repeated="16384"/>'
    regions = [
        ods_cell("North", 'office:value-type="string" table:number-rows-spanned="2"'),
        "<table:covered-table-cell/>",
        ods_cell("Süd"),
    ]
    rows = [ods_row(blank, repeated=2), ods_row(*map(ods_cell, NAMES))]
    for region, (code, amount, day) in zip(regions, _STORED, strict=True):
        cells = [
            ods_cell(f"{code:05}", f'office:value-type="float" office:value="{code}"'),
            ods_cell(f"{amount:.2f} €", f'office:value-type="currency" office:currency="EUR" office:value="{amount}"'),
            ods_cell(f"{day:%d.%m.%y}", f'office:value-type="date" office:date-value="{day}"'),
        ]
        rows.append(ods_row(region, *cells))
    return "".join([*rows, ods_row(blank, repeated=1_048_570)])


def _xlsb_rows():
    rows = {2: NAMES}
    for row, (shown, (code, amount, day)) in enumerate(zip(ROWS, _STORED, strict=True), 3):
        rows[row] = [shown[0], (code, 1), (amount, 2), ((day - date(1899, 12, 30)).days, 3)]
    return rows


XLS = xls(_fill_xls)
ODS_PARTS = ods_parts(_ods_rows())
XLSB_PARTS = xlsb_parts(_xlsb_rows(), ["General", *_FORMATS])

SPREADSHEETML = """
<?xml version="1.0" encoding="utf-16"?>
<?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles>
<Style ss:ID="zip"><NumberFormat ss:Format="00000"/></Style>
<Style ss:ID="euro"><NumberFormat ss:Format="Euro Currency"/></Style>
<Style ss:ID="bold" ss:Parent="euro"><Font ss:Bold="1"/></Style>
</Styles>
<Worksheet ss:Name="Sales"><Table><Column ss:Index="2" ss:StyleID="zip"/>
<Row ss:Index="3"><Cell><Data ss:Type="String">region</Data></Cell><Cell><Data ss:Type="String">zip</Data></Cell>
<Cell><ss:Data ss:Type="String"><B>amo</B>unt</ss:Data></Cell><Cell><Data ss:Type="String">day</Data></Cell></Row>
<Row><Cell ss:MergeDown="1"><Data ss:Type="String">North</Data><Comment><Data>New</Data></Comment></Cell>
<Cell><Data ss:Type="Number">501</Data></Cell><Cell ss:StyleID="bold"><Data ss:Type="Number">1200.5</Data></Cell>
<Cell><Data ss:Type="DateTime">2026-04-14T00:00:00.000</Data></Cell></Row>
<Row><Cell ss:Index="2"><Data ss:Type="Number">2134</Data></Cell><Cell><Data ss:Type="Number">-7</Data></Cell>
<Cell><Data ss:Type="DateTime">2026-04-15T00:00:00.000</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">Süd</Data></Cell><Cell><Data ss:Type="Number">10001</Data></Cell>
<Cell><Data ss:Type="Number">0.30000000000000004</Data></Cell>
<Cell><Data ss:Type="DateTime">2026-04-16T00:00:00.000</Data></Cell></Row>
</Table></Worksheet></Workbook>
"""

HTML = """<html><head><meta charset="iso-8859-1"><style>td { color: red }</style></head><body>
<table><tr><td>Account<td>123<tr><td>Holder<td>Ann</table>
<table><tr><td colspan=4>Sales report<tr></tr>
<tr><th>region<th>zip<th>amount<th>day
<tr><td rowspan=2>North<td>="00501"<td x:num="1200.5">1,201<td><span style="display:none">9</span>2026-04-14
<tr><td>&nbsp;02134<td><b>-7</b><td>2026-04-15<script>show("<td>")</script>
<tr><td>Süd<td>10001<td>
  0.3
<td>2026-04-16
</table></body></html>
"""
