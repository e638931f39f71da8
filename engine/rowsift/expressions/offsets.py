"""Datetimes with offsets, in a column with no zone. They are held in UTC, whose day is not theirs."""

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.wording import quoted

_OFFSET = r":[0-9]{2}(\.[0-9]+)? ?[+-][0:]*[1-9]"


def shows_offset(text: pl.Series) -> bool:
    """Whether any of the text has a time with an offset other than UTC's."""
    return bool(text.str.contains(_OFFSET).any())


def no_zone(subject: str) -> RowsiftError:
    """The error for reading the day or the hour of such a datetime."""
    return RowsiftError(
        f"{quoted(subject)} has UTC offsets but no time zone, so its day and hour are not settled",
        "Set timezone on the column, or wrap it as in timezone('Europe/Paris', …). 'UTC' is a zone too.",
    )
