"""Measuring how well one column's values follow from another's.

Both columns come as codes: 0 is the commonest value, 1 the next, and -1 is no value. Rows with the same code in the
deciding column are a group, and a group's consensus is the value that most of its rows have. For zips and cities:

    groups     0  0  0  1  1  2
    values     0  0  1  1  1  0
    consensus  0  0  0  1  1 -1     a group of one row has none

The third row dissents. It also crosses, because its value is the consensus of another group.

A table that is indexed by codes has one extra slot at its end, which is the one that -1 reads.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]

_FEWEST_CONFIRMED = 10
_FIRM_SHARE = 0.75
_DISSENT_COST = 10
# Misspellings can be many, but rows that hold another group's value are what a mere tendency looks like.
_MOST_CROSSED = 0.06
# A tendency repeats its exceptions. Where each is different, more of them can be mistakes.
_MOST_CROSSED_IF_SCATTERED = 0.15
_MANY_VALUES = 8
_NEARLY_ALL = 0.85
# A second value this well established makes the group two things that share a name.
_ESTABLISHED_COUNT = 3
_ESTABLISHED_SHARE = 0.3
# Mistakes fall anywhere. A value that recurs in this share of one group is more likely at home there.
_AT_HOME_SHARE = 0.1
_PLURALITY_SHARE = 0.4
_LARGE_GROUP = 3
_USUAL_GROUP_SIZE = 6


class Agreement(Struct, frozen=True, eq=False, dict=True):
    groups: Codes
    values: Codes
    consensus: Codes
    """For each row, the value that its group has settled on, or -1 if there is none."""
    confirmed: int
    """How many rows repeat their group's commonest value."""
    compared: int
    """How many rows could have, since another of their group has a value."""

    @cached_property
    def agrees(self) -> Mask:
        agrees: Mask = (self.values == self.consensus) & (self.values >= 0)
        return agrees

    @cached_property
    def dissents(self) -> Mask:
        dissents: Mask = (self.values != self.consensus) & (self.values >= 0) & (self.consensus >= 0)
        return dissents

    @cached_property
    def crosses(self) -> Mask:
        """The rows that dissent with another group's value."""
        return self.dissents & self._is_a_consensus[self.values]

    @cached_property
    def _is_a_consensus(self) -> Mask:
        """By code, whether some group agrees on the value."""
        is_a_consensus = np.zeros(int(self.values.max()) + 2, bool)
        is_a_consensus[self.values[self.agrees]] = True
        return is_a_consensus

    @cached_property
    def _group_sizes(self) -> Codes:
        """For each row, how many of its group have a value."""
        return _counts_by_code(self.groups, self.values >= 0)[self.groups]

    @property
    def merit(self) -> int:
        """A figure by which to rank the columns that decide the same one."""
        return self.confirmed - _DISSENT_COST * (self.compared - self.confirmed)

    @property
    def is_firm(self) -> bool:
        """Whether a clear majority of the rows agree with their group."""
        return self.confirmed >= max(_FEWEST_CONFIRMED, _FIRM_SHARE * self.compared)

    def is_dependency(self, *, of_measure: bool) -> bool:
        """Whether the groups decide the values, so that the exceptions are probably mistakes."""
        if not self.is_firm or self._is_a_consensus.sum() < 2:
            return False
        if self._has_settled_exceptions() or self._has_too_many_exceptions(of_measure):
            return False
        return self._rarer_values_follow()

    def _has_settled_exceptions(self) -> bool:
        """Whether most exceptions recur in their group, as when a state has a second, smaller office."""
        _, first_rows, counts = np.unique(self._pairs(self.dissents), return_index=True, return_counts=True)
        group_sizes = self._group_sizes[self.dissents][first_rows]
        is_settled = (counts > 1) & (counts >= _AT_HOME_SHARE * group_sizes)
        return bool(counts[is_settled].sum() > max(counts.sum() / 2, _FEWEST_CONFIRMED // 2))

    def _has_too_many_exceptions(self, of_measure: bool) -> bool:
        if of_measure:
            # Any other price is as real as the usual one.
            return int(self.dissents.sum()) > _MOST_CROSSED * self.compared
        pairs = self._pairs(self.crosses)
        are_scattered = self._is_a_consensus.sum() >= _MANY_VALUES and 3 * len(np.unique(pairs)) >= 2 * len(pairs)
        limit = _MOST_CROSSED_IF_SCATTERED if are_scattered else _MOST_CROSSED
        return len(pairs) > limit * self.compared

    def _rarer_values_follow(self) -> bool:
        """Whether it holds beyond the commonest value. A column that is nearly all one value agrees with anything."""
        is_rarer = self._is_a_consensus[self.values] & (self.values > 0)
        is_tested = is_rarer & (self.groups >= 0) & (self._group_sizes > 1)
        following = int((is_tested & self.agrees).sum())
        return following >= max(_FEWEST_CONFIRMED // 2, _NEARLY_ALL * int(is_tested.sum()))

    def _pairs(self, rows: Mask) -> Codes:
        """One number for each row's group and value together."""
        return self.groups[rows] * (int(self.values.max()) + 1) + self.values[rows]

    def has_favourites(self) -> bool:
        """Whether large groups each have a value of their own, though many of their rows give another."""
        groups = len(np.unique(self.groups[self.agrees]))
        are_specific = int(self._is_a_consensus.sum()) >= max(_MANY_VALUES, groups / 2)
        return are_specific and self.confirmed >= max(_PLURALITY_SHARE * self.compared, _LARGE_GROUP * groups)

    def explained_by(self, third_column: Codes) -> Mask:
        """The rows that dissent along with nearly all that share their value in a third column: a kind of their own."""
        dissenting = _counts_by_code(third_column, self.dissents)
        is_own_kind = dissenting >= _ESTABLISHED_COUNT
        is_own_kind[-1] = False
        if is_own_kind.any():
            is_own_kind &= dissenting >= _NEARLY_ALL * _counts_by_code(third_column, self.dissents | self.agrees)
        explained: Mask = self.dissents & is_own_kind[third_column]
        return explained


def _counts_by_code(codes: Codes, rows: Mask) -> Codes:
    """How many of these rows have each code."""
    counts = np.bincount(codes[rows] + 1, minlength=int(codes.max()) + 2)
    return np.roll(counts, -1)


def measure_agreement(groups: Codes, values: Codes, *, by_plurality: bool = False) -> Agreement:
    """Find each group's consensus: the value of a clear majority or, `by_plurality`, its one commonest value."""
    has_both = (groups >= 0) & (values >= 0)
    if not has_both.any():
        return Agreement(groups, values, np.full(len(groups), -1), confirmed=0, compared=0)

    # A tally has one entry for each value in each group, sorted by group: (0, 0) twice, (0, 1) once, (1, 1) twice.
    width = int(values.max()) + 1
    entries, counts = np.unique(groups[has_both] * width + values[has_both], return_counts=True)
    entry_groups, entry_values = np.divmod(entries, width)
    starts_group = np.diff(entry_groups, prepend=-1) > 0
    starts = np.flatnonzero(starts_group)
    group_of_entry = np.cumsum(starts_group) - 1

    # reduceat gives one figure for each group's run of entries.
    sizes = np.add.reduceat(counts, starts)
    top_counts = np.maximum.reduceat(counts, starts)
    is_top = counts == top_counts[group_of_entry]
    if by_plurality:
        has_leader = np.add.reduceat(is_top, starts) == 1
    else:
        second_counts = np.maximum.reduceat(np.where(is_top, 0, counts), starts)
        is_split = (second_counts >= _ESTABLISHED_COUNT) & (second_counts >= _ESTABLISHED_SHARE * sizes)
        has_leader = (2 * top_counts > sizes) & ~is_split
    wins = is_top & (has_leader & (top_counts >= 2))[group_of_entry]

    consensus_by_group = np.full(int(groups.max()) + 2, -1)
    consensus_by_group[entry_groups[wins]] = entry_values[wins]
    confirmed = int((top_counts - 1).sum())
    compared = int((sizes - 1).sum())
    return Agreement(groups, values, consensus_by_group[groups], confirmed, compared)


def probe_rows(groups: Codes, most_rows: int) -> Codes:
    """Some rows on which to try a column as a decider. They come from few groups, so that they share them."""
    # The commonest values have the lowest codes, so the groups of several rows come first.
    repeated_groups = int((np.bincount(groups[groups >= 0]) > 1).sum())
    step = repeated_groups * _USUAL_GROUP_SIZE // most_rows + 1
    rows = np.flatnonzero((groups >= 0) & (groups < repeated_groups) & (groups % step == 0))
    # Taking every nth row could fall in step with rows that take turns.
    return np.sort(np.random.default_rng(0).permutation(rows)[:most_rows])


def rows_with_wrong_decider(decided: Sequence[Agreement]) -> Mask:
    """The rows in which a decider is itself wrong, since most of what it decides belongs to another group."""
    crossings = np.sum([agreement.crosses for agreement in decided], axis=0)
    is_wrong: Mask = (crossings >= 2) & (2 * crossings >= len(decided))
    return is_wrong
