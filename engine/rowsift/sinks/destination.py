"""The formats, and what the user says about where rows go."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from rowsift.errors import UsageError
from rowsift.files import Access
from rowsift.wording import printable, quoted

IF_EXISTS = ("fail", "replace", "append", "upsert")


class OutputFormat(Struct, frozen=True):
    """A kind of destination."""

    name: str
    sink: str
    """Its `module:class` in this package, which is imported on first use."""
    extensions: tuple[str, ...] = ()
    is_text: bool = False
    """It holds only the values' spelling, so batches may differ in type."""
    is_database: bool = False


STANDARD_OUTPUT = OutputFormat("stdout", "json:JsonLinesSink", is_text=True)
POSTGRESQL = OutputFormat("postgresql", "postgres:PostgresSink", is_database=True)
FORMATS = (
    OutputFormat("jsonl", "json:JsonLinesSink", (".jsonl", ".ndjson"), is_text=True),
    OutputFormat("json", "json:JsonArraySink", (".json",), is_text=True),
    OutputFormat("csv", "delimited:CsvSink", (".csv",), is_text=True),
    OutputFormat("tsv", "delimited:TsvSink", (".tsv",), is_text=True),
    OutputFormat("parquet", "parquet:ParquetSink", (".parquet",)),
    OutputFormat("xlsx", "xlsx:XlsxSink", (".xlsx",)),
    OutputFormat("sqlite", "sqlite:SqliteSink", (".db", ".sqlite", ".sqlite3"), is_database=True),
    POSTGRESQL,
    STANDARD_OUTPUT,
)
_BY_EXTENSION = {extension: format for format in FORMATS for extension in format.extensions}


@dataclass(frozen=True)
class Destination:
    """Where one table of rows goes."""

    target: str = field(repr=False)
    """A path, `-` or a PostgreSQL URL. It may hold a password: show `shown` instead."""
    table: str = "rows"
    if_exists: str | None = None
    """Unless it is given, a table that exists stops the run and a file is replaced."""
    verbatim: bool = False
    """Leave text that looks like a formula as it is."""
    access: Access | None = None
    """The most that others may do with the file."""

    def __post_init__(self) -> None:
        if self.if_exists is not None and self.if_exists not in IF_EXISTS:
            raise UsageError(f"--if-exists cannot be {quoted(self.if_exists)}", f"Use {', '.join(IF_EXISTS)}.")
        if self.format.is_database and (not self.table or "\0" in self.table):
            raise UsageError(f"A table cannot be named {quoted(self.table)}", "Name it with --table.")

    @property
    def format(self) -> OutputFormat:
        if self.target == "-":
            return STANDARD_OUTPUT
        if self.target.startswith(("postgresql://", "postgres://")):
            return POSTGRESQL
        extension = Path(self.target).suffix.lower()
        if "://" not in self.target and extension in _BY_EXTENSION:
            return _BY_EXTENSION[extension]
        raise UsageError(
            f"Cannot tell what format to write from {quoted(self.shown, 200)}",
            f"End the name in {', '.join(_BY_EXTENSION)}, or give a postgresql:// URL, or - for standard output.",
        )

    @property
    def path(self) -> Path | None:
        """The file, or None for PostgreSQL and standard output."""
        return Path(self.target) if self.format.extensions else None

    @property
    def shown(self) -> str:
        """The target with no password in it."""
        if "://" in self.target:
            return printable(_without_passwords(self.target))
        return printable(re.sub(r"(?is)\b(password\s*=).*", r"\1…", self.target))

    @property
    def described(self) -> str:
        """The destination as a summary names it, such as "table orders in shop.db"."""
        if self.format.is_database:
            return f"table {self.table} in {self.shown}"
        if self.format is STANDARD_OUTPUT:
            return "standard output"
        return self.shown


def _without_passwords(url: str) -> str:
    """The URL without its passwords. It errs towards hiding, since a password may hold an unescaped @, / or ?."""
    scheme, _, rest = url.partition("://")
    rest = _without_secret_parameters(rest)
    rest = re.sub(r"(?s)^([^:/?\[]*):.*@", r"\1@", rest)
    return f"{scheme}://{rest}"


def _without_secret_parameters(address: str) -> str:
    """The address up to its first secret parameter, and those later ones that are surely no part of the secret."""
    for parameter in re.finditer(r"[?&]([^?&=]*)=", address):
        if unquote(parameter[1]).lower().endswith(("password", "secret")):
            harmless = re.findall(r"&(?:host|port|user|dbname|sslmode)=[^&@]*", address[parameter.end() :])
            kept = address[: parameter.start()] + "".join(harmless)
            return kept if "?" in kept else kept.replace("&", "?", 1)
    return address
