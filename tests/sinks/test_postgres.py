import sys
from datetime import date, datetime, time

import polars as pl
import pytest

from rowsift.errors import RowsiftError
from tests.postgres import PASSWORD
from tests.sinks.support import DECIMAL, column, export, table

ZONED = pl.Datetime("us", "UTC")
ROWS = table(column("a", [1]))


@pytest.mark.parametrize(
    ("declared", "dtype", "fits", "does_not"),
    [
        ("numeric(5,2)", DECIMAL, "-999.990", "1.999"),
        ("numeric(5,2)", None, 999, 1000),
        ("numeric(2,2)", None, 0.25, 0.125),
        ("price", DECIMAL, "1.5", "1.55"),
        ("varchar(3)", None, "ééé", "abc "),
        ("smallint", None, -32768, 32768),
        ("integer", DECIMAL, "20.00", "20.50"),
        ("integer", None, "7", "007"),
        ("real", DECIMAL, "0.1", "16777217"),
        ("double precision", None, 10**15 - 1, 2**53 + 1),
        ("timestamp(0)", None, datetime(2026, 1, 1), datetime(2026, 1, 1, 0, 0, 0, 500_000)),
        ("time(1)", None, time(1, 2, 3, 500_000), time(1, 2, 3, 550_000)),
        ("date", None, "2026-04-03", "03/04/2026"),
        ("timestamp", None, "2026-04-03 08:00:00", "2026-04-03T08:00:00+02:00"),
        ("text", None, "a", "a\0b"),
    ],
)
def test_the_server_never_rounds_or_cuts(postgres, declared, dtype, fits, does_not):
    postgres.execute(f"CREATE DOMAIN price AS numeric(4,1); CREATE TABLE t (a {declared})")
    postgres.load(table(column("a", [fits], dtype)), "append")
    with pytest.raises(RowsiftError, match=r'column "a" of in\.csv line 3'):
        postgres.load(table(column("a", [fits, does_not], dtype)), "append")
    assert len(postgres.rows()) == 1


@pytest.mark.parametrize(
    ("declared", "dtype"),
    [
        ("date", pl.Datetime("us")),
        ("timestamp", ZONED),
        ("timestamptz", pl.Datetime("us")),
        ("money", DECIMAL),
        ("varchar(2)[]", pl.String()),
    ],
)
def test_types_are_compared_first(postgres, declared, dtype):
    postgres.execute(f"CREATE TABLE t (a {declared})")
    with pytest.raises(RowsiftError, match="cannot hold"), postgres.open(table(column("a", [], dtype)), "append"):
        pass


def test_a_lone_column_keeps_nulls_and_the_end_marker(postgres):
    values = ["\\.", None, "", "a\n\\.\nb"]
    postgres.load(table(column("a", values)))
    assert postgres.rows("SELECT * FROM t") == [(value,) for value in values]


@pytest.mark.parametrize("key", ["serial", "int GENERATED ALWAYS AS IDENTITY"])
def test_a_serial_key_goes_on_after_loaded_ids(postgres, key):
    postgres.execute(f"CREATE TABLE t (id {key} PRIMARY KEY, day date)")
    postgres.load(table(column("id", [7]), keys=(("id",),)), "upsert")
    postgres.load(table(column("day", [date(2026, 1, 1)])), "append")
    assert postgres.rows("SELECT id FROM t") == [(7,), (8,)]


@pytest.mark.parametrize(
    "addition",
    [
        "CREATE VIEW v AS TABLE t",
        "GRANT SELECT ON t TO PUBLIC",
        "ALTER TABLE t ALTER a SET NOT NULL",
        "COMMENT ON TABLE t IS 'mine'",
    ],
)
def test_replace_keeps_a_table_that_others_rely_on(postgres, addition):
    postgres.load(ROWS)
    postgres.execute(addition)
    identity = postgres.rows("SELECT 't'::regclass::oid")
    postgres.load(table(column("a", [2])), "replace")
    assert postgres.rows() == [(2,)]
    assert postgres.rows("SELECT 't'::regclass::oid") == identity


