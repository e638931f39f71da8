"""Rare spellings of common values."""

from collections.abc import Callable
from statistics import median

import polars as pl

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.warnings.dependencies import Dependency
from rowsift.assist.warnings.observed import Observed, such_as
from rowsift.assist.warnings.vocabulary import LARGEST_VOCABULARY, strays
from rowsift.rules.similarity import CASE, PUNCTUATION, SPELLING, Match, is_certain, near_misses
from rowsift.settings import FrozenMap
from rowsift.wording import quoted

_MOST_COMMON, _MOST_RARE = 1_000, 3_000
_COMMON_COUNT = 4
_MOST_NOT_ALLOWED = 0.25
# How many times commoner a value must be than its variant.
_RARER_BY = {CASE: 1, PUNCTUATION: 4, SPELLING: 6}
# A spelling that is fewer times rarer than this may be the right one.
_RIVAL = 4
_SPREAD = 10
_SHORT = 4
_LONG = 11
# Among real names, up to one rare one in eight is a letter away from a common one and has an odd spelling.
_RIFE = 0.18


def _rare_variants(column: Observed, dependency: Dependency | None) -> dict[str, str]:
    """Each variant and the value meant, the commonest first."""
    vouched, slips = (dependency.vouched, dependency.slips) if dependency else (set(), {})
    # A placeholder in most rows can be misspelt like any other word.
    counts = column.counts if column.counts["value"][0] in column.placeholders else column.value_counts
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
        found = _plain_anywhere(found, rare_counts, common)
    variants = {value: match.meant for value, match in _without_codes(found, common).items()} | slips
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

    matched = near_misses(list(rare), list(common))
    # A common value may be a variant itself, and then it is not the one that was meant.
    doubted = {value for value, match in matched.items() if value in common and is_rarer(value, match)}
    again = [value for value, match in matched.items() if match.meant in doubted and value not in common]
    matched |= near_misses(again, [value for value in common if value not in doubted])
    found = {value: match for value, match in matched.items() if is_rarer(value, match)}
    return _without_established(found, rare, common)


def _without_codes(found: dict[str, Match], common: dict[str, int]) -> dict[str, Match]:
    """Short codes are all near each other, so it takes several around one value to make a case.

    A number that is near several others is left to the check of its shape, which names none of them.
    """
    short = [match.meant for match in found.values() if match.edits and len(match.meant) < _SHORT]
    is_dominant = max(common.values()) >= 0.8 * sum(common.values())
    return {
        value: match
        for value, match in found.items()
        if not match.edits or len(match.meant) >= _SHORT or (is_dominant and short.count(match.meant) > 1)
        if not (match.has_rival and match.meant.isdigit())
    }


def _without_established(found: dict[str, Match], rare: dict[str, int], common: dict[str, int]) -> dict[str, Match]:
    """Slips are spread thin. A spelling far commoner than the column's other slips is a value: Marie beside Maria."""
    rates = {value: rare[value] / common[match.meant] for value, match in found.items() if match.edits}
    most = min(_SPREAD * median(rates.values()), 1 if len(common) <= LARGEST_VOCABULARY else 0.01) if rates else 0
    return {
        value: match
        for value, match in found.items()
        if rare[value] < _COMMON_COUNT or rates.get(value, 0) <= most or is_certain(value, match)
    }


def _is_closed(found: dict[str, Match], rare: dict[str, int], common: dict[str, int]) -> bool:
    """Whether most rare values are near a common one. Among names and places few are, and then by chance."""
    common_rows = sum(common.values())
    typical = sum(count * count for count in common.values()) / common_rows
    unexplained = sum(value not in found and count <= max(typical / 25, 2) for value, count in rare.items())
    return len(found) >= unexplained * (1 if unexplained <= LARGEST_VOCABULARY else 3)


def _plain_anywhere(found: dict[str, Match], rare: dict[str, int], common: dict[str, int]) -> dict[str, Match]:
    """The matches that convince even among names: Smith and Smyth are both real, but no other name has "mtih"."""
    sound = "^".join(["", *(value for value in common | rare if value not in found), ""])
    unheard = {
        value
        for value, match in found.items()
        if match.edits == 1 and rare[value] < _COMMON_COUNT and not match.has_rival
        if any(f"^{value}^"[at : at + 3] not in sound for at in range(len(value)))
    }
    if len(unheard) < max(_RIFE * len(rare), LARGEST_VOCABULARY):
        # Short names are near each other by chance, and so are a few full names.
        long = [value for value in unheard if len(value) >= _LONG]
        unheard = {value for value in long if " " not in value or len(long) >= _COMMON_COUNT}
    return {
        value: match
        for value, match in found.items()
        if (value in unheard if match.edits else match.method == CASE or len(value) > _SHORT)
    }


def _is_double(value: str, match: Match, counts: dict[str, int]) -> bool:
    is_same = is_certain(value, match) or (not match.edits and len(value) > _SHORT)
    return is_same and 2 * counts[value] <= counts[match.meant]


def with_variants(
    proposal: Proposal, column: Observed, dependency: Dependency | None, placeholders: list[str]
) -> tuple[Proposal, set[str]]:
    """Also the values that are spoken for, which include the rare `placeholders`."""
    variants = _rare_variants(column, dependency)
    counts = dict(column.counts.head(len(variants) + _MOST_COMMON).iter_rows())
    is_whole = len(counts) == column.distinct
    odd = [*variants, *(strays(counts, variants, dependency.vouched if dependency else set()) if is_whole else ())]
    if not odd:
        return proposal, {*placeholders}
    others = {value: counts[value] for value in counts.keys() - {*odd, *placeholders}}
    is_vocabulary = len(others) <= LARGEST_VOCABULARY and sum(n > 1 for n in others.values()) >= 0.8 * len(others)
    if is_vocabulary and (cells := column.filled - sum(others.values())) <= _MOST_NOT_ALLOWED * column.filled:
        ranked = sorted(others, key=lambda value: (-others[value], value))
        twins = near_misses(ranked, ranked)
        # A list of what is right has no room for a second spelling, however many rows have it.
        doubles = {value for value, match in twins.items() if _is_double(value, match, others)}
        cells += sum(others[value] for value in doubles)
        note = such_as(cells, "with a rare spelling or value", odd[0], variants.get(odd[0]))
        if doubt := next(
            (value for value in twins if value not in doubles and twins[value].meant not in doubles), None
        ):
            note += f" Check the list: {quoted(doubt)} is much like {quoted(twins[doubt].meant)}."
        return proposal.warning("allowed", sorted(others.keys() - doubles), note), {*odd, *doubles, *placeholders}
    if variants:
        cells, example = column.count(list(variants)), next(iter(variants.items()))
        note = such_as(cells, "with a rare spelling of a common value", *example)
        proposal = proposal.warning("misspelt", FrozenMap(variants), note)
    return proposal, {*variants, *placeholders}
