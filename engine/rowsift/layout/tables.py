"""The tables among the first rows of a source, and which of them is read."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct, field

from rowsift.layout.cells import CellShape, signature
from rowsift.layout.columns import Records
from rowsift.layout.features import NEIGHBOURS, ExpectedColumns, Passage, share_of_expected
from rowsift.layout.grammar import best_roles
from rowsift.layout.headers import header_labels
from rowsift.layout.model import Role, Verdict
from rowsift.layout.rows import Row
from rowsift.names import loosely

# So many records tell what a table's columns hold.
DESCRIBED_RECORDS = 50
# A table with more records is no summary of another.
_SUMMARY_RECORDS = 15
# A table with no more records than this may be skipped like a title.
_METADATA_RECORDS = 5


class TableCandidate(Struct, dict=True):
    """The rows of one table, as far as they are among the first rows."""

    header: list[Row] = field(default_factory=list)
    attributes: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    """Its records, with any totals among them."""

    @property
    def first_row(self) -> Row:
        return (self.header or self.rows)[0]

    @property
    def first_line(self) -> int:
        return self.first_row.line

    @cached_property
    def labels(self) -> list[str]:
        return header_labels(self.header)

    @cached_property
    def loose_names(self) -> frozenset[str]:
        return frozenset(loosely(label) for label in self.labels if label)

    @cached_property
    def records(self) -> Records:
        return Records(self.rows[:DESCRIBED_RECORDS])

    @cached_property
    def length(self) -> int:
        """How many of its rows are more than lone words, which may be the titles of the next table."""
        return sum(row.size > 1 or not row.is_labels for row in self.rows) if self.records.size > 1 else len(self.rows)

    def fit(self, expected: ExpectedColumns) -> float:
        """The share of a profile's columns that it has."""
        made_up = {f"column{position + 1}" for position in range(self.records.width) if not self.header}
        return share_of_expected(made_up | self.loose_names, expected)

    def shares_most_names(self, other: "TableCandidate") -> bool:
        fewer = min(len(self.loose_names), len(other.loose_names))
        return 2 * len(self.loose_names & other.loose_names) > fewer > 1

    @property
    def is_metadata(self) -> bool:
        """Whether it is no more than a few lines about the file, or a list of keys and values."""
        is_keys_and_values = self.records.size <= 2 and len({row.kinds[1:2] for row in self.rows}) > 1
        return len(self.rows) <= _METADATA_RECORDS or is_keys_and_values

    def may_be_skipped_for(self, later: "TableCandidate") -> bool:
        """Whether it is metadata, and cannot be the start of the later table, cut off by a record taken for names."""
        is_one_block = self.records.width == later.records.width and not later.first_row.after_blank
        is_as_wide = len(self.loose_names) >= len(later.loose_names) > 2 and self.records.size > 1
        may_be_its_start = is_one_block and is_as_wide and not self.records.has_other_kinds_than(later.records)
        return self.is_metadata and not self.shares_most_names(later) and not may_be_its_start

    def gives_way_to(self, later: "TableCandidate") -> bool:
        """Whether it only introduces the later table, as an account's summary does its transactions."""
        count = self.length
        if self.shares_most_names(later) and count > 1:
            return False
        if count > _SUMMARY_RECORDS and not self.is_metadata:
            return False
        if later.records.size > self.records.size:
            is_key_list = self.records.size <= 2 and self.is_metadata
            if count <= 1 or is_key_list or (later.is_dated and not self.is_dated):
                return True
        return self._is_far_shorter_than(later)

    def _is_far_shorter_than(self, later: "TableCandidate") -> bool:
        count = len(self.rows)
        if count <= 1:
            return len(later.rows) > count
        return len(later.rows) > 4 * count and later.records.size >= self.records.size

    @property
    def is_dated(self) -> bool:
        return bool(self.records.positions_of(CellShape.DATE))


def judge_rows(rows: Sequence[Row], expected: ExpectedColumns) -> dict[int, Verdict]:
    """The role of each of the first rows of a source, by line. `rows` has no blank ones."""
    judged = _without_long_runs(rows)
    found = best_roles(Passage(judged, expected))
    by_line = {row.line: verdict for row, verdict in zip(judged, found, strict=True)}
    verdicts = {}
    latest = found[0]
    for row in rows:
        latest = by_line.get(row.line, latest)
        verdicts[row.line] = latest
    return verdicts


def _without_long_runs(rows: Sequence[Row]) -> list[Row]:
    """The rows, with only the start of each long run of similar ones. The rest of a run shares their role."""
    kept = []
    run_length = 0
    pattern: tuple[int, ...] = ()
    for row in rows:
        previous_pattern = pattern
        pattern = (row.width, row.size > 1, row.is_labels, row.after_blank, row.is_labels and row.is_names)
        run_length = run_length + 1 if pattern == previous_pattern else 1
        if run_length <= NEIGHBOURS + _SUMMARY_RECORDS:
            kept.append(row)
    return kept


def tables_in(rows: Sequence[Row], verdicts: dict[int, Verdict]) -> list[TableCandidate]:
    """The tables that the roles make. Where a header comes again, its table goes on."""
    tables: list[TableCandidate] = []
    previous = Role.TITLE
    for row in rows:
        role = verdicts[row.line].role
        opens_header = role in (Role.GROUPS, Role.HEADER) and previous is not Role.GROUPS
        if opens_header or (role is Role.RECORD and not tables):
            tables.append(TableCandidate())
        if role in (Role.GROUPS, Role.HEADER, Role.UNITS):
            tables[-1].header.append(row)
        elif role is Role.ATTRIBUTE:
            tables[-1].attributes.append(row)
        elif role is Role.RECORD:
            tables[-1].rows.append(row)
        previous = role

    by_header: dict[tuple[str, ...], TableCandidate] = {}
    for table in tables:
        first = by_header.setdefault(tuple(signature(row.cells).casefold() for row in table.header), table)
        if first is not table:
            first.rows += table.rows
    return list(by_header.values())


def main_table(tables: Sequence[TableCandidate], expected: ExpectedColumns) -> TableCandidate:
    """The first table that is more than a summary, among those that best fit a profile's columns."""
    best_fit = max(table.fit(expected) for table in tables)
    chosen, *others = [table for table in tables if table.fit(expected) == best_fit]
    for later in others:
        if chosen.gives_way_to(later):
            chosen = later
    return chosen
