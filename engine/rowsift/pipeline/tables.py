"""The clean and rejected rows as Polars frames, for queries and for Python callers."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from threading import Event

import polars as pl

from rowsift.blocks import REJECT_COLUMNS
from rowsift.names import WithTopLevel, is_nested
from rowsift.pipeline.headers import Header
from rowsift.pipeline.outputs import clean_batch, rejects_batch, rejects_schema
from rowsift.pipeline.plan import ColumnPlan, Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.queries import Background, columns_used, run_query


class Tables:
    """Collects blocks. Given queries, it keeps only the columns that they can touch."""

    def __init__(self, queries: Sequence[str] | None = None) -> None:
        self._queries = queries
        self._clean: list[pl.DataFrame] = []
        self._rejected: list[pl.DataFrame] = []
        self._with_offsets: set[str] = set()
        self._excluded: Sequence[str] = ()
        self._today: date | None = None

    def used(self, table: str, names: Sequence[str]) -> set[str]:
        """Return those of a table's columns that the queries can touch."""
        if self._queries is None:
            return set(names)
        return {name for sql in self._queries for name in columns_used(sql, table, names)}

    def headers_to_suggest_for(self, headers: Iterable[Header]) -> WithTopLevel | None:
        """Return the JSON keys that need reading when there is no profile, or None if all do.

        A suggested profile rejects no row for a nested value, so those that no query names can be skipped.
        """
        names = list(dict.fromkeys(name for header in headers for name in header.names))
        wanted = self.used("clean", names) | {name for name in names if not is_nested(name)}
        if len(wanted) == len(names) or self.used("rejected", names):
            return None
        return WithTopLevel(wanted)

    def headers_needed(self, plan: Plan) -> Collection[str] | None:
        """Return the source columns that the queries or a rule can touch, or None if that may be any of them."""
        titles = list(plan.titles.values())
        used_titles = self.used("clean", titles)
        needs_every_column = len(used_titles) == len(titles) or self.used("rejected", REJECT_COLUMNS)
        if needs_every_column or not _can_skip_columns(plan):
            return None
        needed = [
            column for column in plan.columns if column.can_affect_rows or plan.titles.get(column.name) in used_titles
        ]
        return _headers_of(needed, plan)

    def add(self, plan: Plan, result: BlockResult) -> None:
        self._clean.append(self._frame("clean", list(plan.titles.values()), clean_batch(result).values))
        for column in result.columns:
            if column.plan.kept and column.has_offsets:
                self._with_offsets.add(plan.titles[column.plan.name])
        self._excluded = [column.name for column in plan.columns if not column.kept]
        self._today = plan.today
        reject_names = [field.name for field in rejects_schema(plan).fields]
        if self.used("rejected", reject_names):
            self._rejected.append(self._frame("rejected", reject_names, rejects_batch(plan, result).values))

    def _frame(self, table: str, names: Sequence[str], values_at: Callable[[int], pl.Series]) -> pl.DataFrame:
        used = self.used(table, names)
        return pl.DataFrame([values_at(position).alias(name) for position, name in enumerate(names) if name in used])

    @property
    def clean(self) -> pl.DataFrame:
        return _stacked(self._clean)

    @property
    def rejected(self) -> pl.DataFrame:
        return _stacked(self._rejected)

    def query(
        self, sql: str, stop: Event | None = None, other_tables: Mapping[str, pl.DataFrame] | None = None
    ) -> pl.DataFrame:
        tables = {**(other_tables or {}), "clean": self.clean, "rejected": self.rejected}
        return run_query(sql, tables, stop, Background(self._with_offsets, self._excluded, self._today))


def _headers_of(columns: list[ColumnPlan], plan: Plan) -> Collection[str]:
    """Return every header from which these columns may be read."""
    names: set[str] = set()
    for column in columns:
        if column.headers:
            names.update(filter(None, column.headers), column.column.spellings)
    # A JSON key may come late in another of its spellings.
    may_be_respelled = any(column.is_named for column in columns) and any(header.is_keyed for header in plan.headers)
    return WithTopLevel(names) if may_be_respelled else names


def _can_skip_columns(plan: Plan) -> bool:
    """Whether each column has a plain header in every source, and no rule looks at the text of others."""
    profile = plan.profile
    if plan.drift.missing or plan.drift.new_is_fatal or profile.steps or profile.layouts or profile.table_checks:
        return False
    return all(all(column.headers) and not any(column.stand_ins) and not column.transform for column in plan.columns)


def _stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames) if frames else pl.DataFrame()
