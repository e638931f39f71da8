"""A DuckDB connection that can reach nothing but the frames that it is lent, and the errors that it raises."""

import json
import re
from datetime import date

import duckdb
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.queries.tokens import tokens_of
from rowsift.wording import printable

_SETTINGS = (
    "enable_external_access = false",
    "disabled_filesystems = 'LocalFileSystem'",
    "python_enable_replacements = false",
    "autoinstall_known_extensions = false",
    "autoload_known_extensions = false",
    "enable_progress_bar = false",
    "errors_as_json = true",
    # Dividing by zero is an error, where it would give infinity.
    "ieee_floating_point_ops = false",
    "lock_configuration = true",
)
_LONGEST_MESSAGE = 300
_REMEDIES = {
    "Permission": "A query sees only its tables. To query another file, name it with --with NAME=PATH.",
    "Out of Range": "For a number that is too large, CAST one side AS DECIMAL(38, 6), BIGINT or DOUBLE.",
    "Out of Memory": "Ask for fewer rows or columns.",
    "Conversion": "Correct the value, or use TRY_CAST to get null there.",
    "Parser": "Check the SQL there, and put names that are keywords or have spaces in double quotes.",
}


def connect(zone: str, today: date) -> duckdb.DuckDBPyConnection:
    """A new, empty database, in which a zoned time has the day and hour of that zone."""
    # With more threads, the order of rows and of float sums changes from run to run.
    connection = duckdb.connect(config={"threads": 1, "temp_directory": ""})
    connection.execute("SET TimeZone = ?", [zone])
    for setting in _SETTINGS:
        connection.execute(f"SET {setting}")
    for function in ("current_date", "today"):
        connection.execute(f"CREATE MACRO {function}() AS DATE '{today}'")
    return connection


class Failure(Struct, frozen=True):
    """What DuckDB says went wrong."""

    kind: str
    """Such as Parser, Binder or Conversion."""
    message: str
    position: int | None
    """The byte of the query at which it went wrong, if DuckDB says."""

    @property
    def missing_table(self) -> str | None:
        found = re.match(r"Table with name (.*) does not exist", self.message)
        return found[1].strip('"') if found else None

    @property
    def is_missing_column(self) -> bool:
        return self.message.startswith(("Referenced column", "Referenced table"))

    def position_of_name(self, sql: str) -> int | None:
        """Where the name is that DuckDB could not bind, if that is the failure."""
        if self.kind != "Binder":
            return None
        if self.position is not None:
            return self.position
        # It gives no position for the first name in `sum(unit_price) AS unit_price`, or for one in USING.
        named = re.match(r'Column "(.*?)"', self.message)
        if named is None:
            return None
        return next((token.start for token in tokens_of(sql) if token.name == named[1]), None)

    def as_error(self, sql: str) -> RowsiftError:
        """The error to show. It names the place in the query, unless `sql` is empty."""
        first_line, _, hints = self.message.strip().partition("\n")
        cause = printable(first_line.partition(". You might")[0][:_LONGEST_MESSAGE]).rstrip("!")
        remedy = _REMEDIES.get(self.kind, "Check the query and the types of its columns.")
        if cause.startswith("Division by zero"):
            cause = "division by zero"
            remedy = "Write nullif(divisor, 0) to get null there."
        elif hints.startswith("Did you mean"):
            remedy = printable(hints.partition("\n")[0])
        return RowsiftError(f"The query failed{self._place_in(sql)}: {cause}", remedy)

    def _place_in(self, sql: str) -> str:
        """Such as " at line 2, character 3", or "" if the place is not known."""
        if self.position is None or not sql:
            return ""
        lines = sql.encode()[: self.position].decode(errors="ignore").split("\n")
        line = f" line {len(lines)}," if "\n" in sql else ""
        return f" at{line} character {len(lines[-1]) + 1}"


def failure_of(error: duckdb.Error, prefix: str = "") -> Failure:
    """Read DuckDB's error, for a statement that was the `prefix` and then the query."""
    kind, _, text = str(error).partition(" Error: ")
    try:
        details = json.loads(text)
    except ValueError:
        return Failure(kind, text if text else kind, None)
    position = int(details.get("position", -1)) - len(prefix.encode())
    return Failure(kind, details["exception_message"], position if position >= 0 else None)
