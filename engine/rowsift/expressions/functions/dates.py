"""Dates and times."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial

import polars as pl
from msgspec import Struct

from rowsift.batches import finer_than_microseconds
from rowsift.errors import RowsiftError
from rowsift.expressions.casts import OUTSIDE_CALENDAR, coerced, in_own_zone, unified, wall_clock, within_calendar
from rowsift.expressions.functions.declaration import function, written_choice
from rowsift.expressions.value import DATES, DTYPES, SqlType, Value, compute, lift, wrong_type
from rowsift.values.formats import check_format, parse_pattern
from rowsift.wording import quoted

_SKIPPED_OR_REPEATED = "the time is skipped or repeated when the clocks change"
_SECONDS_IN = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400, "week": 604_800}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_CLOCK_UNITS = ("hour", "minute", "second")
_MICROSECONDS = 1_000_000
# Moving any date by more than this leaves the years 1 to 9999.
_CALENDAR_MONTHS = 120_000
_CALENDAR_SECONDS = 3_660_000 * _SECONDS_IN["day"]
_CALENDAR_PERIODS = {"year": "1y", "quarter": "1q", "month": "1mo", "week": "1w", "day": "1d"}
_CLOCK_PERIODS = {"hour": "1h", "minute": "1m", "second": "1s"}
_DATE_CODES = "YymdjaAbBuwGVUW"
_CLOCK_CODES = "HIMSfp"
_CODES = {
    SqlType.DATE: _DATE_CODES,
    SqlType.TIME: _CLOCK_CODES,
    SqlType.DATETIME: _DATE_CODES + _CLOCK_CODES,
    SqlType.ZONED: _DATE_CODES + _CLOCK_CODES + "zZ",
}


@function("current_date", "The day of the run, or the one given by --today.")
def current_date(today: Value) -> Value:
    """The parser passes the day in, as text."""
    return coerced(today, SqlType.DATE)


# Parts


class _Part(Struct, frozen=True):
    help: str
    of: Callable[[pl.Expr], pl.Expr]


_PARTS = {
    "year": _Part("The year.", lambda moment: moment.dt.year()),
    "quarter": _Part("The quarter, from 1 to 4.", lambda moment: moment.dt.quarter()),
    "month": _Part("The month, from 1 to 12.", lambda moment: moment.dt.month()),
    "week": _Part("The ISO week, from 1 to 53.", lambda moment: moment.dt.week()),
    "isoyear": _Part("The year that the ISO week belongs to.", lambda moment: moment.dt.iso_year()),
    "day": _Part("The day of the month.", lambda moment: moment.dt.day()),
    "dayofweek": _Part("From 0 for Sunday to 6 for Saturday.", lambda moment: moment.dt.weekday() % 7),
    "isodow": _Part("From 1 for Monday to 7 for Sunday.", lambda moment: moment.dt.weekday()),
    "dayofyear": _Part("The day of the year, from 1 to 366.", lambda moment: moment.dt.ordinal_day()),
    "hour": _Part("The hour, from 0 to 23.", lambda moment: moment.dt.hour()),
    "minute": _Part("The minute, from 0 to 59.", lambda moment: moment.dt.minute()),
    "second": _Part("The whole second, from 0 to 59.", lambda moment: moment.dt.second()),
}
_SHORT_PARTS = {"dow": "dayofweek", "doy": "dayofyear"}


def _part(unit: str, moment: Value) -> Value:
    if moment.kind is SqlType.TIME and unit not in _CLOCK_UNITS:
        raise wrong_type(moment, "a date")
    if moment.kind is SqlType.DATE and unit in _CLOCK_UNITS:
        raise wrong_type(moment, "a time or a datetime")
    return Value.of(SqlType.INTEGER, _PARTS[unit].of(in_own_zone(moment).expr))


for _unit in _PARTS:
    _parameter = "moment" if _unit in _CLOCK_UNITS else "date"
    function(f"{_unit}({_parameter})", _PARTS[_unit].help)(partial(_part, _unit))


@function("monthname(date)", "The month's name in English, such as January.")
def monthname(date: Value) -> Value:
    return Value.of(SqlType.TEXT, wall_clock(date).dt.to_string("%B"))


@function("dayname(date)", "The weekday's name in English, such as Monday.")
def dayname(date: Value) -> Value:
    return Value.of(SqlType.TEXT, wall_clock(date).dt.to_string("%A"))


@function("epoch(moment)", "Seconds since the start of 1970, or since midnight for a time.")
def epoch(moment: Value) -> Value:
    ticks = moment.expr.to_physical().cast(pl.Int64)
    if moment.kind is SqlType.DATE:
        return Value.of(SqlType.INTEGER, ticks * _SECONDS_IN["day"])
    microseconds = ticks // 1_000 if moment.kind is SqlType.TIME else ticks
    return _unless_cut(Value(SqlType.DECIMAL, compute(microseconds.cast(pl.Int128)), scale=6), moment)


def _unless_cut(result: Value, moment: Value) -> Value:
    """A result that holds the moment's microseconds, failed in the rows where the moment has more digits."""
    if moment.kind is not SqlType.TIME:
        return result
    return result.failing(lift(finer_than_microseconds(moment.series)), "the time is finer than a microsecond")


