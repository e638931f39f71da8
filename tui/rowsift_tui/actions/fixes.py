"""Fixing a whole problem."""

from collections.abc import Sequence
from functools import singledispatch

from rowsift.assist.fixes import Fix, enforce, fixes_for, preview, with_fixes
from rowsift.assist.table_offers import layout_doubts
from rowsift.errors import RowsiftError
from rowsift.layout.model import Role
from rowsift.layout.rejections import KINDS
from rowsift.pipeline.findings import LINE, Cause
from rowsift.wording import counted
from rowsift_tui.commands import Group, Where, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.lists import TickDialog
from rowsift_tui.screens.main_screen import Pane
from rowsift_tui.screens.panes import Panes
from rowsift_tui.state.problems import Severity
from rowsift_tui.state.view_model import ViewModel
from rowsift_tui.words import problem_title
from rowsift_widgets.text import Line, aligned


@singledispatch
async def resolve(subject: object, controller: Controller) -> bool:
    """Ask what to do about an entry of the problem list, do it, and return whether to go on to the next.

    Each type of subject registers its own function, with `@resolve.register`.
    """
    raise RowsiftError("No fix is known for this problem", "r opens the rules.")


@command(
    "Fix this problem",
    keys="f",
    help="Offer fixes, each with its effect before it is applied",
    also="clean, repair, errors, suggestions",
    hint="fix",
    group=Group.PROBLEMS,
)
async def fix_problem(controller: Controller) -> None:
    panes = controller.panes
    subject = _subject_meant(panes)
    only_problem_rows = True if panes.focus is Pane.PROBLEMS else controller.options.only_problem_rows
    await controller.update_view(problem=subject, only_problem_rows=only_problem_rows)
    before = panes.model
    if await resolve(subject, controller):
        await _go_to_next_problem(controller, before)


@command(
    "Turn this warning into a rule",
    keys="!",
    help="Its rows are then rejected",
    also="enforce, validate",
    group=Group.PROBLEMS,
    where=Where.PROBLEMS,
)
async def enforce_warning(controller: Controller) -> None:
    before = controller.panes.model
    cause = before.problem.cause if before.problem else None
    if cause is None or cause.outcome != "warn":
        raise RowsiftError("Only a warning can be turned into a rule", "Choose a problem that is marked ?.")
    label = f"Now rejecting {cause.column}: {cause.problem}"
    await controller.change(label, lambda session: enforce(session.document.profile, cause))
    await _go_to_next_problem(controller, before)


def _subject_meant(panes: Panes) -> object:
    """The chosen problem or, among the rows, that of the row under the cursor."""
    subject: object
    if panes.focus is not Pane.PROBLEMS:
        subject = panes.cause_at_cursor()
        if subject is None:
            raise RowsiftError("This row has no problem", "1 goes to the problem list.")
    elif panes.model.problem:
        subject = panes.model.problem.subject
    else:
        raise RowsiftError("There is no problem to fix", "x exports the clean rows.")
    # A missing column is the real cause of its own empty cells.
    for missing in panes.result.plan.drift.missing:
        if isinstance(subject, Cause) and missing.column in subject.cells:
            return missing
    # A doubtful line is rejected only until the question about it is answered.
    if isinstance(subject, Cause) and subject.rule == KINDS[Role.DOUBTFUL]:
        return next(iter(layout_doubts(panes.result)), subject)
    return subject


async def _go_to_next_problem(controller: Controller, before: ViewModel) -> None:
    """Go to the first problem that is left of those after the one just settled, or else to the top."""
    if controller.panes.shown is None:
        return
    remaining = [entry.subject for entry in controller.panes.model.problems]
    later = [entry.subject for entry in before.problems[before.problem_position + 1 :]]
    if before.problem and before.problem.severity is Severity.STOP:
        # It may have hidden more urgent ones.
        later = []
    following = next((subject for subject in later if subject in remaining), None)
    await controller.update_view(problem=following, problem_position=0)


@resolve.register
async def _offer_fixes(cause: Cause, controller: Controller) -> bool:
    session = controller.session
    result = controller.panes.result
    fixes = list(await controller.work(lambda: fixes_for(session, result, cause)))
    if not fixes:
        raise RowsiftError("No fix is known for this problem", "r opens its rules.")

    state = "rejected" if cause.outcome == "reject" else "as they are"
    leave = Fix(f"Leave them {state}, and go to the next problem", 0, exclusive=True)
    if not any(fix.safe for fix in fixes):
        # Enter alone must never apply a fix that could produce a wrong value.
        fixes.insert(0, leave)

    def fixes_at(positions: list[int]) -> list[Fix]:
        return [fixes[position] for position in positions if fixes[position] is not leave]

    async def describe_effect(positions: list[int]) -> str:
        if not fixes_at(positions):
            return "nothing changes. No fix is certain, so none is ticked"
        return str(await controller.work(lambda: preview(session, result, cause, fixes_at(positions))))

    rows = [_fix_row(fix) for fix in fixes]
    positions = await TickDialog(
        controller,
        f"Fixes for {cause.column}: {problem_title(cause)}",
        aligned(rows, right=[0]),
        describe_effect,
        ticked=[position for position, fix in enumerate(fixes) if fix.safe],
        exclusive=[position for position, fix in enumerate(fixes) if fix.exclusive],
    ).ask()
    if positions is None:
        return False
    chosen = fixes_at(positions)
    if chosen:
        await controller.change(_label(cause, chosen), lambda _: with_fixes(session, result, cause, chosen))
    return True


def _fix_row(fix: Fix) -> Line:
    return [(f"{fix.cells:,}" if fix.cells else "", "muted"), (fix.label, "")]


def _label(cause: Cause, fixes: Sequence[Fix]) -> str:
    is_about_one_column = cause.column != LINE and not any(fix.is_table_wide for fix in fixes)
    if len(fixes) == 1:
        return f"{cause.column}: {fixes[0].label}" if is_about_one_column else fixes[0].label
    label = f"Made {counted(len(fixes), 'change')}"
    return f"{label} to {cause.column}" if is_about_one_column else label
