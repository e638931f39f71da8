"""Text that would parse as a number, date or time, but is not one.

Each `why_not_` function gives the words for a note, or None. A `probe` is a few dozen values spread over the column.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

import polars as pl

from rowsift.assist.suggest.codes import rounded_codes
from rowsift.assist.suggest.words import found_in, share
from rowsift.series import matches
from rowsift.values.hints import LABELS, hints
from rowsift.values.vocabulary import unit_named

_MOST = 0.8

# Identifiers and versions

# Other programs keep 15 digits of a number.
_TOO_LONG_FOR_A_NUMBER = r"-?[0-9]{16,}"
_IP_ADDRESS = r"[0-9]{1,3}(\.[0-9]{1,3}){3}"
_DIGITS_AND_SPACES = re.compile("[0-9 ]+")
# No part of a version starts with a zero, as the cents of 1.05 do.
_VERSION = r"[0-9]+(?:\.(?:0|[1-9][0-9]*))*"
_MOST_VERSIONS = 40


def why_not_numbers(name: str, probe: Sequence[str], text: pl.Series) -> str | None:
    hinted = hints(name)
    if "version" in hinted or share(probe, _IP_ADDRESS) == 1:
        return "these are labels, not quantities."
    if not hinted & {"measure", "money"} and _has_twin_versions(probe, text):
        return 'values like 1.1 and 1.10 may be two versions. If they are one number, set type = "decimal".'
    if share(probe, r"\+[0-9 ]{7,}") > 0.5:
        return "these look like phone numbers."
    return _why_identifiers(hinted, probe, text)


def _why_identifiers(hinted: frozenset[str], probe: Sequence[str], text: pl.Series) -> str | None:
    widths = Counter(len(value.replace(" ", "")) for value in filter(_DIGITS_AND_SPACES.fullmatch, probe))
    usual_width, count = widths.most_common(1)[0] if widths else (0, 0)
    fixed_width = usual_width if count >= _MOST * len(probe) else 0
    is_named_code = "code" in hinted and usual_width >= 3 and widths.total() * 2 > len(probe)
    if is_named_code or ("numbered" in hinted and fixed_width >= 5):
        return "by its name it holds codes, not quantities."
    if (fixed_width >= 9 and not hinted & {"measure", "moment"}) or found_in(text, _TOO_LONG_FOR_A_NUMBER):
        return "long strings of digits are identifiers."
    return None


def _has_twin_versions(probe: Sequence[str], text: pl.Series) -> bool:
    """Whether the values are few, and 1.10 is among them as well as 1.1."""
    if "." not in "".join(probe) or len(set(probe)) > _MOST_VERSIONS or share(probe, _VERSION) < _MOST:
        return False
    distinct = text.unique()
    if len(distinct) > _MOST_VERSIONS or found_in(distinct, r"[0-9]+\.0[0-9]+"):
        return False
    twins = [value for value in found_in(distinct, r"[0-9]+\.[1-9][0-9]*") if f"{value}0" in distinct]
    return any(_follows_other_versions(f"{value}0", distinct) for value in twins)


def _follows_other_versions(version: str, distinct: pl.Series) -> bool:
    """Whether versions could well have come so far: 1.10 needs no company, but 1.50 needs a 1.49 or the like."""
    major, _, minor = version.partition(".")
    return minor == "10" or any(f"{major}.{int(minor) + step}" in distinct for step in (-2, -1, 1, 2))


def why_not_powers(name: str, text: pl.Series) -> str | None:
    """For values with an E between digits."""
    if not text.str.contains("[0-9][eE]").any():
        return None
    if rounded_codes(name, text):
        return "these look like codes, not quantities."
    if matches(text, "[0-9]+[eE][0-9]+").any() and not text.str.contains(r"\.|[eE][-+]").any():
        return "a value like 9e42 may be a code."
    return None


# Lists of numbers, whose commas would pass for decimal marks or for separators of thousands

_LIST = "[0-9]+(?:(?:, ?| )[0-9]+)+"
_ONE_NUMBER = re.compile("[0-9]+,[0-9]+|[0-9]{1,3}(?:[, ][0-9]{3})+(?:,[0-9]+)?|[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}")
_LIST_ITEM = re.compile("[1-9][0-9]{0,2}")
_VALUES_STUDIED = 2_000
_MOST_TYPOS = 0.05
_MOST_CHOICES = 15
_BEYOND_CHANCE = 5


class Lists(Enum):
    """Whether a column holds lists of numbers."""

    NO = auto()
    UNLESS_DECIMAL_COMMAS = auto()
    """They look like ticked boxes, `1,3` and `2,4`, but so may a few measures in a file with decimal commas."""
    YES = auto()


def are_lists(name: str, text: pl.Series) -> Lists:
    hinted = hints(name)
    studied = text.gather_every(len(text) // _VALUES_STUDIED + 1)
    joined = found_in(studied, _LIST)
    as_numbers = sum(_ONE_NUMBER.fullmatch(value) is not None for value in joined)
    if not as_numbers or hinted & {"measure", "money"}:
        return Lists.NO
    if "list" in hinted or len(joined) - as_numbers > _MOST_TYPOS * len(joined):
        return Lists.YES
    values = [re.split("[, ]", value) for value in found_in(studied, ".*[0-9].*")]
    if not all(_LIST_ITEM.fullmatch(item) for items in values for item in items):
        return Lists.NO
    return _judged_by_items([list(map(int, items)) for items in values])


def _judged_by_items(lists: list[list[int]]) -> Lists:
    all_ascend = all(items == sorted(set(items)) for items in lists)
    if min(map(min, lists)) >= 100:
        # Numbers that differ a thousandfold would not all start with three digits.
        lengths_differ = len(set(map(len, lists))) > 1
        return Lists.YES if lengths_differ or (all_ascend and len(lists) >= _BEYOND_CHANCE) else Lists.NO
    # Nobody ticks a box twice, whereas a measure is as likely to be 2,2 as 2,3.
    has_no_repeats = all(len(set(items)) == len(items) for items in lists)
    largest = max(map(max, lists))
    are_ticked_boxes = largest <= _MOST_CHOICES and (all_ascend or (has_no_repeats and largest < 10))
    return Lists.UNLESS_DECIMAL_COMMAS if are_ticked_boxes else Lists.NO


# Money

_LETTERS = r"[^\W\d_]+\.?"
_WITH_LETTERS = rf".*{_LETTERS}[-‐–+(\s]*[0-9].*|.*[0-9][-‐–\s]*{_LETTERS}\)?"
# Groups of thousands or cents, which no ticket, room or version has.
_SPELLED_AS_AMOUNT = r".*[0-9](?:[.,][0-9]{2,3}|[ '’][0-9]{3}|[.,]-)(?:[^0-9].*)?"


def why_not_money(name: str, text: pl.Series) -> str | None:
    """Many prefixes of tickets, courses and rooms are currencies too, and so is Ft."""
    lettered = text.filter(matches(text, _WITH_LETTERS))
    if lettered.is_empty() or text.str.contains(r"\p{Sc}").any() or not _may_be_codes(name, text, lettered):
        return None
    return 'these may be codes or measures. If they are amounts, set type = "money".'


def _may_be_codes(name: str, text: pl.Series, lettered: pl.Series) -> bool:
    hinted = hints(name)
    if hinted & LABELS or _are_hyphenated(lettered, "[0-9]+"):
        return True
    if "money" in hinted:
        return False
    if matches(text, _SPELLED_AS_AMOUNT).any():
        return _are_hyphenated(text, "[0-9.,]+")
    suffixes = lettered.str.extract(rf"[0-9]\s*({_LETTERS})$").drop_nulls().unique()
    return suffixes.is_empty() or any(map(unit_named, suffixes))


def _are_hyphenated(text: pl.Series, digits: str) -> bool:
    """Whether all are like CAD-101 or 101-CAD."""
    return matches(text, f"{_LETTERS}[-‐–]{digits}|{digits}[-‐–]{_LETTERS}").all()


# Dates and times

SPAN = r"(?i:.*[^:0-9T][0-9]{1,2}:[0-9]{2}(?: ?[ap]\.?m\.?)?[-−][0-9]{1,2}(?:[^0-9].*)?)"
"""The end of 08:00-12:00 would pass for a UTC offset, which nearly always follows seconds or a T."""

_ISO_SPAN = ".*T[0-9]{2}:[0-9]{2}-[0-9]{2}:[0-9]{2}"
_SURE_OFFSET = r"[0-9] ?(?:Z$|\+[0-9])"
_BARE_CLOCK = r"[0-9]{1,2}(:[0-9]{2}){1,2}(\.[0-9]+)?"
# Among this many sort codes, several would be no date.
_MANY_DAYS = 12


def why_not_moments(name: str, probe: Sequence[str], text: pl.Series) -> str | None:
    hinted = hints(name)
    is_named_moment = bool(hinted & {"moment", "birth"})
    if not is_named_moment and (hinted & {"version", "code"} or _may_be_versions(probe) or _may_be_sort_codes(probe)):
        return 'these may be versions or codes. If they are dates, set type = "date".'
    if _are_spans(text):
        return "these may be spans of time, not times with a UTC offset."
    has_minutes_and_seconds = "moment" not in hinted and share(probe, "[0-9]:[0-9]{2}") > 0
    if share(probe, _BARE_CLOCK) > 0.5 and ("duration" in hinted or has_minutes_and_seconds):
        return "these may be durations, not times of day."
    return None


def _may_be_versions(probe: Sequence[str]) -> bool:
    """Dates like 01.02.26 have two digits in each part and some leading zeros. Versions have neither."""
    dotted = [value for value in probe if re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,2}){2}", value)]
    if not dotted:
        return False
    return share(dotted, r"(\d\d\.){2}\d\d") < 1 or share(dotted, r"(.*\.)?0.*") == 0


def _may_be_sort_codes(probe: Sequence[str]) -> bool:
    return share(probe, r"[0-9]{1,2}([- ][0-9]{1,2}){2}") > _MOST and len(set(probe)) < _MANY_DAYS


def _are_spans(text: pl.Series) -> bool:
    if not matches(text, f"{SPAN}|{_ISO_SPAN}").any() or text.str.contains(_SURE_OFFSET).any():
        return False
    all_end_after_start = all(value[-11:-6] < value[-5:] for value in found_in(text, _ISO_SPAN))
    return bool(found_in(text, SPAN)) or all_end_after_start
