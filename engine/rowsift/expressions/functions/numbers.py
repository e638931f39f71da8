"""Arithmetic and rounding."""

from collections.abc import Callable
from functools import partial, reduce

import polars as pl

from rowsift.expressions import exact
from rowsift.expressions.casts import coerced, unified
from rowsift.expressions.functions import dates
from rowsift.expressions.functions.declaration import function, operator, written_number
from rowsift.expressions.literals import number_literal
from rowsift.expressions.value import MOMENTS, TOO_LARGE, SqlType, Value, compute, lift
from rowsift.structs import replace

_FLOAT_DIGITS = 17
_HIGHEST_EXACT_POWER = 64
_UNDEFINED = "the result is undefined"
_ZERO = number_literal("0")
_ONE = number_literal("1")


def _arithmetic(
    left: Value, right: Value, exactly: Callable[[Value, Value], Value], in_floats: Callable[[Value, Value], pl.Expr]
) -> Value:
    """Compute in floats if either side is one, and otherwise exactly. Integers stay integers unless divided."""
    left, right = unified([left, right])
    if left.kind is SqlType.FLOAT:
        return _finite(in_floats(left, right))
    result = exactly(coerced(left, SqlType.DECIMAL), coerced(right, SqlType.DECIMAL))
    if left.kind is SqlType.INTEGER and result.denominator is None:
        result = Value(SqlType.INTEGER, result.series.cast(pl.Int64, strict=False))
    return result.failing_where_lost(TOO_LARGE, left, right)


def _finite(expr: pl.Expr) -> Value:
    result = Value.of(SqlType.FLOAT, expr)
    return result.failing(result.expr.is_infinite(), TOO_LARGE).failing(result.expr.is_nan(), _UNDEFINED)


def _unless_by_zero(result: Value, number: Value, divisor: Value) -> Value:
    return result.failing((divisor.expr == 0) & number.expr.is_not_null(), "division by zero")


@operator("+(value, other)")
def plus(left: Value, right: Value) -> Value:
    if left.kind in MOMENTS or right.kind is SqlType.INTERVAL:
        return dates.moved(left, right, 1)
    if right.kind in MOMENTS:
        return dates.moved(right, left, 1)
    return _sum(left, right)


@operator("-(value, other)")
def minus(left: Value, right: Value) -> Value:
    if right.kind in MOMENTS or (left.kind in MOMENTS and right.kind is SqlType.TEXT):
        return dates.days_between(left, right)
    if left.kind in MOMENTS or right.kind is SqlType.INTERVAL:
        return dates.moved(left, right, -1)
    return _difference(left, right)


@operator("sum(number, number)")
def _sum(left: Value, right: Value) -> Value:
    return _arithmetic(left, right, exact.add, lambda a, b: a.expr + b.expr)


@operator("difference(number, number)")
def _difference(left: Value, right: Value) -> Value:
    return _arithmetic(left, right, exact.subtract, lambda a, b: a.expr - b.expr)


@operator("*(number, number)")
def times(left: Value, right: Value) -> Value:
    return _arithmetic(left, right, exact.multiply, lambda a, b: a.expr * b.expr)


@operator("/(number, divisor)")
def divided(number: Value, divisor: Value) -> Value:
    result = _arithmetic(number, divisor, exact.divide, lambda a, b: lift(exact.float_quotient(a.series, b.series)))
    return _unless_by_zero(result, number, divisor)


@function("mod(number, divisor)", "The remainder, with the sign of the number. Also written with %.")
def mod(number: Value, divisor: Value) -> Value:
    result = _arithmetic(number, divisor, exact.remainder, partial(_in_numpy, "fmod"))
    return _unless_by_zero(result, number, divisor)


def _in_numpy(ufunc: str, *floats: Value) -> pl.Expr:
    """Apply a NumPy function, where Polars is inexact.

    Its % is far off for large floats, its powers differ with the number of rows, and its log10(1000) is below 3.
    """
    import numpy as np

    with np.errstate(all="ignore"):
        results = pl.Series(getattr(np, ufunc)(*(value.series.to_numpy() for value in floats)))
    has_arguments = pl.all_horizontal(value.expr.is_not_null() for value in floats)
    return pl.when(has_arguments).then(lift(results))


