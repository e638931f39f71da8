"""What a click does."""

from rowsift_tui.board import CLEAN
from rowsift_tui.commands import key_map
from rowsift_tui.desk import Desk
from rowsift_tui.features import moving
from rowsift_widgets.canvas import Scrolling


async def clicked(desk: Desk, click: Scrolling.Clicked) -> None:
    board, panes = desk.board, desk.panes
    if desk.dialogs:
        await desk.dialogs[-1].clicked(click)
        return
    if click.widget is board.problems:
        await moving.choose_problem(desk, click.row)
    elif click.widget in board.grids and panes.shown:
        await moving.pin_problem(desk)
        panes.focus = CLEAN + (click.widget is board.grids[1])
        if click.column is not None:
            panes.go_to_column(click.column)
        if click.row >= 0:
            click.widget.go_to(click.row)
        elif click.column is not None:
            await _sort_by_heading(desk)
    else:
        return
    desk.redraw()
    if click.twice and click.row >= 0:
        await desk.run(key_map(desk.places)["enter"])


async def _sort_by_heading(desk: Desk) -> None:
    """Ascending, descending, then source order."""
    name, sort = desk.panes.column.name, desk.outlook.sort
    await desk.look(sort=None if sort == (name, True) else (name, sort == (name, False)))
