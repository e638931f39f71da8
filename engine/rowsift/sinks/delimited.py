"""CSV and TSV."""

import polars as pl

from rowsift.batches import Batch
from rowsift.sinks.base import FileSink, positional
from rowsift.wording import counted

# Spreadsheets skip leading white space. A phone number or "-5" is harmless without a call or a pipe.
_FORMULA = r"(?s)^\s*(?:=|[+\-@].*(?:[\p{L}_][\w.]*\s*\(|\|))"


class CsvSink(FileSink):
    separator = ","
    _guarded = 0

    def _open(self) -> None:
        super()._open()
        names = self._guard(pl.Series([field.name for field in self.fields]))
        self._write_frame(positional(pl.Series([name]) for name in names))

    def _write(self, batch: Batch) -> None:
        self._write_frame(positional(self._column(batch, position) for position in range(len(self.fields))))

    def _finish(self) -> None:
        if self._guarded:
            self.notes.append(
                f"{counted(self._guarded, 'cell')} in {self.destination.shown} got a leading apostrophe, so that a "
                "spreadsheet does not run the text as a formula. --verbatim turns this off."
            )
        super()._finish()

    def _column(self, batch: Batch, position: int) -> pl.Series:
        field = self.fields[position]
        if field.dtype == pl.Int64 and batch.columns[position].spelled is None:
            return batch.values(position)
        return self._guard(batch.text(position)) if field.dtype == pl.String else batch.text(position)

    def _guard(self, text: pl.Series) -> pl.Series:
        if self.destination.verbatim or not (is_formula := text.str.contains(_FORMULA)).any():
            return text
        self._guarded += int(is_formula.sum())
        return ("'" + text).zip_with(is_formula, text)

    def _write_frame(self, frame: pl.DataFrame) -> None:
        # A lone null would be a blank line, which readers skip.
        null = '""' if frame.width == 1 else ""
        frame.write_csv(self.file, include_header=False, separator=self.separator, null_value=null)


class TsvSink(CsvSink):
    separator = "\t"
