"""Warnings about blanks and placeholders in a column that is almost full, and repeats in one that is almost a key."""

from collections.abc import Sequence

import polars as pl

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.warnings.dependencies import Dependency
from rowsift.assist.warnings.notes import cells_note
from rowsift.assist.warnings.observed import ObservedColumn
from rowsift.series import any_of, matches
from rowsift.values.hints import hints
from rowsift.wording import counted, quoted

# Shares of a column's rows.
_FEW = 0.05
_VERY_FEW = 0.01
_HABIT = 0.1
_MOST_REPEATS = 0.06
# Blanks can be many and still be mistakes, if other rows of the same thing have most of their values.
_MOST_BLANKS_IF_KNOWN = 0.5
_KNOWN_SHARE = 0.7
_SHORTEST_SERIES = 3
_ANSWERS = ("none", "unknown")


def columns_with_intended_blanks(columns: Sequence[ObservedColumn]) -> set[str]:
    """The columns whose few blanks are marked as such, are gaps in a series of years, or are made up for elsewhere."""
    years = [column for column in columns if column.is_measure and "period" in hints(column.name)]
    sparse_columns = [column for column in columns if 0 < column.filled <= _FEW * column.rows]
    names = set()
    for column in columns:
        if not 0 < column.blanks <= _FEW * column.rows:
            continue
        is_in_series = len(years) >= _SHORTEST_SERIES and column in years
        if column.typed.has_only_marks or is_in_series or _takes_turns(column, sparse_columns):
            names.add(column.name)
    return names


def _takes_turns(column: ObservedColumn, sparse_columns: Sequence[ObservedColumn]) -> bool:
    """Whether each blank row fills a column that only such rows use, as a deposit does beside withdrawals."""
    blank_rows = column.typed.text.is_null().arg_true()
    filled_instead = []
    for other in sparse_columns:
        text_in_blank_rows = other.typed.text[blank_rows]
        if text_in_blank_rows.count() == other.typed.text.count():
            filled_instead.append(text_in_blank_rows.is_not_null())
    # One cell alone may have slipped into the wrong column.
    is_several_cells = len(filled_instead) * len(blank_rows) > 1
    return is_several_cells and any_of(len(blank_rows), filled_instead).all()


def with_blanks(
    proposal: Proposal, column: ObservedColumn, dependency: Dependency | None, *, are_intended: bool
) -> Proposal:
    """Add the `required` warning, if the column's blanks look like mistakes."""
    if not column.blanks:
        return proposal
    blanks = counted(column.blanks, "blank")
    if dependency:
        are_known = dependency.blanks.total() >= _KNOWN_SHARE * column.blanks
        if are_known and column.blanks <= _MOST_BLANKS_IF_KNOWN * column.rows:
            note = f"{blanks}, where rows with the same {quoted(dependency.decider.name)} have a value."
            return proposal.warning("required", True, note)
    # A key that JSON leaves out of some records is optional by design.
    limit = _VERY_FEW if proposal.column.get("may_be_absent") else _FEW
    if are_intended or column.blanks > limit * column.rows:
        return proposal
    return proposal.warning("required", True, f"{blanks} in a column that is otherwise full.")


def habitual_placeholders(columns: Sequence[ObservedColumn]) -> set[str]:
    """The placeholders that some column is full of. They are how this table says that there is no value."""
    habits: set[str] = set()
    for column in columns:
        many = _HABIT * column.rows
        if column.filled > many:
            habits.update(word for word in column.placeholders if column.count([word]) > many)
    return habits


def rare_placeholders(column: ObservedColumn, habits: set[str]) -> list[str]:
    """The column's placeholders, if they are few and are not evidently meant."""
    meant = habits | column.typed.proposal.deliberate
    words = [word for word in column.placeholders if word not in meant]
    if column.is_short_list:
        words = [word for word in words if word.lower() not in _ANSWERS]
    if words and column.count(words) + column.blanks <= _FEW * column.rows:
        return words
    return []


def with_placeholders(proposal: Proposal, column: ObservedColumn, words: list[str]) -> Proposal:
    """Add the `placeholders` warning, for those words that the column's list or pattern does not catch already."""
    pattern = proposal.column.get("pattern")
    if words and pattern:
        text = pl.Series(sorted(words), dtype=pl.String)
        words = text.filter(matches(text, pattern)).to_list()
    if not words or proposal.column.get("allowed"):
        return proposal
    note = cells_note(column.count(words), f"with a word such as {quoted(words[0])} in place of a value")
    return proposal.warning("placeholders", words, note)


def with_repeats(proposal: Proposal, column: ObservedColumn) -> Proposal:
    """Add the `unique` warning, if a few values repeat."""
    repeats = column.filled - column.distinct
    if not 0 < repeats <= _MOST_REPEATS * column.filled:
        return proposal
    return proposal.warning("unique", True, f"{counted(repeats, 'repeat')} in what looks like a key.")
