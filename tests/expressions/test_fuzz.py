"""Random SQL gives a sound result or a one-line RowsiftError. ROWSIFT_FUZZ=50 tries fifty times as much."""

import random

import polars as pl
import pytest

from rowsift.errors import RowsiftError
from rowsift.expressions import FUNCTIONS, parse_expression
from tests.expressions.samples import ROWS, is_supported
from tests.support import FUZZ

SEEDS = range(FUZZ)
NUMBERS = ["n", "n", "big", "price", "f", "0", "1", "-2", "0.5", "1e37", "1e-38", "9223372036854775807"]
TEXTS = ["s", "s", "''", "'-'", "'(.)'", "'%'", "'é'", "'1e5'", "'2026-01-31'", r"'\1'"]
DATES = ["d", "t", "z", "clock", "DATE '0001-01-01'"]
ANYTHING = [*NUMBERS, *TEXTS, *DATES, "ok", "NULL", "TRUE", "INTERVAL '9999 years'", "INTERVAL '-5 hours'"]
FITTING = {
    **dict.fromkeys(["number", "divisor", "exponent", "start", "count", "y", "m", "d"], NUMBERS),
    **dict.fromkeys(["text", "part", "old", "new", "separator", "characters", "pattern", "replacement"], TEXTS),
    **dict.fromkeys(["other_text", "letters", "substitutes"], TEXTS),
    **dict.fromkeys(["places", "width", "group"], ("0", "1", "-2", "20")),
    **dict.fromkeys(["date", "moment", "earlier", "later"], DATES),
    "condition": ["ok", "n > 1", "1 / n > 0"],
    "unit": ["'year'", "'week'", "'hour'"],
    "zone": ["'UTC'", "'America/Sao_Paulo'", "'+01:00'", "'*'"],
    "format": ["'%Y %-d'", "'%Y-%m-%d'", "'%H %f %z'", "'%'"],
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
        form = rng.choice(FORMS)
        leaves = rng.choice([leaves, NUMBERS])
        return form.format(*(random_expression(rng, depth - 1, leaves) for _ in range(3)))
    function = rng.choice(list(FUNCTIONS.values()))
    count = rng.choice([count for count in range(5) if function.takes(count)])
    names = (function.parameters * 2)[:count]
    arguments = [random_expression(rng, rng.randrange(depth), FITTING.get(name, leaves)) for name in names]
    return f"{function.name}({', '.join(arguments)})"


def mangled(rng, text):
    """Now and then, the text with noise in place of a few characters."""
    if rng.random() > 0.2:
        return text
    cut = rng.randrange(len(text))
    return text[:cut] + rng.choice(NOISE) + text[cut + rng.randrange(3) :]


def outcome(text, rows):
    """The dtype and each row's value and error, or None if the expression is refused."""
    try:
        result = parse_expression(text, rows.columns).evaluate(rows.to_dict(), rows.height)
    except RowsiftError as error:
        assert error.remedy, text
        assert str(error).isprintable(), text
        assert error.__cause__ is None, f"Polars itself failed on {text}"
        return None
    values = result.values
    assert is_supported(values.dtype), text
    assert len(values) == rows.height, text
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
            alone = outcome(text, ROWS.slice(start, height))
            if together is None:
                assert alone is None, text
            else:
                dtype, pairs = together
                assert alone == (dtype, pairs[start : start + height]), text
