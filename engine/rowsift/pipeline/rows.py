"""One block's verdict: which rows are clean, rejected and dropped, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from rowsift.blocks import Block
from rowsift.errors import RowsiftError
from rowsift.expressions import Evaluated
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.findings import LINE, Cause, Finding, value_then
from rowsift.pipeline.memo import Memo
from rowsift.profile import Check
from rowsift.profile.edits import Edited
from rowsift.series import any_of, filled, mask_of


@dataclass(frozen=True, eq=False)
class Part:
    """A block in its place in the table."""

    source: int
    start: int
    """The id of its first row. Ids count the rows of all sources from 0."""
    edited: Edited
    memo: Memo

    @property
    def height(self) -> int:
        return self.edited.block.height


@dataclass(frozen=True, eq=False)
class BlockResult:
    part: Part
    columns: tuple[ColumnResult, ...]
    """In the plan's order."""
    found: tuple[Finding, ...]
    """Before rows are dropped."""

    @property
    def block(self) -> Block:
        return self.part.edited.block

    @property
    def original(self) -> Block:
        return self.part.edited.original

    @property
    def source(self) -> int:
        return self.part.source

    @property
    def start(self) -> int:
        return self.part.start

    @property
    def height(self) -> int:
        return self.part.height

    @property
    def memo(self) -> Memo:
        return self.part.memo

    @cached_property
    def dropped(self) -> pl.Series:
        by_hand = [] if self.part.edited.dropped is None else [self.part.edited.dropped]
        return any_of(self.part.height, [*by_hand, *self._masks("drop")])

    @cached_property
    def rejected(self) -> pl.Series:
        return any_of(self.part.height, self._masks("reject")) & ~self.dropped

    @cached_property
    def clean(self) -> pl.Series:
        return ~(self.rejected | self.dropped)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """In a dropped row, only what dropped it is still a finding."""
        if not self.dropped.any():
            return self.found
        findings = (one if one.cause.outcome == "drop" else one.within(~self.dropped) for one in self.found)
        return tuple(one for one in findings if one.count)

    @cached_property
    def counts(self) -> tuple[int, int]:
        """The numbers rejected and dropped."""
        return int(self.rejected.sum()), int(self.dropped.sum())

    def empty_cells(self, column: int) -> int:
        """A line that did not parse has no cells."""
        values, block = self.columns[column].scanned.tidied.values, self.part.edited.block
        if block.broken.is_empty() or not values.has_nulls():
            return values.null_count()
        return int((values.is_null() & ~block.is_broken).sum())

    def _masks(self, outcome: str) -> list[pl.Series]:
        return [one.mask for one in self.found if one.cause.outcome == outcome]


def sifted_from(part: Part, columns: Sequence[ColumnResult], checks: Sequence[Finding]) -> BlockResult:
    block, waived = part.edited.block, part.edited.waived
    findings = [*(finding for column in columns for finding in column.findings), *checks]
    findings = [
        one.within(~waived[one.cause.waiver]) if one.can_be_accepted and one.cause.waiver in waived else one
        for one in findings
    ]
    if len(block.broken):
        parsed = ~block.is_broken
        broken = part.memo.get("broken", (block.broken,), None, lambda: _broken(block.broken, block.height))
        findings = [*broken, *(one.within(parsed) for one in findings)]
    return BlockResult(part, tuple(columns), tuple(one for one in findings if one.count))


def _broken(broken: pl.DataFrame, height: int) -> list[Finding]:
    def describe(rows: pl.Series, opening: str) -> pl.Series:
        return opening + broken["reason"][broken["row"].search_sorted(rows)]

    return [
        Finding(Cause(LINE, kind, "reject", kind), mask_of(height, group["row"]), describe, can_be_accepted=False)
        for (kind,), group in broken.partition_by("kind", as_dict=True).items()
    ]


def check_finding(check: Check, columns: tuple[str, ...], result: Evaluated) -> Finding:
    if result.values.dtype != pl.Boolean:
        raise RowsiftError("it gives a value, not true or false", "Compare it with something, as in quantity > 0.")
    problem = check.message or f"fails {check.expr}"
    fails = ~result.values.fill_null(True)
    stated = value_then(None, problem)
    errors = result.errors

    def describe(rows: pl.Series, opening: str) -> pl.Series:
        if errors is None:
            return stated(rows, opening)
        return (f"{opening}{check.expr} could not be computed: " + errors[rows]).fill_null(opening + problem)

    uncomputed = filled(len(fails), False) if errors is None else errors.is_not_null()
    cause = Cause(", ".join(columns) or "(row)", "check", check.on_fail, problem, columns)
    return Finding(cause, fails | uncomputed, describe)
