"""Turning the headings between a report's rows into a column."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from rowsift.blocks import Block
from rowsift.series import any_of, blank_to_null, nulls, only_where, with_rows
from rowsift.settings import PATTERN, TEXT, Setting
from rowsift.steps.declaration import (
    Reshaped,
    StepKind,
    block_from_rows,
    cells_under,
    find_column,
    refuse_changes_to,
    refuse_repeated_names,
)


def _sections(block: Block, settings: Mapping[str, Any], carried: str | None) -> Reshaped:
    """`carried` is the last heading of the block before."""
    into = settings["into"]
    heading_column = find_column(block, settings["column"]) if "column" in settings else block.names[0]
    headings = _headings(block, heading_column)
    if "pattern" in settings:
        headings = only_where(headings, headings.str.contains(settings["pattern"]).fill_null(False))

    section = headings.forward_fill()
    if carried is not None:
        section = section.fill_null(carried)
    from_rows = headings.is_null().arg_true()
    section_of_records = only_where(section, ~block.is_broken)[from_rows]

    columns = {name: cells[from_rows] for name, cells in zip(block.names, block.cells, strict=True)}
    if into == heading_column:
        # The headings have a column of their own, which is filled in.
        columns[into] = columns[into].fill_null(section_of_records)
    else:
        refuse_repeated_names([into, *block.names])
        columns = {into: section_of_records, **columns}
    reshaped = block_from_rows(block, from_rows, columns)
    return Reshaped(
        replace(reshaped, skipped_lines=block.skipped_lines + headings.count()),
        from_rows,
        trace_changes=partial(_trace_changes, [] if into == heading_column else [into], from_rows),
        carried=section[-1] if block.height else carried,
    )


def _headings(block: Block, heading_column: str) -> pl.Series:
    """Return the text of each row whose only cell is in the heading column, and null for the other rows."""
    others = [cells for name, cells in zip(block.names, block.cells, strict=True) if name != heading_column]
    has_other_cells = any_of(block.height, (_without_blanks(cells).is_not_null() for cells in others))
    headings = only_where(_without_blanks(cells_under(block, heading_column)), ~has_other_cells)
    if heading_column != block.names[0]:
        return headings
    return headings.fill_null(_lines_of_one_cell(block))


def _without_blanks(cells: pl.Series) -> pl.Series:
    return blank_to_null(cells.str.strip_chars())


def _lines_of_one_cell(block: Block) -> pl.Series:
    """Return the text of each line that is too short to be a record because it is one cell with no delimiter."""
    delimiter = block.source.delimiter
    short = block.broken.filter(pl.col("kind") == "too short")
    if not delimiter or short.is_empty():
        return nulls(block.height)
    raw = short["raw"].str.strip_chars()
    quoted_text = raw.str.extract(r'^"([^"]+)"$')
    bare_text = only_where(raw, ~raw.str.contains(delimiter, literal=True))
    return with_rows(nulls(block.height), short["row"], quoted_text.fill_null(bare_text))


def _trace_changes(new_columns: list[str], from_rows: pl.Series, changes: pl.DataFrame) -> pl.DataFrame:
    refuse_changes_to(changes, new_columns, "a heading")
    return changes.with_columns(row=from_rows[changes["row"]])


SECTIONS = StepKind(
    name="sections",
    title="Turn headings into a column",
    help="Give each row the heading above it. A heading is a row with one cell, and counts as a skipped line",
    settings=(
        Setting("into", TEXT, "The new column. If the headings have a column of their own, name that one", "region"),
        Setting("column", TEXT, "The column in which the headings stand. By default, the first", "Item"),
        Setting("pattern", PATTERN, "A regular expression that a heading must contain", "^Region"),
    ),
    required=("into",),
    reshape=_sections,
    describe=lambda settings: f"Turn the headings between the rows into the column {settings['into']}",
    column_keys=("column",),
)
