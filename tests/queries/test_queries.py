import random
import sqlite3
from contextlib import closing

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from rowsift.errors import RowsiftError
from rowsift.expressions import check_query, columns_used, run_query
from tests.expressions.samples import ROWS, is_supported


def ask(sql, rows=ROWS):
    """As the product does: with only the columns that the query is said to use."""
    used = columns_used(sql, "clean", rows.columns)
    return run_query(sql, {"clean": pl.DataFrame({c.name: c for c in rows if c.name in used}).lazy()})


ANSWERS = {
    "SELECT 7 / 2, -2 / 3, 0.3 / 0.1, 1 / 3 * 3, 100000 * 100000": "3.5 -0.666666666667 3 1 10000000000",
    "SELECT 2 AS k, 0.3 / k / 0.05": "2 3",
    "SELECT avg(price), median(price), round(avg(price), 2), count(*), sum(price * price) FROM clean": (
        "4.525 4.525 4.53 3 81.0025"
    ),
    "SELECT sum(big) + sum(big) FROM clean WHERE big > 0": "18446744073709551614",
    "SELECT price * 2 AS twice, twice / 4 FROM clean WHERE twice > 1": "18.00 4.5",
    "SELECT n / 2, count(*) FROM clean GROUP BY n / 2 ORDER BY n / 2 DESC LIMIT 1": "3.5 1",
    "SELECT CASE WHEN n > 0 THEN n * price ELSE price * 0.9 END, coalesce(price, 0.001) FROM clean": (
        "27.000 9.000|0.045 0.050|None 0.001"
    ),
    "SELECT sum(price) AS x FROM clean UNION ALL SELECT avg(price) FROM clean ORDER BY x": "4.525|9.050",
    "SELECT round(f, 2), lpad(s, 2, '0'), date_trunc('month', d), hour(z) FROM clean LIMIT 1": (
        "2.68 é-b-c 2026-01-01 2"
    ),
    "SELECT TRY_CAST(s AS DECIMAL(5, 1)), TRY_CAST(price AS INT), TRY_CAST('03/04/26' AS DATE) FROM clean": (
        "None 9 None|1.5 None None|None None None"
    ),
    """WITH monthly AS (SELECT strftime(d, '%Y-%m') AS month, sum(n * price) AS revenue FROM clean GROUP BY month)
    SELECT month, revenue, sum(revenue) OVER (ORDER BY month) FROM monthly ORDER BY month; -- done""": (
        "2026-01 27.00 27.00|9999-12 0.00 27.00|None None 27.00"
    ),
}


@pytest.mark.parametrize("sql", ANSWERS)
def test_answers(sql):
    result = ask(sql)
    assert "|".join(" ".join(map(str, row)) for row in result.rows()) == ANSWERS[sql]
    assert all(map(is_supported, result.dtypes))


def test_every_type_and_name_comes_back():
    rows = ROWS.with_columns(pl.col("n").alias(name) for name in ("S", "", 'a "b"', "select"))
    assert_frame_equal(ask("SELECT * FROM clean", rows), rows)
    assert_frame_equal(ask("SELECT c.* FROM clean c WHERE false", rows), rows.clear())


