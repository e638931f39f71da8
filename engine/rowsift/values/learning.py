"""Which keys write down what a file has shown about a column, so that the next file is not guessed afresh.

No key that is learned changes how that file itself is read. What it left open stays open.
"""

from datetime import date
from typing import Any

from rowsift.names import loosely
from rowsift.values.date_conventions import day_order_in, fits_one_type, settle_dates, would_doubt_order
from rowsift.values.date_spellings import FIRST_YEAR, full_year
from rowsift.values.evidence import (
    ColumnSettings,
    DateEvidence,
    FileEvidence,
    FormatEvidence,
    NumberEvidence,
    ParseContext,
)
from rowsift.values.hints import hints
from rowsift.values.number_conventions import currency_in, decimal_mark_in, scale_in
from rowsift.values.vocabulary import CURRENCIES_WITHOUT_CENTS

RELEARNED_KEYS = ("decimal_mark_by_default", "day_first_by_default", "learned_under", "min_scale")
"""The keys that a later file may update. Any other is only written where the column does not have it."""

ReadingsByHeader = dict[str | None, set[object]]
"""The marks or orders that a column's sources were read by. None among them stands for one that was left open."""

# With fewer values than this, the next file may well have more decimal places.
_ENOUGH_VALUES = 30
_CENTS = 2
# Years that stand for "never" or "not known".
_SENTINEL_YEARS = frozenset({1753, 1899, 1900, 2999, 9999})
# Two digits cannot tell the years of a longer span apart, with any room to spare.
_LONGEST_SPAN = 90
_YEARS_AHEAD_BY_HINT = {"birth": 5, "ahead": 50}
_YEARS_AHEAD = 15


def learned_numbers(name: str, options: ColumnSettings, evidence: FormatEvidence) -> dict[str, Any]:
    """The keys for a column of numbers: its scale, currency, use of % and decimal mark."""
    contexts = _contexts(name, options, evidence)
    numbers = evidence.columns[name].numbers
    if not contexts or not numbers.count:
        return {}
    currency = currency_in(contexts[0], evidence)
    learned: dict[str, Any] = {"currency": currency} if currency else {}
    if options.type in ("decimal", "money") and options.get("scale") is None:
        learned |= _scale_keys(options, numbers, scale_in(contexts[0], evidence, currency), currency)
    if options.type in ("decimal", "float") and "%" not in options.get("pattern", ""):
        learned |= _percent_keys(numbers)
    if options.get("decimal_mark") is None:
        learned |= _decimal_mark_keys(contexts, evidence, currency)
    return learned


def _decimal_mark_keys(contexts: list[ParseContext], evidence: FormatEvidence, currency: str | None) -> dict[str, Any]:
    marks: ReadingsByHeader = {}
    for context in contexts:
        if context.here.numbers.marks or context.here.numbers.ambiguous:
            choice = decimal_mark_in(context, evidence.file(context.source), currency)
            marks.setdefault(context.header, set()).add(choice.mark if choice.is_sure else None)
    return _default_keys("decimal_mark_by_default", contexts[0].name, contexts[0].options, marks)


def learned_dates(name: str, options: ColumnSettings, evidence: FormatEvidence) -> dict[str, Any]:
    """The keys for a column of dates or times: its day order, century, clock and zone."""
    contexts = _contexts(name, options, evidence)
    dates = evidence.columns[name].dates
    if not contexts or not dates.count:
        return {}
    conventions = [settle_dates(context, evidence) for context in contexts]
    learned: dict[str, Any] = {}
    if options.type != "time":
        learned |= _day_order_keys(name, options, evidence)
        has_open_century = any(settled.doubtful_years for settled in conventions)
        if not has_open_century and options.get("first_year") is None:
            learned |= _century_keys(name, dates)
    if not any(settled.lacks_am_or_pm for settled in conventions):
        learned |= _clock_keys(dates)
    return learned | _zone_keys(options, dates)


def _zone_keys(options: ColumnSettings, dates: DateEvidence) -> dict[str, Any]:
    if options.type != "datetime" or options.get("timezone") or not fits_one_type(dates, options):
        return {}
    return {"has_offset": dates.zoned > 0}


