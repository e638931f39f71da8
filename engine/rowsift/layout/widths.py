"""How a header's names line up with the cells of its records, where their numbers differ."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Protocol

from msgspec import Struct, field

from rowsift.layout.cells import VALUE_KINDS, CellShape, cell_at, distinct_names, filled, is_value, reach
from rowsift.layout.columns import Records
from rowsift.layout.features import NEIGHBOURS, ExpectedColumns
from rowsift.layout.rows import JUDGED_COLUMNS, Row, usual_width
from rowsift.layout.tables import DESCRIBED_RECORDS, TableCandidate
from rowsift.structs import replace
from rowsift.values.hints import hints
from rowsift.values.vocabulary import COLUMN_NAME, ROW_NUMBER_NAME

_KINDS_BY_HINT = {
    "money": CellShape.NUMBER,
    "count": CellShape.NUMBER,
    "measure": CellShape.NUMBER,
    "date": CellShape.DATE,
    "moment": CellShape.DATE,
}
_SPLIT_NUMBER = re.compile(r"-?\d+,\d{1,3}")
_SPLIT_THOUSANDS = re.compile(r"-?\d{1,3},\d{3}(\.\d+)?")
# So many rows of one width in a row are no chance, if the widths otherwise vary.
_LONG_RUN = 10
_SLIPPED = "The header is one name short. Columns whose names could not be placed have none."
_PADDED = "Many rows are short, and are read as ending in empty cells. Set pad_short_rows to change that."


class WidthOptions(Protocol):
    """The read options that bear on the widths of records. None means: detect it."""

    @property
    def delimiter(self) -> str | None: ...
    @property
    def pad_short_rows(self) -> bool | None: ...
    @property
    def join_extra_cells(self) -> bool | None: ...
    @property
    def expected_columns(self) -> ExpectedColumns: ...


class Shape(Struct, frozen=True):
    """A table's columns, and how many cells its records may have. `Layout` explains the fields that it takes over."""

    names: tuple[str, ...]
    positions: tuple[int, ...]
    width: int
    shortest: int
    spills: bool
    is_strict: bool
    records: Records
    is_padded_by_guess: bool
    notes: list[str]


class _Alignment(Struct):
    """A label for each cell of a record."""

    labels: list[str]
    width: int
    spills: bool = False
    is_strict: bool = False
    notes: list[str] = field(default_factory=list)


def shape_of(table: TableCandidate, options: WidthOptions) -> Shape:
    """The shape of the table. Under a profile, which expects columns, neither padding nor spilling is guessed."""
    expected = options.expected_columns
    pad_short_rows = options.pad_short_rows
    alignment = _align(table.labels, table.rows, options)
    width = alignment.width
    fitting = [row for row in table.rows if row.reach <= width or alignment.spills]
    positions = _used_positions(alignment.labels, fitting, width)
    needed = positions[-1] + 1
    guesses_padding = pad_short_rows is None and not expected and _leaves_off_empty_cells(fitting, needed)
    return Shape(
        names=distinct_names({place - positions[0]: cell_at(alignment.labels, place) for place in positions}),
        positions=tuple(positions),
        width=width,
        shortest=1 if guesses_padding or pad_short_rows else _shortest(fitting, needed, width),
        spills=alignment.spills,
        is_strict=alignment.is_strict or pad_short_rows is False,
        records=Records([replace(row, cells=row.cells[:width]) for row in fitting[:DESCRIBED_RECORDS]]),
        is_padded_by_guess=guesses_padding,
        notes=[*alignment.notes, _PADDED] if guesses_padding else alignment.notes,
    )


def _shortest(rows: Sequence[Row], needed: int, width: int) -> int:
    """How few cells a complete record has. Some exporters end only some lines with a delimiter."""
    complete = [row.width for row in rows if row.reach == needed]
    usual = usual_width(rows)
    return min([width, *complete, usual if usual >= needed else width])


