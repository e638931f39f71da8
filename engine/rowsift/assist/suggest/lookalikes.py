"""Text that would parse as a number, date or time, but is not one. Each function says why, or gives None."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from rowsift.assist.suggest.hints import LABELS, hints
from rowsift.assist.suggest.lists import are_lists
from rowsift.assist.suggest.rounding import rounded_codes
from rowsift.assist.suggest.words import found_in, unit_named
from rowsift.series import matches

_MOST = 0.8
# Other programs keep 15 digits of a number.
_LONG_DIGITS = r"-?[0-9]{16,}"
_LETTERS = r"[^\W\d_]+\.?"
_HYPHENATED = f"{_LETTERS}[-‐–]{{0}}|{{0}}[-‐–]{_LETTERS}"
# Groups of thousands or cents, which no ticket, room or version has.
_SPELT_AS_AMOUNT = r".*[0-9](?:[.,][0-9]{2,3}|[ '’][0-9]{3}|[.,]-)(?:[^0-9].*)?"
# The end of 08:00-12:00 would pass for a UTC offset, which nearly always follows seconds or a T.
SPAN = r"(?i:.*[^:0-9T][0-9]{1,2}:[0-9]{2}(?: ?[ap]\.?m\.?)?[-−][0-9]{1,2}(?:[^0-9].*)?)"
_ISO_SPAN = ".*T[0-9]{2}:[0-9]{2}-[0-9]{2}:[0-9]{2}"
# Among this many sort codes, several would be no date.
_MANY_DAYS = 12
# No part of a version starts with a zero, as the cents of 1.05 do.
_VERSION = r"[0-9]+(?:\.(?:0|[1-9][0-9]*))*"
_MOST_VERSIONS = 40


def share(probe: Sequence[str], pattern: str) -> float:
    return sum(map(bool, map(re.compile(pattern).fullmatch, probe))) / len(probe)


def _twin_version(probe: Sequence[str], text: pl.Series) -> str | None:
    """1.1, if 1.10 is there too and the values are few."""
    if "." not in "".join(probe) or len(set(probe)) > _MOST_VERSIONS or share(probe, _VERSION) < _MOST:
        return None
    distinct = text.unique()
    if len(distinct) > _MOST_VERSIONS or found_in(distinct, r"[0-9]+\.0[0-9]+"):
        return None
    return next((value for value in found_in(distinct, r"[0-9]+\.[1-9][0-9]*") if f"{value}0" in distinct), None)


def why_not_numbers(name: str, probe: Sequence[str], text: pl.Series) -> str | None:
    hinted = hints(name)
    widths = Counter(len(value.replace(" ", "")) for value in filter(re.compile("[0-9 ]+").fullmatch, probe))
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    is_fixed = count >= _MOST * len(probe)
    if "version" in hinted or share(probe, r"[0-9]{1,3}(\.[0-9]{1,3}){3}") == 1:
        return "these are labels, not quantities."
    if not hinted & {"measure", "money"} and (twin := _twin_version(probe, text)):
        return f'{twin} and {twin}0 may be two versions. If they are one number, set type = "decimal".'
    if ("code" in hinted and width >= 3 and widths.total() * 2 > len(probe)) or (
        is_fixed and width >= 5 and "numbered" in hinted
    ):
        return "by its name it holds codes, not quantities."
    if share(probe, r"\+[0-9 ]{7,}") > 0.5:
        return "these look like phone numbers."
    if (is_fixed and width >= 9 and not hinted & {"measure", "moment"}) or found_in(text, _LONG_DIGITS):
        return "long strings of digits are identifiers."
    return None


def why_not_odd_numbers(name: str, text: pl.Series, *, assumes_point: bool) -> str | None:
    """For a column that holds more than plain whole numbers."""
    if text.str.contains("[0-9][eE]").any():
        if rounded_codes(name, text):
            return "these look like codes, not quantities."
        if matches(text, "[0-9]+[eE][0-9]+").any() and not text.str.contains(r"\.|[eE][-+]").any():
            return "a value like 9e42 may be a code."
    if are_lists(name, text, assumes_point=assumes_point):
        return 'these may be lists of numbers. If each is one number, set type = "decimal".'
    return None


def why_not_money(name: str, text: pl.Series) -> str | None:
    """Many prefixes of tickets, courses and rooms are currencies too, and so is Ft."""
    hinted = hints(name)
    lettered = text.filter(matches(text, rf".*{_LETTERS}[-‐–+(\s]*[0-9].*|.*[0-9][-‐–\s]*{_LETTERS}\)?"))
    if lettered.is_empty() or text.str.contains(r"\p{Sc}").any():
        return None
    why = 'these may be codes or measures. If they are amounts, set type = "money".'
    if hinted & LABELS or matches(lettered, _HYPHENATED.format("[0-9]+")).all():
        return why
    if "money" in hinted:
        return None
    if matches(text, _SPELT_AS_AMOUNT).any():
        return why if matches(text, _HYPHENATED.format("[0-9.,]+")).all() else None
    suffixes = lettered.str.extract(rf"[0-9]\s*({_LETTERS})$").drop_nulls().unique()
    return why if suffixes.is_empty() or any(map(unit_named, suffixes)) else None


def _are_spans(text: pl.Series) -> bool:
    if not matches(text, f"{SPAN}|{_ISO_SPAN}").any() or text.str.contains(r"[0-9] ?(?:Z$|\+[0-9])").any():
        return False
    return bool(found_in(text, SPAN)) or all(one[-11:-6] < one[-5:] for one in found_in(text, _ISO_SPAN))


def _may_be_labels(probe: Sequence[str]) -> bool:
    """A version has no leading zeros, and a sort code is three pairs of digits."""
    dotted = [value for value in probe if re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,2}){2}", value)]
    if dotted and (share(dotted, r"(\d\d\.){2}\d\d") < 1 or not share(dotted, r"(.*\.)?0.*")):
        return True
    return share(probe, r"[0-9]{1,2}([- ][0-9]{1,2}){2}") > _MOST and len(set(probe)) < _MANY_DAYS


def why_not_moments(name: str, probe: Sequence[str], text: pl.Series) -> str | None:
    hinted = hints(name)
    if not hinted & {"moment", "birth"} and (hinted & {"version", "code"} or _may_be_labels(probe)):
        return 'these may be versions or codes. If they are dates, set type = "date".'
    if _are_spans(text):
        return "these may be spans of time, not times with a UTC offset."
    bare_clocks = share(probe, r"[0-9]{1,2}(:[0-9]{2}){1,2}(\.[0-9]+)?") > 0.5
    if bare_clocks and ("duration" in hinted or ("moment" not in hinted and share(probe, "[0-9]:[0-9]{2}"))):
        return "these may be durations, not times of day."
    return None
