"""Random SQL gives a sound result or a one-line RowsiftError. ROWSIFT_FUZZ=50 tries fifty times as much."""

import os
import random

import polars as pl
import pytest

from rowsift.errors import RowsiftError
from rowsift.expressions import FUNCTIONS, parse_expression, run_query
from tests.expressions.samples import ROWS, is_supported

SEEDS = range(int(os.environ.get("ROWSIFT_FUZZ", "1")))
NUMBERS = ["n", "n", "big", "price", "f", "0", "1", "-2", "0.5", "1e37", "1e-38", "9223372036854775807"]
TEXTS = ["s", "s", "''", "'-'", "'(.)'", "'%'", "'é'", "'1e5'", "'2026-01-31'", r"'\1'"]
DATES = ["d", "t", "z", "clock", "DATE '0001-01-01'"]
ANYTHING = [*NUMBERS, *TEXTS, *DATES, "ok", "NULL", "TRUE", "INTERVAL '9999 years'", "INTERVAL '-5 hours'"]
FITTING = {
    **dict.fromkeys(["number", "divisor", "exponent", "start", "count", "y", "m", "d"], NUMBERS),
    **dict.fromkeys(["text", "part", "old", "new", "separator", "characters", "pattern", "replacement"], TEXTS),
    **dict.fromkeys(["places", "width", "group"], ("0", "1", "-2", "20")),
    **dict.fromkeys(["date", "moment"], DATES),
    "condition": ["ok", "n > 1", "1 / n > 0"],
    "unit": ["'year'", "'week'", "'hour'"],
    "zone": ["'UTC'", "'America/Sao_Paulo'", "'+01:00'", "'*'"],
    "format": ["'%Y %-d'", "'%H %f %z'", "'%'"],
    "fill": ["'0'"],
    "flags": ["'i'", "'g'"],
}
FORMS = [
    *(f"({{}} {symbol} {{}})" for symbol in ["+", "-", "*", "/", "%", "||", "=", "<", "AND", "OR", "LIKE", "~"]),
    *(f"CAST({{}} AS {name})" for name in ["text", "int", "decimal", "decimal(5, 2)", "float", "date", "time", "bool"]),
    *("({} IS NULL)", "({} IN ({}, {}))", "({} BETWEEN {} AND {})", "CASE WHEN n > 1 THEN {} ELSE {} END", "- {}"),
]
NOISE = [*"()',.;*\"`\n\0\x1b[\ud800", " FROM ", " SELECT ", " AS ", " OVER ", " NOT ", "--", "/*", "::", " UNION "]


def random_expression(rng, depth, leaves=ANYTHING):
    if not depth or rng.random() < 0.2:
        return rng.choice(leaves if rng.random() < 0.9 else [*ANYTHING, *["NULL"] * 9])
    if rng.random() < 0.4:
        form, leaves = rng.choice(FORMS), rng.choice([leaves, NUMBERS])
        return form.format(*(random_expression(rng, depth - 1, leaves) for _ in range(3)))
    function = rng.choice(list(FUNCTIONS.values()))
    names = (function.parameters * 2)[: rng.choice([count for count in range(1, 5) if function.takes(count)])]
    arguments = [random_expression(rng, rng.randrange(depth), FITTING.get(name, leaves)) for name in names]
    return f"{function.name}({', '.join(arguments)})"


def mangled(rng, text):
    cut = rng.randrange(len(text))
    return text[:cut] + rng.choice(NOISE) + text[cut + rng.randrange(3) :] if rng.random() < 0.2 else text


def outcome(text, rows):
    """The dtype and each row's value and error, or None if the expression is refused."""
    try:
        result = parse_expression(text, rows.columns).evaluate(rows.to_dict(), rows.height)
    except RowsiftError as error:
        assert error.remedy and str(error).isprintable() and error.__cause__ is None, (text, str(error))
        return None
    values = result.values
    assert is_supported(values.dtype) and len(values) == rows.height, text
    assert values.dtype != pl.Float64 or values.is_finite().all(), text
    errors = [None] * rows.height if result.errors is None else result.errors
    pairs = list(zip(values.to_physical(), errors, strict=True))
    assert all(value is None or error is None for value, error in pairs), text
    return values.dtype, pairs


@pytest.mark.parametrize("seed", SEEDS)
def test_a_row_is_computed_the_same_in_any_company(seed):
    rng = random.Random(seed)
    for _ in range(400):
        text = mangled(rng, random_expression(rng, rng.randint(1, 3)))
        together = outcome(text, ROWS)
        for start, height in ((0, 0), (rng.randrange(3), 1)):
            expected = together and (together[0], together[1][start : start + height])
            assert outcome(text, ROWS.slice(start, height)) == expected, text


@pytest.mark.parametrize("seed", SEEDS)
def test_a_query_is_answered_or_refused(seed):
    rng = random.Random(seed)
    forms = ["SELECT {} FROM clean", "SELECT avg({}) FROM clean GROUP BY {}", "SELECT {} FROM clean UNION SELECT {}"]
    for _ in range(30):
        sql = mangled(rng, rng.choice(forms).format(random_expression(rng, 2), random_expression(rng, 1)))
        try:
            assert all(map(is_supported, run_query(sql, {"clean": ROWS.lazy()}).dtypes)), sql
        except RowsiftError as error:
            assert error.remedy and str(error).isprintable(), sql
