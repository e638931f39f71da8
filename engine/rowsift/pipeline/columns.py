"""One column of one block: tidy, parse, check.

Parsing takes two calls, because 03/04/2026 on line 2 may be settled on line 9,000,000. `scan_column` counts what the
values show. The evidence of the whole source then settles the conventions, with which `parse_and_check` goes on.
"""

from functools import partial
from typing import NamedTuple

import polars as pl
from msgspec import Struct

from rowsift.batches import Cells
from rowsift.errors import RowsiftError
from rowsift.expressions.offsets import no_zone
from rowsift.packing import Packed
from rowsift.pipeline.findings import Cause, Describe, Finding, describe_plainly, describe_value
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.plan import ColumnPlan
from rowsift.profile import Column
from rowsift.profile.parsing import error_context
from rowsift.rules import Rule
from rowsift.rules.declaration import Subject
from rowsift.rules.tidying import Filled, fill_down, with_own_numbers_plain
from rowsift.series import any_of, only_where
from rowsift.structs import replace
from rowsift.values import TYPES
from rowsift.values.evidence import Conventions, Finished, Parsed, Scan
from rowsift.values.literals import exact_literals
from rowsift.wording import listed


class Supplied(Struct, frozen=True, eq=False):
    """What a column starts from: the source's text, or what an expression or a lookup gave."""

    given: Cells
    errors: pl.Series | None = None
    """For a derived column, why a row could not be computed."""
    unknown: pl.Series | None = None
    """The rows whose value nobody can know: broken lines, and those where an input did not parse."""


class TidyStage(NamedTuple):
    """A rule that ran, and the text after it."""

    rule: str
    cells: Cells


class Tidied(Struct, frozen=True, eq=False):
    """A column's text, ready to be parsed."""

    supplied: Supplied
    stages: tuple[TidyStage, ...] = ()
    filled: Filled | None = None
    """What fill_down did."""
    transform_errors: pl.Series | None = None
    untransformed: "Tidied | None" = None
    """If it was transformed, the same column before that."""

    @property
    def cells(self) -> Cells:
        return self.stages[-1].cells if self.stages else self.supplied.given

    @property
    def text(self) -> pl.Series:
        return self.cells.text


class Scanned(Struct, frozen=True, eq=False):
    """A column's text, and what it shows of how it is to be read."""

    tidy: Tidied
    scan: Scan


class ColumnResult(Struct, frozen=True, eq=False):
    """A column's values in one block, and the rules that they fail."""

    plan: ColumnPlan
    scanned: Scanned
    cells: Cells
    findings: tuple[Finding, ...]
    unreadable: pl.Series | None
    """The rows that have no value because they failed, rather than because they are empty."""
    conventions: Conventions
    before_fill: Cells | None = None
    """Its own values, if some rows have taken theirs from a duplicate."""

    @property
    def given(self) -> Cells:
        """The cells after hand edits and before any rule."""
        return self.scanned.tidy.supplied.given

    @property
    def raw(self) -> pl.Series:
        return self.given.text

    @property
    def tidied(self) -> Cells:
        return self.scanned.tidy.cells

    @property
    def text(self) -> pl.Series:
        """The tidied text, which was parsed."""
        return self.tidied.text

    @property
    def stages(self) -> tuple[TidyStage, ...]:
        return self.scanned.tidy.stages

    @property
    def has_offsets(self) -> bool:
        """Whether its datetimes are held in UTC only because they have offsets and the column has no zone."""
        dtype = self.cells.stored.dtype
        is_zoned = isinstance(dtype, pl.Datetime) and dtype.time_zone is not None
        if not is_zoned or self.plan.column.get("timezone"):
            return False
        return self.given.has_offsets or bool(self.scanned.scan.evidence.dates.with_offset)

    def emptied(self, mask: pl.Series) -> "ColumnResult":
        spelled = None if self.cells.spelled is None else only_where(self.cells.spelled, ~mask)
        return replace(self, cells=Cells(only_where(self.cells.values, ~mask), spelled))


# Tidying


def keeps_computed_type(plan: ColumnPlan) -> bool:
    """Whether a derived column stays as its expression gave it, and is not parsed as text."""
    only_has_default = all(rule.key == "default" for rule, _ in plan.tidying)
    return bool(plan.expression) and plan.column.get("type") is None and only_has_default and not plan.transform


