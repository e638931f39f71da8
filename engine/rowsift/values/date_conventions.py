"""From a file's evidence to the conventions by which a column of dates or times is read."""

import re
from datetime import date

from rowsift.structs import replace
from rowsift.values.date_spellings import FIRST_YEAR, full_year
from rowsift.values.evidence import (
    ColumnSettings,
    Conventions,
    DateEvidence,
    FileEvidence,
    FormatEvidence,
    ParseContext,
)
from rowsift.values.hints import hints
from rowsift.values.number_conventions import is_under_saved_header

# Dates that show an order are strays while they are less than this share.
_SHARE_TO_OVERRULE = 0.2
_DAYS_OF_A_WORKING_WEEK = 5
_MANY_DATES = 10
# In years: what is near another year, and how long ago a date that is called due may have been.
_NEAR = 10
_LONG_AGO = 35
# It takes so many values to show that a column has lost something: if the profile says that it had it, or not.
_FEWEST_WITH_SAVED_CLOCK = 3
_FEWEST_WITHOUT = 20
_ENDS_IN_OFFSET = re.compile(r"[T ].*(?:Z|[-+][0-9:]+)$")


def settle_dates(context: ParseContext, evidence: FormatEvidence) -> Conventions:
    """The day order, century, clock and kind of instant by which a block is read."""
    file = evidence.file_of(context)
    own = file.columns[context.name].dates
    here = context.here.dates
    conventions = Conventions(
        instants=instants_in(context, evidence),
        doubtful_years=frozenset(doubtful_years(context, file) & here.short_years),
        lacks_am_or_pm=here.bare_clocks > 0 and _lacks_am_or_pm(context, file),
        lacks_times=_lacks_times(context, own),
    )
    if not here.depending_on_order:
        return conventions
    is_given = context.options.get("day_first") is not None or file.from_rejects.shown(context, "day_first")
    year_may_lead = not is_given and not file.from_rejects.doubts(context, "day_first") and _year_may_lead(own)
    return replace(conventions, day_first=day_order_in(context, file), year_may_lead=year_may_lead)


def guess_dates(context: ParseContext, evidence: FormatEvidence) -> Conventions:
    """The same, but with an order that is still open as the rest of the source is likeliest to settle it."""
    conventions = settle_dates(context, evidence)
    file = evidence.file_of(context)
    own = file.columns[context.name].dates
    is_open = conventions.day_first is None and context.here.dates.depending_on_order > 0
    if not is_open or len(own.orders) > 1 or file.from_rejects.doubts(context, "day_first"):
        return conventions
    for day_first in (True, False):
        is_likelier = day_first in own.orders if own.orders else _is_run_of_days(own, day_first)
        if is_likelier:
            return replace(conventions, day_first=day_first)
    looks_american = file.numbers == "point" and not own.with_points
    return replace(conventions, day_first=not looks_american)


# The order of day and month


def day_order_in(context: ParseContext, file: FileEvidence) -> bool | None:
    """Whether the day comes first in the column in one source, or None if that is open.

    The profile's `day_first` is final. Then come the column's own dates, its saved order, and last the other columns.
    """
    chosen: bool | None = context.options.get("day_first")
    if chosen is not None:
        return chosen
    if file.from_rejects.doubts(context, "day_first"):
        return None
    shown = file.from_rejects.shown(context, "day_first")
    if shown:
        return shown == "day"
    return _order_by_evidence(context, file)


def _order_by_evidence(context: ParseContext, file: FileEvidence) -> bool | None:
    own = file.columns[context.name].dates
    saved: bool | None = context.options.get("day_first_by_default")
    is_saved_here = saved is not None and is_under_saved_header(context)
    if own.orders:
        return _shown_order(own, saved if is_saved_here else None)
    if saved is not None and is_saved_here:
        return _by_saved_order(own, file.typed.dates, saved)
    others = file.typed.dates if file.typed.dates.orders else file.untyped().dates
    if others.orders:
        return _shown_order(others, None)
    # Under another header the saved order is only a guess, which a run of days bears out.
    return saved if saved is not None and _is_run_of_days(own, saved) else None


def _shown_order(evidence: DateEvidence, saved: bool | None) -> bool | None:
    """The order that some dates show. One date in the other order shows a mixed column, where no order is safe."""
    if len(evidence.orders) > 1:
        return None
    [(day_first, count)] = evidence.orders.items()
    if count >= _SHARE_TO_OVERRULE * evidence.depending_on_order:
        return day_first
    # A few strays overrule neither the saved order nor what looks like the days of one month.
    contradicts_saved = saved is not None and saved != day_first
    is_week_otherwise = _is_run_of_days(evidence, not day_first, _DAYS_OF_A_WORKING_WEEK)
    return None if contradicts_saved or is_week_otherwise else day_first


def _by_saved_order(own: DateEvidence, everywhere: DateEvidence, saved: bool) -> bool | None:
    """The saved order, for dates that show none, unless there are signs that the file has changed it."""
    if _is_run_of_days(own, saved):
        return saved
    others_have_changed = everywhere.orders_against_saved > _SHARE_TO_OVERRULE * everywhere.orders_as_saved
    # Hardly anyone writes the month first with points.
    has_gone_european = not saved and own.with_points > 0
    has_changed = others_have_changed or has_gone_european
    if _looks_swapped(own, saved):
        return (not saved) if has_changed else None
    return None if has_changed else saved


