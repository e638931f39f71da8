"""Parquet. Polars writes a file in one call, so that runs in a thread and is handed each row group as it fills."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from queue import Full, Queue
from typing import BinaryIO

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
_SECONDS_BETWEEN_CHECKS = 0.05


def _rows_per_group(columns: int) -> int:
    fewest_rows = min(_FEWEST_ROWS_WANTED, _MOST_CELLS_PER_GROUP // columns)
    return max(_CELLS_PER_GROUP // columns, fewest_rows, 1)


def _stored_type(field: Field) -> pl.DataType:
    """The field's type, with spare decimal places if its scale is open, so that next week's file has one schema."""
    if field.least_scale is None or not isinstance(field.dtype, pl.Decimal):
        return field.dtype
    scale = max(field.dtype.scale, min(field.least_scale + _SPARE_PLACES, MAX_SCALE))
    return pl.Decimal(MAX_DIGITS, scale)


class _GroupWriter:
    """Writes row groups to a file while the next ones are being made. Their columns go by position."""

    def __init__(self, file: BinaryIO, schema: pl.Schema, names: Sequence[str], group_rows: int) -> None:
        self._groups: Queue[pl.DataFrame | None] = Queue(maxsize=1)
        rows = register_io_source(self._take_groups, schema=schema)
        named = rows.rename(dict(zip(schema, names, strict=True)))
        pool = ThreadPoolExecutor(1, "rowsift-parquet")
        self._writing = pool.submit(named.sink_parquet, file, row_group_size=group_rows)
        pool.shutdown(wait=False)

    def add(self, group: pl.DataFrame) -> None:
        self._hand_over(group)
        if self._writing.done():
            self.finish()

    def finish(self) -> None:
        """End the file, and raise whatever went wrong in writing it."""
        self.close()
        try:
            self._writing.result()
        except pl.exceptions.ComputeError as error:  # How its Parquet writer reports a full disk.
            raise OSError(str(error)) from error

    def close(self) -> None:
        """Wait until the thread has let go of the file."""
        self._hand_over(None)
        wait([self._writing])

    def _hand_over(self, group: pl.DataFrame | None) -> None:
        """Wait for room in the queue, unless the writing has ended and so will never make any."""
        while True:
            with suppress(Full):
                self._groups.put(group, timeout=_SECONDS_BETWEEN_CHECKS)
                return
            if self._writing.done():
                return

    def _take_groups(self, *_: object) -> Iterator[pl.DataFrame]:
        while True:
            group = self._groups.get()
            if group is None:
                return
            yield group


class ParquetSink(FileSink):
    def _open(self) -> None:
        super()._open()
        self._group_rows = _rows_per_group(len(self.fields))
        self._dtypes = [_stored_type(field) for field in self.fields]
        self._pending = positional(pl.Series(dtype=dtype) for dtype in self._dtypes)
        names = [field.name for field in self.fields]
        self._writer = _GroupWriter(self.file, self._pending.schema, names, self._group_rows)
        self._resources.callback(self._writer.close)

    def _write(self, batch: Batch) -> None:
        columns = [self._column(batch, position) for position in range(len(self.fields))]
        self._pending.vstack(positional(columns), in_place=True)
        while self._pending.height >= self._group_rows:
            self._write_group()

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

    def _write_group(self) -> None:
        """Groups of one size make the file the same however the rows were batched."""
        self._writer.add(self._pending[: self._group_rows])
        self._pending = self._pending[self._group_rows :]

    def _finish(self) -> None:
        self._write_group()
        self._writer.finish()
        super()._finish()
