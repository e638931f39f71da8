"""Whether a table has headings between its rows, and not merely some records with empty cells."""

import re
from collections import Counter
from functools import cached_property
from typing import Any

from msgspec import Struct

from rowsift.assist.reshape.proposal import Reshape, Scales
from rowsift.assist.reshape.sample import SampleColumn, TableTop, form_of, share
from rowsift.names import distinct_names, loosely
from rowsift.steps.sections import HEADING_MARKS, lone_cells, title_above_header
from rowsift.values.header_words import category_of, period_of

# A heading stands in one of the first few columns, or in the last.
_HEADING_COLUMNS = 3
_EVERY_LONE_CELL = "."


class Headed(Struct, eq=False, dict=True):
    """A column, and the rows that have a cell in no other."""

    sample: TableTop
    column: SampleColumn
    lone_cells: dict[int, str]
    """By row."""

    @cached_property
    def records(self) -> list[int]:
        is_broken = self.sample.block.is_broken.to_list()
        return [row for row in range(self.sample.height) if row not in self.lone_cells and not is_broken[row]]

    @cached_property
    def record_cells(self) -> list[str]:
        """What the records have in this column."""
        return [self.column.cells[row] for row in self.records if self.column.cells[row]]

    @cached_property
    def pattern(self) -> str | None:
        """A pattern for the headings, if some lone cells have a mark that no record has and others have not."""
        for mark in HEADING_MARKS:
            marked = sum(re.search(mark, cell) is not None for cell in self.lone_cells.values())
            is_common_among_records = share(self.record_cells, re.compile(mark).search) > 0.1
            if 0 < marked < len(self.lone_cells) and not is_common_among_records:
                return mark if marked >= max(2, len(self.lone_cells) / 2) else _EVERY_LONE_CELL
        return None

    @cached_property
    def headings(self) -> dict[int, str]:
        return {row: cell for row, cell in self.lone_cells.items() if re.search(self.pattern or "", cell)}

    @property
    def opens_table(self) -> bool:
        return min(self.headings) < self.records[0]

    @cached_property
    def title(self) -> str | None:
        """The line directly above the header, if the first records have no other heading."""
        return None if self.opens_table else title_above_header(self.sample.block)

    @cached_property
    def is_title_a_heading(self) -> bool:
        if self.title is None:
            return False
        header_repeats = any(line.reason.startswith("repeated header") for line in self.sample.block.skipped)
        most_words = max(len(heading.split()) for heading in self.headings.values())
        return header_repeats or len(self.title.split()) <= most_words


_SCALES = Scales[Headed]()
evidence = _SCALES.evidence


def propose_sections(sample: TableTop) -> list[Reshape]:
    candidates = []
    if len(sample.columns) < 2:
        return []
    for column in dict.fromkeys([*sample.columns[:_HEADING_COLUMNS], sample.columns[-1]]):
        cells = lone_cells(sample.block, column.name).to_list()
        candidates.append(Headed(sample, column, {row: cell for row, cell in enumerate(cells) if cell}))
    best = _SCALES.best([headed for headed in candidates if headed.lone_cells and headed.records])
    return [] if best is None else [best.as_reshape("sections", _settings(best.candidate))]


@evidence(2, "rows of a single cell have records under them")
def has_several_headings(it: Headed) -> bool:
    return len(it.headings) + it.is_title_a_heading > 1


@evidence(3, "the table starts with a heading")
def opens_the_table(it: Headed) -> bool:
    return it.opens_table or it.is_title_a_heading


@evidence(3, "the headings have a column to themselves")
def has_its_own_column(it: Headed) -> bool:
    return not it.record_cells


@evidence(3, "the headings are written differently from the records")
def is_unlike_the_records(it: Headed) -> bool:
    usual = Counter(map(_look, it.record_cells[:40]))
    return bool(usual) and share(it.headings.values(), lambda heading: usual[_look(heading)] == 0) > 0.7


@evidence(1, "the records fill their other cells")
def has_full_records(it: Headed) -> bool:
    others = [column for column in it.sample.columns[:8] if column is not it.column]
    return sum(all(column.cells[row] for row in it.records) for column in others) > 1


@evidence(-4, "they are too many, or have no records under them")
def has_empty_sections(it: Headed) -> bool:
    last_record = it.records[-1]
    empty = share(it.headings, lambda row: row + 1 in it.headings or row > last_record)
    return empty > 0.3 or len(it.headings) > len(it.records)


@evidence(-4, "they go on with the records' numbers or dates")
def is_like_the_records(it: Headed) -> bool:
    shapes = {re.sub(r"\d", "0", cell) for cell in it.record_cells if re.search(r"\d", cell)}
    return share(it.headings.values(), lambda heading: re.sub(r"\d", "0", heading) in shapes) > 0.5


@evidence(-2, "the records have gaps too")
def has_sparse_records(it: Headed) -> bool:
    others = [column for column in it.sample.columns[:8] if column is not it.column]
    is_any_full = any(all(column.cells[row] for row in it.records) for column in others)
    return not is_any_full


def _look(cell: str) -> tuple[object, ...]:
    return form_of(cell), cell.isupper(), ":" in cell, cell[0].isalnum()


def _settings(it: Headed) -> dict[str, Any]:
    settings: dict[str, Any] = {"into": _new_name(it) if it.record_cells else it.column.name}
    if it.column is not it.sample.columns[0]:
        settings["column"] = it.column.name
    if it.pattern is not None:
        settings["pattern"] = it.pattern
    if it.title is not None:
        settings["first_above"] = it.is_title_a_heading
    return settings


def _new_name(it: Headed) -> str:
    """What the headings are: region for "Region: North" and for "North", year for "2025", or else section."""
    headings = list(it.headings.values())
    first_word = re.split("[ :]", headings[0])[0]
    is_shared = len(headings) > 1 and all(heading.startswith(first_word) for heading in headings)
    kinds = {period_of(heading) or category_of(heading) for heading in headings}
    name = "section"
    if is_shared and first_word.isalpha():
        name = first_word.lower()
    elif len(kinds) == 1:
        name = kinds.pop() or name
    taken = [loosely(column.name) for column in it.sample.columns]
    return distinct_names([*taken, name])[-1]
