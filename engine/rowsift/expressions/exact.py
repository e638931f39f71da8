"""Exact arithmetic on decimals and their quotients. Polars' own would round, wrap or raise.

A number is held as three integers, digits / denominator / 10**scale. So 1.50 is 150 at scale 2, and 1.50 / 7 is the
same with the denominator 7. The integers are Int128, and any that would need more than 38 digits becomes null, which
the caller reports as too large.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from fractions import Fraction
from typing import Literal, cast

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.expressions.value import TOO_LARGE, SqlType, Value, compute, lift
from rowsift.structs import replace

WRAP_IN_ROUND = "wrap it in round(…, 2)"
MAX_DIGITS = 38
QUOTIENT_PLACES = 12
_LARGEST = 10**MAX_DIGITS - 1
_LARGEST_EXACT_FLOAT = 2**53

Rounding = Literal["floor", "ceil", "nearest", "toward zero"]


class _Rest(IntEnum):
    """How far a number lies beyond the integer at or below it."""

    NOTHING = 0
    BELOW_HALF = 1
    HALF = 2
    ABOVE_HALF = 3


class _Split(Struct, frozen=True):
    """Numbers cut at a decimal place: -1.26 at one place is -13 and BELOW_HALF."""

    floor: pl.Series
    rest: pl.Series


def whole(number: int) -> pl.Series:
    """A series of one Int128."""
    return pl.Series([number if abs(number) <= _LARGEST else None], dtype=pl.Int128)


def denominator_of(value: Value) -> pl.Series:
    return whole(1) if value.denominator is None else value.denominator


# Operators


def add(left: Value, right: Value) -> Value:
    left, right = _on_common_base(left, right)
    total = compute(left.expr + right.expr)
    # A sum that wraps around Int128 still lands outside 38 digits.
    return replace(left, series=_within(total, _LARGEST))


def subtract(left: Value, right: Value) -> Value:
    negative = replace(right, series=compute(lift(whole(0)) - right.expr))
    return add(left, negative)


def multiply(left: Value, right: Value) -> Value:
    digits = _product(left.series, right.series)
    return _decimal(digits, left.scale + right.scale, _both_denominators(left, right))


def divide(left: Value, right: Value) -> Value:
    """Multiply by the reciprocal. The sign goes to the digits, so that the denominator stays positive."""
    digits = _product(_product(left.series, right.denominator), compute(right.expr.sign()))
    divisor = compute(pl.when(right.expr != 0).then(right.expr.abs()))
    return _decimal(digits, left.scale - right.scale, _product(divisor, left.denominator))


def remainder(left: Value, right: Value) -> Value:
    """The remainder, with the sign of the dividend, as in SQL."""
    left, right = _on_common_base(left, right)
    return replace(left, series=compute(left.expr.abs() % right.expr.abs() * left.expr.sign()))


def order(left: Value, right: Value) -> pl.Series:
    """-1, 0 or 1 as left is below, equal to or above right."""
    ours, theirs = _on_common_base(left, right)
    signs = compute((ours.expr > theirs.expr).cast(pl.Int8) - (ours.expr < theirs.expr).cast(pl.Int8))
    return _redo_overflows(signs, [left, right], lambda first, second: (first > second) - (first < second))


# Scales and rounding


def widened(value: Value, scale: int) -> Value:
    """The same number at a scale that is no smaller."""
    return replace(value, series=_shifted(value.series, scale - value.scale), scale=scale)


def rounded(value: Value, places: int, rounding: Rounding) -> Value:
    """The number at that many decimal places. The nearest of a half is the one away from zero."""
    split = _split(value, places)
    floor = lift(split.floor)
    rest = lift(split.rest)
    goes_up = {
        "floor": pl.lit(False),
        "ceil": rest != _Rest.NOTHING.value,
        "toward zero": (rest != _Rest.NOTHING.value) & (floor < 0),
        "nearest": (rest == _Rest.ABOVE_HALF.value) | ((rest == _Rest.HALF.value) & (floor >= 0)),
    }[rounding]
    digits = _within(compute(floor + goes_up.cast(pl.Int128)), _LARGEST)
    result = widened(Value(SqlType.DECIMAL, digits, places), max(places, 0))
    return result.failing_where_lost(TOO_LARGE, value)


def at_scale(value: Value, places: int, cause: str) -> Value:
    """The same number with that many places. Rows that would lose digits fail with `cause`."""
    if value.denominator is None and places >= value.scale:
        return widened(value, places).failing_where_lost(TOO_LARGE, value)
    split = _split(value, places)
    result = Value(SqlType.DECIMAL, split.floor, places).failing_where_lost(TOO_LARGE, value)
    return result.failing(lift(split.rest) != _Rest.NOTHING.value, cause).inheriting([value])


def _split(value: Value, places: int) -> _Split:
    top = lift(_shifted(value.series, max(places - value.scale, 0)))
    bottom = lift(_shifted(denominator_of(value), max(value.scale - places, 0)))
    floor = compute(top // bottom)
    over = lift(compute(top - lift(floor) * bottom))
    # Each mark that `over / bottom` has passed is one step along _Rest. Doubling `over` could overflow.
    under = bottom - over
    rest = compute((over > 0).cast(pl.Int8) + (over >= under).cast(pl.Int8) + (over > under).cast(pl.Int8))
    unit = Fraction(10) ** -places

    def floor_of(number: Fraction) -> int | None:
        units = number // unit
        return units if abs(units) <= _LARGEST else None

    def rest_of(number: Fraction) -> int:
        twice_over = 2 * (number % unit)
        return (twice_over > 0) + (twice_over >= unit) + (twice_over > unit)

    return _Split(_redo_overflows(floor, [value], floor_of), _redo_overflows(rest, [value], rest_of))


# Leaving exact arithmetic


def to_decimals(value: Value) -> Value:
    """The value with a series of Polars decimals, to be handed out. It cannot be computed with any further."""
    places = value.scale if value.denominator is None else max(value.scale, QUOTIENT_PLACES)
    places = min(places, MAX_DIGITS)
    value = at_scale(value, places, f"the result has more than {places} decimal places: {WRAP_IN_ROUND}")
    return replace(value, series=compute(value.expr.reinterpret(dtype=pl.Decimal(MAX_DIGITS, places))))


def to_floats(value: Value) -> pl.Series:
    """The nearest float to each number."""
    top = _shifted(value.series, max(-value.scale, 0))
    bottom = _shifted(denominator_of(value), max(value.scale, 0))
    # Dividing two floats is rounded correctly only while both hold their integer exactly.
    quotient = float_quotient(
        _within(top, _LARGEST_EXACT_FLOAT).cast(pl.Float64), _within(bottom, _LARGEST_EXACT_FLOAT).cast(pl.Float64)
    )
    return _redo_overflows(quotient, [value], float)


def float_quotient(top: pl.Series, bottom: pl.Series) -> pl.Series:
    # Polars divides by a single number through its reciprocal, which rounds twice.
    if len(bottom) == 1 and len(top) > 1:
        bottom = pl.Series(bottom.to_numpy().repeat(len(top)), nan_to_null=True)
    return compute(lift(top) / lift(bottom))


# Integers of 38 digits


def _decimal(digits: pl.Series, scale: int, denominator: pl.Series | None) -> Value:
    if abs(scale) > 2 * MAX_DIGITS:
        raise RowsiftError("The result has too many decimal places", "Use round(…, n) on the steps in between.")
    if denominator is not None and denominator.has_nulls():
        digits = compute(pl.when(lift(denominator).is_not_null()).then(lift(digits)))
    return Value(SqlType.DECIMAL, digits, scale, denominator)


def _magnitude(series: pl.Series) -> int:
    extremes = cast(list[int | None], [series.min(), series.max()])
    return max((abs(extreme) for extreme in extremes if extreme is not None), default=0)


def _within(series: pl.Series, limit: int) -> pl.Series:
    """The series with null for each number beyond ±limit."""
    if _magnitude(series) <= limit:
        return series
    fits = lift(series).is_between(lift(whole(-limit)), lift(whole(limit)))
    return compute(pl.when(fits).then(lift(series)))


def _product(left: pl.Series, right: pl.Series | None) -> pl.Series:
    """left * right, where None stands for 1."""
    if right is None:
        return left
    product = lift(left) * lift(right)
    if _magnitude(left) * _magnitude(right) <= _LARGEST:
        return compute(product)
    fits = (lift(right) == 0) | (lift(left).abs() <= lift(whole(_LARGEST)) // lift(right).abs())
    return compute(pl.when(fits).then(product))


def _shifted(series: pl.Series, digits: int) -> pl.Series:
    """series * 10**digits."""
    if digits >= MAX_DIGITS:
        return _within(series, 0)
    return _product(series, whole(10**digits)) if digits else series


def _both_denominators(left: Value, right: Value) -> pl.Series | None:
    if left.denominator is None:
        return right.denominator
    return _product(left.denominator, right.denominator)


def _on_common_base(left: Value, right: Value) -> tuple[Value, Value]:
    """Both numbers with the same scale and denominator, so that their digits can be added or compared."""
    scale = max(left.scale, right.scale)
    denominator = _both_denominators(left, right)
    left_digits = _product(widened(left, scale).series, right.denominator)
    right_digits = _product(widened(right, scale).series, left.denominator)
    return _decimal(left_digits, scale, denominator), _decimal(right_digits, scale, denominator)


def _redo_overflows(result: pl.Series, operands: Sequence[Value], slowly: Callable[..., float | None]) -> pl.Series:
    """Fill in, with Python's unbounded fractions, the rare rows where only a step in between was too large."""
    if not result.has_nulls():
        return result
    has_operands = [operand.expr.is_not_null() for operand in operands]
    rows = compute(pl.all_horizontal(lift(result).is_null(), *has_operands)).arg_true()
    if rows.is_empty():
        return result
    fractions = [_fractions(operand, rows) for operand in operands]
    redone = pl.Series(list(map(slowly, *fractions)), dtype=result.dtype)
    return result.clone().scatter(rows, redone)


def _fractions(value: Value, rows: pl.Series) -> list[Fraction]:
    def in_rows(series: pl.Series) -> list[int]:
        return series.to_list() * len(rows) if len(series) == 1 else series.gather(rows).to_list()

    unit = Fraction(10) ** -value.scale
    pairs = zip(in_rows(value.series), in_rows(denominator_of(value)), strict=True)
    return [Fraction(digits, denominator) * unit for digits, denominator in pairs]
