"""A document evaluated on the whole table. It never changes, so any thread may read it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Event

import polars as pl

from rowsift.expressions import Evaluated, Expression, parse_expression
from rowsift.pipeline.evaluator import evaluate
from rowsift.pipeline.findings import Cause
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.log import as_read, log_frame
from rowsift.pipeline.plan import PROVENANCE, Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.tables import Tables
from rowsift.pipeline.tally import Counts, Problem, Tally
from rowsift.series import any_of
from rowsift.session.history import Document
from rowsift.session.table import by_part
from rowsift.values.evidence import FormatEvidence


@dataclass(frozen=True)
class ColumnInfo:
    name: str
    """What the profile calls it."""
    title: str
    """What the output calls it."""
    type: str
    is_numeric: bool
    kept: bool
    is_read: bool
    """It comes straight from a source, so its cells can be edited."""
    cells: int
    """One for each record that parsed."""
    empty: int
    failing: int
    """Cells that reject their row. `warned` counts those that fail any other way."""
    warned: int


@dataclass(frozen=True)
class Reason:
    cause: Cause
    sentence: str
    value: str | None
    """The tidied text that failed."""
    suggestion: str | None
    can_be_accepted: bool


@dataclass(frozen=True)
class RowDetails:
    id: int
    source: str
    line: int
    status: str
    """clean, rejected or dropped."""
    is_broken: bool
    raw: str
    """The record in the source's format, as it was read."""
    reasons: tuple[Reason, ...]
    cells: tuple[tuple[str | None, str | None, str | None], ...]
    """For each column: as read, after hand edits, and cleaned."""
    accepted: tuple[tuple[str, str], ...]
    """The column and rule of each failure that was accepted."""


@dataclass(frozen=True, eq=False)
class Result:
    document: Document
    inputs: Inputs
    plan: Plan
    parts: tuple[BlockResult, ...]
    survey: FormatEvidence
    is_complete: bool
    """False while the table is still loading."""

    @property
    def blocks(self) -> tuple[BlockResult, ...]:
        return self.parts

    @property
    def evidence(self) -> FormatEvidence:
        return self.survey

    def split_by_block(self, rows: pl.Series) -> list[tuple[BlockResult, pl.Series]]:
        return [(self.parts[at], local) for at, local in by_part(self.starts, rows)]

    def evaluate(self, expression: Expression, block: BlockResult) -> tuple[Evaluated, pl.Series | None]:
        return evaluate(expression, block.part, {one.bound.name: one for one in block.columns})

    def parse(self, text: str) -> Expression:
        return parse_expression(text, list(dict.fromkeys([*self.plan.positions, *PROVENANCE])))

    @cached_property
    def tally(self) -> Tally:
        tally = Tally()
        for sifted in self.parts:
            tally.add(sifted)
        return tally

    @property
    def counts(self) -> Counts:
        return self.tally.counts

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return self.tally.problems()

    @cached_property
    def starts(self) -> list[int]:
        return [sifted.part.start for sifted in self.parts]

    @property
    def edits_not_applied(self) -> int:
        return len(self.document.edits) - sum(sifted.part.edited.applied for sifted in self.parts)

    @cached_property
    def columns(self) -> tuple[ColumnInfo, ...]:
        return tuple(map(self._column, range(len(self.plan.columns))))

    @cached_property
    def _parsed(self) -> int:
        return self.counts.read - sum(len(sifted.part.edited.block.broken) for sifted in self.parts)

    def _column(self, position: int) -> ColumnInfo:
        bound = self.plan.columns[position]
        dtype = self.parts[0].columns[position].cells.values.dtype
        inferred = {pl.Int64: "integer", pl.Float64: "float", pl.String: "text"}.get(dtype.base_type())
        ours = [problem for problem in self.problems if bound.name in problem.cause.cells]
        return ColumnInfo(
            bound.name,
            self.plan.titles.get(bound.name, bound.name),
            bound.column.get("type") or inferred or dtype.base_type().__name__.lower(),
            dtype.is_numeric(),
            bound.kept,
            bound.is_read,
            self._parsed,
            sum(sifted.empty_cells(position) for sifted in self.parts),
            sum(problem.count for problem in ours if problem.cause.outcome == "reject"),
            sum(problem.count for problem in ours if problem.cause.outcome != "reject"),
        )

    def masks_of(self, cause: Cause) -> list[pl.Series]:
        """For each part, the rows that have this problem."""
        return [
            any_of(sifted.part.height, (one.mask for one in sifted.findings if one.cause == cause))
            for sifted in self.parts
        ]

    def locate(self, row: int) -> tuple[BlockResult, int]:
        sifted = self.parts[bisect_right(self.starts, row) - 1]
        return sifted, row - sifted.part.start

    def reasons(self, row: int) -> tuple[Reason, ...]:
        sifted, at = self.locate(row)
        rows = pl.Series([at], dtype=pl.UInt32)
        return tuple(
            Reason(
                one.cause,
                one.reasons(rows)[0],
                None if one.text is None else one.text[at],
                one.suggestions(rows)[0],
                one.can_be_accepted,
            )
            for one in sifted.findings
            if one.mask[at]
        )

    def accepted(self, row: int) -> tuple[tuple[str, str], ...]:
        sifted, at = self.locate(row)
        return tuple(waiver for waiver, rows in sifted.part.edited.waived.items() if rows[at])

    def details(self, row: int) -> RowDetails:
        sifted, at = self.locate(row)
        edited, rows = sifted.part.edited, pl.Series([at], dtype=pl.UInt32)
        original = edited.original
        raw = original.raw_texts(rows)[0]
        if raw is None:
            source = self.inputs.sources[sifted.part.source]
            raw = source.raw_record(original.names, tuple(cells[at] for cells in original.cells))
        reasons = self.reasons(row)
        cells = tuple(
            (None, None, cleaned) if one.bound.expression else (as_read(sifted, one)[at], one.raw[at], cleaned)
            for one in sifted.columns
            for cleaned in one.cells.text_at(rows)
        )
        status = "dropped" if sifted.dropped[at] else "rejected" if sifted.rejected[at] else "clean"
        place, accepted = (original.source.path, original.lines[at]), self.accepted(row)
        return RowDetails(row, *place, status, edited.block.is_broken[at], raw, reasons, cells, accepted)

    def log(self) -> pl.DataFrame:
        """The columns that --log writes, and `row`, the row's id."""
        return pl.concat([log_frame(self.plan, sifted) for sifted in self.parts])

    def tables(self, queries: Sequence[str] | None = None) -> Tables:
        tables = Tables(queries)
        for sifted in self.parts:
            tables.add(self.plan, sifted)
        return tables

    def query(self, sql: str, stop: Event | None = None) -> pl.DataFrame:
        return self.tables([sql]).query(sql, stop)