def tidy_column(plan: ColumnPlan, supplied: Supplied, above: str | None, memo: Memo) -> Tidied:
    """Run the rules that change the text. `above` is what fill_down carries over from the block before."""
    column = plan.column
    if keeps_computed_type(plan):
        return _with_typed_default(column, supplied)
    if supplied.given.has_offsets and column.type != "datetime":
        with error_context(f"columns.{column.name}.type"):
            raise no_zone(column.get("derive"))
    cells = supplied.given
    stages = []
    filled = None
    for rule, value in plan.tidying:
        slot = (rule.key, plan.name)
        if rule.key == "fill_down":
            filled = memo.get(slot, (cells, supplied), above, partial(fill_down, cells.text, supplied.unknown, above))
            cells = filled.cells
        elif not (rule.key == "trim" and cells.survey.is_trimmed):
            settings = (value, *(column.get(key) for key in rule.uses))
            cells = memo.get(slot, (cells,), settings, partial(_changed_by, rule, value, column, cells))
        stages.append(TidyStage(rule.key, cells))
    return Tidied(supplied, tuple(stages), filled)


def _changed_by(rule: Rule, value: object, column: Column, cells: Cells) -> Cells:
    change = rule.change
    assert change, "every tidying rule but fill_down declares its change"
    return cells.changed(lambda text: change(text, value, column))


def _with_typed_default(column: Column, supplied: Supplied) -> Tidied:
    """Fill in a derived column's default without changing the type of its expression."""
    default = column.get("default")
    if not default:
        return Tidied(supplied)
    computed = supplied.given
    with error_context(f"columns.{column.name}.default"):
        value = exact_literals((default,), computed.values.dtype)
        if value.is_empty():
            raise RowsiftError(f"the expression's type cannot hold {default}", "Give the column a type.")
    spelled = None if computed.spelled is None else computed.spelled.fill_null(Cells(value).text)
    return Tidied(supplied, (TidyStage("default", Cells(computed.values.fill_null(value), spelled)),))


# Parsing


def scan_column(plan: ColumnPlan, tidy: Tidied, memo: Memo) -> Scanned:
    """Count what the text shows of how it is to be read."""
    column = plan.column
    if keeps_computed_type(plan):
        return Scanned(tidy, Finished(tidy.cells))

    def scan() -> Scan:
        if column.type == "text" and tidy.cells.stored.dtype == pl.String:
            return Finished(tidy.cells)
        if isinstance(tidy.cells.stored, Packed):
            return _ScanOfPackedText(column, tidy)
        return _scan_text(column, tidy)

    return Scanned(tidy, memo.get(("scan", plan.name), (tidy.cells,), plan.parsing, scan))


def _scan_text(column: Column, tidy: Tidied) -> Scan:
    return TYPES[column.type].scan(text_to_parse(column, tidy), column)


class _ScanOfPackedText:
    """A scan holds its text unpacked. So this lets go of it once it has been used, and makes another if need be."""

    def __init__(self, column: Column, tidy: Tidied) -> None:
        self._column = column
        self._tidy = tidy
        scan = _scan_text(column, tidy)
        self.evidence = scan.evidence
        self._unused_scans = [scan]

    def finish(self, conventions: Conventions) -> Parsed:
        scan = self._unused_scans.pop() if self._unused_scans else _scan_text(self._column, self._tidy)
        parsed = scan.finish(conventions)
        return replace(parsed, cells=parsed.cells.stored_like(self._tidy.cells))


def text_to_parse(column: Column, tidy: Tidied) -> pl.Series:
    # A transform has the last word, so what it gives is parsed as it stands.
    return tidy.text if tidy.untransformed else with_own_numbers_plain(tidy.supplied.given, tidy.stages, column)


class _ReadingFailures(Struct, frozen=True):
    findings: tuple[Finding, ...]
    unreadable: pl.Series | None


def parse_and_check(
    plan: ColumnPlan, scanned: Scanned, conventions: Conventions, decider: Cells | None, memo: Memo
) -> ColumnResult:
    """Parse the text by the settled conventions, and check the values. `decider` is the decided_by column's text."""
    column = plan.column
    supplied = scanned.tidy.supplied
    parsed = memo.get(("parse", plan.name), (scanned.scan,), conventions, partial(scanned.scan.finish, conventions))
    find_failures = partial(_reading_failures, plan, scanned.tidy, parsed)
    failures = memo.get(("read", plan.name), (parsed, supplied), column.get("on_fail"), find_failures)

    findings = list(failures.findings)
    unknown = _unknown_rows(scanned.tidy)
    subject = Subject(scanned.tidy.cells, parsed.cells, unknown, decider, column)
    for rule, value in plan.checking:
        argument = plan.lookup_values if rule.key == "lookup" else value
        with error_context(f"columns.{column.name}.{rule.key}"):
            check = partial(_failing_rows, rule, subject, argument)
            mask = memo.get((rule.key, plan.name), (parsed, decider, supplied.unknown), argument, check)
        if mask.any():
            findings.append(_rule_finding(plan, rule, subject, argument, mask))

    result = ColumnResult(plan, scanned, parsed.cells, tuple(findings), failures.unreadable, conventions)
    masks_to_empty = [finding.mask for finding in findings if finding.cause.outcome == "null"]
    if masks_to_empty:
        return result.emptied(any_of(len(masks_to_empty[0]), masks_to_empty))
    return result


