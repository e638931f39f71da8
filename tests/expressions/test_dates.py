"""Differences of dates against DuckDB, so that an expression and a query agree."""

import random
from datetime import datetime, timedelta

import duckdb
import polars as pl
import pytest

from rowsift.expressions import parse_expression

UNITS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"]


def random_moments(seed):
    """Moments that crowd around the ends of months, where counting is hardest."""
    rng = random.Random(seed)
    firsts = [datetime(rng.choice([2023, 2024, 2025]), rng.randint(1, 12), 1) for _ in range(400)]
    return [first + timedelta(days=rng.randint(-4, 1), seconds=rng.choice([0, 0, 1, 50_000])) for first in firsts]


@pytest.mark.parametrize("function", ["date_diff", "date_sub"])
@pytest.mark.parametrize("dtype", [pl.Date, pl.Datetime("us")], ids=["dates", "datetimes"])
def test_differences_are_those_of_a_query(function, dtype):
    moments = pl.DataFrame({"a": random_moments(1), "b": random_moments(2)}).cast(dtype)
    with duckdb.connect() as connection:
        connection.register("moments", moments)
        for unit in UNITS:
            sql = f"{function}('{unit}', a, b)"
            ours = parse_expression(sql, moments.columns).evaluate(moments.to_dict(), moments.height).values
            theirs = [count for (count,) in connection.sql(f"SELECT {sql} FROM moments").fetchall()]
            assert ours.to_list() == theirs, sql
