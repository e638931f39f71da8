"""What SQLite and PostgreSQL both do."""

from datetime import date

import polars as pl
import pytest

from rowsift.errors import RowsiftError
from tests.sinks.support import DECIMAL, column, people, table


def test_an_existing_table_is_left_alone(database):
    database.load(people((1, "a")))
    with pytest.raises(RowsiftError, match="--if-exists"):
        database.load(people((2, "b")))
    assert database.rows() == [(1, "a")]


@pytest.mark.parametrize(
    "change", ["id = NULL", "id = 1", "id = id - 1", "price = 0.06", "price = 10", "day = '2019-12-31'"]
)
def test_a_new_table_has_the_constraints(database, change):
    database.load(
        table(
            column("id", [1, 2], required=True, minimum="1"),
            column("price", ["0.07", "9.99"], DECIMAL, minimum="0.07", maximum="9.99"),
            column("day", [date(2020, 1, 1), None], minimum="2020-01-01"),
            column(
                "at", ["2019-12-31T23:00:00-02:00", None], pl.Datetime("us", "UTC"), minimum="2020-01-01T00:00:00+00:00"
            ),
            keys=(("id",),),
        )
    )
    with pytest.raises(Exception, match="constraint"):
        database.execute(f"UPDATE t SET {change}")


def test_replace_follows_the_profile_for_a_table_of_our_own(database):
    database.load(people((1, "a")))
    database.load(table(column("id", ["x"]), column("age", [7], minimum="0")), "replace")
    database.load(people((1, "a")), "replace")
    assert database.load(people(), "replace") == []
    assert database.rows() == []


def test_replace_rebuilds_a_bare_table_that_lacks_columns(database):
    database.execute("CREATE TABLE t (x int)")
    database.load(people((1, "a")), "replace")
    assert database.rows() == [(1, "a")]


@pytest.mark.parametrize("addition", ["CREATE INDEX mine ON t (name)", "ALTER TABLE t ADD extra int"])
def test_replace_keeps_what_the_user_added(database, addition):
    database.load(people((1, "a")))
    database.execute(addition)
    assert "definition was kept" in database.load(people((2, "b")), "replace")[0]
    assert database.rows("SELECT id, name FROM t") == [(2, "b")]
    with pytest.raises(Exception, match=r"exists|duplicate"):
        database.execute(addition)


def test_replace_never_changes_another_table(database):
    database.execute("CREATE TABLE t (id int PRIMARY KEY, name text)")
    database.execute("CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE)")
    database.load(people((1, "a")), "append")
    database.execute("INSERT INTO child VALUES (1)")
    with pytest.raises(RowsiftError, match="upsert"):
        database.load(people((2, "b")), "replace")
    assert database.rows() == [(1, "a")]
    assert database.rows("SELECT * FROM child") == [(1,)]


def test_columns_are_matched_loosely_and_defaults_apply(database):
    database.execute("CREATE TABLE t (first_name text, city text NOT NULL DEFAULT 'Nice')")
    database.load(table(column("First Name", ["Ada"])), "append")
    assert database.rows() == [("Ada", "Nice")]


@pytest.mark.parametrize(
    ("names", "message"),
    [(["id", "nane"], 'nearest is "name"'), (["name"], 'no "id"'), (["id", "name", "NAME"], "no one column")],
)
def test_columns_that_do_not_match_fail_early(database, names, message):
    database.execute("CREATE TABLE t (id int NOT NULL, name text)")
    with (
        pytest.raises(RowsiftError, match=message),
        database.open(table(*(column(name, [1]) for name in names)), "append"),
    ):
        pass


def test_upsert_updates_only_the_loaded_columns(database):
    database.execute("CREATE TABLE t (id int UNIQUE, name text, city text)")
    database.execute("INSERT INTO t VALUES (1, 'old', 'Nice')")
    rows = table(column("name", ["new", "b", "c"]), column("id", [1, 2, None]), keys=(("name",), ("id",)))
    assert "1 row had an empty key" in database.load(rows, "upsert", size=2)[0]
    assert database.rows("SELECT * FROM t ORDER BY name") == [(2, "b", None), (None, "c", None), (1, "new", "Nice")]


def test_upsert_needs_a_key_on_both_sides(database):
    database.execute("CREATE TABLE t (id int, name text)")
    with pytest.raises(RowsiftError, match="profile has none"):
        database.load(table(column("id", [1])), "upsert")
    with pytest.raises(RowsiftError, match="unique constraint"):
        database.load(people((1, "a")), "upsert")


@pytest.mark.parametrize("mode", ["append", "replace", "upsert"])
def test_a_refused_row_is_named_and_undoes_the_load(database, mode):
    database.execute("CREATE TABLE t (id int UNIQUE, name text, CONSTRAINT no_luck CHECK (id NOT IN (313, 350)))")
    database.execute("INSERT INTO t VALUES (1000, 'old')")
    with pytest.raises(RowsiftError, match=r"in\.csv line 315: .*no_luck"):
        database.load(people(*((number, "new") for number in range(500))), mode, size=200)
    assert database.rows() == [(1000, "old")]


def test_a_broken_reference_is_named(database):
    database.execute("CREATE TABLE parent (id int PRIMARY KEY)")
    database.execute("INSERT INTO parent VALUES (1)")
    database.execute("CREATE TABLE t (id int REFERENCES parent, name text)")
    with pytest.raises(RowsiftError, match=r"(?i)line 3: .*foreign key"):
        database.load(people((1, "a"), (2, "b"), (1, "c")), "append")


@pytest.mark.parametrize("mode", ["append", "replace", "upsert"])
def test_an_interrupt_keeps_the_old_rows(database, mode):
    database.load(people((1, "old")))
    rows = people((2, "new"))
    with pytest.raises(KeyboardInterrupt), database.open(rows, mode) as sink:
        sink.write(next(rows.batches()))
        sink.finish()
        raise KeyboardInterrupt
    assert database.rows() == [(1, "old")]


def test_a_second_run_waits_only_so_long(database, monkeypatch):
    monkeypatch.setattr("rowsift.sinks.tables.LOCK_WAIT_SECONDS", 0.05)
    with database.open(people()), pytest.raises(RowsiftError, match=r"lock.*run again"):
        database.load(people((1, "a")))


def test_a_tables_name_is_only_a_name(database):
    name = "x\"; DROP TABLE other; --'%s{0}\\"
    for mode in ("fail", "replace", "upsert"):
        database.load(people((1, mode)), mode, table=name)
    assert database.rows('SELECT * FROM "{}"'.format(name.replace('"', '""'))) == [(1, "upsert")]
