"""From TOML to a checked Profile."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from rowsift.errors import RowsiftError
from rowsift.profile import keys
from rowsift.profile.baseline import Baseline, ColumnFigures
from rowsift.profile.model import Check, Column, Key, Lookup, Profile, SourceLayout
from rowsift.rules import RULES
from rowsift.settings import FLAG, TEXT, FrozenMap, Setting, find_setting, one_of
from rowsift.sources import READ_OPTIONS
from rowsift.steps import STEP_KINDS, Step
from rowsift.wording import printable, quoted

_SECTIONS = (
    "version",
    "read",
    "steps",
    "columns",
    "columns_set_aside",
    "layouts",
    "lookups",
    "checks",
    "keys",
    "table_checks",
    "limits",
    "reports",
    "baseline",
)
_STEP_DO = Setting("do", one_of(*STEP_KINDS), "The kind of step", "unpivot")
_STEP_OFF = Setting("off", FLAG, "The step is kept but switched off", "true")
_REPORT = Setting("a report", TEXT, "A query", "SELECT count(*) FROM clean")


@contextmanager
def error_context(where: str) -> Iterator[None]:
    """Say where in a profile an error arose."""
    try:
        yield
    except RowsiftError as error:
        raise RowsiftError(f"{printable(where)}: {error.cause}", error.remedy) from None


def parse_profile(text: str, path: Path | None = None) -> Profile:
    """A profile from TOML text. `path` is where it came from."""
    with error_context(str(path or "The profile")):
        data = _parse_toml(text)
        check_version(data.get("version", keys.VERSION), keys.VERSION)
        known_keys = dict.fromkeys([*keys.TOP_KEYS, *_SECTIONS])
        for key in data:
            find_setting(key, known_keys)
        top_settings = {key: setting.check(data[key]) for key, setting in keys.TOP_KEYS.items() if key in data}
        steps = tuple(parse_step(entry, where) for where, entry in _entries(data, "steps"))
        return Profile(
            read=_settings("read", data.get("read", {}), READ_OPTIONS),
            steps=steps,
            columns=_columns("columns", data.get("columns", {})),
            columns_set_aside=_columns_set_aside(data, steps),
            layouts=tuple(_layout(name, table) for name, table in _named_tables(data, "layouts")),
            lookups=tuple(parse_lookup(name, table) for name, table in _named_tables(data, "lookups")),
            checks=_checks(data, "checks", keys.CHECK_KEYS),
            keys=tuple(_key(where, entry) for where, entry in _entries(data, "keys")),
            table_checks=_checks(data, "table_checks", keys.TABLE_CHECK_KEYS),
            limits=_settings("limits", data.get("limits", {}), keys.LIMIT_KEYS),
            reports=FrozenMap({name: check_report(name, sql) for name, sql in _named_tables(data, "reports")}),
            baseline=_baseline(data["baseline"]) if "baseline" in data else None,
            path=path,
            toml=text,
            **top_settings,
        )


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        data = tomllib.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise RowsiftError(f"not valid TOML: {printable(str(error))}", "Correct that line.") from None
    if not data:
        raise RowsiftError("it is empty", "Start one with rowsift suggest.")
    return data


def check_version(version: object, current: int) -> None:
    if type(version) is not int or version < 1:
        raise RowsiftError(f"{quoted(str(version))} is not a version", f"Set version to {current}.")
    if version > current:
        raise RowsiftError(f"it is version {version}, from a newer rowsift", "Upgrade rowsift to open it.")


def check_report(name: str, sql: object) -> str:
    """Return the report's query, once its name is known to be usable. The SQL is checked when it runs."""
    with error_context(f"reports.{name}"):
        # The name becomes a file's name.
        if not re.fullmatch(r"\w[\w \-]{0,99}", name):
            raise RowsiftError("that name cannot be a file's", "Use letters, digits, spaces, _ and -.")
        return str(_REPORT.check(sql))


