"""Exporting just the rows of a view, in its order.

Clean rows go typed, as in a whole export. Rejected rows go as a rejects file, which loads again. Any other mix goes as
the text on the screen, after each row's status and reasons, because a typed column could not hold what did not parse.
"""

from collections.abc import Iterator, Sequence

import polars as pl

from rowsift.batches import Batch, Cells, Field, Layout
from rowsift.blocks import OnProgress
from rowsift.errors import RowsiftError
from rowsift.names import distinct_names
from rowsift.pipeline.export import refuse_overwriting
from rowsift.pipeline.findings import joined_reasons
from rowsift.pipeline.outputs import clean_batch, clean_layout, rejects_batch, rejects_layout
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.session.page import shown_text
from rowsift.session.view import View
from rowsift.sinks import Destination, write_batches
from rowsift.sources import check_unchanged, remember_export

_SORTED_BATCH_ROWS = 200_000


def export_rows(
    view: View, destination: Destination, on_progress: OnProgress | None = None, also_read: Sequence[str] = ()
) -> list[str]:
    """Write the view's rows, whole or not at all. It replaces no source, nor any of `also_read`. Returns its notes."""
    result = view.result
    if not result.is_complete:
        raise RowsiftError("The table is still loading", "Export it once it has loaded.")
    check_unchanged(result.inputs.sources)
    files_read = [*result.inputs.files, *result.plan.overrides.tables.values(), *also_read]
    refuse_overwriting([destination], files_read, result.plan.profile)
    layout, batches = row_batches(view)
    notes = write_batches(layout, batches, destination, on_progress)
    if destination.path:
        remember_export(destination.path, result.inputs.files)
    return notes


def row_batches(view: View) -> tuple[Layout, Iterator[Batch]]:
    """The view's columns, and its rows as destinations take them."""
    result = view.result
    plan = result.plan
    plan.drift.check()
    blocks = [(block, mask) for block, mask in view.by_block() if mask.any()]
    if all(block.clean.filter(mask).all() for block, mask in blocks):
        layout = clean_layout(plan, result.blocks[0], result.document.edits.waived())
        batches = (_taken(clean_batch(block), mask) for block, mask in blocks)
    elif all(block.rejected.filter(mask).all() for block, mask in blocks):
        layout = rejects_layout(plan)
        batches = (_taken(rejects_batch(plan, block), mask.filter(block.rejected)) for block, mask in blocks)
    else:
        layout = _shown_layout(plan)
        batches = (_shown_batch(block, mask) for block, mask in blocks)
    if view.order is not None and blocks:
        return layout, _in_order(list(batches), view.order)
    return layout, batches


def _taken(batch: Batch, mask: pl.Series) -> Batch:
    rows = mask.arg_true()
    lines = None if batch.all_lines is None else batch.all_lines[rows]
    return Batch(tuple(cells.take(rows) for cells in batch.columns), batch.source, lines)


def _shown_layout(plan: Plan) -> Layout:
    names = distinct_names(["_status", "_source", "_line", "_reasons", "_raw", *plan.titles.values()])
    return Layout(tuple(Field(name, pl.Int64() if name == "_line" else pl.String()) for name in names))


def _shown_batch(block: BlockResult, mask: pl.Series) -> Batch:
    rows = mask.arg_true()
    status = (
        pl.when(block.dropped[rows])
        .then(pl.lit("dropped"))
        .when(block.rejected[rows])
        .then(pl.lit("rejected"))
        .otherwise(pl.lit("clean"))
    )
    source = block.block.source.path
    lines = block.block.lines[rows]
    columns = [
        pl.select(status).to_series(),
        pl.repeat(source, len(rows), eager=True),
        lines,
        joined_reasons(block.findings, rows),
        block.block.raw_texts(rows),
    ]
    for position, column in enumerate(block.columns):
        if column.plan.kept:
            columns.append(shown_text(block, position, raw=False, rows=rows))
    return Batch(tuple(map(Cells, columns)), source, lines)


def _in_order(batches: Sequence[Batch], order: pl.Series) -> Iterator[Batch]:
    """The batches' rows, which are in the order of their ids, rearranged so that the ids are `order`."""
    columns = [_joined(pieces) for pieces in zip(*(batch.columns for batch in batches), strict=True)]
    positions = order.rank("ordinal") - 1
    for start in range(0, len(positions), _SORTED_BATCH_ROWS):
        rows = positions.slice(start, _SORTED_BATCH_ROWS)
        yield Batch(tuple(cells.take(rows) for cells in columns))


def _joined(pieces: Sequence[Cells]) -> Cells:
    values = pl.concat([cells.values.alias("") for cells in pieces], rechunk=True)
    if all(cells.spelled is None for cells in pieces):
        return Cells(values)
    return Cells(values, pl.concat([cells.text.alias("") for cells in pieces], rechunk=True))
