"""PostgreSQL's tables: defining a new one, and understanding one that exists.

Every `table` here is a name as SQL, such as `"public"."orders"`.
"""

import zlib
from collections.abc import Callable
from typing import Any

import polars as pl
from msgspec import Struct

from rowsift.batches import Field, OutputSchema
from rowsift.sinks.postgres_types import PostgresColumn, own_type
from rowsift.sinks.tables import ExistingTable, Reference, bounds, identifier, literal

Run = Callable[[str], list[tuple[Any, ...]]]

# Each column that can be written to, with a domain followed down to its base type. A view has its table's
# defaults, if any.
_COLUMNS = """
WITH RECURSIVE typed AS (
    SELECT attnum, attname, atttypid AS type, atttypmod AS size, attcollation, attnotnull,
           atthasdef OR attidentity <> '' OR (SELECT relkind = 'v' FROM pg_class WHERE oid = attrelid) AS has_default
    FROM pg_attribute WHERE attrelid = {oid} AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
  UNION ALL
    SELECT attnum, attname, typbasetype, typtypmod, attcollation, attnotnull, has_default OR typdefault IS NOT NULL
    FROM typed JOIN pg_type ON oid = type WHERE typtype = 'd'
)
SELECT attname::text, CASE typtype WHEN 'e' THEN 'enum' ELSE format_type(type, size) END,
       attnotnull AND NOT has_default, has_default,
       EXISTS (SELECT FROM pg_collation WHERE pg_collation.oid = attcollation AND NOT collisdeterministic)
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

# The foreign keys from other tables to the table or to any of its partitions.
_REFERENCES = """
WITH family AS (SELECT {oid} AS member UNION SELECT relid FROM pg_partition_tree({oid}))
SELECT conrelid::regclass::text,
       ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY(confkey)),
       confdeltype IN ('c', 'n', 'd'), confupdtype IN ('n', 'd')
FROM pg_constraint WHERE confrelid IN (TABLE family) AND conrelid NOT IN (TABLE family) ORDER BY 1
"""

_TRAITS = """
SELECT relkind = 'v', relkind = 'p', row_security_active(oid),
       relkind = 'p' OR row_security_active(oid) OR relhastriggers OR relhasrules
FROM pg_class WHERE oid = {oid}
"""


class Traits(Struct, frozen=True):
    """What decides how rows get into and out of a table."""

    is_view: bool
    is_partitioned: bool
    has_row_security: bool
    """Row-level security applies to this user."""
    may_keep_deleted_rows: bool
    """A policy, trigger or rule of its own or of a partition may quietly stop a DELETE."""


def find_schema(run: Run, name: str) -> str:
    """The name as it is, unless there is only a schema of that name in lower case."""
    for spelling in (name, name.lower()):
        if run(f"SELECT 1 FROM pg_namespace WHERE nspname = {literal(spelling)}"):
            return spelling
    return name


def default_schema(run: Run) -> str:
    """Where a new table goes if no schema is named."""
    [(name,)] = run("SELECT coalesce(current_schema()::text, 'public')")
    return str(name)


def schema_of(run: Run, table: str) -> str | None:
    """The schema in which the table is found, or None if it does not exist."""
    found = run(
        "SELECT nspname::text FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
        f"WHERE pg_class.oid = {_oid_sql(table)}"
    )
    return found[0][0] if found else None


def traits_of(run: Run, table: str) -> Traits:
    [traits] = run(_TRAITS.format(oid=_oid_sql(table)))
    return Traits(*traits)


def describe(run: Run, table: str) -> ExistingTable[PostgresColumn] | None:
    """The table or view, if it exists."""
    [(oid, comment)] = run(f"SELECT id, obj_description(id, 'pg_class') FROM CAST({_oid_sql(table)} AS oid) AS id")
    if oid is None:
        return None
    columns, attachments = _contents(run, oid)
    is_ours = comment == _signature(columns, attachments)
    is_bare = not attachments and comment is None
    return ExistingTable(columns, is_ours, is_bare)


def create_table(run: Run, table: str, output_schema: OutputSchema) -> None:
    in_keys = {name for key in output_schema.keys for name in key}
    definitions = [_definition(field, field.name in in_keys) for field in output_schema.fields]
    run(f"CREATE TABLE {table} ({', '.join(definitions)})")


def constrain(run: Run, table: str, output_schema: OutputSchema) -> None:
    """Add the keys and bounds, and sign the table. After the load, that is one scan and one sort for each key."""
    constraints = [f"UNIQUE ({', '.join(map(identifier, key))})" for key in output_schema.keys]
    constraints += [
        f"CHECK ({identifier(field.name)} {sign} {_bound_sql(field, bound)})"
        for field in output_schema.fields
        for sign, bound in bounds(field).items()
    ]
    if constraints:
        run(f"ALTER TABLE {table} " + ", ".join(f"ADD {constraint}" for constraint in constraints))
    [(oid,)] = run(f"SELECT {_oid_sql(table)}")
    run(f"COMMENT ON TABLE {table} IS {literal(_signature(*_contents(run, oid)))}")


def references_to(run: Run, table: str) -> list[Reference]:
    return [
        Reference(child, tuple(columns), changes_on_delete, is_lost_on_update)
        for child, columns, changes_on_delete, is_lost_on_update in run(_REFERENCES.format(oid=_oid_sql(table)))
    ]


def advance_sequence(run: Run, table: str, column: str) -> None:
    """Move a serial column's counter past the values loaded, so that the next row to use it does not collide."""
    for (sequence,) in run(
        f"SELECT name FROM pg_get_serial_sequence({literal(table)}, {literal(column)}) AS name "
        "WHERE has_sequence_privilege(name, 'UPDATE') AND has_sequence_privilege(name, 'SELECT')"
    ):
        highest = f"(SELECT max({identifier(column)})::bigint FROM {table})"
        run(f"SELECT setval({literal(sequence)}, {highest}) FROM {sequence} WHERE last_value <= {highest}")


def _oid_sql(table: str) -> str:
    return f"to_regclass({literal(table)})::oid"


def _contents(run: Run, oid: int) -> tuple[tuple[PostgresColumn, ...], list[str]]:
    """The table's columns, and a description of everything else that is attached to it."""
    columns = tuple(PostgresColumn(*row) for row in run(_COLUMNS.format(oid=oid)))
    return columns, sorted(text for (text,) in run(_ATTACHMENTS.format(oid=oid)))


def _signature(columns: tuple[PostgresColumn, ...], attachments: list[str]) -> str:
    """The comment that tells a later run whether anyone has altered the table."""
    parts = [f"{column.name} {column.declared}" for column in columns] + attachments
    return f"Created by rowsift ({zlib.crc32(' '.join(parts).encode())})"


def _definition(field: Field, is_in_key: bool) -> str:
    kind = own_type(field)
    if field.is_json and not is_in_key:  # json has no equality, and jsonb would reorder keys.
        kind = "json"
    elif isinstance(field.dtype, pl.Decimal) and field.fixed_scale:
        kind = f"numeric({field.dtype.precision}, {field.dtype.scale})"
    definition = f"{identifier(field.name)} {kind}"
    return f"{definition} NOT NULL" if field.required else definition


def _bound_sql(field: Field, bound: str) -> str:
    if field.dtype == pl.Int64:
        return bound
    if field.dtype == pl.String:
        return f'{literal(bound)} COLLATE "C"'
    return literal(bound)