@function("date_part(unit, moment)", "The 'year', 'month', 'dow', 'hour' and so on. Also extract(year FROM moment).")
def date_part(unit: Value, moment: Value) -> Value:
    name = written_choice(unit, [*_PARTS, *_SHORT_PARTS, "epoch"])
    if name == "epoch":
        return epoch(moment)
    return _part(_SHORT_PARTS.get(name, name), moment)


# Other dates


@function("date_trunc(unit, date)", "The start of its 'year', 'quarter', 'month', 'week', 'day', 'hour' or 'minute'.")
def date_trunc(unit: Value, date: Value) -> Value:
    periods = _CALENDAR_PERIODS if date.kind is SqlType.DATE else _CALENDAR_PERIODS | _CLOCK_PERIODS
    name = written_choice(unit, list(periods))
    start = wall_clock(date).dt.truncate(periods[name])
    if name in _CLOCK_PERIODS:
        # Stepping back from the instant keeps an hour that the clocks repeat apart from its twin.
        return Value(date.kind, compute(date.expr - (wall_clock(date) - start)))
    return _from_wall_clock(start, like=date)


@function("last_day(date)", "The last day of its month.")
def last_day(date: Value) -> Value:
    return Value.of(SqlType.DATE, wall_clock(date).cast(pl.Date).dt.month_end())


@function("make_date(y, m, d)", "The date with that year, month and day.")
def make_date(year: Value, month: Value, day: Value) -> Value:
    def padded(part: Value, width: int) -> pl.Expr:
        return part.expr.cast(pl.String).str.zfill(width)

    text = Value.of(SqlType.TEXT, pl.concat_str(padded(year, 4), padded(month, 2), padded(day, 2), separator="-"))
    return Value(SqlType.DATE, coerced(text, SqlType.DATE).series).failing_where_lost("there is no such date", text)


