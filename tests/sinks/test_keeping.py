"""A load erases nothing that it was not asked to replace."""

import sqlite3
from contextlib import closing

import pytest

import rowsift
from rowsift.errors import RowsiftError
from tests.sinks.support import column, people, table
from tests.support import profile, write

CONTACTS = """columns.id = { type = "integer", unique = true }
columns.phone.may_be_absent = true
columns.tier = { may_be_absent = true, default = "basic" }
columns.area.derive = "coalesce(left(phone, 3), 'none')"
columns.label.derive = "city || phone"
"""


def upsert(database, rules, *texts):
    sources = [write(f"{number}.csv", text) for number, text in enumerate(texts)]
    rowsift.run(sources, profile(rules), database.target, table="t", if_exists="upsert")


def test_an_upsert_leaves_alone_what_each_source_lacks(database):
    upsert(database, CONTACTS, "id,city,phone,tier\n1,Lyon,555-01,gold\n2,Nice,555-02,gold\n")
    upsert(database, CONTACTS, "id,city\n1,Graz\n3,Bern\n", "id,city,phone,tier\n2,Oslo,,silver\n")
    assert database.rows("SELECT id, city, phone, tier, area, label FROM t ORDER BY id") == [
        (1, "Graz", "555-01", "gold", "555", "Lyon555-01"),
        (2, "Oslo", None, "silver", "none", None),
        (3, "Bern", None, "basic", "none", None),
    ]


def test_a_new_row_gets_the_tables_default_for_what_the_source_lacks(database):
    database.execute("CREATE TABLE t (id int UNIQUE, phone text NOT NULL DEFAULT 'unknown')")
    database.execute("INSERT INTO t VALUES (1, '555')")
    upsert(
        database, 'columns.id = { type = "integer", unique = true }\ncolumns.phone.may_be_absent = true', "id\n1\n2\n"
    )
    assert database.rows() == [(1, "555"), (2, "unknown")]


