"""Undo, redo and the list of steps."""

from rowsift_tui.captions import effect
from rowsift_tui.commands import key_of
from rowsift_tui.desk import Desk
from rowsift_widgets.text import aligned


async def undo(desk: Desk) -> None:
    if step := await desk.work(desk.bench.session.history.undo):
        await desk.catch_up()
        desk.say(f"Undone: {step.label}", ending=f". {key_of('history.redo')} redoes it.")
    else:
        desk.say("There is nothing to undo.")


async def redo(desk: Desk) -> None:
    if step := await desk.work(desk.bench.session.history.redo):
        await desk.catch_up()
    desk.say(f"Redone: {step.label}." if step else "There is nothing to redo.")


async def show_history(desk: Desk) -> None:
    from rowsift_tui.dialogs.lists import Item, ListDialog

    history = desk.bench.session.history
    lines = aligned(
        (
            [
                ("●" if at == history.position else " ", "key"),
                (step.label, "muted" if at > history.position else ""),
                (f"{step.counts.clean:,} clean" if step.counts else "", "good"),
                (effect(history.steps[at - 1].counts, step.counts) if at else "", "muted"),
            ]
            for at, step in enumerate(history.steps)
        ),
        right=[2],
        widest=max(min(desk.app.size.width, 96) - 54, 20),
    )
    items = [Item(at, line) for at, line in enumerate(lines)]
    chosen = await desk.ask(ListDialog(desk, "History", items, verb="go to this step", cursor=history.position))
    if chosen is not None:
        await desk.work(lambda: setattr(history, "position", chosen))
        await desk.catch_up()
        desk.say(f"Now at: {history.current.label}.")
