"""The quickest way to read JSON records: those spelled just like a first one are cut in bulk, digit for digit.

Most exports write every record with the same keys and spacing. The text between the values, the glue, is then the same
on every line. For `{"id": 7, "to": "Ann"}` it is `{"id": `, then `, "to": `, then `}`.

NumPy finds the end of each key by its `":`, which places the glue, and compares the bytes there with the template's.
On a line that fits, a separator is written over the byte on each side of each value:

    {"id": 7, "to": "Ann"}
    {"id":|7| "to": |Ann|}

That is a line of delimited text with a value in every second cell, which Polars reads. A line that does not fit, or has
a value that is not JSON, is handed back to be decoded. Arrays below have a row for each value or stretch of glue, and
a column for each line.
"""

import json
import re
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from msgspec import Struct
from numpy.typing import NDArray

from rowsift.series import mask_of
from rowsift.sources.json.values import COPY_NAME
from rowsift.sources.scanning import escapes_in, pieces_of, scan_cells
from rowsift.threads import side_by_side

_CHARACTER_ESCAPE = r"\\u(?:[0-9a-cA-CefEF][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2}"
_SURROGATE_PAIR = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_ESCAPE = rf'\\["\\/bfnrt]|{_CHARACTER_ESCAPE}|{_SURROGATE_PAIR}'
_WELL_ESCAPED = rf"^(?:[^\\]|{_ESCAPE})*$"
# `-0` is left to the decoder, which reads it as 0.
_NUMBER = r"(?:-?[1-9][0-9]*|0)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|-0\.[0-9]+"
_BARE_VALUE = f"^(?:{_NUMBER}|true|false)$"

_KEY = r'"[^":\\][^"\\]*":\s*'
_GLUE = rf"(?:^\s*\{{|[\s}}]*,)\s*{_KEY}(?:\{{\s*{_KEY})*"
_VALUE = r'"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\w]+'
_MEMBER = re.compile(rf"(?P<glue>{_GLUE})(?:{_VALUE})(?=\s*[,}}])")
_MOST_VALUES = 300

_SEPARATOR = "\x1f"
_KEY_END = b'":'
_WORD_BYTES = 8
_NULL = b"null"


class Cut(NamedTuple):
    rows: pl.Series
    """The rows that fit the template, of which there is at least one."""
    columns: dict[str, pl.Series]
    other_lines: dict[int, bytes]


class _Piece(NamedTuple):
    """Some lines, made ready for the CSV reader."""

    separated: memoryview
    """The lines that fit, with their separators."""
    line_sizes: NDArray[Any]
    fits: NDArray[Any]
    is_bare: NDArray[Any]
    """For each value of the lines that fit, whether it is neither a string nor null."""
    is_escaped: NDArray[Any]


class Template(Struct, frozen=True, dict=True):
    names: tuple[str, ...]
    glue: tuple[str, ...]
    """What comes before each value, and after the last."""

    @classmethod
    def of(cls, line: str, names: tuple[str, ...]) -> "Template | None":
        """The template of a valid record whose cells are `names`. None if it has an array or a repeated key."""
        glue = []
        position = 0
        while member := _MEMBER.match(line, position):
            glue.append(member["glue"])
            position = member.end()
        ending = line[position:]
        is_whole = len(glue) == len(names) and re.fullmatch(r"[\s}]+", ending)
        if not is_whole or len(glue) > _MOST_VALUES or any(map(COPY_NAME.search, names)):
            return None
        return cls(names, (*glue, ending.removesuffix("\r")))

    def count_fitting(self, data: bytes) -> int:
        return int(self._separate(data).fits.sum())

    def cut(self, data: bytes) -> Cut | None:
        """None if no line fits, or some cannot be read as UTF-8."""
        pieces = side_by_side(self._separate, list(pieces_of(data)))
        columns = self._read_values(b"".join(piece.separated for piece in pieces))
        if columns is None:
            return None
        fits = np.concatenate([piece.fits for piece in pieces])
        is_bare = np.hstack([piece.is_bare for piece in pieces])
        is_escaped = np.hstack([piece.is_escaped for piece in pieces])
        rows = pl.Series(np.flatnonzero(fits), dtype=pl.UInt32)
        invalid = pl.concat(map(_check_and_unescape, columns, is_bare, is_escaped)).unique().sort()
        if len(invalid):
            fits[rows[invalid].to_numpy()] = False
            is_valid = ~mask_of(len(rows), invalid)
            rows = rows.filter(is_valid)
            columns = [column.filter(is_valid) for column in columns]
        if rows.is_empty():
            return None
        line_sizes = np.concatenate([piece.line_sizes for piece in pieces])
        other_lines = _lines_at(data, line_sizes, np.flatnonzero(~fits))
        return Cut(rows, dict(zip(self.names, columns, strict=True)), other_lines)

    def _read_values(self, separated: bytes) -> list[pl.Series] | None:
        width = len(self.names) + len(self.glue)
        try:
            cells = scan_cells(separated, width, _SEPARATOR, "", False)
            return cells.select(pl.nth(range(1, width, 2))).collect().rechunk().get_columns()
        except pl.exceptions.PolarsError:
            return None

    def _separate(self, data: bytes) -> _Piece:
        return _Lines(data, self._measured_glue).separated()

    @cached_property
    def _measured_glue(self) -> "_Glue":
        return _Glue([text.encode() for text in self.glue])


