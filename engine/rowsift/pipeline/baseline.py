"""Writing down what a table is like, and comparing a table with a profile's baseline.

Only a gross departure counts: one that a busy week, higher prices or a new category could not explain.
"""

import math
import re
from collections.abc import Collection, Iterator
from datetime import date, timedelta
from decimal import Context, Decimal

import polars as pl

from rowsift.names import snake_case
from rowsift.pipeline.findings import TableProblem
from rowsift.pipeline.measuring import UNBROKEN_RUN, ColumnSample, Spelling, TableSample, quantile
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.swaps import Compared, lower_columns, swapped_columns
from rowsift.profile.baseline import Baseline, ColumnFigures
from rowsift.settings import FrozenMap
from rowsift.structs import replace
from rowsift.values.hints import hints
from rowsift.wording import counted, printable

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
# A column is optional if so many of its cells are empty, or 0.
_OPTIONAL = Decimal("0.5")
_FEWEST_REPEATS = 5
_GROSS_REPEATS = 0.1
_FEWEST_GARBLED = 3
_MOSTLY = Decimal("0.8")
_MANY_AMOUNTS = 20
_FEW_DEGREES = Decimal(5)
_SPAN_MAY_GROW_BY = 10
_LONGEST_CATCHING_UP = 2 * 366
_YEARS_ASTRAY = 20
_EPOCH = date(1970, 1, 1)
# Numbers that name things or pile up grow without limit, so their size says nothing.
_HAS_NO_USUAL_SIZE = re.compile(
    r"(?:^|_)(?:\w*id|key|no|nr|num|\w*number|ref|code|seq|index|week|day|month|period|\w*balance|\w*saldo|solde|ytd"
    r"|cumulative|running)(?:_|$)"
)
_NAMES_AN_AMOUNT = re.compile(r"(?:^|_)(?:(?:un|pre)?paid|bid|per|of)(?:_|$)")
_TWO_DIGITS = Context(prec=2)


class TableMeasure:
    """Measures a table, block by block."""

    def __init__(self, unread: Collection[str] = ()) -> None:
        """`unread` are the columns that this run does not read, which are not empty for that."""
        self._table = TableSample(unread)

    def add(self, result: BlockResult) -> None:
        self._table.add(result)

    def baseline(self) -> Baseline:
        """After the last block: return the figures to write down."""
        table = self._table
        lower = lower_columns({name: sample for name, sample in table.columns.items() if _keeps_its_rank(name, sample)})
        columns = {
            name: replace(_figures(name, sample), above=lower.get(name))
            for name, sample in table.columns.items()
            if sample.cells >= _FEWEST_TO_LEARN
        }
        searched = len(table.row_hashes)
        return Baseline(
            rows=int(_rounded(table.rows)),
            sources=max(len(table.sources), 1),
            columns=FrozenMap(columns),
            repeats=_share(table.repeats, searched) if searched >= _FEWEST_TO_LEARN else None,
        )

    def departures(self, baseline: Baseline) -> list[TableProblem]:
        """After the last block: return each way in which this table is grossly unlike the baseline."""
        table = self._table
        row_growth = table.rows / max(baseline.rows, 1)
        columns = [
            Compared(name, before, table.columns[name])
            for name, before in baseline.columns.items()
            if name in table.columns
        ]
        problems = [_problem(None, words) for words in _row_departures(baseline, table, row_growth)]
        explained: set[str] = set()
        for name, other in swapped_columns(columns):
            if name not in explained:
                problems.append(_problem(name, f"seems to have changed places with {printable(other)}"))
                explained.update((name, other))
        for column in columns:
            departure = next(_column_departures(column, row_growth), None)
            if departure and column.name not in explained:
                problems.append(_problem(column.name, departure))
        return problems


def _problem(column: str | None, words: str) -> TableProblem:
    subject = "The table" if column is None else printable(column)
    return TableProblem(column, "baseline", "stop", words, f"{subject} {words}", is_drift=True)


# Writing the figures down


def _figures(name: str, sample: ColumnSample) -> ColumnFigures:
    spelling = sample.spelling
    figures = ColumnFigures(
        empty=_share(sample.empty, sample.cells),
        padded=_share_if_any(spelling.padded, sample.count),
        rounded=_share_if_any(spelling.rounded, sample.count),
        garbled=_share_if_any(spelling.garbled, spelling.accented),
    )
    if sample.count < _FEWEST_TO_LEARN:
        return figures
    if spelling.texts:
        return _with_text_figures(figures, spelling)
    if sample.holds_dates:
        first = quantile(sample.values, 0.05)
        last = quantile(sample.values, 0.95)
        return replace(figures, days=int(_rounded(last - first + 1)), first_year=_year(first), last_year=_year(last))
    return _with_number_figures(figures, sample) if _has_usual_size(name, sample) else figures


def _with_text_figures(figures: ColumnFigures, spelling: Spelling) -> ColumnFigures:
    words = _rounded(spelling.mean_words)
    return replace(
        figures,
        length=_rounded(spelling.mean_length),
        words=words if words > 1 else None,
        digits=_share_if_any(spelling.digits, spelling.characters),
    )


