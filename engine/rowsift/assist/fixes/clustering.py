"""Grouping a column's spellings of one thing: first those with the same fingerprint, then typos."""

from collections.abc import Iterable, Iterator

import polars as pl
from msgspec import Struct

from rowsift.assist.columns import with_mapped_values
from rowsift.assist.fixes.problem import counted_values
from rowsift.assist.spellings import SpellingJudge
from rowsift.profile import Column, Profile
from rowsift.rules.similarity import Difference, fingerprints, is_typo
from rowsift.rules.tidying import folded
from rowsift.session import Result
from rowsift.structs import replace

# Typos are looked for among this many of the commonest spellings.
_MOST_COMPARED = 150_000
_MOST_EDITS = 3
_SHORTEST_TEXT = 3
_LONGEST_SHORTENED = 24
_NEIGHBOURS_IN_ORDER = 4
_NEIGHBOURS_WHEN_SHORTENED = 8
_VALUES_THAT_SHOW_HABITS = 2_000


class Cluster(Struct, frozen=True):
    """Several spellings of one thing."""

    variants: tuple[tuple[str, int], ...]
    """Each spelling and its count, the commonest first."""
    into: str
    """The spelling that the others become."""
    method: Difference

    @property
    def others(self) -> tuple[tuple[str, int], ...]:
        """The spellings that a merge changes, with their counts."""
        return tuple((value, count) for value, count in self.variants if value != self.into)

    @property
    def cells(self) -> int:
        """How many cells a merge changes."""
        return sum(count for _, count in self.others)

    def merging_into(self, spelling: str) -> "Cluster":
        """The cluster with another spelling to keep, which need not be one of its own."""
        return replace(self, into=spelling)

    def without(self, spelling: str) -> "Cluster":
        """The cluster with one member taken out. If that was the one to keep, the commonest takes its place."""
        variants = tuple((value, count) for value, count in self.variants if value != spelling)
        if spelling == self.into and variants:
            return replace(self, variants=variants, into=variants[0][0])
        return replace(self, variants=variants)


def merge_clusters(profile: Profile, name: str, chosen: Iterable[Cluster]) -> Profile:
    """The profile with pairs in the column's `map` that merge these clusters."""
    pairs = {value: cluster.into for cluster in chosen for value, _ in cluster.others}
    return profile.with_column(with_mapped_values(profile.column(name), pairs)) if pairs else profile


def find_clusters(result: Result, name: str) -> list[Cluster]:
    """The clusters among a column's rows that are not dropped: the surest kinds first, and then the largest."""
    # Any other type already gives each value one spelling.
    if result.columns[result.plan.positions[name]].type not in ("text", "email"):
        return []
    is_dropped = pl.concat([block.dropped.alias("") for block in result.blocks])
    spellings = counted_values(result.tidied_text(name).filter(~is_dropped))
    judge = SpellingJudge.for_column(spellings["value"].head(_VALUES_THAT_SHOW_HABITS))
    endorsed = _endorsed_spellings(result.document.profile.column(name))

    found = []
    for group in _grouped(spellings).iter_rows(named=True):
        counts = dict(zip(group["value"], group["count"], strict=True))
        candidates = {value: count for value, count in counts.items() if value in endorsed}
        if not candidates:
            candidates = {value: counts[value] for value in group["without_typos"]}
        found.append(Cluster(tuple(counts.items()), judge.best(candidates), list(Difference)[group["doubt"]]))
    return found


def _endorsed_spellings(column: Column) -> set[str]:
    """The values that the column's rules and warnings say are right. Clusters must not advise the opposite."""
    endorsed = set(column.get("allowed", ()))
    for rule in ("map", "misspelt", "expected"):
        endorsed.update(column.get(rule, {}).values())
    return endorsed.difference(column.get("misspelt", ()))


