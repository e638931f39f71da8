"""Where the table of a file or sheet starts, and which columns it has."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from rowsift.blocks import are_reject_columns
from rowsift.errors import RowsiftError
from rowsift.layout.cells import VALUE_KINDS, signature
from rowsift.layout.columns import Records
from rowsift.layout.features import ExpectedColumns
from rowsift.layout.model import Role, Verdict
from rowsift.layout.rows import Row, filled_rows
from rowsift.layout.tables import TableCandidate, judge_rows, main_table, tables_in
from rowsift.layout.widths import Shape, WidthOptions, shape_of
from rowsift.wording import counted

# A row that is no record by fewer points than this is in doubt.
_SURE_MARGIN = 1
_AS_SET = ("the read options say so",)


class LayoutOptions(WidthOptions, Protocol):
    """The read options that bear on the layout. None means: detect it."""

    @property
    def table_number(self) -> int | None: ...
    @property
    def header_line(self) -> int | None: ...
    @property
    def header_rows(self) -> int | None: ...
    @property
    def keep_footer(self) -> bool | None: ...


class Answer(Struct, frozen=True):
    label: str
    options: tuple[tuple[str, object], ...]
    """The read options that settle the doubt this way."""


class Doubt(Struct, frozen=True):
    """A line that was not read as a record but may be one. It is a reject until the question is answered."""

    line: int
    question: str
    answers: tuple[Answer, ...]


class Layout(Struct, frozen=True):
    """What a reader needs to cut a source into records, and how that was found."""

    header_line: int
    """0 for none."""
    first_line: int
    """Where the records start."""
    names: tuple[str, ...]
    positions: tuple[int, ...]
    """Which cell of a row each name stands for. The other cells are empty margins."""
    width: int
    shortest: int
    """A record has from `shortest` to `width` cells."""
    spills: bool
    """Whether cells past the last column are more of its text."""
    is_strict: bool
    """Whether a record with extra cells is too long even if they are empty."""
    records: Records
    """The first records, which show what each column holds."""
    finds_footer: bool
    """Whether totals, notes and further tables are looked for."""
    table: TableCandidate
    tables: tuple[TableCandidate, ...]
    """All the tables among the first rows, in order."""
    first_rows: Sequence[Row]
    head: dict[int, Verdict]
    """The role of each line before `first_line` that is not blank."""
    doubts: tuple[Doubt, ...]
    notes: tuple[str, ...]
    learned: tuple[tuple[str, object], ...]
    """Read options that a profile must remember, since a replay does not guess them."""

    @property
    def value_positions(self) -> list[int]:
        """The cells that hold numbers or dates."""
        return self.records.positions_of(*VALUE_KINDS)

    def spread(self, names: Sequence[str], cells: Sequence[str | None]) -> list[str]:
        """Named cells as a whole row."""
        named = dict(zip(names, cells, strict=False))
        row = [""] * self.width
        for name, position in zip(self.names, self.positions, strict=True):
            row[position] = named.get(name) or ""
        return row


def fit(first_rows: Sequence[Row], expected: ExpectedColumns) -> float:
    """The share of a profile's columns that the best table among these rows has, from 0 to 1."""
    rows = filled_rows(first_rows)
    tables = tables_in(rows, judge_rows(rows, expected)) if rows else []
    return max((table.fit(expected) for table in tables), default=0)


def find_layout(first_rows: Sequence[Row], options: LayoutOptions, path: str) -> Layout:
    """The layout of a source that starts with these rows, blank ones included."""
    rows = filled_rows(first_rows) or [row for row in first_rows if row.size]
    if not rows:
        raise RowsiftError(f"{path} is empty", "Check that the export finished.")
    is_rejects = are_reject_columns(first_rows[0].cells)
    choice = _as_rejects(rows) if is_rejects else _choose(rows, options, path)
    table = choice.table
    shape = shape_of(table, options)
    first_line = _first_line(table, first_rows)
    head = {row.line: _head_verdict(row, choice, shape.records) for row in rows if row.line < first_line}
    return Layout(
        header_line=table.header[0].line if table.header else 0,
        first_line=first_line,
        names=shape.names,
        positions=shape.positions,
        width=shape.width,
        shortest=shape.shortest,
        spills=shape.spills,
        is_strict=shape.is_strict,
        records=shape.records,
        finds_footer=not options.keep_footer and not is_rejects and len(shape.positions) > 1,
        table=table,
        tables=tuple(choice.tables),
        first_rows=first_rows,
        head=head,
        doubts=_doubts(head, table),
        notes=(*_notes(choice, rows, options), *shape.notes),
        learned=_learned(choice, shape, options),
    )


