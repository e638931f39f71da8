"""Rows as plain values, ready to draw."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import compress, count, pairwise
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


class Row(NamedTuple):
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
        edges = [bisect_left(result.parts, at, key=lambda one: one.part.source) for at in range(len(sources) + 1)]
        for source, (first, stop) in enumerate(pairwise(edges)):
            if first < stop and sources[source].info.is_keyed:
                head, last = result.parts[first].part, result.parts[stop - 1].part
                lines = head.edited.original.lines
                if len(lines) and lines[-1] - lines[0] + 1 < len(lines):
                    self.numbered[source] = range(head.start, last.start + last.height)
        self.unit = "record" if len(self.numbered) == len(sources) else "line"

    def of(self, row: int) -> str:
        """Such as "line 7" or "record 7"."""
        sifted, at = self._result.locate(row)
        if rows := self.numbered.get(sifted.part.source):
            return f"record {rows.index(row) + 1}"
        return f"line {sifted.part.edited.block.lines[at]}"

    def short(self, row: Row) -> str:
        """For a column headed `unit`."""
        rows = self.numbered.get(row.source)
        number = f"{'#' if self.unit == 'line' else ''}{rows.index(row.id) + 1}" if rows else str(row.line)
        return f"{row.source + 1}:{number}" if len(self._result.inputs.sources) > 1 else number


def shown_text(sifted: BlockResult, column: int, raw: bool, rows: pl.Series | None = None) -> pl.Series:
    """A column as it was read, or cleaned. A value that cannot be read shows as its tidied text."""
    judged = sifted.columns[column]
    if raw and not judged.bound.expression:
        text = as_read(sifted, judged)
        return text if rows is None else text[rows]
    text = judged.cells.text_at(rows)
    unreadable = judged.unreadable if rows is None or judged.unreadable is None else judged.unreadable[rows]
    if unreadable is None or not unreadable.any():
        return text
    return judged.scanned.tidied.text_at(rows).zip_with(unreadable, text)


def rows_of(sifted: BlockResult, rows: pl.Series, columns: Sequence[int], raw: bool) -> list[Row]:
    causes: list[list[Cause]] = [[] for _ in range(len(rows))]
    for finding in sorted(sifted.findings, key=lambda one: one.cause.outcome != "reject"):
        for at in compress(count(), finding.mask[rows].to_list()):
            causes[at].append(finding.cause)
    cells = [_cells(sifted, column, raw, rows, causes) for column in columns]
    part, block = sifted.part, sifted.part.edited.block
    facts = zip(rows.to_list(), block.lines[rows].to_list(), causes, block.raw_texts(rows).to_list(), strict=True)
    return [
        Row(part.start + row, part.source, line, tuple(its_causes), broken, tuple(column[at] for column in cells))
        for at, (row, line, its_causes, broken) in enumerate(facts)
    ]


def _cells(sifted: BlockResult, column: int, raw: bool, rows: pl.Series, causes: list[list[Cause]]) -> list[Cell]:
    name = sifted.columns[column].bound.name
    before, after = (shown_text(sifted, column, as_it_was, rows).to_list() for as_it_was in (True, False))

    def mark(at: int) -> str:
        outcome = next((cause.outcome for cause in causes[at] if name in cause.cells), None)
        if outcome:
            return "failed" if outcome in ("reject", "drop") else "warned"
        return "" if before[at] == after[at] else "changed"

    return [Cell(text, mark(at)) for at, text in enumerate(before if raw else after)]
