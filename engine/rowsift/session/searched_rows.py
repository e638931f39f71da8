"""The rows of an evaluated table, in the form in which duplicates are looked for."""

import polars as pl
from msgspec import Struct

from rowsift.pipeline.columns import ColumnResult
from rowsift.session.result import Result


class SearchedRows(Struct, frozen=True, eq=False):
    places: pl.DataFrame
    """Each row's `id` in the result, its `source` and its `line`."""
    cells: pl.DataFrame
    """The text of the output's columns, under their names in the profile."""


def rows_to_search(result: Result) -> SearchedRows:
    """The clean and the rejected rows. A row with one bad cell is often the very duplicate that is sought."""
    kept_columns = {column.name: position for position, column in enumerate(result.plan.columns) if column.kept}
    places = []
    cells = []
    for block in result.blocks:
        is_searched = ~block.dropped & ~block.block.is_broken
        place = pl.DataFrame({"line": block.block.lines}).with_row_index("id", offset=block.start)
        places.append(place.with_columns(source=pl.lit(block.block.source.path)).filter(is_searched))
        texts = {name: _best_text(block.columns[position]) for name, position in kept_columns.items()}
        cells.append(pl.DataFrame({name: text.filter(is_searched) for name, text in texts.items()}))
    return SearchedRows(pl.concat(places), pl.concat(cells))


def _best_text(column: ColumnResult) -> pl.Series:
    """The cleaned text, or the tidied text where that did not parse."""
    cleaned = column.cells.text
    if column.unreadable is None:
        return cleaned
    return column.text.zip_with(column.unreadable, cleaned)
