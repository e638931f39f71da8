"""How a setting is declared, so that its validation, its form field, its flag and its docs all follow."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, time
from decimal import Decimal
from typing import Any, TypeVar

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.wording import listed, nearest, quoted

V = TypeVar("V")


class FrozenMap(Mapping[str, V]):
    """A mapping that keeps its order and can be part of a cache key."""

    def __init__(self, items: Mapping[str, V] | None = None) -> None:
        self._items = dict(items or {})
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
        return self is other or self._items == (other._items if isinstance(other, FrozenMap) else other)

    def __repr__(self) -> str:
        return f"FrozenMap({self._items!r})"

    def with_item(self, key: str, value: V | None) -> "FrozenMap[V]":
        """A copy with `key` set, or removed if `value` is None."""
        return FrozenMap({name: item for name, item in {**self._items, key: value}.items() if item is not None})


@dataclass(frozen=True)
class Kind:
    """A kind of value. The converters raise ValueError, with a hint if they have one."""

    name: str
    frozen: Callable[[Any], Any]
    """From TOML or Python to the checked, hashable value."""
    typed: Callable[[str], Any] = str
    """From what a person types in a form to what `frozen` takes."""
    shown: Callable[[Any], str] = str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Setting:
    key: str
    kind: Kind
    help: str
    example: str = ""
    """As typed in a form."""

    def check(self, value: object) -> Any:
        try:
            return self.kind.frozen(value)
        except ValueError as error:
            remedy = str(error) or (f"For example: {self.example}" if self.example else "")
            raise RowsiftError(f"{self.key} must be {self.kind.name}, not {quoted(str(value))}", remedy) from None

    def parse(self, text: str) -> Any:
        try:
            return self.check(self.kind.typed(text))
        except ValueError:
            raise RowsiftError(f"{self.key} must be {self.kind.name}", f"For example: {self.example}") from None

    def show(self, value: object) -> str:
        return self.kind.shown(value)


def find_setting(key: str, settings: Mapping[str, V]) -> V:
    if key not in settings:
        raise RowsiftError(f"unknown key {quoted(key)}", f"Did you mean {nearest(key, settings)}?")
    return settings[key]


def _of_type(expected: type[V], value: object) -> V:
    if not isinstance(value, expected) or (isinstance(value, bool) and expected is not bool):
        raise ValueError
    return value


def _count(value: object) -> int:
    if not 0 <= (number := _of_type(int, value)) < 2**31:
        raise ValueError
    return number


def _scalar(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int | float | Decimal):
        return format(Decimal(str(value)), "f")
    return _of_type(str, value)


def _scalars(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_scalar, value if isinstance(value, list | tuple) else [value])))


def _pairs(value: object) -> FrozenMap[str]:
    if not isinstance(value, Mapping):
        raise ValueError
    return FrozenMap({_scalar(old): _scalar(new) for old, new in value.items()})


def _pattern(value: object) -> str:
    try:
        pl.Series([""]).str.contains(pattern := _of_type(str, value))
        pl.Series([""]).str.contains(f"(?:{pattern})")
    except pl.exceptions.PolarsError as error:
        fault = next((line for line in str(error).splitlines() if line.startswith("error: ")), "error: it is too large")
        raise ValueError(f"Correct it: {fault.removeprefix('error: ')}.") from None
    return pattern


def _pattern_pairs(value: object) -> FrozenMap[str]:
    return FrozenMap({_pattern(old): _replacement(new, old) for old, new in _pairs(value).items()})


def _replacement(text: str, pattern: str) -> str:
    """Polars puts nothing in place of a group that does not exist, and reads $1x as the group called 1x."""
    if re.search(r"\\[1-9]", text):
        raise ValueError("Write ${1} for the first group.")
    names = pl.Series([""]).str.extract_groups(f"(?:{pattern})()").struct.fields[:-1]
    groups = {*names, *map(str, range(len(names) + 1))}
    for reference in re.finditer(r"\$(?:\$|\{([^}]*)\}|(\w+))", text, re.ASCII):
        if reference.lastindex and reference[reference.lastindex] not in groups:
            raise ValueError(f"There is no group {reference[0]}. Write ${{1}} for the first, and $$ for a dollar sign.")
    return text


def _typed_items(text: str, separator: str = ",") -> list[str]:
    """Split at separators outside double quotes. The quotes stay, for `_unquote`."""
    items, inside = [""], False
    for character in text:
        inside ^= character == '"'
        if character == separator and not inside:
            items.append("")
        else:
            items[-1] += character
    if inside:
        raise ValueError
    return [item.strip() for item in items]


def _unquote(item: str) -> str:
    return item[1:-1].replace('""', '"') if item.startswith('"') and item.endswith('"') else item


def _quote(item: str) -> str:
    plain = item and item == item.strip() and not set(item) & set(',="')
    return item if plain else '"' + item.replace('"', '""') + '"'


def _typed_pairs(text: str) -> dict[str, str]:
    pairs = (_typed_items(item, "=") for item in _typed_items(text) if item)
    return {_unquote(old): _unquote(new) for old, new in pairs}


def _show_pairs(pairs: Mapping[str, str]) -> str:
    return ", ".join(f"{_quote(old)} = {_quote(new)}" for old, new in pairs.items())


def _typed_flag(text: str) -> bool:
    return ("false", "true", "no", "yes").index(text.strip().lower()) % 2 == 1


def one_of(*choices: str) -> Kind:
    def frozen(value: object) -> str:
        if value not in choices:
            raise ValueError(f"Did you mean {nearest(str(value), choices)}?")
        return str(value)

    return Kind(f"one of {listed([quoted(choice) for choice in choices], 20)}", frozen, str.strip, choices=choices)


def at_most(kind: Kind, largest: int) -> Kind:
    def frozen(value: object) -> Any:
        if (number := kind.frozen(value)) > largest:
            raise ValueError
        return number

    return replace(kind, name=f"a whole number from 0 to {largest}", frozen=frozen)


FLAG = Kind("true or false", lambda value: _of_type(bool, value), _typed_flag, _scalar, ("true", "false"))
COUNT = Kind("a whole number from 0 up", _count, int)
TEXT = Kind("text", lambda value: _of_type(str, value))
VALUE = Kind("a value", _scalar)
VALUES = Kind(
    "a list of values",
    _scalars,
    lambda text: [_unquote(item) for item in _typed_items(text) if item],
    lambda items: ", ".join(map(_quote, items)),
)
PAIRS = Kind("a table of old = new pairs", _pairs, _typed_pairs, _show_pairs)
PATTERN = Kind("a regular expression", _pattern)
PATTERN_PAIRS = Kind("a table of regular expression = replacement pairs", _pattern_pairs, _typed_pairs, _show_pairs)
