"""JSON records as cells, one record at a time: exact for any shape."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from rowsift.sources import limits
from rowsift.sources.decoding import is_utf8
from rowsift.sources.faults import Fault, bad_encoding

Cells = dict[str, str | None]

encode = msgspec.json.Encoder().encode
encode_lines = msgspec.json.Encoder().encode_lines
UNDECODABLE = (ValueError, RecursionError, msgspec.MsgspecError)
COPY_NAME = re.compile(r"#\d+$")
_BARE = re.compile(r"-?\d|true|false|\[|\{\}")


class _Pairs(list[tuple[str, Any]]):
    """An object with its repeated keys."""


class Flattener:
    """Nested objects become dotted names. Where two values share a name, the last keeps it and the others get `#2`."""

    def __init__(self, path: str, objects_only: bool = True) -> None:
        self._path, self._objects_only = path, objects_only

    def cells(self, line: bytes, encoding: str = "utf-8") -> Cells | Fault:
        raw = line.decode(errors="replace").strip()
        if not is_utf8(line):
            return bad_encoding(encoding, raw)
        try:
            record = json.loads(
                raw.removeprefix("\ufeff"),
                object_pairs_hook=_Pairs,
                parse_float=msgspec.Raw,
                parse_int=lambda digits: msgspec.Raw("0" if digits == "-0" else digits),
                parse_constant=msgspec.Raw,
            )
            if type(record) is not _Pairs:
                if self._objects_only:
                    return Fault("bad JSON", "is not a JSON object, as the other records are", raw)
                items = enumerate(record, 1) if type(record) is list else ()
                record = _Pairs((f"column_{at}", item) for at, item in items) or _Pairs([("value", record)])
            values: dict[str, list[str | None]] = {}
            for name, cell in self._leaves(record, "", 1):
                (name + (cell or "")).encode()
                values.setdefault(name, []).append(cell)
        except json.JSONDecodeError as error:
            return Fault(
                "bad JSON", f"is not valid JSON: {error.msg.removesuffix(' at')} at character {error.pos + 1}", raw
            )
        except UnicodeEncodeError:
            return Fault("bad JSON", "has half of a \\u surrogate pair, which is no character", raw)
        except RecursionError:
            limits.check_depth(limits.JSON_DEPTH + 1, self._path)
        cells: Cells = {name: copies.pop() for name, copies in values.items()}
        for name, copies in values.items():
            free = (copy for number in range(2, 1 << 30) if (copy := f"{name}#{number}") not in cells)
            cells.update((next(free), cell) for cell in reversed(copies))
        return cells

    def _leaves(self, record: _Pairs, prefix: str, depth: int) -> Iterator[tuple[str, str | None]]:
        limits.check_depth(depth, self._path)
        for key, value in record:
            if type(value) is _Pairs and value:
                yield from self._leaves(value, f"{prefix}{key}.", depth + 1)
            else:
                yield prefix + key, (value or None) if value is None or type(value) is str else _compact(value)


def _compact(value: object) -> str:
    if isinstance(value, _Pairs):
        return "{" + ",".join(f"{_compact(key)}:{_compact(item)}" for key, item in value) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_compact, value)) + "]"
    return encode(value).decode()


def spell(names: Sequence[str], cells: Sequence[str | None]) -> str:
    """An object that reads back as the same cells. Dotted names are nested again, and empty cells left out."""
    values = {name: cell for name, cell in zip(names, cells, strict=False) if cell is not None}
    record: dict[str, Any] = {}
    for name, cell in values.items():
        inner, keys = record, name.split(".", limits.JSON_DEPTH - 1)
        # Where `a` has a value of its own, `a.b` stays one key.
        while len(keys) > 1 and all(keys) and name.removesuffix("." + ".".join(keys[1:])) not in values:
            inner = inner.setdefault(keys.pop(0), {})
        inner[".".join(keys)] = cell
    return _spelled(record)


def _spelled(value: dict[str, Any] | str) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_compact(key)}: {_spelled(item)}" for key, item in value.items()) + "}"
    is_bare = _BARE.match(value) and Flattener("the record").cells(f'{{"v":{value}}}'.encode()) == {"v": value}
    return value if is_bare else _compact(value)


def parse_record(raw: str, objects_only: bool = True) -> Cells:
    """One record, as a person repaired it."""
    record = Flattener("the record", objects_only).cells(raw.encode(errors="replace"))
    if isinstance(record, Fault):
        raise record.as_error()
    return record
