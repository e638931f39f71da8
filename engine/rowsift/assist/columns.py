"""Changes to a column's rules that both warnings and fixes make."""

from collections.abc import Mapping

from rowsift.profile import Column
from rowsift.rules import RULES
from rowsift.settings import FrozenMap
from rowsift.structs import replace


def with_suggested_setting(column: Column, key: str, value: object) -> Column:
    """The column with `key` set by rowsift rather than typed by the user, so that an unsaved warning stays unsaved."""
    return replace(column.with_setting(key, value), unsaved=column.unsaved)


def with_added_settings(column: Column, settings: Mapping[str, object]) -> Column:
    """The column with these settings switched on. Lists and tables are added to, and None deletes a setting."""
    for key, value in settings.items():
        if isinstance(value, tuple):
            value = tuple(dict.fromkeys((*column.get(key, ()), *value)))
        elif isinstance(value, Mapping):
            value = FrozenMap({**column.get(key, {}), **value})
        column = with_suggested_setting(column, key, value).switched(key, on=True)
    return column


def with_mapped_values(column: Column, pairs: Mapping[str, str]) -> Column:
    """The column with exact pairs added to its `map`, so that a replay never has to guess."""
    # Pairs are not chained, so a value that an earlier pair produced must follow along.
    earlier = {old: pairs.get(new, new) for old, new in column.get("map", {}).items()}
    column = with_added_settings(column, {"map": earlier | dict(pairs)})
    misspelt = column.get("misspelt", {})
    still_misspelt = {value: meant for value, meant in misspelt.items() if value not in pairs}
    if len(still_misspelt) == len(misspelt):
        return column
    if not still_misspelt:
        return without_rule(column, "misspelt")
    return with_suggested_setting(column, "misspelt", FrozenMap(still_misspelt))


def without_rule(column: Column, rule: str) -> Column:
    """The column without a rule, and without the keys that only serve it."""
    for key in (rule, *RULES[rule].uses):
        column = column.with_setting(key, None)
    return column
