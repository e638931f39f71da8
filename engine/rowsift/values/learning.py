"""Which keys write down what a file has shown about a column, so that the next file is not guessed afresh.

No key that is learned changes how that file itself is read. What it left open stays open.
"""

from datetime import date
from typing import Any

from rowsift.names import loosely
from rowsift.values.date_conventions import day_order_in, doubtful_years, settle_dates, would_doubt_order
from rowsift.values.date_spellings import FIRST_YEAR, full_year
from rowsift.values.evidence import DateEvidence, FileEvidence, FormatEvidence, NumberEvidence, Options, ParseContext
from rowsift.values.hints import hints
from rowsift.values.number_conventions import currency_in, decimal_mark_in, scale_in
from rowsift.values.vocabulary import CURRENCIES_WITHOUT_CENTS

RELEARNED_KEYS = ("decimal_mark_by_default", "day_first_by_default", "learned_under", "min_scale")
"""The keys that a later file may update. Any other is only written where the column does not have it."""

# With fewer values than this, the next file may well have more decimal places.
_ENOUGH_VALUES = 30
_CENTS = 2
# Years that stand for "never" or "not known".
_SENTINEL_YEARS = frozenset({1753, 1899, 1900, 2999, 9999})
# Two digits cannot tell the years of a longer span apart, with any room to spare.
_LONGEST_SPAN = 90
_YEARS_AHEAD_BY_HINT = {"birth": 5, "ahead": 50}
_YEARS_AHEAD = 15


def learned_numbers(name: str, options: Options, evidence: FormatEvidence) -> dict[str, Any]:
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
    if options.get("decimal_mark") is not None:
        return learned

    with_marks = [context for context in contexts if context.here.numbers.marks or context.here.numbers.ambiguous]
    marks: dict[str | None, set[object]] = {}
    for context in with_marks:
        choice = decimal_mark_in(context, evidence.file(context.source), currency)
        marks.setdefault(context.header, set()).add(choice.mark if choice.is_sure else None)
    return learned | _default_keys("decimal_mark_by_default", name, options, marks)


def learned_dates(name: str, options: Options, evidence: FormatEvidence) -> dict[str, Any]:
    """The keys for a column of dates or times: its day order, century, clock and zone."""
    contexts = _contexts(name, options, evidence)
    dates = evidence.columns[name].dates
    if not contexts or not dates.count:
        return {}
    learned: dict[str, Any] = {}
    if options.type != "time":
        learned |= _day_order_keys(name, options, evidence)
        has_open_century = any(doubtful_years(context, evidence.file(context.source)) for context in contexts)
        if not has_open_century and options.get("first_year") is None:
            learned |= _century_keys(name, dates)
    if options.type != "date":
        has_lost_halves = any(settle_dates(context, evidence).lacks_am_or_pm for context in contexts)
        learned |= {} if has_lost_halves else _clock_keys(dates)
    is_of_one_kind = not (dates.zoned and dates.naive) and not dates.with_nanoseconds
    has_bounds = options.get("min") is not None or options.get("max") is not None
    if options.type == "datetime" and is_of_one_kind and not options.get("timezone") and not has_bounds:
        learned["has_offset"] = dates.zoned > 0
    return learned


def _day_order_keys(name: str, options: Options, evidence: FormatEvidence) -> dict[str, Any]:
    """The key that writes down whether the day comes first, if the sources agree on that."""
    if options.get("day_first") is not None:
        return {}
    contexts = [context for context in _contexts(name, options, evidence) if context.here.dates.depending_on_order]
    orders: dict[str | None, set[object]] = {}
    for context in contexts:
        orders.setdefault(context.header, set()).add(day_order_in(context, evidence.file(context.source)))
    learned = _default_keys("day_first_by_default", name, options, orders)
    if not learned:
        return {}

    day_first = learned["day_first_by_default"]
    if not would_doubt_order(evidence.columns[name].dates, day_first):
        return learned
    return {"day_first": day_first} if len(orders) == 1 else {}


def _contexts(name: str, options: Options, evidence: FormatEvidence) -> list[ParseContext]:
    """The whole of the column in each source that has it."""

    def context(source: int, file: FileEvidence) -> ParseContext:
        header = file.headers.get(name)
        return ParseContext(name, options, file.columns[name], source, compared=False, one_dtype=True, header=header)

    return [context(source, file) for source, file in evidence.files.items() if name in file.columns]


def _default_keys(key: str, name: str, options: Options, shown: dict[str | None, set[object]]) -> dict[str, Any]:
    """The key with the value that all the sources under one header were read by, and that header if need be."""
    known_header = options.get("learned_under", name)
    known = [header for header in shown if header is None or loosely(header) == loosely(known_header)]
    if not shown or (not known and options.get(key) is not None and len(shown) > 1):
        return {}
    headers = known if known else [next(iter(shown))]
    values = set[object]().union(*(shown[header] for header in headers))
    if len(values) > 1 or None in values:
        return {}
    learned = {key: values.pop()}
    if not known:
        learned["learned_under"] = headers[0]
    return learned


def _scale_keys(options: Options, numbers: NumberEvidence, scale: int, currency: str | None) -> dict[str, Any]:
    """A fixed scale where every value has the same places, as prices do, and else the least scale."""
    is_money = options.type == "money"
    are_enough = numbers.count >= _ENOUGH_VALUES
    is_even = scale > 0 and numbers.fewest_places == {scale}
    if is_even and options.get("min_scale") is None and (are_enough if not is_money else scale >= _CENTS):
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
