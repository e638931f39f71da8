"""Lines that only continue a cell of the record above, as the details of a payment do in many bank statements."""

import math
from collections.abc import Collection

import polars as pl

from rowsift.layout.cells import CellShape
from rowsift.layout.layout import Layout
from rowsift.layout.rows import Row
from rowsift.layout.totals import has_summary_label
from rowsift.series import any_of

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
    return all(row.at(first) and CellShape.DATE in row.kinds and CellShape.NUMBER in row.kinds for row in records)


class Joiner:
    """Joins such lines to their records, in frames with a column for each cell, then `line` and `after_blank`."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._date_positions = layout.records.positions_of(CellShape.DATE)
        self._first_joined_line = math.inf

    def join(
        self, rows: pl.DataFrame, misfit_lines: Collection[int], is_last: bool
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rows with their continuations joined to them, and the rows that were those continuations."""
        runs = self._runs_of_text(rows, misfit_lines, is_last)
        if runs.is_empty():
            return rows, rows.clear()
        runs = self._continuations(rows, runs)
        for position in self._layout.positions:
            rows = rows.with_columns(_joined(rows[:, position], runs))
        is_joined = pl.int_range(pl.len(), dtype=pl.UInt32).is_in(runs["index"].implode())
        return rows.filter(~is_joined), rows.filter(is_joined)

    def _runs_of_text(self, rows: pl.DataFrame, misfit_lines: Collection[int], is_last: bool) -> pl.DataFrame:
        """The `index` of each row that has only text, with that of the `record` above its run and the row `after` it.

        Text in rows 1, 2 and 5 gives (1, 0, 3), (2, 0, 3) and (5, 4, 6). A run that may yet go on is left for later.
        """
        indexes = rows[:, self._layout.positions[0]].is_null().arg_true()
        if indexes.is_empty():
            return pl.DataFrame()
        for position in self._layout.value_positions:
            indexes = indexes.filter(rows[:, position][indexes].is_null())
        indexes = indexes.filter(~rows["line"][indexes].is_in(pl.Series(list(misfit_lines), dtype=pl.Int64).implode()))

        index = pl.col("index").cast(pl.Int64)
        runs = pl.DataFrame({"index": indexes}).with_columns(
            record=pl.when(index.diff().ne_missing(1)).then(index - 1).forward_fill(),
            after=pl.when(index.diff(-1).ne_missing(-1)).then(index + 1).backward_fill(),
        )
        is_short = pl.col("after") - pl.col("record") - 1 <= MOST_WRAPPED_LINES
        has_ended = pl.lit(is_last) | (pl.col("after") < rows.height)
        return runs.filter(pl.col("record") >= 0, is_short, has_ended)

    def _continuations(self, rows: pl.DataFrame, runs: pl.DataFrame) -> pl.DataFrame:
        """The start of each run, for as long as its lines have one or two cells under text of a dated record."""
        lines = rows[runs["index"]]
        records = rows[runs["record"]]
        is_dated = any_of(rows.height, (rows[:, position].is_not_null() for position in self._date_positions))
        fits = is_dated[runs["record"]] & ~lines["after_blank"]
        fits &= lines.select(pl.sum_horizontal(pl.col(pl.String).is_not_null())).to_series() <= 2
        for position in self._layout.positions:
            fits &= lines[:, position].is_null() | records[:, position].is_not_null()

        # Below the last record of a table that has had no such line, lone words are as likely to be a note.
        is_inside = is_dated.extend_constant(False, 1)[runs["after"]]
        self._first_joined_line = min([self._first_joined_line, *lines["line"].filter(fits & is_inside).head(1)])
        for number in (fits & ~is_inside).arg_true():
            *cells, line, _ = lines.row(number)
            row = Row(line, [cell or "" for cell in cells])
            fits[number] = line > self._first_joined_line and not row.is_worded_as_note

        latest_misfit = pl.when(~fits).then(pl.col("index")).forward_fill().fill_null(0)
        return runs.filter(latest_misfit <= pl.col("record"))


def _joined(column: pl.Series, runs: pl.DataFrame) -> pl.Series:
    """The column with the text of these runs added to that of their records."""
    parts = runs.with_columns(text=column[runs["index"]]).drop_nulls("text")
    if parts.is_empty():
        return column
    rests = parts.group_by("record").agg(rest=_open_ended(pl.col("text").str.strip_chars_start()).str.join(""))
    whole = _open_ended(pl.lit(column[rests["record"]])) + pl.col("rest").str.strip_chars_end()
    return column.clone().scatter(rests["record"], rests.select(whole).to_series())


def _open_ended(text: pl.Expr) -> pl.Expr:
    """The text ready for more to be added: with one space after it, unless it ends in a hyphen."""
    trimmed = text.str.strip_chars_end()
    return pl.when(trimmed.str.ends_with("-")).then(trimmed).otherwise(trimmed + " ")
