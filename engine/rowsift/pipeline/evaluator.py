"""Running a plan's columns, lookups and row checks over blocks.

The work is cut into tasks, one for each column of each block, which run side by side. Each block's memo remembers
them, so in the workbench a change of rule recomputes one column, and a cell edit one column of one block.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl
from msgspec import Struct, field

from rowsift.batches import Cells
from rowsift.expressions import Evaluated, Expression
from rowsift.packing import codes_of, stored_like, unpacked
from rowsift.pipeline.columns import (
    ColumnResult,
    Scanned,
    Supplied,
    Tidied,
    TidyStage,
    parse_and_check,
    scan_column,
    text_to_parse,
    tidy_column,
)
from rowsift.pipeline.findings import Finding
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.lookups import Matches, brought_cells, match_rows
from rowsift.pipeline.memo import Memo, SameFrame, T, Task, run_tasks
from rowsift.pipeline.placing import PlacedBlock
from rowsift.pipeline.plan import ColumnPlan, LookupPlan, Plan
from rowsift.pipeline.rows import BlockResult, check_finding, gather_findings
from rowsift.profile import Check, Column
from rowsift.profile.parsing import error_context
from rowsift.rules.tidying import trimmed
from rowsift.series import any_of, blank_to_null, mask_of, nulls, only_where, row_numbers, with_rows
from rowsift.structs import replace
from rowsift.values import TYPES
from rowsift.values.evidence import Conventions, Evidence, FileEvidence, Finished, FormatEvidence, ParseContext
from rowsift.values.sharing import depends_on_its_source, tells_of_its_source
from rowsift.wording import quoted

_NO_CONVENTIONS = Conventions()
# With fewer filled cells than this in a column of a block, its tasks are not worth a thread.
_CELLS_WORTH_A_THREAD = 2_000
# For each column, the `id` of each row that takes a `value` and its `text` from a duplicate, in order.
Fills = Mapping[str, pl.DataFrame]


class EarlierEvidence(Struct, frozen=True):
    """What an earlier pass saw of how the values are spelled."""

    evidence: FormatEvidence
    rows: float
    """How many rows it covers."""


class _Settled(NamedTuple):
    """The conventions by which a block of a column was read."""

    context: ParseContext
    used: Conventions
    may_be_guess: bool


class BlockWork(Struct, eq=False):
    """One block on its way through the levels of a plan."""

    plan: Plan
    placed: PlacedBlock
    columns: dict[str, ColumnResult] = field(default_factory=dict)
    scans: dict[str, Scanned] = field(default_factory=dict)
    matches: dict[str, Matches] = field(default_factory=dict)
    scanned_by_source: set[str] = field(default_factory=set)
    """In a block of joined sources, the columns whose evidence was counted for each source."""

    @property
    def memo(self) -> Memo:
        return self.placed.memo

    def column_plan(self, name: str) -> ColumnPlan:
        return self.plan.columns_in(self.placed.source)[self.plan.positions[name]]

    def evaluate(self, expression: Expression) -> tuple[Evaluated, pl.Series | None]:
        """Return an expression's result, and the rows where it means nothing because an input did not parse."""
        used = {name: self.columns[name] for name in expression.columns if name in self.columns}
        values = {
            name: used[name].cells.values if name in used else self.provenance(name) for name in expression.columns
        }
        with_offsets = [name for name, column in used.items() if column.has_offsets]
        result = expression.evaluate(values, self.placed.height, with_offsets)
        unreadable = [column.unreadable for column in used.values() if column.unreadable is not None]
        return result, any_of(self.placed.height, unreadable) if unreadable else None

    def provenance(self, name: str) -> pl.Series:
        """Return one of the columns that say where each row came from."""
        block = self.placed.block
        if name == "_line":
            return block.lines
        if name == "_source":
            return self.placed.paths_at(row_numbers(block.height))
        constants = {
            "_format": block.source.format,
            "_sheet": block.source.sheet,
            "_layout": self.plan.source_layouts[self.placed.source],
        }
        return pl.repeat(constants[name], block.height, dtype=pl.String, eager=True)

    def inputs_of(self, names: Sequence[str]) -> tuple[object, ...]:
        """Return the objects on which a computation with these columns depends, for a memo."""
        inputs: list[object] = [self.placed.block.lines, self.plan.source_layouts[self.placed.source]]
        for name in names:
            if name in self.columns:
                inputs += [self.columns[name].cells, self.columns[name].unreadable]
        return tuple(inputs)


