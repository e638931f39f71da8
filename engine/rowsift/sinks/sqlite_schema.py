"""SQLite's tables: defining a new one, and understanding one that exists."""

import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from rowsift.batches import Field, Layout
from rowsift.sinks.numbers import exceeds_double
from rowsift.sinks.sqlite_drivers import Driver
from rowsift.sinks.tables import ExistingTable, bounds, identifier, literal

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


@dataclass(frozen=True)
class SqliteColumn:
    name: str
    affinity: str
    needs_value: bool
    is_row_id: bool
    """SQLite puts a number of its own in place of a NULL."""

    def would_change(self, field: Field, text: pl.Series) -> pl.Series | None:
        """Where the column's affinity would make another value of the one given."""
        if self.affinity in ("TEXT", "BLOB") or not (field.dtype.is_numeric() or field.dtype == pl.String):
            return None
        if field.dtype == pl.Float64 or (field.dtype == pl.Int64 and self.affinity != "REAL"):
            return None
        if field.dtype.is_numeric():
            return exceeds_double(text)
        stored = text.cast(pl.Float64 if self.affinity == "REAL" else pl.Int64, strict=False).cast(pl.String)
        comes_back = stored.eq_missing(text)
        if self.affinity != "REAL":
            comes_back |= text.str.contains(r"^-?(0|[1-9][0-9]*)\.[0-9]*[1-9]$") & ~exceeds_double(text)
        return text.str.contains(_READ_AS_NUMBER) & ~comes_back


def describe(driver: Driver, table: str) -> ExistingTable[SqliteColumn] | None:
    name = literal(table)
    parts = driver.run(f"SELECT type, name, sql FROM sqlite_master WHERE tbl_name = {name} COLLATE NOCASE")
    if not parts:
        return None
    kind, _, sql = next(part for part in parts if part[0] in ("table", "view"))
    is_plain = kind == "table" and all(
        part_kind == "table" or part_name.startswith(_INDEX_PREFIX) for part_kind, part_name, _ in parts
    )
    is_strict = bool(re.search(r"(?i)\bSTRICT\b[^)]*$", sql))
    # A primary key that needs no index is the row id.
    has_row_id = not driver.run(f"SELECT 1 FROM pragma_index_list({name}) WHERE origin = 'pk'")
    columns = tuple(
        SqliteColumn(
            column,
            "BLOB" if is_strict and declared == "ANY" else _affinity(declared),
            needs_value=bool(needs_value) and not (in_key and has_row_id),
            is_row_id=bool(in_key and has_row_id),
        )
        for column, declared, needs_value, in_key in driver.run(
            f'SELECT name, upper(type), "notnull" AND dflt_value IS NULL, pk FROM pragma_table_info({name})'
        )
    )
    signed = re.search(r"(?s)\( /\* rowsift (\d+) \*/(.*)\)$", sql)
    return ExistingTable(
        columns,
        is_ours=is_plain and signed is not None and int(signed[1]) == zlib.crc32(signed[2].encode()),
        is_bare=is_plain and not re.search(_MORE_THAN_TYPES, sql),
    )


def create_table(driver: Driver, table: str, layout: Layout, mixed: Collection[int] = ()) -> None:
    """The decimals at the `mixed` positions get no type, so that SQLite leaves their long values as text."""
    definitions = [_definition(driver, field, position in mixed) for position, field in enumerate(layout.fields)]
    body = "\n  " + ",\n  ".join(definitions) + "\n"
    # The checksum tells a later run whether anyone has altered the table.
    driver.run(f"CREATE TABLE {identifier(table)} ( /* rowsift {zlib.crc32(body.encode())} */{body})")


def create_keys(driver: Driver, table: str, layout: Layout) -> None:
    taken = {name for (name,) in driver.run("SELECT name FROM sqlite_master")}
    free = (
        name for number in range(len(taken) + len(layout.keys)) if (name := f"{_INDEX_PREFIX}{number}") not in taken
    )
    for key, name in zip(layout.keys, free, strict=False):
        driver.run(f"CREATE UNIQUE INDEX {name} ON {identifier(table)} ({', '.join(map(identifier, key))})")


def key_collations(driver: Driver, table: str) -> dict[str, str]:
    """By column, the collations such as NOCASE under which the table's keys take different texts for one."""
    return dict(
        driver.run(
            f"SELECT part.name, part.coll FROM pragma_index_list({literal(table)}) AS key, "
            """pragma_index_xinfo(key.name) AS part WHERE key."unique" AND part.coll != 'BINARY' AND part.cid >= 0"""
        )
    )


def _affinity(declared: str) -> str:
    return next((affinity for pattern, affinity in _AFFINITIES.items() if re.search(pattern, declared)), "NUMERIC")


def _definition(driver: Driver, field: Field, is_mixed: bool) -> str:
    name = identifier(field.name)
    words = [name] if is_mixed else [name, _TYPES.get(field.dtype.base_type(), "TEXT")]
    if field.required:
        words.append("NOT NULL")
    for sign, bound in bounds(field):
        if field.dtype == pl.Int64:
            check = f"{name} {sign} {bound}"
        elif field.dtype.is_numeric():
            # To SQLite, any text is greater than any number.
            check = f"{f'CAST({name} AS REAL)' if is_mixed else name} {sign} {_lenient_bound(driver, sign, bound)}"
        elif isinstance(field.dtype, pl.Datetime) and field.dtype.time_zone:
            check = f"julianday({name}) {sign} julianday({literal(bound)})"
        else:
            check = f"{name} {sign} {bound if field.dtype == pl.Boolean else literal(bound)}"
        words.append(f"CHECK ({check})")
    return " ".join(words)


def _lenient_bound(driver: Driver, sign: str, bound: str) -> str:
    """SQLite can read a literal as the double next to the right one, and would then refuse the bound itself."""
    exact = float(bound)
    [(read,)] = driver.run(f"SELECT CAST({bound} AS REAL)")
    if read <= exact if sign == ">=" else read >= exact:
        return bound
    return repr(exact + 4 * (exact - read))
