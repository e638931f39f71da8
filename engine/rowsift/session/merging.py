"""Merging duplicate rows: which row stays, what it takes from the others, and the hand edits that say so.

A value moves as a hand edit, which is text that the rules then read. They may read it otherwise in its new row, as when
the two rows' sources differ in their day order. So every merge is tried out first, and one that goes wrong is not made.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import polars as pl
from msgspec import Struct, field

from rowsift.blocks import OnProgress, Progress
from rowsift.errors import RowsiftError
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.rows import BlockResult
from rowsift.series import any_of, only_where
from rowsift.session import hand_edits
from rowsift.session.history import Document
from rowsift.session.page import Places, shown_text
from rowsift.session.result import Result
from rowsift.session.session import Session
from rowsift.structs import replace
from rowsift.values import NUMBER_TYPES
from rowsift.wording import printable, quoted

# Every pair of them takes an edit.
_MOST_TOLD_APART = 100
_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_TAKEN_CELLS = pl.Schema({"row": pl.UInt32, "other_row": pl.UInt32, "value": pl.String})


class Member(Struct, frozen=True):
    """A row of a group of duplicates."""

    id: int
    source: int
    line: int
    is_clean: bool
    is_dropped: bool
    values: tuple[str | None, ...]
    """The cleaned text of each of the plan's columns. A default is no value of the row's own, and is left out."""
    as_read: tuple[str | None, ...]
    """The same cells before any rule."""
    failing: frozenset[int]
    """The positions of the cells that reject it."""


def read_members(result: Result, rows: Iterable[int]) -> dict[int, Member]:
    """Return some rows of a result, by their ids."""
    ids = pl.Series(list(rows), dtype=pl.UInt32).unique().sort()
    members = {}
    for block, positions in result.split_by_block(ids):
        for member in _members_in(result, block, positions):
            members[member.id] = member
    return members


def _members_in(result: Result, block: BlockResult, rows: pl.Series) -> Iterator[Member]:
    columns = range(len(block.columns))
    values = zip(*(_own_values(block, column, rows).to_list() for column in columns), strict=True)
    as_read = zip(*(column.given.text_at(rows).to_list() for column in block.columns), strict=True)
    failing: defaultdict[int, set[int]] = defaultdict(set)
    for finding in block.findings:
        if finding.cause.outcome == "reject":
            for row in rows.filter(finding.mask[rows]):
                failing[row].update(result.plan.positions[name] for name in finding.cause.cells)
    states = zip(rows, block.block.lines[rows], block.clean[rows], block.dropped[rows], strict=True)
    for (row, line, is_clean, is_dropped), its_values, its_text in zip(states, values, as_read, strict=True):
        its_failing = frozenset(failing.get(row, ()))
        yield Member(block.start + row, block.source, line, is_clean, is_dropped, its_values, its_text, its_failing)


def _own_values(block: BlockResult, position: int, rows: pl.Series) -> pl.Series:
    values = shown_text(block, position, raw=False, rows=rows)
    column = block.columns[position]
    before = column.given
    for stage in column.stages:
        if stage.rule == "default":
            return only_where(values, before.values[rows].is_not_null())
        before = stage.cells
    return values


# What a merge keeps


class Choices(Struct):
    """Where the user has overruled the default merges."""

    staying: set[int] = field(default_factory=set)
    """The ids of rows that are to stay."""
    cells: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    """For a column's position, the ids of the rows whose value is to survive."""

    def keep_row(self, row: int, group: Sequence[int]) -> None:
        self.staying.difference_update(group)
        self.staying.add(row)

    def keep_cell(self, row: int, column: int, group: Sequence[int]) -> None:
        self.cells[column].difference_update(group)
        self.cells[column].add(row)


