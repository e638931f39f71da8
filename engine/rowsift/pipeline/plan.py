"""A profile laid over the sources' headers: which column comes from where, and in what order they are computed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from rowsift.errors import RowsiftError
from rowsift.expressions import Expression, parse_expression
from rowsift.names import distinct_names, loosely, snake_case
from rowsift.pipeline.headers import (
    Drift,
    Header,
    MatchedHeaders,
    Placement,
    excluded_keys,
    first_place,
    layout_of,
    match_headers,
    stand_ins,
)
from rowsift.pipeline.lookup_files import LookupTable, listed_values, read_lookup_table
from rowsift.profile import Check, Column, Key, Lookup, Profile
from rowsift.profile.parsing import located
from rowsift.rules import CHECKING, RULES, TIDYING, Rule
from rowsift.settings import FrozenMap
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.wording import listed, nearest, printable, quoted

# What expressions can see besides the columns.
PROVENANCE = ("_source", "_format", "_line", "_sheet", "_layout")
# In the sources of a layout that lacks a column, these keys still give it the type that it has in the others.
_TYPE_KEYS = ("type", "scale", "timezone")


@dataclass(frozen=True)
class Overrides:
    """What one run is given besides its profile."""

    today: date | None = None
    """What current_date means. By default, the day of the run."""
    tables: Mapping[str, str] = field(default_factory=dict)
    """Files by name. Each replaces the file of the lookup of that name, and is a table for queries."""


@dataclass(frozen=True)
class LookupPlan:
    """A lookup, with its file read and its columns found."""

    lookup: Lookup
    our_columns: tuple[str, ...]
    table: LookupTable


@dataclass(frozen=True)
class ColumnPlan:
    """A column, and where its values come from: a header, a part of another column, a lookup or an expression."""

    column: Column
    headers: Placement = ()
    """Its header in each source."""
    stand_ins: tuple[tuple[str, ...], ...] = ()
    """In each source, the other keys that give its value where its header has none."""
    split: tuple[Column, int] | None = None
    """The column that it is a part of, and which part."""
    brought_by: LookupPlan | None = None
    expression: Expression | None = None
    transform: Expression | None = None
    listed: tuple[str, ...] = ()
    """The values in the file that its `lookup` rule names."""
    decider: str | None = None
    trimmed: bool = True
    kept: bool = True
    compared: bool = False
    """A rule computes with its values."""
    is_named: bool = True
    """The profile lists it."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_read(self) -> bool:
        """Whether a source holds its cells, so that they can be edited."""
        return self.split is None and any(header is not None for header in self.headers)

    @property
    def is_computed(self) -> bool:
        """Whether its cells come from an expression or a lookup."""
        return bool(self.expression or self.brought_by)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that must be parsed before this one can be computed."""
        if self.brought_by:
            return self.brought_by.our_columns
        return self.expression.columns if self.expression else ()

    def header_in(self, source: int) -> str | None:
        return self.headers[source] if self.headers else None

    def spellings_in(self, source: int) -> tuple[str | None, ...]:
        """Return its header in that source, and the keys that stand in for it."""
        if not self.headers:
            return ()
        other_keys = self.stand_ins[source] if self.stand_ins else ()
        return (self.headers[source], *other_keys)

    @cached_property
    def tidying(self) -> tuple[tuple[Rule, Any], ...]:
        """The rules in force that change its text, each with its value."""
        values = [(rule, self.trimmed if rule.key == "trim" else self.column.get(rule.key)) for rule in TIDYING]
        return tuple((rule, value) for rule, value in values if _is_set(value))

    @cached_property
    def checking(self) -> tuple[tuple[Rule, Any], ...]:
        """The rules in force that its values can fail, each with its value."""
        rules = [rule for rule in CHECKING if rule.fails]
        if self.column.is_off("type"):
            rules = [rule for rule in rules if not rule.types]
        return tuple((rule, self.column.get(rule.key)) for rule in rules if _is_set(self.column.get(rule.key)))

    @property
    def can_affect_rows(self) -> bool:
        """Whether a row's fate or another column's value may depend on it."""
        column = self.column
        # Numbers and dates are evidence for how the other columns are read.
        if self.compared or column.type in (*NUMBER_TYPES, *DATE_TYPES):
            return True
        failable = [key for key in column.settings if RULES[key].can_fail and _is_set(column.get(key))]
        if column.type == "text":
            failable = [key for key in failable if key != "type"]
        return any(column.effect(key, has_value=False) in ("reject", "drop") for key in failable)


def _is_set(value: object) -> bool:
    return value is not None and value is not False


@dataclass(frozen=True, eq=False)
class Plan:
    """Everything that is to be done to the rows, checked against the sources' headers."""

    profile: Profile
    headers: tuple[Header, ...]
    overrides: Overrides
    today: date
    columns: tuple[ColumnPlan, ...]
    """In output order, the excluded ones included."""
    columns_by_layout: Mapping[str | None, tuple[ColumnPlan, ...]]
    """The same columns with each layout's own rules. With no layouts, the one key is None."""
    source_layouts: tuple[str | None, ...]
    levels: tuple[tuple[str, ...], ...]
    """The columns' names in the order of evaluation. None needs a column of a later level."""
    lookups: tuple[LookupPlan, ...]
    checks: tuple[tuple[Check, Expression], ...]
    keys: tuple[Key, ...]
    as_read: tuple[tuple[str, Placement], ...]
    """The sources' own columns: a name, and the header in each source."""
    drift: Drift

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    @cached_property
    def titles(self) -> dict[str, str]:
        """The output name of each column that is kept."""
        names = [column.name for column in self.columns if column.kept]
        titles = distinct_names(map(snake_case, names)) if self.profile.names == "snake_case" else names
        return dict(zip(names, titles, strict=True))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about how the sources and the profile fit."""
        return (*self.profile.warnings, *self._note_on_unrelated_sources())

    def _note_on_unrelated_sources(self) -> list[str]:
        """Point out sources whose rows go into none of the first source's columns."""
        with_columns = [source for source, header in enumerate(self.headers) if header.names]
        if len(with_columns) < 2 or self.profile.layouts:
            return []
        first, *others = with_columns
        its_columns = [column for column in self.columns if column.header_in(first) is not None]
        unrelated = [source for source in others if all(column.header_in(source) is None for column in its_columns)]
        if not unrelated:
            return []
        paths = listed([printable(self.headers[source].source) for source in unrelated], 3)
        first_path = printable(self.headers[first].source)
        return [f"No column of {paths} matches one of {first_path}. Join them with from, or give each a layout."]

    def column(self, name: str) -> ColumnPlan:
        return self.columns[self.positions[name]]

    def columns_in(self, source: int) -> tuple[ColumnPlan, ...]:
        """Return the columns with the rules that hold for one source."""
        return self.columns_by_layout[self.source_layouts[source]]

    def variants_of(self, name: str) -> list[ColumnPlan]:
        """Return a column as each layout has it."""
        return [columns[self.positions[name]] for columns in self.columns_by_layout.values()]

    def following(self, name: str) -> set[str]:
        """Return the columns whose values change with a cell of this one, itself among them."""
        placement = self.column(name).headers
        names = {column.name for column in self.columns if column.headers == placement and not column.is_computed}
        for level in self.levels:
            for candidate in level:
                if any(names.intersection(_columns_used(column)) for column in self.variants_of(candidate)):
                    names.add(candidate)
        return names

    def parse(self, text: str) -> Expression:
        """Parse a row expression over these columns."""
        return parse_expression(text, _visible_names(self.positions), self.today)


