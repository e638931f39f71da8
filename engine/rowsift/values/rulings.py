"""What the reasons in a rejects file say of the table that it came from.

Rejects are no fair sample: by their own evidence, the wrong currency would be the usual one.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import polars as pl

from rowsift.values.currency_codes import CODES, SIGNS
from rowsift.values.evidence import Conventions, Options, SavedConventions

NOT_IN = "is not in"
MIXED_CURRENCIES = "is ambiguous: the column mixes currencies, so set currency"
NO_DAY_ORDER = "is ambiguous: set day_first to true or false to say whether the day or the month comes first"
STORED_OR_TYPED = 'is ambiguous: this format stores numbers with a point, so if it is one, set decimal_mark to "."'

_UNSETTLED = {MIXED_CURRENCIES: "currency", NO_DAY_ORDER: "day_first"}
_REASON = r'^(?<column>.+?): "(?<value>.*)" (?<words>is .+)$'
_UNREAD_NUMBER = "^is (?:not (?:a number|a whole number|an amount)|ambiguous: set decimal_mark)"

# Columns go by number, so that a reason names only those that fail.
_REMARK = r" \(column ([0-9]+) ([a-z ]+)\)"
_MEANINGS = {
    "is day first": ("day_first", "day"),
    "is month first": ("day_first", "month"),
    "has a decimal point": ("decimal_mark", "."),
    "has a decimal comma": ("decimal_mark", ","),
}
_TWO_READINGS = {
    "day_first": r"^\D*(?:0?[1-9]|1[0-2])[-./ ]+(?:0?[1-9]|1[0-2])[-./ ]",
    "decimal_mark": r"^\D*[1-9][0-9]{0,2}[.,][0-9]{3}\D*$",
}


def remarks(
    number: int, options: Options, conventions: Conventions, text: Callable[[], pl.Series]
) -> Iterator[tuple[str, pl.Series]]:
    """Words to follow the reasons, each with the cells of column `number` that were read by what other rows showed."""
    order = None if conventions.day_first is None else "day" if conventions.day_first else "month"
    settled = {"day_first": order, "decimal_mark": conventions.mark if conventions.mark_is_sure else None}
    for words, (key, value) in _MEANINGS.items():
        if settled[key] == value and options.get(key) is None:
            yield f" (column {number} {words})", text().str.contains(_TWO_READINGS[key]).fill_null(False)


def rulings_in(rejects: pl.DataFrame, headers: Sequence[str], stores_numbers: bool) -> SavedConventions:
    """`rejects` has each source, a reason, and whether that is for a broken line."""
    reasons = rejects["reason"].str.replace_all(_REMARK, "")
    has_stored = reasons.str.contains(STORED_OR_TYPED, literal=True).any()
    return SavedConventions(_from_reasons(reasons), _from_remarks(rejects, headers), stores_numbers or has_stored)


def _from_remarks(rejects: pl.DataFrame, headers: Sequence[str]) -> dict[tuple[str | None, str], str | None]:
    """One source says nothing of another, so a remark holds only if all of them have it."""
    count, rulings = rejects["source"].n_unique(), dict[tuple[str | None, str], str | None]()
    if count > 1 and rejects["is_broken"].any():
        return dict.fromkeys(product(headers, _TWO_READINGS))
    found = rejects.select("source", pl.col("reason").str.extract_all(_REMARK)).explode("reason", empty_as_null=True)
    for remark, sources in found.drop_nulls("reason").group_by("reason").agg(pl.n_unique("source")).iter_rows():
        [(number, words)] = re.findall(_REMARK, remark)
        if words in _MEANINGS and 0 < int(number) <= len(headers):
            key, value = _MEANINGS[words]
            place = headers[int(number) - 1], key
            rulings[place] = value if sources == count and place not in rulings else None
    return rulings


def _from_reasons(reasons: pl.Series) -> dict[tuple[str, str], str | None]:
    rulings: dict[tuple[str, str], str | None] = {}
    each = reasons.str.split("; ").explode(empty_as_null=True).str.extract_groups(_REASON).struct.unnest()
    may_have_other_mark = each["value"].str.contains("[0-9][.,][0-9]") & each["words"].str.contains(_UNREAD_NUMBER)
    rulings |= {(column, "decimal_mark"): None for column in each["column"].filter(may_have_other_mark).unique()}
    for column, words in each.drop("value").drop_nulls().unique(maintain_order=True).iter_rows():
        if words in _UNSETTLED:
            rulings[column, _UNSETTLED[words]] = None
        elif (named := re.fullmatch(f"{NOT_IN} (.+)", words)) and (named[1] in SIGNS or named[1] in CODES):
            rulings[column, "currency"] = named[1]
    return rulings
