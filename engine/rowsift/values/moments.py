"""Taking dates and times apart into a day, a clock time and a zone."""

from collections.abc import Callable, Iterator
from functools import partial

import polars as pl

from rowsift.series import empty_rows, half_width, matches, nulls, only_where, per_distinct, row_numbers, with_rows
from rowsift.values.clocks import plain_seconds
from rowsift.values.evidence import Options
from rowsift.values.formats import SECOND, SERIALS, in_utc, read_pattern, read_serial
from rowsift.values.spellings import FIRST_YEAR, read_day, read_suffix

_DAY = {
    "by_day_first": pl.Date,
    "by_month_first": pl.Date,
    "ordered": pl.Boolean,
    "leading": pl.Int16,
    "trailing": pl.Int16,
}
_SUFFIX = {"half": pl.String, "offset": pl.Int32, "spelled": pl.String, "zone": pl.String}
# `clock` is in nanoseconds since midnight, and null in a row that could not be read.
# `clock_text` is its ISO spelling, where that is at hand.
PARTS = pl.Schema(
    {**_DAY, "clock": pl.Int64, "clock_text": pl.String, "offset": pl.Int32, "spelled": pl.String, "zone": pl.String}
)
_PLACED_PARTS = {**PARTS, "row": pl.UInt32()}

