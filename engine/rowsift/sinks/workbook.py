"""One workbook to send on: a summary, the clean rows and the rejects."""

import decimal
from collections.abc import Iterable
from decimal import Decimal

import polars as pl

from rowsift.batches import Batch, Cells, Field, OutputSchema, batch_of, schema_of
from rowsift.sinks.xlsx import XlsxSink

# Enough for a sheet full of the longest decimals, so that no total is rounded.
_EXACT = decimal.Context(prec=100)
_TOTALS_LAYOUT = OutputSchema((Field("Column", pl.String()), Field("Total of the clean rows", pl.Decimal(38, 0))))


class WorkbookSink(XlsxSink):
    """`write` takes the clean rows. Call `start_rejects` before `write_rejects`, and `write_summary` last."""

    def _add_sheets(self) -> None:
        self._summary = self._add_sheet("Summary")
        self._rows = self._add_sheet("Clean")
        self._rejects = self._add_sheet("Rejected")
        self._totals = dict.fromkeys(_columns_to_total(self.output_schema), Decimal(0))

    def start_rejects(self, output_schema: OutputSchema) -> None:
        with self._step():
            self._rejects.start_table(output_schema)

    def write_rejects(self, batch: Batch) -> None:
        with self._step():
            self._rejects.write(batch, lambda _: self.report_progress())

    def write_summary(self, tables: Iterable[pl.DataFrame]) -> None:
        """Write the tables that have rows, one below another, and then the totals of the clean rows."""
        with self._step():
            for table in tables:
                if table.height:
                    self._summary.start_table(schema_of(table))
                    self._summary.write(batch_of(table))
            if self._totals:
                self._summary.start_table(_TOTALS_LAYOUT)
                self._summary.write(self._totals_batch())

    def _write(self, batch: Batch) -> None:
        super()._write(batch)
        with decimal.localcontext(_EXACT):
            for position in self._totals:
                self._totals[position] += sum(map(Decimal, batch.text(position).drop_nulls()))

    def _totals_batch(self) -> Batch:
        names = pl.Series([self.fields[position].name for position in self._totals])
        spelled = pl.Series([f"{total:f}" for total in self._totals.values()])
        # A sheet takes an exact number from its spelling, so the totals need no common scale.
        unused_values = pl.zeros(len(spelled), pl.Int64, eager=True)
        return Batch((Cells(names), Cells(unused_values, spelled)))

    def _finish(self) -> None:
        self._rejects.add_filters()
        super()._finish()


def _columns_to_total(output_schema: OutputSchema) -> list[int]:
    """The positions of the columns of numbers, but for keys, whose total means nothing."""
    in_keys = {name for key in output_schema.keys for name in key}
    return [
        position
        for position, field in enumerate(output_schema.fields)
        if field.dtype.is_numeric() and field.name not in in_keys
    ]
