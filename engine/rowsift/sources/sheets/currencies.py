"""Currencies that a sheet states only in its number formats."""

from collections import defaultdict

import polars as pl

from rowsift.series import only_where


class ColumnCurrencies:
    """The currencies that have been seen in each column, by position."""

    def __init__(self) -> None:
        self._seen: defaultdict[int, set[str]] = defaultdict(set)

    def add(self, cells: pl.DataFrame) -> None:
        if cells["currency"].count():
            for column, currency in cells["column", "currency"].drop_nulls().unique().iter_rows():
                self._seen[column].add(currency)

    def single(self) -> dict[int, str]:
        """The columns that are formatted in one currency. Their amounts stay plain numbers."""
        return {column: min(seen) for column, seen in sorted(self._seen.items()) if len(seen) == 1}

    def spelled_out(self, cells: pl.DataFrame) -> pl.DataFrame:
        """The cells, where each amount in a column of several currencies has its own before it: `€ 6`."""
        mixed_columns = [column for column, seen in self._seen.items() if len(seen) > 1]
        if not mixed_columns:
            return cells
        currencies = only_where(cells["currency"], cells["column"].is_in(mixed_columns))
        # As text, `€ 1.125` could also be a thousand and more. A fourth decimal settles that.
        amounts = (currencies + " " + cells["text"]).str.replace(r"(\.\d{3})$", "${1}0")
        return cells.with_columns(text=amounts.zip_with(amounts.is_not_null(), cells["text"]))
