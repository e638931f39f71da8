"""The oracle for the xlsx reader: a cell at a time from a whole XML tree, in exact arithmetic.

It shares no method with the reader. It parses no number format, but knows what each of a few should give.
"""

import re
from datetime import date, timedelta
from decimal import Context, Decimal, InvalidOperation
from xml.etree.ElementTree import fromstring

from openpyxl.utils import column_index_from_string

EXCEL_PRECISION = Context(prec=15)
MILLISECONDS_IN_DAY = 86_400_000


def general(stored, from_1904=False):
    """Excel's 15 digits of the stored binary number. Whole numbers too long for that may be ids, and keep theirs."""
    if stored.isdigit():
        return stored
    rounded = EXCEL_PRECISION.plus(Decimal(float(stored))).normalize()
    if rounded.adjusted() >= 15:
        rounded = Decimal(stored if re.fullmatch(r"-\d+", stored) else repr(float(stored))).normalize()
    return format(rounded, "e" if rounded.adjusted() <= -30 else "f")


def zip_code(stored, from_1904):
    text = general(stored)
    return text.zfill(5) if text.isdigit() else text


def part_number(stored, from_1904):
    text = general(stored)
    if not text.isdigit() or len(text) > 6:
        return text
    return "{}{}{}-{}{} {}".format(*text.zfill(6))


def clock(milliseconds):
    length = timedelta(milliseconds=abs(milliseconds) % 3_600_000)
    minutes, seconds = divmod(length.seconds, 60)
    text = f"{abs(milliseconds) // 3_600_000:02}:{minutes:02}:{seconds:02}"
    if length.microseconds:
        text += f".{length.microseconds // 1000:03}"
    return f"-{text}" if milliseconds < 0 else text


def elapsed(stored, from_1904):
    milliseconds = round(float(stored) * MILLISECONDS_IN_DAY)
    return clock(milliseconds) if abs(milliseconds) < 2**63 else general(stored)


def moment(stored, from_1904, *, shows_date, shows_time):
    day, milliseconds = divmod(round(float(stored) * MILLISECONDS_IN_DAY), MILLISECONDS_IN_DAY)
    time = clock(milliseconds) if shows_time or milliseconds else None
    if day == 0 and time and not (from_1904 and shows_date):
        return time
    if from_1904:
        ordinal = date(1904, 1, 1).toordinal() + day
    elif day in (0, 60):
        return {0: "1900-01-00", 60: "1900-02-29"}[day]
    elif 1 <= day < 60:
        ordinal = date(1900, 1, 1).toordinal() + day - 1
    else:
        ordinal = date(1900, 3, 1).toordinal() + day - 61
    if not date.min.toordinal() <= ordinal <= date.max.toordinal():
        return general(stored)
    return f"{date.fromordinal(ordinal)}T{time}" if time else str(date.fromordinal(ordinal))


MEANINGS = {
    "General": general,
    "0.00": general,
    "00000": zip_code,
    "000\\-00 0": part_number,
    "d/m/yy": lambda *number: moment(*number, shows_date=True, shows_time=False),
    "yyyy-mm-dd hh:mm": lambda *number: moment(*number, shows_date=True, shows_time=True),
    "h:mm": lambda *number: moment(*number, shows_date=False, shows_time=True),
    "[h]:mm": elapsed,
}
FORMATS = list(MEANINGS)


def number_text(stored, number_format, from_1904):
    try:
        Decimal(stored)
    except InvalidOperation:
        return stored.strip()
    return MEANINGS[number_format](stored, from_1904)


def unescaped(text):
    return re.sub(r"_x([0-9A-F]{4})_", lambda escape: chr(int(escape[1], 16)), text)


def item_text(item):
    phonetic = set(item.iterfind("{*}rPh/{*}t"))
    return unescaped("".join(piece.text or "" for piece in item.iterfind(".//{*}t") if piece not in phonetic))


def cell_text(cell, strings, from_1904):
    kind = cell.get("t", "n")
    stored = cell.findtext("{*}v", "")
    formula = cell.findtext("{*}f")
    if kind == "inlineStr":
        return item_text(cell.find("{*}is"))
    if kind in ("str", "e", "d"):
        return unescaped(stored)
    if not stored:
        return "" if formula is None else f"={formula}"
    if kind == "s":
        return strings[int(stored)]
    if kind == "b":
        return {"1": "true", "true": "true", "0": "false"}[stored]
    return number_text(stored, FORMATS[int(cell.get("s", "0"))], from_1904)


def plain_cells(sheet, shared, from_1904):
    """The row, the column from 0 and the text of each filled cell, in a workbook that has been calculated."""
    strings = [item_text(item) for item in fromstring(shared)]
    cells = {}
    line = 0
    for row in fromstring(sheet).find("{*}sheetData"):
        line = int(row.get("r", line + 1))
        column = 0
        for cell in row.iterfind("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            text = cell_text(cell, strings, from_1904)
            if text:
                cells[line, column - 1] = text
    return [(line, column, text) for (line, column), text in sorted(cells.items())]
