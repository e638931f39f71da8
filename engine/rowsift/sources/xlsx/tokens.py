"""A sheet's XML as a frame of tokens: one for the start of each row, and one for each cell.

    <row r="2"><c r="A2" t="s"><v>7</v></c><c><f>1+1</f><v>2</v></c></row>

    kind            place   value   formula
    ROW             2       ""      null
    SHARED_STRING   1       "7"     null
    NUMBER          null    "2"     "1+1"

`place` is the number of a row, or of a cell's column from 1. It is null for the one after the last.
"""

from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, fromstring

import polars as pl

from rowsift.series import nulls, positions_in, with_rows
from rowsift.sources.xlsx.children import SPACE, TEXT, without_references
from rowsift.sources.xlsx.strings import KEEPS_SPACE, PLAIN_STRING, rich_text

if TYPE_CHECKING:
    from rowsift.sources.xlsx.tags import Positions, Tags


class TokenKind(IntEnum):
    """How a token's value is read."""

    ROW = 0
    TEXT = 1
    SHARED_STRING = 2
    BOOLEAN = 3
    NUMBER = 4
    """This and the kinds above it stand for the workbook's number formats, in order."""


_TOKENS = pl.Schema({"kind": pl.UInt32, "place": pl.Int64, "value": pl.String, "formula": pl.String})
_KIND_BY_TYPE = {"s": TokenKind.SHARED_STRING, "b": TokenKind.BOOLEAN}
_LAST_COLUMN = 16_384

# The plain XML that nearly every writer uses. If a tag has a place, `r` is its first attribute.
_ATTRIBUTE_VALUE = """(?:"[^"<>&]*"|'[^'<>&]*')"""
_OTHER_ATTRIBUTES = f"(?:{SPACE}+(?:[a-qs-z][A-Za-z0-9:]*|r[A-Za-z0-9]+)={_ATTRIBUTE_VALUE})*{SPACE}*"
_FORMULA = f"<f(?: [A-Za-z0-9:]+={_ATTRIBUTE_VALUE})* ?(?:/>|>{TEXT}</f>)"
_STORED_VALUE = f"<v{KEEPS_SPACE}(?: ?/>|>{TEXT}</v>)"
_CONTENT = f"(?:{_FORMULA}{SPACE}*)?(?:(?:{_STORED_VALUE}|<is>{PLAIN_STRING}</is>){SPACE}*)?"
_CELL = f'<c(?: r="[A-Z]{{1,3}}[0-9]{{1,8}}")?{_OTHER_ATTRIBUTES}(?:/>|>{SPACE}*{_CONTENT}</c>)'
_ROW = f'<row(?: r="[0-9]{{1,8}}")?{_OTHER_ATTRIBUTES}(?:/>|>(?:{SPACE}*{_CELL})*{SPACE}*</row>)'


class SheetTokens:
    """Reads rows for `read_children`, in either of its two ways."""

    parent = "sheetData"
    child = "row"
    plain = _ROW

    def __init__(self, format_positions: dict[str, int]) -> None:
        """`format_positions` says which of the workbook's number formats each style has."""
        self._format_positions = format_positions

    def from_elements(self, elements: list[Element]) -> pl.DataFrame:
        tokens: list[tuple[int, int | None, str, str | None]] = []
        for row in elements:
            number = row.get("r")
            tokens.append((int(TokenKind.ROW), int(number) if number else None, "", None))
            namespace = row.tag.removesuffix("row")
            tokens += [self._cell_token(cell, namespace) for cell in row.findall(namespace + "c")]
        if not tokens:
            return _TOKENS.to_frame()
        return pl.DataFrame(list(zip(*tokens, strict=True)), _TOKENS, orient="col")

    def from_tags(self, tags: "Tags") -> pl.DataFrame:
        import numpy as np

        token_tags = tags.named("rc")
        is_row = tags.initials[token_tags] == ord("r")
        places, attribute_starts = tags.places(token_tags, is_row)
        if (places.filter(pl.Series(~is_row)) > _LAST_COLUMN).any():
            raise ValueError("there is no column after XFD")
        attribute_ends = np.where(is_row, attribute_starts, tags.ends[token_tags])
        kinds = self._kinds(tags.between(attribute_starts, attribute_ends))
        kinds[is_row] = TokenKind.ROW

        # Each tag belongs to the token that was opened last.
        token_of_tag = np.repeat(np.arange(len(token_tags)), np.diff(token_tags, append=len(tags.starts)))
        kinds[token_of_tag[tags.named("t")]] = TokenKind.TEXT
        value_tags = tags.named("tv")
        value_starts = np.zeros(len(token_tags), np.intp)
        value_ends = np.zeros(len(token_tags), np.intp)
        owners = token_of_tag[value_tags]
        value_starts[owners], value_ends[owners] = tags.text_bounds(value_tags)
        values = tags.between(value_starts, value_ends)

        formulas = nulls(len(token_tags))
        formula_tags = tags.named("f")
        if len(formula_tags):
            formulas = with_rows(formulas, pl.Series(token_of_tag[formula_tags]), tags.text_after(formula_tags))
        if tags.has_references:
            values = without_references(values)
            formulas = without_references(formulas)
        return pl.DataFrame([pl.Series(kinds), places, values, formulas], _TOKENS)

    def _kind(self, cell: Element) -> int:
        cell_type = cell.get("t", "")
        if cell_type in ("", "n"):
            return TokenKind.NUMBER + self._format_positions.get(cell.get("s", ""), 0)
        return int(_KIND_BY_TYPE.get(cell_type, TokenKind.TEXT))

    def _kinds(self, attributes: pl.Series) -> "Positions":
        """The kind for each text such as ` s="4" t="n"`. There are few different ones, so the parser reads each."""
        import numpy as np

        distinct = attributes.unique()
        # Out here a namespace prefix is not declared, so it is made part of the name.
        cells = [fromstring(f"<c{spelled.replace(':', '_').removesuffix('/')}/>") for spelled in distinct]
        kinds = np.array([self._kind(cell) for cell in cells], np.uint32)
        by_token: Positions = kinds[positions_in(distinct, attributes).to_numpy()]
        return by_token

    def _cell_token(self, cell: Element, namespace: str) -> tuple[int, int | None, str, str | None]:
        letters = cell.get("r", "").rstrip("0123456789")
        place = column_number(letters) if letters else None
        formula = cell.findtext(namespace + "f")
        stored = cell.findtext(namespace + "v", "")
        inline = cell.find(namespace + "is")
        # Some writers put a stored 0 beside an inline string.
        if inline is not None and (not stored or cell.get("t") == "inlineStr"):
            return int(TokenKind.TEXT), place, rich_text(inline), formula
        return self._kind(cell), place, stored, formula


@cache
def column_number(letters: str) -> int:
    """1 for `A`, 27 for `AA`."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    if not (letters.isalpha() and 0 < number <= _LAST_COLUMN):
        raise ValueError(f"there is no column {letters}")
    return number
