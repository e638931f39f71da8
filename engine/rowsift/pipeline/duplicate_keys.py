"""Marking the rows that repeat a key, in a table that is held whole or that streams by."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import polars as pl
from msgspec import Struct

from rowsift.packing import Stored
from rowsift.pipeline.evaluator import Fills
from rowsift.pipeline.findings import LONGEST_QUOTE, Cause, Finding
from rowsift.pipeline.key_winners import (
    REPEATS,
    find_repeats,
    is_first_come,
    may_repeat,
    order_column,
    removes_rows,
    value_column,
)
from rowsift.pipeline.lookups import comparable_key
from rowsift.pipeline.memo import SameFrame
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult, accepted_rows
from rowsift.pipeline.seen_keys import SeenKeys
from rowsift.profile import Key
from rowsift.series import among, any_of, mask_of, only_where, positional, row_numbers
from rowsift.structs import replace

# A row's place is its source and its line in one number.
_LINES_PER_SOURCE = 2**40
_PROBLEMS = {"first": "repeats an earlier row", "last": "repeated by a later row", "none": "shared with another row"}
_VERBS = {"first": "repeats", "last": "comes again on", "none": "is also on"}


class _KnownCandidates(Struct, frozen=True, eq=False):
    values: list[pl.Series]
    """The key's values in each block."""
    ids: pl.Series


class CandidateCache:
    """Remembers which rows of a table in memory share a key, so that an edit need not search all of them again."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, ...], _KnownCandidates] = {}

    def copy(self) -> "CandidateCache":
        other = CandidateCache()
        other._known = dict(self._known)
        return other

    def keep_only(self, keys: Sequence[Key]) -> None:
        self._known = {key.columns: self._known[key.columns] for key in keys}

    def ids(self, key: Key, values: list[pl.Series]) -> pl.Series:
        """Return the ids of the rows whose key occurs twice. After an edit, perhaps a few others too."""
        known = self._known.get(key.columns)
        ids = _ids_after_edit(known, values) if known else None
        if ids is None:
            ids = may_repeat(pl.concat(values)).arg_true()
        self._known[key.columns] = _KnownCandidates(values, ids)
        return ids


def _ids_after_edit(known: _KnownCandidates, values: list[pl.Series]) -> pl.Series | None:
    """Return the candidates if the values of at most one block have changed, and else None."""
    if len(known.values) != len(values):
        return None
    changed = [(old, new) for old, new in zip(known.values, values, strict=True) if old is not new]
    if not changed:
        return known.ids
    old, new = changed[0]
    if len(changed) > 1 or old.dtype != new.dtype or len(old) != len(new):
        return None
    new_keys = new.filter(new.ne_missing(old)).drop_nulls()
    if new_keys.is_empty():
        return known.ids
    return pl.concat([known.ids, among(pl.concat(values), new_keys.unique()).arg_true()]).unique().sort()


class DuplicateKeys:
    """Decides the keys for one pass over the table.

    A table that comes whole is decided at once. One that streams is decided block by block if every key keeps the
    first row. Otherwise the pass goes by what an earlier one found, and says afterwards whether that was right.
    """

    def __init__(self, earlier_repeats: pl.DataFrame | None, cache: CandidateCache, *, collects_fills: bool) -> None:
        self._earlier_repeats = REPEATS.to_frame() if earlier_repeats is None else earlier_repeats
        self._cache = cache
        self._seen: list[SeenKeys] = []
        self._all_candidates: list[pl.DataFrame] = []
        self._fills = _FillCollector() if collects_fills else None

    def mark_whole_table(self, plan: Plan, results: Sequence[BlockResult]) -> list[BlockResult]:
        if not plan.keys:
            return list(results)
        repeats = self._repeats_in_whole_table(plan, results)
        if repeats.is_empty():
            return list(results)
        starts = pl.Series([result.start for result in results], dtype=pl.UInt32)
        edges = pairwise([*repeats["id"].search_sorted(starts), len(repeats)])
        marked = []
        for result, (first, stop) in zip(results, edges, strict=True):
            marked.append(self._mark(plan, result, repeats[first:stop], repeats))
        return marked

    def mark_next_block(self, plan: Plan, result: BlockResult) -> BlockResult:
        if not plan.keys:
            return result
        if all(is_first_come(key) for key in plan.keys):
            repeats = self._first_come_repeats(plan, result)
            return self._mark(plan, result, repeats, repeats)
        self._all_candidates.append(
            _candidates(plan, result, _all_key_values(plan, result), row_numbers(result.height))
        )
        is_here = pl.col("id").is_between(result.start, result.start + result.height, closed="left")
        return self._mark(plan, result, self._earlier_repeats.filter(is_here), self._earlier_repeats)

    def corrected_repeats(self, keys: Sequence[Key]) -> pl.DataFrame | None:
        """After the last block: return the true repeats, if they are not those that this pass went by."""
        if not self._all_candidates:
            return None
        rows = pl.concat(self._all_candidates)
        is_candidate = any_of(len(rows), (may_repeat(rows[value_column(number)]) for number in range(len(keys))))
        repeats = find_repeats(rows.filter(is_candidate), keys)
        return None if repeats.equals(self._earlier_repeats) else repeats

    def fills(self) -> Fills:
        """After the last block: return what the rows that stay take from their duplicates."""
        return self._fills.fills() if self._fills else {}

    def _mark(self, plan: Plan, result: BlockResult, own_repeats: pl.DataFrame, repeats: pl.DataFrame) -> BlockResult:
        if self._fills:
            self._fills.add(plan, result, own_repeats, repeats)
        if own_repeats.is_empty():
            return result
        own_repeats = own_repeats.select("id", "key", "holder")
        mark = partial(_with_repeats, plan, result, own_repeats)
        return result.memo.get("repeats", (result,), (plan.keys, SameFrame(own_repeats)), mark)

    def _repeats_in_whole_table(self, plan: Plan, results: Sequence[BlockResult]) -> pl.DataFrame:
        values_by_block = [_all_key_values(plan, result) for result in results]
        ids_by_key = [
            self._cache.ids(key, [values[number] for values in values_by_block]) for number, key in enumerate(plan.keys)
        ]
        self._cache.keep_only(plan.keys)
        if all(ids.is_empty() for ids in ids_by_key):
            return REPEATS.to_frame()
        candidates = []
        for result, values in zip(results, values_by_block, strict=True):
            gather = partial(_candidates_by_id, plan, result, values, ids_by_key)
            candidates.append(result.memo.get("candidates", (result, *ids_by_key), plan.keys, gather))
        return find_repeats(pl.concat(candidates, rechunk=True), plan.keys)

    def _first_come_repeats(self, plan: Plan, result: BlockResult) -> pl.DataFrame:
        """Return a block's repeats: first of keys from earlier blocks, then among its own rows."""
        if not self._seen:
            self._seen = [SeenKeys() for _ in plan.keys]
        values = _all_key_values(plan, result)
        stays = result.clean
        found = []

        def give_way(number: int, rows: pl.Series) -> None:
            """These rows have lost for one key, so they hold it against no later row."""
            nonlocal stays
            if len(rows):
                is_other_row = ~mask_of(result.height, rows)
                values[number] = only_where(values[number], is_other_row)
                if removes_rows(plan.keys[number]):
                    stays = stays & is_other_row

        for number, seen in enumerate(self._seen):
            rows, holders = seen.find(values[number])
            repeats = pl.DataFrame({"id": rows + result.start, "holder": holders})
            found.append(repeats.select("id", key=pl.lit(number, pl.Int32), holder="holder"))
            give_way(number, rows)

        rows = any_of(result.height, (may_repeat(key_values) for key_values in values)).arg_true()
        if len(rows):
            candidates = _candidates(plan, result, values, rows).with_columns(eligible=stays[rows])
            repeats = find_repeats(candidates, plan.keys)
            found.append(repeats.select("id", "key", "holder"))
            for number in range(len(plan.keys)):
                give_way(number, repeats["id"].filter(repeats["key"] == number) - result.start)

        for seen, key_values in zip(self._seen, values, strict=True):
            holds_key = stays & key_values.is_not_null()
            seen.add(key_values.filter(holds_key), _places(result).filter(holds_key), result.block.fraction_read)
        return pl.concat(found).sort("id")


