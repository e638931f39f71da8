"""Some of a result's rows, in some order. A view holds masks and row ids, never copies of the data."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.pipeline.findings import Cause
from rowsift.pipeline.rows import BlockResult
from rowsift.series import mask_of
from rowsift.session.filters import Condition, Filter, ValueFilter, as_sql
from rowsift.session.page import PageRow, Places, rows_of, shown_text
from rowsift.session.result import Result
from rowsift.structs import replace


class Sort(Struct, frozen=True):
    column: str
    descending: bool = False


class View(Struct, frozen=True, eq=False, dict=True):
    """A row has an id, which counts all of the result's rows from 0, and a position, which counts the view's."""

    result: Result
    masks: Sequence[pl.Series]
    """For each block, the rows that belong."""
    order: pl.Series | None = None
    """The same rows' ids, if they are sorted."""

    @classmethod
    def of(cls, result: Result, status: str) -> "View":
        """The rows that are clean, rejected or dropped. The status "kept" takes the first two together."""
        if status == "kept":
            return cls(result, [~block.dropped for block in result.blocks])
        return cls(result, [getattr(block, status) for block in result.blocks])

    @classmethod
    def of_problem(cls, result: Result, cause: Cause) -> "View":
        return cls(result, result.masks_of(cause))

    def by_block(self) -> Iterator[tuple[BlockResult, pl.Series]]:
        """Each block, with the mask of its rows that belong."""
        return zip(self.result.blocks, self.masks, strict=True)

    # Ids and positions

    @cached_property
    def _rows_before(self) -> list[int]:
        """How many of the rows come before each block and, last, how many there are."""
        return [0, *accumulate(int(mask.sum()) for mask in self.masks)]

    def __len__(self) -> int:
        return self._rows_before[-1]

    def _block_index(self, row: int) -> int:
        return bisect_right(self.result.starts, row) - 1

    def ids(self, start: int = 0, stop: int | None = None) -> pl.Series:
        """The ids of the rows from position `start` up to `stop`."""
        stop = len(self) if stop is None else min(stop, len(self))
        if self.order is not None:
            return self.order.slice(start, max(stop - start, 0))
        pieces = [pl.Series(dtype=pl.UInt32)]
        while start < stop:
            index = bisect_right(self._rows_before, start) - 1
            rows = self.masks[index].arg_true().slice(start - self._rows_before[index], stop - start)
            pieces.append(rows + self.result.starts[index])
            start += len(rows)
        return pl.concat(pieces, rechunk=True)

    def id_at(self, position: int) -> int:
        return int(self.ids(position, position + 1)[0])

    def has(self, row: int) -> bool:
        index = self._block_index(row)
        mask = self.masks[index]
        row_in_block = row - self.result.starts[index]
        return row_in_block < len(mask) and bool(mask[row_in_block])

    def position_of(self, row: int) -> int:
        """Where a row is or, if it is not here, where the next one in the source is. In a sorted view, that is 0."""
        if self.order is not None:
            position = self.order.index_of(row)
            return 0 if position is None else position
        index = self._block_index(row)
        before_in_block = int(self.masks[index].head(row - self.result.starts[index]).sum())
        last_position = max(len(self) - 1, 0)
        return min(self._rows_before[index] + before_in_block, last_position)

    def page(self, start: int, stop: int, columns: Sequence[int], *, raw: bool = False) -> list[PageRow]:
        """The rows at these positions, with the cells of those columns, cleaned or as they were read."""
        ids = self.ids(start, stop)
        ascending = ids if self.order is None else ids.sort()
        by_id = {}
        for block, rows in self.result.split_by_block(ascending):
            by_id.update({row.id: row for row in rows_of(block, rows, columns, raw)})
        return [by_id[row] for row in ids]

    # Other views

    def narrowed(self, masks: Sequence[pl.Series]) -> "View":
        """The rows that are also in these masks, in the same order."""
        both = [ours & theirs for ours, theirs in zip(self.masks, masks, strict=True)]
        if self.order is None:
            return View(self.result, both)
        belongs = pl.concat(both)[self.order]
        return View(self.result, both, self.order.filter(belongs))

    def with_problem(self, cause: Cause) -> "View":
        return self.narrowed(self.result.masks_of(cause))

    def with_cells(self) -> "View":
        """Without the lines that did not parse."""
        return self.narrowed([~block.block.is_broken for block in self.result.blocks])

    def with_tidied(self, column: int, value: str | None) -> "View":
        """The rows whose tidied text is `value`, as value counts give it."""
        return self.filtered([ValueFilter(self.result.plan.columns[column].name, (value,))])

    def filtered(self, filters: Sequence[Filter] | str) -> "View":
        """The rows that pass all of the filters, or one SQL condition."""
        if isinstance(filters, str):
            filters = [Condition(filters)]
        view = self
        for row_filter in filters:
            view = view.narrowed([row_filter.passing(self.result, block) for block in self.result.blocks])
        return view

    def selected(self, ids: Sequence[int] | pl.Series) -> "View":
        """The rows that have these ids, in the view's order."""
        last_block = self.result.blocks[-1]
        chosen = mask_of(last_block.start + last_block.height, pl.Series(ids, dtype=pl.UInt32))
        return self.narrowed([chosen.slice(block.start, block.height) for block in self.result.blocks])

    def sorted(self, column: int, *, descending: bool = False) -> "View":
        """In the order of a column's values. Cells that cannot be read follow by their text, and empty ones last."""
        ids = replace(self, order=None).ids()
        pieces = [block.columns[column].cells.values.filter(mask).alias("") for block, mask in self.by_block()]
        values = pl.concat(pieces, rechunk=True)
        if not values.has_nulls():
            return replace(self, order=ids[values.arg_sort(descending=descending)])

        texts = []
        for block, mask in self.by_block():
            has_no_value = mask & block.columns[column].cells.values.is_null()
            texts.append(block.columns[column].text.filter(has_no_value).alias(""))
        by_value = values.drop_nulls().arg_sort(descending=descending)
        by_text = pl.concat(texts).arg_sort(descending=descending, nulls_last=True)
        order = [ids.filter(values.is_not_null())[by_value], ids.filter(values.is_null())[by_text]]
        return replace(self, order=pl.concat(order, rechunk=True))

    # Searching. A cell is numbered row * width + column, so that the next cell in reading order has the next number.

    def find(self, text: str, after: tuple[int, int], *, backward: bool = False) -> tuple[int, int] | None:
        """The position and column of the next cell that contains `text` in any case, as read or cleaned.

        The search starts after the position and column `after`, and wraps round at the end.
        """
        if not len(self):
            return None
        pattern = f"(?i){pl.escape_regex(text)}"
        if self.order is None:
            return self._find_in_source_order(pattern, after, backward)
        return self._find_in_order(self.order, pattern, after, backward)

    def _find_in_source_order(self, pattern: str, after: tuple[int, int], backward: bool) -> tuple[int, int] | None:
        """Search one block after another, ending in the part of the first that was skipped."""
        position, column = after
        width = len(self.result.plan.columns)
        row = self.id_at(min(position, len(self) - 1))
        direction = -1 if backward else 1
        for step in range(len(self.masks) + 1):
            index = (self._block_index(row) + direction * step) % len(self.masks)
            cells = _matching_cells(self.result.blocks[index], self.masks[index], pattern)
            cell = _next_cell(cells, row * width + column, backward=backward, wrap=step > 0)
            if cell is not None:
                return self.position_of(cell // width), cell % width
        return None

    def _find_in_order(
        self, order: pl.Series, pattern: str, after: tuple[int, int], backward: bool
    ) -> tuple[int, int] | None:
        """Search every block, and number the cells by position in place of id."""
        position, column = after
        width = len(self.result.plan.columns)
        cells = pl.concat([_matching_cells(block, mask, pattern) for block, mask in self.by_block()])
        positions = pl.zeros(sum(map(len, self.masks)), pl.Int64, eager=True)
        positions.scatter(order, pl.int_range(len(self), eager=True))
        cells_in_order = positions[cells // width] * width + cells % width
        cell = _next_cell(cells_in_order, position * width + column, backward=backward, wrap=True)
        return None if cell is None else divmod(cell, width)


def _matching_cells(block: BlockResult, mask: pl.Series, pattern: str) -> pl.Series:
    """The numbers of the cells that match, in the rows of `mask`. A broken line counts as its first cell."""
    width = len(block.columns)
    found = [_column_matches(block, column, pattern) for column in range(width)]
    broken = block.block.broken
    found[0] = found[0] | mask_of(block.height, broken["row"].filter(broken["raw"].str.contains(pattern)))
    numbers = []
    for column, matches in enumerate(found):
        ids = (matches & mask).arg_true().cast(pl.Int64) + block.start
        numbers.append(ids * width + column)
    return pl.concat(numbers)


def _column_matches(block: BlockResult, column: int, pattern: str) -> pl.Series:
    cleaned = shown_text(block, column, raw=False)
    as_read = shown_text(block, column, raw=True)
    matches = cleaned.str.contains(pattern)
    if not as_read.equals(cleaned):
        matches = matches | as_read.str.contains(pattern)
    return matches.fill_null(False)


def _next_cell(cells: pl.Series, here: int, *, backward: bool, wrap: bool) -> int | None:
    onward = cells.filter(cells < here if backward else cells > here)
    if onward.is_empty() and wrap:
        onward = cells
    nearest = onward.max() if backward else onward.min()
    return nearest if isinstance(nearest, int) else None


def row_at_line(result: Result, line: int, source: int = 0) -> int | None:
    """The id of the record that holds a line of a source, or has that number, or else of the nearest record."""
    numbered_rows = Places(result).numbered.get(source)
    if numbered_rows:
        number = max(min(line, len(numbered_rows)), 1)
        return numbered_rows[number - 1]
    found = None
    for block in result.blocks:
        lines = block.block.lines
        if block.source != source or lines.is_empty():
            continue
        if found is None or lines[0] <= line:
            found = block.start + max(lines.search_sorted(line, side="right") - 1, 0)
    return found


def where_clause(result: Result, filters: Sequence[Filter]) -> str:
    """What follows FROM clean in a query, for the rows that pass the filters. Raises if no query picks the same rows.

    A query has another dialect than a filter, and sees neither excluded columns nor how a value was spelled. So the
    clause is tried before it is trusted.
    """
    if not filters:
        return ""
    clause = f" WHERE {as_sql(result, filters)}"
    expected = len(View.of(result, "clean").filtered(filters))
    with suppress(RowsiftError):
        if result.query(f"SELECT count(*) FROM clean{clause}").item() == expected:
            return clause
    raise RowsiftError("a query would not pick the same rows as these filters", "Make the filters a rule first.")
