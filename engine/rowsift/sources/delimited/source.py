"""A file of delimited text."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import polars as pl

from rowsift.blocks import Block, SourceInfo
from rowsift.layout.layout import find_layout
from rowsift.layout.rows import Row
from rowsift.sources import limits
from rowsift.sources.decoding import Chunk, Text
from rowsift.sources.delimited.dialect import NO_DELIMITER
from rowsift.sources.delimited.records import Splitter, named_cells
from rowsift.sources.delimited.sniffing import SEPARATOR_LINE, sample_rows, sniff
from rowsift.sources.delimited.spaced import with_titles_whole
from rowsift.sources.options import Options
from rowsift.sources.tables import Grid, table_blocks

_SWAP_LINE_ENDS = bytes.maketrans(b"\r\n", b"\n\r")
_FEWEST_SAMPLE_LINES = 20


class DelimitedSource:
    def __init__(self, text: Text, options: Options) -> None:
        self._text, self.files = text, text.origin.files
        head = text.head()
        self._ends_in_cr = _lines_end_in_cr(head)
        start = self._start(options.header_line or 0)
        self._dialect = sniff(
            start if SEPARATOR_LINE.match(start) else _from_line(start, options.header_line or 1), options
        )
        self._layout = find_layout(self._first_rows(start, options), options, text.origin.name)
        self.names = self._layout.names

    @property
    def info(self) -> SourceInfo:
        """The encoding can change once: when the first byte outside ASCII comes late."""
        delimiter = self._dialect.delimiter
        return SourceInfo(
            path=self._text.origin.name,
            format="csv",
            encoding=self._text.encoding,
            delimiter=None if delimiter == NO_DELIMITER else delimiter,
            quote=self._dialect.quote or None,
            escape=self._dialect.escape or None,
            header_line=self._layout.header_line,
            cell_names=tuple(self._layout.spread(self.names, self.names)),
            numbers="point" if delimiter == "," else "unknown",
            notes=self._layout.notes + self._text.notes,
        )

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        grids = Splitter(self._text, self._dialect, self._layout).grids(self._record_chunks())
        if self._ends_in_cr:
            grids = map(_with_line_ends_restored, grids)
        return table_blocks(grids, self._layout, lambda: self.info, self._dialect.spell)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return named_cells(raw, self._dialect, self._layout)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return self._dialect.spell(self._layout.spread(names, cells))

    def add_note(self, note: str) -> None:
        self._layout = replace(self._layout, notes=(*self._layout.notes, note))

    def _chunks(self, size: int | None = None) -> Iterator[Chunk]:
        """Where lines end in a carriage return, it changes places with the line feed until the cells are cut."""
        if not self._ends_in_cr:
            return self._text.whole_lines(size)
        return (
            chunk._replace(data=chunk.data.translate(_SWAP_LINE_ENDS)) for chunk in self._text.whole_lines(size, b"\r")
        )

    def _start(self, header_line: int) -> bytes:
        parts, lines, size = [], 0, 0
        for chunk in self._chunks(limits.SAMPLE_BYTES):
            parts.append(chunk.data)
            lines, size = lines + chunk.data.count(b"\n"), size + len(chunk.data)
            is_enough = lines >= header_line + _FEWEST_SAMPLE_LINES or (lines > header_line + 1 and size > 4 << 20)
            if (is_enough and chunk.data.strip()) or size > limits.RECORD_BYTES:
                break
        return b"".join(parts)

    def _first_rows(self, start: bytes, options: Options) -> list[Row]:
        rows, wanted = list[Row](), limits.SAMPLE_ROWS
        for row in sample_rows(start, self._dialect):
            if row.line == 1 and SEPARATOR_LINE.match(start):
                row = Row(1, [""])
            elif not row.cells:
                # Even with wrong quotes it may be the header, or a record that must not pass for a title.
                line = _from_line(start, row.line).partition(b"\n")[0].decode(errors="replace")
                row = Row(
                    row.line,
                    [cell.strip(self._dialect.quote) for cell in line.rstrip("\r").split(self._dialect.delimiter)],
                )
            rows.append(row)
            wanted -= row.size > 0 and row.line > (options.header_line or 0)
            if not wanted:
                break
        if self._dialect.delimiter == " " and options.header_line is None:
            rows = with_titles_whole(rows) or rows
        # A closing blank row tells the layout where a header of several lines ends.
        return rows if not wanted else [*rows, Row(start.count(b"\n") + 1, [""])]

    def _record_chunks(self) -> Iterator[Chunk]:
        line = 1
        for chunk in self._chunks():
            if line < self._layout.first_line:
                data, line = _from_line(chunk.data, self._layout.first_line - line + 1), line + chunk.data.count(b"\n")
                chunk = chunk._replace(data=data)
            yield chunk


def _lines_end_in_cr(head: bytes) -> bool:
    if b"\r" not in head:
        return False
    outside_quotes = b"".join(head.split(b'"')[::2]).replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n")
    return outside_quotes.count(b"\r") > 2 * outside_quotes.count(b"\n")


def _from_line(data: bytes, line: int) -> bytes:
    parts = data.split(b"\n", line - 1)
    return parts[-1] if len(parts) == line else b""


def _with_line_ends_restored(grid: Grid) -> Grid:
    faults = {line: fault._replace(raw=fault.raw.translate({10: 13, 13: 10})) for line, fault in grid.faults.items()}
    frame = grid.frame.with_columns(pl.col(pl.String).str.replace_many(["\r", "\n"], ["\n", "\r"]))
    return replace(grid, frame=frame, faults=faults)
