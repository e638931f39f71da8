"""Deciding when one text is probably another, misspelt. Warnings, reasons, fixes and clusters all judge by this."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import polars as pl
from msgspec import Struct

from rowsift.rules.tidying import folded
from rowsift.series import all_bytes, nulls, only_where

# The longer a list is, the fewer kinds of near miss are looked for in it, so that a miss never costs much.
_MOST_CHOICES_FOR_SPELLING = 5_000
_MOST_CHOICES_FOR_PUNCTUATION = 50_000
_PAIRS_AT_ONCE = 2_000_000
_PAIRS_WORTH_NUMPY = 10_000
_MOST_TIES_TRIED = 8
_MOST_REMEMBERED = 10_000

_LETTERS_PER_EDIT = 4
_MOST_EDITS = 30
_LONG_WORD = 8
_NEGATIONS = ("un", "in", "im", "ir", "il", "no", "non", "not", "dis", "de", "re", "anti", "ex", "fe")
_NUMERAL_OR_SIZE = re.compile("[ivx]+|x*[sml]")
# What a scan or a change of encoding leaves in place of a character.
_NOISE = "#?*^~\ufffd"
# Letters that Unicode does not split into a plain one and an accent.
_PLAIN_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
_SPELLED_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
_WORD = re.compile(r"[^\W\d_]+|\d+")
_NUMBER = re.compile("[0-9]+")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")

KeyFunction = Callable[[pl.Series], pl.Series]


class Difference(StrEnum):
    """How two spellings of one value differ, from the most harmless to the least."""

    CASE = "case and spacing"
    PUNCTUATION = "punctuation, accents or word order"
    SPELLING = "spelling"


class Match(Struct, frozen=True):
    """The choice that a value nearly spells."""

    meant: str
    difference: Difference
    edits: int = 0
    has_rival: bool = False
    """Another choice is as near."""


def without_accents(text: pl.Series) -> pl.Series:
    """The text in lower case and plain letters: "Łódź" gives "lodz"."""
    lower = text.str.to_lowercase()
    if all_bytes(lower).isascii():
        return lower
    return lower.str.normalize("NFKD").str.replace_all("[\u0300-\u036f]", "").str.replace_many(_PLAIN_LETTERS)


def fingerprints(text: pl.Series) -> pl.Series:
    """What is left of each text without case, accents, punctuation and word order: "Park, Zoë" gives "parkzoe".

    A text with digits keeps its order and its signs, since 1-2 is not 2-1.
    """
    plain = without_accents(text)
    has_digits = plain.str.contains("[0-9]")
    words = (
        only_where(plain, ~has_digits)
        .str.replace_all(r"[.'’]", "")
        .str.replace_all(r"\b[-_/]\b", " ")
        .str.extract_all(r"[^\s,;]+")
    )
    sorted_words = words.list.sort().list.join("")
    in_order = folded(plain.str.replace_all(r"([0-9])\s+([0-9])", "${1}_${2}"))
    return in_order.zip_with(has_digits | sorted_words.eq_missing(""), sorted_words)


def _spelled_out_fingerprints(text: pl.Series) -> pl.Series:
    """Fingerprints in which "ü" is "ue", since Müller is typed as Mueller as often as it is as Muller."""
    return fingerprints(text.str.to_lowercase().str.normalize("NFC").str.replace_many(_SPELLED_OUT))


def edit_distance(first: str, second: str) -> int:
    """How many letters must be added, removed, changed or swapped to turn one text into the other."""
    from rapidfuzz.distance import OSA

    return OSA.distance(first, second)


def is_typo(value: str, meant: str, edits: int) -> bool:
    """Whether two lower-case texts, `edits` apart, differ as a typing mistake would make them, and not in meaning."""
    value_digits = "".join(_NUMBER.findall(value))
    meant_digits = "".join(_NUMBER.findall(meant))
    has_other_digits = value_digits != meant_digits
    has_digit_overwritten = len(value) == len(meant) and len(value_digits) < len(meant_digits)
    if has_other_digits and not has_digit_overwritten:
        return False

    substitutions = _substitutions(value, meant)
    if len(substitutions) == 1:
        # A bad key, scan or encoding gets one character wrong wherever it occurs.
        edits = 1
    if not _is_within_reach(value, meant, edits):
        return False

    typed = [character for character, _ in substitutions]
    if len(typed) == 1 and typed[0] in _NOISE and len(value) > _LETTERS_PER_EDIT:
        return True
    if has_other_digits:
        return all(character.isalpha() for character in typed)
    return not _differ_in_meaning(value, meant, edits)


def _substitutions(value: str, meant: str) -> set[tuple[str, str]]:
    """For two texts of one length, each character that stands in place of another, with that other."""
    if len(value) != len(meant):
        return set()
    return {(typed, right) for typed, right in zip(value, meant, strict=True) if typed != right}


def _edits_allowed(length: int) -> int:
    return min(max(length // _LETTERS_PER_EDIT, 1), _MOST_EDITS)


def _is_within_reach(value: str, meant: str, edits: int) -> bool:
    """Whether so many edits are few for texts of this length. Texts that start and end alike may have two."""
    if min(len(value), len(meant)) < 2:
        return False
    length = max(len(value), len(meant))
    has_same_ends = value[:2] == meant[:2] and value[-1] == meant[-1]
    if has_same_ends and length > _LETTERS_PER_EDIT and edits <= 2:
        return True
    return edits <= _edits_allowed(length)


def _differing_words(first: str, second: str) -> tuple[list[str], list[str]]:
    """The words that only the first text has, and those that only the second has."""
    only_first = []
    only_second = _WORD.findall(second)
    for word in _WORD.findall(first):
        if word in only_second:
            only_second.remove(word)
        else:
            only_first.append(word)
    return only_first, only_second


def _differ_in_meaning(value: str, meant: str, edits: int) -> bool:
    """Whether two near texts name different things, as "Plan A" and "Plan B" do, or "paid" and "unpaid"."""
    value_words, meant_words = _differing_words(value, meant)
    if not value_words or not meant_words:
        # A whole word or a sign came or went: "Plan" and "Plan B", "A" and "A+".
        return True
    shorter, longer = sorted(["".join(value_words), "".join(meant_words)], key=len)
    are_labels = len(longer) == 1 or all(_NUMERAL_OR_SIZE.fullmatch(word) for word in (shorter, longer))
    is_another_word = 2 * edits > len(longer) or longer.isdigit()
    is_negation = longer.removesuffix(shorter) in _NEGATIONS
    return are_labels or is_another_word or is_negation


def is_certain(value: str, match: Match) -> bool:
    """Whether the value can hardly be anything but its match."""
    if match.has_rival:
        return False
    if match.difference is Difference.CASE:
        return True
    if match.difference is Difference.PUNCTUATION:
        return _has_same_letters_in_order(value.lower(), match.meant.lower())
    return match.edits <= 1 and _is_plural_or_inner_typo(value.lower(), match.meant.lower())


def _has_same_letters_in_order(value: str, meant: str) -> bool:
    """Whether only punctuation differs, or the value is inverted at a comma, as "Supplies, Office" is."""
    before, _, after = value.partition(",")
    letters = _LETTER_OR_DIGIT.findall(meant)
    return letters in (_LETTER_OR_DIGIT.findall(value), _LETTER_OR_DIGIT.findall(after + before))


def _is_plural_or_inner_typo(value: str, meant: str) -> bool:
    """Whether one word differs by a final s, or in the middle of a long word. Short words and endings carry meaning."""
    value_words, meant_words = _differing_words(value, meant)
    if len(value_words) != 1 or len(meant_words) != 1:
        return False
    shorter, longer = sorted([*value_words, *meant_words], key=len)
    if not (shorter + longer).isalpha():
        return False
    if longer == f"{shorter}s":
        return len(shorter) >= 3 and not shorter.endswith("s")
    # Colombia and Columbia are both real, so a changed letter needs a longer word than a lost or swapped one.
    has_changed_letter = len(shorter) == len(longer) and sorted(shorter) != sorted(longer)
    shortest = _LONG_WORD + 1 if has_changed_letter else _LONG_WORD
    return len(longer) >= shortest and shorter[:2] == longer[:2] and shorter[-2:] == longer[-2:]


class Choices:
    """A list of right values, in which to look for near misses. What it works out about the list, it keeps."""

    def __init__(self, choices: Sequence[str] | pl.Series) -> None:
        self.given = choices
        self._texts = pl.Series(choices, dtype=pl.String)
        self._keys: dict[KeyFunction, pl.Series] = {}
        self._closest: dict[str, str | None] = {}

    @cached_property
    def _is_ascii(self) -> bool:
        return all_bytes(self._texts).isascii()

    def near_misses(self, values: Sequence[str]) -> dict[str, Match]:
        """The choice that each value nearly spells, for those that have one. Of equals, the earlier choice wins.

        A value that is itself a choice can only be a near miss of an earlier one.
        """
        if not values or self._texts.is_empty():
            return {}
        texts = pl.Series(values, dtype=pl.String)
        found = self._sharing_a_key(texts, folded, Difference.CASE)
        if len(self._texts) <= _MOST_CHOICES_FOR_PUNCTUATION:
            key_functions: list[KeyFunction] = [fingerprints]
            if not (self._is_ascii and all_bytes(texts).isascii()):
                key_functions.append(_spelled_out_fingerprints)
            for key_function in key_functions:
                for value, match in self._sharing_a_key(texts, key_function, Difference.PUNCTUATION).items():
                    found.setdefault(value, match)
        if len(self._texts) <= _MOST_CHOICES_FOR_SPELLING:
            unmatched = [value for value in values if value not in found]
            found |= _misspellings(unmatched, self._texts.to_list())
        return found

    def closest(self, values: Sequence[str]) -> dict[str, str | None]:
        """For each value, the choice that it nearly spells, or None unless there is exactly one."""
        meant = {value: self._closest.get(value) for value in values}
        new_values = [value for value in values if value not in self._closest]
        for value, match in self.near_misses(new_values).items():
            if not match.has_rival:
                meant[value] = match.meant
        # The same few misspellings come in every block of a file.
        if len(self._closest) < _MOST_REMEMBERED:
            self._closest.update(meant)
        return meant

    def _sharing_a_key(self, values: pl.Series, key_function: KeyFunction, difference: Difference) -> dict[str, Match]:
        """The matches of those values that have the same key, and the same numbers, as some other choice."""
        if key_function not in self._keys:
            self._keys[key_function] = key_function(self._texts)
        choice_keys = self._keys[key_function]
        value_keys = key_function(values)
        is_shared = choice_keys.is_in(value_keys.implode())

        choices_by_key: dict[str, list[str]] = {}
        for key, choice in zip(choice_keys.filter(is_shared), self._texts.filter(is_shared), strict=True):
            choices_by_key.setdefault(key, []).append(choice)

        found = {}
        for value, key in zip(values.to_list(), value_keys.to_list(), strict=True):
            alike = choices_by_key.get(key)
            if alike and alike[0] != value and _NUMBER.findall(value) == _NUMBER.findall(alike[0]):
                found[value] = Match(alike[0], difference, has_rival=len(alike) > 1)
        return found


def _misspellings(values: Sequence[str], choices: Sequence[str]) -> dict[str, Match]:
    """The matches of those values that are a typing mistake away from their nearest choice."""
    positions = {choice: position for position, choice in enumerate(choices)}
    most_edits = 2 * _edits_allowed(max(map(len, choices)))
    searches = [
        _Search(value.lower(), positions.get(value, len(choices)), min(most_edits, len(value) // 2 + 1))
        for value in values
    ]
    find_nearest = _nearest_in_bulk if len(values) * len(choices) >= _PAIRS_WORTH_NUMPY else _nearest_one_by_one
    all_nearest = find_nearest(searches, [choice.lower() for choice in choices])
    found = {}
    for value, (edits, nearest) in zip(values, all_nearest, strict=True):
        tried = [choices[position] for position in nearest[:_MOST_TIES_TRIED]]
        typos = [choice for choice in tried if is_typo(value.lower(), choice.lower(), edits)]
        if typos:
            found[value] = Match(typos[0], Difference.SPELLING, edits, has_rival=len(nearest) > 1)
    return found


class _Search(NamedTuple):
    text: str
    stop: int
    """Only the choices before this position count."""
    most_edits: int


class _Nearest(NamedTuple):
    """The positions of the choices that are the fewest edits away. There are none if that is too many edits."""

    edits: int
    positions: Sequence[int]


def _nearest_one_by_one(searches: Sequence[_Search], choices: Sequence[str]) -> Iterator[_Nearest]:
    from rapidfuzz.distance import OSA

    for search in searches:
        distances = [OSA.distance(search.text, choice) for choice in choices[: search.stop]]
        edits = min([*distances, search.most_edits])
        yield _Nearest(edits, [position for position, distance in enumerate(distances) if distance == edits])


def _nearest_in_bulk(searches: Sequence[_Search], choices: Sequence[str]) -> Iterator[_Nearest]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    batch_size = _PAIRS_AT_ONCE // len(choices)
    for start in range(0, len(searches), batch_size):
        batch = searches[start : start + batch_size]
        cutoff = max(search.most_edits for search in batch)
        table = process.cdist([search.text for search in batch], choices, scorer=OSA.distance, score_cutoff=cutoff)
        for search, all_distances in zip(batch, table, strict=True):
            distances = all_distances[: search.stop]
            edits = int(distances.min(initial=search.most_edits))
            yield _Nearest(edits, (distances == edits).nonzero()[0].tolist())


_recent_choices: deque[Choices] = deque(maxlen=16)


def prepared(choices: Sequence[str] | pl.Series) -> Choices:
    """The `Choices` of a rule's list, kept from one block to the next. The list must not change."""
    for recent in tuple(_recent_choices):
        # Comparing a million values would cost more than the search.
        if recent.given is choices:
            return recent
    new = Choices(choices)
    _recent_choices.append(new)
    return new


def near_misses(values: Sequence[str], choices: Sequence[str]) -> dict[str, Match]:
    """`Choices.near_misses`, for a list that is searched only once."""
    return Choices(choices).near_misses(values)


def closest(text: pl.Series, choices: Sequence[str] | pl.Series) -> pl.Series:
    """For each text, the choice that it nearly spells, or null unless there is exactly one."""
    closest_by_value = prepared(choices).closest(text.drop_nulls().unique().to_list())
    meant = {value: choice for value, choice in closest_by_value.items() if choice is not None}
    if not meant:
        return nulls(len(text))
    return text.replace_strict(meant, default=None, return_dtype=pl.String)
