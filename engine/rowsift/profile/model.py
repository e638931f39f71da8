"""A profile as frozen data. Every change makes a new one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rowsift.errors import RowsiftError
from rowsift.rules import RULES, SUB_RULES
from rowsift.settings import FrozenMap, find_setting
from rowsift.wording import quoted

LEFT_AS_TEXT = "Left as text"


@dataclass(frozen=True)
class Column:
    name: str
    settings: FrozenMap[Any] = field(default_factory=FrozenMap)
    """The column's keys as written, those that are switched off included."""

    def get(self, key: str, default: Any = None) -> Any:
        """A key's value, unless it is unset or switched off."""
        return self._active.get(key, default)

    @cached_property
    def _active(self) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if not self.is_off(key)}

    def is_off(self, key: str) -> bool:
        return key in self.settings.get("off", ()) or (RULES[key].can_fail and self.outcome(key) == "off")

    @property
    def type(self) -> str:
        return str(self.get("type", "text"))

    @property
    def spellings(self) -> tuple[str, ...]:
        """The headers that it answers to."""
        return (self.name, *self.get("from", ()))

    def outcome(self, rule: str) -> str:
        """What happens to a row that fails `rule`: reject, warn, null, drop or off."""
        on_fail = self.settings.get("on_fail", {})
        return str(on_fail.get(rule) or on_fail.get(SUB_RULES.get(rule)) or "reject")

    @property
    def is_never_empty(self) -> bool:
        """Whether every clean row has a value in it."""
        return bool(self.get("required")) and self.outcome("required") in ("reject", "drop")

    def effect(self, rule: str, *, has_value: bool = True) -> str:
        """The outcome as it can be carried out: a cell with no value cannot be kept, nor a required one emptied."""
        outcome = self.outcome(rule)
        empties = outcome == "null" or (not has_value and outcome in ("warn", "off"))
        if empties and self.is_never_empty:
            return self.outcome("required")
        return "null" if outcome == "off" and not has_value else outcome

    def with_setting(self, key: str, value: object) -> "Column":
        """A copy with `key` checked and set. None deletes the rule, and its outcome with it."""
        rule = find_setting(key, RULES)
        changed = replace(self, settings=self.settings.with_item(key, None if value is None else rule.check(value)))
        if value is None and key not in ("off", "on_fail"):
            return changed.switched(key, on=True).with_outcome(key, "reject")
        return changed

    def with_outcome(self, rule: str, outcome: str) -> "Column":
        on_fail = self.settings.get("on_fail", FrozenMap()).with_item(rule, None if outcome == "reject" else outcome)
        return self.with_setting("on_fail", on_fail or None)

    def switched(self, key: str, *, on: bool) -> "Column":
        off = [other for other in self.settings.get("off", ()) if other != key] + ([] if on else [key])
        column = self.with_setting("off", off or None)
        return column.with_outcome(key, "reject") if on and column.outcome(key) == "off" else column


@dataclass(frozen=True)
class Check:
    """A condition on the whole row."""

    expr: str
    message: str = ""
    on_fail: str = "reject"


@dataclass(frozen=True)
class Key:
    """Columns whose values, taken together, no two rows may share."""

    columns: tuple[str, ...]
    keep: str = "first"
    on_fail: str = "reject"


@dataclass(frozen=True)
class Question:
    """Why a column was left as text, and the rules that each answer would give it."""

    column: str
    text: str
    answers: tuple[tuple[str, FrozenMap[Any]], ...]
    remedy: str
    """What to write in a profile, for someone with no screen."""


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
    notes: FrozenMap[str] = field(default_factory=FrozenMap, compare=False)
    """Why a column's rules were suggested, by column name. They become comments."""
    questions: tuple[Question, ...] = field(default=(), compare=False)
    """In a suggested profile, what the data could not settle."""
    path: Path | None = field(default=None, compare=False)
    """Where it was loaded from. Lookup files are found beside it."""
    toml: str = field(default="", compare=False, repr=False)
    """The text it was loaded from, whose comments and order a save keeps."""
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """What was lost in converting it from another format."""

    @property
    def source_columns(self) -> list[Column]:
        """The columns that a source must supply: neither derived nor split from another."""
        parts = {name for column in self.columns for name in column.get("split_into", ())}
        return [column for column in self.columns if "derive" not in column.settings and column.name not in parts]

    def column(self, name: str) -> Column:
        """The column of that name, or one with no rules."""
        return next((column for column in self.columns if column.name == name), Column(name))

    def note_on(self, name: str) -> str:
        """Why the column's rules were suggested, unless it has been given a type since."""
        note = self.notes.get(name, "")
        return "" if note.startswith(LEFT_AS_TEXT) and self.column(name).type != "text" else note

    def with_column(self, column: Column) -> "Profile":
        if all(other.name != column.name for other in self.columns):
            return replace(self, columns=(*self.columns, column))
        return replace(self, columns=tuple(column if other.name == column.name else other for other in self.columns))

    def with_setting(self, column: str, key: str, value: object) -> "Profile":
        return self.with_column(self.column(column).with_setting(key, value))

    def without_column(self, name: str) -> "Profile":
        if any(name in key.columns for key in self.keys):
            raise RowsiftError(f"{quoted(name)} is part of a key", "Delete the key first.")
        return replace(self, columns=tuple(column for column in self.columns if column.name != name))
