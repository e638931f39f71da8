"""PostgreSQL's types: the one for each field, and what an existing column would round or cut."""

import re

import polars as pl
from msgspec import Struct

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

_MOST_SECOND_PLACES = 6
_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"([01][0-9]|2[0-3]):[0-9]{2}(:[0-5][0-9](\.[0-9]+)?)?"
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


class PostgresColumn(Struct, frozen=True):
    """A column of a table that exists."""

    name: str
    declared: str
    """As the server prints it, with domains resolved: `numeric(10,2)`, `timestamp(0) with time zone`."""
    needs_value: bool
    has_default: bool
    has_loose_collation: bool
    """Its collation takes different texts for equal, as one that ignores case does."""

    @property
    def kind(self) -> str:
        """The type without its sizes or schema."""
        return re.sub(r"\(.*\)", "", self.declared).rpartition(".")[2]

    @property
    def sizes(self) -> list[int]:
        """The numbers in its parentheses."""
        return [int(size) for size in re.findall(r"[(,](-?\d+)", self.declared)]

    def takes(self, field: Field) -> bool:
        """Whether it can hold at least some of the field's values unchanged."""
        own = own_type(field)
        if self.kind == own or self.kind in _TEXTS:
            return True
        if own == "text":
            return self.kind in _SPELLINGS or self.kind in _PARSED_FROM_TEXT
        if own == "date":
            return self.kind == "timestamp without time zone"
        return own in _NUMBERS and self.kind in _NUMBERS

    def may_merge_values(self, field: Field) -> bool:
        """Whether two of the field's values may be equal here, as `Ada` and `ADA` are in a citext column."""
        compares_exactly = self.kind in ("text", "character varying") and not self.has_loose_collation
        return field.dtype == pl.String and not compares_exactly

    def spelled(self, field: Field, text: pl.Series) -> pl.Series:
        """The text as the server takes it, which reads 20 as an integer, but not 20.00."""
        if self.kind in _INTEGER_BITS and field.dtype != pl.Int64:
            return without_trailing_zeros(text)
        return text

    def would_change(self, field: Field, text: pl.Series) -> pl.Series | None:
        """Where the server would round, cut or guess at a value, or find it out of range. None if it never would."""
        is_unfit = self._past_limits(field, text)
        if field.dtype != pl.String or self.kind not in _SPELLINGS:
            return is_unfit
        is_misspelled = ~text.str.contains(f"^({_SPELLINGS[self.kind]})$")
        return is_misspelled if is_unfit is None else is_misspelled | is_unfit

    def _past_limits(self, field: Field, text: pl.Series) -> pl.Series | None:
        if self.kind in _INTEGER_BITS:
            return self._is_no_such_integer(field, text)
        if self.kind in ("real", "double precision"):
            return self._is_rounded_as_float(field, text)
        if self.kind.startswith("time"):
            return self._has_too_fine_seconds(field, text)
        if not self.sizes:
            return None
        if self.kind == "numeric":
            return ~text.str.contains(_numeric_pattern(*self.sizes))
        return text.str.len_chars() > self.sizes[0]

    def _is_no_such_integer(self, field: Field, text: pl.Series) -> pl.Series:
        limit = 2 ** (_INTEGER_BITS[self.kind] - 1)
        integers = self.spelled(field, text).cast(pl.Int64, strict=False)
        return text.is_not_null() & ~integers.is_between(-limit, limit - 1).fill_null(False)

    def _is_rounded_as_float(self, field: Field, text: pl.Series) -> pl.Series | None:
        is_too_long = None if field.dtype == pl.Float64 else exceeds_double(text)
        if self.kind != "real":
            return is_too_long
        read_back = text.cast(pl.Float32, strict=False).cast(pl.String).cast(pl.Float64)
        differs = read_back != text.cast(pl.Float64, strict=False)
        return differs if is_too_long is None else differs | is_too_long

    def _has_too_fine_seconds(self, field: Field, text: pl.Series) -> pl.Series | None:
        places = self.sizes[0] if self.sizes else _MOST_SECOND_PLACES
        if places == _MOST_SECOND_PLACES and field.dtype != pl.String:
            return None
        return text.str.contains(rf"\.[0-9]{{{places},}}[1-9]")


def _numeric_pattern(precision: int, scale: int) -> str:
    """A pattern for the numbers that numeric(precision, scale) holds exactly."""
    if scale < 0:
        return rf"^-?(0|[0-9]{{1,{precision}}}0{{{-scale}}})(\.0+)?$"
    return rf"^-?0?[0-9]{{0,{max(precision - scale, 0)}}}(\.[0-9]{{0,{scale}}}0*)?$"
