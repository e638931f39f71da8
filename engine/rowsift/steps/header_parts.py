"""Cutting a header such as "Net sales 2025" into its parts."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from rowsift.values.cells import kind_of
from rowsift.values.header_words import period_of


def is_period_or_number(text: str) -> bool:
    return period_of(text) is not None or kind_of(text).is_numeric


def header_parts(headers: Sequence[str], settings: Mapping[str, Any], count: int) -> list[list[str]]:
    """Return the parts of each header, by the step's names_pattern or names_split. The latter gives `count` at most."""
    if "names_pattern" in settings:
        all_parts = _groups(headers, settings["names_pattern"])
    elif "names_split" in settings:
        all_parts = [_split(header, settings["names_split"], count) for header in headers]
    else:
        return [[header] for header in headers]
    return [[part.strip() for part in parts] for parts in all_parts]


def _groups(headers: Sequence[str], pattern: str) -> list[list[str]]:
    # The empty group at the end is null only where the pattern does not match.
    found = pl.Series(headers, dtype=pl.String).str.extract_groups(f"(?:{pattern})()").struct.unnest()
    return [[] if end is None else [group or "" for group in groups] for *groups, end in found.iter_rows()]


def _split(header: str, separator: str, count: int) -> list[str]:
    """Where there are pieces to spare, a period or number at either end is one part. Otherwise the first takes them.

    "Net sales Jan 2025" gives "Net sales" and "Jan 2025", and "Net sales North" gives "Net sales" and "North".
    """
    pieces = header.split(separator)
    if len(pieces) <= count:
        return pieces
    for size in range(len(pieces) - count + 1, 0, -1):
        ending = separator.join(pieces[-size:])
        if is_period_or_number(ending):
            return [*separator.join(pieces[:-size]).rsplit(separator, count - 2), ending]
        opening = separator.join(pieces[:size])
        if is_period_or_number(opening):
            return [opening, *separator.join(pieces[size:]).split(separator, count - 2)]
    return header.rsplit(separator, count - 1)
