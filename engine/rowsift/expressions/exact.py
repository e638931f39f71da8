"""Exact arithmetic on decimals and their quotients, as 38-digit integers. Polars' own rounds, wraps or raises."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Literal, cast

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.expressions.value import TOO_LARGE, Kind, Value, compute, lift

WRAP_IN_ROUND = "wrap it in round(…, 2)"
MAX_DIGITS = 38
QUOTIENT_PLACES = 12
_LARGEST = 10**MAX_DIGITS - 1
# How a number lies between the integer below it and the next.
_WHOLE, _BELOW_HALF, _HALF, _ABOVE_HALF = range(4)

Rounding = Literal["floor", "ceil", "nearest"]


def whole(number: int) -> pl.Series:
    """One Int128. Here and in every helper below, what does not fit in 38 digits is null."""
    return pl.Series([number if abs(number) <= _LARGEST else None], dtype=pl.Int128)


def magnitude(series: pl.Series) -> int:
    return max(abs(cast(int, series.min() or 0)), abs(cast(int, series.max() or 0)))


def denominator_of(value: Value) -> pl.Series:
    return whole(1) if value.denominator is None else value.denominator


def add(left: Value, right: Value) -> Value:
    left, right = _on_common_base(left, right)
    total = compute(left.expr + right.expr)
    # A sum that wraps around Int128 still lands outside 38 digits.
    return replace(left, series=_within(total, _LARGEST))


def subtract(left: Value, right: Value) -> Value:
    return add(left, replace(right, series=compute(lift(whole(0)) - right.expr)))


def multiply(left: Value, right: Value) -> Value:
    numerator = _product(left.series, right.series)
    return _decimal(numerator, left.scale + right.scale, _both_denominators(left, right))


def divide(left: Value, right: Value) -> Value:
    numerator = _product(_product(left.series, right.denominator), compute(right.expr.sign()))
    denominator = _product(compute(pl.when(right.expr != 0).then(right.expr.abs())), left.denominator)
    return _decimal(numerator, left.scale - right.scale, denominator)


def remainder(left: Value, right: Value) -> Value:
    """Has the sign of the dividend, as in SQL."""
    left, right = _on_common_base(left, right)
    return replace(left, series=compute(left.expr.abs() % right.expr.abs() * left.expr.sign()))


def order(left: Value, right: Value) -> pl.Series:
    """-1, 0 or 1 as left is below, equal to or above right."""
    a, b = (side.expr for side in _on_common_base(left, right))
    signs = compute((a > b).cast(pl.Int8) - (a < b).cast(pl.Int8))
    return _redo_overflows(signs, [left, right], lambda x, y: (x > y) - (x < y))


def widened(value: Value, scale: int) -> Value:
    """The same number at a scale that is no smaller."""
    return replace(value, series=_shifted(value.series, scale - value.scale), scale=scale)


def rounded(value: Value, places: int, rounding: Rounding) -> Value:
    below, rest = (lift(part) for part in _split(value, places))
    goes_up = {
        "floor": pl.lit(False),
        "ceil": rest != _WHOLE,
        "nearest": (rest == _ABOVE_HALF) | ((rest == _HALF) & (below >= 0)),
    }[rounding]
    digits = _within(compute(below + goes_up.cast(pl.Int128)), _LARGEST)
    return widened(Value(Kind.DECIMAL, digits, places), max(places, 0)).failing_where_lost(TOO_LARGE, value)


def at_scale(value: Value, places: int, cause: str) -> Value:
    """The same number with that many places. Rows that would lose digits fail with `cause`."""
    if value.denominator is None and places >= value.scale:
        return widened(value, places).failing_where_lost(TOO_LARGE, value)
    below, rest = _split(value, places)
    result = Value(Kind.DECIMAL, below, places).failing_where_lost(TOO_LARGE, value)
    return result.failing(lift(rest) != _WHOLE, cause).inheriting([value])


def to_decimals(value: Value) -> Value:
    """The value with a series of Polars decimals, which no step can use any further."""
    places = min(value.scale if value.denominator is None else max(value.scale, QUOTIENT_PLACES), MAX_DIGITS)
    value = at_scale(value, places, f"the result has more than {places} decimal places: {WRAP_IN_ROUND}")
    return replace(value, series=compute(value.expr.reinterpret(dtype=pl.Decimal(MAX_DIGITS, places))))


def to_floats(value: Value) -> pl.Series:
    """The nearest float to each number."""
    top = _shifted(value.series, max(-value.scale, 0))
    bottom = _shifted(denominator_of(value), max(value.scale, 0))
    # Dividing two floats is rounded correctly only while both hold their integer exactly.
    top, bottom = (_within(part, 2**53).cast(pl.Float64) for part in (top, bottom))
    return _redo_overflows(float_quotient(top, bottom), [value], float)


def float_quotient(top: pl.Series, bottom: pl.Series) -> pl.Series:
    # Polars divides by a single number through its reciprocal, which rounds twice.
    if len(bottom) == 1 and len(top) > 1:
        bottom = pl.Series(bottom.to_numpy().repeat(len(top)), nan_to_null=True)
    return compute(lift(top) / lift(bottom))


def _decimal(numerator: pl.Series, scale: int, denominator: pl.Series | None) -> Value:
    if abs(scale) > 2 * MAX_DIGITS:
        raise RowsiftError("The result has too many decimal places", "Use round(…, n) on the steps in between.")
    if denominator is not None and denominator.has_nulls():
        numerator = compute(pl.when(lift(denominator).is_not_null()).then(lift(numerator)))
    return Value(Kind.DECIMAL, numerator, scale, denominator)


def _within(series: pl.Series, limit: int) -> pl.Series:
    if magnitude(series) <= limit:
        return series
    return compute(pl.when(lift(series).is_between(lift(whole(-limit)), lift(whole(limit)))).then(lift(series)))


def _product(left: pl.Series, right: pl.Series | None) -> pl.Series:
    if right is None:
        return left
    a, b = lift(left), lift(right)
    if magnitude(left) * magnitude(right) <= _LARGEST:
        return compute(a * b)
    return compute(pl.when((b == 0) | (a.abs() <= lift(whole(_LARGEST)) // b.abs())).then(a * b))


def _shifted(series: pl.Series, digits: int) -> pl.Series:
    if digits >= MAX_DIGITS:
        return _within(series, 0)
    return _product(series, whole(10**digits)) if digits else series


def _both_denominators(left: Value, right: Value) -> pl.Series | None:
    return right.denominator if left.denominator is None else _product(left.denominator, right.denominator)


def _on_common_base(left: Value, right: Value) -> tuple[Value, Value]:
    scale, denominator = max(left.scale, right.scale), _both_denominators(left, right)
    return (
        _decimal(_product(widened(left, scale).series, right.denominator), scale, denominator),
        _decimal(_product(widened(right, scale).series, left.denominator), scale, denominator),
    )


def _split(value: Value, places: int) -> tuple[pl.Series, pl.Series]:
    """The integer at or below `value * 10**places`, and how far the number lies beyond it."""
    top = lift(_shifted(value.series, max(places - value.scale, 0)))
    bottom = lift(_shifted(denominator_of(value), max(value.scale - places, 0)))
    below = compute(top // bottom)
    over = lift(compute(top - lift(below) * bottom))
    passed = (over > 0, over >= bottom - over, over > bottom - over)
    rest = compute(passed[0].cast(pl.Int8) + passed[1].cast(pl.Int8) + passed[2].cast(pl.Int8))
    unit = Fraction(10) ** -places

    def slow_below(number: Fraction) -> int | None:
        return number // unit if abs(number // unit) <= _LARGEST else None

    def slow_rest(number: Fraction) -> int:
        return (number % unit > 0) + (2 * (number % unit) >= unit) + (2 * (number % unit) > unit)

    return _redo_overflows(below, [value], slow_below), _redo_overflows(rest, [value], slow_rest)


def _redo_overflows(result: pl.Series, operands: Sequence[Value], slowly: Callable[..., float | None]) -> pl.Series:
    """Fills in, with Python's unbounded fractions, the rare rows where only a step in between was too large."""
    if not result.has_nulls():
        return result
    rows = compute(pl.all_horizontal(lift(result).is_null(), *(o.expr.is_not_null() for o in operands))).arg_true()
    if rows.is_empty():
        return result

    def picked(series: pl.Series) -> list[int]:
        return series.to_list() * len(rows) if len(series) == 1 else series.gather(rows).to_list()

    def fractions(value: Value) -> list[Fraction]:
        unit = Fraction(10) ** -value.scale
        bottoms = picked(denominator_of(value))
        return [Fraction(top, bottom) * unit for top, bottom in zip(picked(value.series), bottoms, strict=True)]

    redone = pl.Series(list(map(slowly, *map(fractions, operands))), dtype=result.dtype)
    return result.clone().scatter(rows, redone)
