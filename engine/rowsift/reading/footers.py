"""What comes after a table and is no part of it: totals, footnotes and other tables."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rowsift.reading.cells import cell_at, filled, is_value, look
from rowsift.reading.layout import Layout

# How many rows a footer can have, and how many it takes to recognise another table.
FOOTER_ROWS = 60
OPENING_ROWS = 6

_TOTAL = re.compile(
    r"(?i)\W*(?:\w+[ -]|sub)?"
    r"(?:totals?|totale[ns]?|totaal|totalt|sum|summe|summa|suma|somme|gesamt\w*|insgesamt|razem|celkem|итого|всего|合計|合计)\b"
)
_MARKED = re.compile(r"(?i)[*†©]|[(\[]\w[)\]] |\W*(?:sources?|notes?|quelle|end of|generated)\b|[^:]+:(?: |$)")
_PROSE = re.compile(r"(?:\S+ +){4}")
_A_TOTAL, _A_NOTE = "looks like a row of totals", "looks like a note below the table"
IN_ANOTHER_TABLE = "is in another table, below the first"
NOT_A_RECORD = (_A_TOTAL, _A_NOTE, IN_ANOTHER_TABLE)
_READ_THEM = "set keep_footer to read it as a record"


class Line(NamedTuple):
    number: int
    cells: Sequence[str]
    after_blank: bool
    is_broken: bool


def footer(lines: Sequence[Line], layout: Layout) -> dict[int, tuple[str, str]]:
    """The kind and reason for each of a table's last lines that is a total or a footnote, by line number."""
    start = len(lines)
    while start and (_is_total(lines[start - 1], layout) or _is_sparse(lines[start - 1], layout)):
        start -= 1
    run = lines[start:]
    totals = [line for line in run if _is_total(line, layout)]
    # A few filled cells alone make no footnote: the last record may just be incomplete.
    apart = next(
        (at for at, line in enumerate(run) if line.after_blank or line in totals or _MARKED.match(_first(line))),
        len(run),
    )
    if layout.value_positions and any(_PROSE.match(_first(line)) for line in run[:apart]):
        apart = 0
    return {
        line.number: ("total", f"{_A_TOTAL}; {_READ_THEM}")
        if line in totals
        else ("footnote", f"{_A_NOTE}; {_READ_THEM}")
        for line in run[apart:]
    }


def _first(line: Line) -> str:
    return filled(line.cells)[0]


def _is_total(line: Line, layout: Layout) -> bool:
    texts = filled(line.cells)
    words = [text for text in texts if not is_value(text)]
    mostly_empty = 2 * len(texts) <= len(layout.names) + 1 or line.after_blank or line.is_broken
    return len(words) == 1 and mostly_empty and len(words[0]) < 40 and _TOTAL.match(words[0]) is not None


def _is_sparse(line: Line, layout: Layout) -> bool:
    texts = filled(line.cells)
    if not texts or is_value(texts[0]):
        return False
    return 2 * len(texts) <= max(layout.usual_size, 2) or (line.is_broken and _MARKED.match(texts[0]) is not None)


def other_header(lines: Sequence[Line], layout: Layout) -> int | None:
    """The line of another table's header, if these lines, which follow a blank one, open such a table."""
    rows = [line for line in lines if len(filled(line.cells)) > 1]
    if len(rows) < 2:
        return None
    header, record = rows[:2]
    labels = filled(header.cells)
    if any(look(label) != "text" for label in labels) or len(set(labels)) < len(labels):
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
            or bool(values - set(ours) and set(ours) - values)
        )
        is_table = bool(values) and is_unlike_a_record and len(labels) >= len(filled(record.cells))
    return header.number if is_table else None
