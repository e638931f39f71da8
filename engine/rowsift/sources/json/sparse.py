"""Lays out columns that only some rows have a value in.

A column of text takes 16 bytes for each row, even where it is empty, so thousands of rare keys would take gigabytes.
But columns that never meet in a row can be stored as one, a lane, and each is then the lane with other rows masked.
Masking copies no text, and takes one bit for each row.

    lane    5   x   7       owners  a   b   a
    a       5   -   7       b       -   x   -
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import polars as pl
from msgspec import Struct, field

from rowsift.series import mask_of, nulls, only_where, places_among
from rowsift.sources.json.batches import RowValues

# A column that fits none of the latest lanes starts another.
_LANES_TRIED = 64


class PlacedCells(NamedTuple):
    """The rows that have a cell, in any order, and those cells."""

    rows: pl.Series
    cells: pl.Series

    def at(self, wanted: pl.Series, height: int) -> pl.Series:
        """The cells of the ascending rows `wanted`, out of `height`, with null where there is none."""
        rows, cells = self
        if rows.is_empty() or wanted.is_empty():
            return nulls(len(wanted), cells.dtype)
        if len(wanted) == len(rows) and wanted.equals(rows):
            return cells
        first = wanted[0]
        span = wanted[-1] + 1 - first
        if span < height:
            is_inside = (rows >= first) & (rows < first + span)
            rows = rows.filter(is_inside) - first
            cells = cells.filter(is_inside)
        places = places_among(span, rows)
        return cells[places if len(wanted) == span else places[wanted - first]]

    def empty_mask(self, height: int) -> pl.Series:
        """A mask of the rows that have a cell, and nothing in it."""
        return mask_of(height, self.rows.filter(self.cells.is_null()))


class Lane(Struct, dict=True):
    names: list[str] = field(default_factory=list)
    taken_rows: set[int] = field(default_factory=set)
    _content: RowValues = field(default_factory=RowValues)
    _owners: list[int] = field(default_factory=list)
    """For each value, the position of its column in `names`."""

    def add(self, name: str, column: RowValues) -> None:
        self._owners += [len(self.names)] * len(column.rows)
        self.names.append(name)
        self.taken_rows.update(column.rows)
        self._content.extend(column.rows, column.values)

    def columns_at(self, wanted: pl.Series, height: int) -> dict[str, pl.Series]:
        """Each of its columns in the rows `wanted`."""
        cells, owners = (placed.at(wanted, height) for placed in self._placed)
        owners = owners.fill_null(-1)
        return {name: only_where(cells, owners == position) for position, name in enumerate(self.names)}

    @cached_property
    def _placed(self) -> tuple[PlacedCells, PlacedCells]:
        rows = pl.Series(self._content.rows, dtype=pl.UInt32)
        cells = pl.Series(self._content.values, dtype=pl.String)
        return PlacedCells(rows, cells), PlacedCells(rows, pl.Series(self._owners, dtype=pl.Int32))


def in_lanes(columns: Mapping[str, RowValues]) -> list[Lane]:
    """Puts each column in the first lane that has none of its rows."""
    lanes: list[Lane] = []
    for name, column in columns.items():
        lane = next((lane for lane in lanes[-_LANES_TRIED:] if lane.taken_rows.isdisjoint(column.rows)), None)
        if lane is None:
            lane = Lane()
            lanes.append(lane)
        lane.add(name, column)
    return lanes
