"""Quick searches of a sampled column. In a wide table most columns are short, and Python is quicker for those."""

import re
from collections.abc import Sequence

import polars as pl

from rowsift.rules.shapes import BARE_NUMBER
from rowsift.series import filled_texts, matches

WITH_UNIT = rf"^({BARE_NUMBER})\s*((?:[^\W\d_]|[%°])[^0-9]*)$"
"""A number, and the text after it."""

# Python searches this many values in the time that Polars takes to start.
_FEW = 400


def found_in(text: pl.Series, pattern: str) -> list[str]:
    """The distinct values that match a pattern, in order. Python and Polars must read the pattern alike."""
    count = text.count()
    if not count:
        return []
    if count <= _FEW:
        return sorted(filter(re.compile(pattern).fullmatch, set(filled_texts(text))))
    is_found = matches(text, pattern)
    return sorted(text.filter(is_found).unique()) if is_found.any() else []


def spread(text: pl.Series, most: int) -> list[str]:
    """Up to this many values, at even steps."""
    step = len(text) // most + 1
    if len(text) <= _FEW:
        return text.to_list()[::step]
    return text.gather_every(step).to_list()


def share(values: Sequence[str], pattern: str) -> float:
    """The share of the values that match a pattern."""
    return sum(map(bool, map(re.compile(pattern).fullmatch, values))) / len(values)
