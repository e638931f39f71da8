"""Telling duplicates from relatives: rows that are alike for a reason, and are still different things.

Two people of one household share a surname, an address and a phone. Two orders share a customer. No amount of such
agreement makes them one, and what gives them away is a *deciding* column that differs, such as a first name or an
amount. But duplicates have errors there too. So the pairs are counted: those that differ in no deciding column show how
many duplicates there are, and so how many should differ by error. If far more pairs differ, most of them are relatives.
"""

import numpy as np
import polars as pl
from msgspec import Struct

from rowsift.assist.duplicates.arrays import Floats, Mask, Pairs
from rowsift.assist.duplicates.coding import CodedColumn, CodedTable
from rowsift.assist.duplicates.columns import Role, names_events
from rowsift.assist.duplicates.comparing import Comparison, Level

_NEARLY_ALWAYS = 0.85
_FEWEST_PAIRS = 5
_MOSTLY_VERBATIM = 0.7
_PAIRS_STUDIED = 1_000
_MOST_DECIDING = 12
_MANY_FIGURES = 3
# For each duplicate that agrees in a deciding column, how many may differ in it alone.
_NAME_ODDS = 0.2
_NAME_ODDS_IF_BORN_TOGETHER = 0.6
_PERSONAL_DETAIL_ODDS = 1.0
_FIGURE_ODDS = 0.02
_YEAR_ODDS = 0.2
_OTHER_ODDS = 0.2
# A row with one error is this many times as likely as another row to have a second.
_ERRORS_TOGETHER = 2
_BENEFIT_OF_THE_DOUBT = 0.25
# Rows with nothing alike in their names, or nothing but their names, may be one thing, but are not grouped unasked.
_MOST_SHARE_IN_DOUBT = 0.4
_DIFFERENCES_OF_NAMESAKES = 3
_CROWD_RATIO = 3


class _Contradiction(Struct, frozen=True, eq=False):
    """The pairs that differ in one deciding way."""

    pairs: Mask
    most_odds: float


def shares_of_duplicates(
    cells: pl.DataFrame, table: CodedTable, pairs: Pairs, comparisons: list[Comparison], probabilities: Floats
) -> Floats:
    """For each pair, the share of duplicates among the pairs that differ as it does in the deciding columns."""
    are_events = _are_events(cells, table, pairs, comparisons, probabilities)
    contradictions = _contradictions_in_names(table, comparisons)
    for column, comparison in zip(table.columns, comparisons, strict=True):
        most_odds = _most_error_odds(column, comparison, probabilities, are_events)
        if most_odds is not None and len(contradictions) < _MOST_DECIDING:
            contradictions.append(_Contradiction(_differs(column, comparison), most_odds))

    # A pair's pattern has one bit for each contradiction.
    patterns = np.zeros(len(pairs), np.int32)
    for bit, contradiction in enumerate(contradictions):
        patterns[contradiction.pairs] |= 1 << bit
    observed = np.bincount(patterns, probabilities, minlength=1 << _MOST_DECIDING)
    expected = np.full(len(pairs), observed[0] / _ERRORS_TOGETHER)
    for bit, contradiction in enumerate(contradictions):
        odds = (observed[1 << bit] + 1) / (observed[0] + 1)
        expected[contradiction.pairs] *= _ERRORS_TOGETHER * min(odds, contradiction.most_odds)

    shares = (expected + _BENEFIT_OF_THE_DOUBT) / (observed[patterns] + _BENEFIT_OF_THE_DOUBT)
    shares[patterns == 0] = 1
    is_in_doubt = _has_other_name(table, comparisons) | _are_namesakes(table, comparisons)
    shares = np.minimum(shares, np.where(is_in_doubt, _MOST_SHARE_IN_DOUBT, 1))
    discounted: Floats = shares * _discounts_for_crowds(table, pairs, comparisons, probabilities * shares)
    return discounted


def _discounts_for_crowds(table: CodedTable, pairs: Pairs, comparisons: list[Comparison], scores: Floats) -> Floats:
    """Factors below 1 for the imperfect pairs of rows that have far more partners than is usual in this table.

    Where duplicates come in twos, fifty rows called "Editor's Notes" are a series, and not one article.
    """
    partners = np.bincount(pairs.left, scores, table.rows) + np.bincount(pairs.right, scores, table.rows)
    of_grouped_rows = partners[partners > 0.5]
    if not len(of_grouped_rows):
        return np.ones(len(pairs))
    most_partners = _CROWD_RATIO * (np.quantile(of_grouped_rows, 0.8) + 0.5)
    crowding = np.minimum(partners[pairs.left], partners[pairs.right]) / most_partners
    is_imperfect = np.any([comparison.levels == Level.DIFFERENT for comparison in comparisons], axis=0)
    return np.where(is_imperfect, 1 / np.maximum(crowding, 1), 1)


def _differs(column: CodedColumn, comparison: Comparison) -> Mask:
    """The pairs whose cells contradict each other, as "Ann Lee" and "Bo Lee" do."""
    differs: Mask = comparison.levels == Level.DIFFERENT
    if column.role is not Role.BIRTH_DATE:
        differs |= comparison.levels == Level.OVERLAPPING
    return differs