class Merge(Struct, frozen=True):
    """How one group becomes one row."""

    members: tuple[Member, ...]
    survivor: Member
    donors: Mapping[int, Member]
    """For the position of each column that a source holds, the row whose value survives."""

    @property
    def taken(self) -> dict[int, Member]:
        """The `donors` of the cells in which the survivor changes."""
        own = self.survivor.values
        return {column: donor for column, donor in self.donors.items() if donor.values[column] != own[column]}

    def loses(self, member: Member, column: int) -> bool:
        """Whether a row has a value in that column that another takes the place of."""
        value = member.values[column]
        return value is not None and value != self.donors.get(column, self.survivor).values[column]

    def discards(self, column: int) -> bool:
        """Whether any row loses its value in that column."""
        return any(self.loses(member, column) for member in self.members)


def editable_columns(result: Result) -> list[int]:
    """Return the positions of the columns whose values can be chosen. The others are computed from these."""
    return [position for position, column in enumerate(result.plan.columns) if column.is_read]


def plan_merge(members: Sequence[Member], columns: Sequence[int], choices: Choices) -> Merge:
    """Unless the user chose otherwise, the most complete clean row stays, and its blanks are filled from the others."""

    shared = [column for column in columns if all(member.values[column] is not None for member in members)]

    def rank(member: Member) -> tuple[bool, bool, int, int, int]:
        blanks = sum(member.values[column] is None for column in columns)
        # Of equals, "Jonas Eberhardt" says more than "J. Eberhardt".
        letters = len(_NOT_A_LETTER.sub("", "".join(str(member.values[column]) for column in shared)))
        return member.id not in choices.staying, not member.is_clean, blanks, -letters, member.id

    ranked = sorted(members, key=rank)
    donors = {column: _donor(ranked, column, choices) for column in columns}
    return Merge(tuple(members), ranked[0], donors)


def _donor(ranked: Sequence[Member], column: int, choices: Choices) -> Member:
    """Return the row whose value survives: the chosen one, the first if its value is sound, or the commonest."""
    chosen = choices.cells.get(column, ())
    for member in ranked:
        if member.id in chosen:
            return member
    survivor = ranked[0]
    filled = [member for member in ranked if member.values[column] is not None]
    sound = [member for member in filled if column not in member.failing]
    offers = sound if sound else filled
    if not offers:
        return survivor
    if offers[0] is survivor:
        own = str(survivor.values[column])
        return next((member for member in offers if _has_better_case(str(member.values[column]), own)), survivor)
    counts = Counter(member.values[column] for member in offers)
    return max(offers, key=lambda member: counts[member.values[column]])


def _has_better_case(text: str, other: str) -> bool:
    """Whether it is the other with the usual capitals: Ann Lee for ANN LEE, or ann@x.com for ANN@x.com."""
    if text == other or text.casefold() != other.casefold():
        return False
    if "@" in text:
        return text.islower()
    return " " in text and text.istitle() and (other.islower() or other.isupper())


# Making merges


class Merged(Struct, frozen=True):
    """What came of some merges."""

    document: Document
    result: Result
    """The document, evaluated."""
    made: list[Merge]
    refusals: list[RowsiftError]
    """For each merge that was not made, why."""


class _Attempt(Struct):
    merge: Merge
    spellings: dict[int, list[str | None]]
    """For each cell that is taken, the texts that are still to be tried."""
    refusal: RowsiftError | None = None


def merge_rows(session: Session, merges: Sequence[Merge], on_progress: OnProgress | None = None) -> Merged:
    """Return the document with those of the merges made that prove to do what they show, and nothing else."""
    before = session.evaluate()
    attempts = [_first_attempt(before, merge) for merge in merges]
    while True:
        if on_progress:
            on_progress(Progress("Merging", 0, None))
        standing = [attempt for attempt in attempts if attempt.refusal is None]
        document = _document_after(session, standing)
        after = session.evaluate(document, aside=True)
        if _all_went_well(before, after, standing):
            refusals = [attempt.refusal for attempt in attempts if attempt.refusal]
            return Merged(document, after, [attempt.merge for attempt in standing], refusals)


