"""Warnings about rows that break a dependency which the other rows keep, as when a zip decides a city."""

from collections import Counter
from functools import cached_property
from itertools import islice

from msgspec import Struct

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.warnings.notes import cells_note, note_with_example, with_unsaved_warning
from rowsift.assist.warnings.observed import ObservedColumn
from rowsift.rules.similarity import edit_distance, is_typo
from rowsift.settings import FrozenMap
from rowsift.wording import quoted

# A short table is listed whole. A long one lists only the entries that some row here needs.
_SHORT_TABLE = 40
_LONGEST_TABLE = 3_000


class Dissent(Struct, frozen=True):
    """A row whose value is not the one that the rest of its group has."""

    group: str
    value: str
    expected: str


class Dependency(Struct, frozen=True, eq=False, dict=True):
    """What a deciding column says about another. Rows with the same value in the decider are a group."""

    column: ObservedColumn
    decider: ObservedColumn
    expected: dict[str, str]
    """The value that goes with each group."""
    dissents: list[Dissent]
    blanks: Counter[str]
    """By group, the blank cells whose value the other rows have."""
    confirmed_values: set[str]
    """Values that some group agrees on, which are therefore no misspellings."""
    is_contested: bool
    """The expected values are only the commonest, and may be the wrong ones."""

    @property
    def wrong_values(self) -> set[str]:
        return {dissent.value for dissent in self.dissents} - self.confirmed_values

    @cached_property
    def typos(self) -> dict[str, str]:
        """Each value that misspells what its group has, with that value."""
        unconfirmed = (dissent for dissent in self.dissents if dissent.value not in self.confirmed_values)
        pairs = dict.fromkeys((dissent.value, dissent.expected) for dissent in unconfirmed)
        typos = {}
        for value, meant in islice(pairs, _LONGEST_TABLE):
            if is_typo(value.lower(), meant.lower(), edit_distance(value.lower(), meant.lower())):
                typos[value] = meant
        return typos


def with_expected(proposal: Proposal, dependency: Dependency, flagged: set[str]) -> Proposal:
    """Add the `expected` warning, if some dissent or blank needs it. `flagged` values have a warning already."""
    dissents = [dissent for dissent in dependency.dissents if dissent.value not in flagged]
    groups = {dissent.group for dissent in dissents}
    if proposal.column.get("required"):
        groups.update(dependency.blanks)
    if not groups:
        return proposal

    pairs = _pairs_to_list(dependency, groups, flagged)
    decider = dependency.decider
    proposal = proposal.setting(decided_by=decider.name, contested=True if dependency.is_contested else None)
    others = f"the other rows with the same {quoted(decider.name)}"
    if dependency.column.would_reveal(pairs.values()) or decider.would_reveal(pairs):
        cells = len(dissents) + dependency.blanks.total()
        return with_unsaved_warning(proposal, "expected", pairs, cells, f"unlike {others}")

    if dependency.is_contested:
        note = cells_note(len(dissents), f"unlike {others}") + " These values are the commonest, but may be wrong."
    elif dissents:
        note = note_with_example(len(dissents), f"unlike {others}", dissents[0].value, dissents[0].expected)
    else:
        note = f"what {others} have."
    return proposal.warning("expected", pairs, note)


def _pairs_to_list(dependency: Dependency, needed_groups: set[str], flagged: set[str]) -> FrozenMap[str]:
    groups = set(needed_groups)
    if len(dependency.expected) <= _SHORT_TABLE:
        warned_otherwise = {dissent.group for dissent in dependency.dissents if dissent.value in flagged}
        groups |= dependency.expected.keys() - warned_otherwise
    pairs = [(group, value) for group, value in dependency.expected.items() if group in groups]
    return FrozenMap(dict(pairs[:_LONGEST_TABLE]))
