"""CSV and TSV."""

from typing import Literal

import polars as pl

from rowsift.batches import Batch
from rowsift.blocks import FORMULA, GUARDED_FORMULA, are_reject_columns
from rowsift.series import all_bytes, positional
from rowsift.sinks.base import FileSink, kept_rows
from rowsift.wording import counted

Quoting = Literal["always", "necessary"]

_NEEDED_BY_A_FORMULA = b"=(|"


class CsvSink(FileSink):
    separator = ","
    _guarded_cells = 0

    def _open(self) -> None:
        super()._open()
        names = pl.Series([field.name for field in self.fields])
        self._holds_rejects = are_reject_columns(names.to_list())
        names = self._guard(names)
        # Readers take a first U+FEFF for a byte order mark, unless it is inside quotes.
        quoting: Quoting = "always" if names[0].startswith("\ufeff") else "necessary"
        self._write_frame(positional(pl.Series([name]) for name in names), quoting)

    def _write(self, batch: Batch) -> None:
        columns = kept_rows(batch).get_columns()
        for position, field in enumerate(self.fields):
            if field.dtype == pl.String:
                columns[position] = self._guard(columns[position])
        self._write_frame(positional(columns))

    def _finish(self) -> None:
        if self._guarded_cells:
            self.notes.append(
                f"{counted(self._guarded_cells, 'cell')} in {self.destination.shown} got a leading apostrophe, "
                "so that a spreadsheet does not run the text as a formula. --verbatim turns this off."
            )
        super()._finish()

    def _guard(self, text: pl.Series) -> pl.Series:
        """The text with an apostrophe before whatever a spreadsheet would run."""
        if self.destination.verbatim and not self._holds_rejects:
            return text
        content = all_bytes(text)
        if not any(byte in content for byte in _NEEDED_BY_A_FORMULA):
            return text
        if self._holds_rejects:
            # Reading rejects again takes one apostrophe off, so a source's own '=x is written as ''=x.
            text = ("'" + text).zip_with(text.str.contains(f"^{GUARDED_FORMULA}"), text)
        if self.destination.verbatim:
            return text
        is_formula = text.str.contains(f"^{FORMULA}")
        self._guarded_cells += int(is_formula.sum())
        return ("'" + text).zip_with(is_formula, text)

    def _write_frame(self, frame: pl.DataFrame, quoting: Quoting = "necessary") -> None:
        # A lone null would be a blank line, which readers skip.
        null = '""' if frame.width == 1 else ""
        frame.write_csv(self.file, include_header=False, separator=self.separator, null_value=null, quote_style=quoting)


class TsvSink(CsvSink):
    separator = "\t"
