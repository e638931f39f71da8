"""The fast way to read JSON records: those spelled just like a first one are cut in bulk, digit for digit."""

import json
import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rowsift.reading.scanning import literal, positions_of, scan_cells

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
_STRIDE = 256 << 10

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
        """`data` holds only matching lines. A separator is written over the byte on each side of each value."""
        codes, glue = np.frombuffer(data, np.uint8).copy(), [text.encode() for text in self.glue]
        # Each stretch of glue is placed by its first key.
        key_counts = [text.count(b'":') for text in glue[:-1]]
        key_ends = _key_ends(codes).reshape(-1, sum(key_counts))
        glue_starts = key_ends[:, np.cumsum([0, *key_counts[:-1]])] - [text.index(b'":') for text in glue[:-1]]
        line_ends = np.append(glue_starts[1:, 0], len(data)) - 1
        line_ends -= codes[line_ends - 1] == ord("\r")
        starts = glue_starts + np.array([len(text) for text in glue[:-1]])
        ends = np.column_stack((glue_starts[:, 1:], line_ends - len(glue[-1])))
        first_bytes = codes[starts]
        is_string = first_bytes == ord('"')
        np.copyto(ends, starts, where=first_bytes == ord("n"))
        codes[starts - ~is_string] = codes[ends - is_string] = ord(_SEPARATOR)
        width = 2 * len(self.names) + 1
        values = scan_cells(codes.tobytes(), width, _SEPARATOR, "", False).select(pl.nth(range(1, width, 2)))
        columns = values.collect().rechunk().get_columns()
        rows, positions = np.divmod(np.searchsorted(starts.ravel(), positions_of(data, b"\\")) - 1, len(columns))
        for position in np.unique(positions):
            escaped = pl.Series(rows[positions == position]).unique(maintain_order=True)
            columns[position] = columns[position].scatter(escaped, _unescaped(columns[position].gather(escaped)))
        return columns


def _key_ends(codes: NDArray[np.uint8]) -> NDArray[np.intp]:
    parts = ((start, codes[start : start + _STRIDE + 1]) for start in range(0, len(codes), _STRIDE))
    return np.concatenate(
        [((part[:-1] == ord('"')) & (part[1:] == ord(":"))).nonzero()[0] + start for start, part in parts]
    )


def _unescaped(texts: pl.Series) -> pl.Series:
    escapes = [f"\\{mark}" for mark in '"\\/bfnrt']
    if texts.str.contains("\\u", literal=True).any():
        escapes = sorted({*escapes, *texts.str.extract_all(_ESCAPE).explode().drop_nulls().unique()})
    return texts.str.replace_many(escapes, [json.loads(f'"{escape}"') for escape in escapes], leftmost=True)
