"""What the reasons in a rejects file say of the table that it came from.

Rejects are no fair sample: by their own evidence, the wrong currency would be the usual one.
"""

import re

import polars as pl

from rowsift.currencies import CODES, SIGNS
from rowsift.values.evidence import Conventions, Options

NOT_IN = "is not in"
MIXED_CURRENCIES = "is ambiguous: the column mixes currencies, so set currency"
NO_DAY_ORDER = "is ambiguous: set day_first to true or false to say whether the day or the month comes first"

_UNSETTLED = {MIXED_CURRENCIES: "currency", NO_DAY_ORDER: "day_first"}
_REASON = r'^(?<column>.+?): "(?<value>.*)" (?<words>is .+)$'
_UNREAD_NUMBER = "^is (?:not (?:a number|a whole number|an amount)|ambiguous: set decimal_mark)"

# The name under which a ruling holds for the whole table.
ANY_COLUMN = ""
_REMARKS = {
    ("day_first", "day"): " (dates are day first)",
    ("day_first", "month"): " (dates are month first)",
    ("decimal_mark", "."): " (numbers have a decimal point)",
    ("decimal_mark", ","): " (numbers have a decimal comma)",
}
_TWO_READINGS = {
    "day_first": r"^\D*(?:0?[1-9]|1[0-2])[-./ ]+(?:0?[1-9]|1[0-2])[-./ ]",
    "decimal_mark": r"^\D*[1-9][0-9]{0,2}[.,][0-9]{3}\D*$",
}


def remarks(options: Options, conventions: Conventions, text: pl.Series, rows: pl.Series) -> dict[str, pl.Series]:
    """Words to follow the reasons of those `rows` whose cell was read by what the other rows showed."""
    order = None if conventions.day_first is None else "day" if conventions.day_first else "month"
    settled = {"day_first": order, "decimal_mark": conventions.mark if conventions.mark_is_sure else None}
    return {
        _REMARKS[key, value]: text[rows].str.contains(_TWO_READINGS[key]).fill_null(False)
        for key, value in settled.items()
        if value and options.get(key) is None
    }


def rulings_in(reasons: pl.Series) -> dict[tuple[str, str], str | None]:
    """By column and key, the value that was settled on, or None if none could be."""
    rulings: dict[tuple[str, str], str | None] = {}
    for (key, value), remark in _REMARKS.items():
        if reasons.str.contains(remark, literal=True).any():
            rulings[ANY_COLUMN, key] = None if (ANY_COLUMN, key) in rulings else value
            reasons = reasons.str.replace(remark, "", literal=True)
    each = reasons.str.split("; ").explode(empty_as_null=True).str.extract_groups(_REASON).struct.unnest()
    may_have_other_mark = each["value"].str.contains("[0-9][.,][0-9]") & each["words"].str.contains(_UNREAD_NUMBER)
    rulings |= {(column, "decimal_mark"): None for column in each["column"].filter(may_have_other_mark).unique()}
    for column, words in each.drop("value").drop_nulls().unique(maintain_order=True).iter_rows():
        if words in _UNSETTLED:
            rulings[column, _UNSETTLED[words]] = None
        elif (named := re.fullmatch(f"{NOT_IN} (.+)", words)) and (named[1] in SIGNS or named[1] in CODES):
            rulings[column, "currency"] = named[1]
    return rulings
