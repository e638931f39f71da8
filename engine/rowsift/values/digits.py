"""From a number's digits to its value, by way of text, so that no digit is ever rounded."""

from decimal import Decimal

import polars as pl

from rowsift.batches import Cells
from rowsift.series import all_bytes, mask_of, only_where, with_rows
from rowsift.values.evidence import Parsed, ParseFailure
from rowsift.values.number_spellings import GAPS, other_mark

MAX_DIGITS = 38
MAX_SCALE = 24
_DIGITS_THAT_A_FLOAT_KEEPS = 15


def places_of(text: pl.Series, mark: str = ".") -> pl.Series:
    """How many characters follow the mark in each number. Null where there is no mark."""
    return text.str.len_bytes() - text.str.find(mark, literal=True) - 1


def largest(numbers: pl.Series) -> int:
    """The largest of some whole numbers, or 0 if there are none."""
    found = numbers.max()
    return found if isinstance(found, int) else 0


def is_wide(text: pl.Series, mark: str = ".") -> bool:
    """Whether some number has so many digits before its mark that it would not fit every scale."""
    room = MAX_DIGITS - MAX_SCALE
    lengths = text.str.len_bytes()
    if largest(lengths) <= room:
        return False
    return largest(text.str.find(mark, literal=True).fill_null(lengths)) > room


def plain_spelling(numbers: pl.DataFrame, mark: str) -> pl.Series:
    """Each number as JSON would write it, from its `digits` under this mark, `is_negative` and `is_percent`."""
    text = numbers["digits"]
    if text.is_empty():
        return text
    content = all_bytes(text)
    for separator in (other_mark(mark), *GAPS):
        if separator.encode() in content:
            text = text.str.replace_all(separator, "", literal=True)
    if mark == ",":
        text = text.str.replace(",", ".", literal=True)

    power = -2 * numbers["is_percent"].cast(pl.Int64)
    if b"e" in content or b"E" in content:
        text, exponent = text.str.to_lowercase().str.splitn("e", 2).struct.unnest()
        power += exponent.cast(pl.Int64).fill_null(0)
    if (power != 0).any():
        text = _times_power_of_ten(text, power)
    return _signed(text, numbers["is_negative"])


def _times_power_of_ten(text: pl.Series, power: pl.Series) -> pl.Series:
    """The numbers with their points moved, and zeros added where a point moves beyond the digits."""
    point = text.str.find(".", literal=True).fill_null(text.str.len_bytes()).cast(pl.Int64) + power
    digits = text.str.replace(".", "", literal=True)
    if (point < 0).any():
        digits = digits.str.pad_start(digits.str.len_bytes() + (-point).clip(0), "0")
        point = point.clip(0)
    if (point > digits.str.len_bytes()).any():
        digits = digits.str.pad_end(point, "0")
    return digits.str.head(point) + "." + digits.str.slice(point)


def _signed(text: pl.Series, is_negative: pl.Series) -> pl.Series:
    """The numbers with their minus signs, and tidied: `007.` gives `7`, and `.5` gives `0.5`. Zero takes no sign."""
    # As text, whatever starts with a zero or a point is less than "1".
    untidy_rows = ((text < "1") | text.str.ends_with(".")).arg_true()
    if len(untidy_rows):
        stripped = text[untidy_rows].str.strip_chars_start("0").str.strip_suffix(".")
        text = with_rows(text, untidy_rows, ("0" + stripped).zip_with(stripped < "1", stripped))
        is_negative = with_rows(is_negative, untidy_rows, is_negative[untidy_rows] & stripped.str.contains("[1-9]"))
    negative_rows = is_negative.arg_true()
    return with_rows(text, negative_rows, "-" + text[negative_rows])


def as_decimals(text: pl.Series, scale: int, *, most_places: int, keeps_text: bool) -> Parsed:
    """Plainly spelled numbers as decimals. One that does not fit the scale is a fault."""
    faults = {}
    if most_places > scale:
        is_finer = text.str.contains(rf"\.[0-9]{{{scale}}}[0-9]*[1-9]").fill_null(False)
        faults["scale"] = ParseFailure(is_finer, "too many decimal places", f"has more than {scale} decimal places")
        text = only_where(text, ~is_finer)
    values = text.cast(pl.Decimal(MAX_DIGITS, scale), strict=False)
    if values.null_count() > text.null_count():
        is_huge = text.is_not_null() & values.is_null()
        faults["type"] = ParseFailure(is_huge, "", f"has more than {MAX_DIGITS - scale} digits before the point")
        text = only_where(text, ~is_huge)
    return Parsed(Cells(values, text if keeps_text else None), faults)


def as_floats(text: pl.Series) -> Parsed:
    """Plainly spelled numbers as floats. One whose digits would not survive is a fault."""
    values = text.cast(pl.Float64, strict=False)
    # Longer numbers survive if the digits are the float's own, in its shortest or in a longer spelling.
    rows = (text.str.len_bytes() > _DIGITS_THAT_A_FLOAT_KEEPS).arg_true()
    rows = rows.filter(_significant_digits(text[rows]) != _significant_digits(values[rows].cast(pl.String)))
    survives = pl.Series([_survives_as_float(number) for number in text[rows]], dtype=pl.Boolean)
    is_rounded = mask_of(len(text), rows.filter(~survives))
    fault = ParseFailure(is_rounded, "", "has more digits than a float can keep, so use the type decimal")
    return Parsed(Cells(only_where(values, ~is_rounded)), {"type": fault})


def _significant_digits(numbers: pl.Series) -> pl.Series:
    return numbers.str.replace(r"e.*", "").str.replace(".", "", literal=True).str.strip_chars("-0")


def _survives_as_float(number: str) -> bool:
    digits = len(number.replace(".", "").strip("-0"))
    return Decimal(f"{float(number):.{max(digits - 1, 0)}e}") == Decimal(number)
