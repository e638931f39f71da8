"""`matches_total`: whether the records of each source add up to the source's own row of totals."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from functools import partial, reduce

import polars as pl

from rowsift.batches import Cells
from rowsift.blocks import BROKEN_SCHEMA, Source
from rowsift.errors import RowsiftError
from rowsift.pipeline.columns import ColumnResult, Supplied, scan_column, tidy_column
from rowsift.pipeline.findings import TableProblem, table_outcome
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.placing import apply_steps, is_rejects_file
from rowsift.pipeline.plan import ColumnPlan, Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.profile.keys import DROPPABLE_LINES
from rowsift.values import NUMBER_TYPES, TYPES, vocabulary
from rowsift.values.evidence import Conventions, FormatEvidence, ParseContext
from rowsift.wording import counted, printable

TOTAL = "total"
_EXACT = Context(prec=100)
# Floats are compared at the 15 significant digits that a spreadsheet keeps.
_FLOAT_DIGITS = Context(prec=15)
# A report can have a subtotal for every few rows. Only so many are read, the last ones.
_MOST_TOTAL_LINES = 2_000


@dataclass(frozen=True)
class StatedTotal:
    line: int
    amount: Decimal


@dataclass(frozen=True)
class Reconciliation:
    """One column of one source, added up and set beside the totals that the source states."""

    source: int
    column: ColumnPlan
    sum: Decimal
    unreadable: int
    """How many records have no value because their cell or their line could not be read."""
    totals: tuple[StatedTotal, ...]

    @property
    def agrees(self) -> bool:
        """Whether a grand total equals the sum or, where there are only subtotals, they do together."""
        amounts = [total.amount for total in self.totals]
        if not amounts:
            return False
        return self.sum in (amounts[0], amounts[-1], _added(amounts)) or 2 * self.sum == _added(amounts)


@dataclass
class _SourceSums:
    sums: defaultdict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    unreadable: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))
    total_lines: list[tuple[int, str]] = field(default_factory=list)
    """The line number and the raw text of each."""
    last_result: BlockResult | None = None


class ControlTotals:
    """Adds up the columns that have `matches_total`, block by block."""

    def __init__(self, inputs: Inputs, *, every_number: bool) -> None:
        """With `every_number`, the other columns of numbers are added up too, and checked where a total is stated."""
        self._inputs = inputs
        self._every_number = every_number
        self._by_source: defaultdict[int, _SourceSums] = defaultdict(_SourceSums)

    def add(self, result: BlockResult) -> None:
        columns = [column for column in result.columns if self._is_added_up(column.plan)]
        if not columns or is_rejects_file(self._inputs.sources[result.source]):
            return
        so_far = self._by_source[result.source]
        broken = result.block.broken
        broken_records = 0
        if len(broken):
            totals = broken.filter(pl.col("kind") == TOTAL)
            so_far.total_lines += zip(result.block.lines[totals["row"]], totals["raw"], strict=True)
            del so_far.total_lines[1:-_MOST_TOTAL_LINES]
            so_far.last_result = result if len(totals) else so_far.last_result
            broken_records = len(broken.filter(~pl.col("kind").is_in(DROPPABLE_LINES)))
        for column in columns:
            name = column.plan.name
            block_sum = result.memo.get(("sum", name), (column, broken), None, partial(_sum_of, column, result))
            so_far.sums[name] = _EXACT.add(so_far.sums[name], block_sum)
            so_far.unreadable[name] += broken_records + column.cells.values.null_count() - column.text.null_count()

    def _is_added_up(self, column: ColumnPlan) -> bool:
        if column.column.get("matches_total"):
            return True
        is_read_number = column.is_read and column.column.type in NUMBER_TYPES
        return self._every_number and is_read_number and "matches_total" not in column.column.settings

    def reconciliations(self, plan: Plan, evidence: FormatEvidence) -> list[Reconciliation]:
        """After the last block: return each column that was added up, in each source."""
        found = []
        for source, so_far in self._by_source.items():
            for column in plan.columns_in(source):
                if column.name not in so_far.sums:
                    continue
                totals = self._stated_totals(plan, source, column, evidence)
                if totals or column.column.get("matches_total"):
                    amount = so_far.sums[column.name]
                    amount = _FLOAT_DIGITS.plus(amount) if column.column.type == "float" else amount
                    found.append(Reconciliation(source, column, amount, so_far.unreadable[column.name], totals))
        return found

    def _stated_totals(
        self, plan: Plan, source: int, column: ColumnPlan, evidence: FormatEvidence
    ) -> tuple[StatedTotal, ...]:
        so_far = self._by_source[source]
        if so_far.last_result is None:
            return ()
        cells = _cells_of_totals(plan, self._inputs.sources[source], so_far, column.spellings_in(source))
        cells = cells.with_columns(text=_read_as(column, cells["text"], source, evidence)).drop_nulls()
        amounts: defaultdict[int, list[Decimal]] = defaultdict(list)
        for line, text in cells.iter_rows():
            amounts[line].append(Decimal(text))
        return tuple(StatedTotal(line, _added(parts)) for line, parts in amounts.items())


def _added(amounts: list[Decimal]) -> Decimal:
    return reduce(_EXACT.add, amounts)


def _sum_of(column: ColumnResult, result: BlockResult) -> Decimal:
    values = column.cells.values
    if not values.dtype.is_numeric():
        raise RowsiftError(f"columns.{column.plan.name}: matches_total needs numbers", "Give the column a type.")
    if len(result.block.broken):
        # A default fills a broken line's cell too.
        values = values.filter(~result.block.is_broken)
    if values.dtype == pl.Int64:
        values = values.cast(pl.Int128)
    return Decimal(str(values.sum() or 0))


def _cells_of_totals(
    plan: Plan, source: Source, so_far: _SourceSums, spellings: tuple[str | None, ...]
) -> pl.DataFrame:
    """Return the line and the text of a column's cells in the rows of totals, which go through the steps too."""
    assert so_far.last_result
    lines = []
    records = []
    for line, raw in so_far.total_lines:
        try:
            record = source.parse_record(raw)
        except RowsiftError:
            continue
        if not _is_balance_or_statistic([cell.strip() for cell in record.values() if cell]):
            records.append(record)
            lines.append(line)
    model = so_far.last_result.placed.source_block.block
    block = replace(
        model,
        cells=tuple(pl.Series([record.get(name) for record in records], dtype=pl.String) for name in model.names),
        lines=pl.Series(lines, dtype=pl.Int64),
        broken=BROKEN_SCHEMA.to_frame(),
    )
    block = apply_steps(plan.profile.steps_in_force, block).block
    text = block.first_under(spellings)
    return pl.DataFrame({"line": block.lines}).with_columns(text=pl.lit(text, pl.String))


