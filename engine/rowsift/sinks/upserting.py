"""Sorting the rows of an upsert into as few statements as will leave alone what each row's source lacks."""

from enum import IntEnum

import polars as pl

from rowsift.batches import Batch
from rowsift.series import filled, positional, row_numbers


class Treatment(IntEnum):
    """What a statement does with one column."""

    OVERWRITE = 0
    OVERWRITE_UNLESS_EMPTY = 1
    """An empty cell leaves the stored value alone."""
    ONLY_INSERT = 2
    """The value, such as the profile's default, is only for a new row."""
    LEAVE_OUT = 3
    """A stored row keeps its value, and a new one gets the table's default."""


def treatments_of(batch: Batch, position: int, *, has_default: bool) -> pl.Series:
    """Return the treatment that each row needs in one column. `has_default` is about the table's column."""
    is_empty = batch.values(position).is_null()
    is_absent = _kept_mask(batch, batch.absent.get(position))
    may_keep_stored_value = is_absent | _kept_mask(batch, batch.incomplete.get(position))
    empties = is_empty & ~may_keep_stored_value
    is_left_out = is_absent & is_empty & (has_default or is_absent.all())
    keeps = is_empty & may_keep_stored_value & ~is_left_out
    # For a row with a value, the two ways to overwrite are alike, so it joins the larger group.
    usual = Treatment.OVERWRITE_UNLESS_EMPTY if keeps.sum() > empties.sum() else Treatment.OVERWRITE
    return pl.select(
        pl.when(is_left_out)
        .then(Treatment.LEAVE_OUT.value)
        .when(keeps)
        .then(Treatment.OVERWRITE_UNLESS_EMPTY.value)
        .when(is_absent)
        .then(Treatment.ONLY_INSERT.value)
        .when(empties)
        .then(Treatment.OVERWRITE.value)
        .otherwise(usual.value)
    ).to_series()


def _kept_mask(batch: Batch, mask: pl.Series | None) -> pl.Series:
    return filled(batch.height, False) if mask is None else batch.kept(mask)


class RowGroups:
    """The rows of a batch, numbered by the statement that each needs."""

    def __init__(self, height: int, treatments: dict[int, pl.Series]) -> None:
        """`treatments` are by the column's position. Any other column is overwritten."""
        self._treatments = treatments
        self._height = height
        varying = [column for column in treatments.values() if column.min() != column.max()]
        self._kinds = positional(varying).to_struct("kind") if varying else None

    def runs(self) -> pl.Series:
        """Return a list of rows for each stretch that one statement can take. They are in the order of the source."""
        return self._grouped_by(None if self._kinds is None else self._kinds.rle_id())

    def kinds(self) -> pl.Series:
        """Return a list of rows for each different statement."""
        return self._grouped_by(self._kinds)

    def treatments_in(self, row: int) -> dict[int, Treatment]:
        return {position: Treatment(column[row]) for position, column in self._treatments.items()}

    def _grouped_by(self, labels: pl.Series | None) -> pl.Series:
        rows = row_numbers(self._height)
        if labels is None:
            return rows.implode()
        return pl.DataFrame({"label": labels, "row": rows}).group_by("label", maintain_order=True).agg("row")["row"]
