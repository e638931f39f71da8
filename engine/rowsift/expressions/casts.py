"""Changing a value's type: by CAST, which never loses anything silently, and where two types meet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from rowsift.batches import Cells
from rowsift.errors import RowsiftError
from rowsift.expressions import exact
from rowsift.expressions.offsets import no_zone, shows_offset
from rowsift.expressions.value import DATES, DTYPES, MOMENTS, NUMBERS, TOO_LARGE, Kind, Value, compute, lift
from rowsift.wording import quoted

TYPE_NAMES = {
    name: kind
    for kind, names in {
        Kind.TEXT: "text varchar string",
        Kind.INTEGER: "integer int bigint",
        Kind.DECIMAL: "decimal numeric",
        Kind.FLOAT: "float double real",
        Kind.BOOLEAN: "boolean bool",
        Kind.DATE: "date",
        Kind.DATETIME: "timestamp datetime",
        Kind.ZONED: "timestamptz",
        Kind.TIME: "time",
    }.items()
    for name in names.split()
}
OUTSIDE_CALENDAR = "the date is outside the years 1 to 9999"
_LOSES_DIGITS = "CAST would lose digits: use round() first"
_NUMBER = r"^[+-]?(?<whole>[0-9]*)(?:\.(?<places>[0-9]*))?(?:[eE](?<exponent>[+-]?[0-9]{1,3}))?$"
_DAY, _CLOCK = r"[0-9]{4}-[0-9]{2}-[0-9]{2}", r"([01][0-9]|2[0-3]):[0-9]{2}(:[0-5][0-9](\.[0-9]{1,6})?)?"
# The shape that the text must have, its format once the seconds are filled in, and an example.
_ISO = {
    Kind.DATE: (_DAY, "%Y-%m-%d", "2026-01-31"),
    Kind.DATETIME: (f"{_DAY}([T ]{_CLOCK})?", "%Y-%m-%dT%H:%M:%S%.f", "2026-01-31 08:00:00"),
    Kind.ZONED: (
        f"{_DAY}[T ]{_CLOCK}(Z|[+-][0-9]{{2}}(:?[0-9]{{2}})?)",
        "%Y-%m-%dT%H:%M:%S%.f%#z",
        "2026-01-31 08:00:00+01:00",
    ),
    Kind.TIME: (_CLOCK, "%H:%M:%S%.f", "08:00:00"),
}


class Type(NamedTuple):
    kind: Kind
    precision: int = exact.MAX_DIGITS
    scale: int | None = None


def cast(value: Value, target: Type) -> Value:
    if value.kind is Kind.NULL:
        return cast(Value.null(target.kind), target)
    if target.kind is Kind.DECIMAL:
        result = _to_decimal(value, target)
    elif value.kind is target.kind:
        return value
    elif target.kind is Kind.TEXT:
        result = _to_text(value)
    elif target.kind is Kind.INTEGER:
        result = _to_integer(value)
    elif value.kind is Kind.TEXT:
        result = _parsed(value, target.kind)
    else:
        result = _converted(value, target.kind)
    return replace(result.inheriting([value]), label=value.label)


def finished(value: Value) -> tuple[Value, pl.Series | None]:
    """The value in a dtype that can be handed out, and the text of a quotient without its padding."""
    if value.kind is Kind.INTERVAL:
        raise RowsiftError(value.described(), "Add it to a date, or subtract it from one.")
    if value.kind is not Kind.DECIMAL:
        return value, None
    result = exact.to_decimals(value)
    if value.denominator is None:
        return result, None
    return result, compute(result.expr.cast(pl.String).str.strip_chars_end("0").str.strip_suffix("."))


def unified(values: Sequence[Value]) -> list[Value]:
    """The values as one kind. Decimals keep their own scales."""
    typed = [value for value in values if value.kind is not Kind.NULL]
    dated = any(value.kind in MOMENTS for value in typed)
    kinds = {value.kind for value in typed if not (dated and _is_written_text(value))} or {Kind.TEXT}
    if kinds == {Kind.DATE} and any(_is_written_text(value) and ":" in str(value.literal) for value in typed):
        kinds = {Kind.DATETIME}
    for family in (NUMBERS, (Kind.DATE, Kind.DATETIME)):
        if kinds <= set(family):
            kinds = {max(kinds, key=family.index)}
    if len(kinds) > 1 or Kind.INTERVAL in kinds:
        raise _mismatch(typed)
    kind = kinds.pop()
    results = [coerced(value, kind) for value in values]
    if kind is Kind.ZONED:
        zone = next(value.zone for value in typed if value.zone)
        return [replace(value, series=value.series.dt.convert_time_zone(zone)) for value in results]
    return results


def coerced(value: Value, kind: Kind) -> Value:
    """A cast that nobody asked for, so a written-out date that does not fit is the expression's mistake."""
    if value.kind is kind:
        return value
    result = cast(value, Type(kind))
    if _is_written_text(value) and kind in _ISO and result.errors is not None:
        raise RowsiftError(f"{quoted(str(value.literal))} is not {kind.value}", f"Write it like '{_ISO[kind][2]}'.")
    return result


def within_calendar(value: Value) -> Value:
    per_day = 1 if value.kind is Kind.DATE else 86_400_000_000
    days = value.expr.to_physical() // per_day
    return value.failing(~days.is_between(-719_162, 2_932_896), OUTSIDE_CALENDAR)


def iso_shape(kind: Kind) -> str:
    """The pattern of the text that CAST reads as this kind."""
    return _ISO[kind][0]


def in_own_zone(value: Value) -> Value:
    """For all that shows a value's day or hour, which for one with offsets would be UTC's."""
    if value.has_offsets:
        raise no_zone(value.label)
    return value


