"""Whether a table's first or last row is a total or a balance."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from rowsift.layout.amounts import cents_by_column
from rowsift.layout.cells import cell_at, filled, is_blank, is_value, look
from rowsift.layout.layout import Layout
from rowsift.layout.vocabulary import BALANCE, LISTED_TOTAL, PLAIN_TOTAL, TOTAL

# How many rows a footer can have.
FOOTER_ROWS = 60
# How many rows are added up to check a first row that has no label.
SUMMED_ROWS = 10_000
# A shorter sum can match by chance.
_TELLING_DIGITS = 4

_TOTAL, _PLAIN_TOTAL = re.compile(TOTAL), re.compile(PLAIN_TOTAL)
_LETTER = re.compile(r"[^\W\d_]")
_Records = Sequence[Sequence[str]]


class Line(NamedTuple):
    number: int
    cells: Sequence[str]
    after_blank: bool
    is_broken: bool
    is_subtotal: bool


def is_closing_total(lines: Sequence[Line], index: int, layout: Layout) -> bool:
    """`lines` are a table's last, and none after `index` is a record."""
    line, above = lines[index], lines[:index]
    tests = (_is_total, _sums_up, _is_balance, _is_lone_balance)
    return line.is_subtotal or any(test(line, above, layout) for test in tests) or _is_listed(lines, index, layout)


def opens_with_total(lines: Sequence[Line], layout: Layout) -> bool:
    """Whether the first line is labelled as the total of the others, as analytics services put it, or is a balance."""
    first, *below = lines
    has_gaps = len(_texts(first, layout)) < len(filled(first.cells)) or any(
        not cell_at(first.cells, at) for at in layout.filled_positions
    )
    is_labelled = has_gaps and any(map(_PLAIN_TOTAL.search, first.cells))
    return (is_labelled and _sums_up(first, below, layout)) or _is_lone_balance(first, below, layout)


def may_open_with_sum(lines: Sequence[Line], layout: Layout) -> bool:
    """Whether a table's first lines make it worth asking `opens_with_sum` about all of them."""
    first, *below = lines
    if first.is_broken or not layout.amount_positions:
        return False
    return _lacks_name(first, _records(below), layout) and not _is_too_small(first, below, layout)


def opens_with_sum(lines: Sequence[Line], layout: Layout) -> bool:
    """Size alone says nothing of a row with no label: in a ranking, what has no name often outweighs the rest."""
    first, *below = lines
    records = _records(below)
    if not all(any(cell_at(cells, at) == text for cells in records) for at, text in _keys(first).items()):
        return False
    columns = cents_by_column([first.cells, *records], layout.amount_positions)
    sums = {abs(total) for total, *amounts in columns if total == sum(amounts) and sum(map(bool, amounts)) > 1}
    return sum(len(str(total).rstrip("0")) for total in sums) >= _TELLING_DIGITS


def _records(lines: Sequence[Line]) -> _Records:
    return [line.cells for line in lines if not (line.is_broken or line.is_subtotal)]


def _texts(line: Line, layout: Layout) -> list[str]:
    """Its filled cells, less the dashes that stand in for a name. In a row with a date, those are a record's."""
    if "date" in map(look, line.cells):
        return filled(line.cells)
    return filled(cell for at, cell in enumerate(line.cells) if not (is_blank(cell) and at in layout.name_positions))


def _keys(line: Line) -> dict[int, str]:
    """The words and dates of a row, by position."""
    return {
        at: cell.strip()
        for at, cell in enumerate(line.cells)
        if look(cell) == "date" or (look(cell) == "text" and _LETTER.search(cell))
    }


def _lacks_name(line: Line, records: _Records, layout: Layout) -> bool:
    """Whether it has nothing in a column of words that every record fills."""
    gaps = {at for at in layout.positions if is_blank(cell_at(line.cells, at))}.difference(layout.value_positions)
    return bool(records) and any(not any(is_blank(cell_at(cells, at)) for cells in records) for at in gaps)


def _is_listed(lines: Sequence[Line], index: int, layout: Layout) -> bool:
    """One of a run such as `Total: Account` and `Total: Search`. Most cover only a part of the table."""
    upwards, downwards = (
        list(takewhile(lambda line: any(map(LISTED_TOTAL.match, line.cells)), lines[index::step])) for step in (-1, 1)
    )
    if not upwards:
        return False
    records = _records(lines[: index + 1 - len(upwards)])
    # Beside its label, a total has only the label's subject again, and what all records share, such as their currency.
    label = next(filter(LISTED_TOTAL.match, lines[index].cells)).strip()
    keys = [(at, text) for at, text in _keys(lines[index]).items() if not label.endswith(text)]
    is_shared = all(cell_at(cells, at) == text for at, text in keys for cells in records)
    run = [*upwards, *downwards[1:]]
    # Where every figure is nil, there is no sum to go by.
    are_nameless = len(run) > 1 and all(_lacks_name(line, records, layout) for line in run)
    return is_shared and (are_nameless or any(_covers(line, records, layout) for line in run))


