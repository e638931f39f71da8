"""A sheet's cells laid out as the rows and columns of its table."""

from collections.abc import Collection, Iterator

import polars as pl

from rowsift.layout.cells import reach
from rowsift.layout.layout import Layout
from rowsift.series import nulls, places_among
from rowsift.sources import limits
from rowsift.sources.delimited.dialect import Dialect
from rowsift.sources.faults import Fault, stray_cell
from rowsift.sources.scanning import cell_schema
from rowsift.sources.tables import Grid
from rowsift.sources.xlsx.parts import Sheet, Workbook
from rowsift.sources.xlsx.rows import CELLS, as_rows, sheet_cells

# A row's raw text is its cells as CSV.
SPELLING = Dialect()
FIRST_ROWS = 500


def sheet_grids(book: Workbook, sheet: Sheet, layout: Layout, path: str, signed: Collection[int]) -> Iterator[Grid]:
    width, previous = layout.width, layout.first_line - 1
    size, held = min(FIRST_ROWS, limits.block_rows(width)), CELLS.to_frame()
    for cells, fraction in sheet_cells(book, sheet, path, signed):
        held = held.vstack(cells.filter(cells["line"] > previous))
        while held.height and held["line"][-1] >= (end := held["line"][0] + size):
            count = int((held["line"] < end).sum())
            yield _grid(held[:count], width, previous, fraction)
            previous, held = held["line"][count - 1], held[count:]
            # Cells take several times the room here that they do in a block.
            size = min(8 * size, limits.block_rows(width * 4))
    yield _grid(held, width, previous, 1.0, last=True)


def _grid(cells: pl.DataFrame, width: int, previous: int, fraction: float, *, last: bool = False) -> Grid:
    """The rows after the line `previous`. One blank row stands for each run of them."""
    cells = cells.rechunk()
    filled = cells["line"].filter(cells["line"].diff().fill_null(1) != 0)
    expected = filled.shift(fill_value=previous) + 1
    lines = pl.concat([filled, expected.filter(expected < filled)]).sort().alias("line")
    skipped = filled[-1] - previous - len(lines) if len(filled) else 0
    faults: dict[int, Fault] = {}
    if (is_outside := cells["column"] >= width).any():
        faults = _strays(cells.filter(cells["line"].is_in(cells["line"].filter(is_outside).implode())), width)
        cells = cells.filter(~is_outside & ~cells["line"].is_in(pl.Series(list(faults), dtype=pl.Int64).implode()))
    height, first = len(lines), lines[0] if len(lines) else 0
    rows = nulls(lines[-1] - first + 1 if height else 0, pl.Int64).scatter(
        lines - first, pl.int_range(height, eager=True)
    )
    places = cells["column"] * height + rows[cells["line"] - first]
    order = places_among(width * height, places)
    texts = cells["text"][order]
    columns = [texts.slice(at * height, height).alias(name) for at, name in enumerate(cell_schema(width))]
    return Grid(pl.DataFrame([*columns, lines]), faults, skipped, fraction, last)


def _strays(cells: pl.DataFrame, width: int) -> dict[int, Fault]:
    """The rows with more than spaces outside the table."""
    return {
        line: stray_cell(row, last - 1, SPELLING.spell(row))
        for line, row in as_rows(cells)
        if (last := reach(row)) > width
    }
