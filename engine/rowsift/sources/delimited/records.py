"""Chunks of text as grids of cells. Regular lines go to Polars, and only the others are split in Python."""

from collections.abc import Iterable, Iterator

import polars as pl
from msgspec import Struct, field

from rowsift.layout.cells import is_value
from rowsift.layout.layout import Layout
from rowsift.sources import limits
from rowsift.sources.decoding import Chunk, Text, is_utf8
from rowsift.sources.delimited.dialect import Dialect, Record
from rowsift.sources.delimited.regular import (
    lines_with_empty_extras,
    read_if_all_regular,
    read_regular,
    regular_lines,
    without_closing_delimiters,
)
from rowsift.sources.faults import Fault, bad_encoding, bad_quote, stray_cell, wrong_width
from rowsift.sources.scanning import line_bounds, split_lines
from rowsift.sources.tables import Grid, text_columns

# How far a cell with a stray quote is followed in search of its end.
_LOOSE_BYTES = 8192


def named_cells(raw: str, dialect: Dialect, layout: Layout) -> dict[str, str | None]:
    """The cells of one record that a person has repaired, by name. Raises RowsiftError if it is still broken."""
    cells = dialect.split_line(raw)
    if cells is None:
        raise bad_quote(raw).as_error()
    return cells_by_name(cells, raw, layout)


def cells_by_name(cells: list[str], raw: str, layout: Layout) -> dict[str, str | None]:
    """The cells of a whole row under the table's names. Raises RowsiftError if they do not fit."""
    if not layout.shortest <= len(cells) <= layout.width:
        raise wrong_width(cells, layout.width, raw).as_error()
    for position in set(range(len(cells))).difference(layout.positions):
        if cells[position].strip():
            raise stray_cell(cells, position, raw).as_error()
    padded = cells + [""] * layout.width
    return {name: padded[position] or None for name, position in zip(layout.names, layout.positions, strict=True)}


def raw_text(record: bytes) -> str:
    return record.decode(errors="replace").rstrip("\r\n")


class _Irregular(Struct):
    """A record that was split in Python."""

    content: list[str] | Fault
    """Its cells or its fault."""
    end: int


class _Step(Struct):
    """What one step made of the start of some data."""

    grid: Grid
    size: int
    """How many bytes it took."""
    line_count: int
    can_go_on: bool
    """Whether more can be taken from the data as it is, without waiting for the next chunk."""


class _MixedLines(Struct):
    """A run of lines, while its irregular records are split one by one. Lines are counted from its start."""

    size: int
    line_count: int
    for_polars: list[bytes | memoryview] = field(default_factory=list)
    """The regular lines, with an empty line in the place of each other record."""
    rows: dict[int, list[str]] = field(default_factory=dict)
    """The cells for those places, by row."""
    faults: dict[int, Fault] = field(default_factory=dict)
    continuation_lines: list[int] = field(default_factory=list)
    odd_lines: int = 0
    """Irregular records of one line. Those of several lines are regular to the fastest reader."""
    has_empty_extras: bool = False
    """Whether some of the lines for Polars end in delimiters that it must not see."""

    def add(self, line: int, content: list[str] | Fault, line_span: int) -> None:
        self.for_polars.append(b"\n")
        if isinstance(content, Fault):
            self.faults[line] = content
        else:
            self.rows[line - len(self.continuation_lines)] = content
        if line_span == 1:
            self.odd_lines += 1
        else:
            self.continuation_lines += range(line + 1, line + line_span)
            self.line_count = max(self.line_count, line + line_span)


