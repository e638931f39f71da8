"""Loading a SQLite table."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from rowsift.batches import Batch
from rowsift.files import AtomicFile, explaining_write_errors
from rowsift.series import positional, row_numbers
from rowsift.sinks import sqlite_drivers, sqlite_schema, tables
from rowsift.sinks.base import refuse_values
from rowsift.sinks.numbers import DOUBLE_DIGITS, exceeds_double
from rowsift.sinks.sqlite_schema import Orphan, SqliteColumn
from rowsift.sinks.tables import ExistingTable, Insertion, Reference, RefusedError, TableSink, identifier, literal
from rowsift.wording import listed, quoted

# Several rows to a statement spread its fixed cost. Past about this many values it slows again.
_VALUES_PER_STATEMENT = 120


class SqliteSink(TableSink[SqliteColumn]):
    _new_file: AtomicFile | None = None
    _long_decimals: frozenset[int] = frozenset()
    """The positions of the decimals that have had a value which only text can hold."""
    _old_orphans: Counter[Orphan] | None = None
    _tracks_keys = False

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            with explaining_write_errors(self.destination.shown):
                yield
        except (RefusedError, sqlite_drivers.UnusableError) as error:
            raise self._failure(*error.args) from error

    def _run(self, sql: str) -> list[tuple[Any, ...]]:
        return self._driver.run(sql)

    def _begin(self) -> ExistingTable[SqliteColumn] | None:
        name = self.destination.table
        is_replace = self.destination.if_exists == "replace"
        self._table = identifier(name)
        self._connect()
        # Enforcing them during a replace would cascade the deletions into other tables.
        self._run(f"PRAGMA foreign_keys = {not is_replace}")
        # Exclusive from the start, so that no reader can make the commit fail.
        self._run("BEGIN EXCLUSIVE")
        existing = sqlite_schema.describe(self._driver, name)
        self._verb = self._choose_verb()
        keeps_old_rows = existing is not None and not is_replace
        self.replaces_everything = not keeps_old_rows and not sqlite_schema.has_other_tables(self._driver, name)
        # References that are deferred or not enforced are compared at the end, while the load can still fail.
        if existing and (is_replace or sqlite_schema.has_deferred_references(self._driver)):
            self._old_orphans = sqlite_schema.orphans(self._driver, name)
        return existing

    def _connect(self) -> None:
        """Open the file, or a temporary one that will become it."""
        path = Path(self.destination.target)
        if not path.is_file():
            self._new_file = self._resources.enter_context(AtomicFile(path))
            if self._new_file.temporary is None:
                raise self._failure("it is not a regular file", "Choose another path.")
            path = self._new_file.temporary
        self._driver = sqlite_drivers.connect(path, is_private=self._new_file is not None)
        self._resources.callback(self._disconnect)
        self._run(f"PRAGMA busy_timeout = {tables.LOCK_WAIT_SECONDS * 1000:.0f}")
        if self._new_file:
            self._run("PRAGMA journal_mode = MEMORY")
            self._run("PRAGMA synchronous = OFF")

    def _disconnect(self) -> None:
        """Roll back and close. After a failed write, SQLite rolls back only at the next read."""
        if not self._new_file:
            for sql in ("ROLLBACK", "PRAGMA busy_timeout = 0", "SELECT count(*) FROM sqlite_master"):
                with suppress(RefusedError, sqlite_drivers.UnusableError):
                    self._run(sql)
        self._driver.close()

    def _choose_verb(self) -> str:
        """How to insert. OR FAIL stops an ON CONFLICT clause from losing rows, but also overrides those in triggers."""
        name = literal(self.destination.table)
        parts = dict(self._run(f"SELECT type, sql FROM sqlite_master WHERE tbl_name = {name} COLLATE NOCASE"))
        if "view" in parts:
            raise self._failure("it is a view", "Use another --table.")
        if "trigger" in parts and not re.search(r"(?i)\bON\s+CONFLICT\b", parts["table"]):
            return "INSERT"
        return "INSERT OR FAIL"

    def _references(self) -> list[Reference]:
        return sqlite_schema.references_to(self._driver, self.destination.table)

    def _choose_key(self) -> None:
        super()._choose_key()
        collations = sqlite_schema.key_collations(self._driver, self.destination.table)
        key = [self.columns[position].name for position in self._upsert_key]
        if collations.keys() & key:
            # Two rows of this load may have one key in the table, where the second would overwrite the first.
            columns = [f"{identifier(name)} COLLATE {identifier(collations.get(name, 'BINARY'))}" for name in key]
            self._run(f"CREATE TEMP TABLE rowsift_keys ({', '.join(columns)}, UNIQUE ({', '.join(self._key_sql())}))")
            self._tracks_keys = True

    def _track_keys(self, rows: pl.DataFrame) -> None:
        values = self._placeholders(self._upsert_key)
        try:
            keys = self._parameters(rows, self._upsert_key)
            self._driver.run_for_each(f"INSERT INTO temp.rowsift_keys VALUES {values}", keys)
        except RefusedError:
            raise RefusedError(tables.SAME_KEY) from None

    def _create(self) -> None:
        # SQLite folds the case of ASCII letters only, as bytes do.
        counts = Counter(field.name.encode().lower() for field in self.fields)
        alike = [quoted(field.name) for field in self.fields if counts[field.name.encode().lower()] > 1]
        if alike:
            raise self._failure(f"SQLite cannot tell apart the columns {listed(alike)}", "Rename one in the profile.")
        self._run(f"DROP TABLE IF EXISTS {self._table}")
        sqlite_schema.create_table(self._driver, self.destination.table, self.output_schema)

    def _delete_rows(self) -> bool:
        self._run(f"DELETE FROM {self._table}")
        return not self._run(f"SELECT 1 FROM {self._table} LIMIT 1")

    def _prepare(self, batch: Batch) -> pl.DataFrame:
        prepared = []
        long_texts = {}
        for position, field in enumerate(self.fields):
            is_number = field.dtype.is_numeric() or field.dtype == pl.Boolean
            if self.columns:
                self._check_values(batch, position)
                is_number = is_number and self.columns[position].affinity != "TEXT"
            if not is_number:
                prepared.append(batch.text(position))
            elif field.dtype.is_decimal():
                # By way of the text, which is the only way that is sure to give the nearest double.
                text = batch.text(position)
                prepared.append(text.cast(pl.Float64))
                is_long = exceeds_double(text).fill_null(False)
                if is_long.any() or position in self._long_decimals:
                    long_texts[position] = text.set(~is_long, None).alias(_long_text_name(position))
            else:
                prepared.append(batch.values(position).cast(pl.Float64 if field.dtype == pl.Float64 else pl.Int64))
        if self._long_decimals != long_texts.keys():
            self._long_decimals = frozenset(long_texts)
            if not self.columns:
                self._remove_types_of_long_decimals()
        return positional(prepared).with_columns(*long_texts.values())

    def _check_values(self, batch: Batch, position: int) -> None:
        """Raise for a value that the existing column would not store as it is."""
        column = self.columns[position]
        if column.is_row_id:
            why = f"SQLite would make up a number for {quoted(column.name)}"
            remedy = "Set required = true on it, or exclude it."
            refuse_values(self.output_schema, batch, position, batch.values(position).is_null(), why, remedy)
        is_changed = column.would_change(self.fields[position], batch.text(position))
        if is_changed is not None:
            why = f"SQLite would change it to fit the {column.affinity} column of {self.shown}"
            remedy = "Give the column one type in the profile and the table."
            refuse_values(self.output_schema, batch, position, is_changed, why, remedy)

    def _remove_types_of_long_decimals(self) -> None:
        """Move the rows so far to a table in which those columns are not REAL, which would round their text."""
        self._run(f"CREATE TEMP TABLE rowsift_rows_so_far AS SELECT * FROM {self._table}")
        self._run(f"DROP TABLE main.{self._table}")
        sqlite_schema.create_table(self._driver, self.destination.table, self.output_schema, self._long_decimals)
        self._run(f"INSERT INTO main.{self._table} SELECT * FROM temp.rowsift_rows_so_far")
        self._run("DROP TABLE temp.rowsift_rows_so_far")

    def _placeholders(self, positions: tuple[int, ...]) -> str:
        """One row of VALUES. A series has one type, so a decimal that is sometimes text takes two parameters."""
        slots = ["coalesce(?, ?)" if position in self._long_decimals else "?" for position in positions]
        return f"({', '.join(slots)})"

    def _parameters(self, rows: pl.DataFrame, positions: tuple[int, ...]) -> pl.DataFrame:
        """The prepared columns that fill `_placeholders`, in order."""
        parameters = []
        for position in positions:
            if position in self._long_decimals:
                parameters.append(rows[_long_text_name(position)])
            parameters.append(rows.to_series(position))
        return pl.DataFrame(parameters)

    def _insert(self, rows: pl.DataFrame, insertion: Insertion) -> int:
        insert = f"{self._verb} INTO {self._table} AS stored ({insertion.names})"
        if rows.is_empty():
            # The statement is still checked against the table's keys.
            nulls = ", ".join("NULL" for _ in insertion.positions)
            self._run(f"{insert} SELECT {nulls} WHERE 0 {insertion.on_conflict}")
            return 0
        if self._tracks_keys:
            self._track_keys(rows)
        parameters = self._parameters(rows, insertion.positions)
        placeholders = self._placeholders(insertion.positions)

        def insert_in_groups(part: pl.DataFrame, group_size: int) -> int:
            if part.is_empty():
                return 0
            sql = f"{insert} VALUES {', '.join([placeholders] * group_size)} {insertion.on_conflict}"
            return self._driver.run_for_each(sql, _joined_rows(part, group_size))

        group_size = max(1, _VALUES_PER_STATEMENT // parameters.width)
        in_full_groups = rows.height - rows.height % group_size
        changed = insert_in_groups(parameters[:in_full_groups], group_size)
        return changed + insert_in_groups(parameters[in_full_groups:], 1)

    def _finish(self) -> None:
        super()._finish()
        name = self.destination.table
        if not self.columns:
            sqlite_schema.create_keys(self._driver, name, self.output_schema)
        if self._old_orphans is not None and sqlite_schema.orphans(self._driver, name) - self._old_orphans:
            remedy = "Load the rows that are referred to first, or keep old ones with --if-exists upsert."
            raise self._failure("the load would break a FOREIGN KEY", remedy)
        if self._long_decimals:
            names = listed([quoted(self.fields[position].name) for position in sorted(self._long_decimals)])
            self.notes.append(
                f"In {names}, numbers of over {DOUBLE_DIGITS} digits are stored as exact text, "
                "which SQLite sorts and compares after every number unless you CAST it."
            )
        if self._new_file:
            self._run("COMMIT")
            if self._long_decimals:
                self._erase_history()
            self._driver.close()
            self._new_file.finish()

    def _erase_history(self) -> None:
        """Make the file's bytes the same whenever the long numbers came."""
        self._run("PRAGMA schema_version = 1")
        self._run("VACUUM")

    def _commit(self) -> None:
        if self._new_file:
            # Another run may have created the file meanwhile, with other tables in it.
            self._new_file.commit(overwrite=False)
        else:
            self._run("COMMIT")


def _long_text_name(position: int) -> str:
    """The name of the prepared column that has a decimal's long values as text, and null for the others."""
    return f"text of {position}"


def _joined_rows(rows: pl.DataFrame, group_size: int) -> pl.DataFrame:
    """Each group of rows as one wide row. In groups of two, the rows a, b, c, d become ab and cd."""
    groups = rows.height // group_size
    # The first row of every group, then the second of every group, and so on: a, c, b, d.
    numbers = row_numbers(rows.height)
    reordered = rows[numbers % groups * group_size + numbers // groups]
    return positional(column for members in reordered.iter_slices(groups) for column in members)
