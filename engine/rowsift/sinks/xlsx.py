"""Excel workbooks, with any failing cells marked and explained."""

import polars as pl

from rowsift.batches import Batch, Cells
from rowsift.errors import RowsiftError
from rowsift.series import positional
from rowsift.sinks import xlsx_cells
from rowsift.sinks.base import FileSink
from rowsift.sinks.xlsx_package import Comment, write_workbook

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
# Spreadsheets crawl with many more.
MAX_COMMENTS = 10_000
_NARROWEST, _WIDEST, _MARGIN = 8, 60, 3
_REMEDY = "Write CSV, Parquet or SQLite instead."


class XlsxSink(FileSink):
    def _open(self) -> None:
        if len(self.fields) > MAX_COLUMNS:
            raise RowsiftError(f"A worksheet holds {MAX_COLUMNS:,} columns, not {len(self.fields):,}", _REMEDY)
        super()._open()
        # The widths come before the rows in the file, but are known only after them.
        self._rows = self._spool()
        self._lengths = [0] * len(self.fields)
        self._height = self._marked = 0
        self._comments: list[Comment] = []
        header = Batch(tuple(Cells(pl.Series([field.name])) for field in self.fields))
        self._write_rows(header, dict.fromkeys(range(len(self.fields)), pl.Series([xlsx_cells.HEADER_STYLE])))

    def _write(self, batch: Batch) -> None:
        if self._height + batch.height > MAX_ROWS:
            is_past = pl.int_range(batch.height, eager=True) >= MAX_ROWS - self._height
            self._refuse_values(batch, 0, is_past, f"a worksheet ends at row {MAX_ROWS:,}", _REMEDY)
        reasons = _reasons_by_column(batch)
        self._comment(reasons)
        marks = {
            position: pl.select(pl.when(text.is_not_null()).then(xlsx_cells.MARKED_STYLE)).to_series()
            for position, text in reasons.items()
        }
        self._write_rows(batch, marks)

    def _write_rows(self, batch: Batch, styles: dict[int, pl.Series]) -> None:
        numbers = pl.int_range(self._height + 1, self._height + 1 + batch.height, eager=True).cast(pl.String)
        columns = []
        for position in range(len(self.fields)):
            text = batch.text(position)
            why = f"a worksheet cell holds {xlsx_cells.MAX_CHARACTERS:,} characters"
            self._refuse_values(batch, position, xlsx_cells.is_too_long(text), why, _REMEDY)
            self._lengths[position] = max(self._lengths[position], text.str.len_chars().top_k(1).item() or 0)
            columns.append(xlsx_cells.cells_xml(position, numbers, batch.values(position), text, styles.get(position)))
        frame = positional(['<row r="' + numbers + '">', *columns])
        frame.write_csv(self._rows, include_header=False, quote_style="never", separator="\n", line_terminator="</row>")
        self._height += batch.height

    def _comment(self, reasons: dict[int, pl.Series]) -> None:
        room, found = MAX_COMMENTS - len(self._comments), []
        for position, text in reasons.items():
            rows = text.is_not_null().arg_true()
            self._marked += len(rows)
            shown = xlsx_cells.escaped(text[rows[:room]].str.head(xlsx_cells.MAX_CHARACTERS // 2))
            found += [
                Comment(self._height + 1 + row, position, xml) for row, xml in zip(rows[:room], shown, strict=True)
            ]
        self._comments += sorted(found)[:room]

    def _finish(self) -> None:
        if self._marked > MAX_COMMENTS:
            self.notes.append(
                f"All {self._marked:,} failing cells in {self.destination.shown} are marked, "
                f"and the first {MAX_COMMENTS:,} also have their reason as a note."
            )
        self._rows.seek(0, 2)
        widths = [min(max(length + _MARGIN, _NARROWEST), _WIDEST) for length in self._lengths]
        write_workbook(self.file, self._rows, self._height, widths, self._comments)
        super()._finish()


def _reasons_by_column(batch: Batch) -> dict[int, pl.Series]:
    grouped: dict[int, list[pl.Series]] = {}
    for position, reasons in batch.failing():
        grouped.setdefault(position, []).append(reasons if batch.keep is None else reasons.filter(batch.keep))
    joined = pl.concat_str(pl.all(), separator="\n", ignore_nulls=True).replace("", None)
    return {position: positional(reasons).select(joined).to_series() for position, reasons in grouped.items()}
