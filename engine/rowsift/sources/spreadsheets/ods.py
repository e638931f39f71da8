"""OpenDocument spreadsheets.

calamine reads the values. It drops merges, currencies, leading zeros and errors, and would lay out a few bytes that
repeat a cell a billion times, so a first pass over the XML looks for those.
"""

import re
from collections.abc import Mapping
from typing import Any

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.decoding import Text
from rowsift.sources.inputs import Input, reading
from rowsift.sources.markup.parsing import XmlStream, text_in
from rowsift.sources.sheets.book import Book, Merge, password_error
from rowsift.sources.sheets.number_formats import NumberFormat
from rowsift.sources.spreadsheets.calamine import Formatting, check_members, check_span, read_with_calamine
from rowsift.values.vocabulary import CURRENCY_CODES

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_LIBREOFFICE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_VALUE_TYPE = f"{_OFFICE}value-type"
_CURRENCY = f"{_OFFICE}currency"
_FORMULA = f"{_TABLE}formula"
_ROWS_SPANNED = f"{_TABLE}number-rows-spanned"
_ROWS_REPEATED = f"{_TABLE}number-rows-repeated"
_COLUMNS_REPEATED = f"{_TABLE}number-columns-repeated"
_TELLING_ATTRIBUTES = frozenset([_CURRENCY, _FORMULA, _ROWS_SPANNED])
_MANIFEST = "META-INF/manifest.xml"
_PADDED_CODE = re.compile(r"0[0-9][0-9 -]*")
_DURATION = re.compile(r"(?P<sign>-?)PT(?P<hours>\d+)H(?P<minutes>\d+)M(?P<seconds>[\d.]+)S")

Attributes = Mapping[str, str]


def read_ods(archive: Input, members: list[str]) -> Book:
    if b"spreadsheet" not in archive.inside("mimetype").head(100):
        raise RowsiftError(f"{archive.name} is a document, not a spreadsheet", "Export the table as CSV or xlsx.")
    if _MANIFEST in members and b"encryption-data" in archive.inside(_MANIFEST).head(limits.SAMPLE_BYTES):
        raise password_error(archive.name)
    check_members(archive, members)
    stream = XmlStream(Text(archive.inside("content.xml"), "utf-8"))
    formatting_by_sheet = {}
    scan = _SheetScan(archive.name)
    with reading(archive.name):
        for _, element in stream.events("end", tags=(f"{_TABLE}table-row", f"{_TABLE}table")):
            if element.tag == f"{_TABLE}table":
                formatting_by_sheet[element.get(f"{_TABLE}name")] = scan.formatting
                scan = _SheetScan(archive.name)
            else:
                scan.add_row(element)
            stream.discard(element)
    return read_with_calamine(archive, "ods", formatting_by_sheet.__getitem__)


class _SheetScan:
    def __init__(self, path: str) -> None:
        self._merges: list[Merge] = []
        self.formatting = Formatting(self._merges)
        self._path = path
        self._next_line = 1
        self._width = 0
        self._height = 0

    def add_row(self, row: Any) -> None:
        lines = range(self._next_line, self._next_line + _count(row, _ROWS_REPEATED))
        self._next_line = lines.stop
        next_column = 0
        for cell in row:
            attributes = dict(cell.items())
            column = next_column
            next_column += _count(attributes, _COLUMNS_REPEATED)
            if not (attributes.get(_VALUE_TYPE) or attributes.get(_FORMULA) or len(cell)):
                continue
            if next_column > self._width or lines[-1] > self._height:
                self._width = max(self._width, next_column)
                self._height = lines[-1]
                check_span(self._height, self._width, self._path)
            if not _is_plain(cell, attributes):
                self._add_cell(cell, attributes, lines, range(column, next_column))

    def _add_cell(self, cell: Any, attributes: Attributes, lines: range, columns: range) -> None:
        text = _text_in_place_of_value(cell, attributes)
        currency = attributes.get(_CURRENCY)
        rows_spanned = _count(attributes, _ROWS_SPANNED)
        if rows_spanned > 1:
            self._merges.append(Merge(lines[0], columns[0], lines[0] + rows_spanned - 1))
        if text is None and currency not in CURRENCY_CODES:
            return
        places = [(line, column) for line in lines for column in columns]
        if text is None:
            self.formatting.formats.update(dict.fromkeys(places, NumberFormat(currency=currency)))
        else:
            self.formatting.texts.update(dict.fromkeys(places, text))


def _count(attributes: Attributes, name: str) -> int:
    count = attributes.get(name)
    return 1 if count is None else max(1, int(count))


def _is_plain(cell: Any, attributes: Attributes) -> bool:
    """Whether calamine gives all that there is to know of a cell, as it does for most."""
    if not _TELLING_ATTRIBUTES.isdisjoint(attributes) or attributes.get(_LIBREOFFICE_TYPE) == "error":
        return False
    value_type = attributes.get(_VALUE_TYPE)
    if value_type == "float":
        return not _shown(cell).startswith("0")
    return value_type in ("string", "date", "boolean", "percentage")


def _shown(cell: Any) -> str:
    return text_in(cell[-1]) if len(cell) else ""


def _text_in_place_of_value(cell: Any, attributes: Attributes) -> str | None:
    """The text of an error, a padded code, a time or a formula that was never calculated. None for any other cell."""
    value_type = attributes.get(_VALUE_TYPE)
    formula = attributes.get(_FORMULA)
    shown = _shown(cell)
    if value_type is None and formula and not shown:
        return formula.removeprefix("of:")
    if value_type == "time":
        return _clock_time(attributes.get(f"{_OFFICE}time-value", ""))
    is_error = attributes.get(_LIBREOFFICE_TYPE) == "error" or (formula and shown.startswith(("#", "Err:")))
    return shown if value_type is None or is_error or _is_padded_code(attributes, shown) else None


def _is_padded_code(attributes: Attributes, shown: str) -> bool:
    """Whether the cell shows its number with leading zeros, as in `02134-1234`."""
    if attributes.get(_VALUE_TYPE) != "float" or not _PADDED_CODE.fullmatch(shown):
        return False
    return float(re.sub("[ -]", "", shown)) == float(attributes.get(f"{_OFFICE}value", "nan"))


def _clock_time(stored: str) -> str | None:
    """`30:15:00` for `PT30H15M00S`. A time of day is stored as a duration too."""
    duration = _DURATION.fullmatch(stored)
    if duration is None:
        return None
    seconds = f"{float(duration['seconds']):06.3f}".removesuffix(".000")
    return f"{duration['sign']}{int(duration['hours']):02}:{int(duration['minutes']):02}:{seconds}"