def _is_run_of_days(evidence: DateEvidence, day_first: bool, fewest_days: int = 2) -> bool:
    """Whether under this order the dates that both orders read are several days of one month."""
    days = evidence.months(not day_first)
    return len(evidence.months(day_first)) == 1 and len(days) >= fewest_days


def would_doubt_order(evidence: DateEvidence, day_first: bool) -> bool:
    """Whether such dates would pass for a change, were this their saved order: the first of each month, 01.31.2026."""
    are_all_firsts = not evidence.orders and evidence.months(not day_first) == {1}
    has_points_with_month_first = evidence.with_points > 0 and not day_first
    return are_all_firsts or has_points_with_month_first or _looks_swapped(evidence, day_first)


def _looks_swapped(evidence: DateEvidence, day_first: bool) -> bool:
    """Whether this order spreads over several months what the other order makes days of one month."""
    fewest_days = 2 if evidence.depending_on_order >= _MANY_DATES else 3
    return _is_run_of_days(evidence, not day_first, fewest_days)


def _year_may_lead(evidence: DateEvidence) -> bool:
    """Whether dates like 26-01-15 vary as if their first number were the year."""
    if not evidence.leading:
        return False
    could_be_year_then_day = min(evidence.leading) > 12 and max(evidence.trailing) <= 31
    return could_be_year_then_day and len(evidence.trailing) >= 3 * len(evidence.leading)


# The century


def doubtful_years(context: ParseContext, file: FileEvidence) -> set[int]:
    """The column's two-digit years that the default century may well misread, where the profile sets none."""
    own = file.columns[context.name].dates
    if context.options.get("first_year") is not None or not own.short_years:
        return set()
    if file.from_rejects.doubts(context, "first_year"):
        return own.short_years

    unlikely = _unlikely_years({full_year(year, FIRST_YEAR) for year in own.short_years}, hints(context.name))
    return {year % 100 for year in unlikely if all(abs(year - known) > _NEAR for known in own.long_years)}


def _unlikely_years(years: set[int], hinted: frozenset[str]) -> set[int]:
    this_year = date.today().year
    if "ahead" in hinted:
        return {year for year in years if year < this_year - _LONG_AGO}
    return _too_far_ahead(years, this_year if hinted & {"birth", "behind"} else this_year + _NEAR)


def _too_far_ahead(years: set[int], latest_likely: int) -> set[int]:
    """The years after the latest that is likely, and those that seem to belong with them."""
    doubtful = {year for year in years if year > latest_likely}
    if not doubtful or min(years) >= FIRST_YEAR + _NEAR:
        return doubtful
    # With 48 beside 51, the years are one run that crosses the default's edge. It may well start at 25.
    for year in sorted(years - doubtful, reverse=True):
        if year < 2000 or min(doubtful) - year > _NEAR:
            break
        doubtful.add(year)
    return doubtful


# The clock


def _lacks_am_or_pm(context: ParseContext, file: FileEvidence) -> bool:
    """Whether times with neither am nor pm seem to be on a twelve-hour clock."""
    clock = context.options.get("clock")
    if clock == "as written" or context.options.type == "date":
        return False
    if file.from_rejects.doubts(context, "clock"):
        return True
    own = file.columns[context.name].dates
    if not all(1 <= hour <= 12 for hour in own.bare_hours):
        return False
    if clock == "12h":
        return own.count >= _FEWEST_WITH_SAVED_CLOCK
    # Times that pass noon and go on at one o'clock, with none at 13 and none in the hour after midnight.
    return own.bare_clocks >= _FEWEST_WITHOUT and own.bare_hours >= {11, 12, 1, 2}


def _lacks_times(context: ParseContext, own: DateEvidence) -> bool:
    """Whether a column that had times of day now has only midnights."""
    had_times = context.options.get("clock") in ("12h", "24h")
    return had_times and not own.blocks_with_times and own.count >= _FEWEST_WITH_SAVED_CLOCK


# The zone


def instants_in(context: ParseContext, evidence: FormatEvidence) -> str:
    """Whether a column of datetimes is held as naive ones, as zoned ones, or as text."""
    options = context.options
    if options.type != "datetime":
        return "naive"
    is_zoned_by_profile = _is_zoned_by_profile(options)
    if options.get("has_offset") is not None:
        return "zoned" if is_zoned_by_profile else "naive"

    is_for_whole_column = context.one_dtype or context.compared
    dates = evidence.columns[context.name].dates if is_for_whole_column else context.here.dates
    if not context.compared and not fits_one_type(dates, options):
        return "text"
    return "zoned" if is_zoned_by_profile or dates.zoned else "naive"


def fits_one_type(dates: DateEvidence, options: ColumnSettings) -> bool:
    """Whether one Polars type holds all these datetimes. None has nanoseconds and the whole calendar too."""
    is_mixed = dates.zoned > 0 and dates.naive > 0 and options.get("timezone") is None
    return not is_mixed and not dates.with_nanoseconds


def _is_zoned_by_profile(options: ColumnSettings) -> bool:
    bound_has_offset = any(_ENDS_IN_OFFSET.search(options.get(key, "")) for key in ("min", "max"))
    return bool(options.get("timezone") or options.get("has_offset") or bound_has_offset)
