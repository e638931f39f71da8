"""What a person does to rows and columns by hand. Each gives the next document, for `Session.change`."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.expressions.names import means_column, references, rename_column
from rowsift.names import loosely, snake_case
from rowsift.profile import Check, Column, Key, Profile
from rowsift.profile.model import Lookup, SourceLayout
from rowsift.rules import RULES
from rowsift.session.result import Result
from rowsift.settings import FrozenMap
from rowsift.structs import replace
from rowsift.wording import quoted

V = TypeVar("V")

# The keys of a column that can name other columns, besides split_into.
_KEYS_WITH_SQL = ("derive", "transform")
_KEYS_WITH_A_NAME = ("decided_by", "running_total_of")


def rules_of(result: Result, column: str) -> Column:
    """A column's rules, ready for one more. Naming a column must not make it missing from a source that lacks it."""
    rules = result.document.profile.column(column)
    planned = result.plan.column(column)
    is_absent_somewhere = not planned.is_named and None in planned.headers and not result.plan.profile.layouts
    return rules.with_setting("may_be_absent", True) if is_absent_somewhere else rules


def remap(result: Result, column: str, values: Sequence[str | None], new: str) -> Profile:
    """Make every cell that is now one of `values`, as tidied, into `new`, here and in later files."""
    profile = result.document.profile
    changed = rules_of(result, column).switched("map", on=True)
    if None in values:
        changed = changed.with_setting("default", new if new else None)
    # A value that an earlier pair produced follows along, since pairs are not chained.
    pairs = {old: new if mapped in values else mapped for old, mapped in changed.get("map", {}).items()}
    pairs |= {value: new for value in values if value is not None and value != new}
    return profile.with_column(changed.with_setting("map", pairs if pairs else None))


def retype(profile: Profile, column: str, type_name: str) -> Profile:
    """Set the type, and delete the keys that cannot go with it."""
    changed = profile.column(column).with_setting("type", type_name)
    for key in changed.settings:
        if RULES[key].types and type_name not in RULES[key].types:
            changed = changed.with_setting(key, None)
    return profile.with_column(changed)


def read_from(profile: Profile, column: str, header: str) -> Profile:
    """Let a column be read from another header, as when a source has renamed it."""
    return profile.with_setting(column, "from", [*profile.column(column).get("from", ()), header])


def arrange_columns(result: Result, order: Sequence[str], kept: Collection[str]) -> Profile:
    """Put all of the columns in this order, and exclude those that are not `kept`."""
    profile = result.document.profile
    for column in result.columns:
        if column.kept != (column.name in kept):
            # A column that the profile does not name may be left out by extra_columns, and naming it brings it back.
            rules = rules_of(result, column.name).with_setting("exclude", True if column.kept else None)
            profile = profile.with_column(rules)
    # A later file must have every column that `order` names, so it names no more than it must.
    positions = [result.plan.positions[name] for name in order]
    moved = max((count for count in range(1, len(order)) if positions[count - 1] > positions[count]), default=0)
    return replace(profile, order=tuple(dict.fromkeys([*order[:moved], *profile.order])))


def are_in_different_sources(result: Result, column: str, other: str) -> bool:
    """Whether two columns are read from the sources, and no source has both."""
    first = result.plan.column(column)
    second = result.plan.column(other)
    if result.plan.profile.layouts or not (first.is_read and second.is_read):
        return False
    return all(None in headers for headers in zip(first.headers, second.headers, strict=True))


def join_sources(result: Result, column: str, into: str) -> Profile:
    """Make two columns that are in different sources one, with the name and the rules of `into`."""
    profile = result.document.profile
    headers = [*profile.column(into).get("from", ()), *profile.column(column).spellings]
    joined = profile.column(into).with_setting("from", list(dict.fromkeys(headers))).switched("from", on=True)
    placements = zip(result.plan.column(column).headers, result.plan.column(into).headers, strict=True)
    if (None, None) in placements:
        joined = joined.with_setting("may_be_absent", True)
    profile = profile.with_column(joined)
    profile = replace(
        profile,
        columns=tuple(kept for kept in profile.columns if kept.name != column),
        questions=tuple(question for question in profile.questions if question.column != column),
        notes=profile.notes.with_item(column, None),
        baseline=None,
    )
    return _Renaming(column, into, tuple(result.plan.positions)).in_profile(profile)


def count_disagreements(result: Result, column: str, other: str) -> int:
    """In how many rows both columns have text, and it differs."""
    first = result.plan.positions[column]
    second = result.plan.positions[other]
    return sum(int((block.columns[first].text != block.columns[second].text).sum()) for block in result.blocks)


