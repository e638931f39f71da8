"""PostgreSQL, by COPY."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from rowsift.batches import Batch, finer_than_microseconds
from rowsift.errors import RowsiftError
from rowsift.sinks import postgres_schema, tables
from rowsift.sinks.base import kept_rows, refuse_values
from rowsift.sinks.postgres_connection import connect
from rowsift.sinks.postgres_types import PostgresColumn, own_type
from rowsift.sinks.tables import ExistingTable, RefusedError, TableSink, identifier, literal
from rowsift.wording import listed, printable, quoted

_MAX_NAME_BYTES = 63
# The classes of SQLSTATE that blame a row: cardinality, data, integrity, a view's check, size, a trigger's RAISE.
_REFUSALS = ("21", "22", "23", "44", "54", "P0")
_NO_SUCH_KEY = "42P10"
_REMEDIES = {
    "55P03": "Another session is using the table: run again when it has finished.",
    "42501": "Ask the database's owner for the privilege.",
    "3F000": "Create the schema first, or give a --table with no dot.",
    "53100": "Free some space on the server.",
}
_INCOMING = "pg_temp.rowsift_incoming"


class PostgresSink(TableSink[PostgresColumn]):
    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except RefusedError as refusal:
            raise self._failure(refusal) from None

    @contextmanager
    def _classifying_errors(self, if_lost: str = "Nothing was loaded: run again.") -> Iterator[None]:
        try:
            yield
        except self._connection.Error as error:
            if self._connection.closed:
                raise self._failure("the connection was lost", if_lost) from None
            state = error.sqlstate or ""
            message = error.diag.message_primary or str(error)
            if state.startswith((*_REFUSALS, _NO_SUCH_KEY)):
                raise RefusedError(printable(message)) from None
            raise self._failure(message, _REMEDIES.get(state, "Nothing was loaded.")) from None

    def _run(self, sql: str) -> list[tuple[Any, ...]]:
        with self._classifying_errors():
            cursor = self._connection.execute(sql.encode())
            return cursor.fetchall() if cursor.description else []

    def _begin(self) -> ExistingTable[PostgresColumn] | None:
        self._connection = connect(self.destination)
        self._resources.callback(self._connection.close)  # Which rolls back.
        self._run(f"SET LOCAL lock_timeout = {tables.LOCK_WAIT_SECONDS * 1000:.0f}")
        self._run("SET LOCAL standard_conforming_strings = on")
        self._schema, self._name = self._resolve(self.destination.table)
        self._table = self._target = f"{self._schema}.{self._name}"
        self._run(f"SELECT pg_advisory_xact_lock(hashtext({literal(self._table)}))")
        self._old_table = postgres_schema.describe(self._run, self._table)
        return self._old_table

    def _resolve(self, table: str) -> tuple[str, str]:
        """The schema and the name, as SQL. A name that is not found as written is also tried in lower case."""
        schema, _, name = table.partition(".")
        prefix = f"{identifier(schema)}." if schema and name else ""
        if not prefix:
            schema, name = "", table
        for spelling in (self._whole(name), name.lower()):
            if found := self._run(
                "SELECT nspname::text FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
                f"WHERE pg_class.oid = to_regclass({literal(prefix + identifier(spelling))})"
            ):
                return identifier(found[0][0]), identifier(spelling)
        return identifier(schema or self._run("SELECT current_schema()::text")[0][0] or "public"), identifier(name)

    def _whole(self, name: str) -> str:
        if not 0 < len(name.encode()) <= _MAX_NAME_BYTES:
            raise self._failure(f"a name has 1 to {_MAX_NAME_BYTES} bytes, unlike {quoted(name)}", "Rename it.")
        return name

    def _create(self) -> None:
        for field in self.fields:
            self._whole(field.name)
        # Under another name until the end, so that readers of the old table do not wait for the whole load.
        self._target = f"{self._schema}.rowsift_{os.urandom(8).hex()}"
        postgres_schema.create_table(self._run, self._target, self.layout)

    def _compare_types(self) -> None:
        for field, column in zip(self.fields, self.columns, strict=True):
            if not column.takes(field):
                raise RowsiftError(
                    f"Column {quoted(column.name)} of {self.shown} is {printable(column.declared)}, "
                    f"which cannot hold values of type {own_type(field)} unchanged",
                    "Change its type or timezone in the profile, or alter the table.",
                )

    def _empty(self) -> None:
        if others := postgres_schema.cascades_to(self._run, self._table):
            raise self._failure(f"deleting its rows would also change {listed(others)}", "Use --if-exists upsert.")
        # Unlike TRUNCATE, this lets readers see the old rows until the commit.
        self._run(f"DELETE FROM {self._table}")

    def _choose_key(self) -> None:
        names = ", ".join(self._names_sql())
        self._run(f"CREATE TEMP TABLE {_INCOMING} ON COMMIT DROP AS SELECT {names} FROM {self._table} WITH NO DATA")
        super()._choose_key()

    def _prepare(self, batch: Batch) -> list[pl.Series]:
        prepared = kept_rows(batch).get_columns()
        for position, field in enumerate(self.fields):
            if field.dtype == pl.Time and (not self.columns or self.columns[position].kind == own_type(field)):
                too_fine = finer_than_microseconds(batch.values(position))
                why = "a PostgreSQL time has six decimal places"
                refuse_values(
                    self.layout, batch, position, too_fine, why, "Load the column as text, or cut it with replace."
                )
        for position, column in enumerate(self.columns):
            field, text = self.fields[position], prepared[position].cast(pl.String)
            if (changed := column.would_change(field, text)) is not None:
                why = f"it does not fit the {printable(column.declared)} column of {self.shown} exactly"
                refuse_values(self.layout, batch, position, changed, why, "Add a rule for it, or alter the table.")
            prepared[position] = column.spelled(field, text)
        return prepared

    def _write(self, batch: Batch) -> None:
        try:
            super()._write(batch)
        except RowsiftError:
            # The server's own words for a NUL name no column. Looking only now costs a good load nothing.
            for position in range(len(self.fields)):
                has_nul = batch.text(position).str.contains("\0", literal=True)
                refuse_values(
                    self.layout, batch, position, has_nul, "PostgreSQL cannot hold a NUL", "Remove it with replace."
                )
            raise

    def _insert(self, frame: pl.DataFrame) -> int:
        names = ", ".join(self._names_sql())
        if not self._upsert_key:
            return self._copy(f"{self._target} ({names})", frame)
        self._copy(_INCOMING, frame)
        upsert = (
            f"INSERT INTO {self._table} ({names}) OVERRIDING SYSTEM VALUE TABLE {_INCOMING} {self._on_conflict_sql()}"
        )
        with self._classifying_errors():
            count = self._connection.execute(upsert.encode()).rowcount
        self._run(f"TRUNCATE {_INCOMING}")
        return count

    def _copy(self, target: str, frame: pl.DataFrame) -> int:
        buffer = io.BytesIO()
        # Alone on a line, an unquoted \. would end the data.
        frame.write_csv(buffer, include_header=False, quote_style="non_numeric" if frame.width == 1 else "necessary")
        with self._classifying_errors(), self._connection.cursor() as cursor:
            with cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv)".encode()) as copy:
                copy.write(buffer.getbuffer())
            return cursor.rowcount

    def _finish(self) -> None:
        super()._finish()
        self._run("SET CONSTRAINTS ALL IMMEDIATE")
        for column in self.columns:
            postgres_schema.advance_sequence(self._run, self._table, column.name)
        if not self.columns:
            if self._old_table is not None:
                self._drop_old_table()
            self._run(f"ALTER TABLE {self._target} RENAME TO {self._name}")
            postgres_schema.constrain(self._run, self._table, self.layout)

    def _drop_old_table(self) -> None:
        self._run(f"LOCK TABLE {self._table}")
        if postgres_schema.describe(self._run, self._table) != self._old_table:
            raise self._failure("it was altered during the load", "Run again.")
        self._run(f"DROP TABLE {self._table}")

    def _commit(self) -> None:
        with self._classifying_errors("It happened during the commit: see whether the table has the new rows."):
            self._connection.commit()
