"""What a single cell is, and its exact amount, for code that looks at a few thousand cells and has no column yet.

It reads the same spellings as the column parsers, in plain Python, since a call to Polars costs as much as a hundred
cells do here. It knows no conventions, so `03/04/2026` is simply a date, and `1.234` a number.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from enum import Enum
from functools import lru_cache

from msgspec import Struct

from rowsift.values.date_spellings import (
    CLOCK,
    CLOCK_SUFFIX,
    FIRST_YEAR,
    FULL_YEAR,
    LIKE_A_DAY,
    RARE_SPELLINGS,
    START_OF_CLOCK,
    month_named,
    read_day,
    read_suffix,
)
from rowsift.values.number_spellings import (
    DASH_FOR_ZERO,
    DIGITS_PART,
    GAPS,
    LIKE_A_NUMBER,
    Affix,
    digits_pattern,
    other_mark,
    read_affix,
)
from rowsift.values.vocabulary import (
    CURRENCY_CODES,
    CURRENCY_SYMBOL,
    PLACEHOLDERS,
    SPREADSHEET_ERRORS,
    TYPED_NULL_WORDS,
)

_LONGEST_VALUE = 70

_DIGIT = re.compile("[0-9]")
_FULL_WIDTH_DIGIT = re.compile("[０-９]")
_ERROR = re.compile(SPREADSHEET_ERRORS)
_NULL_WORD = re.compile(f"{TYPED_NULL_WORDS}|{PLACEHOLDERS}|(?i:nil)")

_LIKE_A_NUMBER = re.compile(LIKE_A_NUMBER)
_DIGITS_PART = re.compile(DIGITS_PART)
_DASH_FOR_ZERO = re.compile(DASH_FOR_ZERO)
_DIGITS_BY_MARK = {mark: re.compile(digits_pattern(mark)) for mark in ".,"}
# R5 and RM-12 are likelier to be a room than an amount, and £000 is the unit of a table in thousands.
_LETTERS_THEN_NUMBER = re.compile(r"([^\W\d_]+)-?[0-9]+")
_IN_THOUSANDS = re.compile(f"{CURRENCY_SYMBOL} ?'?000")

_LIKE_A_DAY = re.compile(LIKE_A_DAY)
_START_OF_CLOCK = re.compile(START_OF_CLOCK)
_CLOCK_THEN_SUFFIX = re.compile(f"{CLOCK}({CLOCK_SUFFIX})")
_RARE_SPELLINGS = [(re.compile(rare), re.sub(r"\$\{(\d)\}", r"\\g<\1>", usual)) for rare, usual in RARE_SPELLINGS]
_NUMBERED_PERIOD = re.compile(
    rf"(?i){FULL_YEAR}(?:[-/][0-9]{{2}}|[-/]{FULL_YEAR}|[- ]?[QH][1-4]|[- ]?[MW][0-9]{{2}})"
    rf"|(?:[QH][1-4][-/ ]?|[01]?[0-9]/){FULL_YEAR}"
    r"|[0-3]?[0-9]/[0-3]?[0-9]"
)
_MONTH_WITH_NUMBER = re.compile(
    r"([^\W\d_]{3,})\.?[-/ ']{0,2}(?:[0-9]{4}|[0-9]{1,2})|(?:[0-9]{4}|[0-9]{1,2})[-/. ]{1,2}([^\W\d_]{3,})\.?"
)


class CellKind(Enum):
    """What a cell holds, judged by itself."""

    EMPTY = "empty"
    NULL_WORD = "null word"
    """`N/A`, `-`, `null`, `TBD`"""
    ERROR = "error"
    """`#N/A`, `#DIV/0!`"""
    NUMBER = "number"
    """`42`, `1.234,5`, `12%`, `(5.00)`"""
    AMOUNT = "amount"
    """A number with a currency, or with CR or DR."""
    DATE = "date"
    DATETIME = "datetime"
    TIME = "time"
    PERIOD = "period"
    """Part of a date: `2026-01`, `Jan 2026`, `Q1 2026`, `2025/26`, `4 Jan`, `31/01`. A bare year is a number."""
    TEXT = "text"

    @property
    def is_missing(self) -> bool:
        return self in (CellKind.EMPTY, CellKind.NULL_WORD, CellKind.ERROR)

    @property
    def is_numeric(self) -> bool:
        return self in (CellKind.NUMBER, CellKind.AMOUNT)

    @property
    def is_temporal(self) -> bool:
        return self in (CellKind.DATE, CellKind.DATETIME, CellKind.TIME, CellKind.PERIOD)


class Amount(Struct, frozen=True):
    """A number read from one cell."""

    value: Decimal
    """Exact, with the decimal places that were written. 12.5% is 0.125, and CR or DR does not change the sign."""
    currency: str
    """Its sign or code, or the empty string."""
    is_percent: bool
    side: str
    """CR, DR, or the empty string."""
    shown_mark: str | None
    """The decimal mark, if only one of the two reads it. `1,5` and `1.234.567` show a comma; `1,234` shows none."""


@lru_cache(maxsize=2**15)
def kind_of(cell: str) -> CellKind:
    """What the cell holds: `₪ 5` is an amount, and `Jan 4th, 2026` a date. White space around it does not count."""
    text = _narrowed(cell)
    if not text:
        return CellKind.EMPTY
    if len(text) > _LONGEST_VALUE:
        return CellKind.TEXT
    if text.isascii() and text.isdigit():
        return CellKind.NUMBER
    if _ERROR.fullmatch(text):
        return CellKind.ERROR
    if _NULL_WORD.fullmatch(text):
        return CellKind.NULL_WORD
    amount = read_amount(text)
    if amount is not None and not _is_label(text):
        return CellKind.AMOUNT if amount.currency or amount.side else CellKind.NUMBER
    return _temporal_kind(text) if _DIGIT.search(text) else CellKind.TEXT


@lru_cache(maxsize=2**15)
def read_amount(cell: str, decimal_mark: str = ".") -> Amount | None:
    """The number or amount in the cell, or None. `decimal_mark` only decides those with two readings, like `1,234`."""
    text = _DASH_FOR_ZERO.sub(r"\g<before>0\g<after>", _narrowed(cell))
    found = _DIGITS_PART.search(text) if _LIKE_A_NUMBER.fullmatch(text) else None
    if found is None:
        return None
    affix = read_affix(f"{text[: found.start()]}#{text[found.end() :]}", True, None)
    if affix is None:
        return None

    digits = found[0]
    if affix.owns_leading_point is None and digits[0] in ".,":
        return None
    if affix.owns_leading_point:
        digits = digits.removeprefix(".")
    if affix.last_mark:
        digits += affix.last_mark
    marks = [mark for mark in (decimal_mark, other_mark(decimal_mark)) if _DIGITS_BY_MARK[mark].fullmatch(digits)]
    if not marks:
        return None
    shown_mark = marks[0] if len(marks) == 1 else None
    return Amount(_value(digits, marks[0], affix), affix.currency, affix.is_percent, affix.side, shown_mark)


def decimal_mark_of(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of the numbers among these cells show, or None if none shows one."""
    amounts = filter(None, map(read_amount, cells))
    marks = Counter(amount.shown_mark for amount in amounts if amount.shown_mark)
    return marks.most_common(1)[0][0] if marks else None


