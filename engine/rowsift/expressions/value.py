"""What each part of a row expression yields: a typed column, and the rows that could not be computed."""

from collections.abc import Iterable
from enum import Enum

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.structs import replace
from rowsift.wording import quoted

TOO_LARGE = "the result is too large"


class SqlType(Enum):
    """The types of SQL values, each with its name in messages."""

    TEXT = "text"
    INTEGER = "an integer"
    DECIMAL = "a decimal"
    FLOAT = "a float"
    BOOLEAN = "true or false"
    DATE = "a date"
    DATETIME = "a datetime without a time zone"
    ZONED = "a datetime with a time zone"
    TIME = "a time"
    INTERVAL = "an interval"
    NULL = "null"


NUMBERS = (SqlType.INTEGER, SqlType.DECIMAL, SqlType.FLOAT)
DATES = (SqlType.DATE, SqlType.DATETIME, SqlType.ZONED)
MOMENTS = (*DATES, SqlType.TIME)
DTYPES: dict[SqlType, pl.DataType] = {
    SqlType.TEXT: pl.String(),
    SqlType.INTEGER: pl.Int64(),
    SqlType.DECIMAL: pl.Int128(),
    SqlType.FLOAT: pl.Float64(),
    SqlType.BOOLEAN: pl.Boolean(),
    SqlType.DATE: pl.Date(),
    SqlType.DATETIME: pl.Datetime("us"),
    SqlType.ZONED: pl.Datetime("us", "UTC"),
    SqlType.TIME: pl.Time(),
}


def lift(series: pl.Series) -> pl.Expr:
    """A series as an expression. One of length 1 stands for every row."""
    return pl.lit(series).first() if len(series) == 1 else pl.lit(series)


def compute(expr: pl.Expr) -> pl.Series:
    """The series of an expression that is made of lifted series."""
    return pl.select(expr).to_series()


class Value(Struct, frozen=True, eq=False):
    """A computed column. It is computed at once, so a function that reads it twice does not repeat its work."""

    kind: SqlType
    series: pl.Series
    """Null in the rows that failed. A decimal is `series / denominator / 10**scale`, in Int128."""
    scale: int = 0
    denominator: pl.Series | None = None
    """Positive. Only quotients have one: they stay fractions until they are rounded, compared or handed out."""
    errors: pl.Series | None = None
    literal: str | None = None
    """The text of a value that is written out in the expression."""
    label: str = ""
    """The part of the expression that this came from."""
    has_offsets: bool = False
    """It is held in UTC, but was written with other offsets."""

    @classmethod
    def of(cls, kind: SqlType, expr: pl.Expr) -> "Value":
        """Compute an expression as a value of that kind."""
        return cls(kind, compute(expr.cast(DTYPES[kind])))

    @classmethod
    def null(cls, kind: SqlType) -> "Value":
        return cls(kind, pl.Series([None], dtype=DTYPES[kind]))

    @classmethod
    def from_column(cls, series: pl.Series) -> "Value":
        dtype = series.dtype
        if isinstance(dtype, pl.Decimal):
            return cls(SqlType.DECIMAL, series.to_physical(), dtype.scale)
        if isinstance(dtype, pl.Datetime):
            return cls(SqlType.ZONED if dtype.time_zone else SqlType.DATETIME, series)
        if dtype.is_integer():
            return cls(SqlType.INTEGER, series.cast(pl.Int64))
        for kind, known in DTYPES.items():
            if dtype == known:
                return cls(kind, series)
        raise RowsiftError(f"A column of type {dtype} cannot be used in an expression", "Give the column a type.")

    @property
    def expr(self) -> pl.Expr:
        return lift(self.series)

    @property
    def error(self) -> pl.Expr:
        """Why each row failed, or null."""
        return pl.lit(None, pl.String) if self.errors is None else lift(self.errors)

    @property
    def zone(self) -> str | None:
        dtype = self.series.dtype
        return dtype.time_zone if isinstance(dtype, pl.Datetime) else None

    def with_errors(self, causes: pl.Expr) -> "Value":
        """The value, failed in the rows that have a cause. That replaces any other, which only followed from it."""
        errors = compute(pl.coalesce(causes, self.error))
        if errors.null_count() == len(errors):
            return self
        return replace(self, series=compute(pl.when(lift(errors).is_null()).then(self.expr)), errors=errors)

    def failing(self, rows: pl.Expr, cause: str) -> "Value":
        """The value, failed with one cause where `rows` is true."""
        mask = compute(rows)
        if not mask.any():
            return self
        return self.with_errors(pl.when(lift(mask)).then(pl.lit(cause)))

    def failing_where_lost(self, cause: str, *sources: "Value") -> "Value":
        """The value, failed in the rows that became null although every source has a value."""
        if not self.series.has_nulls():
            return self
        present = [source.expr.is_not_null() for source in sources]
        return self.failing(pl.all_horizontal(self.expr.is_null(), self.error.is_null(), *present), cause)

    def inheriting(self, sources: Iterable["Value"]) -> "Value":
        """The value, failed wherever one of the sources has."""
        causes = [source.error for source in sources if source.errors is not None]
        return self.with_errors(pl.coalesce(causes)) if causes else self

    def described(self) -> str:
        """Such as: "price" is text."""
        return f"{quoted(self.label)} is {self.kind.value}"


def wrong_type(value: Value, needed: str) -> RowsiftError:
    return RowsiftError(f"{value.described()}, but {needed} is needed", "Give the column a type, or use CAST(… AS …).")
