"""A column of values as the XML of worksheet cells."""

import polars as pl

from rowsift.sinks.numbers import DOUBLE_DIGITS, exceeds_double

# A cell's style is its position here. The header's style and the marked ones follow.
NUMBER_FORMATS = (
    "General",
    "@",
    "yyyy-mm-dd",
    "yyyy-mm-dd hh:mm:ss",
    "yyyy-mm-dd hh:mm:ss.000",
    "hh:mm:ss",
    "hh:mm:ss.000",
    *(("0." + "0" * scale).rstrip(".") for scale in range(DOUBLE_DIGITS + 1)),
)
_GENERAL, _TEXT, _DATE, _DATETIME, _, _TIME, _, _WHOLE = range(8)
HEADER_STYLE = len(NUMBER_FORMATS)
MARKED_STYLE = HEADER_STYLE + 1

MAX_CHARACTERS = 32_767
_UNIX_EPOCH_DAY = 25_569
_FIRST_TRUE_DAY = 61  # 1900-03-01. Spreadsheets disagree about the days before it.
_MICROSECONDS_A_DAY = 86_400_000_000

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_NOT_XML = [chr(code) for code in (*range(0x20), 0xFFFE, 0xFFFF) if chr(code) not in "\t\n\r"]
_CODES = {character: f"_x{ord(character):04X}_" for character in _NOT_XML}


def escaped(text: pl.Series) -> pl.Series:
    if not text.str.contains(f"[{''.join([*_ENTITIES, *_NOT_XML])}]|_x").any():
        return text
    text = text.str.replace_many(_ENTITIES)
    # Text that would read as an _xHHHH_ code has its underscore coded, by way of "<", which is now free.
    for _ in range(2):  # Two such codes can share an underscore.
        text = text.str.replace_all(f"_(x[0-9A-Fa-f]{{4}}[_<{''.join(_NOT_XML)}])", "<${1}")
    return text.str.replace_many({**_CODES, "<": "_x005F_"})


def is_too_long(text: pl.Series) -> pl.Series:
    """Spreadsheets count in UTF-16, where an emoji is two characters."""
    if not (is_long := text.str.len_bytes() > MAX_CHARACTERS).any():
        return is_long
    return text.str.len_chars() + text.str.count_matches(r"[\x{10000}-\x{10FFFF}]") > MAX_CHARACTERS


def column_letters(position: int) -> str:
    return (column_letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def cells_xml(position: int, rows: pl.Series, values: pl.Series, text: pl.Series, style: pl.Series | None) -> pl.Series:
    """Native cells where a spreadsheet holds the value exactly, else text. A `style` overrides a cell's own."""
    frame = pl.DataFrame({"row": rows, "value": values, "text": escaped(text) if values.dtype == pl.String else text})
    start = f'<c r="{column_letters(position)}{{}}" s="{{}}"'
    chosen = pl.lit(None) if style is None else pl.lit(style)
    as_text = start + ' t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>'
    choices = [pl.format(as_text, "row", _TEXT if style is None else chosen.fill_null(_TEXT), "text")]
    if native := _native(values.dtype, text):
        number, own_style = native
        as_number = start + (' t="b"' if values.dtype == pl.Boolean else "") + "><v>{}</v></c>"
        choices.insert(0, pl.format(as_number, "row", pl.coalesce(chosen, own_style), number))
    if style is not None:
        choices.append(pl.format(start + "/>", "row", chosen))
    return frame.select(pl.coalesce(*choices, pl.lit(""))).to_series()


def _native(dtype: pl.DataType, text: pl.Series) -> tuple[pl.Expr, pl.Expr] | None:
    """The number that stands for each value, null where none does exactly, and its style."""
    value, spelled = pl.col("value"), pl.col("text")
    if dtype == pl.Boolean:
        return value.cast(pl.UInt8), pl.lit(_GENERAL)
    if dtype.is_float():
        return spelled, pl.lit(_GENERAL)
    if dtype.is_numeric():
        scale = (spelled.str.len_bytes() - spelled.str.find(".", literal=True) - 1).fill_null(0)
        return pl.when(~pl.lit(exceeds_double(text)), scale <= DOUBLE_DIGITS).then(spelled), _WHOLE + scale
    if dtype == pl.Date:
        day = value.cast(pl.Int64) + _UNIX_EPOCH_DAY
        return pl.when(day >= _FIRST_TRUE_DAY).then(day), pl.lit(_DATE)
    if dtype == pl.Time:
        nanoseconds = value.cast(pl.Int64)
        return _days(pl.when(nanoseconds % 1000 == 0).then(nanoseconds // 1000), 0, _TIME)
    if isinstance(dtype, pl.Datetime) and not dtype.time_zone:
        return _days(value.dt.epoch("us") + _UNIX_EPOCH_DAY * _MICROSECONDS_A_DAY, _FIRST_TRUE_DAY, _DATETIME)
    return None


def _days(microseconds: pl.Expr, first_day: int, style: int) -> tuple[pl.Expr, pl.Expr]:
    """Spreadsheets keep time in days, to the millisecond."""
    fits = (microseconds >= first_day * _MICROSECONDS_A_DAY) & (microseconds % 1000 == 0)
    whole_days, rest = microseconds // _MICROSECONDS_A_DAY, microseconds % _MICROSECONDS_A_DAY
    has_fraction = microseconds % 1_000_000 != 0
    return pl.when(fits).then(whole_days + rest * (1 / _MICROSECONDS_A_DAY)), style + has_fraction.cast(pl.Int32)
