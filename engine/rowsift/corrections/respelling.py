"""Telling what a person changed in a cell from what a spreadsheet did to it by opening and saving the file."""

import re
from datetime import date, timedelta
from decimal import Decimal

from msgspec import Struct

from rowsift.values.cells import CellKind, kind_of, read_amount
from rowsift.values.date_spellings import FIRST_YEAR, Day, read_day
from rowsift.values.vocabulary import FALSE_WORDS, TRUE_WORDS

_EXPONENT = re.compile(r"[-+]?[0-9](?:[.,](?P<places>[0-9]+))?E[-+][0-9]{2,3}", re.IGNORECASE)
_LEADING_ZERO = re.compile(r"\+|0[0-9]")
_CLOCK = re.compile(
    r"(?i)(?:^|[ T]+)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})[.,0-9]*)? ?(?P<half>[ap]m)?$"
)
# What a spreadsheet takes for a date of this year, or of some month: 1-2, 3/4, MARCH1.
_TAKEN_FOR_A_DATE = re.compile(r"[0-9]{1,4}[-/.][0-9]{1,4}|[A-Za-z]{3,9}-?[0-9]{1,2}")
# A spreadsheet keeps 15 digits, and its general format shows about 10.
_DIGITS_ALWAYS_KEPT = 9
_FIRST_SERIAL_DAY = date(1899, 12, 30)


class Moment(Struct, frozen=True):
    """A cell read as a date, a time of day, or both."""

    day: Day | None
    minute: int = 0
    """Of the day."""
    second: int = 0
    clock_text: str = ""

    @property
    def days(self) -> set[date]:
        """Each day that it could mean."""
        readings = (self.day.by_day_first, self.day.by_month_first) if self.day else ()
        return {reading for reading in readings if reading}


def read_moment(text: str) -> Moment | None:
    clock = _CLOCK.search(text)
    day_text = text[: clock.start()] if clock else text
    day = read_day(day_text, FIRST_YEAR) if kind_of(day_text) is CellKind.DATE else None
    if day is None and (day_text or not clock):
        return None
    if not clock:
        return Moment(day)
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "pm" else 0)
    second = int(clock["second"]) if clock["second"] else 0
    return Moment(day, hour * 60 + int(clock["minute"]), second, clock[0])


def plain(text: str | None) -> str:
    """The text without the differences that any editor may make."""
    return "" if text is None else text.replace("\r\n", "\n")


def is_respelled(original: str, returned: str) -> bool:
    """Whether a spreadsheet could have made `returned` of `original` by itself."""
    original = original.strip()
    returned = returned.strip()
    if original == returned or is_damaged(original, returned):
        return True
    is_truth_word = original.lower() in (*TRUE_WORDS, *FALSE_WORDS)
    if is_truth_word and original.upper() == returned:
        return True
    is_same_number = bool(_numbers(original) & _numbers(returned))
    became_a_date = kind_of(returned).is_temporal and kind_of(original) is not CellKind.DATE
    is_partial_date = kind_of(original) is CellKind.PERIOD or bool(_TAKEN_FOR_A_DATE.fullmatch(original))
    return is_same_number or is_same_moment(original, returned) or (became_a_date and is_partial_date)


def is_damaged(original: str, returned: str) -> bool:
    """Whether `returned` is `original` with something lost. Nobody types that as a correction."""
    if kind_of(returned) is CellKind.ERROR and original.startswith(("=", "+", "-", "@")):
        return True
    if not original.isascii():
        garbled = (original.encode().decode("cp1252", "replace"), original.encode("cp1252", "replace").decode("cp1252"))
        if returned != original and returned in garbled:
            return True
    before = _numbers(original)
    after = _numbers(returned)
    has_lost_zeros = bool(_LEADING_ZERO.match(original)) and not _LEADING_ZERO.match(returned)
    if before & after:
        return has_lost_zeros or is_shortened(returned)
    return any(_is_rounding(number, other, is_shortened(returned)) for number in before for other in after)


def is_shortened(text: str) -> bool:
    """Whether it is a number as a spreadsheet shortens it: 1.23E+15."""
    return _EXPONENT.fullmatch(text) is not None


def has_two_readings(text: str) -> bool:
    """Whether it is a date like 03/04/2026, or a number like 1,234."""
    moment = read_moment(text)
    return len(_numbers(text)) > 1 or (moment is not None and len(moment.days) > 1)


def is_same_moment(original: str, returned: str) -> bool:
    """Whether both can mean the same day and minute. A spreadsheet may drop seconds, or show a day's serial number."""
    before = read_moment(original)
    if before is None:
        return False
    if returned.isascii() and returned.isdigit() and len(returned) == 5:
        return _FIRST_SERIAL_DAY + timedelta(int(returned)) in before.days
    after = read_moment(returned)
    if after is None or after.minute != before.minute or after.second not in (0, before.second):
        return False
    return bool(before.days & after.days) or (before.day is None and after.day is None)


def _numbers(text: str) -> set[Decimal]:
    """What the text means under either decimal mark."""
    amounts = (read_amount(text, mark) for mark in ".,")
    return {amount.value for amount in amounts if amount}


def _is_rounding(number: Decimal, rounded: Decimal, is_shortened: bool) -> bool:
    """Whether a long number has only lost its last digits: to an exponent, to zeros, or after the point."""
    digits = rounded.normalize().as_tuple()
    place = Decimal(10) ** int(digits.exponent)
    has_fewer_digits = len(digits.digits) < len(number.normalize().as_tuple().digits)
    is_long = len(digits.digits) >= _DIGITS_ALWAYS_KEPT and (place < 1 or number.adjusted() >= 15)
    return has_fewer_digits and (is_shortened or is_long) and abs(number - rounded) < place
