"""The fast ways to read records. Polars' reader is right only on regular ones, so each comes with a proof."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from rowsift.reading import limits
from rowsift.reading.delimited.dialect import Dialect
from rowsift.reading.layout import Layout
from rowsift.reading.scanning import literal, positions_of, read_cells

if TYPE_CHECKING:
    from numpy.typing import NDArray

_LF, _CR = ord("\n"), ord("\r")
# Beyond this the pattern for a line is too large to be quick.
_WIDEST_PATTERN = 1000


def _quoted_pattern(dialect: Dialect) -> str:
    quote, escape = literal(dialect.quote), literal(dialect.escape)
    escaped = f"|{escape}[{quote}{escape}]" if escape else ""
    return rf"{quote}(?:[^{quote}{escape}\n\x00]|{quote}{quote}{escaped})*{quote}"


def regular_lines(lines: pl.Series, dialect: Dialect, layout: Layout) -> pl.Series:
    """Which lines are a whole record that `read_regular` reads exactly."""
    if len(dialect.delimiter.encode()) > 1 or layout.width > _WIDEST_PATTERN:
        return pl.repeat(False, len(lines), eager=True)
    delimiter, spaced = literal(dialect.delimiter), dialect.delimiter == " "
    bare = rf"[^{delimiter}{literal(dialect.quote + dialect.escape)}\r\x00]{'+' if spaced else '*'}"
    field = f"(?:{_quoted_pattern(dialect)}|{bare})" if dialect.quote else bare
    if dialect.padded:
        field = f" *{field}"
    regular = lines.str.contains(rf"^{field}(?:{delimiter}{field}){{{layout.shortest - 1},{layout.width - 1}}}\r?$")
    if layout.has_comments and layout.shortest < layout.width:
        regular &= ~lines.str.contains(r"^[ \x22\x27]*#")
    return regular


def read_regular(pieces: Sequence[bytes | memoryview], dialect: Dialect, width: int) -> pl.DataFrame:
    if dialect.padded or dialect.escape:
        text = pl.Series([b"".join(pieces)]).cast(pl.String)
        if dialect.padded:
            quoted = f"|({_quoted_pattern(dialect)})" if dialect.quote else ""
            text = text.str.replace_all(f"(?m)^ +|({literal(dialect.delimiter)}) +{quoted}", "${1}${2}")
        if dialect.escape and dialect.quote:
            escaped = [dialect.escape * 2, dialect.escape + dialect.quote]
            text = text.str.replace_many(escaped, [dialect.escape, dialect.quote * 2])
        pieces = [text.cast(pl.Binary).item()]
    return read_cells(pieces, width, dialect.delimiter, dialect.quote)


def read_if_all_regular(data: bytes, dialect: Dialect, layout: Layout) -> tuple[pl.DataFrame, int, int] | None:
    """The whole records in `data` with `line` counted from 0, and the bytes and lines that they take.

    With every quote in its right place Polars splits correctly, and it refuses a record that is too long. One that
    is too short shows when the bytes are added up. That is several times cheaper than matching each line.
    """
    import numpy as np

    if dialect.padded or dialect.escape or len(dialect.delimiter.encode()) > 1 or 1 < layout.shortest < layout.width:
        return None
    codes, delimiter = np.frombuffer(data, np.uint8), ord(dialect.delimiter)
    breaks, quotes = positions_of(data, b"\n"), positions_of(data, dialect.quote.encode())
    closed = np.flatnonzero(np.searchsorted(quotes, breaks) & 1 == 0)
    if not len(closed) or len(closed) * layout.width > limits.BLOCK_CELLS:
        return None
    ends = breaks[closed]
    size, line_count = int(ends[-1]) + 1, int(closed[-1]) + 1
    quotes = quotes[: np.searchsorted(quotes, size)]
    opening, closing = quotes[::2], quotes[1::2]
    # Index -1 is the line feed that ends the data, so it serves as the one before the first byte.
    before, after = codes[opening - 1], codes[closing + 1]
    doubled = before == ord(dialect.quote or "\n")
    if not ((before == delimiter) | (before == _LF) | doubled).all():
        return None
    odd = closing[(after != delimiter) & (after != _LF) & (after != codes[closing])]
    if not ((codes[odd + 1] == _CR).all() and (codes[odd + 2] == _LF).all()):
        return None
    returns = ends[codes[ends - 1] == _CR]
    starts = np.concatenate(([0], ends[:-1] + 1))
    if (codes[returns - 2] == _CR).any() or (ends - starts).max() > limits.RECORD_BYTES:
        return None
    if line_count > len(ends) and _may_swallow_records(data, breaks[:line_count], closed, dialect, layout):
        return None
    try:
        frame = read_cells([memoryview(data)[:size]], layout.width, dialect.delimiter, dialect.quote)
    except pl.exceptions.PolarsError:
        return None
    if frame.height != len(ends):
        return None
    if layout.shortest == layout.width:
        in_cells = sum(column.str.len_bytes().sum() for column in frame)
        around_cells = frame.height * layout.width + len(returns) + len(quotes) - int(doubled.sum())
        if in_cells + around_cells != size:
            return None
    elif layout.has_comments and frame[:, 0].str.starts_with("#").any():
        return None
    first_lines = np.concatenate(([0], closed[:-1] + 1))
    return frame.with_columns(line=pl.Series(first_lines, dtype=pl.Int64)), size, line_count


def _may_swallow_records(
    data: bytes, breaks: "NDArray[Any]", closed: "NDArray[Any]", dialect: Dialect, layout: Layout
) -> bool:
    """Whether all the lines of some multi-line record have delimiters enough to be records themselves."""
    import numpy as np

    counts = np.diff(np.searchsorted(positions_of(data, dialect.delimiter.encode()), breaks), prepend=0)
    too_few = np.diff(np.cumsum(counts < layout.width - 1)[closed], prepend=0)
    return layout.width > 1 and bool(((too_few == 0) & (np.diff(closed, prepend=-1) > 1)).any())
