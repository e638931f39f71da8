"""What the columns of some records hold, and how another row compares with them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import dropwhile
from statistics import median_high

from rowsift.layout.cells import VALUE_KINDS, CellShape, broad_kind, column_kind, is_dashes, is_year
from rowsift.layout.rows import JUDGED_COLUMNS, Row, usual_width
from rowsift.values.vocabulary import CURRENCY_SYMBOL

_ADDRESS = re.compile(r"\S+@\S+\.\w+|https?://\S+")
_SERIAL_CODE = re.compile(r"[A-Z/-]*\d{3}[\dA-Z/-]*")
_DIGITS = re.compile(r"\d+")
_SIGN = re.compile(f"%|{CURRENCY_SYMBOL}")


@lru_cache(maxsize=2**12)
def _code_shape(text: str) -> str:
    """What codes of one sort share: `leaf-12` gives `leaf-9`, and `E0601` gives `A9`. Plain words have no shape."""
    if _ADDRESS.fullmatch(text):
        return "@"
    if _SERIAL_CODE.fullmatch(text):
        text = re.sub("[A-Z]", "A", text)
    return _DIGITS.sub("9", text) if _DIGITS.search(text) else ""


class ColumnSample:
    """The cells that a few records have in one position."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.texts = Counter(filter(None, cells))

    @cached_property
    def kind(self) -> CellShape:
        return column_kind(self.texts.elements())

    @cached_property
    def code_shape(self) -> str:
        """The shape that nearly all its cells have, if they are codes or addresses."""
        shapes = Counter(map(_code_shape, self.texts.elements()))
        return next((shape for shape, count in shapes.items() if 4 * count > 3 * shapes.total()), "")

    @property
    def holds_addresses(self) -> bool:
        """Whether its cells are email or web addresses."""
        return self.code_shape == "@"

    @property
    def is_categories(self) -> bool:
        """Whether a few words keep coming."""
        return self.kind is CellShape.TEXT and 2 * len(self.texts) <= self.texts.total()

    def has(self, pattern: str | re.Pattern[str]) -> bool:
        return any(re.search(pattern, text) for text in self.texts)


@dataclass(frozen=True)
class Comparison:
    """How the cells of a row compare with the columns of some records."""

    unlike: int
    """Cells that could not be in their column, such as a word among numbers."""
    alike: int
    """Numbers, dates and codes like the others in their column."""
    recurring: int
    """Words that their column has too."""
    common: int
    """Words that their column has often."""
    novel: int
    """Words that their column lacks, though it has only a few different ones."""

    @property
    def is_heading(self) -> bool:
        return self.unlike > 2 * self.alike

    @property
    def is_record(self) -> bool:
        if self.unlike or self.alike:
            return self.alike > self.unlike
        return self.common > 1


