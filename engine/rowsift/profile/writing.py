"""From a Profile to TOML, changing as little as possible of the text that it was loaded from."""

import re
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from dataclasses import asdict, fields
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from rowsift.errors import RowsiftError
from rowsift.profile.keys import TOP_KEYS, VERSION
from rowsift.profile.model import Check, Column, Key, Profile
from rowsift.profile.parsing import parse_profile
from rowsift.settings import FrozenMap
from rowsift.values import NUMBER_TYPES
from rowsift.wording import printable

_NUMBER = re.compile(r"(?!-0$)-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_LONGEST_INLINE = 100


def profile_text(profile: Profile) -> str:
    if profile.toml:
        # tomlkit cannot edit every layout in place, so the result is read back before it is trusted.
        with suppress(RowsiftError, TOMLKitError, ValueError):
            text = _edited(profile.toml, parse_profile(profile.toml), profile)
            if parse_profile(text) == profile:
                return text
    comments = re.findall(r"(?m)(?:^|\s)(#(?: [^\r\n]*)?)\r?$", profile.toml)
    return _edited("".join(f"{line}\n" for line in [*comments, f"version = {VERSION}"]), Profile(), profile)


def _edited(text: str, old: Profile, new: Profile) -> str:
    document = tomlkit.parse(text)
    old_top, new_top = ({key: getattr(one, key) for key in TOP_KEYS} for one in (old, new))
    _update(document, old_top, new_top)
    _update_section(document, "read", old.read, new.read)
    if old.columns != new.columns:
        _update_columns(document.setdefault("columns", tomlkit.table(is_super_table=True)), old, new)
    _update_entries(document, "checks", old.checks, new.checks)
    _update_entries(document, "keys", old.keys, new.keys)
    _update_section(document, "limits", old.limits, new.limits)
    _update_section(document, "reports", old.reports, new.reports)
    return tomlkit.dumps(document)


def _update_section(document: Any, name: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    if old != new:
        _update(document.setdefault(name, tomlkit.table()), old, new)


def _update_columns(tables: Any, old: Profile, new: Profile) -> None:
    names = [column.name for column in new.columns]
    for name in [name for name in tables if name not in names]:
        del tables[name]
    is_inline = any(isinstance(table, InlineTable) for table in tables.values())
    for column in new.columns:
        if column.name not in tables:
            table = tomlkit.inline_table() if is_inline else tomlkit.table()
            for line in new.note_on(column.name).splitlines() if not is_inline else ():
                table.add(tomlkit.comment(printable(line)))
            tables[column.name] = table
        _update(tables[column.name], old.column(column.name).settings, column.settings, column)
    if list(tables) != names:
        for name in names:
            tables[name] = tables.pop(name)


def _update_entries(document: Any, name: str, old: tuple[Check | Key, ...], new: tuple[Check | Key, ...]) -> None:
    if old == new:
        return
    kept = dict(zip(old, document.pop(name, []), strict=True))
    entries = tomlkit.aot()
    for position, entry in enumerate(new):
        # An entry that was edited in place keeps its comments too.
        was = entry if entry in kept else old[position] if old[position:] and old[position] not in new else None
        table = kept.pop(was) if was in kept else tomlkit.table()
        _update(table, _set_fields(was) if was and table else {}, _set_fields(entry))
        entries.append(table)
    if new:
        document[name] = entries


def _set_fields(entry: Check | Key) -> dict[str, Any]:
    return {field.name: value for field in fields(entry) if (value := asdict(entry)[field.name]) != field.default}


def _update(
    table: MutableMapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any], column: Column | None = None
) -> None:
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        if old.get(key) != value:
            numeric = key in ("min", "max", "default", "allowed") and column is not None and column.type in NUMBER_TYPES
            table[key] = _item(value, numeric or key == "max_rejected", inline=isinstance(table, InlineTable))


def _item(value: Any, numeric: bool, inline: bool) -> Any:
    is_long = not inline and len(repr(value)) > _LONGEST_INLINE
    if isinstance(value, FrozenMap):
        # Parsing the whole table at once is many times quicker than adding its pairs one by one.
        pairs = [f"{_key(key)} = {_string(item)}" for key, item in value.items()]
        if is_long:
            return tomlkit.parse("[long]\n" + "\n".join(pairs) + "\n")["long"]
        return tomlkit.value(f"{{ {', '.join(pairs)} }}" if pairs else "{}")
    if isinstance(value, tuple):
        items = [item if numeric and _NUMBER.fullmatch(item) else _string(item) for item in value]
        return tomlkit.value(
            "[\n" + "".join(f"    {item},\n" for item in items) + "]" if is_long else f"[{', '.join(items)}]"
        )
    if isinstance(value, str):
        return tomlkit.value(value if numeric and _NUMBER.fullmatch(value) else _string(value))
    return value


def _key(text: str) -> str:
    return text if re.fullmatch("[A-Za-z_][A-Za-z0-9_-]*", text) else _string(text)


def _string(text: str) -> str:
    if re.search(r'[\\"]', text) and not re.search(r"['\x00-\x1f\x7f]", text):
        return f"'{text}'"
    escaped = re.sub(r'[\\"]', r"\\\g<0>", text).replace("\n", "\\n").replace("\t", "\\t")
    return '"' + re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", escaped) + '"'
