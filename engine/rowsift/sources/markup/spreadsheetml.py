"""SpreadsheetML, the XML workbooks of Excel 2003."""

from datetime import datetime, timedelta
from typing import Any

from rowsift.sources.declaration import SourceFile
from rowsift.sources.inputs import reading
from rowsift.sources.markup.parsing import XmlStream, local_name, markup_text, text_in
from rowsift.sources.sheets.book import Book, Merge
from rowsift.sources.sheets.loaded import CellCollector, LoadedSheet
from rowsift.sources.sheets.number_formats import GENERAL, NumberFormat, parse_number_format

_TAGS = ("{*}Style", "{*}Column", "{*}Row", "{*}Worksheet")
_LAST_ROW = 1 << 24
_LAST_COLUMN = 1 << 16
# Formats that go by a name. `Currency` is whichever the reader's computer has, so it names none.
_NAMED_FORMATS = {
    "General Date": "yyyy-mm-dd hh:mm",
    "Short Date": "yyyy-mm-dd",
    "Medium Date": "yyyy-mm-dd",
    "Long Date": "yyyy-mm-dd",
    "Short Time": "hh:mm",
    "Medium Time": "hh:mm",
    "Long Time": "hh:mm",
    "Euro Currency": '0.00 "€"',
    **dict.fromkeys(["Currency", "Fixed", "Standard", "Percent", "Scientific", "Yes/No", "True/False", "On/Off"], "0"),
}
_DATE = NumberFormat(has_date=True)
_DAY_ZERO = datetime(1899, 12, 30)
_DAY_AFTER_FALSE_LEAP_DAY = 61


def read_spreadsheetml(file: SourceFile) -> Book:
    text = markup_text(file)
    stream = XmlStream(text)
    reader = _WorkbookReader(file.name)
    with reading(file.name):
        for _, element in stream.events("end", tags=_TAGS):
            reader.read(element)
            stream.discard(element)
    return Book(file.origin, "spreadsheetml", reader.sheets, encoding=text.encoding)


class _WorkbookReader:
    def __init__(self, path: str) -> None:
        self.sheets: list[LoadedSheet] = []
        self._path = path
        self._formats_by_style: dict[str, NumberFormat] = {}
        self._start_sheet()

    def read(self, element: Any) -> None:
        """Takes in a style, column, row or worksheet that has just ended."""
        readers = {"Style": self._style, "Column": self._column, "Row": self._row, "Worksheet": self._end_sheet}
        readers[local_name(element.tag)](element, _attributes(element))

    def _start_sheet(self) -> None:
        self._collector = CellCollector(self._path)
        self._column_styles: dict[int, str] = {}
        self._columns_described = 0
        self._line = 0

    def _end_sheet(self, worksheet: Any, attributes: dict[str, str]) -> None:
        collector = self._collector
        name = attributes.get("Name", f"Sheet{len(self.sheets) + 1}")
        is_hidden = "Hidden" in worksheet.findtext("{*}WorksheetOptions/{*}Visible", "")
        self.sheets.append(LoadedSheet(name, lambda: collector, is_hidden=is_hidden))
        self._start_sheet()

    def _style(self, style: Any, attributes: dict[str, str]) -> None:
        number_format = self._formats_by_style.get(attributes.get("Parent", ""), GENERAL)
        for element in style.iterfind("{*}NumberFormat"):
            code = _attributes(element).get("Format", "")
            number_format = parse_number_format(_NAMED_FORMATS.get(code, code))
        self._formats_by_style[attributes.get("ID", "")] = number_format

    def _column(self, _: Any, attributes: dict[str, str]) -> None:
        first = _index(attributes, self._columns_described, _LAST_COLUMN)
        self._columns_described = min(first + int(attributes.get("Span", 0)), _LAST_COLUMN)
        for number in range(first, self._columns_described + 1):
            self._column_styles[number] = attributes.get("StyleID", "")

    def _row(self, row: Any, row_attributes: dict[str, str]) -> None:
        line = _index(row_attributes, self._line, _LAST_ROW)
        self._line = line + int(row_attributes.get("Span", 0))
        number = 0
        for cell in row.iterchildren("{*}Cell"):
            attributes = _attributes(cell)
            number = _index(attributes, number, _LAST_COLUMN)
            style = attributes.get("StyleID", row_attributes.get("StyleID", self._column_styles.get(number, "")))
            data = next(cell.iterchildren("{*}Data"), None)
            if data is None:
                # A formula that was never calculated must not pass for an empty cell.
                self._collector.add(line, number - 1, attributes.get("Formula", ""))
            else:
                self._collector.add(line, number - 1, *_value(data, self._formats_by_style.get(style, GENERAL)))
            if int(attributes.get("MergeDown", 0)) > 0:
                self._collector.merges.append(Merge(line, number - 1, line + int(attributes["MergeDown"])))
            number += max(0, int(attributes.get("MergeAcross", 0)))


def _attributes(element: Any) -> dict[str, str]:
    return {local_name(name): value for name, value in element.items()}


def _index(attributes: dict[str, str], previous: int, highest: int) -> int:
    """The number of a row, column or cell, from 1. It follows the previous one unless it says otherwise."""
    index = int(attributes.get("Index", previous + 1))
    if not previous < index <= highest:
        raise ValueError(f"row or column {index} is out of order")
    return index


def _value(data: Any, number_format: NumberFormat) -> tuple[str, NumberFormat | None]:
    """A cell's text, or its stored number and the format of that."""
    text = text_in(data)
    data_type = _attributes(data).get("Type")
    if data_type == "Number":
        return text.strip(), number_format
    if data_type == "Boolean":
        return {"1": "true", "0": "false"}.get(text.strip(), text), None
    day_number = _day_number(text) if data_type == "DateTime" else None
    if day_number is None:
        return text, None
    shows_time = number_format.has_time or number_format.is_duration
    return repr(day_number), number_format if shows_time else _DATE


def _day_number(text: str) -> float | None:
    """Excel's number for a moment. A time of day or a duration is written as a moment from 1899-12-31 on."""
    try:
        days = (datetime.fromisoformat(text.strip()) - _DAY_ZERO) / timedelta(days=1)
    except (ValueError, TypeError):
        return None
    return days - 1 if 1 <= days < _DAY_AFTER_FALSE_LEAP_DAY else days
