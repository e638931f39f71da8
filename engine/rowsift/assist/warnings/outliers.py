"""Warnings about numbers and dates that lie far from all the others."""

from datetime import date, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from math import floor, log10

import polars as pl
from msgspec import Struct

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.warnings.observed import ObservedColumn
from rowsift.series import matches
from rowsift.values import NUMBER_TYPES
from rowsift.values.hints import hints
from rowsift.wording import counted

_FEWEST_VALUES = 30
_MOST_OUTLIERS = 0.03
# An outlier is this many times as far from the median as the last ordinary value.
_GAP = 8
_MOST_SKEW = 12
# In a bell curve, the 95th percentile is at most this many times as far from the median as the 90th.
_THIN_TAIL = 1.4
_ENOUGH_FOR_A_CURVE = 200
_DAYS_IN_YEAR = 365
_EPOCH = date(1970, 1, 1)
_EARLIEST_DAY = (date(2, 1, 1) - _EPOCH).days
_LATEST_DAY = (date(9998, 1, 1) - _EPOCH).days
_WITH_CENTS = ".*[.,][0-9]{2}"


class _Bound(Struct, frozen=True):
    limit: str
    cells_beyond: int


class _Distribution(Struct, frozen=True, eq=False):
    """A column's values as sorted floats. Dates are days since 1970."""

    values: pl.Series
    column: ObservedColumn

    @property
    def is_date(self) -> bool:
        return self.column.type == "date"

    @property
    def median(self) -> float:
        return float(self.values[len(self.values) // 2])

    @property
    def spread(self) -> float:
        """How far the median is above the 10th percentile."""
        return self.median - float(self.values[len(self.values) // 10])


def with_bounds(proposal: Proposal, column: ObservedColumn) -> Proposal:
    """Add `min` and `max` warnings, on whichever side a few values lie far from the others."""
    if column.type not in (*NUMBER_TYPES, "date") or column.is_key_like or column.filled < _FEWEST_VALUES:
        return proposal
    values = column.typed.values.drop_nulls()
    if column.type == "date":
        values = values.to_physical()
    distribution = _Distribution(values.cast(pl.Float64).sort(), column)

    lower = _bound_for_stray_negatives(distribution)
    if lower is None:
        lower = _bound_for_far_values(distribution, direction=-1)
    if lower:
        proposal = proposal.warning(
            "min", lower.limit, f"{counted(lower.cells_beyond, 'value')} well below the others."
        )

    upper = _bound_for_stray_percentages(distribution)
    if upper is None:
        upper = _bound_for_far_values(distribution, direction=1)
    if upper:
        proposal = proposal.warning(
            "max", upper.limit, f"{counted(upper.cells_beyond, 'value')} well above the others."
        )
    return proposal


def _bound_for_far_values(distribution: _Distribution, direction: int) -> _Bound | None:
    """A bound at twice the reach of the ordinary values: above the median if `direction` is 1, and below it if -1."""
    distances = ((distribution.values - distribution.median) * direction).sort()
    reach = _ordinary_reach(distances, distribution)
    if not reach:
        return None
    if direction > 0 and distribution.median < 0 and _holds_amounts(distribution.column):
        # In a ledger, a few credits pay for all the debits.
        reach = max(reach, -float(distribution.values.clip(upper_bound=0).sum()))
    cells = int((distances > 2 * reach).sum())
    if not cells:
        return None
    limit = distribution.median + direction * 2 * reach
    if distribution.is_date:
        return _Bound(_end_of_year(limit, direction), cells)
    return _Bound(_round_number(limit, direction), cells)


def _holds_amounts(column: ObservedColumn) -> bool:
    if column.type == "money" or "money" in hints(column.name):
        return True
    top = column.typed.text.drop_nulls().head(_FEWEST_VALUES)
    return matches(top, _WITH_CENTS).sum() > 0.9 * len(top)


def _ordinary_reach(distances: pl.Series, distribution: _Distribution) -> float | None:
    """How far from the median the ordinary values go, or None unless a few others lie far beyond them."""
    usual = float(distances[int(0.9 * len(distances))])
    if usual <= 0 and distribution.spread <= 0:
        # Where nearly all values are the same, the others are what the column is for.
        return None
    tail = distances.tail(int(_MOST_OUTLIERS * len(distances)) + 2)
    reach = _reach_of_bell_curve(distances, tail, usual, distribution)
    return _reach_before_gap(tail, usual, distribution) if reach is None else reach


def _reach_of_bell_curve(
    distances: pl.Series, tail: pl.Series, usual: float, distribution: _Distribution
) -> float | None:
    """The reach of values that thin out as fast as in a bell curve, where a far value stands out with no gap."""
    if distribution.is_date or distribution.spread <= 0 or len(distances) < _ENOUGH_FOR_A_CURVE:
        return None
    if distances[int(0.95 * len(distances))] > _THIN_TAIL * usual:
        return None
    fence = _GAP * max(usual, abs(distribution.median) / _GAP**2)
    far = tail.filter(tail > fence)
    are_few = 0 < len(far) < len(tail)
    # A far value that recurs is meant.
    are_varied = 2 * far.n_unique() > len(far)
    return fence / 2 if are_few and are_varied else None


def _reach_before_gap(tail: pl.Series, usual: float, distribution: _Distribution) -> float | None:
    """The last distance before the first wide gap in the tail."""
    spread = distribution.spread
    # The longer the tail is already, the wider the gaps that it has by chance.
    skew = max(usual / spread, 1) if spread > 0 else _GAP
    gap = _GAP * min(skew, _MOST_SKEW) ** 0.75
    least_reach = _DAYS_IN_YEAR if distribution.is_date else abs(distribution.median) / _GAP
    reaches = tail.clip(lower_bound=max(usual, spread, least_reach))
    gaps = (tail.shift(-1) > reaches * gap).arg_true()
    return None if gaps.is_empty() else float(reaches[gaps[0]])


def _end_of_year(days: float, direction: int) -> str:
    """The first or last day of the year that a day falls in, whichever is further out."""
    year = (_EPOCH + timedelta(min(max(days, _EARLIEST_DAY), _LATEST_DAY))).year
    return f"{year:04}-12-31" if direction > 0 else f"{year:04}-01-01"


def _round_number(limit: float, direction: int) -> str:
    """The next number further out that has two significant digits: 1234 gives 1300, or 1200 downwards."""
    step = Decimal(1).scaleb(floor(log10(abs(limit))) - 1) if limit else Decimal(1)
    steps = (Decimal(limit) / step).to_integral_value(ROUND_CEILING if direction > 0 else ROUND_FLOOR)
    return format(steps * step, "f")


def _bound_for_stray_negatives(distribution: _Distribution) -> _Bound | None:
    """A bound of 0, if a few values are negative in a column that should have none."""
    values = distribution.values
    negatives = values.filter(values < 0)
    if distribution.is_date or not 0 < len(negatives) <= _MOST_OUTLIERS * len(values):
        return None
    # One negative value that recurs, with nothing around it, is a stand-in such as -1.
    is_stand_in = negatives.n_unique() == 1 and len(negatives) > 2 and not (values == 0).any()
    smallest_usual = values[len(negatives) + len(values) // 100]
    keeps_clear_of_zero = 4 * smallest_usual > distribution.median
    if is_stand_in or keeps_clear_of_zero or "count" in hints(distribution.column.name):
        return _Bound("0", len(negatives))
    return None


def _bound_for_stray_percentages(distribution: _Distribution) -> _Bound | None:
    """A bound of 100%, if these are shares of a whole with a few far beyond it. Growth rates pass it by a little."""
    values = distribution.values
    column = distribution.column
    if column.type != "decimal" or values[0] < 0 or values[-1] <= 1:
        return None
    if not column.typed.text.head(20).str.ends_with("%").any():
        return None
    over = values.filter(values > 1)
    if len(over) <= _MOST_OUTLIERS * len(values) and over[len(over) // 2] > 2:
        return _Bound("1", len(over))
    return None
