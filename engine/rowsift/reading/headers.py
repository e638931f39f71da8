"""Where a table starts among the first rows of a file or sheet, and which rows are its header.

The main evidence is a word at the top of a column of numbers or dates.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from rowsift.reading.cells import cell_at, filled, is_rule, is_value, look, reach, value_columns

_YEAR = re.compile(r"(?:19|20)\d\d")
_SIGN = re.compile(r"[%$€£]")
_UNIT = re.compile(r"[(\[].*[)\]]")
# Meant for programs, as in the rows that survey tools and humanitarian data put under their names.
_TAG = re.compile(r'#[a-z].*|\{".*\}')
_ADDRESS = re.compile(r"\S+@\S+\.\w+|https?://\S+")
# How many rows under a header are enough to tell what its columns hold.
_BODY_ROWS = 40
_CODE_ROWS = 5
_MOST_METADATA_ROWS = 100
_MOST_HEADER_ROWS = 4


@dataclass(frozen=True)
class Row:
    line: int
    cells: Sequence[str]

    @cached_property
    def texts(self) -> list[str]:
        return filled(self.cells)

    @cached_property
    def size(self) -> int:
        return len(self.texts)

    @cached_property
    def is_labels(self) -> bool:
        return self.size > 0 and not any(is_value(text) and not _YEAR.fullmatch(text) for text in self.texts)

    @cached_property
    def is_remark(self) -> bool:
        """A comment, or a line of metadata such as `Account:,123`."""
        first = self.texts[0]
        return first.startswith(("# ", "##")) or (first.endswith(":") and not all(t.endswith(":") for t in self.texts))

    @cached_property
    def is_rule(self) -> bool:
        return is_rule(self.cells)

    @property
    def is_tags(self) -> bool:
        return self.size > 1 and all(map(_TAG.fullmatch, self.texts))


class _Votes(NamedTuple):
    """How many cells of a row say that it is a header, and how many that it is a record like those below."""

    header: int
    data: int

    @property
    def is_header(self) -> bool:
        return self.header > 2 * self.data


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if row.size > 1) or Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: widths[width], default=0)


def find_header(rows: Sequence[Row]) -> range:
    """The positions of the header's rows. With no header, an empty range at the first record."""
    start = _table_start(rows)
    if _is_record(rows, start):
        return _header_above(rows, start)
    if _describes_records(rows, start):
        return range(start + 1, start + 1)
    stop = start + 1
    while stop - start < _MOST_HEADER_ROWS and _continues_header(rows, stop):
        stop += 1
    while stop - start < _MOST_HEADER_ROWS and start and _groups_columns(rows[start - 1], rows[start]):
        start -= 1
    return range(start, max(stop, _end_of_attributes(rows, start)))


def has_attributes(header: Sequence[Row]) -> bool:
    """Whether the rows under the first say more about each column than belongs in its name."""
    return len(header) > _MOST_HEADER_ROWS


def header_labels(header: Sequence[Row]) -> list[str]:
    """One label per column. A label in an upper row covers the blanks to its right, as a merged cell does."""
    header = [row for row in header if not (row.is_rule or row.is_tags)] or header
    parts: list[list[str]] = [[] for _ in range(max((len(row.cells) for row in header), default=0))]
    group_starts: set[int] = set()
    for depth, row in enumerate(header):
        label, lower = "", header[depth + 1 :]
        for index, column in enumerate(parts):
            if own := cell_at(row.cells, index):
                label = own
                group_starts.add(index)
            elif index in group_starts or not all(
                any(cell_at(r.cells, at) for r in lower) for at in (index - 1, index)
            ):
                label = ""
            if label and _letters(label) not in map(_letters, column[-1:]):
                column.append(label)
    return [" ".join(column) for column in parts]


def _letters(label: str) -> str:
    return re.sub(r"[\s_]", "", label).casefold()


