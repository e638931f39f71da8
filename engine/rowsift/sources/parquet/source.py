"""Parquet files.

Arrow reads them, since Polars panics on intervals and on zones given as offsets, refuses wide decimals, and moves
Spark's timestamps after the year 2262.
"""

from collections.abc import Iterator
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from rowsift.blocks import SourceInfo
from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.frames.arrow import to_series
from rowsift.sources.frames.source import TypedSource, polars_errors
from rowsift.sources.frames.text import as_text
from rowsift.sources.inputs import Input

_ENCRYPTED_MARK = b"PARE"
_BUFFER_BYTES = 1 << 20


class ParquetSource(TypedSource):
    def __init__(self, origin: Input) -> None:
        self._origin = origin
        self.files = origin.files
        if origin.head(len(_ENCRYPTED_MARK)) == _ENCRYPTED_MARK:
            raise RowsiftError(f"{origin.name} is encrypted", "Export it again without encryption.")
        with self._origin.guarded(), self._open() as file, polars_errors(origin.name):
            stored = [file.schema.column(index) for index in range(len(file.schema))]
            limits.check_columns(len(stored), origin.name)
            self._labels: list[str] = file.schema_arrow.names
            self._has_intervals = any("Interval" in str(column.logical_type) for column in stored)
            self._int96_labels = {column.path for column in stored if column.physical_type == "INT96"}
            empty_columns = [(field.name, self._empty(field)) for field in file.schema_arrow]
            height = file.metadata.num_rows
        super().__init__(SourceInfo(origin.name, "parquet", numbers="typed"), empty_columns, height)

    def _open(self, int96_unit: str = "us") -> Any:
        return pq.ParquetFile(
            self._origin.path,
            coerce_int96_timestamp_unit=int96_unit,
            buffer_size=_BUFFER_BYTES,
            pre_buffer=False,
            page_checksum_verification=True,
        )

    def _empty(self, field: Any) -> pl.Series:
        return to_series(pa.nulls(0, field.type), has_parquet_intervals=self._has_intervals)

    def _batches(self, positions: list[int], rows: int) -> Iterator[list[pl.Series]]:
        labels = [self._labels[position] for position in positions]
        batches = self._read(positions, rows, "us")
        if self._int96_labels.isdisjoint(labels):
            yield from batches
            return
        for columns, finer_columns in zip(batches, self._read(positions, rows, "ns"), strict=True):
            yield [
                _with_nanoseconds(column, finer) if label in self._int96_labels else column
                for label, column, finer in zip(labels, columns, finer_columns, strict=True)
            ]

    def _read(self, positions: list[int], rows: int, int96_unit: str) -> Iterator[list[pl.Series]]:
        # Arrow chooses columns by dotted path, so it can skip the others only if the names are distinct and plain.
        can_skip = len(set(self._labels)) == len(self._labels) and not any("." in label for label in self._labels)
        chosen = [self._labels[position] for position in positions] if can_skip else None
        with self._origin.guarded(), self._open(int96_unit) as file, polars_errors(self._origin.name):
            for batch in file.iter_batches(rows, columns=chosen):
                self._origin.check_unchanged()
                batch.validate(full=True)
                arrays = batch.columns if can_skip else [batch.column(position) for position in positions]
                yield [to_series(array, has_parquet_intervals=self._has_intervals) for array in arrays]


def _with_nanoseconds(microseconds: pl.Series, nanoseconds: pl.Series) -> pl.Series:
    """The text of INT96 timestamps, which span more years than 64 bits of nanoseconds do.

    They were read in both units. Where the two agree, the finer one did not overflow.
    """
    agrees = (nanoseconds.to_physical() // 1000 == microseconds.to_physical()).fill_null(False)
    return as_text(nanoseconds).zip_with(agrees, as_text(microseconds))
