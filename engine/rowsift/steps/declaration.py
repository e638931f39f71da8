"""What it takes to declare a step, and the pieces that all steps share."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import polars as pl
from msgspec import Struct, field

from rowsift.blocks import Block
from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.settings import TEXT, FrozenMap, Setting
from rowsift.structs import replace
from rowsift.wording import listed, nearest, printable, quoted

_LIKELY_TYPO = 70

# New text for some cells of a block.
CELL_CHANGES = pl.Schema({"row": pl.UInt32, "column": pl.String, "value": pl.String})

# What a step must know when it goes on with the source's next block. None at the start of a source.
Carried = Hashable

# Gives a mask of the cells under a header, such as those that their records lack.
MaskOf = Callable[[str], pl.Series]


def _some_text(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError
    return value


SOME_TEXT = replace(TEXT, name="text that is not empty", frozen=_some_text)


class Step(Struct, frozen=True):
    """One entry of a profile's [[steps]]."""

    do: str
    settings: FrozenMap[Any] = field(default_factory=FrozenMap)
    off: bool = False


class Reshaped(Struct, frozen=True, eq=False):
    """A block after one step, with the way back to the block before it."""

    block: Block
    from_rows: pl.Series
    """For each row, the row of the earlier block that it was made from."""
    trace_changes: Callable[[pl.DataFrame], pl.DataFrame]
    """Turns CELL_CHANGES to this block into the changes to the earlier block that would cause them."""
    name_parts: Callable[[pl.Series], pl.Series] | None = None
    """Tells apart the rows that were made from one row: gives a name for each of some rows, such as "Mar"."""
    carried: Carried = None
    moved: Mapping[str, Callable[[MaskOf], pl.Series]] = field(default_factory=dict)
    """For each column whose cells come from several of the earlier block's, moves their masks as it moved the cells."""


class StepKind(Struct, frozen=True):
    """A kind of step. The profile's validation, the step editor and the reference all follow from it."""

    name: str
    title: str
    help: str
    settings: tuple[Setting, ...]
    required: tuple[str, ...]
    reshape: Callable[[Block, Mapping[str, Any], Carried], Reshaped]
    """Takes a block, the step's settings, and what was carried from the block before."""
    describe: Callable[[Mapping[str, Any]], str]
    """Says in words what a step with these settings does."""
    column_keys: tuple[str, ...] = ()
    """The settings that name columns of the table before the step."""
    needs_whole_source: bool = False
    passes_columns_through: bool = False
    """A column that its settings do not name stays a column."""


def find_column(block: Block, name: str) -> str:
    """Return the block's own spelling of a column's name. Raises if it has no such column."""
    if block.under(name) is not None:
        return name
    alike = [header for header in block.names if loosely(header) == loosely(name)]
    if len(alike) == 1:
        return alike[0]
    likeliest = nearest(name, block.names, at_least=_LIKELY_TYPO)
    if likeliest is None:
        choices = f"Its columns are {printable(listed(block.names))}."
    else:
        choices = f"Did you mean {quoted(likeliest)}?"
    raise RowsiftError(
        f"{printable(block.source.path)} has no column {quoted(name)}", f"{choices} Correct the name in the step."
    )


def cells_under(block: Block, name: str) -> pl.Series:
    """Return the cells of a column that the block is known to have."""
    cells = block.under(name)
    assert cells is not None
    return cells


def refuse_repeated_names(names: Sequence[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise RowsiftError(f"two columns would be called {quoted(name)}", "Give the new column another name.")
        seen.add(name)


def block_from_rows(block: Block, from_rows: pl.Series, columns: Mapping[str, pl.Series]) -> Block:
    """Return a block of the given columns, whose rows keep the lines and faults of the rows that they came from."""
    broken = block.broken
    if not broken.is_empty():
        new_rows = block.is_broken[from_rows].arg_true()
        positions = broken["row"].search_sorted(from_rows[new_rows])
        broken = broken[positions].with_columns(row=new_rows)
    return replace(
        block,
        names=tuple(columns),
        cells=tuple(columns.values()),
        lines=block.lines[from_rows],
        broken=broken,
        stated_empty={},
    )


def refuse_changes_to(changes: pl.DataFrame, columns: Sequence[str], origin: str) -> None:
    """Raise if any of the changes is to a column that no cell of the source holds."""
    for name in changes["column"].unique():
        if name in columns:
            raise RowsiftError(f"{quoted(name)} comes from {origin}", "Replace the value in every row instead.")
