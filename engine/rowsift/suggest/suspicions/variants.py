"""Rare spellings of common values."""

from collections.abc import Callable
from statistics import median

import polars as pl

from rowsift.rules.likeness import CASE, PUNCTUATION, SPELLING, Match, is_certain, near_misses
from rowsift.settings import FrozenMap
from rowsift.suggest.proposal import Proposal
from rowsift.suggest.suspicions.dependencies import Dependency
from rowsift.suggest.suspicions.observed import Observed, such_as

_MOST_COMMON, _MOST_RARE = 1_000, 3_000
_LARGEST_VOCABULARY = 30
_COMMON_COUNT = 4
_MOST_NOT_ALLOWED = 0.25
# How many times commoner a value must be than its variant.
_RARER_BY = {CASE: 1, PUNCTUATION: 4, SPELLING: 6}
# A spelling that is fewer times rarer than this may be the right one.
_RIVAL = 4
_SPREAD = 10
_SHORT = 4
_LONG = 12


def rare_variants(column: Observed, dependency: Dependency | None) -> dict[str, str]:
    """Each variant and the value meant, the commonest first."""
    vouched, slips = (dependency.vouched, dependency.slips) if dependency else (set(), {})
    counts = column.value_counts
    common = dict(counts.filter(pl.col("count") >= _COMMON_COUNT).head(_MOST_COMMON).iter_rows())
    if not common:
        return slips
    rare = counts.slice(1).filter(~pl.col("value").is_in(list(vouched)))
    # Spread over all the rare values, so that the share explained is a fair one.
    rare_counts = dict(rare.gather_every(len(rare) // _MOST_RARE + 1).iter_rows())
    found = _matches(rare_counts, common)
    if _is_closed(found, rare_counts, common) and len(rare_counts) < len(rare):
        rare_counts = dict(rare.head(10 * _MOST_RARE).iter_rows())
        found = _matches(rare_counts, common)
    if not _is_closed(found, rare_counts, common):
        found = {value: match for value, match in found.items() if _is_plain_anywhere(value, match, rare_counts[value])}
    variants = {value: match.meant for value, match in found.items()} | slips
    return _in_usual_case({value: meant for value, meant in variants.items() if meant not in variants}, common)


def _in_usual_case(variants: dict[str, str], common: dict[str, int]) -> dict[str, str]:
    """Where a word is common in several cases, the one meant is in the case that most of the column's words have."""
    case = max((str.lower, str.title, str.upper), key=lambda one: _usage(one, common))
    if _usage(case, common)[0] * 2 <= len({value.lower() for value in common}):
        return variants
    rivals = {meant: case(meant) for meant in variants.values() if variants.get(case(meant)) == meant}
    swaps = {meant: rival for meant, rival in rivals.items() if common.get(rival, 0) * _RIVAL > common.get(meant, 0)}
    kept = {value: swaps.get(meant, meant) for value, meant in variants.items() if value not in swaps.values()}
    return kept | swaps


def _usage(case: Callable[[str], str], common: dict[str, int]) -> tuple[int, int]:
    """The numbers of values and of rows that are in this case."""
    counts = [count for value, count in common.items() if case(value) == value]
    return len(counts), sum(counts)


def _matches(rare: dict[str, int], common: dict[str, int]) -> dict[str, Match]:
    def is_rarer(value: str, match: Match) -> bool:
        ratio = _RARER_BY[match.method] * max(match.edits, 1) ** (rare[value] > 2)
        return bool(rare[value] * ratio <= common[match.meant] + (rare[value] == 1) * 2)

    # The common ones come first, so that none of their own variants is taken for a value that was meant.
    found: dict[str, Match] = {}
    doubted = [value for value in rare if value in common]
    for group in (doubted, [value for value in rare if value not in common]):
        choices = [value for value in common if value not in found]
        found |= {value: match for value, match in near_misses(group, choices).items() if is_rarer(value, match)}
    found = _without_established(found, rare, common)
    # Short codes are all near each other. It takes several around one value to make a case.
    short = [match.meant for value, match in found.items() if match.edits and len(match.meant) < _SHORT]
    is_dominant = max(common.values()) >= 0.8 * sum(common.values())
    return {
        value: match
        for value, match in found.items()
        if not match.edits or len(match.meant) >= _SHORT or (is_dominant and short.count(match.meant) > 1)
    }


def _without_established(found: dict[str, Match], rare: dict[str, int], common: dict[str, int]) -> dict[str, Match]:
    """Slips are spread thin. A spelling far commoner than the column's other slips is a value: Marie beside Maria."""
    rates = {value: rare[value] / common[match.meant] for value, match in found.items() if match.edits}
    most = min(_SPREAD * median(rates.values()), 1 if len(common) <= _LARGEST_VOCABULARY else 0.01) if rates else 0
    return {
        value: match
        for value, match in found.items()
        if rare[value] < _COMMON_COUNT or rates.get(value, 0) <= most or is_certain(value, match)
    }


def _is_closed(found: dict[str, Match], rare: dict[str, int], common: dict[str, int]) -> bool:
    """Whether most rare values are near a common one. Among names and places few are, and then by chance."""
    common_rows = sum(common.values())
    typical = sum(count * count for count in common.values()) / common_rows
    strays = sum(value not in found and count <= max(typical / 25, 2) for value, count in rare.items())
    return len(found) >= strays


def _is_plain_anywhere(value: str, match: Match, count: int) -> bool:
    if not match.edits:
        return match.method == CASE or len(value) > _SHORT
    return count <= 2 and len(value) >= _LONG and match.edits == 1 and not match.has_rival and " " not in value


def with_variants(proposal: Proposal, column: Observed, variants: dict[str, str]) -> Proposal:
    if not variants:
        return proposal
    note = such_as(
        column.count(list(variants)), "with a rare spelling of a common value", *next(iter(variants.items()))
    )
    others = column.counts.filter(~pl.col("value").is_in(list(variants)))
    is_vocabulary = len(others) <= _LARGEST_VOCABULARY and (others["count"] > 1).sum() >= 0.8 * len(others)
    if is_vocabulary and column.count(list(variants)) <= _MOST_NOT_ALLOWED * column.filled:
        return proposal.warning("allowed", sorted(others["value"]), note)
    return proposal.warning("misspelt", FrozenMap(variants), note)
