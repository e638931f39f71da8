"""Changing a value's type: by CAST, which never loses anything silently, and where two types meet."""

from collections.abc import Sequence
from datetime import date

import polars as pl
from msgspec import Struct

from rowsift.batches import Cells
from rowsift.errors import RowsiftError
from rowsift.expressions import exact
from rowsift.expressions.offsets import no_zone, shows_offset
from rowsift.expressions.value import DATES, DTYPES, MOMENTS, NUMBERS, TOO_LARGE, SqlType, Value, compute, lift
from rowsift.structs import replace
from rowsift.wording import quoted

_NAMES_BY_KIND = {
    SqlType.TEXT: "text varchar string",
    SqlType.INTEGER: "integer int bigint",
    SqlType.DECIMAL: "decimal numeric",
    SqlType.FLOAT: "float double real",
    SqlType.BOOLEAN: "boolean bool",
    SqlType.DATE: "date",
    SqlType.DATETIME: "timestamp datetime",
    SqlType.ZONED: "timestamptz",
    SqlType.TIME: "time",
}
TYPE_NAMES = {name: kind for kind, names in _NAMES_BY_KIND.items() for name in names.split()}
OUTSIDE_CALENDAR = "the date is outside the years 1 to 9999"
_LOSES_DIGITS = "CAST would lose digits: use round() first"
_NUMBER = r"^[+-]?(?<whole>[0-9]*)(?:\.(?<places>[0-9]*))?(?:[eE](?<exponent>[+-]?[0-9]{1,3}))?$"
_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"([01][0-9]|2[0-3]):[0-9]{2}(:[0-5][0-9](\.[0-9]{1,6})?)?"
_OFFSET = r"(Z|[+-][0-9]{2}(:?[0-9]{2})?)"
_MICROSECONDS_PER_DAY = 86_400_000_000
_FIRST_DAY = (date.min - date(1970, 1, 1)).days
_LAST_DAY = (date.max - date(1970, 1, 1)).days


class _IsoSpelling(Struct, frozen=True):
    """How text must be written for CAST to read it as a date or a time."""

    pattern: str
    format: str
    """Its format once the seconds are filled in."""
    example: str


_ISO = {
    SqlType.DATE: _IsoSpelling(_DAY, "%Y-%m-%d", "2026-01-31"),
    SqlType.DATETIME: _IsoSpelling(f"{_DAY}([T ]{_CLOCK})?", "%Y-%m-%dT%H:%M:%S%.f", "2026-01-31 08:00:00"),
    SqlType.ZONED: _IsoSpelling(f"{_DAY}[T ]{_CLOCK}{_OFFSET}", "%Y-%m-%dT%H:%M:%S%.f%#z", "2026-01-31 08:00:00+01:00"),
    SqlType.TIME: _IsoSpelling(_CLOCK, "%H:%M:%S%.f", "08:00:00"),
}


class Type(Struct, frozen=True):
    """What CAST converts to. The precision and the scale are a decimal's."""

    kind: SqlType
    precision: int = exact.MAX_DIGITS
    scale: int | None = None


def cast(value: Value, target: Type) -> Value:
    """The value as that type. A row that would lose anything fails."""
    if value.kind is SqlType.NULL:
        return cast(Value.null(target.kind), target)
    if target.kind is SqlType.DECIMAL:
        result = _to_decimal(value, target)
    elif value.kind is target.kind:
        return value
    elif target.kind is SqlType.TEXT:
        result = _to_text(value)
    elif target.kind is SqlType.INTEGER:
        result = _to_integer(value)
    elif value.kind is SqlType.TEXT:
        result = _parsed(value, target.kind)
    else:
        result = _converted(value, target.kind)
    return replace(result.inheriting([value]), label=value.label)


def finished(value: Value) -> tuple[Value, pl.Series | None]:
    """The value in a dtype that can be handed out, and the text of a quotient without its padding."""
    if value.kind is SqlType.INTERVAL:
        raise RowsiftError(value.described(), "Add it to a date, or subtract it from one.")
    if value.kind is not SqlType.DECIMAL:
        return value, None
    result = exact.to_decimals(value)
    if value.denominator is None:
        return result, None
    return result, compute(result.expr.cast(pl.String).str.strip_chars_end("0").str.strip_suffix("."))


