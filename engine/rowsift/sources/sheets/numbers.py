"""Spells the numbers that a sheet stores as the text they stand for, given their number format."""

import re
from decimal import Decimal

import polars as pl

from rowsift.series import matches, only_where, per_distinct, with_rows
from rowsift.sources.sheets.number_formats import MASK_DIGIT, NumberFormat

_DAY_MS = 86_400_000
# The day number of 1970-01-01 in each of Excel's date systems.
_UNIX_DAY_FROM_1900 = 25_569
_UNIX_DAY_FROM_1904 = 24_107
# The days from 1970 to the year 1, and to the year 10000.
_FIRST_DAY = -719_162
_END_DAY = 2_932_897
# Excel counts a 29 February 1900 that never was. Such a day stays as impossible as it is.
_IMPOSSIBLE_DAYS = {0: "1900-01-00", 60: "1900-02-29"}
_POWERS_OF_TEN = pl.Series([float(10**power) for power in range(19)])
_LONGEST_WRITTEN_OUT = 30


def spell_numbers(stored: pl.Series, number_format: NumberFormat, from_1904: bool) -> pl.Series:
    """`stored` has the digits as the file holds them, such as `46126` for a date or `0.30000000000000004`."""
    if not (number_format.has_date or number_format.has_time or number_format.is_duration):
        text = _plain(stored)
        return _padded(text, number_format.masks) if number_format.masks else text
    days = stored.cast(pl.Float64, strict=False)
    if days.has_nulls():
        days = stored.str.strip_chars().cast(pl.Float64, strict=False)
    milliseconds = (days * _DAY_MS).round(mode="half_to_even").cast(pl.Int64, strict=False)
    is_duration = number_format.is_duration
    text = _clock_times(milliseconds) if is_duration else _moments(milliseconds, number_format, from_1904)
    if number_format.hides_zero:
        text = text.scatter((days == 0).arg_true(), "")
    # What is off the calendar stays a number.
    rows = text.is_null().arg_true()
    return with_rows(text, rows, _plain(stored.gather(rows))) if len(rows) else text


def _plain(stored: pl.Series) -> pl.Series:
    """Fifteen significant digits, as in Excel. More are only the noise of binary fractions."""
    rows = (~matches(stored, "[0-9]+")).arg_true()
    if rows.is_empty():
        return stored
    fractions = stored.gather(rows)
    text = _rounded_in_bulk(fractions.cast(pl.Float64, strict=False))
    unsure_rows = text.is_null().arg_true()
    if len(unsure_rows):
        unsure = fractions.gather(unsure_rows)
        spelled = per_distinct(unsure, lambda number: (_rounded_exactly(number),), {"text": pl.String})
        text = with_rows(text, unsure_rows, spelled["text"])
    return with_rows(stored, rows, text)


def _rounded_in_bulk(numbers: pl.Series) -> pl.Series:
    """Scales each number to 15 whole digits, rounds it, and scales it back.

    Gives null where floats cannot be trusted with that: at extreme sizes, and at what may or may not be a tie.
    """
    places = (14 - numbers.abs().log10().floor()).cast(pl.Int64, strict=False)
    power = _POWERS_OF_TEN.gather(places.clip(0, len(_POWERS_OF_TEN) - 1))
    scaled = numbers * power
    whole = scaled.round()
    is_sure = scaled.abs().is_between(1e14, 1e15 - 1) & ((scaled - whole).abs() != 0.5)
    return only_where(whole / power, is_sure.fill_null(False)).cast(pl.String).str.strip_suffix(".0")


def _rounded_exactly(stored: str) -> str:
    try:
        # Adding zero turns -0 into 0.
        text = f"{float(stored) + 0.0:.15g}"
    except ValueError:
        return stored.strip()
    if "e" not in text:
        return text
    # Large whole numbers are often identifiers, so they keep every digit that is stored.
    if stored.removeprefix("-").isdigit():
        return stored
    number = Decimal(repr(float(stored)) if "e+" in text else text)
    if abs(number.adjusted()) >= _LONGEST_WRITTEN_OUT:
        return text
    return format(number, "f").removesuffix(".0")


def _padded(text: pl.Series, masks: tuple[str, ...]) -> pl.Series:
    """Whole numbers as the first mask that they fit shows them: `501` becomes `00501`."""
    is_whole = matches(text, "[0-9]+")
    padded = text
    for mask in reversed(masks):
        width = mask.count(MASK_DIGIT)
        digits = pl.lit(text).str.zfill(width)
        pieces = []
        digits_used = 0
        for literal, places in re.findall(f"([^{MASK_DIGIT}]*)({MASK_DIGIT}+)", mask):
            pieces += [pl.lit(literal), digits.str.slice(digits_used, len(places))]
            digits_used += len(places)
        fits = is_whole & (text.str.len_bytes() <= width)
        padded = pl.select(pl.concat_str(pieces)).to_series().zip_with(fits, padded)
    return padded


def _clock_times(milliseconds: pl.Series) -> pl.Series:
    """Such as `08:30:00`, `30:00:00.500` or `-01:15:00`."""

    def digits(number: pl.Expr, count: int) -> pl.Expr:
        return number.cast(pl.String).str.zfill(count)

    length = pl.lit(milliseconds.abs())
    text = pl.format(
        "{}{}:{}:{}.{}",
        pl.when(pl.lit(milliseconds) < 0).then(pl.lit("-")).otherwise(pl.lit("")),
        digits(length // 3_600_000, 2),
        digits(length // 60_000 % 60, 2),
        digits(length // 1000 % 60, 2),
        digits(length % 1000, 3),
    )
    return pl.select(text.str.strip_suffix(".000")).to_series()


def _moments(milliseconds: pl.Series, number_format: NumberFormat, from_1904: bool) -> pl.Series:
    """Dates in ISO form, with their time if they have one or the format shows one. Null where off the calendar."""
    days = milliseconds // _DAY_MS
    time_of_day = milliseconds % _DAY_MS
    text = _dates(days, from_1904)
    is_timed = (time_of_day != 0) | number_format.has_time
    if is_timed.any():
        text = (text + "T" + _clock_times(time_of_day)).zip_with(is_timed, text)
    if not from_1904:
        for day, impossible in _IMPOSSIBLE_DAYS.items():
            text = text.scatter((days == day).arg_true(), impossible)
    # Day 0 means that there is only a time, unless it is shown as the real date 1904-01-01.
    time_rows = ((days == 0) & is_timed).arg_true()
    if len(time_rows) and not (number_format.has_date and from_1904):
        text = with_rows(text, time_rows, _clock_times(time_of_day.gather(time_rows)))
    return text


def _dates(days: pl.Series, from_1904: bool) -> pl.Series:
    if from_1904:
        since_1970 = days - _UNIX_DAY_FROM_1904
    else:
        is_before_false_leap_day = days.is_between(1, 59)
        since_1970 = days - _UNIX_DAY_FROM_1900 + is_before_false_leap_day.cast(pl.Int64)
    is_on_calendar = since_1970.is_between(_FIRST_DAY, _END_DAY, closed="left").fill_null(False)
    return only_where(since_1970, is_on_calendar).cast(pl.Date).cast(pl.String)
