"""Moving the cursor, by key and by mouse."""

from functools import partial

from rowsift.session.view import Sort
from rowsift_tui.actions.fixes import fix_problem
from rowsift_tui.commands import CommandFunction, Group, Where, command
from rowsift_tui.controller import Controller
from rowsift_tui.screens.main_screen import Pane
from rowsift_widgets.grid import Grid
from rowsift_widgets.moves import Move


async def _choose_problem(controller: Controller, position: int) -> None:
    controller.panes.focus = Pane.PROBLEMS
    model = controller.panes.shown
    if model and position < len(model.problems):
        await controller.update_view(
            problem=model.problems[position].subject,
            problem_position=position,
            only_problem_rows=True,
            shows_dropped=False,
        )


async def _move(move: Move, controller: Controller) -> None:
    panes = controller.panes
    if move.is_sideways:
        panes.go_to_column(move.taken_from(panes.column_position, panes.grid.column_count))
    elif panes.focus is Pane.PROBLEMS:
        await _choose_problem(controller, controller.screen.problems.position_after(move))
    else:
        panes.grid.move(move)


async def _go_to_pane(pane: Pane, controller: Controller) -> None:
    """In the problem list, the panes show the chosen problem's rows. Going to one of them shows all of its own."""
    was_on_problems = controller.panes.focus is Pane.PROBLEMS
    controller.panes.focus = pane
    if pane is Pane.PROBLEMS:
        await controller.update_view(only_problem_rows=True, shows_dropped=False)
    elif controller.options.only_problem_rows is not False:
        await controller.update_view(only_problem_rows=False)
        if was_on_problems:
            controller.screen.grids[Pane.REJECTED].go_to_row(0)


async def _go_round_panes(by: int, controller: Controller) -> None:
    panes = list(Pane)
    position = panes.index(controller.panes.focus) + by
    await _go_to_pane(panes[position % len(panes)], controller)


async def _go_back(controller: Controller) -> None:
    panes = controller.panes
    if panes.selected:
        panes.clear_selection()
    elif controller.options.filters or controller.options.sort:
        await controller.update_view(filters=(), sort=None)
        controller.say("The filter and the sort are cleared.", "muted")
    elif panes.is_zoomed:
        panes.is_zoomed = False
    else:
        await _go_to_pane(Pane.PROBLEMS, controller)


def _declare(keys: str, title: str, help: str, function: CommandFunction, hint: str = "") -> None:
    command(title, keys=keys, help=help, hint=hint, group=Group.MOVING, needs_table=False)(function)


_declare("tab", "Next pane", "Problems, clean, rejected", partial(_go_round_panes, 1), hint="pane")
_declare("shift+tab", "Previous pane", "Rejected, clean, problems", partial(_go_round_panes, -1))
_declare("1", "Problems", "Go to the problem list", partial(_go_to_pane, Pane.PROBLEMS))
_declare("2", "Clean rows", "Go to all the clean rows", partial(_go_to_pane, Pane.CLEAN))
_declare("3", "Rejected rows", "Go to all the rejected rows", partial(_go_to_pane, Pane.REJECTED))
_declare("escape", "Back", "Clear the selection, then the filter and sort, then go to the problems", _go_back)
_declare("up k", "Up", "One row", partial(_move, Move.UP))
_declare("down j", "Down", "One row", partial(_move, Move.DOWN))
_declare("left h", "Left", "One column", partial(_move, Move.LEFT))
_declare("right l", "Right", "One column", partial(_move, Move.RIGHT))
_declare("pageup ctrl+b", "Page up", "One screen", partial(_move, Move.PAGE_UP))
_declare("pagedown ctrl+f", "Page down", "One screen", partial(_move, Move.PAGE_DOWN))
_declare("g", "Top", "The first row", partial(_move, Move.TOP))
_declare("G", "Bottom", "The last row", partial(_move, Move.BOTTOM))
_declare("home", "First column", "The leftmost", partial(_move, Move.LEFTMOST))
_declare("end", "Last column", "The rightmost", partial(_move, Move.RIGHTMOST))


@command("Go to this problem's rows", keys="enter", help="Esc comes back", group=Group.PROBLEMS, where=Where.PROBLEMS)
async def enter_problem(controller: Controller) -> None:
    model = controller.panes.model
    has_no_rows = model.problem is not None and model.problem.cause is None
    if has_no_rows:
        await fix_problem(controller)
    else:
        await _choose_problem(controller, model.problem_position)
        controller.panes.focus_rows()


@command("Go to the failing cell", keys="!", help="The next one in this row", group=Group.ROWS, where=Where.ROWS)
async def go_to_failing_cell(controller: Controller) -> None:
    panes = controller.panes
    result = panes.result
    row = panes.row
    reasons = await controller.work(lambda: result.reasons(row))
    failing = sorted({result.plan.positions[name] for reason in reasons for name in reason.cause.cells})
    if not failing:
        controller.say("No cell of this row fails a rule.", "muted")
        return
    onward = [position for position in failing if position > panes.column_position]
    panes.go_to_column(onward[0] if onward else failing[0])


async def click_problem(controller: Controller, position: int) -> None:
    if not controller.has_dialog:
        await _choose_problem(controller, position)
    controller.redraw()


async def click_rows(controller: Controller, click: Grid.Clicked) -> None:
    panes = controller.panes
    if panes.shown is None or controller.has_dialog:
        return
    if panes.model.problem:
        # Stay with the chosen problem, even when edits make another the largest.
        await controller.update_view(problem=panes.model.problem.subject, problem_position=panes.model.problem_position)
    panes.focus = Pane.REJECTED if click.grid is controller.screen.grids[Pane.REJECTED] else Pane.CLEAN
    click.grid.go_to_click(click)
    panes.go_to_column(click.grid.cursor_column)
    is_on_heading = click.row is None and click.column is not None
    if is_on_heading:
        await controller.update_view(sort=_next_sort(controller.options.sort, panes.column.name))
    controller.redraw()


def _next_sort(sort: Sort | None, column: str) -> Sort | None:
    """Ascending, then descending, then source order."""
    if sort is None or sort.column != column:
        return Sort(column)
    return None if sort.descending else Sort(column, descending=True)
