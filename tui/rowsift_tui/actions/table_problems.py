"""Settling a problem of the whole table: a file that is unlike the usual one, or a total that does not add up."""

from collections.abc import Awaitable, Callable
from functools import partial

from rowsift.assist.table_offers import BalanceOffer, NetBalanceOffer, unchecked_balances, unchecked_net_balance
from rowsift.errors import RowsiftError
from rowsift.names import distinct_names
from rowsift.pipeline.findings import TableProblem
from rowsift.profile import Profile
from rowsift.rules import RULES
from rowsift.session.view import row_at_line
from rowsift.structs import replace
from rowsift_tui.actions.fixes import resolve
from rowsift_tui.actions.looking import bring_row_into_sight
from rowsift_tui.actions.rule_forms import ColumnRuleForm
from rowsift_tui.actions.rules import edit_rule
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.lists import Choice, choose
from rowsift_tui.dialogs.previewed import Change, offer_changes
from rowsift_tui.words import setting_title

_BALANCE_REASON = "The export then stops wherever the balance breaks, as when a row is lost."

_Way = Callable[[], Awaitable[bool]]
"""Acts, and returns whether to go on to the next problem."""


@command(
    "Check a running balance",
    help="Each balance must be the one before it plus the amount",
    also="bank statement, reconcile, running total, missing transactions, add up",
    group=Group.RULES,
)
async def check_balance(controller: Controller) -> None:
    result = controller.panes.result
    offers = await controller.work(lambda: unchecked_balances(result))
    net_offer = await controller.work(lambda: unchecked_net_balance(result))
    if net_offer:
        await _offer_net_balance_check(net_offer, controller)
    elif offers:
        await _offer_balance_check(offers[0], controller)
    else:
        await _add_check(controller, "running_total_of", "Which column is the balance?")


@command(
    "Check against the total row",
    help="A column must add up to the file's own total",
    also="bank statement, reconcile, add up, footer, tie out",
    group=Group.RULES,
)
async def check_total(controller: Controller) -> None:
    await _add_check(controller, "matches_total", "Which column must add up?")


async def _add_check(controller: Controller, key: str, question: str) -> None:
    """Open a rule's form for the column under the cursor or, if that holds no numbers, for one that is chosen."""
    panes = controller.panes
    name: str | None = panes.column.name
    if not panes.column.is_numeric:
        choices = [Choice(column.name, column.title) for column in panes.result.columns if column.is_numeric]
        if not choices:
            raise RowsiftError("No column holds numbers", "# reads a column as whole numbers, and r sets any type.")
        name = await choose(controller, setting_title(key), question, choices)
    if name is not None:
        panes.reveal([name])
        await edit_rule(controller, ColumnRuleForm(panes.result, name, RULES[key]))


@resolve.register
async def _settle_table_problem(problem: TableProblem, controller: Controller) -> bool:
    ways: list[Choice[_Way]] = []
    if problem.line is not None:
        ways.append(Choice(partial(_go_to_its_line, controller, problem), f"Go to line {problem.line:,}"))
    # Enter alone must never wave through a file that may be wrong.
    meaning = "The export waits for it" if problem.outcome == "stop" else "It is only a warning"
    ways.append(Choice(_leave_it, "Leave it for now", meaning))

    if problem.rule == "baseline":
        make_baseline = partial(_make_this_file_the_baseline, controller)
        ways.append(
            Choice(make_baseline, "Make this file the baseline", "It is right, and later files are compared with it")
        )
    as_warning = _as_warning(controller.profile, problem)
    if as_warning:
        make_warning = partial(controller.change, f"Only warning now: {problem.problem}", lambda _: as_warning)
        ways.append(Choice(make_warning, "Only warn about it", "In later files too"))

    title = problem.column if problem.column else "The whole table"
    way = await choose(controller, title, f"{problem.message}.", ways)
    return way is not None and await way()


@resolve.register
async def _offer_balance_check(offer: BalanceOffer, controller: Controller) -> bool:
    checked = controller.profile.with_setting(offer.column, "running_total_of", offer.amount)
    change = Change(f"Check that {offer.column} is the running balance of {offer.amount}", lambda _: checked)
    return await offer_changes(controller, offer.column, _BALANCE_REASON, [change])


@resolve.register
async def _offer_net_balance_check(offer: NetBalanceOffer, controller: Controller) -> bool:
    net = distinct_names([*controller.panes.result.plan.positions, "Net amount"])[-1]
    checked = controller.profile.with_setting(net, "derive", offer.formula).with_setting(net, "exclude", True)
    checked = checked.with_setting(offer.column, "running_total_of", net)
    change = Change(f"Check {offer.column} against {' and '.join(offer.terms)}", lambda _: checked)
    reason = f"{_BALANCE_REASON} It follows a new column, {net}, which is not exported."
    return await offer_changes(controller, offer.column, reason, [change])


async def _leave_it() -> bool:
    return True


async def _go_to_its_line(controller: Controller, problem: TableProblem) -> bool:
    result = controller.panes.result
    paths = [source.info.path for source in result.inputs.sources]
    source = paths.index(problem.source) if problem.source in paths else 0
    line = 0 if problem.line is None else problem.line
    row = await controller.work(lambda: row_at_line(result, line, source))
    if row is not None:
        await bring_row_into_sight(controller, row)
    return False


async def _make_this_file_the_baseline(controller: Controller) -> bool:
    result = controller.panes.result
    return await controller.change("Made this file the baseline", lambda _: result.with_this_baseline())


def _as_warning(profile: Profile, problem: TableProblem) -> Profile | None:
    """The profile in which the check that failed only warns, if it is one that can."""
    if problem.outcome != "stop" or problem.is_drift:
        return None
    if problem.column:
        return profile.with_column(profile.column(problem.column).with_outcome(problem.rule, "warn"))
    checks = tuple(
        replace(check, on_fail="warn") if check.problem == problem.problem else check for check in profile.table_checks
    )
    return replace(profile, table_checks=checks)
