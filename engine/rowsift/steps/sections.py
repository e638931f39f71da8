"""Turning the headings between a report's rows into a column."""

import re
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import polars as pl
from msgspec import Struct

from rowsift.blocks import BROKEN_SCHEMA, Block, SkippedLine
from rowsift.errors import RowsiftError
from rowsift.layout.model import Role
from rowsift.layout.rejections import KINDS
from rowsift.series import blank_to_null, filled, mask_of, nulls, only_where, row_numbers, with_rows
from rowsift.settings import FLAG, PATTERN, VALUES, Setting
from rowsift.steps.declaration import (
    SOME_TEXT,
    Carried,
    Reshaped,
    StepKind,
    block_from_rows,
    cells_under,
    find_column,
    refuse_changes_to,
    refuse_repeated_names,
)
from rowsift.structs import replace
from rowsift.values.cells import CellKind, kind_of
from rowsift.values.vocabulary import FALSE_WORDS, TRUE_WORDS
from rowsift.wording import printable, quoted

HEADING_MARKS = (r":$", r"^[^a-z]*[A-Z]{4}[^a-z]*$")
"""What sets headings apart in a report that was typed: a colon, or capitals."""


class _SoFar(Struct, frozen=True):
    """What the earlier blocks of the source showed."""

    section: str | None = None
    first_heading: str | None = None
    last_record: str | None = None
    """The latest record's cell in the column of the headings."""
    has_rows: bool = False


def _sections(block: Block, settings: Mapping[str, Any], carried: Carried) -> Reshaped:
    so_far = carried if isinstance(carried, _SoFar) else _SoFar()
    heading_column = find_column(block, settings["column"]) if "column" in settings else block.names[0]
    cells = cells_under(block, heading_column)
    lone = lone_cells(block, heading_column, [find_column(block, name) for name in settings.get("ignore", ())])
    latest_records = _filled_down(only_where(cells, lone.is_null()), so_far.last_record)
    if "pattern" in settings:
        headings = only_where(lone, lone.str.contains(settings["pattern"]).fill_null(False))
    else:
        headings = _without_sparse_records(block, lone, cells, latest_records, so_far.first_heading)
        block, headings = _with_last_rejected(block, headings)

    into = settings["into"]
    starts = headings
    if into == heading_column:
        # In a column of its own, a heading may also stand beside its first record.
        starts = headings.fill_null(_trimmed(cells))
    else:
        refuse_repeated_names([into, *block.names])
    sections = _section_of_each_row(block, starts, settings, so_far)

    from_rows = headings.is_null().arg_true()
    records = _records_with(block, from_rows, into, sections)
    if len(block.broken) < block.height or headings.count():
        as_written = cells.fill_null(headings).filter(headings.is_not_null())
        first_heading = so_far.first_heading if so_far.first_heading else next(iter(as_written), None)
        so_far = _SoFar(sections[-1], first_heading, latest_records[-1], has_rows=True)
    return Reshaped(
        _with_headings_skipped(records, block.lines, headings),
        from_rows,
        trace_changes=partial(_trace_changes, into, from_rows),
        carried=so_far,
    )


def _section_of_each_row(block: Block, starts: pl.Series, settings: Mapping[str, Any], so_far: _SoFar) -> pl.Series:
    """`starts` has a heading at each row where a section starts."""
    opening = so_far.section if so_far.has_rows else _heading_above(block, starts, settings)
    if settings.get("first_above"):
        starts = starts.fill_null(_repeats_of_title(block))
    return _ended_by_totals(block, starts, opening)


def _records_with(block: Block, rows: pl.Series, name: str, sections: pl.Series) -> Block:
    """Return these rows with their sections in the column of that name, which comes first if it is new."""
    columns = {header: cells[rows] for header, cells in zip(block.names, block.cells, strict=True)}
    new_column = {name: only_where(sections, ~block.is_broken)[rows]}
    return block_from_rows(block, rows, columns | new_column if name in columns else new_column | columns)


def _filled_down(cells: pl.Series, above: str | None) -> pl.Series:
    # Filling positions and gathering is several times quicker than filling text.
    latest = only_where(row_numbers(len(cells)), cells.is_not_null()).forward_fill()
    return cells[latest] if above is None else cells[latest].fill_null(above)


