"""What the reasons in a rejects file say about the table that it came from.

Rejects are no fair sample: by their own evidence, the wrong currency would be the usual one. So a reject's reasons
carry what the whole table settled or left open, and the words below are part of the format of a rejects file.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import polars as pl

from rowsift.values.evidence import ColumnSettings, Conventions, SavedConventions
from rowsift.values.vocabulary import CURRENCY_CODES, CURRENCY_SIGNS

NOT_IN = "is not in"
MIXED_CURRENCIES = "is ambiguous: the column mixes currencies, so set currency"
MIXED_PERCENT = "is ambiguous: only some of the column's numbers have a % sign, so set percent"
NO_DECIMAL_MARK = 'is ambiguous: set decimal_mark to "." or "," to say which one starts the fraction'
STORED_OR_TYPED = 'is ambiguous: this format stores numbers with a point, so if it is one, set decimal_mark to "."'
NO_DAY_ORDER = "is ambiguous: set day_first to true or false to say whether the day or the month comes first"
NO_CENTURY = "is ambiguous: set first_year to say which century its two-digit year is in"
NO_AM_OR_PM = 'is ambiguous: the column seems to have lost its am and pm, but if not, set clock to "as written"'
NO_TIME = 'is ambiguous: the column seems to have lost its times of day, but if not, set clock to "as written"'

_OPEN_KEYS = {
    MIXED_CURRENCIES: "currency",
    NO_DAY_ORDER: "day_first",
    NO_CENTURY: "first_year",
    NO_AM_OR_PM: "clock",
    NO_TIME: "clock",
}
_REASON = r'^(?<column>.+?): "(?<value>.*)" (?<words>is .+)$'
_UNREAD_NUMBER = "^is (?:not (?:a number|a whole number|an amount)|ambiguous: set decimal_mark)"

# Columns go by number, so that a reason names only those that fail.
_REMARK = r" \(column ([0-9]+) ([a-z ]+)\)"
_SETTINGS_BY_REMARK = {
    "is day first": ("day_first", "day"),
    "is month first": ("day_first", "month"),
    "has a decimal point": ("decimal_mark", "."),
    "has a decimal comma": ("decimal_mark", ","),
}
_HAS_TWO_READINGS = {
    "day_first": r"^\D*(?:0?[1-9]|1[0-2])[-./ ]+(?:0?[1-9]|1[0-2])[-./ ]",
    "decimal_mark": r"^\D*[1-9][0-9]{0,2}[.,][0-9]{3}\D*$",
}


def remarks(
    number: int, options: ColumnSettings, conventions: Conventions, text: Callable[[], pl.Series]
) -> Iterator[tuple[str, pl.Series]]:
    """Words to follow the reasons, each with the cells of column `number` that were read by what other rows showed."""
    settled = {
        "day_first": {True: "day", False: "month", None: None}[conventions.day_first],
        "decimal_mark": conventions.mark if conventions.mark_is_sure else None,
    }
    for words, (key, value) in _SETTINGS_BY_REMARK.items():
        if settled[key] == value and options.get(key) is None:
            yield f" (column {number} {words})", text().str.contains(_HAS_TWO_READINGS[key]).fill_null(False)


def conventions_in_rejects(rejects: pl.DataFrame, headers: Sequence[str], stores_numbers: bool) -> SavedConventions:
    """Read the conventions from a rejects file's `source`, `reason` and `is_broken` of each row."""
    reasons = rejects["reason"].str.replace_all(_REMARK, "")
    has_stored_numbers = stores_numbers or reasons.str.contains(STORED_OR_TYPED, literal=True).any()
    return SavedConventions(_from_reasons(reasons), _from_remarks(rejects, headers), has_stored_numbers)


def _from_remarks(rejects: pl.DataFrame, headers: Sequence[str]) -> dict[tuple[str | None, str], str | None]:
    """The settings by header and key. One source says nothing of another, so a remark holds only if all have it."""
    source_count = rejects["source"].n_unique()
    if source_count > 1 and rejects["is_broken"].any():
        return dict.fromkeys(product(headers, _HAS_TWO_READINGS))

    found = rejects.select("source", remark=pl.col("reason").str.extract_all(_REMARK))
    found = found.explode("remark", empty_as_null=True).drop_nulls("remark")
    settings: dict[tuple[str | None, str], str | None] = {}
    for remark, sources in found.group_by("remark").agg(pl.n_unique("source")).iter_rows():
        [(number, words)] = re.findall(_REMARK, remark)
        if words not in _SETTINGS_BY_REMARK or not 0 < int(number) <= len(headers):
            continue
        key, value = _SETTINGS_BY_REMARK[words]
        place = (headers[int(number) - 1], key)
        is_unanimous = sources == source_count and place not in settings
        settings[place] = value if is_unanimous else None
    return settings


def _from_reasons(reasons: pl.Series) -> dict[tuple[str, str], str | None]:
    """The settings by column and key."""
    each = reasons.str.split("; ").explode(empty_as_null=True).str.extract_groups(_REASON).struct.unnest()
    settings: dict[tuple[str, str], str | None] = {}

    may_have_other_mark = each["value"].str.contains("[0-9][.,][0-9]") & each["words"].str.contains(_UNREAD_NUMBER)
    for column in each["column"].filter(may_have_other_mark).unique():
        settings[column, "decimal_mark"] = None

    # The odd ones out show what the rest of their column was like.
    for (column,), odd_ones in each.filter(words=MIXED_PERCENT).group_by("column"):
        rest = {"never" if "%" in value or "％" in value else "always" for value in odd_ones["value"]}
        settings[column, "percent"] = rest.pop() if len(rest) == 1 else None

    for column, words in each.drop("value").drop_nulls().unique(maintain_order=True).iter_rows():
        currency = words.removeprefix(f"{NOT_IN} ")
        if words in _OPEN_KEYS:
            settings[column, _OPEN_KEYS[words]] = None
        elif currency in CURRENCY_SIGNS or currency in CURRENCY_CODES:
            settings[column, "currency"] = currency
    return settings
