"""Measuring what a table is like, and comparing that with a profile's baseline.

Only a gross departure counts: one that a busy week, higher prices or a new category could not explain.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Context, Decimal
from functools import cached_property, partial
from typing import Any

import polars as pl

from rowsift.names import snake_case
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.findings import TableProblem
from rowsift.pipeline.rows import BlockResult
from rowsift.profile.baseline import Baseline, ColumnFigures
from rowsift.settings import FrozenMap
from rowsift.wording import counted, printable

# The sample is every row up to the first limit, then every 97th, and so on. It is the same whatever the blocks' size.
_SAMPLE_STRIDES = ((2_000, 1), (2_000_000, 97), (2**32, 9_973))
# A small file proves little: with fewer values than these, no figure is written down, or none is compared.
_FEWEST_TO_LEARN = 10
_FEWEST_TO_COMPARE = 4
_FEWEST_ROWS_TO_MISS = 24
_ROWS_MAY_SHRINK_BY = 12
# Sizes differ grossly by the first factor if the old size lies outside nearly all new values, and else by the second.
_SIZE_FACTOR = 8
_SIZE_FACTOR_IF_SPREAD = 50
# Some rows may have changed their unit alone: a tenth of them are then this many times what was high.
_HIGH_FACTOR = 15
# A share has changed by more than chance if it lies so many standard errors away.
_STANDARD_ERRORS = 5
_SPAN_MAY_GROW_BY = 10
_YEARS_ASTRAY = 20
_EPOCH = date(1970, 1, 1)
# Numbers that name things or pile up grow without limit, so their size says nothing.
_HAS_NO_USUAL_SIZE = re.compile(
    r"(?:^|_)(?:\w*id|key|no|nr|num|\w*number|ref|code|seq|index|week|day|month|period|\w*balance|\w*saldo|solde|ytd"
    r"|cumulative|running)(?:_|$)"
)
_NAMES_AN_AMOUNT = re.compile(r"(?:^|_)(?:(?:un|pre)?paid|bid|per|of)(?:_|$)")
_TWO_DIGITS = Context(prec=2)


@dataclass(frozen=True, eq=False)
class _BlockSample:
    cells: int
    empty: int
    values: pl.Series | None
    """Some of its numbers as floats, or of its dates as days since 1970."""


@dataclass
class _ColumnSample:
    """What has been seen of one column."""

    cells: int = 0
    empty: int = 0
    pieces: list[pl.Series] = field(default_factory=list)
    is_whole_numbers: bool = False

    @cached_property
    def values(self) -> pl.Series:
        if not self.pieces or len({piece.dtype for piece in self.pieces}) > 1:
            return pl.Series(dtype=pl.Float64)
        return pl.concat(self.pieces)

    @property
    def holds_dates(self) -> bool:
        return self.values.dtype == pl.Int32

    @cached_property
    def sizes(self) -> pl.Series:
        return self.values.filter(self.values != 0).abs()


class TableMeasure:
    """Samples each column of a table, block by block."""

    def __init__(self, unread: Collection[str] = ()) -> None:
        """`unread` are the columns that this run does not read, which are not empty for that."""
        self._unread = unread
        self._rows = 0
        self._sources: set[int] = set()
        self._columns: defaultdict[str, _ColumnSample] = defaultdict(_ColumnSample)

    def add(self, result: BlockResult) -> None:
        self._rows += result.height
        self._sources.add(result.source)
        rows = result.memo.get(
            "sampled rows", (result.block.broken,), (result.start, result.height), partial(_sampled_rows, result)
        )
        for position, column in enumerate(result.columns):
            name = column.plan.name
            is_in_source = column.plan.header_in(result.source) is not None
            if not (column.plan.is_named and is_in_source) or name in self._unread:
                continue
            take_sample = partial(_sample_block, result, position, rows)
            block_sample = result.memo.get(("sample", name), (column, rows), None, take_sample)
            sample = self._columns[name]
            sample.cells += block_sample.cells
            sample.empty += block_sample.empty
            sample.is_whole_numbers = column.cells.values.dtype.is_integer()
            if block_sample.values is not None:
                sample.pieces.append(block_sample.values)

    def baseline(self) -> Baseline:
        """After the last block: return the figures to write down."""
        figures = {name: _figures(name, sample) for name, sample in self._columns.items()}
        said = {name: its_figures for name, its_figures in figures.items() if its_figures != ColumnFigures()}
        return Baseline(int(_rounded(self._rows)), max(len(self._sources), 1), FrozenMap(said))

    def departures(self, baseline: Baseline) -> list[TableProblem]:
        """After the last block: return each way in which this table is grossly unlike the baseline."""
        problems = [_problem(None, words) for words in self._row_departures(baseline)]
        row_growth = self._rows / max(baseline.rows, 1)
        for name, figures in baseline.columns.items():
            if name in self._columns:
                departure = next(_column_departures(figures, self._columns[name], row_growth), None)
                if departure:
                    problems.append(_problem(name, departure))
        return problems

    def _row_departures(self, baseline: Baseline) -> Iterator[str]:
        # Fewer sources have fewer rows, so each source's share must be short too.
        usual_rows = baseline.rows * min(len(self._sources) / max(baseline.sources, 1), 1)
        if usual_rows >= _FEWEST_ROWS_TO_MISS and self._rows * _ROWS_MAY_SHRINK_BY <= usual_rows:
            yield f"has only {counted(self._rows, 'row')}, where the baseline has about {baseline.rows:,}"


def _problem(column: str | None, words: str) -> TableProblem:
    subject = "The table" if column is None else printable(column)
    return TableProblem(column, "baseline", "stop", words, f"{subject} {words}", is_drift=True)


# Sampling


def _sampled_rows(result: BlockResult) -> pl.Series:
    stop = result.start + result.height
    pieces = []
    lower_limit = 0
    for upper_limit, stride in _SAMPLE_STRIDES:
        first = math.ceil(max(result.start, lower_limit) / stride) * stride
        last = min(stop, upper_limit)
        if first < last:
            pieces.append(pl.int_range(first - result.start, last - result.start, stride, dtype=pl.UInt32, eager=True))
        lower_limit = upper_limit
    rows = pl.concat(pieces) if pieces else pl.Series(dtype=pl.UInt32)
    return rows.filter(~result.block.is_broken[rows]) if len(result.block.broken) else rows


def _sample_block(result: BlockResult, position: int, rows: pl.Series) -> _BlockSample:
    cells = result.height - len(result.block.broken)
    return _BlockSample(cells, result.empty_cells(position), _measurable_values(result.columns[position], rows))


def _measurable_values(column: ColumnResult, rows: pl.Series) -> pl.Series | None:
    dtype = column.cells.values.dtype
    if dtype.is_numeric():
        return column.cells.values[rows].drop_nulls().cast(pl.Float64).alias("")
    if dtype in (pl.Date, pl.Datetime):
        return column.cells.values[rows].drop_nulls().cast(pl.Date).to_physical().alias("")
    return None


# Writing the figures down


def _figures(name: str, sample: _ColumnSample) -> ColumnFigures:
    if sample.cells < _FEWEST_TO_LEARN:
        return ColumnFigures()
    empty = _share(sample.empty, sample.cells)
    values = sample.values
    if len(values) < _FEWEST_TO_LEARN:
        return ColumnFigures(empty)
    if sample.holds_dates:
        first = _quantile(values, 0.05)
        last = _quantile(values, 0.95)
        return ColumnFigures(
            empty, days=int(_rounded(last - first + 1)), first_year=_year(first), last_year=_year(last)
        )
    if not _has_usual_size(name, sample):
        return ColumnFigures(empty)
    has_sizes = len(sample.sizes) >= _FEWEST_TO_LEARN
    return ColumnFigures(
        empty,
        size=_rounded(_quantile(sample.sizes, 0.5)) if has_sizes else None,
        high=_rounded(_quantile(sample.sizes, 0.95)) if has_sizes else None,
        negative=_share(int((sample.values < 0).sum()), len(sample.sizes)) if has_sizes else None,
        zero=_share(len(values) - len(sample.sizes), len(values)) or None,
    )


def _has_usual_size(name: str, sample: _ColumnSample) -> bool:
    """Whether next week's numbers will be about as large. Ids and counters are not."""
    words = snake_case(name)
    if _HAS_NO_USUAL_SIZE.search(words) and not _NAMES_AN_AMOUNT.search(words):
        return False
    values = sample.values
    top = values.head(_SAMPLE_STRIDES[0][0])
    counts_rows = top.n_unique() > 0.9 * len(top) and _quantile(top.sort().diff().drop_nulls(), 0.5) == 1
    return not (sample.is_whole_numbers and (counts_rows or top.is_sorted()))


