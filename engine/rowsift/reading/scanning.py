"""Vectorised steps over a chunk of bytes, shared by the CSV and JSON readers."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Small enough for the comparison's result to stay in the processor's cache.
_STRIDE = 512 << 10


def literal(text: str) -> str:
    """The text as a pattern for Polars, safe in a character class too."""
    return "".join(mark if mark.isalnum() else f"\\x{{{ord(mark):x}}}" for mark in text)


def cell_schema(width: int) -> dict[str, pl.DataType]:
    """Internal names, since a file's own can be blank, repeated or look like patterns."""
    return {f"c{position}": pl.String() for position in range(width)}


def positions_of(data: bytes, wanted: bytes) -> "NDArray[Any]":
    """Where any of the `wanted` bytes are."""
    import numpy as np

    codes, found = np.frombuffer(data, np.uint8), [np.empty(0, np.intp)]
    present = [code for code in wanted if code in data]
    for start in range(0, len(data) if present else 0, _STRIDE):
        part = codes[start : start + _STRIDE]
        matches = part == present[0]
        for code in present[1:]:
            matches |= part == code
        found.append(matches.nonzero()[0] + start)
    return np.concatenate(found)


def split_lines(data: bytes) -> pl.Series:
    """The lines of `data`, which ends with a line feed. Each byte that is not UTF-8 becomes a NUL."""
    try:
        text = pl.Series([data]).cast(pl.String)
    except pl.exceptions.PolarsError:
        text = pl.Series([re.sub("[\udc80-\udcff]", "\0", data.decode(errors="surrogateescape"))])
    lines: pl.Series = text.str.split("\n").item()
    return lines.head(-1)


def read_cells(pieces: Sequence[bytes | memoryview], width: int, delimiter: str, quote: str) -> pl.DataFrame:
    """Regular CSV records as text columns, with null for an empty cell."""
    # The made-up header also keeps Polars from taking the first cell for a byte order mark or for compression.
    header = delimiter.join("b" if "a" in (delimiter, quote) else "a" for _ in range(width)).encode() + b"\n"
    return pl.read_csv(
        b"".join((header, *pieces)),
        has_header=False,
        skip_lines=1,
        schema=cell_schema(width),
        separator=delimiter,
        quote_char=quote or None,
        null_values="",
    )
