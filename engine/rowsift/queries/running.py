"""Answering a query."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from threading import Event, Thread

import polars as pl

from rowsift.errors import CancelledError
from rowsift.expressions.tokens import Token
from rowsift.names import sql_name
from rowsift.queries.guard import checked_tokens, is_named

_WATCH_SECONDS = 0.05


@dataclass(frozen=True)
class Background:
    """What the frames do not say of their columns."""

    with_offsets: Collection[str] = ()
    """Those held in UTC that were written with other offsets."""
    excluded: Sequence[str] = ()


def run_query(
    sql: str, tables: Mapping[str, pl.LazyFrame], stop: Event | None = None, background: Background | None = None
) -> pl.DataFrame:
    """One SELECT over the tables. Only those that it names are collected. Setting `stop` cancels it."""
    tokens = checked_tokens(sql, tables)
    frames = {name: table.collect() for name, table in tables.items() if is_named(name, tokens)}
    return _answer(sql, tokens, frames, stop, background or Background())


@contextmanager
def _interrupted_on(stop: Event, interrupt: Callable[[], None]) -> Iterator[None]:
    """An interrupt that falls between two statements is lost, so it is repeated until the work ends."""
    done = Event()

    def watch() -> None:
        while not done.wait(_WATCH_SECONDS):
            if stop.is_set():
                interrupt()

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        if stop.is_set():
            raise CancelledError


def _answer(
    sql: str, tokens: Sequence[Token], tables: Mapping[str, pl.DataFrame], stop: Event | None, background: Background
) -> pl.DataFrame:
    # Importing DuckDB takes longer than most runs that ask no question.
    import duckdb

    from rowsift.queries import binding, frames, plans
    from rowsift.queries.clocks import Clocks
    from rowsift.queries.engine import Engine, failure, too_complex
    from rowsift.queries.rewriting import made_exact
    from rowsift.queries.zones import Zones, shared_zone

    bare, tables = [name for name in tables if not tables[name].width], {n: f for n, f in tables.items() if f.width}
    columns = [column for frame in tables.values() for column in frame.iter_columns()]
    names = binding.engine_names(column.name for column in columns)
    try:
        engine = Engine(shared_zone(columns))
        with engine.connection as connection, _interrupted_on(stop, connection.interrupt) if stop else nullcontext():
            query = engine.parse(sql, tokens)
            binding.check_sources(query, tables, bare)
            binding.bind_columns(query, names, engine, background.excluded)
            readers = {sql_name(name): frames.load(engine, name, frame, names) for name, frame in tables.items()}
            # The engine can show a plan only over tables of its own, so empty ones stand in until it is settled.
            for table, reader in readers.items():
                connection.execute(f"CREATE TABLE {table} AS {reader} LIMIT 0")
            query = made_exact(query, engine, Clocks(engine, Zones(query, columns, names, background.with_offsets)))
            plans.refuse_lossy_casts(engine.plan(query))
            for table, reader in readers.items():
                connection.execute(f"DROP TABLE {table}; CREATE TEMPORARY VIEW {table} AS {reader}")
            return frames.answer(engine, engine.text(query), names)
    except (duckdb.Error, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise failure(str(error)) from error
    except RecursionError:
        raise too_complex() from None
