"""The whole of one row."""

from rowsift.session.page import Places
from rowsift_tui.captions import OUTCOME_MARKS, accepted_text
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.pages import PageDialog
from rowsift_widgets.text import Line, aligned, revealed, shortened

_LONGEST_TEXT = 20_000


async def show_row(desk: Desk) -> None:
    result, row = desk.panes.result, desk.panes.row
    details = await desk.work(lambda: result.details(row))
    lines: list[Line] = [
        [(f"{mark} {reason.sentence}", tone)]
        for reason in details.reasons
        for mark, tone in [OUTCOME_MARKS[reason.cause.outcome]]
    ]
    lines += [[(accepted_text(details.accepted), "warn")]] if details.accepted else []
    marks = {name: OUTCOME_MARKS[one.cause.outcome] for one in reversed(details.reasons) for name in one.cause.cells}
    cells = []
    for column, (as_read, edited, cleaned) in zip(result.columns, details.cells, strict=True):
        is_changed = as_read not in (cleaned, None) or edited != as_read
        mark, tone = marks.get(column.name, ("~", "changed") if is_changed else (" ", ""))
        steps = [as_read, *([edited] if edited not in (as_read, cleaned) else []), cleaned] if is_changed else [cleaned]
        steps = steps[:-1] if is_changed and cleaned is None and column.name in marks else steps
        text = " → ".join(revealed(step, _LONGEST_TEXT) or "(empty)" for step in steps)
        cells.append(
            [(shortened(column.title, 32), "muted"), (f"{mark} {text}", tone if any(steps) or tone else "muted")]
        )
    if not details.is_broken:
        lines += [*([()] if lines else []), *aligned(cells)]
    raw = details.raw if len(details.raw) <= _LONGEST_TEXT else details.raw[:_LONGEST_TEXT] + "…"
    lines += [(), [("Raw record", "strong accent")], [(raw, "")]]
    await desk.ask(
        PageDialog(desk, f"{Places(result).of(row).capitalize()} of {details.source} · {details.status}", lines)
    )
