"""Recognising values that may identify a person, which a suggested profile must not hold.

A false alarm only keeps one warning out of a saved profile, so every doubt is settled in favour of privacy.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from rowsift.names import snake_case
from rowsift.values.personal_words import GIVEN_NAMES, IMPERSONAL_HEADER, PERSONAL_HEADER, STREET_WORDS

# A short list of names is seldom without a few of the commonest.
_GIVEN_NAME_SHARE = 0.1
_WORD = re.compile(r"[^\W\d_]+")
_EMAIL_OR_HANDLE = re.compile(r"@\w")
# Phone, account and identity numbers, network addresses and dates all have at least this many digits.
_LONG_NUMBER = 6


def is_personal_column(name: str, type_name: str, values: Sequence[str]) -> bool:
    """Whether a column may say who someone is or how to reach them. `values` are some of its distinct texts.

    Outside the columns that are named for things, such as `city` or `product`, anything that is written like a name or
    a long number counts.
    """
    header = _words_of(name)
    if type_name in ("email", "phone"):
        return True
    if IMPERSONAL_HEADER.search(header):
        return False
    if PERSONAL_HEADER.search(header):
        return True
    if _share(values, is_personal_value) >= _GIVEN_NAME_SHARE:
        return True
    return _share(values, _is_written_like_a_name) > 0.5


def has_personal_stray(name: str, values: Iterable[str]) -> bool:
    """Whether a personal value has slipped in among these, which come from a column that is otherwise harmless."""
    if IMPERSONAL_HEADER.search(_words_of(name)):
        # San Antonio and Port Elizabeth are no people.
        return any(map(_is_contact_detail, values))
    return any(map(is_personal_value, values))


def is_personal_value(value: str) -> bool:
    """Whether one value, in whatever column, looks like an email address, a long number, a street or a name."""
    return _is_contact_detail(value) or not GIVEN_NAMES.isdisjoint(_WORD.findall(value.lower()))


def _is_contact_detail(value: str) -> bool:
    digits = sum(character.isdigit() for character in value)
    is_street_address = digits > 0 and not STREET_WORDS.isdisjoint(_WORD.findall(value.lower()))
    return digits >= _LONG_NUMBER or is_street_address or bool(_EMAIL_OR_HANDLE.search(value))


def _words_of(name: str) -> str:
    return snake_case(name).replace("_", " ")


def _is_written_like_a_name(value: str) -> bool:
    """Whether it is a few words with capitals, such as "K. van Dijk", or a login such as "k.dijk"."""
    words = _WORD.findall(value)
    if not 2 <= len(words) <= 4:
        return False
    is_capitalised = not words[0][0].islower() and not words[-1][0].islower()
    is_login = ".".join(words) == value
    return is_capitalised or is_login


def _share(values: Sequence[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, values)) / max(len(values), 1)
