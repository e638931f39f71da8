"""Whether values from several sources can be read as if they came from one.

These mirror `settle_numbers` and `settle_dates`: whatever those take from one source's evidence must be named here.
"""

from rowsift.values.evidence import ColumnSettings, DateEvidence, Evidence, NumberEvidence


def depends_on_its_source(options: ColumnSettings, evidence: Evidence) -> bool:
    """Whether some of these values might be read otherwise if they were a source of their own."""
    return _numbers_depend(options, evidence.numbers) or _dates_depend(options, evidence.dates)


def tells_of_its_source(evidence: Evidence) -> bool:
    """Whether these values show a decimal mark or a day order, which another column of their source may go by."""
    return bool(evidence.numbers.marks) or evidence.dates.depending_on_order > 0


def _numbers_depend(options: ColumnSettings, numbers: NumberEvidence) -> bool:
    has_some_percents = numbers.percents > 0 and numbers.non_percents > 0
    if has_some_percents and not options.get("percent"):
        return True
    if options.get("decimal_mark"):
        return False
    # A value in another currency than the column's does not show its mark.
    may_be_foreign = any(marked.currency not in ("", options.get("currency")) for marked in numbers.marks)
    return bool(numbers.ambiguous) or len({marked.mark for marked in numbers.marks}) > 1 or may_be_foreign


def _dates_depend(options: ColumnSettings, dates: DateEvidence) -> bool:
    order_is_open = dates.depending_on_order > 0 and options.get("day_first") is None
    century_is_open = bool(dates.short_years) and options.get("first_year") is None
    clock_is_open = dates.count > 0 and options.type != "date" and options.get("clock") != "as written"
    may_lack_times = options.get("clock") in ("12h", "24h")
    return order_is_open or century_is_open or clock_is_open or may_lack_times
