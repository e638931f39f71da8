"""A rule's failures in one block, and the sentences that explain them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from rowsift.series import matches, nulls, row_numbers

LINE = "(line)"
_LONGEST_QUOTE = 80

# Gives the reason in each of some rows, after some opening words.
Describe = Callable[[pl.Series, str], pl.Series]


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
    describe: Describe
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
        sentences = self.describe(rows, "" if self.cause.column == LINE else f"{self.cause.column}: ")
        if self.likely and (likely := self.likely(rows)).count():
            sentences += (' (probably "' + likely + '")').fill_null("")
        return sentences


def value_then(text: pl.Series | None, words: str, hint: tuple[str, str] | None = None) -> Describe:
    """A description that quotes each row's value, if it has one, and goes on with `words`.

    `hint` is a pattern, and more words for the values that match it.
    """

    def describe(rows: pl.Series, opening: str) -> pl.Series:
        if text is None or not (values := text[rows]).count():
            return pl.Series([opening + words]).new_from_index(0, len(rows))
        if (values.str.len_bytes() > _LONGEST_QUOTE).any():
            values = (values.str.head(_LONGEST_QUOTE) + "…").zip_with(values.str.len_chars() > _LONGEST_QUOTE, values)
        sentences = pl.Series([f'{opening}"']) + values + f'" {words}'
        if hint:
            sentences = (sentences + hint[1]).zip_with(matches(values, hint[0]), sentences)
        return sentences.fill_null(opening + words) if sentences.has_nulls() else sentences

    return describe


def joined_reasons(findings: Iterable[Finding], rows: pl.Series) -> pl.Series:
    """For each of the rows, the reasons of those findings that touch it, or null."""
    joined, positions = nulls(len(rows)), row_numbers(len(rows))
    for finding in findings:
        if len(hits := positions.filter(finding.mask[rows])):
            reasons, earlier = finding.reasons(rows[hits]), joined[hits]
            joined = joined.scatter(hits, (earlier + "; ").fill_null("") + reasons if earlier.count() else reasons)
    return joined
