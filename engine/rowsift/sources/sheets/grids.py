"""Lays a sheet's filled cells out as rows and columns."""

from collections.abc import Iterable, Iterator, Mapping

import polars as pl

from rowsift.series import nulls, places_among
from rowsift.sources import limits
from rowsift.sources.delimited.dialect import Dialect
from rowsift.sources.faults import Fault, stray_cell
from rowsift.sources.scanning import cell_schema
from rowsift.sources.sheets.book import CELLS, Run, as_rows
from rowsift.sources.tables import Grid

# A row's raw text is its cells as CSV.
SPELLING = Dialect()
# The first grid is small, so that it is on screen at once. Each of the next is this many times as long.
_FIRST_ROWS = 500
_GROWTH = 8
# A list of cells takes several times the room that they do in a block.
_BULKINESS = 4


def grids_of(runs: Iterable[Run], width: int, first_line: int, faults: Mapping[int, Fault]) -> Iterator[Grid]:
    """The rows from `first_line` on, of which `runs` has the cells. `faults` has those that are known to be broken."""
    rows = min(_FIRST_ROWS, limits.block_rows(width))
    line_before = first_line - 1
    held = CELLS.to_frame()
    for run in runs:
        held = held.vstack(run.cells)
        while held.height and held["line"][-1] >= held["line"][0] + rows:
            count = int((held["line"] < held["line"][0] + rows).sum())
            grid = _grid(held[:count], width, line_before, faults)
            grid.fraction = run.fraction_read
            yield grid
            line_before = held["line"][count - 1]
            held = held[count:]
            rows = min(_GROWTH * rows, limits.block_rows(width * _BULKINESS))
    grid = _grid(held, width, line_before, faults)
    grid.last = True
    yield grid


def _grid(cells: pl.DataFrame, width: int, line_before: int, known_faults: Mapping[int, Fault]) -> Grid:
    """One blank row stands for each run of blank rows, and the others count as skipped."""
    cells = cells.drop("currency").rechunk()
    filled_lines = cells["line"].filter(cells["line"].diff().fill_null(1) != 0)
    following_lines = filled_lines.shift(fill_value=line_before) + 1
    blank_lines = following_lines.filter(following_lines < filled_lines)
    lines = pl.concat([filled_lines, blank_lines]).sort().alias("line")
    last_line = lines[-1] if len(lines) else line_before

    faults = {line: fault for line, fault in known_faults.items() if line_before < line <= last_line}
    is_outside = cells["column"] >= width
    if faults or is_outside.any():
        wide_lines = cells["line"].filter(is_outside).implode()
        faults |= _stray_cell_faults(cells.filter(cells["line"].is_in(wide_lines)), width)
        is_broken = cells["line"].is_in(pl.Series(list(faults), dtype=pl.Int64).implode())
        cells = cells.filter(~is_outside & ~is_broken)
    frame = pl.DataFrame([*_columns(cells, lines, width), lines])
    return Grid(frame, faults, skipped=last_line - line_before - len(lines))


def _columns(cells: pl.DataFrame, lines: pl.Series, width: int) -> list[pl.Series]:
    """All the columns are gathered end to end in one series, which is then sliced."""
    height = len(lines)
    first_line = lines[0] if height else 0
    line_count = lines[-1] - first_line + 1 if height else 0
    row_by_line = nulls(line_count, pl.Int64).scatter(lines - first_line, pl.int_range(height, eager=True))
    places = cells["column"] * height + row_by_line[cells["line"] - first_line]
    texts = cells["text"][places_among(width * height, places)]
    return [texts.slice(position * height, height).alias(name) for position, name in enumerate(cell_schema(width))]


def _stray_cell_faults(cells: pl.DataFrame, width: int) -> dict[int, Fault]:
    """A fault for each row that has more than spaces to the right of the table."""
    faults = {}
    for line, row in as_rows(cells):
        strays = [position for position in range(width, len(row)) if row[position].strip()]
        if strays:
            faults[line] = stray_cell(row, strays[-1], SPELLING.spell(row))
    return faults
