"""A file of delimited text."""

import math
from collections.abc import Collection, Iterator

from rowsift.blocks import Block, SourceInfo
from rowsift.layout.layout import find_layout
from rowsift.layout.rows import Row
from rowsift.sources import limits
from rowsift.sources.declaration import SourceFile
from rowsift.sources.delimited.dialect import NO_DELIMITER, Dialect, is_spaces
from rowsift.sources.delimited.lines import Lines, from_line
from rowsift.sources.delimited.records import Splitter, named_cells, raw_text
from rowsift.sources.delimited.sniffing import SEPARATOR_LINE, sample_rows, sniff
from rowsift.sources.delimited.spaced import with_titles_whole
from rowsift.sources.options import ReadOptions
from rowsift.sources.tables import joined_grids, table_blocks
from rowsift.structs import replace


class DelimitedSource:
    def __init__(self, file: SourceFile) -> None:
        options = file.options
        self.files = file.origin.files
        self._text = file.text
        self._lines = Lines(file.text, file.text_head)
        sample = self._lines.sample(options.header_line)
        self.dialect = sniff(from_header(sample, options), options)
        rows = _first_rows(sample, self.dialect, options)
        limits.check_columns(max(len(row.cells) for row in rows), file.name)
        if is_spaces(self.dialect.delimiter) and options.pad_short_rows is None:
            # Between spaces an empty cell leaves no trace, so a short row may lack any of its cells.
            options = replace(options, pad_short_rows=False)
        self.layout = find_layout(rows, replace(options, delimiter=self.dialect.delimiter), file.name)
        self.names = self.layout.names

    @property
    def info(self) -> SourceInfo:
        """The encoding can change once: when the first byte outside ASCII comes late."""
        delimiter = self.dialect.delimiter
        return SourceInfo(
            path=self._text.origin.name,
            format="csv",
            encoding=self._text.encoding,
            delimiter=None if delimiter == NO_DELIMITER else delimiter,
            quote=self.dialect.quote or None,
            escape=self.dialect.escape or None,
            header_line=self.layout.header_line,
            cell_names=tuple(self.layout.spread(self.names, self.names)),
            numbers="point" if delimiter == "," else "unknown",
            notes=self.layout.notes + self._text.notes,
            learned=self.layout.learned + self._text.learned,
            layout=self.layout,
        )

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        splitter = Splitter(self._text, self.dialect, self.layout)
        chunks_in_a_block = math.ceil(limits.BLOCK_BYTES / limits.CHUNK_BYTES)
        chunks = self._lines.chunks_from(self.layout.first_line, scale=1 / chunks_in_a_block)
        grids = joined_grids(splitter.grids(chunks), chunks_in_a_block)
        return table_blocks(map(self._lines.restored, grids), self.layout, lambda: self.info, self.dialect.spell)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return named_cells(raw, self.dialect, self.layout)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return self.dialect.spell(self.layout.spread(names, cells))


def from_header(sample: bytes, options: ReadOptions) -> bytes:
    """The part of the sample that shows the dialect: not the lines above a header that the user has pointed at."""
    if not options.header_line or SEPARATOR_LINE.match(sample):
        return sample
    return from_line(sample, options.header_line)


def _first_rows(sample: bytes, dialect: Dialect, options: ReadOptions) -> list[Row]:
    """The rows in which the table is looked for."""
    rows = []
    wanted = limits.SAMPLE_ROWS
    for row in sample_rows(sample, dialect):
        if row.line == 1 and SEPARATOR_LINE.match(sample):
            rows.append(Row(1, [""]))
            continue
        rows.append(row if row.cells else _split_ignoring_quotes(sample, row.line, dialect))
        if rows[-1].size and row.line > (options.header_line or 0):
            wanted -= 1
        if not wanted:
            break
    if dialect.delimiter == " " and options.header_line is None:
        rows = with_titles_whole(rows)
    if wanted:
        # A closing blank row tells the layout where a header of several lines ends.
        rows.append(Row(sample.count(b"\n") + 1, [""]))
    return rows


def _split_ignoring_quotes(sample: bytes, line: int, dialect: Dialect) -> Row:
    """Even with wrong quotes a line may be the header, or a record that must not pass for a title."""
    text = raw_text(from_line(sample, line).partition(b"\n")[0])
    return Row(line, [cell.strip(dialect.quote) for cell in text.split(dialect.delimiter)])
