"""Exporting what is on the screen: a listing, or just the rows of a view, in its order.

Clean rows go typed, as in a whole export. Rejected rows go as a rejects file, which loads again. Any other mix goes as
the text on the screen, after each row's status and reasons, because a typed column could not hold what did not parse.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from rowsift.batches import Batch, Cells, Field, OutputSchema
from rowsift.blocks import OnProgress, joined_masks
from rowsift.errors import RowsiftError
from rowsift.names import distinct_names, sql_name
from rowsift.pipeline.absence import with_absent_cells_marked
from rowsift.pipeline.export import refuse_overwriting
from rowsift.pipeline.findings import joined_reasons
from rowsift.pipeline.outputs import clean_batch, clean_schema, rejects_batch, rejects_schema
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.session.filters import Filter
from rowsift.session.listing import Listing
from rowsift.session.page import shown_text
from rowsift.session.result import Result
from rowsift.session.view import Sort, View, where_clause
from rowsift.sinks import Destination, write_batches, write_frame
from rowsift.sources import check_unchanged, remember_export
from rowsift.wording import quoted

_SORTED_BATCH_ROWS = 200_000


def export_rows(
    view: View, destination: Destination, on_progress: OnProgress | None = None, also_read: Sequence[str] = ()
) -> list[str]:
    """Write the view's rows, whole or not at all. It replaces no source, nor any of `also_read`. Returns its notes."""
    with _exporting(view.result, destination, also_read):
        output_schema, batches = row_batches(view, is_upsert=destination.if_exists == "upsert")
        return write_batches(output_schema, batches, destination, on_progress)


def export_listing(
    result: Result,
    listing: Listing,
    destination: Destination,
    on_progress: OnProgress | None = None,
    also_read: Sequence[str] = (),
) -> list[str]:
    """The same for a listing that was worked out from `result`."""
    with _exporting(result, destination, also_read):
        return write_frame(listing.frame, destination, on_progress)


@contextmanager
def _exporting(result: Result, destination: Destination, also_read: Sequence[str]) -> Iterator[None]:
    if not result.is_complete:
        raise RowsiftError("The table is still loading", "Export it once it has loaded.")
    check_unchanged(result.inputs.sources)
    refuse_replacing_inputs(result, destination, also_read)
    yield
    if destination.path:
        remember_export(destination.path, result.inputs.files)


def refuse_replacing_inputs(result: Result, destination: Destination, also_read: Sequence[str]) -> None:
    files_read = [*result.inputs.files, *result.plan.overrides.tables.values(), *also_read]
    refuse_overwriting([destination], files_read, result.plan.profile)


def query_for_rows(result: Result, filters: Sequence[Filter], sort: Sort | None) -> str:
    """The query that gives the clean rows which pass the filters, in this order. Raises if there is none."""
    sql = f"SELECT * FROM clean{where_clause(result, filters)}"
    if sort is None or sort.column not in result.plan.positions:
        return sql
    if sort.column not in result.plan.titles:
        raise RowsiftError(f"a query cannot sort by {quoted(sort.column)}, which is excluded", "Include the column.")
    direction = " DESC" if sort.descending else ""
    # The row number keeps equal values in the source's order.
    return f"{sql} ORDER BY {sql_name(result.plan.titles[sort.column])}{direction}, row_number() OVER ()"


def row_batches(view: View, *, is_upsert: bool = False) -> tuple[OutputSchema, Iterator[Batch]]:
    """The view's columns, and its rows as destinations take them."""
    result = view.result
    plan = result.plan
    plan.drift.check()
    blocks = [(block, mask) for block, mask in view.by_block() if mask.any()]
    if all(block.clean.filter(mask).all() for block, mask in blocks):
        output_schema = clean_schema(plan, result.blocks[0], result.document.edits.waived())
        batches = (_clean_rows(plan, block, mask, is_upsert=is_upsert) for block, mask in blocks)
    elif all(block.rejected.filter(mask).all() for block, mask in blocks):
        output_schema = rejects_schema(plan)
        batches = (rejects_batch(plan, block).take(mask.filter(block.rejected).arg_true()) for block, mask in blocks)
    else:
        output_schema = _shown_layout(plan)
        batches = (_shown_batch(block, mask) for block, mask in blocks)
    if view.order is not None and blocks:
        return output_schema, _in_order(list(batches), view.order)
    return output_schema, batches


def _clean_rows(plan: Plan, block: BlockResult, mask: pl.Series, *, is_upsert: bool) -> Batch:
    batch = clean_batch(block)
    if is_upsert:
        batch = with_absent_cells_marked(batch, plan, block)
    return batch.take(mask.arg_true())


def _shown_layout(plan: Plan) -> OutputSchema:
    names = distinct_names(["_status", "_source", "_line", "_reasons", "_raw", *plan.titles.values()])
    return OutputSchema(tuple(Field(name, pl.Int64() if name == "_line" else pl.String()) for name in names))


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
    heights = [batch.height for batch in batches]
    whole = Batch(
        tuple(columns),
        absent=joined_masks([batch.absent for batch in batches], heights),
        incomplete=joined_masks([batch.incomplete for batch in batches], heights),
    )
    positions = order.rank("ordinal") - 1
    for start in range(0, len(positions), _SORTED_BATCH_ROWS):
        yield whole.take(positions.slice(start, _SORTED_BATCH_ROWS))


def _joined(pieces: Sequence[Cells]) -> Cells:
    values = pl.concat([cells.values.alias("") for cells in pieces], rechunk=True)
    if all(cells.spelled is None for cells in pieces):
        return Cells(values)
    return Cells(values, pl.concat([cells.text.alias("") for cells in pieces], rechunk=True))
