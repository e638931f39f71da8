"""Tables whose cells are parted by spaces. The titles above them split into words too, and look like records."""

import re
from collections.abc import Sequence
from itertools import filterfalse

from rowsift.layout.cells import is_value
from rowsift.layout.rows import Row, usual_width

# Fewer rows of figures under some prose do not show that there is a table.
_FEWEST_RECORDS = 3
# The header may have units, a drawn line or a blank one below it.
_HEADER_LINES = 3
_FRACTION = re.compile(r"[-+]?[0-9]*\.[0-9]+(?:[eE][-+]?[0-9]+)?")


def with_titles_whole(rows: list[Row]) -> list[Row]:
    """The rows with each line above the table as one cell, and with no `#` before a header written as a comment.

    They come back as they are where they do not show which lines are above the table.
    """
    start = _start_of_table(rows)
    if start is None:
        return rows
    table = list(rows[start:])
    if _is_comment(table[0]):
        table[0] = Row(table[0].line, table[0].cells[1:])
    return [*(Row(row.line, [" ".join(row.cells)]) for row in rows[:start]), *table]


def _start_of_table(rows: Sequence[Row]) -> int | None:
    width = usual_width(list(filter(_has_value, rows)))
    records = [number for number, row in enumerate(rows) if len(row.cells) == width and _has_figures(row)]
    if len(records) < _FEWEST_RECORDS:
        return None
    start = _start_of_header(rows, records[0], width)
    titles = [row for row in filterfalse(_is_comment, rows[:start]) if row.size]
    # One line over rows such as `41 79 123 45` is likelier the name of a single column than a title.
    may_be_one_column = bool(titles) and start == records[0] and not _are_measurements(rows[start:])
    return None if may_be_one_column or _may_be_records(titles, width) else start


def _start_of_header(rows: Sequence[Row], first_record: int, width: int) -> int:
    """The position of the header's first row, or that of the first record if there is no header."""
    start = first_record
    for number in reversed(range(max(0, first_record - _HEADER_LINES), first_record)):
        count = len(rows[number].cells)
        if _is_comment(rows[number]):
            names_the_columns = count == width + 1 and start == first_record
            return number if names_the_columns else start
        # R writes a header that is one name short.
        if count == width or (number == 0 and count == width - 1):
            start = number
    return start


def _may_be_records(titles: Sequence[Row], width: int) -> bool:
    are_mostly_full = 2 * sum(len(row.cells) == width for row in titles) > len(titles)
    return are_mostly_full or any(row.size > max(2, width // 2) and _has_figures(row) for row in titles)


def _are_measurements(rows: Sequence[Row]) -> bool:
    """Whether some row has several cells with a decimal point, as no phone or account number does."""
    return any(sum(_FRACTION.fullmatch(cell) is not None for cell in row.cells) > 1 for row in rows)


def _is_comment(row: Row) -> bool:
    """Whether its first word is just hashes, or is like `#Fields:`."""
    if not row.size or not row.texts[0].startswith("#"):
        return False
    return row.texts[0].endswith(":") or not row.texts[0].strip("#")


def _has_value(row: Row) -> bool:
    return not _is_comment(row) and any(map(is_value, row.cells))


def _has_figures(row: Row) -> bool:
    return not _is_comment(row) and 2 * sum(map(is_value, row.cells)) >= row.size
