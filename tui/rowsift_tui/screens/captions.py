"""The words around the panes."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from rowsift.pipeline.tally import Counts
from rowsift.session import Result
from rowsift.session.filters import describe
from rowsift.session.result import Reason
from rowsift.wording import counted, listed
from rowsift_tui.state.problems import ProblemEntry, Severity
from rowsift_tui.state.view_model import ViewModel
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.text import BLANK, Line, Span, aligned, revealed, shortened

_MARKS = {
    Severity.STOP: ("!", "bad"),
    Severity.QUESTION: ("?", "accent"),
    Severity.OFFER: ("+", "accent"),
    Severity.REJECT: ("!", "bad"),
    Severity.DROP: ("-", "warn"),
    Severity.NULL: ("?", "warn"),
    Severity.WARN: ("?", "warn"),
}
_OUTCOME_WORDS = {Severity.DROP: " (dropped)", Severity.NULL: " (emptied)", Severity.WARN: " (warning)"}
_LONGEST_PROBLEM = 32
_SHORTEST_NAME = 14
_MARK_AND_GAPS = 6


def mark_of(reason: Reason) -> Span:
    return _MARKS[Severity(reason.cause.outcome)]


def reason_spans(reasons: Sequence[Reason]) -> list[Span]:
    return [(f"{reason.sentence}.  ", mark_of(reason)[1]) for reason in reasons]


def shown_value(value: str | None, limit: int = 80) -> str:
    return "(empty)" if value is None else revealed(value, limit)


def source_line(workbench: Workbench, result: Result | None) -> Line:
    if result is None:
        # A URL may hold a password, which is only taken out once the source is open.
        names = [PurePath(name).name for name in workbench.sources if "://" not in name]
        return [(listed(names, 3) if names else "rowsift", "strong accent")]
    infos = [source.info for source in result.inputs.sources]
    names = ["standard input" if info.path == "-" else PurePath(info.path).name for info in infos]
    counts = result.counts
    records = "" if counts.records == counts.read else f" · {counted(counts.records, 'record')} before reshaping"
    if len(infos) == 1:
        return [(names[0], "strong accent"), (f"{records} · {infos[0].description}", "muted")]
    line = []
    for number, name in enumerate(names, 1):
        line += [(f"{number}:", "muted"), (f"{name}  ", "strong accent")]
    return [*line, (records.strip(), "muted")]


def profile_line(workbench: Workbench, result: Result | None) -> Line:
    if not workbench.sources:
        return BLANK
    if workbench.profile.path:
        name = workbench.profile.path.name
    else:
        name = "suggested" if workbench.has_suggested_profile else "new"
    line = [("profile: ", "muted"), (name, "")]
    if workbench.has_unsaved_profile:
        line.append((" (unsaved)", "warn"))
    edits = len(workbench.document.edits)
    if edits:
        line.append((f" · {counted(edits, 'edit')}", "warn" if workbench.has_unsaved_edits else "muted"))
    if result and unapplied_edits(result):
        line.append((f", {result.edits_not_applied:,} not applied", "bad"))
    return line


def source_facts(result: Result) -> str:
    """Such as "10 columns · 2 lines skipped"."""
    facts = counted(len(result.columns), "column")
    if result.counts.skipped_lines:
        facts += f" · {counted(result.counts.skipped_lines, 'line')} skipped"
    return facts


def source_notes(result: Result) -> list[str]:
    """How the sources were read, and how they fit the profile."""
    notes = [note for source in result.inputs.sources for note in source.info.notes]
    return [*notes, *result.plan.notes]


def problem_lines(entries: Sequence[ProblemEntry], width: int) -> Sequence[Line]:
    """The problem list. Column names get the room that the problems' words leave."""
    if not entries:
        return []
    counts = ["" if entry.count is None else f"{entry.count:,}" for entry in entries]
    texts = [entry.text + _OUTCOME_WORDS.get(entry.severity, "") for entry in entries]
    text_width = min(max(map(len, texts)), _LONGEST_PROBLEM)
    name_width = max(width - max(map(len, counts)) - _MARK_AND_GAPS - text_width, _SHORTEST_NAME)
    rows = []
    for entry, count, text in zip(entries, counts, texts, strict=True):
        mark, tone = _MARKS[entry.severity]
        text_tone = "" if entry.severity in (Severity.STOP, Severity.REJECT) else "muted"
        rows.append([(f"{count} {mark}", tone), (shortened(entry.column, name_width), "strong"), (text, text_tone)])
    return aligned(rows, right=[0], widest=name_width)