def test_replace_never_gives_a_child_another_parent(database):
    database.execute("CREATE TABLE t (id integer PRIMARY KEY DEFAULT 1, name text)")
    database.execute("CREATE TABLE notes (person int REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
    database.load(table(column("name", ["Bob"])), "replace")
    database.execute("INSERT INTO notes VALUES (1)")
    with pytest.raises(RowsiftError, match=r'notes.* refers to its rows by "id"'):
        database.load(table(column("name", ["Ada"])), "replace")
    database.load(people((1, "Robert")), "replace")
    assert database.rows() == [(1, "Robert")]


def test_an_upsert_never_empties_a_childs_link(database):
    database.execute("CREATE TABLE t (id int PRIMARY KEY, name text UNIQUE)")
    database.execute("CREATE TABLE notes (name text REFERENCES t (name) ON UPDATE SET NULL)")
    with pytest.raises(RowsiftError, match="lose their link"):
        database.load(people((1, "Ada")), "upsert")


def test_mending_one_orphan_does_not_excuse_making_another(sqlite):
    sqlite.execute("CREATE TABLE t (id int PRIMARY KEY, name text)")
    sqlite.execute("CREATE TABLE notes (person int REFERENCES t)")
    sqlite.execute("INSERT INTO t VALUES (1, 'Ada')")
    sqlite.execute("INSERT INTO notes VALUES (1), (2)")
    with pytest.raises(RowsiftError, match="FOREIGN KEY"):
        sqlite.load(people((2, "Bob")), "replace")


def test_replace_stops_if_a_trigger_keeps_old_rows(tmp_path):
    with closing(sqlite3.connect(tmp_path / "out.db")) as database:
        database.executescript("""CREATE TABLE t (id int); INSERT INTO t VALUES (1);
            CREATE TRIGGER keep BEFORE DELETE ON t BEGIN SELECT RAISE(IGNORE); END""")
    with pytest.raises(RowsiftError, match="keeps some of its old rows"):
        rowsift.run(write("in.csv", "id\n1\n"), None, "out.db", table="t", if_exists="replace")


def test_replace_keeps_the_rows_of_an_inheriting_table(postgres):
    postgres.load(people((1, "old")))
    postgres.execute("CREATE TABLE archive () INHERITS (t); INSERT INTO archive VALUES (9, 'precious')")
    postgres.load(people((2, "new")), "replace")
    assert postgres.rows() == [(2, "new"), (9, "precious")]


def test_replace_takes_in_partitions_but_not_what_refers_to_them(postgres):
    postgres.execute("""CREATE TABLE t (id int PRIMARY KEY, name text) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (100); INSERT INTO t VALUES (9, 'old')""")
    postgres.load(people((1, "new")), "replace")
    postgres.execute("CREATE TABLE notes (id int REFERENCES low ON DELETE CASCADE); INSERT INTO notes VALUES (1)")
    with pytest.raises(RowsiftError, match="also change notes"):
        postgres.load(people((2, "newer")), "replace")
    assert postgres.rows() == [(1, "new")]


def test_replacing_a_partition_keeps_what_refers_to_its_parent(postgres):
    postgres.execute("""CREATE TABLE everyone (id int PRIMARY KEY, name text) PARTITION BY RANGE (id);
        CREATE TABLE t PARTITION OF everyone FOR VALUES FROM (0) TO (100);
        CREATE TABLE notes (id int REFERENCES everyone ON DELETE SET NULL)""")
    with pytest.raises(RowsiftError, match="also change notes"):
        postgres.load(people((1, "new")), "replace")


def test_an_empty_key_overwrites_no_row(postgres):
    postgres.execute("CREATE TABLE t (id int UNIQUE NULLS NOT DISTINCT, name text)")
    postgres.load(people((1, "a"), (None, "precious")), "upsert")
    with pytest.raises(RowsiftError, match=r"line 3: duplicate key"):
        postgres.load(people((1, "b"), (None, "other")), "upsert")
    assert postgres.rows() == [(1, "a"), (None, "precious")]


def test_an_upsert_never_merges_rows_that_the_table_takes_for_one(postgres):
    postgres.execute("CREATE TABLE t (id numeric UNIQUE, v int)")
    rows = table(column("id", ["1.0", "2", "1.00"]), column("v", [1, 2, 3]), keys=(("id",),))
    with pytest.raises(RowsiftError, match=r"line 4: .*same key"):
        postgres.load(rows, "upsert", size=2)


def test_a_view_takes_rows_but_is_not_replaced(postgres):
    postgres.execute("CREATE TABLE base (id serial PRIMARY KEY, name text); CREATE VIEW t AS TABLE base")
    postgres.load(people((1, "a")), "append")
    postgres.load(people((1, "b"), (2, "c")), "upsert")
    with pytest.raises(RowsiftError, match="is a view"):
        postgres.load(people((3, "d")), "replace")
    assert postgres.rows() == [(1, "b"), (2, "c")]


@pytest.fixture
def as_loader(postgres, monkeypatch):
    """The load runs as a role that policies bind, unlike the superuser."""
    postgres.execute("CREATE ROLE loader; GRANT USAGE ON SCHEMA public TO loader")
    monkeypatch.setenv("PGOPTIONS", "-c role=loader")
    yield postgres
    postgres.execute("DROP OWNED BY loader; DROP ROLE loader")


def test_row_level_security_is_obeyed(as_loader):
    as_loader.execute("""CREATE TABLE t (id int PRIMARY KEY, name text); INSERT INTO t VALUES (100, 'hidden');
        GRANT INSERT ON t TO loader; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
        CREATE POLICY adding ON t FOR INSERT WITH CHECK (id < 100);
        CREATE POLICY seeing ON t FOR SELECT USING (id < 100)""")
    as_loader.load(people((1, "a")), "append")
    with pytest.raises(RowsiftError, match="row-level security"):
        as_loader.load(people((101, "b")), "append")
    as_loader.execute("GRANT ALL ON t TO loader")
    with pytest.raises(RowsiftError, match="keeps some of its old rows"):
        as_loader.load(people((2, "b")), "replace")
    as_loader.execute("CREATE POLICY deleting ON t FOR DELETE USING (id < 100)")
    as_loader.load(people((2, "b")), "replace")
    assert as_loader.rows() == [(2, "b"), (100, "hidden")]
