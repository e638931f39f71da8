"""Giving each phone number the dialling code of the country that its own row names."""

from collections import defaultdict

from rowsift.assist.fixes.problem import column_text
from rowsift.errors import RowsiftError
from rowsift.names import sql_name, sql_text
from rowsift.profile import Profile
from rowsift.session.result import Result
from rowsift.session.transforms import with_change
from rowsift.values.contacts import read_country
from rowsift.values.hints import hints
from rowsift.wording import quoted

_MOST_SPELLINGS = 1000
_HAS_A_CODE = r"^[^0-9]*(\+|00)"


def country_columns(result: Result) -> list[str]:
    """Return the columns of the source that are read as countries, or are called that."""
    columns = [column for column in result.columns if column.is_read]
    return [column.name for column in columns if column.type == "country" or "country" in hints(column.name)]


def with_dialling_codes(result: Result, phone: str, country: str) -> Profile:
    """Return the profile in which a number with no dialling code gets that of its row's country.

    The change lists the countries as this table spells them. Beside any other, a number stays without a code.
    """
    spellings_by_code = _spellings_by_dialling_code(result, country)
    if not spellings_by_code:
        raise RowsiftError(f"{quoted(country)} names no country", "Choose one country for every row.")
    number = sql_name(phone)
    cases = [f"WHEN regexp_matches({number}, {sql_text(_HAS_A_CODE)}) THEN {number}"]
    for code, spellings in sorted(spellings_by_code.items()):
        cases.append(f"WHEN {sql_name(country)} IN ({', '.join(map(sql_text, spellings))}) THEN '+{code} ' || {number}")
    return with_change(result, phone, f"CASE {' '.join(cases)} ELSE {number} END", on_text=True)


def _spellings_by_dialling_code(result: Result, country: str) -> dict[int, list[str]]:
    import phonenumbers

    spellings = defaultdict(list)
    for text in column_text(result, country).drop_nulls().unique(maintain_order=True).head(_MOST_SPELLINGS):
        region = read_country(text)
        code = phonenumbers.country_code_for_region(region) if region else 0
        if code:
            spellings[code].append(text)
    return spellings
