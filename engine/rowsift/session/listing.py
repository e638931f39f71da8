"""A frame, such as the log or a query's answer, handed out as plain values."""

from functools import cached_property

import polars as pl

from rowsift.assist.suggest.hints import hints
from rowsift.batches import Cells
from rowsift.pipeline.plan import PROVENANCE
from rowsift.session.page import Places
from rowsift.session.result import Result


class Listing:
    def __init__(self, frame: pl.DataFrame, row_ids: pl.Series | None = None) -> None:
        self.frame, self._row_ids = frame, row_ids
        self.names = frame.columns
        self.numeric = [dtype.is_numeric() for dtype in frame.dtypes]

    @classmethod
    def of_log(cls, result: Result) -> "Listing":
        log, numbered = result.log(), Places(result).numbered
        if numbered:
            row = pl.col("row").cast(pl.Int64)
            numbers = (
                pl.when(row.is_between(ids.start, ids.stop - 1)).then(row - ids.start + 1) for ids in numbered.values()
            )
            log = log.select(pl.coalesce(numbers).alias("record"), pl.all())
        return cls(log.drop("row", *(["source"] if len(result.inputs.sources) == 1 else [])), log["row"])

    def __len__(self) -> int:
        return len(self.frame)

    def is_quantity(self, column: int) -> bool:
        """Whether its numbers have a size, unlike line numbers, keys and codes."""
        name = self.names[column]
        # An unnamed result is called after its expression, as in count(id).
        is_label = name in PROVENANCE or ("(" not in name and bool(hints(name) & {"key", "code"}))
        return self.numeric[column] and not is_label

    def row_id(self, position: int) -> int | None:
        """The table's row that this one is about."""
        return None if self._row_ids is None or position >= len(self) else int(self._row_ids[position])

    def texts(self, column: int, start: int, stop: int) -> list[str | None]:
        return Cells(self.frame.to_series(column)[start:stop]).text.to_list()

    def fractions(self, column: int, start: int, stop: int) -> list[float]:
        """Each number as a share of the column's largest, from -1 to 1."""
        numbers = self.frame.to_series(column)[start:stop].cast(pl.Float64) / (self._largest[column] or 1)
        return numbers.fill_nan(0).fill_null(0).to_list()

    @cached_property
    def _largest(self) -> dict[int, float | None]:
        numbers = ((at, self.frame.to_series(at)) for at, is_numeric in enumerate(self.numeric) if is_numeric)
        return {at: one.cast(pl.Float64).abs().to_frame().max().item() for at, one in numbers}
