"""Loading a PostgreSQL table, by COPY."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from rowsift.batches import Batch, finer_than_microseconds
from rowsift.errors import RowsiftError
from rowsift.series import positional
from rowsift.sinks import postgres_schema, tables
from rowsift.sinks.base import kept_rows, refuse_values
from rowsift.sinks.postgres_connection import connect
from rowsift.sinks.postgres_types import PostgresColumn, own_type
from rowsift.sinks.tables import ExistingTable, Insertion, Reference, RefusedError, TableSink, identifier, literal
from rowsift.wording import printable, quoted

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
_KEYS_SO_FAR = "pg_temp.rowsift_keys"


class PostgresSink(TableSink[PostgresColumn]):
    _is_staged = False
    """Rows go by way of a temporary table, since COPY cannot upsert, fill a view or obey row-level security."""
    _tracks_keys = False

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except RefusedError as refusal:
            raise self._failure(refusal) from None

    @contextmanager
    def _classifying_errors(self, if_lost: str = "Nothing was loaded: run again.") -> Iterator[None]:
        """Turn the driver's error into a RefusedError if a row may be to blame, and else into a RowsiftError."""
        try:
            yield
        except self._connection.Error as error:
            if self._connection.closed:
                raise self._failure("the connection was lost", if_lost) from None
            state = str(error.sqlstate)
            message = error.diag.message_primary if error.diag.message_primary else str(error)
            if state.startswith((*_REFUSALS, _NO_SUCH_KEY)):
                raise RefusedError(printable(message)) from None
            raise self._failure(message, _REMEDIES.get(state, "Nothing was loaded.")) from None

    def _run(self, sql: str) -> list[tuple[Any, ...]]:
        with self._classifying_errors():
            cursor = self._connection.execute(sql.encode())
            return cursor.fetchall() if cursor.description else []

    def _count_changes(self, sql: str) -> int:
        with self._classifying_errors():
            return self._connection.execute(sql.encode()).rowcount

    def _begin(self) -> ExistingTable[PostgresColumn] | None:
        self._connection = connect(self.destination)
        self._resources.callback(self._connection.close)  # Which rolls back.
        self._run(f"SET LOCAL lock_timeout = {tables.LOCK_WAIT_SECONDS * 1000:.0f}")
        self._run("SET LOCAL standard_conforming_strings = on")
        self._schema, self._name = self._find_table()
        self._table = f"{self._schema}.{self._name}"
        self._loading_into = self._table
        self._run(f"SELECT pg_advisory_xact_lock(hashtext({literal(self._table)}))")
        self._old_table = postgres_schema.describe(self._run, self._table)
        return self._old_table

    def _find_table(self) -> tuple[str, str]:
        """The schema and the name, as SQL. Each is also tried in lower case if it is not found as written."""
        schema, _, name = self.destination.table.partition(".")
        if schema and name:
            self._check_name(schema)
            schema = postgres_schema.find_schema(self._run, schema)
            prefix = f"{identifier(schema)}."
        else:
            name = self.destination.table
            schema = postgres_schema.default_schema(self._run)
            prefix = ""
        self._check_name(name)
        for spelling in (name, name.lower()):
            found_in = postgres_schema.schema_of(self._run, prefix + identifier(spelling))
            if found_in is not None:
                return identifier(found_in), identifier(spelling)
        return identifier(schema), identifier(name)

    def _check_name(self, name: str) -> None:
        """Raise for a name that the server would cut."""
        if not 0 < len(name.encode()) <= _MAX_NAME_BYTES:
            raise self._failure(f"a name has 1 to {_MAX_NAME_BYTES} bytes, unlike {quoted(name)}", "Rename it.")

    def _references(self) -> list[Reference]:
        return postgres_schema.references_to(self._run, self._table)

    def _create(self) -> None:
        for field in self.fields:
            self._check_name(field.name)
        # Under another name until the end, so that readers of the old table do not wait for the whole load.
        self._loading_into = f"{self._schema}.rowsift_{os.urandom(8).hex()}"
        postgres_schema.create_table(self._run, self._loading_into, self.output_schema)

    def _on_columns_matched(self) -> None:
        for field, column in zip(self.fields, self.columns, strict=True):
            if not column.takes(field):
                raise RowsiftError(
                    f"Column {quoted(column.name)} of {self.shown} is {printable(column.declared)}, "
                    f"which cannot hold values of type {own_type(field)} unchanged",
                    "Change its type or timezone in the profile, or alter the table.",
                )
        self._traits = postgres_schema.traits_of(self._run, self._table)
        is_upsert = self.destination.if_exists == "upsert"
        self._is_staged = is_upsert or self._traits.is_view or self._traits.has_row_security
        if self._is_staged:
            self._create_temporary(_INCOMING, [identifier(column.name) for column in self.columns])

    def _create_temporary(self, name: str, columns: list[str]) -> None:
        """Make an empty table with the types and collations of these columns."""
        select = f"SELECT {', '.join(columns)} FROM {self._table}"
        self._run(f"CREATE TEMP TABLE {name} ON COMMIT DROP AS {select} WITH NO DATA")

    def _delete_rows(self) -> bool:
        if self._traits.is_view:
            cause = "it is a view, and its rows are other tables'"
            raise self._failure(cause, "Use --if-exists append or upsert, or name the table itself.")
        # The rows of a table's partitions are its own. Those of a table that inherits from it are not.
        own_rows = self._table if self._traits.is_partitioned else f"ONLY {self._table}"
        # Unlike TRUNCATE, this lets readers see the old rows until the commit.
        self._run(f"DELETE FROM {own_rows}")
        return not (self._traits.may_keep_deleted_rows and self._run(f"SELECT 1 FROM {own_rows} LIMIT 1"))

    def _choose_key(self) -> None:
        super()._choose_key()
        if any(self.columns[position].may_merge_values(self.fields[position]) for position in self._upsert_key):
            # Two rows of this load may have one key in the table, where the second would overwrite the first.
            self._create_temporary(_KEYS_SO_FAR, self._key_sql())
            self._run(f"ALTER TABLE {_KEYS_SO_FAR} ADD UNIQUE ({', '.join(self._key_sql())})")
            self._tracks_keys = True

    def _prepare(self, batch: Batch) -> pl.DataFrame:
        prepared = kept_rows(batch).get_columns()
        for position, field in enumerate(self.fields):
            column = self.columns[position] if self.columns else None
            if field.dtype == pl.Time and (column is None or column.kind == own_type(field)):
                is_too_fine = finer_than_microseconds(batch.values(position))
                why = "a PostgreSQL time has six decimal places"
                remedy = "Load the column as text, or cut it with replace."
                refuse_values(self.output_schema, batch, position, is_too_fine, why, remedy)
            if column is None:
                continue
            text = prepared[position].cast(pl.String)
            is_changed = column.would_change(field, text)
            if is_changed is not None:
                why = f"it does not fit the {printable(column.declared)} column of {self.shown} exactly"
                refuse_values(
                    self.output_schema, batch, position, is_changed, why, "Add a rule for it, or alter the table."
                )
            prepared[position] = column.spelled(field, text)
        return positional(prepared)

    def _write(self, batch: Batch) -> None:
        try:
            super()._write(batch)
        except RowsiftError:
            # The server's own words for a NUL name no column. Looking only now costs a good load nothing.
            for position in range(len(self.fields)):
                has_nul = batch.text(position).str.contains("\0", literal=True)
                why = "PostgreSQL cannot hold a NUL"
                refuse_values(self.output_schema, batch, position, has_nul, why, "Remove it with replace.")
            raise

    def _insert(self, rows: pl.DataFrame, insertion: Insertion) -> int:
        sent = rows[:, list(insertion.positions)]
        if not self._is_staged:
            return self._copy(f"{self._loading_into} ({insertion.names})", sent)
        self._copy(f"{_INCOMING} ({insertion.names})", sent)
        if self._tracks_keys:
            self._track_keys()
        insert = (
            f"INSERT INTO {self._table} AS stored ({insertion.names}) OVERRIDING SYSTEM VALUE "
            f"SELECT {insertion.names} FROM {_INCOMING}"
        )
        if any(rows.to_series(position).has_nulls() for position in self._upsert_key):
            # Under NULLS NOT DISTINCT, a row with an empty key would overwrite another such row.
            has_key = f"ROW({', '.join(self._key_sql())}) IS NOT NULL"
            changed = self._count_changes(f"{insert} WHERE {has_key} {insertion.on_conflict}")
            changed += self._count_changes(f"{insert} WHERE NOT ({has_key})")
        else:
            changed = self._count_changes(f"{insert} {insertion.on_conflict}")
        self._run(f"TRUNCATE {_INCOMING}")
        return changed

    def _track_keys(self) -> None:
        try:
            self._run(f"INSERT INTO {_KEYS_SO_FAR} SELECT {', '.join(self._key_sql())} FROM {_INCOMING}")
        except RefusedError:
            raise RefusedError(tables.SAME_KEY) from None

    def _copy(self, target: str, rows: pl.DataFrame) -> int:
        buffer = io.BytesIO()
        # Alone on a line, an unquoted \. would end the data.
        rows.write_csv(buffer, include_header=False, quote_style="non_numeric" if rows.width == 1 else "necessary")
        with self._classifying_errors(), self._connection.cursor() as cursor:
            with cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv)".encode()) as copy:
                copy.write(buffer.getbuffer())
            return cursor.rowcount

    def _finish(self) -> None:
        super()._finish()
        self._run("SET CONSTRAINTS ALL IMMEDIATE")
        if self.columns:
            for column in self.columns:
                postgres_schema.advance_sequence(self._run, self._table, column.name)
            return
        if self._old_table is not None:
            self._drop_old_table()
        self._run(f"ALTER TABLE {self._loading_into} RENAME TO {self._name}")
        postgres_schema.constrain(self._run, self._table, self.output_schema)

    def _drop_old_table(self) -> None:
        self._run(f"LOCK TABLE {self._table}")
        if postgres_schema.describe(self._run, self._table) != self._old_table:
            raise self._failure("it was altered during the load", "Run again.")
        self._run(f"DROP TABLE {self._table}")

    def _commit(self) -> None:
        with self._classifying_errors("It happened during the commit: see whether the table has the new rows."):
            self._connection.commit()
