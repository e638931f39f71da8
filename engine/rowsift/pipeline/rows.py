"""One block's verdict: which rows are clean, rejected and dropped, and why."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial

import polars as pl
from msgspec import Struct

from rowsift.blocks import Block
from rowsift.errors import RowsiftError
from rowsift.expressions import Evaluated
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.findings import LINE, ROW, Cause, Finding, describe_plainly
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.placing import PlacedBlock
from rowsift.profile import Check
from rowsift.series import any_of, mask_of, positional

MERGED = Cause(ROW, "merged", "drop", "merged into another row")


class BlockResult(Struct, frozen=True, eq=False, dict=True):
    """A block's values, and every rule that its rows fail."""

    placed: PlacedBlock
    columns: tuple[ColumnResult, ...]
    """In the plan's order."""
    all_findings: tuple[Finding, ...]
    """Those in dropped rows included."""

    @property
    def block(self) -> Block:
        """The rows' text after hand edits and steps."""
        return self.placed.block

    @property
    def original(self) -> Block:
        """The same rows before their cells were edited."""
        return self.placed.edited.original

    @property
    def source(self) -> int:
        return self.placed.source

    @property
    def start(self) -> int:
        """The id of its first row."""
        return self.placed.start

    @property
    def height(self) -> int:
        return self.placed.height

    @property
    def memo(self) -> Memo:
        return self.placed.memo

    @cached_property
    def dropped(self) -> pl.Series:
        masks = self._masks_with_outcome("drop")
        if self.placed.edited.dropped is not None:
            masks.append(self.placed.edited.dropped)
        return any_of(self.height, masks)

    @cached_property
    def rejected(self) -> pl.Series:
        return any_of(self.height, self._masks_with_outcome("reject")) & ~self.dropped

    @cached_property
    def clean(self) -> pl.Series:
        return ~(self.rejected | self.dropped)

    @cached_property
    def rejected_count(self) -> int:
        return int(self.rejected.sum())

    @cached_property
    def dropped_count(self) -> int:
        return int(self.dropped.sum())

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The findings that matter. In a dropped row, that is only what dropped it."""
        if not self.dropped_count:
            return self.all_findings
        stays = ~self.dropped
        findings = [found if found.cause.outcome == "drop" else found.within(stays) for found in self.all_findings]
        return tuple(finding for finding in findings if finding.count)

    def empty_cells(self, column: int) -> int:
        """Count a column's empty cells. A line that did not parse has no cells."""
        values = self.columns[column].tidied.stored
        if self.block.broken.is_empty():
            return values.null_count()
        return values.null_count() - values[self.block.broken["row"]].null_count()

    def _masks_with_outcome(self, outcome: str) -> list[pl.Series]:
        return [finding.mask for finding in self.all_findings if finding.cause.outcome == outcome]


def gather_findings(
    placed: PlacedBlock,
    columns: Sequence[ColumnResult],
    row_findings: Sequence[Finding],
    dropped_kinds: Collection[str],
) -> BlockResult:
    """Gather a block's findings, less those that were accepted by hand. Lines of the `dropped_kinds` are dropped."""
    block = placed.block
    findings = [*(finding for column in columns for finding in column.findings), *row_findings]
    if placed.edited.accepted:
        findings = [_without_accepted(finding, placed, columns) for finding in findings]
    if len(block.broken):
        has_parsed = ~block.is_broken
        find_broken = partial(_broken_line_findings, block, dropped_kinds)
        broken = placed.memo.get("broken", (block.broken,), dropped_kinds, find_broken)
        findings = [*broken, *(finding.within(has_parsed) for finding in findings)]
    if placed.edited.merged is not None:
        findings.append(_merged_finding(placed.edited.merged, placed.height))
    return BlockResult(placed, tuple(columns), tuple(finding for finding in findings if finding.count))


def _without_accepted(finding: Finding, placed: PlacedBlock, columns: Sequence[ColumnResult]) -> Finding:
    is_accepted = accepted_rows(finding.cause, placed, columns) if finding.can_be_accepted else None
    return finding if is_accepted is None else finding.within(~is_accepted)


def accepted_rows(cause: Cause, placed: PlacedBlock, columns: Sequence[ColumnResult]) -> pl.Series | None:
    """Return a mask of the rows that were accepted despite a rule and whose text is still what was accepted."""
    accepted = placed.edited.accepted.get(cause.waiver)
    if accepted is None:
        return None
    rows = accepted["row"]
    still_holds = accepted["seen"].is_null() | accepted["seen"].eq_missing(text_judged(cause, columns, rows))
    return mask_of(placed.height, rows.filter(still_holds))


def text_judged(cause: Cause, columns: Sequence[ColumnResult], rows: pl.Series) -> pl.Series:
    """Return, for some rows, the tidied text of all the cells that a rule looks at."""
    by_name = {column.plan.name: column for column in columns}
    texts = [by_name[name].tidied.text_at(rows).fill_null("") for name in cause.cells]
    if not texts:
        return pl.repeat("", len(rows), eager=True)
    return positional(texts).select(pl.concat_str(pl.all(), separator="\t")).to_series()


def _broken_line_findings(block: Block, dropped_kinds: Collection[str]) -> list[Finding]:
    broken = block.broken

    def describe(rows: pl.Series, opening: str) -> pl.Series:
        return opening + broken["reason"][broken["row"].search_sorted(rows)]

    findings = []
    for (kind,), lines in broken.partition_by("kind", as_dict=True).items():
        mask = mask_of(block.height, lines["row"])
        if kind in dropped_kinds:
            cause = Cause(LINE, kind, "drop", kind)
            findings.append(Finding(cause, mask, describe_plainly(f"is a {kind}"), can_be_accepted=False))
        else:
            findings.append(Finding(Cause(LINE, kind, "reject", kind), mask, describe, can_be_accepted=False))
    return findings


def _merged_finding(merged: pl.DataFrame, height: int) -> Finding:
    def describe(rows: pl.Series, opening: str) -> pl.Series:
        return "merged into " + merged["value"][merged["row"].search_sorted(rows)]

    return Finding(MERGED, mask_of(height, merged["row"]), describe, can_be_accepted=False)


def check_finding(check: Check, columns: tuple[str, ...], result: Evaluated) -> Finding:
    """Return the rows in which a row check is false, or could not be computed. Unknown passes."""
    if result.values.dtype != pl.Boolean:
        raise RowsiftError("it gives a value, not true or false", "Compare it with something, as in quantity > 0.")
    problem = check.problem
    cause = Cause(", ".join(columns) or ROW, "check", check.on_fail, problem, columns)
    is_false = ~result.values.fill_null(True)
    errors = result.errors
    if errors is None:
        return Finding(cause, is_false, describe_plainly(problem))

    def describe(rows: pl.Series, opening: str) -> pl.Series:
        return (f"{opening}{check.expr} could not be computed: " + errors[rows]).fill_null(opening + problem)

    return Finding(cause, is_false | errors.is_not_null(), describe)
