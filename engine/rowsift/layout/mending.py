"""Records with too many cells that can be read in only one way."""

from collections.abc import Sequence
from itertools import pairwise

from rowsift.layout.cells import CellShape, broad_kind, cell_at, reach
from rowsift.layout.layout import Layout

_PLAIN_SPELLINGS = {
    CellShape.NUMBER: r"-?[0-9]+(?:\.[0-9]+)?",
    CellShape.DATE: r"[0-9]{1,4}[-/.:][0-9]{1,2}[-/.:][0-9]{1,4}",
}


class Mender:
    """Cuts records down to the table's width, where no cell can have been shifted."""

    def __init__(self, layout: Layout, delimiter: str) -> None:
        self._width = layout.width
        self._records = layout.records
        self._is_strict = layout.is_strict
        self._spills = layout.spills
        self._delimiter = delimiter
        self._kinds = {position: layout.records.kind_at(position) for position in layout.value_positions[-2:]}
        self._may_end_empty = any(not row.at(layout.width - 1) for row in layout.records.rows if row.size > 1)

    def mended(self, cells: Sequence[str]) -> Sequence[str] | None:
        """The record's cells, or None if it is short or really too long."""
        if len(cells) <= self._width or self._is_strict:
            return None
        used = reach(cells)
        if used <= self._width:
            is_sure = self._lines_up(cells) and not self._may_be_shifted(cells[:used])
            return cells[: self._width] if is_sure else None
        last = self._width - 1
        if self._spills and self._lines_up(cells) and broad_kind(cells[last]) is not CellShape.NUMBER:
            return [*cells[:last], self._delimiter.join(cells[last:used])]
        return None

    def plain_cells(self) -> dict[int, str] | None:
        """Patterns, by position, with which a record is sure to be mended if its extra cells are empty.

        They let a reader mend many lines at once. None if it takes more than patterns to tell.
        """
        if self._is_strict or self._may_end_empty:
            return None
        return {position: _PLAIN_SPELLINGS[kind] for position, kind in self._kinds.items()}

    def _lines_up(self, cells: Sequence[str]) -> bool:
        """Whether the last columns of numbers and dates hold nothing else. Any shift before them would show there."""
        return all(broad_kind(cells[position]) in (kind, CellShape.MISSING) for position, kind in self._kinds.items())

    def _may_be_shifted(self, cells: Sequence[str]) -> bool:
        """Whether the empty extra cell may be the record's own last one, pushed out by a stray delimiter."""
        if not self._may_end_empty:
            return False
        if any(not cell_at(cells, position) for position in self._records.usual_positions):
            return True
        if self._delimiter not in ",;":
            return False
        return any(
            right.startswith(" ") or broad_kind(left + self._delimiter + right) is CellShape.NUMBER
            for left, right in pairwise(cells)
            if left and right
        )