def _body(rows: Sequence[Row], start: int, most: int = _BODY_ROWS) -> list[Row]:
    """The records from `start` on, up to a blank row that labels follow."""
    body: list[Row] = []
    for above, row in pairwise(rows[start - 1 : start + most]):
        if body and not above.size and row.is_labels:
            break
        if row.size > 1 or (row.size and (is_value(row.texts[0]) or len(rows[start - 1].cells) == 1)):
            body.append(row)
    return body


def _votes(rows: Sequence[Row], index: int) -> _Votes:
    cells, body = rows[index].cells, _body(rows, index + 1)
    records = [row.cells for row in body if not row.is_labels] or [row.cells for row in body]
    columns = {at: kind for at, kind in value_columns(records).items() if look(cell_at(cells, at)) != "empty"}
    numbers = [cells[at].strip() for at in sorted(columns) if look(cells[at]) == "number"]
    steps = {int(b) - int(a) for a, b in pairwise(numbers)} if all(map(str.isdecimal, numbers)) else set()
    in_order = bool(steps) and (steps <= set(range(1, 11)) or steps <= set(range(-10, 0)))
    counts_up = steps == {1} and len(numbers) > (2 if numbers[0] == "0" else 5)
    header = 0
    for at, kind in columns.items():
        below = [cell_at(record, at) for record in records]
        could_be_below = all(map(_YEAR.fullmatch, below)) if in_order else any(re.fullmatch(r"\d{4}", b) for b in below)
        is_year = _YEAR.fullmatch(cells[at].strip()) is not None and not could_be_below
        is_band = len(numbers) > 2 and _SIGN.search(cells[at]) is not None and not _SIGN.search("".join(below))
        header += look(cells[at]) != kind or is_year or counts_up or is_band
    if header and _is_scale(numbers):
        header = len(columns)
    codes = sum(at not in columns and _is_code_like(cell, at, records[:_CODE_ROWS]) for at, cell in enumerate(cells))
    return _Votes(header, len(columns) - header + codes)


def _is_scale(numbers: Sequence[str]) -> bool:
    """Even steps, as of ages or wavelengths that name the columns."""
    if len(numbers) < 4 or not all(re.fullmatch(r"\d+(?:\.\d+)?", number) for number in numbers):
        return False
    steps = {b - a for a, b in pairwise(map(Decimal, numbers))}
    return len(steps) == 1 and steps != {0}


def _is_record(rows: Sequence[Row], index: int) -> bool:
    if not _body(rows, index + 1):
        values = [text for text in rows[index].texts if is_value(text) and not _YEAR.fullmatch(text)]
        return 2 * len(values) >= rows[index].size or not all(map(str.isdecimal, values))
    votes = _votes(rows, index)
    return votes.data > votes.header if any(votes) else _category_votes(rows, index).data > 1


def _category_votes(rows: Sequence[Row], index: int) -> _Votes:
    """For tables of text. Where a column repeats a few words, a record has one of them and a header does not."""
    body = [row for row in _body(rows, index + 1) if row.texts != rows[index].texts]
    header = data = 0
    for at, cell in enumerate(rows[index].cells):
        counts = Counter(filled(cell_at(row.cells, at) for row in body))
        data += counts[cell.strip()] >= max(2, len(body) / 4)
        header += bool(cell.strip()) and cell.strip() not in counts and 0 < 2 * len(counts) <= counts.total()
    return _Votes(header, data)


def _is_code_like(cell: str, position: int, records: Sequence[Sequence[str]]) -> bool:
    """Whether it is an address, or a code such as `E06000001`, like most of those below it."""
    shape = _shape(cell.strip())
    return bool(shape) and 4 * sum(_shape(cell_at(cells, position)) == shape for cells in records) > 3 * len(records)


def _shape(text: str) -> str:
    if _ADDRESS.fullmatch(text):
        return "address"
    return re.sub(r"[A-Z]", "A", re.sub(r"\d", "9", text)) if re.fullmatch(r"[A-Z/-]*\d{3}[\dA-Z/-]*", text) else ""


