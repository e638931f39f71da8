"""Standing a table upright that lies on its side, with a field in each line and a record in each column.

The table was found as if it were upright, so some of its fields may have been taken for a header, a title, a total or
a second table. Those lines are taken back from the source's first rows, just as they were written.
"""

from collections.abc import Mapping
from functools import partial
from itertools import dropwhile, takewhile
from typing import Any

import polars as pl
from msgspec import Struct

from rowsift.blocks import Block
from rowsift.errors import RowsiftError
from rowsift.layout.layout import Layout
from rowsift.layout.rejections import KINDS
from rowsift.layout.rows import Row
from rowsift.names import distinct_names
from rowsift.series import nulls
from rowsift.steps.declaration import Carried, MaskOf, Reshaped, StepKind, block_from_rows, refuse_changes_to
from rowsift.structs import replace
from rowsift.wording import printable

# Each line becomes a column, and no table may have more.
MOST_LINES = 20_000


class _Field(Struct, frozen=True):
    """A line of the source, which becomes a column."""

    line: int
    cells: pl.Series
    """Its name, then its value in each record."""
    row: int | None = None
    """Its position in the block, unless it stands in or above the header."""


def refuse_too_long(source: str, lines: int) -> None:
    if lines > MOST_LINES:
        raise RowsiftError(
            f"{printable(source)} has over {MOST_LINES:,} rows, which would each become a column",
            "Remove the transpose step: this table is upright already.",
        )


def _transpose(block: Block, settings: Mapping[str, Any], carried: Carried) -> Reshaped:
    """The first column gives the new names. A broken line stays a row of its own, after the others."""
    refuse_too_long(block.source.path, block.height)
    fields = sorted([*_fields_of_header(block), *_fields_of_rows(block)], key=lambda field: field.line)
    names = distinct_names(_name_of(field, number) for number, field in enumerate(fields, 1))
    rows_by_name = {name: field.row for name, field in zip(names, fields, strict=True) if field.row is not None}
    block = _without_faults_of(block, fields)

    record_headers = block.names[1:] if rows_by_name else ()
    broken_rows = block.broken["row"].to_list()
    columns = {}
    for name, field in zip(names, fields, strict=True):
        cells = field.cells.slice(1, len(record_headers))
        columns[name] = pl.concat([cells, nulls(len(broken_rows))]) if broken_rows else cells

    # A new row belongs to no one line, so it goes by the first.
    first_row = min(rows_by_name.values(), default=0)
    from_rows = pl.Series([first_row] * len(record_headers) + broken_rows, dtype=pl.UInt32)
    part_names = pl.Series([*record_headers, *[None] * len(broken_rows)], dtype=pl.String)
    return Reshaped(
        block_from_rows(block, from_rows, columns),
        from_rows,
        trace_changes=partial(_trace_changes, rows_by_name, part_names),
        name_parts=lambda rows: part_names[rows],
        moved={name: partial(_moved_mask, row, part_names) for name, row in rows_by_name.items()},
    )


def _moved_mask(row: int, headers: pl.Series, mask_of: MaskOf) -> pl.Series:
    """Return the mask for the column that was made of one row. A broken line has no header."""
    return pl.Series([header is not None and mask_of(header)[row] for header in headers], dtype=pl.Boolean)


def _name_of(field: _Field, number: int) -> str:
    name = field.cells[0]
    return name.strip() if name and name.strip() else f"column_{number}"


def _layout_of(block: Block) -> Layout | None:
    """Return how the block was cut from its source, unless an earlier step has changed its columns."""
    layout = block.source.layout
    return layout if layout is not None and layout.names == block.names else None


def _fields_of_header(block: Block) -> list[_Field]:
    """Return the lines of the header, and the lines of several cells that stand directly above it."""
    layout = _layout_of(block)
    if layout is None:
        # Names that rowsift made up for a table with no header are not data.
        has_header = block.source.header_line or block.source.layout is None
        return [_Field(0, pl.Series(block.names, dtype=pl.String))] if has_header else []

    above = [row for row in layout.first_rows if row.line < layout.table.first_line]
    up_to_a_blank = list(takewhile(lambda row: row.size, reversed(above)))
    # A single cell is a title at the top, but further down it is a field that no record fills.
    below_titles = dropwhile(lambda row: not _is_a_field(row, layout), reversed(up_to_a_blank))
    rows = [*below_titles, *layout.table.header, *layout.table.attributes]
    lines_of_rows = set(block.lines)
    return [_Field(row.line, _cells_of(row, layout)) for row in rows if row.line not in lines_of_rows]


def _fields_of_rows(block: Block) -> list[_Field]:
    """Return the block's records, and those of its rejects that parsed but looked like no record."""
    layout = _layout_of(block)
    written = {row.line: row for row in layout.first_rows} if layout else {}
    faults = dict(block.broken.select("row", "kind").iter_rows())
    all_cells = pl.concat([cells.alias("") for cells in block.cells], rechunk=True)
    fields = []
    for row, line in enumerate(block.lines):
        cells = all_cells.gather_every(block.height, offset=row)
        if row not in faults:
            fields.append(_Field(line, cells, row))
        elif layout and faults[row] in KINDS.values() and line in written and _is_a_field(written[line], layout):
            # A reject has no cells but those that were edited by hand.
            fields.append(_Field(line, cells.fill_null(_cells_of(written[line], layout)), row))
    return fields


def _is_a_field(row: Row, layout: Layout) -> bool:
    """Whether the line has more than a title or a note has, and nothing outside the table's columns."""
    cells_in_table = sum(bool(row.at(position)) for position in layout.positions)
    return row.size > 1 and cells_in_table == row.size and row.width >= layout.shortest


def _cells_of(row: Row, layout: Layout) -> pl.Series:
    return pl.Series([row.at(position) or None for position in layout.positions], dtype=pl.String)


def _without_faults_of(block: Block, fields: list[_Field]) -> Block:
    """Return the block with none of these lines rejected or skipped."""
    rows = [field.row for field in fields if field.row is not None]
    lines = {field.line for field in fields}
    skipped = tuple(skipped_line for skipped_line in block.skipped if skipped_line.line not in lines)
    return replace(
        block,
        broken=block.broken.filter(~pl.col("row").is_in(rows)),
        skipped=skipped,
        skipped_lines=block.skipped_lines - (len(block.skipped) - len(skipped)),
    )


def _trace_changes(rows_by_name: dict[str, int], part_names: pl.Series, changes: pl.DataFrame) -> pl.DataFrame:
    refuse_changes_to(changes, [name for name in changes["column"] if name not in rows_by_name], "the header")
    return changes.with_columns(
        row=changes["column"].replace_strict(rows_by_name, return_dtype=pl.UInt32),
        column=part_names[changes["row"]],
    )


TRANSPOSE = StepKind(
    name="transpose",
    title="Swap rows and columns",
    help="Make a row of each column. The first column gives the new names. It holds the whole source in memory",
    settings=(),
    required=(),
    reshape=_transpose,
    describe=lambda settings: "Swap rows and columns",
    needs_whole_source=True,
)
