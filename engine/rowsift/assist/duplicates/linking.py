"""Joining scored pairs of rows into groups, once for every cut."""

from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from rowsift.assist.duplicates.arrays import Ints, Pairs

_SHARE_OF_CROSS_PAIRS = 0.25
# Not all pairs of two large groups were compared, so this many links for each row of the smaller one are enough.
_LINKS_PER_ROW = 1.5
_PAIRS_BETWEEN_REPORTS = 50_000


class Joins(Struct, frozen=True, eq=False):
    """The steps by which groups grow, the surest first. A group is known by one of its rows, its leader."""

    pairs: Ints
    """The position of the pair that brought each step about."""
    absorbed: Ints
    """The leader of the group that ends."""
    leaders: Ints
    """The leader of the group that takes it in."""

    def leader_of_each_row(self, rows: int, steps: int) -> Ints:
        """Each row's leader after the first `steps` steps. A row in no group leads itself."""
        leaders = np.arange(rows)
        leaders[self.absorbed[:steps]] = self.leaders[:steps]
        while True:
            # Each round halves the way from a row to its final leader.
            further = leaders[leaders]
            if np.array_equal(further, leaders):
                return leaders
            leaders = further


class _Groups:
    """Groups of rows, and how many pairs link each two of them."""

    def __init__(self) -> None:
        self._absorbed_by: dict[int, int] = {}
        self._sizes: dict[int, int] = {}
        self._links: defaultdict[int, Counter[int]] = defaultdict(Counter)

    def leader_of(self, row: int) -> int:
        while row in self._absorbed_by:
            row = self._absorbed_by[row]
        return row

    def size_of(self, leader: int) -> int:
        return self._sizes.get(leader, 1)

    def link(self, smaller: int, larger: int) -> bool:
        """Count one more pair between two groups, and say whether they now have enough to be joined.

        One pair is not enough for large groups, or a row with little in it would chain strangers together.
        """
        cross_pairs = self.size_of(smaller) * self.size_of(larger)
        needed = min(_SHARE_OF_CROSS_PAIRS * cross_pairs, int(_LINKS_PER_ROW * self.size_of(smaller)))
        if needed <= 1:
            return True
        self._links[smaller][larger] += 1
        self._links[larger][smaller] += 1
        return self._links[smaller][larger] >= needed

    def join(self, smaller: int, larger: int) -> None:
        self._absorbed_by[smaller] = larger
        self._sizes[larger] = self.size_of(larger) + self._sizes.pop(smaller, 1)
        if smaller not in self._links:
            return
        for other, links in self._links.pop(smaller).items():
            del self._links[other][smaller]
            if other != larger:
                self._links[other][larger] += links
                self._links[larger][other] += links


def join_pairs(pairs: Pairs, on_batch: Callable[[], None]) -> Joins:
    """Go through pairs that are sorted surest first, and join their groups wherever enough pairs agree."""
    groups = _Groups()
    steps = []
    for position, (left, right) in enumerate(zip(pairs.left.tolist(), pairs.right.tolist(), strict=True)):
        if position % _PAIRS_BETWEEN_REPORTS == 0:
            on_batch()
        larger = groups.leader_of(left)
        smaller = groups.leader_of(right)
        if smaller == larger:
            continue
        if groups.size_of(smaller) > groups.size_of(larger):
            smaller, larger = larger, smaller
        if groups.link(smaller, larger):
            groups.join(smaller, larger)
            steps.append((position, smaller, larger))
    return Joins(*np.array(steps, np.int64).reshape(-1, 3).T)
