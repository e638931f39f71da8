"""Repeated keys in a table that streams by."""

from typing import TYPE_CHECKING

import polars as pl

from rowsift.pipeline.plan import Plan
from rowsift.pipeline.repeats import REPEATS, candidates, key_values, places, removes, repeated, resolve, with_repeats
from rowsift.pipeline.rows import BlockResult
from rowsift.series import any_of, filled, mask_of, only_where, row_numbers

if TYPE_CHECKING:
    from rowsift.pipeline.key_table import KeyTable

# Sorting so few costs less than importing NumPy for the hash table.
_FEW_KEYS = 999


class SeenKeys:
    """The keys of the rows kept so far, each with its row's place. Rising keys, as ids are, need no hashing."""

    def __init__(self) -> None:
        self._rising: pl.DataFrame | None = None
        self._others: KeyTable | None = None
        self._highest = pl.Series()
        self._is_shuffled = False

    def holders(self, keys: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The positions of the keys that were seen, and the places where."""
        rows, holders = [pl.Series(dtype=pl.UInt32)], [pl.Series(dtype=pl.Int64)]
        if self._is_shuffled:
            suspects = keys.is_not_null().arg_true()
        else:
            suspects = (keys <= self._highest).arg_true() if len(self._highest) else rows[0]
        if self._rising is not None and len(suspects):
            known, sought = self._rising["key"], keys[suspects]
            at = known.search_sorted(sought).clip(upper_bound=len(known) - 1)
            hit = known[at] == sought
            rows.append(suspects.filter(hit))
            holders.append(self._rising["place"][at.filter(hit)])
        if self._others is not None and len(suspects):
            positions, found = self._others.find(keys[suspects])
            rows.append(suspects[positions])
            holders.append(found)
        return pl.concat(rows), pl.concat(holders)

    def add(self, keys: pl.Series, places: pl.Series) -> None:
        """None of `keys` is null, repeats, or was seen."""
        if keys.is_empty():
            return
        new, top = pl.DataFrame({"key": keys, "place": places}), keys.head(1000)
        # Keys in no order are all hashed, since the few that rise would each need a sort.
        self._is_shuffled |= (top.tail(-1) < top.head(-1)).sum() * 4 > len(top) > _FEW_KEYS
        is_all_alike = self._is_shuffled or self._highest.is_empty()
        rises = filled(len(keys), not self._is_shuffled) if is_all_alike else keys > self._highest
        if not rises.all():
            from rowsift.pipeline.key_table import KeyTable

            self._others = self._others or KeyTable()
            self._others.add(new.filter(~rises))
        if rises.any():
            new = new.filter(rises)
            new = new if new["key"].is_sorted() else new.sort("key")
            self._rising = new if self._rising is None else self._rising.vstack(new)
            self._highest = new["key"].tail(1)


class StreamedKeys:
    """Keys that keep the first row are decided as the blocks come. The others need a second pass."""

    def __init__(self, plan: Plan, decided: pl.DataFrame | None) -> None:
        """`decided` are the repeats that an earlier pass found."""
        self._keys = plan.keys
        self._decided = REPEATS.to_frame() if decided is None else decided
        self._needs_all = any(key.keep != "first" for key in plan.keys)
        self._seen = [SeenKeys() for _ in plan.keys]
        self._all: list[pl.DataFrame] = []

    def apply(self, plan: Plan, sifted: BlockResult) -> BlockResult:
        if not self._keys:
            return sifted
        values = [key_values(plan, key, sifted) for key in self._keys]
        if not self._needs_all:
            return with_repeats(plan, sifted, self._first_come(sifted, values).sort("id"))
        start, height = sifted.part.start, sifted.part.height
        self._all.append(candidates(sifted, values, row_numbers(height)))
        is_here = pl.col("id").is_between(start, start + height, closed="left")
        return with_repeats(plan, sifted, self._decided.filter(is_here))

    def overruled(self) -> pl.DataFrame | None:
        """After the last block: the true repeats, if they are not those that this pass went by."""
        if not self._all:
            return None
        rows = pl.concat(self._all)
        contested = any_of(len(rows), (repeated(rows[str(at)]) for at in range(len(self._keys))))
        repeats = resolve(rows.filter(contested), self._keys)
        return None if repeats.equals(self._decided) else repeats

    def _first_come(self, sifted: BlockResult, values: list[pl.Series]) -> pl.DataFrame:
        """The block's repeats: first of keys from earlier blocks, then among its own rows. The rest are remembered."""
        start, height = sifted.part.start, sifted.part.height
        found, fresh, staying = [], [], sifted.clean
        for at, (key, seen, keys) in enumerate(zip(self._keys, self._seen, values, strict=True)):
            rows, holders = seen.holders(keys)
            key_number = pl.repeat(at, len(rows), dtype=pl.Int32, eager=True)
            found.append(pl.DataFrame({"id": rows + start, "key": key_number, "holder": holders}))
            is_new = ~mask_of(height, rows)
            fresh.append(only_where(keys, is_new))
            staying = staying & is_new if removes(key) else staying
        contested = any_of(height, map(repeated, fresh)).arg_true()
        if len(contested):
            within = resolve(candidates(sifted, fresh, contested).with_columns(eligible=staying[contested]), self._keys)
            found.append(within)
            for at, key in enumerate(self._keys):
                keeps = ~mask_of(height, within["id"].filter(within["key"] == at) - start)
                fresh[at] = only_where(fresh[at], keeps)
                staying = staying & keeps if removes(key) else staying
        for seen, keys in zip(self._seen, fresh, strict=True):
            holds = staying & keys.is_not_null()
            seen.add(keys.filter(holds), places(sifted).filter(holds))
        return pl.concat(found)
