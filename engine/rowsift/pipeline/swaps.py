"""Finding two columns whose values have changed places under the same headers.

One column may change for many harmless reasons. Two that have each become what the other was have hardly any.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, islice
from typing import Any

import polars as pl
from msgspec import Struct

from rowsift.pipeline.measuring import ColumnSample, quantile
from rowsift.profile.baseline import ColumnFigures

_FEWEST_VALUES = 10
_FEWEST_PAIRS = 15
# Pairs are many, so they are sought among so many columns only.
_MOST_COLUMNS = 24
# Each of these differences in text counts as a distance of 1.
_LENGTH_STEP = math.log(1.3)
_WORDS_STEP = math.log(1.5)
_DIGITS_STEP = 0.25
# So does this factor between the sizes of numbers.
_SIZE_STEP = math.log(1.7)
# A column has become another if it is so many times nearer to that one's figures than to its own.
_NEARER_BY = 3
_LEAST_CORRELATION = 0.8
_NEARLY_ALL = 0.9


class Compared(Struct, frozen=True):
    """A column as it was, and as it is."""

    name: str
    before: ColumnFigures
    sample: ColumnSample


Distance = Callable[[ColumnSample, ColumnFigures], float]


def swapped_columns(columns: list[Compared]) -> Iterator[tuple[str, str]]:
    """Return the names of each two columns that seem to have changed places."""
    yield from _mutual_pairs([column for column in columns if _text_has_changed(column)], _text_distance)
    resized = [column for column in columns if _size_has_changed(column)]
    # Where many columns go up and down, some pair will match by chance.
    if len(resized) == 2:
        yield from _mutual_pairs(resized, _size_distance)

    samples = {column.name: column.sample for column in columns}
    for column in columns:
        lower = column.before.above
        if lower is not None and lower in samples and _is_nearly_always_below(column.sample, samples[lower]):
            yield column.name, lower


def _mutual_pairs(changed: list[Compared], distance: Distance) -> Iterator[tuple[str, str]]:
    def has_become(column: Compared, other: Compared) -> bool:
        return _NEARER_BY * distance(column.sample, other.before) <= distance(column.sample, column.before)

    for first, second in combinations(changed[:_MOST_COLUMNS], 2):
        if has_become(first, second) and has_become(second, first):
            yield first.name, second.name


def _log_ratio(value: float, other: Any) -> float:
    return abs(math.log(max(value, 1e-300)) - math.log(max(float(other), 1e-300)))


def _text_distance(sample: ColumnSample, figures: ColumnFigures) -> float:
    spelling = sample.spelling
    return math.hypot(
        _log_ratio(spelling.mean_length, figures.length) / _LENGTH_STEP,
        _log_ratio(spelling.mean_words, figures.words or 1) / _WORDS_STEP,
        (spelling.digit_share - float(figures.digits or 0)) / _DIGITS_STEP,
    )


def _text_has_changed(column: Compared) -> bool:
    spelling = column.sample.spelling
    if not column.before.length or spelling.texts < _FEWEST_VALUES or not spelling.characters:
        return False
    by_chance = 3 * spelling.error_of_length / spelling.mean_length / _LENGTH_STEP
    return _text_distance(column.sample, column.before) >= max(1, by_chance)


def _size_distance(sample: ColumnSample, figures: ColumnFigures) -> float:
    of_usual = _log_ratio(quantile(sample.sizes, 0.5), figures.size)
    of_high = _log_ratio(quantile(sample.sizes, 0.95), figures.high)
    return (of_usual + of_high) / 2 / _SIZE_STEP


def _size_has_changed(column: Compared) -> bool:
    before = column.before
    sizes = column.sample.sizes
    if not before.size or not before.high or len(sizes) < _FEWEST_VALUES or column.sample.holds_dates:
        return False
    is_still_usual = quantile(sizes, 0.3) < float(before.size) < quantile(sizes, 0.7)
    return not is_still_usual and _size_distance(column.sample, before) >= 1


# Columns of which one is always above the other, as gross pay is above net pay and a due date after an invoice's


def lower_columns(samples: Mapping[str, ColumnSample]) -> dict[str, str]:
    """Return, for each column that is never below some other which goes with it, the nearest such column."""
    varied = (name for name, sample in samples.items() if sample.values.n_unique() > 2)
    names = list(islice(varied, _MOST_COLUMNS))
    highest_first = sorted(names, key=lambda name: -quantile(samples[name].values.abs(), 0.5))
    found: dict[str, str] = {}
    for upper, lower in combinations(highest_first, 2):
        if upper not in found and _is_always_above(samples[upper], samples[lower]):
            found[upper] = lower
    return found


def _side_by_side(first: ColumnSample, second: ColumnSample) -> pl.DataFrame | None:
    """The sizes or dates in the rows that have both, if they are enough and of one kind."""
    is_same_kind = first.holds_dates == second.holds_dates and first.is_whole_numbers == second.is_whole_numbers
    if not is_same_kind or len(first.by_row) != len(second.by_row):
        return None
    pairs = pl.DataFrame({"first": first.by_row, "second": second.by_row}).drop_nulls()
    if pairs.height < _FEWEST_PAIRS:
        return None
    return pairs if first.holds_dates else pairs.select(pl.all().abs())


def _is_always_above(upper: ColumnSample, lower: ColumnSample) -> bool:
    pairs = _side_by_side(upper, lower)
    if pairs is None or (pairs["first"] < pairs["second"]).any():
        return False
    if 2 * int((pairs["first"] > pairs["second"]).sum()) < pairs.height:
        return False
    # Unrelated numbers may pass each other when prices rise.
    correlation = float(pairs.select(pl.corr("first", "second")).item())
    return upper.holds_dates or correlation >= _LEAST_CORRELATION


def _is_nearly_always_below(column: ColumnSample, other: ColumnSample) -> bool:
    pairs = _side_by_side(column, other)
    if pairs is None:
        return False
    below = int((pairs["first"] < pairs["second"]).sum())
    above = int((pairs["first"] > pairs["second"]).sum())
    return 2 * below >= pairs.height and below >= _NEARLY_ALL * (below + above)
