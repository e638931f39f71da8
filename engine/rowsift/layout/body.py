"""The role of every row below the header, judged as the rows stream past.

Nearly all rows are records, and `suspects` shows that for whole blocks at once. The few others are weighed with the
same evidence as the first rows were. The latest rows are held back, since only what follows them shows whether they end
the table, and so the result is the same wherever the blocks are cut.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import repeat

import polars as pl
from msgspec import Struct, field

from rowsift.layout.cells import CellShape, broad_kind, is_value, signature
from rowsift.layout.columns import Records
from rowsift.layout.features import NEIGHBOURS, Passage
from rowsift.layout.grammar import best_roles
from rowsift.layout.layout import Layout
from rowsift.layout.model import Role, Verdict
from rowsift.layout.rows import Row
from rowsift.layout.skipping import Misfits, Skipped, Skipper
from rowsift.layout.suspects import Suspects
from rowsift.layout.totals import (
    ENOUGH,
    GROUP_ROWS,
    SUMMED_ROWS,
    TOTALS,
    TotalFeatures,
    has_summary_label,
    wording_of,
)
from rowsift.layout.wrapping import Joiner, may_wrap
from rowsift.series import filled
from rowsift.structs import replace

# How many rows of notes and totals a table can end with.
FOOTER_ROWS = 120
# After so many rows of one pattern had the same outcome, the next are not weighed again.
_HABIT = 20
_MOST_HEADER_ROWS = 3
# So many of the last rows with figures are added up whatever they look like.
_CLOSING_ROWS = 3


class OtherTable(Struct):
    """A further table. It lasts until the header of the one that is read comes again."""

    header_line: int
    """0 for none."""
    start: int
    stop: float = math.inf

    @property
    def has_ended(self) -> bool:
        return self.stop < math.inf


class Settled(Struct):
    """Consecutive rows whose roles will not change any more."""

    rows: pl.DataFrame
    """A column for each cell, then `line` and `after_blank`. Skipped rows are left out."""
    verdicts: dict[int, Verdict]
    """By line, for the totals and notes among them."""
    other_tables: list[OtherTable]
    skipped: list[Skipped]
    blank_count: int


class _Habits:
    """Remembers what rows of each pattern turned out to be, so that a million alike cost no more than a few."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[Hashable, bool]]()

    def add(self, pattern: Hashable, outcome: bool) -> None:
        self._counts[pattern, outcome] += 1

    def is_always(self, pattern: Hashable, outcome: bool) -> bool:
        return self._counts[pattern, outcome] >= _HABIT and not self._counts[pattern, not outcome]


class _StrayWords:
    """Learns which words among the numbers, such as `n/a`, come often and never in a header."""

    def __init__(self) -> None:
        self.cleared: set[str] = set()
        self._habits = _Habits()

    def add(self, word: str, *, is_in_header: bool) -> None:
        self._habits.add(word, is_in_header)
        if word and self._habits.is_always(word, False):
            self.cleared.add(word)
        else:
            self.cleared.discard(word)


class _TotalsSoFar(Struct):
    last_line: int = 0
    near_miss: Row | None = None
    """The latest row that added up, but had too little else to show for it."""
    habits: _Habits = field(default_factory=_Habits)


