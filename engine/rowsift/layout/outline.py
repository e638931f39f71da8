"""The first lines of a source with the role that each was given, and the tables among them, as plain data."""

from collections.abc import Sequence

import polars as pl
from msgspec import Struct

from rowsift.layout.body import Body
from rowsift.layout.cells import cell_at, is_rule
from rowsift.layout.layout import Layout
from rowsift.layout.mending import Mender
from rowsift.layout.model import Role, Verdict
from rowsift.layout.rows import Row
from rowsift.layout.skipping import Misfits

_SHOWN_LINES = 200
_PREVIEW_ROWS = 3


class OutlinedLine(Struct, frozen=True):
    line: int
    cells: tuple[str, ...]
    role: str
    """Such as "title", "header" or "record"."""
    reasons: tuple[str, ...]
    runner_up: str | None


class OutlinedTable(Struct, frozen=True):
    number: int
    header_line: int
    """0 for none."""
    names: tuple[str, ...]
    preview: tuple[tuple[str, ...], ...]
    """Its first records."""
    is_chosen: bool
    options: tuple[tuple[str, object], ...]
    """The read options that choose it. One that is None is to be unset."""


class Outline(Struct, frozen=True):
    lines: tuple[OutlinedLine, ...]
    tables: tuple[OutlinedTable, ...]


def outline(layout: Layout) -> Outline:
    """How the first rows of a source are read."""
    verdicts = layout.head | _body_verdicts(layout)
    lines = []
    for row in layout.first_rows[:_SHOWN_LINES]:
        verdict = verdicts.get(row.line) or _plain_verdict(row, layout)
        runner_up = verdict.runner_up.value if verdict.runner_up else None
        lines.append(OutlinedLine(row.line, tuple(row.cells), verdict.role.value, verdict.reasons, runner_up))
    tables = [
        OutlinedTable(
            number=number,
            header_line=table.first_line if table.header else 0,
            names=tuple(filter(None, table.labels)),
            preview=tuple(tuple(row.cells) for row in table.rows[:_PREVIEW_ROWS]),
            is_chosen=table is layout.table,
            options=(("table_number", number), ("header_line", None), ("header_rows", None)),
        )
        for number, table in enumerate(layout.tables, 1)
    ]
    return Outline(tuple(lines), tuple(tables))


def _plain_verdict(row: Row, layout: Layout) -> Verdict:
    if not row.size or is_rule(row.cells):
        return Verdict(Role.BLANK)
    if row.size == 1 and row.is_labels and layout.records.size > 2:
        return Verdict(Role.SECTION, ("it has a single word or phrase, and is read as a record",), Role.RECORD)
    return Verdict(Role.RECORD)


def _body_verdicts(layout: Layout) -> dict[int, Verdict]:
    """The rows below the header that are no records, found just as they are when the source is read."""
    rows = [row for row in layout.first_rows if row.line >= layout.first_line]
    body = Body(layout)
    body.add(*_as_frame(rows, layout))
    settled = body.finish()

    verdicts = {row.line: Verdict(row.role) for row in settled.skipped} | settled.verdicts
    for table in settled.other_tables:
        verdict = Verdict(Role.OTHER_TABLE, (f"a further table starts on line {table.start}",))
        verdicts |= {row.line: verdict for row in rows if table.start <= row.line < table.stop and row.size}
    return verdicts


def _as_frame(rows: Sequence[Row], layout: Layout) -> tuple[pl.DataFrame, Misfits]:
    """The rows as a reader would hand them over."""
    mender = Mender(layout, ",")
    fitting: list[Sequence[str]] = []
    misfits = {}
    for row in rows:
        cells = row.cells if layout.shortest <= row.width <= layout.width else mender.mended(row.cells)
        fitting.append(cells or ())
        if cells is None:
            misfits[row.line] = row.cells
    columns = [
        pl.Series(str(position), [cell_at(cells, position) or None for cells in fitting], pl.String)
        for position in range(layout.width)
    ]
    lines = pl.Series("line", [row.line for row in rows], pl.Int64)
    return pl.DataFrame([*columns, lines]), misfits
