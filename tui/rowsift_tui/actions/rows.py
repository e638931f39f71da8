"""Selecting, dropping, restoring and accepting rows."""

from functools import partial

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.session import Document, Session, View, hand_edits
from rowsift.session.hand_edits import Rows
from rowsift.session.page import Places
from rowsift.wording import counted
from rowsift_tui.commands import Group, Where, command
from rowsift_tui.controller import Controller
from rowsift_tui.screens.main_screen import Pane
from rowsift_widgets.moves import Move


class ChosenRows(Struct, frozen=True):
    ids: Rows
    name: str
    """Such as "line 12" or "3 rows"."""


async def take_chosen_rows(controller: Controller) -> ChosenRows:
    """The selection, which this clears; or else the chosen problem's rows that are shown; or else the cursor's row."""
    panes = controller.panes
    model = panes.model
    if panes.selected:
        ids = panes.selected.ids
        panes.clear_selection()
        return ChosenRows(ids, counted(len(ids), "row"))
    if panes.focus is not Pane.PROBLEMS:
        return ChosenRows([panes.row], Places(model.result).of(panes.row))
    view = await controller.work(lambda: model.problem_rows)
    if view is None or model.problem is None:
        raise RowsiftError("No rows are chosen", "Choose a problem that has rows, or press tab and choose a row.")
    problem_ids = await controller.work(view.ids)
    if not len(problem_ids):
        raise RowsiftError("The filter hides every row of this problem", "esc clears it.")
    return ChosenRows(problem_ids, f"{counted(len(problem_ids), 'row')} ({model.problem.column} {model.problem.text})")


@command(
    "Select this row",
    keys="s space",
    help="To edit, drop, accept or export several. Leaving the pane clears it",
    also="mark, star, flag",
    group=Group.ROWS,
    where=Where.ROWS,
)
async def select_row(controller: Controller) -> None:
    panes = controller.panes
    await _toggle(controller, [panes.row])
    panes.grid.move(Move.DOWN)


@command("Select every row shown", keys="S", help="Again selects none", group=Group.ROWS, where=Where.ROWS)
async def select_all_rows(controller: Controller) -> None:
    await _toggle(controller, await controller.work(controller.panes.view.ids))


async def _toggle(controller: Controller, rows: Rows) -> None:
    panes = controller.panes
    panes.select(await controller.work(partial(panes.selected.toggled, rows)))
    count = len(panes.selected)
    if count:
        controller.say(f"{counted(count, 'row')} selected: e edits, d drops or restores, a accepts, X exports.")


@command(
    "Drop or restore",
    keys="d",
    help="This row, the selected rows, or a problem's that are shown",
    also="delete rows, remove rows, remove errors",
    hint="drop",
    group=Group.ROWS,
)
async def drop_rows(controller: Controller) -> None:
    rows = await take_chosen_rows(controller)
    are_dropped = View.of(controller.panes.result, "dropped").has(rows.ids[0])
    if not are_dropped:
        await controller.change(f"Dropped {rows.name}", lambda session: hand_edits.drop(session, rows.ids))
    elif not await controller.change(f"Restored {rows.name}", lambda session: hand_edits.restore(session, rows.ids)):
        controller.say("A rule drops that. r changes the rule.", "warn")


@command(
    "Accept as it is",
    keys="a",
    help="Let rows through despite the rules that they fail",
    also="ignore error, keep anyway, allow, override",
    group=Group.ROWS,
)
async def accept_rows(controller: Controller) -> None:
    rows = await take_chosen_rows(controller)
    refused = 0

    def with_accepted(session: Session) -> Document:
        nonlocal refused
        document, refused = hand_edits.accept(session, rows.ids)
        return document

    await controller.change(f"Accepted {rows.name}", with_accepted)
    if refused:
        accepted = len(rows.ids) - refused
        done = f"Accepted {counted(accepted, 'row')}. " if accepted else ""
        why = "a value is unreadable. Edit it, or drop the row."
        controller.say(f"{done}{counted(refused, 'row')} cannot be accepted: {why}", "warn")


@command(
    "Show dropped or rejected rows",
    keys="D",
    help="Review what was dropped; d restores",
    also="deleted rows, removed rows, recycle bin",
    group=Group.ROWS,
)
async def review_dropped(controller: Controller) -> None:
    shows_dropped = not controller.options.shows_dropped
    controller.panes.focus = Pane.REJECTED
    await controller.update_view(shows_dropped=shows_dropped, only_problem_rows=False)
    if shows_dropped:
        controller.say("d restores a row. D goes back to the rejected.")
