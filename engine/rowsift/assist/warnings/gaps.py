"""Blanks and placeholders in a column that is almost full, and repeats in one that is almost a key."""

from collections.abc import Sequence

import polars as pl

from rowsift.assist.suggest.hints import hints
from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.warnings.dependencies import Dependency
from rowsift.assist.warnings.observed import Observed, such_as
from rowsift.series import any_of, matches
from rowsift.wording import counted, quoted

_FEW = 0.05
_HABIT = 0.1
_MOST_REPEATS = 0.06
# Blanks can be many and still be mistakes, if other rows of the same thing have the value.
_MOST_KNOWN_BLANKS, _KNOWN = 0.5, 0.7
_SHORTEST_SERIES = 3


def designed_gaps(columns: Sequence[Observed]) -> set[str]:
    """The columns whose few blanks are marked as such, are gaps in a series of years, or are made up for elsewhere."""
    series = {column.name for column in columns if column.is_measure and "period" in hints(column.name)}
    sparse = [column.typed.text.is_not_null() for column in columns if 0 < column.filled <= _FEW * column.rows]
    return {
        column.name
        for column in columns
        if 0 < column.typed.text.null_count() <= _FEW * column.rows
        and (
            column.typed.has_only_marks
            or (column.name in series and len(series) >= _SHORTEST_SERIES)
            or _take_turns(column.typed.text, sparse)
        )
    }


def _take_turns(text: pl.Series, sparse: Sequence[pl.Series]) -> bool:
    """Whether each blank row fills a column that only such rows use, as a deposit does beside withdrawals."""
    blanks = text.is_null().arg_true()
    instead = [there for filled in sparse if (there := filled[blanks]).sum() == filled.sum()]
    # One cell alone may have slipped into the wrong column.
    return len(instead) * len(blanks) > 1 and any_of(len(blanks), instead).all()


def with_blanks(proposal: Proposal, column: Observed, dependency: Dependency | None, *, is_by_design: bool) -> Proposal:
    blanks = column.typed.text.null_count()
    if not blanks:
        return proposal
    if dependency and dependency.blanks.total() >= _KNOWN * blanks and blanks <= _MOST_KNOWN_BLANKS * column.rows:
        note = f"{counted(blanks, 'blank')}, where rows with the same {quoted(dependency.decider)} have a value."
        return proposal.warning("required", True, note)
    if is_by_design:
        return proposal
    # A key that JSON leaves out of some records is optional by design.
    if blanks > _FEW * column.rows or (proposal.column.get("may_be_absent") and blanks > _FEW / 5 * column.rows):
        return proposal
    return proposal.warning("required", True, f"{counted(blanks, 'blank')} in a column that is otherwise full.")


def habitual_placeholders(columns: Sequence[Observed]) -> set[str]:
    """The words that some column is full of. They are how this table says that there is no value."""
    return {word for column in columns for word in column.placeholders if column.count([word]) > _HABIT * column.rows}


def rare_placeholders(column: Observed, habits: set[str]) -> list[str]:
    # In a short list of answers, "none" and "unknown" are two of them.
    answers = ("none", "unknown") if column.is_short_list else ()
    meant = habits | column.typed.proposal.deliberate
    words = [word for word in column.placeholders if word.lower() not in answers and word not in meant]
    return words if words and column.count(words) + column.typed.text.null_count() <= _FEW * column.rows else []


def with_placeholders(proposal: Proposal, column: Observed, words: list[str]) -> Proposal:
    """Unless the column's list or pattern catches them already."""
    if pattern := proposal.column.get("pattern"):
        text = pl.Series(sorted(words), dtype=pl.String)
        words = text.filter(matches(text, pattern)).to_list()
    if not words or proposal.column.get("allowed"):
        return proposal
    note = such_as(column.count(words), "with a word in place of a value", words[0])
    return proposal.warning("placeholders", words, note)


def with_repeats(proposal: Proposal, column: Observed) -> Proposal:
    repeats = column.filled - column.distinct
    if not 0 < repeats <= _MOST_REPEATS * column.filled:
        return proposal
    return proposal.warning("unique", True, f"{counted(repeats, 'repeat')} in what looks like a key.")
