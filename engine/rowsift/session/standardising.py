"""The rules that give a column's phone numbers, countries or garbled text one right spelling."""

from collections.abc import Mapping, Sequence

from rowsift.assist.columns import with_added_settings, without_rule
from rowsift.names import sql_name
from rowsift.profile import Profile
from rowsift.rules import RULES
from rowsift.rules.shapes import UNGARBLED
from rowsift.series import matches
from rowsift.session.result import Result
from rowsift.session.transforms import with_change
from rowsift.values.hints import hints

_RULES_ON_SPELLING = ("pattern", "allowed", "misspelt")


def country_columns(result: Result) -> list[str]:
    """Return the columns of the source that are read as countries, or are called that."""
    columns = [column for column in result.columns if column.is_read]
    return [column.name for column in columns if column.type == "country" or "country" in hints(column.name)]


def with_dialling_codes(result: Result, phone: str, country: str) -> Profile:
    """Return the profile in which a number with no dialling code gets that of the country in its row."""
    return with_change(result, phone, f"phone_in({sql_name(phone)}, {sql_name(country)})", on_text=True)


def with_type(profile: Profile, name: str, settings: Mapping[str, object]) -> Profile:
    """Return the profile with a column's `type` and its settings, less the rules that only suited the old type."""
    column = profile.column(name)
    for key in column.settings:
        suits_other_types = bool(RULES[key].types) and settings["type"] not in RULES[key].types
        # The type takes over from a warning about how the values are spelled.
        is_superseded = key in _RULES_ON_SPELLING and column.outcome(key) == "warn"
        if suits_other_types or is_superseded:
            column = without_rule(column, key)
    return profile.with_column(with_added_settings(column, settings))


def garbled_columns(result: Result) -> list[str]:
    """Return the columns of text that show signs of a wrong encoding."""
    names = [column.name for column in result.columns if column.kept and column.type == "text"]
    return [name for name in names if not matches(result.tidied_text(name).drop_nulls(), UNGARBLED).all()]


def with_text_repaired(profile: Profile, names: Sequence[str]) -> Profile:
    for name in names:
        profile = profile.with_column(with_added_settings(profile.column(name), {"repair_text": True}))
    return profile
