"""Numbers read just well enough to check whether one is the sum of others."""

from collections.abc import Sequence

import polars as pl

from rowsift.layout.cells import cell_at, look

# The first columns tell a total as well as thousands do.
MOST_COLUMNS = 40


def cents(text: pl.Expr) -> pl.Expr:
    """A mark before one or two last digits is taken to start the fraction."""
    decimals = text.str.extract(r"[.,](\d\d?)\D*$").str.len_bytes().fill_null(0)
    digits = text.str.replace_all(r"\D", "").cast(pl.Int64, strict=False).fill_null(0).cast(pl.Int128)
    sign = pl.when(text.str.contains(r"[-−(]")).then(-1).otherwise(1)
    return digits * sign * decimals.replace_strict({0: 100, 1: 10, 2: 1}, return_dtype=pl.Int64)


def cents_by_column(rows: Sequence[Sequence[str]], positions: Sequence[int]) -> list[list[int]]:
    """What is no number counts as 0."""
    cells = (cell_at(row, at) for at in positions[:MOST_COLUMNS] for row in rows)
    numbers = pl.Series([cell if look(cell) == "number" else "0" for cell in cells], dtype=pl.String)
    amounts = numbers.to_frame("text").select(cents(pl.col("text"))).to_series().to_list()
    return [amounts[start : start + len(rows)] for start in range(0, len(amounts), len(rows))]
