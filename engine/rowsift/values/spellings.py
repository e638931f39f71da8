"""The parts of a date and time that have few distinct values, read one value at a time."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

# English, German, French, Spanish, Italian, Dutch and Portuguese, without accents. Any unambiguous beginning will do.
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz maerz mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
# Polish, Czech, Russian and Turkish, with the genitives that follow a day. Their beginnings include `Pro` and `LED`.
_MORE_MONTH_NAMES = (
    "styczen stycznia leden ledna январь января ocak",
    "luty lutego unor unora февраль февраля subat",
    "marzec marca brezen brezna март марта mart",
    "kwiecien kwietnia duben dubna апрель апреля nisan",
    "maj maja kveten kvetna маи мая mayis",
    "czerwiec czerwca cerven cervna cvn июнь июня haziran",
    "lipiec lipca cervenec cervence cvc июль июля temmuz",
    "sierpien sierpnia srpen srpna август августа agustos",
    "wrzesien wrzesnia zari сентябрь сентября eylul",
    "pazdziernik pazdziernika rijen rijna октябрь октября ekim",
    "listopad listopada listopadu ноябрь ноября kasim",
    "grudzien grudnia prosinec prosince декабрь декабря aralik",
)
# In Croatian each of these is the month before. Only its dates have a point before the whole name.
_MAY_BE_CROATIAN = re.compile(r"(?<![a-z])(?:lip|srp|lis|list)(?![a-z])|[0-9]\.\s*listopada?\b")
# The word for "year", which follows one in Polish and Russian.
_YEAR_WORD = re.compile(r"(?<=[0-9]{4})\s*(?:r|roku|г|года?)\b\.?")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FILLER = {"of", "the", "de", "del", "st", "nd", "rd", "th", "er", "年", "月", "日", "년", "월", "일"}
_ZONE_HOURS = {
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8},
    **{"HST": -10, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_SHARED_ABBREVIATIONS = {"CST", "IST", "BST", "AST"}
FIRST_YEAR = 1950


class Day(NamedTuple):
    by_day_first: date | None
    by_month_first: date | None
    ordered: bool = False
    """Day and month are bare numbers before the year."""
    leading: int | None = None
    trailing: int | None = None
    """The outer numbers, where either could be a two-digit year."""


class Suffix(NamedTuple):
    """What follows the digits of a clock time."""

    half: str | None
    offset: int | None = None
    """Minutes east of UTC."""
    spelled: str | None = None
    zone: str | None = None
    """A named zone, whose offset depends on the date; or "?" for an abbreviation that several zones share."""


def full_year(two_digits: int, first_year: int) -> int:
    return first_year + (two_digits - first_year) % 100


@lru_cache(maxsize=1024)
def _month(word: str, is_surely_a_date: bool) -> int | None:
    names = [(name, number) for number, its in enumerate(_MONTH_NAMES, 1) for name in its.split()]
    more = ((name, number) for number, its in enumerate(_MORE_MONTH_NAMES, 1) for name in its.split())
    names += [(name, number) for name, number in more if is_surely_a_date or name == word or not word.isascii()]
    # The Czech June is the beginning of its July.
    months = {n for name, n in names if name == word} or {n for name, n in names if name.startswith(word)}
    return months.pop() if len(word) >= 3 and len(months) == 1 else None


def _date(year: str, month: str | int, day: str, first_year: int, weekday: int | None) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2 or len(str(month)) > 2:
        return None
    try:
        found = date(int(year) if len(year) == 4 else full_year(int(year), first_year), int(month), int(day))
    except ValueError:
        return None
    return found if weekday in (None, found.weekday()) else None


@lru_cache(maxsize=2**17)
def read_day(text: str, first_year: int) -> Day | None:
    plain = "".join(c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c))
    plain = _YEAR_WORD.sub(" ", unicodedata.normalize("NFC", plain).replace("ı", "i"))
    if not plain[:1].isalnum() or _MAY_BE_CROATIAN.search(plain):
        return None
    parts = [part for part in re.findall(r"[0-9]+|[^\W\d_]+|[^\s./,'’-]", plain) if part not in _FILLER]
    weekday = next((n for n, name in enumerate(_WEEKDAYS) if parts and name.startswith(parts[0].ljust(3))), None)
    parts = parts[weekday is not None :]
    if len(parts) == 1 and re.fullmatch("(19|20)[0-9]{6}", parts[0]):
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    numbers = [part for part in parts if re.fullmatch("[0-9]+", part)]
    if len(parts) != 3 or len(numbers) < 2:
        return None
    if len(numbers) == 2:
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        month = _month(next(part for part in parts if part not in numbers), len(year) == 4 or plain.count("-") == 2)
        found = month and _date(year, month, day, first_year, weekday)
        return Day(found, found) if found else None
    first, second, last = numbers
    if len(first) == 4 or re.search("[年년]", plain):
        found = _date(first, second, last, first_year, weekday)
        return Day(found, found) if found else None
    readings = _date(last, second, first, first_year, weekday), _date(last, first, second, first_year, weekday)
    outer = (int(first), int(last)) if len(last) == 2 else (None, None)
    return Day(*readings, True, *outer) if any(readings) else None


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones())


def spell_offset(minutes: int) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


@lru_cache(maxsize=4096)
def read_suffix(text: str, timezone: str | None) -> Suffix | None:
    found = re.fullmatch(r"\s*(?:([ap])\.?\s?m\b\.?|uhr|h\b)?\s*(.*)", text, re.IGNORECASE | re.DOTALL)
    assert found
    half, zone = found[1] and found[1].lower(), found[2]
    if not zone:
        return Suffix(half)
    if zone.upper() in ("Z", "UTC", "GMT"):
        return Suffix(half, 0, "Z")
    # A name after the offset, as in "+01:00[Europe/Paris]" or "GMT+0100 (CET)", adds nothing.
    if shift := re.fullmatch(r"(?:UTC|GMT)? ?([-+−])([01]?[0-9])(?::?([0-5][0-9]))?(?: ?[(\[A-Z].*)?", zone):
        minutes = (int(shift[2]) * 60 + int(shift[3] or 0)) * (1 if shift[1] == "+" else -1)
        return Suffix(half, minutes, spell_offset(minutes)) if abs(minutes) <= 14 * 60 else None
    if (known := _abbreviation(zone.upper(), timezone)) is not None:
        return Suffix(half, known, spell_offset(known))
    if zone.upper() in _SHARED_ABBREVIATIONS:
        return Suffix(half, zone="?")
    return Suffix(half, zone=zone) if "/" in zone and zone in zone_names() else None


def _abbreviation(name: str, timezone: str | None) -> int | None:
    for month in (1, 7) if timezone else ():
        moment = datetime(2025, month, 1, tzinfo=ZoneInfo(str(timezone)))
        if moment.tzname() == name:
            return (moment.utcoffset() or timedelta()) // timedelta(minutes=1)
    return _ZONE_HOURS[name] * 60 if name in _ZONE_HOURS else None
