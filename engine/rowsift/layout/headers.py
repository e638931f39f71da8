"""Which rows are a table's header, and what they name its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high

from rowsift.layout.cells import cell_at, filled, is_value, look, reach, value_columns
from rowsift.layout.rows import Row, body_from
from rowsift.layout.titles import is_subtitle, table_start
from rowsift.layout.vocabulary import ANSWER_HEADING, CURRENCY_CODE, UNIT
from rowsift.layout.votes import is_record, value_votes

_BRACKETED = re.compile(r"[(\[].*[)\]]")
_ACCOUNT_NUMBER = re.compile(r"(?:[A-Z]{2})?(?:[\d*][ -]?){7,}")
_CENTS = re.compile(r"[.,]\d\d\D*$")
_HISTORIC_YEAR = re.compile(r"(?:1[7-9]|20)\d\d")
_MOST_HEADER_ROWS = 4


def find_header(rows: Sequence[Row]) -> range:
    """The positions of the header's rows. With no header, an empty range at the first record."""
    start = table_start(rows)
    if is_record(rows, start) or _is_under_names(rows, start):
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
    return len(header) + all(cell_at(row.cells, 0) for row in header) > _MOST_HEADER_ROWS


def header_labels(header: Sequence[Row]) -> list[str]:
    """One label per column. A label in an upper row covers the blanks to its right, as a merged cell does."""
    header = [row for row in header if not (row.is_rule or row.is_tags or _only_numbers(row, header))] or header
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


def _only_numbers(row: Row, header: Sequence[Row]) -> bool:
    """Whether a row just numbers columns that the other rows name."""
    others = [other.cells for other in header if other is not row]
    numbered = [at for at, cell in enumerate(row.cells) if cell.strip()]
    return row.is_counters and all(any(cell_at(cells, at) for cells in others) for at in numbered)


def _letters(label: str) -> str:
    return re.sub(r"[\s_]", "", label).casefold()


def _is_under_names(rows: Sequence[Row], index: int) -> bool:
    """Whether the one cell above is no title, but the name of one of two columns."""
    if not index or rows[index].is_names or value_votes(rows, index).header:
        return False
    return rows[index - 1].is_names and len(rows[index - 1].cells) == len(rows[index].cells) == 2


def _describes_records(rows: Sequence[Row], index: int) -> bool:
    """A line such as an account's name and balance. It is narrower or wider than all the records below."""
    row, body = rows[index], body_from(rows, index + 1)
    widths = {len(record.cells) for record in body}
    if body and reach(row.cells) < min(reach(record.cells) for record in body) and _names_an_account(row):
        return not any(record.is_labels for record in body)
    is_wider = len(widths) == 1 and reach(row.cells) > max(widths)
    if not is_wider or row.is_labels or not is_value(row.texts[-1]):
        return False
    is_balance = _CENTS.search(row.texts[-1]) is not None and look(row.texts[-1]) == "number" and _names_an_account(row)
    return is_balance or value_votes(rows, index).header < 2


def _names_an_account(row: Row) -> bool:
    """By one long number, or a code and a currency. Several long numbers may be the days that name columns."""
    has_number = sum(_ACCOUNT_NUMBER.fullmatch(text) is not None and look(text) != "date" for text in row.texts) == 1
    has_code = any(re.fullmatch(r"[A-Z*]{2,}\d[\d *]+", text) for text in row.texts)
    has_currency = re.fullmatch(CURRENCY_CODE, row.texts[-1]) is not None
    return not row.is_names and (has_number or (has_code and has_currency))


def _end_of_attributes(rows: Sequence[Row], start: int) -> int:
    """Time series can have rows such as `Unit,%` between their names and the first date. 0 if these have none."""
    stop = start + 1
    while stop < len(rows) and re.fullmatch(r"\D*", cell_at(rows[stop].cells, 0)):
        stop += 1
    records = [row.cells for row in rows[stop : stop + 3]]
    if not has_attributes(rows[start:stop]) or len(records) < 3:
        return 0
    is_dated = all(look(first := cell_at(cells, 0)) == "date" or _HISTORIC_YEAR.search(first) for cells in records)
    numbers = [at for at, kind in value_columns(records).items() if at and kind == "number"]
    looks = Counter(look(cell_at(row.cells, at)) for row in rows[start + 1 : stop] for at in numbers)
    described = looks["text"] + looks["date"]
    is_unlike = looks["text"] > 1 and described > max(2, 2 * looks["number"])
    # The day of its release is no value of a series, whatever else stands there.
    is_released = 0 < looks["date"] <= len(numbers) and looks["empty"] > 0 and 2 * looks["number"] < looks.total()
    return stop if is_dated and (is_unlike or is_released) else 0


def _header_above(rows: Sequence[Row], start: int) -> range:
    """The row at `start` is a record. Sparse records, or a header with many blanks, may still be above it."""
    while start and rows[start - 1].size and not rows[start - 1].is_remark:
        above, votes = rows[start - 1], value_votes(rows, start - 1)
        if _dates_columns(rows, start - 1):
            return range(start - 1 - (start > 1 and _is_over(rows[start - 2], above)), start)
        is_aligned = len(above.cells) == len(rows[start].cells)
        is_no_title = filled(above.cells[1:]) or (above.is_names and len(above.cells) == 2)
        if is_aligned and is_no_title and above.is_labels and votes.header >= votes.data:
            return range(start - 1, start)
        if votes.header or not (votes.data and (is_aligned or is_value(above.texts[0]))):
            break
        start -= 1
    return range(start, start)


