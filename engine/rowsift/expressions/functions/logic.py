"""Comparisons, three-valued logic, and choosing between values."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import eq, ge, gt, le, lt, ne

import polars as pl

from rowsift.expressions import exact
from rowsift.expressions.casts import unified
from rowsift.expressions.functions.declaration import OPERATORS, function, operator
from rowsift.expressions.value import TOO_LARGE, SqlType, Value, compute, lift
from rowsift.structs import replace

Comparison = Callable[[pl.Expr, pl.Expr], pl.Expr]
COMPARISONS: dict[str, Comparison] = {"=": eq, "<>": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


def compare(holds: Comparison, left: Value, right: Value) -> Value:
    left, right = unified([left, right])
    if left.kind is SqlType.DECIMAL:
        return Value.of(SqlType.BOOLEAN, holds(lift(exact.order(left, right)), pl.lit(0)))
    return Value.of(SqlType.BOOLEAN, holds(left.expr, right.expr))


for _symbol, _holds in COMPARISONS.items():
    operator(f"{_symbol}(value, other)")(partial(compare, _holds))


@operator("and(condition, condition)", chooses=True)
def both(left: Value, right: Value) -> Value:
    return _unless_settled(left.expr & right.expr, left, right)


@operator("or(condition, condition)", chooses=True)
def either(left: Value, right: Value) -> Value:
    return _unless_settled(left.expr | right.expr, left, right)


def _unless_settled(outcome: pl.Expr, left: Value, right: Value) -> Value:
    """The outcome, which fails only where it is null: elsewhere, the side that did not fail has settled it."""
    result = Value.of(SqlType.BOOLEAN, outcome)
    if left.errors is None and right.errors is None:
        return result
    return result.with_errors(pl.when(result.expr.is_null()).then(pl.coalesce(left.error, right.error)))


@operator("not(condition)")
def negated(condition: Value) -> Value:
    return Value.of(SqlType.BOOLEAN, ~condition.expr)


@operator("is null(value)")
def is_null(value: Value) -> Value:
    return Value.of(SqlType.BOOLEAN, value.expr.is_null())


@operator("is same(value, other)")
def is_same(left: Value, right: Value) -> Value:
    equal = compare(eq, left, right).expr
    return Value.of(SqlType.BOOLEAN, equal.fill_null(left.expr.is_null() & right.expr.is_null()))


@operator("between(value, low, high)", chooses=True)
def between(value: Value, low: Value, high: Value) -> Value:
    return both(OPERATORS[">="](value, low), OPERATORS["<="](value, high))


@operator("in(value, choice, …)", chooses=True)
def is_in(value: Value, *choices: Value) -> Value:
    are_written_alike = all(choice.kind is value.kind and choice.literal is not None for choice in choices)
    if are_written_alike and value.kind in (SqlType.TEXT, SqlType.INTEGER):
        written = pl.concat([choice.series for choice in choices])
        return Value.of(SqlType.BOOLEAN, value.expr.is_in(written.implode())).inheriting([value])
    return reduce(either, (OPERATORS["="](value, choice) for choice in choices))


@operator("case(value, …)", chooses=True)
def case(*parts: Value) -> Value:
    """CASE WHEN. The parts are conditions and results by turns, then the ELSE result."""
    *branches, otherwise = parts
    conditions = branches[0::2]
    *results, result = _alike([*branches[1::2], otherwise])
    for condition, chosen in zip(reversed(conditions), reversed(results), strict=True):
        result = choose(condition, chosen, result)
    return result


@operator("case of(value, …)", chooses=True)
def case_of(subject: Value, *parts: Value) -> Value:
    """CASE x WHEN, which has values to compare with in place of conditions."""
    *branches, otherwise = parts
    branches[0::2] = [OPERATORS["="](subject, value) for value in branches[0::2]]
    return case(*branches, otherwise)


@function(
    "if(condition, value, otherwise)", "The value where the condition is true, else the other.", "iif", chooses=True
)
def choose(condition: Value, chosen: Value, otherwise: Value) -> Value:
    chosen, otherwise = _alike([chosen, otherwise])

    def picked(first: pl.Expr, second: pl.Expr) -> pl.Expr:
        return pl.when(condition.expr).then(first).otherwise(second)

    result = Value(chosen.kind, compute(picked(chosen.expr, otherwise.expr)), chosen.scale)
    if chosen.denominator is not None or otherwise.denominator is not None:
        denominator = picked(lift(exact.denominator_of(chosen)), lift(exact.denominator_of(otherwise)))
        result = replace(result, denominator=compute(denominator))
    if chosen.errors is not None or otherwise.errors is not None:
        result = result.with_errors(picked(chosen.error, otherwise.error))
    return result.inheriting([condition])


@function("coalesce(value, …)", "The first value that is not null.", "ifnull", chooses=True)
def coalesce(*values: Value) -> Value:
    def first_present(first: Value, second: Value) -> Value:
        is_empty = first.expr.is_null() & first.error.is_null()
        return choose(Value.of(SqlType.BOOLEAN, is_empty), second, first)

    return reduce(first_present, unified(values))


@function("nullif(value, other)", "Null where the two are equal, else the first.")
def nullif(value: Value, other: Value) -> Value:
    is_equal = compare(eq, value, other).expr.fill_null(False)
    return replace(value, series=compute(pl.when(~is_equal).then(value.expr)), literal=None)


@function("greatest(value, …)", "The largest value, ignoring nulls.")
def greatest(*values: Value) -> Value:
    return reduce(partial(_extreme, gt), unified(values))


@function("least(value, …)", "The smallest value, ignoring nulls.")
def least(*values: Value) -> Value:
    return reduce(partial(_extreme, lt), unified(values))


def _extreme(beats: Comparison, best: Value, other: Value) -> Value:
    wins = compare(beats, other, best).expr.fill_null(best.expr.is_null())
    return choose(Value.of(SqlType.BOOLEAN, wins), other, best).inheriting([best, other])


def _alike(values: Sequence[Value]) -> list[Value]:
    """The values as one kind and at one scale."""
    values = unified(values)
    scale = max(value.scale for value in values)
    return [_at_scale(value, scale) for value in values]


def _at_scale(value: Value, scale: int) -> Value:
    if value.scale == scale:
        return value
    return exact.widened(value, scale).failing_where_lost(TOO_LARGE, value)
