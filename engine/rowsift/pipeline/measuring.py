"""Sampling a table block by block, for its baseline. What is gathered does not depend on the size of the blocks."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property, partial
from typing import Any

import polars as pl
from msgspec import Struct, field

from rowsift.blocks import Block
from rowsift.pipeline.rows import BlockResult
from rowsift.rules.shapes import UNGARBLED
from rowsift.series import matches
from rowsift.values.vocabulary import ROUNDED_CODE

UNBROKEN_RUN = 2_000
"""The sample has every row up to here, then every 97th, and so on."""

_SAMPLE_STRIDES = ((UNBROKEN_RUN, 1), (2_000_000, 97), (2**32, 9_973))
_ROWS_SEARCHED_FOR_REPEATS = 200_000
_PADDED = "0[0-9]+"
# A spreadsheet shows six digits of a long number, and keeps fifteen.
_ROUNDED = f"{ROUNDED_CODE}|[0-9]{{9,}}000|[0-9]{{15}}0+"
# M?ller, but no web address.
_LOST_ACCENT = r"[^/=]*[A-Za-z]\?[a-z][^/=]*"


def quantile(values: pl.Series, share: float) -> float:
    found: Any = values.quantile(share, "nearest")
    return float(found)


class Spelling(Struct):
    """How some cells are written, as counts. The cells themselves would keep their whole blocks in memory."""

    lengths: Counter[int] = field(default_factory=Counter)
    """How many cells have each length."""
    digits: int = 0
    spaces: int = 0
    padded: int = 0
    """Cells of digits that start with a zero."""
    rounded: int = 0
    """Long codes that end as a spreadsheet's rounding would leave them."""
    accented: int = 0
    garbled: int = 0
    """Cells whose accents were decoded wrongly, or have become question marks."""

    @classmethod
    def of_text(cls, text: pl.Series) -> "Spelling":
        lengths = text.str.len_chars()
        accented = text.filter(text.str.len_bytes() > lengths)
        lost_accents = int(matches(text, _LOST_ACCENT).sum())
        return cls(
            lengths=Counter(lengths.to_list()),
            digits=int(text.str.count_matches("[0-9]").sum()),
            spaces=int(text.str.count_matches(" ", literal=True).sum()),
            padded=int(matches(text, _PADDED).sum()),
            rounded=int(matches(text, _ROUNDED).sum()),
            accented=len(accented) + lost_accents,
            garbled=int((~matches(accented, UNGARBLED)).sum()) + lost_accents,
        )

    @classmethod
    def of_integers(cls, text: pl.Series) -> "Spelling":
        return cls(padded=int(matches(text, _PADDED).sum()), rounded=int(matches(text, _ROUNDED).sum()))

    def add(self, other: "Spelling") -> None:
        self.lengths.update(other.lengths)
        self.digits += other.digits
        self.spaces += other.spaces
        self.padded += other.padded
        self.rounded += other.rounded
        self.accented += other.accented
        self.garbled += other.garbled

    @property
    def texts(self) -> int:
        return self.lengths.total()

    @property
    def characters(self) -> int:
        return sum(length * count for length, count in self.lengths.items())

    @property
    def mean_length(self) -> float:
        return self.characters / self.texts

    @property
    def error_of_length(self) -> float:
        """The standard error of the mean length."""
        mean = self.mean_length
        squares = sum((length - mean) ** 2 * count for length, count in self.lengths.items())
        return math.sqrt(squares) / self.texts

    @property
    def digit_share(self) -> float:
        return self.digits / max(self.characters, 1)

    @property
    def mean_words(self) -> float:
        return 1 + self.spaces / self.texts


class ColumnSample(Struct, dict=True):
    """What has been seen of one column."""

    cells: int = 0
    empty: int = 0
    pieces: list[pl.Series] = field(default_factory=list)
    """Its numbers in the sampled rows as floats, or its dates as days since 1970."""
    spelling: Spelling = field(default_factory=Spelling)
    is_whole_numbers: bool = False
    needs_day_order: bool = False
    """Some of its dates are written like 03/04/2026."""

    def add(self, other: "ColumnSample") -> None:
        self.cells += other.cells
        self.empty += other.empty
        self.pieces += other.pieces
        self.spelling.add(other.spelling)
        self.is_whole_numbers = other.is_whole_numbers
        self.needs_day_order |= other.needs_day_order

    @cached_property
    def by_row(self) -> pl.Series:
        """Its value in each sampled row, or null."""
        if not self.pieces or len({piece.dtype for piece in self.pieces}) > 1:
            return pl.Series(dtype=pl.Float64)
        return pl.concat(self.pieces)

    @cached_property
    def values(self) -> pl.Series:
        return self.by_row.drop_nulls()

    @cached_property
    def sizes(self) -> pl.Series:
        return self.values.filter(self.values != 0).abs()

    @property
    def fractions(self) -> int:
        """How many of its sampled numbers are not whole."""
        return int((self.sizes != self.sizes.floor()).sum())

    @property
    def holds_dates(self) -> bool:
        return self.values.dtype == pl.Int32

    @property
    def count(self) -> int:
        """How many of its values were sampled."""
        return len(self.values) + self.spelling.texts


