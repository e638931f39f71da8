"""The fast ways to read records. Polars' reader is right only on regular ones, so each comes with a proof."""

import re
from typing import TYPE_CHECKING, Any

import polars as pl
from msgspec import Struct

from rowsift.layout.layout import Layout
from rowsift.layout.mending import Mender
from rowsift.sources import limits
from rowsift.sources.delimited.dialect import FORMULA_TEXT, Dialect
from rowsift.sources.scanning import STRIDE, cell_schema, count_of, counts_before, literal, positions_of, scan_cells
from rowsift.structs import replace

if TYPE_CHECKING:
    from numpy.typing import NDArray

_LINE_FEED = ord("\n")
_RETURN = ord("\r")
# Beyond this the pattern for a line is too large to be quick.
_WIDEST_PATTERN = 1000
# How many lines to give back in search of the start of a record that the data ends in.
_LONGEST_TAIL = 20
# Polars splits at one byte only, so this one stands in for a delimiter such as `||`.
_STAND_IN = "\x1f"


class RegularRun(Struct, frozen=True):
    """The whole records at the start of some data."""

    frame: pl.DataFrame
    """Their cells, and `line` counted from 0."""
    size: int
    line_count: int


def regular_lines(lines: pl.Series, dialect: Dialect, layout: Layout) -> pl.Series:
    """Which lines are a whole record that `read_regular` reads exactly."""
    if len(dialect.delimiter.encode()) > 1 or layout.width > _WIDEST_PATTERN:
        return pl.repeat(False, len(lines), eager=True)
    delimiter = literal(dialect.delimiter)
    field = _field_pattern(dialect)
    regular = lines.str.contains(rf"^{field}(?:{delimiter}{field}){{{layout.shortest - 1},{layout.width - 1}}}$")
    if layout.shortest < layout.width:
        # Padded, a comment would pass for a record.
        regular &= ~lines.str.contains(r"^[ \x22\x27]*#")
    return regular


def lines_with_empty_extras(lines: pl.Series, dialect: Dialect, layout: Layout) -> pl.Series:
    """Which lines would be regular but for empty cells at their end, which are sure to have shifted nothing."""
    plain_cells = Mender(layout, dialect.delimiter).plain_cells()
    is_usual = dialect.is_standard and dialect.delimiter in (",", ";", "\t", "|") and layout.width <= _WIDEST_PATTERN
    if plain_cells is None or not is_usual or not lines.str.ends_with(dialect.delimiter).any():
        return pl.repeat(False, len(lines), eager=True)
    delimiter = literal(dialect.delimiter)
    fields = [plain_cells.get(position, _field_pattern(dialect)) for position in range(layout.width)]
    return lines.str.contains(f"^{delimiter.join(fields)}{delimiter}+$")


def without_closing_delimiters(data: bytes, dialect: Dialect) -> bytes:
    """Lines with no delimiters at their end. `read_regular` puts back those that a record needs."""
    text = pl.Series([data]).cast(pl.String).str.replace_all(rf"{literal(dialect.delimiter)}+\r?\n", "\n")
    stripped: bytes = text.cast(pl.Binary).item()
    return stripped


def _field_pattern(dialect: Dialect) -> str:
    special = literal(dialect.quote + dialect.escape)
    field = rf"[^{literal(dialect.delimiter)}{special}\r\x00]*"
    if dialect.delimiter == " ":
        # Spaces in a row part two cells, so none is empty.
        field = rf"[^ \t{special}\r\x00]+"
    if dialect.quote:
        field = f"(?:{'=?' if dialect.formulas else ''}{_quoted_pattern(dialect)}|{field})"
    return f"[{dialect.padding}]*{field}" if dialect.padded else field


def read_regular(data: bytes, dialect: Dialect, width: int) -> pl.DataFrame:
    """The cells of lines that are regular or empty."""
    if re.fullmatch(b"\n*", data):
        return pl.DataFrame(schema=cell_schema(width)).clear(len(data))
    if not dialect.is_standard:
        data = _as_standard_csv(data, dialect)
    cells = scan_cells(data, width, dialect.delimiter, dialect.quote)
    if dialect.formulas:
        cells = cells.select(pl.all().str.replace(FORMULA_TEXT, "${1}").replace("", None))
    return cells.collect()


