"""A sheet's rows as text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from xml.etree.ElementTree import Element

from rowsift.errors import RowsiftError
from rowsift.reading.inputs import reading
from rowsift.reading.workbook.numbers import plain
from rowsift.reading.workbook.parts import (
    PLAIN_STRING,
    PLAIN_TEXT,
    Sheet,
    Workbook,
    children,
    rich_text,
    unescaped,
    without_entities,
)

_LAST_COLUMN = 16_384
_LAST_ROW = 1 << 24
# A token starts a row or is a cell: row number, column letters, style, type, stored value, inline text, anything else.
_PLAIN_TOKEN = re.compile(
    r'\s*(?:<row r="(\d+)"[^<>]*>|(?:<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="(\w+)")?'
    rf"(?:/>|>(?:<f[^<>]*(?:/>|>[^<]*</f>))?(?:<v>(?!<)({PLAIN_TEXT})</v>|<is>{PLAIN_STRING}</is>)</c>))|</row>|(.))",
    re.DOTALL,
)
_NEXT = "next"


def sheet_rows(book: Workbook, sheet: Sheet, path: str) -> Iterator[tuple[int, list[str], float]]:
    """Each row that has a value: its number, its cells up to the last filled one, and the share read so far."""
    if (part := book.part(sheet.part)) is None:
        raise RowsiftError(f"{path} is damaged: a sheet is missing", "Export or download it again.")
    number = 0
    for elements, matches, fraction in children(part, "sheetData", b"</row>", _PLAIN_TOKEN):
        with reading(path):
            rows = _rows(matches or _tokens(elements), book, number, has_entities=bool(matches))
        for number, cells in rows:
            if cells:
                yield number, cells, fraction


def _rows(
    tokens: Iterable[tuple[str, ...]], book: Workbook, number: int, has_entities: bool
) -> list[tuple[int, list[str]]]:
    rows, cells, position = [], list[str](), -1
    strings, spellers = book.strings, book.spellers
    for row, letters, style, kind, stored, text, _ in tokens:
        if not letters:
            if row:
                previous, number = number, number + 1 if row == _NEXT else int(row)
                if not previous < number < _LAST_ROW:
                    raise ValueError(f"row {number} is out of order")
                cells, position = [], -1
                rows.append((number, cells))
            continue
        position = position + 1 if letters == _NEXT else _position(letters)
        if stored and kind == "s":
            text = strings[stored]
        elif stored and kind in ("", "n"):
            try:
                text = spellers.get(style, plain)(stored)
            except (ValueError, ArithmeticError):
                text = stored.strip()
        elif stored and kind == "b":
            text = "true" if stored in ("1", "true") else "false"
        else:
            text = unescaped(without_entities(stored or text) if has_entities else stored or text)
        if not text:
            continue
        if position == len(cells):
            cells.append(text)
        else:
            cells += [""] * (position + 1 - len(cells))
            cells[position] = text
    return rows


def _tokens(rows: list[Element]) -> Iterator[tuple[str, ...]]:
    for row in rows:
        yield row.get("r") or _NEXT, "", "", "", "", "", ""
        namespace = row.tag.removesuffix("row")
        for cell in row.findall(namespace + "c"):
            letters, kind = cell.get("r", "").rstrip("0123456789") or _NEXT, cell.get("t", "")
            stored = cell.findtext(namespace + "v") or ""
            text = "" if stored else _without_value(cell, kind, namespace)
            yield "", letters, cell.get("s", ""), kind, stored, text, ""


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