class Evaluator:
    """Evaluates the blocks of one pass over the table, in order. Keys that repeat are not its concern."""

    def __init__(
        self,
        inputs: Inputs,
        *,
        one_dtype: bool,
        may_guess: bool = False,
        earlier: EarlierEvidence | None = None,
        fills: Fills | None = None,
    ) -> None:
        """Conventions are settled by the evidence so far, or by that of an earlier pass while it saw more.

        With `one_dtype`, a column must come out in the same Polars type from every block. With `may_guess`, what the
        evidence leaves open is guessed, as long as the source has more blocks.
        """
        self.evidence = FormatEvidence(self._new_file_evidence)
        self.wrongly_joined: set[int] = set()
        """The sources that were in one block, though they are not all read by the same conventions."""
        self._inputs = inputs
        self._are_tasks_light = False
        self._lookups: tuple[LookupPlan, ...] = ()
        self._one_dtype = one_dtype
        self._may_guess = may_guess
        self._earlier = earlier
        self._fills = fills or {}
        self._cells_above: dict[tuple[int, str], str | None] = {}
        self._settled: list[_Settled] = []

    def was_right(self, *, guesses_stand: bool = False) -> bool:
        """Whether the evidence so far agrees with the conventions that each block was read by.

        With `guesses_stand`, it is enough for a guess that the same guess would still be made.
        """
        return all(
            _conventions(context, self.evidence, may_guess=guesses_stand and may_be_guess) == used
            for context, used, may_be_guess in self._settled
        )

    def evaluate(
        self, plan: Plan, blocks: Sequence[PlacedBlock], dropped_kinds: Callable[[int], Collection[str]]
    ) -> list[BlockResult]:
        """`dropped_kinds` gives, for a source, the kinds of broken line that are dropped and not rejected."""
        self._lookups = plan.lookups
        works = [BlockWork(plan, placed) for placed in blocks]
        filled_cells = sum(placed.source_block.filled_cells for placed in blocks)
        self._are_tasks_light = filled_cells < _CELLS_WORTH_A_THREAD * len(blocks) * len(plan.columns)
        for level in plan.levels:
            self._evaluate_level(level, works)
            _match_ready_lookups(plan, works, are_light=self._are_tasks_light)
        return self._run([_verdict_task(work, dropped_kinds(work.placed.source)) for work in works])

    def _run(self, tasks: Sequence[Task[T]]) -> list[T]:
        return run_tasks(tasks, are_light=self._are_tasks_light)

    def _evaluate_level(self, level: Sequence[str], works: Sequence[BlockWork]) -> None:
        """All columns are scanned before any is parsed, so that each has the others' evidence."""
        jobs = [(work, work.column_plan(name)) for work in works for name in level]
        self._scan(jobs, self._scan_task)
        self._scan([(work, column) for work, column in jobs if column.transform], _transform_task)
        for work in works:
            self._add_evidence(work, [work.column_plan(name) for name in level if work.scans[name].scan.evidence])
        results = self._run([self._finish_task(work, column) for work, column in jobs])
        for (work, column), result in zip(jobs, results, strict=True):
            work.columns[column.name] = self._with_fills(work, result)

    def _scan(
        self, jobs: list[tuple[BlockWork, ColumnPlan]], task_for: Callable[[BlockWork, ColumnPlan], Task[Scanned]]
    ) -> None:
        scans = self._run([task_for(work, column) for work, column in jobs])
        for (work, column), scanned in zip(jobs, scans, strict=True):
            work.scans[column.name] = scanned

    def _add_evidence(self, work: BlockWork, columns: list[ColumnPlan]) -> None:
        """Count what some columns of one level show, each under the file that spelled it."""
        if len(work.placed.sources) > 1:
            self._choose_columns_to_scan_by_source(work, [column for column in columns if not column.brought_by])
        for column in columns:
            scanned = work.scans[column.name]
            is_derived = bool(column.expression) or _is_computed_number(scanned)
            by_source = {self._evidence_source(work, column): scanned.scan.evidence}
            if column.name in work.scanned_by_source:
                by_source = _evidence_by_source(work, column)
            for source, evidence in by_source.items():
                self.evidence.add(source, column.name, evidence, derived=is_derived)

    def _choose_columns_to_scan_by_source(self, work: BlockWork, columns: list[ColumnPlan]) -> None:
        """Most values are read alike in any file, and joined sources then need no evidence of their own."""
        dependent = []
        telling = []
        for column in columns:
            scanned = work.scans[column.name]
            if depends_on_its_source(_options(column, scanned), scanned.scan.evidence):
                dependent.append(column.name)
            if tells_of_its_source(scanned.scan.evidence):
                telling.append(column.name)
        if dependent and work.columns:
            # It is too late to ask what the columns of earlier levels show in each source.
            self.wrongly_joined.update(work.placed.sources)
        elif dependent:
            work.scanned_by_source.update(dependent, telling)

    def _scan_task(self, work: BlockWork, column: ColumnPlan) -> Task[Scanned]:
        supply = _supply_task(work, column)
        place = (work.placed.source, column.name)
        fills_down = column.column.get("fill_down")
        above = self._cells_above.get(place) if fills_down else None

        def scan() -> Scanned:
            tidy = tidy_column(column, supply.run(), above, work.memo)
            if column.transform:
                # It is scanned once it has been transformed, for which the other columns must be tidied too.
                return Scanned(tidy, Finished(tidy.cells))
            return scan_column(column, tidy, work.memo)

        task = Task(work.memo, ("scanned", column.name), supply.inputs, (column, above), scan)
        if not fills_down:
            return task
        # The next block needs this one's last cell, so this task cannot wait to be run beside that block's.
        scanned = task.run()
        if scanned.tidy.filled:
            self._cells_above[place] = scanned.tidy.filled.last
        return replace(task, compute=lambda: scanned)

    def _finish_task(self, work: BlockWork, column: ColumnPlan) -> Task[ColumnResult]:
        scanned = work.scans[column.name]
        decider = work.scans[column.decider].tidy.cells if column.decider in work.scans else None
        conventions = self._settle(work, column, scanned)
        finish = partial(parse_and_check, column, scanned, conventions, decider, work.memo)
        return Task(work.memo, ("finished", column.name), (scanned, decider), (column, conventions), finish)

    def _settle(self, work: BlockWork, column: ColumnPlan, scanned: Scanned) -> Conventions:
        if not scanned.scan.evidence:
            return _NO_CONVENTIONS
        sources: Sequence[int] = [self._evidence_source(work, column)]
        if column.name in work.scanned_by_source:
            sources = work.placed.sources
        options = _options(column, scanned)
        header = column.header_in(work.placed.source)
        evidence = self.evidence
        is_more_to_come = work.placed.block.fraction_read < 1 and not column.brought_by
        may_guess = self._may_guess and is_more_to_come
        if self._earlier and work.placed.start < self._earlier.rows:
            evidence = self._earlier.evidence
            may_guess = may_guess and self._earlier.rows < math.inf

        found = set()
        for source in sources:
            context = ParseContext(
                column.name, options, scanned.scan.evidence, source, column.compared, self._one_dtype, header
            )
            conventions = _conventions(context, evidence, may_guess=may_guess)
            self._settled.append(_Settled(context, conventions, may_guess))
            found.add(conventions)
        if len(found) > 1:
            self.wrongly_joined.update(sources)
        return conventions

    def _evidence_source(self, work: BlockWork, column: ColumnPlan) -> int:
        """Return which file spelled a column's text. The lookups' files are numbered after the sources."""
        if column.brought_by:
            return len(self._inputs.sources) + work.plan.lookups.index(column.brought_by)
        return work.placed.source

    def _new_file_evidence(self, source: int) -> FileEvidence:
        source_count = len(self._inputs.sources)
        if source < source_count:
            return self._inputs.new_evidence(source)
        return self._lookups[source - source_count].table.inputs.new_evidence(0)

    def _with_fills(self, work: BlockWork, result: ColumnResult) -> ColumnResult:
        fills = self._fills.get(result.plan.name)
        if fills is None:
            return result
        start = work.placed.start
        fills = fills.filter(pl.col("id").is_between(start, start + work.placed.height, closed="left"))
        if fills.is_empty():
            return result
        fills = fills.with_columns(row=pl.col("id") - start).drop("id")
        return work.memo.get(("filled", result.plan.name), (result,), SameFrame(fills), partial(_filled, result, fills))


