"""The day and hour of a zoned value are never UTC's by accident."""

import pytest

import rowsift
from rowsift.errors import RowsiftError
from rowsift.session import View
from tests.support import open_session, profile, write

ROWS = "k,ts,utc,paris\n" + "a,2026-02-01T00:30:00+01:00,2026-01-31T23:30:00Z,2026-02-01T00:30:00+01:00\n" * 2
RULES = """columns.ts.type = "datetime"
columns.utc.type = "datetime"
columns.paris = { type = "datetime", timezone = "Europe/Paris" }
columns.later.derive = "coalesce(ts + INTERVAL '1 minute', utc)"
"""


def derived(expression):
    rules = profile(f'{RULES}columns.x.derive = "{expression}"')
    return rowsift.clean(write("in.csv", ROWS), rules).clean["x"][0]


def asked(sql):
    return rowsift.query(write("in.csv", ROWS), sql, profile(RULES))["x"][0]


def selected(expression):
    return asked(f"SELECT {expression} AS x FROM clean")


@pytest.mark.parametrize("answer", [derived, selected])
@pytest.mark.parametrize(
    "expression",
    [
        "ts::date",
        "date(ts)",
        "ts::text",
        "ts || ''",
        "concat(k, ts)",
        "month(ts)",
        "hour(ts)",
        "minute(ts)",
        "extract(day FROM ts)",
        "date_trunc('month', ts)",
        "strftime(ts, '%Y-%m')",
        "day(later)",
        "day(ts - INTERVAL 1 DAY)",
        "day(if(k = 'a', ts, utc))",
        "day(nullif(ts, NULL))",
    ],
)
def test_offsets_without_a_zone_have_no_calendar(answer, expression):
    with pytest.raises(RowsiftError, match="Set timezone on the column"):
        answer(expression)


@pytest.mark.parametrize("answer", [derived, selected])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("month(utc)", "1"),
        ("month(paris)", "2"),
        ("paris::date", "2026-02-01"),
        ("strftime(paris, '%d %H')", "01 00"),
        ("hour(date_trunc('hour', paris))", "0"),
        ("epoch(paris) - epoch(date_trunc('month', paris)) = 1800", "True"),
        ("day(paris + INTERVAL 1 MONTH)", "1"),
        ("month(timezone('Europe/Paris', ts))", "2"),
        ("timezone('UTC', later)::date", "2026-01-31"),
        ("epoch(ts + INTERVAL '1 week') - date_part('epoch', ts) = 604800", "True"),
    ],
)
def test_a_zone_settles_it(answer, expression, expected):
    assert str(answer(expression)) == expected


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT month(ts) AS x, count(*) FROM clean GROUP BY 1",
        "SELECT count(*) AS x FROM clean WHERE ts >= '2026-02-01'",
        "WITH t(a) AS (SELECT ts FROM clean) SELECT day(a) AS x FROM t",
        "SELECT day(utc) AS x FROM (SELECT * REPLACE (ts AS utc) FROM clean)",
    ],
)
def test_a_query_stops_wherever_its_answer_depends_on_the_offsets(sql):
    with pytest.raises(RowsiftError, match="Set timezone on the column"):
        asked(sql)


def test_a_query_stops_if_it_matters_which_of_two_zones_is_meant():
    with pytest.raises(RowsiftError, match='"utc", "paris" are in different time zones'):
        asked("SELECT month(paris) AS x FROM clean WHERE utc = paris")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT year(ts) AS x FROM clean", "2026"),
        ("SELECT max(ts) AS x FROM clean WHERE ts = utc AND utc = paris", "2026-01-31 23:30:00+00:00"),
        ("SELECT max(paris) AS x FROM clean", "2026-02-01 00:30:00+01:00"),
        ("SELECT month(ts) AS x FROM (SELECT timezone('Europe/Paris', ts) AS ts FROM clean)", "2"),
        ("SELECT date_diff('hour', ts, utc) AS x FROM clean", "0"),
    ],
)
def test_a_query_needs_no_zone_for_the_rest(sql, expected):
    assert str(asked(sql)) == expected


def test_expressions_checks_and_filters_need_a_zone_too():
    source = write("in.csv", ROWS)
    for expression in ("ts::time", "ts + INTERVAL '1 month'", "day('2026-02-01T00:30:00+01:00'::timestamptz)"):
        with pytest.raises(RowsiftError, match="Set timezone on the column"):
            derived(expression)
    with pytest.raises(RowsiftError, match="Set timezone on the column"):
        rowsift.run(source, profile(f'{RULES}[[checks]]\nexpr = "month(ts) = 2"'))
    with pytest.raises(RowsiftError, match="Set timezone on the column"):
        View.of(open_session(source, rules=RULES).evaluate(), "kept").filtered("month(ts) = 2")
