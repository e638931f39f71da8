"""Values written in a profile, such as bounds, as values of a column's type."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, InvalidOperation
from zoneinfo import ZoneInfo

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.values.digits import MAX_DIGITS
from rowsift.wording import quoted

_WIDE = Context(prec=500)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DECIMAL_UNITS = range(1 - 10**MAX_DIGITS, 10**MAX_DIGITS)
_INTEGERS = range(-(2**63), 2**63)
_EXAMPLES = {
    pl.Date: "2026-01-31",
    pl.Datetime: "2026-01-31T08:00:00",
    pl.Time: "08:00",
    pl.Boolean: "true",
    pl.Int64: "1234",
}


def literal(text: str, dtype: pl.DataType, *, round_up: bool = False) -> pl.Series:
    """A series of one value. A number that the type cannot hold moves to the next one that it can."""
    return _series([_checked_value(text, dtype, round_up=round_up)], dtype)


def exact_literals(texts: tuple[str, ...], dtype: pl.DataType) -> pl.Series:
    """The values, without the numbers that the type cannot hold."""
    if dtype == pl.String:
        return pl.Series(texts, dtype=dtype)
    exact = []
    for text in texts:
        rounded_down = _checked_value(text, dtype, round_up=False)
        if rounded_down == _checked_value(text, dtype, round_up=True):
            exact.append(rounded_down)
    return _series(exact, dtype)


def _series(values: list[object], dtype: pl.DataType) -> pl.Series:
    if dtype == pl.Decimal:
        # Given a Decimal, Polars imports NumPy, which takes longer than showing the first rows.
        return pl.Series([format(value, "f") for value in values], dtype=pl.String).cast(dtype)
    return pl.Series(values, dtype=dtype)


def _checked_value(text: str, dtype: pl.DataType, *, round_up: bool) -> object:
    try:
        return _value(text, dtype, round_up)
    except (ValueError, InvalidOperation):
        remedy = f"Write it like {_EXAMPLES.get(dtype.base_type(), '1234.5')}."
        raise RowsiftError(f"{quoted(text)} is not a value of the column's type", remedy) from None


def _value(text: str, dtype: pl.DataType, round_up: bool) -> object:
    if isinstance(dtype, pl.Decimal):
        return _WIDE.scaleb(_units(text, dtype.scale, round_up, _DECIMAL_UNITS), -dtype.scale)
    if isinstance(dtype, pl.Datetime):
        return _microseconds(text, dtype.time_zone)
    if isinstance(dtype, pl.Int64):
        return _units(text, 0, round_up, _INTEGERS)
    if isinstance(dtype, pl.Float64):
        return float(_finite(text))
    if isinstance(dtype, pl.Boolean):
        return bool(("false", "true").index(text.lower()))
    if isinstance(dtype, pl.Date):
        return date.fromisoformat(text)
    if isinstance(dtype, pl.Time):
        return time.fromisoformat(text)
    return text


def _finite(text: str) -> Decimal:
    number = Decimal(text)
    if not number.is_finite():
        raise ValueError
    return number


def _units(text: str, scale: int, round_up: bool, limits: range) -> int:
    """The number in units of its last decimal place, kept within the limits."""
    units = _WIDE.scaleb(_finite(text), scale).to_integral_value(ROUND_CEILING if round_up else ROUND_FLOOR)
    return int(units.max(limits.start, _WIDE).min(limits.stop - 1, _WIDE))


def _microseconds(text: str, zone: str | None) -> int:
    """The moment in microseconds since 1970. A datetime would overflow on its way to UTC at the calendar's ends."""
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=ZoneInfo(zone) if zone else UTC)
    elif zone is None:
        raise ValueError
    return (moment - _EPOCH) // timedelta(microseconds=1)
