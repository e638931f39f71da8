"""The quotes, delimiters and line ends of a chunk of text, and what they prove about its records.

Each kind of byte is a mask with a bit for every byte of the chunk. Filtering one mask by another is far cheaper than
listing positions. In `"a",b` the delimiter's mask is 00010, and filtered by the quotes and delimiters it is 001.
"""

from collections.abc import Sequence
from functools import cache, cached_property

import polars as pl
from msgspec import Struct

from rowsift.series import byte_values, end_to_end, filled, row_numbers
from rowsift.sources.delimited.dialect import Dialect

# How many lines to give back in search of the start of a record that the data ends in.
_LONGEST_TAIL = 20
_PIECE_BYTES = 1 << 20


class Quoting(Struct, frozen=True):
    size: int
    """How many quotes are not part of a cell."""
    has_empty_cell: bool
    """Whether any cell is just two quotes."""


class Marks(Struct, frozen=True, eq=False, dict=True):
    """Masks over the bytes of some whole lines."""

    is_quote: pl.Series
    is_delimiter: pl.Series
    is_line_feed: pl.Series
    is_return: pl.Series

    @property
    def size(self) -> int:
        return len(self.is_quote)

    @cached_property
    def line_count(self) -> int:
        return int(self.is_line_feed.sum())

    def head(self, size: int) -> "Marks":
        return Marks(self.is_quote[:size], self.is_delimiter[:size], self.is_line_feed[:size], self.is_return[:size])

    def checked_quoting(self) -> Quoting | None:
        """None if a quote is out of place.

        Quotes open and close in turn. An opening one must follow a delimiter, a line end or a closing one, and a
        closing one must come before the like. In `"a""b",c` they are at 0, 2, 3 and 5. The one at 3 opens straight
        after a closing one, which makes the two a doubled quote, of which one is text: 3 are not part of a cell.
        """
        count = int(self.is_quote.sum())
        if not count:
            return Quoting(0, has_empty_cell=False)
        is_boundary = self.is_quote | self.is_delimiter | self.is_line_feed | self.is_return
        # From here on, a mask has a bit for each quote. A return with no line feed is refused elsewhere.
        is_opening = _every_other(count.bit_length()).head(count)
        follows_boundary = _of_byte_before(is_boundary, self.is_quote, at_start=True)
        precedes_boundary = _of_byte_after(is_boundary, self.is_quote)
        if not follows_boundary.zip_with(is_opening, precedes_boundary).all():
            return None
        follows_quote = _of_byte_before(self.is_quote, self.is_quote, at_start=False)
        doubled = int((follows_quote & is_opening).sum())
        closes_at_once = (follows_quote & ~is_opening)[1:]
        return Quoting(count - doubled, has_empty_cell=(closes_at_once & ~follows_quote[:-1]).any())

    def last_lines(self) -> pl.Series:
        """The lines on which records end, counted from 0: those whose line feed is outside quotes."""
        return self._are_outside_quotes(self.is_line_feed).arg_true().cast(pl.Int64)

    def returns_at_record_ends(self, record_count: int) -> int | None:
        """How many carriage returns are no part of a cell, or None if one of them does not end its line."""
        if not self.is_return.any():
            return 0
        ends_line = _of_byte_after(self.is_line_feed, self.is_return)
        has_line_break_in_cell = record_count != self.line_count
        if has_line_break_in_cell or not ends_line.all():
            ends_line = ends_line.filter(self._are_outside_quotes(self.is_return))
        return len(ends_line) if ends_line.all() else None

    def delimiters_by_line(self) -> pl.Series:
        """How many delimiters each line has, in quotes or not."""
        line_ends = self.is_line_feed.filter(self.is_line_feed | self.is_delimiter).arg_true().cast(pl.Int64)
        return line_ends - line_ends.shift(fill_value=-1) - 1

    def _are_outside_quotes(self, is_wanted: pl.Series) -> pl.Series:
        """For each wanted byte, whether an even number of quotes comes before it."""
        places = is_wanted.filter(is_wanted | self.is_quote).arg_true()
        quotes_before = places - row_numbers(len(places))
        return quotes_before & 1 == 0


def marks_in_whole_records(data: bytes, dialect: Dialect) -> Marks | None:
    """The marks in whole lines, less any last record that they cut off inside quotes. None if nothing is left."""
    marks = Marks(*_masks_for((dialect.quote, dialect.delimiter, "\n", "\r"), data))
    for _ in range(_LONGEST_TAIL):
        ends_inside_quotes = marks.is_quote.sum() % 2
        if not ends_inside_quotes:
            return marks if marks.size else None
        last_quote = data.rfind(dialect.quote.encode(), 0, marks.size)
        line_start = data.rfind(b"\n", 0, last_quote) + 1
        marks = marks.head(line_start)
    return None


def _masks_for(characters: Sequence[str], data: bytes) -> list[pl.Series]:
    """Where each character is. The data is taken a piece at a time, which stays in the processor's cache."""
    present = [character for character in characters if character and character.encode() in data]
    pieces: dict[str, list[pl.Series]] = {character: [] for character in present}
    for start in range(0, len(data), _PIECE_BYTES):
        values = byte_values(pl.Series([data[start : start + _PIECE_BYTES]]))
        for character, masks in pieces.items():
            masks.append(values == ord(character))
    nowhere = filled(len(data), False)
    return [end_to_end(pieces[character]) if character in pieces else nowhere for character in characters]


@cache
def _every_other(bits: int) -> pl.Series:
    """True, false, true and so on, for 2**bits rows."""
    if bits <= 1:
        return pl.Series([True, False])
    return end_to_end([_every_other(bits - 1)] * 2)


def _of_byte_before(mask: pl.Series, is_wanted: pl.Series, *, at_start: bool) -> pl.Series:
    """For each wanted byte, the mask's bit for the byte before it. The very first byte gets `at_start`."""
    found = mask[:-1].filter(is_wanted[1:])
    return pl.concat([filled(1, at_start), found], rechunk=True) if is_wanted[0] else found


def _of_byte_after(mask: pl.Series, is_wanted: pl.Series) -> pl.Series:
    """For each wanted byte, the mask's bit for the next. The last byte is a line feed, and is never wanted."""
    return mask[1:].filter(is_wanted[:-1])
