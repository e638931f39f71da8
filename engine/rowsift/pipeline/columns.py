"""One column of one block: tidy, parse, check."""

from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from rowsift.batches import Cells
from rowsift.errors import RowsiftError
from rowsift.expressions.offsets import no_zone
from rowsift.pipeline.findings import Cause, Describe, Finding, value_then
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.plan import ColumnPlan
from rowsift.profile import Column
from rowsift.profile.parsing import located
from rowsift.rules import PARSING_KEYS, Rule
from rowsift.rules.declaration import Subject
from rowsift.rules.tidying import Filled, fill_down, with_own_numbers_plain
from rowsift.series import any_of, only_where
from rowsift.values import TYPES
from rowsift.values.evidence import Conventions, Parsed, Scan
from rowsift.values.literals import exact_literals
from rowsift.values.words import Finished
from rowsift.wording import listed


@dataclass(frozen=True, eq=False)
class Supplied:
    """What a column starts from."""

    given: Cells
    errors: pl.Series | None = None
    """For a derived column, why a row could not be computed."""
    unknown: pl.Series | None = None
    """The rows whose value nobody can know: broken lines and, if it is derived, those where an input did not parse."""


@dataclass(frozen=True, eq=False)
class Scanned:
    supplied: Supplied
    steps: tuple[tuple[str, Cells], ...]
    """Each tidying rule that ran, with the text after it."""
    scan: Scan
    filled: Filled | None = None

    @property
    def tidied(self) -> Cells:
        return self.steps[-1][1] if self.steps else self.supplied.given

    @property
    def texts(self) -> list[tuple[str, pl.Series]]:
        return [(rule, cells.text) for rule, cells in self.steps]

    @property
    def text(self) -> pl.Series:
        return self.tidied.text


@dataclass(frozen=True, eq=False)
class ColumnResult:
    bound: ColumnPlan
    scanned: Scanned
    cells: Cells
    findings: tuple[Finding, ...]
    unreadable: pl.Series | None
    """The rows that have no value because they failed, rather than because they are empty."""
    conventions: Conventions

    @property
    def plan(self) -> ColumnPlan:
        return self.bound

    @property
    def text(self) -> pl.Series:
        return self.scanned.text

    @property
    def tidied(self) -> Cells:
        return self.scanned.tidied

    @property
    def raw(self) -> pl.Series:
        return self.scanned.supplied.given.text

    def emptied(self, mask: pl.Series) -> "ColumnResult":
        spelled = None if self.cells.spelled is None else only_where(self.cells.spelled, ~mask)
        return replace(self, cells=Cells(only_where(self.cells.values, ~mask), spelled))


def _settings(column: Column, rule: Rule, value: object) -> tuple[object, ...]:
    return (value, *map(column.get, rule.uses))


def scan_column(bound: ColumnPlan, supplied: Supplied, above: str | None, memo: Memo) -> Scanned:
    """`above` is what fill_down carries over from the block before."""
    column, active = bound.column, bound.tidying
    if bound.expression and column.get("type") is None and all(rule.key == "default" for rule, _ in active):
        return _as_computed(column, supplied)
    if supplied.given.has_offsets and column.type != "datetime":
        with located(f"columns.{column.name}.type"):
            raise no_zone(column.get("derive"))
    cells, steps, filled = supplied.given, list[tuple[str, Cells]](), None
    for rule, value in active:
        slot = rule.key, bound.name
        if rule.key == "trim" and cells.is_bare:
            pass
        elif rule.change:
            cells = memo.get(
                slot, (cells,), _settings(column, rule, value), partial(_changed, cells, rule, value, column)
            )
        else:
            filled = memo.get(slot, (cells, supplied), above, partial(fill_down, cells.text, supplied.unknown, above))
            cells = filled.cells
        steps.append((rule.key, cells))

    def scan() -> Scan:
        if column.type == "text" and cells.values.dtype == pl.String:
            return Finished(cells)
        return TYPES[column.type].scan(with_own_numbers_plain(supplied.given, steps, column), column)

    parsing = tuple(map(column.get, PARSING_KEYS))
    return Scanned(supplied, tuple(steps), memo.get(("scan", bound.name), (cells,), parsing, scan), filled)


def _as_computed(column: Column, supplied: Supplied) -> Scanned:
    """A derived column in its expression's own type, which a default does not change."""
    computed = supplied.given
    if not (default := column.get("default")):
        return Scanned(supplied, (), Finished(computed))
    with located(f"columns.{column.name}.default"):
        if (value := exact_literals((default,), computed.values.dtype)).is_empty():
            raise RowsiftError(f"the expression's type cannot hold {default}", "Give the column a type.")
    spelled = None if computed.spelled is None else computed.spelled.fill_null(Cells(value).text)
    cells = Cells(computed.values.fill_null(value), spelled)
    return Scanned(supplied, (("default", cells),), Finished(cells))