def _cause(key: Key) -> Cause:
    problem = _PROBLEMS[key.keep]
    if key.order_by and key.keep != "none":
        problem = f"repeats the row that comes {key.keep} by {key.order_by}"
    return Cause(", ".join(key.columns), "unique", key.on_fail, problem, key.columns)


def _all_key_values(plan: Plan, result: BlockResult) -> list[pl.Series]:
    return [_key_values(plan, key, result) for key in plan.keys]


def _key_values(plan: Plan, key: Key, result: BlockResult) -> pl.Series:
    """Return one comparable value for each row, null where it has no key or is excused from it."""
    columns = [result.columns[plan.positions[name]].cells for name in key.columns]
    cause = _cause(key)

    def compute() -> pl.Series:
        values = only_where(comparable_key([cells.values for cells in columns]), ~result.block.is_broken)
        is_accepted = accepted_rows(cause, result.placed, result.columns)
        if is_accepted is not None:
            values = only_where(values, ~is_accepted)
        return values.alias("")

    inputs = (*columns, result.placed.edited.accepted.get(cause.waiver), result.block.broken)
    return result.memo.get(("key", key.columns), inputs, None, compute)


def _places(result: BlockResult) -> pl.Series:
    lines = result.block.lines
    if len(result.placed.sources) > 1:
        return lines + (result.placed.part_numbers.cast(pl.Int64) + result.source) * _LINES_PER_SOURCE
    return lines + result.source * _LINES_PER_SOURCE if result.source else lines