def parse_step(entry: object, where: str = "the step") -> Step:
    """Check one entry of [[steps]], given as a mapping with the key `do`."""
    given = dict(_table(where, entry))
    if "do" not in given:
        raise RowsiftError(f"{where} has no do", f'For example: do = "{_STEP_DO.example}"')
    with error_context(where):
        kind = STEP_KINDS[_STEP_DO.check(given.pop("do"))]
        is_off = _STEP_OFF.check(given.pop("off", False))
    settings = _settings(where, given, keys.by_key(*kind.settings), required=kind.required)
    return Step(kind.name, settings, is_off)


def parse_lookup(name: str, table: object) -> Lookup:
    """Check one table under [lookups]."""
    where = f"lookups.{name}"
    lookup = Lookup(name, **_settings(where, table, keys.LOOKUP_KEYS, required=("file", "on")))
    if lookup.match == "contains" and len(lookup.on) > 1:
        raise RowsiftError(f"{printable(where)}: contains searches one column", "Name one pair of columns in on.")
    return lookup


def _columns(where: str, tables: object) -> tuple[Column, ...]:
    return tuple(
        Column(name, _settings(f"{where}.{name}", settings, RULES)) for name, settings in _table(where, tables).items()
    )


def _columns_set_aside(data: Mapping[str, Any], steps: Sequence[Step]) -> tuple[Column, ...]:
    """A step that is switched on by editing the file must not run without its columns' rules."""
    columns = _columns("columns_set_aside", data.get("columns_set_aside", {}))
    if columns and not any(step.off for step in steps):
        raise RowsiftError("it has columns_set_aside, but no step is off", "Move them under [columns], or delete them.")
    return columns


def _layout(name: str, table: object) -> SourceLayout:
    where = f"layouts.{name}"
    given = dict(_table(where, table))
    columns = _columns(f"{where}.columns", given.pop("columns", {}))
    settings = _settings(where, given, keys.LAYOUT_KEYS, required=("has",))
    return SourceLayout(name, settings["has"], columns, settings.get("lacks", ()))


def _checks(data: Mapping[str, Any], name: str, known: Mapping[str, Setting]) -> tuple[Check, ...]:
    return tuple(Check(**_settings(where, entry, known, required=("expr",))) for where, entry in _entries(data, name))


def _key(where: str, entry: object) -> Key:
    return Key(**_settings(where, entry, keys.KEY_KEYS, required=("columns",)))


def _baseline(table: object) -> Baseline:
    given = dict(_table("baseline", table))
    columns = {}
    for name, figures in _table("baseline.columns", given.pop("columns", {})).items():
        columns[name] = ColumnFigures(**_settings(f"baseline.columns.{name}", figures, keys.FIGURE_KEYS))
    return Baseline(columns=FrozenMap(columns), **_settings("baseline", given, keys.BASELINE_KEYS))


def _table(where: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise RowsiftError(f"{printable(where)} must be a table", f"Write [{printable(where)}] above its keys.")
    return value


def _named_tables(data: Mapping[str, Any], section: str) -> list[tuple[str, Any]]:
    return list(_table(section, data.get(section, {})).items())


def _entries(data: Mapping[str, Any], section: str) -> list[tuple[str, object]]:
    """Return each entry of a list of tables, after the words that say where it is, such as "checks 2"."""
    entries = data.get(section, [])
    if not isinstance(entries, list):
        raise RowsiftError(f"{section} must be a list of tables", f"Write [[{section}]] above each one.")
    return [(f"{section} {number}", entry) for number, entry in enumerate(entries, 1)]


def _settings(where: str, table: object, known: Mapping[str, Setting], required: Sequence[str] = ()) -> FrozenMap[Any]:
    """Check each key of a table, and that none of the required ones is missing or empty."""
    given = _table(where, table)
    with error_context(where):
        if given and not known:
            raise RowsiftError(f"unknown key {quoted(next(iter(given)))}", "Remove it.")
        checked = FrozenMap({key: find_setting(key, known).check(value) for key, value in given.items()})
    for key in required:
        if not checked.get(key):
            raise RowsiftError(f"{printable(where)} has no {key}", f"For example: {known[key].example}")
    return checked
