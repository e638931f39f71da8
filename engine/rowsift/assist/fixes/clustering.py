"""Grouping a column's spellings of one thing: first by key collision, then by edit distance."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from rowsift.rules.similarity import CASE, PUNCTUATION, SPELLING, fingerprints, is_slip
from rowsift.rules.tidying import folded
from rowsift.session import View
from rowsift.session.stats import tidied_text

# Edit distance is worked out among this many of the commonest spellings.
_MOST_COMPARED = 150_000
_SHORTEST, _LONGEST_BY_DELETION = 3, 24
_WINDOW = 4
# How many others a text is compared with, among those that are the same less one letter.
_BLOCK_REACH = 8


@dataclass(frozen=True)
class Cluster:
    variants: tuple[tuple[str, int], ...]
    """Each spelling and its count, the commonest first."""
    into: str
    method: str


def clusters(view: View, column: int) -> list[Cluster]:
    """The surest methods first, and the largest clusters first within each."""
    # A type already gives each number or date one spelling.
    if view.result.columns[column].type not in ("text", "email"):
        return []
    counts = tidied_text(view, column).drop_nulls().value_counts(name="count")
    counts = counts.sort("count", "value", descending=[True, False])
    counts = counts.with_columns(key=fingerprints(counts["value"]), folded=folded(counts["value"]))
    keys = counts.group_by("key", maintain_order=True).agg(pl.col("count").sum(), pl.col("value").first())
    keys = keys.sort("count", descending=True, maintain_order=True).head(_MOST_COMPARED)
    joins = _joins(keys["value"].str.to_lowercase())
    leaders = counts["key"].replace(keys["key"][list(joins)], keys["key"][list(joins.values())])
    grouped = counts.with_columns(leader=leaders if joins else "key").filter(pl.col("leader").is_duplicated())
    groups = grouped.group_by("leader", maintain_order=True).agg(
        "value",
        "count",
        rows=pl.col("count").sum(),
        doubt=(pl.col("key").n_unique() > 1).cast(pl.Int8) + (pl.col("folded").n_unique() > 1).cast(pl.Int8),
    )
    ranked = groups.sort("doubt", "rows", descending=[False, True], maintain_order=True)
    return [
        Cluster(tuple(zip(values, sizes, strict=True)), values[0], (CASE, PUNCTUATION, SPELLING)[doubt])
        for values, sizes, doubt in ranked.select("value", "count", "doubt").iter_rows()
    ]


def _joins(text: pl.Series) -> dict[int, int]:
    """For texts in falling order of count, the commoner one that each is a slip for. Slips are never chained."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    frame = text.to_frame("text").with_row_index("at").filter(pl.col("text").str.len_chars() >= _SHORTEST)
    frame = frame.with_columns(digits=pl.col("text").str.replace_all(r"\D+", "").hash())
    pairs = pl.concat(_blocked_pairs(frame)).unique()
    if pairs.is_empty():
        return {}
    rare, common = (text[pairs[side]] for side in ("rare", "common"))
    edits = process.cpdist(rare.to_list(), common.to_list(), scorer=OSA.distance, score_cutoff=3)
    near = pairs.with_columns(value=rare, meant=common, edits=pl.Series(edits)).filter(pl.col("edits") <= 3)
    joins: dict[int, int] = {}
    for at, other, value, meant, distance in near.sort("rare", "edits", "common").iter_rows():
        if at not in joins and other not in joins and is_slip(value, meant, distance):
            joins[at] = other
    return joins


def _blocked_pairs(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Pairs worth comparing: neighbours from either end, and texts that are the same less one letter."""
    at, text = pl.col("at"), pl.col("text")

    def neighbours(ordered: pl.DataFrame, block: str, reach: int) -> Iterator[pl.DataFrame]:
        for step in range(1, reach + 1):
            other = at.shift(step)
            pairs = ordered.select(
                rare=pl.max_horizontal(at, other), common=pl.min_horizontal(at, other), block=pl.col(block).diff(step)
            )
            yield pairs.filter(pl.col("block") == 0, pl.col("rare") != pl.col("common")).drop("block")

    def numbered(hashes: pl.Expr) -> pl.Expr:
        return (hashes // 4).cast(pl.Int64)

    frame = frame.with_columns(numbered(pl.col("digits")))
    for order in (text, text.str.reverse()):
        yield from neighbours(frame.sort("digits", order), "digits", _WINDOW)
    short = frame.filter(text.str.len_chars() <= _LONGEST_BY_DELETION)
    shortened = pl.concat(
        short.filter(text.str.len_chars() >= cut).select(
            at, block=numbered((text.str.head(cut) + text.str.slice(cut + 1)).hash()) ^ pl.col("digits")
        )
        for cut in range(_LONGEST_BY_DELETION + 1)
    )
    shared = shortened.filter(pl.col("block").is_duplicated())
    yield from neighbours(shared.sort("block", "at"), "block", _BLOCK_REACH)
