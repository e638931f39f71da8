"""A stored number as the text it stands for, given its cell's number format."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache, partial

Speller = Callable[[str], str]

_DAY_MS = 86_400_000
# Formats that a workbook uses by number without spelling them out.
BUILT_IN_FORMATS = {
    **dict.fromkeys([*range(14, 18), *range(27, 32), 36, *range(50, 55), 57, 58], "yyyy-mm-dd"),
    **dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47, 55, 56], "hh:mm:ss"),
    22: "yyyy-mm-dd hh:mm",
    46: "[h]:mm:ss",
}
_DECORATION = re.compile(r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^]]*\]|general')


def speller(number_format: str, from_1904: bool) -> Speller:
    positive = number_format.partition(";")[0]
    code = _DECORATION.sub("", positive.lower())
    if re.search(r"\[[hms]+\]", code):
        return _duration
    has_time = bool(re.search("[hs]", code))
    has_date = bool(re.search("[dy]", code)) or ("m" in code and not has_time)
    if has_date or has_time:
        return lru_cache(4096)(partial(_moment, has_date=has_date, has_time=has_time, from_1904=from_1904))
    digits = re.sub(r'\[[^]]*\]|["\\]', "", positive)
    return partial(_padded, mask=digits) if re.fullmatch(r"0[0 -]*0", digits) else plain


def plain(stored: str) -> str:
    """Fifteen significant digits, as in Excel; more are only the noise of binary fractions."""
    if stored.isdigit():
        return stored
    text = f"{float(stored) + 0.0:.15g}"
    if "e" not in text:
        return text
    if stored.removeprefix("-").isdigit():
        return stored
    # Large whole numbers are often identifiers, so they keep every digit that is stored.
    number = Decimal(repr(float(stored)) if "e+" in text else text)
    return format(number, "f").removesuffix(".0") if abs(number.adjusted()) < 30 else text


def _padded(stored: str, mask: str) -> str:
    text = plain(stored)
    if not text.isdigit() or len(text) > mask.count("0"):
        return text
    digits = iter(text.zfill(mask.count("0")))
    return "".join(next(digits) if mark == "0" else mark for mark in mask)


def _duration(stored: str) -> str:
    seconds, milliseconds = divmod(round(abs(float(stored)) * _DAY_MS), 1000)
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return "-" * stored.startswith("-") + text + (f".{milliseconds:03}" if milliseconds else "")


def _moment(stored: str, has_date: bool, has_time: bool, from_1904: bool) -> str:
    days, milliseconds = divmod(round(float(stored) * _DAY_MS), _DAY_MS)
    if days == 0 and (not has_date or not from_1904) and (has_time or milliseconds):
        return _duration(stored)
    # Excel counts a 29 February 1900 that never was. Such a day stays as impossible as it is.
    if not from_1904 and days in (0, 60):
        return "1900-02-29" if days else "1900-01-00"
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if 0 < days < 60 else 30)
    try:
        moment = epoch + timedelta(days, milliseconds=milliseconds)
    except OverflowError:
        return plain(stored)
    if not has_time and not milliseconds:
        return moment.date().isoformat()
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")
