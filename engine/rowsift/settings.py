"""How a setting is declared, so that its validation, its form field, its flag and its docs all follow."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.structs import replace
from rowsift.wording import listed, nearest, quoted

V = TypeVar("V")

_FLAG_WORDS = {"true": True, "yes": True, "false": False, "no": False}
# $$, ${name} or $name, as Polars reads them in a replacement.
_GROUP_REFERENCE = re.compile(r"\$(?:\$|\{([^}]*)\}|(\w+))", re.ASCII)


class FrozenMap(Mapping[str, V]):
    """A mapping that keeps its order and can be part of a cache key."""

    def __init__(self, items: Mapping[str, V] | None = None) -> None:
        self._items = dict(items) if items else {}
        self._hash = hash(tuple(self._items))

    def __getitem__(self, key: str) -> V:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if isinstance(other, FrozenMap):
            return self is other or self._items == other._items
        return self._items == other

    def __repr__(self) -> str:
        return f"FrozenMap({self._items!r})"

    def with_item(self, key: str, value: V | None) -> "FrozenMap[V]":
        """A copy with `key` set, or removed if `value` is None."""
        items = {**self._items, key: value}
        return FrozenMap({name: item for name, item in items.items() if item is not None})


class SettingKind(Struct, frozen=True):
    """A kind of value. Its converters raise ValueError, with a hint if they have one."""

    name: str
    """How it completes "must be …"."""
    frozen: Callable[[Any], Any]
    """From TOML or Python to the checked, hashable value."""
    typed: Callable[[str], Any] = str
    """From what a person types in a form or on the command line to what `frozen` takes."""
    shown: Callable[[Any], str] = str
    """From the checked value to what a person would type."""
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Setting:
    """A key of a profile."""

    key: str
    kind: SettingKind
    help: str
    example: str = ""
    """As typed in a form."""

    def check(self, value: object) -> Any:
        """The checked form of a value from TOML or Python."""
        try:
            return self.kind.frozen(value)
        except ValueError as error:
            remedy = str(error)
            if not remedy and self.example:
                remedy = f"For example: {self.example}"
            raise RowsiftError(f"{self.key} must be {self.kind.name}, not {quoted(str(value))}", remedy) from None

    def parse(self, text: str) -> Any:
        """The checked form of what a person typed."""
        try:
            return self.check(self.kind.typed(text))
        except ValueError:
            raise RowsiftError(f"{self.key} must be {self.kind.name}", f"For example: {self.example}") from None

    def show(self, value: object) -> str:
        """The value as a person would type it."""
        return self.kind.shown(value)


def find_setting(key: str, settings: Mapping[str, V]) -> V:
    """The setting with that key. An unknown key is an error that names the nearest."""
    if key not in settings:
        raise RowsiftError(f"unknown key {quoted(key)}", f"Did you mean {nearest(key, settings)}?")
    return settings[key]


# Checking values from TOML or Python


def _of_type(expected: type[V], value: object) -> V:
    # To Python, True is an int.
    is_misplaced_flag = isinstance(value, bool) and expected is not bool
    if is_misplaced_flag or not isinstance(value, expected):
        raise ValueError
    return value


def _count(value: object) -> int:
    number = _of_type(int, value)
    if not 0 <= number < 2**31:
        raise ValueError
    return number


def _scalar(value: object) -> str:
    """A single value, as the text that a cell would hold."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int | float | Decimal):
        return format(Decimal(str(value)), "f")
    return _of_type(str, value)


def _scalars(value: object) -> tuple[str, ...]:
    """A list without its repeats. A single value is a list of one."""
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(dict.fromkeys(map(_scalar, items)))


def _pairs(value: object) -> FrozenMap[str]:
    if not isinstance(value, Mapping):
        raise ValueError
    return FrozenMap({_scalar(old): _scalar(new) for old, new in value.items()})


def _pattern(value: object) -> str:
    pattern = _of_type(str, value)
    probe = pl.Series([""])
    try:
        probe.str.contains(pattern)
        # Rules put the pattern in a group, where a trailing comment would swallow the parenthesis.
        probe.str.contains(f"(?:{pattern})")
    except pl.exceptions.PolarsError as error:
        fault = re.search(r"^error: (.*)", str(error), re.MULTILINE)
        raise ValueError(f"Correct it: {fault[1] if fault else 'it is too large'}.") from None
    return pattern


