"""What loading a database table means, whichever the database."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Generic, Protocol, TypeVar

import polars as pl
from msgspec import Struct

from rowsift.batches import Batch, Field
from rowsift.errors import RowsiftError, TableExistsError
from rowsift.names import loosely, sql_name
from rowsift.series import positional
from rowsift.sinks.base import Sink, place_of
from rowsift.sinks.upserting import RowGroups, Treatment, treatments_of
from rowsift.wording import counted, listed, nearest, printable, quoted

LOCK_WAIT_SECONDS = 10.0
SAME_KEY = "by the table's way of comparing, an earlier row has the same key"
_LIKE_ENOUGH = 60
# A batch that needs more statements than this to keep its rows in order has its like rows sent together.
_MOST_STATEMENTS_IN_ORDER = 200


class RefusedError(Exception):
    """The database would not take a statement or one of its rows, and is otherwise well."""


class TableColumn(Protocol):
    """A column of a table that exists."""

    @property
    def name(self) -> str: ...

    @property
    def needs_value(self) -> bool:
        """It is NOT NULL and has no default."""

    @property
    def has_default(self) -> bool:
        """A new row that does not bring it may get something other than NULL."""


ColumnT = TypeVar("ColumnT", bound=TableColumn)


class ExistingTable(Struct, Generic[ColumnT], frozen=True):
    columns: tuple[ColumnT, ...]
    """Those that can be written to."""
    is_ours: bool
    """rowsift created it, and nothing has been altered or added since."""
    is_bare: bool
    """It is column names and types and nothing more."""


class Reference(Struct, frozen=True):
    """A foreign key by which another table refers to the one that is being loaded."""

    child: str
    """The other table, as SQL."""
    columns: tuple[str, ...]
    """The loaded table's columns to which it refers."""
    changes_on_delete: bool
    """Deleting a row here would delete or alter the rows that refer to it."""
    is_lost_on_update: bool
    """Changing those columns here would empty or reset the references to them."""


class Insertion(Struct, frozen=True):
    """How one batch goes into the table."""

    positions: tuple[int, ...]
    """The fields that are sent."""
    names: str
    """Their columns, as a list in SQL."""
    on_conflict: str = ""
    """The clause that makes it an upsert, in which the table is called `stored`."""
    skips_known_rows: bool = False
    """It is an upsert with nothing to update, so fewer rows may change than are sent."""


