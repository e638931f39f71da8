"""Spells typed columns as the text that every source hands to the rules, losing nothing."""

import math
from decimal import Decimal
from itertools import islice
from typing import Any

import polars as pl

from rowsift.batches import Cells
from rowsift.series import only_where, with_rows
from rowsift.sources.decoding import is_utf8

_TICKS_PER_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
# Polars cannot spell days further from 1970 than this. Databases store such days to mean infinity.
_FARTHEST_DAY = 50_000_000
# An exponent under 30, whose number is short enough to write out.
_SMALL_EXPONENT = r"e[-+]?[012]?\d$"


def as_text(column: pl.Series) -> pl.Series:
    """Each value as text, with null for an empty one. Lists and maps become JSON."""
    # Polars would take a name such as `*` or `^a$` for a pattern.
    column = _without_extension(column.alias("").rechunk())
    text = _spelled(column)
    is_empty = text == ""
    return text.set(is_empty, None) if is_empty.any() else text


def _without_extension(column: pl.Series) -> pl.Series:
    """The values that an extension type, such as JSON, is stored as."""
    return column.ext.storage() if isinstance(column.dtype, pl.BaseExtension) else column


def _spelled(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype in (pl.Date, pl.Datetime):
        return _spelled_moments(column)
    if dtype == pl.Duration:
        return column.dt.to_string("iso")
    if dtype.is_float():
        return _spelled_floats(column)
    if dtype.is_nested():
        return _spelled_one_by_one(_json_values(column))
    if dtype in (pl.Binary, pl.Object):
        return _spelled_one_by_one(column.to_list())
    return Cells(column).text


def _spelled_floats(column: pl.Series) -> pl.Series:
    """The shortest digits that give the same float, such as `2` and `0.0000001`."""
    text = column.cast(pl.String).str.strip_suffix(".0")
    rows = text.str.contains(_SMALL_EXPONENT).arg_true()
    if rows.is_empty():
        return text
    return text.scatter(rows, [format(Decimal(number), "f") for number in text[rows]])


def _spelled_moments(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    ticks = column.to_physical()
    ticks_per_day = _TICKS_PER_DAY[dtype.time_unit] if isinstance(dtype, pl.Datetime) else 1
    is_on_calendar = (ticks // ticks_per_day).is_between(-_FARTHEST_DAY, _FARTHEST_DAY).fill_null(True)
    column = only_where(column, is_on_calendar)
    text = Cells(column).text
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        # Some old zones are off UTC by odd seconds, which an offset cannot spell.
        odd_rows = (column.dt.base_utc_offset().dt.total_seconds() % 60 != 0).arg_true()
        text = with_rows(text, odd_rows, Cells(column[odd_rows].dt.convert_time_zone("UTC")).text)
    if is_on_calendar.all():
        return text
    return text.zip_with(is_on_calendar, "off the calendar: " + ticks.cast(pl.String))


def _spelled_one_by_one(values: list[Any]) -> pl.Series:
    import msgspec

    encode = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode

    def spell(value: object) -> str | None:
        if value is None:
            return None
        if isinstance(value, bytes):
            return value.decode() if is_utf8(value) else f"0x{value.hex()}"
        if isinstance(value, list | dict):
            return encode(value).decode()
        return str(value)

    return pl.Series([spell(value) for value in values], dtype=pl.String)


def _json_values(column: pl.Series) -> list[Any]:
    """The values as Python objects that JSON can hold.

    `to_list` alone would cut nanoseconds off times, and JSON would turn infinity into null.
    """
    column = _without_extension(column.alias(""))
    dtype = column.dtype
    if isinstance(dtype, pl.Map):
        return [_as_object(entries) for entries in _json_values(column.map.entries())]
    if isinstance(dtype, pl.Array):
        return _json_values(column.arr.to_list())
    if isinstance(dtype, pl.List):
        items = iter(_json_values(column.explode(empty_as_null=False, keep_nulls=False)))
        return [None if length is None else list(islice(items, length)) for length in column.list.len()]
    if isinstance(dtype, pl.Struct) and dtype.fields:
        return _json_objects(column)
    if dtype.is_temporal():
        return _spelled(column).to_list()
    if dtype.is_float():
        return [_json_float(number) for number in column.to_list()]
    return column.to_list()


def _json_objects(column: pl.Series) -> list[Any]:
    fields = {field.name: _json_values(field) for field in column.struct.unnest()}
    rows = zip(column.is_null(), zip(*fields.values(), strict=True), strict=True)
    return [None if is_null else dict(zip(fields, values, strict=True)) for is_null, values in rows]


def _as_object(entries: list[dict[str, Any]] | None) -> dict[str, Any] | None:
    if entries is None:
        return None
    return {str(entry["key"]): entry["value"] for entry in entries}


def _json_float(number: float | None) -> float | str | None:
    """JSON has no NaN or infinity, so they become text."""
    if number is None or math.isfinite(number):
        return number
    return str(Decimal(number))
