"""Dates and times."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial

import polars as pl

from rowsift.batches import finer_than_microseconds
from rowsift.errors import RowsiftError
from rowsift.expressions.casts import OUTSIDE_CALENDAR, coerced, in_own_zone, unified, wall_clock, within_calendar
from rowsift.expressions.functions.declaration import function, written_choice
from rowsift.expressions.value import DATES, Kind, Value, compute, lift, wrong_type
from rowsift.wording import quoted

SKIPPED_OR_REPEATED = "the time is skipped or repeated when the clocks change"
_SECONDS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400, "week": 604_800}
_MONTHS = {"month": 1, "year": 12}
_CLOCK_UNITS = ("hour", "minute", "second")
_CALENDAR_DAYS = 3_660_000
_PARTS: dict[str, tuple[str, Callable[[pl.Expr], pl.Expr]]] = {
    "year": ("The year.", lambda moment: moment.dt.year()),
    "quarter": ("The quarter, from 1 to 4.", lambda moment: moment.dt.quarter()),
    "month": ("The month, from 1 to 12.", lambda moment: moment.dt.month()),
    "week": ("The ISO week, from 1 to 53.", lambda moment: moment.dt.week()),
    "day": ("The day of the month.", lambda moment: moment.dt.day()),
    "dayofweek": ("From 0 for Sunday to 6 for Saturday.", lambda moment: moment.dt.weekday() % 7),
    "isodow": ("From 1 for Monday to 7 for Sunday.", lambda moment: moment.dt.weekday()),
    "dayofyear": ("The day of the year, from 1 to 366.", lambda moment: moment.dt.ordinal_day()),
    "hour": ("The hour, from 0 to 23.", lambda moment: moment.dt.hour()),
    "minute": ("The minute, from 0 to 59.", lambda moment: moment.dt.minute()),
    "second": ("The whole second, from 0 to 59.", lambda moment: moment.dt.second()),
}
_SHORT_PARTS = {"dow": "dayofweek", "doy": "dayofyear"}
_PERIODS = {"year": "1y", "quarter": "1q", "month": "1mo", "week": "1w", "day": "1d"}
_CLOCK_PERIODS = {"hour": "1h", "minute": "1m", "second": "1s"}
_DATE_CODES, _CLOCK_CODES = "YymdjaAbBuwGVUW", "HIMSfp"


def moved(date: Value, amount: Value, direction: int) -> Value:
    """A date plus or minus an interval or a number of days."""
    if date.kind not in DATES:
        raise wrong_type(date, "a date")
    if amount.kind is Kind.INTERVAL:
        unit = str(amount.literal)
    elif date.kind is Kind.DATE and amount.kind in (Kind.INTEGER, Kind.NULL):
        unit, amount = "day", coerced(amount, Kind.INTEGER)
    else:
        raise RowsiftError(f"{date.described()}, and {amount.described()}", "Add or subtract an INTERVAL '1 day'.")
    # Counts that must leave the calendar are dropped first, because Polars would wrap or panic.
    limit = 120_000 // _MONTHS[unit] if unit in _MONTHS else _CALENDAR_DAYS * _SECONDS["day"] // _SECONDS[unit]
    count = pl.when(amount.expr.is_between(-limit, limit)).then(amount.expr * direction)
    # Under a fixed offset, every day has 24 hours.
    if unit in _CLOCK_UNITS or (date.has_offsets and unit in _SECONDS):
        start = coerced(date, Kind.DATETIME) if date.kind is Kind.DATE else date
        result = Value(start.kind, compute(start.expr + pl.duration(seconds=count * _SECONDS[unit], time_unit="us")))
    elif unit in _MONTHS:
        result = _from_wall_clock(wall_clock(date).dt.offset_by(pl.format("{}mo", count * _MONTHS[unit])), date)
    else:
        result = _from_wall_clock(wall_clock(date) + pl.duration(seconds=count * _SECONDS[unit], time_unit="us"), date)
    return within_calendar(result.failing_where_lost(OUTSIDE_CALENDAR, date, amount))


def days_between(later: Value, earlier: Value) -> Value:
    later, earlier = unified([later, earlier])
    if later.kind is not Kind.DATE:
        remedy = "Use epoch(a) - epoch(b) for seconds, or a::date - b::date for days."
        raise RowsiftError(f"{later.described()}, and only dates can be subtracted", remedy)
    return Value.of(Kind.INTEGER, later.expr.to_physical() - earlier.expr.to_physical())


def _from_wall_clock(clock: pl.Expr, like: Value) -> Value:
    if like.zone is None:
        return Value.of(like.kind, clock)
    return _in_zone(within_calendar(Value.of(Kind.DATETIME, clock)), like.zone)


def _in_zone(clock: Value, zone: str) -> Value:
    zoned = compute(clock.expr.dt.replace_time_zone(zone, ambiguous="null", non_existent="null"))
    return Value(Kind.ZONED, zoned, errors=clock.errors).failing_where_lost(SKIPPED_OR_REPEATED, clock)


def _part(unit: str, moment: Value) -> Value:
    if moment.kind is Kind.TIME and unit not in _CLOCK_UNITS:
        raise wrong_type(moment, "a date")
    if moment.kind is Kind.DATE and unit in _CLOCK_UNITS:
        raise wrong_type(moment, "a time or a datetime")
    return Value.of(Kind.INTEGER, _PARTS[unit][1](in_own_zone(moment).expr))


for _unit, (_help, _) in _PARTS.items():
    function(f"{_unit}({'moment' if _unit in _CLOCK_UNITS else 'date'})", _help)(partial(_part, _unit))


@function("epoch(moment)", "Seconds since the start of 1970, or since midnight for a time.")
def epoch(moment: Value) -> Value:
    ticks = moment.expr.to_physical().cast(pl.Int64)
    if moment.kind is Kind.DATE:
        return Value.of(Kind.INTEGER, ticks * _SECONDS["day"])
    microseconds = ticks // 1_000 if moment.kind is Kind.TIME else ticks
    return _unless_cut(Value(Kind.DECIMAL, compute(microseconds.cast(pl.Int128)), scale=6), moment)


def _unless_cut(result: Value, moment: Value) -> Value:
    """For a result that has the moment's microseconds and no more."""
    if moment.kind is not Kind.TIME:
        return result
    return result.failing(lift(finer_than_microseconds(moment.series)), "the time is finer than a microsecond")