class TableSample:
    def __init__(self, unread: Collection[str] = ()) -> None:
        """`unread` are the columns that this run does not read, which are not empty for that."""
        self._unread = unread
        self._row_hashes: list[pl.Series] = []
        self.rows = 0
        self.sources: set[int] = set()
        self.columns: defaultdict[str, ColumnSample] = defaultdict(ColumnSample)

    def add(self, result: BlockResult) -> None:
        self.rows += result.height
        self.sources.update(result.placed.sources)
        memo = result.memo
        place = (result.start, result.height)
        rows = memo.get("sampled rows", (result.block.broken,), place, partial(_sampled_rows, result))
        for position, column in enumerate(result.columns):
            name = column.plan.name
            is_in_source = column.plan.header_in(result.source) is not None
            if column.plan.is_named and is_in_source and name not in self._unread:
                take_sample = partial(_sample_column, result, position, rows)
                self.columns[name].add(memo.get(("sample", name), (column, rows), None, take_sample))

        searched = min(result.height, _ROWS_SEARCHED_FOR_REPEATS - result.start)
        if searched > 0 and not self._unread:
            hash_rows = partial(_row_hashes, result.block, searched)
            hashes = memo.get("row hashes", (result.block,), searched, hash_rows)
            # Daily snapshots may well have the same rows.
            hashes = hashes + result.placed.part_numbers.head(searched) + result.source
            self._row_hashes.append(hashes.filter(result.clean.head(searched)))

    @cached_property
    def row_hashes(self) -> pl.Series:
        """A number for each of the first clean rows. It is the same for equal rows of one source."""
        return pl.concat(self._row_hashes) if self._row_hashes else pl.Series(dtype=pl.UInt64)

    @cached_property
    def repeats(self) -> int:
        """How many of those rows are the same as an earlier one."""
        return len(self.row_hashes) - self.row_hashes.n_unique()


def _row_hashes(block: Block, height: int) -> pl.Series:
    hashes = pl.zeros(height, pl.UInt64, eager=True)
    for name, cells in zip(block.names, block.cells, strict=True):
        top = cells.head(height)
        seed = zlib.crc32(name.encode(errors="replace"))
        # An empty cell adds nothing, as an earlier block may lack its column altogether.
        hashes += top.hash(seed) * top.is_not_null().cast(pl.UInt64)
    return hashes


def _sampled_rows(result: BlockResult) -> pl.Series:
    stop = result.start + result.height
    pieces = []
    lower_limit = 0
    for upper_limit, stride in _SAMPLE_STRIDES:
        first = math.ceil(max(result.start, lower_limit) / stride) * stride
        last = min(stop, upper_limit)
        if first < last:
            pieces.append(pl.int_range(first - result.start, last - result.start, stride, dtype=pl.UInt32, eager=True))
        lower_limit = upper_limit
    rows = pl.concat(pieces) if pieces else pl.Series(dtype=pl.UInt32)
    return rows.filter(~result.block.is_broken[rows]) if len(result.block.broken) else rows


def _sample_column(result: BlockResult, position: int, rows: pl.Series) -> ColumnSample:
    column = result.columns[position]
    sample = ColumnSample(cells=result.height - len(result.block.broken), empty=result.empty_cells(position))
    values = column.cells.values[rows].alias("")
    if values.dtype.is_numeric():
        sample.pieces.append(values.cast(pl.Float64))
    elif values.dtype in (pl.Date, pl.Datetime):
        sample.pieces.append(values.cast(pl.Date).to_physical())
        sample.needs_day_order = column.scanned.scan.evidence.dates.depending_on_order > 0
    elif column.plan.column.type == "text" and values.dtype == pl.String:
        sample.spelling = Spelling.of_text(values.drop_nulls())

    if values.dtype.is_integer():
        sample.is_whole_numbers = True
        sample.spelling = Spelling.of_integers(column.tidied.text_at(rows).filter(values.is_not_null()))
    return sample
