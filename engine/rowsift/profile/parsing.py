"""From TOML to a checked Profile."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from rowsift.errors import RowsiftError
from rowsift.expressions import check_query
from rowsift.profile.keys import CHECK_KEYS, KEY_KEYS, LIMIT_KEYS, TOP_KEYS, VERSION
from rowsift.profile.model import Check, Column, Key, Profile
from rowsift.rules import RULES
from rowsift.settings import TEXT, FrozenMap, Setting, find_setting
from rowsift.sources import READ_OPTIONS
from rowsift.wording import printable, quoted

_SECTIONS = ("version", "read", "columns", "checks", "keys", "limits", "reports")


@contextmanager
def located(where: str) -> Iterator[None]:
    """Say where in a profile an error arose."""
    try:
        yield
    except RowsiftError as error:
        raise RowsiftError(f"{printable(where)}: {error.cause}", error.remedy) from None


def parse_profile(text: str, path: Path | None = None) -> Profile:
    """A profile from TOML text. `path` is where it came from."""
    with located(str(path or "The profile")):
        try:
            data = tomllib.loads(text, parse_float=Decimal)
        except (ValueError, RecursionError) as error:
            raise RowsiftError(f"not valid TOML: {printable(str(error))}", "Correct that line.") from None
        if not data:
            raise RowsiftError("it is empty", "Start one with rowsift suggest.")
        check_version(data.get("version", VERSION), VERSION)
        for key in data:
            find_setting(key, dict.fromkeys([*TOP_KEYS, *_SECTIONS]))
        return Profile(
            columns=tuple(
                Column(name, _checked(f"columns.{name}", settings, RULES))
                for name, settings in _table("columns", data.get("columns", {})).items()
            ),
            checks=tuple(Check(**entry) for entry in _entries(data, "checks", CHECK_KEYS, "expr")),
            keys=tuple(Key(**entry) for entry in _entries(data, "keys", KEY_KEYS, "columns")),
            read=_checked("read", data.get("read", {}), READ_OPTIONS),
            limits=_checked("limits", data.get("limits", {}), LIMIT_KEYS),
            reports=FrozenMap(
                {name: check_report(name, sql) for name, sql in _table("reports", data.get("reports", {})).items()}
            ),
            path=path,
            toml=text,
            **{key: setting.check(data[key]) for key, setting in TOP_KEYS.items() if key in data},
        )


def check_version(version: object, current: int) -> None:
    if type(version) is int and version > current:
        raise RowsiftError(f"it is version {version}, from a newer rowsift", "Upgrade rowsift to open it.")
    if type(version) is not int or version < 1:
        raise RowsiftError(f"{quoted(str(version))} is not a version", f"Set version to {current}.")


def check_report(name: str, sql: object) -> str:
    with located(f"reports.{name}"):
        # The name becomes a file's name.
        if not re.fullmatch(r"\w[\w \-]{0,99}", name):
            raise RowsiftError("that name cannot be a file's", "Use letters, digits, spaces, _ and -.")
        check_query(text := str(Setting("a report", TEXT, "", "SELECT count(*) FROM clean").check(sql)))
        return text


def _table(where: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise RowsiftError(f"{printable(where)} must be a table", f"Write [{printable(where)}] above its keys.")
    return value


def _checked(where: str, table: object, settings: Mapping[str, Setting]) -> FrozenMap[Any]:
    entries = _table(where, table)
    with located(where):
        return FrozenMap({key: find_setting(key, settings).check(value) for key, value in entries.items()})


def _entries(data: Mapping[str, Any], name: str, keys: Mapping[str, Setting], needed: str) -> Iterator[FrozenMap[Any]]:
    entries = data.get(name, [])
    if not isinstance(entries, list):
        raise RowsiftError(f"{name} must be a list of tables", f"Write [[{name}]] above each one.")
    for number, entry in enumerate(entries, 1):
        checked = _checked(f"{name} {number}", entry, keys)
        if not checked.get(needed):
            raise RowsiftError(f"{name} {number} has no {needed}", f"For example: {keys[needed].example}")
        yield checked
