"""What comes after a table and is no part of it: totals, footnotes and other tables."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rowsift.reading.amounts import cents_by_column
from rowsift.reading.cells import cell_at, filled, is_value, look
from rowsift.reading.layout import Layout
from rowsift.reading.vocabulary import BALANCE, PLAIN_TOTAL, TOTAL

# How many rows a footer can have, and how many it takes to recognise another table.
FOOTER_ROWS = 60
OPENING_ROWS = 6

_TOTAL, _PLAIN_TOTAL = re.compile(TOTAL), re.compile(PLAIN_TOTAL)
_MARKED = re.compile(r"(?i)[*†©]|[(\[]\w[)\]] |\W*(?:sources?|(?:foot)?notes?|quelle|end of|generated)\b|[^:]+:$")
_NOTES_HEADING = re.compile(r"(?i)(?:foot)?notes?\W*|(?:key|legend|symbols?)\W*")
_PROSE = re.compile(r"(?:\S+ +){4}")
_A_TOTAL, _A_NOTE = "looks like a row of totals", "looks like a note below the table"
IN_ANOTHER_TABLE = "is in another table, below the first"
NOT_A_RECORD = (_A_TOTAL, _A_NOTE, IN_ANOTHER_TABLE)
_READ_THEM = "set keep_footer to read it as a record"
A_TOTAL = ("total", f"{_A_TOTAL}; {_READ_THEM}")


class Line(NamedTuple):
    number: int
    cells: Sequence[str]
    after_blank: bool
    is_broken: bool
    is_subtotal: bool


def footer(lines: Sequence[Line], layout: Layout) -> dict[int, tuple[str, str]]:
    """The kind and reason for each of a table's last lines that is a total or a footnote, by line number."""
    start = _notes_start(lines)
    totals = []
    while start:
        *above, line = lines[:start]
        if line.is_subtotal or any(test(line, above, layout) for test in (_is_total, _sums_up, _is_balance)):
            totals.append(line)
        elif not _is_sparse(line, layout):
            break
        start -= 1
    run = lines[start:]
    # A few filled cells alone make no footnote: the last record may just be incomplete.
    apart = next(
        (at for at, line in enumerate(run) if line.after_blank or line in totals or _is_marked(line)),
        len(run),
    )
    if layout.value_positions and any(_is_prose(line) for line in run[:apart]):
        apart = 0
    return {
        line.number: A_TOTAL if line in totals else ("footnote", f"{_A_NOTE}; {_READ_THEM}") for line in run[apart:]
    }


def _notes_start(lines: Sequence[Line]) -> int:
    """Where a heading such as `Notes` opens a list that ends the file. Its numbered lines can look like records."""
    for at in reversed(range(len(lines))):
        texts = filled(lines[at].cells)
        if len(texts) == 1 and _NOTES_HEADING.fullmatch(texts[0]) and (lines[at].after_blank or ":" in texts[0]):
            return at
        if len(texts) > 2 or not texts or is_value(texts[-1]):
            break
    return len(lines)


def _is_marked(line: Line) -> bool:
    first, *others = filled(line.cells)
    return _MARKED.match(first) is not None or (": " in first and (line.is_broken or not others))


def _is_prose(line: Line) -> bool:
    first, *others = filled(line.cells)
    return _PROSE.match(first) is not None and (line.is_broken or not others)


def _is_total(line: Line, above: Sequence[Line], layout: Layout) -> bool:
    texts = filled(line.cells)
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
    records = [other.cells for other in above if not (other.is_broken or other.is_subtotal)]
    for own, *amounts in cents_by_column([line.cells, *records], layout.amount_positions):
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


def opens_with_total(lines: Sequence[Line], layout: Layout) -> bool:
    """Whether the first of a table's lines is the total of the others, as analytics services put it."""
    first, *below = lines
    has_gaps = any(not cell_at(first.cells, at) for at in layout.filled_positions)
    return has_gaps and any(map(_PLAIN_TOTAL.search, first.cells)) and _sums_up(first, below, layout)


def _total_label(words: Sequence[str]) -> re.Match[str] | None:
    return _TOTAL.search(words[0]) if len(words) == 1 and len(words[0]) < 40 else None


def _sums_up(line: Line, above: Sequence[Line], layout: Layout) -> bool:
    """Whether a row with no label, or a full one named Total, holds the sum of a column above it."""
    words = [text for text in filled(line.cells) if look(text) == "text"]
    records = [other.cells for other in above if not (other.is_broken or other.is_subtotal)]
    first = layout.positions[0]
    is_nameless = not words and not cell_at(line.cells, first) and all(cell_at(cells, first) for cells in records)
    is_dated = any(look(cell) == "date" and ":" not in cell for cell in line.cells)
    if line.is_broken or is_dated or not (is_nameless or _total_label(words)):
        return False
    matches = []
    for total, *column in cents_by_column([line.cells, *records], layout.value_positions):
        amounts = list(filter(None, column))
        # Of a long table only the end is at hand, so there a total is a number that outweighs all of that.
        outweighs = len(amounts) > FOOTER_ROWS // 2 and abs(total) >= sum(abs(amount) for amount in amounts)
        if total:
            matches.append(len(amounts) > 1 and (total == sum(amounts) or outweighs))
    # A firm's one small number can match by chance.
    may_be_firm = bool(words) and not _PLAIN_TOTAL.search(words[0])
    return 2 * sum(matches) >= len(matches) > 0 if may_be_firm else any(matches)


def _is_sparse(line: Line, layout: Layout) -> bool:
    texts = filled(line.cells)
    if not texts or is_value(texts[0]):
        return False
    return 2 * len(texts) <= max(layout.usual_size, 2) or (line.is_broken and _is_marked(line))


def _starts_dated(line: Line) -> bool:
    return look(line.cells[0]) == "date"


def other_header(lines: Sequence[Line], layout: Layout) -> int | None:
    """The line of another table's header, if these lines, which follow a blank one, open such a table."""
    rows = [line for line in lines if len(filled(line.cells)) > 1]
    if len(rows) < 2:
        return None
    header, record = rows[:2]
    labels = filled(header.cells)
    if any(look(label) != "text" for label in labels) or len(set(labels)) < len(labels):
        return None
    if any(cell.strip() and cell == below for cell, below in zip(header.cells, record.cells, strict=False)):
        return None
    if header.is_broken and record.is_broken:
        is_table = len(header.cells) == len(record.cells) and not labels[0].endswith(":")
    else:
        values = {at for at, cell in enumerate(record.cells) if is_value(cell) and cell_at(header.cells, at)}
        ours = {
            at: name for at, name in zip(layout.positions, layout.names, strict=True) if at in layout.value_positions
        }
        named = [at for at in ours if cell_at(header.cells, at)]
        # One word where a number belongs may be just a bad record.
        is_unlike_a_record = (
            len(named) > 1
            or (bool(named) and header is not lines[0])
            or any(cell_at(header.cells, at) == ours[at] for at in named)
            or bool(values - set(ours) and (set(ours) - values or _starts_dated(record)))
        )
        is_table = bool(values) and is_unlike_a_record and len(labels) >= len(filled(record.cells))
    return header.number if is_table else None
