"""Fixing a whole problem."""

from rowsift.assist import fixes as triage
from rowsift.errors import RowsiftError
from rowsift.pipeline.findings import LINE, Cause
from rowsift.pipeline.headers import Missing
from rowsift.profile.model import Question
from rowsift.wording import counted
from rowsift_tui.board import PROBLEMS
from rowsift_tui.commands import key_of
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.ticks import TickDialog
from rowsift_tui.features import drift
from rowsift_tui.state.scene import Scene, Subject
from rowsift_widgets.text import aligned


async def offer(desk: Desk) -> None:
    panes = desk.panes
    subject: Subject | None = panes.scene.entry.subject if panes.scene.entry else None
    if panes.focus != PROBLEMS and not (subject := panes.cause_at_cursor()):
        raise RowsiftError("This row has no problem", "1 goes to the problem list.")
    if subject is None:
        raise RowsiftError("There is no problem to fix", f"{key_of('exporting.export')} exports the clean rows.")
    if isinstance(subject, Cause):
        # A missing column is the real cause of its own empty cells.
        cells = subject.cells
        subject = next((one for one in panes.result.plan.drift.missing if one.column in cells), subject)
    await desk.look(subject=subject, is_narrowed=panes.focus == PROBLEMS or desk.outlook.is_narrowed)
    before = panes.scene
    if isinstance(subject, Cause):
        is_settled = await _offer_fixes(desk, subject)
    elif isinstance(subject, Missing):
        is_settled = await drift.map_missing(desk, subject)
    elif isinstance(subject, Question):
        is_settled = await drift.ask_question(desk, subject)
    else:
        is_settled = await drift.settle_new(desk, subject)
    if is_settled:
        await _to_next_problem(desk, before)


async def _offer_fixes(desk: Desk, cause: Cause) -> bool:
    session, result = desk.bench.session, desk.panes.result
    if not (fixes := await desk.work(lambda: triage.fixes_for(session, result, cause))):
        raise RowsiftError("No fix is known for this problem", f"{key_of('rule_editor.open_rules')} opens its rules.")

    state = "rejected" if cause.outcome == "reject" else "as they are"
    leave = triage.Fix(f"Leave them {state}, and go to the next problem", 0, exclusive=True)
    # Enter alone must never apply a fix that could produce a wrong value.
    fixes = fixes if any(fix.safe for fix in fixes) else (leave, *fixes)

    async def effect(chosen: list[int]) -> str:
        if [fixes[at] for at in chosen] == [leave]:
            return "nothing changes. No fix is certain, so none is ticked"
        return str(await desk.work(lambda: triage.preview(session, result, cause, [fixes[at] for at in chosen])))

    dialog = TickDialog(
        desk,
        f"Fixes for {cause.column}: {cause.problem}",
        aligned(([("" if fix is leave else f"{fix.cells:,}", "muted"), (fix.label, "")] for fix in fixes), right=[0]),
        effect,
        ticked=[at for at, fix in enumerate(fixes) if fix.safe],
        exclusive=[at for at, fix in enumerate(fixes) if fix.exclusive],
    )
    if (chosen := await desk.ask(dialog)) is None:
        return False
    if not (ticked := [fixes[at] for at in chosen if fixes[at] is not leave]):
        return True
    is_its_own = cause.column != LINE and not any(fix.is_table_wide for fix in ticked)
    label = f"{cause.column}: {ticked[0].label}" if is_its_own else ticked[0].label
    if len(ticked) > 1:
        label = f"Made {counted(len(ticked), 'change')}" + (f" to {cause.column}" if is_its_own else "")
    await desk.change(label, lambda _: triage.with_fixes(session, result, cause, ticked))
    return True


async def _to_next_problem(desk: Desk, before: Scene) -> None:
    if desk.panes.shown is None:
        return
    left = [entry.subject for entry in desk.panes.scene.entries]
    was_blocking = before.entry and before.entry.kind == "missing"
    later = () if was_blocking else (entry.subject for entry in before.entries[before.position + 1 :])
    await desk.look(subject=next((subject for subject in later if subject in left), None), position=None)


async def enforce_warning(desk: Desk) -> None:
    before = desk.panes.scene
    cause = before.entry.cause if before.entry else None
    if cause is None or cause.outcome != "warn":
        raise RowsiftError("Only a warning can be turned into a rule", "Choose a problem that is marked ?.")
    label = f"Now rejecting {cause.column}: {cause.problem}"
    await desk.change(label, lambda session: triage.enforce(session.document.profile, cause))
    await _to_next_problem(desk, before)
