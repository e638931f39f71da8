"""Stored numbers as the text they stand for, given their cells' number format."""

import re
from decimal import Decimal
from typing import NamedTuple

import polars as pl

from rowsift.series import matches, only_where, per_distinct, with_rows
from rowsift.sources.xlsx.currencies import currency_of

_DAY_MS = 86_400_000
# The day numbers of 1970-01-01, in each date system.
_UNIX_DAY = {False: 25_569, True: 24_107}
# From then to the years 1 and 10000.
_FIRST_DAY, _END_DAY = -719_162, 2_932_897
_POWERS = pl.Series([float(10**power) for power in range(19)])
# Formats that a workbook uses by number without spelling them out.
BUILT_IN_FORMATS = {
    **dict.fromkeys([*range(14, 18), *range(27, 32), 36, *range(50, 55), 57, 58], "yyyy-mm-dd"),
    **dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47, 55, 56], "hh:mm:ss"),
    **dict.fromkeys([*range(5, 9), 42, 44], "$#"),
    22: "yyyy-mm-dd hh:mm",
    46: "[h]:mm:ss",
}
_DECORATION = re.compile(r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^]]*\]|general')


class NumberFormat(NamedTuple):
    """What a format says of a number's meaning. The default says nothing."""

    has_date: bool = False
    has_time: bool = False
    is_duration: bool = False
    mask: str = ""
    """The zeros that a code is padded to, as in 00000-0000."""
    currency: str = ""


def number_format(spelled: str) -> NumberFormat:
    positive = spelled.partition(";")[0]
    code = _DECORATION.sub("", positive.lower())
    if re.search(r"\[[hms]+\]", code):
        return NumberFormat(is_duration=True)
    has_time = bool(re.search("[hs]", code))
    has_date = bool(re.search("[dy]", code)) or ("m" in code and not has_time)
    if has_date or has_time:
        return NumberFormat(has_date, has_time)
    digits = re.sub(r'\[[^]]*\]|["\\]', "", positive)
    return NumberFormat(mask=digits if re.fullmatch(r"0[0 -]*0", digits) else "", currency=currency_of(positive))


def spell_numbers(stored: pl.Series, form: NumberFormat, from_1904: bool) -> pl.Series:
    if not (form.has_date or form.has_time or form.is_duration):
        return _padded(_plain(stored), form.mask) if form.mask else _plain(stored)
    days = stored.cast(pl.Float64, strict=False)
    days = stored.str.strip_chars().cast(pl.Float64, strict=False) if days.has_nulls() else days
    milliseconds = (days * _DAY_MS).round(mode="half_to_even").cast(pl.Int64, strict=False)
    text = _durations(stored, milliseconds) if form.is_duration else _moments(stored, milliseconds, form, from_1904)
    # What is off the calendar stays a number.
    rows = text.is_null().arg_true()
    return with_rows(text, rows, _plain(stored.gather(rows))) if len(rows) else text


def _plain(stored: pl.Series) -> pl.Series:
    """Fifteen significant digits, as in Excel; more are only the noise of binary fractions."""
    rows = (~matches(stored, "[0-9]+")).arg_true()
    if rows.is_empty():
        return stored
    fractions = stored.gather(rows)
    text = _rounded(fractions.cast(pl.Float64, strict=False))
    if len(rare := text.is_null().arg_true()):
        spelled = per_distinct(fractions.gather(rare), lambda one: (_rare(one),), {"text": pl.String})
        text = with_rows(text, rare, spelled["text"])
    return with_rows(stored, rows, text)


def _rounded(numbers: pl.Series) -> pl.Series:
    """Null where floats cannot be trusted to round: at extreme sizes, and at what may or may not be a tie."""
    places = (14 - numbers.abs().log10().floor()).cast(pl.Int64, strict=False)
    power = _POWERS.gather(places.clip(0, len(_POWERS) - 1))
    scaled = numbers * power
    whole = scaled.round()
    is_sure = scaled.abs().is_between(1e14, 1e15 - 1) & ((scaled - whole).abs() != 0.5)
    return only_where(whole / power, is_sure.fill_null(False)).cast(pl.String).str.strip_suffix(".0")


def _rare(stored: str) -> str:
    try:
        text = f"{float(stored) + 0.0:.15g}"
    except ValueError:
        return stored.strip()
    if "e" not in text:
        return text
    if stored.removeprefix("-").isdigit():
        return stored
    # Large whole numbers are often identifiers, so they keep every digit that is stored.
    number = Decimal(repr(float(stored)) if "e+" in text else text)
    return format(number, "f").removesuffix(".0") if abs(number.adjusted()) < 30 else text


def _padded(text: pl.Series, mask: str) -> pl.Series:
    width = mask.count("0")
    digits, pieces, used = pl.lit(text).str.zfill(width), [], 0
    for zeros, gap in re.findall("(0+)([^0]*)", mask):
        pieces += [digits.str.slice(used, len(zeros)), pl.lit(gap)]
        used += len(zeros)
    fits = matches(text, "[0-9]+") & (text.str.len_bytes() <= width)
    return pl.select(pl.concat_str(pieces)).to_series().zip_with(fits, text)


def _durations(stored: pl.Series, milliseconds: pl.Series) -> pl.Series:
    def digits(number: pl.Expr, count: int) -> pl.Expr:
        return number.cast(pl.String).str.zfill(count)

    length = pl.lit(milliseconds.abs())
    clock = [digits(part, 2) for part in (length // 3_600_000, length // 60_000 % 60, length // 1000 % 60)]
    sign = pl.when(stored.str.starts_with("-")).then(pl.lit("-")).otherwise(pl.lit(""))
    text = pl.format("{}{}:{}:{}.{}", sign, *clock, digits(length % 1000, 3))
    return pl.select(text.str.strip_suffix(".000")).to_series()


def _moments(stored: pl.Series, milliseconds: pl.Series, form: NumberFormat, from_1904: bool) -> pl.Series:
    days, clock = milliseconds // _DAY_MS, milliseconds % _DAY_MS
    # Excel counts a 29 February 1900 that never was. Such a day stays as impossible as it is.
    since_1970 = days - _UNIX_DAY[from_1904] + (0 if from_1904 else days.is_between(1, 59).cast(pl.Int64))
    on_calendar = since_1970.is_between(_FIRST_DAY, _END_DAY, closed="left").fill_null(False)
    text = only_where(since_1970, on_calendar).cast(pl.Date).cast(pl.String)
    is_timed = (clock != 0) | form.has_time
    if is_timed.any():
        times = _durations(stored.clear(len(stored)), clock)
        text = (text + "T" + times).zip_with(is_timed, text)
    if not from_1904:
        for day, impossible in {0: "1900-01-00", 60: "1900-02-29"}.items():
            text = text.scatter((days == day).arg_true(), impossible)
    if not (form.has_date and from_1904) and len(rows := ((days == 0) & is_timed).arg_true()):
        text = with_rows(text, rows, _durations(stored.gather(rows), clock.gather(rows)))
    return text
