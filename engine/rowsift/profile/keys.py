"""The keys of a profile that belong to no column."""

import re
from collections.abc import Mapping
from decimal import Decimal

from rowsift.settings import COUNT, FLAG, PAIRS, TEXT, VALUE, VALUES, FrozenMap, Setting, SettingKind, one_of
from rowsift.structs import replace

VERSION = 1
# The kinds of line below or between the records that are plainly no records.
DROPPABLE_LINES = ("total", "footnote")


def by_key(*settings: Setting) -> dict[str, Setting]:
    return {setting.key: setting for setting in settings}


def _count_or_percentage(value: object) -> str:
    text = str(VALUE.frozen(value)).replace(" ", "")
    if not re.fullmatch(r"[0-9]{1,18}|(100|[0-9]{1,2}(\.[0-9]+)?)%", text):
        raise ValueError
    return text


def _names_or_pairs(value: object) -> FrozenMap[str]:
    """Read a list of names as pairs in which our name and theirs are the same."""
    if not isinstance(value, Mapping):
        value = {name: name for name in VALUES.frozen(value)}
    pairs: FrozenMap[str] = PAIRS.frozen(value)
    return pairs


def _figure(value: object) -> Decimal:
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    if not is_number:
        raise ValueError
    number = Decimal(str(value))
    if not number.is_finite() or number < 0:
        raise ValueError
    return number


def _line_kinds(value: object) -> tuple[str, ...]:
    kind_of_line = one_of(*DROPPABLE_LINES)
    return tuple(kind_of_line.frozen(kind) for kind in VALUES.frozen(value))


_NAMES_OR_PAIRS = replace(PAIRS, name="a list of names, or a table of our name = theirs", frozen=_names_or_pairs)
_FIGURE = SettingKind("a number from 0 up", _figure, Decimal)
_OUTCOME = one_of("reject", "warn", "drop", "off")
_ON_FAIL = Setting("on_fail", _OUTCOME, "What happens to a row that fails", "warn")

TOP_KEYS = by_key(
    Setting("extra_columns", one_of("keep", "drop", "fail"), "What to do with columns that are not named", "drop"),
    Setting("names", one_of("keep", "snake_case"), "How the output spells column names", "snake_case"),
    Setting("trim", FLAG, "Whether columns are trimmed unless they say otherwise", "false"),
    Setting("order", VALUES, "These columns come first in the output", "date, amount"),
    Setting(
        "drop_lines",
        replace(VALUES, name='a list of "total" and "footnote"', frozen=_line_kinds),
        "Lines of these kinds are dropped, not rejected",
        "total",
    ),
)
CHECK_KEYS = by_key(
    Setting("expr", TEXT, "A SQL condition. As in SQL's CHECK, unknown passes", "shipped >= ordered"),
    Setting("message", TEXT, "The reason given for a row that fails", "shipped before it was ordered"),
    _ON_FAIL,
)
TABLE_CHECK_KEYS = by_key(
    Setting("expr", TEXT, "A SQL condition on sums, counts and so on of the clean rows", "sum(qty) > 10"),
    Setting("message", TEXT, "What to say if it fails", "implausible units"),
    Setting(
        "on_fail", one_of("reject", "warn", "off"), "Whether a failure stops the run (reject) or only warns", "warn"
    ),
)
KEY_KEYS = by_key(
    Setting("columns", VALUES, "Columns whose values, taken together, may not repeat", "store, day"),
    Setting("keep", one_of("first", "last", "none"), "Which of the repeating rows stays", "last"),
    Setting("order_by", TEXT, "First and last go by this column, not by line", "updated"),
    Setting("fill", FLAG, "The row that stays takes what it lacks from the others, the nearest first", "true"),
    _ON_FAIL,
)
LOOKUP_KEYS = by_key(
    Setting("file", TEXT, "A file in or below the profile's folder, in any readable format", "customers.csv"),
    Setting("on", _NAMES_OR_PAIRS, "The columns to match, compared as our column's typed values", "customer = id"),
    Setting("bring", _NAMES_OR_PAIRS, "Their columns to add to our rows", "name = name"),
    Setting(
        "match",
        one_of("exact", "loose", "contains"),
        "loose ignores case and spacing; contains takes the first listed word that is found, in any case",
        "loose",
    ),
    Setting(
        "on_fail",
        _OUTCOME,
        "What happens to a row with no match, or with matches that disagree. With off it passes, and brings nothing",
        "warn",
    ),
    Setting(
        "off", FLAG, "The lookup is kept but switched off: its file is not read, and its columns are left out", "true"
    ),
)
LAYOUT_KEYS = by_key(
    Setting("has", VALUES, "The headers by which a source of this layout is known", "Debit, Credit"),
    Setting("lacks", VALUES, "Headers that a source of this layout does not have", "Balance"),
)
LIMIT_KEYS = by_key(
    Setting(
        "max_rejected",
        replace(VALUE, name="a count or a percentage", frozen=_count_or_percentage),
        "With more rejects than this, only the rejects are written",
        "5%",
    ),
    Setting("min_rows", COUNT, "With fewer clean rows than this, only the rejects are written", "1000"),
)
BASELINE_KEYS = by_key(
    Setting("rows", COUNT, "About how many rows there were", "2000"),
    Setting("sources", COUNT, "How many sources they came from, if several", "4"),
    Setting("repeats", _FIGURE, "The share of clean rows that are exact copies of an earlier one", "0"),
)
FIGURE_KEYS = by_key(
    Setting("empty", _FIGURE, "The share of empty cells", "0.05"),
    Setting("size", _FIGURE, "The usual size of a number: the median, without signs and zeros", "160"),
    Setting("high", _FIGURE, "The size that one number in twenty exceeds", "900"),
    Setting("negative", _FIGURE, "The share of negative numbers", "0.3"),
    Setting("zero", _FIGURE, "The share of zeros", "0.1"),
    Setting("fractions", _FIGURE, "The share of numbers that are not whole, if any", "0.9"),
    Setting("days", COUNT, "How many days most of the dates span", "7"),
    Setting("first_year", COUNT, "The year in which most of the dates start", "2025"),
    Setting("last_year", COUNT, "The year in which they end", "2026"),
    Setting("length", _FIGURE, "The mean length of a text", "12"),
    Setting("words", _FIGURE, "Its mean number of words, if over one", "2"),
    Setting("digits", _FIGURE, "The share of its characters that are digits, if any", "0.5"),
    Setting("padded", _FIGURE, "The share of values that are digits with a leading zero, if any", "0.1"),
    Setting("rounded", _FIGURE, "The share that are long codes ending in zeros, if any", "0.01"),
    Setting("garbled", _FIGURE, "The share of accented values that are garbled, if any", "0.01"),
    Setting("above", TEXT, "A column that goes with this one, and was never larger or later", "net"),
)
