"""What the reasons in a rejects file say of the table that it came from.

Rejects are no fair sample: by their own evidence, the wrong currency would be the usual one.
"""

import re
from collections.abc import Iterator

import polars as pl

from rowsift.currencies import CODES, SIGNS
from rowsift.values.evidence import Conventions, Options

NOT_IN = "is not in"
MIXED_CURRENCIES = "is ambiguous: the column mixes currencies, so set currency"
NO_DAY_ORDER = "is ambiguous: set day_first to true or false to say whether the day or the month comes first"
STORED_OR_TYPED = 'is ambiguous: this format stores numbers with a point, so if it is one, set decimal_mark to "."'

_UNSETTLED = {MIXED_CURRENCIES: "currency", NO_DAY_ORDER: "day_first"}
_REASON = r'^(?<column>.+?): "(?<value>.*)" (?<words>is .+)$'
_UNREAD_NUMBER = "^is (?:not (?:a number|a whole number|an amount)|ambiguous: set decimal_mark)"

# The name under which a ruling holds for the whole table.
ANY_COLUMN = ""
STORED_MARK = ANY_COLUMN, "stored"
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


def _remarked(rejects: pl.DataFrame) -> Iterator[tuple[str, str | None]]:
    """Each key on which there are remarks, with its value if it holds for all the sources that may need it."""
    # A broken line has no remark, and the cells of another source are no evidence for it.
    unvouched = set(rejects["source"].filter(rejects["is_broken"])) if rejects["source"].n_unique() > 1 else set()
    for key in _TWO_READINGS:
        having = {
            value: sources
            for (its_key, value), remark in _REMARKS.items()
            if its_key == key
            and (sources := set(rejects["source"].filter(rejects["reason"].str.contains(remark, literal=True))))
        }
        if len(having) > 1 or unvouched.difference(*having.values()):
            yield key, None
        elif having:
            yield key, next(iter(having))


def rulings_in(rejects: pl.DataFrame, stores_numbers: bool) -> dict[tuple[str, str], str | None]:
    """By column and key, the value that was settled on, or None if none could be."""
    rulings = {(ANY_COLUMN, key): value for key, value in _remarked(rejects)}
    reasons = rejects["reason"].str.replace_many(list(_REMARKS.values()), [""])
    if stores_numbers or reasons.str.contains(STORED_OR_TYPED, literal=True).any():
        rulings[STORED_MARK] = "."
    each = reasons.str.split("; ").explode(empty_as_null=True).str.extract_groups(_REASON).struct.unnest()
    may_have_other_mark = each["value"].str.contains("[0-9][.,][0-9]") & each["words"].str.contains(_UNREAD_NUMBER)
    rulings |= {(column, "decimal_mark"): None for column in each["column"].filter(may_have_other_mark).unique()}
    for column, words in each.drop("value").drop_nulls().unique(maintain_order=True).iter_rows():
        if words in _UNSETTLED:
            rulings[column, _UNSETTLED[words]] = None
        elif (named := re.fullmatch(f"{NOT_IN} (.+)", words)) and (named[1] in SIGNS or named[1] in CODES):
            rulings[column, "currency"] = named[1]
    return rulings