def _align(labels: list[str], rows: Sequence[Row], options: WidthOptions) -> _Alignment:
    """Lines the labels up with these records. A record that is wider than the result is too long."""
    usual = usual_width(rows)
    if not labels:
        return _Alignment([], usual)
    if not rows:
        return _Alignment(labels, len(labels))
    names = filled(labels)
    if len(names) == usual < reach(labels) and not any(row.width == len(labels) for row in rows):
        return _Alignment(names, usual, notes=["Left out the header's empty names, which no record has a cell for."])
    if usual <= len(labels):
        has_closing_delimiter = usual >= reach(labels) and not any(row.width == len(labels) for row in rows)
        width = usual if has_closing_delimiter else len(labels)
        return _Alignment(labels, width, _spills(labels, rows, options))
    return _align_wider_records(labels, rows, options)


def _align_wider_records(labels: list[str], rows: Sequence[Row], options: WidthOptions) -> _Alignment:
    expected = options.expected_columns
    usual = usual_width(rows)
    wider = [row for row in rows if row.width == usual]
    slip = _slip(labels, Records(wider[:NEIGHBOURS]))
    if slip is not None and not _starts_with_row_names(labels, wider):
        return _align_slipped_names(labels, slip, rows, expected)
    if 2 * sum(row.reach <= len(labels) for row in wider) > len(wider):
        ends_in_delimiter = 3 * len(wider) >= 2 * len(rows)
        return _Alignment(labels, usual if ends_in_delimiter else len(labels))
    if options.join_extra_cells or len(wider) < 0.9 * len(rows):
        return _Alignment(labels, len(labels), _spills(labels, rows, options))

    if _starts_with_row_names(labels, wider):
        return _Alignment(["", *labels], usual, notes=["The header is one name short. The first column has none."])
    if _has_unnamed_last_columns(wider, expected):
        return _Alignment(labels, usual, notes=["The records have more cells than the header has names."])
    return _Alignment(labels, len(labels))


def _align_slipped_names(labels: list[str], slip: range, rows: Sequence[Row], expected: ExpectedColumns) -> _Alignment:
    """Moves the names after the slip along by one. If the records may be at fault, they are all too long."""
    wider = [row for row in rows if row.width == len(labels) + 1]
    if expected or len(wider) < 0.9 * len(rows) or not _has_unnamed_last_columns(wider, expected):
        return _Alignment(labels, len(labels), is_strict=True)
    unnamed = [""] * (len(slip) + 1)
    return _Alignment([*labels[: slip.start], *unnamed, *labels[slip.stop :]], len(labels) + 1, notes=[_SLIPPED])


def _has_unnamed_last_columns(rows: Sequence[Row], expected: ExpectedColumns) -> bool:
    """Whether the extra cells of these equally wide rows are at their end, and no halves of split cells."""
    # Under a profile, a cell that was not there before could be anywhere in the record.
    is_expected = not expected or any(f"column_{rows[0].width}" in headers for headers in expected)
    return is_expected and len(rows) >= 3 and not _has_split_numbers(rows) and not _has_split_text(rows)


def _slip(labels: list[str], records: Records) -> range | None:
    """Where the header lacks a delimiter, if names such as `Price` or `Date` stand one column too early.

    The names before the range are in place, and those after it are one early. Those in it may be either.
    """
    in_place = []
    one_early = []
    for position, label in enumerate(labels[:JUDGED_COLUMNS]):
        is_here = _suits(label, records, position)
        is_next = _suits(label, records, position + 1)
        if is_here and not is_next:
            in_place.append(position)
        elif is_next and not is_here and records.kind_at(position) is not CellShape.MISSING:
            one_early.append(position)
    if not one_early or len(one_early) <= sum(position > one_early[0] for position in in_place):
        return None
    return range(max((position + 1 for position in in_place if position < one_early[0]), default=0), one_early[0])


def _suits(label: str, records: Records, position: int) -> bool:
    """Whether the column holds what the name hints at."""
    if "address" in hints(label):
        return any(column.holds_addresses for column in records.columns[position : position + 1])
    return any(records.kind_at(position) is _KINDS_BY_HINT.get(hint) for hint in hints(label))