def _covers(line: Line, records: _Records, layout: Layout) -> bool:
    """Whether it holds the sum of a column. With no name it may hold more, since a filter can have hidden rows."""
    is_nameless = _lacks_name(line, records, layout)
    for total, *column in cents_by_column([line.cells, *records], layout.amount_positions):
        amounts = list(filter(None, column))
        is_equal = total == sum(amounts) and (is_nameless or len(amounts) > 1)
        if total and (is_equal or _outweighs(total, amounts, 2 if is_nameless else FOOTER_ROWS // 2)):
            return True
    return False


def _outweighs(total: int, amounts: Sequence[int], more_than: int) -> bool:
    return len(amounts) > more_than and abs(total) >= sum(map(abs, amounts))


def _is_lone_balance(line: Line, others: Sequence[Line], layout: Layout) -> bool:
    """An amount under a name such as `Ending Balance`, in a row that shares no column with the dated records."""
    used = [at for at, cell in enumerate(line.cells) if cell.strip()]
    names = dict(zip(layout.positions, layout.names, strict=True))
    values = [at for at in used if is_value(line.cells[at])]
    if line.is_broken or not values or not all(BALANCE.match(names.get(at, "")) for at in values):
        return False
    records = _records(others)
    is_dated = any("date" in map(look, cells) for cells in records)
    return is_dated and not any(cell_at(cells, at) for cells in records for at in used)


def _is_total(line: Line, above: Sequence[Line], layout: Layout) -> bool:
    texts = _texts(line, layout)
    words = [text for text in texts if look(text) == "text"]
    mostly_empty = 2 * len(texts) <= len(layout.names) + 1 or line.after_blank or line.is_broken
    if (label := _total_label(words)) is None:
        return False
    is_doubtful = not (_PLAIN_TOTAL.search(words[0]) or line.after_blank or line.is_broken)
    if is_doubtful and _is_too_small(line, above, layout):
        return False
    return mostly_empty or words[0][label.end() :].startswith(":")


def _is_too_small(line: Line, above: Sequence[Line], layout: Layout) -> bool:
    """Whether each of its amounts falls short of those above together, as that of a firm named Total would."""
    for own, *amounts in cents_by_column([line.cells, *_records(above)], layout.amount_positions):
        is_mixed = min(amounts, default=0) < 0 < max(amounts, default=0)
        # Rounded figures add up only roughly.
        if own and (is_mixed or 100 * abs(own) >= 99 * abs(sum(amounts))):
            return False
    return bool(layout.amount_positions)


def _is_balance(line: Line, above: Sequence[Line], layout: Layout) -> bool:
    """An opening or closing balance. Unless a blank row parts it from the transactions, it lacks their date."""
    if len(filled(line.cells)) >= layout.usual_size:
        return False
    is_dated = any(at in layout.filled_positions for at in {*layout.value_positions} - {*layout.amount_positions})
    if is_dated and any(map(BALANCE.match, line.cells)) and "date" not in map(look, line.cells):
        return True
    rows = [*above, line]
    start = next((at for at in reversed(range(len(rows))) if rows[at].after_blank), 0)
    is_apart = start > 0 and not rows[start - 1].after_blank
    return is_apart and all(any(map(BALANCE.match, row.cells)) for row in rows[start:])


def _total_label(words: Sequence[str]) -> re.Match[str] | None:
    return _TOTAL.search(words[0]) if len(words) == 1 and len(words[0]) < 40 else None


def _sums_up(line: Line, above: Sequence[Line], layout: Layout) -> bool:
    """Whether a row with no label, or a full one named Total, holds the sum of a column above it."""
    words = [text for text in filled(line.cells) if look(text) == "text"]
    records = _records(above)
    first = layout.positions[0]
    is_nameless = not words and not cell_at(line.cells, first) and all(cell_at(cells, first) for cells in records)
    is_dated = any(look(cell) == "date" and ":" not in cell for cell in line.cells)
    if line.is_broken or is_dated or not (is_nameless or _total_label(words)):
        return False
    matches = []
    for total, *column in cents_by_column([line.cells, *records], layout.value_positions):
        amounts = list(filter(None, column))
        # Of a long table only the end is at hand, so there a total is a number that outweighs all of that.
        outweighs = _outweighs(total, amounts, FOOTER_ROWS // 2)
        if total:
            matches.append(len(amounts) > 1 and (total == sum(amounts) or outweighs))
    # A firm's one small number can match by chance.
    may_be_firm = bool(words) and not _PLAIN_TOTAL.search(words[0])
    return 2 * sum(matches) >= len(matches) > 0 if may_be_firm else any(matches)
