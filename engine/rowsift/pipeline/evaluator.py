"""Running a plan over blocks. The workbench passes all its blocks at once, and a replay one at a time."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from rowsift.batches import Cells
from rowsift.expressions import Evaluated, Expression
from rowsift.pipeline.columns import ColumnResult, Scanned, Supplied, judge_column, scan_column
from rowsift.pipeline.findings import Finding
from rowsift.pipeline.memo import Step, run_steps
from rowsift.pipeline.plan import ColumnPlan, Plan
from rowsift.pipeline.rows import BlockResult, Part, check_finding, sifted_from
from rowsift.profile import Check, Column
from rowsift.profile.parsing import located
from rowsift.rules.tidying import trimmed
from rowsift.series import any_of, blank_to_null, coded, is_bare, nulls, only_where
from rowsift.values import TYPES
from rowsift.values.evidence import Conventions, FileEvidence, FormatEvidence, ParseContext
from rowsift.wording import quoted

_NO_CONVENTIONS = Conventions()


class Earlier(NamedTuple):
    survey: FormatEvidence
    rows: float
    """How many rows it covers."""


class Evaluator:
    """One pass over the table, in order. Keys that repeat are not its concern."""

    def __init__(
        self, files: Callable[[int], FileEvidence], *, one_dtype: bool, earlier: Earlier | None = None
    ) -> None:
        """Conventions are settled by the evidence so far, or by that of an earlier pass while it saw more."""
        self.survey = FormatEvidence(files)
        self._one_dtype, self._earlier = one_dtype, earlier
        self._above: dict[tuple[int, str], str | None] = {}
        self._settled: list[tuple[ParseContext, Conventions]] = []

    def was_right(self) -> bool:
        """Whether the evidence so far agrees with the conventions that each block was read by."""
        return all(TYPES[case.options.type].settle(case, self.survey) == used for case, used in self._settled)

    def sift(self, plan: Plan, parts: Sequence[Part]) -> list[BlockResult]:
        done: list[dict[str, ColumnResult]] = [{} for _ in parts]
        for level in plan.levels:
            self._sift_level(level, parts, done)
        return run_steps([_verdict_step(plan, part, known) for part, known in zip(parts, done, strict=True)])

    def _sift_level(
        self, level: Sequence[ColumnPlan], parts: Sequence[Part], done: list[dict[str, ColumnResult]]
    ) -> None:
        """Add these columns to each part's `done`. All are scanned first, so that each has the others' evidence."""
        work = [(part, known, bound) for part, known in zip(parts, done, strict=True) for bound in level]
        scans = run_steps([self._scan_step(part, known, bound) for part, known, bound in work])
        by_place: dict[tuple[int, str], Scanned] = {}
        for (part, _, bound), scanned in zip(work, scans, strict=True):
            by_place[part.start, bound.name] = scanned
            if scanned.scan.evidence:
                self.survey.add(part.source, bound.name, scanned.scan.evidence, derived=bool(bound.expression))
        steps = []
        for (part, known, bound), scanned in zip(work, scans, strict=True):
            decider = None
            if bound.decider:
                decider = (by_place.get((part.start, bound.decider)) or known[bound.decider].scanned).text
            steps.append(self._judge_step(part, bound, scanned, decider))
        for (_, known, bound), judged in zip(work, run_steps(steps), strict=True):
            known[bound.name] = judged

    def _judge_step(
        self, part: Part, bound: ColumnPlan, scanned: Scanned, decider: pl.Series | None
    ) -> Step[ColumnResult]:
        conventions = self._settle(part, bound, scanned)
        judge = partial(judge_column, bound, scanned, conventions, decider, part.memo)
        return Step(part.memo, ("judged", bound.name), (scanned, decider), (bound, conventions), judge)

    def _scan_step(self, part: Part, known: Mapping[str, ColumnResult], bound: ColumnPlan) -> Step[Scanned]:
        supply = _derive_step(part, known, bound) if bound.expression else _read_step(part, bound)
        fills_down = bound.column.get("fill_down")
        above = self._above.get((part.source, bound.name)) if fills_down else None
        step = Step(
            part.memo,
            ("scanned", bound.name),
            supply.inputs,
            (bound, above),
            lambda: scan_column(bound, supply.run(), above, part.memo),
        )
        if fills_down:
            scanned = step.run()
            # In a replay the memo keeps nothing.
            step.compute = lambda: scanned
            if scanned.filled:
                self._above[part.source, bound.name] = scanned.filled.last
        return step

    def _settle(self, part: Part, bound: ColumnPlan, scanned: Scanned) -> Conventions:
        if not scanned.scan.evidence:
            return _NO_CONVENTIONS
        # A computed number is always spelled with a point.
        is_computed = scanned.supplied.given.values.dtype.is_numeric()
        options = bound.column.with_setting("decimal_mark", ".") if is_computed else bound.column
        header = bound.headers[part.source] if bound.headers else None
        case = ParseContext(
            bound.name, options, scanned.scan.evidence, part.source, bound.compared, self._one_dtype, header
        )
        conventions = TYPES[options.type].settle(
            case, self._earlier.survey if self._earlier and part.start < self._earlier.rows else self.survey
        )
        self._settled.append((case, conventions))
        return conventions


def _read_step(part: Part, bound: ColumnPlan) -> Step[Supplied]:
    block = part.edited.block
    spellings = bound.spellings_in(part.source)
    broken = block.is_broken if bound.column.get("fill_down") else None
    may_code = bound.is_named and bound.column.type == "text"

    def supply() -> Supplied:
        text = nulls(part.height) if (cells := block.first_under(spellings)) is None else cells
        text = _part_of(text, *bound.split) if bound.split else text
        few = coded(text) if may_code else None
        return Supplied(Cells(text, coded=few, is_bare=is_bare(few.distinct if few else text)), unknown=broken)

    inputs = (broken, *map(block.under, spellings))
    return Step(part.memo, ("supplied", bound.name), inputs, (bound.split, may_code), supply)


def _part_of(text: pl.Series, whole: Column, number: int) -> pl.Series:
    separator = whole.get("split_on")
    if not separator:
        text, separator = trimmed(text).str.replace_all(r"\s+", " "), " "
    return blank_to_null(text.str.splitn(separator, len(whole.get("split_into"))).struct[number])


def has_offsets(judged: ColumnResult) -> bool:
    """Whether its datetimes are held in UTC only because they have offsets and the column has no zone."""
    scanned, dtype = judged.scanned, judged.cells.values.dtype
    if not (isinstance(dtype, pl.Datetime) and dtype.time_zone) or judged.bound.column.get("timezone"):
        return False
    return scanned.supplied.given.has_offsets or bool(scanned.scan.evidence["offset",])


def evaluate(
    expression: Expression, part: Part, columns: Mapping[str, ColumnResult]
) -> tuple[Evaluated, pl.Series | None]:
    """The expression's result, and the rows where it means nothing because an input did not parse."""
    block = part.edited.block

    def values(name: str) -> pl.Series:
        if name in columns:
            return columns[name].cells.values
        constant = block.source.path if name == "_source" else block.source.format
        return block.lines if name == "_line" else pl.repeat(constant, block.height, eager=True)

    with_offsets = [name for name in expression.columns if name in columns and has_offsets(columns[name])]
    result = expression.evaluate({name: values(name) for name in expression.columns}, block.height, with_offsets)
    masks = [columns[name].unreadable for name in expression.columns if name in columns]
    unreadable = [mask for mask in masks if mask is not None]
    return result, any_of(block.height, unreadable) if unreadable else None