def _columns_used(column: ColumnPlan) -> tuple[str, ...]:
    return (*column.inputs, *(column.transform.columns if column.transform else ()))


def _visible_names(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*names, *PROVENANCE]))


def make_plan(profile: Profile, headers: Sequence[Header], overrides: Overrides | None = None) -> Plan:
    """Raises for rules that make no sense. Columns that are missing or new are only noted, in `drift`."""
    overrides = overrides or Overrides()
    today = overrides.today or date.today()
    source_layouts = tuple(layout_of(header, profile.layouts).name if profile.layouts else None for header in headers)
    with located(str(profile.path or "The profile")):
        profiles: dict[str | None, Profile] = {None: profile}
        if profile.layouts:
            profiles = {layout.name: profile.in_layout(layout) for layout in profile.layouts}
        matched = {name: _match_layout(profiles[name], name, headers, source_layouts) for name in profiles}
        placed = _aligned({name: _placed_columns(profiles[name], matched[name], headers) for name in profiles}, profile)
        names = [column.name for column in next(iter(placed.values()))]

        lookups = tuple(_lookup_plan(lookup, profile, names, overrides) for lookup in profile.lookups)
        planner = _Planner(profile, names, lookups, today)
        completed = {layout: [planner.completed(column) for column in columns] for layout, columns in placed.items()}
        checks = tuple((check, planner.condition(check)) for check in profile.checks if check.on_fail != "off")
        keys = _keys(profile, profiles.values(), names)

        every_variant = [column for columns in completed.values() for column in columns]
        compared = _compared_names(every_variant, checks, keys, lookups)
        columns_by_layout = {
            layout: tuple(_knowing_its_use(column, compared) for column in columns)
            for layout, columns in completed.items()
        }
        return Plan(
            profile=profile,
            headers=tuple(headers),
            overrides=overrides,
            today=today,
            columns=_merged_columns(list(columns_by_layout.values())),
            columns_by_layout=columns_by_layout,
            source_layouts=source_layouts,
            levels=_levels(every_variant),
            lookups=lookups,
            checks=checks,
            keys=keys,
            as_read=_merged_as_read(list(matched.values())),
            drift=_merged_drift([match.drift for match in matched.values()]),
        )