class Records:
    """A few records of one table, seen as columns."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def columns(self) -> list[ColumnSample]:
        count = min(JUDGED_COLUMNS, max((row.width for row in self.rows), default=0))
        return [ColumnSample([row.at(position) for row in self.rows]) for position in range(count)]

    @cached_property
    def width(self) -> int:
        return usual_width(self.rows)

    @cached_property
    def size(self) -> int:
        """How many cells a record usually fills."""
        sizes = [row.size for row in self.rows if row.size > 1]
        return median_high(sizes) if sizes else min(1, len(self.rows))

    def kind_at(self, position: int) -> CellShape:
        return self.columns[position].kind if position < len(self.columns) else CellShape.MISSING

    def positions_of(self, *kinds: CellShape) -> list[int]:
        return [position for position, column in enumerate(self.columns) if column.kind in kinds]

    def has_other_kinds_than(self, other: "Records") -> bool:
        """Whether a column that both fill holds one kind of cell here and another there."""
        pairs = ({ours.kind, theirs.kind} for ours, theirs in zip(self.columns, other.columns, strict=False))
        return any(len(kinds - {CellShape.MISSING}) > 1 for kinds in pairs)

    @cached_property
    def typical(self) -> list[Row]:
        """The rows that are surely records: well filled, with no total's label, and not a sparser first or last row."""
        fewest = max(2, self.size * 2 // 3 + 1)
        rows = [row for row in self.rows if row.size >= fewest and not row.total_label]
        for end in (0, -1):
            if len(rows) > 2 and rows[end].size < self.size:
                del rows[end]
        return rows

    @cached_property
    def usual_positions(self) -> list[int]:
        """The cells that a record hardly ever leaves empty."""
        with_values = [row for row in self.rows if not row.is_labels and not row.total_label]
        return [
            position
            for position in range(len(self.columns))
            if 5 * sum(not row.at(position) for row in self.typical) < len(self.typical)
            and 2 * sum(not row.at(position) for row in with_values) <= len(with_values)
        ]

    @cached_property
    def has_stray_words(self) -> bool:
        """Whether several records have both values and a word where a value belongs."""
        return sum(self.compare(row).unlike > 0 for row in self.typical if not row.is_labels) > 1

    @cached_property
    def name_positions(self) -> list[int]:
        """The usual cells that hold words and never just dashes. Dashes there are a gap; elsewhere they mean nil."""
        return [
            position
            for position in self.usual_positions
            if self.kind_at(position) is CellShape.TEXT and not any(is_dashes(row.at(position)) for row in self.typical)
        ]

    def gaps_in(self, row: Row) -> list[int]:
        """The usual cells that the row leaves empty."""
        return [
            position
            for position in self.usual_positions
            if not row.at(position) or (is_dashes(row.at(position)) and position in self.name_positions)
        ]

    def are_followed_by_table(self, rows: Sequence[Row]) -> bool:
        """Whether these rows have other kinds of column, and none of them could be one of the records."""
        other = Records(rows)
        pairs = [(ours.kind, theirs.kind) for ours, theirs in zip(self.columns, other.columns, strict=False)]
        changed = [theirs for ours, theirs in pairs if ours is not theirs and CellShape.MISSING not in (ours, theirs)]
        has_other_columns = len(changed) > 1 and any(kind in VALUE_KINDS for kind in changed)
        is_regular = all(row.width == self.width and not other.compare(row).unlike for row in rows)
        is_foreign = all(self.compare(row).unlike for row in rows)
        return min(len(self), len(other)) > 2 and has_other_columns and is_regular and is_foreign

    def is_sparse(self, row: Row) -> bool:
        """Whether the row fills at most half as many cells as the records, or is a note that delimiters cut up."""
        is_cut_prose = row.width != self.width and row.is_worded_as_note
        return self.size > 1 and (2 * row.size <= self.size or is_cut_prose)

    @cached_property
    def before_footer(self) -> "Records":
        """The records without any sparse ones at their end, which may be notes."""
        return Records(list(dropwhile(self.is_sparse, reversed(self.rows)))[::-1])

    @cached_property
    def sure(self) -> "Records":
        """Only the typical records. In a short table the rows that sum it up would outvote them."""
        return Records(self.typical) if self.typical else self

    def is_foreign(self, row: Row) -> bool:
        """Whether the row starts with a word where the records have a number or a date."""
        is_among_values = len(self.sure) > 1 and self.sure.kind_at(row.start) in VALUE_KINDS
        return is_among_values and broad_kind(row.texts[0]) is CellShape.TEXT

    def has_most_cells_of(self, row: Row) -> bool:
        """Whether most of the row's cells are words or codes such as the records have, in whichever column."""
        shapes = {column.code_shape for column in self.columns if column.kind is CellShape.TEXT} - {""}
        texts = row.texts[:JUDGED_COLUMNS]
        known = sum(
            _code_shape(text) in shapes or any(text in column.texts for column in self.columns) for text in texts
        )
        return 2 * known > len(texts)

    def compare(self, row: Row) -> Comparison:
        unlike = alike = recurring = common = novel = 0
        numbers_are_names = self._are_numbers_names(row)
        for cell, kind, column in zip(row.cells, row.kinds, self.columns, strict=False):
            text = cell.strip()
            if kind is CellShape.MISSING:
                continue
            if kind is CellShape.NUMBER and (numbers_are_names or _is_heading_number(text, row, column)):
                fits = False
            elif column.kind in VALUE_KINDS:
                fits = kind is column.kind
            elif column.code_shape and _code_shape(text) in (column.code_shape, ""):
                fits = bool(_code_shape(text))
            else:
                recurring += text in column.texts
                common += column.texts[text] >= max(2, len(self.rows) / 4)
                novel += text not in column.texts and column.is_categories
                continue
            alike += fits
            unlike += not fits
        return Comparison(unlike, alike, recurring, common, novel)

    def _are_numbers_names(self, row: Row) -> bool:
        """Whether the row's numbers run in even steps that the records do not have, as weeks or wavelengths do."""
        if row.step is None or not self.rows or any(record.step == row.step for record in self.rows[:2]):
            return False
        lacks_corner = not row.at(0) and 0 in self.usual_positions
        has_named_corner = row.kinds[0] is CellShape.TEXT and self.kind_at(0) in VALUE_KINDS
        if lacks_corner or has_named_corner or len(row.numbers) > 5:
            return True
        under_numbers = [
            column for kind, column in zip(row.kinds, self.columns, strict=False) if kind is CellShape.NUMBER
        ]
        with_small_numbers = sum(column.has(r"^\d$") for column in under_numbers)
        return row.is_counting and 2 * with_small_numbers < len(under_numbers)


def _is_heading_number(text: str, row: Row, column: ColumnSample) -> bool:
    """Whether a number names its column: a year above other figures, or a band such as `10%` above plain ones."""
    if column.kind is not CellShape.NUMBER:
        return False
    if not is_year(text):
        return len(row.numbers) > 2 and _SIGN.search(text) is not None and not column.has(_SIGN)
    is_one_of_several = len(set(row.numbers)) > 1 and all(map(is_year, row.numbers))
    if is_one_of_several:
        # A year may have a fraction, as `1969.25` has.
        return not all(is_year(other.split(".")[0]) for other in column.texts if broad_kind(other) is CellShape.NUMBER)
    return not column.has(r"^\d{4}$")
