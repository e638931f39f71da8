"""A profile laid over the sources' headers: which column comes from where. `planning` makes one."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any

import polars as pl
from msgspec import Struct, field

from rowsift.errors import RowsiftError
from rowsift.expressions import Expression, parse_expression
from rowsift.names import distinct_names, loosely, snake_case
from rowsift.pipeline.headers import (
    Drift,
    Header,
    Placement,
)
from rowsift.pipeline.lookup_files import LookupTable
from rowsift.profile import Check, Column, Key, Lookup, Profile
from rowsift.rules import CHECKING, PARSING_KEYS, RULES, TIDYING, Rule
from rowsift.rules.value_lists import ValueList
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.wording import listed, nearest, printable, quoted

# What expressions can see besides the columns.
PROVENANCE = ("_source", "_format", "_line", "_sheet", "_layout")


class Overrides(Struct, frozen=True):
    """What one run is given besides its profile."""

    today: date | None = None
    """What current_date means. By default, the day of the run."""
    tables: Mapping[str, str] = field(default_factory=dict)
    """Files by name. Each replaces the file of the lookup of that name, and is a table for queries."""


class LookupPlan(Struct, frozen=True):
    """A lookup, with its file read and its columns found."""

    lookup: Lookup
    our_columns: tuple[str, ...]
    table: LookupTable


class ColumnPlan(Struct, frozen=True, dict=True):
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
    lookup_values: ValueList | None = None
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
    def listed(self) -> pl.Series:
        """The `lookup_values` as text."""
        assert self.lookup_values, "only a column with a lookup rule has them"
        return self.lookup_values.texts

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

    @property
    def columns_used(self) -> tuple[str, ...]:
        """Its inputs, and the columns whose text its transform reads."""
        return (*self.inputs, *(self.transform.columns if self.transform else ()))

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
    def parsing(self) -> tuple[Any, ...]:
        """The value of each key that bears on how its text is parsed."""
        return tuple(self.column.get(key) for key in PARSING_KEYS)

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


class Plan(Struct, frozen=True, eq=False, dict=True):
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
                if any(names.intersection(column.columns_used) for column in self.variants_of(candidate)):
                    names.add(candidate)
        return names

    def parse(self, text: str) -> Expression:
        """Parse a row expression over these columns."""
        return parse_expression(text, visible_names(self.positions), self.today)


def visible_names(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*names, *PROVENANCE]))


def resolve_name(name: str, names: Sequence[str]) -> str:
    """Return the column that a rule means by a name. Case, spaces, _ and - matter only between lookalikes."""
    if name in names:
        return name
    alike = [other for other in names if loosely(other) == loosely(name)]
    if len(alike) != 1:
        raise RowsiftError(f"there is no column {quoted(name)}", f"Did you mean {quoted(nearest(name, names) or '')}?")
    return alike[0]
