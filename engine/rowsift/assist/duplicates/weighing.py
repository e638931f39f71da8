"""Weighing the evidence that two rows are one thing, against their being alike by chance.

This is the model of Fellegi and Sunter. Each column adds bits for what the rows share, the more the rarer it is, and
takes bits away where they differ, the more the more reliable the column is. How reliable each column is, and how common
duplicates are, is learned by expectation maximisation: guess, score the pairs, count what the likely duplicates look
like, and guess again.
"""

import numpy as np
from msgspec import Struct

from rowsift.assist.duplicates.arrays import Floats, Pairs
from rowsift.assist.duplicates.coding import CodedTable
from rowsift.assist.duplicates.columns import ROLES_WITH_WORDS, Role
from rowsift.assist.duplicates.comparing import Comparison, Level, compare_rows
from rowsift.assist.duplicates.redundancy import Coincidences, original_shares

_RANDOM_PAIRS = 10_000
_PAIRS_LEARNED_FROM = 30_000
_ROUNDS = 8
# Even in a handful of rows, two are not the same thing unless something speaks for it.
_FEWEST_ROWS = 12
_KNOWN_LEVELS = len(Level) - 1
# The first guess at how often duplicates are at each level, and how many pairs' worth of trust it gets.
_USUAL_RATES = np.array([0.62, 0.17, 0.07, 0.06, 0.08])
_TRUST_IN_USUAL_RATES = 20
_FIRST_GUESS_OF_PAIRS_PER_ROW = 0.2
# Without this limit, a table with no duplicates would teach that duplicates differ in nearly everything.
_MOST_DIFFERING = 0.3
# What the cells share may be this much rarer than is usual at their level.
_MOST_BITS_ABOVE_LEVEL = 3


class _ColumnEvidence(Struct, frozen=True, eq=False):
    """What is known about one column in some pairs before any learning."""

    comparison: Comparison
    chance_rates: Floats
    """How often two rows taken at random are at each level."""
    share: float
    """How much of the column's say is its own."""
    has_many_values: bool

    def take(self, which: slice) -> "_ColumnEvidence":
        return _ColumnEvidence(self.comparison.take(which), self.chance_rates, self.share, self.has_many_values)

    def weights(self, rates: Floats) -> Floats:
        """The bits for or against each pair, if duplicates are at each level at these rates."""
        levels = self.comparison.levels
        level_bits = np.log2(rates)
        against = min(level_bits[Level.DIFFERENT] - np.log2(self.chance_rates[Level.DIFFERENT]), 0)
        # Cells that are alike are never worse than different ones.
        alike = np.append(level_bits, 0).astype(np.float32)[levels] + self.comparison.bits
        weights = np.where(levels == Level.DIFFERENT, against, np.maximum(alike, against))
        weights[levels == Level.UNKNOWN] = 0
        return self.share * weights

    def learned_rates(self, probabilities: Floats) -> Floats:
        """How often the pairs are at each level, each counting by how likely it is to be a duplicate."""
        counts = np.bincount(self.comparison.levels, probabilities, len(Level))[:_KNOWN_LEVELS]
        counts = counts + _TRUST_IN_USUAL_RATES * _USUAL_RATES
        rates: Floats = counts / counts.sum()
        if self.has_many_values:
            rates[Level.OVERLAPPING :] = rates[Level.OVERLAPPING :].clip(max=_MOST_DIFFERING)
        return rates


def probabilities_beyond_chance(table: CodedTable, comparisons: list[Comparison]) -> Floats:
    """For each compared pair, the probability that its rows are alike for a reason."""
    evidence = _evidence(table, comparisons)
    step = len(comparisons[0].levels) // _PAIRS_LEARNED_FROM + 1
    studied = [column.take(slice(None, None, step)) for column in evidence]
    rates = [_USUAL_RATES] * len(evidence)
    duplicate_pairs = _FIRST_GUESS_OF_PAIRS_PER_ROW * table.rows
    for _ in range(_ROUNDS):
        probabilities = _probabilities(table, studied, rates, duplicate_pairs)
        rates = [column.learned_rates(probabilities) for column in studied]
        duplicate_pairs = step * float(probabilities.sum()) + 1
    return _probabilities(table, evidence, rates, duplicate_pairs)


def _probabilities(
    table: CodedTable, evidence: list[_ColumnEvidence], rates: list[Floats], duplicate_pairs: float
) -> Floats:
    all_pairs = max(table.rows, _FEWEST_ROWS) ** 2 / 2
    bits = np.log2(duplicate_pairs / all_pairs)
    for column, its_rates in zip(evidence, rates, strict=True):
        bits = bits + column.weights(its_rates)
    probabilities: Floats = 1 / (1 + np.exp2(-np.clip(bits, -40, 40)))
    return probabilities


def _evidence(table: CodedTable, comparisons: list[Comparison]) -> list[_ColumnEvidence]:
    chance_rates = _chance_rates(table)
    bits = []
    for column, comparison, rates in zip(table.columns, comparisons, chance_rates, strict=True):
        allowance = _MOST_BITS_ABOVE_LEVEL if column.role in ROLES_WITH_WORDS else 0
        limits = np.append(allowance - np.log2(rates), 0).astype(np.float32)
        limits[Level.OVERLAPPING] -= allowance
        limits[Level.SAME] = np.inf
        bits.append(np.minimum(comparison.bits, limits[comparison.levels]))

    shares = original_shares(table)
    coincidences = [Coincidences(table, position, shares) for position in range(len(table.columns))]
    for position, column in enumerate(table.columns):
        if column.has_many_values and column.role is not Role.FIGURE:
            bits[position][comparisons[position].levels <= Level.CLOSE] += coincidences[position].extra_bits()
    for its_coincidences in coincidences:
        for implication in its_coincidences.implications():
            is_implied = comparisons[implication.cause].levels <= Level.CLOSE
            effect_bits = bits[implication.effect]
            effect_bits[is_implied] = np.minimum(effect_bits[is_implied], implication.bits)

    return [
        _ColumnEvidence(
            comparison=Comparison(comparisons[position].levels, bits[position]),
            chance_rates=chance_rates[position],
            share=float(shares[position]),
            has_many_values=column.has_many_values,
        )
        for position, column in enumerate(table.columns)
    ]


def _chance_rates(table: CodedTable) -> list[Floats]:
    """For each column, how often two rows taken at random are at each level."""
    left, right = np.random.default_rng(0).integers(table.rows, size=(2, min(_RANDOM_PAIRS, table.rows**2)))
    pairs = Pairs(left, right).take(left != right)
    rates = []
    for comparison in compare_rows(table, pairs):
        counts = np.bincount(comparison.levels, minlength=len(Level))[:_KNOWN_LEVELS] + 0.25
        rates.append(counts / counts.sum())
    return rates
