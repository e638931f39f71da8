"""An expression means the same in a derived column and in a query."""

import re
from datetime import date, datetime, time
from decimal import Decimal

import polars as pl
import pytest

from rowsift.errors import RowsiftError
from rowsift.expressions import FUNCTIONS, parse_expression, run_query

# London skips the first of these and repeats the second.
CLOCKS = [datetime(2026, 3, 29, 1, 30), datetime(2026, 10, 25, 1, 30), datetime(2026, 3, 28, 1, 30, 0, 100_001)]
CLOCKS += [datetime(2026, 3, 30, 1, 30), datetime(2026, 6, 30, 23, 30), None]
COLUMNS = {
    "s": pl.Series(["José", "Straße", "ΟΔΟΣ İx", "\xa0 a\tb\n", "٣4_%]", None]),
    "w": pl.Series(["yes", "1", "1_000", "10:15:30.1234567", "24:00:00", "2026-01-31 08:00:00.1234567"]),
    "n": pl.Series([7, 0, -2, 1, 3, None]),
    "p": pl.Series([Decimal(text) for text in ("2.50", "-2.50", "0.05", "1", "0", "9")], dtype=pl.Decimal(38, 2)),
    "d": pl.Series([date(2026, 1, 31), date(2027, 1, 1), None] * 2),
    "t": pl.Series(CLOCKS),
    "z": pl.Series(CLOCKS).dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/London"),
    "c": pl.Series([time(8, 5), time(23, 59, 59, 500_000), None] * 2),
}
EXPRESSIONS = [
    *(f"{name}(z)" for name in ("year", "quarter", "month", "week", "day", "dayofweek", "isodow", "dayofyear")),
    *(f"{name}({moment})" for name in ("hour", "minute", "second", "epoch") for moment in "zc"),
    *(f"{name}(p)" for name in ("abs", "sign", "sqrt", "ln", "exp", "round", "floor", "ceil")),
    *(f"{name}(s)" for name in ("lower", "upper", "length", "trim", "ltrim", "rtrim")),
    *(f"{name}(s, 'e')" for name in ("starts_with", "ends_with", "contains", "strpos", "concat")),
    *(f"{name}(s, n)" for name in ("substr", "left", "right")),
    *(f"{name}(n, p)" for name in ("coalesce", "nullif", "greatest", "least", "mod")),
    *(f"w::{kind}" for kind in ("int", "boolean", "time", "timestamp", "timestamptz")),
    *(f"regexp_replace(s, '{one}', '.', 'g')" for kind in "wWdDsS" for one in (rf"\{kind}", rf"[^\]\{kind}]")),
    *(r"regexp_full_match(s, '\w{1,64}')", r"regexp_matches(s, '\\w')", r"regexp_extract(s, '[^\W\d]+')", r"s ~ '\s'"),
    *("n::boolean", "TRY_CAST(s AS FLOAT)", "if(n > 0, n, p)", "power(n, 2)", "concat_ws('-', s, n)"),
    *("substr(s, 2, n)", "split_part(s, ' ', n)", "replace(s, 'a', 'bb')", "lpad(s, 6, '0')", "rpad(s, 6)"),
    *("make_date(2026, n, 30)", "date_part('dow', d)", "epoch(d)", "strftime(z, '%j %H %f')", "z::time"),
    *("date_trunc('week', d)", "date_trunc('day', z)", "date_trunc('hour', z)", "z + INTERVAL '1 day'"),
    *("epoch(timezone('Europe/London', t))", "hour(timezone('Asia/Tokyo', t))", "timezone('Asia/Tokyo', z)"),
]


def selected(text, rows):
    return run_query(f"SELECT {text} FROM clean", {"clean": rows.lazy()}).to_series().to_list()


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_both_give_the_same_values_and_fail_the_same_rows(text):
    expression = parse_expression(text, list(COLUMNS))
    rows = pl.DataFrame({name: COLUMNS[name] for name in expression.columns})
    derived = expression.evaluate(rows.to_dict(), rows.height)
    failed = pl.repeat(False, rows.height, eager=True) if derived.errors is None else derived.errors.is_not_null()
    expected = derived.values.filter(~failed).to_list()
    assert selected(text, rows.filter(~failed)) == (
        pytest.approx(expected) if derived.values.dtype.is_float() else expected
    )
    for row in rows.filter(failed).iter_slices(1):
        with pytest.raises(RowsiftError):
            selected(text, row)


def test_every_function_is_compared():
    assert set(FUNCTIONS) <= set(re.findall(r"(\w+)\(", " ".join(EXPRESSIONS)))


@pytest.mark.parametrize("text", ["d = w", "c > '08:05:00.0000001'", "t > '2026-01-31 00:00:00.0000001'"])
def test_a_query_neither_guesses_at_text_nor_rounds_it(text):
    with pytest.raises(RowsiftError, match=r"Text is used as|is not a"):
        selected(text, pl.DataFrame(COLUMNS))