def unified(values: Sequence[Value]) -> list[Value]:
    """The values as one kind. Decimals keep their own scales."""
    typed = [value for value in values if value.kind is not SqlType.NULL]
    kind = _common_kind(typed)
    results = [coerced(value, kind) for value in values]
    if kind is SqlType.ZONED:
        zone = next(value.zone for value in typed if value.zone)
        return [replace(value, series=value.series.dt.convert_time_zone(zone)) for value in results]
    return results


def _common_kind(values: Sequence[Value]) -> SqlType:
    """The kind that can hold all of the values: integer < decimal < float, and date < datetime."""
    kinds = {value.kind for value in values}
    if not kinds:
        return SqlType.TEXT
    if not kinds.isdisjoint(MOMENTS):
        # Beside a date, text that is written out is a date too.
        kinds = {value.kind for value in values if not _is_written_text(value)}
        if kinds == {SqlType.DATE} and any(map(_is_written_with_clock, values)):
            return SqlType.DATETIME
    for family in (NUMBERS, (SqlType.DATE, SqlType.DATETIME)):
        if kinds.issubset(family):
            return max(kinds, key=family.index)
    if len(kinds) > 1 or SqlType.INTERVAL in kinds:
        raise _mismatch(values)
    return kinds.pop()


def coerced(value: Value, kind: SqlType) -> Value:
    """The value cast to a kind that its place needs. A written-out date that does not fit raises."""
    if value.kind is kind:
        return value
    result = cast(value, Type(kind))
    if _is_written_text(value) and kind in _ISO and result.errors is not None:
        remedy = f"Write it like '{_ISO[kind].example}'."
        raise RowsiftError(f"{quoted(str(value.literal))} is not {kind.value}", remedy)
    return result


def within_calendar(value: Value) -> Value:
    """The date or datetime, failed in the rows outside the years 1 to 9999."""
    per_day = 1 if value.kind is SqlType.DATE else _MICROSECONDS_PER_DAY
    days = value.expr.to_physical() // per_day
    return value.failing(~days.is_between(_FIRST_DAY, _LAST_DAY), OUTSIDE_CALENDAR)


def in_own_zone(value: Value) -> Value:
    """The value, if its day and hour can be read. Raises for one with offsets, which would show those of UTC."""
    if value.has_offsets:
        raise no_zone(value.label)
    return value


def wall_clock(value: Value) -> pl.Expr:
    """A datetime as a clock in its own zone shows it."""
    return in_own_zone(value).expr.dt.replace_time_zone(None) if value.kind is SqlType.ZONED else value.expr


def _is_written_text(value: Value) -> bool:
    return value.kind is SqlType.TEXT and value.literal is not None


def _is_written_with_clock(value: Value) -> bool:
    return _is_written_text(value) and ":" in str(value.literal)


def _mismatch(values: Sequence[Value]) -> RowsiftError:
    first = values[0]
    other = next((value for value in values if value.kind is not first.kind), first)
    remedy = "Give the column a type, or use CAST(… AS …)."
    if first.kind in DATES and other.kind in DATES:
        remedy = "Say which zone is meant with timezone('Europe/Paris', …), or give both columns a timezone."
    return RowsiftError(f"{first.described()}, but {other.described()}", remedy)


def _to_text(value: Value) -> Value:
    result, spelled = finished(in_own_zone(value))
    return Value(SqlType.TEXT, Cells(result.series, spelled).text, errors=result.errors)


def _to_integer(value: Value) -> Value:
    decimal = _to_decimal(value, Type(SqlType.DECIMAL, scale=0))
    result = Value(SqlType.INTEGER, decimal.series.cast(pl.Int64, strict=False), errors=decimal.errors)
    return result.failing_where_lost(TOO_LARGE, decimal)


def _to_decimal(value: Value, target: Type) -> Value:
    if value.kind in (SqlType.TEXT, SqlType.FLOAT):
        value = _decimal_from_text(value, exact.QUOTIENT_PLACES if target.scale is None else target.scale)
        if target.scale is None:
            # As a quotient, it is spelled without the zeros that pad it to a scale nobody chose.
            value = replace(value, denominator=exact.whole(1))
    elif value.kind in (SqlType.INTEGER, SqlType.BOOLEAN):
        value = Value(SqlType.DECIMAL, value.series.cast(pl.Int128))
    elif value.kind is not SqlType.DECIMAL:
        raise _impossible(value, "a number")
    if target.scale is None:
        return value
    value = exact.at_scale(value, target.scale, _LOSES_DIGITS)
    return value.failing(value.expr.abs() > lift(exact.whole(10**target.precision - 1)), TOO_LARGE)