def test_readers_see_the_old_rows_during_a_replace(postgres):
    postgres.load(ROWS)
    postgres.execute("SET lock_timeout = 1000")
    with postgres.open(ROWS, "replace") as sink:
        sink.write(next(table(column("a", [2])).batches()))
        assert postgres.rows() == [(1,)]
        sink.commit()
    assert postgres.rows() == [(2,)]


def test_a_table_can_be_in_a_schema(postgres):
    postgres.execute("DROP SCHEMA IF EXISTS sales CASCADE; CREATE SCHEMA sales")
    postgres.load(ROWS, table="sales.orders")
    postgres.load(ROWS, "append", table="SALES.Orders")
    assert postgres.rows("TABLE sales.orders") == [(1,), (1,)]
    with pytest.raises(RowsiftError, match="Create the schema"):
        postgres.load(ROWS, table="missing.orders")


def test_long_names_are_not_cut(postgres):
    with pytest.raises(RowsiftError, match="63 bytes"):
        postgres.load(table(column("é" * 32, [1])))
    with pytest.raises(RowsiftError, match="63 bytes"):
        postgres.load(ROWS, table="t" * 64)


def test_a_lost_connection_keeps_the_old_rows(postgres):
    postgres.load(ROWS)
    with pytest.raises(RowsiftError, match="connection was lost"), postgres.open(ROWS, "replace") as sink:
        sink.write(next(ROWS.batches()))
        postgres.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'rowsift'")
        sink.write(next(ROWS.batches()))
        sink.commit()
    assert postgres.rows() == [(1,)]


@pytest.mark.parametrize("password", ["hunter2", "hunter2%zz", "hunter2 x"])
def test_a_wrong_password_is_not_shown(postgres, password):
    with pytest.raises(RowsiftError, match="password") as raised:
        export(postgres.target.replace(PASSWORD, password), ROWS)
    assert "hunter2" not in str(raised.value)


def test_the_password_can_come_from_the_environment(postgres, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    export(postgres.target.replace(f":{PASSWORD}", ""), ROWS, table="t")
    assert postgres.rows() == [(1,)]


def test_a_starting_server_is_waited_for_but_not_for_ever(postgres, monkeypatch):
    import psycopg

    connect = psycopg.connect
    refusals = [1, 2, 3]

    def starting(*arguments, **options):
        if refusals:
            refusals.pop()
            raise psycopg.OperationalError("the database system is starting up")
        return connect(*arguments, **options)

    monkeypatch.setattr(psycopg, "connect", starting)
    monkeypatch.setattr("rowsift.sinks.postgres_connection._is_up", lambda _: False)
    monkeypatch.setattr("time.sleep", lambda _: None)
    postgres.load(ROWS)
    refusals.append(1)
    monkeypatch.setattr("rowsift.sinks.postgres_connection.START_WAIT_SECONDS", -1)
    with pytest.raises(RowsiftError, match=r"starting up.*server is running"):
        postgres.load(ROWS)


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(RowsiftError, match=r"\[postgres\]"):
        export("postgresql://host.invalid/db", ROWS)


def test_a_time_finer_than_a_microsecond_is_never_rounded(postgres):
    rows = table(column("a", [1000, 86_399_999_999_900], pl.Time()))
    refusal = r'"23:59:59.999999900" from column "a" of in\.csv line 3'
    with pytest.raises(RowsiftError, match=refusal):
        postgres.load(rows)
    postgres.execute("CREATE TABLE t (a time)")
    with pytest.raises(RowsiftError, match=refusal):
        postgres.load(rows, "append")
    postgres.execute("ALTER TABLE t ALTER a TYPE text")
    postgres.load(rows, "append")
    assert postgres.rows() == [("00:00:00.000001",), ("23:59:59.999999900",)]
