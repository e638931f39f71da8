"""A rule's failures, and the sentences that explain them."""

from collections.abc import Callable, Iterable
from functools import cached_property

import polars as pl
from msgspec import Struct

from rowsift.packing import Stored
from rowsift.series import matches, nulls, row_numbers
from rowsift.structs import replace

# What stands in place of a column's name for a record that did not parse, and for a finding about a whole row.
LINE = "(line)"
ROW = "(row)"
LONGEST_QUOTE = 80

# Takes some rows and some opening words, and gives the reason in each row.
Describe = Callable[[pl.Series, str], pl.Series]
# How an edit that accepts a failure names it: by column and rule.
Waiver = tuple[str, str]


class Cause(Struct, frozen=True):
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
    def waiver(self) -> Waiver:
        if self.rule == "check":
            return self.column, self.problem
        return self.column, self.rule


class Finding(Struct, frozen=True, eq=False, dict=True):
    """The rows of one block that fail one rule."""

    cause: Cause
    mask: pl.Series
    """Boolean, with no nulls."""
    describe: Describe
    text: Stored | None = None
    """The values that the rule looked at."""
    likely: Callable[[pl.Series], pl.Series] | None = None
    """Takes some failing rows, and gives the value that was probably meant in each."""
    can_be_accepted: bool = True
    """False where there is no value to export."""

    @cached_property
    def count(self) -> int:
        return int(self.mask.sum())

    def within(self, mask: pl.Series) -> "Finding":
        return replace(self, mask=self.mask & mask)

    def suggestions(self, rows: pl.Series) -> pl.Series:
        return self.likely(rows) if self.likely else nulls(len(rows))

    def reasons(self, rows: pl.Series) -> pl.Series:
        """Return a sentence for each of some failing rows."""
        opening = "" if self.cause.column == LINE else f"{self.cause.column}: "
        sentences = self.describe(rows, opening)
        suggestions = self.suggestions(rows)
        if suggestions.count():
            sentences += (' (probably "' + suggestions + '")').fill_null("")
        return sentences


class TableProblem(Struct, frozen=True):
    """Something that is wrong with the table as a whole, such as a total that does not add up."""

    column: str | None
    rule: str
    outcome: str
    """stop, if only the rejects may be written, or warn."""
    problem: str
    """A few words for a list of problems."""
    message: str
    """A sentence with the figures, and no full stop."""
    is_drift: bool = False
    """It says only that the file has changed, so --allow-drift lets it through."""
    source: str | None = None
    line: int | None = None


def table_outcome(on_fail: str) -> str:
    """Return what a failed check on the whole table does, given the outcome that the profile names."""
    return "warn" if on_fail == "warn" else "stop"


def describe_plainly(words: str) -> Describe:
    """Return a description that gives every row the same words."""

    def describe(rows: pl.Series, opening: str) -> pl.Series:
        return pl.Series([opening + words]).new_from_index(0, len(rows))

    return describe


def describe_value(text: Stored, words: str, hint: tuple[str, str] | None = None) -> Describe:
    """Return a description that quotes each row's value, if it has one, and goes on with `words`.

    `hint` is a pattern, and more words for the values that match it.
    """

    def describe(rows: pl.Series, opening: str) -> pl.Series:
        values = _shortened(text[rows])
        sentences = pl.Series([f'{opening}"']) + values + f'" {words}'
        if hint:
            pattern, more_words = hint
            sentences = (sentences + more_words).zip_with(matches(values, pattern), sentences)
        return sentences.fill_null(opening + words) if sentences.has_nulls() else sentences

    return describe


def _shortened(values: pl.Series) -> pl.Series:
    # Counting bytes is much quicker than counting characters.
    if not (values.str.len_bytes() > LONGEST_QUOTE).any():
        return values
    is_long = values.str.len_chars() > LONGEST_QUOTE
    return (values.str.head(LONGEST_QUOTE) + "…").zip_with(is_long, values)


def joined_reasons(findings: Iterable[Finding], rows: pl.Series) -> pl.Series:
    """Return, for each of the rows, the reasons of those findings that touch it, or null."""
    joined = nulls(len(rows))
    positions = row_numbers(len(rows))
    for finding in findings:
        touched = positions.filter(finding.mask[rows])
        if touched.is_empty():
            continue
        reasons = finding.reasons(rows[touched])
        earlier_reasons = joined[touched]
        if earlier_reasons.count():
            reasons = (earlier_reasons + "; ").fill_null("") + reasons
        joined = joined.scatter(touched, reasons)
    return joined