def _quantile(values: pl.Series, share: float) -> float:
    quantile: Any = values.quantile(share, "nearest")
    return float(quantile)


def _rounded(number: float) -> Decimal:
    return _TWO_DIGITS.create_decimal(repr(number)).normalize()


def _share(count: float, total: int) -> Decimal:
    return Decimal(repr(round(count / total, 2))).normalize()


def _year(days: float) -> int:
    return (_EPOCH + timedelta(days)).year


# Comparing


def _column_departures(before: ColumnFigures, sample: _ColumnSample, row_growth: float) -> Iterator[str]:
    """Say how a column has changed, the plainest way first."""
    if before.empty is not None and _has_risen_grossly(before.empty, sample.empty, sample.cells):
        yield f"is empty in {sample.empty / sample.cells:.0%} of the rows, up from {before.empty:.0%}"
    if len(sample.values) < _FEWEST_TO_COMPARE:
        return
    if sample.holds_dates:
        yield from _date_departures(before, sample.values, row_growth)
        return
    zeros = len(sample.values) - len(sample.sizes)
    if before.size is not None and _has_risen_grossly(before.zero or Decimal(0), zeros, len(sample.values)):
        yield f"is 0 in {zeros / len(sample.values):.0%} of the rows, up from {before.zero or 0:.0%}"
    if len(sample.sizes) >= _FEWEST_TO_COMPARE:
        yield from _size_departures(before, sample.sizes)
        yield from _sign_departures(before, int((sample.values < 0).sum()), len(sample.sizes))