def _day_order_keys(name: str, options: ColumnSettings, evidence: FormatEvidence) -> dict[str, Any]:
    """The key that writes down whether the day comes first, if the sources agree on that."""
    if options.get("day_first") is not None:
        return {}
    contexts = [context for context in _contexts(name, options, evidence) if context.here.dates.depending_on_order]
    orders: ReadingsByHeader = {}
    for context in contexts:
        orders.setdefault(context.header, set()).add(day_order_in(context, evidence.file(context.source)))
    learned = _default_keys("day_first_by_default", name, options, orders)
    if not learned:
        return {}

    day_first = learned["day_first_by_default"]
    if not would_doubt_order(evidence.columns[name].dates, day_first):
        return learned
    return {"day_first": day_first} if len(orders) == 1 else {}


def _contexts(name: str, options: ColumnSettings, evidence: FormatEvidence) -> list[ParseContext]:
    """The whole of the column in each source that has it."""

    def context(source: int, file: FileEvidence) -> ParseContext:
        header = file.headers.get(name)
        return ParseContext(name, options, file.columns[name], source, compared=False, one_dtype=True, header=header)

    return [context(source, file) for source, file in evidence.files.items() if name in file.columns]


def _default_keys(key: str, name: str, options: ColumnSettings, readings: ReadingsByHeader) -> dict[str, Any]:
    """The key with the value that all the sources under one header were read by, and that header if need be."""
    known_header = loosely(options.get("learned_under", name))
    known = [header for header in readings if header is None or loosely(header) == known_header]
    if known:
        return _agreed(key, set[object]().union(*(readings[header] for header in known)))
    if len(readings) != 1:
        return {}
    [(header, values)] = readings.items()
    learned = _agreed(key, values)
    return {**learned, "learned_under": header} if learned else {}


def _agreed(key: str, values: set[object]) -> dict[str, Any]:
    if len(values) > 1 or None in values:
        return {}
    [value] = values
    return {key: value}


def _scale_keys(options: ColumnSettings, numbers: NumberEvidence, scale: int, currency: str | None) -> dict[str, Any]:
    """A fixed scale for money that always has its cents, and else the least scale: a measurement may gain a place."""
    is_money = options.type == "money"
    are_enough = numbers.count >= _ENOUGH_VALUES
    always_has_cents = is_money and scale >= _CENTS and numbers.fewest_places == {scale}
    if always_has_cents and options.get("min_scale") is None:
        return {"scale": scale}
    may_gain_cents = currency not in CURRENCIES_WITHOUT_CENTS if is_money else not are_enough
    return {"min_scale": max(scale, _CENTS) if may_gain_cents else scale}


def _percent_keys(numbers: NumberEvidence) -> dict[str, Any]:
    if numbers.percents and not numbers.non_percents:
        return {"percent": "always"}
    if numbers.non_percents and not numbers.percents:
        return {"percent": "never"}
    return {}


def _century_keys(name: str, dates: DateEvidence) -> dict[str, Any]:
    """The hundred years around the column's own, which reach no further ahead than such dates do."""
    years = (dates.long_years - _SENTINEL_YEARS) | {full_year(year, FIRST_YEAR) for year in dates.short_years}
    if not years:
        return {}
    span = max(years) - min(years)
    if span > _LONGEST_SPAN:
        return {} if dates.short_years else {"full_years": True}
    hinted = hints(name)
    years_ahead = next((ahead for hint, ahead in _YEARS_AHEAD_BY_HINT.items() if hint in hinted), _YEARS_AHEAD)
    centred_end = max(years) + (99 - span) // 2
    last_year = min(centred_end, max(*years, date.today().year) + years_ahead)
    return {"first_year": min(last_year - 99, 9900)}


def _clock_keys(dates: DateEvidence) -> dict[str, Any]:
    if dates.with_am_or_pm and not dates.bare_clocks:
        return {"clock": "12h"} if dates.blocks_with_times else {}
    if any(hour > 12 for hour in dates.bare_hours) and not dates.with_am_or_pm:
        return {"clock": "24h"}
    return {}
