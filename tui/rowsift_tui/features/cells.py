"""Editing cells and repairing lines."""

from collections.abc import Sequence

from rowsift.assist import fixes as triage
from rowsift.errors import RowsiftError
from rowsift.session import View, editing
from rowsift.session.page import Places
from rowsift.session.result import Reason, RowDetails
from rowsift.session.stats import tidied_value
from rowsift.wording import counted, listed, quoted
from rowsift_tui.captions import reason_spans, shown_value
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.forms import FormDialog, Values, prompt
from rowsift_widgets.fields import Field
from rowsift_widgets.text import Line, revealed


async def _details(desk: Desk) -> tuple[RowDetails, list[Reason]]:
    """The row under the cursor, and the reasons that concern the cell."""
    result, row, name = desk.panes.result, desk.panes.row, desk.panes.column.name
    details = await desk.work(lambda: result.details(row))
    return details, [one for one in details.reasons if name in one.cause.cells]


def _suggestion(reasons: Sequence[Reason]) -> str | None:
    return next((one.suggestion for one in reasons if one.suggestion), None)


async def edit(desk: Desk) -> None:
    details, reasons = await _details(desk)
    if details.is_broken:
        await _repair(desk, details)
        return
    column = desk.panes.column
    if not column.is_read:
        raise RowsiftError(
            f"{quoted(column.name)} is not read from the source", "Edit what it comes from, or its rule."
        )
    text = details.cells[desk.panes.column_position][1] or ""
    place = Places(desk.panes.result).of(details.id)

    async def submit(value: str) -> bool:
        if value != text:
            label = f"Set {column.name} on {place} to {quoted(value, 30)}"
            await desk.change(
                label, lambda session: editing.set_cells(session, [details.id], column.name, value or None)
            )
        return True

    help = "Type it as the source should have had it. The rules still apply."
    field = Field("value", column.name, _suggestion(reasons) or text, help, "empty")
    await prompt(desk, f"Edit {place}", field, submit, intro=[reason_spans(reasons)] if reasons else ())


async def edit_everywhere(desk: Desk) -> None:
    details, reasons = await _details(desk)
    if details.is_broken:
        await _repair(desk, details)
    else:
        result, position = desk.panes.result, desk.panes.column_position
        value = await desk.work(lambda: tidied_value(result, details.id, position))
        await replace_value(desk, value, _suggestion(reasons))


async def replace_value(desk: Desk, value: str | None, suggestion: str | None = None) -> bool:
    """In every cell of the cursor's column that has it."""
    result, name, position = desk.panes.result, desk.panes.column.name, desk.panes.column_position
    count = await desk.work(lambda: len(View.of(result, "kept").with_tidied(position, value)))

    async def submit(new: str) -> bool:
        label = f"Replaced {shown_value(value)} with {shown_value(new or None)} in {name}"
        await desk.change(label, lambda _: editing.remap(result, name, [value], new))
        return True

    intro = [[(shown_value(value), "strong"), (f" is in {counted(count, 'cell')} of {name}.", "")]]
    if value and desk.panes.column.type != "text":
        intro.append([("Cells that spell the same value in another way are left as they are.", "muted")])
    help = "It is kept as a rule, so later files get the same correction."
    field = Field("value", "Replace with", suggestion or value or "", help, "empty")
    return bool(await prompt(desk, "Edit every cell with this value", field, submit, intro=intro))


async def _repair(desk: Desk, details: RowDetails) -> None:
    result = desk.panes.result
    place = Places(result).of(details.id)

    async def parsed(values: Values) -> Sequence[Line]:
        cells = await desk.work(lambda: editing.parse_repair(result, details.id, values["line"]))
        spans = [
            span for name, text in cells.items() for span in ((f"{name} ", "muted"), (f"{revealed(text, 30)}  ", ""))
        ]
        return [[("✓ ", "good"), *spans]]

    async def submit(values: Values) -> bool:
        label = f"Repaired {place}"
        await desk.change(label, lambda session: editing.repair(session, details.id, values["line"]))
        return True

    likely = await desk.work(lambda: next(triage.likely_repairs(result, [details.id]), None))
    names = [column.name for column in result.columns if column.is_read]
    intro: Line = [(f"The columns are {listed(names, 12)}.", "muted")]
    if likely:
        intro = [(f"Quotes are added around {revealed(likely.value, 40)}, which other rows have as one cell.", "warn")]
    field = Field("line", "", likely.text if likely else details.raw, rows=2, is_fresh=False)
    await desk.ask(FormDialog(desk, f"Repair {place}", [field], submit, preview=parsed, intro=[intro]))


async def copy(desk: Desk) -> None:
    panes = desk.panes
    at = panes.view.position_of(panes.row)
    row = panes.view.page(at, at + 1, [panes.result.plan.positions[panes.column.name]], raw=desk.outlook.raw)[0]
    text = row.broken or row.cells[0].text or ""
    desk.app.copy_to_clipboard(text)
    desk.say(f"Copied {quoted(text)}.")
