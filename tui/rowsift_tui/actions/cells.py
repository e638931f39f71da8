"""Editing cells, and repairing lines that did not parse."""

from collections.abc import Sequence

from rowsift.assist.fixes import likely_repairs
from rowsift.errors import RowsiftError
from rowsift.session import View, editing, hand_edits
from rowsift.session.filters import ValueFilter
from rowsift.session.page import Places
from rowsift.session.result import ColumnInfo, Reason, RowDetails
from rowsift.session.stats import tidied_value
from rowsift.wording import counted, listed, quoted
from rowsift_tui.commands import Group, Where, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.forms import Field, FormDialog, Values, prompt
from rowsift_tui.screens.captions import reason_spans, shown_value
from rowsift_widgets.text import Line, revealed


@command(
    "Edit this cell",
    keys="e",
    help="Or this column in every selected row, or a line that did not parse",
    also="change value, correct, overwrite, type over",
    hint="edit",
    group=Group.ROWS,
    where=Where.ROWS,
)
async def edit_cell(controller: Controller) -> None:
    if controller.panes.selected:
        await _edit_selected(controller)
        return
    details = await _details_at_cursor(controller)
    if details.is_broken:
        await _repair_line(controller, details)
        return
    column = _editable_column(controller)
    _, edited, _ = details.cells[controller.panes.column_position]
    old_text = "" if edited is None else edited
    place = Places(controller.panes.result).of(details.id)

    async def submit(text: str) -> bool:
        if text != old_text:
            value = text if text else None
            label = f"Set {column.name} on {place} to {quoted(text, 30)}"
            await controller.change(
                label, lambda session: hand_edits.set_cells(session, [details.id], column.name, value)
            )
        return True

    reasons = _reasons_about(details, column.name)
    field = Field(
        "value",
        column.name,
        _suggested(reasons, otherwise=old_text),
        help="Type it as the source should have had it. The rules still apply.",
        placeholder="empty",
    )
    await prompt(controller, f"Edit {place}", field, submit, intro=[reason_spans(reasons)] if reasons else ())


async def _edit_selected(controller: Controller) -> None:
    column = _editable_column(controller)
    ids = controller.panes.selected.ids
    rows = counted(len(ids), "selected row")

    async def submit(text: str) -> bool:
        value = text if text else None
        label = f"Set {column.name} in {rows} to {quoted(text, 30)}"
        await controller.change(label, lambda session: hand_edits.set_cells(session, ids, column.name, value))
        controller.panes.clear_selection()
        return True

    help = "Each of them gets this value, in this file only. The rules still apply."
    await prompt(controller, f"Edit {rows}", Field("value", column.name, help=help, placeholder="empty"), submit)


def _editable_column(controller: Controller) -> ColumnInfo:
    column = controller.panes.column
    if not column.is_read:
        raise RowsiftError(
            f"{quoted(column.name)} is not read from the source", "Edit what it comes from, or its rule."
        )
    return column


@command(
    "Edit every cell with this value",
    keys="E",
    help="Kept as a rule, for later files too",
    also="replace all, replace values, find and replace, mass edit, recode",
    group=Group.ROWS,
    where=Where.ROWS,
)
async def edit_every_cell(controller: Controller) -> None:
    details = await _details_at_cursor(controller)
    if details.is_broken:
        await _repair_line(controller, details)
        return
    result = controller.panes.result
    position = controller.panes.column_position
    value = await controller.work(lambda: tidied_value(result, details.id, position))
    await replace_value(controller, value, _reasons_about(details, controller.panes.column.name))


async def replace_value(controller: Controller, value: str | None, reasons: Sequence[Reason] = ()) -> bool:
    """Ask what a value of the cursor's column should become, and return whether it was replaced."""
    result = controller.panes.result
    column = controller.panes.column
    count = await controller.work(lambda: len(View.of(result, "kept").filtered([ValueFilter(column.name, (value,))])))

    async def submit(new: str) -> bool:
        label = f"Replaced {shown_value(value)} with {shown_value(new if new else None)} in {column.name}"
        await controller.change(label, lambda _: editing.remap(result, column.name, [value], new))
        return True

    intro = [[(shown_value(value), "strong"), (f" is in {counted(count, 'cell')} of {column.name}.", "")]]
    if value and column.type != "text":
        intro.append([("Cells that spell the same value in another way are left as they are.", "muted")])
    field = Field(
        "value",
        "Replace with",
        _suggested(reasons, otherwise="" if value is None else value),
        help="It is kept as a rule, so later files get the same correction.",
        placeholder="empty",
    )
    return bool(await prompt(controller, "Edit every cell with this value", field, submit, intro=intro))


@command(
    "Copy this cell",
    keys="y",
    help="To the clipboard, if the terminal allows it",
    group=Group.ROWS,
    where=Where.ROWS,
)
async def copy_cell(controller: Controller) -> None:
    panes = controller.panes
    position = panes.view.position_of(panes.row)
    column = panes.result.plan.positions[panes.column.name]
    (row,) = panes.view.page(position, position + 1, [column], raw=controller.options.as_read)
    text = row.cells[0].text if row.broken is None else row.broken
    if text is None:
        text = ""
    controller.app.copy_to_clipboard(text)
    controller.say(f"Copied {quoted(text)}.")


async def _details_at_cursor(controller: Controller) -> RowDetails:
    result = controller.panes.result
    row = controller.panes.row
    return await controller.work(lambda: result.details(row))


def _reasons_about(details: RowDetails, column: str) -> list[Reason]:
    return [reason for reason in details.reasons if column in reason.cause.cells]


def _suggested(reasons: Sequence[Reason], otherwise: str) -> str:
    return next((reason.suggestion for reason in reasons if reason.suggestion), otherwise)


async def _repair_line(controller: Controller, details: RowDetails) -> None:
    result = controller.panes.result
    place = Places(result).of(details.id)

    async def preview(values: Values) -> Sequence[Line]:
        cells = await controller.work(lambda: hand_edits.parse_repair(result, details.id, values["line"]))
        line = [("✓ ", "good")]
        for name, text in cells.items():
            line += [(f"{name} ", "muted"), (f"{revealed(text, 30)}  ", "")]
        return [line]

    async def submit(values: Values) -> bool:
        await controller.change(
            f"Repaired {place}", lambda session: hand_edits.repair(session, details.id, values["line"])
        )
        return True

    likely = await controller.work(lambda: next(likely_repairs(result, [details.id]), None))
    if likely:
        text = likely.text
        intro = (f"Quotes are added around {revealed(likely.value, 40)}, which other rows have as one cell.", "warn")
    else:
        text = details.raw
        names = [column.name for column in result.columns if column.is_read]
        intro = (f"The columns are {listed(names, 12)}.", "muted")
    field = Field("line", "", text, is_multiline=True, is_selected=False)
    await FormDialog(controller, f"Repair {place}", [field], submit, preview=preview, intro=[[intro]]).ask()
