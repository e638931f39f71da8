"""Where a table starts among the first rows of a file or sheet, and which rows are its header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from statistics import median_high

from rowsift.reading.cells import cell_at, filled, is_value, look, value_columns

_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT = re.compile(r"[(\[].*[)\]]")
# How many rows under a header are enough to tell what its columns hold.
_BODY_ROWS = 40
_MOST_HEADER_ROWS = 4


@dataclass(frozen=True)
class Row:
    line: int
    cells: Sequence[str]

    @cached_property
    def texts(self) -> list[str]:
        return filled(self.cells)

    @property
    def size(self) -> int:
        return len(self.texts)

    @cached_property
    def is_labels(self) -> bool:
        return self.size > 0 and not any(map(is_value, self.texts))


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if row.size > 1) or Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: widths[width], default=0)


def find_header(rows: Sequence[Row]) -> range:
    """The positions of the header's rows. With no header, an empty range at the first record."""
    start = _first_full_row(rows, _main_section(rows))
    start = next(index for index, row in enumerate(rows) if row.texts == rows[start].texts)
    if _reads_as_data(rows, start):
        return _header_above_data(rows, start)
    stop = start + 1
    while stop - start < _MOST_HEADER_ROWS and _continues_header(rows, stop):
        stop += 1
    while stop - start < _MOST_HEADER_ROWS and start and _groups_columns(rows[start - 1], rows[start]):
        start -= 1
    return range(start, stop)


def header_labels(header: Sequence[Row]) -> list[str]:
    """One label per column. A label in an upper row covers the blanks to its right, as a merged cell does."""
    parts: list[list[str]] = [[] for _ in range(max((len(row.cells) for row in header), default=0))]
    group_starts: set[int] = set()
    for depth, row in enumerate(header):
        label = ""
        for index, column in enumerate(parts):
            own = cell_at(row.cells, index)
            covers = index not in group_starts and all(
                any(cell_at(lower.cells, at) for lower in header[depth + 1 :]) for at in (index - 1, index)
            )
            label = own or (label if covers else "")
            if own:
                group_starts.add(index)
            if label and label not in column[-1:]:
                column.append(label)
    return [" ".join(column) for column in parts]


def _body(rows: Sequence[Row], start: int) -> list[Sequence[str]]:
    """The records from `start` on, stopping at a blank row once there are a few."""
    body: list[Sequence[str]] = []
    for row in rows[start : start + _BODY_ROWS]:
        if not row.size and len(body) > 1:
            break
        if (
            row.size > 1
            or (row.size and is_value(row.texts[0]))
            or len(row.cells) == usual_width(rows[start:][:5]) == 1
        ):
            body.append(row.cells)
    return body


def _votes(rows: Sequence[Row], index: int) -> tuple[int, int]:
    """How many cells of a row say that it is a header, and how many that it is a record like those below."""
    cells, body = rows[index].cells, _body(rows, index + 1)
    columns = {at: kind for at, kind in value_columns(body).items() if look(cell_at(cells, at)) != "empty"}
    numbers = [cells[at].strip() for at in sorted(columns) if look(cells[at]) == "number"]
    steps = {int(b) - int(a) for a, b in pairwise(numbers)} if all(map(str.isdecimal, numbers)) else {0}
    counts_up = steps == {1} and len(numbers) > 2 and (numbers[0] == "0" or not is_value(cells[0]))
    in_order = bool(steps) and (steps <= set(range(1, 11)) or steps <= set(range(-10, 0)))
    header = 0
    for at, kind in columns.items():
        below = [cell_at(other, at) for other in body]
        is_year = _YEAR.fullmatch(cells[at].strip()) and (
            not all(map(_YEAR.fullmatch, below)) if in_order else not any(len(b) == 4 and b.isdecimal() for b in below)
        )
        header += look(cells[at]) != kind or bool(is_year) or counts_up
    return header, len(columns) - header


def _heads_values(rows: Sequence[Row], index: int) -> bool:
    header, data = _votes(rows, index)
    return header > data


def _reads_as_data(rows: Sequence[Row], index: int) -> bool:
    header, data = _votes(rows, index)
    if not header and not data and not _body(rows, index + 1):
        return 2 * sum(is_value(text) and not _YEAR.fullmatch(text) for text in rows[index].texts) >= rows[index].size
    return data > header


