"""Rows among the records that only add up those above them, and would double every sum."""

import polars as pl

from rowsift.layout.amounts import MOST_COLUMNS, cents
from rowsift.layout.cells import DASHES
from rowsift.layout.layout import Layout
from rowsift.layout.vocabulary import BARE_TOTAL, PLAIN_TOTAL, SUBTOTAL, TOTAL, TOTAL_WORD
from rowsift.series import any_of, nulls, row_numbers

# Of a longer group only the end is at hand, so there a total is a number that outweighs all of that.
_GROUP_ROWS = 1000
_NO_WORD = r"^[^\p{L}]*(?:[A-Z]{1,3}|kr\.?|zł|Kč)?[^\p{L}]*$"


class Subtotals:
    """Sees each row of a table once, in order.

    A sum can match by chance, so the less a row's wording and gaps say, the more is asked of its numbers.
    """

    def __init__(self, layout: Layout, held_rows: int) -> None:
        """The caller can still change its verdict on the last `held_rows` rows."""
        self._layout, self._held_rows = layout, held_rows
        self._above, self._seen = pl.DataFrame(), 0
        self._last_total: int | None = None
        self._doubtful: tuple[int, int, str | None] | None = None

    def among(self, new: pl.DataFrame) -> list[int]:
        """The lines of the totals that these rows bring to light."""
        rows = self._above.vstack(new) if self._above.width else new
        first, offset = self._above.height, self._seen - self._above.height
        self._above, self._seen = rows.tail(_GROUP_ROWS + 2), self._seen + new.height
        if not self._layout.amount_positions or (suspects := self._suspects(rows)) is None:
            return []
        lines = []
        for row in self._weighed(rows, suspects).filter(pl.col("index") >= first).iter_rows(named=True):
            index, is_habit = row["index"] + offset, self._last_total is not None
            is_of_totals = row["outweighs"] and self._last_total == index - 1
            if row["is_sure"] or is_of_totals or (is_habit and (row["adds_up"] or row["says_so"])):
                found = [row["line"]]
            elif not row["adds_up"]:
                continue
            else:
                # One such row may be chance. A category of a statistics table would keep its label.
                before, self._doubtful = self._doubtful, (index, row["line"], row["label"])
                if not before or index - before[0] > self._held_rows or (row["label"] or "") == before[2]:
                    continue
                found = [before[1], row["line"]]
            lines += found
            self._last_total = index
        return lines

    def _suspects(self, rows: pl.DataFrame) -> pl.DataFrame | None:
        """Rows with a total's label or none, that otherwise hold only numbers and the keys of the row above."""
        if (found := self._labelled_or_nameless(rows)) is None:
            return None
        # Most are ruled out by their first few cells.
        for at in self._layout.positions[:MOST_COLUMNS]:
            cell, upper = rows[:, at][found["index"]], rows[:, at][found["index"] - 1]
            if not cell.count():
                continue
            is_figure = cell.str.contains(_NO_WORD if at in self._layout.amount_positions else r"^\W*$")
            found = found.filter(is_figure.fill_null(True) | cell.eq_missing(found["label"]) | cell.eq_missing(upper))
            if found.is_empty():
                return None
        label, has_gaps = pl.col("label"), pl.col("has_gaps")
        uppers = [rows[:, at][found["index"] - 1] for at in self._layout.positions[:MOST_COLUMNS]]
        names_group = pl.any_horizontal(
            label.str.ends_with(pl.lit(" " + upper)) | label.str.starts_with(pl.lit(upper + " ")) for upper in uppers
        )
        is_subtotal = label.str.contains(SUBTOTAL).fill_null(False)
        is_plain = (label.str.contains(PLAIN_TOTAL) & has_gaps) | is_subtotal | names_group
        # With all its cells filled, a row that is simply called Total is a category.
        is_category = label.str.contains(BARE_TOTAL).fill_null(False) & ~has_gaps
        found = found.with_columns(is_plain=is_plain.fill_null(False), is_subtotal=is_subtotal).filter(~is_category)
        return None if found.is_empty() else found

    def _labelled_or_nameless(self, rows: pl.DataFrame) -> pl.DataFrame | None:
        layout = self._layout
        empties = [column.is_null() for at in layout.filled_positions if (column := rows[:, at]).has_nulls()]
        if not (empties or layout.has_totals):
            return None
        has_gaps = any_of(rows.height, empties)
        index = row_numbers(rows.height) if layout.has_totals else has_gaps.arg_true()
        index = index.filter(index > 0)
        columns = [rows[:, at][index] for at in layout.positions[:MOST_COLUMNS]]
        gaps = sum((empty[index].cast(pl.Int32) for empty in empties), pl.zeros(len(index), pl.Int32, eager=True))
        label = _first_label(columns)
        found = pl.DataFrame({"index": index, "line": rows["line"][index], "label": label, "has_gaps": gaps > 0})
        if (is_nameless := columns[0].is_null() & (gaps > 1)).any():
            # Broken lines have no cells, and may be a large share of the rows.
            is_nameless &= any_of(len(index), (rows[:, at].is_not_null()[index] for at in layout.amount_positions))
        found = found.filter(label.is_not_null() | is_nameless)
        if found.is_empty():
            return None
        names = (rows[:, at][found["index"]] for at in layout.name_positions[:MOST_COLUMNS])
        dashes = [(name.str.strip_chars(f" {DASHES}") == "").fill_null(False) for name in names]
        return found.with_columns(has_gaps=any_of(found.height, [found["has_gaps"], *dashes]))

    def _weighed(self, rows: pl.DataFrame, suspects: pl.DataFrame) -> pl.DataFrame:
        """Those that may be totals, going by the sums of the rows since the suspect before."""
        stops = suspects["index"].cast(pl.Int64)
        sizes = stops - stops.shift(fill_value=-1) - 1
        starts = stops - sizes.clip(1, _GROUP_ROWS)
        amounts = rows[starts[0] : stops[-1] + 1].select(
            cents(pl.col(f"c{at}")) for at in self._layout.amount_positions[:MOST_COLUMNS]
        )
        own = amounts[stops - starts[0]]
        running = amounts.select(pl.all().cum_sum() - pl.all())
        sums = running[stops - starts[0]] - running[starts - starts[0]]
        pairs = list(zip(own, sums, strict=True))
        stated = pl.sum_horizontal(total != 0 for total in own)
        equal = pl.sum_horizontal((total != 0) & (total == added) for total, added in pairs)
        larger = pl.sum_horizontal((total != 0) & (total.abs() >= added.abs()) for total, added in pairs)
        size, is_plain, has_gaps = pl.lit(sizes), pl.col("is_plain"), pl.col("has_gaps")
        is_marked = has_gaps & pl.col("label").is_not_null()
        adds_up = (size > 1) & (equal > 0) & (equal == stated)
        outweighs = is_marked & (larger > 0) & (larger == stated)
        return suspects.select(
            "index",
            "line",
            "label",
            adds_up=adds_up,
            outweighs=outweighs,
            says_so=is_plain & has_gaps,
            is_sure=(is_plain & (size > 0) & (equal > 0))
            | (is_marked & adds_up)
            | (is_plain & outweighs & (size > _GROUP_ROWS))
            | (pl.col("is_subtotal") & has_gaps),
        ).filter(pl.any_horizontal("adds_up", "outweighs", "says_so", "is_sure"))


def _first_label(columns: list[pl.Series]) -> pl.Series:
    """In each row, the first cell that is worded as a total."""
    cells, height = pl.concat([column.alias("") for column in columns]), len(columns[0])
    # Word boundaries make a pattern many times slower, so few cells get that far.
    places = cells.str.contains(TOTAL_WORD).arg_true()
    if len(places):
        places = places.filter(cells[places].str.contains(TOTAL))
        places = places.filter((places % height).is_first_distinct())
    return nulls(height).scatter(places % height, cells[places]) if len(places) else nulls(height)