def _grouped(spellings: pl.DataFrame) -> pl.DataFrame:
    """A row for each cluster, in order, with lists of each `value` and `count`, and of the values `without_typos`.

    `doubt` is the position in `Difference` of how its spellings differ.
    """
    spellings = spellings.with_columns(key=fingerprints(spellings["value"]), folded=folded(spellings["value"]))
    keys = spellings.group_by("key", maintain_order=True).agg(pl.col("count").sum(), pl.col("value").first())
    keys = keys.sort("count", descending=True, maintain_order=True).head(_MOST_COMPARED)
    typos = _typos(keys["value"].str.to_lowercase())
    meant_keys = spellings["key"]
    if typos:
        meant_keys = meant_keys.replace(keys["key"][list(typos)], keys["key"][list(typos.values())])

    clustered = spellings.with_columns(meant_key=meant_keys).filter(pl.col("meant_key").is_duplicated())
    differ_beyond_case = pl.col("folded").n_unique() > 1
    have_typos = pl.col("key").n_unique() > 1
    groups = clustered.group_by("meant_key", maintain_order=True).agg(
        "value",
        "count",
        without_typos=pl.col("value").filter(pl.col("key") == pl.col("meant_key")),
        rows=pl.col("count").sum(),
        doubt=differ_beyond_case.cast(pl.Int8) + have_typos.cast(pl.Int8),
    )
    return groups.sort("doubt", "rows", descending=[False, True], maintain_order=True)


def _typos(texts: pl.Series) -> dict[int, int]:
    """For texts in falling order of count, the position of each typo and of the text it stands for. None is chained."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    pairs = pl.concat(_pairs_worth_comparing(texts)).unique()
    if pairs.is_empty():
        return {}
    rare_texts = texts[pairs["rare"]]
    common_texts = texts[pairs["common"]]
    edits = process.cpdist(rare_texts.to_list(), common_texts.to_list(), scorer=OSA.distance, score_cutoff=_MOST_EDITS)
    pairs = pairs.with_columns(value=rare_texts, meant=common_texts, edits=pl.Series(edits))
    near_pairs = pairs.filter(pl.col("edits") <= _MOST_EDITS).sort("rare", "edits", "common")

    typos: dict[int, int] = {}
    for rare, common, value, meant, distance in near_pairs.iter_rows():
        if rare not in typos and common not in typos and is_typo(value, meant, distance):
            typos[rare] = common
    return typos


def _pairs_worth_comparing(texts: pl.Series) -> Iterator[pl.DataFrame]:
    """Positions of texts with the same digits that sort close from either end, or are the same less one letter."""
    text = pl.col("text")
    frame = texts.to_frame("text").with_row_index("position").filter(text.str.len_chars() >= _SHORTEST_TEXT)
    frame = frame.with_columns(block=text.str.replace_all(r"\D+", "").hash())
    yield from _neighbours(frame.sort("block", text), _NEIGHBOURS_IN_ORDER)
    yield from _neighbours(frame.sort("block", text.str.reverse()), _NEIGHBOURS_IN_ORDER)

    short = frame.filter(text.str.len_chars() <= _LONGEST_SHORTENED)
    shortenings = []
    for cut in range(_LONGEST_SHORTENED + 1):
        less_one_letter = text.str.head(cut) + text.str.slice(cut + 1)
        long_enough = short.filter(text.str.len_chars() >= cut)
        shortenings.append(long_enough.select("position", block=less_one_letter.hash() ^ pl.col("block")))
    shared = pl.concat(shortenings).filter(pl.col("block").is_duplicated())
    yield from _neighbours(shared.sort("block", "position"), _NEIGHBOURS_WHEN_SHORTENED)


def _neighbours(ordered: pl.DataFrame, reach: int) -> Iterator[pl.DataFrame]:
    """The `rare` and `common` positions of rows that are in the same block, and at most `reach` rows apart."""
    for step in range(1, reach + 1):
        other = pl.col("position").shift(step)
        pairs = ordered.select(
            rare=pl.max_horizontal("position", other),
            common=pl.min_horizontal("position", other),
            is_same_block=pl.col("block") == pl.col("block").shift(step),
        )
        yield pairs.filter("is_same_block", pl.col("rare") != pl.col("common")).drop("is_same_block")
