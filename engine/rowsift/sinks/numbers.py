"""Which numbers survive being stored in binary floating point."""

import polars as pl

DOUBLE_DIGITS = 15


def exceeds_double(text: pl.Series) -> pl.Series:
    """Where a plain decimal number has more digits than a double is sure to give back."""
    is_long = text.str.len_bytes() > DOUBLE_DIGITS
    if not is_long.any():
        return is_long
    return (
        without_trailing_zeros(text).str.replace(".", "", literal=True).str.strip_chars_start("-0").str.len_bytes()
        > DOUBLE_DIGITS
    )


def without_trailing_zeros(text: pl.Series) -> pl.Series:
    """2.50 as 2.5, and 20.00 as 20."""
    return text.str.replace(r"(\.\d*[1-9])0+$|\.0+$", "${1}")