# Which columns there are, and in what order


def _match_layout(
    profile: Profile, layout: str | None, headers: Sequence[Header], source_layouts: Sequence[str | None]
) -> MatchedHeaders:
    """Match one layout's columns with the headers of its own sources, as if the others had none."""
    own_headers = [
        header if its_layout == layout else replace(header, names=())
        for header, its_layout in zip(headers, source_layouts, strict=True)
    ]
    return match_headers(profile, own_headers)


def _placed_columns(profile: Profile, matched: MatchedHeaders, headers: Sequence[Header]) -> list[ColumnPlan]:
    """Return the columns in the profile's order if it names every one that is kept, and else in the source's."""
    columns = _named_columns(profile, matched, headers) + _extra_columns(profile, matched, headers)
    if matched.extra and profile.extra_columns != "drop":
        columns.sort(key=lambda column: first_place(column.headers, headers))
    columns = [column for whole in columns for column in (whole, *_split_parts(whole, profile))]
    seen = set()
    for column in columns:
        if column.name in seen:
            raise RowsiftError(
                f"two columns would be called {quoted(column.name)}",
                "Give the computed one another name, or rename the source's own with from.",
            )
        seen.add(column.name)
    return columns


def _named_columns(profile: Profile, matched: MatchedHeaders, headers: Sequence[Header]) -> list[ColumnPlan]:
    # Each column looks through these for its other spellings, and JSON can have thousands of keys.
    spellings = {loosely(spelling) for column in profile.columns for spelling in column.spellings}
    lookalikes = [placement for name, placement in matched.extra.items() if loosely(name) in spellings]
    free_names = [[name for placement in lookalikes if (name := placement[source])] for source in range(len(headers))]

    brought = [name for lookup in profile.lookups for name in lookup.bring]
    named = {column.name for column in profile.columns}
    columns = []
    for column in profile.columns:
        is_read = column.name in matched.named
        is_derived = "derive" in column.settings
        if not (is_read or is_derived or column.name in brought):
            continue
        other_keys: tuple[tuple[str, ...], ...] = ()
        if is_read and lookalikes:
            other_keys = tuple(stand_ins(column, *source) for source in zip(headers, free_names, strict=True))
        is_kept = not column.get("exclude") and not (is_derived and column.is_off("derive"))
        columns.append(ColumnPlan(column, matched.named.get(column.name, ()), other_keys, kept=is_kept))
    # A name that is brought twice, or is derived too, stays in twice so that it is refused.
    ruled = {name for name in brought if name in named and "derive" not in profile.column(name).settings}
    for name in brought:
        if name not in ruled:
            columns.append(ColumnPlan(Column(name)))
        ruled.discard(name)
    return _brought_in_their_order(columns, brought)


