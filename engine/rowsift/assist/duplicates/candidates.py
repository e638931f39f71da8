"""Choosing the few pairs of rows that are worth comparing, in time that grows with the number of rows.

The rows that share a word are put in order, and each is paired with the next few. For a rare word that is all of them.
For a common word such as Smith, the order decides: sorted by birth date, each Smith meets those born closest to it.
Several orders are tried. Each meeting earns the pair the word's rarity, and each row keeps its best pairs.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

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


class _Mentions(Struct, frozen=True, eq=False):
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
    pairs, points = _points_by_pair(packed, table.rows)
    del packed
    return _best_of_each_row(pairs, points, table.rows)


def _points_by_pair(packed: Ints, rows: int) -> tuple[Pairs, Ints]:
    """Unpack sorted meetings into each distinct pair and its total points. To save memory, `packed` is overwritten."""
    points = packed.astype(np.int16) & _MOST_POINTS
    packed >>= _POINT_BITS
    starts = run_starts(packed)
    totals = np.add.reduceat(points, starts, dtype=np.int16).clip(max=_MOST_POINTS)
    distinct = packed[starts]
    return Pairs((distinct // rows).astype(np.int32), (distinct % rows).astype(np.int32)), totals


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
    ordered = np.concatenate([pairs.left, pairs.right], dtype=np.int64)
    counts = np.bincount(ordered, minlength=rows)
    ordered <<= _POINT_BITS
    ordered |= np.tile(_MOST_POINTS - points, 2)
    ordered.sort()
    last_good = np.cumsum(counts) - counts + np.minimum(counts, per_row) - 1
    least_points = (_MOST_POINTS - (ordered[last_good] & _MOST_POINTS)).astype(np.int16)
    return pairs.take((points >= least_points[pairs.left]) | (points >= least_points[pairs.right]))
