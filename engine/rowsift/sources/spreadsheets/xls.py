"""Excel 97-2003 workbooks. xlrd reads them, since calamine would drop their currencies and leading zeros."""

import io
from functools import partial
from typing import Any

import xlrd

from rowsift.errors import RowsiftError
from rowsift.sources.inputs import Input, reading
from rowsift.sources.sheets.book import Book, Merge, password_error
from rowsift.sources.sheets.loaded import CellCollector, LoadedSheet
from rowsift.sources.sheets.number_formats import BUILT_IN_FORMATS, GENERAL, NumberFormat, parse_number_format

# An xlsx with a password is saved as a compound file that has a stream of this name.
_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")
# An encrypted xls has a record of this type after its first.
_PASSWORD_RECORD = 0x002F
_FIRST_RECORD = b"\x09\x08\x10\x00\x00\x06\x05\x00"
_FIRST_RECORD_BYTES = 20
_WORKBOOK_STREAMS = ("Book".encode("utf-16-le"), "book".encode("utf-16-le"), "BOOK".encode("utf-16-le"))


def read_xls(origin: Input) -> Book:
    with origin.guarded():
        data = origin.path.read_bytes()
    if _has_password(data):
        raise password_error(origin.name)
    if data.startswith(xlrd.compdoc.SIGNATURE) and not any(name in data for name in _WORKBOOK_STREAMS):
        raise RowsiftError(f"{origin.name} is damaged, or is not a workbook", "Export the table as CSV or xlsx.")
    with reading(origin.name):
        # Some libraries write a compound file whose streams overlap harmlessly, which Excel accepts.
        workbook = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            logfile=io.StringIO(),
            ignore_workbook_corruption=True,
        )
        formats = _formats_by_style(workbook)
    sheets = [
        LoadedSheet(sheet.name, partial(_collect, sheet, formats, origin.name), is_hidden=sheet.visibility != 0)
        for sheet in workbook.sheets()
    ]
    return Book(origin, "xls", sheets)


def _has_password(data: bytes) -> bool:
    start = data.find(_FIRST_RECORD)
    next_record = data[start + _FIRST_RECORD_BYTES : start + _FIRST_RECORD_BYTES + 2]
    return _ENCRYPTED_XLSX in data or (start >= 0 and int.from_bytes(next_record, "little") == _PASSWORD_RECORD)


def _formats_by_style(workbook: Any) -> dict[int, NumberFormat]:
    codes = {key: spelled.format_str for key, spelled in workbook.format_map.items() if spelled.format_str}
    # xlrd knows some of the built-in formats, and takes the others for General.
    codes |= {key: code for key, code in BUILT_IN_FORMATS.items() if codes.get(key, "General") == "General"}
    return {index: parse_number_format(codes.get(style.format_key, "")) for index, style in enumerate(workbook.xf_list)}


def _collect(sheet: Any, formats: dict[int, NumberFormat], path: str) -> CellCollector:
    collector = CellCollector(path, from_1904=sheet.book.datemode == 1)
    with reading(path):
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    collector.add(row + 1, column, repr(cell.value), formats.get(cell.xf_index, GENERAL))
                else:
                    collector.add(row + 1, column, _text(cell))
    for first_row, stop_row, column, _ in sheet.merged_cells:
        if stop_row > first_row + 1:
            collector.merges.append(Merge(first_row + 1, column, stop_row))
    return collector


def _text(cell: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "true" if cell.value else "false"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    # A long string is stored in pieces, which may part the two halves of an emoji.
    text = str(cell.value)
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
