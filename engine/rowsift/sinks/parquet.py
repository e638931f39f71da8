"""Parquet. Polars cannot add to a Parquet file, so the rows wait in a spool until all have come."""

from collections.abc import Iterator

import polars as pl
from polars.io.plugins import register_io_source

from rowsift.batches import Batch
from rowsift.series import positional
from rowsift.sinks.base import FileSink, refuse_values

_CELLS_PER_GROUP = 2_000_000


class ParquetSink(FileSink):
    def _open(self) -> None:
        super()._open()
        self._group_rows = max(1, _CELLS_PER_GROUP // len(self.fields))
        self._pending = positional(pl.Series(dtype=field.dtype) for field in self.fields)
        self._groups = self._spool()
        self._group_sizes: list[int] = []

    def _write(self, batch: Batch) -> None:
        self._pending.vstack(
            positional(self._column(batch, position) for position in range(len(self.fields))), in_place=True
        )
        while self._pending.height >= self._group_rows:
            self._spool_group()

    def _column(self, batch: Batch, position: int) -> pl.Series:
        values, dtype = batch.values(position), self.fields[position].dtype
        if values.dtype == dtype:
            return values
        fitted = values.cast(dtype, strict=False)
        changed = fitted.cast(values.dtype, strict=False).ne_missing(values)
        refuse_values(
            self.layout, batch, position, changed, f"its Parquet column is {dtype}", "Set its scale in the profile."
        )
        return fitted

    def _spool_group(self) -> None:
        """Groups of one size make the file the same however the rows were batched."""
        data = self._pending[: self._group_rows].rechunk().write_ipc(None, compression="lz4").getbuffer()
        self._group_sizes.append(self._groups.write(data))
        self._pending = self._pending[self._group_rows :]

    def _read_groups(self, *_: object) -> Iterator[pl.DataFrame]:
        self._groups.seek(0)
        for size in self._group_sizes:
            yield pl.read_ipc(self._groups.read(size))
        yield self._pending.rechunk()

    def _finish(self) -> None:
        self._groups.flush()
        rows = register_io_source(self._read_groups, schema=self._pending.schema)
        named = rows.select(pl.nth(position).alias(field.name) for position, field in enumerate(self.fields))
        try:
            named.sink_parquet(self.file, row_group_size=self._group_rows)
        except pl.exceptions.ComputeError as error:  # How its Parquet writer reports a full disk.
            raise OSError(str(error)) from error
        super()._finish()
