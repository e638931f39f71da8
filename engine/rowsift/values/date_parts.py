"""Taking dates and times apart into a day, a clock time and a zone."""

from collections.abc import Callable, Iterator
from functools import partial

import polars as pl

from rowsift.series import empty_rows, half_width, matches, nulls, only_where, per_distinct, row_numbers, with_rows
from rowsift.values.date_spellings import (
    CLOCK,
    CLOCK_SUFFIX,
    FIRST_YEAR,
    ISO_DAY,
    LIKE_A_DAY,
    RARE_SPELLINGS,
    START_OF_CLOCK,
    read_day,
    read_suffix,
)
from rowsift.values.evidence import ColumnSettings
from rowsift.values.formats import SECOND, SERIALS, in_utc, read_pattern, read_serial

HOUR = 3600 * SECOND
_HALF_DAY = 12 * HOUR
_NANOSECONDS_BY_PLACES = pl.Series([SECOND // 10**places for places in range(10)])

# The fields of `Day` and of `Suffix`.
_DAY_SCHEMA = {
    "by_day_first": pl.Date,
    "by_month_first": pl.Date,
    "depends_on_order": pl.Boolean,
    "leading": pl.Int16,
    "short_year": pl.Int16,
    "long_year": pl.Int16,
    "has_points": pl.Boolean,
}
_ZONE_SCHEMA = {"offset": pl.Int32, "offset_text": pl.String, "zone": pl.String}
_SUFFIX_SCHEMA = {"half": pl.String, **_ZONE_SCHEMA, "is_read": pl.Boolean}

PARTS = pl.Schema(
    {
        **_DAY_SCHEMA,
        "clock": pl.Int64,
        "clock_text": pl.String,
        "has_am_or_pm": pl.Boolean,
        **_ZONE_SCHEMA,
        "row": pl.UInt32,
    }
)
"""`clock` is in nanoseconds since midnight, and `clock_text` is its ISO spelling where that is at hand."""

_ISO_CLOCK = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?"
_ISO_BY_TYPE = {
    "date": ISO_DAY,
    "time": _ISO_CLOCK,
    "datetime": f"{ISO_DAY}[T ]{_ISO_CLOCK}(?:Z|[-+][0-9]{{2}}:[0-9]{{2}})?",
}
_ANY_RARE_SPELLING = "|".join(f"(?:{rare})" for rare, _ in RARE_SPELLINGS)

_MIDNIGHT = int.from_bytes(b"00:00:00", "little")
_TOP_BITS = int.from_bytes(b"\x80" * 8, "little")
_HEADROOM = int.from_bytes(bytes(0x7F - largest for largest in (2, 9, 0, 5, 9, 0, 5, 9)), "little")

Reader = Callable[[pl.Series], pl.DataFrame]
"""Gives a row with some of the PARTS for each text. Its `clock` is null where the text could not be read."""


def plain_seconds(text: pl.Series) -> pl.Series:
    """Seconds since midnight for text spelled hh:mm:ss, and null for any other.

    The eight bytes are read as one 64-bit number, which is far quicker than a pattern. For `08:05:30`:

        digits  0  8  0  0  5  0  3  0   each byte XOR that of `00:00:00`, so a colon gives 0
        pairs   8  .  .  5  .  .  30 .   ten times each byte, plus the next

    Adding the headroom sets the top bit of any byte that is above the largest digit for its place.
    """
    word = text.cast(pl.Binary).bin.reinterpret(dtype=pl.UInt64)
    digits = word ^ _MIDNIGHT
    pairs = digits * 10 + digits // 2**8
    hours = pairs & 0xFF
    minutes = pairs // 2**24 & 0xFF
    seconds = pairs // 2**48 & 0xFF
    are_digits_in_range = (((digits + _HEADROOM) | digits) & _TOP_BITS).eq_missing(0)
    return only_where(((hours * 60 + minutes) * 60 + seconds).cast(pl.Int64), are_digits_in_range & (hours < 24))


def reads_iso(options: ColumnSettings) -> bool:
    """Whether ISO 8601 is read besides the column's own formats. It is, unless one gives it another meaning."""
    return not any("%Y-%d" in spelling for spelling in options.get("formats", ()))


def take_apart(text: pl.Series, options: ColumnSettings) -> pl.DataFrame:
    """The PARTS of each text that one of the column's formats reads, in the order of their rows."""
    rows = row_numbers(len(text))
    found = []
    for read in _readers(options):
        parts = read(text)
        is_read = parts["clock"].is_not_null()
        if is_read.any():
            found.append(_completed(parts.with_columns(row=rows), is_read))
        text = text.filter(~is_read)
        rows = rows.filter(~is_read)
        if rows.is_empty():
            break
    if not found:
        return empty_rows(0, PARTS)
    return pl.concat(found).sort("row") if len(found) > 1 else found[0]


def _completed(parts: pl.DataFrame, is_read: pl.Series) -> pl.DataFrame:
    """The rows that were read, with nulls for the parts that their reader does not give."""
    if not is_read.all():
        parts = parts.filter(is_read)
    given = set(parts.columns)
    columns = [
        parts[name].cast(dtype) if name in given else nulls(len(parts), dtype).alias(name)
        for name, dtype in PARTS.items()
    ]
    return pl.DataFrame(columns)


def _readers(options: ColumnSettings) -> Iterator[Reader]:
    """The readers for the column's formats. Each gets what those before it could not read."""
    formats = options.get("formats") or ("auto",)
    for spelling in formats:
        if spelling in SERIALS:
            yield partial(read_serial, spelling=spelling)
        elif spelling != "auto":
            yield partial(read_pattern, spelling=spelling, options=options)
        else:
            if options.type == "datetime":
                yield partial(_read_with_plain_clock, options=options)
            yield partial(_read_usual, options=options)
            yield lambda text: _read_usual(_respelled(text), options)
            yield lambda text: _read_usual(_narrowed(text), options)
    if "auto" not in formats and reads_iso(options):
        yield lambda text: _read_usual(only_where(text, matches(text, _ISO_BY_TYPE[options.type])), options)


def _respelled(text: pl.Series) -> pl.Series:
    """The rare spellings turned into usual ones, and null for the rest."""
    rows = text.str.contains(_ANY_RARE_SPELLING).arg_true()
    if rows.is_empty():
        return nulls(len(text))
    respelled = text[rows]
    for rare, usual in RARE_SPELLINGS:
        respelled = respelled.str.replace(rare, usual)
    return with_rows(nulls(len(text)), rows, respelled)


def _narrowed(text: pl.Series) -> pl.Series:
    """The text that has full-width digits, in ASCII, and null for the rest."""
    narrow = half_width(text)
    return only_where(narrow, narrow != text)


def _read_days(days: pl.Series, options: ColumnSettings) -> pl.DataFrame:
    read = partial(read_day, first_year=options.get("first_year", FIRST_YEAR))
    return per_distinct(days, read, _DAY_SCHEMA, only=LIKE_A_DAY)


def _read_with_plain_clock(text: pl.Series, options: ColumnSettings) -> pl.DataFrame:
    """The commonest case, cut by position: any day, then a time such as 08:05:00, 08:05:00Z or 08:05."""
    top = text.head(20)
    is_utc = top.str.ends_with("Z").any()
    if is_utc:
        clock_length = len("08:05:00Z")
        clock_text = only_where(text, text.str.ends_with("Z").eq_missing(True)).str.slice(-clock_length, 8)
    elif top.str.contains("[ T][0-9]{2}:[0-9]{2}$").any():
        clock_length = len("08:05")
        clock_text = text.str.tail(clock_length) + ":00"
    else:
        clock_length = len("08:05:00")
        clock_text = text.str.tail(clock_length)
    seconds = plain_seconds(clock_text)
    if not seconds.count():
        return empty_rows(len(text), PARTS)

    first_year = options.get("first_year", FIRST_YEAR)
    day_and_gap = only_where(text.str.head(-clock_length), seconds.is_not_null())
    days = per_distinct(day_and_gap, lambda day: read_day(day[:-1], first_year), _DAY_SCHEMA, only=f"{LIKE_A_DAY}[ T]")
    clock = only_where(seconds * SECOND, days["depends_on_order"].is_not_null())
    parts = days.with_columns(clock=clock, clock_text=clock_text)
    return in_utc(parts) if is_utc else parts


def _read_usual(text: pl.Series, options: ColumnSettings) -> pl.DataFrame:
    """Any day, any time, or a day and then a time."""
    if not text.count():
        return empty_rows(len(text), PARTS)
    if options.type == "time":
        return _read_clocks(text, options)
    clock_start = text.str.find(START_OF_CLOCK)
    if not clock_start.count():
        midnight = pl.when(pl.col("depends_on_order").is_not_null()).then(pl.lit(0, pl.Int64))
        return _read_days(text, options).with_columns(clock=midnight)

    day_text = text.str.head(clock_start.fill_null(text.str.len_bytes()))
    if (day_text.str.len_bytes() != day_text.str.len_chars()).any():
        # Positions are found in bytes, and cut in characters.
        day_text = text.str.replace(f"{START_OF_CLOCK}(?s:.*)", "")
    days = _read_days(day_text, options)
    clock_text = only_where(text.str.slice(day_text.str.len_chars() + 1), clock_start.is_not_null()).fill_null("0:00")
    return days.hstack(_read_clocks(only_where(clock_text, days["depends_on_order"].is_not_null()), options))


def _read_clocks(text: pl.Series, options: ColumnSettings) -> pl.DataFrame:
    """Times such as `8:05:30.25 pm EST`."""

    def suffix_fields(suffix_text: str) -> tuple[object, ...] | None:
        suffix = read_suffix(suffix_text, options.get("timezone"))
        return None if suffix is None else (*suffix, True)

    text = only_where(text, matches(text, CLOCK + CLOCK_SUFFIX))
    digits_end = text.str.find("[^0-9:.,]").fill_null(text.str.len_bytes())
    suffixes = per_distinct(text.str.slice(digits_end), suffix_fields, _SUFFIX_SCHEMA)
    digits = _in_full(only_where(text.str.head(digits_end), suffixes["is_read"].is_not_null()))

    clock = plain_seconds(digits.str.head(8)) * SECOND
    length = digits.str.len_bytes()
    is_iso = length == 8
    if (length > 8).any():
        places = (length.cast(pl.Int64) - 9).clip(0)
        fraction = digits.str.slice(9).cast(pl.Int64, strict=False).fill_null(0)
        clock += fraction * _NANOSECONDS_BY_PLACES[places.cast(pl.UInt32)]
        # The output has as many groups of three places as it needs.
        is_iso |= (places % 3 == 0) & (fraction % 1000 != 0) & ~digits.str.contains(",", literal=True)
    halves = suffixes["half"]
    if halves.count():
        as_written = clock
        clock = _on_24_hour_clock(clock, halves)
        is_iso &= clock == as_written
    return suffixes.drop("half", "is_read").with_columns(
        clock=clock, clock_text=only_where(digits, is_iso.fill_null(False)), has_am_or_pm=halves.is_not_null()
    )


def _on_24_hour_clock(clock: pl.Series, halves: pl.Series) -> pl.Series:
    """The clocks after their am or pm, if any. 13:00 pm gives null."""
    converted = clock % _HALF_DAY + _HALF_DAY * halves.eq_missing("p").cast(pl.Int64)
    is_from_1_to_12 = (clock >= HOUR) & (clock < _HALF_DAY + HOUR)
    return only_where(converted, is_from_1_to_12.fill_null(False)).zip_with(halves.is_not_null(), clock)


def _in_full(digits: pl.Series) -> pl.Series:
    """8:05 as 08:05:00."""
    rows = (digits.str.slice(1, 1) == ":").arg_true()
    digits = with_rows(digits, rows, "0" + digits[rows])
    rows = (digits.str.len_bytes() == 5).arg_true()
    return with_rows(digits, rows, digits[rows] + ":00")
