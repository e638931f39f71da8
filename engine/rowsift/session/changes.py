"""The open table beside another export: the key to match them by, and what changed, as whole rows."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations

import polars as pl
from msgspec import Struct

from rowsift.blocks import OnProgress
from rowsift.compare import Comparison, Side, compare, key_columns
from rowsift.jobs.diff import cleaned_side, cleaned_sides
from rowsift.jobs.replay import Job
from rowsift.pipeline.inputs import Inputs, open_inputs
from rowsift.profile import Profile
from rowsift.series import positional
from rowsift.session.listing import Listing
from rowsift.session.page import Cell
from rowsift.session.result import Result
from rowsift.sources import check_unchanged
from rowsift.structs import replace
from rowsift.values.hints import hints

_MOST_COLUMNS_PAIRED = 6
_EMPTY = "(empty)"


class Tables(Struct, frozen=True, eq=False):
    """Two exports that one profile has cleaned."""

    old: Side
    new: Side
    files: tuple[str, ...]
    """All that was read, which no export may replace."""

    @classmethod
    def read(
        cls, result: Result, other: str, *, is_other_older: bool, suggests: bool, on_progress: OnProgress | None = None
    ) -> "Tables":
        """Clean both as `rowsift diff` does: by the result's profile or, with `suggests`, by one that fits both."""
        check_unchanged(result.inputs.sources)
        document = result.document
        profile = Profile(read=document.profile.read) if suggests else document.profile
        inputs = Inputs(result.inputs.sources)
        ours = Job(inputs, profile, edits=document.edits, suggest=suggests, overrides=result.plan.overrides)
        theirs = replace(ours, inputs=open_inputs([other], profile, on_progress))
        if suggests:
            jobs = (theirs, ours) if is_other_older else (ours, theirs)
            old, new = cleaned_sides(*jobs, on_progress)
        else:
            our_side = Side.of(result.plan, result.blocks)
            their_side = cleaned_side(theirs, profile, on_progress)
            old, new = (their_side, our_side) if is_other_older else (our_side, their_side)
        return cls(old, new, (*ours.inputs.files, *theirs.inputs.files))

    @property
    def shared_columns(self) -> list[str]:
        return [name for name in self.new.columns if name in self.old.columns]

    def proposed_key(self) -> Sequence[str]:
        """Return the profile's key, or else one or two columns that tell the rows of both apart, if any do."""
        if self.new.plan.keys:
            return key_columns(self.new.plan)
        return next((key for key in self._possible_keys() if self._tells_rows_apart(key)), ())

    def _possible_keys(self) -> Iterator[tuple[str, ...]]:
        # In a small table an amount may never repeat, but it is what changes.
        names = [name for name in self.shared_columns if not _is_amount(self.new.values(name).dtype)]
        names.sort(key=lambda name: not hints(name) & {"key", "code"})
        return chain(combinations(names, 1), combinations(names[:_MOST_COLUMNS_PAIRED], 2))

    def _tells_rows_apart(self, key: Sequence[str]) -> bool:
        for side in (self.new, self.old):
            rows = positional(side.values(name) for name in key).filter(side.clean)
            filled = rows.drop_nulls()
            if 2 * len(filled) < len(rows) or filled.n_unique() < len(filled):
                return False
        return True

    def compare(self, key: Sequence[str]) -> Comparison:
        return compare(self.old, self.new, key)


def _is_amount(dtype: pl.DataType) -> bool:
    return dtype.is_decimal() or dtype.is_float()


class ChangedRow(Struct, frozen=True):
    change: str
    """added, removed, changed or rejected."""
    line: int
    why: str
    """The columns that changed, or why it is rejected."""
    old_row: int | None
    new_row: int | None
    cells: tuple[Cell, ...]


class Changes:
    """The rows of a comparison, of one kind or of all. A cell that changed holds both of its values."""

    def __init__(self, tables: Tables, comparison: Comparison, kind: str | None = None) -> None:
        # The columns after the key go by position, since a table's own may have taken their names.
        change, title, before, after, _, line, reasons = comparison.changes[:, len(comparison.key) :]
        entries = comparison.rows.with_columns(
            change=change, title=title, before=before, after=after, line=line, reasons=reasons
        )
        listing = comparison.changes
        if kind:
            entries = entries.filter(change == kind)
            listing = listing.filter(change == kind)
        self.listing = Listing(listing)
        """The same changes as `rowsift diff` writes them, with a row for each changed cell."""

        entries = entries.with_columns(position=pl.struct("old_row", "new_row").rle_id())
        self._cells = entries.filter(pl.col("column").is_not_null())
        self._rows = entries.filter(pl.col("position").is_first_distinct())
        self._names = _in_order_of_interest(tables, comparison, set(self._cells["column"].unique()))
        self._texts = [self._texts_of(tables, name) for name in self._names]
        self.titles = [tables.new.plan.titles[name] for name in self._names]
        self.numeric = [tables.new.values(name).dtype.is_numeric() for name in self._names]

    def _texts_of(self, tables: Tables, name: str) -> pl.Series:
        """Return a column from the new table or, in the rows that only the old one has, from that."""
        new_rows = self._rows["new_row"]
        old_texts = tables.old.text(name, self._rows["old_row"])
        return tables.new.text(name, new_rows).zip_with(new_rows.is_not_null(), old_texts)

    def __len__(self) -> int:
        return len(self._rows)

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[ChangedRow]:
        first, last = self._cells["position"].search_sorted(pl.Series([start, stop], dtype=pl.UInt32))
        changed: dict[int, dict[str, Cell]] = {}
        titles: dict[int, list[str]] = {}
        for entry in self._cells[first:last].iter_rows(named=True):
            before = _EMPTY if entry["before"] is None else entry["before"]
            after = _EMPTY if entry["after"] is None else entry["after"]
            changed.setdefault(entry["position"], {})[entry["column"]] = Cell(f"{before} → {after}", "changed")
            titles.setdefault(entry["position"], []).append(entry["title"])

        rows = []
        for position, row in enumerate(self._rows[start:stop].iter_rows(named=True), start):
            its_changes = changed.get(position, {})
            cells = [its_changes.get(self._names[column], Cell(self._texts[column][position])) for column in columns]
            why = row["reasons"] if row["reasons"] else ", ".join(titles.get(position, ()))
            rows.append(ChangedRow(row["change"], row["line"], why, row["old_row"], row["new_row"], tuple(cells)))
        return rows


def _in_order_of_interest(tables: Tables, comparison: Comparison, changed: set[str]) -> list[str]:
    """Return the key, then the columns in which something changed, then the rest."""
    titles = tables.new.plan.titles
    return sorted(tables.shared_columns, key=lambda name: (titles[name] not in comparison.key, name not in changed))
