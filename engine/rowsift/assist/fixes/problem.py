"""A fix, and the failing cells that it is made for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl
from msgspec import Struct

from rowsift.assist.columns import with_added_settings
from rowsift.pipeline.findings import Cause, Finding
from rowsift.pipeline.rows import BlockResult
from rowsift.profile import Column, Profile
from rowsift.session import Document, Result, Session
from rowsift.structs import replace
from rowsift.wording import listed, printable

# Fixes that go value by value look at this many of the commonest. The next round of fixes takes the next ones.
_MOST_VALUES = 2_000
_LONGEST_IN_LABEL = 30

Change = Callable[[Document], Document]


def no_change(document: Document) -> Document:
    return document


@dataclass(frozen=True)
class Fix:
    label: str
    cells: int
    """How many cells it deals with."""
    safe: bool = False
    """It cannot produce a wrong value, so it comes ticked."""
    exclusive: bool = False
    """At most one such fix can be ticked: the last resorts, and answers that contradict each other."""
    apply: Change = field(default=no_change, compare=False, repr=False)
    hand_edits: pl.DataFrame | None = field(default=None, compare=False, repr=False)
    """The `row` and new `value` of each cell that it sets by hand, in the problem's column."""
    is_table_wide: bool = False
    """It also changes other columns than the problem's."""


def profile_change(change: Callable[[Profile], Profile]) -> Change:
    return lambda document: replace(document, profile=change(document.profile))


def shown(values: Iterable[str], limit: int = 3) -> str:
    """The first few values, shortened, for a fix's label."""
    shortened = []
    for value in values:
        if len(value) > _LONGEST_IN_LABEL:
            value = value[: _LONGEST_IN_LABEL - 1] + "…"
        shortened.append(printable(value))
    return listed(shortened, limit)


def counted_values(text: pl.Series) -> pl.DataFrame:
    """The `value` and `count` of each text, the commonest first."""
    counts = text.alias("value").drop_nulls().value_counts(name="count")
    return counts.sort("count", "value", descending=[True, False])


class Failures(Struct, frozen=True, eq=False, dict=True):
    """The cells of a result that fail for one cause."""

    session: Session
    result: Result
    cause: Cause

    @property
    def column(self) -> Column:
        return self.result.document.profile.column(self.cause.column)

    @property
    def lists_personal_values(self) -> bool:
        """Whether the rule is a warning that is kept out of the saved profile. So must its fixes' values be."""
        return self.cause.outcome == "warn" and self.cause.rule in self.column.unsaved

    @property
    def is_used_in_expression(self) -> bool:
        """Whether an expression uses the column, and so counts on its type."""
        plan = self.result.plan
        expressions = [column.expression for column in plan.columns if column.expression]
        expressions += [expression for _, expression in plan.checks]
        return any(self.cause.column in expression.columns for expression in expressions)

    @cached_property
    def findings(self) -> list[tuple[BlockResult, Finding]]:
        return [
            (block, finding)
            for block in self.result.blocks
            for finding in block.findings
            if finding.cause == self.cause
        ]

    @cached_property
    def cells(self) -> int:
        return sum(finding.count for _, finding in self.findings)

    @cached_property
    def rows(self) -> pl.Series:
        return pl.concat([finding.mask.arg_true().alias("row") + block.start for block, finding in self.findings])

    @cached_property
    def text(self) -> pl.Series:
        """The whole column, failing or not."""
        return self.result.tidied_text(self.cause.column)

    @cached_property
    def values(self) -> pl.DataFrame:
        """The `value` and `count` of each failing text, the commonest first."""
        return counted_values(self.text[self.rows])

    @cached_property
    def commonest(self) -> dict[str, int]:
        return dict(self.values.head(_MOST_VALUES).iter_rows())

    @cached_property
    def with_likely_values(self) -> pl.DataFrame:
        """The `row`, `value` and `likely` value of each failing cell that has one."""
        likely = pl.concat([finding.suggestions(finding.mask.arg_true()).alias("") for _, finding in self.findings])
        cells = pl.DataFrame({"row": self.rows, "value": self.text[self.rows], "likely": likely})
        return cells.drop_nulls("likely")

    def count(self, values: Iterable[str]) -> int:
        """How many of the failing cells hold one of these values."""
        return int(self.values.filter(pl.col("value").is_in(list(values)))["count"].sum())

    def counts_in_column(self, values: Iterable[str]) -> dict[str, int]:
        """How many cells of the whole column hold each of these values."""
        return dict(self.text.filter(self.text.is_in(list(values))).value_counts().iter_rows())

    def left_in(self, document: Document) -> "list[Failures]":
        """What is left of these failures under another document."""
        result = self.session.evaluate(document, aside=True)
        causes = [problem.cause for problem in result.problems if problem.cause.waiver == self.cause.waiver]
        return [Failures(self.session, result, cause) for cause in causes]

    def changing_column(self, change: Callable[[Column], Column]) -> Change:
        return profile_change(lambda profile: profile.with_column(change(profile.column(self.cause.column))))

    def adding(self, settings: Mapping[str, object]) -> Change:
        return self.changing_column(lambda column: with_added_settings(column, settings))
