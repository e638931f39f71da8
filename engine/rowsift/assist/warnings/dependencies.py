"""Rows that disagree with a dependency which the other rows keep, as when a zip decides a city."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.warnings.observed import such_as
from rowsift.rules.similarity import edit_distance, is_slip
from rowsift.settings import FrozenMap
from rowsift.wording import quoted

# A short table is listed whole. A long one lists only the entries that some row here needs.
_SHORT_TABLE, _LONGEST_TABLE = 40, 3_000


class Dissent(NamedTuple):
    group: str
    value: str
    expected: str


@dataclass(frozen=True, eq=False)
class Dependency:
    """What the other columns say about one column."""

    decider: str
    table: dict[str, str]
    """The value that goes with each of the decider's."""
    dissent: list[Dissent]
    """One for each row that disagrees."""
    blanks: Counter[str]
    """By group, the blank cells whose value the other rows have."""
    vouched: set[str]
    """Values that some group agrees on, which are therefore no misspellings."""
    is_contested: bool

    @property
    def wrong_values(self) -> set[str]:
        return {one.value for one in self.dissent} - self.vouched

    @cached_property
    def slips(self) -> dict[str, str]:
        """The values that misspell what their group has."""
        pairs = dict.fromkeys((value, meant) for _, value, meant in self.dissent if value not in self.vouched)
        return {
            value: meant
            for value, meant in islice(pairs, _LONGEST_TABLE)
            if is_slip(value.lower(), meant.lower(), edit_distance(value.lower(), meant.lower()))
        }

    def added_to(self, proposal: Proposal, flagged: set[str]) -> Proposal:
        """`flagged` values have a warning already."""
        news = [one for one in self.dissent if one.value not in flagged]
        needed = {one.group for one in news}.union(self.blanks if proposal.column.get("required") else ())
        if not needed:
            return proposal
        if len(self.table) <= _SHORT_TABLE:
            needed |= self.table.keys() - {one.group for one in self.dissent if one.value in flagged}
        pairs = FrozenMap(dict(islice((pair for pair in self.table.items() if pair[0] in needed), _LONGEST_TABLE)))
        others = f"with the same {quoted(self.decider)}"
        if self.is_contested:
            note = f"rows {others} often disagree. These are the commonest values, which may not be the right ones."
        elif news:
            note = such_as(len(news), f"unlike the others {others}", news[0].value, news[0].expected)
        else:
            note = f"what the other rows {others} have."
        decided = proposal.setting(decided_by=self.decider, contested=self.is_contested or None)
        return decided.warning("expected", pairs, note)