def test_names_match_loosely():
    rows = pl.DataFrame({"Order ID": [1], "actor.login": ["ann"], "a": [2], "A": [3], "_line": [4]})
    sql = "SELECT sum(order_id) AS order_id, actor.login, `A`, c.a, min(_line) AS line FROM clean c GROUP BY ALL"
    assert ask(sql, rows).to_dicts() == [{"order_id": 1, "actor.login": "ann", "A": 3, "a": 2, "line": 4}]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT k, sum(v), count(v), count(DISTINCT v), min(s) FROM clean GROUP BY k HAVING count(*) > 1",
        "SELECT id, sum(v) OVER (ORDER BY k NULLS LAST), rank() OVER (PARTITION BY s ORDER BY v NULLS LAST) FROM clean",
        "SELECT id, sum(v) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) FROM clean",
        "SELECT id, lag(v, 1, 0) OVER w, last_value(v) OVER w FROM clean WINDOW w AS (PARTITION BY k ORDER BY id)",
        "SELECT id FROM clean WHERE v NOT IN (SELECT k FROM rejected) OR NOT (k IS NULL OR k - (v - 1) > 2)",
        "SELECT a.id, b.id FROM clean a LEFT JOIN rejected b ON a.k = b.k AND a.v < b.v",
        "SELECT id, (SELECT max(v) FROM rejected r WHERE r.k = c.k) FROM clean c WHERE EXISTS (SELECT 1 FROM rejected)",
        "SELECT k FROM clean EXCEPT SELECT k FROM rejected UNION SELECT -v * 2 FROM rejected",
        "SELECT DISTINCT s || '''', - -v FROM clean JOIN (SELECT k FROM rejected) r USING (k) WHERE s LIKE 'a%'",
        "WITH RECURSIVE t(i) AS (SELECT 1 UNION ALL SELECT i * 2 FROM t WHERE i < 9) SELECT i, id FROM t, rejected",
    ],
)
def test_answers_equal_sqlite_and_repeat(sql):
    rng = random.Random(3)
    tables = {}
    with closing(sqlite3.connect(":memory:")) as oracle:
        for name, height in (("clean", 60), ("rejected", 5)):
            numbers = [None, *range(-3, 6)]
            rows = [(i, *rng.choices(numbers, k=2), rng.choice(["a", "ab", "b", None])) for i in range(height)]
            oracle.execute(f"CREATE TABLE {name} (id, k, v, s)")
            oracle.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?)", rows)
            tables[name] = pl.LazyFrame(rows, schema=["id", "k", "v", "s"], orient="row")
        expected = oracle.execute(sql).fetchall()
    answer = run_query(sql, tables).rows()
    assert sorted(answer, key=repr) == sorted(expected, key=repr)
    assert run_query(sql, tables).rows() == answer


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT * FROM read_csv('in.csv')", "read_csv"),
        ("SELECT * FROM clean, /* c */ \"READ_CSV\" /**/ ('in.csv')", "READ_CSV"),
        ("SELECT * FROM clean JOIN ('in.csv') ON true", "in.csv"),
        ('SELECT (SELECT 1 FROM "in.csv")', "in.csv"),
        ("SELECT * FROM information_schema.tables", "information_schema"),
        ("SELECT s.getenv() FROM clean", "getenv"),
        ("SELECT random()", "random"),
        ("SELECT * FROM clean USING SAMPLE 1", "SAMPLE"),
        ("SELECT 1; SELECT 2", "one SELECT"),
        ("COPY clean TO 'out.csv'", "one SELECT"),
        ("WITH t AS (DELETE FROM clean) SELECT 1", "one SELECT"),
        ("WITH t AS (SELECT 1) DELETE FROM clean", "one SELECT"),
        ("SELECT $$a$$", "$"),
        ("SELECT 7 // 2", "floor"),
        ("SELECT 7 ** 2", "power"),
        ("SELECT 1 /* /* */", "comment"),
        ("", "one SELECT"),
    ],
)
def test_the_guard_refuses(sql, message):
    with pytest.raises(RowsiftError) as caught:
        check_query(sql)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT (WITH pg_class AS (SELECT 1) SELECT 1) FROM pg_class", "no table"),
        ("SELECT current_date", "current_date"),
        ("SELECT price / n FROM clean", "nullif"),
        ("SELECT big + 1 FROM clean", "Overflow"),
        ("SELECT price::int FROM clean", "0.05"),
        ("SELECT * FROM (SELECT price FROM clean) UNION SELECT 0.001", "would round"),
        ("SELECT n FROM clean WHERE n = '2.5'", "without quotes"),
        ("SELECT n FROM clean WHERE d > '03/04/26'", "2026-01-31"),
        ("SELECT z > t FROM clean", "time zone"),
        ("SELECT t - t FROM clean", "epoch"),
        ("SELECT n\nn n FROM clean", "line 2, character 3"),
        ("SELECT " + "CAST(" * 20 + "n" + " AS INT)" * 20 + " FROM clean", "too complex"),
    ],
)
def test_failures_say_why(sql, message):
    with pytest.raises(RowsiftError) as caught:
        ask(sql)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("sql", "used"),
    [
        ("SELECT b * 2, count(*) FROM clean GROUP BY unit_price", {"b", "Unit Price"}),
        ("SELECT count(*) FROM CLEAN", {"a"}),
        ("SELECT c.x.y FROM clean c", {"x.y"}),
        ("SELECT * FROM rejected", set()),
        ("SELECT DISTINCT ON (a) * FROM clean", {"a", "b", "Unit Price", "x.y"}),
        ("SELECT 1 FROM clean NATURAL JOIN rejected", {"a", "b", "Unit Price", "x.y"}),
        ("SELECT q FROM clean AS c(p, q)", {"a", "b", "Unit Price", "x.y"}),
    ],
)
def test_columns_used(sql, used):
    assert columns_used(sql, "clean", ["a", "b", "Unit Price", "x.y"]) == used
