"""Quick tests on whole columns that pick the few rows worth weighing one by one.

Each takes a frame with a column for each cell, then `line` and `after_blank`, and gives the indexes of its suspects.
They let through many rows that turn out to be records.
"""

import re
from collections.abc import Collection
from functools import cached_property

import polars as pl

from rowsift.layout.cells import CellShape, broad_kind
from rowsift.layout.columns import Records
from rowsift.layout.layout import Layout
from rowsift.layout.rows import JUDGED_COLUMNS, Row
from rowsift.layout.totals import is_category
from rowsift.series import any_of, filled, mask_of
from rowsift.values.vocabulary import BALANCE, TOTAL, TOTAL_WORD

_PROBED_COLUMNS = 3
_DIGITS_IN_GROUPS = r"\d[.,:/ -]+\d"
_LIKE_A_PERIOD = r"^\D*(?:19|20)\d\d(?:\D*$|[-/ ][QHM]?\d)"


class Suspects:
    """Finds the suspects in frames of one table's rows."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._records = layout.records
        self._numbers = layout.records.positions_of(CellShape.NUMBER)
        self._probes = [*self._numbers[:_PROBED_COLUMNS], *layout.records.positions_of(CellShape.DATE)[:1]]

    @cached_property
    def key_positions(self) -> list[int]:
        """The cells that say which record it is: its words and dates, and the first, which may be a number."""
        first = self._layout.positions[0]
        return [place for place in self._records.usual_positions if place not in self._numbers or place == first]

    @cached_property
    def _stray_words(self) -> list[str]:
        """Words that the first records have among their numbers, such as `absent`. They start no header."""
        texts = self._records.columns[self._probes[0]].texts
        return [text for text, count in texts.items() if count > 1 and broad_kind(text) is CellShape.TEXT]

    @cached_property
    def _number_start(self) -> str:
        """A pattern for the start of a number, also with what the first records have before theirs, such as `EUR`."""
        texts = (text for position in self._numbers for text in self._records.columns[position].texts)
        numbers = (text for text in texts if not text[0].isdigit() and broad_kind(text) is CellShape.NUMBER)
        prefixes = sorted({re.split(r"\d", number)[0] for number in numbers})
        return "|".join(rf"^{prefix}\d" for prefix in [r"\W*", *map(pl.escape_regex, prefixes)])

    def _are_like_values(self, cells: pl.Series) -> pl.Series:
        """Whether each may be a number or a date."""
        return cells.str.contains(f"{self._number_start}|{_DIGITS_IN_GROUPS}")

    @cached_property
    def _has_labels(self) -> bool:
        """Whether the first rows have totals. If not, only rows with gaps or before a break are searched."""
        cells = pl.Series([text for row in self._layout.table.rows for text in row.texts], dtype=pl.String)
        worded = cells.filter(cells.str.contains(TOTAL_WORD)).unique()
        labels = worded.filter(worded.str.contains(TOTAL))
        return any(not is_category(label, self._records) for label in labels)

    @cached_property
    def _names(self) -> list[str]:
        """The header's names in the spellings that a later header may have."""
        names = filter(None, self._layout.table.labels[:JUDGED_COLUMNS])
        spellings = {spell(name) for name in names for spell in (str, str.lower, str.upper, str.title)}
        return sorted(spellings | {f"\ufeff{name}" for name in spellings})

    def probed_cell(self, row: Row) -> str:
        """The cell by which `headers` first suspects a row."""
        return row.at(self._probes[0]) if self._probes else ""

    def headers(self, rows: pl.DataFrame, cleared_cells: Collection[str]) -> pl.Series:
        """Rows that may be the header of a further table. The `cleared_cells` alone make no row a suspect."""
        probes = self._probes
        if not probes:
            first = rows[:, self._layout.positions[0]]
            follows_caption = rows[:, self._layout.positions[1]].is_null().shift(fill_value=False)
            return (first.is_in(self._names).fill_null(False) | rows["after_blank"] | follows_caption).arg_true()

        # Digits sort before letters, and comparing is far cheaper than matching a pattern.
        probe = rows[:, probes[0]]
        follows_break = rows["after_blank"] | probe.is_null().shift(fill_value=False)
        indexes = ((probe >= ":") | (probe < "$") | follows_break).fill_null(True).arg_true()
        if self._stray_words:
            indexes = indexes.filter(~probe[indexes].is_in(self._stray_words).fill_null(False))
        if cleared_cells:
            is_cleared = self._have_only_cleared_words(rows, indexes, list(cleared_cells))
            indexes = indexes.filter(~is_cleared | follows_break[indexes])
        has_words = filled(len(indexes), False)
        for position in probes:
            cells = rows[:, position][indexes]
            may_be_name = ~self._are_like_values(cells) | cells.str.contains(_LIKE_A_PERIOD)
            has_words = (has_words | cells.is_not_null() | follows_break[indexes]).filter(may_be_name.fill_null(True))
            indexes = indexes.filter(may_be_name.fill_null(True))
        return indexes.filter(has_words)

    def _have_only_cleared_words(self, rows: pl.DataFrame, indexes: pl.Series, cleared: list[str]) -> pl.Series:
        """For each of these rows, whether its probed cell is cleared, and no other speaks for a header."""
        is_cleared = rows[:, self._probes[0]][indexes].is_in(cleared).fill_null(False)
        for position in self._probes[1:]:
            cells = rows[:, position][indexes]
            is_cleared &= (self._are_like_values(cells) | cells.is_in(cleared)).fill_null(True)
        starts_with_name = rows[:, self._layout.positions[0]][indexes].is_in(self._names).fill_null(False)
        return is_cleared & ~starts_with_name

    def changes(self, rows: pl.DataFrame) -> pl.Series:
        """Rows at which a column of numbers turns to words, and stays so for three rows."""
        # The further table may be among the first records, and so only the very first tell what a column holds.
        positions = Records(self._records.rows[:3]).positions_of(CellShape.NUMBER)
        columns = [rows[:, position] for position in {*positions[:1], *positions[-1:]}]
        words = any_of(rows.height, map(self._are_words, columns)).arg_true()
        starts_run = (words.diff() > 1).fill_null(True)
        return words.filter(starts_run & (words.shift(-2) == words + 2))

    def _are_words(self, cells: pl.Series) -> pl.Series:
        # Only what sorts after the digits needs the pattern. That is words, and numbers with a sign such as £.
        indexes = (cells >= ":").arg_true()
        return mask_of(len(cells), indexes.filter(~cells[indexes].str.contains(self._number_start)))

    def totals(self, rows: pl.DataFrame) -> pl.Series:
        """Rows with a total's label, or with figures but no name."""
        empties = [rows[:, position].is_null() for position in self._records.usual_positions]
        has_gaps = any_of(rows.height, [empty for empty in empties if empty.any()])
        is_before_break = (has_gaps | rows["after_blank"]).shift(-1, fill_value=False)
        searched = filled(rows.height, True) if self._has_labels else has_gaps | is_before_break
        labelled = self._labelled(rows, searched.arg_true())
        gapped = has_gaps.arg_true()
        return pl.concat([labelled, self._nameless(rows, gapped), self._undated_balances(rows, gapped)])

    def _undated_balances(self, rows: pl.DataFrame, indexes: pl.Series) -> pl.Series:
        dates = self._records.positions_of(CellShape.DATE)
        if not dates or indexes.is_empty():
            return indexes.clear()
        indexes = indexes.filter(rows[:, dates[0]][indexes].is_null())
        texts = rows[indexes].select(pl.col(pl.String))
        return indexes.filter(any_of(len(indexes), (cells.str.contains(f"^{BALANCE.pattern}") for cells in texts)))

    def _labelled(self, rows: pl.DataFrame, indexes: pl.Series) -> pl.Series:
        found = [indexes.clear()]
        for position in self._layout.positions[:JUDGED_COLUMNS] if len(indexes) else ():
            cells = rows[:, position] if len(indexes) == rows.height else rows[:, position][indexes]
            # Word boundaries make a pattern many times slower, so few cells get that far.
            hits = cells.str.contains(TOTAL_WORD).arg_true()
            if len(hits):
                found.append(indexes[hits.filter(cells[hits].str.contains(TOTAL))])
        return pl.concat(found)

    def _nameless(self, rows: pl.DataFrame, indexes: pl.Series) -> pl.Series:
        """Those of these rows that have a figure, and no word or date but those of the row above."""
        indexes = indexes.filter(indexes > 0)
        if indexes.is_empty() or not self.key_positions:
            return indexes.clear()
        indexes = indexes.filter(any_of(len(indexes), (rows[:, key][indexes].is_null() for key in self.key_positions)))
        for position in self.key_positions:
            cells = rows[:, position][indexes]
            indexes = indexes.filter(cells.is_null() | cells.eq_missing(rows[:, position][indexes - 1]))
        figures = (rows[:, position][indexes].is_not_null() for position in self._numbers)
        return indexes.filter(any_of(len(indexes), figures))

    def with_figures(self, rows: pl.DataFrame) -> pl.Series:
        """Rows that have something in a column of numbers."""
        return any_of(rows.height, (rows[:, position].is_not_null() for position in self._numbers)).arg_true()
