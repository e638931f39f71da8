"""What can be said of a row from the rows around it. `evidence` turns these features into points."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from msgspec import Struct

from rowsift.layout.cells import CellShape, broad_kind, is_value
from rowsift.layout.columns import Comparison, Records
from rowsift.layout.rows import Row
from rowsift.names import loosely
from rowsift.values.vocabulary import NOTES_HEADING

# So many rows beside a row tell what their columns hold.
NEIGHBOURS = 20
# So many rows at the top may be a header whatever they look like.
_TOP_ROWS = 4

_DIGIT = re.compile(r"\d")
_HAS_YEAR = re.compile(r"(?:1[7-9]|20)\d\d")

ExpectedColumns = Sequence[Sequence[str]]


def share_of_expected(names: set[str], expected: ExpectedColumns) -> float:
    """The share of a profile's columns that are among these loosely spelled names."""
    found = sum(any(loosely(header) in names for header in headers) for headers in expected)
    return found / len(expected) if expected else 0


class Passage(Struct, frozen=True, dict=True):
    """Consecutive rows that are judged together, blank ones left out."""

    rows: Sequence[Row]
    expected_columns: ExpectedColumns = ()
    table: Records | None = None
    """The table in which the passage starts, or None at the top of a source."""
    names: frozenset[str] = frozenset()
    """The names of that table's columns, loosely spelled."""
    heads: range | None = None
    """The indexes of the only rows that may belong to a header, if that is known."""

    @cached_property
    def usual_size(self) -> int:
        """How many cells most of the rows fill."""
        return Records(self.rows).size

    @cached_property
    def first_of_several(self) -> int:
        """The index of the first row that fills several cells and is no remark."""
        return next((index for index, row in enumerate(self.rows) if row.size > 1 and not row.is_remark), 0)

    @cached_property
    def bulk(self) -> int | None:
        """The index of the first row of the commonest pattern among rows with numbers or dates."""
        with_values = [row for row in self.rows if row.size > 1 and not row.is_labels and not row.is_key_and_value]
        patterns = Counter(row.kinds for row in with_values)
        if not patterns:
            return None
        commonest = patterns.most_common(1)[0][0]
        return next(index for index, row in enumerate(self.rows) if row.kinds == commonest)

    @cached_property
    def features(self) -> list["RowFeatures"]:
        return [RowFeatures(self, index) for index in range(len(self.rows))]


