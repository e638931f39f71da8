"""Tables whose cells are parted by spaces. The titles above them split into words too, and look like records."""

from collections.abc import Sequence

from rowsift.layout.cells import is_value
from rowsift.layout.rows import Row, usual_width

# Fewer rows of figures under some prose do not show that there is a table.
_FEWEST_RECORDS = 3
_HEADER_LINES = 3


def with_titles_whole(rows: Sequence[Row]) -> list[Row] | None:
    """Each line above the table becomes one cell, and a header that is written as a comment loses its mark.

    None where the rows do not show which lines are above the table.
    """
    width = usual_width([row for row in rows if any(map(is_value, row.cells)) and not _is_comment(row)])
    records = [at for at, row in enumerate(rows) if len(row.cells) == width and _has_figures(row)]
    if len(records) < _FEWEST_RECORDS:
        return None
    rows, start = list(rows), records[0]
    # The header may be one name short, as R writes it, and have units, a drawn line or a blank one below it.
    for at in reversed(range(max(0, start - _HEADER_LINES), start)):
        cells = rows[at].cells
        if _is_comment(rows[at]):
            if len(cells) == width + 1 and start == records[0]:
                rows[at], start = Row(rows[at].line, cells[1:]), at
            break
        if len(cells) == width or (at == 0 and len(cells) == width - 1):
            start = at
    titles = [row for row in rows[:start] if row.size and not _is_comment(row)]
    # With no header below it, a line may be the name of a single column. Others may be the table's own first rows.
    may_be_records = 2 * sum(len(row.cells) == width for row in titles) > len(titles)
    may_be_records |= any(row.size > max(2, width // 2) and _has_figures(row) for row in titles)
    if titles and (start == records[0] or may_be_records):
        return None
    return [*(Row(row.line, [" ".join(row.cells)]) for row in rows[:start]), *rows[start:]]


def _is_comment(row: Row) -> bool:
    return row.size > 0 and row.texts[0].startswith("#") and (row.texts[0].endswith(":") or not row.texts[0].strip("#"))


def _has_figures(row: Row) -> bool:
    return not _is_comment(row) and 2 * sum(map(is_value, row.cells)) >= row.size
