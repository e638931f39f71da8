"""Finds where the elements of a JSON array end, with NumPy and without decoding them.

Take this text, which follows an array's opening bracket:

    text       {"a":"]"},{"b":[1,2]}]
    in string  -11--11----11---------
    depth      1       0 1    2   10-1

A byte is in a string if an odd number of quotes come up to it. The brackets outside strings give the depth. A comma at
depth 0 ends an element, and the first bracket to go below 0 ends the last one and the array.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rowsift.sources.scanning import escapes_in, positions_of

_DEPTH_STEPS = np.zeros(256, np.int8)
_DEPTH_STEPS[list(b"[{")] = 1
_DEPTH_STEPS[list(b"]}")] = -1
# With fewer elements than this left to look at, Python is quicker than another round of NumPy.
_FEW = 8


class Ends(NamedTuple):
    positions: NDArray[Any]
    breaks: NDArray[Any]
    """Where the line breaks are, up to the last of the ends."""
    closes_array: bool


class _Brackets:
    """The brackets of some JSON text that are outside strings."""

    def __init__(self, data: bytes) -> None:
        self.codes = np.frombuffer(data, np.uint8)
        self._breaks = positions_of(data, b"\n")
        self._is_in_string = _quote_parities(data)
        self.positions = self.outside_strings(positions_of(data, b"[]{}"))
        self.depths = np.cumsum(_DEPTH_STEPS[self.codes[self.positions]], dtype=np.int32)
        """The depth after each."""

    def outside_strings(self, positions: NDArray[Any]) -> NDArray[Any]:
        is_in_string = self._is_in_string[positions]
        is_open_at_break = self._is_in_string[self._breaks]
        if is_open_at_break.any():
            # No string spans lines, so counting starts afresh on each, and a stray quote spoils only its own.
            is_in_string ^= np.insert(is_open_at_break, 0, 0)[np.searchsorted(self._breaks, positions)]
        outside: NDArray[Any] = positions[is_in_string == 0]
        return outside

    def ends_at(self, positions: NDArray[Any], *, closes_array: bool) -> Ends:
        last = positions[-1] if len(positions) else 0
        return Ends(positions, self._breaks[: np.searchsorted(self._breaks, last)], closes_array)


def value_ends(data: bytes) -> Ends:
    """The last bracket of each whole value, in a run of objects that no array holds."""
    brackets = _Brackets(data)
    return brackets.ends_at(brackets.positions[brackets.depths == 0], closes_array=False)


def element_ends(data: bytes) -> Ends:
    """The comma or bracket after each whole element, in text that starts inside an array."""
    brackets = _Brackets(data)
    closing = np.flatnonzero(brackets.depths < 0)[:1]
    depths_inside = brackets.depths[: closing[0]] if len(closing) else brackets.depths
    # Most commas are inside the elements, so only the gaps at depth 0 are searched. Gap n comes before bracket n.
    gaps = np.append(0, np.flatnonzero(depths_inside == 0) + 1)
    edges = np.concatenate(([-1], brackets.positions, [len(data)]))
    gap_ends = edges[gaps + 1]
    gap_sizes = gap_ends - edges[gaps] - 1
    in_gaps = np.arange(gap_sizes.sum()) + np.repeat(gap_ends - gap_sizes.cumsum(), gap_sizes)
    commas = brackets.outside_strings(in_gaps[brackets.codes[in_gaps] == ord(",")])
    return brackets.ends_at(np.concatenate((commas, brackets.positions[closing])), closes_array=len(closing) > 0)


def one_on_each_line(data: bytes, ends: Ends, *, keeps_ends: bool) -> bytes:
    """The text with tabs for its line breaks, and a line break at each end: after that byte, or in its place."""
    codes = np.frombuffer(data, np.uint8).copy()
    codes[ends.breaks] = ord("\t")
    if keeps_ends:
        return np.insert(codes, ends.positions + 1, ord("\n")).tobytes()
    codes[ends.positions] = ord("\n")
    return codes.tobytes()


def breaks_before_elements(data: bytes, found: Ends) -> NDArray[Any]:
    """How many line breaks come before the first visible byte of each element."""
    codes = np.frombuffer(data, np.uint8)
    ends = found.positions
    starts = np.concatenate(([0], ends[:-1] + 1))
    # All the starts step over white space together. Indentation is short, so that takes few rounds.
    moving = np.arange(len(starts))
    while True:
        moving = moving[(codes[starts[moving]] <= ord(" ")) & (starts[moving] < ends[moving])]
        if len(moving) <= _FEW:
            break
        starts[moving] += 1
    for index in moving:
        starts[index] = ends[index] - len(data[starts[index] : ends[index]].lstrip())
    return np.searchsorted(found.breaks, starts)


def _quote_parities(data: bytes) -> NDArray[np.uint8]:
    """For each byte, 1 if the unescaped quotes up to it are odd in number.

    That is a running exclusive or. With a bit for each byte, six shifts work it out within every 64-bit word at once.
    A word is then flipped whole if the words before it leave a string open.
    """
    is_quote = np.zeros(len(data) // 64 * 64 + 64, np.bool_)
    np.equal(np.frombuffer(data, np.uint8), ord('"'), out=is_quote[: len(data)])
    is_quote[escapes_in(data) + 1] = False
    words = np.packbits(is_quote, bitorder="little").view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words << shift
    leaves_string_open = np.bitwise_xor.accumulate(words[:-1] >> 63)
    words[1:] ^= leaves_string_open * np.uint64(2**64 - 1)
    return np.unpackbits(words.view(np.uint8), bitorder="little")
