"""Making a row for each item of a list in a cell, such as "Ann Lee|Bo Ek"."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import polars as pl

from rowsift.blocks import Block
from rowsift.series import row_numbers
from rowsift.settings import Setting
from rowsift.steps.declaration import (
    CELL_CHANGES,
    SOME_TEXT,
    Carried,
    Reshaped,
    StepKind,
    block_from_rows,
    cells_under,
    find_column,
)
from rowsift.wording import quoted


def _split_rows(block: Block, settings: Mapping[str, Any], carried: Carried) -> Reshaped:
    name = find_column(block, settings["column"])
    separator = settings["on"]
    lists = cells_under(block, name)
    items = _items(lists, separator)
    from_rows = items["row"]
    columns = {}
    for header, cells in zip(block.names, block.cells, strict=True):
        columns[header] = items["item"] if header == name else cells[from_rows]
    return Reshaped(
        block_from_rows(block, from_rows, columns),
        from_rows,
        trace_changes=partial(_trace_changes, name, lists, separator, items),
        name_parts=lambda rows: (items["position"][rows] + 1).cast(pl.String),
    )


def _items(lists: pl.Series, separator: str) -> pl.DataFrame:
    """Return the row, position and text of each item. Empty items are left out, but every row keeps one."""
    pieces = lists.fill_null("").str.split(separator)
    items = pl.DataFrame({"row": row_numbers(len(lists)), "item": pieces})
    items = items.with_columns(position=pl.int_ranges(pl.col("item").list.len(), dtype=pl.UInt32))
    items = items.explode("item", "position").with_columns(pl.col("item").str.strip_chars().replace("", None))
    if not items["item"].has_nulls():
        return items
    is_item = pl.col("item").is_not_null()
    stands_for_empty_list = (pl.col("position") == 0) & ~is_item.any().over("row")
    return items.filter(is_item | stands_for_empty_list)


def _trace_changes(
    name: str, lists: pl.Series, separator: str, items: pl.DataFrame, changes: pl.DataFrame
) -> pl.DataFrame:
    """A change to an item becomes a change to the whole list that holds it."""
    traced = changes.with_columns(row=items["row"][changes["row"]], position=items["position"][changes["row"]])
    is_item = pl.col("column") == name
    pieces_by_row: dict[int, list[str]] = {}
    for row, position, value in traced.filter(is_item).select("row", "position", "value").iter_rows():
        pieces = pieces_by_row.setdefault(row, (lists[row] or "").split(separator))
        pieces[position] = value or ""
    new_lists = [(row, name, separator.join(pieces)) for row, pieces in pieces_by_row.items()]
    other_changes = traced.filter(~is_item).select(*CELL_CHANGES)
    return pl.concat([other_changes, pl.DataFrame(new_lists, CELL_CHANGES, orient="row")])


SPLIT_ROWS = StepKind(
    name="split_rows",
    title="Split a list into rows",
    help="Make a row for each item of a list in a cell. The other cells are repeated",
    settings=(
        Setting("column", SOME_TEXT, "The column that holds the lists", "Authors"),
        Setting("on", SOME_TEXT, "The text between the items", "|"),
    ),
    required=("column", "on"),
    reshape=_split_rows,
    describe=lambda settings: f"Split {settings['column']} into rows at {quoted(settings['on'])}",
    column_keys=("column",),
    passes_columns_through=True,
)