def _describes_records(rows: Sequence[Row], index: int) -> bool:
    """A line such as an account's name and balance. It has values, in more cells than any record below."""
    row, body = rows[index], _body(rows, index + 1)
    widths = {len(record.cells) for record in body}
    is_wider = len(widths) == 1 and reach(row.cells) > max(widths)
    return is_wider and not row.is_labels and is_value(row.texts[-1]) and _votes(rows, index).header < 2


def _end_of_attributes(rows: Sequence[Row], start: int) -> int:
    """Time series can have rows such as `Unit,%` between their names and the first date. 0 if these have none."""
    stop = start + 1
    while stop < len(rows) and re.fullmatch(r"\D+", cell_at(rows[stop].cells, 0)):
        stop += 1
    records = [row.cells for row in rows[stop : stop + 3]]
    if not has_attributes(rows[start:stop]) or len(records) < 3:
        return 0
    is_dated = all(look(first := cell_at(cells, 0)) == "date" or _YEAR.fullmatch(first) for cells in records)
    numbers = [at for at, kind in value_columns(records).items() if at and kind == "number"]
    looks = Counter(look(cell_at(row.cells, at)) for row in rows[start + 1 : stop] for at in numbers)
    return stop if is_dated and looks["text"] > max(2, 2 * looks["number"]) else 0


def _table_start(rows: Sequence[Row]) -> int:
    """The first row of several cells, unless a later one shows all before it to be titles and metadata."""
    several = [at for at, row in enumerate(rows) if row.size > 1 and not row.is_rule]
    if not several:
        used = [at for at, row in enumerate(rows) if row.size]
        return next((at for at in used[:-1] if not rows[at].is_remark), used[0])
    start = several[0]
    for at in several[1:_MOST_METADATA_ROWS]:
        if rows[at].texts != rows[start].texts and _outranks(rows, at, start):
            start = at
    return start


def _outranks(rows: Sequence[Row], index: int, start: int) -> bool:
    row, above = rows[index], [row for row in rows[start:index] if row.size > 1 and not row.is_rule]
    if all(other.is_remark for other in above):
        is_header_too = len(above[-1].cells) == len(row.cells) and above[-1].is_labels and above[-1].size >= row.size
        return not is_header_too or (row.is_labels and _votes(rows, index).is_header)
    fullest = max((other.size for other in above if not other.is_remark), default=0)
    is_apart = not rows[index - 1].size
    may_start = row.size > fullest or (row.size == fullest and row.is_labels and (is_apart or len(above) == 1))
    if not may_start or not (body := _body(rows, index + 1)):
        return False
    is_header = _votes(rows, index).is_header
    # Keys and values also come in two columns, but with values of all kinds.
    is_mixed = fullest == 2 and len({look(other.texts[1]) for other in above[1:]} - {"empty"}) > 1
    has_header = above[0].is_labels and not is_mixed and _votes(rows[:index], start).is_header
    is_far_longer = len(_body(rows, index + 1, len(rows))) > 4 * len(above)
    if row.size == fullest:
        # No wider, so only a title or a list of keys and values gives way.
        is_title = len(above) == 1 and (is_apart or not above[0].is_labels or len(above[0].cells) != len(row.cells))
        return is_header and (is_title or (is_apart and fullest == 2 and (is_far_longer or not has_header)))
    if len(above) > 2 and (has_header or fullest > 2):
        # A table in itself. It gives way to a far longer one, or to a bank's transactions under their summary.
        has_dates = ["date" in value_columns([r.cells for r in table]).values() for table in (above[1:], body)]
        return is_header and (is_far_longer or has_dates == [False, True])
    width = usual_width(body)
    if width == len(above[0].cells) < row.size:
        return False
    is_fuller = median_high(record.size for record in body) > fullest
    is_longer = width == len(row.cells) > max(len(other.cells) for other in above)
    is_twice = 2 * fullest <= row.size
    if not row.is_labels:
        return is_header or (is_fuller and not has_header and (is_twice or (is_longer and not above[0].is_labels)))
    is_wordy = width == len(row.cells) and not re.search(r"\d", "".join(row.texts))
    words = _category_votes(rows, index)
    heads_words = is_wordy and not words.data and (is_twice or (is_fuller and words.header > 1 and not has_header))
    return is_header or (is_fuller and (is_apart or is_longer)) or heads_words


