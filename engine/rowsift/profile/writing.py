"""From a Profile to TOML, changing as little as possible of the text that it was loaded from."""

import re
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from dataclasses import fields
from decimal import Decimal
from typing import Any, TypeVar

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from rowsift.errors import RowsiftError
from rowsift.profile.baseline import Baseline
from rowsift.profile.keys import TOP_KEYS, VERSION
from rowsift.profile.model import Column, Lookup, Profile, SourceLayout
from rowsift.profile.parsing import parse_profile
from rowsift.settings import FrozenMap
from rowsift.steps import Step
from rowsift.values import NUMBER_TYPES
from rowsift.wording import printable

Entry = TypeVar("Entry")
Table = MutableMapping[str, Any]

_PLAIN_NUMBER = re.compile(r"(?!-0$)-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_COMMENT = re.compile(r"(?m)(?:^|\s)(#(?: [^\r\n]*)?)\r?$")
_LONGEST_INLINE = 100
# In a column of numbers, these keys hold numbers, which are written without quotes.
_NUMERIC_COLUMN_KEYS = ("min", "max", "default", "allowed")
_BASELINE_COMMENT = "What the file was like. A replay stops if the next one is grossly different."


def profile_text(profile: Profile) -> str:
    """Return the profile as TOML, without suggested warnings that list personal values."""
    profile = profile.shareable()
    if profile.toml:
        # tomlkit cannot edit every layout in place, so the result is read back before it is trusted.
        with suppress(RowsiftError, TOMLKitError, ValueError):
            text = _edited_text(profile.toml, parse_profile(profile.toml), profile)
            if parse_profile(text) == profile:
                return text
    first_lines = [*_COMMENT.findall(profile.toml), f"version = {VERSION}"]
    return _edited_text("\n".join(first_lines) + "\n", Profile(), profile)


def _edited_text(text: str, old: Profile, new: Profile) -> str:
    """Change `text`, which says `old`, so that it says `new`."""
    document = tomlkit.parse(text)
    _update_keys(document, _top_settings(old), _top_settings(new))
    _update_section(document, "read", old.read, new.read)
    _update_entries(document, "steps", old.steps, new.steps, _step_settings)
    if old.columns != new.columns:
        _update_columns(_parent_table(document, "columns"), old.columns, new.columns, new.note_on)
    if old.columns_set_aside != new.columns_set_aside:
        _update_columns(_parent_table(document, "columns_set_aside"), old.columns_set_aside, new.columns_set_aside)
    _update_layouts(document, old.layouts, new.layouts)
    _update_lookups(document, old.lookups, new.lookups)
    _update_entries(document, "checks", old.checks, new.checks, _changed_fields)
    _update_entries(document, "keys", old.keys, new.keys, _changed_fields)
    _update_entries(document, "table_checks", old.table_checks, new.table_checks, _changed_fields)
    _update_section(document, "limits", old.limits, new.limits)
    _update_section(document, "reports", old.reports, new.reports)
    if old.baseline != new.baseline:
        document.pop("baseline", None)
        if new.baseline:
            document["baseline"] = _baseline_table(new.baseline)
    return tomlkit.dumps(document)


# What each part of a profile says, as keys and values


def _top_settings(profile: Profile) -> dict[str, Any]:
    return {key: getattr(profile, key) for key in TOP_KEYS}


def _changed_fields(entry: Any) -> dict[str, Any]:
    """Return those fields of a dataclass that differ from their defaults."""
    values = {field.name: getattr(entry, field.name) for field in fields(entry)}
    return {field.name: values[field.name] for field in fields(entry) if values[field.name] != field.default}


def _step_settings(step: Step) -> dict[str, Any]:
    settings = {"do": step.do, **step.settings}
    if len(settings.get("names_to", ())) == 1:
        settings["names_to"] = settings["names_to"][0]
    if step.off:
        settings["off"] = True
    return settings


def _layout_settings(layout: SourceLayout) -> dict[str, Any]:
    settings = {"has": layout.has}
    if layout.lacks:
        settings["lacks"] = layout.lacks
    return settings


def _lookup_settings(lookup: Lookup) -> dict[str, Any]:
    settings = _changed_fields(lookup)
    del settings["name"]
    if all(ours == theirs for ours, theirs in lookup.bring.items()):
        settings["bring"] = tuple(lookup.bring)
    return settings


def _baseline_table(baseline: Baseline) -> Any:
    lines = ["[baseline]", f"# {_BASELINE_COMMENT}", f"rows = {baseline.rows}"]
    if baseline.sources != 1:
        lines.append(f"sources = {baseline.sources}")
    if baseline.repeats is not None:
        lines.append(f"repeats = {_spell_figure(baseline.repeats)}")
    if baseline.columns:
        lines += ["", "[baseline.columns]"]
    for name, figures in baseline.columns.items():
        pairs = [f"{key} = {_spell_figure(value)}" for key, value in _changed_fields(figures).items()]
        lines.append(f"{_spell_key(name)} = {{ {', '.join(pairs)} }}")
    return tomlkit.parse("\n".join(lines) + "\n")["baseline"]


# Changing the document


def _parent_table(table: Table, name: str) -> Any:
    """Return the table that holds named tables, such as [columns], making it if need be."""
    return table.setdefault(name, tomlkit.table(is_super_table=True))


def _remove_others(tables: Table, names: Sequence[str]) -> None:
    wanted = set(names)
    for name in [name for name in tables if name not in wanted]:
        del tables[name]


def _update_section(document: Table, name: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    if old != new:
        _update_keys(document.setdefault(name, tomlkit.table()), old, new, numeric_keys=("max_rejected",))


def _update_columns(
    tables: Table, old: Sequence[Column], new: Sequence[Column], note_on: Callable[[str], str] = lambda name: ""
) -> None:
    names = [column.name for column in new]
    _remove_others(tables, names)
    old_settings = {column.name: column.settings for column in old}
    are_inline = any(isinstance(table, InlineTable) for table in tables.values())
    for column in new:
        if column.name not in tables:
            tables[column.name] = tomlkit.inline_table() if are_inline else _table_with_note(note_on(column.name))
        numeric_keys = _NUMERIC_COLUMN_KEYS if column.type in NUMBER_TYPES else ()
        _update_keys(tables[column.name], old_settings.get(column.name, {}), column.settings, numeric_keys)
    if list(tables) != names:
        for name in names:
            tables[name] = tables.pop(name)


def _table_with_note(note: str) -> Any:
    table = tomlkit.table()
    for line in note.splitlines():
        table.add(tomlkit.comment(printable(line)))
    return table


def _update_layouts(document: Table, old: Sequence[SourceLayout], new: Sequence[SourceLayout]) -> None:
    if old == new:
        return
    tables = _parent_table(document, "layouts")
    _remove_others(tables, [layout.name for layout in new])
    old_by_name = {layout.name: layout for layout in old}
    for layout in new:
        before = old_by_name.get(layout.name, SourceLayout(layout.name, has=()))
        table = tables.setdefault(layout.name, tomlkit.table())
        _update_keys(table, _layout_settings(before), _layout_settings(layout))
        if before.columns != layout.columns:
            _update_columns(_parent_table(table, "columns"), before.columns, layout.columns)


def _update_lookups(document: Table, old: Sequence[Lookup], new: Sequence[Lookup]) -> None:
    if old == new:
        return
    tables = _parent_table(document, "lookups")
    _remove_others(tables, [lookup.name for lookup in new])
    old_settings = {lookup.name: _lookup_settings(lookup) for lookup in old}
    for lookup in new:
        table = tables.setdefault(lookup.name, tomlkit.table())
        _update_keys(table, old_settings.get(lookup.name, {}), _lookup_settings(lookup))


def _update_entries(
    document: Table,
    name: str,
    old: Sequence[Entry],
    new: Sequence[Entry],
    settings_of: Callable[[Entry], dict[str, Any]],
) -> None:
    """Update a list of tables. An entry keeps its comments if it has only moved, or was changed in its place."""
    if old == new:
        return
    old_tables = dict(zip(old, document.pop(name, []), strict=True))
    tables = tomlkit.aot()
    for position, entry in enumerate(new):
        before = entry
        was_changed_in_place = entry not in old_tables and position < len(old) and old[position] not in new
        if was_changed_in_place:
            before = old[position]
        if before in old_tables:
            table = old_tables.pop(before)
            _update_keys(table, settings_of(before), settings_of(entry))
        else:
            table = tomlkit.table()
            _update_keys(table, {}, settings_of(entry))
        tables.append(table)
    if new:
        document[name] = tables


def _update_keys(
    table: Table, old: Mapping[str, Any], new: Mapping[str, Any], numeric_keys: Sequence[str] = ()
) -> None:
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        if old.get(key) != value:
            table[key] = _toml_value(value, is_numeric=key in numeric_keys, is_inline=isinstance(table, InlineTable))


# Spelling values. Parsing a whole table's text is many times quicker in tomlkit than adding its pairs one by one.


def _toml_value(value: Any, *, is_numeric: bool, is_inline: bool) -> Any:
    takes_several_lines = not is_inline and len(repr(value)) > _LONGEST_INLINE
    if isinstance(value, FrozenMap):
        pairs = [f"{_spell_key(key)} = {_spell_scalar(item)}" for key, item in value.items()]
        if takes_several_lines:
            return tomlkit.parse("[long]\n" + "\n".join(pairs) + "\n")["long"]
        return tomlkit.value(f"{{ {', '.join(pairs)} }}" if pairs else "{}")
    if isinstance(value, tuple):
        items = [_spell_scalar(item, is_numeric=is_numeric) for item in value]
        if takes_several_lines:
            return tomlkit.value("[\n" + "".join(f"    {item},\n" for item in items) + "]")
        return tomlkit.value(f"[{', '.join(items)}]")
    return tomlkit.value(_spell_scalar(value, is_numeric=is_numeric))


def _spell_scalar(value: str | int | bool, *, is_numeric: bool = False) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    if is_numeric and _PLAIN_NUMBER.fullmatch(value):
        return value
    return _spell_text(value)


def _spell_figure(value: Decimal | int | str) -> str:
    """Spell a column's name, or a number: plainly, unless it has too many digits for a TOML integer."""
    if isinstance(value, str):
        return _spell_text(value)
    number = Decimal(value)
    return format(number, "f" if abs(number.adjusted()) < 15 else "e")


def _spell_key(text: str) -> str:
    is_bare = re.fullmatch("[A-Za-z_][A-Za-z0-9_-]*", text)
    return text if is_bare else _spell_text(text)


def _spell_text(text: str) -> str:
    """Quote text for TOML. Single quotes keep the backslashes of a regular expression readable."""
    needs_escapes = re.search(r'[\\"]', text)
    fits_single_quotes = not re.search(r"['\x00-\x1f\x7f]", text)
    if needs_escapes and fits_single_quotes:
        return f"'{text}'"
    escaped = re.sub(r'[\\"]', r"\\\g<0>", text)
    escaped = escaped.replace("\n", "\\n").replace("\t", "\\t")
    escaped = re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: f"\\u{ord(control[0]):04x}", escaped)
    return f'"{escaped}"'