def _brought_in_their_order(columns: list[ColumnPlan], brought: list[str]) -> list[ColumnPlan]:
    """Put the columns of lookups after those that are read, whether or not they have rules of their own."""
    if not brought:
        return columns
    others = [column for column in columns if column.name not in brought]
    from_lookups = sorted((column for column in columns if column.name in brought), key=lambda c: brought.index(c.name))
    last_read = max((position for position, column in enumerate(others) if column.headers), default=-1)
    return [*others[: last_read + 1], *from_lookups, *others[last_read + 1 :]]


def _extra_columns(profile: Profile, matched: MatchedHeaders, headers: Sequence[Header]) -> list[ColumnPlan]:
    keeps_extra = profile.extra_columns != "drop"
    hidden = excluded_keys(profile, matched.extra) if any(header.is_keyed for header in headers) else set()
    return [
        ColumnPlan(Column(name), placement, kept=keeps_extra and name not in hidden, is_named=False)
        for name, placement in matched.extra.items()
    ]


def _split_parts(whole: ColumnPlan, profile: Profile) -> Iterator[ColumnPlan]:
    for number, name in enumerate(whole.column.get("split_into", ())):
        if not whole.headers:
            raise RowsiftError(
                f"columns.{whole.name}: a derived column cannot be split", "Derive the parts with split_part."
            )
        part = profile.column(name)
        yield ColumnPlan(part, whole.headers, whole.stand_ins, (whole.column, number), kept=not part.get("exclude"))


def _aligned(by_layout: dict[str | None, list[ColumnPlan]], profile: Profile) -> dict[str | None, list[ColumnPlan]]:
    """Give every layout the same columns in the same order. A column is empty in the layouts that lack it."""
    variants: dict[str, list[ColumnPlan]] = {}
    for columns in by_layout.values():
        for column in columns:
            variants.setdefault(column.name, []).append(column)
    with located("order"):
        first_names = [resolve_name(name, list(variants)) for name in profile.order]
    names = list(dict.fromkeys([*first_names, *variants]))
    if len(by_layout) == 1:
        return {layout: [variants[name][0] for name in names] for layout in by_layout}

    aligned: dict[str | None, list[ColumnPlan]] = {layout: [] for layout in by_layout}
    own_columns = {layout: {column.name: column for column in columns} for layout, columns in by_layout.items()}
    for name in names:
        is_kept = all(variant.kept for variant in variants[name])
        stand_in = _empty_stand_in(variants[name])
        for layout, columns in aligned.items():
            columns.append(replace(own_columns[layout].get(name, stand_in), kept=is_kept))
        _check_one_type([columns[-1].column for columns in aligned.values()])
    return aligned


def _empty_stand_in(variants: list[ColumnPlan]) -> ColumnPlan:
    model = variants[0]
    settings = {key: value for key, value in model.column.settings.items() if key in _TYPE_KEYS}
    return ColumnPlan(Column(model.name, FrozenMap(settings)), is_named=model.is_named)


