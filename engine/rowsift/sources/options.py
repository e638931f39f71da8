"""What a user can say about a source, in place of what would be detected."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rowsift.settings import COUNT, FLAG, TEXT, Kind, Setting, find_setting, one_of

_CHARACTERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_CHARACTERS |= {"backslash": "\\", "aligned": "  ", "none": ""}
_SPOKEN = {"\t": "tab", " ": "space", "  ": "aligned", "": "none"}


def _characters(name: str, longest: int) -> Kind:
    def frozen(value: object) -> str:
        text = TEXT.frozen(value)
        text = _CHARACTERS.get(text.lower(), text)
        if len(text.encode()) > longest or set(text) & set("\r\n\0"):
            raise ValueError
        return str(text)

    return Kind(name, frozen, shown=lambda text: _SPOKEN.get(text, text))


def _encoding(value: object) -> str:
    try:
        "a".encode(name := TEXT.frozen(value))
        codecs.getincrementaldecoder(name)("replace").decode(b"a")
    except LookupError:
        raise ValueError from None
    return str(name)


_CHARACTER = _characters('one ASCII character or "none"', 1)

READ_OPTIONS: Mapping[str, Setting] = {
    setting.key: setting
    for setting in (
        Setting("format", one_of("csv", "json", "jsonl", "xlsx", "parquet"), "The kind of file", "csv"),
        Setting("encoding", Kind("the name of an encoding", _encoding, str.strip), "The text encoding", "cp1252"),
        Setting(
            "delimiter",
            _characters('a few characters, "tab", "space", "aligned" or "none"', 8),
            'What separates cells; "aligned" for two or more spaces, "none" for one column',
            ";",
        ),
        Setting("quote", _CHARACTER, 'What encloses a cell; "none" if nothing does', "'"),
        Setting("escape", _CHARACTER, "What comes before a quote that is part of a cell", "backslash"),
        Setting("header_line", COUNT, "The line or sheet row of the header; 0 for none", "3"),
        Setting("header_rows", COUNT, "How many rows the header takes", "2"),
        Setting("pad_short_rows", FLAG, "Read a row with too few cells as ending in empty ones", "true"),
        Setting("keep_footer", FLAG, "Read totals, footnotes and tables below as ordinary records", "true"),
        Setting("sheet", TEXT, "The sheet of a workbook, by name or number", "Orders"),
        Setting("records", TEXT, 'The path to the JSON array of records; "." for the top level', "data.items"),
    )
}


@dataclass(frozen=True)
class Options:
    """Checked options. None means: detect it."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    header_line: int | None = None
    header_rows: int | None = None
    pad_short_rows: bool | None = None
    keep_footer: bool | None = None
    sheet: str | None = None
    records: str | None = None
    expected_columns: tuple[tuple[str, ...], ...] = ()
    """For each column that the profile reads from the source, the headers that it may have."""

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> "Options":
        return cls(
            **{key: find_setting(key, READ_OPTIONS).check(value) for key, value in given.items() if value is not None}
        )
