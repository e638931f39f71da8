"""`running_total_of`: whether a balance moves by each row's amount, as it does unless a row is missing or wrong.

Oldest first, a balance less all the amounts up to its row is the opening balance, in every row. Newest first, a
balance plus all the amounts above its row is the closing balance. The balance breaks where that figure changes.
"""

from collections import defaultdict
from decimal import Decimal
from functools import partial

import polars as pl
from msgspec import Struct, field

from rowsift.errors import RowsiftError
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.findings import TableProblem, table_outcome
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.placing import is_rejects_file
from rowsift.pipeline.plan import Plan, resolve_name
from rowsift.pipeline.rows import BlockResult
from rowsift.profile import Column
from rowsift.profile.keys import DROPPABLE_LINES
from rowsift.series import any_of, mask_of, only_where
from rowsift.wording import counted, printable

_FLOAT_PLACES = 6
# A column is suggested as a running total once so many balances have followed from the one before.
_FEWEST_LINKS = 3
_MOST_COLUMNS_PAIRED = 40
_ROWS_THAT_SHOW_A_PAIR = 30


class _Break(Struct, frozen=True):
    line: int
    balance: Decimal
    expected: Decimal


class _Anchor(Struct, frozen=True):
    """A row that has a balance."""

    line: int
    balance: Decimal
    constant: Decimal
    """The figure that must be the same in every row, counting from the top of its block."""
    gaps_above: int
    """How many rows above it in its block have an amount that nobody knows."""


class _BlockChain(Struct, frozen=True):
    """What one block shows of the balance, read in one direction."""

    first: _Anchor | None
    last: _Anchor | None
    shift: Decimal
    """How much the block's amounts move the figure for the blocks below."""
    gaps: int
    links: int
    breaks: int
    first_break: _Break | None


class _Chain(Struct):
    """A balance followed through one source in one direction."""

    constant: Decimal | None = None
    """As the next block would count it. None where it is unknown."""
    links: int = 0
    breaks: int = 0
    first_break: _Break | None = None

    def extend(self, block: _BlockChain) -> None:
        first = block.first
        if first and self.constant is not None and not first.gaps_above:
            self.links += 1
            if first.constant != self.constant:
                self._note(1, _Break(first.line, first.balance, first.balance - first.constant + self.constant))
        self.links += block.links
        self._note(block.breaks, block.first_break)
        if block.last:
            self.constant = block.last.constant if block.last.gaps_above == block.gaps else None
        elif block.gaps:
            self.constant = None
        if self.constant is not None:
            self.constant += block.shift

    def _note(self, breaks: int, first_break: _Break | None) -> None:
        self.breaks += breaks
        self.first_break = self.first_break or first_break


class BalanceCheck(Struct):
    """One balance column of one source, followed in both directions."""

    oldest_first: _Chain = field(default_factory=_Chain)
    newest_first: _Chain = field(default_factory=_Chain)

    def add(self, result: BlockResult, balance: ColumnResult, amount: ColumnResult) -> None:
        inputs = (balance, amount, result.placed.edited)
        follow = partial(_follow_block, result, balance, amount)
        oldest_first, newest_first = result.memo.get(
            ("balance", balance.plan.name, amount.plan.name), inputs, None, follow
        )
        self.oldest_first.extend(oldest_first)
        self.newest_first.extend(newest_first)

    @property
    def best(self) -> _Chain:
        """The direction in which the source is ordered."""
        return min(self.oldest_first, self.newest_first, key=lambda chain: chain.breaks)


def _follow_block(result: BlockResult, balance: ColumnResult, amount: ColumnResult) -> tuple[_BlockChain, _BlockChain]:
    """Follow a balance through one block, oldest first and newest first."""
    balances, amounts = _as_like_decimals(balance, amount)
    broken = result.block.broken
    has_parsed = ~result.block.is_broken
    is_unreadable = amount.cells.values.is_null() & amount.text.is_not_null()
    unknown = [is_unreadable, mask_of(result.height, broken.filter(~pl.col("kind").is_in(DROPPABLE_LINES))["row"])]
    unknown += [mask & has_parsed for mask in (amount.unreadable, result.placed.edited.dropped) if mask is not None]
    is_gap = any_of(result.height, unknown)

    amounts = only_where(amounts, has_parsed & ~is_gap).fill_null(0)
    rows = pl.DataFrame(
        {"line": result.block.lines, "balance": only_where(balances, has_parsed & ~is_gap), "gaps": is_gap.cum_sum()}
    )
    sums = amounts.cum_sum()
    total = Decimal(amounts.sum() or 0)
    gaps = int(is_gap.sum())
    oldest_first = _chain_of(rows.with_columns(constant=pl.col("balance") - sums), total, gaps)
    newest_first = _chain_of(rows.with_columns(constant=pl.col("balance") + sums - amounts), -total, gaps)
    return oldest_first, newest_first


