"""What a corrected rejects file would do to the open table."""

import polars as pl
from msgspec import Struct

from rowsift.blocks import OnProgress, Progress
from rowsift.corrections import apply_corrections, candidates_in, read_returned
from rowsift.pipeline.findings import joined_reasons
from rowsift.pipeline.rows import BlockResult
from rowsift.session.history import Document
from rowsift.session.listing import Listing
from rowsift.session.result import Result
from rowsift.session.session import Session
from rowsift.structs import replace

_CHANGE = pl.Schema({"row": pl.UInt32, "column": pl.String, "before": pl.String, "after": pl.String})
_WHOLE_LINE = "(the whole line)"


class Corrections(Struct, frozen=True):
    document: Document
    """The session's document, with the corrections among its hand edits."""
    result: Result
    rows_returned: int
    rows_corrected: int
    cells_respelled: int
    """Those that differ only as a spreadsheet makes them differ, and so are left as they are."""
    listing: Listing
    """Each cell that changes, and what then becomes of its row."""


def try_corrections(session: Session, path: str, on_progress: OnProgress | None = None) -> Corrections:
    """Read a returned rejects file, and work out its effect without applying it."""
    before = session.evaluate()
    returned = read_returned(path)
    candidates = []
    for done, block in enumerate(before.blocks):
        if on_progress:
            on_progress(Progress("Finding the rows", done, len(before.blocks)))
        candidates += candidates_in(before.plan, block, returned)
    corrected = apply_corrections(returned, candidates, before.inputs, session.document.edits)
    document = replace(session.document, edits=corrected.edits)
    after = session.evaluate(document, aside=True)

    changes = pl.concat([_changes_in(old, new) for old, new in zip(before.blocks, after.blocks, strict=True)])
    if len(before.inputs.sources) == 1:
        changes = changes.drop("source")
    counts = (corrected.rows_returned, corrected.rows_corrected, corrected.cells_respelled)
    return Corrections(document, after, *counts, Listing(changes))


def _changes_in(old: BlockResult, new: BlockResult) -> pl.DataFrame:
    """Return the cells of a block whose text differs, and the lines that were repaired."""
    old_rows = _counterparts(old, new)
    was_broken = old.block.is_broken[old_rows].fill_null(False)
    repaired = (was_broken & ~new.block.is_broken).arg_true()
    pieces = [_changed(repaired, _WHOLE_LINE, old.block.raw_texts(old_rows[repaired]), "(repaired)")]
    for old_column, new_column in zip(old.columns, new.columns, strict=True):
        if new_column.plan.is_read and old_column.raw is not new_column.raw:
            before = old_column.raw[old_rows]
            rows = (before.ne_missing(new_column.raw) & ~was_broken).arg_true()
            pieces.append(_changed(rows, new_column.plan.name, before[rows], new_column.raw[rows]))
    changes = pl.concat(pieces).sort("row", maintain_order=True)

    rows = changes["row"]
    reasons = joined_reasons([finding for finding in new.findings if finding.cause.outcome == "reject"], rows)
    fate = pl.when(new.clean[rows]).then(pl.lit("clean")).when(new.dropped[rows]).then(pl.lit("dropped"))
    changes = changes.with_columns(
        source=pl.lit(new.block.source.path), line=new.block.lines[rows], then=fate.otherwise("rejected: " + reasons)
    )
    return changes.select("source", "line", "column", "before", "after", "then")


def _counterparts(old: BlockResult, new: BlockResult) -> pl.Series:
    """Return, for each row after the corrections, its position before them. With steps, a correction can add rows."""
    now = new.placed.edited.lineage.all_origins.drop("row")
    earlier = old.placed.edited.lineage.all_origins
    return now.join(earlier, on=["position", "part"], how="left", nulls_equal=True, maintain_order="left")["row"]


def _changed(rows: pl.Series, column: str, before: pl.Series, after: pl.Series | str) -> pl.DataFrame:
    return rows.to_frame("row").with_columns(column=pl.lit(column), before=before, after=pl.lit(after)).cast(_CHANGE)
