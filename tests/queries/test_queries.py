import signal
from datetime import date
from pathlib import Path
from threading import Event, Timer

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from rowsift.errors import CancelledError, RowsiftError
from rowsift.queries import Background, check_query, columns_used, run_query
from rowsift.queries.database import connect
from tests.expressions.samples import ROWS

ENDLESS = "SELECT sum(hash(range)) FROM range(100000000000000)"


def ask(sql, rows=ROWS, **background):
    return run_query(sql, {"clean": rows, "rejected": pl.DataFrame()}, background=Background(**background))


def spelled(answer):
    """The answer on one line, with | between its rows."""
    return "|".join(" ".join(map(str, row)) for row in answer.rows())


ANSWERS = {
    "SELECT sum(price), sum(price * price), count(*) FROM clean": "9.05 81.0025 3",
    "SELECT sum(big) + sum(big) FROM clean WHERE big > 0": "18446744073709551614",
    "SELECT 7 / 2, avg(price), round(avg(price), 1) FROM clean": "3.5 4.525 4.5",
    "SELECT CASE WHEN n > 0 THEN n * price ELSE (n + 1) * price * 0.95 END, coalesce(price, 0.001) FROM clean": (
        "27.0000 9.000|0.0475 0.050|None 0.001"
    ),
    "SELECT price FROM clean WHERE n = 0 UNION ALL SELECT 0.001": "0.050|0.001",
    "SELECT median(price), median(price * 2), max(price) FROM clean": "4.525 9.05 9.00",
    "SELECT coalesce(sum(price * 0.075), sum(price)), sum(price) FROM clean": "0.67875 9.05",
    "SELECT CASE WHEN true THEN sum(price * price) ELSE sum(price) END FROM clean": "81.0025",
    "SELECT sum(price * price) FROM clean UNION ALL SELECT sum(price) FROM clean": "81.0025|9.0500",
    "SELECT coalesce(sum(price), 0), max(price)::VARCHAR FROM clean": "9.05 9.00",
    "SELECT coalesce(sum(price * price * price * price * price), 0) > 1 FROM clean WHERE n = 0": "False",
    "SELECT n, '2.5' FROM clean WHERE s = '1.50' AND price = '0.050' AND n < '3.0'": "0 2.5",
    "SELECT hour(z), clock + INTERVAL 1 MINUTE FROM clean LIMIT 1": "2 08:06:00",
    "PIVOT (SELECT ok, n FROM clean WHERE ok IS NOT NULL) ON ok USING sum(n)": "0 3",
    "UNPIVOT (SELECT n, big FROM clean LIMIT 1) ON n INTO NAME k VALUE v": "9223372036854775807 n 3",
    "SELECT unnest(string_split(s, '-')) FROM clean WHERE ok": "é|b|c",
    "SELECT strptime('03.04.2026', '%d.%m.%Y'), left(md5('a'), 4)": "2026-04-03 00:00:00 0cc1",
    "SELECT list(n), {'a': 1.5}, INTERVAL 2 DAY, NULL, 1.5::FLOAT FROM clean": '[3,0,7] {"a":1.5} 2 days None 1.5',
    "SELECT column_type FROM (DESCRIBE clean) WHERE column_name = 'd'": "DATE",
    """WITH monthly AS (SELECT strftime(d, '%Y-%m') AS month, sum(n * price) AS revenue FROM clean GROUP BY month)
    SELECT month, revenue, sum(revenue) OVER (ORDER BY month) FROM monthly ORDER BY month; -- done""": (
        "2026-01 27.00 27.00|9999-12 0.00 27.00|None None 27.00"
    ),
}


@pytest.mark.parametrize("sql", ANSWERS)
def test_answers(sql):
    assert spelled(ask(sql)) == ANSWERS[sql]


@pytest.mark.parametrize(
    "condition", ["n > '2.5'", "'2.5' < n", "n NOT BETWEEN 1 AND '2.5'", "n IN ('1', '2.5')", "price = '0.051'"]
)
def test_text_is_not_rounded_to_be_compared_with_a_number(condition):
    with pytest.raises(RowsiftError, match="Write the number without quotes"):
        ask(f"SELECT n FROM clean WHERE {condition}")


@pytest.mark.parametrize("sql", ["SUMMARIZE clean", "DESCRIBE clean"])
def test_a_table_can_be_described(sql):
    assert ask(sql, ROWS.select("n", "s"))["column_name"].to_list() == ["n", "s"]


def test_every_type_and_name_comes_back():
    rows = ROWS.with_columns(pl.col("n").alias(name) for name in ("S", "", 'a "b"', "select", "*", "^a.*$"))
    assert_frame_equal(ask("SELECT * FROM clean", rows), rows)
    assert_frame_equal(ask("SELECT c.* FROM clean c WHERE false", rows), rows.clear())


def test_the_longest_decimals_and_finest_times_come_back():
    rows = pl.DataFrame(
        [
            pl.Series("a", ["-" + "9" * 36 + ".99", "0.01"]).cast(pl.Decimal(38, 2)),
            pl.Series("b", [None, None], pl.Decimal(38, 12)),
            pl.Series("c", [1, 1000], pl.Time),
        ]
    )
    assert_frame_equal(ask("FROM clean", rows), rows)


