"""How dates and times are spelled, and readers for the parts that have few distinct values: the day and the zone.

The column parser and the reader of single cells share all of this, so the patterns suit both Polars and `re`.
"""

import re
import unicodedata
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from rowsift.values.vocabulary import (
    DATE_FILLERS,
    MONTH_NAMES,
    MORE_MONTH_NAMES,
    SHARED_ZONE_ABBREVIATIONS,
    WEEKDAYS,
    ZONE_ABBREVIATIONS,
)

FIRST_YEAR = 1950
"""The earliest year that two digits mean, where a column does not say."""

UNKNOWN_ZONE = "?"
"""Stands for the zone of an abbreviation that several zones share."""

FULL_YEAR = "(?:19|20)[0-9]{2}"
ISO_DAY = "[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}"
LIKE_A_DAY = r"[^0-9]{0,24}(?:[0-9]{8}|[0-9]{1,4}(?:[^0-9]{1,18}[0-9]{1,4}){1,2})[^0-9]{0,12}"
"""A quick test that keeps most other text away from `read_day`."""

CLOCK = r"[0-9]{1,2}:[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]{1,9})?)?"
CLOCK_SUFFIX = "(?:[^0-9:.,].{0,60})?"
START_OF_CLOCK = r"[ T_:][0-9]{1,2}:[0-9]{2}"
"""Where the day ends and the time begins."""

RARE_SPELLINGS = (
    # Sat Jan 31 08:05:00 UTC 2026
    (r"^(.*?[ ,][0-9]{1,2}) ([0-9]{1,2}:[0-9:.]+(?: .*)?) ([0-9]{4})$", "${1} ${3} ${2}"),
    # 20260131T080500Z
    (r"^([0-9]{8})[T _]?([0-9]{2})([0-9]{2})([0-9]{2})([Z.+-].*)?$", "${1} ${2}:${3}:${4}${5}"),
    # 8pm
    (r"(?i)(^|[ T])([0-9]{1,2})( ?[ap]\.?m\b)", "${1}${2}:00${3}"),
    # 8h05, 8.05 Uhr
    (r"(?i)(^|[ T])([0-9]{1,2})[h.]([0-9]{2})($| ?[ap]\.?m\b| uhr)", "${1}${2}:${3}${4}"),
    # 31-JAN-26 08.05.00.000000 AM
    (r"(?i)([0-9] [0-9]{1,2})[.]([0-9]{2})[.]([0-9]{2}(?:[.][0-9]+)?(?: ?[ap]m\b.*)?)$", "${1}:${2}:${3}"),
    # 2026-01-31 08:05:00:250
    (r"( [0-9]{2}:[0-9]{2}:[0-9]{2}):([0-9]{3})$", "${1}.${2}"),
    # 31 January 2026 at 8:05
    (r"(?i) (?:at|um|à|-|@) ", " "),
)
"""Patterns of rare spellings, each with the replacement that gives a usual one. They are applied in order."""

