"""Finding the row of the table that each returned row is a correction of, and what was changed in it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import PureWindowsPath

import polars as pl
from msgspec import Struct

from rowsift.corrections.respelling import has_two_readings, is_damaged, is_respelled, plain
from rowsift.corrections.returned import ReturnedFile, ReturnedRow
from rowsift.errors import RowsiftError
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.findings import joined_reasons
from rowsift.pipeline.outputs import rejects_schema
from rowsift.pipeline.placing import Lineage
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.values import NUMBER_TYPES
from rowsift.values.cells import decimal_mark_of
from rowsift.values.hints import hints
from rowsift.wording import listed, printable, quoted

_SAME_EXPORT = (
    "Corrections apply to the very export that was rejected. Check the source, and that whole rows were sorted."
)
# Out of 100: how much of a broken line must be left in its repair.
_LEAST_LIKENESS = 50
_CELLS_THAT_SHOW_A_MARK = 500


class SourceColumn(Struct, frozen=True):
    """A column of the rejects file, as one source has it."""

    headers: tuple[str, ...]
    """Its header, then any other keys that stand in for it."""
    type: str
    decimal_mark: str | None
    """None if the numbers near the row show none."""
    is_key: bool


class Origin(Struct, frozen=True, eq=False):
    """What the rows of one block have in common."""

    source: int
    path: str
    first_record: int
    headers: tuple[str, ...]
    columns: Mapping[str, SourceColumn]
    """By their names in a rejects file."""
    lineage: Lineage | None
    """The way back from rows to records, if there are steps."""


class Candidate(Struct, frozen=True, eq=False):
    """A row of the table that is on one of the returned lines."""

    origin: Origin
    position: int
    """In its block."""
    line: int
    raw: str | None
    cells: Mapping[str, str | None]
    reasons: str
    failed: frozenset[str]
    """The cells that its rejection is about."""


def candidates_in(plan: Plan, block: BlockResult, returned: ReturnedFile) -> list[Candidate]:
    """The block's rows that the file may correct. Of rows that share a line, only the rejected can be told apart."""
    lines = block.block.lines
    rows = (lines.is_in(returned.lines.implode()) & (block.rejected | lines.is_unique())).arg_true()
    if rows.is_empty():
        return []
    columns = _columns_by_rejects_name(plan, block)
    origin = _origin(plan, block, columns)
    cells = {name: _as_in_rejects(column)[rows].to_list() for name, column in columns.items()}
    rejecting = [finding for finding in block.findings if finding.cause.outcome == "reject"]
    reasons = joined_reasons(rejecting, rows).fill_null("")
    raws = block.block.raw_texts(rows)

    failed: list[set[str]] = [set() for _ in rows]
    for finding in rejecting:
        blamed = [name for name, column in columns.items() if plan.following(column.plan.name) & {*finding.cause.cells}]
        for index in finding.mask[rows].arg_true():
            failed[index].update(blamed)
    return [
        Candidate(
            origin,
            position,
            lines[position],
            raws[index],
            {name: texts[index] for name, texts in cells.items()},
            reasons[index],
            frozenset(failed[index]),
        )
        for index, position in enumerate(rows)
    ]


def _columns_by_rejects_name(plan: Plan, block: BlockResult) -> dict[str, ColumnResult]:
    by_header = {column.plan.header_in(block.source): column for column in block.columns if column.plan.is_read}
    names = [field.name for field in rejects_schema(plan).fields]
    own_names = names[len(names) - len(plan.as_read) :]
    headers = [placement[block.source] for _, placement in plan.as_read]
    return {name: by_header[header] for name, header in zip(own_names, headers, strict=True) if header is not None}


def _as_in_rejects(column: ColumnResult) -> pl.Series:
    filled = column.scanned.tidy.filled
    return filled.cells.text.zip_with(filled.given, column.raw) if filled else column.raw


def _origin(plan: Plan, block: BlockResult, columns: Mapping[str, ColumnResult]) -> Origin:
    keys = {name for key in plan.keys for name in key.columns}
    described = {
        name: SourceColumn(
            tuple(header for header in column.plan.spellings_in(block.source) if header is not None),
            column.plan.column.type,
            _decimal_mark(column),
            is_key=column.plan.name in keys or "key" in hints(column.plan.name),
        )
        for name, column in columns.items()
    }
    lineage = block.placed.edited.lineage
    return Origin(
        block.source,
        block.block.source.path,
        block.placed.source_block.first_record,
        lineage.before.names,
        described,
        lineage if lineage.stages else None,
    )


def _decimal_mark(column: ColumnResult) -> str | None:
    rules = column.plan.column
    if rules.type not in NUMBER_TYPES:
        return None
    marks = (
        rules.get("decimal_mark"),
        column.conventions.mark,
        decimal_mark_of(column.text.drop_nulls().head(_CELLS_THAT_SHOW_A_MARK)),
        rules.get("decimal_mark_by_default"),
    )
    return next(filter(None, marks), None)


