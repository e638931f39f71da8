"""How a group of duplicates is merged unless the user chooses otherwise."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Merge:
    """Rows are positions in the table that was searched."""

    kept: int
    absorbed: tuple[int, ...]
    taken: dict[str, int]
    """For each column in which the kept row takes another's value, that other row."""


def default_merge(cells: pl.DataFrame, rows: Sequence[int]) -> Merge:
    """The most complete row stays, or of equals the first. Each of its blanks takes the others' commonest value."""
    records = {row: cells.row(row) for row in rows}
    ranked = sorted(rows, key=lambda row: (records[row].count(None), row))
    kept = ranked[0]
    taken = {}
    for position, name in enumerate(cells.columns):
        offered = {row: records[row][position] for row in ranked if records[row][position] is not None}
        if offered and kept not in offered:
            counts = Counter(offered.values())
            taken[name] = max(offered, key=lambda row: counts[offered[row]])
    return Merge(kept, tuple(sorted(ranked[1:])), taken)