def _is_balance_or_statistic(cells: list[str]) -> bool:
    """Whether a row below or above the records is a closing balance, a mean or the like, and so no sum of them."""
    if any(re.search(vocabulary.TOTAL, cell) for cell in cells):
        return False
    return any(vocabulary.BALANCE.match(cell) or vocabulary.STATISTIC.fullmatch(cell) for cell in cells)


def _read_as(column: ColumnPlan, text: pl.Series, source: int, evidence: FormatEvidence) -> pl.Series:
    """Parse text as the column's own cells were, and return each number spelled plainly."""
    # An empty cell states no total, whatever fills the records' empty cells.
    rules = column.column.with_setting("default", None).with_setting("fill_down", None)
    column = replace(column, column=rules, transform=None)
    memo = Memo(keeps=False)
    scan = scan_column(column, tidy_column(column, Supplied(Cells(text)), None, memo), memo).scan
    conventions = Conventions()
    if scan.evidence:
        context = ParseContext(column.name, rules, scan.evidence, source, False, False, column.header_in(source))
        conventions = TYPES[rules.type].settle(context, evidence)
    return scan.finish(conventions).cells.text


def total_problems(reconciliations: list[Reconciliation], inputs: Inputs) -> list[TableProblem]:
    """Return a problem for each total that is missing or does not agree."""
    problems = []
    for reconciliation in reconciliations:
        column = reconciliation.column.column
        is_asked_for = bool(column.get("matches_total"))
        if reconciliation.agrees or not (is_asked_for or _looks_like_a_sum(reconciliation)):
            continue
        path = inputs.sources[reconciliation.source].info.path
        outcome = table_outcome(column.outcome("matches_total")) if is_asked_for else "warn"
        if reconciliation.totals:
            problem = "does not add up to its total"
            message = _disagreement(reconciliation, path)
        else:
            problem = "has no total to match"
            message = f"{printable(path)} has no total for {printable(column.name)}, so it may have been cut short"
        line = _grand_total(reconciliation).line if reconciliation.totals else None
        problems.append(TableProblem(column.name, "matches_total", outcome, problem, message, source=path, line=line))
    return problems


def _grand_total(reconciliation: Reconciliation) -> StatedTotal:
    return min(reconciliation.totals, key=lambda total: abs(total.amount - reconciliation.sum))


def _looks_like_a_sum(reconciliation: Reconciliation) -> bool:
    """Whether the stated figure is meant as a sum. A row of totals may hold an average or a closing balance too."""
    stated = _grand_total(reconciliation).amount
    return 2 * abs(stated - reconciliation.sum) <= max(abs(stated), abs(reconciliation.sum))


def _disagreement(reconciliation: Reconciliation, path: str) -> str:
    total = _grand_total(reconciliation)
    difference = _EXACT.subtract(total.amount, reconciliation.sum).copy_abs()
    message = (
        f"{printable(reconciliation.column.name)} adds up to {reconciliation.sum:,f}, but the total on line "
        f"{total.line:,} of {printable(path)} is {total.amount:,f}: a difference of {difference:,f}"
    )
    if reconciliation.unreadable:
        message += f", with {counted(reconciliation.unreadable, 'record')} that could not be read"
    return message
