"""Find, sort and go to. None of them changes the export."""

import re
from collections.abc import Sequence

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.session import View
from rowsift.session.filters import Filter, describe
from rowsift.session.page import Places
from rowsift.session.view import Sort, row_at_line
from rowsift.wording import quoted
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.forms import Field, prompt
from rowsift_tui.dialogs.lists import Item, PickDialog
from rowsift_tui.screens.main_screen import Pane
from rowsift_tui.state.view_model import ViewModel
from rowsift_widgets.text import aligned, shortened

_SOURCE_AND_LINE = re.compile(r"(?:(?P<source>[0-9]{1,15}):)?(?P<line>[0-9]{1,15})")
_WIDEST_COLUMN_NAME = 48


class _CellPlace(Struct, frozen=True):
    pane: Pane
    row: int
    column: int


@command(
    "Find",
    keys="/",
    help="Text in any cell, in any case, as read or cleaned",
    also="search",
    hint="find",
    group=Group.LOOKING,
)
async def find(controller: Controller) -> None:
    async def submit(text: str) -> bool:
        controller.workbench.last_typed["find"] = {"text": text}
        if text:
            await _go_to_match(controller, text, backward=False)
        return True

    field = Field("text", "Text", _last_search(controller), help="In any cell and any case, as read or cleaned.")
    await prompt(controller, "Find", field, submit, verb="find")


@command("Find next", keys="n", help="The next cell that matches", group=Group.LOOKING)
async def find_next(controller: Controller) -> None:
    await _find_again(controller, backward=False)


@command("Find previous", keys="N", help="The previous cell that matches", group=Group.LOOKING)
async def find_previous(controller: Controller) -> None:
    await _find_again(controller, backward=True)


def _last_search(controller: Controller) -> str:
    return controller.workbench.last_typed.get("find", {}).get("text", "")


async def _find_again(controller: Controller, *, backward: bool) -> None:
    if _last_search(controller):
        await _go_to_match(controller, _last_search(controller), backward=backward)
    else:
        await find(controller)


async def _go_to_match(controller: Controller, text: str, *, backward: bool) -> None:
    panes = controller.panes
    if panes.focus is Pane.PROBLEMS:
        panes.focus_rows()
        await controller.update_view(only_problem_rows=False)
    model = panes.model
    cursor = _CellPlace(panes.focus, panes.grid.cursor_row, panes.column_position)
    match = await controller.work(lambda: _next_match(model, cursor, text, backward=backward))
    if match is None:
        raise _not_found(model, text)
    panes.focus = match.pane
    panes.grid.go_to_row(match.row)
    panes.go_to_column(match.column)
    controller.say(f"Found {quoted(text)}", "muted", ending=". n finds the next, N the previous.")


def _next_match(model: ViewModel, cursor: _CellPlace, text: str, *, backward: bool) -> _CellPlace | None:
    """The next cell that holds the text. Before the search wraps round in one pane, the other gets its turn."""
    if not model.result.columns:
        return None
    views = {Pane.CLEAN: model.clean, Pane.REJECTED: model.rejected}
    here = (cursor.row, cursor.column)
    in_this_pane = views[cursor.pane].find(text, here, backward=backward)
    if in_this_pane:
        is_onward = in_this_pane < here if backward else in_this_pane > here
        if is_onward:
            return _CellPlace(cursor.pane, *in_this_pane)

    other_pane = Pane.REJECTED if cursor.pane is Pane.CLEAN else Pane.CLEAN
    other_view = views[other_pane]
    edge = (len(other_view) - 1, len(model.result.columns)) if backward else (0, -1)
    in_other_pane = other_view.find(text, edge, backward=backward)
    if in_other_pane:
        return _CellPlace(other_pane, *in_other_pane)
    return _CellPlace(cursor.pane, *in_this_pane) if in_this_pane else None


def _not_found(model: ViewModel, text: str) -> RowsiftError:
    if model.filters:
        return RowsiftError(f"No cell shown holds {quoted(text)}", "Try less of it, or clear the filter with esc.")
    if model.narrowed_to:
        return RowsiftError(f"No cell shown holds {quoted(text)}", "Try less of it, or press 3 to show every row.")
    return RowsiftError(f"No cell holds {quoted(text)}", "Try less of it.")


