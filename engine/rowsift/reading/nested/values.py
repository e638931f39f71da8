"""JSON records as cells, one record at a time: exact for any shape."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import msgspec

from rowsift.reading import limits
from rowsift.reading.decoding import is_utf8
from rowsift.reading.faults import Fault, bad_encoding

Cells = dict[str, str | None]

# Numbers with a point stay as the digits that were written.
_decode = msgspec.json.Decoder(float_hook=msgspec.Raw).decode
_encode = msgspec.json.Encoder().encode
_COPY_NAME = re.compile(r"#\d+$")


class _CollisionError(Exception):
    """Two values of one record want the same column."""


class _Pairs(list[tuple[str, Any]]):
    """An object with its repeated keys."""


class Flattener:
    """Nested objects become dotted names. Where two values share a name, the last keeps it and the others get `#2`."""

    def __init__(self, path: str, objects_only: bool = True, wanted: Collection[str] | None = None) -> None:
        self._path, self._objects_only = path, objects_only
        self._keys: list[str] = []
        if wanted is not None and objects_only and not any(map(_COPY_NAME.search, wanted)):
            starts = {name[: dot.start()] for name in wanted or [""] for dot in re.finditer(r"\.|$", name)}
            self._keys = sorted(starts) if not re.search(r'["\\\x00-\x1f]', "".join(starts)) else []
        if self._keys:
            # A struct makes the decoder check the other keys' syntax without building their values.
            fields = {f"f{at}": key for at, key in enumerate(self._keys)}
            struct = msgspec.defstruct("Wanted", [(name, Any, msgspec.UNSET) for name in fields], rename=fields)
            self._decode_wanted = msgspec.json.Decoder(struct, float_hook=msgspec.Raw).decode

    def records(self, lines: Sequence[bytes], encoding: str) -> Iterator[Cells | Fault]:
        for line in lines:
            try:
                yield self._quickly(line)
            except (ValueError, RecursionError, _CollisionError, msgspec.MsgspecError):
                yield self.carefully(line, encoding)

    def _quickly(self, line: bytes) -> Cells:
        if self._keys and is_utf8(line):
            values = msgspec.structs.astuple(self._decode_wanted(line))
            record = {key: value for key, value in zip(self._keys, values, strict=True) if value is not msgspec.UNSET}
        else:
            record = _decode(line)
            # A repeated key is lost in decoding, and its colon with it.
            if type(record) is not dict or _encode(record).count(b":") != _colons(line):
                raise _CollisionError
        cells: Cells = {}
        if self._flatten(record, "", cells, 1) != len(cells):
            raise _CollisionError
        return cells

    def _flatten(self, record: dict[str, Any], prefix: str, cells: Cells, depth: int) -> int:
        if depth > limits.JSON_DEPTH:
            raise RecursionError
        count = len(record)
        for key, value in record.items():
            kind = type(value)
            if kind is str or value is None:
                cells[prefix + key] = value or None
            elif kind is dict and value:
                count += self._flatten(value, f"{prefix}{key}.", cells, depth + 1) - 1
            else:
                cells[prefix + key] = _encode(value).decode()
        return count

    def carefully(self, line: bytes, encoding: str) -> Cells | Fault:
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


def _colons(line: bytes) -> int:
    return line.count(b":") + (line.count(b"\\u003a") + line.count(b"\\u003A") if b"\\" in line else 0)


def _compact(value: object) -> str:
    if isinstance(value, _Pairs):
        return "{" + ",".join(f"{_compact(key)}:{_compact(item)}" for key, item in value) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_compact, value)) + "]"
    return _encode(value).decode()


def spell(names: Sequence[str], cells: Sequence[str | None]) -> str:
    """A flat object of text, which reads back as the same cells."""
    return json.dumps(dict(zip(names, cells, strict=False)), ensure_ascii=False)


def parse_record(raw: str, objects_only: bool = True) -> Cells:
    """One record, as a person repaired it."""
    record = Flattener("the record", objects_only).carefully(raw.encode(errors="replace"), "utf-8")
    if isinstance(record, Fault):
        raise record.as_error()
    return record
