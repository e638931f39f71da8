"""A profile as frozen data. Every change makes a new one."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.profile.baseline import Baseline
from rowsift.rules import RULES, SUB_RULES
from rowsift.settings import FrozenMap, find_setting
from rowsift.steps import Step
from rowsift.structs import replace
from rowsift.wording import quoted

LEFT_AS_TEXT = "Left as text"


@dataclass(frozen=True)
class Column:
    """A column's name and its rules."""

    name: str
    settings: FrozenMap[Any] = field(default_factory=FrozenMap)
    """The column's keys as written, those that are switched off included."""
    unsaved: frozenset[str] = field(default=frozenset(), compare=False)
    """Suggested warnings that list personal values. They are not saved unless the user makes them rules."""

    def get(self, key: str, default: Any = None) -> Any:
        """Return a key's value, unless it is unset or switched off."""
        return self._settings_in_force.get(key, default)

    @cached_property
    def _settings_in_force(self) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if not self.is_off(key)}

    def is_off(self, key: str) -> bool:
        if key in self.settings.get("off", ()):
            return True
        return RULES[key].can_fail and self.outcome(key) == "off"

    @property
    def type(self) -> str:
        return str(self.get("type", "text"))

    @property
    def spellings(self) -> tuple[str, ...]:
        """The headers that it answers to."""
        return (self.name, *self.get("from", ()))

    def outcome(self, rule: str) -> str:
        """Return what happens to a row that fails `rule`: reject, warn, null, drop or off."""
        on_fail = self.settings.get("on_fail", {})
        if rule in on_fail:
            return str(on_fail[rule])
        return str(on_fail.get(SUB_RULES.get(rule), "reject"))

    @property
    def is_never_empty(self) -> bool:
        """Whether every clean row has a value in it."""
        return bool(self.get("required")) and self.outcome("required") in ("reject", "drop")

    def effect(self, rule: str, *, has_value: bool = True) -> str:
        """Return the outcome as it can be carried out.

        A cell that has no value cannot be kept, and a required cell cannot be emptied.
        """
        outcome = self.outcome(rule)
        keeps_row_without_value = not has_value and outcome in ("warn", "off")
        empties_cell = outcome == "null" or keeps_row_without_value
        if empties_cell and self.is_never_empty:
            return self.outcome("required")
        if outcome == "off" and not has_value:
            return "null"
        return outcome

    def with_setting(self, key: str, value: object) -> "Column":
        """Return a copy with `key` checked and set. None deletes the rule, and its outcome with it."""
        rule = find_setting(key, RULES)
        checked = None if value is None else rule.check(value)
        changed = replace(self, settings=self.settings.with_item(key, checked), unsaved=self.unsaved - {key})
        if value is None and key not in ("off", "on_fail"):
            return changed.switched(key, on=True).with_outcome(key, "reject")
        return changed

    def with_outcome(self, rule: str, outcome: str) -> "Column":
        written = None if outcome == "reject" else outcome
        on_fail = self.settings.get("on_fail", FrozenMap()).with_item(rule, written)
        return self.with_setting("on_fail", on_fail or None)

    def switched(self, key: str, *, on: bool) -> "Column":
        """Return a copy with a rule switched on or off. The rule itself is kept."""
        off = [other for other in self.settings.get("off", ()) if other != key]
        if not on:
            off.append(key)
        column = self.with_setting("off", off or None)
        if on and column.outcome(key) == "off":
            return column.with_outcome(key, "reject")
        return column

    def overlaid_with(self, other: "Column") -> "Column":
        """Return a copy with the other's keys in place of its own. Outcomes are laid over rule by rule."""
        settings = {**self.settings, **other.settings}
        if "on_fail" in self.settings and "on_fail" in other.settings:
            settings["on_fail"] = FrozenMap({**self.settings["on_fail"], **other.settings["on_fail"]})
        return replace(self, settings=FrozenMap(settings))

    def shareable(self) -> "Column":
        """Return the column without the suggested warnings that list personal values."""
        column = self
        for key in self.unsaved:
            if self.outcome(key) == "warn" or self.is_off(key):
                column = column.with_setting(key, None)
                for helper_key in RULES[key].uses:
                    column = column.with_setting(helper_key, None)
        return column


@dataclass(frozen=True)
class Check:
    """A SQL condition, on each row or on the whole table."""

    expr: str
    message: str = ""
    on_fail: str = "reject"

    @property
    def problem(self) -> str:
        """What to say of whatever fails it."""
        return self.message or f"fails {self.expr}"


@dataclass(frozen=True)
class Key:
    """Columns whose values, taken together, no two rows may share."""

    columns: tuple[str, ...]
    keep: str = "first"
    on_fail: str = "reject"
    order_by: str | None = None
    fill: bool = False


@dataclass(frozen=True)
class Lookup:
    """Another table, from which each row takes some columns."""

    name: str
    file: str
    on: FrozenMap[str]
    """Our column = theirs."""
    bring: FrozenMap[str] = field(default_factory=FrozenMap)
    """Our name for a new column = theirs."""
    match: str = "exact"
    on_fail: str = "reject"
    off: bool = False


