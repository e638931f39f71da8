"""The spellings that a profile names in `formats`: strftime patterns, and counts from an origin.

Each reader gives some of the columns of `date_parts.PARTS`, with a null `clock` where it could not read the text.
"""

import re
from typing import NamedTuple

import polars as pl

from rowsift.series import matches, only_where, per_distinct
from rowsift.values.date_spellings import FIRST_YEAR, read_suffix
from rowsift.values.evidence import ColumnSettings, NoSettings

SECOND = 10**9
"""In nanoseconds, as clocks are held."""
_DAY = 86_400 * SECOND
_MILLISECONDS_A_DAY = 86_400_000
_MICROSECONDS_A_DAY = _DAY // 1000


class Serial(NamedTuple):
    """A way of writing a moment as a count."""

    origin: int
    """Where counting starts, in days from 1970."""
    unit: int
    """In nanoseconds."""
    lowest: int
    highest: int
    """The counts that are taken for dates."""


SERIALS = {
    # Before day 61, Excel counts a 29 February 1900 that never was.
    "excel": Serial(-25_569, _DAY, 61, 2_958_465),
    "excel1904": Serial(-24_107, _DAY, 0, 2_957_003),
    "epoch": Serial(0, SECOND, -9 * 10**9, 9 * 10**9),
    "epoch_ms": Serial(0, SECOND // 1000, -9 * 10**12, 9 * 10**12),
}
_UNKNOWN_DIRECTIVE = r"%(?![-_.:#]?[0-9]?[aAbBdDeFfHIjklmMpPRSTyYz%])"
_DIGITS_BY_DIRECTIVE = {"Y": 4, "j": 3, **dict.fromkeys("ymdHIMS", 2)}


def check_format(spelling: str) -> str:
    """The spelling, if it can be read by. Otherwise raises ValueError with the remedy."""
    if spelling in SERIALS or spelling == "auto":
        return spelling
    if "%Z" in spelling:
        raise ValueError("Zone names cannot be read by %Z; use %z, or auto.")
    if "%" not in spelling or re.search(_UNKNOWN_DIRECTIVE, spelling):
        raise ValueError(f"Use a pattern such as %d/%m/%Y, or one of auto, {', '.join(SERIALS)}.")
    if "%9f" in spelling:
        raise ValueError("A pattern reads no more than microseconds; use %f, or auto.")
    try:
        _strptime(pl.Series(["?"]), spelling)
    except pl.exceptions.PolarsError:
        raise ValueError("A time needs %H and %M, or %I, %M and %p.") from None
    return spelling


def in_utc(parts: pl.DataFrame) -> pl.DataFrame:
    """The parts, marked as having ended in Z."""
    return parts.with_columns(offset=pl.lit(0, pl.Int32), offset_text=pl.lit("Z"))


def _parts(days_from_1970: pl.Series, clock: pl.Series) -> pl.DataFrame:
    day = days_from_1970.cast(pl.Int32).cast(pl.Date)
    parts = pl.DataFrame({"by_day_first": day, "by_month_first": day, "clock": clock})
    return parts.with_columns(depends_on_order=False, long_year=day.dt.year())


def read_serial(text: pl.Series, spelling: str) -> pl.DataFrame:
    """The parts of counts such as Excel's 46023."""
    serial = SERIALS[spelling]
    counts_days = serial.unit == _DAY
    places = 20 if counts_days else len(str(serial.unit)) - 1
    is_count = matches(text, rf"-?[0-9]{{1,13}}(?:\.[0-9]{{1,{places}}})?")
    counts = only_where(text, is_count).cast(pl.Decimal(38, places))
    counts = only_where(counts, counts.is_between(serial.lowest, serial.highest).fill_null(False))
    if counts_days:
        # A spreadsheet keeps a time as a binary fraction of a day, good to the millisecond.
        milliseconds = (counts.cast(pl.Float64) * _MILLISECONDS_A_DAY).round().cast(pl.Int64)
        days = milliseconds // _MILLISECONDS_A_DAY + serial.origin
        return _parts(days, milliseconds % _MILLISECONDS_A_DAY * 10**6)
    nanoseconds = counts.to_physical().cast(pl.Int64)
    return in_utc(_parts(nanoseconds // _DAY, nanoseconds % _DAY))


def read_pattern(text: pl.Series, spelling: str, options: ColumnSettings) -> pl.DataFrame:
    """The parts of text in a strftime pattern."""
    text = only_where(text, _is_safe_to_parse(text, spelling))
    if options.type == "time":
        text = "2000-01-01 " + text
        spelling = "%Y-%m-%d " + spelling
    moments = _strptime(text, spelling)

    offsets = None
    if re.search("%.?z$", spelling):
        offsets = _final_offsets(only_where(text, moments.is_not_null()))
        moments += (offsets["offset"].cast(pl.Int64) * 60_000_000).cast(pl.Duration("us"))
    has_short_year = "%y" in spelling or "%D" in spelling
    if has_short_year:
        moments = _in_century(moments, options.get("first_year", FIRST_YEAR))

    has_four_digit_year = moments.dt.year().is_between(1000, 9999).fill_null(False)
    microseconds = only_where(moments, has_four_digit_year).cast(pl.Int64)
    parts = _parts(microseconds // _MICROSECONDS_A_DAY, microseconds % _MICROSECONDS_A_DAY * 1000)
    if has_short_year:
        parts = parts.with_columns(short_year=pl.col("long_year") % 100).drop("long_year")
    if "%p" in spelling.lower():
        parts = parts.with_columns(has_am_or_pm=True)
    if offsets is not None:
        return parts.hstack(offsets)
    return in_utc(parts) if re.search("%.?z", spelling) else parts


def parse_pattern(text: pl.Series, pattern: str) -> pl.Series:
    """Naive datetimes from text in a strftime pattern, and null where it does not fit."""
    parts = read_pattern(text, pattern, NoSettings("datetime"))
    return parts["by_day_first"].cast(pl.Datetime("us")) + (parts["clock"] // 1000).cast(pl.Duration("us"))


def _in_century(moments: pl.Series, first_year: int) -> pl.Series:
    year = moments.dt.year()
    shift = first_year + (year - first_year) % 100 - year
    return moments.dt.offset_by(shift.cast(pl.String) + "y")


def _is_safe_to_parse(text: pl.Series, spelling: str) -> pl.Series:
    # Polars would roll a leap second over, and drop the digits beyond a microsecond.
    lossy = ":[0-9]{2}:60"
    if "f" in spelling:
        lossy += r"|\.[0-9]{6}0*[1-9]"
    is_safe = ~text.str.contains(lossy)
    # With nothing between its parts, a number that lacks a digit has two readings: 2026111.
    for run in re.findall(f"(?:%[{''.join(_DIGITS_BY_DIRECTIVE)}]){{2,}}", spelling):
        digits = sum(_DIGITS_BY_DIRECTIVE[letter] for letter in run.replace("%", ""))
        is_safe &= text.str.contains(f"[0-9]{{{digits}}}")
    return is_safe.fill_null(False)


def _strptime(text: pl.Series, spelling: str) -> pl.Series:
    """Naive datetimes, which are in UTC if the pattern has an offset."""
    spelling = spelling.replace(".%f", "%.f").replace("%z", "%#z")
    if "%f" in spelling:
        # To Polars, a bare %f is a count of nanoseconds and not a fraction.
        in_milliseconds = _strptime(text, spelling.replace("%f", "%3f"))
        return in_milliseconds.fill_null(_strptime(text, spelling.replace("%f", "%6f")))
    return text.str.to_datetime(spelling, strict=False, time_unit="us").dt.replace_time_zone(None)


def _final_offsets(text: pl.Series) -> pl.DataFrame:
    def read(ending: str) -> tuple[object, ...] | None:
        suffix = read_suffix(ending, None)
        return (suffix.offset, suffix.offset_text) if suffix else None

    endings = text.str.extract("(?i)(Z|UTC|[-+−][0-9:]+)$")
    return per_distinct(endings, read, {"offset": pl.Int32, "offset_text": pl.String})
