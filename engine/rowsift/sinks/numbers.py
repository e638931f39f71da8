"""Which numbers survive being stored in binary floating point."""

import polars as pl

DOUBLE_DIGITS = 15


def exceeds_double(text: pl.Series) -> pl.Series:
    """Where a plain decimal number has more digits than a double is sure to give back."""
    may_exceed = text.str.len_bytes() > DOUBLE_DIGITS
    if not may_exceed.any():
        return may_exceed
    digits = without_trailing_zeros(text).str.replace(".", "", literal=True)
    return digits.str.strip_chars_start("-0").str.len_bytes() > DOUBLE_DIGITS


def without_trailing_zeros(text: pl.Series) -> pl.Series:
    """The numbers without zeros at the end of their fractions: 2.50 as 2.5, and 20.00 as 20."""
    return text.str.replace(r"(\.\d*[1-9])0+$|\.0+$", "${1}")
