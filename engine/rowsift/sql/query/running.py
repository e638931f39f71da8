"""Answering a query."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from threading import Event, Thread

import polars as pl

from rowsift.errors import CancelledError
from rowsift.sql.query.guard import checked_tokens, is_named
from rowsift.sql.tokens import Token

_WATCH_SECONDS = 0.05


def run_query(sql: str, tables: Mapping[str, pl.LazyFrame], stop: Event | None = None) -> pl.DataFrame:
    """One SELECT over the tables. Only those that it names are collected. Setting `stop` cancels it."""
    tokens = checked_tokens(sql, tables)
    frames = {name: table.collect() for name, table in tables.items() if is_named(name, tokens)}
    return _answer(sql, tokens, {name: frame for name, frame in frames.items() if frame.width}, stop)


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


def _answer(sql: str, tokens: Sequence[Token], tables: Mapping[str, pl.DataFrame], stop: Event | None) -> pl.DataFrame:
    # Importing DuckDB takes longer than most runs that ask no question.
    import duckdb

    from rowsift.sql.query import binding, frames, plans
    from rowsift.sql.query.engine import Engine, failure, identifier, too_complex
    from rowsift.sql.query.rewriting import made_exact

    names = binding.engine_names(name for frame in tables.values() for name in frame.columns)
    try:
        engine = Engine(_shared_zone(tables))
        with engine.connection as connection, _interrupted_on(stop, connection.interrupt) if stop else nullcontext():
            query = engine.parse(sql, tokens)
            binding.check_sources(query, tables)
            binding.bind_columns(query, names, engine)
            readers = {identifier(name): frames.load(engine, name, frame, names) for name, frame in tables.items()}
            # The engine can show a plan only over tables of its own, so empty ones stand in until it is settled.
            for table, reader in readers.items():
                connection.execute(f"CREATE TABLE {table} AS {reader} LIMIT 0")
            query = made_exact(query, engine)
            plans.refuse_lossy_casts(engine.plan(query))
            for table, reader in readers.items():
                connection.execute(f"DROP TABLE {table}; CREATE TEMPORARY VIEW {table} AS {reader}")
            return frames.answer(engine, engine.text(query), names)
    except (duckdb.Error, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise failure(str(error)) from error
    except RecursionError:
        raise too_complex() from None


def _shared_zone(tables: Mapping[str, pl.DataFrame]) -> str:
    """The engine has one zone for all columns. It decides, for one, on which day an instant falls."""
    dtypes = [dtype for frame in tables.values() for dtype in frame.dtypes]
    zones = sorted({dtype.time_zone for dtype in dtypes if isinstance(dtype, pl.Datetime) and dtype.time_zone})
    return zones[0] if len(zones) == 1 else "UTC"