def _with_number_figures(figures: ColumnFigures, sample: ColumnSample) -> ColumnFigures:
    sizes = sample.sizes
    figures = replace(figures, zero=_share_if_any(len(sample.values) - len(sizes), len(sample.values)))
    if len(sizes) < _FEWEST_TO_LEARN:
        return figures
    return replace(
        figures,
        size=_rounded(quantile(sizes, 0.5)),
        high=_rounded(quantile(sizes, 0.95)),
        negative=_share(int((sample.values < 0).sum()), len(sizes)),
        fractions=_share_if_any(sample.fractions, len(sizes)),
    )


def _keeps_its_rank(name: str, sample: ColumnSample) -> bool:
    """Whether a column that is above another this week may be expected to stay there."""
    if len(sample.values) < _FEWEST_TO_LEARN or hints(name) & {"temperature", "swinging", "planned"}:
        return False
    return sample.holds_dates or _has_usual_size(name, sample)


def _has_usual_size(name: str, sample: ColumnSample) -> bool:
    """Whether next week's numbers will be about as large. Ids and counters are not."""
    words = snake_case(name)
    if _HAS_NO_USUAL_SIZE.search(words) and not _NAMES_AN_AMOUNT.search(words):
        return False
    values = sample.values
    top = values.head(UNBROKEN_RUN)
    counts_rows = top.n_unique() > 0.9 * len(top) and quantile(top.sort().diff().drop_nulls(), 0.5) == 1
    return not (sample.is_whole_numbers and (counts_rows or top.is_sorted()))


def _rounded(number: float) -> Decimal:
    return _TWO_DIGITS.create_decimal(repr(number)).normalize()


def _share(count: float, total: int) -> Decimal:
    return Decimal(repr(round(count / total, 2))).normalize()


def _share_if_any(count: int, total: int) -> Decimal | None:
    return max(_share(count, total), Decimal("0.01")) if count else None


def _year(days: float) -> int:
    return (_EPOCH + timedelta(days)).year


# Comparing


def _row_departures(baseline: Baseline, table: TableSample, row_growth: float) -> Iterator[str]:
    # Fewer sources have fewer rows, so each source's share must be short too.
    usual_rows = baseline.rows * min(len(table.sources) / max(baseline.sources, 1), 1)
    if usual_rows >= _FEWEST_ROWS_TO_MISS and table.rows * _ROWS_MAY_SHRINK_BY <= usual_rows:
        yield f"has only {counted(table.rows, 'row')}, where the baseline has about {baseline.rows:,}"

    if baseline.repeats is not None and table.repeats >= _FEWEST_REPEATS:
        # Rows that can be equal by chance are so more often when there are more of them.
        by_chance = (3 * float(baseline.repeats) + 2 / max(baseline.rows, 1)) * max(row_growth, 1)
        share = table.repeats / len(table.row_hashes)
        if share >= by_chance + _GROSS_REPEATS:
            yield f"has exact copies of earlier rows in {share:.0%} of its rows, up from {baseline.repeats:.0%}"


def _column_departures(column: Compared, row_growth: float) -> Iterator[str]:
    """Say how a column has changed, the plainest way first."""
    before = column.before
    sample = column.sample
    if before.empty is not None and _has_risen_grossly(before.empty, sample.empty, sample.cells):
        yield f"is empty in {sample.empty / sample.cells:.0%} of the rows, up from {before.empty:.0%}"
    if sample.count < _FEWEST_TO_COMPARE:
        return
    yield from _code_departures(column)
    if sample.spelling.texts:
        yield from _text_departures(before, sample.spelling)
    elif sample.holds_dates:
        yield from _span_departures(before, sample, row_growth)
        yield from _year_departures(before, sample.values)
    else:
        yield from _number_departures(column)


def _code_departures(column: Compared) -> Iterator[str]:
    before = column.before
    spelling = column.sample.spelling
    count = column.sample.count
    if _has_risen_grossly(before.rounded or Decimal(0), spelling.rounded, count):
        yield f"looks rounded by a spreadsheet in {spelling.rounded / count:.0%} of the rows"

    yield from _padding_departures(column)


def _padding_departures(column: Compared) -> Iterator[str]:
    before = column.before
    spelling = column.sample.spelling
    if column.sample.is_whole_numbers:
        is_quantity = bool(hints(column.name) & {"count", "measure", "money", "moment", "calendar"})
        if spelling.padded and not before.padded and not is_quantity:
            yield 'has gained leading zeros, which an integer loses: set type = "text" if they belong to a code'
    elif before.padded and before.length and spelling.texts and not spelling.padded:
        # Codes that count up lose their zeros too, but get no shorter.
        is_shorter = spelling.mean_length <= float(before.length) - float(before.padded) / 2
        if is_shorter and float(before.padded) * spelling.texts >= _FEWEST_TO_LEARN:
            yield f"has lost its leading zeros, which {before.padded:.0%} of its codes had"


