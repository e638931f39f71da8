"""Turns one JSON record into cells, and cells into a record. It is slow, and exact for any shape."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import msgspec

from rowsift.sources import limits
from rowsift.sources.decoding import is_utf8
from rowsift.sources.faults import Fault, bad_encoding

CellsByName = dict[str, str | None]

encode = msgspec.json.Encoder().encode
encode_lines = msgspec.json.Encoder().encode_lines
# What decoding raises for text that is not JSON.
UNDECODABLE = (ValueError, RecursionError, msgspec.MsgspecError)
# The mark in a name such as `id#2` or `who#2.id`, which an earlier value of a repeated key gets.
COPY_NAME = re.compile(r"#\d+(?:$|\.)")
_START_OF_BARE_VALUE = re.compile(r"-?\d|true|false|\[|\{\}")
_PREVIEW_RECORDS = 4


class _Members(list[tuple[str, Any]]):
    """An object as its keys and values. Unlike a dict, it keeps a key that is repeated."""


class Flattener:
    """Gives the cells of a record. Nested objects become dotted names, and arrays stay JSON."""

    def __init__(self, path: str, objects_only: bool = True) -> None:
        """Unless `objects_only`, an array gives `column_1`, `column_2` and so on, and anything else gives `value`."""
        self._path = path
        self._objects_only = objects_only

    def cells(self, line: bytes, encoding: str = "utf-8") -> CellsByName | Fault:
        raw = line.decode(errors="replace").strip()
        if not is_utf8(line):
            return bad_encoding(encoding, raw)
        try:
            record = _decoded(raw)
            if type(record) is not _Members and self._objects_only:
                return Fault("bad JSON", "is not a JSON object, as the other records are", raw)
            leaves = list(self._leaves(_as_members(record), prefix="", depth=1))
            # Encoding fails on half of a surrogate pair, which `json` lets through.
            "".join(name + (cell or "") for name, cell in leaves).encode()
        except json.JSONDecodeError as error:
            problem = error.msg.removesuffix(" at")
            return Fault("bad JSON", f"is not valid JSON: {problem} at character {error.pos + 1}", raw)
        except UnicodeEncodeError:
            return Fault("bad JSON", "has half of a \\u surrogate pair, which is no character", raw)
        except RecursionError:
            limits.check_depth(limits.JSON_DEPTH + 1, self._path)
            raise
        return _under_distinct_names(leaves)

    def _leaves(self, record: _Members, prefix: str, depth: int) -> Iterator[tuple[str, str | None]]:
        limits.check_depth(depth, self._path)
        for key, value in _under_distinct_names(record).items():
            if type(value) is _Members and value:
                yield from self._leaves(value, f"{prefix}{key}.", depth + 1)
            elif value is None or value == "":
                yield prefix + key, None
            else:
                yield prefix + key, value if type(value) is str else _compact(value)


def _decoded(raw: str) -> Any:
    """Numbers stay as the digits that were written, except that `-0` is 0, as the quicker decoder has it."""
    return json.loads(
        raw.removeprefix("\ufeff"),
        object_pairs_hook=_Members,
        parse_float=msgspec.Raw,
        parse_int=lambda digits: msgspec.Raw("0" if digits == "-0" else digits),
        parse_constant=msgspec.Raw,
    )


def _as_members(record: Any) -> _Members:
    if type(record) is _Members:
        return record
    if type(record) is list and record:
        return _Members((f"column_{number}", item) for number, item in enumerate(record, 1))
    return _Members([("value", record)])


def _under_distinct_names(leaves: list[tuple[str, Any]]) -> dict[str, Any]:
    """Where values share a name, the last keeps it, and those before it get `name#2`, `name#3` and so on."""
    cells = dict(leaves)
    if len(cells) == len(leaves):
        return cells
    values_by_name = defaultdict(list)
    for name, cell in leaves:
        values_by_name[name].append(cell)
    for name, values in values_by_name.items():
        copy_names = (f"{name}#{number}" for number in count(2))
        for cell in reversed(values[:-1]):
            free_name = next(copy_name for copy_name in copy_names if copy_name not in cells)
            cells[free_name] = cell
    return cells


def _compact(value: object) -> str:
    """A decoded value as JSON without spaces."""
    if isinstance(value, _Members):
        return "{" + ",".join(f"{_compact(key)}:{_compact(item)}" for key, item in value) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_compact, value)) + "]"
    return encode(value).decode()


def spell(names: Sequence[str], cells: Sequence[str | None]) -> str:
    """An object that reads back as the same cells. Dotted names are nested again, and empty cells left out."""
    values = {name: cell for name, cell in zip(names, cells, strict=False) if cell is not None}
    record: dict[str, Any] = {}
    for name, cell in values.items():
        keys = name.split(".", limits.JSON_DEPTH - 1)
        inner = record
        depth = 0
        # Where `a` has a value of its own, `a.b` stays one key.
        while depth < len(keys) - 1 and all(keys) and ".".join(keys[: depth + 1]) not in values:
            inner = inner.setdefault(keys[depth], {})
            depth += 1
        inner[".".join(keys[depth:])] = cell
    return _spelled(record)


def _spelled(value: dict[str, Any] | str) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_compact(key)}: {_spelled(item)}" for key, item in value.items()) + "}"
    return value if _reads_back_without_quotes(value) else _compact(value)


def _reads_back_without_quotes(cell: str) -> bool:
    if not _START_OF_BARE_VALUE.match(cell):
        return False
    return Flattener("the record").cells(f'{{"v":{cell}}}'.encode()) == {"v": cell}


def parse_record(raw: str, objects_only: bool = True) -> CellsByName:
    """The cells of one record that a person has repaired. Raises if it is still broken."""
    record = Flattener("the record", objects_only).cells(raw.encode(errors="replace"))
    if isinstance(record, Fault):
        raise record.as_error()
    return record


def names_in(records: Sequence[CellsByName]) -> tuple[str, ...]:
    """The names that any of the records has, in the order in which they first come."""
    return tuple(dict.fromkeys(name for record in records for name in record))


def preview_of(records: Sequence[CellsByName]) -> tuple[tuple[str, ...], ...]:
    """The first few records as rows, under a row of their names."""
    shown = records[:_PREVIEW_RECORDS]
    names = names_in(shown)
    return (names, *(tuple(record.get(name) or "" for name in names) for record in shown))
