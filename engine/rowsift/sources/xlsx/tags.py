"""Finds all the tags in a run of plain XML at once, with NumPy.

A pattern has proved the run plain, so every `<` starts a tag. A tag is known by its position among the run's tags,
closing ones included. In

    <c r="B7"><v>42</v></c>
    0         10   15  19

`starts` is [0, 10, 15, 19], `ends` is [9, 12, 18, 22] and `initials` is `cv//`. `named("v")` gives [1], and the text
after tag 1 runs from its end to the start of tag 2: `42`.
"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Positions = NDArray[Any]


class Tags:
    def __init__(self, run: bytes, whole: pl.Series) -> None:
        """`whole` has the run as its one value."""
        self._whole = whole
        self._bytes = np.frombuffer(run, np.uint8)
        self.has_references = b"&" in run
        self.starts = np.flatnonzero(self._bytes == ord("<"))
        self.ends = np.flatnonzero(self._bytes == ord(">"))
        if len(self.ends) > len(self.starts):
            # Text may hold a `>`, so only the first after each `<` ends a tag.
            self.ends = self.ends[self.ends.searchsorted(self.starts)]
        self.initials = self._bytes[1:][self.starts]

    def named(self, initials: str) -> Positions:
        """The opening tags whose names start with one of these letters."""
        return np.flatnonzero(np.logical_or.reduce([self.initials == ord(letter) for letter in initials]))

    def text_bounds(self, tags: Positions) -> tuple[Positions, Positions]:
        """Where the text after each tag starts and ends. A tag that closes itself, `<v/>`, has none."""
        starts = self.ends[tags] + 1
        closes_itself = self._bytes[starts - 2] == ord("/")
        return starts, np.where(closes_itself, starts, self.starts[tags + 1])

    def text_after(self, tags: Positions) -> pl.Series:
        return self.between(*self.text_bounds(tags))

    def between(self, starts: Positions, ends: Positions) -> pl.Series:
        pieces = pl.lit(self._whole).first().bin.slice(pl.Series(starts), pl.Series(ends - starts))
        return pl.select(pieces.cast(pl.String)).to_series()

    def places(self, tags: Positions, is_row: NDArray[np.bool_]) -> tuple[pl.Series, Positions]:
        """The place that each row or cell tag names, and where its other attributes start.

        `<row r="7"` gives 7, `<c r="AB7"` gives column 28, and a tag without `r` gives null. Each tag has a cursor.
        All the cursors step over the letters together, and then over the digits, so the loops run only a few times.
        """
        after_name = self.starts[tags] + np.where(is_row, len("<row"), len("<c"))
        has_place = self._is_at(after_name, b" r=")
        cursors = after_name + has_place * len(' r="')
        numbers = np.zeros(len(tags), np.intp)
        while True:
            letters = self._distance_from(ord("A"), cursors)
            is_letter = letters < 26
            if not is_letter.any():
                break
            numbers = np.where(is_letter, numbers * 26 + letters + 1, numbers)
            cursors += is_letter

        is_numbered_row = is_row & has_place
        digit_starts = cursors[is_numbered_row]
        while True:
            is_digit = self._distance_from(ord("0"), cursors) < 10
            if not is_digit.any():
                break
            cursors += is_digit
        numbers[is_numbered_row] = self.between(digit_starts, cursors[is_numbered_row]).cast(pl.Int64).to_numpy()
        after_quote = cursors + has_place
        return pl.Series(numbers).scatter(np.flatnonzero(~has_place), None), after_quote

    def _is_at(self, positions: Positions, text: bytes) -> NDArray[np.bool_]:
        matches = [self._bytes[offset:][positions] == code for offset, code in enumerate(text)]
        is_there: NDArray[np.bool_] = np.logical_and.reduce(matches)
        return is_there

    def _distance_from(self, code: int, positions: Positions) -> NDArray[np.uint8]:
        """How far the byte at each position is above `code`. One below it wraps round to a large number."""
        distances: NDArray[np.uint8] = self._bytes[positions] - np.uint8(code)
        return distances
