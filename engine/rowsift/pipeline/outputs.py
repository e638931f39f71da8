"""A block's clean rows and its rejects, as destinations take them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

import polars as pl

from rowsift.batches import Batch, Cells, Field, Layout
from rowsift.blocks import REJECT_COLUMNS
from rowsift.names import distinct_names
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.findings import LINE, Finding, joined_reasons
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.series import Coded
from rowsift.sources.raw_spelling import Spelling
from rowsift.values.literals import literal
from rowsift.values.rulings import remarks

Waivers = Collection[tuple[str, str]]


def clean_layout(plan: Plan, sifted: BlockResult, waived: Waivers) -> Layout:
    """A rule becomes a constraint only if no clean row can break it."""
    fields = tuple(_field(plan, judged, waived) for judged in sifted.columns if judged.bound.kept)
    keys = tuple(
        tuple(plan.titles[name] for name in key.columns)
        for key in plan.keys
        if key.on_fail != "warn" and plan.titles.keys() >= set(key.columns)
        if (", ".join(key.columns), "unique") not in waived
    )
    return Layout(fields, tuple(dict.fromkeys(keys)))


def _field(plan: Plan, judged: ColumnResult, waived: Waivers) -> Field:
    column, dtype = judged.bound.column, judged.cells.values.dtype

    def holds(rule: str) -> bool:
        return bool(column.get(rule)) and column.outcome(rule) != "warn" and (column.name, rule) not in waived

    def bound(rule: str) -> str | None:
        if not holds(rule) or column.is_off("type"):
            return None
        return str(Cells(literal(column.get(rule), dtype, round_up=rule == "min")).text[0])

    return Field(
        plan.titles[column.name],
        dtype,
        is_json=column.type == "json",
        fixed_scale=column.get("scale") is not None,
        required=holds("required") and column.is_never_empty,
        minimum=bound("min"),
        maximum=bound("max"),
    )


def clean_batch(sifted: BlockResult) -> Batch:
    block = sifted.part.edited.block
    columns = tuple(judged.cells for judged in sifted.columns if judged.bound.kept)
    return Batch(columns, block.source.path, block.lines, None if sifted.clean.all() else sifted.clean)


def rejects_layout(plan: Plan) -> Layout:
    names = distinct_names([*REJECT_COLUMNS, *(name for name, _ in plan.as_read)])
    return Layout(tuple(Field(name, pl.Int64() if name == "_line" else pl.String()) for name in names))


def rejects_batch(plan: Plan, sifted: BlockResult) -> Batch:
    block = sifted.part.edited.block
    rows = sifted.rejected.arg_true()
    findings = [one for one in sifted.findings if one.cause.outcome == "reject"]
    read = [judged for judged in sifted.columns if judged.bound.is_read]
    cells = {judged.bound.headers: judged.scanned.supplied.given for judged in read}
    for judged in read:
        if filled := judged.scanned.filled:
            # Among the rejects, a row no longer has the one above it to be filled from.
            cells[judged.bound.headers] = Cells(filled.cells.text.zip_with(filled.given, judged.raw))
    lines = block.lines[rows]
    path = Coded(pl.Series([block.source.path]), pl.zeros(len(rows), pl.UInt32, eager=True))
    reasons = joined_reasons(findings, rows)
    for words, applies in sorted(_remarks(plan, sifted, rows).items()):
        reasons = (reasons + words).zip_with(applies, reasons) if words and applies.any() else reasons
    columns = (lines, reasons, block.raw_texts(rows))
    return Batch(
        (
            Cells(path.distinct[path.codes], coded=path),
            *map(Cells, columns),
            *(cells[headers].take(rows) for _, headers in plan.as_read),
        ),
        block.source.path,
        lines,
        failing=partial(_failing, plan, findings, rows),
    )


def _remarks(plan: Plan, sifted: BlockResult, rows: pl.Series) -> dict[str, pl.Series]:
    """What must be known to load the rejects again, and of which rows."""
    block, found = sifted.part.edited.block, dict[str, pl.Series]()
    numbers = {headers: number for number, (_, headers) in enumerate(plan.as_read, 1)}
    for judged in (one for one in sifted.columns if one.bound.is_read):
        text = partial(judged.scanned.tidied.text_at, rows)
        for words, applies in remarks(numbers[judged.bound.headers], judged.bound.column, judged.conventions, text):
            found[words] = applies & judged.cells.values[rows].is_not_null()
    if len(block.broken):
        spelling = Spelling.of(block.source, [headers[sifted.part.source] for _, headers in plan.as_read])
        found[spelling.words] = block.is_broken[rows]
    return found


def _failing(plan: Plan, findings: list[Finding], rows: pl.Series) -> Iterator[tuple[int, pl.Series]]:
    positions = {headers: at for at, (_, headers) in enumerate(plan.as_read, len(REJECT_COLUMNS))}
    blamed = defaultdict(list)
    for finding in findings:
        headers = (plan.bound(name).headers for name in finding.cause.cells)
        for at in {positions[one] for one in headers if one in positions}:
            blamed[at].append(finding)
        if finding.cause.column == LINE:
            blamed[REJECT_COLUMNS.index("_raw")].append(finding)
    return ((at, joined_reasons(blamed[at], rows)) for at in sorted(blamed))
