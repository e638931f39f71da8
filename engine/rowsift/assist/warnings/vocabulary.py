"""Columns that hold a closed list of values, and the cells that are not on it."""

import re
from collections.abc import Collection

from rowsift.rules.similarity import edit_distance

LARGEST_VOCABULARY = 30
_ESTABLISHED = 4
# A value this many times rarer than one that it nearly spells is in its shadow.
_SHADOW = 20
_GAP = 3
_FEWEST_SLIPS = 3
_SHORT = 3


def strays(counts: dict[str, int], variants: Collection[str], vouched: set[str]) -> list[str]:
    """The rare values, if so many of them are slips that the common ones must be the whole list.

    `counts` has the commonest first. `variants` are known to be slips, and `vouched` values to be right.
    """
    listed: list[str] = []
    rare, slips, newcomers = [], len(variants), 0
    for value, count in counts.items():
        if value in variants:
            continue
        ratio = _SHADOW if count >= _ESTABLISHED else _ESTABLISHED
        near = [one for one in listed if counts[one] >= ratio * count and edit_distance(value, one) == 1]
        is_slip = any(not _are_siblings(value, one) for one in near)
        if value not in vouched and (is_slip or _is_far_rarer(count, [counts[one] for one in listed])):
            rare.append(value)
            slips += is_slip
            newcomers += not near and value.isalpha() == listed[0].isalpha()
        else:
            listed.append(value)
        if len(listed) > LARGEST_VOCABULARY:
            return []
    return rare if slips >= max(_FEWEST_SLIPS, newcomers / 3) else []


def _is_far_rarer(count: int, listed: list[int]) -> bool:
    """An open list has values of every frequency."""
    return count < _ESTABLISHED and bool(listed) and count <= max(listed[-1] / _GAP, listed[len(listed) // 2] / _SHADOW)


def _are_siblings(one: str, other: str) -> bool:
    """Whether two near values differ as members of a list do: CA and GA, L1 and L12, A and A+."""
    if re.sub(r"[0-9]+|[+-]$", "", one) == re.sub(r"[0-9]+|[+-]$", "", other):
        return True
    return len(one) == len(other) < _SHORT and (one + other).isalpha() and one.isupper() == other.isupper()
