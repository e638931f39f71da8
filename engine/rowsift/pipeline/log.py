"""The log: each cell that was changed, warned about or rejected, and by which rule."""

from itertools import pairwise

import polars as pl

from rowsift.batches import Cells, Field, OutputSchema
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.findings import LINE, Finding
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import MERGED, BlockResult
from rowsift.series import any_of, positional

_ENTRY_FIELDS = ("column", "before", "after", "rule", "outcome", "suggestion")
LOG_SCHEMA = pl.Schema({"source": pl.String, "line": pl.Int64} | dict.fromkeys(_ENTRY_FIELDS, pl.String))
LOG_OUTPUT_SCHEMA = OutputSchema(tuple(Field(name, dtype) for name, dtype in LOG_SCHEMA.items()))
# Entries are sorted by their row, and by the position of their column.
_ENTRIES = pl.Schema({"row": pl.UInt32, "position": pl.Int32} | dict.fromkeys(_ENTRY_FIELDS, pl.String))
_WHOLE_ROW = -1
_LOGGED_AS = {"reject": "rejected", "warn": "warned", "null": "changed", "drop": "dropped"}


def log_frame(plan: Plan, result: BlockResult) -> pl.DataFrame:
    """Return a row for each cell that was changed, and for each rule that a cell failed. `row` is its row's id."""
    entries = [_ENTRIES.to_frame()]
    entries += [_changes(plan, result, position) for position in range(len(result.columns))]
    entries += [_failures(plan, result, finding) for finding in result.findings]
    log = pl.concat(entries).sort("row", "position", maintain_order=True)
    log = log.with_columns(source=result.placed.paths_at(log["row"]), line=result.block.lines[log["row"]])
    return log.select(*LOG_SCHEMA, row=pl.col("row") + result.start)


def as_read(result: BlockResult, column: ColumnResult) -> Cells:
    """Return a column's text before any hand edit."""
    if not column.plan.is_read:
        return column.given
    original = result.original.first_under(column.plan.spellings_in(result.source))
    return column.given if original is None else Cells(original)


def _entries(rows: pl.Series, position: int, **fields: str | pl.Series | None) -> pl.DataFrame:
    columns = {name: pl.lit(fields.get(name)) for name in _ENTRY_FIELDS}
    return rows.to_frame("row").with_columns(position=position, **columns).cast(_ENTRIES)


def _changes(plan: Plan, result: BlockResult, position: int) -> pl.DataFrame:
    column = result.columns[position]
    if not column.plan.kept or column.plan.expression:
        return _ENTRIES.to_frame()
    before = as_read(result, column).text
    after = column.cells.text
    if before is after:
        return _ENTRIES.to_frame()
    rows = (before.ne_missing(after) & ~_logged_otherwise(result, column)).arg_true()
    if rows.is_empty():
        return _ENTRIES.to_frame()

    stages = [("", before), ("edit", column.raw)]
    stages += [(stage.rule, stage.cells.text) for stage in column.stages]
    if column.before_fill:
        stages += [("type", column.before_fill.text), ("fill", after)]
    else:
        stages.append(("type", after))
    texts = positional(text[rows] for _, text in stages)
    rule_if_it_changed = [
        pl.when(pl.nth(later).ne_missing(pl.nth(earlier))).then(pl.lit(stages[later][0]))
        for earlier, later in pairwise(range(len(stages)))
    ]
    return _entries(
        rows,
        position,
        column=plan.titles[column.plan.name],
        before=before[rows],
        after=after[rows],
        rule=texts.select(pl.concat_str(rule_if_it_changed, separator=", ", ignore_nulls=True)).to_series(),
        outcome="changed",
    )


def _logged_otherwise(result: BlockResult, column: ColumnResult) -> pl.Series:
    """Return a mask of the rows whose cell has lost its value to a failure, or that are not there to be changed."""
    masks = [result.dropped, result.block.is_broken]
    masks += [finding.mask for finding in column.findings if not finding.can_be_accepted]
    for finding in result.all_findings:
        if finding.cause.outcome == "null" and column.plan.name in finding.cause.cells:
            masks.append(finding.mask)
    return any_of(result.height, masks)


def _failures(plan: Plan, result: BlockResult, finding: Finding) -> pl.DataFrame:
    cause = finding.cause
    rows = finding.mask.arg_true()
    position = _WHOLE_ROW
    before = result.block.raw_texts(rows)
    after = finding.describe(rows, "") if cause == MERGED else None
    if len(cause.cells) == 1:
        position = plan.positions[cause.cells[0]]
        column = result.columns[position]
        before = as_read(result, column).text_at(rows)
        after = column.cells.text_at(rows)
    return _entries(
        rows,
        position,
        column=None if cause.column == LINE else plan.titles.get(cause.column, cause.column),
        before=before,
        after=after,
        rule=cause.rule,
        outcome=_LOGGED_AS[cause.outcome],
        suggestion=finding.suggestions(rows),
    )