class Splitter:
    """One pass over a file."""

    def __init__(self, text: Text, dialect: Dialect, layout: Layout) -> None:
        self._text = text
        self._dialect = dialect
        self._layout = layout
        self._line = layout.first_line
        self._expects_regular = True

    def grids(self, chunks: Iterable[Chunk]) -> Iterator[Grid]:
        """The rows in `chunks`, which start at the first record."""
        data = b""
        fraction = 0.0
        for chunk in chunks:
            data += chunk.data
            can_go_on = True
            while can_go_on:
                step = self._all_regular(data, chunk.last)
                if step is None:
                    step = self._line_by_line(data, chunk.last)
                share = step.size / len(data) if data else 1
                fraction = chunk.fraction - (chunk.fraction - fraction) * (1 - share)
                data = data[step.size :]
                can_go_on = step.can_go_on
                self._line += step.line_count
                step.grid.fraction = fraction
                step.grid.last = chunk.last and not can_go_on
                yield step.grid

    def _all_regular(self, data: bytes, last: bool) -> _Step | None:
        if not self._expects_regular or not data:
            return None
        run = read_if_all_regular(data, self._dialect, self._layout)
        if run is None:
            return None
        left = len(data) - run.size
        grid = Grid(run.frame.with_columns(line=run.frame["line"] + self._line))
        return _Step(grid, run.size, run.line_count, can_go_on=left > (0 if last else limits.RECORD_BYTES))

    def _line_by_line(self, data: bytes, last: bool) -> _Step:
        bounds = line_bounds(data)
        line_count = min(len(bounds) - 1, max(1, limits.BLOCK_CELLS // self._layout.width))
        mixed = _MixedLines(bounds[line_count], line_count)
        lines = split_lines(data[: mixed.size])
        irregular = (~regular_lines(lines, self._dialect, self._layout)).arg_true()
        if len(irregular):
            has_extras = lines_with_empty_extras(lines[irregular], self._dialect, self._layout)
            mixed.has_empty_extras = has_extras.any()
            irregular = irregular.filter(~has_extras)
        view = memoryview(data)
        position = 0
        needs_more_data = False
        starts = bounds[irregular].to_list()
        ends = bounds[irregular + 1].to_list()
        for line, start, line_end in zip(irregular.to_list(), starts, ends, strict=True):
            if start < position:
                continue
            record = self._irregular_record(data, start, line_end, last)
            if record is None:
                mixed.size = start
                mixed.line_count = line
                needs_more_data = True
                break
            mixed.for_polars.append(view[position:start])
            mixed.add(line, record.content, 1 if record.end == line_end else data.count(b"\n", start, record.end))
            position = record.end
        size = max(mixed.size, position)
        mixed.for_polars.append(view[position:size])
        # No line passes for regular by itself if the table is very wide or its delimiter long.
        self._expects_regular = (mixed.odd_lines < 2 and not mixed.has_empty_extras) or len(irregular) == line_count
        return _Step(self._grid(mixed), size, mixed.line_count, can_go_on=size < len(data) and not needs_more_data)

    def _grid(self, mixed: _MixedLines) -> Grid:
        lines = pl.int_range(self._line, self._line + mixed.line_count, eager=True)
        if mixed.continuation_lines:
            lines = lines.scatter(mixed.continuation_lines, None).drop_nulls()
        regular = b"".join(mixed.for_polars)
        if mixed.has_empty_extras:
            regular = without_closing_delimiters(regular, self._dialect)
        frame = self._cells(regular, mixed.rows)
        faults = {self._line + line: fault for line, fault in mixed.faults.items()}
        return Grid(frame.with_columns(line=lines), faults)

    def _cells(self, regular: bytes, rows: dict[int, list[str]]) -> pl.DataFrame:
        """The regular lines, with `rows` in place of empty ones."""
        width = self._layout.width
        if not regular.lstrip(b"\n"):
            return pl.DataFrame(text_columns([rows.get(row, ()) for row in range(len(regular))], width))
        frame = read_regular(regular, self._dialect, width)
        if not rows:
            return frame
        places = pl.Series(list(rows), dtype=pl.UInt32)
        split = text_columns(list(rows.values()), width)
        return pl.DataFrame([column.scatter(places, cells) for column, cells in zip(frame, split, strict=True)])

    def _irregular_record(self, data: bytes, start: int, line_end: int, last: bool) -> _Irregular | None:
        """The record that starts here, or None if it takes more data to tell where it ends."""
        record = self._dialect.split(data, start)
        if record is None and self._dialect.loose:
            cells = self._dialect.split_loosely(data[start:line_end])
            if cells and len(cells) == self._layout.width:
                record = Record(cells, line_end)
        if record is None:
            end = self._bad_quote_end(data, start, line_end, last)
            return None if end is None else _Irregular(bad_quote(raw_text(data[start:end])), end)
        if record.end > line_end and self._is_runaway(data[start : record.end]):
            return _Irregular(bad_quote(raw_text(data[start:line_end])), line_end)
        return _Irregular(self._checked(record.cells, data[start : record.end]), record.end)

    def _checked(self, cells: list[str], record: bytes) -> list[str] | Fault:
        layout = self._layout
        if not is_utf8(record):
            return bad_encoding(self._text.encoding, raw_text(record))
        if layout.shortest <= len(cells) <= layout.width:
            return bad_quote(raw_text(record)) if self._dialect.splits_a_quotation(record) else cells
        is_blank = not any(map(str.strip, cells))
        return [] if is_blank else wrong_width(cells, layout.width, raw_text(record))

    def _bad_quote_end(self, data: bytes, start: int, line_end: int, last: bool) -> int | None:
        """A bad quote costs its line, and any further lines that are evidently the rest of its cell."""
        can_wait = not last and len(data) - start <= limits.RECORD_BYTES
        if can_wait and (len(data) < start + _LOOSE_BYTES or self._dialect.is_unclosed(data, start)):
            return None
        end = self._dialect.damaged_record_end(data, start, start + _LOOSE_BYTES, self._layout.width)
        return line_end if end is None or self._is_runaway(data[start:end]) else end

    def _is_runaway(self, record: bytes) -> bool:
        """Whether a quote that was never meant to span lines has swallowed the records after it."""
        if len(record) > limits.RECORD_BYTES:
            return True
        width = self._layout.width
        delimiter = self._dialect.delimiter
        lines = record.decode(errors="replace").split("\n")[:-1]
        if width < 2 or any(line.count(delimiter) < width - 1 for line in lines):
            return False
        without_marks = [self._dialect.without_ditto_marks(line) for line in lines]
        if without_marks[0] != lines[0]:
            lines = without_marks
        rows = [self._dialect.split_line(line) or [] for line in lines[1:]]
        return all(len(cells) == width for cells in rows) and self._look_like_records(rows, lines)

    def _look_like_records(self, rows: list[list[str]], lines: list[str]) -> bool:
        """Whether rows of the table's width are records, and not just lines of prose with as many commas."""
        value_positions = self._layout.value_positions
        if not value_positions:
            return self._layout.width > 2 or not any(f"{self._dialect.delimiter} " in line for line in lines)
        position = value_positions[0]
        return 2 * sum(is_value(cells[position]) for cells in rows) > len(rows)
