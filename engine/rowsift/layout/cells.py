"""What a cell looks like. These are hints for finding a table; values are parsed elsewhere."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

from rowsift.layout.vocabulary import CURRENCY_CODE

Look = Literal["empty", "number", "date", "text"]

_MONEY = rf"(?:[A-Z]{{0,2}}[$€£¥₹₽₩₺]|{CURRENCY_CODE}|CR|DR|kr\.?|zł|Kč)"
_NUMBER = re.compile(
    rf"[-+−(]? ?{_MONEY}?\s?[-+−]?[.,]?\d(?:[\d.,'’]|\s\d{{3}})*(?:[eE][-+]?\d+)?\s?(?:%|{_MONEY})?[-+)]?"
)
_TIME = r"\d\d?:\d\d[\d:.,+ -]*[A-Za-z]{0,4}[\d:+-]*"
_MONTH = r"[^\W\d]{3,9}\.?"
_DAY = (
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d\d?[-/. ]*{_MONTH}[-/ ]?\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
    r"|\d{4}[-/]\d\d|\d\d?/\d\d?|\d{4}年\d\d?月\d\d?日"
)
_DATE = re.compile(rf"(?:{_DAY})(?:,?[T ]+{_TIME})?|{_TIME}")
# A unit in the headers of financial tables, not an amount.
_THOUSANDS = re.compile(r"[$€£] ?000")
_RULE = re.compile(r"[-=_*+:]{2,}|`{3}")
# Reports write these in a cell that does not apply.
DASHES = "-–—"
_NO_VALUE = frozenset(
    ["", "-", "--", ".", "..", "...", ":", "?", "na", "n/a", "#n/a", "n/d", "nan", "null", "none", "nil", "tbc", "\\n"]
)


@lru_cache(maxsize=4096)
def _look(text: str) -> Look:
    if text.lower() in _NO_VALUE:
        return "empty"
    if _THOUSANDS.fullmatch(text):
        return "text"
    return "date" if _DATE.fullmatch(text) else "number" if _NUMBER.fullmatch(text) else "text"


def look(cell: str) -> Look:
    return _look(text) if len(text := cell.strip()) <= 40 else "text"


def is_value(cell: str) -> bool:
    return look(cell) in ("number", "date")


def is_blank(cell: str) -> bool:
    """Empty, or only dashes."""
    return not cell.strip().strip(DASHES)


def is_dashes(cell: str) -> bool:
    return is_blank(cell) and bool(cell.strip())


def filled(cells: Iterable[str | None]) -> list[str]:
    return [text for cell in cells if cell and (text := cell.strip())]


def is_rule(cells: Iterable[str]) -> bool:
    """A line drawn with characters, as under a header or around a table."""
    longest = 0
    for cell in cells:
        if (text := cell.strip()) and not _RULE.fullmatch(text):
            return False
        longest = max(longest, len(text))
    return longest > 2


def reach(cells: Sequence[str]) -> int:
    """How many cells there are up to the last filled one."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)


def cell_at(cells: Sequence[str], index: int) -> str:
    return cells[index].strip() if index < len(cells) else ""


def value_columns(rows: Sequence[Sequence[str]]) -> dict[int, Look]:
    """The columns that hold mostly numbers or mostly dates."""
    columns = (Counter(map(look, cells)) for cells in zip_longest(*rows, fillvalue=""))
    looks = {index: counts for index, counts in enumerate(columns) if counts.pop("empty", 0) < len(rows)}
    return {
        index: "date" if counts["date"] > counts["number"] else "number"
        for index, counts in looks.items()
        if counts["text"] * 3 <= counts.total()
    }


def distinct_names(labels: dict[int, str]) -> tuple[str, ...]:
    """A name for each label, by position: `column_3` for a blank one, `id_2` for a repeated one."""
    reserved, names = set(labels.values()), dict[str, None]()
    copies = Counter[str]()
    for position, label in labels.items():
        name = base = label or f"column_{position + 1}"
        while name in names or (name != label and name in reserved):
            copies[base] += 1
            name = f"{base}_{copies[base] + 1}"
        names[name] = None
    return tuple(names)
