"""A document evaluated on the whole table. It never changes, so any thread may read it."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from threading import Event

import polars as pl
from msgspec import Struct

from rowsift.assist.learning import with_what_was_learned
from rowsift.expressions import Evaluated, Expression
from rowsift.jobs.query import other_tables
from rowsift.pipeline.control_totals import Reconciliation
from rowsift.pipeline.evaluator import BlockWork
from rowsift.pipeline.findings import Cause, TableProblem, Waiver
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.locating import LocatedEdits
from rowsift.pipeline.log import as_read, log_frame
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.runner import Pass, WholeTableChecks
from rowsift.pipeline.tables import Tables
from rowsift.pipeline.tally import Counts, Problem, Tally
from rowsift.profile import Profile
from rowsift.series import any_of
from rowsift.session.history import Document
from rowsift.structs import replace
from rowsift.values.evidence import FormatEvidence

_TYPE_NAMES = {pl.Int64: "integer", pl.Float64: "float", pl.String: "text"}


class ColumnInfo(Struct, frozen=True):
    """What a screen says about a column."""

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
    """Cells that reject their row."""
    warned: int
    """Cells that fail in any other way."""


class Reason(Struct, frozen=True):
    """One rule that one row fails."""

    cause: Cause
    sentence: str
    value: str | None
    """The tidied text that failed."""
    suggestion: str | None
    can_be_accepted: bool


class RowDetails(Struct, frozen=True):
    """All that there is to say about one row."""

    id: int
    source: str
    line: int
    status: str
    """clean, rejected or dropped."""
    is_broken: bool
    raw: str
    """Its record in the source's format, as it was read."""
    reasons: tuple[Reason, ...]
    cells: tuple[tuple[str | None, str | None, str | None], ...]
    """For each column: as read, after hand edits, and cleaned."""
    accepted: tuple[Waiver, ...]
    """The column and rule of each failure that was accepted."""


