"""What can be offered for the table as a whole: its other sheets, a tidier shape, matching its sources, a check.

All of it is slow to work out, so nothing is offered until every row is loaded.
"""

import re
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import polars as pl
from msgspec import Struct

from rowsift.assist.reshape import Reshape, propose_reshapes
from rowsift.blocks import FoundTable
from rowsift.layout.layout import Doubt
from rowsift.names import loosely, sql_name
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.placing import is_rejects_file
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.running_totals import BalanceCheck, BalanceFinder
from rowsift.session import Result
from rowsift.values.ledger_words import BALANCE, MONEY_IN, MONEY_OUT
from rowsift.values.vocabulary import TOTAL_WORD

ALL_SHEETS = "*"
_MOST_RESHAPES = 4
_MOST_AMOUNTS_TRIED = 8
_HALF_A_CENT = 0.005
# A column that is called a balance follows an amount if it does so in this many rows for each in which it breaks.
_LINKS_FOR_A_BREAK = 2


class SheetsOffer(Struct, frozen=True):
    """Several sheets have the columns of the one that is read."""

    names: tuple[str, ...]
    are_all: bool


class ReshapeOffer(Struct, frozen=True):
    reshapes: tuple[Reshape, ...]
    """The likeliest first."""


class MatchingOffer(Struct, frozen=True):
    """The sources call their columns by different names."""


class BalanceOffer(Struct, frozen=True):
    column: str
    amount: str
    """The column that it is a running total of."""
    breaks_at: int | None = None
    """The first line on which it does not follow."""


class NetBalanceOffer(Struct, frozen=True):
    """A balance beside a column for money in and one for money out."""

    column: str
    terms: tuple[str, str]
    formula: str
    """What gives the amount by which each row moves the balance."""


_RESHAPES: WeakKeyDictionary[Inputs, tuple[Reshape, ...]] = WeakKeyDictionary()
"""No rule changes what the top of a source calls for, so that is worked out once."""


def _takes_offers(result: Result) -> bool:
    """A profile that was saved, or carried on from an earlier file, has had its offers."""
    profile = result.document.profile
    return result.is_complete and profile.path is None and profile.baseline is None


def sheet_name(table: FoundTable) -> str | None:
    """The name of a sheet, or None for any other table."""
    name = dict(table.options).get("sheet")
    return None if name is None else str(name)


def sheets_offer(result: Result) -> SheetsOffer | None:
    if not _takes_offers(result) or "sheet" in result.document.profile.read:
        return None
    sheets = [table for table in result.inputs.sources[0].info.tables if sheet_name(table)]
    columns = set(map(loosely, result.inputs.headers[0].names))
    names = []
    for sheet in sheets:
        name = str(sheet_name(sheet))
        has_same_columns = bool(sheet.preview) and set(map(loosely, sheet.preview[0])) == columns
        # A sheet of totals would count every figure twice.
        if has_same_columns and not re.search(TOTAL_WORD, name):
            names.append(name)
    return SheetsOffer(tuple(names), are_all=len(names) == len(sheets)) if len(names) > 1 else None


def reshape_offer(result: Result) -> ReshapeOffer | None:
    profile = result.document.profile
    if not _takes_offers(result) or profile.steps or profile.layouts or is_rejects_file(result.inputs.sources[0]):
        return None
    if result.inputs not in _RESHAPES:
        _RESHAPES[result.inputs] = tuple(propose_reshapes(result.blocks[0].placed.source_block.block)[:_MOST_RESHAPES])
    reshapes = _RESHAPES[result.inputs]
    return ReshapeOffer(reshapes) if reshapes else None


def matching_offer(result: Result) -> MatchingOffer | None:
    """An offer where the sources share few columns or, under a saved profile or layouts, where one lacks a column."""
    plan = result.plan
    kinds = {frozenset(map(loosely, header.names)) for header in plan.headers if header.names}
    if not result.is_complete or len(kinds) < 2:
        return None
    if plan.profile.layouts:
        return MatchingOffer() if plan.drift.missing else None
    shares_few = 2 * _count_shared_columns(plan) <= min(map(len, kinds))
    is_settled = plan.profile.path is not None and not plan.drift.missing
    return MatchingOffer() if shares_few and not is_settled else None


def _count_shared_columns(plan: Plan) -> int:
    sources = [source for source, header in enumerate(plan.headers) if header.names]
    return sum(all(column.header_in(source) for source in sources) for column in plan.columns)


