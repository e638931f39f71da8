"""Finding the rare spellings of a column's common values."""

from collections import Counter
from statistics import median

import polars as pl
from msgspec import Struct

from rowsift.assist.spellings import SpellingJudge
from rowsift.assist.warnings.dependencies import Dependency
from rowsift.assist.warnings.observed import ObservedColumn
from rowsift.rules.similarity import Difference, Match, is_certain, near_misses

LONGEST_CLOSED_LIST = 30
COMMON_COUNT = 4
MOST_COMMON_VALUES = 1_000
SHORT_VALUE = 4
_MOST_RARE_VALUES = 3_000
_MOST_RARE_VALUES_IF_CLOSED = 30_000
# How many times commoner a value must be than its variant.
_RARER_BY = {Difference.CASE: 1, Difference.PUNCTUATION: 4, Difference.SPELLING: 6}
_TYPO_RATE_SPREAD = 10
_DOMINANT_SHARE = 0.8
_LONG_NAME = 11
# Among real names, up to one rare one in eight is a letter away from a common one and has an odd spelling.
_TYPOS_ARE_RIFE = 0.18

Matches = dict[str, Match]


class _Counts(Struct, frozen=True):
    """The values that may have been meant, and those that may misspell them. A value can be among both."""

    common: dict[str, int]
    rare: dict[str, int]

    def is_rare_enough(self, value: str, match: Match) -> bool:
        count = self.rare[value]
        ratio = _RARER_BY[match.difference]
        if count > 2:
            # The same several mistakes seldom recur.
            ratio *= max(match.edits, 1)
        allowance = 2 if count == 1 else 0
        return count * ratio <= self.common[match.meant] + allowance


def find_misspellings(column: ObservedColumn, dependency: Dependency | None) -> dict[str, str]:
    """Each misspelling and the value that was meant, the commonest first."""
    confirmed = dependency.confirmed_values if dependency else set()
    typos_in_groups = dependency.typos if dependency else {}
    # A placeholder in most rows can be misspelt like any other word.
    is_mostly_placeholder = column.counts["value"][0] in column.placeholders
    counts = column.counts if is_mostly_placeholder else column.counts_without_placeholders
    common = dict(counts.filter(pl.col("count") >= COMMON_COUNT).head(MOST_COMMON_VALUES).iter_rows())
    if not common:
        return typos_in_groups

    suspects = counts.slice(1).filter(~pl.col("value").is_in(list(confirmed)))
    matches = _without_short_codes(_convincing_matches(common, suspects), common)
    pairs = {value: match.meant for value, match in matches.items()} | typos_in_groups
    unchained = {value: meant for value, meant in pairs.items() if meant not in pairs}
    return _towards_best_spellings(unchained, matches, column)


