"""Moving the cursor, and changing what is in sight."""

from rowsift_tui.board import CLEAN, PROBLEMS
from rowsift_tui.desk import Desk

_SIDEWAYS = ("left", "right", "leftmost", "rightmost")


async def move(desk: Desk, step: str) -> None:
    panes = desk.panes
    if panes.focus == PROBLEMS and step not in _SIDEWAYS:
        await choose_problem(desk, desk.board.problems.stepped(step))
        return
    panes.grid.move(step)
    if step in _SIDEWAYS:
        panes.go_to_column(panes.grid.column)


async def choose_problem(desk: Desk, position: int) -> None:
    desk.panes.focus = PROBLEMS
    if (scene := desk.panes.shown) and position < len(scene.entries):
        await desk.look(
            subject=scene.entries[position].subject, position=position, is_narrowed=True, shows_dropped=False
        )


async def enter_problem(desk: Desk) -> None:
    panes = desk.panes
    if panes.scene.entry and not panes.scene.entry.cause:
        from rowsift_tui.features.fixes import offer

        await offer(desk)
    else:
        await choose_problem(desk, panes.scene.position)
        panes.focus = CLEAN + panes.side


async def pin_problem(desk: Desk) -> None:
    """Stay with the chosen problem even when edits make another the largest."""
    if (scene := desk.panes.shown) and scene.entry:
        await desk.look(subject=scene.entry.subject, position=scene.position)


async def to_pane(desk: Desk, number: str) -> None:
    panes, pane = desk.panes, int(number)
    was_on_problems, panes.focus = panes.focus == PROBLEMS, pane
    if pane == PROBLEMS:
        await desk.look(is_narrowed=True, shows_dropped=False)
    elif desk.outlook.is_narrowed is not False:
        await desk.look(is_narrowed=False)
        if was_on_problems:
            desk.board.grids[1].go_to(0)


async def next_pane(desk: Desk, by: str) -> None:
    await to_pane(desk, str((desk.panes.focus + int(by)) % 3))


async def back(desk: Desk) -> None:
    panes, outlook = desk.panes, desk.outlook
    if panes.selected:
        panes.selected.clear()
        await desk.look()
    elif outlook.has_filter or outlook.sort:
        await desk.look(condition="", value=None, sort=None)
        desk.say("The filter and the sort are cleared.", "muted")
    elif panes.is_zoomed:
        panes.is_zoomed = False
    else:
        await to_pane(desk, str(PROBLEMS))


async def to_failing_cell(desk: Desk) -> None:
    panes = desk.panes
    row, positions = panes.row, panes.result.plan.positions
    reasons = await desk.work(lambda: panes.result.reasons(row))
    if failing := sorted({positions[name] for one in reasons for name in one.cause.cells}):
        panes.go_to_column(next((at for at in failing if at > panes.column_position), failing[0]))
    else:
        desk.say("No cell of this row fails a rule.", "muted")


async def zoom(desk: Desk) -> None:
    desk.panes.is_zoomed = not desk.panes.is_zoomed


async def toggle_raw(desk: Desk) -> None:
    await desk.look(raw=not desk.outlook.raw)
    desk.say("Values are shown as they were read." if desk.outlook.raw else "Values are shown cleaned.", "muted")