class TableSink(Sink, Generic[ColumnT]):
    """Loads a table in one transaction, from `open` to `commit`."""

    columns: Sequence[ColumnT] = ()
    """The existing column for each field. Empty when the table is built anew."""
    _upsert_key: tuple[int, ...] = ()
    """The positions of the key's fields. Empty unless rows are upserted."""
    _keyless_rows = 0

    @property
    def shown(self) -> str:
        return f"table {quoted(self.destination.table)} in {self.destination.shown}"

    def _open(self) -> None:
        mode = self.destination.if_exists
        if mode == "upsert" and not self.output_schema.keys:
            raise RowsiftError(
                f"Upserting into {self.shown} needs a key, and the profile has none",
                "Set unique = true on a column, or use --if-exists append.",
            )
        existing = self._begin()
        self.existed = existing is not None
        if existing is None:
            self._create()
        elif mode == "replace":
            self._start_replacing(existing)
        elif mode == "append":
            self._match_columns(existing)
        elif mode == "upsert":
            self._match_columns(existing)
            self._start_upserting()
        else:
            raise TableExistsError(
                f"There already is a {self.shown}", "Use --if-exists replace, append or upsert, or another --table."
            )

    def _start_replacing(self, table: ExistingTable[ColumnT]) -> None:
        has_every_column = all(_columns_named(field.name, table.columns) for field in self.fields)
        if table.is_ours or (table.is_bare and not has_every_column):
            self._protect_children_from_replace()
            self._create()
            return
        self._match_columns(table)
        self._protect_children_from_replace()
        if not self._delete_rows():
            raise self._failure("a trigger or policy keeps some of its old rows", "Use --if-exists upsert.")
        self.notes.append(f"The rows of {self.shown} were replaced, and its own definition was kept.")

    def _protect_children_from_replace(self) -> None:
        """Raise if new rows in place of the old would change another table's rows, or what they refer to."""
        remedy = "Use --if-exists upsert."
        loaded = {loosely(name) for name in self._column_names()}
        for reference in self._references():
            if reference.changes_on_delete:
                raise self._failure(f"deleting its rows would also change {reference.child}", remedy)
            made_up = [quoted(name) for name in reference.columns if loosely(name) not in loaded]
            if made_up and self._run(f"SELECT 1 FROM {reference.child} LIMIT 1"):
                cause = f"{reference.child} refers to its rows by {listed(made_up)}, which the new rows do not bring"
                raise self._failure(cause, remedy)

    def _start_upserting(self) -> None:
        self._choose_key()
        names = self._column_names()
        updated = {loosely(name) for position, name in enumerate(names) if position not in self._upsert_key}
        for reference in self._references():
            at_risk = [quoted(name) for name in reference.columns if loosely(name) in updated]
            if at_risk and reference.is_lost_on_update:
                cause = f"updating {listed(at_risk)} would make the rows of {reference.child} lose their link to it"
                raise self._failure(cause, "Make that column the profile's first unique key, or exclude it.")

    def _match_columns(self, table: ExistingTable[ColumnT]) -> None:
        """Find the table's column for each field."""
        matched: list[ColumnT] = []
        for field in self.fields:
            found = _columns_named(field.name, table.columns)
            if not found:
                raise self._no_such_column(field, table)
            if len(found) > 1 or found[0] in matched:
                raise RowsiftError(
                    f"Column {quoted(field.name)} has no one column of its own in {self.shown}",
                    "Name it in the profile exactly as the table does.",
                )
            matched.append(found[0])
        unfilled = [quoted(column.name) for column in table.columns if column.needs_value and column not in matched]
        if unfilled:
            raise RowsiftError(
                f"The rows have no {listed(unfilled)}, which {self.shown} requires",
                "Add it to the profile, or give the table's column a default.",
            )
        self.columns = matched
        self._on_columns_matched()

    def _no_such_column(self, field: Field, table: ExistingTable[ColumnT]) -> RowsiftError:
        cause = f"There is no column {quoted(field.name)} to write to in {self.shown}"
        near = nearest(field.name, (column.name for column in table.columns), _LIKE_ENOUGH)
        if near:
            cause += f"; the nearest is {quoted(near)}"
        remedy = "Rename or exclude it in the profile, alter or drop the table, or use another --table."
        return RowsiftError(cause, remedy)

    def _choose_key(self) -> None:
        """Take the first of the layout's keys that the table holds unique, which only the database can say."""
        positions = {field.name: position for position, field in enumerate(self.fields)}
        no_rows = positional(pl.Series(dtype=pl.String) for _ in self.fields)
        for key in self.output_schema.keys:
            self._upsert_key = tuple(positions[name] for name in key)
            refusal = self._attempt(no_rows, self._insertion({}))
            if refusal is None:
                return
        raise RowsiftError(
            f"Cannot upsert into {self.shown} on {listed([quoted(name) for name in key])}: {refusal}",
            "Give the table a unique constraint on the profile's key, or use --if-exists append.",
        )

    def _write(self, batch: Batch) -> None:
        rows = self._prepare(batch)
        groups = RowGroups(rows.height, self._treatments(batch))
        runs = groups.runs()
        # A row may need an earlier one to be there, so if this way is refused, the source's order decides.
        is_loaded = len(runs) > _MOST_STATEMENTS_IN_ORDER and self._loads_by_kind(rows, groups)
        if not is_loaded:
            for run in runs:
                insertion = self._insertion(groups.treatments_in(run[0]))
                self._load_run(batch, rows.slice(run[0], len(run)), run[0], insertion)
        if self._upsert_key:
            key = positional(map(batch.values, self._upsert_key))
            self._keyless_rows += key.height - key.drop_nulls().height

    def _treatments(self, batch: Batch) -> dict[int, pl.Series]:
        """What an upsert is to do in each row, for the columns that it must not simply overwrite."""
        if not self._upsert_key:
            return {}
        positions = {*batch.absent, *batch.incomplete}.difference(self._upsert_key)
        return {
            position: treatments_of(batch, position, has_default=self.columns[position].has_default)
            for position in positions
        }

    def _loads_by_kind(self, rows: pl.DataFrame, groups: RowGroups) -> bool:
        """Load all the rows, with one statement for those that are treated alike, or else none. Returns which."""
        statements = ((rows[kind], self._insertion(groups.treatments_in(kind[0]))) for kind in groups.kinds())
        return self._attempt_all(statements) is None

    def _load_run(self, batch: Batch, rows: pl.DataFrame, start: int, insertion: Insertion) -> None:
        """Load some consecutive rows of the batch, from `start` on. Raises if one is refused."""
        refusal = self._attempt(rows, insertion)
        if refusal:
            row, refusal = self._first_refused(rows, insertion, refusal)
            raise RowsiftError(
                f"Nothing was loaded, because {self.shown} refused {place_of(batch, start + row)}: {refusal}",
                "Correct or drop the row, or add a rule that rejects it.",
            )

    def _insertion(self, treatments: Mapping[int, Treatment]) -> Insertion:
        """The statement that treats some columns in these ways, by their positions, and overwrites the others."""
        names = [identifier(name) for name in self._column_names()]
        positions = tuple(position for position in range(len(names)) if treatments.get(position) != Treatment.LEAVE_OUT)
        sent = ", ".join(names[position] for position in positions)
        if not self._upsert_key:
            return Insertion(positions, sent)
        updates = []
        for position, name in enumerate(names):
            treatment = treatments.get(position, Treatment.OVERWRITE)
            if treatment is Treatment.OVERWRITE_UNLESS_EMPTY:
                updates.append(f"{name} = coalesce(excluded.{name}, stored.{name})")
            elif treatment is Treatment.OVERWRITE and position not in self._upsert_key:
                updates.append(f"{name} = excluded.{name}")
        action = f"UPDATE SET {', '.join(updates)}" if updates else "NOTHING"
        on_conflict = f"ON CONFLICT ({', '.join(self._key_sql())}) DO {action}"
        return Insertion(positions, sent, on_conflict, skips_known_rows=not updates)

    def _attempt(self, rows: pl.DataFrame, insertion: Insertion) -> RefusedError | None:
        """Insert all of the rows, or else none and return the reason."""
        return self._attempt_all([(rows, insertion)])

    def _attempt_all(self, statements: Iterable[tuple[pl.DataFrame, Insertion]]) -> RefusedError | None:
        self._run("SAVEPOINT rows")
        try:
            for rows, insertion in statements:
                changed = self._insert(rows, insertion)
                if changed < rows.height and not insertion.skips_known_rows:
                    raise RefusedError("a trigger or rule discarded it")
        except RefusedError as refusal:
            try:
                self._run("ROLLBACK TO rows")
            except RefusedError:  # A trigger has ended the transaction, and with it the search for the row.
                raise refusal from None
            return refusal
        self._run("RELEASE rows")
        return None

    def _first_refused(
        self, rows: pl.DataFrame, insertion: Insertion, refusal: RefusedError
    ) -> tuple[int, RefusedError]:
        """The first refused row and its reason, found by halving, since a bulk load does not say which it was."""
        start = 0
        end = rows.height
        while end - start > 1:
            middle = (start + end) // 2
            in_first_half = self._attempt(rows[start:middle], insertion)
            if in_first_half:
                end = middle
                refusal = in_first_half
            else:
                start = middle
        own_refusal = self._attempt(rows[start:end], insertion)
        return start, own_refusal if own_refusal else refusal

    def _finish(self) -> None:
        if self._keyless_rows:
            self.notes.append(f"{counted(self._keyless_rows, 'row')} had an empty key, and so could only be added.")

    def _column_names(self) -> list[str]:
        """The table's name for each field."""
        if self.columns:
            return [column.name for column in self.columns]
        return [field.name for field in self.fields]

    def _key_sql(self) -> list[str]:
        return [identifier(self.columns[position].name) for position in self._upsert_key]

    def _failure(self, message: object, remedy: str = "Nothing was loaded.") -> RowsiftError:
        return RowsiftError(f"Cannot load {self.shown}: {printable(str(message))}", remedy)

    def _on_columns_matched(self) -> None:
        """Get ready to load into `columns`. Raises if one can hold no value of its field."""

    @abstractmethod
    def _run(self, sql: str) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def _begin(self) -> ExistingTable[ColumnT] | None:
        """Connect, start the transaction and keep other runs away from the table. Returns it, if it exists."""

    @abstractmethod
    def _references(self) -> list[Reference]: ...

    @abstractmethod
    def _create(self) -> None:
        """Make a table for the layout, which takes the place of any old one."""

    @abstractmethod
    def _delete_rows(self) -> bool:
        """Delete the table's own rows, and return whether all of them are gone."""

    @abstractmethod
    def _prepare(self, batch: Batch) -> pl.DataFrame:
        """The values as `_insert` takes them, each field's under its position. Raises if the table would change one."""

    @abstractmethod
    def _insert(self, rows: pl.DataFrame, insertion: Insertion) -> int:
        """Send the rows, and return how many were added or updated."""


def identifier(name: str) -> str:
    """A name, as SQL."""
    if "\0" in name:
        raise RowsiftError(f"A database cannot hold the NUL in the name {quoted(name)}", "Rename it in the profile.")
    return sql_name(name)


def literal(text: str) -> str:
    """Text, as SQL."""
    return "'" + text.replace("'", "''") + "'"


def bounds(field: Field) -> dict[str, str]:
    """The field's limits by their comparisons, such as {">=": "0"}."""
    limits = {">=": field.minimum, "<=": field.maximum}
    return {sign: bound for sign, bound in limits.items() if bound is not None}


def _columns_named(name: str, columns: Sequence[ColumnT]) -> list[ColumnT]:
    """The column of exactly that name, or else those that have it loosely."""
    exact = [column for column in columns if column.name == name]
    if exact:
        return exact
    return [column for column in columns if loosely(column.name) == loosely(name)]
