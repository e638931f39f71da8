"""Rows as plain values, ready to draw."""

from collections.abc import Sequence
from itertools import compress, count
from typing import NamedTuple

import polars as pl

from rowsift.evaluation.findings import Cause
from rowsift.evaluation.log import as_read
from rowsift.evaluation.rows import Sifted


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


def shown_text(sifted: Sifted, column: int, raw: bool, rows: pl.Series | None = None) -> pl.Series:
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


def rows_of(sifted: Sifted, rows: pl.Series, columns: Sequence[int], raw: bool) -> list[Row]:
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


def _cells(sifted: Sifted, column: int, raw: bool, rows: pl.Series, causes: list[list[Cause]]) -> list[Cell]:
    name = sifted.columns[column].bound.name
    before, after = (shown_text(sifted, column, as_it_was, rows).to_list() for as_it_was in (True, False))

    def mark(at: int) -> str:
        outcome = next((cause.outcome for cause in causes[at] if name in cause.cells), None)
        if outcome:
            return "failed" if outcome in ("reject", "drop") else "warned"
        return "" if before[at] == after[at] else "changed"

    return [Cell(text, mark(at)) for at, text in enumerate(before if raw else after)]