def moved(date: Value, amount: Value, direction: int) -> Value:
    """A date plus or minus an interval or a number of days. `direction` is 1 or -1."""
    if date.kind not in DATES:
        raise wrong_type(date, "a date")
    if amount.kind is SqlType.INTERVAL:
        unit = str(amount.literal)
    elif date.kind is SqlType.DATE and amount.kind in (SqlType.INTEGER, SqlType.NULL):
        unit = "day"
        amount = coerced(amount, SqlType.INTEGER)
    else:
        raise RowsiftError(f"{date.described()}, and {amount.described()}", "Add or subtract an INTERVAL '1 day'.")

    def count_up_to(limit: int) -> pl.Expr:
        # Counts that must leave the calendar are dropped first, because Polars would wrap or panic.
        return pl.when(amount.expr.is_between(-limit, limit)).then(amount.expr * direction)

    if unit in _MONTHS_IN:
        months = count_up_to(_CALENDAR_MONTHS // _MONTHS_IN[unit]) * _MONTHS_IN[unit]
        result = _from_wall_clock(wall_clock(date).dt.offset_by(pl.format("{}mo", months)), like=date)
    else:
        seconds = count_up_to(_CALENDAR_SECONDS // _SECONDS_IN[unit]) * _SECONDS_IN[unit]
        result = _moved_by_duration(date, pl.duration(seconds=seconds, time_unit="us"), unit)
    return within_calendar(result.failing_where_lost(OUTSIDE_CALENDAR, date, amount))


def _moved_by_duration(date: Value, duration: pl.Expr, unit: str) -> Value:
    """Hours move the instant, and days the clock on the wall. Under a fixed offset, the two are the same."""
    if unit not in _CLOCK_UNITS and not date.has_offsets:
        return _from_wall_clock(wall_clock(date) + duration, like=date)
    start = coerced(date, SqlType.DATETIME) if date.kind is SqlType.DATE else date
    return Value(start.kind, compute(start.expr + duration))


# Differences


def days_between(later: Value, earlier: Value) -> Value:
    later, earlier = unified([later, earlier])
    if later.kind is not SqlType.DATE:
        remedy = "Use date_diff('hour', b, a), epoch(a) - epoch(b) for seconds, or a::date - b::date for days."
        raise RowsiftError(f"{later.described()}, and only dates can be subtracted", remedy)
    return Value.of(SqlType.INTEGER, later.expr.to_physical() - earlier.expr.to_physical())


@function(
    "date_diff(unit, earlier, later)",
    "How many times a new 'year', 'month', 'day', 'hour' and so on begins between them. For an age, use date_sub.",
    "datediff",
)
def date_diff(unit: Value, earlier: Value, later: Value) -> Value:
    name = written_choice(unit, [*_CALENDAR_PERIODS, *_CLOCK_PERIODS])
    start, end = _on_one_clock(earlier, later, name)
    if name in _MONTHS_IN:
        return Value.of(
            SqlType.INTEGER, _month_number(end) // _MONTHS_IN[name] - _month_number(start) // _MONTHS_IN[name]
        )
    # As in a query, weeks are counted whole, from the earlier day.
    length = _SECONDS_IN["day" if name == "week" else name] * _MICROSECONDS
    begun = end.dt.epoch("us") // length - start.dt.epoch("us") // length
    return Value.of(SqlType.INTEGER, _whole_times(begun, 7) if name == "week" else begun)


@function("date_sub(unit, earlier, later)", "How many whole 'year's, 'month's, 'day's and so on lie between them.")
def date_sub(unit: Value, earlier: Value, later: Value) -> Value:
    name = written_choice(unit, [*_CALENDAR_PERIODS, *_CLOCK_PERIODS])
    start, end = _on_one_clock(earlier, later, name)
    if name not in _MONTHS_IN:
        elapsed = end.dt.epoch("us") - start.dt.epoch("us")
        return Value.of(SqlType.INTEGER, _whole_times(elapsed, _SECONDS_IN[name] * _MICROSECONDS))
    is_forward = start <= end
    first = lift(compute(pl.when(is_forward).then(start).otherwise(end)))
    last = lift(compute(pl.when(is_forward).then(end).otherwise(start)))
    months_begun = _month_number(last) - _month_number(first)
    is_last_month_short = first.dt.offset_by(pl.format("{}mo", months_begun)) > last
    count = (months_begun - is_last_month_short.cast(pl.Int64)) // _MONTHS_IN[name]
    return Value.of(SqlType.INTEGER, pl.when(is_forward).then(count).otherwise(-count))


def _on_one_clock(earlier: Value, later: Value, unit: str) -> tuple[pl.Expr, pl.Expr]:
    """Both as datetimes: instants for counting hours, and the clock on the wall for counting days."""
    is_date_beside_zone = {earlier.kind, later.kind} == {SqlType.DATE, SqlType.ZONED}
    if unit in _CLOCK_UNITS or not is_date_beside_zone:
        earlier, later = unified([earlier, later])
    if unit in _CLOCK_UNITS and earlier.kind is SqlType.ZONED:
        return earlier.expr, later.expr
    return wall_clock(earlier).cast(DTYPES[SqlType.DATETIME]), wall_clock(later).cast(DTYPES[SqlType.DATETIME])


def _month_number(moment: pl.Expr) -> pl.Expr:
    return moment.dt.year().cast(pl.Int64) * 12 + moment.dt.month() - 1


def _whole_times(amount: pl.Expr, length: int) -> pl.Expr:
    """amount / length, rounded toward zero."""
    return amount.abs() // length * amount.sign()


# Text


@function("strftime(moment, format)", "The moment as text, in a format such as '%Y-%m'.")
def strftime(moment: Value, layout: Value) -> Value:
    codes = _CODES[moment.kind]

    def in_polars_spelling(code: re.Match[str]) -> str:
        if not re.fullmatch(f"%(%|[{codes}]|-[mdjHIMS])", code[0]):
            remedy = f"Use {' '.join('%' + letter for letter in codes)}."
            raise RowsiftError(f"{quoted(code[0])} is no format for {moment.kind.value}", remedy)
        return "%6f" if code[0] == "%f" else code[0]

    # The leading mark keeps Polars from reading a whole format, such as "iso", as a name.
    marked = "|" + re.sub("%-?.?", in_polars_spelling, str(layout.literal), flags=re.DOTALL)
    result = Value.of(SqlType.TEXT, in_own_zone(moment).expr.dt.to_string(marked).str.slice(1))
    return _unless_cut(result, moment) if "%6f" in marked else result


@function(
    "strptime(text, format)",
    "The date that the text spells in a format such as '%d/%m/%Y', with its time if it has one.",
)
def strptime(text: Value, layout: Value) -> Value:
    pattern = str(layout.literal)
    codes = set(re.findall("%[-_.:#]?[0-9]?(.)", pattern))
    if codes & {"z", "Z"} or not codes & set("YyFD"):
        remedy = "Use one with a year and no zone, such as '%d/%m/%Y', or give the column a type."
        raise RowsiftError(f"strptime cannot read the format {quoted(pattern)}", remedy)
    try:
        check_format(pattern)
    except ValueError as error:
        raise RowsiftError(f"{quoted(pattern)} is not a format", str(error)) from None
    kind = SqlType.DATETIME if codes & set("HIklRT") else SqlType.DATE
    moments = parse_pattern(text.series.str.strip_chars(), pattern).cast(DTYPES[kind])
    return Value(kind, moments).failing_where_lost(f"the text is not a date in the format {quoted(pattern)}", text)


# Zones


@function("timezone(zone, date)", "Places a plain datetime in the zone, or gives a zoned one's clock time there.")
def timezone(zone: Value, date: Value) -> Value:
    name = str(zone.literal)
    if not _is_zone(name):
        raise RowsiftError(f"There is no time zone {quoted(name)}", "Use a name such as 'UTC' or 'Europe/Paris'.")
    if date.kind is SqlType.ZONED:
        clock = date.expr.dt.convert_time_zone(name).dt.replace_time_zone(None)
        return within_calendar(Value.of(SqlType.DATETIME, clock))
    return _in_zone(coerced(date, SqlType.DATETIME), name)


def _is_zone(name: str) -> bool:
    """Whether Polars knows the zone by that very name. It also takes offsets and wildcards, and renames them."""
    if name in ("", "*"):
        return False
    try:
        converted = pl.Series([datetime(2000, 1, 1)]).dt.convert_time_zone(name)
    except pl.exceptions.PolarsError:
        return False
    return converted.dtype == pl.Datetime("us", name)


def _from_wall_clock(clock: pl.Expr, like: Value) -> Value:
    """A clock time as a value of the same kind and zone as another."""
    if like.zone is None:
        return Value.of(like.kind, clock)
    return _in_zone(within_calendar(Value.of(SqlType.DATETIME, clock)), like.zone)


def _in_zone(clock: Value, zone: str) -> Value:
    zoned = compute(clock.expr.dt.replace_time_zone(zone, ambiguous="null", non_existent="null"))
    return Value(SqlType.ZONED, zoned, errors=clock.errors).failing_where_lost(_SKIPPED_OR_REPEATED, clock)
