"""What a person does to rows by hand. Each function returns the next document, for `Session.change`."""

from collections import defaultdict
from collections.abc import Sequence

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
from rowsift.structs import replace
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
    if not session.evaluate().plan.column(column).is_read:
        raise RowsiftError(f"{quoted(column)} is computed", "Edit the cells it comes from, or its rule.")
    changes = pl.DataFrame({"row": pl.Series(rows, dtype=pl.UInt32)})
    changes = changes.with_columns(value=pl.lit(values).cast(pl.String)).unique("row", keep="last").sort("row")
    if changes.is_empty():
        return session.document
    source_changes = _source_changes(session, column, changes, may_add_column=False)
    return _document_with(session, _with_cells_set(session, current_edits(session), column, changes, source_changes))


def taken_cell_edits(session: Session, edits: Edits, column: str, changes: pl.DataFrame) -> Edits:
    """Return the edits with each `row` given the `value` that it takes from its duplicate, `other_row`.

    Each edit names that duplicate, so that restoring it takes the value back. A source that lacks the column gains it.
    """
    changes = changes.sort("row")
    donors = _identified_pairs(session, changes).select(*IDENTITY, "other").unique(IDENTITY, maintain_order=True)
    source_changes = _source_changes(session, column, changes, may_add_column=True)
    source_changes = source_changes.join(donors, on=IDENTITY, how="left", maintain_order="left")
    return _with_cells_set(session, edits, column, changes, source_changes)


def _with_cells_set(
    session: Session, edits: Edits, column: str, changes: pl.DataFrame, source_changes: pl.DataFrame
) -> Edits:
    # What was accepted was the old value, and whatever was computed from it.
    edits = edits.unaccepting(session.identify(changes["row"]), session.evaluate().plan.following(column))
    for (header,), records in source_changes.partition_by("column", as_dict=True).items():
        edits = edits.adding(records, "set", header, records["value"])
    return edits


def _source_changes(session: Session, name: str, changes: pl.DataFrame, *, may_add_column: bool) -> pl.DataFrame:
    """Turn each `row` and `value`, in order, into the record that must change, its header as `column`, and `value`."""
    result = session.evaluate()
    pieces = []
    offset = 0
    for block, positions in result.split_by_block(changes["row"]):
        column = block.columns[result.plan.positions[name]].plan
        headers = [header for header in column.spellings_in(block.source) if header is not None]
        if not headers and may_add_column:
            headers = [next(header for header in column.headers if header is not None)]
        if not headers:
            raise RowsiftError(f"This row's source has no column {quoted(name)}", "Give the column a default.")
        pieces.append(_changes_to_records(block, headers, positions, changes["value"].slice(offset, len(positions))))
        offset += len(positions)
    numbered = pl.concat(pieces)
    return numbered.join(session.table.identify(numbered["number"]), on="number", maintain_order="left")


def _changes_to_records(block: BlockResult, headers: list[str], rows: pl.Series, values: pl.Series) -> pl.DataFrame:
    """Return the `number` of each record whose cell must change, with the `column` and the new `value`."""
    if block.block.is_broken[rows].any():
        raise RowsiftError("A line that did not parse has no cells", "Repair the line first.")
    header, *stand_ins = headers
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
    records = session.identify(rows, may_abridge=True)
    return _document_with(session, current_edits(session).adding(records, "drop"))


def restore(session: Session, rows: Rows) -> Document:
    """Undo a drop, a merge or an acceptance. A row that a rule drops stays dropped.

    A row that was merged gets its values back: the row that it went into loses what it took from it.
    """
    records = session.identify(rows)
    edits = current_edits(session)
    restored = edits.removing(records, "drop", "merge", "accept")
    unmerged = _merges(edits).join(_merges(restored), on=IDENTITY, how="anti")
    return _document_with(session, _without_cells_taken_from(restored, unmerged))


def _merges(edits: Edits) -> pl.DataFrame:
    return edits.frame.filter(pl.col("action") == "merge")


def _without_cells_taken_from(edits: Edits, donors: pl.DataFrame) -> Edits:
    """Return the edits without the values that came from these records, however often they were handed on."""
    frame = edits.frame.with_row_index()
    taken = frame.filter((pl.col("action") == "set") & pl.col("other").is_not_null())
    outdated = taken.join(donors.select(other=pl.struct(*IDENTITY)), on="other", how="semi")
    if outdated.is_empty():
        return edits
    while len(outdated):
        frame = frame.join(outdated, on="index", how="anti", maintain_order="left")
        taken = taken.join(outdated, on="index", how="anti")
        takers = outdated.select(other=pl.struct(*IDENTITY), its_column="column", its_value="value")
        # Another source may have another header for the column, or another spelling of the value.
        is_handed_on = (pl.col("column") == pl.col("its_column")) | (pl.col("value") == pl.col("its_value"))
        outdated = taken.join(takers, on="other").filter(is_handed_on)
    return replace(edits, frame=frame.drop("index"))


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
    records = _identified_pairs(session, pairs)
    if action == "distinct":
        return edits.adding(records, action, value=records["other_part"])
    # A row that stays may once have been merged into a record that this file lacks. If that came back, the merges
    # could go round in a circle, and leave no row at all.
    return edits.removing(session.identify(other_rows), "merge").adding(records, action)


def _identified_pairs(session: Session, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs with the identity of each `row`, and that of its `other_row` as `other` and `other_part`."""
    identified = session.identify(pl.concat([pairs["row"], pairs["other_row"]]))
    others = identified.select(other_row="row", other=pl.struct(*IDENTITY), other_part="part")
    return pairs.join(identified, on="row", maintain_order="left").join(others, on="other_row", maintain_order="left")