def test_names_match_loosely_and_an_exact_one_wins():
    rows = pl.DataFrame({"Order ID": [1], "actor.login": ["ann"], "a": [2], "A": [3], "Größe": [4]})
    sql = """SELECT 'é' AS e, sum(order_id) AS order_id, actor.login, c.actor.login AS who, A, c.a AS small,
        count(*) FROM clean c GROUP BY ALL ORDER BY order_id"""
    expected = {"e": "é", "order_id": 1, "actor.login": "ann", "who": "ann", "A": 3, "small": 2, "count(*)": 1}
    assert ask(sql, rows).to_dicts() == [expected]


def test_any_named_tables_can_be_joined():
    tables = {"clean": ROWS.lazy(), "My Names": pl.DataFrame({"id": [3, 7], "name": ["three", "seven"]})}
    assert spelled(run_query('SELECT name FROM clean JOIN "my names" ON n = id ORDER BY n', tables)) == "three|seven"


def test_today_is_the_day_of_the_run():
    assert spelled(ask("SELECT current_date, today()", today=date(2020, 1, 2))) == "2020-01-02 2020-01-02"


def test_ctrl_c_stops_a_query():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
            run_query(ENDLESS, {})
    finally:
        signal.signal(signal.SIGINT, before)


def test_a_query_can_be_interrupted():
    stop = Event()
    Timer(0.1, stop.set).start()
    with pytest.raises(CancelledError):
        run_query(ENDLESS, {}, stop)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM read_csv('in.csv')",
        "SELECT * FROM clean JOIN 'in.csv' ON true",
        "SELECT (SELECT content FROM read_text('in.csv'))",
        "SELECT * FROM glob('*')",
        "SELECT * FROM query('FROM read_csv(''in.csv'')')",
        "SELECT * FROM enable_logging(storage = 'file', storage_path = 'out.csv')",
        "SELECT * FROM tables",
    ],
)
def test_a_query_reaches_no_file_and_no_python_object(sql):
    Path("in.csv").write_text("secret\nhidden\n")
    with pytest.raises(RowsiftError) as caught:
        ask(sql)
    assert "hidden" not in str(caught.value)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_the_settings_are_locked():
    with connect("UTC", date.today()) as connection:
        for setting in ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions"):
            assert connection.execute(f"SELECT current_setting('{setting}')").fetchall() == [(False,)]
            with pytest.raises(Exception, match="locked"):
                connection.execute(f"SET {setting} = true")


@pytest.mark.parametrize(
    "sql",
    ["SELECT 1; SELECT 2", "COPY clean TO 'out.csv'", "SET threads = 2", "ATTACH 'other.db'", "DROP VIEW clean", ""],
)
def test_a_query_is_one_select(sql):
    with pytest.raises(RowsiftError, match="one SELECT"):
        check_query(sql)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT prize FROM clean", 'Unknown column "prize". Did you mean "price"?'),
        ("SELECT card FROM clean", 'excludes the column "Card"'),
        ("SELECT n FROM claen", "A query sees clean, rejected"),
        ("SELECT * FROM rejected", "has no columns"),
        ("SELECT n, sum(price) FROM clean", "GROUP BY"),
        ("SELECT uper(s) FROM clean", 'Did you mean "upper"?'),
        ("SELECT price / n FROM clean", "nullif"),
        ("SELECT big + 1 FROM clean", "Overflow"),
        ("SELECT 'inf'::DOUBLE AS x", "infinite"),
        ("SELECT d + 1 FROM clean", "years 1 to 9999"),
        ("SELECT 'infinity'::TIMESTAMP", "years 1 to 9999"),
        ("SELECT 'é'\nn n FROM clean", "line 2, character 3"),
        ("SELECT '\udc80'", "not UTF-8"),
        ("CREATE TABLE t AS PIVOT clean ON s", "SQL"),
        ("SELECT * FROM read_csv('in.csv')", "--with"),
    ],
)
def test_failures_say_why(sql, message):
    with pytest.raises(RowsiftError) as caught:
        ask(sql, excluded=["Card"])
    assert message in str(caught.value)


EVERY_COLUMN = {"a", "b", "Unit Price", "x.y"}


@pytest.mark.parametrize(
    ("sql", "used"),
    [
        ("SELECT b * 2, count(*) FROM clean GROUP BY unit_price", {"b", "Unit Price"}),
        ("SELECT extract(year FROM b) /* a */ FROM clean WHERE b > 'a'", {"b"}),
        ("SELECT count(*) FROM CLEAN", {"a"}),
        ("SELECT c.x.y FROM clean c", {"x.y"}),
        ('SELECT clean."x.y" FROM clean', {"x.y"}),
        ("SELECT * FROM rejected", set()),
        ("SELECT DISTINCT ON (a) * FROM clean", EVERY_COLUMN),
        ("SELECT max(COLUMNS('.')) FROM clean", EVERY_COLUMN),
        ("SELECT 1 FROM clean NATURAL JOIN rejected", EVERY_COLUMN),
        ("SELECT q FROM clean AS c(p, q)", EVERY_COLUMN),
        ("SELECT to_json(c) FROM clean c", EVERY_COLUMN),
        ("SELECT clean FROM clean", EVERY_COLUMN),
        ("SELECT #2 FROM clean", EVERY_COLUMN),
        ("FROM clean WHERE b", EVERY_COLUMN),
        ("SELECT 1, 2, 3, 4 UNION FROM clean", EVERY_COLUMN),
        ("WITH t AS (SELECT 1) FROM clean", EVERY_COLUMN),
        ("PIVOT clean ON b USING sum(a)", EVERY_COLUMN),
        ("SUMMARIZE clean", EVERY_COLUMN),
    ],
)
def test_columns_used(sql, used):
    assert columns_used(sql, "clean", ["a", "b", "Unit Price", "x.y"]) == used