def _candidates(plan: Plan, result: BlockResult, values: Sequence[pl.Series], rows: pl.Series) -> pl.DataFrame:
    """Return some rows of a block in the form that `find_repeats` takes."""
    columns = {"place": _places(result), "eligible": result.clean}
    for number, key in enumerate(plan.keys):
        columns[value_column(number)] = values[number]
        if key.order_by:
            columns[order_column(number)] = result.columns[plan.positions[key.order_by]].cells.values
    return pl.DataFrame({"id": rows + result.start, **{name: cells[rows] for name, cells in columns.items()}})


def _candidates_by_id(
    plan: Plan, result: BlockResult, values: Sequence[pl.Series], ids_by_key: Sequence[pl.Series]
) -> pl.DataFrame:
    limits = pl.Series([result.start, result.start + result.height], dtype=pl.UInt32)
    rows_by_key = []
    for ids in ids_by_key:
        first, stop = ids.search_sorted(limits)
        rows_by_key.append(ids.slice(first, stop - first) - result.start)
    rows = rows_by_key[0] if len(rows_by_key) == 1 else pl.concat(rows_by_key).unique().sort()
    return _candidates(plan, result, values, rows)


def _with_repeats(plan: Plan, result: BlockResult, repeats: pl.DataFrame) -> BlockResult:
    """Return the result with a finding for each key. `repeats` are those of this block, ordered by id."""
    columns = list(result.columns)
    findings = list(result.all_findings)
    for number, key in enumerate(plan.keys):
        its_repeats = repeats if len(plan.keys) == 1 else repeats.filter(repeats["key"] == number)
        if its_repeats.is_empty():
            continue
        rows = its_repeats["id"] - result.start
        mask = mask_of(result.height, rows)
        texts = [columns[plan.positions[name]].tidied.stored_text for name in key.columns]
        describe = partial(_describe, plan, key, texts, rows, its_repeats["holder"])
        findings.append(Finding(_cause(key), mask, describe, texts[0] if len(texts) == 1 else None))
        if key.on_fail == "null":
            position = plan.positions[key.columns[0]]
            columns[position] = columns[position].emptied(mask)
    return replace(result, columns=tuple(columns), all_findings=tuple(findings))


def _describe(
    plan: Plan, key: Key, texts: list[Stored], losers: pl.Series, holders: pl.Series, rows: pl.Series, opening: str
) -> pl.Series:
    holder = pl.lit(holders[losers.search_sorted(rows)])
    verb = _VERBS["none" if key.order_by else key.keep]
    values = pl.concat_str(pl.all().str.head(LONGEST_QUOTE), separator='", "')
    words = [f'{opening}"' + values + f'" {verb} line ', holder % _LINES_PER_SOURCE]
    if len(plan.headers) > 1:
        paths = {number: header.source for number, header in enumerate(plan.headers)}
        words.append(" of " + (holder // _LINES_PER_SOURCE).replace_strict(paths))
    return positional(text[rows] for text in texts).select(pl.concat_str(words)).to_series()


class _FillCollector:
    """Gathers, for the keys with `fill`, what each row that stays lacks and what its duplicates have."""

    def __init__(self) -> None:
        self._gaps: dict[str, list[pl.Series]] = {}
        self._offers: dict[str, list[pl.DataFrame]] = {}

    def add(self, plan: Plan, result: BlockResult, own_repeats: pl.DataFrame, all_repeats: pl.DataFrame) -> None:
        is_filling_key = pl.col("key").is_in([number for number, key in enumerate(plan.keys) if key.fill])
        is_here = pl.col("holder_id").is_between(result.start, result.start + result.height, closed="left")
        holder_ids = all_repeats.filter(is_filling_key & is_here)["holder_id"].unique()
        donors = own_repeats.filter(is_filling_key)
        donors = donors.filter(result.clean[donors["id"] - result.start])
        if holder_ids.is_empty() and donors.is_empty():
            return
        for column in result.columns:
            # A computed column follows from those that are filled.
            if column.plan.is_computed:
                continue
            name = column.plan.name
            is_empty = column.tidied.values[holder_ids - result.start].is_null()
            self._gaps.setdefault(name, []).append(holder_ids.filter(is_empty))
            rows = donors["id"] - result.start
            offers = donors.select(
                "holder_id", "distance", value=column.cells.values[rows], text=column.cells.text_at(rows)
            )
            self._offers.setdefault(name, []).append(offers.drop_nulls("value"))

    def fills(self) -> Fills:
        fills = {}
        for name, offers in self._offers.items():
            is_wanted = pl.col("holder_id").is_in(pl.concat(self._gaps[name]).implode())
            wanted = pl.concat(offers).filter(is_wanted).sort("holder_id", "distance", maintain_order=True)
            nearest = wanted.filter(pl.col("holder_id").is_first_distinct())
            if len(nearest):
                fills[name] = nearest.select("value", "text", id="holder_id")
        return fills