def _inputs(expression: Expression, known: Mapping[str, ColumnResult]) -> tuple[object, ...]:
    used = [known[name] for name in expression.columns if name in known]
    return tuple(one for judged in used for one in (judged.cells, judged.unreadable))


def _derive_step(part: Part, known: Mapping[str, ColumnResult], bound: ColumnPlan) -> Step[Supplied]:
    expression = bound.expression
    assert expression

    def supply() -> Supplied:
        with located(f"columns.{bound.name}.derive"):
            result, unknown = evaluate(expression, part, known)
        values = blank_to_null(result.values) if result.values.dtype == pl.String else result.values
        failed = None if result.errors is None else result.errors.is_not_null()
        absent = [mask for mask in (unknown, failed) if mask is not None]
        errors = result.errors if result.errors is None or unknown is None else only_where(result.errors, ~unknown)
        cells = Cells(values, result.spelled, has_offsets=result.has_offsets)
        return Supplied(cells, errors, any_of(part.height, absent) if absent else None)

    return Step(part.memo, ("supplied", bound.name), _inputs(expression, known), expression, supply)


def _check(
    part: Part, known: Mapping[str, ColumnResult], position: int, check: Check, expression: Expression
) -> Finding:
    def compute() -> Finding:
        with located(f"check {quoted(check.expr)}"):
            result, unknown = evaluate(expression, part, known)
            finding = check_finding(check, tuple(name for name in expression.columns if name in known), result)
        return finding if unknown is None else finding.within(~unknown)

    return part.memo.get(("check", position), _inputs(expression, known), (check, expression), compute)


def _verdict_step(plan: Plan, part: Part, known: Mapping[str, ColumnResult]) -> Step[BlockResult]:
    columns = tuple(known[bound.name] for bound in plan.columns)

    def compute() -> BlockResult:
        checks = [_check(part, known, position, *check) for position, check in enumerate(plan.checks)]
        return sifted_from(part, columns, checks)

    return Step(part.memo, "sifted", (part.edited, *columns), plan.checks, compute)
