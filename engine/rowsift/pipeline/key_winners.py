"""Which of the rows that share a key stays. A row that is rejected anyway never keeps another row out.

Candidates are the rows whose key may occur twice, as a frame in the order of their `id`. Each has its `place`, whether
it is `eligible` to stay, and for each of the plan's keys its value and what it is ordered by.
"""

from collections.abc import Sequence

import polars as pl

from rowsift.profile import Key
from rowsift.series import among, filled, mask_of, only_where

# Each row that gives way. `key` is a position among the plan's keys, and the holder is the row that it gives way to.
# `distance` says how far apart they are in the key's order. The last two are known only within one batch of blocks.
REPEATS = pl.Schema(
    {"id": pl.UInt32, "key": pl.Int32, "holder": pl.Int64, "holder_id": pl.UInt32, "distance": pl.Int64}
)
_ROWS_WORTH_NUMPY = 50_000


def value_column(key_number: int) -> str:
    return f"value {key_number}"


def order_column(key_number: int) -> str:
    return f"order {key_number}"


def removes_rows(key: Key) -> bool:
    return key.on_fail in ("reject", "drop")


def is_first_come(key: Key) -> bool:
    """Whether a row's fate is known as soon as it is read."""
    return key.keep == "first" and not key.order_by and not key.fill


def may_repeat(values: pl.Series) -> pl.Series:
    """Return a mask that has every value, nulls aside, that occurs more than once. It may have a few others."""
    if values.dtype.is_integer():
        # Only a key at or below the running maximum can be a repeat, and ids mostly rise.
        present = values.drop_nulls()
        later = present.tail(-1)
        suspects = later.filter(later <= present.cum_max().head(-1))
        if suspects.is_empty():
            return filled(len(values), False)
        if len(suspects) * 4 <= len(values):
            rows = among(values, suspects.unique()).arg_true()
            return mask_of(len(values), rows.filter(values[rows].is_duplicated()))
    # Hashes are quicker to sort than text. Rows whose hashes merely collide are cleared by `find_repeats`.
    numbers = only_where(values.hash(), values.is_not_null()) if values.dtype == pl.String else values
    ordered = _in_order(numbers.drop_nulls())
    later = ordered.tail(-1)
    return among(numbers, later.filter(later == ordered.head(-1)).unique())


def _in_order(numbers: pl.Series) -> pl.Series:
    if len(numbers) < _ROWS_WORTH_NUMPY or numbers.dtype not in (pl.UInt64, pl.Int64):
        return numbers.sort()
    import numpy as np

    # NumPy sorts three times as fast.
    return pl.Series(np.sort(numbers.to_numpy()))


def find_repeats(candidates: pl.DataFrame, keys: Sequence[Key]) -> pl.DataFrame:
    """Return the REPEATS among the candidates, in the order of their ids."""
    first_come = [value_column(number) for number, key in enumerate(keys) if removes_rows(key) and is_first_come(key)]
    if first_come and len(keys) > 1:
        candidates = candidates.with_columns(eligible=_first_come_winners(candidates, first_come))

    # Keys that only warn go last, so that they point to rows that stay.
    in_turn = sorted(
        range(len(keys)), key=lambda number: (not removes_rows(keys[number]), not is_first_come(keys[number]))
    )
    repeats = []
    for number in in_turn:
        key = keys[number]
        losers = _losers(candidates, number, key)
        repeats.append(losers.with_columns(key=pl.lit(number, pl.Int32)).select(*REPEATS))
        if removes_rows(key) and not is_first_come(key):
            has_lost = pl.col("id").is_in(losers["id"].implode())
            candidates = candidates.with_columns(eligible=pl.col("eligible") & ~has_lost)
    return repeats[0] if len(keys) == 1 else pl.concat(repeats).sort("id", "key")


def _first_come_winners(candidates: pl.DataFrame, columns: list[str]) -> pl.Series:
    """Going down the eligible rows, return a mask of those none of whose keys an earlier winner has."""
    eligible = candidates.with_row_index().filter("eligible")
    is_first = pl.all_horizontal(pl.col(name).is_first_distinct() | pl.col(name).is_null() for name in columns)
    firsts = eligible.filter(is_first)
    winners = mask_of(len(candidates), firsts["index"])
    if len(columns) == 1:
        return winners

    # Left over are rows that share a key only with losers. They are rare, and each depends on the one before.
    is_beaten = pl.any_horizontal(pl.col(name).is_in(firsts[name].implode()).fill_null(False) for name in columns)
    taken: set[tuple[int, object]] = set()
    late_winners = []
    for index, *values in eligible.filter(~is_first & ~is_beaten).select("index", *columns).iter_rows():
        its_keys = {(number, value) for number, value in enumerate(values) if value is not None}
        if taken.isdisjoint(its_keys):
            taken |= its_keys
            late_winners.append(index)
    return winners | mask_of(len(candidates), pl.Series(late_winners, dtype=pl.UInt32))


def _losers(candidates: pl.DataFrame, key_number: int, key: Key) -> pl.DataFrame:
    """Return each row that must give way for one key, in the order of their ids."""
    if key.order_by:
        # A row with nothing to order it by is the last choice, whichever end is kept.
        candidates = candidates.sort(order_column(key_number), nulls_last=key.keep != "last", maintain_order=True)
    value = value_column(key_number)
    position = pl.int_range(pl.len(), dtype=pl.UInt32)
    may_stay = pl.col("eligible") & pl.col(value).is_not_null()
    ranked = candidates.select("id", value, position=position, contender=pl.when(may_stay).then(position))

    # Each is made a column, since Polars would group the rows again wherever the expression stood.
    holders = []
    if key.keep != "last":
        ranked = ranked.with_columns(first=pl.col("contender").min().over(value))
        holders.append(pl.when(pl.col("position") > pl.col("first")).then("first"))
    if key.keep != "first":
        ranked = ranked.with_columns(last=pl.col("contender").max().over(value))
        holders.append(pl.when(pl.col("position") < pl.col("last")).then("last"))
    losers = ranked.select("id", "position", holder_position=pl.coalesce(holders)).drop_nulls()
    losers = losers.select(
        "id",
        holder=candidates["place"][losers["holder_position"]],
        holder_id=candidates["id"][losers["holder_position"]],
        distance=(pl.col("position").cast(pl.Int64) - pl.col("holder_position")).abs(),
    )
    return losers.sort("id") if key.order_by else losers
