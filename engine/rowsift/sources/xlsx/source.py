"""One sheet of a workbook."""

import threading
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count, islice

from rowsift.blocks import Block, SourceInfo, are_reject_columns
from rowsift.errors import RowsiftError
from rowsift.layout.layout import find_layout
from rowsift.layout.rows import Row
from rowsift.sources import limits
from rowsift.sources.delimited.records import named_cells
from rowsift.sources.inputs import Input
from rowsift.sources.options import Options
from rowsift.sources.tables import Grid, table_blocks
from rowsift.sources.xlsx.grids import FIRST_ROWS, SPELLING, sheet_grids
from rowsift.sources.xlsx.parts import Sheet, Workbook
from rowsift.sources.xlsx.rows import as_rows, mixed_currency_columns, sheet_cells
from rowsift.wording import listed, quoted

_KEPT_CELLS = 2_500_000
# Of a wide sheet, fewer rows are looked at.
_SAMPLE_CELLS, _FEWEST_SAMPLE_ROWS = 100_000, 20


class SheetSource:
    def __init__(self, archive: Input, members: list[str], options: Options) -> None:
        self._archive, self.files = archive, archive.files
        self._book = Workbook(archive, members)
        self._sheet, rows = self._chosen(options)
        self._layout = find_layout(rows, replace(options, pad_short_rows=True), archive.name)
        self._signed = mixed_currency_columns(self._book, self._sheet, archive.name, self._layout.first_line)
        self._top, self._lock = list[Grid](), threading.Lock()
        self._rest: Iterator[Grid] | None = None
        self.names = self._layout.names
        sheets, notes = tuple(sheet.name for sheet in self._book.sheets), self._layout.notes
        if unread := [quoted(name) for name in sheets if name != self._sheet.name]:
            notes += (f"Sheets not read: {listed(unread)}. Set sheet to read one.",)
        self.info = SourceInfo(
            path=archive.name,
            format="xlsx",
            header_line=self._layout.header_line,
            cell_names=tuple(self._layout.spread(self.names, self.names)),
            sheet=self._sheet.name,
            sheets=sheets,
            numbers="typed",
            notes=notes,
        )

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        return table_blocks(self._grids(), self._layout, lambda: self.info, SPELLING.spell)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return named_cells(raw, SPELLING, self._layout)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return SPELLING.spell(self._layout.spread(names, cells))

    def add_note(self, note: str) -> None:
        self.info = replace(self.info, notes=(*self.info.notes, note))

    def _chosen(self, options: Options) -> tuple[Sheet, list[Row]]:
        """The sheet that is named, or else the first visible one with a table on it."""
        sheets = self._book.sheets
        if options.sheet is None:
            fallback = None
            for sheet in sorted(sheets, key=lambda sheet: sheet.is_hidden):
                rows = self._first_rows(sheet, options)
                if sum(row.size > 1 for row in rows) > 1 or len(rows) > FIRST_ROWS // 10:
                    return fallback if fallback and sheet.is_hidden else (sheet, rows)
                fallback = fallback or ((sheet, rows) if rows else None)
            return fallback or (sheets[0], [])
        by_name = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
        by_name |= {sheet.name.strip().casefold(): sheet for sheet in sheets}
        if (named := by_name.get(options.sheet.strip().casefold())) is None:
            # A profile that names a sheet also reads the rejects that it made.
            if (rows := self._first_rows(sheets[0], Options())) and are_reject_columns(rows[0].cells):
                return sheets[0], rows
            names = listed([quoted(sheet.name) for sheet in sheets], 20)
            raise RowsiftError(f"{self._archive.name} has no sheet {quoted(options.sheet)}", f"It has {names}.")
        return named, self._first_rows(named, options)

    def _first_rows(self, sheet: Sheet, options: Options) -> list[Row]:
        """All of one length. One blank row stands for each run of them."""
        rows: list[tuple[int, list[str]]] = []
        wanted = limits.SAMPLE_ROWS
        runs = sheet_cells(self._book, sheet, self._archive.name)
        for number, cells in (row for run, _ in runs for row in as_rows(run)):
            if number > (following := rows[-1][0] + 1 if rows else 1):
                rows.append((following, []))
            rows.append((number, cells))
            wanted = min(wanted, max(_FEWEST_SAMPLE_ROWS, _SAMPLE_CELLS // len(cells)))
            if not (wanted := wanted - (number > (options.header_line or 0))):
                break
        width = max((len(cells) for _, cells in rows), default=0)
        return [Row(number, cells + [""] * (width - len(cells))) for number, cells in rows]

    def _grids(self) -> Iterator[Grid]:
        """Parsing is slow and the top of a sheet is read several times, so it is kept, with the place to go on from."""
        for at in count():
            self._archive.check_unchanged()
            with self._lock:
                if at == len(self._top):
                    grids = sheet_grids(self._book, self._sheet, self._layout, self._archive.name, self._signed)
                    # It is put back only if it does not fail, so that a failure comes again on the next read.
                    rest, self._rest = self._rest or islice(grids, at, None), None
                    if sum(grid.frame.height for grid in self._top) * self._layout.width >= _KEPT_CELLS:
                        break
                    self._top.append(next(rest))
                    self._rest = rest
            yield self._top[at]
            if self._top[at].last:
                self._rest = None
                return
        yield from rest