# In Croatian each of these is the month before. Only its dates have a point before the whole name.
_MAY_BE_CROATIAN = re.compile(r"(?<![a-z])(?:lip|srp|lis|list)(?![a-z])|[0-9]\.\s*listopada?\b")
# The word for "year", which follows one in Polish and Russian.
_YEAR_WORD = re.compile(r"(?<=[0-9]{4})\s*(?:r|roku|г|года?)\b\.?")
_PART_OF_A_DAY = re.compile(r"[0-9]+|[^\W\d_]+|[^\s./,'’-]")
_HALF_THEN_ZONE = re.compile(r"\s*(?:([ap])\.?\s?m\b\.?|uhr|h\b)?\s*(.*)", re.IGNORECASE | re.DOTALL)
# A name after the offset, as in "+01:00[Europe/Paris]" or "GMT+0100 (CET)", adds nothing.
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([-+−])([01]?[0-9])(?::?([0-5][0-9]))?(?: ?[(\[A-Z].*)?")
_LARGEST_OFFSET = 14 * 60
_HOURS_OF_ZONES = {name: hours for hours, names in ZONE_ABBREVIATIONS.items() for name in names.split()}


class Day(NamedTuple):
    """A date as it reads under either order. The two are the same unless it `depends_on_order`."""

    by_day_first: date | None
    by_month_first: date | None
    depends_on_order: bool = False
    """Day and month are bare numbers before the year."""
    leading: int | None = None
    """The first number, where it and not the last could be the two-digit year."""
    short_year: int | None = None
    long_year: int | None = None
    """The year as written, with two digits or with four."""
    has_points: bool | None = None
    """It depends on the order, and is written like `31.01.2026`."""


class Suffix(NamedTuple):
    """What follows the digits of a clock time."""

    half: str | None
    """`a` or `p`, on a twelve-hour clock."""
    offset: int | None = None
    """Minutes east of UTC."""
    offset_text: str | None = None
    zone: str | None = None
    """A named zone, whose offset depends on the date, or UNKNOWN_ZONE."""


def full_year(two_digits: int, first_year: int) -> int:
    """The year that ends in these digits, among the hundred that start with `first_year`."""
    return first_year + (two_digits - first_year) % 100


def _numbered(names_by_month: tuple[str, ...]) -> list[tuple[str, int]]:
    return [(name, number) for number, names in enumerate(names_by_month, 1) for name in names.split()]


def _folded(text: str) -> str:
    """The text in lower case, without accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFD", text.lower())
    letters = "".join(character for character in decomposed if not unicodedata.combining(character))
    return unicodedata.normalize("NFC", letters).replace("ı", "i")


@lru_cache(maxsize=1024)
def month_named(word: str, is_surely_a_date: bool = False) -> int | None:
    """The number of the month whose name is the word, or begins with it.

    Beginnings of the less common names count only if the text `is_surely_a_date`: `5 LED 20` is no day in January.
    """
    word = _folded(word)
    names = _numbered(MONTH_NAMES)
    for name, number in _numbered(MORE_MONTH_NAMES):
        if is_surely_a_date or name == word or not word.isascii():
            names.append((name, number))
    # A whole name goes first, since the Czech June is the beginning of its July.
    months = {number for name, number in names if name == word}
    if not months:
        months = {number for name, number in names if name.startswith(word)}
    if len(word) < 3 or len(months) != 1:
        return None
    return months.pop()


@lru_cache(maxsize=2**17)
def read_day(text: str, first_year: int) -> Day | None:
    """Read a date with no time, in any usual spelling. A weekday before it must be the right one."""
    text = _YEAR_WORD.sub(" ", _folded(text))
    if not text[:1].isalnum() or _MAY_BE_CROATIAN.search(text):
        return None
    parts = [part for part in _PART_OF_A_DAY.findall(text) if part not in DATE_FILLERS]
    weekday = _weekday_named(parts[0]) if parts else None
    if weekday is not None:
        parts = parts[1:]
    return _day_of_parts(parts, text, _Calendar(first_year, weekday))


def _day_of_parts(parts: list[str], text: str, calendar: "_Calendar") -> Day | None:
    if len(parts) == 1 and re.fullmatch(f"{FULL_YEAR}[0-9]{{4}}", parts[0]):
        return calendar.day_of(parts[0][:4], parts[0][4:6], parts[0][6:])
    if len(parts) != 3:
        return None
    numbers = [part for part in parts if part.isascii() and part.isdigit()]
    words = [part for part in parts if part not in numbers]
    if not words:
        return _day_of_three_numbers(numbers, text, calendar)
    if len(words) == 1:
        return _day_with_month_name(numbers, words[0], text, calendar)
    return None


def _weekday_named(word: str) -> int | None:
    if len(word) < 3:
        return None
    return next((number for number, name in enumerate(WEEKDAYS) if name.startswith(word)), None)


class _Calendar(NamedTuple):
    """Makes dates from their parts as written."""

    first_year: int
    weekday: int | None

    def date_of(self, year: str, month: str, day: str) -> date | None:
        if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
            return None
        whole_year = int(year) if len(year) == 4 else full_year(int(year), self.first_year)
        try:
            found = date(whole_year, int(month), int(day))
        except ValueError:
            return None
        return found if self.weekday in (None, found.weekday()) else None

    def day_of(self, year: str, month: str, day: str) -> Day | None:
        """The day of parts whose order is certain."""
        found = self.date_of(year, month, day)
        if found is None:
            return None
        return _with_year(Day(found, found), year)


def _with_year(day: Day, year: str) -> Day:
    return day._replace(short_year=int(year)) if len(year) == 2 else day._replace(long_year=int(year))


def _day_with_month_name(numbers: list[str], word: str, text: str, calendar: _Calendar) -> Day | None:
    year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
    is_surely_a_date = len(year) == 4 or text.count("-") == 2
    month = month_named(word, is_surely_a_date)
    if month is None:
        return None
    return calendar.day_of(year, str(month), day)


def _day_of_three_numbers(numbers: list[str], text: str, calendar: _Calendar) -> Day | None:
    first, second, last = numbers
    if len(first) == 4 or re.search("[年년]", text):
        return calendar.day_of(first, second, last)
    by_day_first = calendar.date_of(last, second, first)
    by_month_first = calendar.date_of(last, first, second)
    if by_day_first is None and by_month_first is None:
        return None
    day = Day(
        by_day_first,
        by_month_first,
        depends_on_order=True,
        leading=int(first) if len(last) == 2 else None,
        has_points=True if text.count(".") >= 2 else None,
    )
    return _with_year(day, last)


@cache
def zone_names() -> frozenset[str]:
    """The names in the time zone database, such as Europe/Paris."""
    return frozenset(available_timezones())


def spell_offset(minutes: int) -> str:
    """An offset from UTC as ISO 8601 writes it: -330 gives `-05:30`."""
    sign = "-" if minutes < 0 else "+"
    hours, rest = divmod(abs(minutes), 60)
    return f"{sign}{hours:02}:{rest:02}"


@lru_cache(maxsize=4096)
def read_suffix(text: str, timezone: str | None) -> Suffix | None:
    """Read what follows a clock's digits, such as ` pm EST`. The column's `timezone` says what CST or IST means."""
    found = _HALF_THEN_ZONE.fullmatch(text)
    assert found
    half = found[1].lower() if found[1] else None
    zone = found[2]
    if not zone:
        return Suffix(half)
    if zone.upper() in ("Z", "UTC", "GMT"):
        return Suffix(half, 0, "Z")
    offset = _minutes_east(zone, timezone)
    if offset is not None:
        return Suffix(half, offset, spell_offset(offset))
    if zone.upper() in SHARED_ZONE_ABBREVIATIONS:
        return Suffix(half, zone=UNKNOWN_ZONE)
    if "/" in zone and zone in zone_names():
        return Suffix(half, zone=zone)
    return None


def _minutes_east(zone: str, timezone: str | None) -> int | None:
    """The offset that `+01:00` or `CET` stands for."""
    written = _OFFSET.fullmatch(zone)
    if written:
        sign, hours, minutes = written.groups(default="0")
        offset = int(hours) * 60 + int(minutes)
        if offset > _LARGEST_OFFSET:
            return None
        return offset if sign == "+" else -offset

    abbreviation = zone.upper()
    if timezone:
        for month in (1, 7):
            moment = datetime(2025, month, 1, tzinfo=ZoneInfo(timezone))
            offset_then = moment.utcoffset()
            if moment.tzname() == abbreviation and offset_then is not None:
                return offset_then // timedelta(minutes=1)
    if abbreviation in _HOURS_OF_ZONES:
        return _HOURS_OF_ZONES[abbreviation] * 60
    return None
