"""SQLite."""

import re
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
from rowsift.sinks.sqlite_schema import SqliteColumn
from rowsift.sinks.tables import ExistingTable, RefusedError, TableSink, identifier, literal
from rowsift.wording import listed, quoted

# Several rows to a statement spread its fixed cost. Past about this many values it slows again.
_VALUES_PER_STATEMENT = 120


class SqliteSink(TableSink[SqliteColumn]):
    _new_file: AtomicFile | None = None
    _mixed: frozenset[int] = frozenset()
    """The positions of decimals with a value that only text can hold."""
    _old_orphans: int | None = None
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
        path = Path(self.destination.target)
        self._table = identifier(self.destination.table)
        if not path.is_file():
            self._new_file = self._resources.enter_context(AtomicFile(path))
            if self._new_file.temporary is None:
                raise self._failure("it is not a regular file", "Choose another path.")
            path = self._new_file.temporary
        self._driver = sqlite_drivers.connect(path, is_private=self._new_file is not None)
        self._resources.callback(self._close)
        self._run(f"PRAGMA busy_timeout = {tables.LOCK_WAIT_SECONDS * 1000:.0f}")
        if self._new_file:
            self._run("PRAGMA journal_mode = MEMORY")
            self._run("PRAGMA synchronous = OFF")
        # Enforcing them during a replace would cascade the deletions into other tables.
        self._run(f"PRAGMA foreign_keys = {self.destination.if_exists != 'replace'}")
        # Exclusive from the start, so that no reader can make the commit fail.
        self._run("BEGIN EXCLUSIVE")
        existing = sqlite_schema.describe(self._driver, self.destination.table)
        self._verb = self._choose_verb()
        others = self._run(
            "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%' "
            f"AND name != {literal(self.destination.table)} COLLATE NOCASE"
        )
        self.replaces_everything = not others and (not existing or self.destination.if_exists == "replace")
        # References that are deferred or not enforced are compared at the end, while the load can still fail.
        if existing and (self.destination.if_exists == "replace" or self._has_deferred_references()):
            self._old_orphans = self._count_orphans()
        return existing

    def _close(self) -> None:
        """Closing rolls back. After a failed write, only the next read does."""
        if not self._new_file:
            for sql in ("ROLLBACK", "PRAGMA busy_timeout = 0", "SELECT count(*) FROM sqlite_master"):
                with suppress(RefusedError, sqlite_drivers.UnusableError):
                    self._run(sql)
        self._driver.close()

    def _choose_verb(self) -> str:
        """OR FAIL stops a table's ON CONFLICT clause from losing rows, but would override its triggers' too."""
        name = literal(self.destination.table)
        parts = dict(self._run(f"SELECT type, sql FROM sqlite_master WHERE tbl_name = {name} COLLATE NOCASE"))
        if "view" in parts:
            raise self._failure("it is a view", "Use another --table.")
        overrides = "trigger" not in parts or re.search(r"(?i)\bON\s+CONFLICT\b", parts["table"])
        return "INSERT OR FAIL" if overrides else "INSERT"

    def _has_deferred_references(self) -> bool:
        return bool(self._run("SELECT 1 FROM sqlite_master WHERE sql LIKE '%DEFERRED%'"))

    def _count_orphans(self) -> int:
        """Broken references to or from the table."""
        name = f"{literal(self.destination.table)} COLLATE NOCASE"
        related = self._run(
            "SELECT DISTINCT child.name FROM sqlite_master AS child, pragma_foreign_key_list(child.name) AS reference "
            f"""WHERE child.type = 'table' AND (child.name = {name} OR reference."table" = {name})"""
        )
        return sum(
            self._run(f"SELECT count(*) FROM pragma_foreign_key_check({literal(child)})")[0][0] for (child,) in related
        )

    def _choose_key(self) -> None:
        super()._choose_key()
        collations = sqlite_schema.key_collations(self._driver, self.destination.table)
        key = {f"k{position}": collations.get(self.columns[position].name) for position in self._upsert_key}
        if any(key.values()):
            # Two rows of this load may have one key in the table, where the second would overwrite the first.
            columns = (f"{name} COLLATE {identifier(collation or 'BINARY')}" for name, collation in key.items())
            self._run(f"CREATE TEMP TABLE rowsift_keys ({', '.join(columns)}, UNIQUE ({', '.join(key)}))")
            self._tracks_keys = True

    def _track_keys(self, frame: pl.DataFrame) -> None:
        keys = frame[:, [position + sum(at < position for at in self._mixed) for position in self._upsert_key]]
        try:
            self._driver.run_for_each(f"INSERT INTO temp.rowsift_keys VALUES ({', '.join('?' * keys.width)})", keys)
        except RefusedError:
            raise RefusedError("by the table's collation, an earlier row has the same key") from None

    def _create(self) -> None:
        # SQLite folds the case of ASCII letters only, as bytes do.
        folded = [field.name.encode().lower() for field in self.fields]
        if alike := [
            quoted(field.name) for field, name in zip(self.fields, folded, strict=True) if folded.count(name) > 1
        ]:
            raise self._failure(f"SQLite cannot tell apart the columns {listed(alike)}", "Rename one in the profile.")
        self._run(f"DROP TABLE IF EXISTS {self._table}")
        sqlite_schema.create_table(self._driver, self.destination.table, self.layout)

    def _empty(self) -> None:
        self._run(f"DELETE FROM {self._table}")

    def _prepare(self, batch: Batch) -> list[pl.Series]:
        prepared, too_long = [], {}
        for position, field in enumerate(self.fields):
            affinity = self.columns[position].affinity if self.columns else "BLOB"
            if self.columns:
                self._check(batch, position)
            if affinity == "TEXT" or not (field.dtype.is_numeric() or field.dtype == pl.Boolean):
                prepared.append(batch.text(position))
            elif field.dtype.is_decimal():
                # By way of the text, which is the only way that is sure to give the nearest double.
                text = batch.text(position)
                prepared.append(text.cast(pl.Float64))
                if (is_long := exceeds_double(text)).any() or position in self._mixed:
                    too_long[position] = text.set(~is_long.fill_null(False), None)
            else:
                prepared.append(batch.values(position).cast(pl.Float64 if field.dtype == pl.Float64 else pl.Int64))
        if not self.columns and self._mixed != too_long.keys():
            self._remove_types(frozenset(too_long))
        self._mixed = frozenset(too_long)
        # A series has one type, so a decimal that is sometimes text takes two parameters.
        return [
            series
            for position, values in enumerate(prepared)
            for series in ((too_long[position], values) if position in too_long else (values,))
        ]

    def _check(self, batch: Batch, position: int) -> None:
        column = self.columns[position]
        if column.is_row_id and (is_null := batch.values(position).is_null()).any():
            why = f"SQLite would make up a number for {quoted(column.name)}"
            refuse_values(self.layout, batch, position, is_null, why, "Set required = true on it, or exclude it.")
        if (changed := column.would_change(self.fields[position], batch.text(position))) is not None:
            why = f"SQLite would change it to fit the {column.affinity} column of {self.shown}"
            refuse_values(
                self.layout, batch, position, changed, why, "Give the column one type in the profile and the table."
            )

    def _remove_types(self, mixed: frozenset[int]) -> None:
        """Moves the rows so far to a table in which these columns are not REAL, which would round their text."""
        self._run(f"CREATE TEMP TABLE rowsift_rows_so_far AS SELECT * FROM {self._table}")
        self._run(f"DROP TABLE main.{self._table}")
        sqlite_schema.create_table(self._driver, self.destination.table, self.layout, mixed)
        self._run(f"INSERT INTO main.{self._table} SELECT * FROM temp.rowsift_rows_so_far")
        self._run("DROP TABLE temp.rowsift_rows_so_far")

    def _insert(self, frame: pl.DataFrame) -> int:
        slots = ", ".join("coalesce(?, ?)" if position in self._mixed else "?" for position in range(len(self.fields)))
        start = f"{self._verb} INTO {self._table} ({', '.join(self._names_sql())})"
        if frame.is_empty():
            self._run(f"{start} SELECT {', '.join(['NULL'] * frame.width)} WHERE 0 {self._on_conflict_sql()}")
        elif self._tracks_keys:
            self._track_keys(frame)
        changed, group = 0, max(1, _VALUES_PER_STATEMENT // frame.width)
        whole = frame.height - frame.height % group
        for rows, size in ((frame[:whole], group), (frame[whole:], 1)):
            if rows.height:
                sql = f"{start} VALUES {', '.join([f'({slots})'] * size)} {self._on_conflict_sql()}"
                changed += self._driver.run_for_each(sql, _side_by_side(rows, size))
        return changed

    def _finish(self) -> None:
        super()._finish()
        if not self.columns:
            sqlite_schema.create_keys(self._driver, self.destination.table, self.layout)
        if self._old_orphans is not None and self._count_orphans() > self._old_orphans:
            remedy = "Load the rows that are referred to first, or keep old ones with --if-exists upsert."
            raise self._failure("the load would break a FOREIGN KEY", remedy)
        if self._mixed:
            names = listed([quoted(self.fields[position].name) for position in sorted(self._mixed)])
            self.notes.append(
                f"In {names}, numbers of over {DOUBLE_DIGITS} digits are stored as exact text, "
                "which SQLite sorts and compares after every number unless you CAST it."
            )
        if self._new_file:
            self._run("COMMIT")
            if self._mixed:
                self._erase_history()
            self._driver.close()
            self._new_file.finish()

    def _erase_history(self) -> None:
        """Makes the file's bytes the same whenever the long numbers came."""
        self._run("PRAGMA schema_version = 1")
        self._run("VACUUM")

    def _commit(self) -> None:
        if self._new_file:
            # Another run may have created the file meanwhile, with other tables in it.
            self._new_file.commit(overwrite=False)
        else:
            self._run("COMMIT")


def _side_by_side(rows: pl.DataFrame, size: int) -> pl.DataFrame:
    """Each run of `size` rows as one wide row."""
    at, runs = row_numbers(rows.height), rows.height // size
    dealt = rows[at % runs * size + at // runs]
    return positional(series for hand in dealt.iter_slices(runs) for series in hand)
