"""A profile laid over the sources' headers: which column is read from where, and in what order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from typing import Any

from rowsift.errors import RowsiftError
from rowsift.expressions import Expression, parse_expression
from rowsift.names import distinct_names, loosely, snake_case
from rowsift.pipeline.headers import Drift, Header, match_headers, stand_ins
from rowsift.pipeline.lookups import lookup_values
from rowsift.profile import Check, Column, Key, Profile
from rowsift.profile.parsing import located
from rowsift.rules import CHECKING, RULES, TIDYING, Rule
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.wording import listed, nearest, quoted

PROVENANCE = ("_source", "_format", "_line")


def _in_force(rules: Iterable[tuple[Rule, Any]]) -> tuple[tuple[Rule, Any], ...]:
    return tuple((rule, value) for rule, value in rules if value is not None and value is not False)


@dataclass(frozen=True)
class ColumnPlan:
    """A column, and where its values come from: a header, a part of another column, or an expression."""

    column: Column
    headers: tuple[str | None, ...] = ()
    """Its header in each source."""
    split: tuple[Column, int] | None = None
    stand_ins: tuple[tuple[str, ...], ...] = ()
    """In each source, the other keys that give its value where its header has none."""
    expression: Expression | None = None
    listed: tuple[str, ...] = ()
    """The values in its lookup file."""
    decider: str | None = None
    trimmed: bool = True
    kept: bool = True
    compared: bool = False
    is_named: bool = True
    """The profile lists it."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_read(self) -> bool:
        """Whether a source holds its cells, so that they can be edited."""
        return self.split is None and any(header is not None for header in self.headers)

    def spellings_in(self, source: int) -> tuple[str | None, ...]:
        """Its header in that source, and the keys that stand in for it."""
        return (self.headers[source], *(self.stand_ins[source] if self.stand_ins else ())) if self.headers else ()

    @cached_property
    def tidying(self) -> tuple[tuple[Rule, Any], ...]:
        """The rules in force that change its text, each with its value."""
        return _in_force((rule, self.trimmed if rule.key == "trim" else self.column.get(rule.key)) for rule in TIDYING)

    @cached_property
    def checking(self) -> tuple[tuple[Rule, Any], ...]:
        has_no_type = self.column.is_off("type")
        rules = (rule for rule in CHECKING if rule.fails and not (rule.types and has_no_type))
        return _in_force((rule, self.column.get(rule.key)) for rule in rules)

    @property
    def can_affect_rows(self) -> bool:
        """Whether a row's fate or another column's value may depend on it."""
        column = self.column
        # Numbers and dates are evidence for how the other columns are read.
        if self.compared or column.type in (*NUMBER_TYPES, *DATE_TYPES):
            return True
        in_force = (key for key in column.settings if column.get(key) is not None and column.get(key) is not False)
        failable = (key for key in in_force if RULES[key].can_fail and (key, column.type) != ("type", "text"))
        return any(column.effect(key, has_value=False) in ("reject", "drop") for key in failable)


@dataclass(frozen=True, eq=False)
class Plan:
    profile: Profile
    headers: tuple[Header, ...]
    columns: tuple[ColumnPlan, ...]
    """In output order, the excluded ones included."""
    levels: tuple[tuple[ColumnPlan, ...], ...]
    """The same columns in the order of evaluation. None needs one of a later level."""
    checks: tuple[tuple[Check, Expression], ...]
    keys: tuple[Key, ...]
    as_read: tuple[tuple[str, tuple[str | None, ...]], ...]
    """The sources' own columns: a name, and the header in each source."""
    drift: Drift

    @cached_property
    def positions(self) -> dict[str, int]:
        return {bound.name: position for position, bound in enumerate(self.columns)}

    @cached_property
    def titles(self) -> dict[str, str]:
        """The output name of each column that is kept."""
        names = [bound.name for bound in self.columns if bound.kept]
        titles = distinct_names(map(snake_case, names)) if self.profile.names == "snake_case" else names
        return dict(zip(names, titles, strict=True))

    def column(self, name: str) -> ColumnPlan:
        return self.bound(name)

    def bound(self, name: str) -> ColumnPlan:
        return self.columns[self.positions[name]]

    def following(self, name: str) -> set[str]:
        """The columns whose values change with a cell of this one, itself among them."""
        names = {one.name for one in self.levels[0] if one.headers == self.bound(name).headers}
        for level in self.levels[1:]:
            names |= {one.name for one in level if one.expression and names.intersection(one.expression.columns)}
        return names


def make_plan(profile: Profile, headers: Sequence[Header]) -> Plan:
    """Raises for rules that make no sense. Columns that are missing or new are only noted, in `drift`."""
    with located(str(profile.path or "The profile")):
        matched = match_headers(profile, headers)
        columns = _in_output_order(profile, matched.named, matched.extra, headers)
        names = [bound.name for bound in columns]
        visible = [*names, *(name for name in PROVENANCE if name not in names)]
        checks = tuple((check, _condition(check, visible)) for check in profile.checks if check.on_fail != "off")
        columns = [_completed(bound, profile, names, visible) for bound in columns]
        keys = _keys(profile, names)
        expressions = [*(bound.expression for bound in columns), *(expression for _, expression in checks)]
        used = {name for one in (*expressions, *keys) if one for name in one.columns}
        used |= {bound.decider for bound in columns if bound.decider}
        columns = [_knowing_its_use(bound, bound.name in used) for bound in columns]
        return Plan(
            profile, tuple(headers), tuple(columns), _levels(columns), checks, keys, matched.as_read, matched.drift
        )


