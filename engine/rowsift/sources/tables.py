"""From the rows of a file or sheet to blocks of records: skips what is not data, and sets the footer aside."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import polars as pl

from rowsift.blocks import Block, SourceInfo
from rowsift.layout.cells import is_rule
from rowsift.layout.footers import A_TOTAL, IN_ANOTHER_TABLE, OPENING_ROWS, footer, other_header
from rowsift.layout.layout import PADDING, PAGE_NUMBER, SIGNATURE_SEPARATOR, Layout, signature
from rowsift.layout.reordering import Reorderings
from rowsift.layout.subtotals import Subtotals
from rowsift.layout.totals import FOOTER_ROWS, SUMMED_ROWS, Line, may_open_with_sum, opens_with_sum, opens_with_total
from rowsift.sources.faults import Fault, broken_frame, stray_cell
from rowsift.sources.scanning import cell_schema


@dataclass
class Grid:
    """Consecutive rows, blank ones included."""

    frame: pl.DataFrame
    """The columns of `cell_schema`, then `line`. A row with a fault has only nulls for cells."""
    faults: dict[int, Fault] = field(default_factory=dict)
    skipped: int = 0
    fraction: float = 1.0
    last: bool = False


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[pl.Series]:
    """Short rows are filled up with nulls."""
    columns = zip(cell_schema(width), zip_longest([""] * width, *rows), strict=False)
    return [pl.Series(name, [cell or None for cell in cells[1:]], pl.String) for name, cells in columns]


def table_blocks(
    grids: Iterable[Grid], layout: Layout, info: Callable[[], SourceInfo], spell: Callable[[Sequence[str]], str]
) -> Iterator[Block]:
    sieve = _Sieve(layout, spell)
    for grid in grids:
        sieve.add(grid)
        if (count := sieve.settled(grid.last)) or grid.last:
            yield sieve.take(count, info(), grid.fraction)


@dataclass
class _OtherTable:
    header: int
    start: int
    stop: float = math.inf


class _Sieve:
    """Holds back the latest rows, because only what follows them shows whether they are a footer."""

    def __init__(self, layout: Layout, spell: Callable[[Sequence[str]], str]) -> None:
        self._layout, self._spell = layout, spell
        self._columns = list(cell_schema(layout.width))
        self._rows = pl.DataFrame()
        self._faults: dict[int, Fault] = {}
        self._skipped = layout.lines_above
        self._ends_blank = False
        self._repeated_headers: list[int] = []
        self._others: list[_OtherTable] = []
        self._reorderings, self._reordered = Reorderings(layout.header_cells, layout.value_positions), set[int]()
        self._searched_to = 0
        self._subtotals, self._total_lines = Subtotals(layout, FOOTER_ROWS), set[int]()
        self._is_at_top, self._may_be_sum = True, False

    def add(self, grid: Grid) -> None:
        self._faults |= grid.faults
        rows = self._without_skipped(grid)
        self._skipped += grid.skipped + grid.frame.height - rows.height
        for position in set(range(self._layout.width)).difference(self._layout.positions):
            if rows[:, position].null_count() < rows.height:
                for line in self._lines(rows.filter(pl.nth(position).str.strip_chars(PADDING) != "")):
                    self._faults.setdefault(line.number, stray_cell(line.cells, position, self._spell(line.cells)))
        self._rows = self._rows.vstack(rows) if self._rows.width else rows
        if self._layout.finds_footer:
            self._total_lines.update(self._subtotals.among(rows))
            self._reordered.update(self._reorderings.among(rows))

    def settled(self, last: bool) -> int:
        """Marks the footers that can be told by now, and says how many rows will not change any more."""
        height = self._rows.height
        if not self._layout.finds_footer:
            return height
        if height and not self._judge_first_row(last):
            return 0
        self._find_other_tables(height if last else max(0, height - OPENING_ROWS))
        if last and not self._in_other_table(math.inf):
            self._mark_footer(height)
        return height if last else max(0, height - OPENING_ROWS - FOOTER_ROWS)

    def take(self, count: int, info: SourceInfo, fraction: float) -> Block:
        rows, self._rows = self._rows.head(count), self._rows.slice(count)
        lines = rows["line"].rechunk()
        end = lines[-1] if count else 0
        if totals := [number for number in self._total_lines if number <= end]:
            for line in self._lines(rows.filter(lines.is_in(totals))):
                self._set_aside(line, *A_TOTAL)
            self._total_lines.difference_update(totals)
        for other in self._others:
            reason = f"{IN_ANOTHER_TABLE}; set header_line to {other.header} to read that one"
            for line in self._lines(rows.filter((lines >= other.start) & (lines < other.stop))):
                self._set_aside(line, "second table", reason)
        self._others = [other for other in self._others if other.stop > end]
        numbers = sorted(number for number in self._faults if number <= end)
        faults = [self._faults.pop(number) for number in numbers]
        cells = rows[:, list(self._layout.positions)].rechunk()
        at = lines.search_sorted(pl.Series(numbers, dtype=pl.Int64))
        if faults and any(column.null_count() < len(at) for column in cells[at]):
            cells = pl.DataFrame([column.scatter(at, None) for column in cells])
        skipped, self._skipped = self._skipped, 0
        return Block(info, self._layout.names, tuple(cells), lines, broken_frame(at, faults), skipped, fraction)

    def _judge_first_row(self, last: bool) -> bool:
        """Marks it if it is a total. False while that takes more rows to tell."""
        height, layout = self._rows.height, self._layout
        if self._is_at_top and (last or height > FOOTER_ROWS):
            self._is_at_top, top = False, self._lines(self._rows.head(FOOTER_ROWS))
            if opens_with_total(top, layout):
                self._total_lines.add(top[0].number)
            else:
                self._may_be_sum = may_open_with_sum(top, layout)
        is_too_long = height > SUMMED_ROWS + 1
        if self._may_be_sum and (last or is_too_long):
            self._may_be_sum = False
            if not is_too_long and opens_with_sum(self._lines(self._rows), layout):
                self._total_lines.add(self._rows["line"][0])
        return not (self._is_at_top or self._may_be_sum)

    def _without_skipped(self, grid: Grid) -> pl.DataFrame:
        """The grid less its blank rows and repeated headers, with a column `after_blank`."""
        frame, layout = grid.frame, self._layout
        # One column rules out nearly every row, so few are looked at whole.
        position = layout.positions[0]
        key = frame[:, position]
        starts = [(repeat.split(SIGNATURE_SEPARATOR) + [""] * position)[position] for repeat in layout.repeats]
        suspect = (key < "!") | (key >= "\xa0")
        for start in filter(None, set(starts)):
            suspect |= key.str.starts_with(start)
        suspects = frame.with_row_index().filter(suspect.fill_null(True))
        if grid.faults:
            suspects = suspects.filter(~pl.col("line").is_in(pl.Series(list(grid.faults), dtype=pl.Int64).implode()))
        if suspects.is_empty():
            after_blank = pl.repeat(False, frame.height, eager=True)
            if self._ends_blank and frame.height:
                after_blank[0], self._ends_blank = True, False
            return frame.with_columns(after_blank=after_blank)
        cells = pl.col(self._columns).fill_null("").str.strip_chars(PADDING)
        signatures = suspects.select(
            pl.concat_str(cells, separator=SIGNATURE_SEPARATOR).str.strip_chars_end(SIGNATURE_SEPARATOR)
        ).to_series()
        signatures = signatures.str.replace_all(PAGE_NUMBER, "#")
        # A line drawn under the header parts what follows from the table when it comes again, as a blank row does.
        rules = [repeat for repeat in layout.repeats if is_rule(repeat.split(SIGNATURE_SEPARATOR))]
        blanks = suspects.filter(signatures.is_in(["", *rules]))
        repeats = suspects.filter(signatures.is_in(list(layout.repeats.difference(rules))))
        if layout.header_cells:
            self._repeated_headers += suspects["line"].filter(signatures == signature(layout.header_cells)).to_list()
        blank = pl.repeat(False, frame.height, eager=True).scatter(blanks["index"], True)
        frame = frame.with_columns(after_blank=blank.shift(fill_value=self._ends_blank))
        self._ends_blank = blank[-1]
        return frame.filter(~blank.scatter(repeats["index"], True)) if blanks.height or repeats.height else frame

    def _find_other_tables(self, stop: int) -> None:
        if not stop:
            return
        rows, values = self._rows, self._layout.value_positions
        openings = rows.with_row_index().head(stop).filter(rows["after_blank"].head(stop))
        if openings.height:
            has_no_value = (
                pl.all_horizontal(~pl.col(f"c{at}").str.contains(r"^\W*\d").fill_null(False) for at in values)
                if values
                else pl.col(self._columns[-1]).is_null()
            )
            openings = openings.filter(has_no_value, pl.col("line") > self._searched_to)
        self._searched_to = rows["line"][stop - 1]
        reordered = {number for number in self._reordered if number <= self._searched_to}
        self._reordered -= reordered
        starts = pl.Series(sorted({*openings["line"], *reordered}), dtype=pl.Int64)
        for index, number in zip(rows["line"].search_sorted(starts) if len(starts) else (), starts, strict=True):
            if not self._in_other_table(number):
                opening = self._lines(rows.slice(index, OPENING_ROWS))
                header = number if number in reordered else other_header(opening, self._layout)
                if header is not None:
                    self._mark_footer(index)
                    self._others.append(_OtherTable(header, number))
        self._in_other_table(self._searched_to)

    def _in_other_table(self, line: float) -> bool:
        """Lines must be asked about in order. Another table lasts until this one's header comes again."""
        passed = [number for number in self._repeated_headers if number < line]
        del self._repeated_headers[: len(passed)]
        if not self._others:
            return False
        other = self._others[-1]
        other.stop = min([other.stop, *(number for number in passed if number > other.start)])
        return line < other.stop

    def _mark_footer(self, stop: int) -> None:
        lines = self._lines(self._rows[max(0, stop - FOOTER_ROWS) : stop])
        found = footer(lines, self._layout)
        for line in lines:
            if line.number in found:
                self._set_aside(line, *found[line.number])

    def _set_aside(self, line: Line, kind: str, reason: str) -> None:
        raw = self._faults[line.number].raw if line.is_broken else self._spell(line.cells)
        self._faults[line.number] = Fault(kind, reason, raw, line.cells)

    def _lines(self, rows: pl.DataFrame) -> list[Line]:
        return [
            Line(number, fault.cells, after_blank, True, False)
            if (fault := self._faults.get(number))
            else Line(number, [cell or "" for cell in cells], after_blank, False, number in self._total_lines)
            for *cells, number, after_blank in rows.iter_rows()
        ]
