"""Lending frames to DuckDB, and taking its answer back as a frame."""

from collections import Counter
from datetime import date
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from duckdb.sqltypes import DuckDBPyType

from rowsift.batches import finer_than_microseconds
from rowsift.errors import RowsiftError
from rowsift.names import distinct_names, sql_name
from rowsift.wording import quoted

_MAX_DIGITS = 38
_FEWEST_DIGITS = 9
_DIGITS_IN_128_BITS = 19
_INVISIBLE = "\N{WORD JOINER}"

_INTEGERS = {sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")}
_NESTED = {"list", "array", "struct", "tuple", "map"}
_TAKEN_AS_THEY_ARE = {
    "boolean",
    "double",
    "decimal",
    "date",
    "time",
    "time_ns",
    "timestamp",
    "timestamp with time zone",
}
_TAKEN_AS = {"float": "DOUBLE", "timestamp_s": "TIMESTAMP", "timestamp_ms": "TIMESTAMP"}


class _ArrowStream:
    """Shows only the Arrow C stream. Given each other's own objects, Polars and DuckDB both ask for pyarrow."""

    def __init__(self, source: Any) -> None:
        self._source = source

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._source.__arrow_c_stream__(requested_schema)


def names_in_duckdb(frame: pl.DataFrame) -> dict[str, str]:
    """What DuckDB is to call each column, which is nearly always its name.

    DuckDB takes no empty name, and would read column `a` for `A`. Such columns get invisible marks after their names,
    so that a query finds each only by way of `respelled`, which minds the case.
    """
    spellings = {name: name.replace("\0", " ") for name in frame.columns}
    counts = Counter(spelled.lower() for spelled in spellings.values())
    for number, (name, spelled) in enumerate(spellings.items(), 1):
        if not spelled or counts[spelled.lower()] > 1:
            spellings[name] = spelled + _INVISIBLE * number
    return spellings


def lend(connection: DuckDBPyConnection, table: str, frame: pl.DataFrame, scale: int | None = None) -> None:
    """Make the frame visible under that name, without copying it. With a `scale`, its decimals all have that."""
    numbered = pl.DataFrame([column.alias(f"c{index}") for index, column in enumerate(frame)])
    connection.register(f"{table} frame", _ArrowStream(numbered))
    names = names_in_duckdb(frame)
    columns = ", ".join(
        f"{_as_lent(f'c{index}', column, scale)} AS {sql_name(names[column.name])}"
        for index, column in enumerate(frame)
    )
    connection.execute(f"CREATE TEMPORARY VIEW {sql_name(table)} AS SELECT {columns} FROM {sql_name(f'{table} frame')}")


def _as_lent(name: str, column: pl.Series, scale: int | None) -> str:
    """The SQL that gives the column the type in which DuckDB treats it best."""
    if isinstance(column.dtype, pl.Decimal):
        # Where two decimals meet in CASE, coalesce or UNION, DuckDB rounds to the smaller scale unless their digits
        # fit in 38 together. So a column claims only the digits that it needs.
        spare_places = 0 if scale is None else scale - column.dtype.scale
        digits = min(_digits_needed(column, column.dtype.scale) + spare_places, _MAX_DIGITS)
        if spare_places:
            # DuckDB keeps a product within 18 digits unless one side has more.
            digits = max(digits, _DIGITS_IN_128_BITS)
        return f"CAST({name} AS DECIMAL({digits}, {column.dtype.scale + spare_places}))"
    if column.dtype == pl.Time and not finer_than_microseconds(column).any():
        # Times arrive as TIME_NS, which fewer functions take.
        return f"CAST({name} AS TIME)"
    return name


def _digits_needed(decimals: pl.Series, scale: int) -> int:
    unscaled = decimals.to_physical()
    longest = max(len(str(extreme).lstrip("-")) for extreme in (unscaled.min(), unscaled.max()))
    return min(max(longest, scale + 1, _FEWEST_DIGITS), _MAX_DIGITS)


def as_frame(answer: DuckDBPyRelation, zone: str) -> pl.DataFrame:
    """The answer in types that every destination takes, with its zoned times shown in the zone."""
    titles = distinct_names(name.replace(_INVISIBLE, "").replace("count_star()", "count(*)") for name in answer.columns)
    selected = (f"{_as_taken(f'#{number}', kind)} AS c{number}" for number, kind in enumerate(answer.types, 1))
    frame = pl.DataFrame(_ArrowStream(answer.project(", ".join(selected))))
    columns = {}
    for title, kind, column in zip(titles, answer.types, frame, strict=True):
        _check_values(title, column)
        columns[title] = _in_our_type(column, kind, zone)
    return pl.DataFrame(columns)


def _as_taken(column: str, kind: DuckDBPyType) -> str:
    """The SQL that gives an answer's column one of our types. Lists and structs become JSON, and the rest text."""
    if kind.id in _TAKEN_AS_THEY_ARE:
        return column
    if kind.id in _INTEGERS:
        return f"CAST({column} AS DECIMAL({_MAX_DIGITS}, 0))"
    if kind.id in _NESTED:
        return f"CAST(to_json({column}) AS VARCHAR)"
    return f"CAST({column} AS {_TAKEN_AS.get(kind.id, 'VARCHAR')})"


def _in_our_type(column: pl.Series, kind: DuckDBPyType, zone: str) -> pl.Series:
    dtype = column.dtype
    if kind.id in _INTEGERS:
        integers = column.to_physical().cast(pl.Int64, strict=False)
        return integers if integers.null_count() == column.null_count() else column
    if isinstance(dtype, pl.Decimal):
        return column.cast(pl.Decimal(_MAX_DIGITS, dtype.scale))
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return column.dt.convert_time_zone(zone)
    return column


def _check_values(title: str, column: pl.Series) -> None:
    """Raise for a value that DuckDB has and destinations do not."""
    remedy = "Leave them out with WHERE."
    if column.dtype == pl.Float64 and not column.is_finite().all():
        raise RowsiftError(f"{quoted(title)} is infinite or undefined in some rows", remedy)
    if column.dtype in (pl.Date, pl.Datetime):
        days = column.to_physical() if column.dtype == pl.Date else column.to_physical() // 86_400_000_000
        first_day, last_day = pl.Series([date.min, date.max]).to_physical()
        if not days.is_between(first_day, last_day).all():
            raise RowsiftError(f"{quoted(title)} has dates outside the years 1 to 9999", remedy)
