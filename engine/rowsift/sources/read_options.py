"""The keys under `[read]`: how each is typed, checked and described."""

import codecs
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from rowsift.settings import COUNT, FLAG, TEXT, Setting, SettingKind, find_setting, one_of
from rowsift.sources.options import ReadOptions
from rowsift.sources.registry import FORMATS

_CHARACTERS_BY_NAME = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
    "backslash": "\\",
    "aligned": "  ",
    "none": "",
}
_NAMES_OF_INVISIBLE = {"\t": "tab", " ": "space", "  ": "aligned", "": "none"}


def _characters(description: str, most_bytes: int) -> SettingKind:
    """The kind of a delimiter or quote, which may be given by its name."""

    def checked(value: object) -> str:
        text: str = TEXT.frozen(value)
        text = _CHARACTERS_BY_NAME.get(text.lower(), text)
        if len(text.encode()) > most_bytes or set(text) & set("\r\n\0"):
            raise ValueError
        return text

    return SettingKind(description, checked, shown=lambda text: _NAMES_OF_INVISIBLE.get(text, text))


def _checked_encoding(value: object) -> str:
    name: str = TEXT.frozen(value)
    try:
        "a".encode(name)
        codecs.getincrementaldecoder(name)("replace").decode(b"a")
    except LookupError:
        raise ValueError from None
    return name


def _checked_sheets(value: object) -> str | tuple[str, ...]:
    """One name stays a string, so that a profile is saved as it was written."""
    items = value if isinstance(value, list | tuple) else [value]
    if not items:
        raise ValueError
    names = tuple(item if isinstance(item, str) else str(COUNT.frozen(item)) for item in items)
    return names[0] if len(names) == 1 else names


def _typed_sheets(text: str) -> list[str]:
    """A slash parts the names, since no spreadsheet allows one in a name."""
    return [name.strip() for name in text.split("/")]


def _shown_sheets(sheets: str | tuple[str, ...]) -> str:
    return sheets if isinstance(sheets, str) else " / ".join(sheets)


def _checked_cuts(value: object) -> tuple[int, ...]:
    if not isinstance(value, list | tuple) or not value:
        raise ValueError
    cuts = tuple(COUNT.frozen(item) for item in value)
    if any(left >= right for left, right in pairwise((0, *cuts))):
        raise ValueError
    return cuts


def _typed_cuts(text: str) -> list[int]:
    return [int(item) for item in text.replace(",", " ").split()]


def _shown_cuts(cuts: tuple[int, ...]) -> str:
    return ", ".join(map(str, cuts))


def _checked_position(value: object) -> int:
    number: int = COUNT.frozen(value)
    if number < 1:
        raise ValueError
    return number


_FORMAT = one_of(*sorted(declaration.name for declaration in FORMATS))
_ENCODING = SettingKind("the name of an encoding", _checked_encoding, str.strip)
_DELIMITER = _characters('a few characters, "tab", "space", "aligned" or "none"', 8)
_CHARACTER = _characters('one ASCII character or "none"', 1)
_CUTS = SettingKind("a list of rising numbers", _checked_cuts, _typed_cuts, _shown_cuts)
_POSITION = SettingKind("a whole number from 1 up", _checked_position, int)
_SHEETS = SettingKind("a name, number or pattern, or a list of them", _checked_sheets, _typed_sheets, _shown_sheets)

READ_OPTIONS: Mapping[str, Setting] = {
    setting.key: setting
    for setting in (
        Setting("format", _FORMAT, "The kind of file", "csv"),
        Setting("encoding", _ENCODING, "The text encoding", "cp1252"),
        Setting(
            "delimiter",
            _DELIMITER,
            'What separates cells; "aligned" for two or more spaces, "none" for one column',
            ";",
        ),
        Setting("quote", _CHARACTER, 'What encloses a cell; "none" if nothing does', "'"),
        Setting("escape", _CHARACTER, "What comes before a quote that is part of a cell", "backslash"),
        Setting("cuts", _CUTS, "In fixed-width text, after how many characters each column ends", "8, 20, 31"),
        Setting("table_number", _POSITION, "Which table to read, where a file or sheet holds several", "2"),
        Setting("header_line", COUNT, "The line or sheet row of the header; 0 for none", "3"),
        Setting("header_rows", COUNT, "How many rows the header takes", "2"),
        Setting("pad_short_rows", FLAG, "Read a row with too few cells as ending in empty ones", "true"),
        Setting("join_extra_cells", FLAG, "Read cells past the last column as more of its text", "true"),
        Setting("keep_footer", FLAG, "Read totals, footnotes and tables below as ordinary records", "true"),
        Setting("sheet", _SHEETS, 'The sheets of a workbook to read; "*" for all', "Orders"),
        Setting("records", TEXT, 'The path to the JSON array of records; "." for the top level', "data.items"),
    )
}


def checked_options(given: Mapping[str, Any]) -> ReadOptions:
    """The options that a user gave. Raises RowsiftError for an unknown key or a wrong value."""
    values = {key: find_setting(key, READ_OPTIONS).check(value) for key, value in given.items() if value is not None}
    sheets = values.pop("sheet", ())
    if isinstance(sheets, str):
        sheets = (sheets,)
    return ReadOptions(**values, sheets=sheets)
