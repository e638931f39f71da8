"""The fast ways to read records. Polars' reader is right only on regular ones, so each comes with a proof."""

import re
from typing import TYPE_CHECKING, Any

import polars as pl

from rowsift.layout.layout import Layout
from rowsift.sources import limits
from rowsift.sources.delimited.dialect import Dialect
from rowsift.sources.scanning import cell_schema, count_of, counts_before, literal, positions_of, scan_cells

if TYPE_CHECKING:
    from numpy.typing import NDArray

_LF, _CR = ord("\n"), ord("\r")
# Beyond this the pattern for a line is too large to be quick.
_WIDEST_PATTERN = 1000
# How many lines to give back in search of the start of a record that the data ends in.
_LONGEST_TAIL = 20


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
    regular = lines.str.contains(rf"^{field}(?:{delimiter}{field}){{{layout.shortest - 1},{layout.width - 1}}}$")
    if layout.has_comments and layout.shortest < layout.width:
        regular &= ~lines.str.contains(r"^[ \x22\x27]*#")
    return regular


def read_regular(data: bytes, dialect: Dialect, width: int) -> pl.DataFrame:
    if re.fullmatch(b"\n*", data):
        return pl.DataFrame(schema=cell_schema(width)).clear(len(data))
    if dialect.padded or dialect.escape:
        text = pl.Series([data]).cast(pl.String)
        if dialect.padded:
            quoted = f"|({_quoted_pattern(dialect)})" if dialect.quote else ""
            text = text.str.replace_all(f"(?m)^ +|({literal(dialect.delimiter)}) +{quoted}", "${1}${2}")
        if dialect.escape and dialect.quote:
            escaped = [dialect.escape * 2, dialect.escape + dialect.quote]
            text = text.str.replace_many(escaped, [dialect.escape, dialect.quote * 2])
        data = text.cast(pl.Binary).item()
    return scan_cells(data, width, dialect.delimiter, dialect.quote).collect()


def read_if_all_regular(data: bytes, dialect: Dialect, layout: Layout) -> tuple[pl.DataFrame, int, int] | None:
    """The whole records in `data` with `line` counted from 0, and the bytes and lines that they take.

    With every quote in its right place Polars splits correctly, and it refuses a record that is too long. One that
    is too short shows when the bytes are added up. That is several times cheaper than matching each line.
    """
    import numpy as np

    if dialect.padded or dialect.escape or len(dialect.delimiter.encode()) > 1 or 1 < layout.shortest < layout.width:
        return None
    quotes, size = positions_of(data, dialect.quote.encode()), len(data)
    for _ in range(_LONGEST_TAIL):
        if len(quotes) % 2:
            size = data.rfind(b"\n", 0, quotes[-1]) + 1
            quotes = quotes[: np.searchsorted(quotes, size)]
    line_count = count_of(data, b"\n", size)
    if len(quotes) % 2 or not 0 < size <= limits.RECORD_BYTES or line_count * layout.width > limits.BLOCK_CELLS:
        return None
    data = data[:size]
    if (counts := _count_quoting(data, quotes, dialect)) is None:
        return None
    quoting, quotes_empty = counts
    try:
        frame = scan_cells(data, layout.width, dialect.delimiter, dialect.quote, quotes_empty).collect()
    except pl.exceptions.PolarsError:
        return None

    lines, returns = pl.int_range(line_count, eager=True), positions_of(data, b"\r")
    if frame.height != line_count:
        if not len(quotes):
            return None
        breaks = positions_of(data, b"\n")
        last_lines = np.flatnonzero(np.searchsorted(quotes, breaks) & 1 == 0)
        if frame.height != len(last_lines) or _may_swallow_records(data, breaks, last_lines, dialect, layout):
            return None
        lines = pl.Series(np.concatenate(([0], last_lines[:-1] + 1)), dtype=pl.Int64)
        returns = returns[np.searchsorted(quotes, returns) % 2 == 0]
    if (np.frombuffer(data, np.uint8)[returns + 1] != _LF).any():
        return None
    if layout.shortest == layout.width:
        in_cells = sum(frame.select(pl.all().str.len_bytes().sum()).row(0))
        if in_cells + frame.height * layout.width + len(returns) + quoting != size:
            return None
    elif layout.has_comments and frame[:, 0].str.starts_with("#").any():
        return None
    return frame.with_columns(line=lines), size, line_count


def _count_quoting(data: bytes, quotes: "NDArray[Any]", dialect: Dialect) -> tuple[int, bool] | None:
    """How many quotes are not part of a cell, and whether any cell is just two. None if a quote is out of place."""
    import numpy as np

    codes, quote = np.frombuffer(data, np.uint8), ord(dialect.quote or "\n")
    opening, closing = quotes[::2], quotes[1::2]
    # Index -1 is the line feed that ends the data, so it serves as the one before the first byte.
    before, after = codes.take(opening - 1), codes.take(closing + 1)
    doubled, delimiter = before == quote, ord(dialect.delimiter)
    opens_well = doubled | (before == delimiter) | (before == _LF)
    closes_well = (after == quote) | (after == delimiter) | (after == _LF) | (after == _CR)
    if not (opens_well & closes_well).all():
        return None
    return len(quotes) - int(doubled.sum()), bool(((closing - opening == 1) & ~doubled).any())


def _may_swallow_records(
    data: bytes, breaks: "NDArray[Any]", last_lines: "NDArray[Any]", dialect: Dialect, layout: Layout
) -> bool:
    """Whether all the lines of some multi-line record have delimiters enough to be records themselves."""
    import numpy as np

    spans = np.diff(last_lines, prepend=-1)
    lines, spans = last_lines[spans > 1], spans[spans > 1]
    counts = np.diff(counts_before(data, dialect.delimiter.encode(), breaks), prepend=0)
    too_few = np.concatenate(([0], np.cumsum(counts < layout.width - 1)))
    return layout.width > 1 and bool((too_few[lines + 1] == too_few[lines + 1 - spans]).any())
