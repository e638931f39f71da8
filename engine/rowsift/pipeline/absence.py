"""Telling the cells about which a source says nothing from those that it leaves empty. An upsert keeps the former.

{"id": 1, "phone": null}    phone is empty
{"id": 2}                   phone is absent, as it is in every row of a CSV file without that column
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

import polars as pl

from rowsift.batches import Batch
from rowsift.blocks import Block
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.placing import EditedBlock
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.series import any_of, filled
from rowsift.steps import Reshaped
from rowsift.steps.declaration import MaskOf
from rowsift.structs import replace


def with_absent_cells_marked(batch: Batch, plan: Plan, result: BlockResult) -> Batch:
    """Return a block's batch of clean rows, knowing which of its cells are absent and which are incomplete."""
    absent: dict[str, pl.Series] = {}
    incomplete: dict[str, pl.Series] = {}
    columns = {column.plan.name: column for column in result.columns}
    no_rows = filled(result.height, False)
    unsupplied = {name: _unsupplied_rows(column, result) for name, column in columns.items()}
    for name in chain.from_iterable(plan.levels):
        column = columns[name]
        # A transform can read the columns of its own level, which it sees as they were supplied.
        inputs = [absent.get(used, unsupplied.get(used, no_rows)) for used in column.plan.columns_used]
        if not column.plan.is_computed:
            inputs.append(unsupplied[name])
        partly_known = [incomplete.get(used, no_rows) for used in column.plan.columns_used]
        all_are_absent = _all_of(result.height, inputs) if inputs else no_rows
        absent[name] = all_are_absent & ~_rows_filled_from_others(column)
        incomplete[name] = any_of(result.height, [*inputs, *partly_known]) & ~absent[name]
    return replace(batch, absent=_by_position(absent, plan), incomplete=_by_position(incomplete, plan))


def _by_position(masks: Mapping[str, pl.Series], plan: Plan) -> dict[int, pl.Series]:
    return {position: masks[name] for position, name in enumerate(plan.titles) if masks[name].any()}


def _all_of(height: int, masks: Sequence[pl.Series]) -> pl.Series:
    return ~any_of(height, (~mask for mask in masks))


def _rows_filled_from_others(column: ColumnResult) -> pl.Series:
    """Return a mask of the rows that took a value from the row above or from a duplicate."""
    masks = []
    if column.scanned.tidy.filled:
        masks.append(column.scanned.tidy.filled.given)
    if column.before_fill:
        masks.append(column.cells.values.ne_missing(column.before_fill.values))
    return any_of(len(column.cells.values), masks)


def _unsupplied_rows(column: ColumnResult, result: BlockResult) -> pl.Series:
    """Return a mask of the rows for which neither the source nor a hand edit has this column."""
    edited = result.placed.edited
    if column.plan.is_computed:
        return filled(result.height, False)
    headers = [header for header in column.plan.spellings_in(result.source) if header]
    if not headers:
        return ~_rows_whose_object_is_null(edited, column.plan.column.spellings)
    absent_under: MaskOf = partial(_absent_in_records, edited)
    before = edited.lineage.before
    for stage in edited.lineage.stages:
        absent_under = partial(_absent_after_step, stage, before, absent_under)
        before = stage.block
    return _all_of(result.height, [absent_under(header) for header in headers])


def _absent_in_records(edited: EditedBlock, header: str) -> pl.Series:
    """Return a mask of the records, before any step, that have no cell under a header."""
    records = edited.lineage.before
    is_in_every_record = not records.source.is_keyed and edited.unedited.before.under(header) is not None
    if is_in_every_record:
        return filled(records.height, False)
    is_absent = ~_stated_empty(records, [header, *_enclosing_keys(records, header)])
    cells = records.under(header)
    return is_absent if cells is None else is_absent & cells.is_null()


def _absent_after_step(stage: Reshaped, before: Block, absent_before: MaskOf, header: str) -> pl.Series:
    """Return the same mask for the rows that a step has made of the block `before`."""
    cells = stage.block.under(header)
    if cells is None:
        return filled(stage.block.height, True)
    if header in stage.moved:
        return cells.is_null() & stage.moved[header](absent_before)
    if before.under(header) is None:
        return filled(stage.block.height, False)
    return cells.is_null() & absent_before(header)[stage.from_rows]


def _rows_whose_object_is_null(edited: EditedBlock, names: Sequence[str]) -> pl.Series:
    """`"address": null` empties `address.city` even where no record of the source has that key."""
    records = edited.lineage.before
    mask = _stated_empty(records, [key for name in names for key in _enclosing_keys(records, name)])
    for stage in edited.lineage.stages:
        mask = mask[stage.from_rows]
    return mask


def _enclosing_keys(records: Block, name: str) -> list[str]:
    """Return `a` and `a.b` for the key `a.b.c`. In a header that is no key, a dot means nothing."""
    if not records.source.is_keyed:
        return []
    return [name[:position] for position, character in enumerate(name) if character == "."]


def _stated_empty(records: Block, keys: Sequence[str]) -> pl.Series:
    return any_of(records.height, (records.stated_empty[key] for key in keys if key in records.stated_empty))