def _conventions(context: ParseContext, evidence: FormatEvidence, *, may_guess: bool) -> Conventions:
    value_type = TYPES[context.options.type]
    if may_guess and value_type.guess:
        return value_type.guess(context, evidence)
    return value_type.settle(context, evidence)


def _is_computed_number(scanned: Scanned) -> bool:
    """Whether an expression gave the column as numbers, which are always spelled with a point."""
    tidy = scanned.tidy
    computed = tidy.cells if tidy.untransformed else tidy.supplied.given
    return computed.stored.dtype.is_numeric()


def _options(column: ColumnPlan, scanned: Scanned) -> Column:
    """Return the settings by which a column's conventions are settled."""
    if _is_computed_number(scanned):
        return column.column.with_setting("decimal_mark", ".")
    return column.column


def _evidence_by_source(work: BlockWork, column: ColumnPlan) -> dict[int, Evidence]:
    """Scan a column of joined sources again, a source at a time."""
    text = text_to_parse(column.column, work.scans[column.name].tidy)
    whole = work.placed.source_block
    evidence = {}
    for part in whole.parts:
        its_text = text.slice(part.first_record - whole.first_record, part.block.height)
        evidence[part.source] = TYPES[column.column.type].scan(its_text, column.column).evidence
    return evidence


