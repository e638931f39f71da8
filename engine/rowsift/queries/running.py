"""Answering a query. DuckDB is imported only once there is one, as that takes longer than many whole runs."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from threading import Event

import polars as pl
from msgspec import Struct

from rowsift.queries.zones import zones_of


class Background(Struct, frozen=True):
    """What a query must know that its tables do not say."""

    with_offsets: Collection[str] = ()
    """The columns held in UTC that were written with other offsets."""
    excluded: Sequence[str] = ()
    """The columns that the profile leaves out."""
    today: date | None = None
    """The day that `current_date` gives, if not today."""


def check_query(sql: str) -> None:
    """Raise unless this is one SELECT with no mistake in its syntax. Its names are checked when it runs."""
    from rowsift.queries.query import require_one_select

    require_one_select(sql)


def run_query(
    sql: str,
    tables: Mapping[str, pl.DataFrame | pl.LazyFrame],
    stop: Event | None = None,
    background: Background | None = None,
) -> pl.DataFrame:
    """The answer to one SELECT over the tables, by name. Only the columns that it needs are collected.

    Setting `stop` raises CancelledError.
    """
    from rowsift.queries.query import Query

    check_query(sql)
    if background is None:
        background = Background()
    today = date.today() if background.today is None else background.today
    query = Query(sql, {name: table.lazy() for name, table in tables.items()}, background.excluded, today)
    zones = zones_of(query.frames.values(), background.with_offsets)
    first_zone, *other_zones = zones.to_try
    answer = query.answer(first_zone, zones.of_answer, stop)
    for zone in other_zones:
        if not answer.equals(query.answer(zone, zones.of_answer, stop)):
            raise zones.disagreement()
    return answer