class _Choice(Struct, frozen=True):
    """The table to read, among those that were found."""

    table: TableCandidate
    tables: list[TableCandidate]
    verdicts: dict[int, Verdict]
    is_set: bool = False
    """Whether the user said where the header is, which leaves no doubt about the lines above."""


def _as_rejects(rows: list[Row]) -> _Choice:
    """A rejects file has its header on top, and a record on every other line."""
    table = TableCandidate(rows[:1], [], rows[1:])
    return _Choice(table, [table], {rows[0].line: Verdict(Role.HEADER)}, is_set=True)


def _choose(rows: list[Row], options: LayoutOptions, path: str) -> _Choice:
    """The table that the options name, unless another has more of the columns that the profile expects."""
    expected = options.expected_columns
    if options.header_line == 0 or options.header_rows == 0:
        return _with_header_at(rows, rows[0].line, 0)
    if options.header_line is None:
        found = _detect(rows, options, path)
        if options.header_rows is None:
            return found
        return _with_header_at(rows, found.table.first_line, options.header_rows)

    has_that_line = any(row.line == options.header_line for row in rows)
    as_set = _with_header_at(rows, options.header_line, options.header_rows or 1) if has_that_line else None
    fit_as_set = as_set.table.fit(expected) if as_set else 0
    if expected and fit_as_set < 1:
        found = _detect(rows, options, path)
        if found.table.fit(expected) > fit_as_set:
            return found
    if as_set is None:
        raise RowsiftError(f"{path} has no header on line {options.header_line:,}", "Correct header_line.")
    return as_set


def _detect(rows: list[Row], options: LayoutOptions, path: str) -> _Choice:
    expected = options.expected_columns
    verdicts = judge_rows(rows, expected)
    tables = tables_in(rows, verdicts)
    table = main_table(tables, expected)
    number = options.table_number
    if number is not None and number <= len(tables):
        if tables[number - 1].fit(expected) == table.fit(expected):
            table = tables[number - 1]
    elif number is not None and not table.fit(expected):
        raise RowsiftError(
            f"{path} has no table {number}: its first rows hold {counted(len(tables), 'table')}",
            "Correct table_number, or set header_line to read a table further down.",
        )
    return _Choice(table, tables, verdicts)


def _with_header_at(rows: list[Row], line: int, count: int) -> _Choice:
    """The table whose header takes `count` rows from this line on."""
    start = next(index for index, row in enumerate(rows) if row.line == line)
    header = rows[start : start + count]
    body = rows[start + count :]
    verdicts = {row.line: Verdict(Role.TITLE, _AS_SET) for row in rows[:start]}
    verdicts |= {row.line: Verdict(Role.HEADER, _AS_SET) for row in header}

    # The model still says where the table ends.
    found = tables_in(rows[start:], judge_rows(rows[start:], ()))
    later = [table for table in found[1:] if body and table.first_line > body[0].line]
    end = later[0].first_line if later else rows[-1].line + 1
    repeats = {signature(row.cells) for row in header}
    table = TableCandidate(header, [], [row for row in body if row.line < end and signature(row.cells) not in repeats])
    return _Choice(table, [table, *later], verdicts, is_set=True)


def _first_line(table: TableCandidate, first_rows: Sequence[Row]) -> int:
    """The line after the header. A header's cells may span lines, so it is that of the next row."""
    if not table.header:
        return table.first_line
    last = max(row.line for row in table.header + table.attributes)
    return next((row.line for row in first_rows if row.line > last), last + 1)


