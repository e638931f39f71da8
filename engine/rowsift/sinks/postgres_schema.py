"""PostgreSQL's tables: defining a new one, and understanding one that exists."""

import zlib
from collections.abc import Callable
from typing import Any

import polars as pl

from rowsift.batches import Field, Layout
from rowsift.sinks.postgres_types import PostgresColumn, own_type
from rowsift.sinks.tables import ExistingTable, bounds, identifier, literal

Run = Callable[[str], list[tuple[Any, ...]]]

# Each column that can be written to, with a domain followed down to its base type.
_COLUMNS = """
WITH RECURSIVE typed AS (
    SELECT attnum, attname, atttypid AS type, atttypmod AS size,
           attnotnull AND NOT atthasdef AND attidentity = '' AS needs_value
    FROM pg_attribute WHERE attrelid = {oid} AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
  UNION ALL
    SELECT attnum, attname, typbasetype, typtypmod, needs_value AND typdefault IS NULL
    FROM typed JOIN pg_type ON oid = type WHERE typtype = 'd'
)
SELECT attname::text, CASE typtype WHEN 'e' THEN 'enum' ELSE format_type(type, size) END, needs_value
FROM typed JOIN pg_type ON oid = type WHERE typtype <> 'd' ORDER BY attnum
"""

# Everything but columns that dropping the table would lose or break: constraints, indexes, defaults, sequences,
# triggers, views, policies, publications, partitions, grants, settings, comments and another's ownership.
_ATTACHMENTS = """
SELECT pg_describe_object(classid, objid, objsubid) FROM pg_depend
WHERE refclassid = 'pg_class'::regclass AND refobjid = {oid} AND deptype <> 'i'
UNION ALL SELECT 'parent' FROM pg_inherits WHERE inhrelid = {oid}
UNION ALL SELECT concat(attnum, attnotnull, attacl, col_description(attrelid, attnum)) FROM pg_attribute
WHERE attrelid = {oid} AND attnum > 0
  AND (attnotnull OR attacl IS NOT NULL OR col_description(attrelid, attnum) IS NOT NULL)
UNION ALL SELECT concat(relkind, relacl, reloptions, relrowsecurity, relpersistence, pg_get_userbyid(relowner))
FROM pg_class WHERE oid = {oid} AND (
    relkind <> 'r' OR relacl IS NOT NULL OR reloptions IS NOT NULL OR relrowsecurity OR relpersistence <> 'p'
    OR pg_get_userbyid(relowner) <> current_user
)
UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = {oid}
"""


def describe(run: Run, table: str) -> ExistingTable[PostgresColumn] | None:
    """`table` is SQL, here and below."""
    [(oid, comment)] = run(f"SELECT id, obj_description(id, 'pg_class') FROM CAST({_oid_sql(table)} AS oid) AS id")
    if oid is None:
        return None
    columns, attachments = _contents(run, oid)
    return ExistingTable(
        columns, is_ours=comment == _signature(columns, attachments), is_bare=not attachments and comment is None
    )


def create_table(run: Run, table: str, layout: Layout) -> None:
    in_keys = {name for key in layout.keys for name in key}
    run(f"CREATE TABLE {table} ({', '.join(_definition(field, field.name in in_keys) for field in layout.fields)})")


def constrain(run: Run, table: str, layout: Layout) -> None:
    """Done after the load, when it is one scan and one sort for each key."""
    constraints = [f"UNIQUE ({', '.join(map(identifier, key))})" for key in layout.keys]
    constraints += [
        f"CHECK ({identifier(field.name)} {sign} {_bound_sql(field, bound)})"
        for field in layout.fields
        for sign, bound in bounds(field)
    ]
    if constraints:
        run(f"ALTER TABLE {table} " + ", ".join(f"ADD {constraint}" for constraint in constraints))
    [(oid,)] = run(f"SELECT {_oid_sql(table)}")
    run(f"COMMENT ON TABLE {table} IS {literal(_signature(*_contents(run, oid)))}")


def cascades_to(run: Run, table: str) -> list[str]:
    """The other tables that deleting this one's rows would change."""
    found = run(
        f"SELECT DISTINCT conrelid::regclass::text FROM pg_constraint WHERE confrelid = {_oid_sql(table)} "
        "AND conrelid <> confrelid AND confdeltype IN ('c', 'n', 'd')"
    )
    return [name for (name,) in found]


def advance_sequence(run: Run, table: str, column: str) -> None:
    """Moves a serial column's counter past the values loaded, so that the next row to use it does not collide."""
    for (sequence,) in run(
        f"SELECT name FROM pg_get_serial_sequence({literal(table)}, {literal(column)}) AS name "
        "WHERE has_sequence_privilege(name, 'UPDATE') AND has_sequence_privilege(name, 'SELECT')"
    ):
        highest = f"(SELECT max({identifier(column)})::bigint FROM {table})"
        run(f"SELECT setval({literal(sequence)}, {highest}) FROM {sequence} WHERE last_value <= {highest}")


def _oid_sql(table: str) -> str:
    return f"to_regclass({literal(table)})::oid"


def _contents(run: Run, oid: int) -> tuple[tuple[PostgresColumn, ...], list[str]]:
    columns = tuple(PostgresColumn(*row) for row in run(_COLUMNS.format(oid=oid)))
    return columns, sorted(text for (text,) in run(_ATTACHMENTS.format(oid=oid)))


def _signature(columns: tuple[PostgresColumn, ...], attachments: list[str]) -> str:
    """Tells a later run whether anyone has altered the table."""
    parts = [f"{column.name} {column.declared}" for column in columns] + attachments
    return f"Created by rowsift ({zlib.crc32(' '.join(parts).encode())})"


def _definition(field: Field, is_in_key: bool) -> str:
    kind = own_type(field)
    if field.is_json and not is_in_key:  # json has no equality, and jsonb would reorder keys.
        kind = "json"
    elif isinstance(field.dtype, pl.Decimal) and field.fixed_scale:
        kind = f"numeric({field.dtype.precision or 38}, {field.dtype.scale})"
    return f"{identifier(field.name)} {kind}{' NOT NULL' if field.required else ''}"


def _bound_sql(field: Field, bound: str) -> str:
    if field.dtype == pl.Int64:
        return bound
    return literal(bound) + (' COLLATE "C"' if field.dtype == pl.String else "")
