import sqlite3

import pytest

from rowsift.errors import RowsiftError
from tests.sinks.support import DECIMAL, column, export, table

LONG = "12345678901234567.89"


def test_columns_are_typed(sqlite):
    sqlite.load(table(column("a", [1]), column("b", ["20.00"], DECIMAL), column("c", ["007"]), column("d", [True])))
    assert sqlite.rows("SELECT type FROM pragma_table_info('t')") == [("INTEGER",), ("REAL",), ("TEXT",), ("INTEGER",)]
    assert sqlite.rows() == [(1, 20.0, "007", 1)]


def test_a_late_long_decimal_is_exact_text_and_still_checked(sqlite):
    notes = sqlite.load(table(column("a", ["1.5", LONG, "2.50"], DECIMAL, minimum="0", maximum=LONG)), size=1)
    assert sqlite.rows("SELECT * FROM t") == [(1.5,), (LONG,), (2.5,)]
    assert "exact text" in notes[0]
    with pytest.raises(sqlite3.IntegrityError):
        sqlite.execute(f"INSERT INTO t VALUES ('-{LONG}')")


@pytest.mark.parametrize(
    ("declared", "value", "dtype"),
    [
        ("INTEGER", "007", None),
        ("NUMERIC", "1e3", None),
        ("DATE", " 12", None),
        ("REAL", "1.50", None),
        ("REAL", 2**53 + 1, None),
        ("DECIMAL(20,2)", LONG, DECIMAL),
    ],
)
def test_affinity_never_changes_a_value(sqlite, declared, value, dtype):
    sqlite.execute(f"CREATE TABLE t (a {declared})")
    with pytest.raises(RowsiftError, match=r'column "a" of in\.csv line 3'):
        sqlite.load(table(column("a", [None, value], dtype)), "append")


def test_values_that_affinity_keeps_go_in(sqlite):
    sqlite.execute("CREATE TABLE t (a INTEGER, b VARCHAR(9), c TEXT)")
    sqlite.load(
        table(column("a", ["7", "n/a"]), column("b", ["20.00", LONG], DECIMAL), column("c", [0.1 + 0.2, None])),
        "append",
    )
    assert sqlite.rows() == [(7, "20.00", "0.30000000000000004"), ("n/a", LONG, None)]


def test_a_null_is_not_given_a_number(sqlite):
    sqlite.execute("CREATE TABLE t (id INTEGER PRIMARY KEY NOT NULL, name TEXT)")
    with pytest.raises(RowsiftError, match=r"line 3.*make up a number"):
        sqlite.load(table(column("id", [1, None])), "append")
    sqlite.load(table(column("name", ["a"])), "append")
    assert sqlite.rows() == [(1, "a")]


@pytest.mark.parametrize("policy", ["IGNORE", "REPLACE", "ROLLBACK"])
def test_a_conflict_clause_loses_no_row(sqlite, policy):
    sqlite.execute(f"CREATE TABLE t (a INT UNIQUE ON CONFLICT {policy})")
    with pytest.raises(RowsiftError, match=r"line 3: UNIQUE constraint failed: t\.a"):
        sqlite.load(table(column("a", [1, 1, 2])), "append")


@pytest.mark.parametrize(("action", "message"), [("IGNORE", "line 3.*discarded"), ("ROLLBACK, 'no twos'", "no twos")])
def test_a_trigger_loses_no_row(sqlite, action, message):
    sqlite.execute("CREATE TABLE t (a INT)")
    sqlite.execute(f"CREATE TRIGGER picky BEFORE INSERT ON t WHEN new.a = 2 BEGIN SELECT RAISE({action}); END")
    with pytest.raises(RowsiftError, match=message):
        sqlite.load(table(column("a", [1, 2, 3])), "append")
    assert sqlite.rows() == []


def test_a_broken_deferred_reference_shows_before_the_commit(sqlite):
    sqlite.execute("CREATE TABLE t (id INT PRIMARY KEY, boss INT REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
    rows = table(column("id", [1]), column("boss", [2]))
    with sqlite.open(rows, "append") as sink, pytest.raises(RowsiftError, match="FOREIGN KEY"):
        sink.write(next(rows.batches()))
        sink.finish()


def test_a_view_is_not_replaced(sqlite):
    sqlite.execute("CREATE VIEW t AS SELECT 1 AS a")
    with pytest.raises(RowsiftError, match="view"):
        sqlite.load(table(column("a", [1])), "replace")


def test_names_that_differ_only_in_case_are_refused(tmp_path):
    with pytest.raises(RowsiftError, match='"a", "A"'):
        export(tmp_path / "out.db", table(column("a", [1]), column("A", [1])))
    assert list(tmp_path.iterdir()) == []


def test_a_file_of_another_kind_is_left_alone(tmp_path):
    path = tmp_path / "what? #1%41.db"
    path.write_text("not a database, but precious" * 9)
    with pytest.raises(RowsiftError, match="not a database"):
        export(path, table(column("a", [1])), if_exists="replace")
    assert path.read_text().endswith("precious")


def test_an_upsert_never_merges_rows_by_the_tables_collation(sqlite):
    sqlite.execute("CREATE TABLE t (id TEXT COLLATE NOCASE UNIQUE, v INT)")
    sqlite.execute("INSERT INTO t VALUES ('b', 0)")
    with pytest.raises(RowsiftError, match=r"line 4: .*same key"):
        sqlite.load(table(column("id", ["A", "B", "a"]), column("v", [1, 2, 3]), keys=(("id",),)), "upsert")
    sqlite.load(table(column("id", ["A", "B"]), column("v", [1, 2]), keys=(("id",),)), "upsert")
    assert sorted(sqlite.rows()) == [("A", 1), ("b", 2)]