def _text_departures(before: ColumnFigures, spelling: Spelling) -> Iterator[str]:
    are_many = spelling.garbled >= max(_FEWEST_GARBLED, 0.02 * spelling.texts)
    if are_many and 2 * spelling.garbled >= spelling.accented and not before.garbled:
        yield "has garbled accents, as in MÃ¼ller or M?ller: export it again as UTF-8"


def _number_departures(column: Compared) -> Iterator[str]:
    before = column.before
    values = column.sample.values
    sizes = column.sample.sizes
    zeros = len(values) - len(sizes)
    if before.size is not None and _has_risen_grossly(before.zero or Decimal(0), zeros, len(values)):
        yield f"is 0 in {zeros / len(values):.0%} of the rows, up from {before.zero or 0:.0%}"
    if len(sizes) < _FEWEST_TO_COMPARE:
        return

    hinted = hints(column.name)
    if "temperature" in hinted and before.size and before.high:
        # From 1 degree to 20 is the spring, and no change of unit.
        before = replace(before, size=max(before.size, _FEW_DEGREES), high=max(before.high, _FEW_DEGREES))
        sizes = sizes.clip(lower_bound=float(_FEW_DEGREES))
    yield from _size_departures(before, sizes)
    if not hinted & {"temperature", "swinging"}:
        yield from _sign_departures(before, int((values < 0).sum()), len(sizes))
    yield from _rounding_departures(before, column.sample)


def _rounding_departures(before: ColumnFigures, sample: ColumnSample) -> Iterator[str]:
    had_fractions = before.fractions is not None and before.fractions >= _MOSTLY
    # A few prices may all have become round.
    if had_fractions and not sample.fractions and sample.sizes.n_unique() >= _MANY_AMOUNTS:
        yield f"has only whole numbers, as if it was rounded: {before.fractions:.0%} had a fraction"


def _is_beyond_chance(share_before: Decimal, count: int, total: int) -> bool:
    # A share of 0 or 1 in one file does not mean never or always.
    expected = min(max(float(share_before), 0.05), 0.95)
    standard_error = math.sqrt(expected * (1 - expected) / total)
    return abs(count / total - float(share_before)) >= _STANDARD_ERRORS * standard_error


def _has_risen_grossly(share_before: Decimal, count: int, total: int) -> bool:
    """Whether a share has gone from few to most. An optional column may well have no value at all in some week."""
    if total < _FEWEST_TO_COMPARE or share_before >= _OPTIONAL:
        return False
    share = count / total
    return share - float(share_before) >= 0.5 and _is_beyond_chance(share_before, count, total)


def _size_departures(before: ColumnFigures, sizes: pl.Series) -> Iterator[str]:
    if not before.size:
        return
    size_before = float(before.size)
    size = quantile(sizes, 0.5)
    factor = max(size / size_before, size_before / size)
    # The median of a column with two kinds of value can jump from one kind to the other.
    is_outside_nearly_all = not quantile(sizes, 0.05) / 2 <= size_before <= quantile(sizes, 0.95) * 2
    is_outside_most = not quantile(sizes, 0.25) / 3 <= size_before <= quantile(sizes, 0.75) * 3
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


def _span_departures(before: ColumnFigures, sample: ColumnSample, row_growth: float) -> Iterator[str]:
    if before.days is None:
        return
    days = sample.values
    span = _span(days)
    span_growth = span / max(before.days, 1)
    # A file that catches up on several months has more rows too, and leaves few days out.
    is_scattered = span_growth > 4 * row_growth and days.n_unique() * 4 < span
    if span > 45 and span_growth >= _SPAN_MAY_GROW_BY and is_scattered and not _are_plainly_monthly(sample):
        words = f"spans about {span:,} days, and spanned {before.days:,}"
        if 2 * _span(_with_day_and_month_swapped(days)) <= span:
            yield f"{words}: day and month may have been swapped"
        elif span > _LONGEST_CATCHING_UP:
            yield words


def _year_departures(before: ColumnFigures, days: pl.Series) -> Iterator[str]:
    if before.first_year is None or before.last_year is None:
        return
    first = quantile(days, 0.1)
    last = quantile(days, 0.9)
    is_far_behind = _year(first) < before.first_year - _YEARS_ASTRAY - (before.last_year - before.first_year)
    is_far_ahead = _year(last) > max(before.last_year + _YEARS_ASTRAY, date.today().year + 1)
    if is_far_behind or is_far_ahead:
        yield f"runs from {_year(first)} to {_year(last)}, and ran from {before.first_year} to {before.last_year}"


def _span(days: pl.Series) -> int:
    return int(quantile(days, 0.9) - quantile(days, 0.1)) + 1


def _are_plainly_monthly(sample: ColumnSample) -> bool:
    """Whether each date is the first of its month, in a spelling that leaves no doubt of that."""
    return not sample.needs_day_order and bool((sample.values.cast(pl.Date).dt.day() == 1).all())


def _with_day_and_month_swapped(days: pl.Series) -> pl.Series:
    """The days since 1970 that these would be. A date that cannot be swapped stays, as it does in a spreadsheet."""
    swapped = days.cast(pl.Date).dt.to_string("%Y-%d-%m").str.to_date("%Y-%m-%d", strict=False).to_physical()
    return swapped.fill_null(days)
