"""The few values of a whole file that could have changed the draft, had they been in its sample."""

from collections import defaultdict
from itertools import chain, zip_longest

import polars as pl
from msgspec import Struct, field

from rowsift.assist.suggest.lookalikes import SPAN
from rowsift.assist.suggest.types import ODD_TEXT
from rowsift.assist.suggest.words import found_in
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.memo import Task, run_tasks
from rowsift.pipeline.rows import BlockResult
from rowsift.series import matches, row_numbers
from rowsift.values.date_spellings import FULL_YEAR
from rowsift.values.vocabulary import TYPED_NULL_WORDS

_MOST_SHAPES = 100
_MOST_OF_A_SHAPE = 10
_PERCENT_POWER_OR_LONG = "%|[0-9][eE]|[0-9]{16}"
_DIGITS_OF_A_QUANTITY = 15


class _ColumnOddities(Struct):
    by_shape: dict[str, list[str]] = field(default_factory=dict)
    """The first few values of each shape, in which `12A` is `9A`."""
    null_words: set[str] = field(default_factory=set)
    by_year: dict[int, str] = field(default_factory=dict)
    """One date for each two-digit year."""

    def add_odd(self, text: pl.Series) -> None:
        text = text.unique(maintain_order=True)
        null_words = found_in(text, TYPED_NULL_WORDS)
        if null_words:
            self.null_words.update(null_words)
            text = text.filter(~text.is_in(null_words))
        shapes = text.str.replace_all("[0-9]+", "9").str.replace_all(r"\p{L}{2,}", "a")
        groups = pl.DataFrame({"shape": shapes, "value": text}).group_by("shape", maintain_order=True)
        for shape, values in groups.agg(pl.col("value").head(_MOST_OF_A_SHAPE)).iter_rows():
            if shape in self.by_shape or len(self.by_shape) < _MOST_SHAPES:
                distinct = dict.fromkeys([*self.by_shape.get(shape, ()), *values])
                self.by_shape[shape] = list(distinct)[:_MOST_OF_A_SHAPE]

    def add_short_years(self, text: pl.Series, values: pl.Series) -> None:
        is_short = ~text.str.contains(FULL_YEAR) & values.is_not_null()
        values = values.filter(is_short)
        # Moments that no one type can hold are ISO text.
        years = values.dt.year() if values.dtype.is_temporal() else values.str.head(4).cast(pl.Int32)
        firsts = years.arg_unique()
        for year, value in zip(years[firsts], text.filter(is_short)[firsts], strict=True):
            self.by_year.setdefault(year, value)


class Oddities:
    """Collects odd values from every block of one evaluation. What it keeps does not depend on the blocks' size."""

    def __init__(self, *, wanted: bool) -> None:
        self._wanted = wanted
        self._columns: defaultdict[str, _ColumnOddities] = defaultdict(_ColumnOddities)

    def of(self, name: str, most: int) -> list[str]:
        """The column's null words and years, and at `most` so many other values."""
        if name not in self._columns:
            return []
        column = self._columns[name]
        # One of each shape comes before a second of any, so that much of one kind hides no other.
        in_turns = filter(None, chain.from_iterable(zip_longest(*column.by_shape.values())))
        return [*sorted([*column.null_words, *column.by_year.values()]), *list(in_turns)[:most]]

    def add(self, result: BlockResult) -> None:
        if not self._wanted:
            return
        for column in _columns_looked_at(result):
            rows = _odd_rows_task(result, column).run()
            if len(rows):
                self._columns[column.plan.name].add_odd(column.tidied.text_at(rows))
            if column.scanned.scan.evidence.dates.short_years:
                self._columns[column.plan.name].add_short_years(column.text, column.cells.values)


def look_ahead_for_oddities(result: BlockResult) -> None:
    """Do the slow part of `Oddities.add` now, for a block whose memo will keep it."""
    run_tasks([_odd_rows_task(result, column) for column in _columns_looked_at(result)], are_light=False)


def _columns_looked_at(result: BlockResult) -> list[ColumnResult]:
    return [column for column in result.columns if column.plan.is_named and column.tidied.stored.count()]


def _odd_rows_task(result: BlockResult, column: ColumnResult) -> Task[pl.Series]:
    block = result.block

    def odd_rows() -> pl.Series:
        is_odd = _is_odd(column)
        return row_numbers(0) if is_odd is None else (is_odd & ~block.is_broken).arg_true()

    inputs = (column.tidied, column.cells, block.broken)
    return Task(result.memo, ("odd rows", column.plan.name), inputs, column.plan.parsing, odd_rows)


def _is_odd(column: ColumnResult) -> pl.Series | None:
    """True for what the type cannot read, and for what it reads although that speaks for another type."""
    kind = column.plan.column.type
    text = column.text
    if kind == "text":
        coded = column.tidied.coded
        has_any = found_in(coded.distinct if coded else text, ODD_TEXT)
        return matches(text, ODD_TEXT) if has_any else None

    is_telling = _speaks_for_another_type(column)
    values = column.cells.values
    if values.null_count() == text.null_count():
        return is_telling
    is_unread = text.is_not_null() & values.is_null()
    return is_unread if is_telling is None else is_unread | is_telling


def _speaks_for_another_type(column: ColumnResult) -> pl.Series | None:
    settings = column.plan.column
    if settings.type == "integer":
        extremes = (column.cells.values.min(), column.cells.values.max())
        if any(isinstance(value, int) and abs(value) >= 10**_DIGITS_OF_A_QUANTITY for value in extremes):
            return column.text.str.len_bytes() > _DIGITS_OF_A_QUANTITY
    if settings.type == "decimal" and settings.get("percent") != "always":
        return column.text.str.contains(_PERCENT_POWER_OR_LONG)
    if column.scanned.scan.evidence.dates.zoned:
        return matches(column.text, SPAN)
    return None
