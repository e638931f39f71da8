"""Frames into the engine, and its answer back out."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from rowsift.batches import finer_than_microseconds
from rowsift.errors import RowsiftError
from rowsift.expressions.casts import within_calendar
from rowsift.expressions.exact import MAX_DIGITS, QUOTIENT_PLACES
from rowsift.expressions.value import Value
from rowsift.names import distinct_names, sql_name
from rowsift.queries.engine import Engine
from rowsift.queries.plans import INTEGERS
from rowsift.wording import quoted

_PLAIN = ("VARCHAR", "BOOLEAN", "TIME", "TIME_NS", "DOUBLE", "DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE")
_CASTS = {'"NULL"': "VARCHAR", "FLOAT": "DOUBLE"} | dict.fromkeys(INTEGERS, f"DECIMAL({MAX_DIGITS}, 0)")


class _Stream:
    """Shows only the Arrow C stream. Given each other's own objects, both libraries ask for pyarrow."""

    def __init__(self, source: Any) -> None:
        self.source = source

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.source.__arrow_c_stream__(requested_schema)


def load(engine: Engine, table: str, frame: pl.DataFrame, names: Mapping[str, str]) -> str:
    """Lends the frame to the engine without copying it, and returns the SELECT that reads it."""
    numbered = pl.DataFrame([column.alias(f"c{index}") for index, column in enumerate(frame.iter_columns())])
    engine.connection.register(f"{table} frame", _Stream(numbered))
    columns = [
        f"c{index}{'::TIME' if _fits_plain_time(column) else ''} AS {sql_name(names[column.name])}"
        for index, column in enumerate(frame.iter_columns())
    ]
    return f"SELECT {', '.join(columns)} FROM {sql_name(f'{table} frame')}"


def _fits_plain_time(column: pl.Series) -> bool:
    """Times arrive as TIME_NS, which fewer functions take than TIME."""
    return column.dtype == pl.Time and not finer_than_microseconds(column).any()


def answer(engine: Engine, sql: str, names: Mapping[str, str]) -> pl.DataFrame:
    # Finishing the query first keeps its errors out of the stream, where Polars would panic on them.
    engine.connection.execute(f'CREATE TABLE "query result" AS {sql}')
    result = engine.connection.sql('FROM "query result"')
    originals = {spelled: name for name, spelled in names.items()}
    titles = distinct_names(originals.get(name, name) for name in result.columns)
    types = [str(dtype) for dtype in result.types]
    selected = []
    for index, (title, dtype) in enumerate(zip(titles, types, strict=True)):
        if dtype not in _PLAIN and dtype not in _CASTS and not (dtype.startswith("DECIMAL") and dtype.endswith(")")):
            remedy = "Use epoch(…) for its seconds." if dtype == "INTERVAL" else "CAST it AS TEXT."
            raise RowsiftError(f"The result column {quoted(title)} has the type {quoted(dtype)}", remedy)
        selected.append(f"CAST(#{index + 1} AS {_CASTS.get(dtype, dtype)}) AS c{index}")
    frame = pl.DataFrame(_Stream(result.project(", ".join(selected))))
    columns = zip(frame.iter_columns(), titles, types, strict=True)
    return pl.DataFrame({title: _tidied(column.alias(title), dtype) for column, title, dtype in columns})


def _tidied(column: pl.Series, engine_type: str) -> pl.Series:
    dtype = column.dtype
    if engine_type in INTEGERS:
        integers = column.to_physical().cast(pl.Int64, strict=False)
        return integers if integers.null_count() == column.null_count() else column
    if isinstance(dtype, pl.Decimal):
        return column.cast(pl.Decimal(MAX_DIGITS, _places_needed(column, dtype.scale)))
    if dtype == pl.Float64 and not column.is_finite().all():
        raise RowsiftError(f"{quoted(column.name)} is infinite or undefined in some rows", "Leave them out with WHERE.")
    if dtype in (pl.Date, pl.Datetime) and within_calendar(Value.from_column(column)).errors is not None:
        raise RowsiftError(
            f"{quoted(column.name)} holds a date outside the years 1 to 9999", "Leave it out with WHERE."
        )
    return column


def _places_needed(column: pl.Series, scale: int) -> int:
    """Only quotients lose their trailing zeros: 5200.80 stays as it is."""
    if scale < QUOTIENT_PLACES:
        return scale
    digits = column.to_physical()
    return next(p for p in range(scale + 1) if (digits % pl.Series([10 ** (scale - p)], dtype=pl.Int128) == 0).all())
