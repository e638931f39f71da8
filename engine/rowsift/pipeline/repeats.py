"""Which rows repeat a key. A row that is rejected anyway never keeps another row out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from rowsift.pipeline.findings import Cause, Finding
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.profile import Key
from rowsift.series import among, filled, mask_of, only_where, positional

# A row's source and line in one number.
_LINES_PER_SOURCE = 2**40
# `key` is a position among the plan's keys, and `holder` the place of the row that has the same one.
REPEATS = pl.Schema({"id": pl.UInt32, "key": pl.Int32, "holder": pl.Int64})


def _cause(key: Key) -> Cause:
    problem = {"first": "repeats an earlier row", "last": "repeated by a later row", "none": "shared with another row"}
    return Cause(", ".join(key.columns), "unique", key.on_fail, problem[key.keep], key.columns)


def removes(key: Key) -> bool:
    return key.on_fail in ("reject", "drop")


def key_values(plan: Plan, key: Key, sifted: BlockResult) -> pl.Series:
    """One comparable value for each row, null where it has no key or is excused from it."""
    columns = [sifted.columns[plan.positions[name]].cells for name in key.columns]
    block, waived = sifted.part.edited.block, sifted.part.edited.waived.get(_cause(key).waiver)

    def compute() -> pl.Series:
        values = columns[0].values.to_physical()
        if len(columns) > 1 or values.dtype == pl.Boolean:
            parts = positional(cells.values.to_physical() for cells in columns)
            text = pl.all().cast(pl.String)
            values = parts.select(pl.concat_str(text.str.len_bytes(), text, separator=" ")).to_series()
        values = only_where(values, ~block.is_broken)
        return (values if waived is None else only_where(values, ~waived)).alias("")

    return sifted.part.memo.get(("key", key.columns), (*columns, waived, block.broken), None, compute)


def places(sifted: BlockResult) -> pl.Series:
    lines = sifted.part.edited.block.lines
    return lines + sifted.part.source * _LINES_PER_SOURCE if sifted.part.source else lines


def candidates(sifted: BlockResult, keys: Sequence[pl.Series], rows: pl.Series) -> pl.DataFrame:
    """The given rows of a block, in the form that `resolve` takes."""
    columns = {"place": places(sifted), "eligible": sifted.clean, **{str(at): key for at, key in enumerate(keys)}}
    return pl.DataFrame({"id": rows + sifted.part.start, **{name: one[rows] for name, one in columns.items()}})


def repeated(values: pl.Series) -> pl.Series:
    """Whether each value, nulls aside, may occur more than once."""
    if values.dtype.is_integer():
        # Only a key at or below the running maximum can be a repeat, and ids mostly rise.
        present = values.drop_nulls()
        suspects = present.tail(-1).filter(present.tail(-1) <= present.cum_max().head(-1))
        if len(suspects) * 4 <= len(values):
            if suspects.is_empty():
                return filled(len(values), False)
            rows = among(values, suspects.unique()).arg_true()
            return mask_of(len(values), rows.filter(values[rows].is_duplicated()))
    # Numbers are quicker to compare than text, and rows whose hashes merely collide are cleared by `resolve`.
    numbers = only_where(values.hash(), values.is_not_null()) if values.dtype == pl.String else values
    ordered = numbers.drop_nulls().sort()
    return among(numbers, ordered.tail(-1).filter(ordered.tail(-1) == ordered.head(-1)).unique())


def resolve(rows: pl.DataFrame, keys: Sequence[Key]) -> pl.DataFrame:
    """The REPEATS among candidates. Both are in the order of their ids."""
    streaming = [str(at) for at, key in enumerate(keys) if removes(key) and key.keep == "first"]
    found = [REPEATS.to_frame()]
    if streaming and len(keys) > 1:
        rows = rows.with_columns(eligible=_greedy_winners(rows, streaming))
    # Keys that only warn go last, so that they point to rows that stay.
    for at, key in sorted(enumerate(keys), key=lambda pair: (not removes(pair[1]), pair[1].keep != "first")):
        losers = _losers(rows, str(at), key.keep)
        found.append(losers.select("id", key=pl.lit(at, pl.Int32), holder="holder"))
        if removes(key) and key.keep != "first":
            rows = rows.with_columns(eligible=pl.col("eligible") & ~pl.col("id").is_in(losers["id"].implode()))
    return found[1] if len(keys) == 1 else pl.concat(found).sort("id", "key")


def _greedy_winners(rows: pl.DataFrame, keys: list[str]) -> pl.Series:
    """Going down the eligible rows, those none of whose keys an earlier winner has."""
    open_rows = rows.with_row_index().filter("eligible")
    is_first = pl.all_horizontal(pl.col(key).is_first_distinct() | pl.col(key).is_null() for key in keys)
    firsts = open_rows.filter(is_first)
    winners = mask_of(len(rows), firsts["index"])
    if len(keys) == 1:
        return winners
    # Left over are rows that share a key only with losers. They are rare, and each depends on the one before.
    beaten = pl.any_horizontal(pl.col(key).is_in(firsts[key].implode()).fill_null(False) for key in keys)
    taken: set[tuple[int, object]] = set()
    late = []
    for index, *values in open_rows.filter(~is_first & ~beaten).select("index", *keys).iter_rows():
        its_keys = {(at, value) for at, value in enumerate(values) if value is not None}
        if not its_keys & taken:
            taken |= its_keys
            late.append(index)
    return winners | mask_of(len(rows), pl.Series(late, dtype=pl.UInt32))


def _losers(rows: pl.DataFrame, key: str, keep: str) -> pl.DataFrame:
    """The id of each row that must give way, in order, and the place of the row that it gives way to."""
    position = pl.int_range(pl.len(), dtype=pl.UInt32)
    eligible = pl.when(pl.col("eligible") & pl.col(key).is_not_null()).then(position)
    rows = rows.with_columns(position=position, candidate=eligible)
    position, candidate = pl.col("position"), pl.col("candidate")
    ends = {"first": candidate.min().over(key), "last": candidate.max().over(key)}
    beaten = {"first": position > pl.col("first"), "last": position < pl.col("last")}
    sides = list(ends) if keep == "none" else [keep]
    holder = pl.coalesce(pl.when(beaten[side]).then(side) for side in sides)
    losers = rows.select("id", "position", **{side: ends[side] for side in sides}).select("id", at=holder).drop_nulls()
    return losers.select("id", holder=rows["place"][losers["at"]])


def with_repeats(plan: Plan, sifted: BlockResult, repeats: pl.DataFrame) -> BlockResult:
    """`repeats` are those of this block, ordered by id."""
    if repeats.is_empty():
        return sifted
    columns, findings = list(sifted.columns), list(sifted.found)
    sources = {number: header.source for number, header in enumerate(plan.headers)}
    for at, key in enumerate(plan.keys):
        ours = repeats if len(plan.keys) == 1 else repeats.filter(repeats["key"] == at)
        if ours.is_empty():
            continue
        rows = ours["id"] - sifted.part.start
        mask = mask_of(sifted.part.height, rows)
        texts = [columns[plan.positions[name]].scanned.text for name in key.columns]
        describe = partial(_describe, key, texts, rows, ours["holder"], sources)
        findings.append(Finding(_cause(key), mask, describe, texts[0] if len(texts) == 1 else None))
        if key.on_fail == "null":
            position = plan.positions[key.columns[0]]
            columns[position] = columns[position].emptied(mask)
    return replace(sifted, columns=tuple(columns), found=tuple(findings))


def _describe(
    key: Key,
    texts: list[pl.Series],
    losers: pl.Series,
    holders: pl.Series,
    sources: Mapping[int, str],
    rows: pl.Series,
    opening: str,
) -> pl.Series:
    frame = positional(text[rows] for text in texts)
    holder = pl.lit(holders[losers.search_sorted(rows)])
    verb = {"first": "repeats", "last": "comes again on", "none": "is also on"}[key.keep]
    words = [
        f'{opening}"' + pl.concat_str(pl.all().str.head(80), separator='", "') + f'" {verb} line ',
        holder % _LINES_PER_SOURCE,
    ]
    if len(sources) > 1:
        words.append(" of " + (holder // _LINES_PER_SOURCE).replace_strict(sources))
    return frame.select(pl.concat_str(words)).to_series()