class SourceLayout(Struct, frozen=True):
    """The rules for those sources that have certain headers, such as one bank's statements among several."""

    name: str
    has: tuple[str, ...]
    columns: tuple[Column, ...] = ()
    """Laid over the profile's own."""
    lacks: tuple[str, ...] = ()
    """Headers that its sources do not have, which tell it from a layout that has more."""


class Question(Struct, frozen=True):
    """Why a column was left as text, and the rules that each answer would give it."""

    column: str
    text: str
    answers: tuple[tuple[str, FrozenMap[Any]], ...]
    remedy: str
    """What to write in a profile, for someone with no screen."""
    examples: tuple[str, ...] = ()
    """Some of the file's own values."""
    outcomes: tuple[str, ...] = ()
    """What each answer would make of the examples."""


@dataclass(frozen=True)
class Profile:
    """The rules for one kind of file. It is frozen: `with_setting(column, key, value)` gives a changed copy."""

    columns: tuple[Column, ...] = ()
    checks: tuple[Check, ...] = ()
    keys: tuple[Key, ...] = ()
    read: FrozenMap[Any] = field(default_factory=FrozenMap)
    limits: FrozenMap[Any] = field(default_factory=FrozenMap)
    reports: FrozenMap[str] = field(default_factory=FrozenMap)
    extra_columns: str = "keep"
    names: str = "keep"
    trim: bool = True
    order: tuple[str, ...] = ()
    drop_lines: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    columns_set_aside: tuple[Column, ...] = ()
    """The rules of the columns that went when a step was switched off. They apply to nothing until it is on again."""
    lookups: tuple[Lookup, ...] = ()
    layouts: tuple[SourceLayout, ...] = ()
    table_checks: tuple[Check, ...] = ()
    baseline: Baseline | None = None
    notes: FrozenMap[str] = field(default_factory=FrozenMap, compare=False)
    """Why a column's rules were suggested, by column name. They become comments."""
    questions: tuple[Question, ...] = field(default=(), compare=False)
    """In a suggested profile, what the data could not settle."""
    path: Path | None = field(default=None, compare=False)
    """Where it was loaded from. Lookup files are found in or below its folder."""
    toml: str = field(default="", compare=False, repr=False)
    """The text it was loaded from, whose comments and order a save keeps."""
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """What was lost in converting it from another format."""

    @property
    def source_columns(self) -> list[Column]:
        """The columns that a source must supply: not derived, split from another or brought by a lookup."""
        computed = {name for column in self.columns for name in column.get("split_into", ())}
        computed.update(name for lookup in self.lookups for name in lookup.bring)
        computed.update(column.name for column in self.columns if "derive" in column.settings)
        return [column for column in self.columns if column.name not in computed]

    @property
    def steps_in_force(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if not step.off)

    @property
    def lookup_files(self) -> list[str]:
        """The files that the profile names, as it names them."""
        columns = [*self.columns, *(column for layout in self.layouts for column in layout.columns)]
        lists = [column.settings["lookup"] for column in columns if "lookup" in column.settings]
        return list(dict.fromkeys([*lists, *(lookup.file for lookup in self.lookups)]))

    def column(self, name: str) -> Column:
        """Return the column of that name, or one with no rules."""
        return self._columns_by_name.get(name) or Column(name)

    @cached_property
    def _columns_by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def note_on(self, name: str) -> str:
        """Return why the column's rules were suggested, unless it was left as text and has been given a type since."""
        note = self.notes.get(name, "")
        is_outdated = note.startswith(LEFT_AS_TEXT) and self.column(name).type != "text"
        return "" if is_outdated else note

    def with_column(self, column: Column) -> "Profile":
        """Return a copy with this column in place of its namesake, or else at the end."""
        columns = {**self._columns_by_name, column.name: column}
        return replace(self, columns=tuple(columns.values()))

    def with_setting(self, column: str, key: str, value: object) -> "Profile":
        return self.with_column(self.column(column).with_setting(key, value))

    def without_column(self, name: str) -> "Profile":
        if any(name in key.columns for key in self.keys):
            raise RowsiftError(f"{quoted(name)} is part of a key", "Delete the key first.")
        columns = tuple(column for column in self.columns if column.name != name)
        return replace(self, columns=columns, order=tuple(other for other in self.order if other != name))

    def in_layout(self, layout: SourceLayout) -> "Profile":
        """Return the rules as they hold for the sources of one layout."""
        profile = replace(self, layouts=())
        for column in layout.columns:
            profile = profile.with_column(profile.column(column.name).overlaid_with(column))
        return profile

    def shareable(self) -> "Profile":
        """Return the profile without the suggested warnings that list personal values."""
        return replace(
            self,
            columns=tuple(column.shareable() for column in self.columns),
            columns_set_aside=tuple(column.shareable() for column in self.columns_set_aside),
        )
