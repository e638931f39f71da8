"""Lists of numbers, whose commas would pass for decimal marks or for separators of thousands."""

import re

import polars as pl

from rowsift.assist.suggest.hints import hints
from rowsift.assist.suggest.words import found_in

_LIST = "[0-9]+(?:(?:, ?| )[0-9]+)+"
_ONE_NUMBER = re.compile("[0-9]+,[0-9]+|[0-9]{1,3}(?:[, ][0-9]{3})+(?:,[0-9]+)?|[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}")
_STUDIED = 2_000
_MOST_TYPOS = 0.05
_MOST_CHOICES = 15
_BEYOND_CHANCE = 5


def are_lists(name: str, text: pl.Series, *, assumes_point: bool) -> bool:
    """`assumes_point` if the file's format makes a decimal comma unlikely."""
    studied, hinted = text.gather_every(len(text) // _STUDIED + 1), hints(name)
    joined = found_in(studied, _LIST)
    numbers = sum(_ONE_NUMBER.fullmatch(value) is not None for value in joined)
    if not numbers or hinted & {"measure", "money"}:
        return False
    if "list" in hinted or len(joined) - numbers > _MOST_TYPOS * len(joined):
        return True
    values = [re.split("[, ]", value) for value in found_in(studied, ".*[0-9].*")]
    if not all(re.fullmatch("[1-9][0-9]{0,2}", item) for items in values for item in items):
        return False
    lists = [list(map(int, items)) for items in values]
    ascend = all(items == sorted(set(items)) for items in lists)
    if min(map(min, lists)) >= 100:
        # Numbers that differ a thousandfold would not all start with three digits.
        return len(set(map(len, lists))) > 1 or (ascend and len(lists) >= _BEYOND_CHANCE)
    # Nobody ticks a box twice, whereas a measure is as likely to be 2,2 as 2,3.
    differ = all(len(set(items)) == len(items) for items in lists)
    largest = max(map(max, lists))
    return assumes_point and largest <= _MOST_CHOICES and (ascend or (differ and largest < 10))
