"""Finding the tags in a run of XML that is proved plain, so that every < starts one."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Positions = NDArray[np.intp]


class Tags:
    """A tag is known by its position among all the run's tags, closing ones included."""

    def __init__(self, run: bytes, whole: pl.Series) -> None:
        """`whole` has the run as its one value."""
        self._whole, self.bytes, self.has_references = whole, np.frombuffer(run, np.uint8), b"&" in run
        self.starts = np.flatnonzero(self.bytes == ord("<"))
        self.ends = np.flatnonzero(self.bytes == ord(">"))
        if len(self.ends) > len(self.starts):
            # Text may hold a >.
            self.ends = self.ends[self.ends.searchsorted(self.starts)]
        self.initials = self.bytes[1:][self.starts]

    def named(self, initials: str) -> Positions:
        """The opening tags whose names start with one of these letters."""
        return np.flatnonzero(np.logical_or.reduce([self.initials == ord(letter) for letter in initials]))

    def text_bounds(self, tags: Positions) -> tuple[Positions, Positions]:
        starts = self.ends[tags] + 1
        return starts, np.where(self.bytes[starts - 2] == ord("/"), starts, self.starts[tags + 1])

    def text_after(self, tags: Positions) -> pl.Series:
        return self.between(*self.text_bounds(tags))

    def between(self, starts: Positions, ends: Positions) -> pl.Series:
        cut = pl.lit(self._whole).first().bin.slice(pl.Series(starts), pl.Series(ends - starts))
        return pl.select(cut.cast(pl.String)).to_series()

    def places(self, tags: Positions, is_row: NDArray[np.bool_]) -> tuple[pl.Series, Positions]:
        """The number of each row or of each cell's column, if `r` comes first, and where the other attributes start."""
        after_name = self.starts[tags] + np.where(is_row, len("<row"), len("<c"))
        is_given = np.logical_and.reduce([self.bytes[at:][after_name] == code for at, code in enumerate(b" r=")])
        numbers, at = np.zeros(len(tags), np.intp), after_name + is_given * len(' r="')
        # A byte below the first of a range wraps round to one above the last.
        while (is_letter := (letters := self.bytes[at] - np.uint8(ord("A"))) < 26).any():
            numbers, at = np.where(is_letter, numbers * 26 + letters + 1, numbers), at + is_letter
        row_starts = at[rows := is_row & is_given]
        while (is_digit := self.bytes[at] - np.uint8(ord("0")) < 10).any():
            at += is_digit
        numbers[rows] = self.between(row_starts, at[rows]).cast(pl.Int64).to_numpy()
        return pl.Series(numbers).scatter(np.flatnonzero(~is_given), None), at + is_given