def _has_split_text(rows: Sequence[Row]) -> bool:
    """Whether one cell of every row starts with a space and the others do not, as in `7,Lee, Ann,Rome`."""
    spaced = {tuple(cell.startswith(" ") for cell in row.cells) for row in rows}
    return all(sum(pattern) == 1 for pattern in spaced)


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
    is_names_beside_figures = records.kind_at(0) is CellShape.TEXT and records.kind_at(len(labels)) is CellShape.NUMBER
    return is_names_beside_figures and not COLUMN_NAME.fullmatch(labels[0])


def _has_split_numbers(rows: Sequence[Row]) -> bool:
    """Whether two neighbouring cells of every row could be one number with an unquoted comma."""
    has_points = any("." in number for row in rows for number in row.numbers)
    pattern = _SPLIT_THOUSANDS if has_points else _SPLIT_NUMBER
    return any(
        all(pattern.fullmatch(f"{row.cells[position]},{row.cells[position + 1]}") for row in rows)
        for position in range(rows[0].width - 1)
    )


def _spills(labels: list[str], rows: Sequence[Row], options: WidthOptions) -> bool:
    """Whether cells past the last column are to be read as more of its text."""
    delimiter = options.delimiter
    if not delimiter or options.pad_short_rows is False:
        return False
    # An exporter that quotes the delimiters in its last column would have quoted these too.
    if any(delimiter in row.at(len(labels) - 1) for row in rows):
        return False
    if options.join_extra_cells is not None:
        return options.join_extra_cells
    return not options.expected_columns and _seems_to_spill(labels, rows)


def _seems_to_spill(labels: list[str], rows: Sequence[Row]) -> bool:
    """Whether the last column is text with unquoted delimiters, and no earlier column can be what was split."""
    last = len(labels) - 1
    longer = [row for row in rows if row.reach > len(labels)]
    records = Records(rows)
    if len(longer) < 2 or not last or not labels[last] or _change_width_once(rows):
        return False
    if records.kind_at(last) is not CellShape.TEXT or not all(_lines_up(row, records, last) for row in longer):
        return False
    if records.kind_at(last - 1) in VALUE_KINDS:
        return True
    # Nothing pins the last column down, so it takes a habit, and no sign of a name such as `Lee, Ann` before it.
    has_split_text = any(cell.startswith(" ") for row in longer for cell in row.cells[: last + 1])
    return len(longer) >= 0.9 * len(rows) and bool(records.positions_of(*VALUE_KINDS)) and not has_split_text


def _change_width_once(rows: Sequence[Row]) -> bool:
    """Whether rows of one width are followed by rows of another, as by a further table that has no header."""
    runs = [len(list(run)) for _, run in groupby(row.width for row in rows)]
    return len(runs) == 2 and runs[0] >= _LONG_RUN


def _lines_up(row: Row, records: Records, count: int) -> bool:
    """Whether none of the row's first `count` cells is of the wrong kind for its column."""
    return not records.compare(Row(row.line, row.cells[:count])).unlike


def _used_positions(labels: list[str], rows: Sequence[Row], width: int) -> range:
    """From the first column in use to the last, which leaves out empty margins."""
    all_cells = [labels, *(row.cells for row in rows)]
    used = [position for position in range(width) if any(cell_at(cells, position) for cells in all_cells)]
    return range(used[0], used[-1] + 1) if used else range(width)


def _leaves_off_empty_cells(rows: Sequence[Row], needed: int) -> bool:
    """Whether short records are this exporter's habit: many are short and none ends in an empty cell, or all alike."""
    # Very short lines at the end are a trailer, such as a count of the records.
    while rows and 2 * rows[-1].width <= needed:
        rows = rows[:-1]
    if _change_width_once(rows):
        return False
    widths = [row.width for row in rows if row.size > 1]
    short = sum(width < needed for width in widths)
    are_many = len(rows) > 2 and short >= max(2, len(rows) / 4)
    are_all_alike = len(widths) > 2 and needed / 2 < min(widths) == max(widths) < needed
    return are_all_alike or (are_many and all(row.cells[-1] for row in rows))