def _changed(cells: Cells, rule: Rule, value: object, column: Column) -> Cells:
    change = rule.change
    assert change
    return cells.changed(lambda text: change(text, value, column))


def judge_column(
    bound: ColumnPlan, scanned: Scanned, conventions: Conventions, decider: pl.Series | None, memo: Memo
) -> ColumnResult:
    column = bound.column
    parsed = memo.get(("parse", bound.name), (scanned.scan,), conventions, lambda: scanned.scan.finish(conventions))
    read = partial(_unreadable, bound, scanned, parsed)
    unread, unreadable = memo.get(("read", bound.name), (parsed, scanned.supplied), column.get("on_fail"), read)
    findings = list(unread)
    subject = Subject(scanned.tidied, parsed.cells, scanned.supplied.unknown, decider, column)
    for rule, value in bound.checking:
        argument = bound.listed if rule.key == "lookup" else value
        with located(f"columns.{column.name}.{rule.key}"):
            check = partial(_failing, rule, subject, argument)
            mask = memo.get((rule.key, bound.name), (parsed, decider, scanned.supplied.unknown), argument, check)
        if mask.any():
            findings.append(_finding(bound, rule, subject, argument, mask))
    judged = ColumnResult(bound, scanned, parsed.cells, tuple(findings), unreadable, conventions)
    to_null = [one.mask for one in findings if one.cause.outcome == "null"]
    return judged.emptied(any_of(len(to_null[0]), to_null)) if to_null else judged


def _unreadable(bound: ColumnPlan, scanned: Scanned, parsed: Parsed) -> tuple[list[Finding], pl.Series | None]:
    column, findings = bound.column, []
    not_of_type = f"not {TYPES[column.type].noun}"

    def add(rule: str, problem: str, mask: pl.Series, describe: Describe) -> None:
        if mask.any():
            cause = Cause(bound.name, rule, column.effect(rule, has_value=False), problem, (bound.name,))
            findings.append(Finding(cause, mask, describe, scanned.text, can_be_accepted=False))

    if (errors := scanned.supplied.errors) is not None:
        add("derive", "could not be computed", errors.is_not_null(), lambda rows, opening: opening + errors[rows])
    if scanned.filled:
        reason = "cannot be filled down, because a line above it is broken"
        add("fill_down", "below a broken line", scanned.filled.unknown, value_then(None, reason))
    values = parsed.cells.values
    if values.null_count() > scanned.tidied.values.null_count():
        text = scanned.text
        for rule, fault in parsed.faults.items():
            add(rule, fault.problem or not_of_type, fault.mask, value_then(text, fault.reason))
        explained = any_of(len(text), (fault.mask for fault in parsed.faults.values()))
        unexplained = text.is_not_null() & values.is_null() & ~explained
        add("type", not_of_type, unexplained, value_then(text, f"is {not_of_type}", TYPES[column.type].hint))
    masks = [one.mask for one in findings if one.cause.outcome == "reject"]
    masks += [] if scanned.supplied.unknown is None else [scanned.supplied.unknown]
    return findings, any_of(len(values), masks) if masks else None


def _failing(rule: Rule, subject: Subject, argument: object) -> pl.Series:
    assert rule.fails
    if (few := subject.cells.coded) and subject.decider is None and subject.unknown is None:
        each = Cells(few.distinct)
        return _failing(rule, replace(subject, tidied=each, cells=each), argument)[few.codes]
    fails = rule.fails(subject, argument)
    return fails.fill_null(False) if fails.has_nulls() else fails


def _finding(bound: ColumnPlan, rule: Rule, subject: Subject, argument: object, mask: pl.Series) -> Finding:
    value = bound.column.get(rule.key)
    shown = listed(value) if isinstance(value, tuple) else value
    problem, reason = (words.format(shown, decided_by=bound.decider) for words in (rule.problem, rule.reason))
    if rule.worded:
        problem, reason = rule.worded(value, bound.column.outcome(rule.key))
    cause = Cause(bound.name, rule.key, bound.column.effect(rule.key), problem, (bound.name,))

    def likely(rows: pl.Series) -> pl.Series:
        assert rule.likely
        return rule.likely(subject.take(rows), argument)

    describe = value_then(subject.tidied.text, reason or f"is {problem}")
    return Finding(cause, mask, describe, subject.tidied.text, likely if rule.likely else None)
