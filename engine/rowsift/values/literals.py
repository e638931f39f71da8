"""Values written in a profile, such as bounds, as values of a column's type."""

from datetime import date, datetime, time
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, InvalidOperation
from zoneinfo import ZoneInfo

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.wording import quoted

_WIDE = Context(prec=500)


def literal(text: str, dtype: pl.DataType, *, round_up: bool = False) -> pl.Series:
    """A series of one value. A number that the type cannot hold moves to the next one that it can."""
    try:
        return pl.Series([_value(text, dtype, round_up)], dtype=dtype)
    except (ValueError, InvalidOperation):
        example = {pl.Date: "2026-01-31", pl.Datetime: "2026-01-31T08:00:00", pl.Time: "08:00", pl.Boolean: "true"}
        remedy = f"Write it like {example.get(dtype.base_type(), '1234.5')}."
        raise RowsiftError(f"{quoted(text)} is not a value of the column's type", remedy) from None


def exact_literals(texts: tuple[str, ...], dtype: pl.DataType) -> pl.Series:
    if dtype == pl.String:
        return pl.Series(texts, dtype=dtype)
    held = [low for text in texts if (low := literal(text, dtype)).equals(literal(text, dtype, round_up=True))]
    return pl.concat([pl.Series(dtype=dtype), *held])


def _value(text: str, dtype: pl.DataType, round_up: bool) -> object:
    if dtype.is_numeric():
        if not (number := Decimal(text)).is_finite():
            raise ValueError
        if dtype == pl.Float64:
            return float(number)
        scale = dtype.scale if isinstance(dtype, pl.Decimal) else 0
        units = int(_WIDE.scaleb(number, scale).to_integral_value(ROUND_CEILING if round_up else ROUND_FLOOR))
        largest = 10**38 - 1 if dtype.is_decimal() else 2**63 - 1
        units = max(-largest - (dtype == pl.Int64), min(units, largest))
        return _WIDE.scaleb(units, -scale) if dtype.is_decimal() else units
    if isinstance(dtype, pl.Datetime):
        moment = datetime.fromisoformat(text)
        if moment.tzinfo and not dtype.time_zone:
            raise ValueError
        return moment if moment.tzinfo or not dtype.time_zone else moment.replace(tzinfo=ZoneInfo(dtype.time_zone))
    if dtype == pl.Boolean:
        return bool(("false", "true").index(text.lower()))
    return date.fromisoformat(text) if dtype == pl.Date else time.fromisoformat(text) if dtype == pl.Time else text
