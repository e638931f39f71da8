"""Holding a column of text in less memory than a series takes.

Polars spends 16 bytes on every cell, and the text of any longer than 12 comes on top. Packed text is unpacked each
time that it is used, which takes less time than almost anything that is then done with it.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import overload

import polars as pl

from rowsift.series import Coded, coded, with_rows

# Text is held as its differences from other text while no larger share of its cells differ.
_SHARE_WORTH_A_PATCH = 0.5
# Each of a column's rules uses it in turn.
_COLUMNS_KEPT_UNPACKED = 16
_MOST_BYTES_FOR_SHORT_OFFSETS = 2**31 - 1


class Packed:
    """A column of text. It answers the simplest questions as a series does, without being unpacked."""

    dtype = pl.String()
    coded: Coded | None = None

    def __init__(self, height: int, null_count: int) -> None:
        self._height = height
        self._null_count = null_count

    def __len__(self) -> int:
        return self._height

    def null_count(self) -> int:
        return self._null_count

    def count(self) -> int:
        return self._height - self._null_count

    def __getitem__(self, rows: pl.Series) -> pl.Series:
        raise NotImplementedError

    def unpacked(self) -> pl.Series:
        raise NotImplementedError

    def estimated_size(self) -> int:
        """Return how many bytes it takes."""
        raise NotImplementedError


# A column as it is held in memory.
Stored = pl.Series | Packed


def unpacked(column: Stored) -> pl.Series:
    return _recently_unpacked(column) if isinstance(column, Packed) else column


@lru_cache(_COLUMNS_KEPT_UNPACKED)
def _recently_unpacked(column: Packed) -> pl.Series:
    return column.unpacked()


def packed(text: pl.Series) -> Packed:
    few_values = coded(text)
    if few_values is None:
        return _EndToEnd(text)
    # A few cells of a series keep all of its text in memory, unless they are copied.
    distinct = _EndToEnd(few_values.distinct).unpacked()
    return ByCodes(Coded(distinct, few_values.codes))


def codes_of(text: Stored) -> Coded | None:
    """Return the text as `coded` does. Text that was packed has been through that already."""
    if isinstance(text, Packed):
        return text.coded
    return coded(text)


def stored_like(text: pl.Series, origin: Stored) -> Stored:
    """Return text that was made from `origin`, packed if that is. Cells that both have are held once."""
    if not isinstance(origin, Packed) or text.dtype != pl.String:
        return text
    before = unpacked(origin)
    if text is before:
        return origin
    rows = text.ne_missing(before).arg_true()
    if rows.is_empty():
        return origin
    if len(rows) > _SHARE_WORTH_A_PATCH * len(text):
        return _EndToEnd(text)
    return _Patched(origin, rows, text)


class _EndToEnd(Packed):
    """The cells' bytes in one stretch, and where each cell starts."""

    def __init__(self, text: pl.Series) -> None:
        import pyarrow as pa

        super().__init__(len(text), text.null_count())
        self._name = text.name
        array = text.to_arrow(compat_level=pl.CompatLevel.oldest())
        if array.nbytes <= _MOST_BYTES_FOR_SHORT_OFFSETS:
            # Without the copy, the long offsets would stay in memory with the bytes.
            array = pa.concat_arrays([array.cast(pa.string())])
        self._array = array

    def __getitem__(self, rows: pl.Series) -> pl.Series:
        return pl.Series(self._name, self._array.take(rows.to_arrow()))

    def unpacked(self) -> pl.Series:
        return pl.Series(self._name, self._array)

    def estimated_size(self) -> int:
        return int(self._array.nbytes)


class ByCodes(Packed):
    """The few different values, and a code for each row."""

    coded: Coded

    def __init__(self, few_values: Coded) -> None:
        distinct, codes = few_values
        super().__init__(len(codes), int(distinct.is_null()[codes].sum()))
        self.coded = few_values

    def __getitem__(self, rows: pl.Series) -> pl.Series:
        return self.coded.distinct[self.coded.codes[rows]]

    def unpacked(self) -> pl.Series:
        return self.coded.distinct[self.coded.codes]

    def estimated_size(self) -> int:
        return int(self.coded.distinct.estimated_size() + self.coded.codes.estimated_size())


class _Patched(Packed):
    """Other text, and the cells that differ from it."""

    def __init__(self, origin: Packed, rows: pl.Series, text: pl.Series) -> None:
        super().__init__(len(text), text.null_count())
        self._origin = origin
        self._rows = rows
        self._cells = _EndToEnd(text[rows])

    def __getitem__(self, rows: pl.Series) -> pl.Series:
        places = self._rows.search_sorted(rows).clip(upper_bound=len(self._rows) - 1)
        is_patched = self._rows[places] == rows
        return self._origin[rows].zip_with(~is_patched, self._cells[places])

    def unpacked(self) -> pl.Series:
        return with_rows(unpacked(self._origin), self._rows, self._cells.unpacked())

    def estimated_size(self) -> int:
        return int(self._rows.estimated_size()) + self._cells.estimated_size()


class PackedColumns(Sequence[pl.Series]):
    """A block's columns, each of which is unpacked when it is asked for."""

    def __init__(self, stored: Iterable[Stored]) -> None:
        self.stored = tuple(stored)

    def __len__(self) -> int:
        return len(self.stored)

    @overload
    def __getitem__(self, position: int) -> pl.Series: ...

    @overload
    def __getitem__(self, position: slice) -> "PackedColumns": ...

    def __getitem__(self, position: int | slice) -> "pl.Series | PackedColumns":
        if isinstance(position, slice):
            return PackedColumns(self.stored[position])
        return unpacked(self.stored[position])