def _learned(choice: _Choice, shape: Shape, options: LayoutOptions) -> tuple[tuple[str, object], ...]:
    learned: dict[str, object] = {}
    if shape.is_padded_by_guess:
        learned["pad_short_rows"] = True
    if shape.spills and options.join_extra_cells is None:
        learned["join_extra_cells"] = True
    if choice.table is not choice.tables[0]:
        learned["table_number"] = choice.tables.index(choice.table) + 1
    return tuple(learned.items())


def _head_verdict(row: Row, choice: _Choice, records: Records) -> Verdict:
    """The role of a row above the records. One that could be a record is given a role that makes it a reject."""
    verdict = choice.verdicts[row.line]
    table = choice.table
    if choice.is_set:
        return verdict
    if row.line >= table.first_line:
        is_close = verdict.margin < _SURE_MARGIN
        return Verdict(Role.DOUBTFUL, verdict.reasons, verdict.role, verdict.margin) if is_close else verdict

    owner = next((other for other in choice.tables if row in other.header or row in other.rows), None)
    if owner is not None and not owner.may_be_skipped_for(table):
        return Verdict(Role.OTHER_TABLE, ("it is in a table above the one that is read",))
    if _could_be_a_record(row, records):
        return Verdict(Role.DOUBTFUL, ("its cells are like those of the records",), Role.TITLE)
    if verdict.role is Role.TITLE:
        return verdict
    return Verdict(Role.TITLE, ("it is in a short summary above the table",), Role.OTHER_TABLE)


def _could_be_a_record(row: Row, records: Records) -> bool:
    """Whether the row fills the records' usual cells with values of their kinds, perhaps after a `#`."""
    if row.size < 2 or row.texts[0].endswith(":"):
        return False
    uncommented = Row(row.line, [row.cells[0].lstrip("# "), *row.cells[1:]])
    comparison = records.compare(uncommented)
    is_alike = comparison.is_record and not comparison.unlike
    # A word and a number are as likely to be a key and its value.
    is_telling = records.size > 2 or comparison.alike > 1
    return is_alike and is_telling and len(records.gaps_in(uncommented)) <= records.size // 4


def _doubts(head: dict[int, Verdict], table: TableCandidate) -> tuple[Doubt, ...]:
    return tuple(_doubt(line, table) for line, verdict in head.items() if verdict.role is Role.DOUBTFUL)


def _doubt(line: int, table: TableCandidate) -> Doubt:
    """The question about a doubtful line in or above the table's header."""
    header_line = table.first_line if table.header else 0
    as_found = (("header_line", header_line), ("header_rows", len(table.header)))
    if line < table.first_line:
        question = f"Line {line} is above the table, but looks like a record. Is it one?"
        no = Answer("No, skip it", as_found)
        yes = Answer("Yes, read every line as a record", (("header_line", 0),))
    else:
        rows_before = sum(row.line < line for row in table.header)
        question = f"Is line {line} part of the header, or a record?"
        no = Answer("Part of the header", as_found)
        yes = Answer("A record", (("header_line", header_line), ("header_rows", rows_before)))
    return Doubt(line, question, (no, yes))


def _notes(choice: _Choice, rows: Sequence[Row], options: LayoutOptions) -> list[str]:
    """What the user should know about the lines that were not read as records."""
    table = choice.table
    notes = []
    if table.attributes:
        skipped = counted(len(table.attributes), "row")
        notes.append(f"Skipped {skipped} under the header. If there is data in them, set header_rows to 1.")
    if len(table.header) > 1 and options.header_rows is None:
        notes.append(f"Joined {len(table.header)} rows into the header. If there is data in them, set header_rows.")
    if not choice.is_set and any(row.size > 1 for row in rows if row.line < table.first_line):
        skipped = counted(table.first_line - 1, "line")
        notes.append(f"Skipped {skipped} above the table. If there is data in them, set header_line.")
    is_one_column = len(rows) > 2 and all(row.width == 1 for row in rows)
    if is_one_column and any(all(mark in row.cells[0] for row in rows) for mark in ",;\t"):
        notes.append(
            "Each line is one cell. If quotes enclose whole lines, save the file again with its columns split."
        )
    return notes