def _check_one_type(variants: list[Column]) -> None:
    """Raise unless a column comes out in the same type from every layout."""
    types = {column.get("type") or column.get("derive") or "text" for column in variants}
    scales = {column.get("scale") for column in variants}
    if len(types) > 1 or len(scales) > 1:
        raise RowsiftError(
            f"the layouts do not give {quoted(variants[0].name)} one type",
            "Set its type, and any scale, under [columns], where they hold for every layout.",
        )


def _merged_placement(placements: Iterable[Placement]) -> Placement:
    """Join placements of which each covers other sources."""
    present = [placement for placement in placements if placement]
    return tuple(next((name for name in names if name is not None), None) for names in zip(*present, strict=True))


def _merged_columns(by_layout: list[tuple[ColumnPlan, ...]]) -> tuple[ColumnPlan, ...]:
    """Return one plan that stands for each column: that of a layout which reads it, if there is one."""
    if len(by_layout) == 1:
        return by_layout[0]
    merged = []
    for variants in zip(*by_layout, strict=True):
        model = max(variants, key=lambda variant: (variant.is_read, variant.is_computed))
        merged.append(replace(model, headers=_merged_placement(variant.headers for variant in variants)))
    return tuple(merged)


def _merged_as_read(matches: list[MatchedHeaders]) -> tuple[tuple[str, Placement], ...]:
    placements: dict[str, list[Placement]] = {}
    for match in matches:
        for name, placement in match.as_read:
            placements.setdefault(name, []).append(placement)
    return tuple(
        (name, group[0] if len(group) == 1 else _merged_placement(group)) for name, group in placements.items()
    )


def _merged_drift(drifts: list[Drift]) -> Drift:
    missing = tuple(missing for drift in drifts for missing in drift.missing)
    new = tuple(dict.fromkeys(name for drift in drifts for name in drift.new))
    return Drift(missing, new, drifts[0].new_is_fatal)


# What is done to each column


def resolve_name(name: str, names: Sequence[str]) -> str:
    """Return the column that a rule means by a name. Case, spaces, _ and - matter only between lookalikes."""
    if name in names:
        return name
    alike = [other for other in names if loosely(other) == loosely(name)]
    if len(alike) != 1:
        raise RowsiftError(f"there is no column {quoted(name)}", f"Did you mean {quoted(nearest(name, names) or '')}?")
    return alike[0]


def _lookup_plan(lookup: Lookup, profile: Profile, names: list[str], overrides: Overrides) -> LookupPlan:
    with located(f"lookups.{lookup.name}"):
        our_columns = tuple(resolve_name(name, names) for name in lookup.on)
        return LookupPlan(lookup, our_columns, read_lookup_table(profile, lookup, overrides.tables.get(lookup.name)))


@dataclass(frozen=True)
class _Planner:
    """Parses the expressions and resolves the names in the rules, once it is known which columns there are."""

    profile: Profile
    names: list[str]
    lookups: tuple[LookupPlan, ...]
    today: date

    @cached_property
    def _visible(self) -> list[str]:
        return _visible_names(self.names)

    def condition(self, check: Check) -> Expression:
        with located(f"check {quoted(check.expr)}"):
            return parse_expression(check.expr, self._visible, self.today)

    def completed(self, plan: ColumnPlan) -> ColumnPlan:
        column = plan.column
        brought_by = next((lookup for lookup in self.lookups if column.name in lookup.lookup.bring), None)
        is_trimmed = self._is_trimmed(column)
        if not column.settings and not brought_by and is_trimmed:
            return plan
        with located(f"columns.{column.name}"):
            _check_rules_fit_type(column)
            if column.get("running_total_of"):
                resolve_name(column.get("running_total_of"), self.names)
            decider = column.get("decided_by")
            return replace(
                plan,
                trimmed=is_trimmed,
                brought_by=brought_by,
                expression=self._parse(column.get("derive")),
                transform=self._parse(column.get("transform")),
                decider=resolve_name(decider, self.names) if decider else None,
                listed=listed_values(self.profile, column) if column.get("lookup") else (),
            )

    def _is_trimmed(self, column: Column) -> bool:
        if "trim" in column.settings:
            return bool(column.get("trim"))
        return self.profile.trim and not column.is_off("trim") and column.get("derive") is None

    def _parse(self, text: str | None) -> Expression | None:
        return None if text is None else parse_expression(text, self._visible, self.today)


