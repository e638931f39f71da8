"""Choosing the few pairs of rows that are worth comparing, in time that grows with the number of rows.

The rows that share a word are put in order, and each is paired with the next few. For a rare word that is all of them.
For a common word such as Smith, the order decides: sorted by birth date, each Smith meets those born closest to it.
Several orders are tried. Each meeting earns the pair the word's rarity, and each row keeps its best pairs.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rowsift.assist.duplicates.arrays import Ints, Pairs, places_in_runs, run_starts
from rowsift.assist.duplicates.coding import CodedTable

_WORDS_PER_ROW = 10
_ORDERS = 3
_SORT_COLUMNS = 3
# A small table can afford to look further around each row than a large one.
_MEETINGS_WANTED = 3_000_000
_WIDEST_WINDOW = 40
_PAIRS_WANTED = 300_000
_FEWEST_PER_ROW = 3
_MOST_PER_ROW = 60
# Sorting plain numbers is many times quicker than sorting records, so a pair and its points are packed into one.
_POINT_BITS = 10
_MOST_POINTS = (1 << _POINT_BITS) - 1


@dataclass(frozen=True, eq=False)
class _Mentions:
    """Which rows have which words: row `rows[i]` has word `words[i]`."""

    rows: Ints
    words: Ints


def candidate_pairs(table: CodedTable, on_step: Callable[[], None]) -> Pairs:
    """Pairs of rows that have much in common, each with its earlier row on the left."""
    mentions = _rarest_shared_words(table)
    orders = _row_orders(table)
    window = int(np.clip(_MEETINGS_WANTED // max(len(mentions.rows) * len(orders), 1), 1, _WIDEST_WINDOW))
    meetings = []
    for order in orders:
        on_step()
        meetings += _meetings(table, mentions, order, window)
    packed = np.concatenate(meetings)
    del meetings
    if not len(packed):
        return Pairs(np.zeros(0, np.int32), np.zeros(0, np.int32))
    packed.sort()

    on_step()
    starts = run_starts(packed >> _POINT_BITS)
    points = np.add.reduceat(packed & _MOST_POINTS, starts).clip(max=_MOST_POINTS).astype(np.int16)
    left, right = np.divmod(packed[starts] >> _POINT_BITS, table.rows)
    del packed, starts
    return _best_of_each_row(Pairs(left.astype(np.int32), right.astype(np.int32)), points, table.rows)


def _rarest_shared_words(table: CodedTable) -> _Mentions:
    """For each row, the rarest few of its words that some other row has too."""
    word_count = len(table.words.bits)
    keys = []
    for column in table.columns:
        filled_rows = np.flatnonzero(column.is_filled)
        owners, words = table.values.words_of(column.codes[filled_rows])
        keys.append(filled_rows[owners] * word_count + words)
    ordered = np.sort(np.concatenate(keys))
    del keys
    rows, words = np.divmod(ordered[run_starts(ordered)], word_count)
    rows_by_word = np.bincount(words, minlength=word_count)

    # Sort each row's words again, this time by their rank in rarity.
    words_by_rank = np.argsort(rows_by_word, kind="stable")
    rank_by_word = np.argsort(words_by_rank)
    is_shared = rows_by_word[words] > 1
    rows, ranks = np.divmod(np.sort(rows[is_shared] * word_count + rank_by_word[words[is_shared]]), word_count)
    is_kept = places_in_runs(rows) < _WORDS_PER_ROW
    return _Mentions(rows[is_kept], words_by_rank[ranks[is_kept]])


def _row_orders(table: CodedTable) -> list[Ints]:
    """The rows in several orders, each led by another of the columns that say the most."""
    ranked = sorted(table.columns, key=lambda column: -column.information * column.is_filled.mean())
    orders: list[Ints] = []
    for first in range(min(_ORDERS, len(ranked))):
        sort_columns = (ranked[first:] + ranked[:first])[:_SORT_COLUMNS]
        orders.append(np.lexsort([column.codes for column in reversed(sort_columns)]))
    return orders


def _meetings(table: CodedTable, mentions: _Mentions, order: Ints, window: int) -> list[Ints]:
    """The packed pair and points of each two rows that share a word, and come within `window` of each other."""
    place_by_row = np.argsort(order)
    words, places = np.divmod(np.sort(mentions.words * table.rows + place_by_row[mentions.rows]), table.rows)
    rows = order[places]
    points = np.ceil(table.words.bits[words]).astype(np.int64)
    meetings = []
    for step in range(1, window + 1):
        firsts = np.flatnonzero(words[step:] == words[:-step])
        left = np.minimum(rows[firsts], rows[firsts + step])
        right = np.maximum(rows[firsts], rows[firsts + step])
        meetings.append((left * table.rows + right) << _POINT_BITS | points[firsts])
    return meetings


def _best_of_each_row(pairs: Pairs, points: Ints, rows: int) -> Pairs:
    """The pairs that are among the best few of their left row, or among the best few of their right row."""
    per_row = np.clip(_PAIRS_WANTED // rows, _FEWEST_PER_ROW, _MOST_PER_ROW)
    # Find the points of each row's last good pair, by sorting every row's pairs best first.
    both_rows = np.concatenate([pairs.left, pairs.right]).astype(np.int64)
    ordered = np.sort(both_rows << _POINT_BITS | np.tile(_MOST_POINTS - points, 2))
    del both_rows
    starts = run_starts(ordered >> _POINT_BITS)
    ends = np.append(starts[1:], len(ordered))
    last_good = ordered[np.minimum(starts + per_row, ends) - 1]
    least_points = np.zeros(rows, np.int16)
    least_points[last_good >> _POINT_BITS] = _MOST_POINTS - (last_good & _MOST_POINTS)
    return pairs.take((points >= least_points[pairs.left]) | (points >= least_points[pairs.right]))
