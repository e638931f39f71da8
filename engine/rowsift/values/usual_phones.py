"""Reads the usual phone numbers in bulk, by the numbering plans that phonenumbers holds.

phonenumbers takes twenty microseconds for each number. But most are a landline or a mobile, written as digits and
punctuation after a `+` or in the national way, and its own patterns can prove those a column at a time. This gives only
what phonenumbers would. It leaves to it whatever that might rewrite or refuse.
"""

import phonenumbers
import polars as pl
from phonenumbers import PhoneMetadata, PhoneNumberDesc

from rowsift.series import among, filled, matches, nulls, only_where, with_rows

_USUAL_SPELLING = r"\+?[0-9 ().-]{5,30}"
# For fewer numbers of one calling code, compiling its patterns takes longer than reading each.
_FEWEST_OF_A_CODE = 300
# No calling code is the start of another.
_CALLING_CODE = rf"^\+({'|'.join(map(str, phonenumbers.COUNTRY_CODE_TO_REGION_CODE))})"


def usual_phones(text: pl.Series, region: str | None) -> pl.Series:
    """Each usual number in E.164, and null for all others. `region` is the country of those with no prefix."""
    dialled = only_where(text, matches(text, _USUAL_SPELLING)).str.replace_all("[ ().-]", "")
    phones = nulls(len(text))
    home = PhoneMetadata.metadata_for_region(region) if region else None
    if home:
        may_be_international = _starts_with(dialled, rf"\+|{home.international_prefix}|{home.country_code}")
        rows = (~may_be_international).arg_true()
        phones = with_rows(phones, rows, _in_e164(dialled[rows], home))

    codes = dialled.str.extract(_CALLING_CODE)
    for code, count in codes.drop_nulls().alias("code").value_counts().iter_rows():
        plans = _plans_of(int(code))
        if plans and count >= _FEWEST_OF_A_CODE:
            rows = (codes == code).arg_true()
            phones = with_rows(phones, rows, _in_e164(dialled[rows].str.strip_prefix(f"+{code}"), plans[0]))
    return phones


def _plans_of(calling_code: int) -> list[PhoneMetadata]:
    """Those of the countries that share a calling code, the main one first. A code of no country has none."""
    regions = phonenumbers.region_codes_for_country_code(calling_code)
    return list(filter(None, map(PhoneMetadata.metadata_for_region, regions)))


def _in_e164(digits: pl.Series, plan: PhoneMetadata) -> pl.Series:
    """The valid ones among numbers as they are dialled inside a country."""
    assert plan.country_code
    national = _without_trunk_prefix(digits, plan)
    return only_where(f"+{plan.country_code}" + national, _are_valid(national, _plans_of(plan.country_code)))


def _without_trunk_prefix(digits: pl.Series, plan: PhoneMetadata) -> pl.Series:
    """`2079460958` for `02079460958`. Null where the prefix is more than that, such as a carrier's code."""
    if not plan.national_prefix_for_parsing:
        return digits
    prefixes = digits.str.extract(f"^(?:{plan.national_prefix_for_parsing})", 0).fill_null("")
    trunk_prefix = plan.national_prefix or ""
    stripped = digits.str.strip_prefix(trunk_prefix)
    can_be_stripped = (prefixes == trunk_prefix) & _fit(stripped, plan.general_desc)
    return digits.zip_with(prefixes == "", only_where(stripped, can_be_stripped))


def _are_valid(national: pl.Series, plans: list[PhoneMetadata]) -> pl.Series:
    """Whether each is a landline or a mobile of the first country that claims it."""
    is_valid = filled(len(national), False)
    rows = national.is_not_null().arg_true()
    for plan in plans:
        if rows.is_empty():
            break
        numbers = national[rows]
        fits = _fit(numbers, plan.general_desc) & (_fit(numbers, plan.fixed_line) | _fit(numbers, plan.mobile))
        is_claimed = _starts_with(numbers, plan.leading_digits) if plan.leading_digits else fits
        is_valid.scatter(rows.filter(is_claimed & fits), True)
        rows = rows.filter(~is_claimed)
    return is_valid


def _fit(national: pl.Series, kind: PhoneNumberDesc | None) -> pl.Series:
    if kind is None or not kind.national_number_pattern:
        return filled(len(national), False)
    has_its_length = among(national.str.len_bytes(), pl.Series(kind.possible_length, dtype=pl.UInt32))
    return has_its_length & matches(national, kind.national_number_pattern.replace(r"\d", "[0-9]"))


def _starts_with(text: pl.Series, pattern: str) -> pl.Series:
    return text.str.contains(f"^(?:{pattern})")
