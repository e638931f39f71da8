"""The clean and rejected rows as Polars frames, for queries and for Python callers."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from threading import Event

import polars as pl

from rowsift.blocks import REJECT_COLUMNS
from rowsift.expressions import Background, columns_used, run_query
from rowsift.names import WithTopLevel, is_nested
from rowsift.pipeline.evaluator import has_offsets
from rowsift.pipeline.headers import Header
from rowsift.pipeline.outputs import clean_batch, rejects_batch, rejects_layout
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult


@dataclass
class Tables:
    """Collects blocks. Given queries, it keeps only the columns that they can touch."""

    queries: Sequence[str] | None = None
    _clean: list[pl.DataFrame] = field(default_factory=list)
    _rejected: list[pl.DataFrame] = field(default_factory=list)
    _with_offsets: set[str] = field(default_factory=set)
    _excluded: Sequence[str] = ()

    def used(self, table: str, names: Sequence[str]) -> set[str]:
        if self.queries is None:
            return set(names)
        return set().union(*(columns_used(sql, table, names) for sql in self.queries))

    def headers_to_suggest_for(self, headers: Iterable[Header]) -> WithTopLevel | None:
        """A suggested profile rejects no row for a nested JSON value, so those that no query names need no reading."""
        names = list(dict.fromkeys(name for header in headers for name in header.names))
        wanted = self.used("clean", names) | {name for name in names if not is_nested(name)}
        return None if len(wanted) == len(names) or self.used("rejected", names) else WithTopLevel(wanted)

    def headers_needed(self, plan: Plan) -> Collection[str] | None:
        """The source columns that the queries or a rule can touch, or None if that may be any of them."""
        titles = list(plan.titles.values())
        used = self.used("clean", titles)
        if (
            len(used) == len(titles)
            or plan.drift.missing
            or plan.drift.new_is_fatal
            or self.used("rejected", REJECT_COLUMNS)
        ):
            return None
        if any(not all(bound.headers) or any(bound.stand_ins) for bound in plan.columns):
            return None
        needed = [one for one in plan.columns if one.can_affect_rows or plan.titles.get(one.name) in used]
        names = {name for one in needed if one.headers for name in (*one.headers, *one.column.spellings) if name}
        # A JSON key may come late in another of its spellings.
        may_be_respelled = any(one.is_named for one in needed) and any(one.is_keyed for one in plan.headers)
        return WithTopLevel(names) if may_be_respelled else names

    def add(self, plan: Plan, sifted: BlockResult) -> None:
        self._clean.append(self._frame("clean", list(plan.titles.values()), clean_batch(sifted).values))
        self._with_offsets |= {
            plan.titles[one.bound.name] for one in sifted.columns if one.bound.kept and has_offsets(one)
        }
        self._excluded = [bound.name for bound in plan.columns if not bound.kept]
        names = [one.name for one in rejects_layout(plan).fields]
        if self.used("rejected", names):
            self._rejected.append(self._frame("rejected", names, rejects_batch(plan, sifted).values))

    def _frame(self, table: str, names: Sequence[str], values: Callable[[int], pl.Series]) -> pl.DataFrame:
        used = self.used(table, names)
        return pl.DataFrame([values(at).alias(name) for at, name in enumerate(names) if name in used])

    @property
    def clean(self) -> pl.DataFrame:
        return _stacked(self._clean)

    @property
    def rejected(self) -> pl.DataFrame:
        return _stacked(self._rejected)

    def query(self, sql: str, stop: Event | None = None) -> pl.DataFrame:
        tables = {"clean": self.clean.lazy(), "rejected": self.rejected.lazy()}
        return run_query(sql, tables, stop, Background(self._with_offsets, self._excluded))


def _stacked(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames) if frames else pl.DataFrame()
