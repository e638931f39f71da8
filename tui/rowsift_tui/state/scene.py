"""How the user is looking at a result, and everything that the panes then show."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from rowsift.errors import RowsiftError
from rowsift.pipeline.findings import Cause
from rowsift.pipeline.headers import Drift, Missing
from rowsift.profile.model import Question
from rowsift.session import Result, View
from rowsift.session.view import passing
from rowsift.wording import listed

Subject = Cause | Missing | Question | Drift
"""An entry of the problem list. A Drift stands for the columns that the profile does not name."""
_SCREENFUL = 15


@dataclass(frozen=True)
class Entry:
    subject: Subject
    kind: str
    """A cause's outcome, or question, missing or new."""
    count: int | None
    column: str
    text: str

    @property
    def cause(self) -> Cause | None:
        return self.subject if isinstance(self.subject, Cause) else None

    @property
    def columns(self) -> tuple[str, ...]:
        """Where to look for it."""
        if isinstance(self.subject, Cause):
            return self.subject.cells
        if isinstance(self.subject, Missing):
            return (self.subject.renamed_to or self.column,)
        return self.subject.new if isinstance(self.subject, Drift) else (self.column,)


@dataclass(frozen=True)
class Outlook:
    """It changes the view, and never the export."""

    subject: Subject | None = None
    position: int | None = None
    """Where the problem list's cursor stays if its subject is gone. None is the most urgent problem."""
    is_narrowed: bool | None = None
    """Only the chosen problem's rows are shown. At first, that is so unless the whole table fits on the screen."""
    condition: str = ""
    value: tuple[str, str | None] | None = None
    """A column, and the only value of it that is shown."""
    sort: tuple[str, bool] | None = None
    shows_dropped: bool = False
    raw: bool = False

    @property
    def has_filter(self) -> bool:
        return bool(self.condition or self.value)

    @property
    def rows(self) -> tuple[object, ...]:
        """What, besides the chosen problem, decides the panes' rows and their order."""
        return self.condition, self.value, self.sort, self.shows_dropped


@dataclass(frozen=True)
class Scene:
    result: Result
    outlook: Outlook
    entries: tuple[Entry, ...]
    position: int
    status: str
    """Whether the third pane holds the rejected rows or the dropped."""
    views: tuple[View, View]
    is_filter_broken: bool

    @property
    def entry(self) -> Entry | None:
        return self.entries[self.position] if self.entries else None

    @property
    def cause(self) -> Cause | None:
        """The problem to whose rows the panes are narrowed."""
        return self.entry.cause if self.entry and self.outlook.is_narrowed else None

    @property
    def scope(self) -> tuple[object, ...]:
        """What decides which rows are shown."""
        return self.cause, self.status, self.outlook.condition, self.outlook.value

    @cached_property
    def problem_rows(self) -> View | None:
        """The chosen problem's rows that pass the filter. Not for the screen's thread."""
        if not (cause := self.entry and self.entry.cause):
            return None
        return _filtered([View.of_problem(self.result, cause)], self.outlook)[0][0]


def scene_of(result: Result, outlook: Outlook, before: Scene | None = None) -> Scene:
    """All the slow parts of showing a result are done here, on the worker. Rows that `before` had are kept."""
    if outlook.is_narrowed is None:
        outlook = replace(outlook, is_narrowed=result.counts.read > _SCREENFUL)
    entries = _entries(result)
    position = _position(entries, outlook)
    cause = entries[position].cause if entries and outlook.is_narrowed else None
    status = "dropped" if outlook.shows_dropped or (cause and cause.outcome == "drop") else "rejected"
    if before and before.result is result and before.cause == cause and before.outlook.rows == outlook.rows:
        return replace(before, outlook=outlook, position=position)
    views = [View.of(result, "clean"), View.of(result, status)]
    if cause and cause.outcome in ("warn", "null"):
        views[0] = views[0].with_problem(cause)
    if cause and not outlook.shows_dropped:
        views[1] = views[1].with_problem(cause)
    views, is_filter_broken = _filtered(views, outlook)
    positions = result.plan.positions
    if outlook.sort and outlook.sort[0] in positions:
        views = [view.sorted(positions[outlook.sort[0]], descending=outlook.sort[1]) for view in views]
    # These are cached on first use, which must not be on the screen's thread.
    _ = result.columns, *map(len, views)
    return Scene(result, outlook, entries, position, status, (views[0], views[1]), is_filter_broken)


def _filtered(views: list[View], outlook: Outlook) -> tuple[list[View], bool]:
    """Also whether the condition was left out, because the rules have changed under it."""
    positions, is_broken = views[0].result.plan.positions, bool(outlook.condition)
    with suppress(RowsiftError):
        if outlook.condition:
            masks = passing(views[0].result, outlook.condition)
            views = [view.narrowed(masks) for view in views]
        is_broken = False
    if outlook.value and outlook.value[0] in positions:
        views = [view.with_tidied(positions[outlook.value[0]], outlook.value[1]) for view in views]
    return views, is_broken


def _entries(result: Result) -> tuple[Entry, ...]:
    profile, drift = result.document.profile, result.plan.drift
    entries = [
        Entry(one.cause, one.cause.outcome, one.count, one.cause.column, one.cause.problem) for one in result.problems
    ]
    entries += [
        Entry(question, "question", None, question.column, "text until you say how to read it")
        for question in profile.questions
        if question.column in result.plan.positions and "type" not in profile.column(question.column).settings
    ]
    for missing in drift.missing if result.is_complete else ():
        text = f"missing: now {missing.renamed_to}?" if missing.renamed_to else "missing from the source"
        entries.append(Entry(missing, "missing", None, missing.column, text))
    new = [name for name in drift.new if all(name != one.renamed_to for one in drift.missing)]
    if new and (drift.new_is_fatal or (profile.path and profile.columns and profile.extra_columns == "keep")):
        text = f"not in the profile: {listed(new)}"
        entries.append(
            Entry(Drift(new=tuple(new)), "missing" if drift.new_is_fatal else "new", None, "(columns)", text)
        )
    # A missing column stops the export, and is the cause of many other problems.
    return tuple(sorted(entries, key=lambda entry: entry.kind != "missing"))


def _position(entries: tuple[Entry, ...], outlook: Outlook) -> int:
    subjects = [entry.subject for entry in entries]
    if outlook.subject is not None and outlook.subject in subjects:
        return subjects.index(outlook.subject)
    return max(min(outlook.position or 0, len(entries) - 1), 0)
