"""Undo, redo and the list of steps."""

from rowsift.session.history import History
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.lists import Item, PickDialog
from rowsift_tui.screens.captions import count_changes
from rowsift_widgets.text import Line, aligned

_WIDEST_DIALOG = 96
_ROOM_BESIDE_LABELS = 54


@command(
    "Undo",
    keys="u ctrl+z",
    help="Rules and edits alike, without limit",
    also="revert, take back",
    hint="undo",
    group=Group.HISTORY,
    needs_table=False,
)
async def undo(controller: Controller) -> None:
    step = await controller.work(controller.session.history.undo)
    if step is None:
        controller.say("There is nothing to undo.")
        return
    await controller.show_document()
    controller.say(f"Undone: {step.label}", ending=". R redoes it.")


@command("Redo", keys="R ctrl+y", help="What was last undone", group=Group.HISTORY, needs_table=False)
async def redo(controller: Controller) -> None:
    step = await controller.work(controller.session.history.redo)
    if step is None:
        controller.say("There is nothing to redo.")
        return
    await controller.show_document()
    controller.say(f"Redone: {step.label}.")


@command(
    "History",
    keys="H",
    help="What each step did to the counts; go back to any",
    also="applied steps, undo list",
    group=Group.HISTORY,
    needs_table=False,
)
async def show_history(controller: Controller) -> None:
    history = controller.session.history
    label_width = max(min(controller.app.size.width, _WIDEST_DIALOG) - _ROOM_BESIDE_LABELS, 20)
    rows = [_step_row(history, position) for position in range(len(history.steps))]
    items = [Item(position, line) for position, line in enumerate(aligned(rows, right=[2], widest=label_width))]
    chosen = await PickDialog(controller, "History", items, verb="go to this step", cursor=history.position).ask()
    if chosen is None:
        return

    def go_to_step() -> None:
        history.position = chosen

    await controller.work(go_to_step)
    await controller.show_document()
    controller.say(f"Now at: {history.current.label}.")


def _step_row(history: History, position: int) -> Line:
    step = history.steps[position]
    counts_before = history.steps[position - 1].counts if position else None
    return [
        ("●" if position == history.position else " ", "key"),
        (step.label, "muted" if position > history.position else ""),
        (f"{step.counts.clean:,} clean" if step.counts else "", "good"),
        (count_changes(counts_before, step.counts), "muted"),
    ]