def wall_clock(value: Value) -> pl.Expr:
    """A datetime as a clock in its own zone shows it."""
    return in_own_zone(value).expr.dt.replace_time_zone(None) if value.kind is Kind.ZONED else value.expr


def _is_written_text(value: Value) -> bool:
    return value.kind is Kind.TEXT and value.literal is not None


def _mismatch(values: Sequence[Value]) -> RowsiftError:
    first = values[0]
    other = next((value for value in values if value.kind is not first.kind), first)
    remedy = "Give the column a type, or use CAST(… AS …)."
    if first.kind in DATES and other.kind in DATES:
        remedy = "Say which zone is meant with timezone('Europe/Paris', …), or give both columns a timezone."
    return RowsiftError(f"{first.described()}, but {other.described()}", remedy)


def _to_text(value: Value) -> Value:
    result, spelled = finished(in_own_zone(value))
    return Value(Kind.TEXT, Cells(result.series, spelled).text, errors=result.errors)


def _to_integer(value: Value) -> Value:
    decimal = _to_decimal(value, Type(Kind.DECIMAL, scale=0))
    result = Value(Kind.INTEGER, decimal.series.cast(pl.Int64, strict=False), errors=decimal.errors)
    return result.failing_where_lost(TOO_LARGE, decimal)


def _to_decimal(value: Value, target: Type) -> Value:
    if value.kind in (Kind.TEXT, Kind.FLOAT):
        value = _decimal_from_text(value, exact.QUOTIENT_PLACES if target.scale is None else target.scale)
        if target.scale is None:
            # As a quotient, it is spelled without the zeros that pad it to a scale nobody chose.
            value = replace(value, denominator=exact.whole(1))
    elif value.kind in (Kind.INTEGER, Kind.BOOLEAN):
        value = Value(Kind.DECIMAL, value.series.cast(pl.Int128))
    elif value.kind is not Kind.DECIMAL:
        raise _impossible(value, "a number")
    if target.scale is None:
        return value
    value = exact.at_scale(value, target.scale, _LOSES_DIGITS)
    return value.failing(value.expr.abs() > lift(exact.whole(10**target.precision - 1)), TOO_LARGE)


def _decimal_from_text(value: Value, scale: int) -> Value:
    text = lift(compute(value.expr.cast(pl.String).str.strip_chars()))
    parts = lift(compute(text.str.extract_groups(_NUMBER))).struct
    digits = parts.field("whole") + parts.field("places").fill_null("")
    significant = digits.str.strip_chars_end("0").str.len_bytes().cast(pl.Int64)
    point = parts.field("whole").str.len_bytes() + parts.field("exponent").cast(pl.Int64).fill_null(0)
    numbers = compute(text.cast(pl.Decimal(exact.MAX_DIGITS, scale), strict=False))
    return (
        Value.from_column(numbers)
        .failing_where_lost(TOO_LARGE, value)
        .failing((significant > 0) & (significant - point > scale), _LOSES_DIGITS)
        .failing(text.is_not_null() & (digits.fill_null("") == ""), "the text is not a number")
    )


def _parsed(value: Value, kind: Kind) -> Value:
    text = value.expr.str.strip_chars()
    if kind is Kind.FLOAT:
        number = text.cast(pl.Float64, strict=False)
        parsed: pl.Expr = pl.when(number.is_finite()).then(number)
    elif kind is Kind.BOOLEAN:
        word = text.str.to_lowercase()
        parsed = pl.when(word.is_in(["true", "false", "1", "0"])).then(word.is_in(["true", "1"]))
    else:
        parsed = _parsed_moment(text, kind)
    result = Value.of(kind, parsed).failing_where_lost(f"the text is not {kind.value}", value)
    result = replace(result, has_offsets=kind is Kind.ZONED and shows_offset(value.series))
    return within_calendar(result) if kind in DATES else result


def _parsed_moment(text: pl.Expr, kind: Kind) -> pl.Expr:
    shape, layout, _ = _ISO[kind]
    text = pl.when(text.str.contains(f"^{shape}$")).then(text)
    if kind is Kind.DATE:
        return text.str.to_date(layout, strict=False)
    text = text.str.replace(f"^({_DAY})$", "${1}T00:00").str.replace(" ", "T")
    text = text.str.replace(r"(^|T)([0-9]{2}:[0-9]{2})($|[Z+-])", "${1}${2}:00${3}")
    if kind is Kind.TIME:
        return text.str.to_time(layout, strict=False)
    return text.str.to_datetime(layout, time_unit="us", strict=False)


def _converted(value: Value, kind: Kind) -> Value:
    if kind is Kind.FLOAT and value.kind in NUMBERS:
        return Value(kind, exact.to_floats(value) if value.kind is Kind.DECIMAL else value.series.cast(pl.Float64))
    if (value.kind, kind) == (Kind.INTEGER, Kind.BOOLEAN):
        return Value.of(kind, value.expr == 1).failing(~value.expr.is_between(0, 1), "the number is neither 0 nor 1")
    if (value.kind, kind) == (Kind.DATE, Kind.DATETIME):
        return Value(kind, value.series.cast(DTYPES[kind]))
    if value.kind in (Kind.DATETIME, Kind.ZONED) and kind in (Kind.DATE, Kind.TIME):
        return Value.of(kind, wall_clock(value))
    if value.kind in DATES and kind in DATES:
        raise RowsiftError(value.described(), "Say which zone is meant with timezone('Europe/Paris', …).")
    raise _impossible(value, kind.value)


def _impossible(value: Value, wanted: str) -> RowsiftError:
    return RowsiftError(f"{value.described()}, which cannot become {wanted}", "Cast it to another type.")