def _is_beyond_chance(share_before: Decimal, count: int, total: int) -> bool:
    # A share of 0 or 1 in one file does not mean never or always.
    expected = min(max(float(share_before), 0.05), 0.95)
    standard_error = math.sqrt(expected * (1 - expected) / total)
    return abs(count / total - float(share_before)) >= _STANDARD_ERRORS * standard_error


def _has_risen_grossly(share_before: Decimal, count: int, total: int) -> bool:
    """Whether the share of empty cells or zeros has gone from few to most, or from at most half to all."""
    if total < _FEWEST_TO_COMPARE:
        return False
    share = count / total
    is_gross = share - float(share_before) >= 0.5 or (count == total and share_before <= Decimal("0.7"))
    return is_gross and _is_beyond_chance(share_before, count, total)


def _size_departures(before: ColumnFigures, sizes: pl.Series) -> Iterator[str]:
    if not before.size:
        return
    size_before = float(before.size)
    size = _quantile(sizes, 0.5)
    factor = max(size / size_before, size_before / size)
    # The median of a column with two kinds of value can jump from one kind to the other.
    is_outside_nearly_all = not _quantile(sizes, 0.05) / 2 <= size_before <= _quantile(sizes, 0.95) * 2
    is_outside_most = not _quantile(sizes, 0.25) / 3 <= size_before <= _quantile(sizes, 0.75) * 3
    is_sure = len(sizes) >= _FEWEST_TO_LEARN
    if (is_sure and factor >= _SIZE_FACTOR and is_outside_nearly_all) or (
        factor >= _SIZE_FACTOR_IF_SPREAD and is_outside_most
    ):
        direction = "larger" if size > size_before else "smaller"
        yield f"is about {_rounded(factor):,f} times {direction}: usually {_rounded(size):,f}, and was {before.size:,f}"
    if before.high:
        limit = before.high * _HIGH_FACTOR
        far_above = int((sizes > float(limit)).sum())
        if far_above >= max(5, 0.1 * len(sizes)):
            share = far_above / len(sizes)
            yield f"is over {limit:,f} in {share:.0%} of the rows, and was seldom over {before.high:,f}"


def _sign_departures(before: ColumnFigures, negatives: int, total: int) -> Iterator[str]:
    if before.negative is None:
        return
    share = negatives / total
    has_shifted = abs(share - float(before.negative)) >= 0.35 and (share - 0.5) * (float(before.negative) - 0.5) < 0
    has_lost_its_signs = negatives == 0 and before.negative >= Decimal("0.1")
    if (has_shifted or has_lost_its_signs) and _is_beyond_chance(before.negative, negatives, total):
        yield f"is negative in {share:.0%} of the rows, and was in {before.negative:.0%}"


def _date_departures(before: ColumnFigures, days: pl.Series, row_growth: float) -> Iterator[str]:
    if before.days is None or before.first_year is None or before.last_year is None:
        return
    first = _quantile(days, 0.1)
    last = _quantile(days, 0.9)
    span = int(last - first) + 1
    span_growth = span / max(before.days, 1)
    # A file that catches up on several months has more rows too, and leaves few days out.
    is_scattered = span_growth > 4 * row_growth and days.n_unique() * 4 < span
    if span > 45 and span_growth >= _SPAN_MAY_GROW_BY and is_scattered:
        yield f"spans about {span:,} days, and spanned {before.days:,}: day and month may have been swapped"

    is_far_behind = _year(first) < before.first_year - _YEARS_ASTRAY - (before.last_year - before.first_year)
    is_far_ahead = _year(last) > max(before.last_year + _YEARS_ASTRAY, date.today().year + 1)
    if is_far_behind or is_far_ahead:
        yield f"runs from {_year(first)} to {_year(last)}, and ran from {before.first_year} to {before.last_year}"
