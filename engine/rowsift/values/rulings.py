"""What the reasons in a rejects file say of the table that it came from.

Rejects are no fair sample: by their own evidence, the wrong currency would be the usual one.
"""

import re

import polars as pl

from rowsift.currencies import CODES, SIGNS

NOT_IN = "is not in"
MIXED_CURRENCIES = "is ambiguous: the column mixes currencies, so set currency"
NO_DAY_ORDER = "is ambiguous: set day_first to true or false to say whether the day or the month comes first"

_UNSETTLED = {MIXED_CURRENCIES: "currency", NO_DAY_ORDER: "day_first"}
_REASON = r'^(?<column>.+?): "(?<value>.*)" (?<words>is .+)$'
_UNREAD_NUMBER = "^is (?:not (?:a number|a whole number|an amount)|ambiguous: set decimal_mark)"


def rulings_in(reasons: pl.Series) -> dict[tuple[str, str], str | None]:
    """By column and key, the value that was settled on, or None if none could be."""
    each = reasons.str.split("; ").explode(empty_as_null=True).str.extract_groups(_REASON).struct.unnest()
    rulings: dict[tuple[str, str], str | None] = {}
    may_have_other_mark = each["value"].str.contains("[0-9][.,][0-9]") & each["words"].str.contains(_UNREAD_NUMBER)
    rulings |= {(column, "decimal_mark"): None for column in each["column"].filter(may_have_other_mark).unique()}
    for column, words in each.drop("value").drop_nulls().unique(maintain_order=True).iter_rows():
        if words in _UNSETTLED:
            rulings[column, _UNSETTLED[words]] = None
        elif (named := re.fullmatch(f"{NOT_IN} (.+)", words)) and (named[1] in SIGNS or named[1] in CODES):
            rulings[column, "currency"] = named[1]
    return rulings