def _as_like_decimals(balance: ColumnResult, amount: ColumnResult) -> tuple[pl.Series, pl.Series]:
    places = 0
    for column in (balance, amount):
        dtype = column.cells.values.dtype
        if not dtype.is_numeric():
            raise RowsiftError(
                f"columns.{balance.plan.name}: running_total_of needs numbers in {column.plan.name}",
                "Give that column a type.",
            )
        if dtype.is_float():
            places = max(places, _FLOAT_PLACES)
        elif isinstance(dtype, pl.Decimal):
            places = max(places, dtype.scale)
    dtype = pl.Decimal(38, places)
    return balance.cells.values.cast(dtype, strict=False), amount.cells.values.cast(dtype, strict=False)


def _chain_of(rows: pl.DataFrame, shift: Decimal, gaps: int) -> _BlockChain:
    anchors = rows.drop_nulls("balance").select("line", "balance", "constant", "gaps")
    if anchors.is_empty():
        return _BlockChain(None, None, shift, gaps, links=0, breaks=0, first_break=None)
    constant = pl.col("constant")
    links = anchors.with_columns(change=constant - constant.shift()).filter(pl.col("gaps") == pl.col("gaps").shift())
    breaks = links.filter(pl.col("change") != 0)
    first_break = None
    if len(breaks):
        line, balance, change = breaks.select("line", "balance", "change").row(0)
        first_break = _Break(line, balance, balance - change)
    first = _Anchor(*anchors.row(0))
    last = _Anchor(*anchors.row(-1))
    return _BlockChain(first, last, shift, gaps, len(links), len(breaks), first_break)


class RunningTotals:
    """Follows every column that has `running_total_of`, through each source."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._checks: defaultdict[tuple[int, str], BalanceCheck] = defaultdict(BalanceCheck)

    def add(self, plan: Plan, result: BlockResult) -> None:
        for balance in result.columns:
            amount_name = balance.plan.column.get("running_total_of")
            if amount_name and not is_rejects_file(self._inputs.sources[result.source]):
                amount = result.columns[plan.positions[resolve_name(amount_name, list(plan.positions))]]
                self._checks[result.source, balance.plan.name].add(result, balance, amount)

    def problems(self, plan: Plan) -> list[TableProblem]:
        problems = []
        for (source, name), check in self._checks.items():
            column = plan.columns_in(source)[plan.positions[name]].column
            if check.best.first_break:
                path = self._inputs.sources[source].info.path
                problems.append(_problem(column, check.best.first_break, check.best.breaks, path))
        return problems


class BalanceFinder:
    """Finds the columns that are running totals of others, by following every likely pair through the table."""

    def __init__(self) -> None:
        self._pairs: set[tuple[int, int]] | None = None
        """The positions of each balance and its amount that have not yet been ruled out."""
        self._checks: defaultdict[tuple[tuple[int, int], int], BalanceCheck] = defaultdict(BalanceCheck)
        self._names: list[str] = []

    def add(self, result: BlockResult) -> None:
        if self._pairs is None:
            self._names = [column.plan.name for column in result.columns]
            self._pairs = _likely_pairs(result)
        for pair in sorted(self._pairs):
            balance, amount = (result.columns[position] for position in pair)
            check = self._checks[pair, result.source]
            check.add(result, balance, amount)
            if check.best.breaks:
                self._pairs.discard(pair)

    def found(self) -> dict[str, str]:
        """After the last block: return each balance's name, with that of the column that it is a running total of."""
        balances = {}
        for pair in sorted(self._pairs or ()):
            links = sum(check.best.links for (its_pair, _), check in self._checks.items() if its_pair == pair)
            if links >= _FEWEST_LINKS:
                balances[self._names[pair[0]]] = self._names[pair[1]]
        return balances


def _likely_pairs(result: BlockResult) -> set[tuple[int, int]]:
    """Return the pairs of columns in whose first rows one moves by the other. Counters move by a constant."""
    tops: dict[int, pl.Series] = {}
    for position, column in enumerate(result.columns):
        if column.cells.values.dtype.is_numeric() and len(tops) < _MOST_COLUMNS_PAIRED:
            tops[position] = column.cells.values.head(_ROWS_THAT_SHOW_A_PAIR).cast(pl.Float64).round(_FLOAT_PLACES)
    pairs = set()
    for balance, balances in tops.items():
        moves = set(balances.diff().abs().round(_FLOAT_PLACES).drop_nulls()) - {0}
        for amount, amounts in tops.items():
            explained = moves.intersection(amounts.abs().drop_nulls())
            if amount != balance and len(explained) > 1 and 2 * len(explained) > len(moves):
                pairs.add((balance, amount))
    return pairs


def _problem(column: Column, first: _Break, breaks: int, path: str) -> TableProblem:
    amount_name = printable(column.get("running_total_of"))
    message = (
        f"{printable(column.name)} is {first.balance:,f} on line {first.line:,} of {printable(path)}, but "
        f"{amount_name} makes it {first.expected:,f}: a difference of {abs(first.balance - first.expected):,f}"
    )
    if breaks > 1:
        message += f". It breaks on {counted(breaks - 1, 'more line')}"
    outcome = table_outcome(column.outcome("running_total_of"))
    problem = f"is not the running total of {amount_name}"
    return TableProblem(column.name, "running_total_of", outcome, problem, message, source=path, line=first.line)
