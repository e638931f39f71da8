"""SQLite's tables: defining a new one, and understanding one that exists."""

import re
import zlib
from collections import Counter
from collections.abc import Collection
from itertools import count

import polars as pl
from msgspec import Struct

from rowsift.batches import Field, OutputSchema
from rowsift.sinks.numbers import exceeds_double
from rowsift.sinks.sqlite_drivers import Driver
from rowsift.sinks.tables import ExistingTable, Reference, bounds, identifier, literal

_INDEX_PREFIX = "rowsift_unique_"
_TYPES: dict[type[pl.DataType], str] = {
    pl.Int64: "INTEGER",
    pl.Boolean: "INTEGER",
    pl.Float64: "REAL",
    pl.Decimal: "REAL",
}
# SQLite's rules for a declared type, in its order. Anything else is NUMERIC.
_AFFINITIES = {"INT": "INTEGER", "CHAR|CLOB|TEXT": "TEXT", "BLOB|^$": "BLOB", "REAL|FLOA|DOUB": "REAL"}
_MORE_THAN_TYPES = r"(?i)\b(NULL|PRIMARY|UNIQUE|CHECK|DEFAULT|REFERENCES|COLLATE|AS|STRICT|VIRTUAL)\b"
_READ_AS_NUMBER = r"^\s*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\s*$"
_PLAIN_FRACTION = r"^-?(0|[1-9][0-9]*)\.[0-9]*[1-9]$"
_FOREIGN_KEYS = "sqlite_master AS child, pragma_foreign_key_list(child.name) AS link WHERE child.type = 'table'"


class SqliteColumn(Struct, frozen=True):
    name: str
    affinity: str
    needs_value: bool
    has_default: bool
    is_row_id: bool
    """SQLite puts a number of its own in place of a NULL."""

    def would_change(self, field: Field, text: pl.Series) -> pl.Series | None:
        """Where the column's affinity would make another value of the one given. None if it never would."""
        if self.affinity in ("TEXT", "BLOB"):
            return None
        if field.dtype == pl.String:
            return text.str.contains(_READ_AS_NUMBER) & ~self._survives_as_number(text)
        becomes_double = field.dtype.is_decimal() or (field.dtype == pl.Int64 and self.affinity == "REAL")
        return exceeds_double(text) if becomes_double else None

    def _survives_as_number(self, text: pl.Series) -> pl.Series:
        """Where text that is stored as a number is spelled the same when it is read back."""
        if self.affinity == "REAL":
            return text.cast(pl.Float64, strict=False).cast(pl.String).eq_missing(text)
        is_plain_integer = text.cast(pl.Int64, strict=False).cast(pl.String).eq_missing(text)
        return is_plain_integer | (text.str.contains(_PLAIN_FRACTION) & ~exceeds_double(text))


class Orphan(Struct, frozen=True):
    """A row that refers to one that is not there."""

    table: str
    row_id: int | None
    foreign_key: int


def describe(driver: Driver, table: str) -> ExistingTable[SqliteColumn] | None:
    """The table or view of that name, if there is one."""
    parts = driver.run(f"SELECT type, name, sql FROM sqlite_master WHERE tbl_name = {_any_case(table)}")
    if not parts:
        return None
    sql = next(sql for kind, _, sql in parts if kind in ("table", "view"))
    has_additions = any(kind != "table" and not name.startswith(_INDEX_PREFIX) for kind, name, _ in parts)
    is_strict = bool(re.search(r"(?i)\bSTRICT\b[^)]*$", sql))
    return ExistingTable(
        _columns(driver, table, is_strict),
        is_ours=not has_additions and _has_our_checksum(sql),
        is_bare=not has_additions and not re.search(_MORE_THAN_TYPES, sql),
    )


def _columns(driver: Driver, table: str, is_strict: bool) -> tuple[SqliteColumn, ...]:
    # A primary key that needs no index is the row id.
    key_is_row_id = not driver.run(f"SELECT 1 FROM pragma_index_list({literal(table)}) WHERE origin = 'pk'")
    described = driver.run(
        f'SELECT name, upper(type), "notnull", dflt_value NOTNULL, pk FROM pragma_table_info({literal(table)})'
    )
    columns = []
    for name, declared, is_not_null, has_default, is_in_key in described:
        is_row_id = bool(is_in_key) and key_is_row_id
        affinity = "BLOB" if is_strict and declared == "ANY" else _affinity(declared)
        needs_value = bool(is_not_null) and not has_default and not is_row_id
        columns.append(SqliteColumn(name, affinity, needs_value, bool(has_default), is_row_id))
    return tuple(columns)


def _affinity(declared: str) -> str:
    for pattern, affinity in _AFFINITIES.items():
        if re.search(pattern, declared):
            return affinity
    return "NUMERIC"


def _has_our_checksum(sql: str) -> bool:
    signed = re.search(r"(?s)\( /\* rowsift (?P<checksum>\d+) \*/(?P<body>.*)\)$", sql)
    return signed is not None and int(signed["checksum"]) == zlib.crc32(signed["body"].encode())


