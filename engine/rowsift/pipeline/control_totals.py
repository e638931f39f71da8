"""`matches_total`: whether the records of each source add up to the source's own row of totals."""

import re
from collections import defaultdict
from collections.abc import Mapping
from decimal import Context, Decimal
from functools import partial, reduce

import polars as pl
from msgspec import Struct, field

from rowsift.batches import Cells
from rowsift.blocks import BROKEN_SCHEMA, Block, Source
from rowsift.errors import RowsiftError
from rowsift.pipeline.columns import ColumnResult, Supplied, TidyStage, scan_column, tidy_column
from rowsift.pipeline.findings import TableProblem, table_outcome
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.placing import apply_steps, is_rejects_file
from rowsift.pipeline.plan import ColumnPlan, Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.profile.keys import DROPPABLE_LINES
from rowsift.series import only_where
from rowsift.structs import replace
from rowsift.values import NUMBER_TYPES, TYPES, vocabulary
from rowsift.values.evidence import Conventions, FormatEvidence, ParseContext
from rowsift.wording import counted, printable

TOTAL = "total"
_EXACT = Context(prec=100)
# Floats are compared at the 15 significant digits that a spreadsheet keeps.
_FLOAT_DIGITS = Context(prec=15)
# A report can have a subtotal for every few rows. Only so many are read, the last ones.
_MOST_TOTAL_LINES = 2_000

Record = Mapping[str, str | None]
RowsByLine = Mapping[int, Record]


class StatedTotal(Struct, frozen=True):
    line: int
    amount: Decimal
    is_subtotal: bool = False


class Reconciliation(Struct, frozen=True):
    """One column of one source, added up and set beside the totals that the source states."""

    source: int
    column: ColumnPlan
    sum: Decimal
    unreadable: int
    """How many records have no value because their cell or their line could not be read."""
    totals: tuple[StatedTotal, ...]
    has_total_row: bool
    """The source has a row of totals, even if that is blank under this column."""

    @property
    def grand_totals(self) -> list[StatedTotal]:
        """The totals that are not called subtotals."""
        return [total for total in self.totals if not total.is_subtotal]

    @property
    def agrees(self) -> bool:
        """Whether a grand total equals the sum or, where there are only subtotals, they do together."""
        if not self.totals:
            return self.has_total_row and not self.sum and not self.unreadable
        grand = [total.amount for total in self.grand_totals]
        if not grand:
            return self._subtotals_agree
        if self._subtotals_agree and len(grand) > 1 and _added([self.sum, *grand[:-1]]) == grand[-1]:
            # As on an invoice: subtotal, tax, total.
            return True
        is_among_its_parts = self.sum in grand and 2 * self.sum == _added(grand)
        return self.sum in (grand[0], grand[-1], _added(grand)) or is_among_its_parts

    @property
    def _subtotals_agree(self) -> bool:
        subtotals = [total.amount for total in self.totals if total.is_subtotal]
        return bool(subtotals) and _added(subtotals) == self.sum


class _SourceSums(Struct):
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
        # Only a table that is found among the rows of its file can have a row of totals.
        every_number = self._every_number and result.block.source.declaration.header_unit is not None
        columns = [column for column in result.columns if _is_added_up(column.plan, every_number=every_number)]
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
            unreadable_cells = column.cells.stored.null_count() - column.tidied.stored.null_count()
            so_far.unreadable[name] += broken_records + unreadable_cells

    def reconciliations(self, plan: Plan, evidence: FormatEvidence) -> list[Reconciliation]:
        """After the last block: return each column that was added up, in each source."""
        found = []
        for source, so_far in self._by_source.items():
            rows = _rows_of_totals(self._inputs.sources[source], so_far.total_lines)
            for column in plan.columns_in(source):
                if column.name not in so_far.sums:
                    continue
                totals = self._stated_totals(plan, source, column, rows, evidence)
                if totals or column.column.get("matches_total"):
                    amount = so_far.sums[column.name]
                    amount = _FLOAT_DIGITS.plus(amount) if column.column.type == "float" else amount
                    unreadable = so_far.unreadable[column.name]
                    found.append(Reconciliation(source, column, amount, unreadable, totals, bool(rows)))
        return found

    def _stated_totals(
        self, plan: Plan, source: int, column: ColumnPlan, rows: RowsByLine, evidence: FormatEvidence
    ) -> tuple[StatedTotal, ...]:
        so_far = self._by_source[source]
        if so_far.last_result is None:
            return ()
        model = so_far.last_result.placed.source_block.block
        cells = _cells_of_totals(plan, model, rows, column.spellings_in(source))
        cells = cells.with_columns(text=_read_as(column, cells["text"], source, evidence)).drop_nulls()
        amounts: defaultdict[int, list[Decimal]] = defaultdict(list)
        for line, text in cells.iter_rows():
            amounts[line].append(Decimal(text))
        return tuple(StatedTotal(line, _added(parts), _is_subtotal(rows[line])) for line, parts in amounts.items())


