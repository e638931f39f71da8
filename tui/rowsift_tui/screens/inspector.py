"""What is said about the chosen problem and about the row under the cursor. All of it is slow to work out."""

from collections.abc import Sequence

from msgspec import Struct

from rowsift.layout.rejections import KINDS
from rowsift.pipeline.findings import LINE, Cause
from rowsift.session import Result, View
from rowsift.session.page import Places
from rowsift.session.result import ColumnInfo, Reason
from rowsift.session.stats import ValueCounts, bad_values
from rowsift.wording import counted, quoted
from rowsift_tui.screens.captions import accepted_text, reason_spans, shown_value, source_facts, source_notes
from rowsift_tui.state.problems import ProblemEntry
from rowsift_tui.state.view_model import ViewModel
from rowsift_widgets.text import Line, Span, aligned, bar, revealed, text_of, width_of, wrapped

_EXAMPLE_ROWS = 7
_BAR_WIDTH = 8
_GAP = "  "


class ProblemExamples(Struct, frozen=True):
    """What the pane beside the problem list shows."""

    title: str = ""
    lines: Sequence[Line] = ()
    subtitle: str = ""


def evidence_for(model: ViewModel, width: int) -> ProblemExamples:
    entry = model.problem
    if entry is None:
        lines: Sequence[Line] = [[(note, "muted")] for note in source_notes(model.result)]
        return ProblemExamples("Source", _wrapped_lines(lines, width), source_facts(model.result))
    if entry.cause is None:
        return ProblemExamples(entry.column, _wrapped_lines(_explanation(entry), width))
    values = bad_values(model.result, entry.cause)
    if not values.top:
        return ProblemExamples("First rows", _example_rows(model.result, entry.cause))
    return ProblemExamples(
        f"Commonest in {entry.column}", _bad_value_lines(values), f"{values.distinct:,} distinct · f fixes"
    )


def _wrapped_lines(lines: Sequence[Line], width: int) -> list[Line]:
    return [row for line in lines for row in wrapped(line, width)]


def _hint(key: str, words: str) -> list[Span]:
    return [(key, "key"), (f" {words}   ", "muted")]


def _explanation(entry: ProblemEntry) -> Sequence[Line]:
    return [[(entry.explanation, "")], _hint("f", entry.fix_hint)]


def _bad_value_lines(values: ValueCounts) -> Sequence[Line]:
    # Values that each come once should not look like large counts.
    full_bar = max(values.top[0].count, _BAR_WIDTH)
    rows = [
        [
            (f"{value.count:,}", ""),
            (bar(value.count / full_bar, _BAR_WIDTH), "accent"),
            (shown_value(value.value), "bad" if value.value else "muted"),
            (f"→ {revealed(value.suggestion)}" if value.suggestion else "", "good"),
        ]
        for value in values.top
    ]
    has_suggestions = any(value.suggestion for value in values.top)
    return aligned(rows, right=[0], widest=24 if has_suggestions else 60)


def _example_rows(result: Result, cause: Cause) -> Sequence[Line]:
    places = Places(result)
    lines = []
    for row in View.of_problem(result, cause).page(0, _EXAMPLE_ROWS, ()):
        for reason in result.reasons(row.id):
            if reason.cause == cause:
                lines.append([(f"{places.of(row.id)}  ", "muted"), (reason.sentence, "")])
    return lines


def about_problem(model: ViewModel) -> Sequence[Line]:
    """The chosen problem with its commonest values, and the keys that act on it."""
    entry = model.problem
    if entry is None:
        return []
    if entry.cause is None:
        return _explanation(entry)
    line = [(f"{entry.column} ", "strong"), (f"{entry.text}  ", "")]
    for value in bad_values(model.result, entry.cause, 3).top:
        times = f" ×{value.count:,}" if value.count > 1 else ""
        line += [(shown_value(value.value, 24), "bad"), (f"{times}  ", "muted")]
    return [line, _problem_hints(model, entry.cause, entry.count or 0)]


def _problem_hints(model: ViewModel, cause: Cause, count: int) -> Line:
    shown = count
    if model.filters and model.problem_rows is not None:
        shown = len(model.problem_rows)
    line = _hint("f", "fixes")
    if not shown:
        return line + _hint("esc", "clears the filter, which hides all its rows")

    if shown < count:
        rows = f"{shown:,} of {count:,}"
        them = f"{shown:,}"
    else:
        rows = counted(count, "row")
        them = "it" if count == 1 else "them"
    is_broken = cause.column == LINE and cause.rule not in KINDS.values()
    line += _hint("enter", f"repair {rows}" if is_broken else f"see {rows}")
    if cause.outcome == "warn":
        line += _hint("!", "make it a rule")
    if cause.outcome != "drop":
        line += _hint("d", f"drop {them}")
        if _can_be_accepted(model.result, cause):
            line += _hint("a", f"accept {them}")
    return line


def _can_be_accepted(result: Result, cause: Cause) -> bool:
    findings = (finding for block in result.blocks for finding in block.findings)
    return any(finding.can_be_accepted for finding in findings if finding.cause == cause)


def about_row(view: View, position: int, column_position: int) -> Sequence[Line]:
    """Why a row fails and the keys that mend it or, if it does not fail, its cell under the cursor."""
    result = view.result
    if position >= len(view) or not result.columns:
        return []
    row = view.id_at(position)
    column = result.columns[column_position]
    place = (f"{Places(result).of(row).capitalize()}  ", "strong")
    reasons = sorted(result.reasons(row), key=lambda reason: column.name not in reason.cause.cells)
    if reasons:
        return [[place, *reason_spans(reasons)], _row_hints(reasons[0], column)]
    lines = [[place, *_cell_spans(view, position, column_position)]]
    accepted = result.accepted(row)
    if accepted:
        lines.append([(accepted_text(accepted), "warn")])
    return lines


def _cell_spans(view: View, position: int, column: int) -> list[Span]:
    as_read = view.page(position, position + 1, [column], raw=True)[0].cells[0].text
    cleaned = view.page(position, position + 1, [column])[0].cells[0].text
    spans = [(f"{view.result.columns[column].name}: ", "muted"), (shown_value(cleaned, 400), "")]
    if as_read is not None and as_read != cleaned:
        spans.append((f"  the source has {quoted(revealed(as_read), 200)}", "changed"))
    return spans


def _row_hints(reason: Reason, column: ColumnInfo) -> Line:
    if reason.cause.column == LINE:
        hints = _hint("e", "repair this line")
    elif column.name not in reason.cause.cells:
        hints = _hint("!", "go to the failing cell")
    elif column.is_read:
        hints = _hint("e", "fix this cell") + _hint("E", "fix all like it and remember")
    else:
        hints = _hint("r", "change how it is computed")
    return hints + _hint("f", "fix the whole problem")


def in_two_rows(lines: Sequence[Line], width: int) -> Sequence[Line]:
    """A sentence and any keys. The sentence runs on into the second row if that has room, and is cut between words."""
    if not lines:
        return lines
    first, *rest = wrapped(lines[0], width - 1)
    run_on = [span for row in rest[:2] for span in row]
    if len(lines) == 1:
        return [first, run_on]
    keys = lines[1]
    if width_of(keys) > width:
        keys = [(text.rstrip() + "  " if tone == "muted" else text, tone) for text, tone in keys]
    if not text_of(run_on).strip():
        return [first, keys]
    if width_of(run_on) + len(_GAP) + width_of(keys) <= width:
        return [first, [*run_on, (_GAP, ""), *keys]]
    return [[*first, ("…", "muted")], keys]
