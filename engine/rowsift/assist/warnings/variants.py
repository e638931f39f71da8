"""Warnings about rare spellings: `allowed` for a column with a short list of values, and `misspelt` for any other."""

import re
from collections.abc import Collection

from rowsift.assist.spellings import SpellingJudge
from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.warnings.dependencies import Dependency
from rowsift.assist.warnings.misspellings import (
    COMMON_COUNT,
    LONGEST_CLOSED_LIST,
    MOST_COMMON_VALUES,
    SHORT_VALUE,
    find_misspellings,
)
from rowsift.assist.warnings.notes import cells_note, note_with_example, with_unsaved_warning
from rowsift.assist.warnings.observed import ObservedColumn
from rowsift.rules.similarity import Match, edit_distance, is_certain, near_misses
from rowsift.settings import FrozenMap
from rowsift.wording import quoted

_MOST_NOT_ALLOWED = 0.25
_RECURRING_SHARE = 0.8
# How many times rarer than the listed values a value must be, to be left off the list.
_FAR_RARER = 20
_RARER_THAN_THE_RAREST = 3
_FEWEST_TYPOS = 3
_LONGEST_SIBLING_CODE = 2
_NUMBER_OR_GRADE = re.compile(r"[0-9]+|[+-]$")


def with_variants(
    proposal: Proposal, column: ObservedColumn, dependency: Dependency | None, placeholders: list[str]
) -> tuple[Proposal, set[str]]:
    """Add a warning about rare spellings. Also gives the values that are now flagged, `placeholders` among them."""
    misspellings = find_misspellings(column, dependency)
    counts = dict(column.counts.head(len(misspellings) + MOST_COMMON_VALUES).iter_rows())
    odd_values = set(misspellings)
    if len(counts) == column.distinct:
        confirmed = dependency.confirmed_values if dependency else set()
        odd_values.update(_values_off_the_list(counts, misspellings, confirmed))
    if not odd_values:
        return proposal, set(placeholders)

    flagged = odd_values.union(placeholders)
    right_counts = {value: count for value, count in counts.items() if value not in flagged}
    if _is_short_list(right_counts, column):
        proposal, second_spellings = _with_allowed(proposal, column, right_counts, misspellings)
        return proposal, flagged | second_spellings
    if misspellings:
        proposal = _with_misspelt(proposal, column, misspellings)
    return proposal, {*misspellings, *placeholders}


def _is_short_list(right_counts: dict[str, int], column: ObservedColumn) -> bool:
    """Whether the right values are few, recur, and fill most of the column."""
    recurring = sum(count > 1 for count in right_counts.values())
    odd_cells = column.filled - sum(right_counts.values())
    return (
        len(right_counts) <= LONGEST_CLOSED_LIST
        and recurring >= _RECURRING_SHARE * len(right_counts)
        and odd_cells <= _MOST_NOT_ALLOWED * column.filled
    )


def _with_misspelt(proposal: Proposal, column: ObservedColumn, misspellings: dict[str, str]) -> Proposal:
    cells = column.count(misspellings)
    what = "with a rare spelling of a common value"
    if column.would_reveal([*misspellings, *misspellings.values()]):
        return with_unsaved_warning(proposal, "misspelt", FrozenMap(misspellings), cells, what)
    example, meant = next(iter(misspellings.items()))
    return proposal.warning("misspelt", FrozenMap(misspellings), note_with_example(cells, what, example, meant))


def _with_allowed(
    proposal: Proposal, column: ObservedColumn, counts: dict[str, int], misspellings: dict[str, str]
) -> tuple[Proposal, set[str]]:
    """List the values in `counts` as allowed, but only one spelling of each. Also gives the spellings left out."""
    ranked = sorted(counts, key=lambda value: (-counts[value], value))
    lookalikes = near_misses(ranked, ranked)
    second_spellings = _second_spellings(lookalikes, counts)
    allowed = sorted(counts.keys() - second_spellings)
    cells = column.filled - sum(counts[value] for value in allowed)
    what = "with a rare spelling or value"
    if column.would_reveal(allowed):
        return with_unsaved_warning(proposal, "allowed", allowed, cells, what), second_spellings

    note = cells_note(cells, what)
    if misspellings:
        note = note_with_example(cells, what, *next(iter(misspellings.items())))
    for value, match in lookalikes.items():
        if value in allowed and match.meant in allowed:
            note += f" Check the list: {quoted(value)} is much like {quoted(match.meant)}."
            break
    return proposal.warning("allowed", allowed, note), second_spellings


def _second_spellings(lookalikes: dict[str, Match], counts: dict[str, int]) -> set[str]:
    """Of each two values that are surely the same, the worse spelling, however many rows have it."""
    judge = SpellingJudge.for_column(counts)
    second_spellings = set()
    for value, match in lookalikes.items():
        is_same = is_certain(value, match) or (not match.edits and len(value) > SHORT_VALUE)
        if not is_same or 2 * counts[value] > counts[match.meant]:
            continue
        both = {match.meant: counts[match.meant], value: counts[value]}
        is_better = not match.edits and judge.best(both) == value
        second_spellings.add(match.meant if is_better else value)
    return second_spellings


def _values_off_the_list(counts: dict[str, int], misspellings: Collection[str], confirmed: set[str]) -> list[str]:
    """The rare values, if so many of them are typos that the common ones must be the whole list.

    `counts` has the commonest first. `misspellings` are known to be wrong, and `confirmed` values to be right.
    """
    listed: dict[str, int] = {}
    rare_values = []
    typos = len(misspellings)
    plausible_newcomers = 0
    for value, count in counts.items():
        if value in misspellings:
            continue
        neighbours = _much_commoner_neighbours(value, count, listed)
        is_typo = any(not _are_siblings(value, neighbour) for neighbour in neighbours)
        if value in confirmed or not (is_typo or _is_far_rarer(count, list(listed.values()))):
            listed[value] = count
            if len(listed) > LONGEST_CLOSED_LIST:
                return []
            continue
        rare_values.append(value)
        typos += is_typo
        plausible_newcomers += not neighbours and value.isalpha() == next(iter(listed)).isalpha()
    return rare_values if typos >= max(_FEWEST_TYPOS, plausible_newcomers / 3) else []


def _much_commoner_neighbours(value: str, count: int, listed: dict[str, int]) -> list[str]:
    """The listed values that are one edit away, and so much commoner that the value may be a typo of theirs."""
    least_count = count * (_FAR_RARER if count >= COMMON_COUNT else COMMON_COUNT)
    return [other for other in listed if listed[other] >= least_count and edit_distance(value, other) == 1]


def _is_far_rarer(count: int, listed_counts: list[int]) -> bool:
    """Whether a gap parts this count from those of the listed values. An open list has values of every frequency."""
    if count >= COMMON_COUNT or not listed_counts:
        return False
    middle_count = listed_counts[len(listed_counts) // 2]
    return count <= max(listed_counts[-1] / _RARER_THAN_THE_RAREST, middle_count / _FAR_RARER)


def _are_siblings(first: str, second: str) -> bool:
    """Whether two near values differ as members of a list do: CA and GA, L1 and L12, A and A+."""
    if _NUMBER_OR_GRADE.sub("", first) == _NUMBER_OR_GRADE.sub("", second):
        return True
    are_short_codes = len(first) == len(second) <= _LONGEST_SIBLING_CODE and (first + second).isalpha()
    return are_short_codes and first.isupper() == second.isupper()