def _is_added_up(column: ColumnPlan, *, every_number: bool) -> bool:
    if column.column.get("matches_total"):
        return True
    is_read_number = every_number and column.is_read and column.column.type in NUMBER_TYPES
    return is_read_number and "matches_total" not in column.column.settings


def _added(amounts: list[Decimal]) -> Decimal:
    return reduce(_EXACT.add, amounts)


def _sum_of(column: ColumnResult, result: BlockResult) -> Decimal:
    # What a row has taken from its duplicate is in the source only once.
    values = (column.cells if column.before_fill is None else column.before_fill).values
    if not values.dtype.is_numeric():
        raise RowsiftError(f"columns.{column.plan.name}: matches_total needs numbers", "Give the column a type.")
    if len(result.block.broken):
        # A default fills a broken line's cell too.
        values = values.filter(~result.block.is_broken)
    if values.dtype == pl.Int64:
        values = values.cast(pl.Int128)
    return Decimal(str(values.sum() or 0))


def _rows_of_totals(source: Source, total_lines: list[tuple[int, str]]) -> RowsByLine:
    """Return the cells of those lines that state sums."""
    rows = {}
    for line, raw in total_lines:
        try:
            record = source.parse_record(raw)
        except RowsiftError:
            continue
        if not _is_balance_or_statistic(record):
            rows[line] = record
    return rows


def _cells_of_totals(plan: Plan, model: Block, rows: RowsByLine, spellings: tuple[str | None, ...]) -> pl.DataFrame:
    """Return the line and the text of a column's cells in the rows of totals, which go through the steps too."""
    records = rows.values()
    block = replace(
        model,
        cells=tuple(pl.Series([record.get(name) for record in records], dtype=pl.String) for name in model.names),
        lines=pl.Series(list(rows), dtype=pl.Int64),
        broken=BROKEN_SCHEMA.to_frame(),
    )
    block = apply_steps(plan.profile.steps_in_force, block).block
    text = block.first_under(spellings)
    return pl.DataFrame({"line": block.lines}).with_columns(text=pl.lit(text, pl.String))


def _is_subtotal(record: Record) -> bool:
    return any(re.search(vocabulary.SUBTOTAL, cell) for cell in record.values() if cell)


def _is_balance_or_statistic(record: Record) -> bool:
    """Whether a row below or above the records is a closing balance, a mean or the like, and so no sum of them."""
    cells = [cell.strip() for cell in record.values() if cell]
    if any(re.search(vocabulary.TOTAL, cell) for cell in cells):
        return False
    return any(vocabulary.BALANCE.match(cell) or vocabulary.STATISTIC.fullmatch(cell) for cell in cells)


def _read_as(column: ColumnPlan, text: pl.Series, source: int, evidence: FormatEvidence) -> pl.Series:
    """Parse text as the column's own cells were, and return each number spelled plainly."""
    # An empty cell states no total, whatever fills the records' empty cells.
    rules = column.column.with_setting("default", None).with_setting("fill_down", None)
    transform = column.transform
    column = replace(column, column=rules, transform=None)
    memo = Memo(keeps=False)
    tidy = tidy_column(column, Supplied(Cells(text)), None, memo)
    # A row of totals has no other cells for a transform to go by.
    if transform and transform.columns == (column.name,):
        result = transform.evaluate({column.name: tidy.text}, len(text))
        transformed = Cells(only_where(Cells(result.values, result.spelled).text, text.is_not_null()))
        if result.values.dtype.is_numeric():
            return transformed.text
        tidy = replace(tidy, stages=(*tidy.stages, TidyStage("transform", transformed)), untransformed=tidy)
    scan = scan_column(column, tidy, memo).scan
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
    return min(
        reconciliation.grand_totals or reconciliation.totals, key=lambda total: abs(total.amount - reconciliation.sum)
    )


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
