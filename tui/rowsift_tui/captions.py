"""The words around the panes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from rowsift.errors import RowsiftError
from rowsift.pipeline.findings import LINE, Cause
from rowsift.pipeline.headers import Missing
from rowsift.pipeline.tally import Counts
from rowsift.profile.model import Profile, Question
from rowsift.rules import RULES
from rowsift.session import Result
from rowsift.session.result import Reason
from rowsift.session.stats import ValueCounts
from rowsift.wording import counted, listed, quoted
from rowsift_tui.commands import key_of
from rowsift_tui.state.scene import Entry, Scene
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.text import Line, Span, aligned, bar, revealed, shortened

OUTCOME_MARKS = {"reject": ("!", "bad"), "drop": ("-", "warn"), "null": ("?", "warn"), "warn": ("?", "warn")}
_ENTRY_MARKS = OUTCOME_MARKS | {"question": ("?", "accent"), "missing": ("!", "bad"), "new": ("+", "accent")}
_OUTCOME_WORDS = {"drop": " (dropped)", "null": " (emptied)", "warn": " (warning)"}
_LONGEST_PROBLEM, _SHORTEST_NAME = 32, 14


def hint(command_id: str, words: str) -> list[Span]:
    return [(key_of(command_id), "key"), (f" {words}   ", "muted")]


def source_line(bench: Workbench, result: Result | None) -> Line:
    if result is None:
        names = [PurePath(name).name for name in bench.sources if "://" not in name]
        return [(listed(names, 3) or "rowsift", "strong accent")]
    infos = [source.info for source in result.inputs.sources]
    names = ["standard input" if info.path == "-" else PurePath(info.path).name for info in infos]
    if len(infos) == 1:
        return [(names[0], "strong accent"), (f" · {infos[0].description}", "muted")]
    return [span for at, name in enumerate(names, 1) for span in ((f"{at}:", "muted"), (f"{name}  ", "strong accent"))]


def profile_line(bench: Workbench, result: Result | None) -> Line:
    if not bench.sources:
        return ()
    path, edits = bench.profile.path, len(bench.document.edits)
    name = path.name if path else "suggested" if bench.start.suggest and bench.is_untouched else "new"
    line = [("profile: ", "muted"), (name, ""), (" (unsaved)" if bench.has_unsaved_profile else "", "warn")]
    line.append((f" · {counted(edits, 'edit')}" if edits else "", "warn" if bench.has_unsaved_edits else "muted"))
    return [*line, (f", {result.edits_not_applied:,} not applied" if result and unapplied_edits(result) else "", "bad")]


def problem_lines(entries: Sequence[Entry], width: int) -> Sequence[Line]:
    """Names get the room that the problems' words leave."""
    counts = ["" if entry.count is None else f"{entry.count:,}" for entry in entries]
    texts = [entry.text + _OUTCOME_WORDS.get(entry.kind, "") for entry in entries]
    room = width - max(map(len, counts), default=0) - 6 - min(max(map(len, texts), default=0), _LONGEST_PROBLEM)
    room = max(room, _SHORTEST_NAME)
    rows = (
        [
            (f"{count} {mark}", tone),
            (shortened(entry.column, room), "strong"),
            (text, "" if entry.kind == "reject" else "muted"),
        ]
        for entry, count, text in zip(entries, counts, texts, strict=True)
        for mark, tone in [_ENTRY_MARKS[entry.kind]]
    )
    return aligned(rows, right=[0], widest=room)


def pane_titles(scene: Scene, side: int) -> tuple[str, str]:
    """A pane's title, and the ways in which its view differs from the export."""
    status = scene.status if side else "clean"
    total, shown, outlook = getattr(scene.result.counts, status), len(scene.views[side]), scene.outlook
    title = f"{side + 2} {status.title()} {total:,}" + ("" if scene.result.is_complete else " so far")
    notes = [
        "as read" if outlook.raw else "",
        "filter no longer applies" if scene.is_filter_broken else outlook.condition and f"where {outlook.condition}",
        f"{outlook.value[0]} is {shown_value(outlook.value[1])}" if outlook.value else "",
    ]
    return title + (f" · showing {shown:,}" if shown != total else ""), " · ".join(filter(None, notes))


def empty_pane(scene: Scene, side: int) -> str:
    status = scene.status if side else "clean"
    if not scene.result.counts.read:
        return f"The source has no rows. If it should, {key_of('reading.read_options')} changes how it is read."
    if getattr(scene.result.counts, status):
        if scene.outlook.has_filter:
            return f"No {status} row passes the filter. Esc clears it."
        return f"No {status} row has this problem. {side + 2} shows them all."
    return {
        "clean": f"No row is clean yet. {key_of('fixes.offer')} offers fixes for a problem.",
        "rejected": f"Nothing is rejected. {key_of('exporting.export')} exports the clean rows.",
        "dropped": f"Nothing is dropped. {key_of('rows.review_dropped')} goes back to the rejected rows.",
    }[status]


