"""NumPy types and helpers that the search for duplicates shares."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]


class Pairs(Struct, frozen=True, eq=False):
    """Pairs of rows, or of values: `left[i]` goes with `right[i]`."""

    left: Ints
    right: Ints

    def __len__(self) -> int:
        return len(self.left)

    def take(self, which: Ints | Mask | slice) -> "Pairs":
        return Pairs(self.left[which], self.right[which])


def spread_out(lengths: Ints) -> tuple[Ints, Ints]:
    """For lists of these lengths laid end to end, each item's list and its place in that list.

    Lengths 2, 0, 3 give the lists 0 0 2 2 2 and the places 0 1 0 1 2.
    """
    owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    starts = (np.cumsum(lengths) - lengths).astype(np.int32)
    return owners, np.arange(len(owners), dtype=np.int32) - np.repeat(starts, lengths)


def run_starts(ordered: Ints) -> Ints:
    """Where each run of equal numbers starts: 5 5 7 9 9 gives 0 2 3."""
    is_start = np.ones(len(ordered), bool)
    is_start[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(is_start)


def places_in_runs(ordered: Ints) -> Ints:
    """Each number's place among the equal ones around it: 5 5 7 9 9 gives 0 1 0 0 1."""
    lengths = np.diff(run_starts(ordered), append=len(ordered))
    return spread_out(lengths)[1]
