"""The few kinds of cell that matter for finding a table, and helpers for lists of cells."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache
from itertools import zip_longest

from rowsift.values.cells import kind_of
from rowsift.values.vocabulary import DASHES, PAGE_NUMBER

# A second file's byte order mark ends up in its header when files are joined end to end.
PADDING = " \t\r\n\xa0\ufeff"
SIGNATURE_SEPARATOR = "\x1f"
RULE_CHARACTERS = "[-=_*+:`]"

_RULE = re.compile(RULE_CHARACTERS + "{2,}")
_YEAR = re.compile(r"(?:1[7-9]|20)\d\d")


class CellShape(Enum):
    """What a cell holds. Amounts count as numbers, times and months as dates, and `n/a` as missing."""

    MISSING = "missing"
    NUMBER = "number"
    DATE = "date"
    TEXT = "text"


VALUE_KINDS = (CellShape.NUMBER, CellShape.DATE)


@lru_cache(maxsize=2**14)
def broad_kind(cell: str) -> CellShape:
    """What the value parsers make of the cell, with their finer kinds merged."""
    kind = kind_of(cell)
    if kind.is_numeric:
        return CellShape.NUMBER
    if kind.is_temporal:
        return CellShape.DATE
    return CellShape.MISSING if kind.is_missing else CellShape.TEXT


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a date."""
    return broad_kind(cell) in VALUE_KINDS


def column_kind(cells: Iterable[str]) -> CellShape:
    """Numbers or dates if two thirds of the cells are, leaving aside those that are missing."""
    kinds = Counter(map(broad_kind, cells))
    del kinds[CellShape.MISSING]
    if not kinds:
        return CellShape.MISSING
    if 3 * kinds[CellShape.TEXT] > kinds.total():
        return CellShape.TEXT
    return CellShape.DATE if kinds[CellShape.DATE] > kinds[CellShape.NUMBER] else CellShape.NUMBER


def value_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """The positions of the columns that hold mostly numbers or mostly dates."""
    columns = zip_longest(*rows, fillvalue="")
    return [position for position, cells in enumerate(columns) if column_kind(cells) in VALUE_KINDS]


def is_year(text: str) -> bool:
    return _YEAR.fullmatch(text) is not None


def is_dashes(text: str) -> bool:
    """Whether the text is only dashes, which reports write in a cell that does not apply."""
    return bool(text) and not text.strip(DASHES)


def filled(cells: Iterable[str]) -> list[str]:
    """The cells that hold more than white space, trimmed."""
    return list(filter(None, map(str.strip, cells)))


def is_rule(cells: Iterable[str]) -> bool:
    """Whether the cells are a line drawn with characters, as under a header."""
    texts = filled(cells)
    return all(map(_RULE.fullmatch, texts)) and any(len(text) > 2 for text in texts)


def reach(cells: Sequence[str]) -> int:
    """How many cells there are up to the last filled one."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def cell_at(cells: Sequence[str], position: int) -> str:
    """The trimmed cell, or the empty string if the row is too short to have it."""
    return cells[position].strip() if position < len(cells) else ""


def signature(cells: Sequence[str]) -> str:
    """A text that is the same for each repeat of a header or title, whatever its padding and page number."""
    joined = SIGNATURE_SEPARATOR.join([cell.strip(PADDING) for cell in cells])
    return re.sub(PAGE_NUMBER, "#", joined.rstrip(SIGNATURE_SEPARATOR))


def distinct_names(labels: dict[int, str]) -> tuple[str, ...]:
    """A name for each label, by position: `column_3` for a blank one, `id_2` for a repeated one."""
    reserved = set(labels.values())
    names: dict[str, None] = {}
    copies = Counter[str]()
    for position, label in labels.items():
        base = label or f"column_{position + 1}"
        name = base
        while name in names or (name != label and name in reserved):
            copies[base] += 1
            name = f"{base}_{copies[base] + 1}"
        names[name] = None
    return tuple(names)
