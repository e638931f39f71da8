"""Whether a row is a header or a record. The main evidence is a word at the top of a column of numbers or dates."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from rowsift.layout.cells import cell_at, filled, is_value, look, value_columns
from rowsift.layout.rows import YEAR, Row, body_from

_SIGN = re.compile(r"[%$€£]")
_ADDRESS = re.compile(r"\S+@\S+\.\w+|https?://\S+")
_CODE_ROWS = 5


class Votes(NamedTuple):
    """How many cells of a row say that it is a header, and how many that it is a record like those below."""

    header: int
    data: int

    @property
    def is_header(self) -> bool:
        return self.header > 2 * self.data


def is_record(rows: Sequence[Row], index: int) -> bool:
    if not body_from(rows, index + 1):
        values = [text for text in rows[index].texts if is_value(text) and not YEAR.fullmatch(text)]
        return 2 * len(values) >= rows[index].size or not all(map(str.isdecimal, values))
    votes = value_votes(rows, index)
    return votes.data > votes.header if any(votes) else category_votes(rows, index).data > 1


def value_votes(rows: Sequence[Row], index: int) -> Votes:
    cells, body = rows[index].cells, body_from(rows, index + 1)
    records = [row.cells for row in body if not row.is_labels] or [row.cells for row in body]
    columns = {at: kind for at, kind in value_columns(records).items() if look(cell_at(cells, at)) != "empty"}
    numbers = [cells[at].strip() for at in sorted(columns) if look(cells[at]) == "number"]
    steps = {int(b) - int(a) for a, b in pairwise(numbers)} if all(map(str.isdecimal, numbers)) else set()
    in_order = bool(steps) and (steps <= set(range(1, 11)) or steps <= set(range(-10, 0)))
    counts_up = steps == {1} and len(numbers) > (2 if numbers[0] == "0" else 5)
    if _numbers_columns(cells, records):
        return Votes(len(filled(cells)), 0)
    header = 0
    for at, kind in columns.items():
        below = [cell_at(record, at) for record in records]
        could_be_below = all(map(YEAR.fullmatch, below)) if in_order else any(re.fullmatch(r"\d{4}", b) for b in below)
        is_year = YEAR.fullmatch(cells[at].strip()) is not None and not could_be_below
        is_band = len(numbers) > 2 and _SIGN.search(cells[at]) is not None and not _SIGN.search("".join(below))
        header += look(cells[at]) != kind or is_year or counts_up or is_band
    if header and _is_scale(numbers):
        header = len(columns)
    codes = sum(at not in columns and _is_code_like(cell, at, records[:_CODE_ROWS]) for at, cell in enumerate(cells))
    return Votes(header, len(columns) - header + codes)


def category_votes(rows: Sequence[Row], index: int) -> Votes:
    """For tables of text. Where a column repeats a few words, a record has one of them and a header does not."""
    body = [row for row in body_from(rows, index + 1) if row.texts != rows[index].texts]
    header = data = 0
    for at, cell in enumerate(rows[index].cells):
        counts = Counter(filled(cell_at(row.cells, at) for row in body))
        data += counts[cell.strip()] >= max(2, len(body) / 4)
        header += bool(cell.strip()) and cell.strip() not in counts and 0 < 2 * len(counts) <= counts.total()
    return Votes(header, data)


def _numbers_columns(cells: Sequence[str], records: Sequence[Sequence[str]]) -> bool:
    """Whether it counts `1,2,3`, perhaps after a name, over columns that mostly hold nothing of the kind."""
    counters = {at: text for at, cell in enumerate(cells) if is_value(text := cell.strip())}
    if not records or not Row(0, list(counters.values())).is_counters:
        return False
    unlike = sum(not any(re.fullmatch(r"\d", cell_at(record, at)) for record in records) for at in counters)
    lacks_corner = not cells[0].strip() and all(cell_at(record, 0) for record in records)
    return lacks_corner or 2 * unlike > len(counters)


def _is_scale(numbers: Sequence[str]) -> bool:
    """Even steps, as of ages or wavelengths that name the columns."""
    if len(numbers) < 4 or not all(re.fullmatch(r"\d+(?:\.\d+)?", number) for number in numbers):
        return False
    steps = {b - a for a, b in pairwise(map(Decimal, numbers))}
    return len(steps) == 1 and steps != {0}


def _is_code_like(cell: str, position: int, records: Sequence[Sequence[str]]) -> bool:
    """Whether it is an address, or a code such as `E06000001`, like most of those below it."""
    shape = _shape(cell.strip())
    return bool(shape) and 4 * sum(_shape(cell_at(cells, position)) == shape for cells in records) > 3 * len(records)


def _shape(text: str) -> str:
    if _ADDRESS.fullmatch(text):
        return "address"
    return re.sub(r"[A-Z]", "A", re.sub(r"\d", "9", text)) if re.fullmatch(r"[A-Z/-]*\d{3}[\dA-Z/-]*", text) else ""
