"""Rewriting a number's digits as text, so that none is ever rounded."""

import polars as pl

from rowsift.series import all_bytes, with_rows

GAPS = " '’\u00a0\u202f\u2009"


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def places_of(text: pl.Series, mark: str = ".") -> pl.Series:
    return text.str.len_bytes() - text.str.find(mark, literal=True) - 1


def rewritten(numbers: pl.DataFrame, mark: str) -> pl.Series:
    """The plain spelling of each `body`, which is valid under `mark`, given whether it is `negative` or a `percent`."""
    if numbers.is_empty():
        return numbers["body"]
    text, content = numbers["body"], all_bytes(numbers["body"])
    for separator in (other_mark(mark), *GAPS):
        if separator.encode() in content:
            text = text.str.replace_all(separator, "", literal=True)
    if mark == ",":
        text = text.str.replace(",", ".", literal=True)
    power = -2 * numbers["percent"].cast(pl.Int64)
    if b"e" in content or b"E" in content:
        text, exponent = text.str.to_lowercase().str.splitn("e", 2).struct.unnest()
        power += exponent.cast(pl.Int64).fill_null(0)
    if (power != 0).any():
        text = _moved_point(text, power)
    negative = numbers["negative"]
    if len(rows := ((text < "1") | text.str.ends_with(".")).arg_true()):
        bare = text[rows].str.strip_chars_start("0").str.strip_suffix(".")
        text = with_rows(text, rows, ("0" + bare).zip_with(bare < "1", bare))
        negative = with_rows(negative, rows, negative[rows] & bare.str.contains("[1-9]"))
    rows = negative.arg_true()
    return with_rows(text, rows, "-" + text[rows])


def _moved_point(text: pl.Series, by: pl.Series) -> pl.Series:
    """Multiply by powers of ten."""
    point = text.str.find(".", literal=True).fill_null(text.str.len_bytes()).cast(pl.Int64) + by
    digits = text.str.replace(".", "", literal=True)
    if (point < 0).any():
        digits, point = digits.str.pad_start(digits.str.len_bytes() + (-point).clip(0), "0"), point.clip(0)
    if (point > digits.str.len_bytes()).any():
        digits = digits.str.pad_end(point, "0")
    return digits.str.head(point) + "." + digits.str.slice(point)
