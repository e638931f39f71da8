"""The spellings that a profile names in `formats`: strftime patterns, and counts from an origin."""

import re

import polars as pl

from rowsift.series import matches, only_where, per_distinct
from rowsift.values.evidence import Options
from rowsift.values.spellings import FIRST_YEAR, read_suffix

SECOND = 10**9
_DAY = 86_400 * SECOND
# Where counting starts, in days from 1970; the unit in nanoseconds; the range of counts that are taken for dates.
SERIALS = {
    "excel": (-25_569, _DAY, 61, 2_958_465),
    "excel1904": (-24_107, _DAY, 0, 2_957_003),
    "epoch": (0, SECOND, -9 * 10**9, 9 * 10**9),
    "epoch_ms": (0, SECOND // 1000, -9 * 10**12, 9 * 10**12),
}
_UNKNOWN_DIRECTIVE = r"%(?![-_.:#]?[0-9]?[aAbBdDeFfHIjklmMpPRSTyYz%])"
_WIDTHS = {"Y": 4, "j": 3, **dict.fromkeys("ymdHIMS", 2)}
_OFFSET = {"offset": pl.Int32, "spelled": pl.String}


def check_format(spelling: str) -> str:
    if spelling in SERIALS or spelling == "auto":
        return spelling
    if "%Z" in spelling:
        raise ValueError("Zone names cannot be read by %Z; use %z, or auto.")
    if "%" not in spelling or re.search(_UNKNOWN_DIRECTIVE, spelling):
        raise ValueError(f"Use a pattern such as %d/%m/%Y, or one of auto, {', '.join(SERIALS)}.")
    if "%9f" in spelling:
        raise ValueError("A pattern reads no more than microseconds; use %f, or auto.")
    try:
        _parsed(pl.Series(["?"]), spelling)
    except pl.exceptions.PolarsError:
        raise ValueError("A time needs %H and %M, or %I, %M and %p.") from None
    return spelling


def in_utc(parts: pl.DataFrame) -> pl.DataFrame:
    return parts.with_columns(offset=pl.lit(0, pl.Int32), spelled=pl.lit("Z"))


def _from_days(days: pl.Series, clock: pl.Series) -> pl.DataFrame:
    day = days.cast(pl.Int32).cast(pl.Date)
    return pl.DataFrame({"by_day_first": day, "by_month_first": day, "clock": clock}).with_columns(ordered=False)


def read_serial(text: pl.Series, spelling: str) -> pl.DataFrame:
    origin, unit, low, high = SERIALS[spelling]
    places = 20 if unit == _DAY else len(str(unit)) - 1
    counts = only_where(text, matches(text, rf"-?[0-9]{{1,13}}(?:\.[0-9]{{1,{places}}})?")).cast(pl.Decimal(38, places))
    counts = only_where(counts, counts.is_between(low, high).fill_null(False))
    if unit == _DAY:
        # A spreadsheet keeps a time as a binary fraction of a day, good to the millisecond.
        milliseconds = (counts.cast(pl.Float64) * 86_400_000).round().cast(pl.Int64)
        return _from_days(milliseconds // 86_400_000 + origin, milliseconds % 86_400_000 * 10**6)
    nanoseconds = counts.to_physical().cast(pl.Int64)
    return in_utc(_from_days(nanoseconds // _DAY, nanoseconds % _DAY))


def read_pattern(text: pl.Series, spelling: str, options: Options) -> pl.DataFrame:
    text = only_where(text, _is_safe_to_parse(text, spelling))
    if options.type == "time":
        text, spelling = "2000-01-01 " + text, "%Y-%m-%d " + spelling
    moments = _parsed(text, spelling)
    offsets = _final_offsets(only_where(text, moments.is_not_null())) if re.search("%.?z$", spelling) else None
    if offsets is not None:
        moments += (offsets["offset"].cast(pl.Int64) * 60_000_000).cast(pl.Duration("us"))
    if "%y" in spelling or "%D" in spelling:
        first_year, year = options.get("first_year", FIRST_YEAR), moments.dt.year()
        moments = moments.dt.offset_by((first_year + (year - first_year) % 100 - year).cast(pl.String) + "y")
    microseconds = only_where(moments, moments.dt.year().is_between(1000, 9999).fill_null(False)).cast(pl.Int64)
    per_day = _DAY // 1000
    parts = _from_days(microseconds // per_day, microseconds % per_day * 1000)
    if offsets is not None:
        return parts.hstack(offsets)
    return in_utc(parts) if re.search("%.?z", spelling) else parts


def _is_safe_to_parse(text: pl.Series, spelling: str) -> pl.Series:
    # Polars would roll a leap second over, and drop the digits beyond a microsecond.
    lossy = ":[0-9]{2}:60" + (r"|\.[0-9]{6}0*[1-9]" if "f" in spelling else "")
    is_safe = ~text.str.contains(lossy)
    # With nothing between its parts, a number that lacks a digit has two readings: 2026111.
    for run in re.findall(f"(?:%[{''.join(_WIDTHS)}]){{2,}}", spelling):
        is_safe &= text.str.contains(f"[0-9]{{{sum(_WIDTHS[letter] for letter in run[1::2])}}}")
    return is_safe.fill_null(False)


def _parsed(text: pl.Series, spelling: str) -> pl.Series:
    """In UTC, if the pattern has an offset."""
    spelling = spelling.replace(".%f", "%.f").replace("%z", "%#z")
    if "%f" in spelling:
        # To Polars, a bare %f is a count of nanoseconds and not a fraction.
        coarse, fine = (_parsed(text, spelling.replace("%f", fraction)) for fraction in ("%3f", "%6f"))
        return coarse.fill_null(fine)
    return text.str.to_datetime(spelling, strict=False, time_unit="us").dt.replace_time_zone(None)


def _final_offsets(text: pl.Series) -> pl.DataFrame:
    def read(ending: str) -> tuple[object, ...] | None:
        suffix = read_suffix(ending, None)
        return (suffix.offset, suffix.spelled) if suffix else None

    return per_distinct(text.str.extract("(?i)(Z|UTC|[-+−][0-9:]+)$"), read, _OFFSET)
