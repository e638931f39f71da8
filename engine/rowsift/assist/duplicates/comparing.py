"""Comparing the cells of pairs of rows: how alike they are, and how rare what they share is."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

import numpy as np
import polars as pl
from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA

from rowsift.assist.duplicates.arrays import Floats, Ints, Mask, Pairs, spread_out
from rowsift.assist.duplicates.coding import MISSING, CodedColumn, CodedTable, Words
from rowsift.assist.duplicates.columns import ROLES_WITH_WORDS, ROLES_WITHOUT_TYPOS, Role

_PAIRS_AT_ONCE = 30_000
# The shortest texts in which one and two edits may be typos.
_SHORTEST_FOR_ONE_EDIT = 4
_SHORTEST_FOR_TWO_EDITS = 7
_LONGEST_ABBREVIATION = 4
_BITS_PER_LETTER = 3.5
# Shares of a value's words, weighted by rarity.
_NEARLY_ALL = 0.8
_SOME = 0.35


class Level(IntEnum):
    """How alike two cells are."""

    SAME = 0
    CLOSE = 1
    """They differ by a typo, an abbreviation or the order of their words."""
    SHORTER = 2
    """One lacks some words of the other."""
    OVERLAPPING = 3
    """Each has something that the other lacks."""
    DIFFERENT = 4
    UNKNOWN = 5
    """One of them is empty."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """One column, compared in each of some pairs of rows."""

    levels: Ints
    bits: Floats
    """How rare what the two cells share is."""

    def take(self, which: Ints | Mask | slice) -> "Comparison":
        return Comparison(self.levels[which], self.bits[which])


class _Overlap(Struct, frozen=True, eq=False):
    """The words that each of some pairs of values have in common."""

    smaller_share: Floats
    """For the value that is less fully matched, the share of it that is."""
    larger_share: Floats
    bits: Floats


def compare_rows(table: CodedTable, pairs: Pairs, on_batch: Callable[[float], None] | None = None) -> list[Comparison]:
    """A comparison for each column. `on_batch` is told what share of the work is done."""
    comparisons = [Comparison(np.empty(len(pairs), np.int8), np.empty(len(pairs), np.float32)) for _ in table.columns]
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        if on_batch:
            on_batch(start / len(pairs))
        batch = slice(start, start + _PAIRS_AT_ONCE)
        rows = pairs.take(batch)
        for column, cells, comparison in zip(table.columns, _aligned_cells(table, rows), comparisons, strict=True):
            compared = _compare_values(table, column.role, cells)
            comparison.levels[batch] = compared.levels
            comparison.bits[batch] = _shared_rarity(column, rows, compared)
    return comparisons


def _aligned_cells(table: CodedTable, rows: Pairs) -> list[Pairs]:
    """The two rows' values in each column. Where one row has two neighbouring cells swapped, they are put back."""
    cells = [Pairs(column.codes[rows.left], column.codes[rows.right]) for column in table.columns]
    for first, second in pairwise(range(len(cells))):
        if table.columns[first].role not in ROLES_WITH_WORDS or table.columns[second].role not in ROLES_WITH_WORDS:
            continue
        agree_straight = _are_same(cells[first].left, cells[first].right)
        agree_straight |= _are_same(cells[second].left, cells[second].right)
        agree_crossed = _are_same(cells[first].left, cells[second].right)
        agree_crossed |= _are_same(cells[second].left, cells[first].right)
        is_swapped = agree_crossed & ~agree_straight
        first_values = cells[first].right[is_swapped]
        cells[first].right[is_swapped] = cells[second].right[is_swapped]
        cells[second].right[is_swapped] = first_values
    return cells


def _are_same(left: Ints, right: Ints) -> Mask:
    are_same: Mask = (left == right) & (left != MISSING)
    return are_same


def _shared_rarity(column: CodedColumn, rows: Pairs, compared: Comparison) -> Floats:
    """Two cells can share nothing much rarer than the commoner of them: Londn beside London is only London."""
    value_bits = np.minimum(column.bits[rows.left], column.bits[rows.right])
    if column.role in ROLES_WITH_WORDS and column.has_many_values:
        # Several rare words together are rarer than counting the table's rows can show.
        value_bits = value_bits + np.clip((compared.bits - value_bits) / 3, 0, 5)
    return np.where(compared.levels == Level.SAME, value_bits, np.minimum(compared.bits, value_bits))


