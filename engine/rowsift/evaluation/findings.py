"""A rule's failures in one block, and the sentences that explain them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from rowsift.series import nulls

LINE = "(line)"
_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Cause:
    """What a group of failures have in common."""

    column: str
    """The column's name; for a row check or a key, all their names; LINE for a record that did not parse."""
    rule: str
    outcome: str
    """reject, warn, null or drop."""
    problem: str
    cells: tuple[str, ...] = ()
    """The columns whose cells are at fault."""

    @property
    def waiver(self) -> tuple[str, str]:
        """How an edit that accepts such a failure names it."""
        return self.column, self.problem if self.rule == "check" else self.rule


@dataclass(frozen=True, eq=False)
class Finding:
    cause: Cause
    mask: pl.Series
    """Boolean, with no nulls."""
    describe: Callable[[pl.Series], pl.Series]
    """The reason in each of the given rows, without the column's name."""
    text: pl.Series | None = None
    """The values that the rule looked at."""
    likely: Callable[[pl.Series], pl.Series] | None = None
    can_be_accepted: bool = True
    """False where there is no value to export."""

    @cached_property
    def count(self) -> int:
        return int(self.mask.sum())

    def within(self, rows: pl.Series) -> "Finding":
        return replace(self, mask=self.mask & rows)

    def suggestions(self, rows: pl.Series) -> pl.Series:
        return self.likely(rows) if self.likely else nulls(len(rows))

    def reasons(self, rows: pl.Series) -> pl.Series:
        named = "" if self.cause.column == LINE else f"{self.cause.column}: "
        sentence = pl.concat_str(pl.lit(named), "reason", ' (probably "' + pl.col("likely") + '")', ignore_nulls=True)
        return (
            pl.DataFrame({"reason": self.describe(rows), "likely": self.suggestions(rows)}).select(sentence).to_series()
        )


def value_then(text: pl.Series | None, words: str) -> Callable[[pl.Series], pl.Series]:
    """A description that quotes each row's value, if it has one, and goes on with `words`."""

    def describe(rows: pl.Series) -> pl.Series:
        value = pl.col("value")
        cut = (
            pl.when(value.str.len_bytes() > _LONGEST_QUOTE).then(value.str.head(_LONGEST_QUOTE) + "…").otherwise(value)
        )
        frame = (nulls(len(rows)) if text is None else text.gather(rows)).to_frame("value")
        return frame.select(pl.concat_str('"' + cut + '" ', pl.lit(words), ignore_nulls=True)).to_series()

    return describe


def reasons_in(findings: Iterable[Finding], rows: pl.Series) -> list[tuple[Finding, pl.Series]]:
    """Each finding that touches `rows`, with its reason in each of them (null where it has none)."""
    found = []
    for finding in findings:
        hits = finding.mask.gather(rows)
        if hits.any():
            found.append((finding, nulls(len(rows)).scatter(hits.arg_true(), finding.reasons(rows.filter(hits)))))
    return found


def joined(reasons: Iterable[pl.Series], height: int) -> pl.Series:
    columns = [one.alias(str(position)) for position, one in enumerate(reasons)]
    if len(columns) < 2:
        return columns[0] if columns else nulls(height)
    sentence = pl.concat_str(pl.all(), separator="; ", ignore_nulls=True)
    return pl.DataFrame(columns).select(pl.when(sentence != "").then(sentence)).to_series()
