"""A sheet read in the plainest way, a cell at a time from a whole XML tree: the oracle for the real reader."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from xml.etree.ElementTree import fromstring

_DAY_MS = 86_400_000
_DECORATION = re.compile(r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^]]*\]|general')


def speller(number_format, from_1904):
    positive = number_format.partition(";")[0]
    code = _DECORATION.sub("", positive.lower())
    if re.search(r"\[[hms]+\]", code):
        return _duration
    has_time = bool(re.search("[hs]", code))
    has_date = bool(re.search("[dy]", code)) or ("m" in code and not has_time)
    if has_date or has_time:
        return partial(_moment, has_date=has_date, has_time=has_time, from_1904=from_1904)
    digits = re.sub(r'\[[^]]*\]|["\\]', "", positive)
    return partial(_padded, mask=digits) if re.fullmatch(r"0[0 -]*0", digits) else plain


def plain(stored):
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


def _padded(stored, mask):
    text = plain(stored)
    if not text.isdigit() or len(text) > mask.count("0"):
        return text
    digits = iter(text.zfill(mask.count("0")))
    return "".join(next(digits) if mark == "0" else mark for mark in mask)


def _duration(stored):
    if abs(float(stored)) * _DAY_MS >= 2**63:
        return plain(stored)
    seconds, milliseconds = divmod(round(abs(float(stored)) * _DAY_MS), 1000)
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return "-" * stored.startswith("-") + text + (f".{milliseconds:03}" if milliseconds else "")


def _moment(stored, has_date, has_time, from_1904):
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


def number_text(stored, number_format, from_1904):
    try:
        return speller(number_format, from_1904)(stored)
    except (ValueError, ArithmeticError):
        return stored.strip()


def _rich_text(element):
    return "".join(piece.text or "" for piece in [*element.iterfind("{*}t"), *element.iterfind("{*}r/{*}t")])


def _unescaped(text):
    return re.sub(r"_x(00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_", lambda match: chr(int(match[1], 16)), text)


def _cell_text(cell, strings, formats, from_1904):
    kind, stored = cell.get("t", ""), cell.findtext("{*}v")
    if stored and kind == "s":
        return strings[int(stored)]
    if stored and kind in ("", "n"):
        return number_text(stored, formats[int(cell.get("s", "0"))], from_1904)
    if stored and kind == "b":
        return "true" if stored in ("1", "true") else "false"
    if stored:
        return _unescaped(stored)
    if (inline := cell.find("{*}is")) is not None:
        return _unescaped(_rich_text(inline))
    formula = cell.findtext("{*}f")
    return _unescaped(f"={formula}") if formula is not None and kind != "str" else ""


def plain_cells(sheet, shared, formats, from_1904):
    """The row, the column from 0 and the text of each filled cell. `formats` has each style's number format."""
    strings, cells, line = [_unescaped(_rich_text(item)) for item in fromstring(shared)], {}, 0
    for row in fromstring(sheet).find("{*}sheetData"):
        line, column = int(row.get("r") or line + 1), -1
        for cell in row.iterfind("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            named = sum(26**power * (ord(letter) - ord("@")) for power, letter in enumerate(reversed(letters)))
            column = named - 1 if letters else column + 1
            if text := _cell_text(cell, strings, formats, from_1904):
                cells[line, column] = text
    return [(*place, text) for place, text in sorted(cells.items())]