def _has_other_name(table: CodedTable, comparisons: list[Comparison]) -> Mask:
    """The pairs that differ in a name, and are alike in none."""
    differs = np.zeros(len(comparisons[0].levels), bool)
    is_alike = np.zeros(len(differs), bool)
    for column, comparison in zip(table.columns, comparisons, strict=True):
        if _is_name(column):
            differs |= comparison.levels == Level.DIFFERENT
            is_alike |= comparison.levels < Level.DIFFERENT
    return differs & ~is_alike


def _are_namesakes(table: CodedTable, comparisons: list[Comparison]) -> Mask:
    """The pairs that differ in their birth date and in more, and agree in nothing telling but their names."""
    born_apart = np.zeros(len(comparisons[0].levels), bool)
    is_alike = np.zeros(len(born_apart), bool)
    differences = np.zeros(len(born_apart), np.int8)
    for column, comparison in zip(table.columns, comparisons, strict=True):
        if column.role is Role.NAME:
            continue
        differs = comparison.levels == Level.DIFFERENT
        differences += differs
        if column.role is Role.BIRTH_DATE:
            born_apart |= differs
        if column.role is Role.EMAIL:
            # Addresses are made from names, so those of namesakes are nearly the same.
            is_alike |= comparison.levels == Level.SAME
        elif column.has_many_values:
            is_alike |= comparison.levels <= Level.SHORTER
    return born_apart & ~is_alike & (differences >= _DIFFERENCES_OF_NAMESAKES)


def _contradictions_in_names(table: CodedTable, comparisons: list[Comparison]) -> list[_Contradiction]:
    """The parts of a name count as one column. Relatives with one birth date are twins, and so are rarer."""
    differs = np.zeros(len(comparisons[0].levels), bool)
    born_together = np.zeros(len(differs), bool)
    for column, comparison in zip(table.columns, comparisons, strict=True):
        if _is_name(column):
            differs |= _differs(column, comparison)
        elif column.role is Role.BIRTH_DATE:
            born_together |= comparison.levels <= Level.CLOSE
    return [
        _Contradiction(differs & ~born_together, _NAME_ODDS),
        _Contradiction(differs & born_together, _NAME_ODDS_IF_BORN_TOGETHER),
    ]


def _is_name(column: CodedColumn) -> bool:
    """Whether the column names the thing. A `title` that holds only Mr and Ms does not."""
    return column.role is Role.NAME and column.has_many_values


def _most_error_odds(
    column: CodedColumn, comparison: Comparison, probabilities: Floats, are_events: bool
) -> float | None:
    """How often duplicates may differ in a column other than a name, or None if the column decides nothing."""
    if column.role is Role.FIGURE:
        return _FIGURE_ODDS if are_events else None
    if column.role is Role.YEAR:
        return _FIGURE_ODDS if are_events else _YEAR_ODDS
    if column.role in (Role.BIRTH_DATE, Role.EMAIL):
        return _PERSONAL_DETAIL_ODDS
    if column.role is Role.NAME or not column.has_many_values:
        return None
    # Any other column decides if the pairs nearly always differ in it, as a chain's shops do in their address.
    compared = probabilities[comparison.levels != Level.UNKNOWN].sum()
    differing = probabilities[_differs(column, comparison)].sum()
    return _OTHER_ODDS if differing >= max(_NEARLY_ALWAYS * compared, _FEWEST_PAIRS) else None


def _are_events(
    cells: pl.DataFrame, table: CodedTable, pairs: Pairs, comparisons: list[Comparison], probabilities: Floats
) -> bool:
    """Whether the rows are events, such as orders, so that another date or amount makes another row.

    A header may say so. Otherwise it shows in how the rows repeat each other. A system copies a customer's details to
    each order letter for letter, while duplicates were typed in twice.
    """
    if names_events(cells.columns):
        return True
    roles = [column.role for column in table.columns]
    if roles.count(Role.FIGURE) >= max(_MANY_FIGURES, len(roles) / 2):
        return True
    likely = np.flatnonzero(probabilities > 0.5)
    studied = likely[:: len(likely) // _PAIRS_STUDIED + 1]
    is_retyped = np.zeros(len(studied), bool)
    for column, comparison in zip(table.columns, comparisons, strict=True):
        if column.role is not Role.FIGURE:
            text = cells.get_column(column.name).alias("")
            is_respelled = text.gather(pairs.left[studied]).ne_missing(text.gather(pairs.right[studied])).to_numpy()
            is_retyped |= is_respelled & (comparison.levels[studied] <= Level.SHORTER)
        if column.role in (Role.NAME, Role.EMAIL, Role.PHONE):
            is_filled = column.is_filled
            is_retyped |= is_filled[pairs.left[studied]] != is_filled[pairs.right[studied]]
    return bool((~is_retyped).sum() >= _MOSTLY_VERBATIM * len(studied))
