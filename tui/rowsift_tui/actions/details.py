"""The whole of one row."""

from rowsift.session import Result
from rowsift.session.page import Places
from rowsift.session.result import RowDetails
from rowsift_tui.commands import Group, Where, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.pages import PageDialog
from rowsift_tui.screens.captions import accepted_text, mark_of
from rowsift_widgets.text import BLANK, Line, Span, aligned, revealed, shortened

_LONGEST_TEXT = 20_000


@command(
    "Show the whole row",
    keys="enter",
    help="Every reason, every cell and the raw record",
    also="details, inspect, why, record",
    hint="details",
    group=Group.LOOKING,
    where=Where.ROWS,
)
async def show_details(controller: Controller) -> None:
    result = controller.panes.result
    row = controller.panes.row
    details = await controller.work(lambda: result.details(row))
    raw = details.raw if len(details.raw) <= _LONGEST_TEXT else details.raw[:_LONGEST_TEXT] + "…"

    lines = _reason_lines(details)
    if not details.is_broken:
        lines += [*_cell_lines(result, details), BLANK]
    lines += [[("Raw record", "strong accent")], [(raw, "")]]
    title = f"{Places(result).of(row).capitalize()} of {details.source} · {details.status}"
    await PageDialog(controller, title, lines).ask()


def _reason_lines(details: RowDetails) -> list[Line]:
    lines: list[Line] = []
    for reason in details.reasons:
        mark, tone = mark_of(reason)
        lines.append([(f"{mark} {reason.sentence}", tone)])
    if details.accepted:
        lines.append([(accepted_text(details.accepted), "warn")])
    return [*lines, BLANK] if lines else []


def _cell_lines(result: Result, details: RowDetails) -> list[Line]:
    marks: dict[str, Span] = {}
    for reason in details.reasons:
        for name in reason.cause.cells:
            marks.setdefault(name, mark_of(reason))
    rows = []
    for column, (as_read, edited, cleaned) in zip(result.columns, details.cells, strict=True):
        history = _cell_history(as_read, edited, cleaned, marks.get(column.name))
        rows.append([(shortened(column.title, 32), "muted"), history])
    return aligned(rows)


def _cell_history(as_read: str | None, edited: str | None, cleaned: str | None, problem_mark: Span | None) -> Span:
    """A cell from the source to the export, such as "~ 1.3k → 1312.5 → 1312.50"."""
    is_changed = edited != as_read or as_read not in (cleaned, None)
    stages = []
    if is_changed:
        stages.append(as_read)
    if edited not in (as_read, cleaned):
        stages.append(edited)
    is_unreadable = is_changed and cleaned is None and problem_mark is not None
    if not is_unreadable:
        stages.append(cleaned)

    if problem_mark:
        mark, tone = problem_mark
    elif is_changed:
        mark, tone = ("~", "changed")
    else:
        mark, tone = (" ", "" if cleaned else "muted")
    texts = [revealed(stage, _LONGEST_TEXT) if stage else "(empty)" for stage in stages]
    return (f"{mark} {' → '.join(texts)}", tone)