@function("abs(number)", "The number without its sign.")
def absolute(number: Value) -> Value:
    result = Value(number.kind, number.series.abs(), number.scale, number.denominator)
    # The lowest integer has no opposite.
    return result.failing(result.expr < 0, TOO_LARGE)


@function("sign(number)", "-1, 0 or 1.")
def sign(number: Value) -> Value:
    return Value.of(SqlType.INTEGER, number.expr.sign())


@function("power(number, exponent)", "Exact if the exponent is a written-out integer up to 64, else a float.", "pow")
def power(number: Value, exponent: Value) -> Value:
    count = int(exponent.literal) if exponent.kind is SqlType.INTEGER and exponent.literal else 0
    if number.kind is SqlType.FLOAT or not 0 < abs(count) <= _HIGHEST_EXACT_POWER:
        return _finite(_in_numpy("float_power", coerced(number, SqlType.FLOAT), coerced(exponent, SqlType.FLOAT)))
    return reduce(times if count > 0 else divided, [number] * abs(count), _ONE)


@function("sqrt(number)", "The square root, as a float.")
def sqrt(number: Value) -> Value:
    return _finite(coerced(number, SqlType.FLOAT).expr.sqrt())


@function("ln(number)", "The natural logarithm, as a float.")
def ln(number: Value) -> Value:
    return _finite(coerced(number, SqlType.FLOAT).expr.log()).failing(number.expr == 0, _UNDEFINED)


@function("log10(number)", "The logarithm to base 10, as a float.")
def log10(number: Value) -> Value:
    return _finite(_in_numpy("log10", coerced(number, SqlType.FLOAT))).failing(number.expr == 0, _UNDEFINED)


@function("exp(number)", "e to the power of the number, as a float.")
def exp(number: Value) -> Value:
    return _finite(coerced(number, SqlType.FLOAT).expr.exp())


@function("round(number[, places])", "Rounds to that many decimal places (default 0), halves away from zero.")
def round_(number: Value, places: Value = _ZERO) -> Value:
    return _rounded(number, written_number(places, -18, 20), "nearest")


@function("trunc(number[, places])", "Cuts off the digits after that many decimal places (default 0).")
def trunc(number: Value, places: Value = _ZERO) -> Value:
    return _rounded(number, written_number(places, -18, 20), "toward zero")


@function("floor(number)", "The whole number at or below it.")
def floor(number: Value) -> Value:
    return (
        Value.of(SqlType.FLOAT, number.expr.floor()) if number.kind is SqlType.FLOAT else _rounded(number, 0, "floor")
    )


@function("ceil(number)", "The whole number at or above it.", "ceiling")
def ceil(number: Value) -> Value:
    return Value.of(SqlType.FLOAT, number.expr.ceil()) if number.kind is SqlType.FLOAT else _rounded(number, 0, "ceil")


def _rounded(number: Value, places: int, rounding: exact.Rounding) -> Value:
    if number.kind is SqlType.FLOAT:
        return _rounded_float(number, places, rounding)
    return coerced(exact.rounded(coerced(number, SqlType.DECIMAL), places, rounding), number.kind)


def _rounded_float(number: Value, places: int, rounding: exact.Rounding) -> Value:
    """Round the digits that the user sees: 2.675 gives 2.68, although the float lies just below it."""
    has_more_places = number.expr.abs() < 10.0 ** (_FLOAT_DIGITS - places)
    dtype = pl.Decimal(exact.MAX_DIGITS, places + _FLOAT_DIGITS + 1)
    digits = compute(pl.when(has_more_places).then(number.expr).cast(pl.String).cast(dtype, strict=False))
    result = exact.to_floats(exact.rounded(Value.from_column(digits), places, rounding))
    return replace(number, series=compute(pl.coalesce(lift(result), number.expr)), literal=None)