def _ended_by_totals(block: Block, starts: pl.Series, opening: str | None) -> pl.Series:
    """Return each row's section. "Total costs" ends the section Costs, so "Net profit" below it has none."""
    sections = _filled_down(starts, opening)
    totals = block.broken.filter(pl.col("kind") == KINDS[Role.TOTAL])
    names = pl.lit(_as_whole_words(sections[totals["row"]]))
    ends = totals.filter(pl.col("raw").str.to_lowercase().str.contains(names))["row"]
    if ends.is_empty():
        return sections
    return blank_to_null(_filled_down(starts.clone().scatter(ends, ""), opening))


def _as_whole_words(texts: pl.Series) -> pl.Series:
    return r"\b" + texts.str.to_lowercase().str.strip_chars(":").str.escape_regex() + r"\b"


def _trimmed(cells: pl.Series) -> pl.Series:
    return blank_to_null(cells.str.strip_chars())


def _with_headings_skipped(block: Block, lines: pl.Series, headings: pl.Series) -> Block:
    rows = headings.is_not_null().arg_true()
    skipped = [SkippedLine(line, "heading", text) for line, text in zip(lines[rows], headings[rows], strict=True)]
    in_order = sorted([*block.skipped, *skipped], key=lambda skipped_line: skipped_line.line)
    return replace(block, skipped_lines=block.skipped_lines + len(skipped), skipped=tuple(in_order))


# Rows with a single cell


def lone_cells(block: Block, column: str, ignored: Collection[str] = ()) -> pl.Series:
    """Return the text of each row that has a cell in this column and in no other, and null for the other rows."""
    cells = cells_under(block, column)
    others = [cells_under(block, name) for name in block.names if name != column and name not in ignored]
    rows = cells.is_not_null().arg_true()
    # Each column rules out most of the rows that are left.
    for other in others:
        if not rows.is_empty():
            rows = rows.filter(_trimmed(other[rows]).is_null())
    rows = pl.concat([rows, _merged_rows(cells, others)]).sort()
    lone = with_rows(nulls(block.height), rows, _trimmed(cells[rows]))
    return lone.fill_null(_lines_of_one_cell(block)) if column == block.names[0] else lone


def _merged_rows(cells: pl.Series, others: list[pl.Series]) -> pl.Series:
    """Return the rows that have the same words in every cell, which is how some programs save a merged cell."""
    is_merged = filled(len(cells), len(others) > 1)
    for other in others:
        if is_merged.any():
            is_merged &= (other == cells).fill_null(False)
    rows = is_merged.arg_true()
    return rows.filter(pl.Series(map(_may_be_a_heading, cells[rows]), dtype=pl.Boolean))


def _may_be_a_heading(text: str) -> bool:
    is_true_or_false = text.lower() in (*TRUE_WORDS, *FALSE_WORDS)
    return len(text) > 2 and kind_of(text) is CellKind.TEXT and not is_true_or_false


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


# Telling a heading from a record that has only one cell


def _without_sparse_records(
    block: Block, lone: pl.Series, cells: pl.Series, latest_records: pl.Series, first_heading: str | None
) -> pl.Series:
    """Return the lone cells, less those that are written like the record above and unlike the first heading."""
    rows = lone.is_not_null().arg_true()
    sparse_rows = []
    for row, text, cell, record in zip(rows, lone[rows], cells[rows], latest_records[rows], strict=True):
        as_written = cell if cell else text
        if _goes_on_with(as_written, record, first_heading):
            sparse_rows.append(row)
        elif first_heading is None:
            first_heading = as_written
        elif record is not None and _has_mark(first_heading) and not _has_mark(text) and not _has_mark(record):
            raise RowsiftError(
                f"{printable(block.source.path)} line {block.lines[row]}: {quoted(text)} has a row to itself, "
                f"but is not written like the heading {quoted(first_heading)}",
                'Set pattern to what only the headings have, or to "." if every such row is a heading.',
            )
    return only_where(lone, ~mask_of(block.height, pl.Series(sparse_rows, dtype=pl.UInt32)))