class RowFeatures:
    """One row of a passage. Each feature is worked out when it is first asked for."""

    def __init__(self, passage: Passage, index: int) -> None:
        self.passage = passage
        self.index = index
        self.row = passage.rows[index]
        self.previous = passage.rows[index - 1] if index else None
        self.next = passage.rows[index + 1] if index + 1 < len(passage.rows) else None

    @cached_property
    def may_head_a_table(self) -> bool:
        """Whether it is near the top or breaks the pattern of the rows before. Only such rows are weighed as heads."""
        row = self.row
        if self.passage.heads is not None:
            return self.index in self.passage.heads
        if self.previous is None or self.index < self.passage.first_of_several + _TOP_ROWS:
            return True
        follows_a_break = row.after_blank or self.previous.size == 1 or self.previous.width != row.width
        if row.is_labels:
            return follows_a_break or self._stands_out or self.shares_names or self.expected_share > 0
        return follows_a_break and all(other.kinds != row.kinds for other in self.before(NEIGHBOURS))

    @property
    def _stands_out(self) -> bool:
        """Whether one of the last few rows has values, a blank row above it, or fewer cells."""
        return any(not other.is_labels or other.after_blank or other.size < self.row.size for other in self.before(3))

    def before(self, count: int) -> Sequence[Row]:
        """Up to so many of the rows before it."""
        return self.passage.rows[max(0, self.index - count) : self.index]

    @cached_property
    def is_apart(self) -> bool:
        """Whether a blank row comes before it, in a passage that does not have one before every row."""
        before = self.before(2)
        is_double_spaced = len(before) == 2 and all(row.after_blank or row.line == 1 for row in before)
        return self.follows_rare_blank and not (is_double_spaced and before[-1].size == self.row.size)

    @cached_property
    def follows_rare_blank(self) -> bool:
        """Whether a blank row comes before it, and blank rows are not strewn among the records, as empty ones are."""
        table = self.passage.table
        earlier = self.before(NEIGHBOURS) if table is None else table.before_footer.rows
        gaps = sum(row.after_blank and row.width == self.row.width for row in earlier)
        return self.row.after_blank and gaps < max(3, len(earlier) / 4)

    @cached_property
    def expected_share(self) -> float:
        return share_of_expected(self.row.loose_texts, self.passage.expected_columns)

    @cached_property
    def is_in_key_list(self) -> bool:
        """Whether it is among keys with values of mixed kinds, above a table that is wider or starts with values."""
        rows = self.passage.rows
        bulk = self.passage.bulk
        if not self.row.is_key_and_value or bulk is None or bulk <= self.index:
            return False
        rest = rows[self.index : bulk]
        may_head_the_bulk = len(rest) <= 2 and all(row.is_labels and row.size == rows[bulk].size for row in rest)
        if may_head_the_bulk or (self.series_start is not None and rows[bulk].size == 2):
            return False
        nearby = rows[max(0, self.index - NEIGHBOURS // 2) : min(bulk, self.index + NEIGHBOURS // 2)]
        return _has_mixed_values(nearby)

    # The rows below

    @cached_property
    def series_start(self) -> int | None:
        """The index at which a time series starts, if only rows such as `Unit,%` come between."""
        rows = self.passage.rows
        if _DIGIT.search(self.row.at(0)):
            return None
        following = rows[self.index + 1 : self.index + 1 + NEIGHBOURS]
        between = list(takewhile(lambda row: not _DIGIT.search(row.at(0)), following))
        start = self.index + 1 + len(between)
        series = rows[start : start + 3]
        is_dated = len(series) == 3 and all(
            row.kinds[0] is CellShape.DATE or _HAS_YEAR.search(row.at(0)) for row in series
        )
        # A blank row shortly before the series comes before its header, or its header and units.
        has_own_header = any(row.after_blank for row in between[-2:])
        is_one_block = all(row.width == self.row.width for row in between) and not has_own_header
        return start if is_dated and is_one_block and series[0].width == self.row.width else None

    @cached_property
    def below(self) -> Records:
        """The records that would be under it if it were a header."""
        start = self.series_start or self.index + 1
        return _nearest_records(self.passage.rows[start : start + NEIGHBOURS], self.row)

    @cached_property
    def to_below(self) -> Comparison:
        return self.below.compare(self.row)

    @property
    def next_features(self) -> "RowFeatures | None":
        """The next row's features, if that row comes directly below and is about as wide."""
        if self.next is None or self.next.after_blank or abs(self.next.width - self.row.width) > 1:
            return None
        return self.passage.features[self.index + 1]

    @property
    def is_lone_cell(self) -> bool:
        """Whether it has one cell in a wider table, and cannot be the one name of two columns, as in `name,`."""
        is_one_of_two = self.row.width == 2 and (self.row.start == 1 or self.row.is_names)
        is_at_top = self.index <= self.passage.first_of_several
        if self.row.size > 1 or (is_one_of_two and is_at_top):
            return False
        return self.passage.usual_size > 1 or (self.row.width > 1 and not is_at_top)

    @cached_property
    def names_every_column(self) -> bool:
        """Whether it has a name of its own for each column that the records fill. The corner may be blank."""
        used = [position for position, column in enumerate(self.below.columns) if column.texts]
        is_one_short = self.row.width == self.row.size == self.below.width - 1
        is_complete = is_one_short or all(self.row.at(position) for position in used[1:])
        return is_complete and self.row.size > 1 and not self.row.has_repeats

    # The rows above

    @cached_property
    def above(self) -> Records:
        """The records that it would follow if it were one."""
        if self.passage.table is not None:
            return self.passage.table
        nearest_first = self.before(NEIGHBOURS)[::-1]
        return _nearest_records(nearest_first, self.row, upwards=True)

    @cached_property
    def to_above(self) -> Comparison:
        return self.above.compare(self.row)

    @cached_property
    def shares_names(self) -> bool:
        """Whether most of its cells are names from the header further up."""
        passage = self.passage
        names = passage.names
        first = passage.features[passage.first_of_several]
        if passage.table is None and self.index > first.index and not first.to_below.is_record:
            names = frozenset(first.row.loose_texts)
        shared = [name for name in self.row.loose_texts & names if not is_value(name)]
        # Among words alone, single letters are as likely to be answers or grades.
        if shared and all(len(name) == 1 for name in shared) and not self.to_above.unlike:
            return False
        return len(shared) > 1 and (len(shared) == len(names) or 3 * len(shared) > 2 * self.row.size)

    @cached_property
    def is_sparse(self) -> bool:
        """Whether it fills at most half as many cells as the records above."""
        return self.above.is_sparse(self.row)

    @cached_property
    def is_under_notes_heading(self) -> bool:
        """Whether it is in a list under a heading such as `Notes`, whose numbered lines can look like records."""
        for row in [self.row, *reversed(self.before(3 * NEIGHBOURS))]:
            if row.size > 2 or is_value(row.texts[-1]):
                return False
            if row.size == 1 and NOTES_HEADING.fullmatch(row.texts[0]):
                return row.after_blank or row.texts[0].endswith(":")
        return False


def _has_mixed_values(rows: Sequence[Row]) -> bool:
    """Whether the values beside these rows' keys are partly words and partly not, as no column's are."""
    values = [row.texts[1] for row in rows if row.is_key_and_value]
    words = sum(broad_kind(value) is CellShape.TEXT for value in values)
    return 1 < words < len(values) < 6 * words


def _nearest_records(neighbours: Sequence[Row], row: Row, *, upwards: bool = False) -> Records:
    """The first run of records among a row's neighbours, without the units before it or the next table after it."""
    run: list[Row] = []
    for neighbour in neighbours:
        if _is_heading_or_repeat(neighbour, row):
            continue
        may_open_table = bool(run) and neighbour.is_labels
        if may_open_table and (_is_gap_between(run[-1], neighbour, upwards) or not run[-1].is_labels):
            break
        run.append(neighbour)
    # Far narrower rows are notes, such as numbered ones, and say nothing of the columns.
    width = max((record.width for record in run[:3]), default=0)
    run = [record for record in run if 2 * record.width > width]
    with_values = [record for record in run if not record.is_labels]
    is_mostly_words = len(run) - len(with_values) > max(3, len(with_values))
    return Records(run if is_mostly_words or not with_values else with_values)


def _is_heading_or_repeat(neighbour: Row, row: Row) -> bool:
    """Whether the neighbour is a lone word, or has all the row's words again, and so tells nothing of the columns."""
    if neighbour.size == 1:
        return row.width > 1 and broad_kind(neighbour.texts[0]) is CellShape.TEXT
    return row.is_labels and row.size > 1 and neighbour.texts[: row.size] == row.texts


def _is_gap_between(nearer: Row, further: Row, upwards: bool) -> bool:
    return nearer.after_blank if upwards else further.after_blank
