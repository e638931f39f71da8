"""Selecting, dropping, restoring and accepting rows."""

from rowsift.errors import RowsiftError
from rowsift.session import Document, Session, View, editing
from rowsift.session.page import Places
from rowsift.wording import counted
from rowsift_tui.board import PROBLEMS, REJECTED
from rowsift_tui.commands import key_of
from rowsift_tui.desk import Desk


async def select(desk: Desk) -> None:
    desk.panes.selected ^= {desk.panes.row}
    desk.panes.grid.move("down")
    _say_selected(desk)


async def select_all(desk: Desk) -> None:
    panes, view = desk.panes, desk.panes.view
    ids = await desk.work(lambda: set(view.ids().to_list()))
    if ids <= panes.selected:
        panes.selected.clear()
    else:
        panes.selected |= ids
    panes.grid.refresh()
    _say_selected(desk)


def _say_selected(desk: Desk) -> None:
    if count := len(desk.panes.selected):
        keys = f"{key_of('rows.drop')} drops or restores, {key_of('rows.accept')} accepts, esc clears"
        desk.say(f"{counted(count, 'row')} selected: {keys}.")


async def _rows_meant(desk: Desk) -> tuple[editing.Rows, str]:
    """The selection, the chosen problem's rows that are shown, or the row under the cursor; and their name."""
    panes = desk.panes
    scene = panes.scene
    if panes.selected:
        return list(panes.selected), counted(len(panes.selected), "row")
    if panes.focus != PROBLEMS:
        return [panes.row], Places(scene.result).of(panes.row)
    view = await desk.work(lambda: scene.problem_rows)
    if view is None or scene.entry is None:
        raise RowsiftError("No rows are chosen", "Choose a problem that has rows, or press tab and choose a row.")
    if not len(rows := await desk.work(view.ids)):
        raise RowsiftError("The filter hides every row of this problem", "esc clears it.")
    return rows, f"{counted(len(rows), 'row')} ({scene.entry.column} {scene.entry.text})"


async def drop(desk: Desk) -> None:
    rows, name = await _rows_meant(desk)
    are_dropped = View.of(desk.panes.result, "dropped").has(rows[0])
    desk.panes.selected.clear()
    if are_dropped:
        if not await desk.change(f"Restored {name}", lambda session: editing.restore(session, rows)):
            desk.say(f"A rule drops that. {key_of('rule_editor.open_rules')} changes the rule.", "warn")
    else:
        await desk.change(f"Dropped {name}", lambda session: editing.drop(session, rows))


async def accept(desk: Desk) -> None:
    rows, name = await _rows_meant(desk)
    desk.panes.selected.clear()
    refused = 0

    def accepted(session: Session) -> Document:
        nonlocal refused
        document, refused = editing.accept(session, rows)
        return document

    await desk.change(f"Accepted {name}", accepted)
    if refused:
        done = f"Accepted {counted(len(rows) - refused, 'row')}. " if refused < len(rows) else ""
        why = "a value is unreadable. Edit it, or drop the row."
        desk.say(f"{done}{counted(refused, 'row')} cannot be accepted: {why}", "warn")


async def review_dropped(desk: Desk) -> None:
    desk.panes.focus = REJECTED
    await desk.look(shows_dropped=not desk.outlook.shows_dropped, is_narrowed=False)
    if desk.outlook.shows_dropped:
        desk.say(f"{key_of('rows.drop')} restores a row. {key_of('rows.review_dropped')} goes back to the rejected.")
