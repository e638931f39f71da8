"""Finding the columns that repeat what others say, so that one fact is not counted twice."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from rowsift.assist.duplicates.arrays import Floats, Ints, Pairs
from rowsift.assist.duplicates.coding import MISSING, CodedTable
from rowsift.assist.duplicates.columns import Role
from rowsift.assist.duplicates.comparing import Level, compare_rows

_ROWS_STUDIED = 400
_SHORTEST_WORD = 3
# Measurements go together, and are rounded, so they agree more often than their separate counts suggest.
_SHARE_OF_FIGURES = 0.5
_PAIRS_STUDIED = 1_000
_TELLING_BITS = 4
_MOST_EXTRA_BITS = 4
_SUPPORT_WEIGHT = 2
_FEWEST_UNRELATED = 10
_LEAST_UNRELATED_SHARE = 0.25
_LEAST_FOLLOWING_SHARE = 0.2


class Implication(Struct, frozen=True):
    """Rows that agree in one column often agree in another for that reason alone, as with a zip and a city."""

    cause: int
    effect: int
    bits: float
    """What agreeing in `effect` is still worth then."""


def original_shares(table: CodedTable) -> Floats:
    """For each column, the share of its words to credit it with. One that three cells of a row have gives each a third.

    So `first_name`, `surname` and `full_name` together count as one name.
    """
    rows = np.arange(0, table.rows, table.rows // _ROWS_STUDIED + 1)
    mentions_by_column = []
    for column in table.columns:
        owners, words = table.values.words_of(column.codes[rows])
        is_telling = (table.words.lengths[words] >= _SHORTEST_WORD) & (table.words.letter_sets[words] != 0)
        mentions_by_column.append(set(zip(owners[is_telling].tolist(), words[is_telling].tolist(), strict=True)))
    cells_by_mention = Counter(mention for mentions in mentions_by_column for mention in mentions)
    shares = np.array([_SHARE_OF_FIGURES if column.role is Role.FIGURE else 1.0 for column in table.columns])
    for position, mentions in enumerate(mentions_by_column):
        if mentions:
            shares[position] = sum(1 / cells_by_mention[mention] for mention in mentions) / len(mentions)
    return shares


class Coincidences:
    """Pairs of rows that have the same value in one column, compared in all columns."""

    def __init__(self, table: CodedTable, position: int, shares: Floats) -> None:
        self._position = position
        self._information = np.array([column.information for column in table.columns])
        pairs = _pairs_with_same_value(table.columns[position].codes)
        levels = np.array([comparison.levels for comparison in compare_rows(table, pairs)])
        self._is_same = levels == Level.SAME
        self._is_known = levels != Level.UNKNOWN
        # For each other column and each pair, the information that speaks for or against its being one thing.
        weights = self._information * shares
        weights[position] = 0
        self._support = (levels <= Level.SHORTER) * weights[:, None]
        self._doubt = (levels == Level.DIFFERENT) * weights[:, None]

    def extra_bits(self) -> float:
        """How much rarer the column's values are than they look, because most of their repeats are duplicates."""
        are_duplicates = self._support.sum(axis=0) > self._doubt.sum(axis=0) + _TELLING_BITS
        share_by_chance = ((~are_duplicates).sum() + 1) / (len(are_duplicates) + 1)
        return float(min(-np.log2(share_by_chance), _MOST_EXTRA_BITS))

    def implications(self) -> Iterator[Implication]:
        """Learn them from the pairs that are alike in little else, and so are no duplicates."""
        cause = self._position
        balances = _SUPPORT_WEIGHT * self._support - self._doubt
        balance = balances.sum(axis=0)
        for effect, information in enumerate(self._information):
            # Of two columns that imply each other, the one that says more keeps its say.
            if (information, effect) >= (self._information[cause], cause):
                continue
            is_known = self._is_known[effect]
            is_unrelated = is_known & (balance - balances[effect] < -_TELLING_BITS)
            if is_unrelated.sum() < max(_FEWEST_UNRELATED, _LEAST_UNRELATED_SHARE * is_known.sum()):
                continue
            following_share = self._is_same[effect][is_unrelated].mean()
            chance = 2**-information
            if following_share >= max(_LEAST_FOLLOWING_SHARE, 1.5 * chance):
                yield Implication(cause, effect, -np.log2(following_share))


def _pairs_with_same_value(codes: Ints) -> Pairs:
    rows = np.random.default_rng(0).permutation(np.flatnonzero(codes != MISSING))
    rows = rows[np.argsort(codes[rows], kind="stable")]
    neighbours = Pairs(rows[:-1], rows[1:])
    pairs = neighbours.take(codes[neighbours.left] == codes[neighbours.right])
    return pairs.take(slice(None, None, len(pairs) // _PAIRS_STUDIED + 1))