def _dates_columns(rows: Sequence[Row], index: int) -> bool:
    """Whether a row has only dates, each over a column of numbers, and nothing over the records' names."""
    row, body = rows[index], body_from(rows, index + 1)
    if not (row.size and body) or cell_at(row.cells, 0) or any(look(text) != "date" for text in row.texts):
        return False
    return value_votes(rows, index).header == row.size and all(cell_at(record.cells, 0) for record in body[:3])


def _is_over(upper: Row, row: Row) -> bool:
    return upper.is_labels and [bool(cell.strip()) for cell in upper.cells] == [
        bool(cell.strip()) for cell in row.cells
    ]


def _has_gaps(row: Row, other: Row) -> bool:
    """Whether a row fails to name the columns by itself."""
    unnamed = any(cell.strip() and not cell_at(row.cells, at) for at, cell in enumerate(other.cells))
    return unnamed or len(set(row.texts)) < row.size


def _continues_header(rows: Sequence[Row], index: int) -> bool:
    """Subheadings or units. It takes more than words where numbers belong, which a bad first record also has."""
    if index >= len(rows) or len(rows[index].cells) != len(rows[index - 1].cells):
        return False
    row, upper = rows[index], rows[index - 1]
    if row.is_rule or (_has_gaps(upper, row) and _dates_columns(rows, index)):
        return True
    if row.is_counters:
        # Small numbers make a record too, unless one stands over a column of words.
        records = [record.cells for record in body_from(rows, index + 1)]
        numeric = [at for at, kind in value_columns(records).items() if kind == "number"]
        is_first_of_many = bool(records) and filled(records[0])[0] == "2"
        is_over_words = len(numeric) < row.size == reach(upper.cells)
        return is_over_words and not is_first_of_many and value_votes(rows, index).is_header
    if not row.is_labels or row.texts == upper.texts or not filled(row.cells[1:]):
        return False
    votes, body = value_votes(rows, index), body_from(rows, index + 1)
    if votes.data or not body:
        return False
    if _heads_answers(row, upper, body) or (
        votes.header and (row.is_tags or all(map(_BRACKETED.fullmatch, row.texts)))
    ):
        return True
    recurs = any(
        cell.strip() and cell == cell_at(other.cells, at) for other in body for at, cell in enumerate(row.cells)
    )
    if not (_has_gaps(upper, row) or _spells_out(row, upper) or _may_be_units(row)):
        return False
    first = next(at for at, cell in enumerate(upper.cells) if cell.strip())
    if not cell_at(row.cells, first) and all(cell_at(record.cells, first) for record in body):
        # It lacks what every record starts with.
        is_over_values = votes.header == sum(look(text) != "empty" for text in row.texts) > 0
        is_as_full = row.size >= median_high(record.size for record in body) - 1 >= upper.size
        if (is_over_values and not recurs) or (_has_gaps(upper, row) and (votes.header or (is_as_full and not recurs))):
            return True
    is_units = votes.header == row.size > 2 or not row.cells[0].strip()
    return not recurs and votes.header > 1 and (is_units or _has_gaps(upper, row) or _spells_out(row, upper))


def _heads_answers(row: Row, upper: Row, body: Sequence[Row]) -> bool:
    """The choices under a survey's questions. They lack the numbers and dates that every respondent starts with."""
    first = next(at for at, cell in enumerate(row.cells) if cell.strip())
    if sum(all(is_value(cell_at(record.cells, at)) for record in body) for at in range(first)) < 2:
        return False
    labels = {at: text for at, cell in enumerate(row.cells) if (text := cell.strip())}
    answers = {at: {cell_at(record.cells, at) for record in body} for at in labels}
    # A ticked box repeats its choice, and only the first choice has the question above it.
    boxes = {at for at, label in labels.items() if answers[at] == {label, ""}}
    return any(ANSWER_HEADING.fullmatch(label) and label not in answers[at] for at, label in labels.items()) or any(
        at - 1 in boxes and labels[at - 1] != labels[at] and not cell_at(upper.cells, at) for at in boxes
    )


def _may_be_units(row: Row) -> bool:
    """A record that failed says `ERR` or `absent` in a few cells, or the same in many."""
    return any(map(UNIT.fullmatch, row.texts)) or len(set(row.texts)) == row.size > 2


def _spells_out(row: Row, upper: Row) -> bool:
    """Whether a row gives the long forms of the names above it, as `Area name` under `NAME`."""
    pairs = zip(map(_letters, upper.cells), map(_letters, row.cells), strict=True)
    return any(len(name) > 3 and name in label for name, label in pairs)


def _groups_columns(upper: Row, row: Row) -> bool:
    """Whether the row above a header names groups of its columns, rather than the whole table."""
    first = next(at for at, cell in enumerate(row.cells) if cell.strip())
    if not filled(upper.cells[first + 1 :]) or upper.is_remark or upper.is_rule or is_subtitle(upper, row):
        return False
    names_corner = first > 0 and upper.size > 2 and look(upper.cells[0]) == "text"
    is_labels = upper.is_labels or (names_corner and "number" not in map(look, upper.texts))
    if cell_at(upper.cells, first) and (abs(len(upper.cells) - len(row.cells)) > 1 or not is_labels):
        return False
    return _has_gaps(row, upper) or (upper.size > 1 and not cell_at(upper.cells, first))
