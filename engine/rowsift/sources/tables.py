"""From the rows of a file or sheet to blocks of records, with what is no record skipped or rejected."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, zip_longest

import polars as pl
from msgspec import Struct, field

from rowsift.blocks import Block, SkippedLine, SourceInfo
from rowsift.layout.body import Body, Settled
from rowsift.layout.cells import PADDING
from rowsift.layout.layout import Layout
from rowsift.layout.mending import Mender
from rowsift.layout.model import Role
from rowsift.layout.rejections import KINDS, REASONS, in_table_below
from rowsift.series import nulls
from rowsift.sources import limits
from rowsift.sources.faults import Fault, broken_frame, stray_cell
from rowsift.sources.scanning import cell_schema

# Writes cells as a line in the source's own format.
Spell = Callable[[Sequence[str]], str]


class Grid(Struct):
    """Consecutive rows, blank ones included."""

    frame: pl.DataFrame
    """The columns of `cell_schema`, then `line`. A row with a fault has only nulls for cells."""
    faults: dict[int, Fault] = field(default_factory=dict)
    skipped: int = 0
    """How many lines the reader left out."""
    fraction: float = 1.0
    last: bool = False


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[pl.Series]:
    """The rows as the columns of a grid. Empty cells are null, and short rows are filled up with nulls."""
    columns = zip(cell_schema(width), zip_longest([""] * width, *rows), strict=False)
    return [pl.Series(name, [cell or None for cell in cells[1:]], pl.String) for name, cells in columns]


def joined_grids(grids: Iterator[Grid], count: int) -> Iterator[Grid]:
    """The first grid as it is, so that it comes soon, and then `count` grids at a time as one."""
    yield from islice(grids, 1)
    yield from iter(partial(_join_next, grids, count), None)


def _join_next(grids: Iterator[Grid], count: int) -> Grid | None:
    parts: list[Grid] = []
    cells = 0
    for grid in islice(grids, count):
        parts.append(grid)
        cells += grid.frame.height * grid.frame.width
        if 2 * cells >= limits.BLOCK_CELLS:
            break
    if not parts:
        return None
    return Grid(
        pl.concat([grid.frame for grid in parts], rechunk=False),
        {line: fault for grid in parts for line, fault in grid.faults.items()},
        sum(grid.skipped for grid in parts),
        parts[-1].fraction,
        parts[-1].last,
    )


def table_blocks(
    grids: Iterable[Grid], layout: Layout, info: Callable[[], SourceInfo], spell: Spell
) -> Iterator[Block]:
    """The records of the table. `grids` start at the layout's first line."""
    builder = _BlockBuilder(layout, spell, info().delimiter or ",")
    body = Body(layout)

    def block_settled_by(grid: Grid) -> Block | None:
        frame, faults = builder.take_in(grid)
        body.add(frame, {line: fault.cells for line, fault in faults.items()})
        settled = body.finish() if grid.last else body.settle()
        return None if settled is None else builder.block(settled, info(), grid)

    # Unlike a loop, this lets go of each grid before the next is read, which can then use its memory.
    yield from filter(None, map(block_settled_by, grids))