def rename(result: Result, column: str, name: str) -> Profile:
    """Rename a column, along with every rule that names it."""
    names = tuple(result.plan.positions)
    if not name.strip() or (name != column and name in names):
        raise RowsiftError(f"A column cannot be called {quoted(name)}", "Choose a name that no other has.")
    profile = result.document.profile
    return _Renaming(column, name, names).in_profile(profile.with_column(rules_of(result, column)))


class _Renaming(Struct, frozen=True):
    """One column's new name, applied to each part of a profile. Steps keep the old one: they see the source's."""

    old: str
    new: str
    names: tuple[str, ...]
    """All of the table's columns, which decide what a loosely spelled name means."""

    def in_profile(self, profile: Profile) -> Profile:
        is_read = any(column.name == self.old for column in profile.source_columns)
        baseline = profile.baseline
        if baseline is not None:
            figures = {
                name: replace(known, above=self._name(known.above)) if known.above else known
                for name, known in baseline.columns.items()
            }
            baseline = replace(baseline, columns=self._in_keys(figures))
        # Table checks are queries, which see the names of the output.
        in_output = replace(self, new=snake_case(self.new)) if profile.names == "snake_case" else self
        return replace(
            profile,
            columns=tuple(self._in_column(column, needs_old_header=is_read) for column in profile.columns),
            layouts=tuple(self._in_layout(layout, is_read) for layout in profile.layouts),
            lookups=tuple(map(self._in_lookup, profile.lookups)),
            checks=tuple(map(self._in_check, profile.checks)),
            table_checks=tuple(map(in_output._in_check, profile.table_checks)),
            keys=tuple(map(self._in_key, profile.keys)),
            order=tuple(map(self._name, profile.order)),
            baseline=baseline,
            notes=self._in_keys(profile.notes),
            questions=tuple(replace(question, column=self._name(question.column)) for question in profile.questions),
        )

    def _name(self, name: str) -> str:
        return self.new if means_column(name, self.names, self.old) else name

    def _sql(self, sql: str) -> str:
        return rename_column(sql, self.names, self.old, self.new)

    def _in_keys(self, by_name: Mapping[str, V]) -> FrozenMap[V]:
        return FrozenMap({self._name(name): value for name, value in by_name.items()})

    def _in_column(self, column: Column, *, needs_old_header: bool) -> Column:
        settings = dict(column.settings)
        for key, value in column.settings.items():
            if key in _KEYS_WITH_SQL:
                settings[key] = self._sql(value)
            elif key in _KEYS_WITH_A_NAME:
                settings[key] = self._name(value)
            elif key == "split_into":
                settings[key] = tuple(map(self._name, value))
        if column.name != self.old:
            return replace(column, settings=FrozenMap(settings))
        renamed = replace(column, name=self.new, settings=FrozenMap(settings))
        if needs_old_header and loosely(self.new) != loosely(self.old):
            headers = [header for header in column.spellings if header != self.new]
            return renamed.with_setting("from", headers).switched("from", on=True)
        return renamed

    def _in_layout(self, layout: SourceLayout, is_read: bool) -> SourceLayout:
        # A layout's own `from` takes the place of the profile's.
        columns = [
            self._in_column(column, needs_old_header=is_read and "from" in column.settings) for column in layout.columns
        ]
        return replace(layout, columns=tuple(columns))

    def _in_lookup(self, lookup: Lookup) -> Lookup:
        return replace(lookup, on=self._in_keys(lookup.on), bring=self._in_keys(lookup.bring))

    def _in_check(self, check: Check) -> Check:
        return replace(check, expr=self._sql(check.expr))

    def _in_key(self, key: Key) -> Key:
        order_by = None if key.order_by is None else self._name(key.order_by)
        return replace(key, columns=tuple(map(self._name, key.columns)), order_by=order_by)


def reports_broken(before: Result, after: Result) -> dict[str, list[str]]:
    """Each report that names columns which the clean rows had before and have no longer, with those columns."""
    remaining = set(map(loosely, after.plan.titles.values()))
    lost = [title for title in before.plan.titles.values() if loosely(title) not in remaining]
    broken = {}
    for report, sql in after.document.profile.reports.items():
        named = [title for title in lost if _names_column(sql, title)]
        if named:
            broken[report] = named
    return broken


def _names_column(sql: str, title: str) -> bool:
    """Whether a query names a column of the clean rows. One that only a * takes in does not count."""
    from rowsift.queries import columns_used

    # A name may follow its table's, as in clean.qty.
    names = [f".{loosely(reference.name)}" for reference in references(sql)]
    is_named = any(name.endswith(f".{loosely(title)}") for name in names)
    return is_named and bool(columns_used(sql, "clean", [title]))
