"""Making a plan: parsing a profile's expressions, resolving its names, and ordering the work."""

from collections.abc import Mapping, Sequence
from datetime import date
from graphlib import CycleError, TopologicalSorter
from itertools import chain

from rowsift.errors import RowsiftError
from rowsift.expressions import Expression, parse_expression
from rowsift.pipeline.headers import (
    Header,
    layout_of,
)
from rowsift.pipeline.lookup_files import listed_values, read_lookup_table
from rowsift.pipeline.plan import ColumnPlan, LookupPlan, Overrides, Plan, resolve_name, visible_names
from rowsift.pipeline.planned_columns import merged_columns, plan_columns
from rowsift.profile import Check, Column, Key, Lookup, Profile
from rowsift.profile.parsing import error_context
from rowsift.rules import RULES
from rowsift.structs import replace
from rowsift.wording import listed, quoted


def make_plan(profile: Profile, headers: Sequence[Header], overrides: Overrides | None = None) -> Plan:
    """Raises for rules that make no sense. Columns that are missing or new are only noted, in `drift`."""
    overrides = overrides or Overrides()
    source_layouts = tuple(layout_of(header, profile.layouts).name if profile.layouts else None for header in headers)
    with error_context(str(profile.path or "The profile")):
        planned = plan_columns(profile, headers, source_layouts)
        planner = _Planner(profile, planned.names, overrides)
        columns_by_layout = planner.completed_columns(planned.by_layout)
        return Plan(
            profile=profile,
            headers=tuple(headers),
            overrides=overrides,
            today=planner.today,
            columns=merged_columns(list(columns_by_layout.values())),
            columns_by_layout=columns_by_layout,
            source_layouts=source_layouts,
            levels=_levels(list(chain.from_iterable(columns_by_layout.values()))),
            lookups=planner.lookups,
            checks=planner.checks,
            keys=planner.keys,
            as_read=planned.as_read,
            drift=planned.drift,
        )


class _Planner:
    """Reads a profile's rules, once it is known which columns there are."""

    def __init__(self, profile: Profile, names: list[str], overrides: Overrides) -> None:
        self._profile = profile
        self._names = names
        self._visible_names = visible_names(names)
        self.today = overrides.today or date.today()
        lookups = [lookup for lookup in profile.lookups if not lookup.off]
        self.lookups = tuple(self._lookup(lookup, overrides.tables.get(lookup.name)) for lookup in lookups)
        self.checks = tuple((check, self._condition(check)) for check in profile.checks if check.on_fail != "off")
        keys = [key for key in (*_keys_of_unique_columns(profile), *profile.keys) if key.on_fail != "off"]
        self.keys = tuple(dict.fromkeys(self._resolved_key(key) for key in keys))

    def completed_columns(
        self, by_layout: Mapping[str | None, list[ColumnPlan]]
    ) -> dict[str | None, tuple[ColumnPlan, ...]]:
        """Return the columns with their expressions parsed, and knowing whether other rules use them."""
        parsed = {layout: [self._parsed(column) for column in columns] for layout, columns in by_layout.items()}
        every_variant = list(chain.from_iterable(parsed.values()))
        compared = self._names_compared_by_rules() | _names_compared_by_columns(every_variant)
        read_by_others = {name for column in every_variant for name in column.columns_used}
        return {
            layout: tuple(_knowing_its_use(column, compared, read_by_others) for column in columns)
            for layout, columns in parsed.items()
        }

    def _lookup(self, lookup: Lookup, replacement: str | None) -> LookupPlan:
        with error_context(f"lookups.{lookup.name}"):
            our_columns = tuple(resolve_name(name, self._names) for name in lookup.on)
            return LookupPlan(lookup, our_columns, read_lookup_table(self._profile, lookup, replacement))

    def _condition(self, check: Check) -> Expression:
        with error_context(f"check {quoted(check.expr)}"):
            return parse_expression(check.expr, self._visible_names, self.today)

    def _resolved_key(self, key: Key) -> Key:
        with error_context("keys"):
            if key.fill and (key.keep == "none" or key.on_fail == "warn"):
                raise RowsiftError("fill needs one row to stay", 'Set keep to "first" or "last", and do not only warn.')
            columns = tuple(resolve_name(name, self._names) for name in key.columns)
            return replace(key, columns=columns, order_by=self._resolved_if_set(key.order_by))

    def _parsed(self, plan: ColumnPlan) -> ColumnPlan:
        column = plan.column
        brought_by = next((lookup for lookup in self.lookups if column.name in lookup.lookup.bring), None)
        is_trimmed = self._is_trimmed(column)
        if not column.settings and not brought_by and is_trimmed:
            return plan
        with error_context(f"columns.{column.name}"):
            _check_rules_fit_type(column)
            # Resolving raises if there is no such column.
            self._resolved_if_set(column.get("running_total_of"))
            return replace(
                plan,
                # A lookup's table is trimmed as it is read.
                trimmed=is_trimmed and not brought_by,
                brought_by=brought_by,
                expression=self._parsed_if_set(column.get("derive")),
                transform=self._parsed_if_set(column.get("transform")),
                decider=self._resolved_if_set(column.get("decided_by")),
                lookup_values=listed_values(self._profile, column) if column.get("lookup") else None,
            )

    def _is_trimmed(self, column: Column) -> bool:
        if "trim" in column.settings:
            return bool(column.get("trim"))
        return self._profile.trim and not column.is_off("trim") and column.get("derive") is None

    def _parsed_if_set(self, text: str | None) -> Expression | None:
        return None if text is None else parse_expression(text, self._visible_names, self.today)

    def _resolved_if_set(self, name: str | None) -> str | None:
        return resolve_name(name, self._names) if name else None

    def _names_compared_by_rules(self) -> set[str]:
        """Return the columns with whose values a row check, a key or a lookup computes."""
        names: set[str] = set()
        for _, expression in self.checks:
            names.update(expression.columns)
        for key in self.keys:
            names.update(key.columns)
            if key.order_by:
                names.add(key.order_by)
        for lookup in self.lookups:
            names.update(lookup.our_columns)
        return names


