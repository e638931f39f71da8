"""Two ways to reach a SQLite file, behind one small interface."""

import sys
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from rowsift.sinks.tables import RefusedError
from rowsift.wording import printable

# Drivers differ in their exception classes, but both pass on SQLite's own words.
_REMEDIES = {
    "database is locked": "Close the other program that is using it, or let it finish, and run again.",
    "database or disk is full": "Free some space, or write to another disk.",
    "disk I/O error": "Check that the disk has space and is working.",
    "attempt to write a readonly database": "Check the permissions of the file and its folder.",
    "unable to open database file": "Check the permissions of the file and its folder.",
    "file is not a database": "Choose another path.",
    "database disk image is malformed": "Restore it from a backup, or choose another path.",
}


class UnusableError(Exception):
    """The trouble is with the file, not with a statement or a row. The arguments are the cause and the remedy."""


class Driver(Protocol):
    def run(self, sql: str) -> list[tuple[Any, ...]]: ...

    def run_for_each(self, sql: str, frame: pl.DataFrame) -> int:
        """Run the statement with each row as its parameters, and return how many table rows it changed."""

    def close(self) -> None: ...


def connect(path: Path, *, is_private: bool) -> Driver:
    """Open the file. A private file is one that nobody else knows of."""
    uri = f"{path.absolute().as_uri()}?mode=rw"
    if is_private:
        return ArrowDriver(f"{uri}&nolock=1")
    # ADBC is much faster but has its own copy of SQLite, and two copies in one process cannot see each other's
    # locks. That could corrupt a file which the calling program has open through Python's sqlite3.
    return StandardDriver(uri) if "sqlite3" in sys.modules else ArrowDriver(uri)


class ArrowDriver:
    """SQLite by way of ADBC, which takes whole columns."""

    def __init__(self, uri: str) -> None:
        import adbc_driver_manager
        import adbc_driver_sqlite

        self._adbc = adbc_driver_manager
        try:
            self._database = adbc_driver_sqlite.connect(uri)
            self._connection = self._adbc.AdbcConnection(self._database)
        except self._adbc.Error as error:
            raise _classified(error) from error

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        try:
            with self._adbc.AdbcStatement(self._connection) as statement:
                statement.set_sql_query(sql)
                if sql.startswith("SELECT"):
                    return pl.DataFrame(statement.execute_query()[0]).rows()
                statement.execute_update()
                return []
        except self._adbc.Error as error:
            raise _classified(error) from error

    def run_for_each(self, sql: str, frame: pl.DataFrame) -> int:
        try:
            with self._adbc.AdbcStatement(self._connection) as statement:
                statement.set_sql_query(sql)
                statement.bind_stream(frame.__arrow_c_stream__())
                return int(statement.execute_update())
        except self._adbc.Error as error:
            raise _classified(error) from error

    def close(self) -> None:
        self._connection.close()
        self._database.close()


class StandardDriver:
    """SQLite by way of Python's own module."""

    def __init__(self, uri: str) -> None:
        import sqlite3

        self._error = sqlite3.Error
        try:
            self._connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
        except self._error as error:
            raise _classified(error) from error

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        try:
            return self._connection.execute(sql).fetchall()
        except self._error as error:
            raise _classified(error) from error

    def run_for_each(self, sql: str, frame: pl.DataFrame) -> int:
        try:
            return self._connection.executemany(sql, frame.iter_rows()).rowcount
        except self._error as error:
            raise _classified(error) from error

    def close(self) -> None:
        self._connection.close()


def _classified(error: Exception) -> Exception:
    """A driver's error as an UnusableError or a RefusedError."""
    message = str(error).partition("\n")[0].split("query: ", 1)[-1]
    for cause, remedy in _REMEDIES.items():
        if cause in message:
            return UnusableError(cause, remedy)
    return RefusedError(printable(message))
