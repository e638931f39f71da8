"""Sheets that a reader fills a cell at a time, and that are held whole in memory."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import polars as pl

from rowsift.sources import limits
from rowsift.sources.faults import Fault
from rowsift.sources.sheets.book import CELLS, Merge, Run, Sheet, in_reading_order
from rowsift.sources.sheets.number_formats import NumberFormat
from rowsift.sources.sheets.numbers import spell_numbers

# Cells take far more room as Python objects than in a frame, so they are moved over this many at a time.
_PENDING_CELLS = 100_000
_RUN_CELLS = 50_000
_PLACED_TEXT = pl.Schema({"line": pl.Int64, "column": pl.Int64, "text": pl.String})


class CellCollector:
    """Gathers the cells of one sheet, in any order."""

    def __init__(self, path: str, *, from_1904: bool = False) -> None:
        self.merges: list[Merge] = []
        self.faults: dict[int, Fault] = {}
        self._path = path
        self._from_1904 = from_1904
        self._frames: list[pl.DataFrame] = []
        # Text is kept under None, and each stored number under its format.
        self._pending: defaultdict[NumberFormat | None, list[tuple[int, int, str]]] = defaultdict(list)
        self._pending_count = 0

    def add(self, line: int, column: int, text: str, number_format: NumberFormat | None = None) -> None:
        """Adds text or, with a `number_format`, the digits of a stored number."""
        if not text:
            return
        self._pending[number_format].append((line, column, text))
        self._pending_count += 1
        if self._pending_count >= _PENDING_CELLS:
            self._move_pending()

    def cells(self) -> pl.DataFrame:
        """A frame of CELLS."""
        self._move_pending()
        cells = pl.concat([CELLS.to_frame(), *self._frames], rechunk=True)
        self._frames = [cells]
        return in_reading_order(cells.filter(pl.col("text") != ""))

    def _move_pending(self) -> None:
        for number_format, placed in self._pending.items():
            frame = pl.DataFrame(list(zip(*placed, strict=True)), _PLACED_TEXT, orient="col")
            limits.check_columns(frame.select(pl.col("column").max()).item() + 1, self._path)
            limits.check_record_size(frame.select(pl.col("text").str.len_bytes().max()).item(), self._path)
            currency = None
            if number_format is not None:
                frame = frame.with_columns(text=spell_numbers(frame["text"], number_format, self._from_1904))
                currency = number_format.currency
            self._frames.append(frame.with_columns(currency=pl.lit(currency, pl.String)))
        self._pending.clear()
        self._pending_count = 0


class LoadedSheet(Sheet):
    """A sheet that is loaded when it is first looked at."""

    def __init__(self, name: str, load: Callable[[], CellCollector], *, is_hidden: bool = False) -> None:
        super().__init__(name, is_hidden=is_hidden)
        self._load = load
        self._lock = threading.Lock()
        self._cells: pl.DataFrame | None = None
        self._merges: Sequence[Merge] = ()
        self._faults: Mapping[int, Fault] = {}

    def runs(self) -> Iterator[Run]:
        cells = self._loaded()
        start = 0
        while start < cells.height:
            last_line = cells["line"][min(start + _RUN_CELLS, cells.height) - 1]
            stop = cells["line"].search_sorted(last_line, side="right")
            yield Run(cells[start:stop], stop / cells.height)
            start = stop

    def merges(self) -> Sequence[Merge]:
        self._loaded()
        return self._merges

    def faults(self) -> Mapping[int, Fault]:
        self._loaded()
        return self._faults

    def may_mix_currencies(self) -> bool:
        return self._loaded()["currency"].drop_nulls().n_unique() > 1

    def _loaded(self) -> pl.DataFrame:
        with self._lock:
            if self._cells is None:
                collector = self._load()
                self._cells = collector.cells()
                self._merges = collector.merges
                self._faults = collector.faults
            return self._cells
