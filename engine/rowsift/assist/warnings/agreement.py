"""How well one column's values follow from another's. Both come as codes: 0 is the commonest, and -1 is no value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]

_FEWEST_CONFIRMED = 10
_AGREEING = 0.75
# Misspellings can be many, but rows that hold another group's value are what a mere tendency looks like.
_MOST_CROSSED = 0.06
# A tendency repeats its exceptions. Where each is different, more of them can be mistakes.
_MOST_SCATTERED, _MANY_KINDS = 0.15, 8
_APART = 0.85
# A second value this well established makes the group two things that share a name.
_SECOND_COUNT, _SECOND_SHARE = 3, 0.3
_DISSENT_COSTS = 10
# Mistakes fall anywhere. A value that recurs in this share of one group is more likely at home there.
_AT_HOME = 0.1
_PLURALITY, _LARGE_GROUP = 0.4, 3


@dataclass(frozen=True, eq=False)
class Agreement:
    groups: Codes
    values: Codes
    consensus: Codes
    """For each row, the value that its group has settled on, or -1 if there is none."""
    confirmed: int
    """Rows that repeat their group's commonest value."""
    compared: int
    """Rows that could have, since another of their group has a value."""

    @cached_property
    def agrees(self) -> Mask:
        agrees: Mask = (self.values == self.consensus) & (self.values >= 0)
        return agrees

    @cached_property
    def dissents(self) -> Mask:
        dissents: Mask = (self.values != self.consensus) & (self.values >= 0) & (self.consensus >= 0)
        return dissents

    @cached_property
    def _is_real(self) -> Mask:
        """By code, whether some group agrees on the value."""
        is_real = np.zeros(int(self.values.max()) + 2, bool)
        is_real[self.values[self.agrees]] = True
        return is_real

    @cached_property
    def crosses(self) -> Mask:
        """The rows that dissent with another group's value."""
        return self.dissents & self._is_real[self.values]

    def set_apart_by(self, codes: Codes) -> Mask:
        """The rows that dissent along with nearly all that share their value in a third column: a kind of their own."""
        width = int(codes.max()) + 2
        dissenting = np.bincount(codes[self.dissents] + 1, minlength=width)
        is_apart = dissenting >= _SECOND_COUNT
        is_apart[0] = False
        if is_apart.any():
            is_apart &= dissenting >= _APART * np.bincount(codes[self.dissents | self.agrees] + 1, minlength=width)
        apart: Mask = self.dissents & is_apart[codes + 1]
        return apart

    @property
    def merit(self) -> int:
        return self.confirmed - _DISSENT_COSTS * (self.compared - self.confirmed)

    @property
    def is_firm(self) -> bool:
        return self.confirmed >= max(_FEWEST_CONFIRMED, _AGREEING * self.compared)

    def holds(self, *, is_measure: bool) -> bool:
        """Whether it is a dependency. Any other value of a measure, such as a price, is as real as the usual one."""
        if not self.is_firm:
            return False
        crossed = self.dissents if is_measure else self.crosses
        pairs = self._pairs(crossed)
        kinds = int(self._is_real.sum())
        is_scattered = not is_measure and kinds >= _MANY_KINDS and 3 * len(np.unique(pairs)) >= 2 * len(pairs)
        if kinds < 2 or self._has_settled_exceptions():
            return False
        if len(pairs) > (_MOST_SCATTERED if is_scattered else _MOST_CROSSED) * self.compared:
            return False
        # A column that is nearly all one value agrees with anything, so the other values must follow too.
        others = self._is_real[self.values] & (self.values > 0) & (self.groups >= 0) & (self._sizes > 1)
        following = int((others & self.agrees).sum())
        return following >= max(_FEWEST_CONFIRMED // 2, 0.85 * int(others.sum()))

    def has_favourites(self) -> bool:
        """Whether large groups each have a value of their own, though many of their rows give another."""
        groups = len(np.unique(self.groups[self.agrees]))
        is_specific = int(self._is_real.sum()) >= max(_MANY_KINDS, groups / 2)
        return is_specific and self.confirmed >= max(_PLURALITY * self.compared, _LARGE_GROUP * groups)

    @cached_property
    def _sizes(self) -> Codes:
        """For each row, how many of its group have a value."""
        sizes = np.bincount(self.groups[self.values >= 0] + 1, minlength=int(self.groups.max()) + 2)
        return sizes[self.groups + 1]

    def _pairs(self, rows: Mask) -> Codes:
        return self.groups[rows] * (int(self.values.max()) + 1) + self.values[rows]

    def _has_settled_exceptions(self) -> bool:
        """As when a few names go with either sex, or a state has a second, smaller office."""
        _, first, counts = np.unique(self._pairs(self.dissents), return_index=True, return_counts=True)
        settled = counts[(counts > 1) & (counts >= _AT_HOME * self._sizes[self.dissents][first])]
        return bool(settled.sum() > max(counts.sum() / 2, _FEWEST_CONFIRMED // 2))


def agreement(groups: Codes, values: Codes, *, by_plurality: bool = False) -> Agreement:
    """A group settles on a value by a clear majority or, if asked, by having it more often than any other."""
    both = (groups >= 0) & (values >= 0)
    if not both.any():
        return Agreement(groups, values, np.full(len(groups), -1), 0, 0)
    width = int(values.max()) + 1
    pairs, counts = np.unique(groups[both] * width + values[both], return_counts=True)
    group, value = np.divmod(pairs, width)
    is_start = np.diff(group, prepend=-1) > 0
    starts, owner = np.flatnonzero(is_start), np.cumsum(is_start) - 1
    size, top = np.add.reduceat(counts, starts), np.maximum.reduceat(counts, starts)
    is_top = counts == top[owner]
    second = np.maximum.reduceat(np.where(is_top, 0, counts), starts)
    is_split = (second >= _SECOND_COUNT) & (second >= _SECOND_SHARE * size)
    leads = np.add.reduceat(is_top, starts) == 1 if by_plurality else (2 * top > size) & ~is_split
    wins = is_top & ((top >= 2) & leads)[owner]
    # The extra slot at the end is the one that -1 reads.
    by_group = np.full(int(groups.max()) + 2, -1)
    by_group[group[wins]] = value[wins]
    return Agreement(groups, values, by_group[groups], int((top - 1).sum()), int((size - 1).sum()))


def probe_rows(groups: Codes, most_rows: int) -> Codes:
    """Rows from some whole groups, since rows taken at random would rarely share one."""
    sizes = np.bincount(groups[groups >= 0])
    repeated = int((sizes > 1).sum())
    rows = np.flatnonzero((groups >= 0) & (groups < repeated) & (groups % (repeated * 6 // most_rows + 1) == 0))
    # A fixed stride could fall in step with rows that take turns.
    return np.sort(np.random.default_rng(0).permutation(rows)[:most_rows])


def suspect_rows(decided: Sequence[Agreement]) -> Mask:
    """The rows in which a decider is itself wrong, since most of what it decides belongs to another group."""
    crossings = np.sum([one.crosses for one in decided], axis=0)
    suspect: Mask = (crossings >= 2) & (2 * crossings >= len(decided))
    return suspect
