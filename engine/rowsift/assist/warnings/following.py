"""Keeping warnings in step with the rules that change a column's values.

A warning lists values as they were when it was suggested. Once a rule turns English into EN, a warning that still
expects English would fire on every such row, and advise undoing the rule.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

import polars as pl

from rowsift.assist.columns import with_suggested_setting, without_rule
from rowsift.profile import Column, Profile
from rowsift.rules import TIDYING
from rowsift.settings import FrozenMap

if TYPE_CHECKING:
    from rowsift.session.result import Result

_RULES_THAT_CHANGE_TEXT = ("transform", *(rule.key for rule in TIDYING))
# These list no values, so there is nothing in them to translate.
_RULES_ABOUT_FORM = ("pattern", "min", "max")


def follow_rules(before: Result, after: Result, suggested: Profile) -> Profile:
    """The profile of `after`, with its warnings brought in line with the values that have changed since `before`.

    A suggested warning that cannot follow, and now fires on many more cells, is taken out.
    """
    profile = after.document.profile
    if before.counts.read != after.counts.read:
        return profile
    for name in _columns_with_new_text(before, after):
        translation = _Translation(before, after, name)
        for column in profile.columns:
            followed = column
            if column.name == name:
                followed = _with_own_values_translated(followed, translation, before.document.profile.column(name))
                followed = _without_outdated(followed, before, after, suggested.column(name))
            elif column.get("decided_by") == name and _warns(column, "expected"):
                followed = _with_groups_translated(followed, translation)
            if followed != column:
                profile = profile.with_column(followed)
    return profile


def _columns_with_new_text(before: Result, after: Result) -> list[str]:
    old_columns = {column.name: column for column in before.document.profile.columns}
    names = []
    for column in after.document.profile.columns:
        old = old_columns.get(column.name)
        if old is None or old is column:
            continue
        is_in_both = column.name in before.plan.positions and column.name in after.plan.positions
        if is_in_both and any(old.get(key) != column.get(key) for key in _RULES_THAT_CHANGE_TEXT):
            names.append(column.name)
    return names


class _Translation:
    """What each text of one column has become, as read off the table itself."""

    def __init__(self, before: Result, after: Result, name: str) -> None:
        self._before = before
        self._after = after
        self._name = name

    def of(self, values: Collection[str]) -> dict[str, str | None]:
        """For each value, what its cells now hold: itself if some still do, and otherwise the commonest result."""
        cells = pl.DataFrame({"old": self._text(self._before), "new": self._text(self._after)})
        pairs = cells.filter(pl.col("old").is_in(list(values))).group_by("old", "new").len()
        is_unchanged = pl.col("old").eq_missing(pl.col("new"))
        best_last = pairs.sort(is_unchanged, "len", "new").select("old", "new")
        return {value: value for value in values} | dict(best_last.iter_rows())

    def _text(self, result: Result) -> pl.Series:
        position = result.plan.positions[self._name]
        return pl.concat([block.columns[position].text.alias("") for block in result.blocks])


def _warns(column: Column, rule: str) -> bool:
    return bool(column.get(rule)) and column.outcome(rule) == "warn"


def _with_own_values_translated(column: Column, translation: _Translation, old_column: Column) -> Column:
    def is_to_follow(rule: str) -> bool:
        return _warns(column, rule) and column.get(rule) == old_column.get(rule)

    if is_to_follow("allowed"):
        new = translation.of(column.get("allowed"))
        column = _with_listed(column, "allowed", tuple(dict.fromkeys(filter(None, new.values()))))
    if is_to_follow("misspelt"):
        column = _with_listed(column, "misspelt", _translated_misspellings(column.get("misspelt"), translation))
    if is_to_follow("expected"):
        new = translation.of(set(column.get("expected").values()))
        pairs = {group: new[value] for group, value in column.get("expected").items()}
        column = _with_listed(column, "expected", {group: value for group, value in pairs.items() if value})
    return column


def _translated_misspellings(pairs: Mapping[str, str], translation: _Translation) -> dict[str, str]:
    new = translation.of({*pairs, *pairs.values()})
    translated = {}
    for value, meant in pairs.items():
        new_value = new[value]
        new_meant = new[meant]
        was_corrected = new_value != value and new_meant == meant
        if new_value and new_meant and new_value != new_meant and not was_corrected:
            translated[new_value] = new_meant
    return translated


def _with_groups_translated(column: Column, translation: _Translation) -> Column:
    """The column with the keys of `expected` translated. Groups that have merged stay only if they agree."""
    new = translation.of(column.get("expected"))
    values_by_group: dict[str, set[str]] = {}
    for old_group, value in column.get("expected").items():
        group = new[old_group]
        if group:
            values_by_group.setdefault(group, set()).add(value)
    pairs = {group: values.pop() for group, values in values_by_group.items() if len(values) == 1}
    return _with_listed(column, "expected", pairs)


def _with_listed(column: Column, rule: str, values: tuple[str, ...] | dict[str, str]) -> Column:
    """The column with other values in a warning, or without the warning if none is left."""
    if not values:
        return without_rule(column, rule)
    return with_suggested_setting(column, rule, FrozenMap(values) if isinstance(values, dict) else values)


def _without_outdated(column: Column, before: Result, after: Result, suggested: Column) -> Column:
    for rule in _RULES_ABOUT_FORM:
        is_as_suggested = _warns(column, rule) and column.get(rule) == suggested.get(rule)
        if is_as_suggested and _failures(after, column, rule) > 2 * _failures(before, column, rule) + 1:
            column = without_rule(column, rule)
    return column


def _failures(result: Result, column: Column, rule: str) -> int:
    problems = [problem for problem in result.problems if problem.cause.waiver == (column.name, rule)]
    return sum(problem.count for problem in problems)
