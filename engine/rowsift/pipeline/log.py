"""The log: each cell that was changed, warned about or rejected, and by which rule."""

from collections.abc import Iterator

import polars as pl

from rowsift.batches import Field, Layout
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.findings import LINE, Finding
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.series import any_of, positional

LOG_SCHEMA = pl.Schema(
    {"source": pl.String, "line": pl.Int64}
    | dict.fromkeys(("column", "before", "after", "rule", "outcome", "suggestion"), pl.String)
)
LOG_LAYOUT = Layout(tuple(Field(name, dtype) for name, dtype in LOG_SCHEMA.items()))
_LOGGED_AS = {"reject": "rejected", "warn": "warned", "null": "changed", "drop": "dropped"}
_ORDER = pl.Schema({"row": pl.UInt32, "position": pl.Int32})


def log_frame(plan: Plan, sifted: BlockResult) -> pl.DataFrame:
    """A row for each cell that was changed, and for each rule that a cell failed. `row` is its row's id."""
    block = sifted.part.edited.block
    entries = [pl.Schema(_ORDER | dict(list(LOG_SCHEMA.items())[2:])).to_frame()]
    for position, judged in enumerate(sifted.columns):
        entries += _changes(plan, sifted, judged, position)
    entries += [_failures(plan, sifted, finding) for finding in sifted.findings]
    log = pl.concat([entry.cast(entries[0].schema) for entry in entries]).sort("row", "position", maintain_order=True)
    log = log.with_columns(source=pl.lit(block.source.path), line=block.lines[log["row"]])
    return log.select(*LOG_SCHEMA, row=pl.col("row") + sifted.part.start)


def _entries(rows: pl.Series, position: int, **columns: str | pl.Series | None) -> pl.DataFrame:
    names = list(LOG_SCHEMA)[2:]
    return rows.to_frame("row").with_columns(position=position, **{name: pl.lit(columns.get(name)) for name in names})


def as_read(sifted: BlockResult, judged: ColumnResult) -> pl.Series:
    """The column before any hand edit."""
    bound, part = judged.bound, sifted.part
    original = part.edited.original.first_under(bound.spellings_in(part.source)) if bound.is_read else None
    return judged.raw if original is None else original


def _changes(plan: Plan, sifted: BlockResult, judged: ColumnResult, position: int) -> Iterator[pl.DataFrame]:
    if not judged.bound.kept or judged.bound.expression:
        return
    before, after = as_read(sifted, judged), judged.cells.text
    if before is after:
        return
    lost = [one.mask for one in judged.findings if not one.can_be_accepted]
    lost += [one.mask for one in sifted.found if one.cause.outcome == "null" and judged.bound.name in one.cause.cells]
    rows = (
        before.ne_missing(after) & ~any_of(len(before), [*lost, sifted.dropped, sifted.part.edited.block.is_broken])
    ).arg_true()
    if rows.is_empty():
        return
    stages = [("", before), ("edit", judged.raw), *judged.scanned.texts, ("type", after)]
    texts = positional(text[rows] for _, text in stages)
    changed = (
        pl.when(pl.nth(at).ne_missing(pl.nth(at - 1))).then(pl.lit(rule)) for at, (rule, _) in enumerate(stages) if at
    )
    rules = texts.select(pl.concat_str(changed, separator=", ", ignore_nulls=True)).to_series()
    yield _entries(
        rows,
        position,
        column=plan.titles[judged.bound.name],
        before=texts[:, 0],
        after=texts[:, -1],
        rule=rules,
        outcome="changed",
    )


def _failures(plan: Plan, sifted: BlockResult, finding: Finding) -> pl.DataFrame:
    cause, rows = finding.cause, finding.mask.arg_true()
    position, before, after = -1, sifted.part.edited.block.raw_texts(rows), None
    if len(cause.cells) == 1:
        position = plan.positions[cause.cells[0]]
        judged = sifted.columns[position]
        before, after = as_read(sifted, judged)[rows], judged.cells.text_at(rows)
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
