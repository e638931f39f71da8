"""Small files that plainly continue the table of the file before them, as in a folder of daily exports.

Detecting a dialect and finding a table cost far more than reading such a file. Both can be spared where it has the
same header line, and where each of its other lines is beyond doubt a record. Any other file is opened as usual.
"""

import re
from collections.abc import Collection, Iterator, Sequence

import polars as pl

from rowsift.blocks import Block
from rowsift.layout.cells import CellShape, broad_kind, column_kind, is_year
from rowsift.layout.layout import Layout
from rowsift.sources import limits
from rowsift.sources.declaration import SourceFile
from rowsift.sources.decoding import is_utf8
from rowsift.sources.delimited.source import DelimitedSource
from rowsift.structs import replace
from rowsift.values.vocabulary import BALANCE, TOTAL

# The cells of a file this small are kept, since it is read several times.
_KEPT_BYTES = 4 << 10
_DIGITS_AS_NINES = str.maketrans("012345678", "9" * 9)
_TOTAL_LABEL = re.compile(TOTAL)


class Pattern:
    """What a file must be like to continue the table of a first one."""

    def __init__(self, first: DelimitedSource) -> None:
        self.first = first
        self.info = replace(first.info, layout=None)
        layout = first.layout
        records = [row.cells for row in layout.table.rows if len(row.cells) == layout.width]
        self._kinds = [column_kind(cells) for cells in zip(*records, strict=True)]
        self._known_shapes: list[set[str]] = [set() for _ in self._kinds]
        self._can_be_continued = _is_bare(layout) and _shows_its_records(self._kinds) and not first.dialect.loose

    def columns_of(self, text: bytes) -> list[tuple[str, ...]] | None:
        """The cells of a whole file by column, or None unless it plainly continues the table."""
        if not self._can_be_continued or not is_utf8(text):
            return None
        header, *lines = text.decode().removesuffix("\n").split("\n")
        dialect = self.first.dialect
        if not lines or dialect.split_line(header) != list(self.first.layout.first_rows[0].cells):
            return None
        rows = []
        for line in lines:
            cells = dialect.split_line(line)
            if cells is None or len(cells) != len(self._kinds) or self._may_be_another_dialect(line):
                return None
            rows.append(cells)
        columns = list(zip(*rows, strict=True))
        return columns if self._are_records(columns) else None

    def _may_be_another_dialect(self, line: str) -> bool:
        """Whether the line has anything that detection would weigh, but plain double quotes."""
        dialect = self.first.dialect
        if '"' in line and (dialect.quote != '"' or '="' in line or dialect.splits_a_quotation(f"{line}\n".encode())):
            return True
        starts = dialect.delimiter + line
        return "\\" in line or any(dialect.delimiter + opening in starts for opening in " '`~^#")

    def _are_records(self, columns: Sequence[tuple[str, ...]]) -> bool:
        """Whether no row could be a total, a note or another header. Only a dated row may have gaps."""
        is_dated = any(kind is CellShape.DATE and all(cells) for kind, cells in zip(self._kinds, columns, strict=True))
        for position, cells in enumerate(columns):
            filled = [cell for cell in cells if cell] if is_dated else cells
            if not self._holds_its_kind(position, filled):
                return False
        numbers = [cells for kind, cells in zip(self._kinds, columns, strict=True) if kind is CellShape.NUMBER]
        return is_dated or not any(all(map(is_year, row)) for row in zip(*numbers, strict=True))

    def _holds_its_kind(self, position: int, cells: Sequence[str]) -> bool:
        kind = self._kinds[position]
        if kind not in (CellShape.NUMBER, CellShape.DATE):
            return all(map(_is_plain_label, cells))
        # Values that differ only in their digits are judged once.
        known = self._known_shapes[position]
        for cell in cells:
            shape = cell.translate(_DIGITS_AS_NINES)
            if shape not in known and broad_kind(cell) is not kind:
                return False
            known.add(shape)
        return True


def _is_bare(layout: Layout) -> bool:
    """Whether the file is just a header line and its records, with nothing about it that had to be decided."""
    starts_at_top = layout.header_line == 1 and layout.first_line == 2
    uses_every_cell = len(layout.positions) == layout.width and not layout.spills
    return starts_at_top and uses_every_cell and not layout.notes and not layout.learned


def _shows_its_records(kinds: Sequence[CellShape]) -> bool:
    """Whether the kinds of its cells tell a record. Among words a header hides, and among numbers a total."""
    return CellShape.DATE in kinds or (CellShape.NUMBER in kinds and CellShape.TEXT in kinds)


def _is_plain_label(cell: str) -> bool:
    return cell[:1].isalnum() and not _TOTAL_LABEL.search(cell) and not BALANCE.match(cell)


class SequelSource:
    """A small file whose lines are all records of the table in an earlier one."""

    def __init__(self, file: SourceFile, pattern: Pattern, columns: list[tuple[str, ...]]) -> None:
        self.pattern = pattern
        self.names = pattern.first.names
        self.files = file.origin.files
        self._text = file.text
        self.info = replace(
            pattern.info, path=file.name, encoding=file.text.encoding, notes=file.text.notes, learned=file.text.learned
        )
        self._kept = self._block(columns) if len(file.text_head) < _KEPT_BYTES else None

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        self._text.origin.check_unchanged()
        if self._kept is not None:
            yield self._kept
            return
        columns = self.pattern.columns_of(self._text.head())
        assert columns is not None, "the file is as it was when it was opened"
        yield self._block(columns)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return self.pattern.first.parse_record(raw)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return self.pattern.first.raw_record(names, cells)

    def _block(self, columns: list[tuple[str, ...]]) -> Block:
        cells = tuple(pl.Series("", [cell or None for cell in column], pl.String) for column in columns)
        lines = pl.Series("line", list(range(2, 2 + len(columns[0]))), pl.Int64)
        return Block(self.info, self.names, cells, lines)


def as_sequel(file: SourceFile) -> SequelSource | None:
    """The file as more of the previous source's table, or None if it has to be looked at by itself."""
    previous = file.previous
    if not isinstance(previous, SequelSource | DelimitedSource):
        return None
    if len(file.origin.head(limits.SMALL_FILE_BYTES)) == limits.SMALL_FILE_BYTES:
        return None
    pattern = previous.pattern if isinstance(previous, SequelSource) else Pattern(previous)
    columns = pattern.columns_of(file.text_head)
    return None if columns is None else SequelSource(file, pattern, columns)