def _narrowed(cell: str) -> str:
    """The cell trimmed, with full-width digits and signs turned into ASCII."""
    text = cell.strip()
    return unicodedata.normalize("NFKC", text) if _FULL_WIDTH_DIGIT.search(text) else text


def _value(digits: str, mark: str, affix: Affix) -> Decimal:
    ungrouped = re.sub(f"[{other_mark(mark)}{GAPS}]", "", digits)
    value = Decimal(ungrouped.replace(mark, "."))
    if affix.is_percent:
        value = value.scaleb(-2)
    return value.copy_negate() if affix.is_negative and value else value


def _is_label(text: str) -> bool:
    """Whether something that reads as an amount is likelier to be a name."""
    lettered = _LETTERS_THEN_NUMBER.fullmatch(text)
    if lettered:
        return lettered[1] not in CURRENCY_CODES
    return _IN_THOUSANDS.fullmatch(text) is not None


def _temporal_kind(text: str) -> CellKind:
    kind = _usual_temporal_kind(text)
    if kind is not None:
        return kind
    respelled = text
    for rare, usual in _RARE_SPELLINGS:
        respelled = rare.sub(usual, respelled, count=1)
    kind = _usual_temporal_kind(respelled) if respelled != text else None
    if kind is not None:
        return kind
    return CellKind.PERIOD if _is_period(text) else CellKind.TEXT


def _usual_temporal_kind(text: str) -> CellKind | None:
    if _is_clock(text):
        return CellKind.TIME
    clock = _START_OF_CLOCK.search(text)
    if clock is None:
        return CellKind.DATE if _is_day(text) else None
    if _is_day(text[: clock.start()]) and _is_clock(text[clock.start() + 1 :]):
        return CellKind.DATETIME
    return None


def _is_day(text: str) -> bool:
    return _LIKE_A_DAY.fullmatch(text) is not None and read_day(text, FIRST_YEAR) is not None


def _is_clock(text: str) -> bool:
    found = _CLOCK_THEN_SUFFIX.fullmatch(text)
    return found is not None and read_suffix(found[1], None) is not None


def _is_period(text: str) -> bool:
    if _NUMBERED_PERIOD.fullmatch(text):
        return True
    found = _MONTH_WITH_NUMBER.fullmatch(text)
    return found is not None and month_named(found[1] if found[1] else found[2]) is not None
