"""A hash table that takes a whole block of keys at a time."""

import numpy as np
import numpy.typing as npt
import polars as pl

_EMPTY = 0
_ENTRY_BITS = np.uint64(32)
_ENTRY_MASK = np.uint64(2**32 - 1)


class KeyTable:
    """Open addressing. A slot holds the top half of a key's hash and its entry's number, counted from 1.

    The hash only points the way: a key is found when the stored one equals it.
    """

    def __init__(self) -> None:
        self._entries: pl.DataFrame | None = None
        self._bits = 16
        self._slots = np.zeros(1 << self._bits, np.uint64)

    def find(self, keys: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The positions of the keys that are in the table, and their places."""
        assert self._entries is not None
        tags = keys.hash().to_numpy() >> _ENTRY_BITS
        rows, at = np.arange(len(keys), dtype=np.uint32), self._home(tags)
        found, entries = [rows[:0]], [rows[:0]]
        while len(rows):
            slots = self._slots[at]
            going_on = slots != _EMPTY
            alike = np.flatnonzero(going_on & (slots >> _ENTRY_BITS == tags))
            if len(alike):
                numbers = ((slots[alike] & _ENTRY_MASK) - np.uint64(1)).astype(np.uint32)
                same = (self._entries["key"][numbers] == keys[rows[alike]]).to_numpy()
                found.append(rows[alike[same]])
                entries.append(numbers[same])
                going_on[alike[same]] = False
            left = np.flatnonzero(going_on)
            rows, tags, at = rows[left], tags[left], self._next(at[left])
        return pl.Series(np.concatenate(found)), self._entries["place"][np.concatenate(entries)]

    def add(self, new: pl.DataFrame) -> None:
        """`new` has the columns key and place, and no key that is in the table."""
        if new["key"].dtype == pl.String:
            # A view into a block's text would keep the whole block in memory.
            new = new.with_columns(pl.col("key") + "")
        first = 1 if self._entries is None else len(self._entries) + 1
        self._entries = new if self._entries is None else self._entries.vstack(new)
        if len(self._entries) * 2 > len(self._slots):
            old = self._slots[self._slots != _EMPTY]
            self._bits = min((len(self._entries) * 4).bit_length(), 32)
            self._slots = np.zeros(1 << self._bits, np.uint64)
            self._insert(old)
        numbers = np.arange(first, first + len(new), dtype=np.uint64)
        self._insert(new["key"].hash().to_numpy() & ~_ENTRY_MASK | numbers)

    def _insert(self, slots: npt.NDArray[np.uint64]) -> None:
        at = self._home(slots >> _ENTRY_BITS)
        while len(slots):
            held = self._slots[at]
            self._slots[at] = np.where(held == _EMPTY, slots, held)
            left = np.flatnonzero(self._slots[at] != slots)
            slots, at = slots[left], self._next(at[left])

    def _home(self, tags: npt.NDArray[np.uint64]) -> npt.NDArray[np.int64]:
        return (tags >> np.uint64(32 - self._bits)).astype(np.int64)

    def _next(self, at: npt.NDArray[np.int64]) -> npt.NDArray[np.int64]:
        return (at + 1) & (len(self._slots) - 1)
