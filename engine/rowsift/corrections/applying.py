"""Turning what was changed in a returned file into hand edits, spelled as their source spells its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl
from msgspec import Struct

from rowsift.corrections.matching import Candidate, Match, SourceColumn, match_rows
from rowsift.corrections.respelling import is_same_moment, is_shortened, plain, read_moment
from rowsift.corrections.returned import ReturnedFile
from rowsift.errors import RowsiftError
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.locating import locate_edits
from rowsift.pipeline.records import RecordIndex
from rowsift.profile.edits import Edits
from rowsift.profile.edits.model import IDENTITY
from rowsift.profile.parsing import error_context
from rowsift.steps.declaration import CELL_CHANGES
from rowsift.structs import replace
from rowsift.values import NUMBER_TYPES
from rowsift.values.cells import read_amount
from rowsift.wording import counted, printable, quoted

_MARK_BETWEEN_DIGITS = re.compile(r"(?<=[0-9])[.,](?=[0-9])")
_CHANGES = pl.Schema({"number": pl.UInt32, "action": pl.String, "column": pl.String, "value": pl.String})


class _Change(NamedTuple):
    """An edit of the record with that number."""

    number: int
    action: str
    column: str | None
    value: str | None


class Corrected(Struct, frozen=True):
    edits: Edits
    """The earlier edits, and the corrections."""
    path: str
    rows_returned: int
    rows_corrected: int
    cells_respelled: int
    """Those that differ only as a spreadsheet makes them differ, and so were left as they were."""

    @property
    def note(self) -> str:
        note = f"Applied corrections to {self.rows_corrected:,} of the {counted(self.rows_returned, 'row')}"
        note += f" in {printable(self.path)}."
        if self.cells_respelled:
            note += f" Left out: {counted(self.cells_respelled, 'cell')} that a spreadsheet may have respelled."
        return note


def apply_corrections(
    returned: ReturnedFile, candidates: Sequence[Candidate], inputs: Inputs, edits: Edits
) -> Corrected:
    """Add the file's changes to the edits. Raises if a row is not the table's, or a new value has two readings."""
    matches = list(match_rows(returned, candidates, [source.info.path for source in inputs.sources]))
    translator = _Translator(returned, matches, inputs)
    changes: list[_Change] = []
    rows_corrected = 0
    for match in matches:
        with error_context(match.returned.place):
            row_changes = translator.changes(match)
        changes += row_changes
        rows_corrected += bool(row_changes)
    respelled = sum(len(match.differing) - len(match.changed) for match in matches)
    return Corrected(_with_changes(edits, changes, inputs), returned.path, len(matches), rows_corrected, respelled)


def _with_changes(edits: Edits, changes: Sequence[_Change], inputs: Inputs) -> Edits:
    if not changes:
        return edits
    frame = pl.DataFrame(list(dict.fromkeys(changes)), _CHANGES, orient="row")
    # Rows that a step made of one record share some of its cells.
    if frame.drop("value").is_duplicated().any():
        raise RowsiftError("Two corrections give one cell of the source different values", "Make those rows agree.")
    index = RecordIndex(inputs.blocks)
    headers = dict.fromkeys(name for header in inputs.headers for name in header.names)
    edits = replace(locate_edits(edits, inputs, index).edits, headers=tuple(headers))
    records = frame.join(index.identify(frame["number"]), on="number", maintain_order="left")
    for (action, column), group in records.partition_by("action", "column", as_dict=True).items():
        edits = edits.adding(group.select(IDENTITY), action, column, group["value"])
    return edits


class _Translator:
    """Reads new values as the returned file means them, and spells them as their source would."""

    def __init__(self, returned: ReturnedFile, matches: Sequence[Match], inputs: Inputs) -> None:
        self._returned = returned
        self._inputs = inputs
        self._has_respelled_dates = any(
            is_same_moment(plain(match.row.cells[name]), plain(match.returned.cells[name]))
            for match in matches
            for name in match.differing
            if name not in match.changed
        )

    def changes(self, match: Match) -> list[_Change]:
        if match.row.raw is not None:
            return self._repair(match)
        cells = []
        for name, value in self._new_values(match).items():
            header, *stand_ins = match.row.origin.columns[name].headers
            # An emptied cell must be emptied under its other spellings too, or one of them would show through.
            cells += [(match.row.position, key, value) for key in ([header] if value else [header, *stand_ins])]
        origin = match.row.origin
        if origin.lineage and cells:
            cells = (
                origin.lineage.trace_changes(pl.DataFrame(cells, CELL_CHANGES, orient="row"))
                .select(*CELL_CHANGES)
                .rows()
            )
        return [_Change(origin.first_record + row, "set", header, value) for row, header, value in cells]

    def _repair(self, match: Match) -> list[_Change]:
        """A broken line is repaired by filling in its cells, or else by mending its _raw."""
        origin = match.row.origin
        source = self._inputs.sources[origin.source]
        text = plain(match.returned.raw)
        if match.changed:
            if origin.lineage:
                raise RowsiftError("its cells cannot be filled in, because the profile has steps", "Mend _raw instead.")
            cells = {origin.columns[name].headers[0]: value for name, value in self._new_values(match).items()}
            text = source.raw_record(origin.headers, tuple(map(cells.get, origin.headers)))
        elif text.strip() == plain(match.row.raw).strip():
            return []
        try:
            source.parse_record(text)
        except RowsiftError:
            # The line stays broken, and so is rejected again.
            return []
        position = match.row.position
        if origin.lineage:
            position = origin.lineage.origins(pl.Series([position], dtype=pl.UInt32))["position"][0]
        return [_Change(origin.first_record + position, "repair", None, text)]

    def _new_values(self, match: Match) -> dict[str, str | None]:
        values = {}
        for name in match.changed:
            value = match.returned.cells[name]
            with error_context(name):
                values[name] = None if value is None else self._as_source_would(value, match.row.origin.columns[name])
        return values

    def _as_source_would(self, value: str, column: SourceColumn) -> str:
        if is_shortened(value) and column.type != "float":
            raise RowsiftError(f"{quoted(value)} may have lost digits", "Format the cell as text, and type it again.")
        if column.type in NUMBER_TYPES:
            return self._number(value, column.decimal_mark)
        if column.type in ("date", "datetime"):
            return self._date(value)
        return value

    def _number(self, value: str, source_mark: str | None) -> str:
        amount = read_amount(value)
        if amount is None or not _MARK_BETWEEN_DIGITS.search(value):
            return value
        mark = amount.shown_mark
        if mark is None and self._returned.stores_values and "." in value:
            mark = "."
            if source_mark is None:
                # Either mark reads this alike.
                return f"{amount.value.scaleb(3):f}e-3"
        if mark is None:
            # Spreadsheets that write decimal commas put semicolons between cells.
            mark = "," if self._returned.delimiter == ";" else "."
            if source_mark != mark:
                remedy = "Write it with no thousands mark and, if it has three decimal places, with a fourth."
                raise RowsiftError(f"{quoted(value)} could have a decimal point or a decimal comma", remedy)
        if source_mark in (mark, None):
            return value
        return _MARK_BETWEEN_DIGITS.sub(lambda found: "," if found[0] == "." else ".", value)

    def _date(self, value: str) -> str:
        """In ISO form if it has one reading. One with two follows its source, unless the file shows another locale."""
        moment = read_moment(value.strip())
        if moment is None or moment.day is None or not moment.day.depends_on_order:
            return value
        if len(moment.days) == 1 and moment.day.short_year is None:
            return moment.days.pop().isoformat() + moment.clock_text
        if len(moment.days) > 1 and self._has_respelled_dates:
            raise RowsiftError(
                f"{quoted(value)} could have the day or the month first, since a spreadsheet has respelled the dates",
                "Save the file as xlsx, or write the date like 2026-01-31.",
            )
        return value
