"""Makes a query take the day and hour of a zoned value from that value's own zone, as row expressions do."""

import re

from rowsift.errors import RowsiftError
from rowsift.expressions.casts import TYPE_NAMES
from rowsift.expressions.functions import FUNCTIONS
from rowsift.expressions.functions.dates import SKIPPED_OR_REPEATED
from rowsift.expressions.offsets import no_zone
from rowsift.expressions.value import Kind
from rowsift.queries.engine import Engine, Node, text_literal, walk
from rowsift.queries.marks import Operand
from rowsift.queries.plans import ZONED
from rowsift.queries.trees import arguments_of, called, cast_type, with_arguments, written_text
from rowsift.queries.zones import UTC, Zone, Zones
from rowsift.wording import quoted

_MOVES = ("+", "-")
_AS_TEXT = {"||", "concat", "concat_ws", "string_agg"}
_OF_THE_CLOCK = {name for name, one in FUNCTIONS.items() if {"date", "moment"} & {*one.parameters}}
_OF_THE_CLOCK = _OF_THE_CLOCK - {"epoch", "timezone"} | {"date_diff", "dayname", "monthname", "last_day", *_MOVES}
_UNITS = {"clock": "hour|min|sec", "days": "day|week", "months": "mon|quarter|year|decade|centur|millenn"}


def placed(zone: str) -> str:
    """SQL for the instant of the clock time _0 in the zone. Of its two readings near a change, just one must hold."""
    before, after = (f"(timezone({zone}, _0 {a} to_hours(24)) {b} to_hours(24))" for a, b in ("-+", "+-"))
    is_unsure = f"{before} <> {after} AND (timezone({zone}, {before}) = _0) = (timezone({zone}, {after}) = _0)"
    refusal = f"error(CAST(_0 AS VARCHAR) || ': {SKIPPED_OR_REPEATED}')"
    return f"CASE WHEN {is_unsure} THEN {refusal} ELSE timezone({zone}, _0) END"


class Clocks:
    def __init__(self, engine: Engine, zones: Zones) -> None:
        self._fill, self._zones, self._own = engine.fill, zones, Zone(engine.zone)

    def parts_to_check(self, node: Node) -> list[Node]:
        """Its operands, if it may read a clock that is not simply UTC's. Other queries need not learn their types."""
        parts = _read_by(node)
        zones = {zone for part in parts for zone in self._zones.of(part)}
        return parts if zones and zones | {self._own} != {UTC} else []

    def rewritten(self, node: Node, operands: list[Operand]) -> Node:
        """All of the node is rewritten already, but for the parts that became these operands."""
        parts = list(zip(_read_by(node), operands, strict=True))
        zones = [self._zones.of(part) if one.type.name == ZONED else set() for part, one in parts]
        words = _words([part for part, one in parts if one.type.name != ZONED])
        found, name, units = set().union(*zones), called(node), _units(words)
        nodes = [one.node for one in operands]
        if not found or self._needs_no_zone(name, units, found, operands):
            return _given(node, nodes)
        if unsettled := sorted(zone.subject for zone in found if zone.name is None):
            raise no_zone(unsettled[0])
        # Only the engine can spell an offset, or add hours and days at once, and only in its own zone.
        if _shows_zone(node, words) or (name in _MOVES and (not units or "clock" in units)):
            if found != {self._own}:
                raise _several_zones(node)
            return _given(node, nodes)
        if any(len(its) > 1 for its in zones):
            raise _several_zones(node)
        names = [text_literal(str(its.pop().name)) if its else "" for its in zones]
        clocks = [self._fill(f"timezone({z}, _0)", one) if z else one for z, one in zip(names, nodes, strict=True)]
        local = _given(node, clocks)
        if name == "date_trunc" and units == {"clock"}:
            # Stepping back from the instant keeps an hour that the clocks repeat apart from its twin.
            return self._fill("_0 - (_1 - _2)", nodes[-1], clocks[-1], local)
        return self._fill(placed(max(names)), local) if name in (*_MOVES, "date_trunc") else local

    def _needs_no_zone(self, name: str, units: set[str], zones: set[Zone], operands: list[Operand]) -> bool:
        if name == "-" and all(one.type.name == ZONED for one in operands):
            return True
        if name in (*_MOVES, "date_diff") and units == {"clock"}:
            return True
        # Under a fixed offset, as in UTC, every day has 24 hours.
        is_fixed = all(zone == UTC or zone.name is None for zone in (*zones, self._own))
        return name in _MOVES and is_fixed and bool(units) and "months" not in units


def _read_by(node: Node) -> list[Node]:
    if node["class"] == "CAST":
        return [] if cast_type(node) == "TIMESTAMPTZ" else [node["child"]]
    arguments = arguments_of(node) if called(node) in _OF_THE_CLOCK | _AS_TEXT else []
    return [] if called(node) == "date_part" and _words(arguments[:1]) == "epoch" else arguments


def _given(node: Node, parts: list[Node]) -> Node:
    return node | {"child": parts[0]} if node["class"] == "CAST" else with_arguments(node, *parts)


def _words(parts: list[Node]) -> str:
    """The unit, format or interval among the arguments. The parser spells INTERVAL 1 DAY as to_days(1)."""
    words = (written_text(node) or (called(node) if called(node).startswith("to_") else "") for node in walk(parts))
    return " ".join(filter(None, words)).lower()


def _units(words: str) -> set[str]:
    return {kind for kind, pattern in _UNITS.items() if re.search(pattern, words)}


def _shows_zone(node: Node, words: str) -> bool:
    if node["class"] == "CAST":
        return TYPE_NAMES.get(cast_type(node).lower()) not in (Kind.DATE, Kind.TIME, Kind.DATETIME)
    return called(node) in _AS_TEXT or "%z" in words


def _several_zones(node: Node) -> RowsiftError:
    cause = f"The query has datetimes of several time zones, and {quoted(called(node) or 'CAST')} needs one"
    return RowsiftError(cause, "Say which zone is meant with timezone('Europe/Paris', …).")
