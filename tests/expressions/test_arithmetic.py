"""Random arithmetic against Python's fractions."""

import math
import operator
import random
from decimal import Decimal
from fractions import Fraction

import polars as pl
import pytest

from rowsift.expressions import parse_expression

SCALES = {"i": None, "a": 2, "b": 5}
OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": lambda a, b: a - b * math.trunc(a / b),
}


def half_away(number, places):
    size = Fraction(math.floor(abs(number) * 10**places + Fraction(1, 2)), 10**places)
    return size if number > 0 else -size


ENDINGS = {
    "{}": lambda x: x,
    "round({}, 2)": lambda x: half_away(x, 2),
    "round({}, 9)": lambda x: half_away(x, 9),
    "trunc({}, 1)": lambda x: Fraction(math.trunc(x * 10), 10),
    "floor({})": math.floor,
    "ceil({})": math.ceil,
    "{} >= 0.125": lambda x: x >= Fraction(1, 8),
    "{}::float": float,
}


def random_rows(rng, digits):
    def column(scale):
        limit = 18 if scale is None else 38
        sizes = [10 ** min(rng.choice(digits), limit) - 1 for _ in range(40)]
        numbers = [rng.randint(-size, size) for size in sizes]
        if scale is None:
            return pl.Series(numbers)
        return pl.Series([Decimal(f"{number}e-{scale}") for number in numbers], dtype=pl.Decimal(38, scale))

    return pl.DataFrame({name: column(scale) for name, scale in SCALES.items()})


def random_formula(rng, depth):
    """Its text, and a function that computes it for a row."""
    if not depth:
        leaf = rng.choice([*SCALES, *SCALES, "8", "0.3"])
        return leaf, lambda row: Fraction(row.get(leaf, leaf))
    symbol = rng.choice(list(OPERATIONS))
    left_text, left = random_formula(rng, depth - 1)
    right_text, right = random_formula(rng, rng.randrange(depth))
    return f"({left_text} {symbol} {right_text})", lambda row: OPERATIONS[symbol](left(row), right(row))


@pytest.mark.parametrize("digits", [(0, 1, 2, 3), (1, 9, 18, 19, 37, 38)])
def test_row_arithmetic_is_right_or_an_error(digits):
    rng = random.Random(1)
    for _ in range(150):
        rows = random_rows(rng, digits)
        ending = rng.choice(list(ENDINGS))
        text, formula = random_formula(rng, rng.randint(0, 2))
        result = parse_expression(ending.format(text), rows.columns).evaluate(rows.to_dict(), rows.height)
        errors = [None] * rows.height if result.errors is None else result.errors
        for row, value, error in zip(rows.iter_rows(named=True), result.values, errors, strict=True):
            try:
                expected = ENDINGS[ending](formula(row))
            except ZeroDivisionError:
                assert error
                continue
            if error is None:
                assert Fraction(value) == expected, (ending, text, row)
            elif "round" in error:
                assert (expected * 10**result.values.dtype.scale).denominator > 1
            else:
                assert error == "the result is too large", (ending, text, row)
                assert max(digits) == 38, (ending, text, row)