class Body:
    """Takes the rows below the header in order, with `add`, and gives them back judged, with `settle` and `finish`."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._skipper = Skipper(layout)
        self._suspects = Suspects(layout)
        self._header_signatures = {signature(row.cells).lower() for row in layout.table.header if not row.has_repeats}
        self._known_headers = {table.first_line for table in layout.tables if table is not layout.table}

        # Rows before `_given` were given back, and are kept only to be added up. Those before `_judged` were weighed.
        self._rows = pl.DataFrame()
        self._given = 0
        self._judged = 0
        self._ends_blank = False
        self._misfits: dict[int, Sequence[str]] = {}
        self._verdicts: dict[int, Verdict] = {}
        self._skipped: list[Skipped] = []
        self._blank_count = 0
        self._repeated_headers: list[int] = []
        self._other_tables: list[OtherTable] = []
        self._totals = _TotalsSoFar()
        self._header_habits = _Habits()
        self._stray_words = _StrayWords()
        self._joiner = Joiner(layout) if layout.finds_footer and may_wrap(layout) else None

    def add(self, frame: pl.DataFrame, misfits: Misfits) -> None:
        """Takes a frame with a column for each cell and then `line`. The cells of a misfit are null in it."""
        blank_lines, skipped = self._skipper.among(frame, misfits)
        self._misfits.update(misfits)
        self._blank_count += len(blank_lines)
        self._skipped += skipped
        repeats = (row.line for row in skipped if signature(row.cells).lower() in self._header_signatures)
        self._repeated_headers += sorted(repeats)

        lines = frame["line"]
        drawn_lines = [row.line for row in skipped if row.role is Role.BLANK]
        is_blank = _at_lines(lines, blank_lines) | _at_lines(lines, drawn_lines)
        frame = frame.with_columns(after_blank=is_blank.shift(fill_value=self._ends_blank))
        if frame.height:
            self._ends_blank = is_blank[-1]
        if len(blank_lines) or skipped:
            frame = frame.filter(~is_blank & ~_at_lines(lines, [row.line for row in skipped]))
        self._rows = self._rows.vstack(frame) if self._rows.width else frame

    def settle(self) -> Settled | None:
        """The rows whose roles are now known, though more will come. None if there are none yet."""
        self._join_wrapped_lines(is_last=False)
        stop = self._rows.height
        if self._layout.finds_footer:
            if not stop or self._awaits_first_sum():
                return None
            self._judge(stop - FOOTER_ROWS, is_last=False)
            stop = self._judged - FOOTER_ROWS
        return self._give(stop, is_last=False) if stop > self._given else None

    def finish(self) -> Settled:
        """All the rows that are left, once the last has been added."""
        self._join_wrapped_lines(is_last=True)
        if self._layout.finds_footer:
            self._judge(self._rows.height, is_last=True)
        return self._give(self._rows.height, is_last=True)

    def _give(self, stop: int, is_last: bool) -> Settled:
        rows = self._rows[self._given : stop]
        end = math.inf if is_last else rows["line"][-1]
        start = rows["line"][0] if rows.height else 0
        verdicts = {line: verdict for line, verdict in self._verdicts.items() if start <= line <= end}
        skipped = sorted((row for row in self._skipped if row.line <= end), key=lambda row: row.line)
        settled = Settled(rows, verdicts, list(self._other_tables), skipped, self._blank_count)
        self._forget(stop, end)
        return settled

    def _forget(self, stop: int, end_line: float) -> None:
        """Drops what was given back, but for the rows that a later total may add up."""
        forgotten = max(0, stop - GROUP_ROWS)
        self._rows = self._rows.slice(forgotten)
        self._given = stop - forgotten
        self._judged -= forgotten
        oldest = self._rows["line"][0] if self._rows.height else 0
        self._misfits = {line: cells for line, cells in self._misfits.items() if line >= oldest}
        self._verdicts = {line: verdict for line, verdict in self._verdicts.items() if line >= oldest}
        self._skipped = [row for row in self._skipped if row.line > end_line]
        self._other_tables = [table for table in self._other_tables if table.stop > end_line]
        self._blank_count = 0

    def _judge(self, stop: int, is_last: bool) -> None:
        """Gives their roles to the rows up to `stop`."""
        if stop <= self._judged:
            return
        self._weigh_suspects(stop, is_last)
        self._judged = stop
        ends_in_other_table = self._is_in_other_table(math.inf if is_last else self._rows["line"][stop - 1])
        if is_last and not ends_in_other_table:
            self._mark_notes(self._footer(stop))

    def _weigh_suspects(self, stop: int, is_last: bool) -> None:
        """Looks for totals and further tables among the suspects up to `stop`, in order."""
        rows = self._rows
        lines = rows["line"]
        known_headers = _at_lines(lines, list(self._known_headers)).arg_true()
        ends = [0, *range(max(0, stop - FOOTER_ROWS), stop)] if is_last else [0]
        worded = set(_at_lines(lines, self._worded_misfits()).arg_true())
        headers = worded.union(self._suspects.headers(rows, self._stray_words.cleared), known_headers)
        totals = worded.union(self._suspects.totals(rows), ends)
        closing = set(self._suspects.with_figures(rows).tail(_CLOSING_ROWS)) if is_last else set()
        changes = set(self._suspects.changes(rows))

        indexes = sorted(index for index in headers | totals | changes if self._judged <= index < stop)
        for index, row in zip(indexes, self._as_rows(rows[indexes]), strict=True):
            if self._is_in_other_table(row.line):
                continue
            if index in headers:
                is_header = self._opens_other_table(index, row)
                self._stray_words.add(self._suspects.probed_cell(row), is_in_header=is_header)
                if is_header:
                    continue
            if index in totals:
                self._mark_if_total(index, row, index in closing)
            if index in changes:
                self._mark_if_table_without_header(index, row)

    def _worded_misfits(self) -> list[int]:
        """The lines of the misfits that do not start with a number or date, as broken records mostly do."""
        return [line for line, cells in self._misfits.items() if cells and not is_value(cells[0])]

    def _join_wrapped_lines(self, is_last: bool) -> None:
        """Joins the lines that continue a record to it, among the rows that are still to be judged."""
        if self._joiner is None or not self._rows.height:
            return
        rows, joined = self._joiner.join(self._rows[self._judged :], self._misfits, is_last)
        if joined.height:
            self._rows = self._rows[: self._judged].vstack(rows)
            cells = joined.drop("line", "after_blank").fill_null("").iter_rows()
            self._skipped += map(Skipped, joined["line"], repeat(Role.CONTINUATION), cells)

    def _as_rows(self, frame: pl.DataFrame) -> list[Row]:
        rows = []
        for *cells, line, after_blank in frame.iter_rows():
            if line in self._misfits:
                # A line that could not be split may be anything, so it counts as a full record.
                cells = list(self._misfits[line]) or ["?"] * self._layout.width
            rows.append(Row(line, [cell or "" for cell in cells], after_blank))
        return rows

    def _between(self, start: int, stop: int) -> list[Row]:
        return self._as_rows(self._rows[max(0, start) : stop])

    def _role_of(self, row: Row) -> Role:
        return self._verdicts[row.line].role if row.line in self._verdicts else Role.RECORD

    # Further tables, and the notes that end a table

    def _is_in_other_table(self, line: float) -> bool:
        """Lines must be asked about in order."""
        while self._repeated_headers and self._repeated_headers[0] < line:
            header_line = self._repeated_headers.pop(0)
            if self._other_tables and header_line > self._other_tables[-1].start:
                self._other_tables[-1].stop = min(header_line, self._other_tables[-1].stop)
        return bool(self._other_tables) and line < self._other_tables[-1].stop

    def _opens_other_table(self, index: int, row: Row) -> bool:
        is_known = row.line in self._known_headers
        may_be_names = row.size > 1 and (row.is_labels or CellShape.NUMBER not in row.kinds)
        if not is_known and not (may_be_names and index):
            return False
        records = self._layout.records
        has_names = len(row.loose_texts & self._layout.table.loose_names) > 1
        pattern = (row.after_blank, has_names, row.width == records.width, min(3, records.compare(row).unlike))
        if not is_known and self._header_habits.is_always(pattern, False):
            return False

        footer = self._footer(index)
        following = self._between(index, index + NEIGHBOURS)
        heads = range(len(footer), len(footer) + _MOST_HEADER_ROWS)
        role = self._roles(footer + following, heads)[len(footer)].role
        is_header = is_known or role in (Role.GROUPS, Role.HEADER)
        self._header_habits.add(pattern, is_header)
        if is_header:
            captions = _captions(footer, row)
            self._mark_notes(footer[: len(footer) - len(captions)])
            self._other_tables.append(OtherTable(row.line, [*captions, row][0].line))
        return is_header

    def _mark_if_table_without_header(self, index: int, row: Row) -> None:
        pattern = ("no header", row.kinds)
        if self._header_habits.is_always(pattern, False):
            return
        above = Records(self._between(index - NEIGHBOURS, index))
        following = self._between(index, index + NEIGHBOURS)
        is_table = not any(map(has_summary_label, following)) and above.are_followed_by_table(following)
        self._header_habits.add(pattern, is_table)
        if is_table:
            self._other_tables.append(OtherTable(0, row.line))

    def _footer(self, stop: int) -> list[Row]:
        """The rows before `stop` that are too sparse to be sure records. Totals are left out, and count as a gap."""
        records = self._layout.records
        rows: list[Row] = []
        for row in reversed(self._between(stop - FOOTER_ROWS, stop)):
            if self._role_of(row) is Role.TOTAL:
                rows[-1:] = [replace(below, after_blank=True) for below in rows[-1:]]
            elif self._role_of(row) is not Role.RECORD:
                continue
            elif records.is_sparse(row) or (row.size <= 2 and CellShape.NUMBER not in row.kinds[1:]):
                rows.append(row)
            else:
                break
        return rows[::-1]

    def _roles(self, rows: list[Row], heads: range = range(0)) -> list[Verdict]:
        passage = Passage(rows, table=self._layout.records, names=self._layout.table.loose_names, heads=heads)
        return best_roles(passage) if rows else []

    def _mark_notes(self, footer: list[Row]) -> None:
        for row, verdict in zip(footer, self._roles(footer), strict=True):
            if verdict.role is Role.NOTE:
                self._verdicts[row.line] = verdict

    # Totals

    def _may_be_total(self, row: Row, is_closing: bool = False) -> bool:
        """Whether the row is labelled as a summary, or has figures and either ends the table or lacks a name."""
        if has_summary_label(row):
            return True
        if broad_kind(row.at(self._layout.positions[0])) is CellShape.NUMBER or CellShape.NUMBER not in row.kinds:
            return False
        if is_closing or self._layout.records.is_foreign(row):
            return True
        return any(position in self._suspects.key_positions for position in self._layout.records.gaps_in(row))

    def _awaits_first_sum(self) -> bool:
        """Whether the first row may be the sum of all the others, and more of them are still to come."""
        is_unjudged = self._judged == 0 and self._rows.height <= SUMMED_ROWS + 1
        return is_unjudged and self._may_be_total(self._between(0, 1)[0])

    def _mark_if_total(self, index: int, row: Row, is_closing: bool) -> None:
        if not self._may_be_total(row, is_closing):
            return
        habits = self._totals.habits
        gaps = self._layout.records.gaps_in(row)
        pattern = (wording_of(row.total_label), tuple(gaps), row.width)
        is_near_end = index >= self._rows.height - FOOTER_ROWS
        if habits.is_always(pattern, False) and not is_near_end:
            return
        if habits.is_always(pattern, True) and row.total_label and gaps:
            self._mark_total(row, ("it is like the totals before it",))
            return

        partner = self._partner(index, row.total_label)
        features = self._total_features(index, row, partner)
        score = TOTALS.score(Role.TOTAL, features)
        habits.add(pattern, score.points >= ENOUGH)
        if score.points >= ENOUGH:
            if partner is not None and features.adds_up:
                self._mark_total(partner, score.reasons)
            self._mark_total(row, score.reasons)
        elif score.points > 0 and features.adds_up:
            self._totals.near_miss = row

    def _mark_total(self, row: Row, reasons: tuple[str, ...]) -> None:
        self._verdicts[row.line] = Verdict(Role.TOTAL, reasons, Role.RECORD)
        self._totals.last_line = row.line
        self._totals.near_miss = None

    def _partner(self, index: int, label: str) -> Row | None:
        """The near miss that a second one here would confirm. A category would have the same label again."""
        near_miss = self._totals.near_miss
        if near_miss is None or near_miss.line < self._rows["line"][max(0, index - FOOTER_ROWS)]:
            return None
        earlier_label = near_miss.total_label
        is_same_sort = wording_of(earlier_label) is wording_of(label)
        return near_miss if is_same_sort and (not label or label != earlier_label) else None

    def _total_features(self, index: int, row: Row, partner: Row | None) -> TotalFeatures:
        previous = next(iter(self._between(index - 1, index)), None)
        return TotalFeatures(
            row=row,
            table=self._layout.records,
            previous=previous,
            following=self._between(index + 1, index + 1 + NEIGHBOURS // 2),
            fetch_records=lambda: self._records_beside(index, partner),
            group_start=max(self._totals.last_line, partner.line if partner else 0),
            follows_a_total=previous is not None and previous.line == self._totals.last_line,
            has_a_precedent=self._totals.last_line > 0 or partner is not None,
        )

    def _records_beside(self, index: int, partner: Row | None) -> list[Row]:
        """The records that a row could add up: those above it, or for the first row all the others."""
        if index == 0:
            return self._between(1, self._rows.height) if self._rows.height <= SUMMED_ROWS + 1 else []
        above = self._between(index - GROUP_ROWS, index)
        return [row for row in above if self._role_of(row) is Role.RECORD and row != partner]


def _at_lines(lines: pl.Series, wanted: Sequence[int] | pl.Series) -> pl.Series:
    """A mask of the rows that start on these lines."""
    if len(wanted) == 0:
        return filled(len(lines), False)
    return lines.is_in(pl.Series(wanted, dtype=pl.Int64).implode())


def _captions(footer: Sequence[Row], header: Row) -> list[Row]:
    """The single cells directly above a further table's header, which are its title."""
    captions: list[Row] = []
    below = header
    for row in reversed(footer):
        if below.after_blank or row.size > 1 or not row.is_labels or row.is_worded_as_note:
            break
        captions.append(row)
        below = row
    return captions[::-1]
