"""Standing a table upright that lies on its side, with a record in each column."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import polars as pl

from rowsift.blocks import Block
from rowsift.errors import RowsiftError
from rowsift.names import distinct_names
from rowsift.series import nulls
from rowsift.steps.declaration import Carried, Reshaped, StepKind, block_from_rows, refuse_changes_to
from rowsift.wording import printable

# Each line becomes a column, and no table may have more.
MOST_LINES = 20_000


def refuse_too_long(source: str, lines: int) -> None:
    if lines > MOST_LINES:
        raise RowsiftError(
            f"{printable(source)} has over {MOST_LINES:,} rows, which would each become a column",
            "Remove the transpose step: this table is upright already.",
        )


def _transpose(block: Block, settings: Mapping[str, Any], carried: Carried) -> Reshaped:
    """The first column gives the new names. A broken line stays a row of its own, after the others."""
    refuse_too_long(block.source.path, block.height)
    parsed_rows = (~block.is_broken).arg_true()
    broken_rows = block.broken["row"]
    record_headers = list(block.names[1:]) if len(parsed_rows) else []
    record_count = len(record_headers)

    # Names that rowsift made up for a table with no header are not data.
    header_column = [block.names[0]] if block.source.header_line else []
    names = distinct_names([*header_column, *_new_names(block.cells[0][parsed_rows], len(header_column))])
    line_names = names[len(header_column) :]

    columns = {name: pl.Series(record_headers, dtype=pl.String) for name in header_column}
    all_cells = pl.concat([cells.alias("") for cells in block.cells], rechunk=True)
    for name, row in zip(line_names, parsed_rows, strict=True):
        columns[name] = all_cells.gather_every(block.height, offset=block.height + row)
    columns = {name: pl.concat([cells, nulls(len(broken_rows))]) for name, cells in columns.items()}

    # A new row belongs to no one line, so it goes by the first.
    first_row = parsed_rows.head(1).new_from_index(0, record_count) if record_count else parsed_rows.clear()
    from_rows = pl.concat([first_row.alias(""), broken_rows.alias("")])
    part_names = pl.Series([*record_headers, *[None] * len(broken_rows)], dtype=pl.String)
    rows_by_name = dict(zip(line_names, parsed_rows, strict=True))
    return Reshaped(
        block_from_rows(block, from_rows, columns),
        from_rows,
        trace_changes=partial(_trace_changes, header_column, rows_by_name, part_names),
        name_parts=lambda rows: part_names[rows],
    )


def _new_names(first_cells: pl.Series, columns_before: int) -> list[str]:
    names = []
    for number, cell in enumerate(first_cells, columns_before + 1):
        name = (cell or "").strip()
        names.append(name or f"column_{number}")
    return names


def _trace_changes(
    header_column: list[str], rows_by_name: dict[str, int], part_names: pl.Series, changes: pl.DataFrame
) -> pl.DataFrame:
    refuse_changes_to(changes, header_column, "the header")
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
