"""A frame, such as the log or a query's answer, handed to the screen as plain values."""

from functools import cached_property

import polars as pl

from rowsift.batches import Cells
from rowsift.pipeline.plan import PROVENANCE
from rowsift.session.page import Places
from rowsift.session.result import Result
from rowsift.values.hints import hints


def is_identifier(name: str) -> bool:
    """Whether a column's name says that it holds keys or codes, which nobody adds up."""
    return bool(hints(name) & {"key", "code"})


class Listing:
    def __init__(self, frame: pl.DataFrame, row_ids: pl.Series | None = None) -> None:
        """`row_ids` says which of the table's rows each of the frame's is about."""
        self.frame = frame
        self.names = frame.columns
        self.numeric = [dtype.is_numeric() for dtype in frame.dtypes]
        self._row_ids = row_ids

    @classmethod
    def of_log(cls, result: Result) -> "Listing":
        """Each cell that was changed, warned about or rejected."""
        log = result.log()
        numbered = Places(result).numbered
        if numbered:
            row = pl.col("row").cast(pl.Int64)
            numbers = [
                pl.when(row.is_between(ids.start, ids.stop - 1)).then(row - ids.start + 1) for ids in numbered.values()
            ]
            log = log.select(pl.coalesce(numbers).alias("record"), pl.all())
        if len(result.inputs.sources) == 1:
            log = log.drop("source")
        return cls(log.drop("row"), log["row"])

    def __len__(self) -> int:
        return len(self.frame)

    def is_quantity(self, column: int) -> bool:
        """Whether a column's numbers have a size, unlike line numbers, keys and codes."""
        name = self.names[column]
        if not self.numeric[column] or name in PROVENANCE:
            return False
        # An unnamed result is called after its expression, as in count(id).
        is_computed = "(" in name
        return is_computed or not is_identifier(name)

    def row_id(self, position: int) -> int | None:
        """The table's row that this one is about."""
        if self._row_ids is None or position >= len(self):
            return None
        return int(self._row_ids[position])

    def texts(self, column: int, start: int, stop: int) -> list[str | None]:
        return Cells(self.frame.to_series(column)[start:stop]).text.to_list()

    def fractions(self, column: int, start: int, stop: int) -> list[float]:
        """Each number as a share of the column's largest, from -1 to 1."""
        numbers = self.frame.to_series(column)[start:stop].cast(pl.Float64)
        return (numbers / self._largest[column]).fill_nan(0).fill_null(0).to_list()

    @cached_property
    def _largest(self) -> dict[int, float]:
        """The largest magnitude in each numeric column."""
        return {
            position: column.cast(pl.Float64).abs().to_frame().max().fill_null(0).item()
            for position, column in enumerate(self.frame)
            if self.numeric[position]
        }
