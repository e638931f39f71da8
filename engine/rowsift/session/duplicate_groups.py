"""The groups of likely duplicates that are still to be decided. This brings in NumPy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from functools import lru_cache
from itertools import pairwise

import polars as pl
from msgspec import Struct

from rowsift.assist.duplicates import find_duplicates
from rowsift.blocks import OnProgress
from rowsift.pipeline.records import RecordIndex
from rowsift.profile.edits import Edits
from rowsift.profile.edits.model import IDENTITY
from rowsift.series import row_numbers
from rowsift.session.merging import Choices, Merge, editable_columns, plan_merge, read_members
from rowsift.session.result import Result
from rowsift.session.searched_rows import SearchedRows, rows_to_search

_PAIRS = pl.Schema({"id": pl.UInt32, "other_id": pl.UInt32})
_REMNANT = "the rest of a group: "


def pairs_told_apart(result: Result) -> pl.DataFrame:
    """Return the `id` and `other_id` of each two rows that a hand edit says are not the same thing."""
    edits = result.located_edits.edits.frame.filter(pl.col("action") == "distinct")
    if edits.is_empty():
        return _PAIRS.to_frame()
    index = RecordIndex(lambda: (block.placed.source_block for block in result.blocks))
    found = index.places(Edits(edits).named_records().unique()).drop_nulls("number")
    rows = _rows_of_records(result, found).select(*IDENTITY, "part", "id")
    others = rows.select(other=pl.struct(*IDENTITY), value="part", other_id="id")
    pairs = edits.join(rows, on=[*IDENTITY, "part"], nulls_equal=True)
    return pairs.join(others, on=["other", "value"], nulls_equal=True).select(*_PAIRS).cast(_PAIRS)


def _rows_of_records(result: Result, found: pl.DataFrame) -> pl.DataFrame:
    """Return the records that were found, with the `id` and `part` of each row that was made of them."""
    if not result.plan.profile.steps_in_force:
        return found.with_columns(id="number", part=pl.lit(None, pl.String))
    rows = [
        block.placed.edited.lineage.all_origins.select(
            "part", id=pl.col("row") + block.start, number=pl.col("position") + block.placed.source_block.first_record
        )
        for block in result.blocks
    ]
    return found.join(pl.concat(rows), on="number")


def undecided(members: pl.DataFrame, rows: SearchedRows, apart: pl.DataFrame) -> pl.DataFrame:
    """Return what `Duplicates.members` gave, with no two rows together that were told apart, and no row alone."""
    members = members.with_columns(id=rows.places["id"][members["row"]], piece=0)
    others = members.select("group", other_id="id")
    conflicts = apart.join(members, on="id").join(others, on=["group", "other_id"])
    if len(conflicts):
        members = _split_at_conflicts(members, conflicts, rows.cells)
    members = members.filter(pl.len().over("group", "piece") > 1).sort("group", "piece", "row")
    number = pl.struct("group", "piece").rle_id().cast(pl.Int64) + 1
    return members.with_columns(group=number).drop("id", "piece")


def _split_at_conflicts(members: pl.DataFrame, conflicts: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """Give each member the number of its `piece` of its group."""
    unlike: defaultdict[int, set[int]] = defaultdict(set)
    for row, other in conflicts.select(*_PAIRS).iter_rows():
        unlike[row].add(other)
        unlike[other].add(row)
    is_disputed = pl.col("group").is_in(conflicts["group"].implode())
    disputed = members.filter(is_disputed)
    texts = dict(zip(disputed["id"], cells[disputed["row"]].iter_rows(), strict=True))

    piece_of = {}
    for group in disputed.group_by("group").agg("id")["id"].to_list():
        for number, piece in enumerate(_pieces(group, unlike, texts)):
            piece_of.update(dict.fromkeys(piece, number))
    return members.with_columns(
        piece=pl.col("id").replace_strict(piece_of, default=0),
        reason=pl.when(is_disputed).then(_REMNANT + pl.col("reason")).otherwise("reason"),
    )


def _pieces(
    group: Sequence[int], unlike: Mapping[int, Set[int]], texts: Mapping[int, Sequence[str | None]]
) -> list[list[int]]:
    """Split a group so that rows which were told apart are. Any other row joins the piece that it is most like."""

    def cells_shared(row: int, piece: list[int]) -> int:
        pairs = zip(texts[row], texts[piece[0]], strict=True)
        return sum(text is not None and text == other for text, other in pairs)

    pieces: list[list[int]] = []
    for row in sorted(group, key=lambda row: (row not in unlike, row)):
        allowed = [piece for piece in pieces if unlike.get(row, set()).isdisjoint(piece)]
        if allowed:
            shared = [cells_shared(row, piece) for piece in allowed]
            allowed[shared.index(max(shared))].append(row)
        else:
            pieces.append([row])
    return pieces


class OpenGroup(Struct, frozen=True):
    rows: list[int]
    """Their ids."""
    score: float
    reason: str


class OpenGroups:
    """Groups, the surest first, as a list in which each has a line of its own and then one for each of its rows."""

    def __init__(self, result: Result, members: pl.DataFrame) -> None:
        self.result = result
        self.row_count = len(members)
        self._ids = members["id"]
        first_members = members.with_row_index("start").filter(pl.col("group").is_first_distinct())
        self._groups = first_members.select("start", "score", "reason")
        self._first_lines = self._groups["start"] + row_numbers(len(self._groups))

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, position: int) -> OpenGroup:
        start, score, reason = self._groups.row(position)
        stop = self._groups["start"][position + 1] if position + 1 < len(self) else self.row_count
        return OpenGroup(self._ids[start:stop].to_list(), score, reason)

    @property
    def line_count(self) -> int:
        return len(self) + self.row_count

    def first_line(self, position: int) -> int:
        return int(self._first_lines[position])

    def position_at(self, line: int) -> int:
        """Return the position of the group that a line belongs to."""
        return self._first_lines.search_sorted(line, side="right") - 1

    def merges(self, positions: range, choices: Choices) -> list[Merge]:
        """Return how each of some groups would be merged."""
        edges = self._groups["start"][positions.start : positions.stop + 1].to_list()
        if len(edges) == len(positions):
            edges.append(self.row_count)
        ids = self._ids[edges[0] : edges[-1]].to_list()
        members = read_members(self.result, ids)
        columns = editable_columns(self.result)
        groups = (ids[start - edges[0] : stop - edges[0]] for start, stop in pairwise(edges))
        return [plan_merge([members[row] for row in group], columns, choices) for group in groups]


class Search:
    """One search for duplicates. It stays good while rows are merged and told apart, as long as the rules stay."""

    def __init__(self, result: Result, columns: Sequence[str] | None, on_progress: OnProgress | None = None) -> None:
        self._rows = rows_to_search(result)
        found = find_duplicates(self._rows.cells, columns, on_progress)
        self.columns = found.columns
        """The columns that were compared."""
        self._members_at = lru_cache(maxsize=4)(found.members)

    def open_groups(self, result: Result, cut: float) -> OpenGroups:
        """Return the groups that are at least this sure, less what the result's hand edits have decided."""
        ids = self._rows.places["id"]
        members = self._members_at(cut)
        is_dropped = pl.concat([block.dropped.alias("") for block in result.blocks])
        members = members.filter(~is_dropped[ids[members["row"]]])
        members = undecided(members, self._rows, pairs_told_apart(result))
        return OpenGroups(result, members.with_columns(id=ids[members["row"]]))
