"""Values written in a profile, such as bounds, as values of a column's type."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, InvalidOperation
from zoneinfo import ZoneInfo

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.wording import quoted

_WIDE = Context(prec=500)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def literal(text: str, dtype: pl.DataType, *, round_up: bool = False) -> pl.Series:
    """A series of one value. A number that the type cannot hold moves to the next one that it can."""
    return _series([_checked(text, dtype, round_up)], dtype)


def exact_literals(texts: tuple[str, ...], dtype: pl.DataType) -> pl.Series:
    """The values, without the numbers that the type cannot hold."""
    if dtype == pl.String:
        return pl.Series(texts, dtype=dtype)
    held = [low for text in texts if (low := _checked(text, dtype, False)) == _checked(text, dtype, True)]
    return _series(held, dtype)


def _series(values: list[object], dtype: pl.DataType) -> pl.Series:
    if dtype == pl.Decimal:
        # Given a Decimal, Polars imports NumPy, which takes longer than showing the first rows.
        return pl.Series([format(value, "f") for value in values], dtype=pl.String).cast(dtype)
    return pl.Series(values, dtype=dtype)


def _checked(text: str, dtype: pl.DataType, round_up: bool) -> object:
    try:
        return _value(text, dtype, round_up)
    except (ValueError, InvalidOperation):
        example = {pl.Date: "2026-01-31", pl.Datetime: "2026-01-31T08:00:00", pl.Time: "08:00", pl.Boolean: "true"}
        remedy = f"Write it like {example.get(dtype.base_type(), '1234' if dtype.is_integer() else '1234.5')}."
        raise RowsiftError(f"{quoted(text)} is not a value of the column's type", remedy) from None


def _value(text: str, dtype: pl.DataType, round_up: bool) -> object:
    if isinstance(dtype, pl.Decimal):
        return _WIDE.scaleb(_units(text, dtype.scale, round_up, 1 - 10**38, 10**38 - 1), -dtype.scale)
    if isinstance(dtype, pl.Datetime):
        return _microseconds(text, dtype.time_zone)
    if isinstance(dtype, pl.Int64):
        return _units(text, 0, round_up, -(2**63), 2**63 - 1)
    if isinstance(dtype, pl.Float64):
        return float(_finite(text))
    if isinstance(dtype, pl.Boolean):
        return bool(("false", "true").index(text.lower()))
    if isinstance(dtype, pl.Date):
        return date.fromisoformat(text)
    return time.fromisoformat(text) if isinstance(dtype, pl.Time) else text


def _finite(text: str) -> Decimal:
    if not (number := Decimal(text)).is_finite():
        raise ValueError
    return number


def _units(text: str, scale: int, round_up: bool, lowest: int, highest: int) -> int:
    units = _WIDE.scaleb(_finite(text), scale).to_integral_value(ROUND_CEILING if round_up else ROUND_FLOOR)
    return int(units.max(lowest, _WIDE).min(highest, _WIDE))


def _microseconds(text: str, zone: str | None) -> int:
    """Since 1970. A datetime would overflow on its way to UTC at the ends of the calendar."""
    moment = datetime.fromisoformat(text)
    if moment.tzinfo and zone is None:
        raise ValueError
    moment = moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone) if zone else UTC)
    return (moment - _EPOCH) // timedelta(microseconds=1)
