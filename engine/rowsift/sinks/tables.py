"""What loading a database table means, whichever the database."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import polars as pl

from rowsift.batches import Batch, Field
from rowsift.errors import RowsiftError, TableExistsError
from rowsift.names import loosely, sql_name
from rowsift.series import positional
from rowsift.sinks.base import Sink, place_of
from rowsift.wording import counted, listed, nearest, printable, quoted

LOCK_WAIT_SECONDS = 10.0


class RefusedError(Exception):
    """The database would not take a statement or one of its rows, and is otherwise well."""


class Column(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def needs_value(self) -> bool:
        """It is NOT NULL and has no default."""


C = TypeVar("C", bound=Column)


@dataclass(frozen=True)
class ExistingTable(Generic[C]):
    columns: tuple[C, ...]
    """Those that can be written to."""
    is_ours: bool
    """rowsift created it, and nothing has been altered or added since."""
    is_bare: bool
    """It is column names and types and nothing more."""


class TableSink(Sink, Generic[C]):
    """One transaction, from `open` to `commit`."""

    columns: Sequence[C] = ()
    """The existing column for each field. Empty when the table is built anew."""
    _upsert_key: tuple[int, ...] = ()
    _keyless_rows = 0

    @property
    def shown(self) -> str:
        return f"table {quoted(self.destination.table)} in {self.destination.shown}"

    def _open(self) -> None:
        mode = self.destination.if_exists or "fail"
        if mode == "upsert" and not self.layout.keys:
            raise RowsiftError(
                f"Upserting into {self.shown} needs a key, and the profile has none",
                "Set unique = true on a column, or use --if-exists append.",
            )
        existing = self._begin()
        self.existed = existing is not None
        if existing and mode == "fail":
            raise TableExistsError(
                f"There already is a {self.shown}", "Use --if-exists replace, append or upsert, or another --table."
            )
        if existing is None or (mode == "replace" and self._may_rebuild(existing)):
            self._create()
            return
        self.columns = self._matched(existing.columns)
        self._compare_types()
        if mode == "replace":
            self._empty()
            self.notes.append(f"The rows of {self.shown} were replaced, and its own definition was kept.")
        elif mode == "upsert":
            self._choose_key()

    def _may_rebuild(self, table: ExistingTable[C]) -> bool:
        return table.is_ours or (table.is_bare and not all(_find(field, table.columns) for field in self.fields))

    def _matched(self, columns: Sequence[C]) -> list[C]:
        matched: list[C] = []
        for field in self.fields:
            found = _find(field, columns)
            if not found:
                near = nearest(field.name, (column.name for column in columns), 60)
                raise RowsiftError(
                    f"There is no column {quoted(field.name)} to write to in {self.shown}"
                    + (f"; the nearest is {quoted(near)}" if near else ""),
                    "Rename or exclude it in the profile, alter or drop the table, or use another --table.",
                )
            if len(found) > 1 or found[0] in matched:
                raise RowsiftError(
                    f"Column {quoted(field.name)} has no one column of its own in {self.shown}",
                    "Name it in the profile exactly as the table does.",
                )
            matched += found
        if unfilled := [quoted(column.name) for column in columns if column.needs_value and column not in matched]:
            raise RowsiftError(
                f"The rows have no {listed(unfilled)}, which {self.shown} requires",
                "Add it to the profile, or give the table's column a default.",
            )
        return matched

    def _choose_key(self) -> None:
        """The first of the layout's keys that the table holds unique, which only the database can say."""
        positions = {field.name: position for position, field in enumerate(self.fields)}
        nothing = positional(pl.Series(dtype=pl.String) for _ in self.fields)
        for key in self.layout.keys:
            self._upsert_key = tuple(positions[name] for name in key)
            if (refusal := self._attempt(nothing)) is None:
                return
        raise RowsiftError(
            f"Cannot upsert into {self.shown} on {listed([quoted(name) for name in key])}: {refusal}",
            "Give the table a unique constraint on the profile's key, or use --if-exists append.",
        )

    def _write(self, batch: Batch) -> None:
        frame = positional(self._prepare(batch))
        if refusal := self._attempt(frame):
            raise RowsiftError(
                f"Nothing was loaded, because {self.shown} refused {self._locate(batch, frame, refusal)}",
                "Correct or drop the row, or add a rule that rejects it.",
            )
        if self._upsert_key:
            key = positional(map(batch.values, self._upsert_key))
            self._keyless_rows += key.height - key.drop_nulls().height

    def _attempt(self, frame: pl.DataFrame) -> RefusedError | None:
        self._run("SAVEPOINT rows")
        try:
            is_all_key = len(self._upsert_key) == len(self.fields)  # Then a known row has nothing to update.
            if self._insert(frame) < frame.height and not is_all_key:
                raise RefusedError("a trigger or rule discarded it")
        except RefusedError as refusal:
            try:
                self._run("ROLLBACK TO rows")
            except RefusedError:  # A trigger has ended the transaction, and with it the search for the row.
                raise refusal from None
            return refusal
        self._run("RELEASE rows")
        return None

    def _locate(self, batch: Batch, frame: pl.DataFrame, refusal: RefusedError) -> str:
        """Finds the first refused row by halving, since a bulk load does not say which it was."""
        start, end = 0, frame.height
        while end - start > 1:
            middle = (start + end) // 2
            if found := self._attempt(frame[start:middle]):
                end, refusal = middle, found
            else:
                start = middle
        return f"{place_of(batch, start)}: {self._attempt(frame[start:end]) or refusal}"

    def _finish(self) -> None:
        if self._keyless_rows:
            self.notes.append(f"{counted(self._keyless_rows, 'row')} had an empty key, and so could only be added.")

    def _names_sql(self) -> list[str]:
        named: Sequence[Field | C] = self.columns or self.fields
        return [identifier(each.name) for each in named]

    def _on_conflict_sql(self) -> str:
        if not self._upsert_key:
            return ""
        names = self._names_sql()
        key = [names[position] for position in self._upsert_key]
        updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in key)
        return f"ON CONFLICT ({', '.join(key)}) DO {f'UPDATE SET {updates}' if updates else 'NOTHING'}"

    def _failure(self, message: object, remedy: str = "Nothing was loaded.") -> RowsiftError:
        return RowsiftError(f"Cannot load {self.shown}: {printable(str(message))}", remedy)

    @abstractmethod
    def _run(self, sql: str) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def _begin(self) -> ExistingTable[C] | None:
        """Connects, starts the transaction and keeps other runs away from the table."""

    @abstractmethod
    def _create(self) -> None:
        """Makes a table for the layout, which takes the place of any old one."""

    @abstractmethod
    def _empty(self) -> None: ...

    def _compare_types(self) -> None:
        """Raises if one of `columns` can hold no value of its field."""

    @abstractmethod
    def _prepare(self, batch: Batch) -> list[pl.Series]:
        """The values as `_insert` takes them. Raises for one that the table would change."""

    @abstractmethod
    def _insert(self, frame: pl.DataFrame) -> int:
        """Returns how many rows went in."""


def identifier(name: str) -> str:
    if "\0" in name:
        raise RowsiftError(f"A database cannot hold the NUL in the name {quoted(name)}", "Rename it in the profile.")
    return sql_name(name)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def bounds(field: Field) -> list[tuple[str, str]]:
    """Each limit of the field, after its comparison."""
    return [(sign, bound) for sign, bound in ((">=", field.minimum), ("<=", field.maximum)) if bound is not None]


def _find(field: Field, columns: Sequence[C]) -> list[C]:
    exact = [column for column in columns if column.name == field.name]
    return exact or [column for column in columns if loosely(column.name) == loosely(field.name)]