def read_if_all_regular(data: bytes, dialect: Dialect, layout: Layout) -> RegularRun | None:
    """The whole records in `data`, or None unless every one of them is proved regular.

    With every quote in its right place Polars splits correctly, and it refuses a record that is too long. One that
    is too short shows when the bytes are added up. That is several times cheaper than matching each line.
    """
    if not dialect.is_standard or 1 < layout.shortest < layout.width:
        return None
    if len(dialect.delimiter.encode()) > 1:
        return _read_with_stand_in(data, dialect, layout)
    marks = _marks_in_whole_records(data, dialect.quote)
    if marks is None or marks.size > limits.RECORD_BYTES or marks.line_feeds * layout.width > limits.BLOCK_CELLS:
        return None
    data = data[: marks.size]
    quoting = _checked_quoting(data, marks.quotes, dialect)
    if quoting is None:
        return None
    try:
        frame = scan_cells(data, layout.width, dialect.delimiter, dialect.quote, quoting.has_empty_cell).collect()
    except pl.exceptions.PolarsError:
        return None
    lines = _record_lines(data, marks, frame.height, dialect, layout)
    returns = _returns_at_record_ends(data, marks, frame.height)
    if lines is None or returns is None or _hides_short_record(frame, len(data) - returns - quoting.size, layout):
        return None
    return RegularRun(frame.with_columns(line=lines), marks.size, marks.line_feeds)


def _quoted_pattern(dialect: Dialect) -> str:
    quote = literal(dialect.quote)
    escape = literal(dialect.escape)
    escaped = f"|{escape}[{quote}{escape}]" if escape else ""
    return rf"{quote}(?:[^{quote}{escape}\n\x00]|{quote}{quote}{escaped})*{quote}"


def _as_standard_csv(data: bytes, dialect: Dialect) -> bytes:
    """Regular lines with no padding or `=` before a cell, and with doubled quotes in place of escaped ones."""
    text = pl.Series([data]).cast(pl.String)
    delimiter = literal(dialect.delimiter)
    if dialect.padded:
        # A quoted cell is matched whole and put back, so that nothing inside it is touched.
        keep_quoted = f"|({_quoted_pattern(dialect)})" if dialect.quote else ""
        text = text.str.replace_all(f"(?m)(^|{delimiter})[{dialect.padding}]+{keep_quoted}", "${1}${2}")
    if dialect.formulas:
        text = text.str.replace_all(f"=?({_quoted_pattern(dialect)})", "${1}")
    if dialect.escape and dialect.quote:
        escaped = [dialect.escape * 2, dialect.escape + dialect.quote]
        text = text.str.replace_many(escaped, [dialect.escape, dialect.quote * 2])
    standard: bytes = text.cast(pl.Binary).item()
    return standard


def _read_with_stand_in(data: bytes, dialect: Dialect, layout: Layout) -> RegularRun | None:
    delimiter = dialect.delimiter.encode()
    stand_in = _STAND_IN.encode()
    if stand_in in data:
        return None
    data = data.replace(delimiter, stand_in)
    run = read_if_all_regular(data, replace(dialect, delimiter=_STAND_IN), layout)
    if run is None:
        return None
    frame = run.frame
    if dialect.quote and dialect.quote.encode() in data:
        frame = frame.with_columns(pl.col(pl.String).str.replace_many([_STAND_IN], [dialect.delimiter]))
    size = run.size + count_of(data, stand_in, run.size) * (len(delimiter) - 1)
    return RegularRun(frame, size, run.line_count)


class _Marks(Struct, frozen=True):
    """The quotes and line ends in the first `size` bytes of some data."""

    size: int
    quotes: "NDArray[Any]"
    """Their positions."""
    line_feeds: int
    returns: int
    lone_returns: int
    """Those with no line feed after them."""


def _find_marks(data: bytes, quote: str) -> _Marks:
    """One pass, in strides that stay in the processor's cache while each kind of byte is looked for."""
    import numpy as np

    codes = np.frombuffer(data, np.uint8)
    has_quotes = bool(quote) and quote.encode() in data
    has_returns = b"\r" in data
    quotes = [np.empty(0, np.intp)]
    line_feeds = 0
    returns = 0
    pairs = 0
    for start in range(0, len(data), STRIDE):
        # One byte more shows what follows a return at the end of the stride.
        is_line_feed = codes[start : start + STRIDE + 1] == _LINE_FEED
        part = codes[start : start + STRIDE]
        line_feeds += int(np.count_nonzero(is_line_feed[:STRIDE]))
        if has_returns:
            is_return = part == _RETURN
            returns += int(np.count_nonzero(is_return))
            pairs += int(np.count_nonzero(is_return[: len(is_line_feed) - 1] & is_line_feed[1:]))
        if has_quotes:
            quotes.append((part == ord(quote)).nonzero()[0] + start)
    return _Marks(len(data), np.concatenate(quotes), line_feeds, returns, returns - pairs)


def _marks_in_whole_records(data: bytes, quote: str) -> _Marks | None:
    """The marks in `data` less any last record that it cuts off inside quotes. None if nothing is left."""
    marks = _find_marks(data, quote)
    quotes = marks.quotes
    size = len(data)
    for _ in range(_LONGEST_TAIL):
        if len(quotes) % 2 == 0:
            break
        size = data.rfind(b"\n", 0, quotes[-1]) + 1
        quotes = quotes[: quotes.searchsorted(size)]
    if len(quotes) % 2 or not size:
        return None
    tail = _find_marks(data[size:], "")
    return _Marks(
        size,
        quotes,
        marks.line_feeds - tail.line_feeds,
        marks.returns - tail.returns,
        marks.lone_returns - tail.lone_returns,
    )