def _first_attempt(result: Result, merge: Merge) -> _Attempt:
    attempt = _Attempt(merge, {})
    block, _ = result.locate(merge.survivor.id)
    profile = result.plan.profile
    may_gain_columns = not profile.layouts and not profile.steps_in_force
    for position, donor in merge.taken.items():
        column = block.columns[position]
        if column.plan.header_in(block.source) is None and not may_gain_columns:
            problem = f"The source of {_place(result, merge)} has no column {quoted(column.plan.name)}"
            attempt.refusal = RowsiftError(problem, "Let another row stay.")
        attempt.spellings[position] = _spellings(donor, position, column, merge.survivor.source)
    return attempt


def _spellings(donor: Member, position: int, column: ColumnResult, source: int) -> list[str | None]:
    """Return the texts that may give a donor's value in the column of a source, the likeliest first."""
    cleaned = donor.values[position]
    if cleaned is None:
        return [None]
    if column.plan.column.type in NUMBER_TYPES and column.conventions.mark == ",":
        cleaned = cleaned.replace(".", ",")
    as_read = donor.as_read[position]
    # Another source's own text could mean something else here, and sway how the rest of the column is read.
    return [as_read, cleaned] if donor.source == source else [cleaned, as_read]


def _document_after(session: Session, attempts: Sequence[_Attempt]) -> Document:
    if not attempts:
        return session.document
    absorbed = []
    survivors = []
    taken_cells = defaultdict(list)
    for attempt in attempts:
        survivor = attempt.merge.survivor
        others = [member.id for member in attempt.merge.members if member is not survivor]
        absorbed += others
        survivors += [survivor.id] * len(others)
        for position, spellings in attempt.spellings.items():
            taken_cells[position].append((survivor.id, attempt.merge.donors[position].id, spellings[0]))

    edits = hand_edits.pair_edits(session, hand_edits.current_edits(session), "merge", absorbed, survivors)
    columns = session.evaluate().plan.columns
    for position, cells in taken_cells.items():
        changes = pl.DataFrame(cells, _TAKEN_CELLS, orient="row")
        edits = hand_edits.taken_cell_edits(session, edits, columns[position].name, changes)
    return replace(session.document, edits=edits)


def _all_went_well(before: Result, after: Result, attempts: Sequence[_Attempt]) -> bool:
    """Check what the attempts did. Each that went wrong gets its next spelling, or else a refusal."""
    if after.counts.read != before.counts.read:
        raise RowsiftError("Taking those values would make the steps give other rows", "Let another row stay.")
    survivors = read_members(after, (attempt.merge.survivor.id for attempt in attempts))
    verdicts = [_went_well(after, attempt, survivors[attempt.merge.survivor.id]) for attempt in attempts]
    if not all(verdicts):
        return False
    meddling = _attempts_that_change_other_rows(before, after, attempts)
    for attempt in meddling:
        problem = f"Changing {_place(before, attempt.merge)} would change rows outside its group too"
        attempt.refusal = RowsiftError(problem, "Let another row stay, or keep this one's own values.")
    return not meddling


def _went_well(after: Result, attempt: _Attempt, survivor: Member) -> bool:
    merge = attempt.merge
    misread = [column for column in attempt.spellings if survivor.values[column] != merge.donors[column].values[column]]
    for column in misread:
        del attempt.spellings[column][0]
        if not attempt.spellings[column]:
            value = quoted(merge.donors[column].values[column] or "")
            name = printable(after.plan.columns[column].name)
            problem = f"The {name} {value} would be read as something else on {_place(after, merge)}"
            attempt.refusal = RowsiftError(problem, "Let another row stay, or choose another value.")
    if misread:
        return False
    attempt.refusal = _refusal_if_lost(after, merge, survivor)
    return attempt.refusal is None