def _unknown_rows(tidy: Tidied) -> pl.Series | None:
    """Return the rows that are empty only because something could not be computed."""
    if tidy.transform_errors is None:
        return tidy.supplied.unknown
    failed = tidy.transform_errors.is_not_null()
    return failed if tidy.supplied.unknown is None else failed | tidy.supplied.unknown


def _reading_failures(plan: ColumnPlan, tidy: Tidied, parsed: Parsed) -> _ReadingFailures:
    """Find the rows that have text, or should have, but no value."""
    column = plan.column
    findings = []

    def add(rule: str, problem: str, mask: pl.Series, describe: Describe) -> None:
        if mask.any():
            cause = Cause(plan.name, rule, column.effect(rule, has_value=False), problem, (plan.name,))
            findings.append(Finding(cause, mask, describe, tidy.cells.stored_text, can_be_accepted=False))

    for rule, errors in (("derive", tidy.supplied.errors), ("transform", tidy.transform_errors)):
        if errors is not None:
            add(rule, "could not be computed", errors.is_not_null(), partial(_describe_errors, errors))
    if tidy.filled:
        reason = describe_plainly("cannot be filled down, because a line above it is broken")
        add("fill_down", "below a broken line", tidy.filled.unknown, reason)

    values = parsed.cells.stored
    if values.null_count() > tidy.cells.stored.null_count():
        text = tidy.cells.stored_text
        value_type = TYPES[column.type]
        not_of_type = f"not {value_type.noun}"
        for rule, fault in parsed.faults.items():
            add(rule, fault.problem or not_of_type, fault.mask, describe_value(text, fault.reason))
        is_explained = any_of(len(values), (fault.mask for fault in parsed.faults.values()))
        is_unexplained = tidy.text.is_not_null() & parsed.cells.values.is_null() & ~is_explained
        add("type", not_of_type, is_unexplained, describe_value(text, f"is {not_of_type}", value_type.hint))

    masks = [finding.mask for finding in findings if finding.cause.outcome == "reject"]
    if tidy.supplied.unknown is not None:
        masks.append(tidy.supplied.unknown)
    return _ReadingFailures(tuple(findings), any_of(len(values), masks) if masks else None)


def _describe_errors(errors: pl.Series, rows: pl.Series, opening: str) -> pl.Series:
    return opening + errors[rows]


# Checking


def _failing_rows(rule: Rule, subject: Subject, argument: object) -> pl.Series:
    assert rule.fails, "a plan lists only the checks that can fail"
    coded = subject.cells.coded
    if coded and subject.decider is None and subject.unknown is None:
        # Each distinct value is checked once.
        distinct = Cells(coded.distinct)
        return _failing_rows(rule, replace(subject, tidied=distinct, cells=distinct), argument)[coded.codes]
    fails = rule.fails(subject, argument)
    return fails.fill_null(False) if fails.has_nulls() else fails


def _rule_finding(plan: ColumnPlan, rule: Rule, subject: Subject, argument: object, mask: pl.Series) -> Finding:
    value = plan.column.get(rule.key)
    if rule.worded:
        problem, reason = rule.worded(value, plan.column.outcome(rule.key))
    else:
        shown = listed(value) if isinstance(value, tuple) else value
        problem = rule.problem.format(shown, decided_by=plan.decider)
        reason = rule.reason.format(shown, decided_by=plan.decider)
    cause = Cause(plan.name, rule.key, plan.column.effect(rule.key), problem, (plan.name,))
    text = subject.tidied.stored_text
    finding = Finding(cause, mask, describe_value(text, reason or f"is {problem}"), text)
    suggest = rule.likely
    if suggest is None:
        return finding
    return replace(finding, likely=lambda rows: suggest(subject.take(rows), argument))
