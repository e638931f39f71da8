"""A sheet's XML as tokens: one for the start of each row, and one for each cell."""

from functools import cache
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, fromstring

import polars as pl

from rowsift.series import positions_in
from rowsift.sources.xlsx.children import SPACE, TEXT, without_references
from rowsift.sources.xlsx.strings import KEEPS_SPACE, PLAIN_STRING, rich_text

if TYPE_CHECKING:
    from rowsift.sources.xlsx.tags import Tags

# The ways to read a token's value. Those from NUMBER on are the workbook's number formats.
ROW, NOTHING, STRING, SHARED, BOOLEAN, FORMULA, NUMBER = range(7)
# `place` is the number of a row or of a cell's column, and null for the one after the last.
_TOKENS = pl.Schema({"way": pl.UInt32, "place": pl.Int64, "value": pl.String})
_LAST_COLUMN = 16_384

# What may hold a cell's value: a formula, an inline string or a stored value. A later one counts before an earlier.
_HOLDERS = "ftv"
_VALUE = """(?:"[^"<>&]*"|'[^'<>&]*')"""
_NOT_R = f"(?:{SPACE}+(?:[a-qs-z][A-Za-z0-9:]*|r[A-Za-z0-9]+)={_VALUE})*{SPACE}*"
_CONTENT = (
    f"(?:<f(?: [A-Za-z0-9:]+={_VALUE})* ?(?:/>|>{TEXT}</f>){SPACE}*)?"
    f"(?:(?:<v{KEEPS_SPACE}(?: ?/>|>{TEXT}</v>)|<is>{PLAIN_STRING}</is>){SPACE}*)?"
)
_CELL = f'<c(?: r="[A-Z]{{1,3}}[0-9]{{1,8}}")?{_NOT_R}(?:/>|>{SPACE}*{_CONTENT}</c>)'


class SheetTokens:
    parent, child = "sheetData", "row"
    plain = f'<row(?: r="[0-9]{{1,8}}")?{_NOT_R}(?:/>|>(?:{SPACE}*{_CELL})*{SPACE}*</row>)'

    def __init__(self, formats: dict[str, int]) -> None:
        """`formats` gives the position of each style's number format, unless that is the first."""
        self._formats = formats

    def _way(self, cell: Element, holder: str) -> int:
        kind = cell.get("t", "")
        if holder == "f":
            # A formula that was never calculated must not pass for an empty cell.
            return NOTHING if kind == "str" else FORMULA
        if holder == "v" and kind in ("", "n"):
            return NUMBER + self._formats.get(cell.get("s", ""), 0)
        return {"s": SHARED, "b": BOOLEAN}.get(kind, STRING) if holder == "v" else STRING

    def from_elements(self, elements: list[Element]) -> pl.DataFrame:
        tokens: list[tuple[int, int | None, str]] = []
        for row in elements:
            tokens.append((ROW, _row_number(row.get("r")), ""))
            namespace = row.tag.removesuffix("row")
            for cell in row.findall(namespace + "c"):
                holder, value = _held(cell, namespace)
                tokens.append((self._way(cell, holder), _column(cell.get("r", "").rstrip("0123456789")), value))
        return pl.DataFrame(list(zip(*tokens, strict=True)) or None, _TOKENS, orient="col")

    def from_tags(self, tags: "Tags") -> pl.DataFrame:
        import numpy as np

        tokens = tags.named("rc")
        is_row = tags.initials[tokens] == ord("r")
        places, rest = tags.places(tokens, is_row)
        if (places.filter(pl.Series(~is_row)) > _LAST_COLUMN).any():
            raise ValueError("there is no column after XFD")
        # A cell's other attributes have few spellings, so the parser reads each once, without namespaces.
        attributes = tags.between(rest, np.where(is_row, rest, tags.ends[tokens]))
        distinct = attributes.unique()
        cells = [fromstring(f"<c{spelled.replace(':', '_').removesuffix('/')}/>") for spelled in distinct]
        ways = np.array([[self._way(cell, holder) for holder in _HOLDERS] for cell in cells], np.uint32)

        starts, ends = np.zeros((2, len(tokens)), np.intp)
        holders = np.full(len(tokens), _HOLDERS.index("t"))
        owners = np.repeat(np.arange(len(tokens)), np.diff(tokens, append=len(tags.starts)))
        for number, holder in enumerate(_HOLDERS):
            found = tags.named(holder)
            start, end = tags.text_bounds(found)
            counted = end > start if holder == "v" else slice(None)
            owner = owners[found[counted]]
            starts[owner], ends[owner], holders[owner] = start[counted], end[counted], number
        way = np.where(is_row, ROW, ways[positions_in(distinct, attributes).to_numpy(), holders])
        values = tags.between(starts, ends)
        values = without_references(values) if tags.has_references else values
        return pl.DataFrame([pl.Series(way), places, values], _TOKENS)


def _held(cell: Element, namespace: str) -> tuple[str, str]:
    """Which of the holders has the cell's value, and that value."""
    if stored := cell.findtext(namespace + "v"):
        return "v", stored
    if (inline := cell.find(namespace + "is")) is not None:
        return "t", rich_text(inline)
    formula = cell.findtext(namespace + "f")
    return ("t", "") if formula is None else ("f", formula)


def _row_number(spelled: str | None) -> int | None:
    return int(spelled) if spelled else None


@cache
def _column(letters: str) -> int | None:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    if letters and not (letters.isalpha() and 0 < number <= _LAST_COLUMN):
        raise ValueError(f"there is no column {letters}")
    return number or None
