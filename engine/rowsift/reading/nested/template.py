"""The fast way to read JSON records: those spelled just like a first one are cut in bulk, digit for digit."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rowsift.reading.scanning import literal, scan_cells

# Only a key may end in `":`, since that is how the values are found.
_UNICODE = (
    r"\\u(?:[0-9a-cA-CefEF][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2}"
    r"|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
)
_ESCAPE = rf"\\[\\/bfnrt]|{_UNICODE}"
_NO_COLON = rf'(?:[^":\\\x00-\x1f]|{_ESCAPE})'
_STRING = rf'"(?:\\")*(?:{_NO_COLON}:*(?:(?:\\")*{_NO_COLON}:*)*(?:\\")*)?"'
_FRACTION, _EXPONENT = r"\.[0-9]+", r"[eE][-+]?[0-9]+"
_NUMBER = rf"(?:-?[1-9][0-9]*|0)(?:{_FRACTION})?(?:{_EXPONENT})?|-0{_FRACTION}"
_SCALAR = f"(?:{_STRING}|{_NUMBER}|true|false|null)"
_SEPARATOR = "\x1f"
# Small enough to stay in the processor's cache.
_PIECE_BYTES = 256 << 10

# From the end of one value to the start of the next.
_KEY = r'"[^":\\][^"\\]*":\s*'
_ANY_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_MEMBER = re.compile(rf"((?:^\s*\{{|[\s}}]*,)\s*{_KEY}(?:\{{\s*{_KEY})*)(?:{_ANY_STRING}|[-+.\w]+)(?=\s*[,}}])")
_MOST_VALUES = 300


@dataclass(frozen=True)
class Template:
    names: tuple[str, ...]
    glue: tuple[str, ...]
    """What comes before each value, and after the last."""

    @classmethod
    def of(cls, line: str, names: tuple[str, ...]) -> "Template | None":
        """`line` is a valid record, and `names` are its cells."""
        glue, position = [], 0
        while member := _MEMBER.match(line, position):
            glue.append(member[1])
            position = member.end()
        is_whole = len(glue) == len(names) and re.fullmatch(r"[\s}]+", line[position:])
        if not is_whole or len(glue) > _MOST_VALUES or any(re.search(r"#\d+$", name) for name in names):
            return None
        return cls(names, (*glue, line[position:].removesuffix("\r")))

    def matches(self, lines: pl.Series) -> pl.Series:
        return lines.str.contains(f"^{_SCALAR.join(map(literal, self.glue))}$")

    def cells(self, data: bytes) -> list[pl.Series]:
        """`data` holds only matching lines."""
        codes, pieces, start = np.frombuffer(data, np.uint8), [], 0
        while start < len(data):
            end = data.find(b"\n", start + _PIECE_BYTES) + 1 or len(data)
            pieces.append(self._separated(codes[start:end].copy()).data)
            start = end
        width = 2 * len(self.names) + 1
        values = scan_cells(b"".join(pieces), width, _SEPARATOR, "", False).select(pl.nth(range(1, width, 2)))
        columns = values.collect().rechunk().get_columns()
        for column in columns if b"\\" in data else ():
            if len(escaped := column.str.contains("\\", literal=True).arg_true()):
                column.scatter(escaped, _unescaped(column.gather(escaped)))
        return columns

    def _separated(self, codes: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Writes a separator over the byte on each side of each value, which for a string are its quotes."""
        key_count, first_keys, offsets, sizes = self._measures
        key_ends = np.flatnonzero((codes[:-1] == ord('"')) & (codes[1:] == ord(":"))).reshape(-1, key_count)
        glue_starts = key_ends[:, first_keys] - offsets
        line_ends = np.append(glue_starts[1:, 0], len(codes)) - 1
        line_ends -= codes[line_ends - 1] == ord("\r")
        starts = glue_starts + sizes[:-1]
        ends = np.column_stack((glue_starts[:, 1:], line_ends - sizes[-1]))
        first_bytes = codes.take(starts)
        is_string, is_null = first_bytes == ord('"'), first_bytes == ord("n")
        np.copyto(ends, starts, where=is_null)
        codes[(starts - ~is_string).ravel()] = codes[(ends - is_string).ravel()] = ord(_SEPARATOR)
        return codes

    @cached_property
    def _measures(self) -> tuple[int, NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
        """How many keys a line has. Then for each stretch of glue: its first key, where that ends, and its size."""
        glue = [text.encode() for text in self.glue]
        keys_before = np.cumsum([0, *(text.count(b'":') for text in glue[:-1])])
        offsets = np.array([text.index(b'":') for text in glue[:-1]])
        return int(keys_before[-1]), keys_before[:-1], offsets, np.array([len(text) for text in glue])


def _unescaped(texts: pl.Series) -> pl.Series:
    escapes = [f"\\{mark}" for mark in '"\\/bfnrt']
    if texts.str.contains("\\u", literal=True).any():
        escapes = sorted({*escapes, *texts.str.extract_all(_ESCAPE).explode().drop_nulls().unique()})
    return texts.str.replace_many(escapes, [json.loads(f'"{escape}"') for escape in escapes], leftmost=True)
