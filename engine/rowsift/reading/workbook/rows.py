"""A sheet's rows as text."""

from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from rowsift.errors import RowsiftError
from rowsift.reading.inputs import reading
from rowsift.reading.workbook.numbers import plain
from rowsift.reading.workbook.parts import Sheet, Workbook, children, rich_text, unescaped

_LAST_COLUMN = 16_384
_LAST_ROW = 1 << 24


def sheet_rows(book: Workbook, sheet: Sheet, path: str) -> Iterator[tuple[int, list[str], float]]:
    """Each row that has a value: its number, its cells up to the last filled one, and the share read so far."""
    if (part := book.part(sheet.part)) is None:
        raise RowsiftError(f"{path} is damaged: a sheet is missing", "Export or download it again.")
    number = 0
    for elements, fraction in children(part, "sheetData"):
        rows = []
        with reading(path):
            for element in elements:
                previous, number = number, int(element.get("r") or number + 1)
                if not previous < number < _LAST_ROW:
                    raise ValueError(f"row {number} is out of order")
                if cells := _cells(element, book):
                    rows.append((number, cells, fraction))
        yield from rows


def _cells(row: Element, book: Workbook) -> list[str]:
    namespace = row.tag[:-3]
    value_tag, strings, spellers = namespace + "v", book.strings, book.spellers
    cells: list[str] = []
    position = -1
    for cell in row:
        reference = cell.get("r")
        position = _position(reference.rstrip("0123456789")) if reference else position + 1
        kind, text = cell.get("t", "n"), cell.findtext(value_tag)
        if not text:
            text = _without_value(cell, kind, namespace) if len(cell) else ""
        elif kind == "s":
            text = strings[text]
        elif kind == "n":
            try:
                text = spellers.get(cell.get("s"), plain)(text)
            except (ValueError, ArithmeticError):
                text = text.strip()
        elif kind == "b":
            text = "true" if text in ("1", "true") else "false"
        else:
            text = unescaped(text)
        if not text:
            continue
        if position > len(cells):
            cells += [""] * (position - len(cells))
        cells[position : position + 1] = (text,)
    return cells


def _without_value(cell: Element, kind: str, namespace: str) -> str:
    if (inline := cell.find(namespace + "is")) is not None:
        return rich_text(inline)
    # A formula that was never calculated must not pass for an empty cell.
    formula = cell.findtext(namespace + "f")
    return f"={formula}" if formula is not None and kind != "str" else ""


@cache
def _position(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    if not letters.isalpha() or not 0 < number <= _LAST_COLUMN:
        raise ValueError(f"there is no column {letters}")
    return number - 1
