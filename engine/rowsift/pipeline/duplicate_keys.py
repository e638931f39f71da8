"""Repeated keys in a table that is held in memory."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import polars as pl

from rowsift.pipeline.plan import Plan
from rowsift.pipeline.repeats import candidates, key_values, repeated, resolve, with_repeats
from rowsift.pipeline.rows import BlockResult
from rowsift.profile import Key
from rowsift.series import among


class DuplicateKeys:
    """Resolves the keys of a whole table, looking again only at the rows whose key occurs twice."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, ...], tuple[list[pl.Series], pl.Series]] = {}

    def copy(self) -> "DuplicateKeys":
        other = DuplicateKeys()
        other._known = dict(self._known)
        return other

    def apply(self, plan: Plan, parts: Sequence[BlockResult]) -> list[BlockResult]:
        values = [[key_values(plan, key, sifted) for sifted in parts] for key in plan.keys]
        ids = [self._contested(key, blocks) for key, blocks in zip(plan.keys, values, strict=True)]
        self._known = {key.columns: self._known[key.columns] for key in plan.keys}
        if not any(map(len, ids)):
            return list(parts)

        def gather(sifted: BlockResult, keys: tuple[pl.Series, ...]) -> pl.DataFrame:
            start, height = sifted.part.start, sifted.part.height
            rows = [_between(one, start, start + height) - start for one in ids]
            return candidates(sifted, keys, rows[0] if len(rows) == 1 else pl.concat(rows).unique().sort())

        rows = [
            sifted.part.memo.get("candidates", (sifted, *ids), None, partial(gather, sifted, keys))
            for sifted, keys in zip(parts, zip(*values, strict=True), strict=True)
        ]
        repeats = resolve(pl.concat(rows, rechunk=True), plan.keys)
        starts = pl.Series([sifted.part.start for sifted in parts], dtype=pl.UInt32)
        edges = pairwise([*repeats["id"].search_sorted(starts), len(repeats)])
        return [_marked(plan, sifted, repeats[first:last]) for sifted, (first, last) in zip(parts, edges, strict=True)]

    def _contested(self, key: Key, blocks: list[pl.Series]) -> pl.Series:
        """The ids of rows whose key occurs twice. After an edit, perhaps a few others too."""
        before, ids = self._known.get(key.columns, ([], pl.Series(dtype=pl.UInt32)))
        changed = [(old, new) for old, new in zip(before, blocks, strict=False) if old is not new]
        if len(before) != len(blocks) or len(changed) > 1 or any(old.dtype != new.dtype for old, new in changed):
            ids = repeated(pl.concat(blocks)).arg_true()
        elif changed:
            [(old, new)] = changed
            if len(fresh := new.filter(new.ne_missing(old)).drop_nulls()):
                ids = pl.concat([ids, among(pl.concat(blocks), fresh.unique()).arg_true()]).unique().sort()
        self._known[key.columns] = blocks, ids
        return ids


def _marked(plan: Plan, sifted: BlockResult, repeats: pl.DataFrame) -> BlockResult:
    settings = plan.keys, _Same(repeats)
    return sifted.part.memo.get("repeats", (sifted,), settings, partial(with_repeats, plan, sifted, repeats))


def _between(ids: pl.Series, start: int, stop: int) -> pl.Series:
    first, last = ids.search_sorted(pl.Series([start, stop], dtype=pl.UInt32))
    return ids.slice(first, last - first)


class _Same:
    """A frame that compares by its contents."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self.frame.equals(other.frame)