class _Glue:
    """A template's glue, measured. Most measures are columns of numbers, which NumPy applies to every line."""

    def __init__(self, stretches: list[bytes]) -> None:
        before_values = stretches[:-1]
        keys_before = np.cumsum([0, *(stretch.count(_KEY_END) for stretch in before_values)])
        self.key_count = int(keys_before[-1])
        # Which of a line's keys is the first in each stretch, and how far into the stretch that key ends.
        self.first_keys = keys_before[:-1, None]
        self.first_key_ends = np.array([[stretch.index(_KEY_END)] for stretch in before_values])
        self.sizes = np.array([[len(stretch)] for stretch in stretches])
        self.mark_count = sum(code == ord('"') or code < ord(" ") for code in b"".join(stretches))

        # The glue is compared eight bytes at a time. The mask hides the end of a word that runs on into a value.
        words = [
            (position, offset, stretch[offset : offset + _WORD_BYTES])
            for position, stretch in enumerate(stretches)
            for offset in range(0, len(stretch), _WORD_BYTES)
        ]
        self.word_stretches = np.array([position for position, _, _ in words])
        self.word_offsets = np.array([[offset] for _, offset, _ in words])
        self.word_masks = np.array([[256 ** len(word) - 1] for _, _, word in words], np.uint64)
        self.words = np.array([[int.from_bytes(word, "little")] for _, _, word in words], np.uint64)


class _Values(NamedTuple):
    """Where the values are on some of the lines. A string's bounds take in its quotes."""

    lines: NDArray[Any]
    starts: NDArray[Any]
    ends: NDArray[Any]
    is_string: NDArray[Any]


