"""A text as lines that end in a line feed, whatever the file ends them with."""

from collections.abc import Iterator

import polars as pl

from rowsift.sources import limits
from rowsift.sources.decoding import Chunk, Text
from rowsift.sources.tables import Grid
from rowsift.structs import replace

_SWAPPED_BYTES = bytes.maketrans(b"\r\n", b"\n\r")
_SWAPPED_CHARACTERS = str.maketrans("\r\n", "\n\r")
_FEWEST_SAMPLE_LINES = 20
# Of very long lines, two are enough.
_LARGE_SAMPLE_BYTES = 4 << 20


class Lines:
    """Where lines end in a carriage return, it changes places with the line feed until the cells have been cut."""

    def __init__(self, text: Text, head: bytes) -> None:
        self.text = text
        self._ends_in_return = _lines_end_in_return(head)

    def sample(self, header_line: int | None) -> bytes:
        """The first lines, up to well below the header if the user has said where that is."""
        header_line = header_line or 0
        parts = []
        line_count = 0
        size = 0
        for chunk in self._chunks(limits.SAMPLE_BYTES):
            parts.append(chunk.data)
            line_count += chunk.data.count(b"\n")
            size += len(chunk.data)
            needed = 2 if size > _LARGE_SAMPLE_BYTES else _FEWEST_SAMPLE_LINES
            is_enough = line_count >= header_line + needed and bool(chunk.data.strip())
            if is_enough or size > limits.RECORD_BYTES:
                break
        return b"".join(parts)

    def chunks_from(self, first_line: int, *, scale: float = 1) -> Iterator[Chunk]:
        """The text from a line on, in chunks of whole lines. All but the first are `scale` times a block's size."""
        line = 1
        for chunk in self._chunks(scale=scale):
            if line < first_line:
                yield chunk._replace(data=from_line(chunk.data, first_line - line + 1))
                line += chunk.data.count(b"\n")
            else:
                yield chunk

    def restored(self, grid: Grid) -> Grid:
        """The grid with the line breaks inside its cells as the file has them."""
        if not self._ends_in_return:
            return grid
        faults = {
            line: fault._replace(
                raw=fault.raw.translate(_SWAPPED_CHARACTERS),
                cells=tuple(cell.translate(_SWAPPED_CHARACTERS) for cell in fault.cells),
            )
            for line, fault in grid.faults.items()
        }
        frame = grid.frame.with_columns(pl.col(pl.String).str.replace_many(["\r", "\n"], ["\n", "\r"]))
        return replace(grid, frame=frame, faults=faults)

    def _chunks(self, size: int | None = None, *, scale: float = 1) -> Iterator[Chunk]:
        if not self._ends_in_return:
            return self.text.whole_lines(size, scale=scale)
        chunks = self.text.whole_lines(size, b"\r", scale=scale)
        return (chunk._replace(data=chunk.data.translate(_SWAPPED_BYTES)) for chunk in chunks)


def from_line(data: bytes, line: int) -> bytes:
    """The data from a line on, counted from 1."""
    parts = data.split(b"\n", line - 1)
    return parts[-1] if len(parts) == line else b""


def _lines_end_in_return(head: bytes) -> bool:
    if b"\r" not in head:
        return False
    if b"\n" not in head:
        return True
    outside_quotes = b"".join(head.split(b'"')[::2]).replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n")
    return outside_quotes.count(b"\r") > 2 * outside_quotes.count(b"\n")