def no_problems_message(result: Result) -> str:
    if not result.is_complete:
        return "None so far."
    return "No problems. x exports, r adds rules, F counts values, M finds duplicates."


def pane_title(model: ViewModel, key: str, status: str, shown: int) -> str:
    """Such as "3 Rejected 149 · showing 52"."""
    total = getattr(model.result.counts, status)
    title = f"{key} {status.title()} {total:,}"
    if not model.result.is_complete:
        title += " so far"
    if 0 < shown < total:
        title += f" · showing {shown:,}"
    return title


def pane_subtitle(model: ViewModel) -> str:
    """The ways in which the view differs from the export."""
    notes = []
    if model.options.as_read:
        notes.append("as read")
    if model.filters:
        notes.append(f"where {describe(model.filters)}")
    if model.filters != model.options.filters:
        notes.append("a filter no longer applies")
    return " · ".join(notes)


def empty_pane_message(model: ViewModel, key: str, status: str) -> str:
    """Why a pane has no rows. `key` is the one that goes to that pane."""
    counts = model.result.counts
    if not counts.read:
        return "The source has no rows. If it should, O changes how it is read."
    if not getattr(counts, status):
        messages = {
            "clean": "No row is clean yet. f offers fixes for a problem.",
            "rejected": "Nothing is rejected. x exports the clean rows.",
            "dropped": "Nothing is dropped. D goes back to the rejected rows.",
        }
        return messages[status]
    if model.filters:
        return f"No {status} row passes the filter. Esc clears it."
    return f"No {status} row has this problem. {key} shows them all."


def accepted_text(accepted: Sequence[tuple[str, str]]) -> str:
    rules = [f"{column}: {rule}" for column, rule in accepted]
    return f"Accepted despite {listed(rules)}."


def unapplied_edits(result: Result) -> str:
    """A warning if any hand edit found no row, and otherwise nothing."""
    if not result.is_complete or not result.edits_not_applied:
        return ""
    edits = counted(result.edits_not_applied, "edit")
    return f"{edits} not applied: no such record is in the sources, as they are now read."


def broken_reports(columns_by_report: Mapping[str, Sequence[str]]) -> str:
    reports = list(columns_by_report)
    columns = list(dict.fromkeys(column for needed in columns_by_report.values() for column in needed))
    if len(reports) == 1:
        return f"The report {reports[0]} needs {listed(columns, 3)}, and will now fail."
    return f"The reports {listed(reports, 3)} need {listed(columns, 3)}, and will now fail."


def count_changes(before: Counts | None, after: Counts | None) -> str:
    """Such as "+224 clean, -224 rejected". It is empty if nothing changed, or if either is not known."""
    if before is None or after is None:
        return ""
    changes = {
        "clean": after.clean - before.clean,
        "rejected": after.rejected - before.rejected,
        "dropped": after.dropped - before.dropped,
    }
    return ", ".join(f"{change:+,} {status}" for status, change in changes.items() if change)


def effect(before: Result, after: Result) -> str:
    """What a change would do, for a preview. A rule that only warns moves no row, so warnings are counted too."""
    text = count_changes(before.counts, after.counts)
    if not text:
        text = "The counts stay the same"
    if _warning_count(before) != _warning_count(after):
        text += f"; warnings {_warning_count(before):,} → {_warning_count(after):,}"
    messages_before = [problem.message for problem in before.table_problems]
    for problem in after.table_problems:
        if problem.message not in messages_before:
            text += f". {problem.message}"
    return text


def _warning_count(result: Result) -> int:
    return sum(problem.count for problem in result.problems if problem.cause.outcome == "warn")
