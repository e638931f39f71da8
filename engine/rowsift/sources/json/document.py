"""Finds the arrays in a JSON document of any size, and cuts them into one element per line."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.decoding import Chunk
from rowsift.sources.scanning import escapes_in, positions_of

_TOKEN = re.compile(rb'\s*("[^"\\]*(?:\\.[^"\\]*)*"|[][{}:,]|[^][{}:,"\s]+)', re.DOTALL)
_LF, _TAB, _COMMA = b"\n\t,"
_FIRST_WINDOW = 4096


class Records(NamedTuple):
    data: bytes
    """One record on each line. The line breaks inside a record have become tabs."""
    lines: pl.Series


class Document:
    """A cursor that moves forwards only."""

    def __init__(self, chunks: Iterator[Chunk], path: str, enters_outer_array: bool = False) -> None:
        """Where the outermost array is entered, the positions in it, from 0, take the place of keys."""
        self._chunks, self._path, self._enters_outer_array = chunks, path, enters_outer_array
        self._data, self._at, self._last = b"", 0, False
        self.line, self.fraction, self.bytes_read = 1, 0.0, 0
        self.top_level_values = 0
        self.other_keys: dict[str, None] = {}
        """The first few paths that hold no array."""

    def arrays(self, until: Callable[[], bool] = lambda: False) -> Iterator[str]:
        """The path of each array that is inside no other. The caller reads it to its end with `elements`."""
        keys: list[str] = []
        previous = b""
        while token := self._token():
            self.top_level_values += not keys
            if until():
                return
            if self._enters_outer_array and token == b"[" and not keys:
                keys.append("0")
            elif self._enters_outer_array and len(keys) == 1 and token not in (b"[", b"{"):
                if token == b",":
                    keys[0] = str(int(keys[0]) + 1)
                elif token == b"]":
                    keys.pop()
                else:
                    self._note_key(keys)
            elif token == b"[":
                yield ".".join(keys)
            elif token == b"{" and (keys or not self._enters_outer_array):
                keys.append("")
                limits.check_depth(len(keys), self._path)
            elif not keys:
                raise self._invalid()
            elif token == b"}":
                keys.pop()
            elif previous in (b"{", b","):
                keys[-1] = self._key(token)
            elif token not in (b":", b","):
                if previous != b":":
                    raise self._invalid()
                self._note_key(keys)
            previous = token
        if keys:
            raise self._cut_short()

    def elements(self, in_array: bool = True) -> Iterator[Records]:
        """The rest of the array that has just opened or, outside any array, all the values that follow."""
        window = _FIRST_WINDOW
        while True:
            data = self._data[self._at : self._at + window]
            cuts, closed = _cuts(data, in_array)
            at_end = self._at + window >= len(self._data)
            if len(cuts):
                size = int(cuts[-1]) + 1
                yield self._records(data[:size], cuts, in_array)
                self._at += size
            else:
                limits.check_record_size(len(data), self._path)
            if closed:
                return
            if at_end and not self._read_more():
                if in_array:
                    raise self._cut_short()
                if rest := self._data[self._at :].rstrip():
                    yield self._records(rest + b" ", np.array([len(rest)]), True)
                self._at = len(self._data)
                return
            window = min(window * 32, max(2 * len(self._data), _FIRST_WINDOW))

    def _note_key(self, keys: list[str]) -> None:
        if len(self.other_keys) < 100:
            self.other_keys[".".join(keys)] = None

    def _records(self, data: bytes, cuts: NDArray[Any], replace_cuts: bool) -> Records:
        codes, breaks = np.frombuffer(data, np.uint8).copy(), positions_of(data, b"\n")
        codes[breaks] = _TAB
        starts = np.concatenate(([0], cuts[:-1] + 1))
        if replace_cuts:
            codes[cuts] = _LF
        else:
            codes = np.insert(codes, cuts + 1, _LF)
        # Each start moves on to its first visible byte; few rounds are needed, as indentation is short.
        original, moving = np.frombuffer(data, np.uint8), np.arange(len(starts))
        while len(moving := moving[(original[starts[moving]] <= ord(" ")) & (starts[moving] < cuts[moving])]) > 8:
            starts[moving] += 1
        for index in moving:
            starts[index] = cuts[index] - len(data[starts[index] : cuts[index]].lstrip())
        lines = pl.Series(np.searchsorted(breaks, starts) + self.line, dtype=pl.Int64)
        self.line += len(breaks)
        return Records(codes.tobytes(), lines)

    def _token(self) -> bytes:
        while True:
            token = _TOKEN.match(self._data, self._at)
            if token and token.end() < len(self._data):
                break
            limits.check_record_size(len(self._data) - self._at, self._path)
            if not self._read_more():
                break
        if token is None:
            if self._data[self._at :].strip():
                raise self._cut_short()
            return b""
        self.line += self._data.count(b"\n", self._at, token.end())
        self._at = token.end()
        return token[1]

    def _key(self, token: bytes) -> str:
        try:
            return str(json.loads(token)).encode(errors="replace").decode()
        except ValueError:
            raise self._invalid() from None

    def _read_more(self) -> bool:
        """Adds at least as much as is left, so that a long record is not scanned again and again."""
        if self._last:
            return False
        parts, size = [self._data[self._at :]], 0
        while size <= len(parts[0]) // 2 and not self._last:
            data, self.fraction, self._last = next(self._chunks)
            parts.append(data)
            size += len(data)
        self._data, self._at, self.bytes_read = b"".join(parts), 0, self.bytes_read + size
        return True

    def _invalid(self) -> RowsiftError:
        return RowsiftError(f"{self._path} is not valid JSON at line {self.line:,}", "Correct it, or set format.")

    def _cut_short(self) -> RowsiftError:
        return RowsiftError(
            f"{self._path} is cut short, or has a bracket or quote that is not closed, from line {self.line:,} on",
            "Correct it, or export it again.",
        )


def _quote_parities(data: bytes) -> NDArray[np.uint8]:
    """For each byte, 1 if the quotes up to it that are not escaped are odd in number."""
    is_quote = np.zeros(len(data) // 64 * 64 + 64, np.bool_)
    np.equal(np.frombuffer(data, np.uint8), ord('"'), out=is_quote[: len(data)])
    is_quote[escapes_in(data) + 1] = False
    # A running exclusive or, 64 bytes at a time.
    words = np.packbits(is_quote, bitorder="little").view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words << shift
    words[1:] ^= np.bitwise_xor.accumulate(words[:-1] >> 63) * np.uint64(2**64 - 1)
    return np.unpackbits(words.view(np.uint8), bitorder="little")


def _cuts(data: bytes, in_array: bool) -> tuple[NDArray[Any], bool]:
    """Where each whole element ends, and whether the array does too.

    In an array that is the comma or bracket after the element, and elsewhere the element's own last bracket.
    """
    codes, breaks, parities = np.frombuffer(data, np.uint8), positions_of(data, b"\n"), _quote_parities(data)
    open_at_break = parities[breaks]

    def outside_strings(marks: NDArray[Any]) -> NDArray[Any]:
        in_string = parities[marks]
        if open_at_break.any():
            # No string spans lines, so a stray quote spoils only its own.
            in_string ^= np.insert(open_at_break, 0, 0)[np.searchsorted(breaks, marks)]
        outside: NDArray[Any] = marks[in_string == 0]
        return outside

    brackets = outside_strings(positions_of(data, b"[]{}"))
    steps = np.zeros(256, np.int8)
    steps[list(b"[{")], steps[list(b"]}")] = 1, -1
    depths = np.cumsum(steps[codes[brackets]], dtype=np.int32)
    if not in_array:
        return brackets[depths == 0], False
    closing = np.flatnonzero(depths < 0)[:1]
    # Most commas are inside the elements, so only the gaps between their brackets are searched.
    gaps = np.append(0, np.flatnonzero(depths[: closing[0] if len(closing) else None] == 0) + 1)
    edges = np.concatenate(([-1], brackets, [len(data)]))
    sizes = edges[gaps + 1] - edges[gaps] - 1
    between = np.arange(sizes.sum()) + np.repeat(edges[gaps + 1] - sizes.cumsum(), sizes)
    commas = outside_strings(between[codes[between] == _COMMA])
    return np.concatenate((commas, brackets[closing])), len(closing) > 0