def _refusal_if_lost(after: Result, merge: Merge, survivor: Member) -> RowsiftError | None:
    """A merge may not take a person out of the output."""
    was_any_clean = any(member.is_clean for member in merge.members)
    if survivor.is_dropped or (was_any_clean and not survivor.is_clean):
        causes = [reason for reason in after.reasons(survivor.id) if reason.cause.outcome in ("reject", "drop")]
        fate = "dropped" if survivor.is_dropped else "rejected"
        problem = f"Merged, {_place(after, merge)} would be {fate} ({causes[0].sentence})"
        return RowsiftError(problem, "Choose another value, or correct this one first.")
    return None


def _attempts_that_change_other_rows(before: Result, after: Result, attempts: Sequence[_Attempt]) -> list[_Attempt]:
    """A value can be filled down, be shared by the rows that a step has made, or displace another row by its key."""
    grouped = {member.id for attempt in attempts for member in attempt.merge.members}
    outsiders = [row for row in _changed_rows(before, after) if row not in grouped]
    if not outsiders:
        return []
    traces = _traces_in(outsiders, before, after)

    def leaves_a_trace(merge: Merge) -> bool:
        return any((column, donor.values[column]) in traces for column, donor in merge.taken.items())

    blamed = [attempt for attempt in attempts if leaves_a_trace(attempt.merge)]
    if not blamed:
        place = Places(before).of(outsiders[0])
        raise RowsiftError(
            f"Merging would change {place} too, which is not among the duplicates", "Let another row stay."
        )
    return blamed


def _traces_in(rows: Sequence[int], before: Result, after: Result) -> set[tuple[int, str | None]]:
    """Return the column and value of each cell of these rows that has changed, or is part of a key."""
    key_columns = {after.plan.positions[name] for key in after.plan.keys for name in key.columns}
    were = read_members(before, rows)
    traces = set()
    for row, member in read_members(after, rows).items():
        for column, value in enumerate(member.values):
            if value != were[row].values[column] or column in key_columns:
                traces.add((column, value))
    return traces


def _changed_rows(before: Result, after: Result) -> pl.Series:
    """Return the ids of the rows that are no longer clean, or in which a value from the source differs."""
    changed = []
    for old_block, new_block in zip(before.blocks, after.blocks, strict=True):
        masks = [old_block.clean & ~new_block.clean]
        for old, new in zip(old_block.columns, new_block.columns, strict=True):
            # What a key fills in from a duplicate may rightly change when that is merged.
            old_cells = old.before_fill if old.before_fill else old.cells
            new_cells = new.before_fill if new.before_fill else new.cells
            if old_cells is not new_cells:
                masks.append(old_cells.text.ne_missing(new_cells.text))
        changed.append(any_of(old_block.height, masks).arg_true().alias("") + old_block.start)
    return pl.concat(changed)


def _place(result: Result, merge: Merge) -> str:
    return Places(result).of(merge.survivor.id)


# Rows that only look alike


def tell_apart(session: Session, group: Sequence[int]) -> Document:
    """Record that no two of these rows are the same thing."""
    if len(group) > _MOST_TOLD_APART:
        raise RowsiftError(f"This group has over {_MOST_TOLD_APART} rows", "Raise the cut, or compare more columns.")
    rows, other_rows = zip(*combinations(group, 2), strict=True)
    return _with_distinct(session, rows, other_rows)


def take_out(session: Session, row: int, group: Sequence[int]) -> Document:
    """Record that one row is not the same thing as the rest of its group."""
    other_rows = [other for other in group if other != row]
    return _with_distinct(session, [row] * len(other_rows), other_rows)


def _with_distinct(session: Session, rows: Sequence[int], other_rows: Sequence[int]) -> Document:
    edits = hand_edits.pair_edits(session, hand_edits.current_edits(session), "distinct", rows, other_rows)
    return replace(session.document, edits=edits)