class _Quoting(Struct, frozen=True):
    size: int
    """How many quotes are not part of a cell."""
    has_empty_cell: bool
    """Whether any cell is just two quotes."""


def _checked_quoting(data: bytes, quotes: "NDArray[Any]", dialect: Dialect) -> _Quoting | None:
    """None if a quote is out of place.

    Quotes open and close in turn. An opening one must follow a delimiter, a line end or a closing one, and a closing
    one must come before the like. In `"a""b",c` they are at 0, 2, 3 and 5. The one at 3 opens straight after a
    closing one, which makes the two a doubled quote, of which one is text: 3 quotes are not part of a cell.
    """
    import numpy as np

    if not len(quotes):
        return _Quoting(0, has_empty_cell=False)
    codes = np.frombuffer(data, np.uint8)
    quote = ord(dialect.quote)
    delimiter = ord(dialect.delimiter)
    opening = quotes[::2]
    closing = quotes[1::2]
    # Index -1 is the line feed that ends the data, so it serves as the one before the first byte.
    before = codes.take(opening - 1)
    after = codes.take(closing + 1)
    is_doubled = before == quote
    opens_well = is_doubled | (before == delimiter) | (before == _LINE_FEED)
    closes_well = (after == quote) | (after == delimiter) | (after == _LINE_FEED) | (after == _RETURN)
    if not (opens_well & closes_well).all():
        return None
    is_empty = (closing - opening == 1) & ~is_doubled
    return _Quoting(len(quotes) - int(np.count_nonzero(is_doubled)), bool(is_empty.any()))


def _outside_quotes(positions: "NDArray[Any]", marks: _Marks) -> "NDArray[Any]":
    """Whether each position has an even number of quotes before it."""
    is_outside: NDArray[Any] = marks.quotes.searchsorted(positions) & 1 == 0
    return is_outside


def _record_lines(data: bytes, marks: _Marks, height: int, dialect: Dialect, layout: Layout) -> pl.Series | None:
    """The line on which each record starts, from 0. None if Polars found other records, or if one is doubtful."""
    import numpy as np

    if height == marks.line_feeds:
        return pl.int_range(height, eager=True)
    line_ends = positions_of(data, b"\n")
    last_lines = np.flatnonzero(_outside_quotes(line_ends, marks))
    if height != len(last_lines) or _may_swallow_records(data, line_ends, last_lines, dialect, layout):
        return None
    return pl.Series(np.concatenate(([0], last_lines[:-1] + 1)), dtype=pl.Int64)


def _returns_at_record_ends(data: bytes, marks: _Marks, height: int) -> int | None:
    """How many carriage returns are no part of a cell, or None if one of them does not end its line."""
    import numpy as np

    has_line_break_in_cell = height != marks.line_feeds
    if not marks.lone_returns and not (marks.returns and has_line_break_in_cell):
        return marks.returns
    returns = positions_of(data, b"\r")
    returns = returns[_outside_quotes(returns, marks)]
    ends_line = np.frombuffer(data, np.uint8)[returns + 1] == _LINE_FEED
    return len(returns) if ends_line.all() else None


def _hides_short_record(frame: pl.DataFrame, size: int, layout: Layout) -> bool:
    """Whether Polars padded a line that should not be. `size` counts the cells, delimiters and line feeds read."""
    if layout.shortest < layout.width:
        # Padded, a comment would pass for a record.
        return frame[:, 0].str.starts_with("#").any()
    in_cells: int = sum(frame.select(pl.all().str.len_bytes().sum()).row(0))
    return in_cells + frame.height * layout.width != size


def _may_swallow_records(
    data: bytes, line_ends: "NDArray[Any]", last_lines: "NDArray[Any]", dialect: Dialect, layout: Layout
) -> bool:
    """Whether all the lines of some multi-line record have delimiters enough to be records themselves.

    With a running count of the lines that have too few, such a record is one across which the count does not rise.
    For records that end on lines [0, 2], the second takes lines 1 and 2, so the counts before 1 and 3 are compared.
    """
    import numpy as np

    if layout.width == 1:
        return False
    spans = np.diff(last_lines, prepend=-1)
    stops = last_lines[spans > 1] + 1
    starts = stops - spans[spans > 1]
    delimiters_by_line = np.diff(counts_before(data, dialect.delimiter.encode(), line_ends), prepend=0)
    too_few_before = np.concatenate(([0], np.cumsum(delimiters_by_line < layout.width - 1)))
    return bool((too_few_before[stops] == too_few_before[starts]).any())
