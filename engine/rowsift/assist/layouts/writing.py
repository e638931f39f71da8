"""A combination as a profile: `from` rules where those are enough, and otherwise a layout for each group."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

from rowsift.assist.columns import without_rule
from rowsift.assist.layouts.model import READING_KEYS, Combination, SourceColumn, SourceGroup, free_name
from rowsift.errors import RowsiftError
from rowsift.names import loosely, snake_case
from rowsift.pipeline.headers import Header, layout_of
from rowsift.pipeline.plan import Plan
from rowsift.profile import Column, Profile, SourceLayout
from rowsift.rules import RULES
from rowsift.session.editing import retype
from rowsift.settings import FrozenMap
from rowsift.sources import open_sources
from rowsift.sources.together import first_names
from rowsift.structs import replace

_SOURCE_FORMULAS = ("_layout", "_source")
_MOST_HEADERS_IN_HAS = 2


def combined_profile(combination: Combination, plan: Plan) -> Profile:
    """Return the plan's profile, with its sources read as the combination says."""
    profile = plan.profile
    groups = combination.groups
    absent_layouts = [layout for layout in profile.layouts if layout.name not in plan.source_layouts]
    columns = [_shared_rules(combination, name, profile) for name in combination.names]
    layouts: tuple[SourceLayout, ...] = ()
    if absent_layouts or _needs_layouts(combination):
        layouts = (*(_layout(combination, group, absent_layouts) for group in groups), *absent_layouts)
        # Text too must be stated, where one layout has a formula.
        columns = [column.with_setting("type", column.type) for column in columns]
    else:
        columns = [_read_by_any_header(combination, column) for column in columns]

    columns += _computed_columns(profile, combination)
    if combination.names_sources:
        columns.append(_source_column(profile, columns, "_layout" if layouts else "_source"))
    return replace(profile, columns=tuple(columns), layouts=layouts, questions=(), notes=FrozenMap(), baseline=None)


def _computed_columns(profile: Profile, combination: Combination) -> list[Column]:
    """Return the profile's own formulas, split parts and brought columns, which stay as they are."""
    replaced = {*combination.names, *(column.name for column in profile.source_columns)}
    return [
        column
        for column in profile.columns
        if column.name not in replaced and column.get("derive") not in _SOURCE_FORMULAS
    ]


def _source_column(profile: Profile, others: Sequence[Column], formula: str) -> Column:
    """Return the column that names each row's source, under the name that it has had so far."""
    known = (column.name for column in profile.columns if column.get("derive") in _SOURCE_FORMULAS)
    name = free_name(next(known, "Source"), [column.name for column in others])
    return Column(name).with_setting("derive", formula)


def _shared_rules(combination: Combination, name: str, profile: Profile) -> Column:
    """Return what holds for a column in every source. Warnings go, since they were drawn from some sources only."""
    type_name = combination.type_of(name)
    column = retype(profile, name, type_name).column(name)
    for key in column.settings:
        if key in (*READING_KEYS, "from", "may_be_absent", "derive", "exclude"):
            column = column.with_setting(key, None)
        elif RULES[key].can_fail and key != "type" and column.outcome(key) == "warn":
            column = without_rule(column, key)
    if type_name == "text":
        column = column.with_setting("type", None)
    else:
        marks = [mark for member in combination.columns_of(name) for mark in member.rules.get("nulls", ())]
        column = column.with_setting("nulls", [*column.get("nulls", ()), *marks] if marks else column.get("nulls"))
    return column.with_setting("exclude", True) if name in combination.left_out else column


def _reading(column: SourceColumn, type_name: str) -> dict[str, Any]:
    """Return how a source spells a column's values, as far as that applies to the combined column's type."""
    keys = [key for key in READING_KEYS if type_name in RULES[key].types]
    return {key: column.rules.get(key) for key in keys if column.rules.get(key) is not None}


def _needs_layouts(combination: Combination) -> bool:
    for name in combination.names:
        members = list(combination.columns_of(name))
        readings = [_reading(member, combination.type_of(name)) for member in members]
        if any(reading != readings[0] for reading in readings):
            return True
        spellings = {loosely(name), *(loosely(member.header) for member in members)}
        if any(_is_computed(group, name, spellings) for group in combination.groups):
            return True
    return False


