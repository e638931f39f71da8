"""How a header's names line up with the cells of its records, where their numbers differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rowsift.layout.cells import VALUE_KINDS, Kind, cell_at, filled, is_value, reach
from rowsift.layout.columns import Records
from rowsift.layout.features import ExpectedColumns
from rowsift.layout.rows import Row, usual_width
from rowsift.values.vocabulary import COLUMN_NAME, ROW_NUMBER_NAME

_SPLIT_NUMBER = re.compile(r"-?\d+,\d{1,3}")
_SPLIT_THOUSANDS = re.compile(r"-?\d{1,3},\d{3}(\.\d+)?")


@dataclass
class Alignment:
    """A label for each cell of a record."""

    labels: list[str]
    width: int
    spills: bool = False
    """Whether cells past the last column are more of its text."""
    notes: list[str] = field(default_factory=list)


def align(labels: list[str], rows: Sequence[Row], expected: ExpectedColumns) -> Alignment:
    """Lines the labels up with these records. A record that is wider than the result is too long."""
    usual = usual_width(rows)
    if not labels:
        return Alignment([], usual)
    if not rows:
        return Alignment(labels, len(labels))
    names = filled(labels)
    if len(names) == usual < reach(labels) and not any(row.width == len(labels) for row in rows):
        return Alignment(names, usual, notes=["Left out the header's empty names, which no record has a cell for."])
    if usual <= len(labels):
        has_closing_delimiter = usual >= reach(labels) and not any(row.width == len(labels) for row in rows)
        width = usual if has_closing_delimiter else len(labels)
        return Alignment(labels, width, _spills(labels, rows))
    return _align_wider_records(labels, rows, expected)


def _align_wider_records(labels: list[str], rows: Sequence[Row], expected: ExpectedColumns) -> Alignment:
    usual = usual_width(rows)
    wider = [row for row in rows if row.width == usual]
    if 2 * sum(row.reach <= len(labels) for row in wider) > len(wider):
        ends_in_delimiter = 3 * len(wider) >= 2 * len(rows)
        return Alignment(labels, usual if ends_in_delimiter else len(labels))
    if len(wider) < 0.9 * len(rows):
        return Alignment(labels, len(labels), _spills(labels, rows))

    if _starts_with_row_names(labels, wider):
        return Alignment(["", *labels], usual, notes=["The header is one name short. The first column has none."])
    # Under a profile, a cell that was not there before could be anywhere in the record.
    is_expected = not expected or any(f"column_{usual}" in headers for headers in expected)
    if is_expected and len(wider) >= 3 and not _has_split_numbers(wider):
        return Alignment(labels, usual, notes=["The records have more cells than the header has names."])
    return Alignment(labels, len(labels))


def _starts_with_row_names(labels: list[str], rows: Sequence[Row]) -> bool:
    """Whether each record starts with a number or name of its own that the header lacks, as R writes tables."""
    firsts = [row.at(0) for row in rows]
    if rows[0].width != len(labels) + 1 or len(set(firsts)) < len(firsts) or ROW_NUMBER_NAME.search(labels[0]):
        return False
    if firsts == [str(number) for number in range(1, len(rows) + 1)]:
        return True
    if _has_split_numbers(rows) or len(rows) < 2:
        return False
    if all(map(str.isdecimal, firsts)):
        return not COLUMN_NAME.fullmatch(labels[0]) or not is_value(rows[0].at(1))
    records = Records(rows)
    is_names_beside_figures = records.kind_at(0) is Kind.TEXT and records.kind_at(len(labels)) is Kind.NUMBER
    return is_names_beside_figures and not COLUMN_NAME.fullmatch(labels[0])


def _has_split_numbers(rows: Sequence[Row]) -> bool:
    """Whether two neighbouring cells of every row could be one number with an unquoted comma."""
    has_points = any("." in number for row in rows for number in row.numbers)
    pattern = _SPLIT_THOUSANDS if has_points else _SPLIT_NUMBER
    return any(
        all(pattern.fullmatch(f"{row.cells[position]},{row.cells[position + 1]}") for row in rows)
        for position in range(rows[0].width - 1)
    )


def _spills(labels: list[str], rows: Sequence[Row]) -> bool:
    """Whether the last column is text with unquoted delimiters, and no earlier column can be what was split."""
    last = len(labels) - 1
    longer = [row for row in rows if row.reach > len(labels)]
    records = Records(rows)
    if len(longer) < 2 or not last or not labels[last]:
        return False
    if records.kind_at(last) is not Kind.TEXT or not all(lines_up(row, records, last) for row in longer):
        return False
    is_pinned = records.kind_at(last - 1) in VALUE_KINDS or records.columns[last - 1].is_categories
    is_the_habit = len(longer) >= 0.9 * len(rows) and bool(records.positions_of(*VALUE_KINDS))
    return is_pinned or is_the_habit


def lines_up(row: Row, records: Records, count: int) -> bool:
    """Whether none of the row's first `count` cells is of the wrong kind for its column."""
    return not records.compare(Row(row.line, row.cells[:count])).unlike


def used_positions(labels: list[str], rows: Sequence[Row], width: int) -> range:
    """From the first column in use to the last, which leaves out empty margins."""
    all_cells = [labels, *(row.cells for row in rows)]
    used = [position for position in range(width) if any(cell_at(cells, position) for cells in all_cells)]
    return range(used[0], used[-1] + 1) if used else range(width)


def leaves_off_empty_cells(rows: Sequence[Row], needed: int) -> bool:
    """Whether short records are this exporter's habit: many are short and none ends in an empty cell, or all alike."""
    widths = [row.width for row in rows if row.size > 1]
    short = sum(width < needed for width in widths)
    are_many = len(rows) > 2 and short >= max(2, len(rows) / 4)
    are_all_alike = len(widths) > 2 and needed / 2 < min(widths) == max(widths) < needed
    return are_all_alike or (are_many and all(row.cells[-1] for row in rows))