_HOUR = 3600 * SECOND
_HALF_DAY = 12 * _HOUR
_NANOSECONDS_IN_PLACE = pl.Series([SECOND // 10**places for places in range(10)])

ISO_DAY = "[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}"
_ISO_CLOCK = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?"
_ISO = {"time": _ISO_CLOCK, "datetime": f"{ISO_DAY}[T ]{_ISO_CLOCK}(?:Z|[-+][0-9]{{2}}:[0-9]{{2}})?"}
_LIKE_A_DAY = r"[^0-9]{0,24}(?:[0-9]{8}|[0-9]{1,4}(?:[^0-9]{1,18}[0-9]{1,4}){1,2})[^0-9]{0,12}"
_CLOCK = r"[0-9]{1,2}:[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]{1,9})?)?"
# Rare spellings, and the usual ones that say the same.
_REWRITES = (
    (r"^(.*?[ ,][0-9]{1,2}) ([0-9]{1,2}:[0-9:.]+(?: .*)?) ([0-9]{4})$", "${1} ${3} ${2}"),
    (r"^([0-9]{8})[T _]?([0-9]{2})([0-9]{2})([0-9]{2})([Z.+-].*)?$", "${1} ${2}:${3}:${4}${5}"),
    (r"(?i)(^|[ T])([0-9]{1,2})( ?[ap]\.?m\b)", "${1}${2}:00${3}"),
    (r"(?i)(^|[ T])([0-9]{1,2})[h.]([0-9]{2})($| ?[ap]\.?m\b| uhr)", "${1}${2}:${3}${4}"),
    (r"(?i)([0-9] [0-9]{1,2})[.]([0-9]{2})[.]([0-9]{2}(?:[.][0-9]+)?(?: ?[ap]m\b.*)?)$", "${1}:${2}:${3}"),
    (r"( [0-9]{2}:[0-9]{2}:[0-9]{2}):([0-9]{3})$", "${1}.${2}"),
    (r"(?i) (?:at|um|à|-|@) ", " "),
)


def take_apart(text: pl.Series, options: Options) -> pl.DataFrame:
    """The `row` and PARTS of each text that one of the column's formats reads, in order."""
    rows, found = row_numbers(len(text)), []
    for read in _readers(options):
        parts = read(text)
        is_read = parts["clock"].is_not_null()
        if is_read.any():
            found.append(_as_parts(parts.hstack([rows.alias("row")]), is_read))
        text, rows = text.filter(~is_read), rows.filter(~is_read)
        if rows.is_empty():
            break
    return pl.concat(found).sort("row") if len(found) > 1 else found[0] if found else empty_rows(0, _PLACED_PARTS)


def _as_parts(parts: pl.DataFrame, keep: pl.Series) -> pl.DataFrame:
    """The kept rows, with nulls for what their reader does not tell."""
    parts = parts if keep.all() else parts.filter(keep)
    return pl.DataFrame(
        [
            parts[name].cast(dtype) if name in parts.columns else nulls(len(parts), dtype).alias(name)
            for name, dtype in _PLACED_PARTS.items()
        ]
    )


def _readers(options: Options) -> Iterator[Callable[[pl.Series], pl.DataFrame]]:
    formats = options.get("formats") or ("auto",)
    for spelling in formats:
        if spelling == "auto":
            if options.type == "datetime":
                yield partial(_with_plain_clock, options=options)
            yield partial(_usual, options=options)
            yield lambda text: _usual(_rewritten(text), options)
            yield lambda text: _usual(only_where(narrow := half_width(text), narrow != text), options)
        elif spelling in SERIALS:
            yield partial(read_serial, spelling=spelling)
        else:
            yield partial(read_pattern, spelling=spelling, options=options)
    if "auto" not in formats and options.type in _ISO and reads_iso(options):
        yield lambda text: _usual(only_where(text, matches(text, _ISO[options.type])), options)


def reads_iso(options: Options) -> bool:
    """ISO 8601 is read besides a column's own formats, unless one of them gives it another meaning."""
    return not any("%Y-%d" in spelling for spelling in options.get("formats", ()))


def _rewritten(text: pl.Series) -> pl.Series:
    """Null where no rewrite applies."""
    rows = text.str.contains("|".join(f"(?:{rare})" for rare, _ in _REWRITES)).arg_true()
    rewritten = text[rows]
    for rare, usual in _REWRITES if len(rows) else ():
        rewritten = rewritten.str.replace(rare, usual)
    return with_rows(nulls(len(text)), rows, rewritten)


def _day_reader(options: Options) -> Callable[[str], tuple[object, ...] | None]:
    return partial(read_day, first_year=options.get("first_year", FIRST_YEAR))


def _days(day: pl.Series, options: Options) -> pl.DataFrame:
    return per_distinct(day, _day_reader(options), _DAY, only=_LIKE_A_DAY)


def _with_plain_clock(text: pl.Series, options: Options) -> pl.DataFrame:
    """The commonest case, cut by position: any day, then a time such as 08:05:00 and perhaps a Z."""
    is_utc = text.head(20).str.ends_with("Z").any()
    clock_text = (
        only_where(text, text.str.ends_with("Z").eq_missing(True)).str.slice(-9, 8) if is_utc else text.str.tail(8)
    )
    seconds = plain_seconds(clock_text)
    if not seconds.count():
        return empty_rows(len(text), PARTS)
    read = _day_reader(options)
    with_gap = only_where(text.str.head(-8 - is_utc), seconds.is_not_null())
    days = per_distinct(with_gap, lambda day: read(day[:-1]), _DAY, only=f"{_LIKE_A_DAY}[ T]")
    clock = only_where(seconds * SECOND, days["ordered"].is_not_null())
    parts = days.with_columns(clock=clock, clock_text=clock_text)
    return in_utc(parts) if is_utc else parts


def _usual(text: pl.Series, options: Options) -> pl.DataFrame:
    if not text.count():
        return empty_rows(len(text), PARTS)
    if options.type == "time":
        return _clock(text, options)
    start = text.str.find(r"[ T_:][0-9]{1,2}:[0-9]{2}")
    if not start.count():
        return _days(text, options).with_columns(
            clock=pl.when(pl.col("ordered").is_not_null()).then(pl.lit(0, pl.Int64))
        )
    day = text.str.head(start.fill_null(text.str.len_bytes()))
    if (day.str.len_bytes() != day.str.len_chars()).any():
        # Positions are found in bytes, and cut in characters.
        day = text.str.replace(r"[ T_:][0-9]{1,2}:[0-9]{2}(?s:.*)", "")
    days = _days(day, options)
    clock = only_where(text.str.slice(day.str.len_chars() + 1), start.is_not_null()).fill_null("0:00")
    return days.hstack(_clock(only_where(clock, days["ordered"].is_not_null()), options))


def _clock(text: pl.Series, options: Options) -> pl.DataFrame:
    text = only_where(text, text.str.contains(f"^{_CLOCK}(?:[^0-9:.,].{{0,60}})?$").fill_null(False))
    length = text.str.find("[^0-9:.,]").fill_null(text.str.len_bytes())
    read = partial(read_suffix, timezone=options.get("timezone"))
    suffix = per_distinct(
        text.str.slice(length),
        lambda one: (*found, True) if (found := read(one)) else None,
        _SUFFIX | {"ok": pl.Boolean},
    )
    digits = _in_full(only_where(text.str.head(length), suffix["ok"].is_not_null()))
    clock = plain_seconds(digits.str.head(8)) * SECOND
    is_iso = (length := digits.str.len_bytes()) == 8
    if (length > 8).any():
        places = (length.cast(pl.Int64) - 9).clip(0)
        fraction = digits.str.slice(9).cast(pl.Int64, strict=False).fill_null(0)
        clock += fraction * _NANOSECONDS_IN_PLACE[places.cast(pl.UInt32)]
        is_iso |= (places % 3 == 0) & (fraction % 1000 != 0) & ~digits.str.contains(",", literal=True)
    if suffix["half"].count():
        half, has_half = suffix["half"], suffix["half"].is_not_null()
        of_half = clock % _HALF_DAY + _HALF_DAY * half.eq_missing("p").cast(pl.Int64)
        is_hour = (clock >= _HOUR) & (clock < _HALF_DAY + _HOUR)
        of_day = only_where(of_half, is_hour.fill_null(False)).zip_with(has_half, clock)
        clock, is_iso = of_day, is_iso & (of_day == clock)
    clock_text = only_where(digits, is_iso.fill_null(False))
    return suffix.drop("half", "ok").with_columns(clock=clock, clock_text=clock_text)


def _in_full(digits: pl.Series) -> pl.Series:
    """8:05 as 08:05:00."""
    rows = (digits.str.slice(1, 1) == ":").arg_true()
    digits = with_rows(digits, rows, "0" + digits[rows])
    rows = (digits.str.len_bytes() == 5).arg_true()
    return with_rows(digits, rows, digits[rows] + ":00")
