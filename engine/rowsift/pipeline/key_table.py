"""A hash table that takes a whole block of keys at a time.

It is an ordinary table with open addressing: a key's hash names its home slot, and if that is taken it goes to the
next free one. Only the loop is turned inside out. Instead of one key trying slot after slot, all keys try one slot
in a single NumPy operation, and those that are not done try their next slot in the next round.

A slot is 64 bits. The top half is the key's tag, which is the top half of its hash. The bottom half is the number of
its entry, counted from 1 so that an empty slot is 0. The keys themselves are in a Polars frame of entries.

For example, with four slots, adding "a" (home 1), "b" (home 1) and "c" (home 3):

    round 1: "a" and "b" both write slot 1, and "b" is last. "c" writes slot 3.    [ -  b  -  c ]
    round 2: "a" does not find itself in slot 1, and writes slot 2.                [ -  b  a  c ]
"""

import numpy as np
import numpy.typing as npt
import polars as pl

Slots = npt.NDArray[np.uint64]
Positions = npt.NDArray[np.int64]

_EMPTY = 0
_ENTRY_BITS = np.uint64(32)
_ENTRY_MASK = np.uint64(2**32 - 1)
_FEWEST_SLOTS = 1 << 16
_MOST_SLOTS = 1 << 32
# An estimate of the keys still to come is believed up to this many times those that have come.
_MOST_GROWTH = 32
_SLOTS_PER_KEY = 2.5


def _numbered_tags(keys: pl.Series, first_number: int) -> Slots:
    """Each key's tag above its number. They are sorted, so that the slots are visited in order, which is quicker."""
    numbered: Slots = keys.hash().to_numpy() & ~_ENTRY_MASK
    numbered |= np.arange(first_number, first_number + len(keys), dtype=np.uint64)
    numbered.sort()
    return numbered


class KeyTable:
    """Keys, each with a `place`. The hash only points the way: a key is found when the stored one equals it."""

    def __init__(self) -> None:
        self._entries: pl.DataFrame | None = None
        self._slots = np.zeros(_FEWEST_SLOTS, np.uint64)

    def find(self, keys: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Return the positions of the keys that are in the table, in no order, and their places."""
        assert self._entries is not None, "add comes first"
        numbered_tags = _numbered_tags(keys, 0)
        rows = (numbered_tags & _ENTRY_MASK).astype(np.uint32)
        tags = numbered_tags >> _ENTRY_BITS
        positions = self._home_positions(tags)
        found_rows = [rows[:0]]
        found_entries = [rows[:0]]
        while len(rows):
            slots = self._slots[positions]
            keeps_looking = slots != _EMPTY
            same_tag = np.flatnonzero(keeps_looking & (slots >> _ENTRY_BITS == tags))
            if len(same_tag):
                entries = ((slots[same_tag] & _ENTRY_MASK) - np.uint64(1)).astype(np.uint32)
                is_same_key = (self._entries["key"][entries] == keys[rows[same_tag]]).to_numpy()
                found_rows.append(rows[same_tag[is_same_key]])
                found_entries.append(entries[is_same_key])
                keeps_looking[same_tag[is_same_key]] = False
            remaining = np.flatnonzero(keeps_looking)
            rows = rows[remaining]
            tags = tags[remaining]
            positions = self._next_positions(positions[remaining])
        return pl.Series(np.concatenate(found_rows)), self._entries["place"][np.concatenate(found_entries)]

    def add(self, new: pl.DataFrame, share_added: float = 1) -> None:
        """Add the rows of a frame with the columns key and place. None of its keys may be in the table.

        `share_added` estimates what share of all its keys the table then has, so that it seldom has to grow.
        """
        first_entry = 1 if self._entries is None else len(self._entries) + 1
        self._entries = new if self._entries is None else self._entries.vstack(new)
        is_over_half_full = len(self._entries) * 2 > len(self._slots)
        if is_over_half_full:
            growth = 1 / max(share_added, 1 / _MOST_GROWTH)
            self._grow(max(round(len(self._entries) * growth * _SLOTS_PER_KEY), 2 * len(self._slots)))
        self._insert(_numbered_tags(new["key"], first_entry))

    def _grow(self, size: int) -> None:
        used_slots = self._slots[np.flatnonzero(self._slots != _EMPTY)]
        # Unlike np.zeros, this writes to the memory before it is read, which halves the page faults.
        self._slots = np.full(min(size, _MOST_SLOTS), _EMPTY, np.uint64)
        self._insert(used_slots)

    def _insert(self, slots: Slots) -> None:
        positions = self._home_positions(slots >> _ENTRY_BITS)
        while len(slots):
            held = self._slots[positions]
            self._slots[positions] = np.where(held == _EMPTY, slots, held)
            unplaced = np.flatnonzero(self._slots[positions] != slots)
            slots = slots[unplaced]
            positions = self._next_positions(positions[unplaced])

    def _home_positions(self, tags: Slots) -> Positions:
        """Scale the tags, which are below 2**32, to the number of slots."""
        return (tags * np.uint64(len(self._slots)) >> _ENTRY_BITS).view(np.int64)

    def _next_positions(self, positions: Positions) -> Positions:
        return (positions + 1) % len(self._slots)
