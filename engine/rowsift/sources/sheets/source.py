"""The table on one sheet, as a source."""

import threading
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import count, islice

import polars as pl

from rowsift.blocks import Block, FoundTable, SourceInfo
from rowsift.layout.layout import Layout, find_layout
from rowsift.layout.rows import Row
from rowsift.sources import limits
from rowsift.sources.declaration import TABLE_OPTIONS
from rowsift.sources.delimited.records import named_cells
from rowsift.sources.options import ReadOptions
from rowsift.sources.sheets.book import CELLS, Book, Run, Sheet, as_rows
from rowsift.sources.sheets.currencies import ColumnCurrencies
from rowsift.sources.sheets.grids import SPELLING, grids_of
from rowsift.sources.sheets.merges import with_merged_cells
from rowsift.sources.tables import Grid, table_blocks
from rowsift.structs import replace

_KEPT_CELLS = 2_500_000
# Of a wide sheet, fewer rows are looked at.
_SAMPLE_CELLS = 100_000
_FEWEST_SAMPLE_ROWS = 20
# So many rows are a table, even with one cell in each.
_ROWS_OF_A_LIST = 50


class SheetTop:
    """The first rows of a sheet, and the table that is found in them. Nothing is read until it is asked for."""

    def __init__(self, book: Book, sheet: Sheet, options: ReadOptions) -> None:
        self.book = book
        self.sheet = sheet
        self.options = options

    @cached_property
    def cells(self) -> pl.DataFrame:
        """The cells of the sample, which counts its rows from the header if that is given."""
        cells = CELLS.to_frame()
        header_line = self.options.header_line or 0
        for run in self.sheet.runs():
            cells = cells.vstack(run.cells)
            lines = cells["line"].filter(cells["line"] > header_line).unique(maintain_order=True)
            width = cells.select(pl.col("column").max().fill_null(0)).item() + 1
            wanted = min(limits.SAMPLE_ROWS, max(_FEWEST_SAMPLE_ROWS, _SAMPLE_CELLS // width))
            if len(lines) >= wanted:
                return cells.filter(cells["line"] <= lines[wanted - 1])
        return cells

    @cached_property
    def rows(self) -> list[Row]:
        """The sample as rows of one length. One blank row stands for each run of them."""
        filled_rows = list(as_rows(self.cells))
        width = max((len(cells) for _, cells in filled_rows), default=0)
        rows = []
        next_line = 1
        for line, cells in filled_rows:
            if line > next_line:
                rows.append(Row(next_line, [""] * width))
            rows.append(Row(line, cells + [""] * (width - len(cells))))
            next_line = line + 1
        return rows

    @property
    def is_empty(self) -> bool:
        return not (self.cells["text"].str.strip_chars() != "").any()

    @property
    def has_table(self) -> bool:
        """Whether it holds more than a title or a few remarks, as a cover sheet does."""
        cells_by_row = self.cells.filter(pl.col("text").str.strip_chars() != "")["line"].unique_counts()
        return (cells_by_row > 1).sum() > 1 or len(cells_by_row) > _ROWS_OF_A_LIST

    @cached_property
    def layout(self) -> Layout:
        limits.check_columns(len(self.rows[0].cells) if self.rows else 0, self.book.origin.name)
        # A sheet does not store the empty cells at the end of a row, so no row is too short.
        return find_layout(self.rows, replace(self.options, pad_short_rows=True), self.book.origin.name)


class SheetSource:
    """A record's line is its row number on the sheet."""

    def __init__(self, top: SheetTop, *, is_one_of_several: bool = False) -> None:
        """One of several is named with its sheet, as in `budget.xlsx#Sales`, so that its lines can be found."""
        book = top.book
        self.files = book.origin.files
        self._origin = book.origin
        self._sheet = top.sheet
        self._layout = top.layout
        self.names = self._layout.names
        self._header_texts = top.cells.filter(
            pl.col("line").is_between(self._layout.header_line, self._layout.first_line, closed="left")
        )["text"].to_list()
        self._currencies = self._find_currencies(top)
        self._grids = _KeptGrids(self._read_grids, self._layout.width)
        self._info = SourceInfo(
            path=f"{book.origin.name}#{top.sheet.name}" if is_one_of_several else book.origin.name,
            format=book.format,
            encoding=book.encoding,
            header_line=self._layout.header_line,
            cell_names=tuple(self._layout.spread(self.names, self.names)),
            sheet=top.sheet.name,
            sheets=tuple(sheet.name for sheet in book.sheets),
            numbers=book.numbers,
            notes=self._layout.notes,
            learned=tuple((key, value) for key, value in self._layout.learned if key in TABLE_OPTIONS),
            layout=self._layout,
        )

    @property
    def info(self) -> SourceInfo:
        by_position = self._currencies.single()
        columns = zip(self.names, self._layout.positions, strict=True)
        currencies = tuple((name, by_position[position]) for name, position in columns if position in by_position)
        return replace(self._info, currencies=currencies)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        return table_blocks(self._checked_grids(), self._layout, lambda: self.info, SPELLING.spell)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return named_cells(raw, SPELLING, self._layout)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return SPELLING.spell(self._layout.spread(names, cells))

    def add_note(self, note: str) -> None:
        self._info = replace(self._info, notes=(*self._info.notes, note))

    def add_choice(self, tables: tuple[FoundTable, ...], learned: tuple[tuple[str, object], ...]) -> None:
        """Adds the sheets that could be read in place of this one, and the option by which to find it again."""
        self._info = replace(self._info, tables=tables + self._info.tables, learned=learned + self._info.learned)

    def _find_currencies(self, top: SheetTop) -> ColumnCurrencies:
        currencies = ColumnCurrencies()
        currencies.add(self._below_header(top.cells))
        if self._sheet.may_mix_currencies():
            # This takes a pass of its own, since a bare first amount would pass for one in the currency of the last.
            for run in self._sheet.runs():
                currencies.add(self._below_header(run.cells))
        return currencies

    def _below_header(self, cells: pl.DataFrame) -> pl.DataFrame:
        return cells.filter(cells["line"] >= self._layout.first_line)

    def _checked_grids(self) -> Iterator[Grid]:
        for grid in self._grids:
            self._origin.check_unchanged()
            yield grid

    def _read_grids(self) -> Iterator[Grid]:
        runs = with_merged_cells(self._record_runs(), self._sheet, self._header_texts)
        return grids_of(runs, self._layout.width, self._layout.first_line, self._sheet.faults())

    def _record_runs(self) -> Iterator[Run]:
        for run in self._sheet.runs():
            cells = self._below_header(run.cells)
            self._currencies.add(cells)
            yield Run(self._currencies.spelled_out(cells), run.fraction_read)


class _KeptGrids:
    """Keeps the first grids of a sheet, and the place to go on from.

    Parsing is slow, and the top of a sheet is read several times: for the screen, for suggestions, and in full.
    """

    def __init__(self, read: Callable[[], Iterator[Grid]], width: int) -> None:
        self._read = read
        self._width = width
        self._kept: list[Grid] = []
        self._unread: Iterator[Grid] | None = None
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[Grid]:
        for index in count():
            with self._lock:
                if index == len(self._kept):
                    unread = self._take_unread()
                    if sum(grid.frame.height for grid in self._kept) * self._width >= _KEPT_CELLS:
                        break
                    self._kept.append(next(unread))
                    # It is put back only if it has not failed, so that a failure comes again on the next read.
                    self._unread = None if self._kept[-1].last else unread
            yield self._kept[index]
            if self._kept[index].last:
                return
        yield from unread

    def _take_unread(self) -> Iterator[Grid]:
        unread = self._unread
        self._unread = None
        return islice(self._read(), len(self._kept), None) if unread is None else unread
