"""The fast ways to read records. Polars' reader is right only on regular ones, so each comes with a proof."""

import re

import polars as pl
from msgspec import Struct

from rowsift.layout.layout import Layout
from rowsift.layout.mending import Mender
from rowsift.sources import limits
from rowsift.sources.delimited.dialect import FORMULA_TEXT, Dialect, is_spaces
from rowsift.sources.delimited.marks import Marks, marks_in_whole_records
from rowsift.sources.scanning import cell_schema, count_of, literal, scan_cells
from rowsift.structs import replace

# Beyond this the pattern for a line is too large to be quick.
_WIDEST_PATTERN = 1000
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
    if dialect.padded:
        return _read_with_padding(data, dialect, layout)
    if not dialect.is_standard or 1 < layout.shortest < layout.width:
        return None
    if len(dialect.delimiter.encode()) > 1:
        return _read_with_stand_in(data, dialect, layout)
    marks = marks_in_whole_records(data, dialect)
    if marks is None or marks.size > limits.RECORD_BYTES or marks.line_count * layout.width > limits.BLOCK_CELLS:
        return None
    data = data[: marks.size]
    quoting = marks.checked_quoting()
    if quoting is None:
        return None
    try:
        frame = scan_cells(data, layout.width, dialect.delimiter, dialect.quote, quoting.has_empty_cell).collect()
    except pl.exceptions.PolarsError:
        return None
    lines = _record_lines(marks, frame.height, layout)
    returns = marks.returns_at_record_ends(frame.height)
    if lines is None or returns is None or _hides_short_record(frame, marks, returns + quoting.size, layout):
        return None
    return RegularRun(frame.with_columns(line=lines), marks.size, marks.line_count)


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


def _read_with_padding(data: bytes, dialect: Dialect, layout: Layout) -> RegularRun | None:
    """With no quote to protect any, all the padding at the start of a cell can be taken off afterwards."""
    has_quotes = bool(dialect.quote) and dialect.quote.encode() in data
    may_be_padded_comment = layout.shortest < layout.width
    if has_quotes or may_be_padded_comment or is_spaces(dialect.delimiter):
        return None
    run = read_if_all_regular(data, replace(dialect, padded=False), layout)
    if run is None:
        return None
    unpadded = pl.col(pl.String).str.strip_chars_start(dialect.padding).replace("", None)
    return replace(run, frame=run.frame.with_columns(unpadded))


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


def _record_lines(marks: Marks, height: int, layout: Layout) -> pl.Series | None:
    """The line on which each record starts, from 0. None if Polars found other records, or if one is doubtful."""
    if height == marks.line_count:
        return pl.int_range(height, eager=True)
    last_lines = marks.last_lines()
    if height != len(last_lines):
        return None
    first_lines = last_lines.shift(fill_value=-1) + 1
    return None if _may_swallow_records(marks, first_lines, last_lines, layout) else first_lines


def _hides_short_record(frame: pl.DataFrame, marks: Marks, dropped_bytes: int, layout: Layout) -> bool:
    """Whether Polars padded a line that should not be. `dropped_bytes` counts the quotes and returns in no cell."""
    if layout.shortest < layout.width:
        # Padded, a comment would pass for a record.
        return frame[:, 0].str.starts_with("#").any()
    if not marks.is_quote.any():
        return marks.is_delimiter.sum() != frame.height * (layout.width - 1)
    in_cells: int = sum(frame.select(pl.all().str.len_bytes().sum()).row(0))
    return in_cells + frame.height * layout.width + dropped_bytes != marks.size


def _may_swallow_records(marks: Marks, first_lines: pl.Series, last_lines: pl.Series, layout: Layout) -> bool:
    """Whether all the lines of some multi-line record have delimiters enough to be records themselves.

    With a running count of the lines that have too few, such a record is one across which the count does not rise.
    """
    if layout.width == 1:
        return False
    has_several_lines = first_lines < last_lines
    too_few_so_far = (marks.delimiters_by_line() < layout.width - 1).cum_sum()
    before = too_few_so_far.shift(fill_value=0)[first_lines.filter(has_several_lines)]
    after = too_few_so_far[last_lines.filter(has_several_lines)]
    return (before == after).any()
