"""Find, filter, sort and go to. None of them changes the export."""

from rowsift.errors import RowsiftError
from rowsift.session import View
from rowsift.session.page import Places
from rowsift.session.view import row_at_line
from rowsift.wording import quoted
from rowsift_tui.board import CLEAN, PROBLEMS
from rowsift_tui.commands import key_of
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.forms import prompt
from rowsift_tui.dialogs.lists import Item, ListDialog
from rowsift_tui.state.scene import Scene
from rowsift_widgets.fields import Field
from rowsift_widgets.text import aligned, shortened


async def find(desk: Desk) -> None:
    async def submit(text: str) -> bool:
        desk.bench.last_typed["find"] = {"text": text}
        if text:
            await _go_to_match(desk, text, backward=False)
        return True

    last = desk.bench.last_typed.get("find", {}).get("text", "")
    await prompt(
        desk, "Find", Field("text", "Text", last, "In any cell and any case, as read or cleaned."), submit, verb="find"
    )


async def find_again(desk: Desk, direction: str) -> None:
    if text := desk.bench.last_typed.get("find", {}).get("text"):
        await _go_to_match(desk, text, backward=direction == "backward")
    else:
        await find(desk)


def _not_found(scene: Scene, text: str) -> RowsiftError:
    if scene.outlook.has_filter:
        return RowsiftError(f"No cell shown holds {quoted(text)}", "Try less of it, or clear the filter with esc.")
    if scene.cause:
        return RowsiftError(f"No cell shown holds {quoted(text)}", "Try less of it, or press 3 to show every row.")
    return RowsiftError(f"No cell holds {quoted(text)}", "Try less of it.")


async def _go_to_match(desk: Desk, text: str, *, backward: bool) -> None:
    panes = desk.panes
    if panes.focus == PROBLEMS:
        panes.focus = CLEAN + panes.side
        await desk.look(is_narrowed=False)
    views, side, here = panes.scene.views, panes.side, (panes.grid.cursor, panes.column_position)

    def search() -> tuple[int, tuple[int, int]] | None:
        """Where this pane would wrap round, the other gets its turn."""
        found = views[side].find(text, here, backward=backward)
        if found and (found < here if backward else found > here):
            return side, found
        start = (len(views[1 - side]) - 1, len(views[0].result.columns)) if backward else (0, -1)
        other = views[1 - side].find(text, start, backward=backward)
        return (1 - side, other) if other else (side, found) if found else None

    if not panes.result.columns or not (match := await desk.work(search)):
        raise _not_found(panes.scene, text)
    panes.focus = CLEAN + match[0]
    panes.grid.go_to(match[1][0])
    panes.go_to_column(match[1][1])
    again = (
        f"{key_of('looking.find_again forward')} finds the next, {key_of('looking.find_again backward')} the previous"
    )
    desk.say(f"Found {quoted(text)}", "muted", f". {again}.")


async def filter_rows(desk: Desk) -> None:
    result = desk.panes.result

    async def submit(condition: str) -> bool:
        if condition.strip():
            await desk.work(lambda: View.of(result, "kept").filtered(condition))
        await desk.look(condition=condition.strip())
        desk.say("The filter changes the view, not the export. esc clears it." if condition.strip() else "", "muted")
        return True

    example = f'"{desk.panes.column.name}" IS NOT NULL'
    help = "A SQL condition. Put names that have spaces in double quotes, and text in single ones."
    field = Field("condition", "Where", desk.outlook.condition, help, f"such as {example}", is_fresh=False)
    await prompt(desk, "Filter", field, submit, verb="filter")


async def sort(desk: Desk, direction: str) -> None:
    wanted = (desk.panes.column.name, direction == "descending")
    await desk.look(sort=None if desk.outlook.sort == wanted else wanted)
    desk.say("Sorting changes the view, not the export." if desk.outlook.sort else "Rows are in source order.", "muted")


async def go_to_line(desk: Desk) -> None:
    result = desk.panes.result
    sources, unit = len(result.inputs.sources), Places(result).unit

    async def submit(text: str) -> bool:
        source, _, line = text.replace(",", "").strip().rpartition(":")
        is_number = all(part.isascii() and part.isdigit() and len(part) < 16 for part in (source or "1", line))
        if (
            not is_number
            or (row := await desk.work(lambda: row_at_line(result, int(line), int(source or 1) - 1))) is None
        ):
            raise RowsiftError(f"There is no {unit} {quoted(text)}", f"Type a {unit}'s number.")
        await show_row(desk, row)
        return True

    help = f"The {unit} of the source." + (
        " For another source than the first, type as in 2:15." if sources > 1 else ""
    )
    await prompt(desk, f"Go to {unit}", Field("line", unit.capitalize(), help=help), submit, verb="go")


async def show_row(desk: Desk, row: int) -> None:
    """Put the cursor on a row, clearing whatever hides it."""
    if not desk.panes.go_to_row(row):
        result = desk.panes.result
        is_dropped = await desk.work(lambda: View.of(result, "dropped").has(row))
        await desk.look(is_narrowed=False, condition="", value=None, shows_dropped=is_dropped)
        desk.panes.go_to_row(row)


async def go_to_column(desk: Desk) -> None:
    columns = desk.panes.result.columns
    lines = aligned(
        (
            [
                (shortened(one.title, 48), "strong"),
                (one.type, "muted"),
                (f"{one.failing:,} failing" if one.failing else "", "bad"),
            ]
            for one in columns
        ),
        widest=48,
    )
    items = [Item(at, line, columns[at].title) for at, line in enumerate(lines)]
    dialog = ListDialog(desk, "Go to column", items, search="Type a name", cursor=desk.panes.column_position)
    if (position := await desk.ask(dialog)) is not None:
        desk.panes.go_to_column(position)
