"""The fast way to read JSON records: those spelled just like a first one are cut in bulk, digit for digit."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rowsift.series import mask_of
from rowsift.sources.json.values import COPY_NAME
from rowsift.sources.scanning import escapes_in, pieces_of, scan_cells
from rowsift.threads import side_by_side

_UNICODE = (
    r"\\u(?:[0-9a-cA-CefEF][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2}"
    r"|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
)
_ESCAPE = rf'\\["\\/bfnrt]|{_UNICODE}'
_WELL_ESCAPED = rf"^(?:[^\\]|{_ESCAPE})*$"
_FRACTION, _EXPONENT = r"\.[0-9]+", r"[eE][-+]?[0-9]+"
_NUMBER = rf"(?:-?[1-9][0-9]*|0)(?:{_FRACTION})?(?:{_EXPONENT})?|-0{_FRACTION}"
_BARE = f"^(?:{_NUMBER}|true|false)$"
_SEPARATOR = "\x1f"
_QUOTE, _COLON, _LF, _CR, _SPACE = b'":\n\r '
_NULL = int.from_bytes(b"null", "little")

# From the end of one value to the start of the next.
_KEY = r'"[^":\\][^"\\]*":\s*'
_ANY_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_MEMBER = re.compile(rf"((?:^\s*\{{|[\s}}]*,)\s*{_KEY}(?:\{{\s*{_KEY})*)(?:{_ANY_STRING}|[-+.\w]+)(?=\s*[,}}])")
_MOST_VALUES = 300


class Cut(NamedTuple):
    rows: pl.Series
    """Those that match, of which there is at least one."""
    cells: dict[str, pl.Series]
    others: dict[int, bytes]


class _Piece(NamedTuple):
    """What is known of some lines before their values are read."""

    sizes: NDArray[Any]
    is_alike: NDArray[Any]
    is_bare: NDArray[Any]
    """For each name and each line that is alike, whether the value is neither a string nor null."""
    is_escaped: NDArray[Any]


class _Measures(NamedTuple):
    """Of a template's glue, as columns that broadcast over the lines."""

    key_count: int
    first_keys: NDArray[Any]
    """Which of the line's keys is the first in each stretch."""
    key_ends: NDArray[Any]
    sizes: NDArray[Any]
    marks: int
    """How many quotes and control characters there are."""
    stretches: NDArray[Any]
    """The glue is compared eight bytes at a time: this and the rest have an entry for each such word."""
    offsets: NDArray[Any]
    masks: NDArray[Any]
    words: NDArray[Any]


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
        if not is_whole or len(glue) > _MOST_VALUES or any(map(COPY_NAME.search, names)):
            return None
        return cls(names, (*glue, line[position:].removesuffix("\r")))

    def count_alike(self, data: bytes) -> int:
        return int(self._separate(data)[0].is_alike.sum())

    def cut(self, data: bytes) -> Cut | None:
        """None if no line matches, or some cannot be read as UTF-8."""
        pieces, separated = zip(*side_by_side(self._separate, list(pieces_of(data))), strict=True)
        whole = _Piece(*(np.concatenate(parts, axis=-1) for parts in zip(*pieces, strict=True)))
        rows, width = pl.Series(np.flatnonzero(whole.is_alike), dtype=pl.UInt32), 2 * len(self.names) + 1
        try:
            values = scan_cells(b"".join(separated), width, _SEPARATOR, "", False).select(pl.nth(range(1, width, 2)))
            columns = values.collect().rechunk().get_columns()
        except pl.exceptions.PolarsError:
            return None
        wrong = [_finish(*column) for column in zip(columns, whole.is_bare, whole.is_escaped, strict=True)]
        if len(wrong_rows := pl.concat(wrong).unique().sort()):
            whole.is_alike[rows[wrong_rows].to_numpy()] = False
            is_right = ~mask_of(len(rows), wrong_rows)
            rows, columns = rows.filter(is_right), [column.filter(is_right) for column in columns]
        other_rows = np.flatnonzero(~whole.is_alike)
        bounds = zip(other_rows.tolist(), whole.sizes.cumsum()[other_rows], whole.sizes[other_rows], strict=True)
        others = {row: data[end - size : end] for row, end, size in bounds}
        return Cut(rows, dict(zip(self.names, columns, strict=True)), others) if len(rows) else None

    def _separate(self, data: bytes) -> tuple[_Piece, memoryview]:
        """Also gives the lines that are alike, with a separator over the byte on each side of each value.

        A line is alike if it has the template's glue, and no quotes or control characters but those of the glue and
        those around strings. Only a key may end in `":`, since that is how the glue is found.
        """
        glue = self._measures
        padded = np.frombuffer(bytearray().join((data, bytes(int(glue.sizes.max()) + 8))), np.uint8)
        codes, words = padded[: len(data)], np.ndarray(len(padded) - 7, "<u8", padded.data, strides=(1,))
        is_quote, escapes = padded == _QUOTE, escapes_in(data)
        is_quote[escapes + 1] = False
        keys, breaks = np.flatnonzero(is_quote[:-1] & (padded[1:] == _COLON)), np.flatnonzero(codes == _LF)
        is_mark = is_quote[: len(data)] | (codes < _SPACE)
        sizes, keys_before = np.diff(breaks, prepend=-1), np.searchsorted(keys, breaks)
        lines = np.flatnonzero(np.diff(keys_before, prepend=0) == glue.key_count)

        has_return = codes[breaks[lines] - 1] == _CR
        glue_starts = np.empty((len(self.glue), len(lines)), np.intp)
        glue_starts[:-1] = keys.take(keys_before[lines] + (glue.first_keys - glue.key_count)) - glue.key_ends
        glue_starts[-1] = breaks[lines] - has_return - glue.sizes[-1]
        np.maximum(glue_starts, 0, out=glue_starts)
        differences = words[glue_starts[glue.stretches] + glue.offsets]
        differences ^= glue.words
        differences &= glue.masks
        starts, ends = glue_starts[:-1] + glue.sizes[:-1], glue_starts[1:]
        lengths, is_string = ends - starts, is_quote.take(starts)
        fits = (glue_starts[0] == (breaks - sizes + 1)[lines]) & (np.bitwise_or.reduce(differences) == 0)
        fits &= ((lengths > is_string) & (is_string == is_quote.take(ends - 1))).all(axis=0)
        marks = 2 * is_string.sum(axis=0) + has_return + (glue.marks + 1)
        # A line that fits has no fewer marks than it should, so mostly one count proves them all.
        if fits.sum() < len(breaks) or np.count_nonzero(is_mark) != marks.sum():
            fits &= np.add.reduceat(is_mark, breaks - sizes + 1, dtype=np.int32)[lines] == marks
            lines, starts, ends, is_string = lines[fits], *(a.compress(fits, 1) for a in (starts, ends, is_string))

        is_bare, is_escaped = ~is_string, np.zeros_like(is_string)
        bare = np.flatnonzero(is_bare)
        at = starts.take(bare)
        nulls = bare[(words[at] & 0xFFFFFFFF == _NULL) & (ends.take(bare) - at == 4)]
        ends.put(nulls, starts.take(nulls))
        padded[(starts - is_bare).ravel()] = padded[(ends - is_string).ravel()] = ord(_SEPARATOR)
        is_bare.put(nulls, False)
        is_alike = np.zeros(len(breaks), np.bool_)
        is_alike[lines] = True
        escapes = escapes if is_alike.all() else escapes[is_alike[np.searchsorted(breaks, escapes)]]
        is_escaped.T.flat[np.searchsorted(starts.T.ravel(), escapes, "right") - 1] = True
        alike = codes if is_alike.all() else codes[is_alike.repeat(sizes)]
        return _Piece(sizes, is_alike, is_bare, is_escaped), alike.data

    @cached_property
    def _measures(self) -> _Measures:
        glue = [text.encode() for text in self.glue]
        keys_before = np.cumsum([0, *(text.count(b'":') for text in glue[:-1])])
        words = [
            (at, start, text[start : start + 8]) for at, text in enumerate(glue) for start in range(0, len(text), 8)
        ]
        return _Measures(
            key_count=int(keys_before[-1]),
            first_keys=keys_before[:-1, None],
            key_ends=np.array([[text.index(b'":')] for text in glue[:-1]]),
            sizes=np.array([[len(text)] for text in glue]),
            marks=sum(code == _QUOTE or code < _SPACE for code in b"".join(glue)),
            stretches=np.array([at for at, _, _ in words]),
            offsets=np.array([[start] for _, start, _ in words]),
            masks=np.array([[256 ** len(word) - 1] for *_, word in words], np.uint64),
            words=np.array([[int.from_bytes(word, "little")] for *_, word in words], np.uint64),
        )


def _finish(column: pl.Series, is_bare: NDArray[Any], is_escaped: NDArray[Any]) -> pl.Series:
    """Undoes the escapes in place. Returns the rows whose values are not JSON, or not spelled as a cell would be."""
    wrong = pl.Series(dtype=pl.UInt32)
    if is_bare.any():
        wrong = (pl.Series(is_bare) & ~column.str.contains(_BARE)).arg_true()
    if is_escaped.any():
        rows = pl.Series(is_escaped).arg_true()
        texts = column[rows]
        wrong.append(rows.filter(~texts.str.contains(_WELL_ESCAPED)))
        column.scatter(rows, _unescaped(texts))
    return wrong


def _unescaped(texts: pl.Series) -> pl.Series:
    escapes = [f"\\{mark}" for mark in '"\\/bfnrt']
    if texts.str.contains("\\u", literal=True).any():
        escapes = sorted({*escapes, *texts.str.extract_all(_ESCAPE).explode().drop_nulls().unique()})
    return texts.str.replace_many(escapes, [json.loads(f'"{escape}"') for escape in escapes], leftmost=True)