@function("date_part(unit, moment)", "The 'year', 'month', 'dow', 'hour' and so on. Also extract(year FROM moment).")
def date_part(unit: Value, moment: Value) -> Value:
    name = written_choice(unit, [*_PARTS, *_SHORT_PARTS, "epoch"])
    return epoch(moment) if name == "epoch" else _part(_SHORT_PARTS.get(name, name), moment)


@function("date_trunc(unit, date)", "The start of its 'year', 'quarter', 'month', 'week', 'day', 'hour' or 'minute'.")
def date_trunc(unit: Value, date: Value) -> Value:
    periods = _PERIODS if date.kind is Kind.DATE else _PERIODS | _CLOCK_PERIODS
    name = written_choice(unit, list(periods))
    start = wall_clock(date).dt.truncate(periods[name])
    if name in _CLOCK_PERIODS:
        # Stepping back from the instant keeps an hour that the clocks repeat apart from its twin.
        return Value(date.kind, compute(date.expr - (wall_clock(date) - start)))
    return _from_wall_clock(start, date)


@function("make_date(y, m, d)", "The date with that year, month and day.")
def make_date(year: Value, month: Value, day: Value) -> Value:
    parts = [part.expr.cast(pl.String).str.zfill(width) for part, width in ((year, 4), (month, 2), (day, 2))]
    text = Value.of(Kind.TEXT, pl.concat_str(parts, separator="-"))
    return Value(Kind.DATE, coerced(text, Kind.DATE).series).failing_where_lost("there is no such date", text)


@function("strftime(moment, format)", "The moment as text, in a format such as '%Y-%m'.")
def strftime(moment: Value, layout: Value) -> Value:
    codes = {Kind.DATE: _DATE_CODES, Kind.TIME: _CLOCK_CODES, Kind.DATETIME: _DATE_CODES + _CLOCK_CODES}.get(
        moment.kind, _DATE_CODES + _CLOCK_CODES + "zZ"
    )

    def translated(match: re.Match[str]) -> str:
        if not re.fullmatch(f"%(%|[{codes}]|-[mdjHIMS])", match[0]):
            remedy = f"Use {' '.join('%' + code for code in codes)}."
            raise RowsiftError(f"{quoted(match[0])} is no format for {moment.kind.value}", remedy)
        return "%6f" if match[0] == "%f" else match[0]

    # The leading mark keeps Polars from reading a whole format, such as "iso", as a name.
    marked = "|" + re.sub("%-?.?", translated, str(layout.literal), flags=re.DOTALL)
    result = Value.of(Kind.TEXT, in_own_zone(moment).expr.dt.to_string(marked).str.slice(1))
    return _unless_cut(result, moment) if "%6f" in marked else result


@function("timezone(zone, date)", "Places a plain datetime in the zone, or gives a zoned one's clock time there.")
def timezone(zone: Value, date: Value) -> Value:
    name = str(zone.literal)
    try:
        known = compute(lift(pl.Series([datetime(2000, 1, 1)])).dt.convert_time_zone(name)).dtype
    except pl.exceptions.PolarsError:
        known = pl.Null()
    if name in ("", "*") or known != pl.Datetime("us", name):
        raise RowsiftError(f"There is no time zone {quoted(name)}", "Use a name such as 'UTC' or 'Europe/Paris'.")
    if date.kind is Kind.ZONED:
        return within_calendar(Value.of(Kind.DATETIME, date.expr.dt.convert_time_zone(name).dt.replace_time_zone(None)))
    return _in_zone(coerced(date, Kind.DATETIME), name)
