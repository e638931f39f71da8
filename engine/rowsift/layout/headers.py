"""The names that the rows of a header give to its columns."""

import re
from collections.abc import Sequence

from rowsift.layout.rows import Row
from rowsift.names import loosely

_TAG = re.compile(r'#[a-z].*|\{".*\}')


def is_tags(row: Row) -> bool:
    """Whether the row is meant for programs, as `#country,#total` under the names of humanitarian data is."""
    return row.size > 1 and all(map(_TAG.fullmatch, row.texts))


def header_labels(header: Sequence[Row]) -> list[str]:
    """One label for each column, made of its cells from the top down.

    A name in an upper row covers the blanks to its right, as a merged cell does: `,Sales,` above `land,Q1,Q2` gives
    `land`, `Sales Q1` and `Sales Q2`.
    """
    rows = [row for row in header if not is_tags(row) and not _only_numbers_columns(row, header)] or list(header)
    parts: list[list[str]] = [[] for _ in range(max((row.width for row in rows), default=0))]
    group_starts: set[int] = set()
    for depth, row in enumerate(rows):
        label = ""
        for position, column in enumerate(parts):
            if row.at(position):
                label = row.at(position)
                group_starts.add(position)
            elif position in group_starts or not _is_spanned(position, rows[depth + 1 :]):
                label = ""
            is_repeat = bool(column) and loosely(label) == loosely(column[-1])
            if label and not is_repeat:
                column.append(label)
    labels = [" ".join(column) for column in parts]
    if labels and _is_commented_out(labels[0]):
        labels[0] = labels[0].lstrip("# ")
    return labels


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