class Result(Struct, frozen=True, eq=False, dict=True):
    """The rows of a table under one document, with their values and their problems."""

    document: Document
    inputs: Inputs
    blocks: tuple[BlockResult, ...]
    located_edits: LocatedEdits
    last_pass: Pass
    is_complete: bool
    """False while the table is still loading."""

    @property
    def plan(self) -> Plan:
        return self.last_pass.plan

    @property
    def evidence(self) -> FormatEvidence:
        return self.last_pass.evidence

    # Counts and problems

    @cached_property
    def tally(self) -> Tally:
        tally = Tally()
        for block in self.blocks:
            tally.add(block)
        return tally

    @property
    def counts(self) -> Counts:
        return self.tally.counts

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return self.tally.problems()

    @property
    def edits_not_applied(self) -> int:
        return self.document.edits.count_to_apply() - self.tally.edits_applied

    @cached_property
    def table_problems(self) -> tuple[TableProblem, ...]:
        """What is wrong with the table as a whole. Nothing is until all of it has been read."""
        if not self.is_complete:
            return ()
        checks = self._whole_table_checks(learns=False)
        return (*self.located_edits.problems, *checks.problems(self.plan, self.reconciliations))

    @property
    def reconciliations(self) -> list[Reconciliation]:
        """Each column that was added up and set beside a total that its source states."""
        return self.last_pass.reconciliations

    def _whole_table_checks(self, *, learns: bool) -> WholeTableChecks:
        checks = WholeTableChecks(self.inputs, self.plan.profile, measures=learns)
        for block in self.blocks:
            checks.add(self.plan, block)
        return checks

    def learned_profile(self) -> Profile:
        """Return the profile to save: the rules, and what this file was like."""
        checks = self._whole_table_checks(learns=True)
        baseline = checks.measure.baseline()
        return with_what_was_learned(
            self.plan, self.inputs, self.evidence, baseline, self.reconciliations, checks.balances
        )

    def with_this_baseline(self) -> Profile:
        """Return the profile with this file as its baseline."""
        return replace(self.document.profile, baseline=self._whole_table_checks(learns=True).measure.baseline())

    # Columns

    @cached_property
    def columns(self) -> tuple[ColumnInfo, ...]:
        parsed_rows = self.counts.read - sum(len(block.block.broken) for block in self.blocks)
        return tuple(self._column_info(position, parsed_rows) for position in range(len(self.plan.columns)))

    def _column_info(self, position: int, parsed_rows: int) -> ColumnInfo:
        column = self.plan.columns[position]
        dtype = self.blocks[0].columns[position].cells.stored.dtype
        computed_type = _TYPE_NAMES.get(dtype.base_type(), dtype.base_type().__name__.lower())
        problems = [problem for problem in self.problems if column.name in problem.cause.cells]
        return ColumnInfo(
            name=column.name,
            title=self.plan.titles.get(column.name, column.name),
            type=column.column.get("type", computed_type),
            is_numeric=dtype.is_numeric(),
            kept=column.kept,
            is_read=column.is_read,
            cells=parsed_rows,
            empty=sum(block.empty_cells(position) for block in self.blocks),
            failing=sum(problem.count for problem in problems if problem.cause.outcome == "reject"),
            warned=sum(problem.count for problem in problems if problem.cause.outcome != "reject"),
        )

    # Rows

    @cached_property
    def starts(self) -> list[int]:
        return [block.start for block in self.blocks]

    def locate(self, row: int) -> tuple[BlockResult, int]:
        """Return the block that holds a row, and the row's position in it."""
        block = self.blocks[bisect_right(self.starts, row) - 1]
        return block, row - block.start

    def split_by_block(self, rows: pl.Series) -> list[tuple[BlockResult, pl.Series]]:
        """Return each block that holds some of these ascending row ids, with their positions in it."""
        if rows.is_empty():
            return []
        first = bisect_right(self.starts, rows[0]) - 1
        last = bisect_right(self.starts, rows[-1]) - 1
        later_starts = pl.Series(self.starts[first + 1 : last + 1], dtype=rows.dtype)
        edges = [0, *rows.search_sorted(later_starts), len(rows)]
        pieces = []
        for block, begin, end in zip(self.blocks[first : last + 1], edges, edges[1:], strict=False):
            if end > begin:
                pieces.append((block, rows.slice(begin, end - begin) - block.start))
        return pieces

    def tidied_text(self, name: str) -> pl.Series:
        """A whole column after tidying, as a series called `value`."""
        position = self.plan.positions[name]
        return pl.concat([block.columns[position].text.alias("value") for block in self.blocks])

    def masks_of(self, cause: Cause) -> list[pl.Series]:
        """Return, for each block, a mask of the rows that have this problem."""
        return [
            any_of(block.height, (finding.mask for finding in block.findings if finding.cause == cause))
            for block in self.blocks
        ]

    def reasons(self, row: int) -> tuple[Reason, ...]:
        block, position = self.locate(row)
        rows = pl.Series([position], dtype=pl.UInt32)
        return tuple(
            Reason(
                finding.cause,
                sentence=finding.reasons(rows)[0],
                value=None if finding.text is None else finding.text[rows][0],
                suggestion=finding.suggestions(rows)[0],
                can_be_accepted=finding.can_be_accepted,
            )
            for finding in block.findings
            if finding.mask[position]
        )

    def accepted(self, row: int) -> tuple[Waiver, ...]:
        block, position = self.locate(row)
        still_failing = {finding.cause.waiver for finding in block.findings if finding.mask[position]}
        accepted = block.placed.edited.accepted
        return tuple(
            waiver for waiver, rows in accepted.items() if position in rows["row"] and waiver not in still_failing
        )

    def details(self, row: int) -> RowDetails:
        block, position = self.locate(row)
        rows = pl.Series([position], dtype=pl.UInt32)
        cells = []
        for column in block.columns:
            cleaned = column.cells.text_at(rows)[0]
            if column.plan.expression:
                cells.append((None, None, cleaned))
            else:
                cells.append((as_read(block, column).text_at(rows)[0], column.given.text_at(rows)[0], cleaned))
        return RowDetails(
            id=row,
            source=block.block.source.path,
            line=block.block.lines[position],
            status=_status(block, position),
            is_broken=block.block.is_broken[position],
            raw=self._raw_record(block, rows),
            reasons=self.reasons(row),
            cells=tuple(cells),
            accepted=self.accepted(row),
        )

    def _raw_record(self, block: BlockResult, one_row: pl.Series) -> str:
        records = block.placed.source_block.block
        positions = block.placed.edited.lineage.origins(one_row)["position"]
        raw: str | None = records.raw_texts(positions)[0]
        if raw is not None:
            return raw
        cells = tuple(column[positions][0] for column in records.stored.values())
        return self.inputs.sources[block.source].raw_record(records.names, cells)

    # Expressions, queries and the log

    def parse(self, text: str) -> Expression:
        return self.plan.parse(text)

    def evaluate(self, expression: Expression, block: BlockResult) -> tuple[Evaluated, pl.Series | None]:
        """Return an expression's result in one block, and the rows where an input did not parse."""
        columns = {column.plan.name: column for column in block.columns}
        return BlockWork(self.plan, block.placed, columns).evaluate(expression)

    def log(self) -> pl.DataFrame:
        """Return the columns that --log writes, and `row`, the row's id."""
        return pl.concat([log_frame(self.plan, block) for block in self.blocks])

    def tables(self, queries: Sequence[str] | None = None) -> Tables:
        tables = Tables(queries)
        for block in self.blocks:
            tables.add(self.plan, block)
        return tables

    def query(self, sql: str, stop: Event | None = None) -> pl.DataFrame:
        return self.tables([sql]).query(sql, stop, other_tables(sql, self.plan.profile, self.plan.overrides))


def _status(block: BlockResult, position: int) -> str:
    if block.dropped[position]:
        return "dropped"
    return "rejected" if block.rejected[position] else "clean"