def _in_output_order(
    profile: Profile,
    named: dict[str, tuple[str | None, ...]],
    extra: dict[str, tuple[str | None, ...]],
    headers: Sequence[Header],
) -> list[ColumnPlan]:
    """The profile's order if it names every column that is kept, else the source's."""
    keep_extra = profile.extra_columns != "drop"
    # Each column looks through these, and JSON can have thousands of other keys.
    spellings = {loosely(one) for column in profile.columns for one in column.spellings}
    free = [
        [name for where in extra.values() if (name := where[at]) and loosely(name) in spellings]
        for at in range(len(headers))
    ]
    ours = [
        ColumnPlan(
            column,
            named.get(column.name, ()),
            stand_ins=tuple(map(partial(stand_ins, column), headers, free)),
            kept=not column.get("exclude") and (column.name in named or not column.is_off("derive")),
        )
        for column in profile.columns
        if column.name in named or "derive" in column.settings
    ]
    columns = ours + [ColumnPlan(Column(name), where, kept=keep_extra, is_named=False) for name, where in extra.items()]
    if extra and keep_extra:
        places = [{name: position for position, name in enumerate(header.names)} for header in headers]

        def place(bound: ColumnPlan) -> tuple[int, int]:
            found = ((source, places[source][name]) for source, name in enumerate(bound.headers) if name is not None)
            return next(found, (len(headers), 0))

        columns.sort(key=place)
    with_parts = [one for bound in columns for one in (bound, *_parts(bound, profile))]
    for name, distinct in zip(names := [bound.name for bound in with_parts], distinct_names(names), strict=True):
        if name != distinct:
            raise RowsiftError(
                f"two columns would be called {quoted(name)}",
                "Give the computed one another name, or rename the source's own with from.",
            )
    return with_parts


def _parts(whole: ColumnPlan, profile: Profile) -> list[ColumnPlan]:
    parts = map(profile.column, whole.column.get("split_into", ()))
    if whole.column.get("split_into") and not whole.headers:
        raise RowsiftError(
            f"columns.{whole.name}: a derived column cannot be split", "Derive the parts with split_part."
        )
    return [
        ColumnPlan(part, whole.headers, (whole.column, number), whole.stand_ins, kept=not part.get("exclude"))
        for number, part in enumerate(parts)
    ]


def _completed(bound: ColumnPlan, profile: Profile, names: list[str], visible: list[str]) -> ColumnPlan:
    column = bound.column
    trimmed = profile.trim and not column.is_off("trim") if column.get("trim") is None else column.get("trim")
    if not column.settings:
        return bound if trimmed else replace(bound, trimmed=False)
    with located(f"columns.{column.name}"):
        _check_types(column)
        derive, decider, lookup = column.get("derive"), column.get("decided_by"), column.get("lookup")
        return replace(
            bound,
            trimmed=trimmed and (derive is None or "trim" in column.settings),
            expression=None if derive is None else parse_expression(derive, visible),
            decider=decider and _resolved(decider, names),
            listed=lookup_values(profile, column) if lookup else (),
        )


def _check_types(column: Column) -> None:
    """Raise for a rule that does not go with the column's type."""
    has_computed_type = "derive" in column.settings and "type" not in column.settings
    for key in column.settings:
        rule = RULES[key]
        is_exempt = column.is_off(key) or column.is_off("type") or (has_computed_type and rule.can_fail)
        if rule.types and column.type not in rule.types and not is_exempt:
            raise RowsiftError(f"{key} does not apply to {column.type}", f"Set type to one of {listed(rule.types)}.")


def _knowing_its_use(bound: ColumnPlan, used: bool) -> ColumnPlan:
    has_bounds = any(bound.column.get(key) is not None for key in ("min", "max", "allowed", "lookup"))
    if used or (has_bounds and bound.column.type == "datetime"):
        return replace(bound, compared=True)
    # Nothing will look at a column that is dropped and has no rules.
    return bound if bound.kept or bound.column.settings else replace(bound, trimmed=False)


def _resolved(name: str, names: list[str]) -> str:
    found = [name] if name in names else [other for other in names if loosely(other) == loosely(name)]
    if len(found) != 1:
        raise RowsiftError(f"there is no column {quoted(name)}", f"Did you mean {quoted(nearest(name, names) or '')}?")
    return found[0]


def _condition(check: Check, visible: list[str]) -> Expression:
    with located(f"check {quoted(check.expr)}"):
        return parse_expression(check.expr, visible)


def _keys(profile: Profile, names: list[str]) -> tuple[Key, ...]:
    single = [Key((one.name,), on_fail=one.effect("unique")) for one in profile.columns if one.get("unique")]
    with located("keys"):
        declared = [key for key in (*single, *profile.keys) if key.on_fail != "off"]
        return tuple(
            dict.fromkeys(
                replace(key, columns=tuple(_resolved(name, names) for name in key.columns)) for key in declared
            )
        )


def _levels(columns: list[ColumnPlan]) -> tuple[tuple[ColumnPlan, ...], ...]:
    derived = {bound.name: bound for bound in columns if bound.expression}
    for bound in columns:
        if bound.decider in derived:
            raise RowsiftError(f"columns.{bound.name}: decided_by names a derived column", "Use a check instead.")
    needs = {name: derived.keys() & bound.expression.columns for name, bound in derived.items() if bound.expression}
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise RowsiftError(
            f"{quoted(error.args[1][0])} is derived from itself", "Give the derived column a name of its own."
        ) from None
    return (tuple(bound for bound in columns if not bound.expression), *((derived[name],) for name in order))
