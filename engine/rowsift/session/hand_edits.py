"""What a person does to rows by hand. Each function returns the next document, for `Session.change`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.pipeline.findings import Waiver
from rowsift.pipeline.rows import BlockResult, text_judged
from rowsift.profile.edits import Edits
from rowsift.profile.edits.model import IDENTITY
from rowsift.series import any_of
from rowsift.session.history import Document
from rowsift.session.result import Result
from rowsift.session.session import Session
from rowsift.wording import quoted

Rows = Sequence[int] | pl.Series


def current_edits(session: Session) -> Edits:
    """Return the edits as the table now names its records, so that new ones can join them."""
    result = session.evaluate()
    headers = dict.fromkeys(name for header in result.inputs.headers for name in header.names)
    return replace(result.located_edits.edits, headers=tuple(headers))


def _document_with(session: Session, edits: Edits) -> Document:
    return replace(session.document, edits=edits)


def set_cells(session: Session, rows: Rows, column: str, values: str | pl.Series | None) -> Document:
    """Set one value in all the rows, or one in each. A value is text as a source would hold it: the rules apply."""
    result = session.evaluate()
    if not result.plan.column(column).is_read:
        raise RowsiftError(f"{quoted(column)} is computed", "Edit the cells it comes from, or its rule.")
    changes = pl.DataFrame({"row": pl.Series(rows, dtype=pl.UInt32)})
    changes = changes.with_columns(value=pl.lit(values).cast(pl.String)).unique("row", keep="last").sort("row")
    if changes.is_empty():
        return session.document

    source_changes = []
    offset = 0
    for block, positions in result.split_by_block(changes["row"]):
        block_values = changes["value"].slice(offset, len(positions))
        source_changes.append(_changes_to_source(block, result.plan.positions[column], positions, block_values))
        offset += len(positions)
    numbered = pl.concat(source_changes)
    records = numbered.join(session.table.identify(numbered["number"]), on="number", maintain_order="left")

    # What was accepted was the old value, and whatever was computed from it.
    edits = current_edits(session).unaccepting(session.identify(changes["row"]), result.plan.following(column))
    for (header,), group in records.partition_by("column", as_dict=True).items():
        edits = edits.adding(group.select(IDENTITY), "set", header, group["value"])
    return _document_with(session, edits)


def _changes_to_source(block: BlockResult, column_position: int, rows: pl.Series, values: pl.Series) -> pl.DataFrame:
    """Return the `number` of each record whose cell must change, with the `column` and the new `value`."""
    if block.block.is_broken[rows].any():
        raise RowsiftError("A line that did not parse has no cells", "Repair the line first.")
    column = block.columns[column_position].plan
    header, *stand_ins = column.spellings_in(block.source) or [None]
    if header is None:
        raise RowsiftError(f"This row's source has no column {quoted(column.name)}", "Give the column a default.")
    cells = pl.DataFrame({"row": rows}).with_columns(column=pl.lit(header), value=values)
    # An emptied cell must be emptied under its other spellings too, or one of them would show through.
    emptied = cells.filter(pl.col("value").fill_null("") == "")
    changes = pl.concat([cells, *(emptied.with_columns(column=pl.lit(key, pl.String)) for key in stand_ins)])
    traced = block.placed.edited.lineage.trace_changes(changes).unique(
        ["row", "column"], keep="last", maintain_order=True
    )
    return traced.select("column", "value", number=pl.col("row") + block.placed.source_block.first_record)


def repair(session: Session, row: int, text: str) -> Document:
    """Read a line from other text. Raises, saying what is still wrong, unless that is a whole record."""
    parse_repair(session.evaluate(), row, text)
    record = session.identify([row]).select(IDENTITY)
    edits = current_edits(session).removing(record, "accept")
    return _document_with(session, edits.adding(record, "repair", value=text))


def parse_repair(result: Result, row: int, text: str) -> dict[str, str | None]:
    block, _ = result.locate(row)
    return result.inputs.sources[block.source].parse_record(text)


def drop(session: Session, rows: Rows) -> Document:
    return _document_with(session, current_edits(session).adding(session.identify(rows), "drop"))


def restore(session: Session, rows: Rows) -> Document:
    """Undo a drop, a merge or an acceptance. A row that a rule drops stays dropped."""
    return _document_with(session, current_edits(session).removing(session.identify(rows), "drop", "merge", "accept"))


def accept(session: Session, rows: Rows) -> tuple[Document, int]:
    """Let rows through despite the rules that they now fail. Also returns how many have no value to let through."""
    excused: defaultdict[Waiver, list[pl.DataFrame]] = defaultdict(list)
    refused = 0
    for block, positions in session.evaluate().split_by_block(pl.Series(rows, dtype=pl.UInt32).unique().sort()):
        lasting = [found for found in block.findings if not found.can_be_accepted and found.cause.outcome == "reject"]
        has_no_value = any_of(block.height, (finding.mask for finding in lasting))[positions]
        refused += int(has_no_value.sum())
        positions = positions.filter(~has_no_value)
        for finding in block.findings:
            if finding.can_be_accepted and finding.cause.outcome != "null":
                failing = positions.filter(finding.mask[positions])
                seen = text_judged(finding.cause, block.columns, failing)
                excused[finding.cause.waiver].append(pl.DataFrame({"row": failing + block.start, "seen": seen}))

    edits = current_edits(session)
    for (column, rule), pieces in excused.items():
        failures = pl.concat(pieces)
        records = session.identify(failures["row"]).join(failures, on="row", maintain_order="left")
        edits = edits.adding(records, "accept", column, rule)
    return _document_with(session, edits), refused


def pair_edits(session: Session, edits: Edits, action: str, rows: Rows, other_rows: Rows) -> Edits:
    """Return the edits with each row merged into ("merge") or told apart from ("distinct") the other of its pair."""
    pairs = pl.DataFrame({"row": pl.Series(rows, dtype=pl.UInt32), "other_row": pl.Series(other_rows, dtype=pl.UInt32)})
    others = session.identify(pairs["other_row"]).select(other_row="row", other=pl.struct(*IDENTITY))
    records = pairs.join(session.identify(pairs["row"]), on="row", maintain_order="left")
    return edits.adding(records.join(others, on="other_row", maintain_order="left"), action)
