"""The commonest spelling of a time, hh:mm:ss. Its eight bytes are read as one number, far quicker than by a pattern."""

import polars as pl

from rowsift.series import only_where

_MIDNIGHT = int.from_bytes(b"00:00:00", "little")
_TOP_BITS = int.from_bytes(b"\x80" * 8, "little")
# Adding this sets the top bit of each byte that is above the largest digit for its place.
_HEADROOM = int.from_bytes(bytes(0x7F - largest for largest in (2, 9, 0, 5, 9, 0, 5, 9)), "little")


def plain_seconds(text: pl.Series) -> pl.Series:
    """Seconds since midnight, and null for any other text."""
    word = text.cast(pl.Binary).bin.reinterpret(dtype=pl.UInt64)
    digits = word ^ _MIDNIGHT
    pairs = digits * 10 + digits // 2**8
    hours, minutes, seconds = pairs & 0xFF, pairs // 2**24 & 0xFF, pairs // 2**48 & 0xFF
    is_time = (((digits + _HEADROOM) | digits) & _TOP_BITS).eq_missing(0) & (hours < 24)
    return only_where(((hours * 60 + minutes) * 60 + seconds).cast(pl.Int64), is_time)