def _decimal_from_text(value: Value, scale: int) -> Value:
    """Polars' cast would round, so the places that each number needs are counted from its text."""
    text = lift(compute(value.expr.cast(pl.String).str.strip_chars()))
    parts = lift(compute(text.str.extract_groups(_NUMBER))).struct
    digits = parts.field("whole") + parts.field("places").fill_null("")
    significant_digits = digits.str.strip_chars_end("0").str.len_bytes().cast(pl.Int64)
    digits_before_point = parts.field("whole").str.len_bytes() + parts.field("exponent").cast(pl.Int64).fill_null(0)
    has_too_many_places = (significant_digits > 0) & (significant_digits - digits_before_point > scale)
    has_no_digits = text.is_not_null() & (digits.fill_null("") == "")
    numbers = compute(text.cast(pl.Decimal(exact.MAX_DIGITS, scale), strict=False))
    return (
        Value.from_column(numbers)
        .failing_where_lost(TOO_LARGE, value)
        .failing(has_too_many_places, _LOSES_DIGITS)
        .failing(has_no_digits, "the text is not a number")
    )


def _parsed(value: Value, kind: SqlType) -> Value:
    text = value.expr.str.strip_chars()
    if kind is SqlType.FLOAT:
        number = text.cast(pl.Float64, strict=False)
        parsed: pl.Expr = pl.when(number.is_finite()).then(number)
    elif kind is SqlType.BOOLEAN:
        word = text.str.to_lowercase()
        parsed = pl.when(word.is_in(["true", "false", "1", "0"])).then(word.is_in(["true", "1"]))
    else:
        parsed = _parsed_moment(text, kind)
    result = Value.of(kind, parsed).failing_where_lost(f"the text is not {kind.value}", value)
    result = replace(result, has_offsets=kind is SqlType.ZONED and shows_offset(value.series))
    return within_calendar(result) if kind in DATES else result


def _parsed_moment(text: pl.Expr, kind: SqlType) -> pl.Expr:
    spelling = _ISO[kind]
    text = pl.when(text.str.contains(f"^{spelling.pattern}$")).then(text)
    if kind is SqlType.DATE:
        return text.str.to_date(spelling.format, strict=False)
    with_clock = text.str.replace(f"^({_DAY})$", "${1}T00:00").str.replace(" ", "T")
    with_seconds = with_clock.str.replace(r"(^|T)([0-9]{2}:[0-9]{2})($|[Z+-])", "${1}${2}:00${3}")
    if kind is SqlType.TIME:
        return with_seconds.str.to_time(spelling.format, strict=False)
    return with_seconds.str.to_datetime(spelling.format, time_unit="us", strict=False)


def _converted(value: Value, kind: SqlType) -> Value:
    if kind is SqlType.FLOAT and value.kind in NUMBERS:
        return Value(kind, exact.to_floats(value) if value.kind is SqlType.DECIMAL else value.series.cast(pl.Float64))
    if value.kind is SqlType.INTEGER and kind is SqlType.BOOLEAN:
        return Value.of(kind, value.expr == 1).failing(~value.expr.is_between(0, 1), "the number is neither 0 nor 1")
    if value.kind is SqlType.DATE and kind is SqlType.DATETIME:
        return Value(kind, value.series.cast(DTYPES[kind]))
    if value.kind in (SqlType.DATETIME, SqlType.ZONED) and kind in (SqlType.DATE, SqlType.TIME):
        return Value.of(kind, wall_clock(value))
    if value.kind in DATES and kind in DATES:
        raise RowsiftError(value.described(), "Say which zone is meant with timezone('Europe/Paris', …).")
    raise _impossible(value, kind.value)


def _impossible(value: Value, wanted: str) -> RowsiftError:
    return RowsiftError(f"{value.described()}, which cannot become {wanted}", "Cast it to another type.")
