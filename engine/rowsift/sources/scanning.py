"""Vectorised steps over a chunk of bytes, shared by the CSV and JSON readers.

NumPy is imported inside each function, since a small file is read without it.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import polars as pl

from rowsift.sources import limits

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Small enough for the result of a comparison to stay in the processor's cache.
STRIDE = 256 << 10
# Polars takes data that starts like this for compressed, or drops a byte order mark.
_MISREAD_STARTS = (b"\x1f\x8b", b"x\x01", b"x^", b"x\x9c", b"x\xda", b"(\xb5", b"\xef\xbb\xbf")


def literal(text: str) -> str:
    """The text as a pattern for Polars, safe in a character class too."""
    return "".join(character if character.isalnum() else f"\\x{{{ord(character):x}}}" for character in text)


def cell_schema(width: int) -> dict[str, pl.DataType]:
    """Text columns under internal names, since a file's own can be blank, repeated or look like patterns."""
    return {f"c{position}": pl.String() for position in range(width)}


def pieces_of(data: bytes) -> Iterator[bytes]:
    """Whole lines, a few at a time."""
    start = 0
    while start < len(data):
        line_feed = data.find(b"\n", start + limits.PIECE_BYTES)
        end = len(data) if line_feed < 0 else line_feed + 1
        yield data[start:end]
        start = end


def positions_of(data: bytes, wanted: bytes) -> "NDArray[Any]":
    """Where any of the `wanted` bytes are: [1, 3] for `,;` in `a,b;c`."""
    import numpy as np

    found = [np.empty(0, np.intp)]
    present = [code for code in wanted if code in data]
    if not present:
        return found[0]
    codes = np.frombuffer(data, np.uint8)
    for start in range(0, len(data), STRIDE):
        part = codes[start : start + STRIDE]
        matches = part == present[0]
        for code in present[1:]:
            matches |= part == code
        found.append(matches.nonzero()[0] + start)
    return np.concatenate(found)


def count_of(data: bytes, wanted: bytes, stop: int | None = None) -> int:
    """How often a byte occurs. On much data it is far faster than `bytes.count`, and frees other threads."""
    if len(data) < limits.BULK_BYTES:
        return data.count(wanted, 0, stop)
    import numpy as np

    codes = np.frombuffer(data, np.uint8)[:stop]
    parts = (codes[start : start + STRIDE] for start in range(0, len(codes), STRIDE))
    return sum(int(np.count_nonzero(part == ord(wanted))) for part in parts)


def escapes_in(data: bytes) -> "NDArray[Any]":
    """Where the backslashes are that are not themselves escaped.

    Those are the first, third, fifth and so on of each run: of backslashes at [4, 5, 6, 9], those at [4, 6, 9].
    """
    import numpy as np

    slashes = positions_of(data, b"\\")
    starts_run = np.diff(slashes, prepend=-2) > 1
    run_starts = np.maximum.accumulate(np.where(starts_run, slashes, 0))
    escapes: NDArray[Any] = slashes[(slashes - run_starts) & 1 == 0]
    return escapes


def line_bounds(data: bytes) -> pl.Series:
    """Where each line starts, and where the last one ends."""
    if len(data) < limits.BULK_BYTES:
        return pl.Series([0, *(found.end() for found in re.finditer(b"\n", data))], dtype=pl.Int64)
    import numpy as np

    return pl.Series(np.concatenate(([0], positions_of(data, b"\n") + 1)), dtype=pl.Int64)


def split_lines(data: bytes) -> pl.Series:
    """The lines of `data` without their LF or CRLF. A byte that is not UTF-8 becomes a NUL."""
    if not data or data.startswith(_MISREAD_STARTS):
        return split_lines(b"-\n" + data).slice(1)
    try:
        return pl.read_lines(data).to_series()
    except pl.exceptions.PolarsError:
        repaired = re.sub("[\udc80-\udcff]", "\0", data.decode(errors="surrogateescape"))
        return pl.read_lines(repaired.encode()).to_series()


def scan_cells(data: bytes, width: int, delimiter: str, quote: str, quotes_empty: bool = True) -> pl.LazyFrame:
    """Regular CSV records as text columns, with null for an empty cell. A short record ends in nulls.

    It is a little faster where `quotes_empty` is false, which says that no empty cell is written as two quotes.
    """
    # Polars takes the width from the first line, so a doubtful one gets a made-up line above it.
    first_line = data[: data.find(b"\n")]
    outside_quotes = b"".join(first_line.split(quote.encode())[::2]) if quote else first_line
    is_full = outside_quotes.count(delimiter.encode()) == width - 1 and first_line.strip(b"\r") != b""
    if not is_full or data.startswith(_MISREAD_STARTS):
        filler = next(letter for letter in "abc" if letter not in (delimiter, quote))
        made_up = delimiter.join(filler * width).encode() + b"\n"
        return scan_cells(made_up + data, width, delimiter, quote, quotes_empty).slice(1)
    return pl.scan_csv(
        data,
        has_header=False,
        schema=cell_schema(width),
        separator=delimiter,
        quote_char=quote or None,
        null_values="" if quotes_empty else None,
    )
