"""A rule's failures in one block, and the sentences that explain them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from rowsift.series import matches, nulls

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
        sentences = self.describe(rows)
        if self.likely:
            sentences += (' (probably "' + self.likely(rows) + '")').fill_null("")
        return sentences if self.cause.column == LINE else f"{self.cause.column}: " + sentences


def value_then(
    text: pl.Series | None, words: str, hint: tuple[str, str] | None = None
) -> Callable[[pl.Series], pl.Series]:
    """A description that quotes each row's value, if it has one, and goes on with `words`.

    `hint` is a pattern, and more words for the values that match it.
    """

    def describe(rows: pl.Series) -> pl.Series:
        values = nulls(len(rows)) if text is None else text.gather(rows)
        if (is_long := values.str.len_chars() > _LONGEST_QUOTE).any():
            values = (values.str.head(_LONGEST_QUOTE) + "…").zip_with(is_long, values)
        sentences = '"' + values + f'" {words}'
        if hint:
            sentences = (sentences + hint[1]).zip_with(matches(values, hint[0]), sentences)
        return sentences.fill_null(words) if sentences.has_nulls() else sentences

    return describe


def joined_reasons(findings: Iterable[Finding], rows: pl.Series) -> pl.Series:
    """For each of the rows, the reasons of those findings that touch it, or null."""
    joined = nulls(len(rows))
    for finding in findings:
        if len(hits := finding.mask.gather(rows).arg_true()):
            reasons, earlier = finding.reasons(rows.gather(hits)), joined.gather(hits)
            joined = joined.scatter(hits, (earlier + "; ").fill_null("") + reasons if earlier.count() else reasons)
    return joined