class _Lines:
    """A copy of some lines, to be compared with the glue and then written over."""

    def __init__(self, data: bytes, glue: _Glue) -> None:
        self._glue = glue
        # The padding lets a word of glue be read at any position.
        self._padded = np.frombuffer(bytearray().join((data, bytes(int(glue.sizes.max()) + _WORD_BYTES))), np.uint8)
        self._codes = self._padded[: len(data)]
        word_count = len(self._padded) - _WORD_BYTES + 1
        self._word_at: NDArray[Any] = np.ndarray(word_count, "<u8", self._padded.data, strides=(1,))
        self._escapes = escapes_in(data)
        self._is_quote = self._padded == ord('"')
        self._is_quote[self._escapes + 1] = False
        self._breaks = np.flatnonzero(self._codes == ord("\n"))
        self._line_sizes = np.diff(self._breaks, prepend=-1)
        self._line_starts = self._breaks - self._line_sizes + 1

    def separated(self) -> _Piece:
        values = self._fitting_values()
        fits = np.zeros(len(self._breaks), np.bool_)
        fits[values.lines] = True
        is_bare = self._write_separators(values)
        separated = self._codes if fits.all() else self._codes[fits.repeat(self._line_sizes)]
        return _Piece(separated.data, self._line_sizes, fits, is_bare, self._which_have_escapes(values, fits))

    def _fitting_values(self) -> _Values:
        """The values of the lines that fit.

        A line fits if it has the glue, and no marks (quotes and control characters) but the glue's own, its line end
        and the two around each string.
        """
        glue = self._glue
        key_ends = np.flatnonzero(self._is_quote[:-1] & (self._padded[1:] == ord(":")))
        keys_so_far = np.searchsorted(key_ends, self._breaks)
        lines = np.flatnonzero(np.diff(keys_so_far, prepend=0) == glue.key_count)
        has_return = self._codes[self._breaks[lines] - 1] == ord("\r")

        glue_starts = np.empty((len(glue.sizes), len(lines)), np.intp)
        glue_starts[:-1] = key_ends.take(keys_so_far[lines] + (glue.first_keys - glue.key_count)) - glue.first_key_ends
        glue_starts[-1] = self._breaks[lines] - has_return - glue.sizes[-1]
        np.maximum(glue_starts, 0, out=glue_starts)
        fits = (glue_starts[0] == self._line_starts[lines]) & self._has_glue_at(glue_starts)

        starts = glue_starts[:-1] + glue.sizes[:-1]
        ends = glue_starts[1:]
        is_string = self._is_quote.take(starts)
        # A bare value takes at least one byte, and a string two. Only a string ends with a quote.
        is_whole_value = (ends - starts > is_string) & (is_string == self._is_quote.take(ends - 1))
        fits &= is_whole_value.all(axis=0)

        expected_marks = 2 * is_string.sum(axis=0) + has_return + (glue.mark_count + 1)
        is_mark = self._is_quote[: len(self._codes)] | (self._codes < ord(" "))
        # No line that fits so far has fewer marks than it should, so one count usually proves them all.
        if fits.sum() == len(self._breaks) and np.count_nonzero(is_mark) == expected_marks.sum():
            return _Values(lines, starts, ends, is_string)
        fits &= np.add.reduceat(is_mark, self._line_starts, dtype=np.int32)[lines] == expected_marks
        return _Values(lines[fits], starts.compress(fits, 1), ends.compress(fits, 1), is_string.compress(fits, 1))

    def _has_glue_at(self, glue_starts: NDArray[Any]) -> NDArray[Any]:
        glue = self._glue
        differences = self._word_at[glue_starts[glue.word_stretches] + glue.word_offsets]
        differences ^= glue.words
        differences &= glue.word_masks
        has_glue: NDArray[Any] = np.bitwise_or.reduce(differences) == 0
        return has_glue

    def _write_separators(self, values: _Values) -> NDArray[Any]:
        """Writes over a string's quotes, and beside a bare value. Returns which values are bare and not null."""
        is_bare = ~values.is_string
        bare = np.flatnonzero(is_bare)
        bare_starts = values.starts.take(bare)
        starts_with_null = self._word_at[bare_starts] & 0xFFFFFFFF == int.from_bytes(_NULL, "little")
        nulls = bare[starts_with_null & (values.ends.take(bare) - bare_starts == len(_NULL))]
        # A null becomes an empty cell, by ending where it starts.
        values.ends.put(nulls, values.starts.take(nulls))
        self._padded[(values.starts - is_bare).ravel()] = ord(_SEPARATOR)
        self._padded[(values.ends - values.is_string).ravel()] = ord(_SEPARATOR)
        is_bare.put(nulls, False)
        return is_bare

    def _which_have_escapes(self, values: _Values, fits: NDArray[Any]) -> NDArray[Any]:
        escapes = self._escapes
        if not fits.all():
            escapes = escapes[fits[np.searchsorted(self._breaks, escapes)]]
        is_escaped = np.zeros_like(values.is_string)
        # Transposed, the values are in the order of the file, and each escape is in the last one to start before it.
        is_escaped.T.flat[np.searchsorted(values.starts.T.ravel(), escapes, "right") - 1] = True
        return is_escaped


def _lines_at(data: bytes, line_sizes: NDArray[Any], rows: NDArray[Any]) -> dict[int, bytes]:
    ends = line_sizes.cumsum()[rows]
    starts = ends - line_sizes[rows]
    return {row: data[start:end] for row, start, end in zip(rows.tolist(), starts, ends, strict=True)}


def _check_and_unescape(column: pl.Series, is_bare: NDArray[Any], is_escaped: NDArray[Any]) -> pl.Series:
    """Undoes the column's escapes in place. Returns the positions of the values that are not JSON."""
    invalid = pl.Series(dtype=pl.UInt32)
    if is_bare.any():
        invalid = (pl.Series(is_bare) & ~column.str.contains(_BARE_VALUE)).arg_true()
    if is_escaped.any():
        positions = pl.Series(is_escaped).arg_true()
        texts = column[positions]
        invalid.append(positions.filter(~texts.str.contains(_WELL_ESCAPED)))
        column.scatter(positions, _unescaped(texts))
    return invalid


def _unescaped(texts: pl.Series) -> pl.Series:
    escapes = [f"\\{character}" for character in '"\\/bfnrt']
    if texts.str.contains("\\u", literal=True).any():
        escapes = sorted({*escapes, *texts.str.extract_all(_ESCAPE).explode().drop_nulls().unique()})
    return texts.str.replace_many(escapes, [json.loads(f'"{escape}"') for escape in escapes], leftmost=True)
