"""Parquet. Polars cannot add to a Parquet file, so the rows wait in a spool until all have come."""

from collections.abc import Iterator

import polars as pl
from polars.io.plugins import register_io_source

from rowsift.batches import Batch, Field
from rowsift.series import positional
from rowsift.sinks.base import FileSink, refuse_values
from rowsift.values.digits import MAX_DIGITS, MAX_SCALE

_CELLS_PER_GROUP = 2_000_000
# The writer keeps a record of each column of each group, so a very wide table must not have many short groups.
_FEWEST_ROWS_WANTED = 2_000
_MOST_CELLS_PER_GROUP = 20_000_000
_SPARE_PLACES = 2


def _rows_per_group(columns: int) -> int:
    fewest_rows = min(_FEWEST_ROWS_WANTED, _MOST_CELLS_PER_GROUP // columns)
    return max(_CELLS_PER_GROUP // columns, fewest_rows, 1)


def _stored_type(field: Field) -> pl.DataType:
    """The field's type, with spare decimal places if its scale is open, so that next week's file has one schema."""
    if field.least_scale is None or not isinstance(field.dtype, pl.Decimal):
        return field.dtype
    scale = max(field.dtype.scale, min(field.least_scale + _SPARE_PLACES, MAX_SCALE))
    return pl.Decimal(MAX_DIGITS, scale)


class ParquetSink(FileSink):
    def _open(self) -> None:
        super()._open()
        self._group_rows = _rows_per_group(len(self.fields))
        self._dtypes = [_stored_type(field) for field in self.fields]
        self._pending = positional(pl.Series(dtype=dtype) for dtype in self._dtypes)
        self._groups = self._spool()
        self._group_sizes: list[int] = []

    def _write(self, batch: Batch) -> None:
        columns = [self._column(batch, position) for position in range(len(self.fields))]
        self._pending.vstack(positional(columns), in_place=True)
        while self._pending.height >= self._group_rows:
            self._spool_group()

    def _column(self, batch: Batch, position: int) -> pl.Series:
        """The column in its field's type. Raises for a value that this would change."""
        values = batch.values(position)
        dtype = self._dtypes[position]
        if values.dtype == dtype:
            return values
        fitted = values.cast(dtype, strict=False)
        is_changed = fitted.cast(values.dtype, strict=False).ne_missing(values)
        why = f"its Parquet column is {dtype}"
        refuse_values(self.output_schema, batch, position, is_changed, why, "Set its scale in the profile.")
        return fitted

    def _spool_group(self) -> None:
        """Put one row group aside. Groups of one size make the file the same however the rows were batched."""
        group = self._pending[: self._group_rows].rechunk()
        data = group.write_ipc(None, compression="lz4").getbuffer()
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