def _pattern_pairs(value: object) -> FrozenMap[str]:
    return FrozenMap({_pattern(old): _replacement(new, old) for old, new in _pairs(value).items()})


def _replacement(text: str, pattern: str) -> str:
    """Refuse a reference to a group that the pattern lacks. Polars would put nothing there, and reads $1x as one."""
    if re.search(r"\\[1-9]", text):
        raise ValueError("Write ${1} for the first group.")
    # The empty group at the end makes sure that there is one.
    names = pl.Series([""]).str.extract_groups(f"(?:{pattern})()").struct.fields[:-1]
    numbers = [str(number) for number in range(len(names) + 1)]
    for reference in _GROUP_REFERENCE.finditer(text):
        if reference.lastindex and reference[reference.lastindex] not in (*names, *numbers):
            raise ValueError(f"There is no group {reference[0]}. Write ${{1}} for the first, and $$ for a dollar sign.")
    return text


# Reading and showing what a person types


def _split_outside_quotes(text: str, separator: str) -> list[str]:
    """The trimmed items between separators, with their double quotes still on."""
    items = [""]
    is_in_quotes = False
    for character in text:
        if character == '"':
            is_in_quotes = not is_in_quotes
        if character == separator and not is_in_quotes:
            items.append("")
        else:
            items[-1] += character
    if is_in_quotes:
        raise ValueError
    return [item.strip() for item in items]


def _unquote(item: str) -> str:
    if item.startswith('"') and item.endswith('"'):
        return item[1:-1].replace('""', '"')
    return item


def _quote(item: str) -> str:
    needs_quotes = not item or item != item.strip() or any(sign in item for sign in ',="')
    return '"' + item.replace('"', '""') + '"' if needs_quotes else item


def _typed_flag(text: str) -> bool:
    word = text.strip().lower()
    if word not in _FLAG_WORDS:
        raise ValueError
    return _FLAG_WORDS[word]


def _typed_values(text: str) -> list[str]:
    return [_unquote(item) for item in _split_outside_quotes(text, ",") if item]


def _typed_pairs(text: str) -> dict[str, str]:
    pairs = [_split_outside_quotes(item, "=") for item in _split_outside_quotes(text, ",") if item]
    return {_unquote(old): _unquote(new) for old, new in pairs}


def _shown_values(values: Iterable[str]) -> str:
    return ", ".join(map(_quote, values))


def _shown_pairs(pairs: Mapping[str, str]) -> str:
    return ", ".join(f"{_quote(old)} = {_quote(new)}" for old, new in pairs.items())


# The kinds


def one_of(*choices: str) -> SettingKind:
    """The kind whose values are just these words."""

    def frozen(value: object) -> str:
        if value not in choices:
            raise ValueError(f"Did you mean {nearest(str(value), choices)}?")
        return str(value)

    name = f"one of {listed([quoted(choice) for choice in choices], 20)}"
    return SettingKind(name, frozen, typed=str.strip, choices=choices)


def at_most(kind: SettingKind, largest: int) -> SettingKind:
    """A kind of count with an upper bound."""

    def frozen(value: object) -> Any:
        number = kind.frozen(value)
        if number > largest:
            raise ValueError
        return number

    return replace(kind, name=f"a whole number from 0 to {largest}", frozen=frozen)


FLAG = SettingKind("true or false", partial(_of_type, bool), _typed_flag, _scalar, choices=("true", "false"))
COUNT = SettingKind("a whole number from 0 up", _count, typed=int)
TEXT = SettingKind("text", partial(_of_type, str))
VALUE = SettingKind("a value", _scalar)
VALUES = SettingKind("a list of values", _scalars, _typed_values, _shown_values)
PAIRS = SettingKind("a table of old = new pairs", _pairs, _typed_pairs, _shown_pairs)
PATTERN = SettingKind("a regular expression", _pattern)
PATTERN_PAIRS = SettingKind(
    "a table of regular expression = replacement pairs", _pattern_pairs, _typed_pairs, _shown_pairs
)
