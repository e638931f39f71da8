"""Remembering the keys of the rows that have streamed by."""

from typing import TYPE_CHECKING

import polars as pl

from rowsift.series import filled

if TYPE_CHECKING:
    from rowsift.pipeline.key_table import KeyTable

# So many keys show whether they come in order. Sorting fewer costs less than importing NumPy for the hash table.
_KEYS_THAT_SHOW_ORDER = 1000


class SeenKeys:
    """The keys of the rows kept so far, each with its row's place.

    Most keys are ids, which rise. Those are kept as a sorted list, and a key above all earlier ones is known to be
    new with no search at all. Only the others go into a hash table.
    """

    def __init__(self) -> None:
        self._rising: pl.DataFrame | None = None
        self._others: KeyTable | None = None
        self._highest = pl.Series()
        self._is_shuffled = False

    def find(self, keys: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Return the positions of the keys that were seen, and the places where."""
        rows = [pl.Series(dtype=pl.UInt32)]
        places = [pl.Series(dtype=pl.Int64)]
        suspects = self._rows_that_may_repeat(keys)
        if self._rising is not None and len(suspects):
            known = self._rising["key"]
            sought = keys[suspects]
            positions = known.search_sorted(sought).clip(upper_bound=len(known) - 1)
            is_known = known[positions] == sought
            rows.append(suspects.filter(is_known))
            places.append(self._rising["place"][positions.filter(is_known)])
        if self._others is not None and len(suspects):
            positions, found_places = self._others.find(keys if len(suspects) == len(keys) else keys[suspects])
            rows.append(suspects[positions])
            places.append(found_places)
        return pl.concat(rows), pl.concat(places)

    def _rows_that_may_repeat(self, keys: pl.Series) -> pl.Series:
        if self._is_shuffled:
            return keys.is_not_null().arg_true()
        if self._highest.is_empty():
            return pl.Series(dtype=pl.UInt32)
        return (keys <= self._highest).arg_true()

    def add(self, keys: pl.Series, places: pl.Series, fraction_read: float) -> None:
        """Remember keys, of which none is null, repeats, or was seen. `fraction_read` hints how many will follow."""
        if keys.is_empty():
            return
        new = pl.DataFrame({"key": keys, "place": places})
        rises = self._rising_keys(keys)
        if not rises.all():
            from rowsift.pipeline.key_table import KeyTable

            if self._others is None:
                self._others = KeyTable()
            self._others.add(new.filter(~rises) if rises.any() else new, fraction_read)
        if rises.any():
            new = new.filter(rises)
            if not new["key"].is_sorted():
                new = new.sort("key")
            self._rising = new if self._rising is None else self._rising.vstack(new)
            self._highest = new["key"].tail(1)

    def _rising_keys(self, keys: pl.Series) -> pl.Series:
        """Return a mask of the keys that go into the sorted list."""
        top = keys.head(_KEYS_THAT_SHOW_ORDER)
        falls = (top.tail(-1) < top.head(-1)).sum()
        if len(top) == _KEYS_THAT_SHOW_ORDER and falls * 4 > len(top):
            # Keys in no order are all hashed, since the few that rise would each need a sort.
            self._is_shuffled = True
        if self._is_shuffled:
            return filled(len(keys), False)
        if self._highest.is_empty():
            return filled(len(keys), True)
        return keys > self._highest