def has_other_tables(driver: Driver, table: str) -> bool:
    users_tables = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND substr(name, 1, 7) != 'sqlite_'"
    return bool(driver.run(f"{users_tables} AND name != {_any_case(table)}"))


def has_deferred_references(driver: Driver) -> bool:
    return bool(driver.run("SELECT 1 FROM sqlite_master WHERE sql LIKE '%DEFERRED%'"))


def references_to(driver: Driver, table: str) -> list[Reference]:
    """The other tables' foreign keys to this one, a column at a time."""
    name = _any_case(table)
    # A foreign key that names no columns means the primary key.
    primary_key = f"(SELECT name FROM pragma_table_info({literal(table)}) WHERE pk = link.seq + 1)"
    links = driver.run(
        f"""SELECT child.name, coalesce(link."to", {primary_key}, 'rowid'), link.on_update FROM {_FOREIGN_KEYS} """
        f'AND link."table" = {name} AND child.name != {name}'
    )
    # Nothing changes on a delete, as foreign keys are not enforced during a replace.
    return [
        Reference(identifier(child), (column,), False, is_lost_on_update=on_update in ("SET NULL", "SET DEFAULT"))
        for child, column, on_update in links
    ]


def orphans(driver: Driver, table: str) -> Counter[Orphan]:
    """The broken references to or from the table. Its own rows are only counted, as a replace gives them new ids."""
    name = _any_case(table)
    related = driver.run(
        f"SELECT DISTINCT child.name, child.name = {name} FROM {_FOREIGN_KEYS} "
        f'AND (child.name = {name} OR link."table" = {name})'
    )
    found: Counter[Orphan] = Counter()
    for child, is_loaded in related:
        for row_id, foreign_key in driver.run(f"SELECT rowid, fkid FROM pragma_foreign_key_check({literal(child)})"):
            found[Orphan(child, None if is_loaded else row_id, foreign_key)] += 1
    return found


def key_collations(driver: Driver, table: str) -> dict[str, str]:
    """By column, the collations such as NOCASE under which the table's keys take different texts for one."""
    return dict(
        driver.run(
            f"SELECT part.name, part.coll FROM pragma_index_list({literal(table)}) AS key, "
            """pragma_index_xinfo(key.name) AS part WHERE key."unique" AND part.coll != 'BINARY' AND part.cid >= 0"""
        )
    )


def _any_case(name: str) -> str:
    """SQL with which to compare a table's name as SQLite does."""
    return f"{literal(name)} COLLATE NOCASE"


def create_table(driver: Driver, table: str, output_schema: OutputSchema, long_decimals: Collection[int] = ()) -> None:
    """Create the table. The decimals at those positions get no type, so that SQLite leaves long values as text."""
    definitions = [
        _definition(driver, field, is_untyped=position in long_decimals)
        for position, field in enumerate(output_schema.fields)
    ]
    body = "\n  " + ",\n  ".join(definitions) + "\n"
    # The checksum tells a later run whether anyone has altered the table.
    driver.run(f"CREATE TABLE {identifier(table)} ( /* rowsift {zlib.crc32(body.encode())} */{body})")


def create_keys(driver: Driver, table: str, output_schema: OutputSchema) -> None:
    taken = {name for (name,) in driver.run("SELECT name FROM sqlite_master")}
    names = (f"{_INDEX_PREFIX}{number}" for number in count())
    free_names = (name for name in names if name not in taken)
    for key in output_schema.keys:
        driver.run(f"CREATE UNIQUE INDEX {next(free_names)} ON {identifier(table)} ({', '.join(map(identifier, key))})")


def _definition(driver: Driver, field: Field, is_untyped: bool) -> str:
    words = [identifier(field.name)]
    if not is_untyped:
        words.append(_TYPES.get(field.dtype.base_type(), "TEXT"))
    if field.required:
        words.append("NOT NULL")
    for sign, bound in bounds(field).items():
        words.append(f"CHECK ({_comparison(driver, field, sign, bound, is_untyped)})")
    return " ".join(words)


def _comparison(driver: Driver, field: Field, sign: str, bound: str, is_untyped: bool) -> str:
    name = identifier(field.name)
    if field.dtype in (pl.Int64, pl.Boolean):
        return f"{name} {sign} {bound}"
    if field.dtype.is_numeric():
        # To SQLite, any text is greater than any number.
        number = f"CAST({name} AS REAL)" if is_untyped else name
        return f"{number} {sign} {_lenient_bound(driver, sign, bound)}"
    if isinstance(field.dtype, pl.Datetime) and field.dtype.time_zone:
        return f"julianday({name}) {sign} julianday({literal(bound)})"
    return f"{name} {sign} {literal(bound)}"


def _lenient_bound(driver: Driver, sign: str, bound: str) -> str:
    """The bound, moved out a little if SQLite reads it as the next double, and so would refuse the bound itself."""
    exact = float(bound)
    [(as_read,)] = driver.run(f"SELECT CAST({bound} AS REAL)")
    admits_itself = as_read <= exact if sign == ">=" else as_read >= exact
    if admits_itself:
        return bound
    return repr(exact + 4 * (exact - as_read))
