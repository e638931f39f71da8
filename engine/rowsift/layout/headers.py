"""The names that the rows of a header give to its columns."""

import re
from collections.abc import Sequence
from itertools import groupby

from rowsift.layout.cells import is_dashes
from rowsift.layout.rows import Row
from rowsift.names import loosely

_TAG = re.compile(r'#[a-z].*|\{".*\}')


def is_tags(row: Row) -> bool:
    """Whether the row is meant for programs, as `#country,#total` under the names of humanitarian data is."""
    return row.size > 1 and all(map(_TAG.fullmatch, row.texts))


def is_no_units(row: Row) -> bool:
    """Whether the row is like `,-,-`: a row of units for columns that have none."""
    return row.start > 0 and all(map(is_dashes, row.texts))


def header_labels(header: Sequence[Row]) -> list[str]:
    """One label for each column, made of its cells from the top down.

    A name in an upper row covers the blanks to its right, as a merged cell does: `,Sales,` above `land,Q1,Q2` gives
    `land`, `Sales Q1` and `Sales Q2`.
    """
    rows = [row for row in header if _adds_to_names(row, header)] or list(header)
    labels = [_joined(parts) for parts in zip(*_spread_over_groups(rows), strict=True)]
    if labels and _is_commented_out(labels[0]):
        labels[0] = labels[0].lstrip("# ")
    return labels


def _adds_to_names(row: Row, header: Sequence[Row]) -> bool:
    return not (is_tags(row) or is_no_units(row) or _only_numbers_columns(row, header))


def _spread_over_groups(rows: Sequence[Row]) -> list[list[str]]:
    """The rows' cells, with the name of each group copied into the blanks that it covers."""
    width = max((row.width for row in rows), default=0)
    group_starts: set[int] = set()
    spread = []
    for depth, row in enumerate(rows):
        cells = [row.at(position) for position in range(width)]
        for position in range(1, width):
            is_covered = not cells[position] and position not in group_starts
            if is_covered and _is_spanned(position, rows[depth + 1 :]):
                cells[position] = cells[position - 1]
        group_starts.update(position for position in range(width) if row.at(position))
        spread.append(cells)
    return spread


def _joined(parts: Sequence[str]) -> str:
    """The parts of one column's name, without any that only repeats the one before."""
    return " ".join(next(repeats) for _, repeats in groupby(filter(None, parts), key=loosely))


def _is_spanned(position: int, lower_rows: Sequence[Row]) -> bool:
    """Whether a lower row names both this column and the one to its left."""
    return all(any(row.at(neighbour) for row in lower_rows) for neighbour in (position - 1, position))


def _only_numbers_columns(row: Row, header: Sequence[Row]) -> bool:
    """Whether the row is `1,2,3` under or over columns that the other rows name."""
    if not row.is_counting or len(row.numbers) < row.size:
        return False
    others = [other for other in header if other is not row]
    return all(any(other.at(position) for other in others) for position in range(row.width) if row.at(position))


def _is_commented_out(label: str) -> bool:
    """Whether the label is like `# Period`, where the sign is no part of the name, as it is in `# of items`."""
    return label.startswith(("# ", "## ")) and not label.startswith("# of ")
