"""What stands around the digits of a number: signs, parentheses, percent, and a currency."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from rowsift.values.currency_codes import CODES, SIGNS

IN_THOUSANDTHS = frozenset(("BHD", "JOD", "KWD", "OMR", "TND", "BTC", "₿"))

MINUS = "-−–‒﹣－"
_DASH = f"[{MINUS}—]"
# An accounting format shows zero as a dash beside the currency. One alone, or touching letters, is no amount.
DASH_FOR_ZERO = (
    rf"^(?:(?<before>[A-Z]{{0,2}}\p{{Sc}}\s*|[\pL.]+\s+){_DASH}(?:[.,]?{_DASH})?"
    rf"|{_DASH}(?:[.,]?{_DASH})?(?<after>\s*\p{{Sc}}|\s+[\pL.]+))$"
)
# A bank's credit is the customer's debit, so the letters do not tell the sign.
IF_CREDIT_OR_DEBIT = (
    r"(?i).*[0-9](?:.*[^a-z])?[CD]R\.?|[CD]R[^a-z].*",
    " (CR or DR may be the negative one: say which with replace_pattern)",
)
# Where a dash may stand for no whole units, as in "Fr. -.50".
_DASH_FOR_UNITS = ("CHF", "Fr", "SFr", "EUR", "€")


class Affix(NamedTuple):
    negative: bool
    percent: bool
    currency: str
    eats_point: bool | None
    """Letters touch the number, so a leading point ends them (Rs.500) and does not start a fraction.

    None if a leading mark has two readings: after a code (USD.50), or after a dash that may be a zero (Fr. -.50).
    """
    last_mark: str | None = None
    """The decimal mark of a whole amount that has a dash for its fraction: 12.- or 12,-"""


@lru_cache(maxsize=4096)
def read_affix(template: str, money: bool, named: str | None) -> Affix | None:
    """Read a number's surroundings, given with # in place of its digits."""
    bare = re.sub(f"[{MINUS}]", "-", re.sub(r"\s", "", template))
    if re.fullmatch(r"[+-]?#%?", bare):
        return Affix(bare[0] == "-", bare[-1] == "%", "", False)
    if dashed := re.search(f"#([.,]){_DASH}+", template):
        bare = re.sub(f"#[.,]{_DASH}+", "#", bare)
    elif bare.endswith(".-"):
        # The dash of "12 Fr.-" may be a minus, or may stand for no cents.
        return None
    words = re.findall(r"[^-+()#]+", bare)
    signs = re.sub(r"[^-+()#]", "", bare)
    if not money or len(words) > 2 or signs not in ("#", "+#", "#+", "-#", "#-", "(#)"):
        return None
    currencies = {_currency(word, named) for word in words}
    # "$5 USD" names one currency twice.
    currency = next((one for one in currencies if one and all(accepts(one, other) for other in currencies)), None)
    if words and currency is None:
        return None
    if currency and len(currencies) > 1:
        currency = next((one for one in currencies if one in CODES), currency)
    before = template.partition("#")[0]
    eats_point = None if before[-3:].upper() in CODES else before[-1:].isalpha()
    if "-#" in bare and currency in _DASH_FOR_UNITS:
        eats_point = None
    return Affix("-" in signs or "(" in signs, False, currency or "", eats_point, dashed[1] if dashed else None)


def _currency(word: str, named: str | None) -> str | None:
    word = word.removesuffix(".") if word[0].isalpha() else word
    if word.upper() in CODES:
        return word.upper()
    return word if word in SIGNS or word == named else None


def _codes(mark: str) -> tuple[str, ...]:
    return SIGNS.get(mark, (mark.upper(),))


def _is_shared(mark: str) -> bool:
    return len(_codes(mark)) > 1


def accepts(currency: str | None, mark: str | None) -> bool:
    """Whether an amount marked `mark` belongs in a column of `currency`. An unmarked one always does."""
    if not mark or not currency:
        return mark == ""
    if _is_shared(currency):
        # Nothing says which dollar a column of $ is in, so no named one is known to belong there.
        return _codes(mark) == _codes(currency)
    if mark == "$" and currency.endswith("$"):
        # Whoever writes C$ for one dollar writes $ for another.
        return False
    return mark == currency or _codes(currency)[0] in _codes(mark)


def commonest(marks: Mapping[str, int]) -> str | None:
    """The currency that most of these marks surely mean, spelled so that it accepts none of the others."""

    def surely_means(mark: str, currency: str) -> bool:
        if not _is_shared(mark) or _is_shared(currency):
            return accepts(currency, mark)
        # A code is written to tell one dollar from another, but Rs and ₹ are used alike unless other rupees are about.
        rivals = {_codes(other) for other in marks if not _is_shared(other) and _codes(other)[0] in _codes(mark)}
        return accepts(currency, mark) and currency in SIGNS and len(rivals) == 1

    groups = {frozenset(mark for mark in marks if surely_means(mark, one)): one for one in sorted(marks)}
    best = Counter({group: sum(marks[mark] for mark in group) for group in groups}).most_common(2)
    if not best or (len(best) == 2 and best[0][1] == best[1][1]):
        return None
    group = best[0][0]
    spellings = [groups[group], *(sign for sign, codes in SIGNS.items() if codes == _codes(groups[group]))]
    return next((one for one in spellings if group == {mark for mark in marks if accepts(one, mark)}), None)