def _with_last_rejected(block: Block, headings: pl.Series) -> tuple[Block, pl.Series]:
    """Return the block and its headings, with a lone cell in the source's last row rejected: nothing is under it."""
    row = block.height - 1
    if not block.is_last or row < 0 or headings[row] is None:
        return block, headings
    is_earlier = row_numbers(block.height) < row
    if not block.is_broken[row]:
        reason = "has a single cell and no rows under it; set the step's pattern to say whether it is a heading"
        fault = pl.DataFrame([(row, "empty section", reason, headings[row])], BROKEN_SCHEMA, orient="row")
        cells = tuple(only_where(cells, is_earlier) for cells in block.cells)
        block = replace(block, cells=cells, broken=pl.concat([block.broken, fault]))
    return block, only_where(headings, is_earlier)


def _goes_on_with(cell: str, record: str | None, first_heading: str | None) -> bool:
    """Whether the cell is in one series with the record's, and the headings are not."""
    shape = _shape(cell)
    is_like_the_record = bool(shape) and record is not None and shape == _shape(record)
    return is_like_the_record and (first_heading is None or shape != _shape(first_heading))


def _shape(cell: str) -> str:
    """Return what marks a cell as one of a series: "SKU-0" for "SKU-104", spaces if it is indented, or else nothing."""
    if re.search("[0-9]", cell):
        return re.sub("[0-9]+", "0", cell.strip())
    return "  " if cell[:2].isspace() else ""


def _has_mark(text: str) -> bool:
    return any(re.search(mark, text.strip()) for mark in HEADING_MARKS)


# The first heading, where it stands above the header


def title_above_header(block: Block) -> str | None:
    """Return the text of the line directly above the header, if it has a single cell."""
    layout = block.source.layout
    if layout is None or not layout.header_line:
        return None
    above = [row for row in layout.first_rows if row.line == layout.table.first_line - 1 and row.size == 1]
    return above[0].texts[0] if above else None


def _repeats_of_title(block: Block) -> pl.Series:
    """Return the first heading at each row above which it comes again, where it was skipped as a repeated title."""
    title = title_above_header(block)
    padding = f' "{block.source.delimiter or ","}'
    lines = [skipped.line for skipped in block.skipped if skipped.raw.strip(padding) == title]
    rows = block.lines.search_sorted(pl.Series(lines, dtype=pl.Int64))
    return nulls(block.height).scatter(rows.filter(rows < block.height), title)


def _heading_above(block: Block, starts: pl.Series, settings: Mapping[str, Any]) -> str | None:
    """Return the heading of the records that come before any heading in the table."""
    has_content = ~block.is_broken | starts.is_not_null()
    first_starts = starts.filter(has_content).head(1)
    title = title_above_header(block)
    if title is None or not first_starts.has_nulls():
        return None
    if "first_above" not in settings:
        raise RowsiftError(
            f"{printable(block.source.path)}: the first rows have no heading, unless it is {quoted(title)} "
            "above the header",
            "Set first_above = true if that is their heading, or false if it is a title.",
        )
    return title if settings["first_above"] else None


def _trace_changes(into: str, from_rows: pl.Series, changes: pl.DataFrame) -> pl.DataFrame:
    # Writing a value beside one record would start a section there, and so change the rows below it.
    refuse_changes_to(changes, [into], "a heading")
    return changes.with_columns(row=from_rows[changes["row"]])


SECTIONS = StepKind(
    name="sections",
    title="Turn headings into a column",
    help="Give each row the heading above it. A heading is a row with one cell, and counts as a skipped line",
    settings=(
        Setting(
            "into", SOME_TEXT, "The new column. If the headings have a column of their own, name that one", "region"
        ),
        Setting("column", SOME_TEXT, "The column in which the headings stand. By default, the first", "Item"),
        Setting("pattern", PATTERN, "A regular expression that a heading must contain", "^Region"),
        Setting("ignore", VALUES, "Other columns in which a heading's row may have cells", "region"),
        Setting("first_above", FLAG, "Whether the line above the header is the first heading", "true"),
    ),
    required=("into",),
    reshape=_sections,
    describe=lambda settings: f"Turn the headings between the rows into the column {settings['into']}",
    column_keys=("column", "ignore"),
    passes_columns_through=True,
)
