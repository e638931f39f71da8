"""Lines that only continue a cell of the record above, as the details of a payment do in many bank statements."""

from collections import defaultdict

import polars as pl

from rowsift.layout.cells import Kind
from rowsift.layout.layout import Layout
from rowsift.layout.rows import Row
from rowsift.layout.totals import has_summary_label

# A record can go on for so many lines. It must be among the rows that are held back.
MOST_WRAPPED_LINES = 20


def may_wrap(layout: Layout) -> bool:
    """Whether every record has its first cell, a date and an amount, so that a line with none cannot be one."""
    rows = layout.records.rows
    # Lone words under the header are a section heading, and then later ones are too.
    if not rows or rows[0].is_labels:
        return False
    records = [row for row in rows if not row.is_labels and not has_summary_label(row)]
    first = layout.positions[0]
    return all(row.at(first) and Kind.DATE in row.kinds and Kind.NUMBER in row.kinds for row in records)


class Joiner:
    """Joins such lines to their records. It is shown the lines that have only text, in order."""

    def __init__(self, layout: Layout) -> None:
        self._date_positions = layout.records.positions_of(Kind.DATE)
        self._record = Row(0, ())
        self._last_joined_line = 0
        self._run_length = 0
        self._texts: dict[int, dict[int, str]] = defaultdict(dict)
        """The joined cells that are not yet written, by position and then by line."""

    def join(self, row: Row, previous: Row, is_last: bool) -> bool:
        """Adds the row's text to the record that it continues, and says whether there is one."""
        if previous.line != self._last_joined_line:
            self._record = previous
            self._run_length = 0
        record = self._record
        positions = [position for position in range(row.width) if row.at(position)]
        if not self._may_continue(row, positions):
            return False
        # At the end of a table that has had no such line, lone words are as likely to be a note.
        if is_last and (not self._last_joined_line or row.is_worded_as_note):
            return False

        cells = list(record.cells)
        for position in positions:
            start = cells[position].rstrip()
            cells[position] = start + ("" if start.endswith("-") else " ") + row.at(position)
            self._texts[position][record.line] = cells[position]
        self._record = Row(record.line, cells)
        self._last_joined_line = row.line
        self._run_length += 1
        return True

    def _may_continue(self, row: Row, positions: list[int]) -> bool:
        """Whether the row's one or two cells are directly under text of a dated record."""
        is_dated = any(self._record.at(position) for position in self._date_positions)
        is_under_text = len(positions) <= 2 and all(self._record.at(position) for position in positions)
        return is_dated and is_under_text and not row.after_blank and self._run_length < MOST_WRAPPED_LINES

    def written_into(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows with the cells that were joined since the last call."""
        for position, texts in self._texts.items():
            indexes = rows["line"].search_sorted(pl.Series(list(texts), dtype=pl.Int64))
            rows = rows.with_columns(rows[:, position].clone().scatter(indexes, list(texts.values())))
        self._texts.clear()
        return rows