def _filled(result: ColumnResult, fills: pl.DataFrame) -> ColumnResult:
    values = with_rows(result.cells.values, fills["row"], fills["value"])
    spelled = None if values.dtype == pl.String else with_rows(result.cells.text, fills["row"], fills["text"])
    is_unfilled = ~mask_of(len(values), fills["row"])
    findings = tuple(finding.within(is_unfilled) for finding in result.findings)
    return replace(result, cells=Cells(values, spelled), findings=findings, before_fill=result.cells)


# Where a column's cells come from


def _supply_task(work: BlockWork, column: ColumnPlan) -> Task[Supplied]:
    slot = ("supplied", column.name)
    if column.expression:
        derive = partial(_derived_cells, work, column.name, column.expression)
        return Task(work.memo, slot, work.inputs_of(column.inputs), column.expression, derive)
    if column.brought_by:
        matches = work.matches[column.brought_by.lookup.name]
        bring = partial(brought_cells, column.brought_by, column.name, matches)
        return Task(work.memo, slot, (matches,), column.brought_by, bring)

    block = work.placed.block
    spellings = column.spellings_in(work.placed.source)
    broken = block.is_broken if column.column.get("fill_down") else None
    may_be_coded = column.is_named and column.column.type == "text"

    def read() -> Supplied:
        text = block.first_under(spellings)
        if text is None:
            text = nulls(block.height)
        if column.split:
            text = stored_like(_split_part(unpacked(text), *column.split), text)
        few_values = codes_of(text) if may_be_coded else None
        return Supplied(Cells(text, coded=few_values), unknown=broken)

    inputs = (block.lines, broken, *(block.stored_under(spelling) for spelling in spellings))
    return Task(work.memo, slot, inputs, (column.split, may_be_coded), read)


