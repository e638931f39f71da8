"""Phone numbers and countries, as phonenumbers and pycountry read them."""

import re
import unicodedata
from functools import cache, lru_cache

import polars as pl

from rowsift.batches import Cells
from rowsift.series import matches, nulls, only_where, per_distinct
from rowsift.values.evidence import ColumnSettings, Finished, ParseFailure
from rowsift.values.vocabulary import COUNTRY_ALIASES

# Letters would be read as the keys that bear them, and E.164 has no room for an extension.
_LIKE_A_PHONE = r"(?i:tel:? ?)?[(\[]?\+?[0-9\s()\[\]./‐‑–-]{5,30}"
_HAS_PREFIX = r"^[^0-9]*(?:\+|00[1-9])"
_WORTH_READING_IN_BULK = 1_000
_NO_REGION = "is ambiguous: it has no country prefix, so set region"


def scan_phones(text: pl.Series, options: ColumnSettings) -> Finished:
    """Valid numbers in E.164. With no `region`, those without a prefix are faults."""
    region = options.get("region")
    phones = _read_phones(text, region)
    if region:
        return Finished(Cells(phones))
    lacks_prefix = matches(text, _LIKE_A_PHONE) & ~text.str.contains(_HAS_PREFIX).fill_null(True)
    return Finished(Cells(phones), {"region": ParseFailure(lacks_prefix, "no country prefix", _NO_REGION)})


def _read_phones(text: pl.Series, region: str | None) -> pl.Series:
    usual = phones_in_bulk(text, region)
    others = only_where(text, usual.is_null())
    read = per_distinct(others, lambda number: (read_phone(number, region),), {"": pl.String}, only=_LIKE_A_PHONE)
    return usual.fill_null(read.to_series())


def phones_in_bulk(text: pl.Series, region: str | None) -> pl.Series:
    """What `read_phone` gives for the numbers that are quicker to read together, and null for the rest."""
    if text.count() < _WORTH_READING_IN_BULK:
        return nulls(len(text))
    from rowsift.values.usual_phones import usual_phones

    return usual_phones(text, region)


@lru_cache(maxsize=2**16)
def read_phone(text: str, region: str | None) -> str | None:
    """The number in E.164, if it is valid. `region` is the country of one with no prefix."""
    import phonenumbers

    if region is None:
        text = re.sub("^([^0-9+]*)00(?=[1-9])", r"\1+", text)
    try:
        number = phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return None
    if number.extension or not phonenumbers.is_valid_number(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def check_region(value: object) -> str:
    """The code of the country that `region` names. Otherwise raises ValueError."""
    code = read_country(value) if isinstance(value, str) else None
    if code is None:
        raise ValueError
    return code


def scan_countries(text: pl.Series, options: ColumnSettings) -> Finished:
    """Names and codes of countries, as ISO 3166 alpha-2."""
    is_short_enough = (text.str.len_bytes() <= 100).fill_null(False)
    codes = per_distinct(only_where(text, is_short_enough), lambda name: (read_country(name),), {"": pl.String})
    return Finished(Cells(codes.to_series()))


def read_country(text: str) -> str | None:
    """The alpha-2 code of a country's name or code. A near miss is never guessed at: Niger is not Nigeria."""
    # Written like this, the letters of Namibia's code mean "not available".
    if text.lower() in ("n/a", "n.a.", "n.a", "#n/a") or text == "na":
        return None
    key = _country_key(text)
    return _english_names().get(key) or _translated_names().get(key)


def _country_key(name: str) -> str:
    """The name without its case, accents, punctuation and spacing."""
    name = unicodedata.normalize("NFKD", name.casefold()).replace("&", " and ")
    name = re.sub(r"^\s*the\s|\(the\)|,\s*the\s*$", "", name)
    name = re.sub(r"\bst\b", "saint", name) if len(name) > 2 else name
    return "".join(character for character in name if character.isalnum())


def _iso_names() -> list[tuple[str, str]]:
    """Each English name in ISO 3166, with its code."""
    import pycountry

    return [
        (getattr(country, field), country.alpha_2)
        for country in pycountry.countries
        for field in ("name", "official_name", "common_name")
        if field in dict(country)
    ]


@cache
def _english_names() -> dict[str, str]:
    import pycountry

    codes = {_country_key(name): code for name, code in _iso_names()}
    for country in pycountry.countries:
        for spelling in (country.alpha_2, country.alpha_3, country.numeric):
            codes[spelling.lower()] = country.alpha_2
    for code, aliases in COUNTRY_ALIASES.items():
        codes |= dict.fromkeys(map(_country_key, aliases.split(", ")), code)
    return codes


@cache
def _translated_names() -> dict[str, str]:
    """The names in other languages, without any that two countries share."""
    import gettext

    import pycountry

    codes: dict[str, set[str]] = {}
    names = _iso_names()
    for language in ("de", "fr", "es", "it", "nl", "pt", "pl", "sv"):
        translation = gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [language], fallback=True)
        for name, code in names:
            codes.setdefault(_country_key(translation.gettext(name)), set()).add(code)
    return {key: its_codes.pop() for key, its_codes in codes.items() if len(its_codes) == 1}
