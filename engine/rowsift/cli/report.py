"""A run's summary in words."""

from collections.abc import Collection, Iterator

from rowsift.pipeline.findings import LINE, Cause
from rowsift.pipeline.summary import Summary
from rowsift.profile.model import Question
from rowsift.wording import counted, listed, quoted

_HEADINGS = {"reject": "Rejected", "drop": "Dropped", "null": "Emptied", "warn": "Warnings"}
_MOST_PROBLEMS = 25
_MOST_SOURCES = 8
_MOST_VALUES = 12
_WIDEST_NAME = 24


def summary_lines(summary: Summary, *, is_suggested: bool) -> Iterator[str]:
    """All that `rowsift run` says: the sources, the counts, the problems, the notes and what was written."""
    yield from _source_lines(summary)
    yield _counts_line(summary)
    yield from problem_lines(summary, outcomes=_HEADINGS)
    yield ""
    yield from table_warning_lines(summary)
    yield from summary.notes
    if is_suggested:
        yield from map(question_line, summary.profile.questions)
    else:
        yield from _new_column_lines(summary)
    yield from edit_lines(summary)
    for what, where in summary.written:
        yield f"Wrote {what} to {where}"
    if not summary.written:
        yield "Nothing was written. Add -o to export."


def problem_lines(summary: Summary, outcomes: Collection[str]) -> Iterator[str]:
    """The problems that have these outcomes, under a heading for each outcome, each with an example."""
    count_width = max((len(f"{problem.count:,}") for problem in summary.problems), default=0)
    longest_name = max((len(problem.cause.column) for problem in summary.problems), default=0)
    name_width = min(longest_name, _WIDEST_NAME)
    indent = " " * (count_width + 6)
    for outcome in outcomes:
        problems = [problem for problem in summary.problems if problem.cause.outcome == outcome]
        if problems:
            yield ""
            yield _HEADINGS[outcome]
        for problem in problems[:_MOST_PROBLEMS]:
            cause = problem.cause
            yield f"  {problem.count:>{count_width},}  {cause.column:<{name_width}}  {cause.problem}"
            for line in _example_lines(summary, cause):
                yield indent + line
        if len(problems) > _MOST_PROBLEMS:
            yield f"  and {counted(len(problems) - _MOST_PROBLEMS, 'more problem')}; --json lists them all"


def table_warning_lines(summary: Summary) -> list[str]:
    """What is amiss with the table as a whole. What stops the run is said last, with its status."""
    return [f"Warning: {problem.message}" for problem in summary.table_problems if problem.outcome == "warn"]


def question_line(question: Question) -> str:
    return f"{question.column} stays text. {question.text} {question.remedy}"


def edit_lines(summary: Summary) -> Iterator[str]:
    if summary.edits_not_applied:
        yield f"{counted(summary.edits_not_applied, 'edit')} not applied: no such record is in the sources."


def _source_lines(summary: Summary) -> Iterator[str]:
    for source in summary.sources[:_MOST_SOURCES]:
        yield f"{source.path}: {source.description}"
    if len(summary.sources) > _MOST_SOURCES:
        yield f"and {counted(len(summary.sources) - _MOST_SOURCES, 'more source')}"


def _counts_line(summary: Summary) -> str:
    counts = summary.counts
    details = []
    if counts.records != counts.read:
        details.append(f"made from {counted(counts.records, 'record')}")
    if counts.skipped_lines:
        details.append(f"{counted(counts.skipped_lines, 'other line')} skipped")
    return f"{counts} ({', '.join(details)})" if details else str(counts)


def _new_column_lines(summary: Summary) -> Iterator[str]:
    if summary.drift.new and summary.profile.columns:
        fate = "kept as text" if summary.profile.extra_columns == "keep" else "dropped"
        names = [quoted(name) for name in summary.drift.new]
        yield f"Not in the profile, so {fate}: {listed(names)}."


def _example_lines(summary: Summary, cause: Cause) -> Iterator[str]:
    """The first row that has the problem, and the commonest values if it is about several."""
    sample = summary.samples[cause]
    place = f"line {sample.line}"
    if len(summary.sources) > 1:
        place = f"{sample.source} {place}"
    reason = sample.reason
    if cause.column != LINE:
        reason = reason.removeprefix(f"{cause.column}: ")
    yield f"{place}: {reason}"

    if len(sample.values) > 1:
        values = [_with_suggestion(value, suggestion) for (value, suggestion), _ in sample.values.most_common()]
        yield f"values: {listed(values, _MOST_VALUES)}"


def _with_suggestion(value: str, suggestion: str | None) -> str:
    return f"{quoted(value)} → {suggestion}" if suggestion else quoted(value)