def balance_offers(result: Result) -> list[BalanceOffer]:
    """Either of two columns for money in and out may explain most of a balance, which needs both."""
    return unchecked_balances(result) if _takes_offers(result) and not unchecked_net_balance(result) else []


def unchecked_balances(result: Result) -> list[BalanceOffer]:
    """Running totals among the first rows. The offer's preview follows them through the rest."""
    finder = BalanceFinder()
    finder.add(result.blocks[0])
    profile = result.document.profile
    unbroken = finder.found()
    offers = [BalanceOffer(column, amount) for column, amount in unbroken.items()]
    offers += [offer for offer in _broken_balances(result) if offer.column not in unbroken]
    return [offer for offer in offers if "running_total_of" not in profile.column(offer.column).settings]


def _broken_balances(result: Result) -> Iterator[BalanceOffer]:
    """Columns that are called a balance, and follow an amount in most rows but not in all."""
    block = result.blocks[0]
    numbers = [column for column in block.columns if column.cells.values.dtype.is_numeric()]
    amounts = [column for column in numbers if not BALANCE.search(column.plan.name)]
    for balance in numbers:
        if not BALANCE.search(balance.plan.name):
            continue
        for amount in amounts[:_MOST_AMOUNTS_TRIED]:
            check = BalanceCheck()
            check.add(block, balance, amount)
            chain = check.best
            # A balance that hardly moves follows any column of zeros.
            has_moves = amount.cells.values.n_unique() > 2
            if chain.first_break and has_moves and chain.links - chain.breaks >= _LINKS_FOR_A_BREAK * chain.breaks:
                yield BalanceOffer(balance.plan.name, amount.plan.name, chain.first_break.line)
                break


def net_balance_offer(result: Result) -> NetBalanceOffer | None:
    return unchecked_net_balance(result) if _takes_offers(result) else None


def unchecked_net_balance(result: Result) -> NetBalanceOffer | None:
    """An offer if the balance mostly moves by the two columns, with whichever signs suit the first rows."""
    columns = [column for column in result.blocks[0].columns if column.cells.values.dtype.is_numeric()]
    numbers = {column.plan.name: column.cells.values.cast(pl.Float64) for column in columns}
    balance = _only_name(BALANCE, numbers.keys())
    debit = _only_name(MONEY_OUT, numbers.keys() - {balance})
    credit = _only_name(MONEY_IN, numbers.keys() - {balance, debit})
    if balance is None or debit is None or credit is None:
        return None
    if "running_total_of" in result.document.profile.column(balance).settings:
        return None

    money_in = numbers[credit].fill_null(0)
    money_out = numbers[debit].fill_null(0)
    credit_sql = f"coalesce({sql_name(credit)}, 0)"
    debit_sql = f"coalesce({sql_name(debit)}, 0)"
    # Money out may bear its own sign, and a card's balance is what is owed.
    links = {
        f"{credit_sql} - {debit_sql}": _count_links(numbers[balance], money_in - money_out),
        f"{credit_sql} + {debit_sql}": _count_links(numbers[balance], money_in + money_out),
        f"{debit_sql} - {credit_sql}": _count_links(numbers[balance], money_out - money_in),
    }
    formula = max(links, key=links.__getitem__)
    follows_mostly = 2 * links[formula] > numbers[balance].diff().count()
    return NetBalanceOffer(balance, (credit, debit), formula) if follows_mostly else None


def _only_name(words: re.Pattern[str], names: Iterable[str]) -> str | None:
    """The name that has one of these words, if just one has."""
    found = [name for name in names if words.search(name)]
    return found[0] if len(found) == 1 else None


def _count_links(balances: pl.Series, amounts: pl.Series) -> int:
    """Count the balances that follow from their neighbour's, oldest or newest first."""
    oldest_first = (balances.diff() - amounts).abs() < _HALF_A_CENT
    newest_first = (balances.diff(-1) - amounts).abs() < _HALF_A_CENT
    return int(max(oldest_first.sum(), newest_first.sum()))


def layout_doubts(result: Result) -> tuple[Doubt, ...]:
    """The questions about where the table starts. Read options hold for every source, so all must raise the same."""
    layouts = [source.info.layout for source in result.inputs.sources]
    doubts = {layout.doubts if layout else () for layout in layouts}
    return doubts.pop() if len(doubts) == 1 else ()
