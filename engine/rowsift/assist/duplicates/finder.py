"""Finding a table's likely duplicates, and reading off their groups at any cut."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from msgspec import Struct

from rowsift.assist.duplicates.arrays import Floats, Ints
from rowsift.assist.duplicates.candidates import candidate_pairs
from rowsift.assist.duplicates.coding import encode
from rowsift.assist.duplicates.columns import ComparedColumn, compared_columns
from rowsift.assist.duplicates.comparing import Level, compare_rows
from rowsift.assist.duplicates.linking import Joins, join_pairs
from rowsift.assist.duplicates.relatives import shares_of_duplicates
from rowsift.assist.duplicates.weighing import probabilities_beyond_chance
from rowsift.blocks import OnProgress, Progress
from rowsift.errors import RowsiftError
from rowsift.wording import listed, quoted

DEFAULT_CUT = 0.5
LOWEST_CUT = 0.05
_MOST_COLUMNS = 40
_MOST_NAMED = 4
_PHRASES = {
    Level.SAME: "same {}",
    Level.CLOSE: "nearly the same {}",
    Level.SHORTER: "{} shortened",
    Level.OVERLAPPING: "partly the same {}",
    Level.DIFFERENT: "different {}",
}


class Group(Struct, frozen=True):
    rows: tuple[int, ...]
    """Positions in the table, in order."""
    score: float
    """From 0 to 1: how sure the least sure link is that holds the group together."""
    reason: str
    """How the two rows of that link compare, such as "same email and born; nearly the same name"."""


class Duplicates(Struct, frozen=True, eq=False):
    """What a search found. Reading it at another cut compares nothing again."""

    rows: int
    columns: tuple[str, ...]
    """The columns that were compared, those that say the most first."""
    joins: Joins
    scores: Floats
    """The score of each of the `joins`, in falling order."""
    levels: Ints
    """For each of the `joins`, the `Level` of each column."""

    def members(self, cut: float = DEFAULT_CUT) -> pl.DataFrame:
        """The `group`, `score`, `reason` and `row` of each grouped row. Groups count from 1, the surest first."""
        steps = int((self.scores >= cut).sum())
        leaders = self.joins.leader_of_each_row(self.rows, steps)
        # The last step of a group is its least sure one.
        last_step_by_leader = np.full(self.rows, -1)
        np.maximum.at(last_step_by_leader, self.joins.leaders[:steps], np.arange(steps))
        last_step_by_row = last_step_by_leader[leaders]
        rows = np.flatnonzero(last_step_by_row >= 0)
        last_steps, groups = np.unique(last_step_by_row[rows], return_inverse=True)
        members = {
            "group": groups + 1,
            "score": self.scores[last_steps][groups],
            "reason": self._reasons(last_steps).gather(groups),
            "row": rows.astype(np.uint32),
        }
        return pl.DataFrame(members).sort("group", "row")

    def groups(self, cut: float = DEFAULT_CUT) -> list[Group]:
        """The groups that are at least this sure, the surest first."""
        grouped = self.members(cut).group_by("group", "score", "reason", maintain_order=True).agg("row")
        return [Group(tuple(rows), score, reason) for _, score, reason, rows in grouped.iter_rows()]

    def _reasons(self, steps: Ints) -> pl.Series:
        patterns = [tuple(levels) for levels in self.levels[steps].tolist()]
        reasons = {pattern: _in_words(self.columns, pattern) for pattern in set(patterns)}
        return pl.Series([reasons[pattern] for pattern in patterns], dtype=pl.String)


def _in_words(names: Sequence[str], levels: Sequence[int]) -> str:
    phrases = []
    for level, phrase in _PHRASES.items():
        named = [name for name, its_level in zip(names, levels, strict=True) if its_level == level]
        if 1 < len(named) <= _MOST_NAMED:
            phrases.append(phrase.format(f"{', '.join(named[:-1])} and {named[-1]}"))
        elif named:
            phrases.append(phrase.format(listed(named, _MOST_NAMED - 1)))
    return "; ".join(phrases)


def find_duplicates(
    cells: pl.DataFrame, columns: Sequence[str] | None = None, on_progress: OnProgress | None = None
) -> Duplicates:
    """Search a table for rows that are probably the same thing, by the chosen columns or else by all useful ones.

    `on_progress` is called often, and may raise to cancel the search.
    """

    def report(percent: float) -> None:
        if on_progress:
            on_progress(Progress("Looking for duplicates", int(percent), 100))

    _check_names(cells, columns)
    compared = compared_columns(cells, columns)[:_MOST_COLUMNS]
    if cells.height < 2 or not compared:
        return _nothing_found(cells.height, compared)
    table = encode(cells, compared, lambda: report(5))
    pairs = candidate_pairs(table, lambda: report(25))
    if not len(pairs):
        return _nothing_found(cells.height, compared)
    comparisons = compare_rows(table, pairs, lambda done: report(40 + 45 * done))
    probabilities = probabilities_beyond_chance(table, comparisons)
    report(90)
    scores = probabilities * shares_of_duplicates(cells, table, pairs, comparisons, probabilities)

    kept = np.flatnonzero(scores >= LOWEST_CUT)
    kept = kept[np.argsort(-scores[kept], kind="stable")]
    joins = join_pairs(pairs.take(kept), lambda: report(95))
    joining = kept[joins.pairs]
    ranked = sorted(range(len(compared)), key=lambda position: -table.columns[position].information)
    names = tuple(compared[position].name for position in ranked)
    levels = np.column_stack([comparisons[position].levels[joining] for position in ranked])
    return Duplicates(cells.height, names, joins, scores[joining], levels)


def _check_names(cells: pl.DataFrame, columns: Sequence[str] | None) -> None:
    for name in columns if columns else ():
        if name not in cells.columns:
            known = listed([quoted(column) for column in cells.columns])
            raise RowsiftError(f"There is no column {quoted(name)}", f"The columns are {known}.")


def _nothing_found(rows: int, compared: Sequence[ComparedColumn]) -> Duplicates:
    none = np.zeros(0, np.int64)
    names = tuple(column.name for column in compared)
    return Duplicates(rows, names, Joins(none, none, none), np.zeros(0), np.zeros((0, 0), np.int8))
