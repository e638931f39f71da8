"""Which column of each source goes into each column of the combined table."""

from collections.abc import Iterator, Mapping

import polars as pl
from msgspec import Struct, field

from rowsift.errors import RowsiftError
from rowsift.names import distinct_names, loosely, sql_name
from rowsift.profile import Column
from rowsift.profile.model import Question
from rowsift.rules import RULES
from rowsift.structs import replace
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.wording import quoted

# The rules that say how one source spells its values. All others are about the combined column.
_SHARED_KEYS = ("type", "scale", "min_scale")
READING_KEYS = tuple(key for key, rule in RULES.items() if rule.stage == "parse" and key not in _SHARED_KEYS)


class SourceColumn(Struct, frozen=True, eq=False):
    """A column as some sources have it."""

    rules: Column
    """Its header, its type and how its values are spelled."""
    text: pl.Series
    """Its first cells."""
    question: Question | None = None
    """What its values leave open about how to read them."""

    @property
    def header(self) -> str:
        return self.rules.name

    @property
    def type(self) -> str:
        """Its type, or the one that it will have once its question is answered."""
        if self.question:
            return str(self.question.answers[0][1].get("type", "text"))
        return self.rules.type

    @property
    def kind(self) -> str:
        """The same for types that can share a column."""
        if self.type in NUMBER_TYPES:
            return "number"
        return "date" if self.type in DATE_TYPES else self.type

    @property
    def example(self) -> str | None:
        filled = self.text.drop_nulls()
        return filled[0] if len(filled) else None

    def with_reading(self, settings: Mapping[str, object]) -> "SourceColumn":
        """Return a copy that has these settings, which answer its question."""
        rules = self.rules.with_setting("type", self.type)
        for key, value in settings.items():
            rules = rules.with_setting(key, value)
        return replace(self, rules=rules, question=None)


class Term(Struct, frozen=True):
    header: str
    is_negated: bool = False


class Feed(Struct, frozen=True):
    """What one group of sources puts into a combined column: a column of its own, or the sum of two."""

    terms: tuple[Term, ...]
    is_guess: bool = False
    """It was matched only by the kind of its values."""

    @property
    def is_plain(self) -> bool:
        return len(self.terms) == 1 and not self.terms[0].is_negated

    def formula(self, names: Mapping[str, str]) -> str:
        """Return it in SQL, given each header's column. It is empty only where all of its terms are."""
        cells = [sql_name(names[term.header]) for term in self.terms]
        signs = ["-" if term.is_negated else "+" for term in self.terms]
        if len(cells) == 1:
            return (signs[0] + cells[0]).removeprefix("+")
        total = " ".join(f"{sign} coalesce({cell}, 0)" for sign, cell in zip(signs, cells, strict=True))
        return f"CASE WHEN coalesce({', '.join(cells)}) IS NOT NULL THEN {total.removeprefix('+ ')} END"


class SourceGroup(Struct, frozen=True):
    """The sources that have the same headers, such as one bank's statements."""

    name: str
    columns: Mapping[str, SourceColumn]
    """By header."""
    feeds: Mapping[str, Feed] = field(default_factory=dict)
    """By the name of the combined column. A header that is in none is left out."""

    def headers_in_use(self) -> list[str]:
        return [term.header for feed in self.feeds.values() for term in feed.terms]

    def with_column(self, column: SourceColumn) -> "SourceGroup":
        return replace(self, columns={**self.columns, column.header: column})


class Combination(Struct, frozen=True):
    names: tuple[str, ...]
    """The combined columns, in order."""
    groups: tuple[SourceGroup, ...]
    left_out: frozenset[str] = frozenset()
    names_sources: bool = True
    """Whether a further column says where each row came from."""

    def columns_of(self, name: str) -> Iterator[SourceColumn]:
        """Return the sources' columns that go into a combined one."""
        for group in self.groups:
            if name in group.feeds:
                yield from (group.columns[term.header] for term in group.feeds[name].terms)

    def type_of(self, name: str) -> str:
        """Return the one type that holds the values of every source."""
        types = {column.type for column in self.columns_of(name) if column.example is not None}
        is_computed = any(not group.feeds[name].is_plain for group in self.groups if name in group.feeds)
        if is_computed or (types and types <= set(NUMBER_TYPES)):
            return next((kind for kind in ("money", "float", "decimal", "integer") if kind in types), "decimal")
        if types == {"date", "datetime"}:
            return "datetime"
        return types.pop() if len(types) == 1 else "text"

    def open_questions(self) -> list[tuple[SourceGroup, SourceColumn]]:
        """Return the columns that cannot be read until their question is answered."""
        needed = [name for name in self.names if name not in self.left_out and self.type_of(name) != "text"]
        columns = [column for name in needed for column in self.columns_of(name) if column.question]
        return [(group, column) for group in self.groups for column in group.columns.values() if column in columns]

    def with_questions_left_as_text(self) -> "Combination":
        """Return a copy that can be previewed before its questions are answered, without rejecting their rows."""
        groups = {group.name: group for group in self.groups}
        for group, column in self.open_questions():
            groups[group.name] = groups[group.name].with_column(replace(column, question=None))
        return replace(self, groups=tuple(groups.values()))

    def with_group(self, changed: SourceGroup) -> "Combination":
        return replace(self, groups=tuple(changed if group.name == changed.name else group for group in self.groups))

    def with_feed(self, name: str, group: SourceGroup, feed: Feed | None) -> "Combination":
        """Return a copy in which a group feeds a column in another way, or not at all.

        The feed's headers leave the columns that they were in, and a header that it displaces gets a column of its own.
        """
        taken = {term.header for term in feed.terms} if feed else set()
        feeds = {
            other: its_feed
            for other, its_feed in group.feeds.items()
            if other != name and taken.isdisjoint(term.header for term in its_feed.terms)
        }
        if feed:
            feeds[name] = feed
        names = list(self.names)
        in_use = replace(group, feeds=feeds).headers_in_use()
        for header in group.columns:
            if header not in in_use:
                names.append(free_name(header, names))
                feeds[names[-1]] = Feed((Term(header),))
        changed = self.with_group(replace(group, feeds=feeds))
        return replace(changed, names=tuple(name for name in names if any(changed.columns_of(name))))

    def renamed(self, old: str, new: str) -> "Combination":
        if not new or loosely(new) in (loosely(name) for name in self.names if name != old):
            raise RowsiftError(f"A column cannot be called {quoted(new)}", "Choose a name that no other has.")

        def now(name: str) -> str:
            return new if name == old else name

        groups = [replace(group, feeds={now(name): group.feeds[name] for name in group.feeds}) for group in self.groups]
        left_out = frozenset(map(now, self.left_out))
        return replace(self, names=tuple(map(now, self.names)), groups=tuple(groups), left_out=left_out)


def free_name(name: str, taken: list[str]) -> str:
    """Return the name, with a number after it if one that is taken could be mistaken for it."""
    candidates = distinct_names([name] * (len(taken) + 1))
    loose_taken = set(map(loosely, taken))
    return next(candidate for candidate in candidates if loosely(candidate) not in loose_taken)
