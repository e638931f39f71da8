"""Turning a table into numbers: a code for each value, and a code for each word of a value.

Rarity is measured in bits throughout. What one row in 1,024 has is worth 10 bits, and bits add up.
"""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from msgspec import Struct

from rowsift.assist.duplicates.arrays import Floats, Ints, Mask, spread_out
from rowsift.assist.duplicates.columns import ComparedColumn, Role, plain_words

MISSING = 0
_MOST_WORDS = 16
_MANY_VALUES_BITS = 4
# A name or an address is rare in the world, however few rows the table has.
_SMALLEST_POPULATION = 500
_SHORTEST_TELLING_VALUE = 8


class Words(Struct, frozen=True, eq=False):
    """The distinct words of a table, by code."""

    texts: pl.Series
    lengths: Ints
    bits: Floats
    initials: Ints
    letter_sets: Ints
    """One bit for each letter of the alphabet that the word has, or 0 if it has a digit."""


class Values(Struct, frozen=True, eq=False):
    """The distinct values of a table, by code, in alphabetical order. Code 0 is a missing value."""

    texts: pl.Series
    """Without spaces, so that "de la Cruz" and "Delacruz" are one value."""
    lengths: Ints
    digits: Ints
    """A hash of the value's digits, or 0 if it has none."""
    word_counts: Ints
    word_starts: Ints
    word_codes: Ints
    """The words of all values end to end. A value's own begin at its entry in `word_starts`."""

    def words_of(self, codes: Ints) -> tuple[Ints, Ints]:
        """All the words of these values: for each, its value's position in `codes`, and its own code."""
        owners, places = spread_out(self.word_counts[codes])
        return owners, self.word_codes[self.word_starts[codes][owners] + places]


class CodedColumn(Struct, frozen=True, eq=False):
    name: str
    role: Role
    codes: Ints
    """Each row's value."""
    bits: Floats
    """How rare each row's value is among the other rows."""
    information: float
    """How rare it is, in bits, for two rows to have the same value."""
    has_many_values: bool
    """It is no short list of categories."""

    @property
    def is_filled(self) -> Mask:
        is_filled: Mask = self.codes != MISSING
        return is_filled


class CodedTable(Struct, frozen=True, eq=False):
    rows: int
    columns: list[CodedColumn]
    values: Values
    words: Words


def encode(table: pl.DataFrame, columns: Sequence[ComparedColumn], on_column: Callable[[], None]) -> CodedTable:
    """Code all columns with one set of codes, so that a value which stands in the wrong column is recognised."""
    cells = []
    for column in columns:
        on_column()
        text = table.get_column(column.name).alias("").cast(pl.String)
        cells.append(plain_words(text, column.role).fill_null(""))
    spaced = pl.concat([pl.Series([""]), *cells])
    all_codes, first_cells = _codes_in_order(spaced.str.replace_all(" ", "", literal=True))
    on_column()
    values, word_texts = _split_into_words(spaced[first_cells])

    codes_by_column = np.split(all_codes[1:], len(columns))
    coded = [_coded_column(column, codes, values) for column, codes in zip(columns, codes_by_column, strict=True)]
    cells_by_value = np.bincount(all_codes, minlength=len(values.lengths))
    cells_by_word = np.bincount(values.word_codes, np.repeat(cells_by_value, values.word_counts), len(word_texts))
    word_bits = _bits(cells_by_word, max(table.height, _SMALLEST_POPULATION))
    return CodedTable(table.height, coded, values, _describe_words(word_texts, word_bits))


def _codes_in_order(texts: pl.Series) -> tuple[Ints, Ints]:
    """Each text's rank among the distinct texts, and for each rank, the first position that has it."""
    codes = (texts.rank("dense") - 1).to_numpy().astype(np.int32)
    firsts = np.zeros(codes.max(initial=-1) + 1, np.int32)
    # Where several positions write to one slot, the last write stays.
    firsts[codes[::-1]] = np.arange(len(codes), dtype=np.int32)[::-1]
    return codes, firsts


def _split_into_words(spaced: pl.Series) -> tuple[Values, pl.Series]:
    """The values with these texts, and the text of each word code."""
    word_lists = spaced.str.split(" ").list.head(_MOST_WORDS)
    word_counts = word_lists.list.len().to_numpy().astype(np.int32)
    all_words = word_lists.explode()
    word_codes, firsts = _codes_in_order(all_words)
    word_starts = np.cumsum(word_counts) - word_counts
    texts = spaced.str.replace_all(" ", "", literal=True)
    digits = texts.str.replace_all("[^0-9]+", "")
    values = Values(
        texts=texts,
        lengths=texts.str.len_chars().to_numpy().astype(np.int16),
        digits=np.where((digits == "").to_numpy(), 0, digits.hash().to_numpy()).astype(np.uint32),
        word_counts=word_counts,
        word_starts=word_starts,
        word_codes=word_codes,
    )
    return values, all_words[firsts]


def _bits(counts: Ints | Floats, population: int | Ints) -> Floats:
    """The rarity of things with these counts, as seen from one row that has the thing."""
    bits: Floats = np.log2(population / np.maximum(counts - 1, 1)).clip(min=0.1).astype(np.float32)
    return bits


def _coded_column(column: ComparedColumn, codes: Ints, values: Values) -> CodedColumn:
    counts = np.bincount(codes)
    counts[MISSING] = 0
    filled = max(int(counts.sum()), 1)
    chance_of_same = (float(np.dot(counts, counts - 1.0)) + 1) / filled**2
    information = float(-np.log2(chance_of_same))
    has_many_values = information >= _MANY_VALUES_BITS or 2 * np.count_nonzero(counts) > filled
    is_name_or_long = (column.role is Role.NAME) | (values.lengths[codes] >= _SHORTEST_TELLING_VALUE)
    population = np.where(is_name_or_long & has_many_values, max(filled, _SMALLEST_POPULATION), filled)
    bits = _bits(counts[codes], population)
    return CodedColumn(column.name, column.role, codes, bits, information, bool(has_many_values))


def _describe_words(texts: pl.Series, bits: Floats) -> Words:
    lengths = texts.str.len_bytes().to_numpy().astype(np.int32)
    # A space after each word keeps every word's run of bytes from being empty.
    content = np.frombuffer((texts.str.join(" ")[0] + " ").encode(), np.uint8)
    starts = np.cumsum(lengths + 1) - (lengths + 1)
    letter_bits = np.where(content == ord(" "), np.uint32(0), np.uint32(1) << (content % 32))
    letter_sets = np.bitwise_or.reduceat(letter_bits, starts)
    letter_sets[texts.str.contains("[0-9]").to_numpy()] = 0
    return Words(texts, texts.str.len_chars().to_numpy().astype(np.int16), bits, content[starts], letter_sets)