def _main_section(rows: Sequence[Row]) -> range:
    """Of the runs of rows between blank ones: the first that is a table in itself, or else the largest."""
    runs = [list(run) for has_cells, run in groupby(range(len(rows)), lambda at: rows[at].size > 0) if has_cells]
    sections = [range(run[0], run[-1] + 1) for run in runs]
    # The fullest row is left out of the count, so that one stray line is never a table.
    sizes = {section: sorted(rows[at].size for at in section if rows[at].size > 1)[:-1] for section in sections}
    largest = max(sections, key=lambda section: sum(size**2 for size in sizes[section]))
    if not sizes[largest]:
        return range(len(rows))
    widest = _usual_size(rows, largest)
    for section in sections[: sections.index(largest)]:
        size = _usual_size(rows, section)
        full = [at for at in section if rows[at].size >= size > 1]
        if len(full) < 2 or any(rows[at].texts[0].endswith(":") for at in full):
            continue
        if _heads_values(rows[: section.stop], full[0]):
            if size >= widest or len(full) > (3 if size > 2 else max(3, len(largest) // 4)):
                return section
        elif size >= max(widest, 3):
            return section
    return largest


def _usual_size(rows: Sequence[Row], section: range) -> int:
    return median_high([rows[at].size for at in section if rows[at].size > 1] or [1])


def _first_full_row(rows: Sequence[Row], section: range) -> int:
    """The first row that is no title, comment or line of metadata."""
    size, width = _usual_size(rows, section), usual_width(rows[section.start : section.stop])

    def is_full(row: Row) -> bool:
        is_comment = row.size and row.texts[0].startswith("#") and len(row.cells) != width
        return 2 * row.size > size and not is_comment

    full = [at for at in range(section.stop) if is_full(rows[at])] or [section.start]
    first = next((at for at in full if at in section), full[0])
    # A blank row may also lie between the header and its records, or among the records.
    earlier = [at for at in full if at < first and (len(rows[at].cells) == width or rows[at].size >= size)]
    start = first if not earlier or _heads_values(rows, first) else earlier[0]
    fullest, records = rows[start].size, 0
    for at in [at for at in full if at > start][:_BODY_ROWS]:
        row, above = rows[at], rows[start]
        is_remark = above.texts[0].startswith("# ") or above.texts[0].endswith(":")
        if row.size > fullest or (row.size == fullest and (is_remark or not above.is_labels) and not records):
            misfits = len(above.cells) < len(row.cells) == width and above.size < size - 1
            stands_apart = row.size > fullest and (is_remark or misfits or not rows[at - 1].size)
            outranks = above.size < size or is_remark or not above.is_labels or not rows[at - 1].size
            if (row.is_labels and stands_apart) or (outranks and _is_plain_header(rows, at)):
                start = at
        fullest = max(fullest, row.size)
        records += at != start and row.size >= size and not row.texts[0].endswith(":")
        if records > 1:
            break
    return start


def _is_plain_header(rows: Sequence[Row], index: int) -> bool:
    header, data = _votes(rows, index)
    return header > 0 and not data


def _header_above_data(rows: Sequence[Row], start: int) -> range:
    """The first full row is a record. Sparse records, or a header with many blanks, may still be above it."""
    width = len(rows[start].cells)
    while start and len(rows[start - 1].cells) == width:
        above = rows[start - 1]
        header, data = _votes(rows, start - 1)
        if header > data and not above.texts[0].endswith(":") and filled(above.cells[1:]):
            return range(start - 1, start)
        if header or not data or above.texts[0].endswith(":"):
            break
        start -= 1
    above_labels = start and rows[start - 1].is_labels and rows[start - 1].size > 1
    return range(start - 1, start) if above_labels and _is_plain_header(rows, start - 1) else range(start, start)


def _has_gaps(row: Row, other: Row) -> bool:
    """Whether a row fails to name the columns by itself."""
    unnamed = any(cell.strip() and not cell_at(row.cells, at) for at, cell in enumerate(other.cells))
    return unnamed or len(set(row.texts)) < row.size


def _continues_header(rows: Sequence[Row], index: int) -> bool:
    """Subheadings or units. It takes more than words where numbers belong, which a bad first record also has."""
    if index >= len(rows) - 1 or not rows[index].size or len(rows[index].cells) != len(rows[index - 1].cells):
        return False
    row, upper = rows[index], rows[index - 1]
    header, data = _votes(rows, index)
    if data or not header or row.texts == upper.texts or not filled(row.cells[1:]):
        return False
    if all(map(_UNIT.fullmatch, row.texts)):
        return True
    body = _body(rows, index + 1)
    recurs = any(cell.strip() and cell == cell_at(other, at) for other in body for at, cell in enumerate(row.cells))
    return not recurs and header > 1 and (header > 2 or not row.cells[0].strip() or _has_gaps(upper, row))


def _groups_columns(upper: Row, row: Row) -> bool:
    """Whether the row above a header names groups of its columns, rather than the whole table."""
    first = next(at for at, cell in enumerate(row.cells) if cell.strip())
    if not filled(upper.cells[first + 1 :]) or any(text.endswith(":") or text[0] == "#" for text in upper.texts):
        return False
    if abs(len(upper.cells) - len(row.cells)) > 1 and upper.cells[0].strip():
        return False
    return _has_gaps(row, upper) or (upper.size > 1 and not cell_at(upper.cells, first))