class Match(Struct, frozen=True, eq=False, dict=True):
    """A returned row beside a row of the table."""

    returned: ReturnedRow
    row: Candidate
    stores_values: bool

    @cached_property
    def differing(self) -> list[str]:
        """The columns whose text differs at all. One that was deleted from the file does not."""
        returned = self.returned.cells
        return [
            name for name, cell in self.row.cells.items() if name in returned and plain(cell) != plain(returned[name])
        ]

    @cached_property
    def changed(self) -> list[str]:
        """The columns that a person has changed."""
        return [name for name in self.differing if not self._is_spreadsheets_doing(name)]

    @cached_property
    def agreeing(self) -> int:
        """How many cells that hold something are as they were."""
        return sum(
            name in self.returned.cells and name not in self.changed for name, cell in self.row.cells.items() if cell
        )

    @property
    def has_same_reasons(self) -> bool:
        """Whether the row is rejected as it was then. Reasons that were replaced by a comment are taken on trust."""
        names_a_column = ": " in self.returned.reasons and '"' in self.returned.reasons
        return bool(self.row.reasons) and (self.row.reasons in self.returned.reasons or not names_a_column)

    def _has_failed(self, name: str) -> bool:
        """Whether the cell is what was rejected. If the rules have changed since, the old reasons still quote it."""
        is_quoted = f'"{plain(self.row.cells[name]).strip()}"' in self.returned.reasons
        return is_quoted or (name in self.row.failed and self.has_same_reasons)

    def _is_spreadsheets_doing(self, name: str) -> bool:
        original = plain(self.row.cells[name])
        returned = plain(self.returned.cells[name])
        if not self._has_failed(name):
            return is_respelled(original, returned)
        # A workbook does not tell a date that someone typed from its own guess at 03/04/2026.
        may_be_a_guess = self.stores_values and has_two_readings(original) and is_respelled(original, returned)
        return may_be_a_guess or is_damaged(original.strip(), returned.strip())

    @cached_property
    def is_same_record(self) -> bool:
        if self.row.raw is not None:
            return self._raw_likeness >= _LEAST_LIKENESS
        if self.returned.raw is not None:
            return False
        others = [name for name in self.changed if not self._has_failed(name)]
        if not others:
            return True
        changes_a_key = any(self.row.origin.columns[name].is_key for name in others)
        return self.has_same_reasons and not changes_a_key and self.agreeing > len(others)

    @cached_property
    def _raw_likeness(self) -> float:
        from rapidfuzz import fuzz

        cells = " ".join(filter(None, self.returned.cells.values()))
        texts = [text for text in (self.returned.raw, cells) if text]
        return max((fuzz.WRatio(str(self.row.raw), text) for text in texts), default=0)

    @property
    def likeness(self) -> tuple[float, ...]:
        if self.row.raw is not None:
            return (self._raw_likeness,)
        return (-len(self.changed), self.row.reasons in self.returned.reasons)


def match_rows(returned: ReturnedFile, candidates: Sequence[Candidate], paths: Sequence[str]) -> Iterator[Match]:
    """Each returned row with its own row of the table. `paths` are the sources'. Raises for a row that has none."""
    path_of = _paths_meant(returned, paths)
    untaken: defaultdict[tuple[str, int], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        untaken[candidate.origin.path, candidate.line].append(candidate)
    for row in returned.rows:
        on_its_line = untaken[path_of[row.source], row.line]
        with_its_reasons = [
            candidate for candidate in on_its_line if candidate.reasons and candidate.reasons in row.reasons
        ]
        matches = [Match(row, candidate, returned.stores_values) for candidate in with_its_reasons or on_its_line]
        best = _best(matches, row, f"{path_of[row.source]} line {row.line:,}")
        on_its_line.remove(best.row)
        yield best


def _best(matches: Sequence[Match], row: ReturnedRow, target: str) -> Match:
    if not matches:
        raise RowsiftError(f"{row.place} corrects {target}, which has no row, or is corrected twice", _SAME_EXPORT)
    fitting = [match for match in matches if match.is_same_record]
    if not fitting:
        columns = [quoted(name) for name in matches[0].changed]
        differences = f": it differs in {listed(columns)}" if columns else ""
        raise RowsiftError(f"{row.place} is not the record on {target}{differences}", _SAME_EXPORT)
    best = max(fitting, key=lambda match: match.likeness)
    # Of rows that are alike in every cell, any will do.
    rivals = [match for match in fitting if match.likeness == best.likeness and match.row.cells != best.row.cells]
    if rivals and best.changed:
        raise RowsiftError(f"{row.place} fits several rows of {target}", "Change only the cells that were rejected.")
    return best


def _paths_meant(returned: ReturnedFile, paths: Sequence[str]) -> dict[str, str]:
    """The source that each _source means. It may have been moved since or, if it is the only one, renamed."""
    paths = list(dict.fromkeys(paths))
    named = dict.fromkeys(row.source for row in returned.rows)
    meant = {}
    for source in named:
        namesakes = [path for path in paths if PureWindowsPath(path).name == PureWindowsPath(source).name]
        if source in paths:
            meant[source] = source
        elif len(namesakes) == 1:
            meant[source] = namesakes[0]
        elif len(named) == len(paths) == 1:
            meant[source] = paths[0]
        else:
            raise RowsiftError(
                f"{printable(returned.path)} has rows of {quoted(source, 200)}, which is not among the sources",
                "Add that source, or delete those rows.",
            )
    return meant
