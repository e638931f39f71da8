"""Text that would parse as a number, date or time, but is not one. Each function says why, or gives None."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from rowsift.series import matches
from rowsift.suggest.hints import hints

_MOST = 0.8
# Other programs keep 15 digits of a number.
_LONG_DIGITS = r"-?[0-9]{16,}"
_CODE_OR_RANGE = (
    r"[A-Z]+[-/ ]?[0-9]+[A-Z]?|[0-9]+[-/ ]?[A-Z]{1,2}|[0-9]+[a-d]|[<>≤≥]=? ?[0-9.,]+|[0-9]+ ?\+|[0-9]+(?:[-–/.][0-9]+)+"
)


def share(probe: Sequence[str], pattern: str) -> float:
    whole = re.compile(pattern).fullmatch
    return sum(whole(value) is not None for value in probe) / len(probe)


def why_not_numbers(name: str, probe: Sequence[str], text: pl.Series) -> str | None:
    hinted = hints(name)
    widths = Counter(len(value.replace(" ", "")) for value in probe if re.fullmatch("[0-9 ]+", value))
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    is_fixed = count >= _MOST * len(probe)
    if "version" in hinted or share(probe, r"[0-9]{1,3}(\.[0-9]{1,3}){3}") == 1:
        return "these are labels, not quantities."
    if ("code" in hinted and width >= 3 and widths.total() * 2 > len(probe)) or (
        is_fixed and width >= 5 and "numbered" in hinted
    ):
        return "by its name it holds codes, not quantities."
    if share(probe, r"\+[0-9 ]{7,}") > 0.5:
        return "these look like phone numbers."
    if (is_fixed and width >= 9 and not hinted & {"measure", "moment"}) or matches(text, _LONG_DIGITS).any():
        return "long strings of digits are identifiers."
    if share(probe, "[A-Za-z]+[0-9]+") > 0.5 and "measure" not in hinted:
        return "these look like codes."
    if text.str.contains_any(["e", "E"]).any():
        bare_powers = matches(text, "[0-9]+[eE][0-9]+").any()
        if bare_powers and not text.str.contains(r"\.|[eE][-+]").any():
            return "a value like 9e42 may be a code."
    return None


def why_not_moments(name: str, probe: Sequence[str]) -> str | None:
    hinted = hints(name)
    unpadded_dots = share(probe, r"[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{1,2}") > share(probe, r"(\d\d\.){2}\d\d")
    if "moment" not in hinted and (unpadded_dots or hinted & {"version", "code"}):
        return "these may be versions or codes, not dates."
    bare_clocks = share(probe, r"[0-9]{1,2}(:[0-9]{2}){1,2}(\.[0-9]+)?") > 0.5
    if bare_clocks and ("duration" in hinted or ("moment" not in hinted and share(probe, "[0-9]:[0-9]{2}"))):
        return "these may be durations, not times of day."
    return None


def are_deliberate(misfits: pl.Series, kind: str) -> bool:
    """Whether the values that do not fit a type are of a kind that a tidy column has: 12A, 5+, <0.1, 25:10."""
    patterns = {
        "integer": _CODE_OR_RANGE,
        "decimal": _CODE_OR_RANGE,
        "time": r"(?:2[4-9]|[3-9][0-9]|[0-9]{3,}):[0-9:]+",
    }
    return kind in patterns and matches(misfits, patterns[kind]).sum() >= _MOST * len(misfits) > 0
