"""A summary in words."""

from collections.abc import Collection, Iterator

from rowsift.pipeline.findings import LINE
from rowsift.pipeline.summary import Summary
from rowsift.profile.model import Question
from rowsift.wording import counted, listed, quoted

_HEADINGS = {"reject": "Rejected", "drop": "Dropped", "null": "Emptied", "warn": "Warnings"}
_MOST_PROBLEMS = 25
_MOST_SOURCES = 8
_WIDEST_NAME = 24


def summary_lines(summary: Summary, *, is_suggested: bool) -> Iterator[str]:
    yield from (f"{source.path}: {source.description}" for source in summary.sources[:_MOST_SOURCES])
    if more := summary.sources[_MOST_SOURCES:]:
        yield f"and {counted(len(more), 'more source')}"
    skipped = summary.counts.skipped_lines
    yield str(summary.counts) + (f" ({counted(skipped, 'other line')} skipped)" if skipped else "")
    yield from problem_lines(summary, _HEADINGS)
    notes = list(summary.notes)
    if is_suggested:
        notes += map(question_line, summary.profile.questions)
    elif summary.drift.new and summary.profile.columns:
        fate = "kept as text" if summary.profile.extra_columns == "keep" else "dropped"
        notes.append(f"Not in the profile, so {fate}: {listed(list(map(quoted, summary.drift.new)))}.")
    notes += edit_lines(summary)
    written = [f"Wrote {what} to {where}" for what, where in summary.written]
    yield from ["", *notes, *(written or ["Nothing was written. Add -o to export."])]


def edit_lines(summary: Summary) -> Iterator[str]:
    if summary.edits_not_applied:
        yield f"{counted(summary.edits_not_applied, 'edit')} not applied: no such record is in the sources."


def question_line(question: Question) -> str:
    return f"{question.column} stays text. {question.text} {question.remedy}"


def problem_lines(summary: Summary, outcomes: Collection[str]) -> Iterator[str]:
    count_width = max((len(f"{problem.count:,}") for problem in summary.problems), default=0)
    name_width = min(max((len(problem.cause.column) for problem in summary.problems), default=0), _WIDEST_NAME)
    for outcome in outcomes:
        problems = [problem for problem in summary.problems if problem.cause.outcome == outcome]
        yield from ["", _HEADINGS[outcome]] if problems else []
        for problem in problems[:_MOST_PROBLEMS]:
            cause, sample = problem.cause, summary.samples[problem.cause]
            yield f"  {problem.count:>{count_width},}  {cause.column:<{name_width}}  {cause.problem}"
            indent = " " * (count_width + 6)
            place = f"{sample.source} line" if len(summary.sources) > 1 else "line"
            reason = sample.reason if cause.column == LINE else sample.reason.removeprefix(f"{cause.column}: ")
            yield f"{indent}{place} {sample.line}: {reason}"
            if len(sample.values) > 1:
                values = [
                    quoted(value) + (f" → {likely}" if likely else "")
                    for (value, likely), _ in sample.values.most_common()
                ]
                yield f"{indent}values: {listed(values, 12)}"
        if more := problems[_MOST_PROBLEMS:]:
            yield f"  and {counted(len(more), 'more problem')}; --json lists them all"
