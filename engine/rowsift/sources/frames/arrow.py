"""Turns Arrow and pandas columns into Polars series. What Polars cannot hold exactly becomes text."""

import re
import struct
import uuid
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import polars as pl
import pyarrow as pa

from rowsift.sources.frames.text import as_text

_OFFSET = re.compile(r"(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?")
_WIDEST_POLARS_DECIMAL = 38
# Parquet stores an interval as months, days and milliseconds.
_PARQUET_INTERVAL = struct.Struct("<III")


def to_series(array: Any, *, has_parquet_intervals: bool = False) -> pl.Series:
    """An Arrow array as a series.

    Arrow gives Parquet's intervals as bare bytes, so `has_parquet_intervals` says what 12 bytes stand for.
    """
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    return pl.Series("", _readable(array, has_parquet_intervals))


def becomes_text(arrow_type: Any) -> bool:
    """Whether `to_series` gives text in place of values of this type, because Polars has no such type."""
    return _speller(arrow_type, has_parquet_intervals=False) is not None


def pandas_columns(frame: Any) -> list[tuple[str, Any]]:
    """Each column's name and Arrow array. An index with a name is a column too."""
    named_levels = [level for level, name in enumerate(frame.index.names) if name is not None]
    if named_levels:
        frame = frame.reset_index(level=named_levels, allow_duplicates=True)
    return [(_pandas_label(label), _pandas_array(column)) for label, column in frame.items()]


def _pandas_label(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(map(str, label)).strip()
    return str(label)


def _pandas_array(column: Any) -> Any:
    if not str(column.dtype).startswith(("period", "interval")):
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError, TypeError):
            # A column of objects may mix numbers with words, which is what there is to clean.
            pass
    texts = [None if is_missing else str(value) for value, is_missing in zip(column, column.isna(), strict=True)]
    return pa.array(texts, pa.large_string())


def _readable(array: Any, has_parquet_intervals: bool) -> Any:
    """The array with text in place of the values, at any depth, that Polars would garble or panic on."""
    kind = array.type
    spell = _speller(kind, has_parquet_intervals)
    if spell:
        return spell(array)
    if isinstance(kind, pa.BaseExtensionType):
        return _readable(array.storage, has_parquet_intervals)
    if not _holds_unreadable(kind, has_parquet_intervals):
        return array
    if pa.types.is_dictionary(kind):
        return _readable(array.dictionary_decode(), has_parquet_intervals)
    if pa.types.is_struct(kind):
        fields = [_readable(field, has_parquet_intervals) for field in array.flatten()]
        return pa.StructArray.from_arrays(fields, names=kind.names, mask=array.is_null())
    # What is left is a list or a map. A copy starts at the first of its own items, as `from_arrays` requires.
    lists = pa.concat_arrays([array.cast(pa.list_(kind.field(0)))])
    items = _readable(lists.values, has_parquet_intervals)
    if pa.types.is_map(kind):
        return pa.MapArray.from_arrays(lists.offsets, *items.flatten(), mask=lists.is_null())
    return pa.ListArray.from_arrays(lists.offsets, items, mask=lists.is_null())


def _holds_unreadable(kind: Any, has_parquet_intervals: bool) -> bool:
    if isinstance(kind, pa.BaseExtensionType) or _speller(kind, has_parquet_intervals):
        return True
    if pa.types.is_dictionary(kind):
        return _holds_unreadable(kind.value_type, has_parquet_intervals)
    return any(_holds_unreadable(kind.field(index).type, has_parquet_intervals) for index in range(kind.num_fields))


def _speller(kind: Any, has_parquet_intervals: bool) -> Callable[[Any], Any] | None:
    """What turns an array of this type into text, if Polars has no such type."""
    if kind == pa.uuid():
        return _spelled_uuids
    if pa.types.is_timestamp(kind) and _OFFSET.fullmatch(kind.tz or ""):
        return _spelled_at_offset
    if pa.types.is_decimal256(kind):
        return _spelled_decimals
    if pa.types.is_interval(kind):
        return _spelled_arrow_intervals
    if has_parquet_intervals and kind == pa.binary(_PARQUET_INTERVAL.size):
        return _spelled_parquet_intervals
    return None


def _spell_each(array: Any, spell: Callable[[Any], str]) -> Any:
    texts = [None if value is None else spell(value) for value in array.to_pylist()]
    return pl.Series(texts, dtype=pl.String).to_arrow()


def _spelled_uuids(array: Any) -> Any:
    return _spell_each(array.storage, lambda stored: str(uuid.UUID(bytes=stored)))


def _spelled_at_offset(array: Any) -> Any:
    """Timestamps whose zone is an offset, such as `2026-04-14T12:00:00+05:30`."""
    offset = _OFFSET.fullmatch(array.type.tz)
    assert offset
    minutes = offset["minutes"] or "00"
    distance = timedelta(hours=int(offset["hours"]), minutes=int(minutes))
    in_utc = pl.Series(array.view(pa.timestamp(array.type.unit)))
    local = in_utc - distance if offset["sign"] == "-" else in_utc + distance
    return (as_text(local) + f"{offset['sign']}{offset['hours']}:{minutes}").to_arrow()


def _spelled_decimals(array: Any) -> Any:
    """A scale as wide as 38 says nothing of the values, and would leave no room for whole digits. Its zeros go."""
    is_too_wide = array.type.precision > _WIDEST_POLARS_DECIMAL

    def spell(number: Any) -> str:
        digits = format(number, "f")
        if is_too_wide and "." in digits:
            return digits.rstrip("0").removesuffix(".")
        return digits

    return _spell_each(array, spell)


def _spelled_arrow_intervals(array: Any) -> Any:
    return _spell_each(array, lambda interval: _iso_duration(*interval))


def _spelled_parquet_intervals(array: Any) -> Any:
    def spell(stored: bytes) -> str:
        months, days, milliseconds = _PARQUET_INTERVAL.unpack(stored)
        return _iso_duration(months, days, milliseconds * 10**6)

    return _spell_each(array, spell)


def _iso_duration(months: int, days: int, nanoseconds: int) -> str:
    """Such as `P1M17DT0.5S`."""
    text = "P"
    if months:
        text += f"{months}M"
    if days or not (months or nanoseconds):
        text += f"{days}D"
    if nanoseconds:
        seconds, fraction = divmod(abs(nanoseconds), 10**9)
        sign = "-" if nanoseconds < 0 else ""
        digits = f"{seconds}.{fraction:09}".rstrip("0").removesuffix(".")
        text += f"T{sign}{digits}S"
    return text
