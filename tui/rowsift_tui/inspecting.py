"""What is said about the chosen problem and about the row under the cursor. Both are worked out on the reader."""

from collections.abc import Sequence

from rowsift.pipeline.findings import LINE
from rowsift.session import View
from rowsift.session.page import Places
from rowsift.session.stats import bad_values
from rowsift.wording import counted
from rowsift_tui import captions
from rowsift_tui.captions import hint
from rowsift_tui.commands import key_of
from rowsift_tui.state.scene import Scene
from rowsift_widgets.text import Line, width_of, wrapped

_SAMPLE_ROWS = 7


def evidence(scene: Scene, width: int) -> tuple[str, str, Sequence[Line]]:
    """A title, a subtitle and lines for the pane beside the problem list."""
    entry, result = scene.entry, scene.result
    if entry is None:
        notes = [note for source in result.inputs.sources for note in source.info.notes]
        skipped = f"{counted(result.counts.skipped_lines, 'line')} skipped: titles, blanks and repeated headers."
        facts = [f"{counted(len(result.columns), 'column')}.", *([skipped] if result.counts.skipped_lines else [])]
        return "Source", "", [row for one in (*facts, *notes) for row in wrapped([(one, "muted")], width)]
    if entry.cause is None:
        return entry.column, "", [row for line in captions.explanation(entry) for row in wrapped(line, width)]
    if (values := bad_values(result, entry.cause)).top:
        subtitle = f"{values.distinct:,} distinct · {key_of('fixes.offer')} fixes"
        return f"Commonest in {entry.column}", subtitle, captions.bad_value_lines(values)
    rows = View.of_problem(result, entry.cause).page(0, _SAMPLE_ROWS, ())
    lines = [
        [(f"{Places(result).of(row.id)}  ", "muted"), (reason.sentence, "")]
        for row in rows
        for reason in result.reasons(row.id)
        if reason.cause == entry.cause
    ]
    return "First rows", "", lines


def in_two_rows(lines: Sequence[Line], width: int) -> Sequence[Line]:
    """A text may run on into the second row only if no keys are named there. What is still too long is cut."""
    if len(lines) == 1:
        first, *rest = wrapped(lines[0], width)
        return [first, [span for row in rest[:2] for span in row]]
    if lines and width_of(keys := lines[1]) > width:
        return [lines[0], [(text.rstrip() + "  " if tone == "muted" else text, tone) for text, tone in keys]]
    return lines


def about_problem(scene: Scene) -> Sequence[Line]:
    entry = scene.entry
    if entry is None or entry.cause is None:
        return captions.explanation(entry) if entry else []
    line = [(f"{entry.column} ", "strong"), (f"{entry.text}  ", "")]
    for one in bad_values(scene.result, entry.cause, 3).top:
        line += [
            (captions.shown_value(one.value, 24), "bad"),
            (f" ×{one.count:,}  " if one.count > 1 else "  ", "muted"),
        ]
    findings = (one for part in scene.result.parts for one in part.findings if one.cause == entry.cause)
    can_be_accepted = any(one.can_be_accepted for one in findings)
    count = entry.count or 0
    shown = len(scene.problem_rows or ()) if scene.outlook.has_filter else count
    return [line, captions.problem_hints(entry.cause, count, shown, can_be_accepted=can_be_accepted)]


def about_row(view: View, position: int, column: int) -> Sequence[Line]:
    result = view.result
    if position >= len(view) or not result.columns:
        return []
    as_read, cleaned = (view.page(position, position + 1, [column], raw=raw)[0] for raw in (True, False))
    name, place = result.columns[column].name, (f"{Places(result).of(cleaned.id).capitalize()}  ", "strong")
    reasons = sorted(result.reasons(cleaned.id), key=lambda one: name not in one.cause.cells)
    if not reasons:
        line = [place, *captions.cell_spans(name, as_read.cells[0].text, cleaned.cells[0].text)]
        accepted = result.accepted(cleaned.id)
        return [line, [(captions.accepted_text(accepted), "warn")]] if accepted else [line]
    if reasons[0].cause.column == LINE:
        hints = hint("cells.edit", "repair this line")
    elif name in reasons[0].cause.cells and not result.columns[column].is_read:
        hints = hint("rule_editor.open_rules", "change how it is computed")
    elif name in reasons[0].cause.cells:
        hints = [*hint("cells.edit", "fix this cell"), *hint("cells.edit_everywhere", "fix all like it and remember")]
    else:
        hints = hint("moving.to_failing_cell", "go to the failing cell")
    return [[place, *captions.reason_spans(reasons)], [*hints, *hint("fixes.offer", "fix the whole problem")]]
