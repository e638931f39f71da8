"""Lines of JSON with only their wanted members. The others have their syntax checked, but are never built."""

import io
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import msgspec

from rowsift.reading import limits
from rowsift.reading.decoding import is_utf8
from rowsift.reading.nested.values import COPY_NAME, UNDECODABLE, encode, encode_lines
from rowsift.reading.scanning import pieces_of, positions_of

# Below this many levels, an object is kept whole.
_LEVELS = 3


class Narrower:
    def __init__(self, wanted: Collection[str]) -> None:
        self._decoder = msgspec.json.Decoder(_struct(wanted, _LEVELS))

    @classmethod
    def of(cls, wanted: Collection[str]) -> "Narrower | None":
        is_plain = not any(COPY_NAME.search(name) or re.search(r'["\\\x00-\x1f]', name) for name in wanted)
        return cls(wanted) if is_plain else None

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
                    return encode_lines(records)
        return None

    def _line_by_line(self, data: bytes) -> bytes:
        lines = []
        for line in io.BytesIO(data):
            try:
                # The decoder does not check the encoding of what it skips.
                lines.append(encode(self._decoder.decode(line if line.isascii() else line.decode())) + b"\n")
            except UNDECODABLE:
                lines.append(line)
        return b"".join(lines)


def _struct(names: Collection[str], levels: int) -> Any:
    """A type with just the members that can lead to these dotted names."""
    below = defaultdict[str, set[str]](set)
    for name in names:
        for dot in re.finditer(r"\.|$", name):
            below[name[: dot.start()]].add(name[dot.end() :])
    keys = {f"f{at}": key for at, key in enumerate(sorted(below))}
    fields = [
        (field, msgspec.Raw if key in names or not levels else _struct(below[key], levels - 1) | None, msgspec.UNSET)
        for field, key in keys.items()
    ]
    return msgspec.defstruct("Wanted", fields, rename=keys, gc=False)
