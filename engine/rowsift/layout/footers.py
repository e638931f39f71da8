"""What comes after a table and is no part of it: totals, footnotes and other tables."""

import re
from collections.abc import Sequence

from rowsift.layout.cells import cell_at, filled, is_value, look
from rowsift.layout.layout import Layout
from rowsift.layout.totals import Line, is_closing_total

# How many rows it takes to recognise another table.
OPENING_ROWS = 6

_MARKED = re.compile(r"(?i)[*†©]|[(\[]\w[)\]] |\W*(?:sources?|(?:foot)?notes?|quelle|end of|generated)\b|[^:]+:$")
_NOTES_HEADING = re.compile(r"(?i)(?:foot)?notes?\W*|(?:key|legend|symbols?)\W*")
_PROSE = re.compile(r"(?:\S+ +){4}")
_A_TOTAL, _A_NOTE = "looks like a row of totals", "looks like a note below the table"
IN_ANOTHER_TABLE = "is in another table, below the first"
NOT_A_RECORD = (_A_TOTAL, _A_NOTE, IN_ANOTHER_TABLE)
_READ_THEM = "set keep_footer to read it as a record"
A_TOTAL = ("total", f"{_A_TOTAL}; {_READ_THEM}")


def footer(lines: Sequence[Line], layout: Layout) -> dict[int, tuple[str, str]]:
    """The kind and reason for each of a table's last lines that is a total or a footnote, by line number."""
    start = _notes_start(lines)
    totals = []
    while start:
        line = lines[start - 1]
        if is_closing_total(lines, start - 1, layout):
            totals.append(line)
        elif not (_is_sparse(line, layout) or _is_to_one_side(line, layout)):
            break
        start -= 1
    run = lines[start:]
    # A few filled cells alone make no footnote: the last record may just be incomplete.
    are_apart = [one.after_blank or one in totals or _is_marked(one) or _is_to_one_side(one, layout) for one in run]
    apart = [*are_apart, True].index(True)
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


def _is_sparse(line: Line, layout: Layout) -> bool:
    texts = filled(line.cells)
    if not texts or is_value(texts[0]):
        return False
    return 2 * len(texts) <= max(layout.usual_size, 2) or (line.is_broken and _is_marked(line))


def _is_to_one_side(line: Line, layout: Layout) -> bool:
    """One figure, in none of the many columns that every record fills."""
    usual, is_figure = layout.filled_positions, list(map(look, filled(line.cells))) == ["number"]
    return is_figure and len(usual) > 3 and not any(cell_at(line.cells, at) for at in usual)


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
