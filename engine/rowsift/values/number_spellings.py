"""How a number is spelled: its digits, and the affix around them of sign, percent, currency and CR or DR.

The column parser and the reader of single cells share all of this, so the patterns suit both Polars and `re`.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from rowsift.values.currencies import accepts
from rowsift.values.vocabulary import CURRENCY_CODES, CURRENCY_SIGNS, CURRENCY_SYMBOL

GAPS = " '’\u00a0\u202f\u2009"
"""What may stand between groups of thousands, besides a point or a comma."""

DIGITS_PART = r"[.,]?[0-9](?:.*[0-9])?(?:\.$)?"
"""Everything from the first digit to the last. What is left of a value is its affix."""

_SHORT_AFFIX = "[^0-9]{0,9}"
LIKE_A_NUMBER = f"{_SHORT_AFFIX}[0-9](?:[0-9.,{GAPS}]*[0-9])?(?:[eE][+-]?[0-9]+)?{_SHORT_AFFIX}"
"""A quick test that keeps most other text from being taken apart."""

_MINUS_SIGNS = "-−–‒﹣－"
_DASH = f"[{_MINUS_SIGNS}—]"
_DASH_AS_AMOUNT = f"{_DASH}(?:[.,]?{_DASH})?"
_CURRENCY_WORD = r"(?:[^\W\d_]|\.)+"
DASH_FOR_ZERO = (
    rf"^(?:(?P<before>[A-Z]{{0,2}}{CURRENCY_SYMBOL}\s*|{_CURRENCY_WORD}\s+){_DASH_AS_AMOUNT}"
    rf"|{_DASH_AS_AMOUNT}(?P<after>\s*{CURRENCY_SYMBOL}|\s+{_CURRENCY_WORD}))$"
)
"""An accounting format shows zero as a dash beside the currency. One alone, or touching letters, is no amount."""

_LEDGER_SIDE = re.compile(r"(?i)(?<![^\W\d_])([CD]R)(?![^\W\d_])\.?")
_SIGN_ARRANGEMENTS = ("#", "+#", "#+", "-#", "#-", "(#)")
# In these a dash may stand for no whole units, as in "Fr. -.50".
_CURRENCIES_WITH_DASH_FOR_UNITS = ("CHF", "Fr", "SFr", "EUR", "€")


def other_mark(mark: str) -> str:
    """A comma for a point, and a point for a comma."""
    return "," if mark == "." else "."


def plain_pattern(mark: str) -> str:
    """The pattern of numbers that need no rewriting, but for their decimal mark. Minus zero is not one."""
    return f"(?:0|-?[1-9][0-9]*)(?:[{mark}][0-9]+)?|-0[{mark}]0*[1-9][0-9]*"


def digits_pattern(mark: str, *, allows_exponent: bool = True) -> str:
    """The pattern of a number's digits under a decimal mark: `1234.5`, `1,234.5`, `1 234`, `12,34,567`, `1.2e3`."""
    separator = f"[{other_mark(mark)}]"
    thousands = f"[1-9][0-9]{{0,2}}(?:(?:{separator}[0-9]{{3}})+|(?:[{GAPS}][0-9]{{3}})+)"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    exponent = "(?:[eE][+-]?[0-9]{1,3})?" if allows_exponent else ""
    return f"(?:[0-9]+|{thousands}{lakhs})?(?:[{mark}][0-9]*)?{exponent}"


class Affix(NamedTuple):
    """What stands around the digits of a number."""

    is_negative: bool
    is_percent: bool = False
    currency: str = ""
    side: str = ""
    """CR or DR."""
    owns_leading_point: bool | None = False
    """Whether a point before the digits ends the currency's letters (Rs.500) and does not start a fraction.

    None if it may do either: after a code (USD.50), or after a dash that may be a zero (Fr. -.50).
    """
    last_mark: str | None = None
    """The decimal mark of a whole amount that has a dash for its fraction: `12.-` or `12,-`."""


@lru_cache(maxsize=4096)
def read_affix(template: str, is_money: bool, named_currency: str | None) -> Affix | None:
    """Read a number's affix, given with # in place of its digits: `($#)`. None if no number has such an affix.

    `named_currency` is the column's own, which need not be one that is known.
    """
    squeezed = re.sub(f"[{_MINUS_SIGNS}]", "-", re.sub(r"\s", "", template))
    if re.fullmatch(r"[+-]?#%?", squeezed):
        return Affix(is_negative=squeezed.startswith("-"), is_percent=squeezed.endswith("%"))
    if not is_money:
        return None
    side = _LEDGER_SIDE.search(template)
    if side is None:
        return _read_money_affix(template, named_currency)
    rest = _read_money_affix(_LEDGER_SIDE.sub(" ", template, count=1), named_currency)
    if rest is None or rest.is_negative:
        return None
    ends_with_side = template.partition("#")[0].upper().endswith(side[1].upper())
    owns_leading_point = None if ends_with_side else rest.owns_leading_point
    return rest._replace(side=side[1].upper(), owns_leading_point=owns_leading_point)


def _read_money_affix(template: str, named_currency: str | None) -> Affix | None:
    squeezed = re.sub(f"[{_MINUS_SIGNS}]", "-", re.sub(r"\s", "", template))
    dash_for_cents = re.search(f"#([.,]){_DASH}+", template)
    if dash_for_cents:
        squeezed = re.sub(f"#[.,]{_DASH}+", "#", squeezed)
    elif squeezed.endswith(".-"):
        # The dash of "12 Fr.-" may be a minus, or may stand for no cents.
        return None

    signs = re.sub(r"[^-+()#]", "", squeezed)
    currency = _currency_of_words(re.findall(r"[^-+()#]+", squeezed), named_currency)
    if currency is None or signs not in _SIGN_ARRANGEMENTS:
        return None

    before = template.partition("#")[0]
    follows_code = before[-3:].upper() in CURRENCY_CODES
    dash_may_be_zero = "-#" in squeezed and currency in _CURRENCIES_WITH_DASH_FOR_UNITS
    return Affix(
        is_negative="-" in signs or "(" in signs,
        currency=currency,
        owns_leading_point=None if follows_code or dash_may_be_zero else before[-1:].isalpha(),
        last_mark=dash_for_cents[1] if dash_for_cents else None,
    )


def _currency_of_words(words: list[str], named_currency: str | None) -> str | None:
    """The one currency that the words name, as `$` and `USD` do in `$5 USD`. Empty if there are no words."""
    if not words:
        return ""
    marks = [_currency_mark(word, named_currency) for word in words]
    if len(marks) > 2:
        return None
    covering = [mark for mark in marks if mark and all(accepts(mark, other) for other in marks)]
    if not covering:
        return None
    return next((mark for mark in marks if mark in CURRENCY_CODES), covering[0])


def _currency_mark(word: str, named_currency: str | None) -> str | None:
    if word[0].isalpha():
        word = word.removesuffix(".")
    if word.upper() in CURRENCY_CODES:
        return word.upper()
    if word in CURRENCY_SIGNS or word == named_currency:
        return word
    return None
