"""A fix, and the problem that it is made for."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from rowsift.pipeline.findings import Cause, Finding
from rowsift.pipeline.rows import BlockResult
from rowsift.profile import Column, Profile
from rowsift.session import Document, Result, Session, View
from rowsift.session.editing import set_cells
from rowsift.settings import FrozenMap
from rowsift.wording import listed, printable

# Fixes that go value by value look at this many of the commonest. The next round of fixes takes the next ones.
_MOST_VALUES = 2_000


@dataclass(frozen=True)
class Fix:
    label: str
    cells: int
    """How many cells it deals with."""
    safe: bool = False
    """It cannot produce a wrong value, so it comes ticked."""
    exclusive: bool = False
    """At most one such fix can be ticked: the last resorts, and answers that contradict each other."""
    apply: Callable[[Document], Document] = field(default=lambda document: document, compare=False, repr=False)
    is_table_wide: bool = False
    """It also changes other columns than the problem's."""


def on_profile(change: Callable[[Profile], Profile]) -> Callable[[Document], Document]:
    return lambda document: replace(document, profile=change(document.profile))


def with_settings(column: Column, settings: Mapping[str, object]) -> Column:
    """Lists and tables are added to. Other settings are replaced, and None deletes one."""
    for key, value in settings.items():
        if isinstance(value, tuple):
            value = tuple(dict.fromkeys((*column.get(key, ()), *value)))
        elif isinstance(value, Mapping):
            value = FrozenMap({**column.get(key, {}), **value})
        column = column.with_setting(key, value).switched(key, on=True)
    return column


def named(values: Iterable[str], limit: int = 3) -> str:
    return listed([printable(value if len(value) <= 30 else f"{value[:29]}…") for value in values], limit)


@dataclass(frozen=True, eq=False)
class Trouble:
    """One problem of one result."""

    session: Session
    result: Result
    cause: Cause

    @property
    def column(self) -> Column:
        return self.result.document.profile.column(self.cause.column)

    @property
    def is_computed_with(self) -> bool:
        """Whether an expression uses the column, and so counts on its kind of value."""
        plan = self.result.plan
        expressions = (*(bound.expression for bound in plan.columns), *(expression for _, expression in plan.checks))
        return any(self.cause.column in one.columns for one in expressions if one)

    @property
    def findings(self) -> Iterator[tuple[BlockResult, Finding]]:
        return ((part, one) for part in self.result.parts for one in part.findings if one.cause == self.cause)

    @cached_property
    def cells(self) -> int:
        return sum(finding.count for _, finding in self.findings)

    @cached_property
    def rows(self) -> pl.Series:
        return View.of_problem(self.result, self.cause).ids()

    @cached_property
    def text(self) -> pl.Series:
        """The whole column, tidied."""
        return self._text_of(self.cause.column)

    def _text_of(self, column: str) -> pl.Series:
        position = self.result.plan.positions[column]
        return pl.concat([part.columns[position].scanned.text.alias("value") for part in self.result.parts])

    @cached_property
    def bad(self) -> pl.DataFrame:
        """Each failing value and its count, the commonest first."""
        counts = self.text[self.rows].drop_nulls().value_counts(name="count")
        return counts.sort("count", "value", descending=[True, False])

    @cached_property
    def commonest(self) -> dict[str, int]:
        return dict(self.bad.head(_MOST_VALUES).iter_rows())

    @cached_property
    def suggested(self) -> pl.DataFrame:
        """The row, value and likely value of each failing cell that has one."""
        likely = pl.concat([one.suggestions(one.mask.arg_true()).alias("") for _, one in self.findings])
        if self.cause.rule == "required" and (pairs := self.column.get("expected")):
            decider = self._text_of(str(self.result.plan.bound(self.cause.column).decider))
            likely = decider[self.rows].replace_strict(dict(pairs), default=None, return_dtype=pl.String)
        cells = pl.DataFrame({"row": self.rows, "value": self.text[self.rows], "likely": likely})
        return cells.drop_nulls("likely")

    def count(self, values: Iterable[str]) -> int:
        return int(self.bad.filter(pl.col("value").is_in(list(values)))["count"].sum())

    def changing(self, change: Callable[[Column], Column]) -> Callable[[Document], Document]:
        return on_profile(lambda profile: profile.with_column(change(profile.column(self.cause.column))))

    def setting(self, settings: Mapping[str, object]) -> Callable[[Document], Document]:
        return self.changing(lambda column: with_settings(column, settings))

    def mapping(self, pairs: Mapping[str, str]) -> Callable[[Document], Document]:
        """Save exact pairs, so that a replay never guesses."""

        def change(column: Column) -> Column:
            # Pairs are not chained, so a value that an earlier pair produced follows along.
            earlier = {old: pairs.get(new, new) for old, new in column.get("map", {}).items()}
            return with_settings(column, {"map": earlier | dict(pairs)})

        return self.changing(change)

    def editing(self, cells: pl.DataFrame) -> Callable[[Document], Document]:
        """Set some of the `suggested` cells by hand."""
        return lambda document: replace(
            document, edits=set_cells(self.session, cells["row"], self.cause.column, cells["likely"]).edits
        )
