"""The zone that each datetime of a query belongs to. The engine knows only instants, and one zone for them all."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import polars as pl

from rowsift.expressions.casts import TYPE_NAMES
from rowsift.expressions.offsets import shows_offset
from rowsift.expressions.value import Kind
from rowsift.queries.engine import Node, walk
from rowsift.queries.trees import arguments_of, called, cast_type, written_text

# What gives a zoned value back when it is given one.
_KEEPING = {
    *("+", "-", "date_trunc", "ifnull", "greatest", "least", "min", "max", "avg", "median", "mode", "any_value"),
    *("first", "last", "lag", "lead", "first_value", "last_value", "nth_value", "quantile_cont", "if", "iif"),
}
_KEEPING_THE_FIRST = {"nullif", "arg_min", "arg_max", "quantile_disc"}


class Zone(NamedTuple):
    name: str | None
    """None for values that have offsets and no zone."""
    subject: str = ""
    """Where those come from."""


UTC = Zone("UTC")


def shared_zone(columns: Collection[pl.Series]) -> str:
    """The engine's zone, in which a result shows its zoned values."""
    zones = {zone for column in columns if (zone := _zone_of(column))}
    return zones.pop() if len(zones) == 1 else "UTC"


def _zone_of(column: pl.Series) -> str | None:
    return column.dtype.time_zone if isinstance(column.dtype, pl.Datetime) else None


class Zones:
    """Goes by names and ignores their scopes, so it may find too many zones for an expression but not too few."""

    def __init__(
        self, query: Node, columns: Collection[pl.Series], names: Mapping[str, str], with_offsets: Collection[str]
    ) -> None:
        self._columns = columns
        self._named: defaultdict[str, set[Zone]] = defaultdict(set)
        for column in columns:
            if zone := _zone_of(column):
                found = Zone(None, column.name) if column.name in with_offsets else Zone(zone)
                self._named[names[column.name].lower()].add(found)
        namings, known = list(_namings(query)), -1
        while known < (known := sum(map(len, self._named.values()))):
            for name, node in namings:
                zones = self.of(node) if node else self._all()
                self._named[name.lower()] |= zones

    def of(self, node: Node) -> set[Zone]:
        """Empty if it is not a zoned datetime."""
        if node["class"] == "COLUMN_REF":
            return self._named[node["column_names"][-1].lower()] | self._named["*"]
        if node["class"] in ("STAR", "POSITIONAL_REFERENCE"):
            return self._all()
        if node["class"] == "CAST":
            is_zoned = TYPE_NAMES.get(cast_type(node).lower()) is Kind.ZONED
            return self.of(node["child"]) or {self._of_text(node["child"])} if is_zoned else set()
        if called(node) == "timezone" and len(arguments_of(node)) == 2:
            zone, moment = arguments_of(node)
            name = written_text(zone)
            return set() if self.of(moment) else {Zone(name) if name else Zone(None, "timezone(…)")}
        parts = _results(node)
        # Beside a column, a written-out datetime is in that column's zone.
        parts = [part for part in parts if written_text(part.get("child") or part) is None] or parts
        return set().union(*map(self.of, parts))

    def _all(self) -> set[Zone]:
        return set().union(*self._named.values())

    def _of_text(self, node: Node) -> Zone:
        # A written-out piece may be the offset alone.
        pieces = [f":00{text}" for part in walk(node) if (text := written_text(part))]
        has_offsets = shows_offset(pl.Series(pieces, dtype=pl.String))
        has_offsets |= written_text(node) is None and self._any_text_shows_offset
        return Zone(None, "CAST(… AS TIMESTAMPTZ)") if has_offsets else UTC

    @cached_property
    def _any_text_shows_offset(self) -> bool:
        return any(shows_offset(column) for column in self._columns if column.dtype == pl.String)


def _results(node: Node) -> list[Node]:
    """The parts that an expression can take its zone from."""
    if node["class"] == "CASE":
        return [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]
    if node["type"] == "OPERATOR_COALESCE":
        return list(node["children"])
    if node.get("subquery_type") == "SCALAR":
        return [item for items in _select_lists(node["subquery"]["node"]) for item in items]
    if called(node) in _KEEPING_THE_FIRST:
        return arguments_of(node)[:1]
    return arguments_of(node) if called(node) in _KEEPING else []


def _select_lists(query: Node) -> list[list[Node]]:
    if "select_list" in query:
        return [query["select_list"]]
    sides = query.get("children") or [query[side] for side in ("left", "right") if side in query]
    return [items for side in sides for items in _select_lists(side)]


def _namings(query: Node) -> Iterator[tuple[str, Node | None]]:
    """Each name that the query gives, with the expression that it names, or None if that could be any."""
    for node in walk(query):
        yield from ((item["alias"], item) for item in node.get("select_list", []))
        yield from (("", item) for row in node.get("values", []) for item in row)
        yield from ((one["key"], one["value"]) for one in node.get("replace_list", []))
        renamed = [one["value"] for one in node.get("rename_list", [])]
        yield from ((name, None) for name in (*renamed, *node.get("aliases", []), *node.get("column_name_alias", [])))
        if "select_list" not in node and str(node.get("type")).endswith("_NODE") and (lists := _select_lists(node)):
            yield from _joined_by_position(lists)


def _joined_by_position(lists: list[list[Node]]) -> Iterator[tuple[str, Node | None]]:
    """The columns of a UNION have the names of its first SELECT. The name * stands for every name."""
    has_star = any(item["class"] == "STAR" for items in lists for item in items)
    for index, first in enumerate(lists[0]):
        name = first["alias"] or first.get("column_names", ["*"])[-1]
        yield from ((name, None if has_star else items[index]) for items in lists if has_star or index < len(items))
