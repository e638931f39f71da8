"""Numbers and dates that lie far from all the others."""

from datetime import date, timedelta
from decimal import Decimal
from math import log10

import polars as pl

from rowsift.assist.suggest.hints import hints
from rowsift.assist.suggest.lookalikes import share
from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.warnings.observed import Observed
from rowsift.values import NUMBER_TYPES
from rowsift.wording import counted

_FEWEST_VALUES = 30
_MOST_OUTLIERS = 0.03
# An outlier is this many times as far from the median as the last ordinary value.
_GAP = 8
_THIN, _ENOUGH_FOR_A_CURVE = 1.4, 200
_EPOCH = date(1970, 1, 1)
_CENTS = ".*[.,][0-9]{2}"


def with_bounds(proposal: Proposal, column: Observed) -> Proposal:
    if column.type not in (*NUMBER_TYPES, "date") or column.is_key_like or column.filled < _FEWEST_VALUES:
        return proposal
    values = column.typed.values.drop_nulls()
    ordered = (values.to_physical() if column.type == "date" else values).cast(pl.Float64).sort()
    middle = ordered[len(ordered) // 2]
    for rule, side, word in (("min", -1, "below"), ("max", 1, "above")):
        distances = ((ordered - middle) * side).sort()
        reach = _ordinary_reach(distances, middle - ordered[len(ordered) // 10], abs(middle), column.type == "date")
        if reach and rule == "max" and middle < 0 and _is_ledger(column):
            # A few credits pay for all the debits.
            reach = max(reach, -float(ordered.clip(upper_bound=0).sum()))
        bound = None if reach is None else _rounded(middle + side * 2 * reach, side, column.type == "date")
        if rule == "min" and _has_stray_negatives(ordered, column):
            bound, cells = "0", int((ordered < 0).sum())
        elif rule == "max" and _has_stray_percentages(ordered, column):
            bound, cells = "1", int((ordered > 1).sum())
        elif bound and reach and distances[-1] > 2 * reach:
            cells = int((distances > 2 * reach).sum())
        else:
            continue
        proposal = proposal.warning(rule, bound, f"{counted(cells, 'value')} well {word} the others.")
    return proposal


def _is_ledger(column: Observed) -> bool:
    top = column.typed.text.drop_nulls().head(_FEWEST_VALUES).to_list()
    return column.type == "money" or "money" in hints(column.name) or share(top, _CENTS) > 0.9


def _ordinary_reach(distances: pl.Series, spread: float, size: float, is_date: bool) -> float | None:
    """How far from the median the ordinary values go, if a few others lie far beyond them."""
    tail = distances.tail(int(_MOST_OUTLIERS * len(distances)) + 2)
    usual = distances[int(0.9 * len(distances))]
    # Where nearly all values are the same, the others are what the column is for.
    if usual <= 0 and spread <= 0:
        return None
    if spread > 0 and len(distances) >= _ENOUGH_FOR_A_CURVE and not is_date:
        # Where values thin out as fast as in a bell curve, no gap is needed. A far value that recurs is meant.
        fence = _GAP * max(usual, size / _GAP**2)
        if distances[-1] > fence >= tail[0] and distances[int(0.95 * len(distances))] <= _THIN * usual:
            far = tail.filter(tail > fence)
            if 2 * far.n_unique() > len(far):
                return fence / 2
    # The longer the tail is already, the wider the gaps that it has by chance.
    skew = max(usual / spread, 1) if spread > 0 else _GAP
    least = max(usual, spread, 365 if is_date else size / _GAP)
    reach = tail.clip(least)
    gaps = (tail.shift(-1) > reach * _GAP * min(skew, 12) ** 0.75).arg_true()
    return None if gaps.is_empty() else float(reach[gaps[0]])


def _rounded(bound: float, side: int, is_date: bool) -> str:
    """A round value a little further out."""
    if is_date:
        days = min(max(bound, (date(2, 1, 1) - _EPOCH).days), (date(9998, 1, 1) - _EPOCH).days)
        year = (_EPOCH + timedelta(days)).year
        return f"{year:04}-12-31" if side > 0 else f"{year:04}-01-01"
    step = Decimal(1).scaleb(int(log10(abs(bound)) // 1) - 1) if bound else Decimal(1)
    return format((Decimal(bound) / step).to_integral_value("ROUND_CEILING" if side > 0 else "ROUND_FLOOR") * step, "f")


def _has_stray_negatives(ordered: pl.Series, column: Observed) -> bool:
    negatives = ordered.filter(ordered < 0)
    if column.type == "date" or not 0 < len(negatives) <= _MOST_OUTLIERS * len(ordered):
        return False
    # One negative value that recurs, with nothing around it, is a stand-in such as -1.
    is_stand_in = negatives.n_unique() == 1 and len(negatives) > 2 and not (ordered == 0).any()
    # Amounts that keep well clear of zero do not cross it.
    keeps_clear = 4 * ordered[len(negatives) + len(ordered) // 100] > ordered[len(ordered) // 2]
    return is_stand_in or keeps_clear or "count" in hints(column.name)


def _has_stray_percentages(ordered: pl.Series, column: Observed) -> bool:
    """Whether these are shares of a whole, with a few far beyond it. Growth rates pass 100% by a little too."""
    if column.type != "decimal" or ordered[-1] <= 1 or not column.typed.text.head(20).str.ends_with("%").any():
        return False
    over = ordered.filter(ordered > 1)
    return len(over) <= _MOST_OUTLIERS * len(ordered) and bool(over[len(over) // 2] > 2 and ordered[0] >= 0)
