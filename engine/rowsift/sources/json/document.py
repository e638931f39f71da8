"""Walks a JSON document of any size, finding its arrays and cutting them into one element on each line."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.decoding import Chunk
from rowsift.sources.json.elements import Ends, breaks_before_elements, element_ends, one_on_each_line, value_ends
from rowsift.sources.scanning import positions_of

_TOKEN = re.compile(rb'\s*("[^"\\]*(?:\\.[^"\\]*)*"|[][{}:,]|[^][{}:,"\s]+)', re.DOTALL)
# An array is searched in growing windows, so that a short one does not cost a scan of all that follows.
_FIRST_WINDOW = 4096
_WINDOW_GROWTH = 32


class Elements(NamedTuple):
    data: bytes
    """One element on each line. The line breaks inside an element have become tabs."""
    lines: pl.Series


class Member(NamedTuple):
    """A value that no array holds, and that is no object."""

    path: str
    """The keys that lead to it, joined by dots."""
    is_array: bool


class Document:
    """A cursor that moves forwards only. A file may hold several top-level values in a row, such as pages."""

    def __init__(self, chunks: Iterator[Chunk], path: str, enters_outer_array: bool = False) -> None:
        """With `enters_outer_array`, the positions in a top-level array, from 0, take the place of keys."""
        self.line = 1
        self.fraction_read = 0.0
        self.bytes_read = 0
        self._chunks = chunks
        self._path = path
        self.enters_outer_array = enters_outer_array
        self._data = b""
        self._position = 0
        self._is_all_read = False
        # The text of the present top-level value is `_kept_text`, and then `_data` from `_kept_from`.
        self._kept_text = b""
        self._kept_from: int | None = None

    def top_level_values(self) -> Iterator[int]:
        """The line on which each starts. The caller reads it with `members` before asking for the next."""
        while token := self._next_token():
            self._position -= len(token)
            self._kept_text = b""
            self._kept_from = self._position
            yield self.line

    def members(self) -> Iterator[Member]:
        """Those of the next top-level value. The caller goes through each array, with `elements` or `skip_array`."""
        token = self._required_token()
        if token == b"[" and self.enters_outer_array:
            return self._members_of_outer_array()
        if token not in (b"[", b"{") or self.enters_outer_array:
            raise self._invalid()
        return self._members_of(token, [])

    def elements(self) -> Iterator[Elements]:
        """The rest of the array that has just opened."""
        for data, ends in self._whole_elements(in_array=True):
            yield self._as_lines(data, ends, keeps_ends=False)

    def skip_array(self) -> bool:
        """Moves past the array that has just opened. Returns whether there was anything in it."""
        size = 0
        for data, ends in self._whole_elements(in_array=True):
            size += len(data.strip())
            self.line += len(ends.breaks)
        return size > len(b"]")

    def remaining_values(self) -> Iterator[Elements]:
        """All the top-level values that follow, for a file in which they are the records."""
        for data, ends in self._whole_elements(in_array=False):
            yield self._as_lines(data, ends, keeps_ends=True)
        unfinished = self._data[self._position :].rstrip()
        self._position = len(self._data)
        if unfinished:
            ends = Ends(np.array([len(unfinished)]), positions_of(unfinished, b"\n"), closes_array=False)
            yield self._as_lines(unfinished + b"\n", ends, keeps_ends=False)

    def value_text(self) -> bytes:
        """The present top-level value, as far as it has been read."""
        if self._kept_from is None:
            return self._kept_text
        return self._kept_text + self._data[self._kept_from : self._position]

    def stop_keeping_text(self) -> None:
        """Says that `value_text` will not be asked for, so that a long value need not be held."""
        self._kept_from = None

    def _members_of(self, token: bytes, keys: list[str]) -> Iterator[Member]:
        """The members of the value that starts with `token`, to which `keys` lead."""
        if token in (b"}", b"]", b":", b","):
            raise self._invalid()
        if token != b"{":
            yield Member(".".join(keys), is_array=token == b"[")
            return
        limits.check_depth(len(keys) + 1, self._path)
        token = self._required_token()
        while token != b"}":
            key = self._key(token)
            if self._required_token() != b":":
                raise self._invalid()
            yield from self._members_of(self._required_token(), [*keys, key])
            token = self._token_after_item(closing=b"}")

    def _members_of_outer_array(self) -> Iterator[Member]:
        position = 0
        token = self._required_token()
        while token != b"]":
            yield from self._members_of(token, [str(position)])
            position += 1
            token = self._token_after_item(closing=b"]")

    def _token_after_item(self, closing: bytes) -> bytes:
        """The start of the next item, or the closing bracket. A comma before that bracket does no harm."""
        token = self._required_token()
        if token == b",":
            return self._required_token()
        if token != closing:
            raise self._invalid()
        return token

    def _whole_elements(self, in_array: bool) -> Iterator[tuple[bytes, Ends]]:
        """Runs of text that hold whole elements, each with the positions at which they end."""
        window = _FIRST_WINDOW
        while True:
            data = self._data[self._position : self._position + window]
            is_at_end = self._position + window >= len(self._data)
            ends = element_ends(data) if in_array else value_ends(data)
            if len(ends.positions):
                size = int(ends.positions[-1]) + 1
                yield data[:size], ends
                self._position += size
            else:
                limits.check_record_size(len(data), self._path)
            if ends.closes_array:
                return
            if is_at_end and not self._read_more():
                if in_array:
                    raise self._cut_short()
                return
            window = min(window * _WINDOW_GROWTH, max(2 * len(self._data), _FIRST_WINDOW))

    def _as_lines(self, data: bytes, ends: Ends, *, keeps_ends: bool) -> Elements:
        lines = pl.Series(breaks_before_elements(data, ends) + self.line, dtype=pl.Int64)
        self.line += len(ends.breaks)
        return Elements(one_on_each_line(data, ends, keeps_ends=keeps_ends), lines)

    def _required_token(self) -> bytes:
        token = self._next_token()
        if not token:
            raise self._cut_short()
        return token

    def _next_token(self) -> bytes:
        """A string, a bracket, a colon, a comma or a bare word. It is empty at the end of the file."""
        while True:
            token = _TOKEN.match(self._data, self._position)
            # A token at the very end of what has been read may go on.
            if token and token.end() < len(self._data):
                break
            limits.check_record_size(len(self._data) - self._position, self._path)
            if not self._read_more():
                break
        if token is None:
            if self._data[self._position :].strip():
                raise self._cut_short()
            return b""
        self.line += self._data.count(b"\n", self._position, token.end())
        self._position = token.end()
        return token[1]

    def _key(self, token: bytes) -> str:
        try:
            return str(json.loads(token)).encode(errors="replace").decode()
        except ValueError:
            raise self._invalid() from None

    def _read_more(self) -> bool:
        """Adds at least half as much as is left, so that a long record is not scanned again and again."""
        if self._is_all_read:
            return False
        if self._kept_from is not None:
            self._kept_text = self.value_text()
            self._kept_from = 0 if len(self._kept_text) <= limits.RECORD_BYTES else None
        parts = [self._data[self._position :]]
        added = 0
        while added <= len(parts[0]) // 2 and not self._is_all_read:
            data, self.fraction_read, self._is_all_read = next(self._chunks)
            parts.append(data)
            added += len(data)
        self._data = b"".join(parts)
        self._position = 0
        self.bytes_read += added
        return True

    def _invalid(self) -> RowsiftError:
        return RowsiftError(f"{self._path} is not valid JSON at line {self.line:,}", "Correct it, or set format.")

    def _cut_short(self) -> RowsiftError:
        return RowsiftError(
            f"{self._path} is cut short, or has a bracket or quote that is not closed, from line {self.line:,} on",
            "Correct it, or export it again.",
        )
