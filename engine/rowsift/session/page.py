"""Rows as plain values, ready to draw."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from rowsift.pipeline.findings import Cause
from rowsift.pipeline.log import as_read
from rowsift.pipeline.rows import BlockResult
from rowsift.session.result import Result


class Cell(NamedTuple):
    text: str | None
    mark: str = ""
    """failed, warned, changed, or nothing."""


class PageRow(NamedTuple):
    id: int
    source: int
    line: int
    causes: tuple[Cause, ...]
    """Those that reject it come first."""
    broken: str | None
    """The text of a record that did not parse, and so has no cells."""
    cells: tuple[Cell, ...]


class Places:
    """What rows are called on the screen: by line or, where records share lines as in compact JSON, by number."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self.numbered: dict[int, range] = {}
        """The row ids of each source whose records go by number."""
        sources = result.inputs.sources
        for position, source in enumerate(sources):
            blocks = _blocks_of(result, position) if source.info.is_keyed else ()
            if blocks and _records_share_lines(blocks[0]):
                self.numbered[position] = range(blocks[0].start, blocks[-1].start + blocks[-1].height)
        self.unit = "record" if len(self.numbered) == len(sources) else "line"

    def of(self, row: int) -> str:
        """Such as "line 7" or "record 7"."""
        block, row_in_block = self._result.locate(row)
        if block.source in self.numbered:
            return f"record {self._number(block.source, row)}"
        return f"line {block.block.lines[row_in_block]}"

    def short(self, row: PageRow) -> str:
        """For a column headed `unit`: "7", or "#7" for a record among lines, or "2:7" in the second source."""
        place = str(row.line)
        if row.source in self.numbered:
            sign = "#" if self.unit == "line" else ""
            place = f"{sign}{self._number(row.source, row.id)}"
        if len(self._result.inputs.sources) > 1:
            return f"{row.source + 1}:{place}"
        return place

    def _number(self, source: int, row: int) -> int:
        return row - self.numbered[source].start + 1


def _blocks_of(result: Result, source: int) -> Sequence[BlockResult]:
    first = bisect_left(result.blocks, source, key=attrgetter("source"))
    stop = bisect_right(result.blocks, source, key=attrgetter("source"))
    return result.blocks[first:stop]


def _records_share_lines(block: BlockResult) -> bool:
    lines = block.original.lines
    return len(lines) > 0 and lines[-1] - lines[0] + 1 < len(lines)


def shown_text(block: BlockResult, column: int, raw: bool, rows: pl.Series | None = None) -> pl.Series:
    """A column as it was read, or cleaned. A value that cannot be read shows as its tidied text."""
    result = block.columns[column]
    if raw and not result.plan.expression:
        return as_read(block, result).text_at(rows)
    cleaned = result.cells.text_at(rows)
    if result.unreadable is None:
        return cleaned
    unreadable = result.unreadable if rows is None else result.unreadable[rows]
    if not unreadable.any():
        return cleaned
    return result.tidied.text_at(rows).zip_with(unreadable, cleaned)


def rows_of(block: BlockResult, rows: pl.Series, columns: Sequence[int], raw: bool) -> list[PageRow]:
    """Some of a block's rows, with the cells of those columns."""
    causes = _causes(block, rows)
    cells_by_column = [_cells(block, column, raw, rows, causes) for column in columns]
    lines = block.block.lines[rows].to_list()
    broken_texts = block.block.raw_texts(rows).to_list()
    return [
        PageRow(
            id=block.start + row,
            source=block.source,
            line=lines[index],
            causes=tuple(causes[index]),
            broken=broken_texts[index],
            cells=tuple(cells[index] for cells in cells_by_column),
        )
        for index, row in enumerate(rows.to_list())
    ]


def _causes(block: BlockResult, rows: pl.Series) -> list[list[Cause]]:
    """What is wrong with each row, starting with what rejects it."""
    causes: list[list[Cause]] = [[] for _ in range(len(rows))]
    for finding in sorted(block.findings, key=lambda finding: finding.cause.outcome != "reject"):
        for row_causes, applies in zip(causes, finding.mask[rows].to_list(), strict=True):
            if applies:
                row_causes.append(finding.cause)
    return causes


def _cells(block: BlockResult, column: int, raw: bool, rows: pl.Series, causes: list[list[Cause]]) -> list[Cell]:
    name = block.columns[column].plan.name
    as_it_was = shown_text(block, column, raw=True, rows=rows).to_list()
    cleaned = shown_text(block, column, raw=False, rows=rows).to_list()
    return [
        Cell(before if raw else after, _mark(name, row_causes, is_changed=before != after))
        for before, after, row_causes in zip(as_it_was, cleaned, causes, strict=True)
    ]


def _mark(column: str, causes: Sequence[Cause], *, is_changed: bool) -> str:
    for cause in causes:
        if column in cause.cells:
            return "failed" if cause.outcome in ("reject", "drop") else "warned"
    return "changed" if is_changed else ""
