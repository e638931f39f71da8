"""When one text is probably another, misspelt. Warnings, reasons, fixes and clusters all judge by this."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from rowsift.rules.tidying import folded
from rowsift.series import all_bytes, nulls, only_where

_MOST_REMEMBERED = 10_000
CASE, PUNCTUATION, SPELLING = "case and spacing", "punctuation, accents or word order", "spelling"

# Comparing every bad value with every choice stops being quick beyond this.
_MOST_CHOICES = 5_000
_PAIRS_AT_ONCE = 2_000_000
_LETTERS_PER_EDIT = 4
_MOST_EDITS = 30
_NEGATIONS = ("un", "in", "im", "ir", "il", "no", "non", "not", "dis", "de", "re", "anti", "ex", "fe")
# What a scan or a change of encoding leaves in place of a character.
_NOISE = "#?*^~\ufffd"
# Letters that Unicode does not split into a plain one and an accent.
_PLAIN_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
_SPELLED_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
_words = re.compile(r"[^\W\d_]+|\d+").findall
_numbers = re.compile("[0-9]+").findall


class Match(NamedTuple):
    meant: str
    method: str
    edits: int = 0
    has_rival: bool = False
    """Another choice is as near."""


def fingerprints(text: pl.Series) -> pl.Series:
    """What is left without case, accents, punctuation and word order. Around digits, order and signs matter."""
    plain = text.str.to_lowercase().str.normalize("NFKD").str.replace_all("[\u0300-\u036f]", "")
    plain = plain.str.replace_many(_PLAIN_LETTERS)
    has_digits = plain.str.contains("[0-9]")
    words = (
        only_where(plain, ~has_digits)
        .str.replace_all(r"[.'’]", "")
        .str.replace_all(r"\b[-_/]\b", " ")
        .str.extract_all(r"[^\s,;]+")
    )
    keys = words.list.sort().list.join("")
    spaced = plain.str.replace_all(r"([0-9])\s+([0-9])", "${1}_${2}")
    return folded(spaced).zip_with(has_digits | keys.eq_missing(""), keys)


def _spelled_out(text: pl.Series) -> pl.Series:
    """Müller is typed as Mueller as often as it is as Muller."""
    return fingerprints(text.str.to_lowercase().str.normalize("NFC").str.replace_many(_SPELLED_OUT))


def edit_distance(one: str, other: str) -> int:
    from rapidfuzz.distance import OSA

    return OSA.distance(one, other)


def _edits_allowed(length: int) -> int:
    return min(max(length // _LETTERS_PER_EDIT, 1), _MOST_EDITS)


def _differing_words(one: str, other: str) -> tuple[list[str], list[str]]:
    ours, theirs = [], _words(other)
    for word in _words(one):
        if word in theirs:
            theirs.remove(word)
        else:
            ours.append(word)
    return ours, theirs


@lru_cache(maxsize=_MOST_CHOICES)
def _digits(text: str) -> str:
    return "".join(_numbers(text))


def is_slip(value: str, meant: str, edits: int) -> bool:
    """Whether two lower-case texts, so many edits apart, differ as a slip would make them and not in meaning."""
    is_aligned, our_digits, their_digits = len(value) == len(meant), _digits(value), _digits(meant)
    if our_digits != their_digits and not (is_aligned and len(our_digits) < len(their_digits)):
        # Another digit is another number.
        return False
    changed = {pair for pair in zip(value, meant, strict=True) if pair[0] != pair[1]} if is_aligned else set()
    if len(changed) == 1:
        # A bad key, scan or encoding gets one character wrong wherever it occurs.
        edits = 1
    length, has_same_ends = max(len(value), len(meant)), value[:2] == meant[:2] and value[-1:] == meant[-1:]
    if edits > max(_edits_allowed(length), 2 * (has_same_ends and length >= 5)) or min(len(value), len(meant)) < 2:
        return False
    if len(changed) == 1 and length > _LETTERS_PER_EDIT and min(changed)[0] in _NOISE:
        return True
    if our_digits != their_digits:
        # A letter in place of a digit is a slip.
        return all(ours.isalpha() for ours, _ in changed)
    ours, theirs = _differing_words(value, meant)
    if not ours or not theirs:
        # A whole word or a sign came or went: "Plan" and "Plan B", "A" and "A+".
        return False
    shorter, longer = sorted(("".join(ours), "".join(theirs)), key=len)
    is_label = len(longer) == 1 or all(re.fullmatch("[ivx]+|x*[sml]", word) for word in (shorter, longer))
    is_another_word = 2 * edits > len(longer) or longer.isdigit()
    return not (is_label or is_another_word) and longer.removesuffix(shorter) not in _NEGATIONS


def near_misses(values: Sequence[str], choices: Sequence[str]) -> dict[str, Match]:
    """The choice that each value nearly spells, for those that have one. Of equals, the earlier choice wins.

    A value that is itself a choice can only be a near miss of an earlier one.
    """
    found: dict[str, Match] = {}
    if not values or not choices:
        return found
    texts = pl.Series([*choices, *values], dtype=pl.String)
    ways: list[tuple[str, Callable[[pl.Series], pl.Series]]] = [(CASE, folded), (PUNCTUATION, fingerprints)]
    if not all_bytes(texts).isascii():
        ways.append((PUNCTUATION, _spelled_out))
    for method, keys_of in ways:
        keys = keys_of(texts).to_list()
        holders: dict[str, list[str]] = {}
        for key, choice in zip(keys, choices, strict=False):
            holders.setdefault(key, []).append(choice)
        for value, key in zip(values, keys[len(choices) :], strict=True):
            first = holders.get(key, [value])[0]
            if first != value and value not in found and _numbers(value) == _numbers(first):
                found[value] = Match(first, method, has_rival=len(holders[key]) > 1)
    if len(choices) <= _MOST_CHOICES:
        found.update(_misspellings([value for value in values if value not in found], choices))
    return found


def _misspellings(values: Sequence[str], choices: Sequence[str]) -> Iterator[tuple[str, Match]]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    lowered = [choice.lower() for choice in choices]
    most = 2 * _edits_allowed(max(map(len, choices)))
    positions = {choice: at for at, choice in enumerate(choices)}
    step = _PAIRS_AT_ONCE // len(choices)
    for start in range(0, len(values), step):
        some = values[start : start + step]
        distances = process.cdist([one.lower() for one in some], lowered, scorer=OSA.distance, score_cutoff=most)
        for row, value in zip(distances, some, strict=True):
            row[positions.get(value, len(choices)) :] = most + 1
        for value, row, least in zip(some, distances, distances.min(axis=1).tolist(), strict=True):
            if least > min(most, len(value) // 2 + 1):
                continue
            nearest = (row == least).nonzero()[0].tolist()
            slip = next((at for at in nearest[:8] if is_slip(value.lower(), lowered[at], least)), None)
            if slip is not None:
                yield value, Match(choices[slip], SPELLING, least, len(nearest) > 1)


def closest(text: pl.Series, choices: Sequence[str]) -> pl.Series:
    """For each text, the choice that it nearly spells, if there is just one."""
    known, values = _closest_so_far(tuple(choices)), text.drop_nulls().unique().to_list()
    meant = {value: known.get(value, "") for value in values}
    if new := [value for value in values if meant[value] == ""]:
        found = near_misses(new, choices)
        meant |= {value: match.meant if (match := found.get(value)) and not match.has_rival else None for value in new}
        known.update(meant if len(known) < _MOST_REMEMBERED else {})
    return text.replace_strict(meant, default=None, return_dtype=pl.String) if meant else nulls(len(text))


@lru_cache(maxsize=16)
def _closest_so_far(choices: tuple[str, ...]) -> dict[str, str | None]:
    """The same few misspellings come in every block of a file."""
    return {}


def is_certain(value: str, match: Match) -> bool:
    """Whether the value can hardly be anything but its match. Short words and word endings tell real things apart."""
    if match.has_rival or match.method == CASE:
        return not match.has_rival
    value, meant = value.lower(), match.meant.lower()
    if match.method == PUNCTUATION:
        before, _, after = value.partition(",")
        spellings = (value, f"{after} {before}")
        return any(re.findall(r"[^\W_]", one) == re.findall(r"[^\W_]", meant) for one in spellings)
    ours, theirs = _differing_words(value, meant)
    if match.edits > 1 or len(ours) != 1 or len(theirs) != 1 or not (ours[0] + theirs[0]).isalpha():
        return False
    shorter, longer = sorted((ours[0], theirs[0]), key=len)
    if longer == f"{shorter}s":
        return len(shorter) >= 3 and not shorter.endswith("s")
    is_substitution = len(shorter) == len(longer) and sorted(shorter) != sorted(longer)
    return len(longer) >= 8 + is_substitution and shorter[:2] == longer[:2] and shorter[-2:] == longer[-2:]
