"""Currencies that a sheet states only in its number formats."""

import re

from rowsift.values.currency_codes import CODES, SIGNS

_NAMED = re.compile(r"\[\$([^]-]+)(?:-([^]]*))?\]")
_NOT_SHOWN = re.compile(r'[_*].|\[[^]]*\]|["\\]')
_WORDS = "|".join(sorted(filter(str.isalpha, (*CODES, *SIGNS))))
_SIGN = re.compile(rf"[A-Z]{{0,2}}[$£¥￥฿₠-₿円元]|(?<![^\W\d])(?:{_WORDS})(?![^\W\d])")
# Where several currencies share a sign, the format's locale tells which is meant.
_BY_LOCALE = {
    "$": {
        **{"1009": "CAD", "C0C": "CAD", "CA": "CAD", "C09": "AUD", "AU": "AUD", "1409": "NZD", "NZ": "NZD"},
        **{"1004": "SGD", "4809": "SGD", "SG": "SGD", "80A": "MXN", "MX": "MXN", "2C0A": "ARS", "AR": "ARS"},
        **{"340A": "CLP", "CL": "CLP", "240A": "COP", "CO": "COP", "3C09": "HKD", "HK": "HKD"},
    },
    "kr": {"41D": "SEK", "SE": "SEK", "414": "NOK", "814": "NOK", "NO": "NOK", "406": "DKK", "DK": "DKK", "40F": "ISK"},
    "¥": {"804": "CNY", "CN": "CNY"},
}


def currency_of(number_format: str) -> str:
    """Its sign or code, or nothing."""
    if named := _NAMED.search(number_format):
        sign, locale = named[1].strip(" ."), (named[2] or "").rpartition("-")[2].lstrip("0").upper()
        return _BY_LOCALE.get(sign, {}).get(locale, sign)
    shown = _SIGN.search(_NOT_SHOWN.sub("", number_format))
    return shown[0] if shown else ""