def _convincing_matches(common: dict[str, int], suspects: pl.DataFrame) -> Matches:
    # Start with an even spread of the suspects, so that the share that is explained is a fair one.
    spread = suspects.gather_every(len(suspects) // _MOST_RARE_VALUES + 1)
    counts = _Counts(common, dict(spread.iter_rows()))
    matches = _matches(counts)
    if len(spread) < len(suspects) and _is_closed_list(matches, counts):
        counts = _Counts(common, dict(suspects.head(_MOST_RARE_VALUES_IF_CLOSED).iter_rows()))
        matches = _matches(counts)
    return matches if _is_closed_list(matches, counts) else _convincing_among_names(matches, counts)


def _matches(counts: _Counts) -> Matches:
    """The rare values that nearly spell a much commoner one."""
    matches = near_misses(list(counts.rare), list(counts.common))

    # A common value may be a variant itself, and then it is not the one that was meant.
    doubted = {value for value in matches.keys() & counts.common.keys() if counts.is_rare_enough(value, matches[value])}
    misled = [value for value, match in matches.items() if match.meant in doubted and value not in counts.common]
    matches |= near_misses(misled, [value for value in counts.common if value not in doubted])

    rare_enough = {value: match for value, match in matches.items() if counts.is_rare_enough(value, match)}
    return _without_established(rare_enough, counts)


def _without_established(matches: Matches, counts: _Counts) -> Matches:
    """Leave out a spelling that is far commoner than the column's other typos. It is a value: Marie beside Maria."""
    rates = {value: counts.rare[value] / counts.common[match.meant] for value, match in matches.items() if match.edits}
    if not rates:
        return matches
    ceiling = 1 if len(counts.common) <= LONGEST_CLOSED_LIST else 0.01
    highest_rate = min(_TYPO_RATE_SPREAD * median(rates.values()), ceiling)
    kept = {}
    for value, match in matches.items():
        is_established = counts.rare[value] >= COMMON_COUNT and rates.get(value, 0) > highest_rate
        if not is_established or is_certain(value, match):
            kept[value] = match
    return kept


def _is_closed_list(matches: Matches, counts: _Counts) -> bool:
    """Whether most rare values are near a common one. Among names and places few are, and then by chance."""
    typical_count = sum(count * count for count in counts.common.values()) / sum(counts.common.values())
    rare_count = max(typical_count / 25, 2)
    unexplained = sum(value not in matches and count <= rare_count for value, count in counts.rare.items())
    needed_for_each = 1 if unexplained <= LONGEST_CLOSED_LIST else 3
    return len(matches) >= needed_for_each * unexplained


def _convincing_among_names(matches: Matches, counts: _Counts) -> Matches:
    """The matches that convince even among names: Smith and Smyth are both real, but no other name has "mtih"."""
    typos = _with_unheard_of_letters(matches, counts)
    if len(typos) < max(_TYPOS_ARE_RIFE * len(counts.rare), LONGEST_CLOSED_LIST):
        # Short names are near each other by chance, and so are a few full names.
        long_typos = [value for value in typos if len(value) >= _LONG_NAME]
        typos = {value for value in long_typos if " " not in value or len(long_typos) >= COMMON_COUNT}
    kept = {}
    for value, match in matches.items():
        is_respelling = match.difference is Difference.CASE or (not match.edits and len(value) > SHORT_VALUE)
        if is_respelling or value in typos:
            kept[value] = match
    return kept


def _with_unheard_of_letters(matches: Matches, counts: _Counts) -> set[str]:
    """The rare values, one edit from their match, that have three letters in a row which no sound value has."""
    sound_values = [value for value in counts.common | counts.rare if value not in matches]
    # ^ marks where a value starts and ends.
    sound_text = "^".join(["", *sound_values, ""])
    found = set()
    for value, match in matches.items():
        if match.edits != 1 or match.has_rival or counts.rare[value] >= COMMON_COUNT:
            continue
        marked = f"^{value}^"
        if any(marked[start : start + 3] not in sound_text for start in range(len(value))):
            found.add(value)
    return found


def _without_short_codes(matches: Matches, common: dict[str, int]) -> Matches:
    """Leave out typos of short codes, which are all near each other, unless several surround one dominant value.

    A number that is near several others is left to the check of its shape, which names none of them.
    """
    typos_by_code = Counter(match.meant for match in matches.values() if match.edits and len(match.meant) < SHORT_VALUE)
    has_dominant_value = max(common.values()) >= _DOMINANT_SHARE * sum(common.values())
    kept = {}
    for value, match in matches.items():
        is_typo_of_code = match.edits > 0 and match.meant in typos_by_code
        is_surrounded = has_dominant_value and typos_by_code[match.meant] > 1
        is_ambiguous_number = match.has_rival and match.meant.isdigit()
        if not is_ambiguous_number and (is_surrounded or not is_typo_of_code):
            kept[value] = match
    return kept


def _towards_best_spellings(pairs: dict[str, str], matches: Matches, column: ObservedColumn) -> dict[str, str]:
    """Turn the pairs round wherever the commonest spelling is not the best-formed one."""
    respellings = {value: meant for value, meant in pairs.items() if value in matches and not matches[value].edits}
    if not respellings:
        return pairs
    counts = column.counts_of([*respellings, *respellings.values()])
    spellings_by_meant: dict[str, dict[str, int]] = {}
    for value, meant in respellings.items():
        spellings_by_meant.setdefault(meant, {meant: counts[meant]})[value] = counts[value]
    judge = SpellingJudge.for_column(column.studied)
    best = {meant: judge.best(spellings) for meant, spellings in spellings_by_meant.items()}
    turned = {value: best.get(meant, meant) for value, meant in pairs.items()} | best
    return {value: meant for value, meant in turned.items() if value != meant}
