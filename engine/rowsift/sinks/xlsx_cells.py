"""How a spreadsheet holds each value: as a number with a format where that is exact, and else as text."""

from collections.abc import Iterable
from decimal import Decimal

import polars as pl
from msgspec import Struct

from rowsift.sinks.numbers import DOUBLE_DIGITS, exceeds_double

MAX_CHARACTERS = 32_767
TEXT_FORMAT = "@"
_GENERAL_FORMAT = "General"
_NUMBER_FORMATS = pl.Series(["0", *("0." + "0" * scale for scale in range(1, DOUBLE_DIGITS + 1))])

_UNIX_EPOCH_DAY = 25_569
_FIRST_TRUE_DAY = 61  # 1900-03-01. Spreadsheets disagree about the days before it.
_MICROSECONDS_A_DAY = 86_400_000_000


class _WholeFloat(float):
    """A float that is written with all of its digits. XlsxWriter asks for 16, and some need 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


Number = int | float | Decimal


class SheetColumn(Struct, frozen=True):
    """A column's cells, as Python values."""

    texts: list[str | None]
    numbers: list[Number | None]
    """The number that stands for each value, or None where it is written as text."""
    formats: list[str]
    """The format of each number."""


def sheet_column(values: pl.Series, text: pl.Series) -> SheetColumn:
    """The cells for a column's values, given also as text."""
    texts = text.to_list()
    dtype = values.dtype
    if dtype == pl.Boolean:
        return SheetColumn(texts, values.to_list(), [_GENERAL_FORMAT] * len(texts))
    if dtype.is_float():
        return SheetColumn(texts, _converted(values, _WholeFloat), [_GENERAL_FORMAT] * len(texts))
    if dtype.is_numeric():
        return _exact_numbers(text, texts)
    if dtype == pl.Date:
        days = values.cast(pl.Int64) + _UNIX_EPOCH_DAY
        return SheetColumn(texts, _where(days >= _FIRST_TRUE_DAY, days).to_list(), ["yyyy-mm-dd"] * len(texts))
    if dtype == pl.Time:
        nanoseconds = values.cast(pl.Int64)
        return _moments(_where(nanoseconds % 1000 == 0, nanoseconds // 1000), "hh:mm:ss", texts)
    if isinstance(dtype, pl.Datetime) and not dtype.time_zone:
        microseconds = values.dt.epoch("us") + _UNIX_EPOCH_DAY * _MICROSECONDS_A_DAY
        is_true_day = microseconds >= _FIRST_TRUE_DAY * _MICROSECONDS_A_DAY
        return _moments(_where(is_true_day, microseconds), "yyyy-mm-dd hh:mm:ss", texts)
    return SheetColumn(texts, [None] * len(texts), [TEXT_FORMAT] * len(texts))


def is_too_long(text: pl.Series) -> pl.Series:
    """Where text does not fit in a cell. Spreadsheets count in UTF-16, where an emoji is two characters."""
    may_be_too_long = text.str.len_bytes() > MAX_CHARACTERS
    if not may_be_too_long.any():
        return may_be_too_long
    return text.str.len_chars() + text.str.count_matches(r"[\x{10000}-\x{10FFFF}]") > MAX_CHARACTERS


def _exact_numbers(text: pl.Series, texts: list[str | None]) -> SheetColumn:
    """Integers and decimals, each shown with its own number of decimal places."""
    scales = (text.str.len_bytes() - text.str.find(".", literal=True) - 1).fill_null(0)
    fits = ~exceeds_double(text) & (scales <= DOUBLE_DIGITS)
    formats = _NUMBER_FORMATS.gather(scales.clip(upper_bound=DOUBLE_DIGITS))
    return SheetColumn(texts, _converted(_where(fits, text), Decimal), formats.to_list())


def _moments(microseconds: pl.Series, clock_format: str, texts: list[str | None]) -> SheetColumn:
    """Times and datetimes, which spreadsheets keep in days, to the millisecond."""
    whole_days = microseconds // _MICROSECONDS_A_DAY
    part_of_day = microseconds % _MICROSECONDS_A_DAY * (1 / _MICROSECONDS_A_DAY)
    days = _where(microseconds % 1000 == 0, whole_days + part_of_day)
    has_fraction = (microseconds % 1_000_000 != 0).fill_null(False)
    formats = pl.Series([clock_format, f"{clock_format}.000"]).gather(has_fraction.cast(pl.UInt32))
    return SheetColumn(texts, _converted(days, _WholeFloat), formats.to_list())


def _where(condition: pl.Series, values: pl.Series) -> pl.Series:
    """The values where the condition holds, and null elsewhere."""
    return pl.select(pl.when(condition).then(values)).to_series()


def _converted(values: Iterable[str | float | None], kind: type[Decimal] | type[float]) -> list[Number | None]:
    return [None if value is None else kind(value) for value in values]