class _BlockBuilder:
    """Keeps the faults and the skipped lines until the rows that they belong to are settled."""

    def __init__(self, layout: Layout, spell: Spell, delimiter: str) -> None:
        self._layout = layout
        self._spell = spell
        self._mender = Mender(layout, delimiter)
        self._faults: dict[int, Fault] = {}
        self._skipped: list[SkippedLine] = []
        self._rejected_above: list[int] = []
        self._skipped_count = layout.table.first_line - 1
        for row in layout.first_rows:
            if row.line in layout.head:
                self._take_in_head_row(row.line, row.cells)

    def _take_in_head_row(self, line: int, cells: Sequence[str]) -> None:
        role = self._layout.head[line].role
        if role in KINDS:
            self._faults[line] = Fault(KINDS[role], REASONS[role], self._spell(cells), cells)
            self._rejected_above.append(line)
            self._skipped_count -= line < self._layout.table.first_line
        elif role in (Role.TITLE, Role.ATTRIBUTE):
            self._skipped.append(SkippedLine(line, role.value, self._spell(cells)))
            self._skipped_count += role is Role.ATTRIBUTE

    def take_in(self, grid: Grid) -> tuple[pl.DataFrame, dict[int, Fault]]:
        """The grid's rows and faults, after mending what can be, and faulting values in the margins."""
        faults = {}
        mended = {}
        for line, fault in grid.faults.items():
            cells = self._mender.mended(fault.cells)
            if cells is None:
                faults[line] = fault
            else:
                mended[line] = cells
        frame = _with_rows(grid.frame, mended) if mended else grid.frame
        faults |= self._strays(frame)
        self._faults |= faults
        self._skipped_count += grid.skipped
        return frame, faults

    def _strays(self, frame: pl.DataFrame) -> dict[int, Fault]:
        """The rows with a value in an empty margin."""
        faults: dict[int, Fault] = {}
        for position in set(range(self._layout.width)).difference(self._layout.positions):
            if frame[:, position].null_count() < frame.height:
                for line, cells in _cells_by_line(frame.filter(pl.nth(position).str.strip_chars(PADDING) != "")):
                    faults.setdefault(line, stray_cell(cells, position, self._spell(cells)))
        return faults

    def block(self, settled: Settled, info: SourceInfo, grid: Grid) -> Block:
        """The block of the rows that were settled once `grid` was read."""
        rows = settled.rows.drop("after_blank")
        self._reject_non_records(rows, settled)
        for row in settled.skipped:
            fault = self._faults.pop(row.line, None)
            if row.role is not Role.BLANK:
                raw = fault.raw if fault else self._spell(row.cells)
                self._skipped.append(SkippedLine(row.line, row.role.value, raw))
        if self._rejected_above:
            empty = [nulls(len(self._rejected_above)).alias(name) for name in rows.columns[:-1]]
            rows = pl.DataFrame([*empty, pl.Series("line", self._rejected_above, pl.Int64)]).vstack(rows)

        lines = rows["line"].rechunk()
        end = lines[-1] if rows.height else 0
        broken_lines = sorted(line for line in self._faults if line <= end)
        faults = [self._faults.pop(line) for line in broken_lines]
        broken = lines.search_sorted(pl.Series(broken_lines, dtype=pl.Int64))
        cells = rows[:, list(self._layout.positions)].rechunk()
        if faults and any(column.null_count() < len(broken) for column in cells[broken]):
            cells = pl.DataFrame([column.scatter(broken, None) for column in cells])

        block = Block(
            source=info,
            names=self._layout.names,
            cells=tuple(cells),
            lines=lines,
            broken=broken_frame(broken, faults),
            skipped_lines=self._skipped_count + settled.blank_count + len(settled.skipped),
            fraction_read=grid.fraction,
            is_last=grid.last,
            skipped=tuple(self._skipped),
        )
        self._skipped = []
        self._skipped_count = 0
        self._rejected_above = []
        return block

    def _reject_non_records(self, rows: pl.DataFrame, settled: Settled) -> None:
        lines = rows["line"]
        roles = {line: verdict.role for line, verdict in settled.verdicts.items() if verdict.role in KINDS}
        if roles:
            for line, cells in _cells_by_line(rows.filter(lines.is_in(list(roles)))):
                self._reject(line, cells, KINDS[roles[line]], REASONS[roles[line]])
        for table in settled.other_tables:
            reason = in_table_below(table.header_line)
            start = lines.search_sorted(table.start)
            stop = lines.search_sorted(int(table.stop)) if table.has_ended else rows.height
            for line, cells in _cells_by_line(rows[start:stop]):
                self._reject(line, cells, KINDS[Role.OTHER_TABLE], reason)

    def _reject(self, line: int, cells: Sequence[str], kind: str, reason: str) -> None:
        fault = self._faults.get(line)
        if fault is None:
            self._faults[line] = Fault(kind, reason, self._spell(cells), cells)
        else:
            self._faults[line] = Fault(kind, reason, fault.raw, fault.cells)


def _cells_by_line(rows: pl.DataFrame) -> Iterator[tuple[int, list[str]]]:
    for *cells, line in rows.iter_rows():
        yield line, [cell or "" for cell in cells]


def _with_rows(frame: pl.DataFrame, cells_by_line: dict[int, Sequence[str]]) -> pl.DataFrame:
    """The frame with these cells in the rows of those lines."""
    lines = sorted(cells_by_line)
    indexes = frame["line"].search_sorted(pl.Series(lines, dtype=pl.Int64))
    columns = text_columns([cells_by_line[line] for line in lines], frame.width - 1)
    return frame.with_columns(frame[column.name].clone().scatter(indexes, column) for column in columns)