def _compare_values(table: CodedTable, role: Role, cells: Pairs) -> Comparison:
    levels = np.where(cells.left == cells.right, Level.SAME, Level.DIFFERENT).astype(np.int8)
    levels[(cells.left == MISSING) | (cells.right == MISSING)] = Level.UNKNOWN
    bits = np.zeros(len(cells), np.float32)
    if role in ROLES_WITHOUT_TYPOS:
        return Comparison(levels, bits)

    unequal = np.flatnonzero(levels == Level.DIFFERENT)
    if role in ROLES_WITH_WORDS:
        equal = np.flatnonzero(levels == Level.SAME)
        owners, words = table.values.words_of(cells.left[equal])
        bits[equal] = np.bincount(owners, table.words.bits[words], len(equal))
        compared = _compare_texts(table, cells.take(unequal))
    else:
        compared = _compare_codes(table, cells.take(unequal))
    levels[unequal] = compared.levels
    bits[unequal] = compared.bits
    return Comparison(levels, bits)


def _edits(texts: pl.Series, pairs: Pairs, most: int | None = None) -> Ints:
    """The edit distance between the texts of each pair of codes. Beyond `most`, it is given as one more."""
    if not len(pairs):
        return np.zeros(0, np.int32)
    left = texts.gather(pairs.left).to_list()
    right = texts.gather(pairs.right).to_list()
    return process.cpdist(left, right, scorer=OSA.distance, score_cutoff=most, dtype=np.int32)


def _edits_between_values(table: CodedTable, cells: Pairs, is_wanted: Mask) -> tuple[Ints, Ints]:
    """The edits between the values that `is_wanted`, or 3 for any more, and the length of each longer value."""
    left_lengths = table.values.lengths[cells.left]
    right_lengths = table.values.lengths[cells.right]
    lengths = np.maximum(left_lengths, right_lengths)
    may_be_near = is_wanted & (np.abs(left_lengths - right_lengths) <= 2) & (lengths >= _SHORTEST_FOR_ONE_EDIT)
    edits = np.full(len(cells), 3)
    edits[may_be_near] = _edits(table.values.texts, cells.take(may_be_near), most=2)
    return edits, lengths


def _compare_codes(table: CodedTable, cells: Pairs) -> Comparison:
    edits, lengths = _edits_between_values(table, cells, np.ones(len(cells), bool))
    is_overlapping = (edits == 2) & (lengths >= _SHORTEST_FOR_TWO_EDITS)
    levels = np.select([edits == 1, is_overlapping], [Level.CLOSE, Level.OVERLAPPING], Level.DIFFERENT)
    return Comparison(levels, np.where(levels == Level.DIFFERENT, 0, _BITS_PER_LETTER * (lengths - edits)))


def _compare_texts(table: CodedTable, cells: Pairs) -> Comparison:
    overlap = _word_overlap(table, cells)
    left_digits = table.values.digits[cells.left]
    right_digits = table.values.digits[cells.right]
    # "Store 12" is no typo for "Store 13".
    has_other_number = (left_digits != right_digits) & (left_digits != 0) & (right_digits != 0)
    has_same_words = overlap.smaller_share >= _NEARLY_ALL
    edits, lengths = _edits_between_values(table, cells, ~has_other_number & ~has_same_words)
    is_typo = _is_few(edits, lengths)

    conditions = [
        (has_same_words & ~has_other_number) | is_typo,
        (overlap.larger_share > 0.99) | ((overlap.larger_share >= _NEARLY_ALL) & ~has_other_number),
        (overlap.smaller_share + overlap.larger_share) / 2 >= _SOME,
    ]
    levels = np.select(conditions, [Level.CLOSE, Level.SHORTER, Level.OVERLAPPING], Level.DIFFERENT)
    return Comparison(levels, np.where(is_typo, _BITS_PER_LETTER * (lengths - edits), overlap.bits))


