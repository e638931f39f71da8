"""A block's clean rows and its rejects, as destinations take them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

import polars as pl

from rowsift.batches import Batch, Cells, Field, OutputSchema
from rowsift.blocks import REJECT_COLUMNS
from rowsift.names import distinct_names
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.findings import LINE, Finding, Waiver, joined_reasons
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.series import Coded, nulls
from rowsift.sources.raw_spelling import Spelling
from rowsift.values.literals import literal
from rowsift.values.rejects_conventions import remarks


def clean_schema(plan: Plan, result: BlockResult, waived: Collection[Waiver]) -> OutputSchema:
    """Return the output's columns and keys. A rule becomes a constraint only if no clean row can break it."""
    fields = tuple(_field(plan, column, waived) for column in result.columns if column.plan.kept)
    keys = []
    for key in plan.keys:
        is_exported = all(name in plan.titles for name in key.columns)
        is_waived = (", ".join(key.columns), "unique") in waived
        if is_exported and not is_waived and key.on_fail != "warn":
            keys.append(tuple(plan.titles[name] for name in key.columns))
    return OutputSchema(fields, tuple(dict.fromkeys(keys)))


def _field(plan: Plan, result: ColumnResult, waived: Collection[Waiver]) -> Field:
    column = result.plan.column
    dtype = result.cells.values.dtype
    variants = [variant.column for variant in plan.variants_of(column.name)]

    def always_holds(rule: str) -> bool:
        if not column.get(rule) or (column.name, rule) in waived:
            return False
        return all(variant.get(rule) == column.get(rule) and variant.outcome(rule) != "warn" for variant in variants)

    def limit(rule: str) -> str | None:
        if not always_holds(rule) or column.is_off("type"):
            return None
        return str(Cells(literal(column.get(rule), dtype, round_up=rule == "min")).text[0])

    return Field(
        plan.titles[column.name],
        dtype,
        is_json=column.type == "json",
        fixed_scale=column.get("scale") is not None,
        least_scale=column.get("min_scale") if column.get("scale") is None else None,
        required=always_holds("required") and all(variant.is_never_empty for variant in variants),
        minimum=limit("min"),
        maximum=limit("max"),
    )


def clean_batch(result: BlockResult) -> Batch:
    columns = tuple(column.cells for column in result.columns if column.plan.kept)
    keep = None if result.clean.all() else result.clean
    return Batch(columns, result.placed.paths, result.block.lines, keep)


def rejects_schema(plan: Plan) -> OutputSchema:
    names = distinct_names([*REJECT_COLUMNS, *(name for name, _ in plan.as_read)])
    return OutputSchema(tuple(Field(name, pl.Int64() if name == "_line" else pl.String()) for name in names))


def rejects_batch(plan: Plan, result: BlockResult) -> Batch:
    """Return the rejected rows: where each is from and why it was rejected, then its cells as they were read."""
    block = result.block
    rows = result.rejected.arg_true()
    findings = [finding for finding in result.findings if finding.cause.outcome == "reject"]
    # This source's header for each of the rejects' own columns.
    headers = [placement[result.source] for _, placement in plan.as_read]

    path = Coded(result.placed.paths.distinct, result.placed.paths.codes[rows])
    lines = block.lines[rows]
    reasons = joined_reasons(findings, rows)
    for words, applies in sorted(_remarks(result, headers, rows).items()):
        if words and applies.any():
            reasons = (reasons + words).zip_with(applies, reasons)
    first_columns = [Cells(path.distinct[path.codes], coded=path), *map(Cells, (lines, reasons, block.raw_texts(rows)))]

    cells_by_header = _cells_by_header(result)
    cells = [Cells(nulls(len(rows))) if header is None else cells_by_header[header].take(rows) for header in headers]
    failing = partial(_failing_cells, plan, result, headers, findings, rows)
    return Batch((*first_columns, *cells), path, lines, failing=failing)


def _read_columns(result: BlockResult) -> Iterator[tuple[str, ColumnResult]]:
    """Return the columns that this block's source has, each with its header."""
    for column in result.columns:
        header = column.plan.header_in(result.source)
        if header is not None and column.plan.is_read:
            yield header, column


def _cells_by_header(result: BlockResult) -> dict[str, Cells]:
    cells = {header: column.given for header, column in _read_columns(result)}
    for header, column in _read_columns(result):
        filled = column.scanned.tidy.filled
        if filled:
            # Among the rejects, a row no longer has the one above it to be filled from.
            cells[header] = Cells(filled.cells.text.zip_with(filled.given, column.raw))
    return cells


def _remarks(result: BlockResult, headers: list[str | None], rows: pl.Series) -> dict[str, pl.Series]:
    """Return what must be known to load the rejects again: each remark, and a mask of the rows that need it."""
    found = {}
    numbers = {header: number for number, header in enumerate(headers, 1)}
    for header, column in _read_columns(result):
        get_text = partial(column.tidied.text_at, rows)
        for words, applies in remarks(numbers[header], column.plan.column, column.conventions, get_text):
            found[words] = applies & column.cells.values[rows].is_not_null()
    if len(result.block.broken):
        found[Spelling.of(result.block.source, headers).words] = result.block.is_broken[rows]
    return found


def _failing_cells(
    plan: Plan, result: BlockResult, headers: list[str | None], findings: list[Finding], rows: pl.Series
) -> Iterator[tuple[int, pl.Series]]:
    """Return each column of the rejects that has failing cells, as its position and the reasons in each row."""
    positions = {header: position for position, header in enumerate(headers, len(REJECT_COLUMNS))}
    findings_by_position = defaultdict(list)
    for finding in findings:
        blamed = {result.columns[plan.positions[name]].plan.header_in(result.source) for name in finding.cause.cells}
        for header in blamed - {None}:
            findings_by_position[positions[header]].append(finding)
        if finding.cause.column == LINE:
            findings_by_position[REJECT_COLUMNS.index("_raw")].append(finding)
    for position in sorted(findings_by_position):
        yield position, joined_reasons(findings_by_position[position], rows)