def shown_value(value: str | None, limit: int = 80) -> str:
    return "(empty)" if value is None else revealed(value, limit)


def bad_value_lines(values: ValueCounts) -> Sequence[Line]:
    # A list of values that each come once should not look like a list of large counts.
    most = max(values.top[0].count, 8)
    rows = (
        [
            (f"{one.count:,}", ""),
            (bar(one.count / most, 8), "accent"),
            (shown_value(one.value), "bad" if one.value else "muted"),
            (f"→ {revealed(one.suggestion)}" if one.suggestion else "", "good"),
        ]
        for one in values.top
    )
    return aligned(rows, right=[0], widest=24 if any(one.suggestion for one in values.top) else 60)


def explanation(entry: Entry) -> Sequence[Line]:
    """For an entry that has no rows."""
    subject = entry.subject
    if isinstance(subject, Question):
        return [[(subject.text, "")], hint("fixes.offer", "answers")]
    if isinstance(subject, Missing):
        return [[(f"{subject}. The export waits for this.", "")], hint("fixes.offer", "maps it to a header")]
    return [[(f"Columns {entry.text}.", "")], hint("fixes.offer", "adds them to it, or leaves them out")]


def problem_hints(cause: Cause, count: int, shown: int, *, can_be_accepted: bool) -> Line:
    """`shown` of the problem's rows pass the filter."""
    if not shown:
        return [*hint("fixes.offer", "fixes"), *hint("moving.back", "clears the filter, which hides all its rows")]
    rows, them = counted(count, "row"), "it" if shown == 1 else "them"
    if shown < count:
        rows, them = f"{shown:,} of {count:,}", f"{shown:,}"
    line = [
        *hint("fixes.offer", "fixes"),
        *hint("moving.enter_problem", f"{'repair' if cause.column == LINE else 'see'} {rows}"),
    ]
    if cause.outcome == "warn":
        line += hint("fixes.enforce_warning", "make it a rule")
    if cause.outcome == "drop":
        return line
    return [
        *line,
        *hint("rows.drop", f"drop {them}"),
        *(hint("rows.accept", f"accept {them}") if can_be_accepted else ()),
    ]


def reason_spans(reasons: Sequence[Reason]) -> list[Span]:
    return [(f"{one.sentence}.  ", OUTCOME_MARKS[one.cause.outcome][1]) for one in reasons]


def accepted_text(accepted: Sequence[tuple[str, str]]) -> str:
    return f"Accepted despite {listed([f'{column}: {rule}' for column, rule in accepted])}."


def unapplied_edits(result: Result | None) -> str:
    if not (result and result.is_complete and (missed := result.edits_not_applied)):
        return ""
    return f"{counted(missed, 'edit')} not applied: no such record is in the sources, as they are now read."


def cell_spans(column: str, as_read: str | None, cleaned: str | None) -> list[Span]:
    line = [(f"{column}: ", "muted"), ("(empty)" if cleaned is None else revealed(cleaned), "")]
    return (
        line
        if as_read in (cleaned, None)
        else [*line, (f"  the source has {quoted(revealed(as_read), 200)}", "changed")]
    )


def error_text(error: RowsiftError, profile: Profile) -> str:
    """The engine says where in the profile's file a mistake is, but here the rule has only been typed."""
    text = str(error).removeprefix(f"{profile.path or 'The profile'}: ")
    if found := re.match(rf"columns\.(.+?)(?:\.({'|'.join(RULES)}))?: ", text):
        return (f"The {found[2]} rule of {found[1]}: " if found[2] else f"{found[1]}: ") + text[found.end() :]
    return re.sub(r"^keys: ", "The key: ", re.sub(r"^reports\.", "The report ", text))


def broken_reports(broken: Mapping[str, Sequence[str]]) -> str:
    columns = listed(list(dict.fromkeys(column for named in broken.values() for column in named)), 3)
    reports = f"report {next(iter(broken))} needs" if len(broken) == 1 else f"reports {listed(list(broken), 3)} need"
    return f"The {reports} {columns}, and will now fail."


def rule_effect(before: Result, after: Result) -> str:
    """A rule that only warns moves no row, so its warnings are counted too."""
    old, new = (sum(one.count for one in it.problems if one.cause.outcome == "warn") for it in (before, after))
    moved = effect(before.counts, after.counts) or "No row changes sides"
    return moved if old == new else f"{moved}; warnings {old:,} → {new:,}"


def effect(before: Counts | None, after: Counts | None) -> str:
    """Such as "+224 clean, -224 rejected"."""
    if before is None or after is None:
        return ""
    changes = {name: getattr(after, name) - getattr(before, name) for name in ("clean", "rejected", "dropped")}
    return ", ".join(f"{change:+,} {name}" for name, change in changes.items() if change)