def _is_computed(group: SourceGroup, name: str, spellings: set[str]) -> bool:
    """Whether a column takes a formula: for its signs, or because by these spellings it would read the wrong header."""
    feed = group.feeds.get(name)
    if feed and not feed.is_plain:
        return True
    own_header = feed.terms[0].header if feed else None
    return any(loosely(header) in spellings for header in group.columns if header != own_header)


def _with_settings(column: Column, settings: dict[str, Any]) -> Column:
    for key, value in settings.items():
        column = column.with_setting(key, value)
    return column


def _read_from(column: Column, members: Sequence[SourceColumn], type_name: str) -> Column:
    headers = [member.header for member in members if loosely(member.header) != loosely(column.name)]
    return _with_settings(column, {"from": headers if headers else None, **_reading(members[0], type_name)})


def _read_by_any_header(combination: Combination, column: Column) -> Column:
    column = _read_from(column, list(combination.columns_of(column.name)), column.type)
    is_everywhere = all(column.name in group.feeds for group in combination.groups)
    return column if is_everywhere else column.with_setting("may_be_absent", True)


def _layout(combination: Combination, group: SourceGroup, absent_layouts: Sequence[SourceLayout]) -> SourceLayout:
    columns = [column for name in combination.names for column in _own_rules(combination, group, name)]
    others = [list(other.columns) for other in combination.groups if other is not group]
    others += [list(layout.has) for layout in absent_layouts]
    elsewhere = {loosely(header) for headers in others for header in headers}
    telling = _not_among(list(group.columns), elsewhere)
    own_rules = tuple(column for column in columns if column.settings)
    if telling:
        return SourceLayout(group.name, tuple(telling[:_MOST_HEADERS_IN_HAS]), own_rules)
    return _layout_by_all_headers(group.name, tuple(group.columns), others, own_rules)


def _layout_by_all_headers(
    name: str, headers: tuple[str, ...], others: Iterable[Sequence[str]], columns: tuple[Column, ...] = ()
) -> SourceLayout:
    """Return a layout that is told from the others by having all of its headers, and lacking one of each of theirs."""
    present = set(map(loosely, headers))
    lacks = [header for other in others for header in _not_among(other, present)[:1]]
    return SourceLayout(name, headers, columns, tuple(dict.fromkeys(lacks)))


def _not_among(headers: Sequence[str], loose_names: set[str]) -> list[str]:
    return [header for header in headers if loosely(header) not in loose_names]


def _own_rules(combination: Combination, group: SourceGroup, name: str) -> list[Column]:
    """Return one group's rules for a column, after those for any columns that it is computed from."""
    type_name = combination.type_of(name)
    feed = group.feeds.get(name)
    is_computed = _is_computed(group, name, {loosely(name)})
    if feed is None:
        return [_with_settings(Column(name), {"derive": "NULL"} if is_computed else {"may_be_absent": True})]
    members = [group.columns[term.header] for term in feed.terms]
    if not is_computed:
        return [_read_from(Column(name), members, type_name)]
    helpers = {}
    for member in members:
        settings = {"type": type_name, "nulls": member.rules.get("nulls"), "exclude": True}
        helper = _with_settings(Column(f"{group.name} {member.header}"), settings)
        helpers[member.header] = _read_from(helper, [member], type_name)
    formula = feed.formula({header: helper.name for header, helper in helpers.items()})
    return [*helpers.values(), Column(name).with_setting("derive", formula)]


def with_room_for(profile: Profile, source_name: str) -> Profile:
    """Return the profile with a bare layout for each table of a further source that fits none, so that it opens."""
    if not profile.layouts:
        return profile
    layouts = list(profile.layouts)
    for source in open_sources([source_name], profile.read):
        headers = first_names(source)
        try:
            layout_of(Header(source.info.path, headers), layouts)
        except RowsiftError:
            name = free_name(snake_case(PurePath(source.info.path).stem), [layout.name for layout in layouts])
            layouts.append(_layout_by_all_headers(name, headers, [layout.has for layout in layouts]))
    return replace(profile, layouts=tuple(layouts))
