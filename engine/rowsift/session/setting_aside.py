"""Keeping the rules of the columns that a step makes, for as long as it is switched off."""

from collections.abc import Collection, Iterable

from rowsift.profile import Column, Profile
from rowsift.structs import replace


def with_rules_set_aside(before: Profile, after: Profile) -> Profile:
    """Return a profile whose steps have changed, holding the rules of the columns that a step took with it."""
    if not any(step.off for step in after.steps):
        return replace(after, columns_set_aside=())
    if all(step in before.steps for step in after.steps if step.off):
        return after
    staying = {column.name for column in after.columns}
    gone = [column for column in before.columns if column.name not in staying]
    by_name = {column.name: column for column in (*after.columns_set_aside, *gone)}
    return replace(after, columns_set_aside=tuple(by_name.values()))


def with_rules_back(profile: Profile, earlier: Iterable[Column], new_headers: Collection[str]) -> Profile:
    """Return the profile with those earlier columns that are read from the new headers, or split from such a one."""
    by_name = {column.name: column for column in earlier}
    for column in by_name.values():
        if "derive" in column.settings or not any(spelling in new_headers for spelling in column.spellings):
            continue
        parts = [by_name[name] for name in column.get("split_into", ()) if name in by_name]
        for returning in (column, *parts):
            profile = _with_column_back(profile, returning)
    return profile


def _with_column_back(profile: Profile, column: Column) -> Profile:
    """It takes the place of the column that was suggested for its header, which may have another name."""
    columns = [column if other.name in column.spellings else other for other in profile.columns]
    by_name = {other.name: other for other in (*columns, column)}
    still_aside = tuple(other for other in profile.columns_set_aside if other.name != column.name)
    return replace(profile, columns=tuple(by_name.values()), columns_set_aside=still_aside)
