"""Chunks of text as grids of cells. Regular lines go to Polars, and only the others are split in Python."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from rowsift.layout.cells import is_rule, is_value
from rowsift.layout.layout import SIGNATURE_SEPARATOR, Layout, signature
from rowsift.sources import limits
from rowsift.sources.decoding import Chunk, Text, is_utf8
from rowsift.sources.delimited.dialect import Dialect
from rowsift.sources.delimited.regular import read_if_all_regular, read_regular, regular_lines
from rowsift.sources.faults import Fault, bad_encoding, bad_quote, stray_cell, wrong_width
from rowsift.sources.scanning import count_of, line_bounds, split_lines
from rowsift.sources.tables import Grid, text_columns

# How far a cell with a stray quote is followed in search of its end.
_LOOSE_BYTES = 8192
_HASH = ord("#")
_STAND_IN = "\x1f"


def named_cells(raw: str, dialect: Dialect, layout: Layout) -> dict[str, str | None]:
    """One record, as a person repaired it."""
    if (cells := dialect.split_line(raw)) is None:
        raise bad_quote(raw).as_error()
    if not layout.shortest <= len(cells) <= layout.width:
        raise wrong_width(cells, layout.width, raw).as_error()
    for position in set(range(len(cells))).difference(layout.positions):
        if cells[position].strip():
            raise stray_cell(cells, position, raw).as_error()
    cells += [""] * layout.width
    return {name: cells[position] or None for name, position in zip(layout.names, layout.positions, strict=True)}


class Splitter:
    """One pass over a file."""

    def __init__(self, text: Text, dialect: Dialect, layout: Layout) -> None:
        self._text, self._dialect, self._layout = text, dialect, layout
        self._line = layout.first_line
        self._repeat_starts = {repeat.partition(SIGNATURE_SEPARATOR)[0] for repeat in layout.repeats}
        # The first chunk is small, and reading it line by line spares small files the import of NumPy.
        self._expects_regular = False

    def grids(self, chunks: Iterable[Chunk]) -> Iterator[Grid]:
        """`chunks` start at the first record."""
        rest, done = b"", 0.0
        for chunk in chunks:
            data, more = rest + chunk.data, True
            while more:
                if self._expects_regular and data and (regular := self._all_regular(data)):
                    frame, size, line_count = regular
                    grid = Grid(frame.with_columns(line=frame["line"] + self._line))
                    self._line += line_count
                    more = size < len(data) and (chunk.last or len(data) - size > limits.RECORD_BYTES)
                else:
                    grid, size, more = self._line_by_line(data, chunk.last)
                done = done + (chunk.fraction - done) * size / len(data) if size < len(data) else chunk.fraction
                data = rest = data[size:]
                grid.fraction, grid.last = done, chunk.last and not more
                yield grid

    def _all_regular(self, data: bytes) -> tuple[pl.DataFrame, int, int] | None:
        """Polars splits at one byte only, so one stands in for a delimiter such as `||`."""
        delimiter, stand_in = self._dialect.delimiter.encode(), _STAND_IN.encode()
        if len(delimiter) == 1 or self._dialect.padded or stand_in in data:
            return read_if_all_regular(data, self._dialect, self._layout)
        data = data.replace(delimiter, stand_in)
        if not (regular := read_if_all_regular(data, replace(self._dialect, delimiter=_STAND_IN), self._layout)):
            return None
        frame, size, line_count = regular
        if self._dialect.quote and self._dialect.quote.encode() in data:
            frame = frame.with_columns(pl.col(pl.String).str.replace_many([_STAND_IN], [self._dialect.delimiter]))
        return frame, size + count_of(data, stand_in, size) * (len(delimiter) - 1), line_count

    def _line_by_line(self, data: bytes, last: bool) -> tuple[Grid, int, bool]:
        """A grid, how many bytes it took, and whether more can be taken from `data` as it is."""
        layout, view, bounds = self._layout, memoryview(data), line_bounds(data)
        line_count = most = min(len(bounds) - 1, max(1, limits.BLOCK_CELLS // layout.width))
        size, more = bounds[most], bounds[most] < len(data)
        irregular = (~regular_lines(split_lines(data[:size]), self._dialect, layout)).arg_true()

        # In what Polars reads, an empty line keeps the place of each record that is split here.
        pieces, position, odd_lines = list[bytes | memoryview](), 0, 0
        rows, faults, no_record, skipped = dict[int, list[str]](), dict[int, Fault](), list[int](), 0
        starts, ends = bounds[irregular].to_list(), bounds[irregular + 1].to_list()
        for index, start, line_end in zip(irregular.to_list(), starts, ends, strict=True):
            if start < position:
                continue
            if (record := self._record(data, start, line_end, last)) is None:
                size, line_count, more = start, index, False
                break
            outcome, end = record
            pieces += (view[position:start], b"" if outcome is None else b"\n")
            position = end
            if outcome is None:
                no_record.append(index)
                skipped += 1
            elif isinstance(outcome, Fault):
                faults[self._line + index] = outcome
            elif outcome:
                rows[index - len(no_record)] = outcome
            if end == line_end:
                odd_lines += 1
            else:
                spanned = data.count(b"\n", start, end)
                no_record += range(index + 1, index + spanned)
                size, line_count = max(size, end), max(line_count, index + spanned)
        pieces.append(view[position:size])
        # No line passes for regular by itself if the table is very wide or its delimiter long.
        self._expects_regular = odd_lines < 2 or len(irregular) == most

        lines = pl.int_range(self._line, self._line + line_count, eager=True)
        if no_record:
            lines = lines.scatter(no_record, None).drop_nulls()
        self._line += line_count
        frame = self._cells(b"".join(pieces), rows)
        return Grid(frame.with_columns(line=lines), faults, skipped), size, more and size < len(data)

    def _cells(self, regular: bytes, rows: dict[int, list[str]]) -> pl.DataFrame:
        """The regular lines, with `rows` in place of empty ones."""
        width = self._layout.width
        if not regular.lstrip(b"\n"):
            return pl.DataFrame(text_columns([rows.get(at, ()) for at in range(len(regular))], width))
        frame = read_regular(regular, self._dialect, width)
        if not rows:
            return frame
        at, split = pl.Series(list(rows), dtype=pl.UInt32), text_columns(list(rows.values()), width)
        return pl.DataFrame([column.scatter(at, cells) for column, cells in zip(frame, split, strict=True)])

    def _record(
        self, data: bytes, start: int, line_end: int, last: bool
    ) -> tuple[list[str] | Fault | None, int] | None:
        """What starts here (cells, a fault, or None for a line to skip) and its end. None if that takes more data."""
        layout = self._layout
        record = self._dialect.split(data, start)
        if data[start] == _HASH and self._is_comment(data[start:line_end]):
            return None, line_end
        if record and record[1] > line_end and self._is_runaway(data[start : record[1]]):
            return bad_quote(_raw(data[start:line_end])), line_end
        if record is None and self._dialect.loose and (mended := self._dialect.split_loosely(data[start:line_end])):
            record = (mended, line_end) if len(mended) == layout.width else None
        if record is None:
            end = self._bad_quote_end(data, start, last)
            return None if end is None else (bad_quote(_raw(data[start:end])), end)
        cells, end = record
        raw = _raw(data[start:end])
        if "\ufffd" in raw and not is_utf8(data[start:end]):
            return bad_encoding(self._text.encoding, raw), end
        if layout.shortest <= len(cells) <= layout.width:
            return record
        # The first cell nearly always shows that it is no blank row, drawn line or repeated header.
        if not cells[0].isalnum() or cells[0] in self._repeat_starts:
            if (text := signature(cells)) == "" or is_rule(cells):
                return [], end
            if text in layout.repeats:
                return cells[: layout.width], end
        return wrong_width(cells, layout.width, raw), end

    def _is_comment(self, line: bytes) -> bool:
        """A line that could be a whole record is never taken for a comment."""
        count = line.count(self._dialect.delimiter.encode()) + 1
        return (
            self._layout.has_comments
            and count < self._layout.width
            and re.match(rb"#(?:[\s#]|[^\W\d][^,;\t|]*$)", line) is not None
        )

    def _bad_quote_end(self, data: bytes, start: int, last: bool) -> int | None:
        """A bad quote costs its line, and any further lines that are evidently the rest of its cell."""
        can_wait = not last and len(data) - start <= limits.RECORD_BYTES
        if can_wait and (len(data) < start + _LOOSE_BYTES or self._dialect.is_unclosed(data, start)):
            return None
        line_end = data.index(b"\n", start) + 1
        count, end = self._dialect.loose_end(data, start, start + _LOOSE_BYTES) or (0, line_end)
        return end if count == self._layout.width and not self._is_runaway(data[start:end]) else line_end

    def _is_runaway(self, record: bytes) -> bool:
        """Whether a quote that was never meant to span lines has swallowed the records after it."""
        layout, delimiter = self._layout, self._dialect.delimiter
        if len(record) > limits.RECORD_BYTES:
            return True
        lines = record.decode(errors="replace").split("\n")[:-1]
        if layout.width < 2 or any(line.count(delimiter) < layout.width - 1 for line in lines):
            return False
        rows = [self._dialect.split_line(line) or [] for line in lines[1:]]
        if any(len(cells) != layout.width for cells in rows):
            return False
        if not layout.value_positions:
            return layout.width > 2 or not any(f"{delimiter} " in line for line in lines)
        return 2 * sum(is_value(cells[layout.value_positions[0]]) for cells in rows) > len(rows)


def _raw(record: bytes) -> str:
    return record.decode(errors="replace").rstrip("\r\n")