def _split_part(text: pl.Series, whole: Column, number: int) -> pl.Series:
    separator = whole.get("split_on")
    if not separator:
        separator = " "
        text = trimmed(text).str.replace_all(r"\s+", separator)
    return blank_to_null(text.str.splitn(separator, len(whole.get("split_into"))).struct[number])


def _computed_cells(result: Evaluated) -> Cells:
    values = blank_to_null(result.values) if result.values.dtype == pl.String else result.values
    return Cells(values, result.spelled, has_offsets=result.has_offsets)


def _derived_cells(work: BlockWork, name: str, expression: Expression) -> Supplied:
    with error_context(f"columns.{name}.derive"):
        result, unreadable = work.evaluate(expression)
    errors = result.errors
    unknown = [] if unreadable is None else [unreadable]
    if errors is not None:
        unknown.append(errors.is_not_null())
        if unreadable is not None:
            # The row has a reason already.
            errors = only_where(errors, ~unreadable)
    return Supplied(_computed_cells(result), errors, any_of(work.placed.height, unknown) if unknown else None)


def _transform_task(work: BlockWork, column: ColumnPlan) -> Task[Scanned]:
    """Replace a column's text by its transform, which sees every column's text before any transform."""
    expression = column.transform
    assert expression
    seen = {name: _untransformed(work, name) for name in expression.columns if name in work.plan.positions}
    before = work.scans[column.name].tidy

    def transform() -> Scanned:
        texts = {name: seen[name].text if name in seen else work.provenance(name) for name in expression.columns}
        with error_context(f"columns.{column.name}.transform"):
            result = expression.evaluate(texts, work.placed.height)
        stages = (*before.stages, TidyStage("transform", _computed_cells(result)))
        tidy = replace(before, stages=stages, transform_errors=result.errors, untransformed=before)
        return scan_column(column, tidy, work.memo)

    return Task(work.memo, ("transformed", column.name), (before, *seen.values()), column, transform)


def _untransformed(work: BlockWork, name: str) -> Tidied:
    tidy = work.scans[name].tidy
    return tidy.untransformed or tidy


# Lookups and row checks


def _match_ready_lookups(plan: Plan, works: Sequence[BlockWork], *, are_light: bool) -> None:
    """Match the rows for each lookup whose key columns have just been parsed."""
    jobs = []
    for work in works:
        for lookup in plan.lookups:
            is_ready = all(name in work.columns for name in lookup.our_columns)
            if is_ready and lookup.lookup.name not in work.matches:
                jobs.append((work, lookup))
    tasks = []
    for work, lookup in jobs:
        keys = [work.columns[name] for name in lookup.our_columns]
        slot = ("matches", lookup.lookup.name)
        tasks.append(
            Task(work.memo, slot, work.inputs_of(lookup.our_columns), lookup, partial(match_rows, lookup, keys))
        )
    for (work, lookup), matches in zip(jobs, run_tasks(tasks, are_light=are_light), strict=True):
        work.matches[lookup.lookup.name] = matches


def _row_check(work: BlockWork, position: int, check: Check, expression: Expression) -> Finding:
    def compute() -> Finding:
        with error_context(f"check {quoted(check.expr)}"):
            result, unreadable = work.evaluate(expression)
            finding = check_finding(check, tuple(name for name in expression.columns if name in work.columns), result)
        return finding if unreadable is None else finding.within(~unreadable)

    return work.memo.get(("check", position), work.inputs_of(expression.columns), (check, expression), compute)


def _verdict_task(work: BlockWork, dropped_kinds: Collection[str]) -> Task[BlockResult]:
    plan = work.plan
    columns = tuple(work.columns[column.name] for column in plan.columns)
    all_matches = tuple(work.matches.values())

    def judge() -> BlockResult:
        findings = [finding for matches in all_matches for finding in matches.findings]
        for position, (check, expression) in enumerate(plan.checks):
            findings.append(_row_check(work, position, check, expression))
        return gather_findings(work.placed, columns, findings, dropped_kinds)

    inputs = (work.placed.edited, *columns, *all_matches)
    return Task(work.memo, "verdict", inputs, (plan.checks, dropped_kinds, work.placed.start), judge)
