"""One query in DuckDB: checking it, running it and explaining its failure."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from threading import Event, Thread

import duckdb
import polars as pl

from rowsift.errors import CancelledError, RowsiftError
from rowsift.queries.columns import columns_used
from rowsift.queries.database import Failure, connect, failure_of
from rowsift.queries.frames import as_frame, lend, names_in_duckdb
from rowsift.queries.names import respelled, unknown_column
from rowsift.queries.rounding import refuse_quoted_fractions, roomy_scale, unrounded
from rowsift.queries.tokens import tokens_of
from rowsift.wording import listed, quoted

_WATCH_SECONDS = 0.05
_ANSWER = '"query answer"'
# Finishing the query first keeps its errors out of the Arrow stream, where Polars would panic on them.
_STORE_ANSWER = f"CREATE TABLE {_ANSWER} AS "


def require_one_select(sql: str) -> None:
    """Raise unless DuckDB parses the text as one query."""
    try:
        sql.encode()
    except UnicodeError:
        raise RowsiftError("The query has bytes that are not UTF-8", "Type it again, or save it as UTF-8.") from None
    with connect("UTC", date.today()) as connection:
        try:
            statements = connection.extract_statements(sql)
        except duckdb.Error as error:
            raise failure_of(error).as_error(sql) from None
    # A PIVOT is MULTI, as it first finds its columns. Any other such statement cannot follow _STORE_ANSWER.
    if len(statements) != 1 or statements[0].type.name not in ("SELECT", "MULTI"):
        raise RowsiftError("A query must be one SELECT", "It may also start with WITH, FROM or PIVOT.")


class Query:
    """A query, with the columns that it needs of each table that it names."""

    def __init__(self, sql: str, tables: Mapping[str, pl.LazyFrame], excluded: Sequence[str], today: date) -> None:
        self.sql = sql
        self._excluded = excluded
        self._today = today
        self.frames: dict[str, pl.DataFrame] = {}
        self._columns = {name: table.collect_schema().names() for name, table in tables.items()}
        for name, table in tables.items():
            self._collect(name, table)
        tokens = tokens_of(sql)
        refuse_quoted_fractions(tokens, self.frames.values())
        self._roomy_scale = roomy_scale(tokens, self.frames.values())

    def answer(self, zone: str, shown_in: str, stop: Event | None) -> pl.DataFrame:
        """The answer with clocks read in `zone`, and zoned times in the zone `shown_in`."""
        answer = self._answer_at(None, zone, shown_in, stop)
        if self._roomy_scale is None:
            return answer
        try:
            return unrounded(answer, self._answer_at(self._roomy_scale, zone, shown_in, stop))
        except RowsiftError:
            # Its numbers leave no room for spare places.
            return answer

    def _answer_at(self, scale: int | None, zone: str, shown_in: str, stop: Event | None) -> pl.DataFrame:
        with connect(zone, self._today) as connection, _interrupting_on(stop, connection.interrupt):
            try:
                for name, frame in self.frames.items():
                    lend(connection, name, frame, scale)
                self._store_answer(connection)
                return as_frame(connection.sql(f"FROM {_ANSWER}"), shown_in)
            except duckdb.Error as error:
                raise failure_of(error).as_error("") from error
            except RuntimeError as error:
                if error.args == ("Query interrupted",):  # All that DuckDB leaves of a Ctrl-C.
                    raise KeyboardInterrupt from None
                raise

    def _collect(self, name: str, table: pl.LazyFrame) -> None:
        columns = self._columns[name]
        used = columns_used(self.sql, name, columns)
        if used:
            positions = [position for position, column in enumerate(columns) if column in used]
            self.frames[name] = table.select(pl.nth(positions)).collect()

    def _store_answer(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Run the query, again after each name that had to be respelled."""
        names = {name: known for frame in self.frames.values() for name, known in names_in_duckdb(frame).items()}
        sql = self.sql
        while True:
            try:
                connection.execute(_STORE_ANSWER + sql)
            except duckdb.Error as error:
                failure = failure_of(error, _STORE_ANSWER)
            else:
                return
            position = failure.position_of_name(sql)
            better = None if position is None else respelled(sql, position, names)
            if better is None:
                raise self._explained(failure, sql)
            sql = better

    def _explained(self, failure: Failure, sql: str) -> RowsiftError:
        table = failure.missing_table
        if table is not None:
            if table.lower() in (name.lower() for name, columns in self._columns.items() if not columns):
                why = "the sources have no records, or every column is excluded"
                return RowsiftError(f"The table {quoted(table)} has no columns: {why}", "Check that they are complete.")
            return RowsiftError(f"There is no table {quoted(table)}", f"A query sees {listed(list(self._columns))}.")
        if failure.is_missing_column and failure.position is not None:
            known = [column for columns in self._columns.values() for column in columns]
            error = unknown_column(sql, failure.position, known, self._excluded)
            if error:
                return error
        # After a respelling, a position is no longer one in the user's text.
        return failure.as_error(sql if sql == self.sql else "")


@contextmanager
def _interrupting_on(stop: Event | None, interrupt: Callable[[], None]) -> Iterator[None]:
    """Interrupt the body once `stop` is set. An interrupt between two statements is lost, so it is repeated."""
    if stop is None:
        yield
        return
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
