"""What stands around the digits of a number: signs, parentheses, percent, and a currency."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

_DOLLARS = "USD CAD AUD NZD SGD HKD MXN TWD ARS CLP COP"
_CROWNS = "SEK NOK DKK ISK"
# The codes that each sign can stand for, the likeliest first.
SIGNS = {
    sign: tuple(codes.split())
    for sign, codes in {
        **{"$": _DOLLARS, "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD"},
        **{"S$": "SGD", "HK$": "HKD", "MX$": "MXN", "NT$": "TWD", "R$": "BRL", "€": "EUR", "£": "GBP"},
        **{"¥": "JPY CNY", "￥": "JPY CNY", "円": "JPY", "元": "CNY", "₹": "INR", "Rs": "INR PKR LKR NPR"},
        **{"₩": "KRW", "₽": "RUB", "руб": "RUB", "₺": "TRY", "TL": "TRY", "₪": "ILS", "₴": "UAH", "₫": "VND"},
        **{"₱": "PHP", "฿": "THB", "₦": "NGN", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "Fr": "CHF"},
        **{"kr": _CROWNS, "Kr": _CROWNS, "R": "ZAR", "RM": "MYR", "Rp": "IDR", "₿": "BTC"},
    }.items()
}
_OTHER_CODES = "AED BDT BGN BHD EGP GHS JOD KES KWD KZT MAD OMR PEN QAR RSD SAR TND TZS UGX UYU XAF XOF"
CODES = frozenset(_OTHER_CODES.split()).union(*SIGNS.values())

MINUS = "-−–‒﹣－"


class Affix(NamedTuple):
    negative: bool
    percent: bool
    currency: str
    eats_point: bool | None
    """Letters touch the number, so a leading point ends them (Rs.500) and does not start a fraction.

    None if they are a code, after which it may do either (USD.50).
    """


@lru_cache(maxsize=4096)
def read_affix(template: str, money: bool, named: str | None) -> Affix | None:
    """Read a number's surroundings, given with # in place of its digits."""
    bare = re.sub(f"[{MINUS}]", "-", re.sub(r"\s", "", template))
    if re.fullmatch(r"[+-]?#%?", bare):
        return Affix(bare[0] == "-", bare[-1] == "%", "", False)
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
    return Affix("-" in signs or "(" in signs, False, currency or "", eats_point)


def _currency(word: str, named: str | None) -> str | None:
    word = word.removesuffix(".") if word[0].isalpha() else word
    if word.upper() in CODES:
        return word.upper()
    return word if word in SIGNS or word == named else None


def accepts(currency: str | None, mark: str | None) -> bool:
    """Whether an amount marked `mark` belongs in a column of `currency`. An unmarked one always does."""
    if not mark or not currency:
        return mark == ""
    code = SIGNS.get(currency, (currency.upper(),))[0]
    if mark == "$" and currency.endswith("$") and code != "USD":
        # Whoever writes C$ for one dollar writes $ for another.
        return False
    return mark in (currency, code) or code in SIGNS.get(mark, ())


def commonest(marks: Mapping[str, int]) -> str | None:
    """The currency that more of these marks speak for than for any other."""

    def speaks_for(currency: str, mark: str) -> bool:
        # One CAD among plain dollars does not make them all Canadian.
        return accepts(currency, mark) and (mark != "$" or accepts("$", currency))

    groups = {frozenset(mark for mark in marks if speaks_for(currency, mark)): currency for currency in sorted(marks)}
    ranked = Counter({currency: sum(marks[mark] for mark in group) for group, currency in groups.items()})
    best = ranked.most_common(2)
    is_tie = len(best) == 2 and best[0][1] == best[1][1]
    return best[0][0] if best and not is_tie else None
