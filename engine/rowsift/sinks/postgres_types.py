"""PostgreSQL's types: the one for each field, and what an existing column would round or cut."""

import re
from dataclasses import dataclass

import polars as pl

from rowsift.batches import Field
from rowsift.sinks.numbers import exceeds_double, without_trailing_zeros

_OWN_TYPES: dict[type[pl.DataType], str] = {
    pl.Int64: "bigint",
    pl.Decimal: "numeric",
    pl.Float64: "double precision",
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Time: "time without time zone",
    pl.Datetime: "timestamp without time zone",
}
_ZONED = "timestamp with time zone"
_INTEGER_BITS = {"smallint": 16, "integer": 32, "bigint": 64}
_NUMBERS = (*_INTEGER_BITS, "numeric", "real", "double precision")
_TEXTS = ("text", "character varying", "character", "bpchar", "citext", "enum")
# The server takes these whole or refuses them.
_PARSED_FROM_TEXT = ("json", "jsonb", "uuid", "inet", "cidr", "macaddr", "xml")

_DAY, _CLOCK = r"[0-9]{4}-[0-9]{2}-[0-9]{2}", r"([01][0-9]|2[0-3]):[0-9]{2}(:[0-5][0-9](\.[0-9]+)?)?"
# Text goes into a typed column only when spelled as rowsift spells that type: the server would guess at 03/04/2026.
_SPELLINGS = {
    **dict.fromkeys(_NUMBERS, r"-?(0|[1-9][0-9]*)(\.[0-9]+)?"),
    "boolean": "true|false",
    "date": _DAY,
    "time without time zone": _CLOCK,
    "timestamp without time zone": f"{_DAY}([T ]{_CLOCK})?",
    _ZONED: f"{_DAY}[T ]{_CLOCK}(Z|[+-][0-9]{{2}}:[0-9]{{2}})",
}


def own_type(field: Field) -> str:
    """The type that holds every value of the field, without any size."""
    if isinstance(field.dtype, pl.Datetime) and field.dtype.time_zone:
        return _ZONED
    return _OWN_TYPES.get(field.dtype.base_type(), "text")


@dataclass(frozen=True)
class PostgresColumn:
    name: str
    declared: str
    """As the server prints it, with domains resolved: `numeric(10,2)`, `timestamp(0) with time zone`."""
    needs_value: bool

    @property
    def kind(self) -> str:
        return re.sub(r"\(.*\)", "", self.declared).rpartition(".")[2]

    @property
    def sizes(self) -> list[int]:
        return [int(size) for size in re.findall(r"[(,](-?\d+)", self.declared)]

    def takes(self, field: Field) -> bool:
        own = own_type(field)
        if self.kind in (own, *_TEXTS):
            return True
        if own == "text":
            return self.kind in (*_SPELLINGS, *_PARSED_FROM_TEXT)
        return {own, self.kind} <= {*_NUMBERS} or (own, self.kind) == ("date", "timestamp without time zone")

    def spelled(self, field: Field, text: pl.Series) -> pl.Series:
        """The server reads 20 as an integer, but not 20.00."""
        return without_trailing_zeros(text) if self.kind in _INTEGER_BITS and field.dtype != pl.Int64 else text

    def would_change(self, field: Field, text: pl.Series) -> pl.Series | None:
        """Where the server would round, cut or guess at a value, or find it out of range."""
        unfit = self._past_limits(field, text)
        if field.dtype == pl.String and self.kind in _SPELLINGS:
            misspelled = ~text.str.contains(f"^({_SPELLINGS[self.kind]})$")
            return misspelled if unfit is None else misspelled | unfit
        return unfit

    def _past_limits(self, field: Field, text: pl.Series) -> pl.Series | None:
        if self.kind in _INTEGER_BITS:
            limit = 2 ** (_INTEGER_BITS[self.kind] - 1)
            whole = self.spelled(field, text).cast(pl.Int64, strict=False)
            return text.is_not_null() & ~whole.is_between(-limit, limit - 1).fill_null(False)
        if self.kind == "real":
            double = text.cast(pl.Float64, strict=False)
            printed = text.cast(pl.Float32, strict=False).cast(pl.String).cast(pl.Float64)
            return (printed != double) | (exceeds_double(text) if field.dtype != pl.Float64 else False)
        if self.kind == "double precision":
            return None if field.dtype == pl.Float64 else exceeds_double(text)
        if self.kind.startswith("time"):
            digits = (self.sizes or [6])[0]
            return text.str.contains(rf"\.[0-9]{{{digits},}}[1-9]") if digits < 6 or field.dtype == pl.String else None
        if not self.sizes:
            return None
        if self.kind == "numeric":
            return ~text.str.contains(_numeric_pattern(*self.sizes))
        return text.str.len_chars() > self.sizes[0]


def _numeric_pattern(precision: int, scale: int) -> str:
    if scale < 0:
        return rf"^-?(0|[0-9]{{1,{precision}}}0{{{-scale}}})(\.0+)?$"
    return rf"^-?0?[0-9]{{0,{max(precision - scale, 0)}}}(\.[0-9]{{0,{scale}}}0*)?$"