def _is_few(edits: Ints, lengths: Ints) -> Mask:
    """Whether so many edits may be typos in texts of these lengths."""
    is_few: Mask = ((edits == 1) & (lengths >= _SHORTEST_FOR_ONE_EDIT)) | (
        (edits == 2) & (lengths >= _SHORTEST_FOR_TWO_EDITS)
    )
    return is_few


def _word_overlap(table: CodedTable, cells: Pairs) -> _Overlap:
    """Match each word of a value with every word of the other.

    In "12 birch lane" and "12 brich ln north", 12 is equal, birch has a typo and lane is abbreviated. So all of the
    first value is matched, and all but "north" of the second.
    """
    left_owners, left_words = table.values.words_of(cells.left)
    right_owners, right_words = table.values.words_of(cells.right)
    right_counts = table.values.word_counts[cells.right]
    right_starts = (np.cumsum(right_counts) - right_counts).astype(np.int32)
    left_positions, places = spread_out(right_counts[left_owners])
    tried = Pairs(left_positions, right_starts[left_owners][left_positions] + places)

    # What each word shares with its match, in bits, or 0 if it has none.
    left_shared = np.zeros(len(left_words), np.float32)
    right_shared = np.zeros(len(right_words), np.float32)
    equal = tried.take(np.flatnonzero(left_words[tried.left] == right_words[tried.right]))
    left_shared[equal.left] = table.words.bits[left_words[equal.left]]
    right_shared[equal.right] = table.words.bits[right_words[equal.right]]

    left_letters = np.where(left_shared > 0, 0, table.words.letter_sets[left_words])
    right_letters = np.where(right_shared > 0, 0, table.words.letter_sets[right_words])
    tried = tried.take(np.flatnonzero(_have_like_letters(left_letters[tried.left], right_letters[tried.right])))
    bits = _bits_of_variants(table.words, Pairs(left_words[tried.left], right_words[tried.right]))
    variants = tried.take(bits > 0)
    left_shared[variants.left] = bits[bits > 0]
    right_shared[variants.right] = bits[bits > 0]

    def totals(owners: Ints, words: Ints, shared: Floats) -> tuple[Floats, Floats]:
        matched = np.bincount(owners, shared, len(cells)).astype(np.float32)
        unmatched = np.bincount(owners, np.where(shared > 0, 0, table.words.bits[words]), len(cells))
        return matched, matched / (matched + unmatched)

    left_bits, left_share = totals(left_owners, left_words, left_shared)
    right_bits, right_share = totals(right_owners, right_words, right_shared)
    return _Overlap(
        smaller_share=np.minimum(left_share, right_share),
        larger_share=np.maximum(left_share, right_share),
        bits=np.minimum(left_bits, right_bits),
    )


def _have_like_letters(left: Ints, right: Ints) -> Mask:
    """A quick test on sets of letters, which all typos and abbreviations pass, and few other pairs of words."""
    common = left & right
    is_subset = (common == left) | (common == right)
    are_alike: Mask = (common != 0) & (is_subset | (np.bitwise_count(left ^ right) <= 3))
    return are_alike


def _bits_of_variants(words: Words, pairs: Pairs) -> Floats:
    """What each pair of words shares if one misspells or abbreviates the other, and otherwise 0."""
    shorter = np.minimum(words.lengths[pairs.left], words.lengths[pairs.right])
    longer = np.maximum(words.lengths[pairs.left], words.lengths[pairs.right])
    has_same_initial = words.initials[pairs.left] == words.initials[pairs.right]
    may_abbreviate = has_same_initial & ((shorter <= _LONGEST_ABBREVIATION) | (longer - shorter > 2))
    is_worth_testing = may_abbreviate | (longer - shorter <= 2)
    edits = np.zeros(len(pairs), np.int32)
    edits[is_worth_testing] = _edits(words.texts, pairs.take(is_worth_testing))
    # Only leaving letters out takes no more edits than the difference in length.
    is_abbreviation = may_abbreviate & (edits == longer - shorter)
    bits = np.minimum(np.minimum(words.bits[pairs.left], words.bits[pairs.right]), _BITS_PER_LETTER * shorter)
    return np.where(is_abbreviation | _is_few(edits, longer), bits, 0)
