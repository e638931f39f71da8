"""The rows that a person has selected."""

from collections.abc import Sequence

import polars as pl

from rowsift.series import among, row_numbers


class Selection:
    """Row ids, held as a series because there can be millions. It never changes."""

    def __init__(self, ids: pl.Series | None = None) -> None:
        self.ids = row_numbers(0) if ids is None else ids.sort()

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, row: object) -> bool:
        if not self or not isinstance(row, int):
            return False
        position = self.ids.search_sorted(row)
        return position < len(self) and bool(self.ids[position] == row)

    def toggled(self, rows: Sequence[int] | pl.Series) -> "Selection":
        """Return the selection with these rows or, if it has them all already, without them."""
        rows = pl.Series(rows, dtype=pl.UInt32)
        new_rows = rows.filter(~among(rows, self.ids))
        if new_rows.is_empty():
            return Selection(self.ids.filter(~among(self.ids, rows)))
        return Selection(pl.concat([self.ids.alias(""), new_rows.alias("")]))