async def show_filtered(controller: Controller, filters: Sequence[Filter], *, stay_in_pane: bool = False) -> None:
    """Show all the rows that pass these filters, and say so."""
    panes = controller.panes
    await controller.update_view(filters=tuple(filters), only_problem_rows=False)
    if not stay_in_pane:
        panes.focus = Pane.CLEAN if len(panes.model.clean) else Pane.REJECTED
    if filters:
        ending = ". esc shows all, V lists filters."
        controller.say(f"Showing the rows where {describe(filters)}", "muted", ending=ending)


@command(
    "Sort ascending",
    keys="[",
    help="By this column; again for source order",
    also="a to z, smallest to largest, oldest first, order by",
    group=Group.LOOKING,
)
async def sort_ascending(controller: Controller) -> None:
    await _toggle_sort(controller, Sort(controller.panes.column.name))


@command(
    "Sort descending",
    keys="]",
    help="By this column; again for source order",
    also="z to a, largest to smallest, newest first, order by",
    group=Group.LOOKING,
)
async def sort_descending(controller: Controller) -> None:
    await _toggle_sort(controller, Sort(controller.panes.column.name, descending=True))


async def _toggle_sort(controller: Controller, sort: Sort) -> None:
    if controller.options.sort == sort:
        await controller.update_view(sort=None)
        controller.say("Rows are in source order.", "muted")
    else:
        await controller.update_view(sort=sort)
        controller.say("Sorting changes the view, not the export. X exports the rows as shown.", "muted")


@command(
    "Go to line",
    keys="ctrl+g",
    help="The record on a line; in one-line JSON, by its number",
    also="go to row, jump",
    group=Group.LOOKING,
)
async def go_to_line(controller: Controller) -> None:
    result = controller.panes.result
    unit = Places(result).unit

    async def submit(text: str) -> bool:
        typed = _SOURCE_AND_LINE.fullmatch(text.replace(",", "").strip())
        row = None
        if typed:
            source = int(typed["source"]) - 1 if typed["source"] else 0
            row = await controller.work(lambda: row_at_line(result, int(typed["line"]), source))
        if row is None:
            raise RowsiftError(f"There is no {unit} {quoted(text)}", f"Type a {unit}'s number.")
        await bring_row_into_sight(controller, row)
        return True

    help = f"The {unit} of the source."
    if len(result.inputs.sources) > 1:
        help += " For another source than the first, type as in 2:15."
    await prompt(controller, f"Go to {unit}", Field("line", unit.capitalize(), help=help), submit, verb="go")


async def bring_row_into_sight(controller: Controller, row: int) -> None:
    """Put the cursor on a row, clearing whatever hides it."""
    if controller.panes.go_to_row(row):
        return
    result = controller.panes.result
    is_dropped = await controller.work(lambda: View.of(result, "dropped").has(row))
    await controller.update_view(only_problem_rows=False, filters=(), shows_dropped=is_dropped)
    controller.panes.go_to_row(row)


@command("Go to column", keys="c", help="By name", also="find column, jump, list columns", group=Group.LOOKING)
async def go_to_column(controller: Controller) -> None:
    columns = controller.panes.result.columns
    rows = [
        [
            (shortened(column.title, _WIDEST_COLUMN_NAME), "strong"),
            (column.type, "muted"),
            (f"{column.failing:,} failing" if column.failing else "", "bad"),
        ]
        for column in columns
    ]
    lines = aligned(rows, widest=_WIDEST_COLUMN_NAME)
    items = [Item(position, line, columns[position].title) for position, line in enumerate(lines)]
    cursor = controller.panes.column_position
    position = await PickDialog(controller, "Go to column", items, search="Type a name", cursor=cursor).ask()
    if position is not None:
        controller.panes.go_to_column(position)


@command(
    "Values as read, or cleaned",
    keys="v",
    help="Switch both panes",
    also="raw, original, before and after",
    group=Group.LOOKING,
    needs_table=False,
)
async def toggle_as_read(controller: Controller) -> None:
    as_read = not controller.options.as_read
    await controller.update_view(as_read=as_read)
    controller.say("Values are shown as they were read." if as_read else "Values are shown cleaned.", "muted")


@command(
    "Zoom this pane",
    keys="z",
    help="Again brings the others back",
    also="maximise, maximize, full screen",
    group=Group.LOOKING,
    needs_table=False,
)
async def zoom(controller: Controller) -> None:
    controller.panes.is_zoomed = not controller.panes.is_zoomed
