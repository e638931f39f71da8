"""Cuts lines of JSON down to their wanted members. The others have their syntax checked, but are never built."""

import io
import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

import msgspec

from rowsift.names import WithTopLevel, is_nested
from rowsift.sources import limits
from rowsift.sources.decoding import is_utf8
from rowsift.sources.json.values import COPY_NAME, UNDECODABLE, encode_lines
from rowsift.sources.scanning import pieces_of, positions_of

# Below this many levels, an object is kept whole.
_LEVELS = 3
_MOST_KEYS = 300
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f]')


class Narrower:
    """Decodes each line into a struct that has only the wanted keys, and encodes that again.

    `WithTopLevel` wants keys that are not known beforehand. Then the struct refuses a line with a new key, which stays
    whole, and the key is added for the lines to come.
    """

    def __init__(self, wanted: Collection[str]) -> None:
        self._names = set(wanted)
        self._keeps_top_level = isinstance(wanted, WithTopLevel)
        self._dropped_types: dict[str, Any] = {}
        """The top-level keys that are known and not wanted, each with the type that it is decoded as."""
        self._declare()

    @classmethod
    def of(cls, wanted: Collection[str]) -> "Narrower | None":
        """None if a name cannot be told from its key."""
        return cls(wanted) if all(map(_is_plain, wanted)) else None

    def narrowed(self, data: bytes) -> bytes:
        """A line for each line. One that cannot be narrowed stays as it is."""
        if len(data) < limits.BULK_BYTES:
            return self._line_by_line(data)
        return b"".join(map(self._at_once, pieces_of(data)))

    def _at_once(self, data: bytes) -> bytes:
        line_count = _count_braced_lines(data)
        if line_count is None or not is_utf8(data):
            return self._line_by_line(data)
        try:
            records = self._decoder.decode_lines(data)
        except UNDECODABLE:
            return self._line_by_line(data)
        # No value can go on from a `}` to a `{`, so if there are as many values as lines, each line has one.
        return self._encoded(records) if len(records) == line_count else self._line_by_line(data)

    def _line_by_line(self, data: bytes) -> bytes:
        return b"".join(map(self._narrowed_line, io.BytesIO(data)))

    def _narrowed_line(self, line: bytes) -> bytes:
        try:
            # The decoder does not check the encoding of what it skips.
            return self._encoded([self._decoder.decode(line if line.isascii() else line.decode())])
        except UNDECODABLE:
            if self._keeps_top_level:
                self._learn_keys(line)
            return line

    def _encoded(self, records: list[Any]) -> bytes:
        for field in map(_field_name, range(len(self._dropped_types))):
            for record in records:
                setattr(record, field, msgspec.UNSET)
        return encode_lines(records)

    def _learn_keys(self, line: bytes) -> None:
        try:
            members = msgspec.json.decode(line, type=dict[str, msgspec.Raw])
        except UNDECODABLE:
            return
        new_keys = [key for key in members if key not in self._known_keys and _is_plain(key)]
        if not new_keys or len(self._known_keys) + len(new_keys) > _MOST_KEYS:
            return
        for key in new_keys:
            if is_nested(key):
                self._dropped_types[key] = msgspec.Raw
            elif bytes(members[key]).startswith(b"{"):
                # Should it hold anything but an object later, it is a top-level value, and that line stays whole.
                self._dropped_types[key] = _struct({}) | None
            else:
                self._names.add(key)
        self._declare()

    def _declare(self) -> None:
        """Makes the decoder. The dropped keys are its first fields."""
        types = self._dropped_types | _types_by_key(self._names, _LEVELS)
        self._known_keys = types.keys()
        self._decoder = msgspec.json.Decoder(_struct(types, refuses_other_keys=self._keeps_top_level))


def _count_braced_lines(data: bytes) -> int | None:
    """How many lines there are, if each ends with `}` and is followed by `{`."""
    import numpy as np

    codes = np.frombuffer(data, np.uint8)
    breaks = positions_of(data, b"\n")
    has_return = codes[breaks - 1] == ord("\r")
    last_bytes = codes[breaks - 1 - has_return]
    first_bytes = codes[breaks[:-1] + 1]
    are_braced = (last_bytes == ord("}")).all() and (first_bytes == ord("{")).all()
    return len(breaks) if are_braced else None


def _is_plain(name: str) -> bool:
    return not COPY_NAME.search(name) and not _NEEDS_ESCAPE.search(name)


def _types_by_key(names: Collection[str], levels: int) -> dict[str, Any]:
    """The keys that can lead to these dotted names, each with a type that keeps just those.

    A key may hold dots itself, so `a.b` is reached by the key `a.b`, and by the key `b` under `a`.
    """
    names_below = defaultdict(set)
    for name in names:
        for end in re.finditer(r"\.|$", name):
            names_below[name[: end.start()]].add(name[end.end() :])
    types: dict[str, Any] = {}
    for key in sorted(names_below):
        if key in names or not levels:
            types[key] = msgspec.Raw
        else:
            types[key] = _struct(_types_by_key(names_below[key], levels - 1)) | None
    return types


def _field_name(position: int) -> str:
    return f"f{position}"


def _struct(types_by_key: dict[str, Any], *, refuses_other_keys: bool = False) -> Any:
    keys = {_field_name(position): key for position, key in enumerate(types_by_key)}
    fields = [(field, types_by_key[key], msgspec.UNSET) for field, key in keys.items()]
    return msgspec.defstruct("Wanted", fields, rename=keys, gc=False, forbid_unknown_fields=refuses_other_keys)