def _check_rules_fit_type(column: Column) -> None:
    if column.is_off("type"):
        return
    has_computed_type = "derive" in column.settings and "type" not in column.settings
    for key in column.settings:
        rule = RULES[key]
        is_exempt = column.is_off(key) or (has_computed_type and rule.can_fail)
        if rule.types and column.type not in rule.types and not is_exempt:
            raise RowsiftError(f"{key} does not apply to {column.type}", f"Set type to one of {listed(rule.types)}.")


def _keys(profile: Profile, by_layout: Iterable[Profile], names: list[str]) -> tuple[Key, ...]:
    """Return the keys in force, the columns that are `unique` first."""
    unique_columns = [column for variant in by_layout for column in variant.columns if column.get("unique")]
    single_keys = [Key((column.name,), on_fail=column.effect("unique")) for column in unique_columns]
    keys = []
    with located("keys"):
        for key in (*single_keys, *profile.keys):
            if key.on_fail == "off":
                continue
            if key.fill and (key.keep == "none" or key.on_fail == "warn"):
                raise RowsiftError("fill needs one row to stay", 'Set keep to "first" or "last", and do not only warn.')
            columns = tuple(resolve_name(name, names) for name in key.columns)
            order_by = resolve_name(key.order_by, names) if key.order_by else None
            keys.append(replace(key, columns=columns, order_by=order_by))
    return tuple(dict.fromkeys(keys))


def _compared_names(
    columns: list[ColumnPlan],
    checks: Iterable[tuple[Check, Expression]],
    keys: Iterable[Key],
    lookups: Iterable[LookupPlan],
) -> set[str]:
    """Return the columns with whose values some rule computes."""
    names = {name for column in columns for name in column.inputs}
    names.update(column.decider for column in columns if column.decider)
    names.update(name for _, expression in checks for name in expression.columns)
    names.update(name for key in keys for name in key.columns)
    names.update(key.order_by for key in keys if key.order_by)
    names.update(name for lookup in lookups for name in lookup.our_columns)
    for column in columns:
        has_bounds = any(column.column.get(key) is not None for key in ("min", "max", "allowed", "lookup"))
        if has_bounds and column.column.type == "datetime":
            names.add(column.name)
    # A transform only reads other columns' text, which must be tidied even if they are dropped.
    for column in columns:
        if column.transform:
            names.update(
                other.name for other in columns if not other.is_named and other.name in column.transform.columns
            )
    return names


def _knowing_its_use(column: ColumnPlan, compared: set[str]) -> ColumnPlan:
    if column.name in compared:
        return replace(column, compared=True)
    is_never_looked_at = not column.kept and not column.is_named
    return replace(column, trimmed=False) if is_never_looked_at else column


def _levels(columns: list[ColumnPlan]) -> tuple[tuple[str, ...], ...]:
    """Sort the columns into levels. `columns` may hold a name several times, once for each layout."""
    names = list(dict.fromkeys(column.name for column in columns))
    computed = {column.name for column in columns if column.is_computed}
    # A transform can read the text of its own level, so it waits only for computed columns.
    needs: dict[str, set[str]] = {}
    for column in columns:
        if column.decider in computed:
            raise RowsiftError(f"columns.{column.name}: decided_by names a derived column", "Use a check instead.")
        awaited = computed.intersection(column.transform.columns) - {column.name} if column.transform else set()
        if column.is_computed or awaited:
            needs.setdefault(column.name, set()).update(column.inputs, awaited)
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