def _header_above(rows: Sequence[Row], start: int) -> range:
    """The row at `start` is a record. Sparse records, or a header with many blanks, may still be above it."""
    while start and rows[start - 1].size and not rows[start - 1].is_remark:
        above, votes = rows[start - 1], _votes(rows, start - 1)
        is_aligned = len(above.cells) == len(rows[start].cells)
        if is_aligned and filled(above.cells[1:]) and above.is_labels and votes.header >= votes.data:
            return range(start - 1, start)
        if votes.header or not (votes.data and (is_aligned or is_value(above.texts[0]))):
            break
        start -= 1
    return range(start, start)


def _has_gaps(row: Row, other: Row) -> bool:
    """Whether a row fails to name the columns by itself."""
    unnamed = any(cell.strip() and not cell_at(row.cells, at) for at, cell in enumerate(other.cells))
    return unnamed or len(set(row.texts)) < row.size


def _continues_header(rows: Sequence[Row], index: int) -> bool:
    """Subheadings or units. It takes more than words where numbers belong, which a bad first record also has."""
    if index >= len(rows) or len(rows[index].cells) != len(rows[index - 1].cells):
        return False
    row, upper = rows[index], rows[index - 1]
    if row.is_rule:
        return True
    if not row.is_labels or row.texts == upper.texts or not filled(row.cells[1:]):
        return False
    votes, body = _votes(rows, index), _body(rows, index + 1)
    if votes.data or not body:
        return False
    if votes.header and (row.is_tags or all(map(_UNIT.fullmatch, row.texts))):
        return True
    recurs = any(
        cell.strip() and cell == cell_at(other.cells, at) for other in body for at, cell in enumerate(row.cells)
    )
    first = next(at for at, cell in enumerate(upper.cells) if cell.strip())
    if not cell_at(row.cells, first) and all(cell_at(record.cells, first) for record in body):
        # It lacks what every record starts with.
        is_over_values = votes.header == sum(look(text) != "empty" for text in row.texts) > 0
        is_as_full = row.size >= median_high(record.size for record in body) - 1 >= upper.size
        if (is_over_values and not recurs) or (_has_gaps(upper, row) and (votes.header or (is_as_full and not recurs))):
            return True
    is_units = votes.header == row.size > 2 or not row.cells[0].strip()
    return not recurs and votes.header > 1 and (is_units or _has_gaps(upper, row) or _spells_out(row, upper))


def _spells_out(row: Row, upper: Row) -> bool:
    """Whether a row gives the long forms of the names above it, as `Area name` under `NAME`."""
    pairs = zip(map(_letters, upper.cells), map(_letters, row.cells), strict=True)
    return any(len(name) > 3 and name in label for name, label in pairs)


def _groups_columns(upper: Row, row: Row) -> bool:
    """Whether the row above a header names groups of its columns, rather than the whole table."""
    first = next(at for at, cell in enumerate(row.cells) if cell.strip())
    if not filled(upper.cells[first + 1 :]) or upper.is_remark or upper.is_rule:
        return False
    if cell_at(upper.cells, first) and (abs(len(upper.cells) - len(row.cells)) > 1 or not upper.is_labels):
        return False
    return _has_gaps(row, upper) or (upper.size > 1 and not cell_at(upper.cells, first))