def _check_rules_fit_type(column: Column) -> None:
    if column.is_off("type"):
        return
    has_computed_type = "derive" in column.settings and "type" not in column.settings
    for key in column.settings:
        rule = RULES[key]
        is_exempt = column.is_off(key) or (has_computed_type and rule.can_fail)
        if rule.types and column.type not in rule.types and not is_exempt:
            raise RowsiftError(f"{key} does not apply to {column.type}", f"Set type to one of {listed(rule.types)}.")


def _keys_of_unique_columns(profile: Profile) -> list[Key]:
    """Return a key for each column that is `unique`. One that is so in any layout is so in the whole table."""
    variants = [profile.in_layout(layout) for layout in profile.layouts] if profile.layouts else [profile]
    columns = [column for variant in variants for column in variant.columns if column.get("unique")]
    return [Key((column.name,), on_fail=column.effect("unique")) for column in columns]


def _names_compared_by_columns(columns: list[ColumnPlan]) -> set[str]:
    """Return the columns with whose values another column computes, or that are times with bounds of their own."""
    names: set[str] = set()
    for column in columns:
        names.update(column.inputs)
        if column.decider:
            names.add(column.decider)
        has_bounds = any(column.column.get(key) is not None for key in ("min", "max", "allowed", "lookup"))
        if has_bounds and column.column.type == "datetime":
            names.add(column.name)
    return names


def _knowing_its_use(column: ColumnPlan, compared: set[str], read_by_others: set[str]) -> ColumnPlan:
    if column.name in compared:
        return replace(column, compared=True)
    is_looked_at = column.kept or column.is_named or column.name in read_by_others
    return column if is_looked_at else replace(column, trimmed=False)


def _levels(columns: list[ColumnPlan]) -> tuple[tuple[str, ...], ...]:
    """Sort the columns' names into levels. `columns` may hold a name several times, once for each layout."""
    names = list(dict.fromkeys(column.name for column in columns))
    needs = _needs_of_late_columns(columns)
    sorter = TopologicalSorter({name: needed & needs.keys() for name, needed in needs.items()})
    try:
        sorter.prepare()
    except CycleError as error:
        raise RowsiftError(
            f"{quoted(error.args[1][0])} is derived from itself", "Give the derived column a name of its own."
        ) from None
    levels = [tuple(name for name in names if name not in needs)]
    while sorter.is_active():
        ready = sorter.get_ready()
        levels.append(tuple(name for name in names if name in ready))
        sorter.done(*ready)
    return tuple(levels)


def _needs_of_late_columns(columns: list[ColumnPlan]) -> dict[str, set[str]]:
    """Return each column that cannot be in the first level, with the columns that it must wait for."""
    computed = {column.name for column in columns if column.is_computed}
    needs: dict[str, set[str]] = {}
    for column in columns:
        if column.decider in computed:
            raise RowsiftError(f"columns.{column.name}: decided_by names a derived column", "Use a check instead.")
        # A transform can read the text of its own level, so it waits only for computed columns.
        awaited = computed.intersection(column.transform.columns) - {column.name} if column.transform else set()
        if column.is_computed or awaited:
            needs.setdefault(column.name, set()).update(column.inputs, awaited)
    return needs
