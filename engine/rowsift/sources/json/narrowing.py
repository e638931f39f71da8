"""Lines of JSON with only their wanted members. The others have their syntax checked, but are never built."""

import io
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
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


class Narrower:
    def __init__(self, wanted: Collection[str]) -> None:
        self._names, self._keeps_top_level = set(wanted), isinstance(wanted, WithTopLevel)
        self._nested: dict[str, Any] = {}
        """Where the top level is kept, those of its keys that are not, with their types."""
        self._declare()

    @classmethod
    def of(cls, wanted: Collection[str]) -> "Narrower | None":
        return cls(wanted) if all(map(_is_plain, wanted)) else None

    def narrowed(self, data: bytes) -> bytes:
        """A line for each line. One that cannot be narrowed stays as it is."""
        if len(data) < limits.BULK_BYTES:
            return self._line_by_line(data)
        return b"".join(self._at_once(piece) or self._line_by_line(piece) for piece in pieces_of(data))

    def _at_once(self, data: bytes) -> bytes | None:
        import numpy as np

        # No value can go on from a `}` to a `{`, so as many values as lines are one on each.
        codes, breaks = np.frombuffer(data, np.uint8), positions_of(data, b"\n")
        ends = breaks - 1 - (codes[breaks - 1] == ord("\r"))
        if (codes[ends] == ord("}")).all() and (codes[breaks[:-1] + 1] == ord("{")).all() and is_utf8(data):
            with suppress(*UNDECODABLE):
                if len(records := self._decoder.decode_lines(data)) == len(breaks):
                    return self._encoded(records)
        return None

    def _line_by_line(self, data: bytes) -> bytes:
        return b"".join(map(self._line, io.BytesIO(data)))

    def _line(self, line: bytes) -> bytes:
        try:
            # The decoder does not check the encoding of what it skips.
            return self._encoded([self._decoder.decode(line if line.isascii() else line.decode())])
        except UNDECODABLE:
            if self._keeps_top_level:
                self._learn_keys(line)
            return line

    def _encoded(self, records: list[Any]) -> bytes:
        for field in self._skipped:
            for record in records:
                setattr(record, field, msgspec.UNSET)
        return encode_lines(records)

    def _learn_keys(self, line: bytes) -> None:
        with suppress(*UNDECODABLE):
            members = msgspec.json.decode(line, type=dict[str, msgspec.Raw])
            new = [key for key in members if key not in self._known and _is_plain(key)]
            if new and len(self._known) + len(new) <= _MOST_KEYS:
                self._nested |= {key: _struct({}) | None for key in new if bytes(members[key]).startswith(b"{")}
                self._nested |= dict.fromkeys(filter(is_nested, new), msgspec.Raw)
                self._names |= set(new).difference(self._nested)
                self._declare()

    def _declare(self) -> None:
        """Where the top level is kept, a line with a key that is not yet known is refused, and so stays whole."""
        members = self._nested | _members(self._names, _LEVELS)
        self._known = members.keys()
        self._skipped = [f"f{at}" for at in range(len(self._nested))]
        self._decoder = msgspec.json.Decoder(_struct(members, is_closed=self._keeps_top_level))


def _is_plain(name: str) -> bool:
    return not (COPY_NAME.search(name) or re.search(r'["\\\x00-\x1f]', name))


def _members(names: Collection[str], levels: int) -> dict[str, Any]:
    """The keys that can lead to these dotted names, each with the type that keeps just those."""
    below = defaultdict[str, set[str]](set)
    for name in names:
        for dot in re.finditer(r"\.|$", name):
            below[name[: dot.start()]].add(name[dot.end() :])
    return {
        key: msgspec.Raw if key in names or not levels else _struct(_members(below[key], levels - 1)) | None
        for key in sorted(below)
    }


def _struct(members: dict[str, Any], *, is_closed: bool = False) -> Any:
    keys = {f"f{at}": key for at, key in enumerate(members)}
    fields = [(field, members[key], msgspec.UNSET) for field, key in keys.items()]
    return msgspec.defstruct("Wanted", fields, rename=keys, gc=False, forbid_unknown_fields=is_closed)
