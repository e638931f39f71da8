"""Some of a result's rows, in some order. A view holds masks or row ids, never copies of the data."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.expressions import parse_expression
from rowsift.pipeline.evaluator import evaluate
from rowsift.pipeline.findings import Cause
from rowsift.pipeline.plan import PROVENANCE
from rowsift.pipeline.rows import BlockResult
from rowsift.series import mask_of
from rowsift.session.page import Places, Row, rows_of, shown_text
from rowsift.session.result import Result
from rowsift.session.table import by_part


@dataclass(frozen=True, eq=False)
class View:
    result: Result
    masks: Sequence[pl.Series]
    """For each part, the rows that belong."""
    order: pl.Series | None = None
    """The same rows' ids, if they are sorted."""

    @classmethod
    def of(cls, result: Result, status: str) -> "View":
        """`status` is clean, rejected, dropped, or kept for the first two together."""
        return cls(result, [~one.dropped if status == "kept" else getattr(one, status) for one in result.parts])

    @classmethod
    def of_problem(cls, result: Result, cause: Cause) -> "View":
        return cls(result, result.masks_of(cause))

    @cached_property
    def _before(self) -> list[int]:
        """How many of the rows come before each part, and at the end, how many there are."""
        return [0, *accumulate(int(mask.sum()) for mask in self.masks)]

    def __len__(self) -> int:
        return self._before[-1]

    def ids(self, start: int = 0, stop: int | None = None) -> pl.Series:
        stop = len(self) if stop is None else min(stop, len(self))
        if self.order is not None:
            return self.order.slice(start, max(stop - start, 0))
        pieces = [pl.Series(dtype=pl.UInt32)]
        while start < stop:
            at = bisect_right(self._before, start) - 1
            pieces.append(
                self.masks[at].arg_true().slice(start - self._before[at], stop - start) + self.result.starts[at]
            )
            start += len(pieces[-1])
        return pl.concat(pieces, rechunk=True)

    def id_at(self, position: int) -> int:
        return int(self.ids(position, position + 1)[0])

    def has(self, row: int) -> bool:
        at = bisect_right(self.result.starts, row) - 1
        return row < self.result.counts.read and bool(self.masks[at][row - self.result.starts[at]])

    def position_of(self, row: int) -> int:
        """Where a row is or, if it is not here, where the next one in the source is."""
        if self.order is not None:
            return self.order.index_of(row) or 0
        at = bisect_right(self.result.starts, row) - 1
        return max(
            min(self._before[at] + int(self.masks[at].head(row - self.result.starts[at]).sum()), len(self) - 1), 0
        )

    def page(self, start: int, stop: int, columns: Sequence[int], *, raw: bool = False) -> list[Row]:
        """The rows at these positions, with the cells of the columns at those, cleaned or as they were read."""
        ids = self.ids(start, stop)
        pieces = by_part(self.result.starts, ids if self.order is None else ids.sort())
        rows = {row.id: row for at, local in pieces for row in rows_of(self.result.parts[at], local, columns, raw)}
        return [rows[row] for row in ids]

    def narrowed(self, masks: Sequence[pl.Series]) -> "View":
        masks = [ours & theirs for ours, theirs in zip(self.masks, masks, strict=True)]
        return View(self.result, masks, None if self.order is None else self.order.filter(pl.concat(masks)[self.order]))

    def with_problem(self, cause: Cause) -> "View":
        return self.narrowed(self.result.masks_of(cause))

    def with_cells(self) -> "View":
        """Without the lines that did not parse."""
        return self.narrowed([~sifted.part.edited.block.is_broken for sifted in self.result.parts])

    def with_tidied(self, column: int, value: str | None) -> "View":
        """The rows whose tidied text is `value`, as value counts give it."""
        masks = [sifted.columns[column].scanned.text.eq_missing(value) for sifted in self.result.parts]
        return self.with_cells().narrowed(masks)

    def filtered(self, condition: str) -> "View":
        return self.narrowed(passing(self.result, condition))

    def sorted(self, column: int, *, descending: bool = False) -> "View":
        """By value, then by the text of cells that have none, with empty cells last."""
        judged = [(sifted.columns[column], mask) for sifted, mask in zip(self.result.parts, self.masks, strict=True)]
        values = pl.concat([one.cells.values.filter(mask).alias("") for one, mask in judged], rechunk=True)
        ids = replace(self, order=None).ids()
        if not values.has_nulls():
            return replace(self, order=ids[values.arg_sort(descending=descending)])
        text = pl.concat([one.scanned.text.filter(mask & one.cells.values.is_null()).alias("") for one, mask in judged])
        valued = ids.filter(values.is_not_null())[values.drop_nulls().arg_sort(descending=descending)]
        others = ids.filter(values.is_null())[text.arg_sort(descending=descending, nulls_last=True)]
        return replace(self, order=pl.concat([valued, others], rechunk=True))

    def find(self, text: str, after: tuple[int, int], *, backward: bool = False) -> tuple[int, int] | None:
        """The position and column of the next cell that contains `text` in any case, as read or cleaned.

        It wraps round at the end.
        """
        if not len(self):
            return None
        pattern, width = f"(?i){pl.escape_regex(text)}", len(self.result.plan.columns)

        def contains(sifted: BlockResult, column: int) -> pl.Series:
            as_read, cleaned = (shown_text(sifted, column, raw) for raw in (True, False))
            found = cleaned.str.contains(pattern)
            return found if as_read.equals(cleaned) else found | as_read.str.contains(pattern)

        def hits(at: int) -> list[pl.Series]:
            sifted = self.result.parts[at]
            found = (contains(sifted, column) for column in range(width))
            broken = sifted.part.edited.block.broken
            in_raw = mask_of(sifted.part.height, broken["row"].filter(broken["raw"].str.contains(pattern)))
            masks = [one.fill_null(False) & self.masks[at] for one in found]
            return [masks[0] | in_raw & self.masks[at], *masks[1:]]

        def cells(at: int) -> pl.Series:
            """The part's matches, each as its row's id times the width plus its column."""
            rows = (mask.arg_true().cast(pl.Int64) + self.result.starts[at] for mask in hits(at))
            return pl.concat([ids * width + column for column, ids in enumerate(rows)])

        count, here = len(self.masks), after[0] * width + after[1]
        if self.order is not None:
            found = pl.concat(map(cells, range(count)))
            rank = pl.zeros(self.result.counts.read, pl.Int64, eager=True).scatter(
                self.order, pl.int_range(len(self), eager=True)
            )
            cell = _next(rank[found // width] * width + found % width, here, backward, wrap=True)
            return None if cell is None else divmod(cell, width)
        row = self.id_at(min(after[0], len(self) - 1))
        first = bisect_right(self.result.starts, row) - 1
        for step in range(count + 1):
            at = (first + (-step if backward else step)) % count
            cell = _next(cells(at), row * width + after[1], backward, wrap=step > 0)
            if cell is not None:
                return self.position_of(cell // width), cell % width
        return None


def _next(cells: pl.Series, here: int, backward: bool, wrap: bool) -> int | None:
    onward = cells.filter(cells < here if backward else cells > here)
    onward = cells if onward.is_empty() and wrap else onward
    found = onward.max() if backward else onward.min()
    return found if isinstance(found, int) else None


def row_at_line(result: Result, line: int, source: int = 0) -> int | None:
    """The id of the record that holds a line of a source, or has that number, or of the nearest record."""
    if rows := Places(result).numbered.get(source):
        return rows[max(min(line, len(rows)) - 1, 0)]
    found = None
    for sifted in result.parts:
        lines = sifted.part.edited.block.lines
        if sifted.part.source == source and len(lines) and (found is None or lines[0] <= line):
            found = sifted.part.start + max(lines.search_sorted(line, side="right") - 1, 0)
    return found


def passing(result: Result, condition: str) -> list[pl.Series]:
    """For each part, the rows for which a SQL condition is true."""
    names = list(result.plan.positions)
    expression = parse_expression(condition, [*names, *(name for name in PROVENANCE if name not in names)])

    def holds(sifted: BlockResult) -> pl.Series:
        values = evaluate(expression, sifted.part, dict(zip(names, sifted.columns, strict=True)))[0].values
        if values.dtype != pl.Boolean:
            raise RowsiftError("A filter must be true or false", "Compare it with something, as in quantity > 0.")
        return values.fill_null(False)

    return list(map(holds, result.parts))
