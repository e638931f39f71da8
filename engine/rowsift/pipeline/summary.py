"""What a job did."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from rowsift.blocks import SourceInfo
from rowsift.errors import RowsiftError
from rowsift.packing import Stored
from rowsift.pipeline.findings import LINE, Cause, Finding, TableProblem
from rowsift.pipeline.headers import Drift
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.tally import Counts, Problem
from rowsift.profile import Profile

_MOST_VALUES = 12
_COUNT_NAMES = ("records", "read", "clean", "rejected", "dropped", "skipped_lines")
_SOURCE_FACTS = ("path", "format", "encoding", "delimiter", "header_line", "sheet", "records")


@dataclass
class Example:
    """A problem's first row."""

    source: str
    line: int
    reason: str
    values: Counter[tuple[str, str | None]] = field(default_factory=Counter)
    """For values that are not in some list: the commonest, each with the one that was probably meant."""


class ExampleCollector:
    """Keeps an example of each problem."""

    def __init__(self) -> None:
        self.samples: dict[Cause, Example] = {}

    def add(self, result: BlockResult) -> None:
        for finding in result.findings:
            cause = finding.cause
            if cause not in self.samples:
                first_row = finding.mask.arg_true().head(1)
                line = result.block.lines[first_row[0]]
                path = result.placed.paths_at(first_row)[0]
                self.samples[cause] = Example(path, line, finding.reasons(first_row)[0])
            is_not_listed = cause.rule in ("allowed", "lookup") or cause.rule.startswith("lookups.")
            if is_not_listed and finding.text is not None:
                self.samples[cause].values.update(_commonest_values(finding, finding.text))


def _commonest_values(finding: Finding, text: Stored) -> dict[tuple[str, str | None], int]:
    rows = finding.mask.arg_true()
    counts = pl.DataFrame({"row": rows, "value": text[rows]}).group_by("value").agg(pl.len(), pl.first("row"))
    commonest = counts.sort("len", "row", descending=[True, False]).head(_MOST_VALUES)
    values = zip(commonest["value"], finding.suggestions(commonest["row"]), strict=True)
    return dict(zip(values, commonest["len"], strict=True))


@dataclass(frozen=True)
class Summary:
    """`counts` (read, clean, rejected, dropped), `problems`, `table_problems`, `notes`, and `as_json()`."""

    profile: Profile
    sources: tuple[SourceInfo, ...]
    counts: Counts
    problems: tuple[Problem, ...]
    samples: dict[Cause, Example]
    drift: Drift
    table_problems: tuple[TableProblem, ...] = ()
    edits_not_applied: int = 0
    written: tuple[tuple[str, str], ...] = ()
    """What was written, such as "300 clean rows", and where."""
    notes: tuple[str, ...] = ()
    limit_passed: str | None = None
    """Why only the rejects were written."""

    def as_json(self) -> dict[str, Any]:
        """Return what --json prints."""
        problems = [self._problem_json(problem) for problem in self.problems]
        problems += [_table_problem_json(problem) for problem in self.table_problems]
        questions = [
            {"column": question.column, "question": question.text, "remedy": question.remedy}
            for question in self.profile.questions
        ]
        return {
            **{name: getattr(self.counts, name) for name in _COUNT_NAMES},
            "problems": problems,
            "sources": [{name: getattr(source, name) for name in _SOURCE_FACTS} for source in self.sources],
            "questions": questions,
            "new_columns": list(self.drift.new),
            "extra_columns": self.profile.extra_columns,
            "edits_not_applied": self.edits_not_applied,
            "written": [{"what": what, "to": where} for what, where in self.written],
            "notes": list(self.notes),
            "limit_passed": self.limit_passed,
        }

    def _problem_json(self, problem: Problem) -> dict[str, Any]:
        cause = problem.cause
        sample = self.samples[cause]
        described: dict[str, Any] = {
            "column": None if cause.column == LINE else cause.column,
            "rule": cause.rule,
            "outcome": cause.outcome,
            "count": problem.count,
            "problem": cause.problem,
            "sample": {"source": sample.source, "line": sample.line, "reason": sample.reason},
        }
        if sample.values:
            commonest = [value for value, _ in sample.values.most_common(_MOST_VALUES)]
            described["values"] = [{"value": value, "suggestion": likely} for value, likely in commonest]
        return described


def _table_problem_json(problem: TableProblem) -> dict[str, Any]:
    return {
        "column": problem.column,
        "rule": problem.rule,
        "outcome": problem.outcome,
        "count": 1,
        "problem": problem.problem,
        "sample": {"source": problem.source, "line": problem.line, "reason": problem.message},
    }


class LimitError(RowsiftError):
    """A limit was passed, a check on the whole table failed or the file is unlike the baseline. See `summary`."""

    def __init__(self, summary: Summary) -> None:
        outcome = "Only the rejects were written." if summary.written else ""
        super().__init__(str(summary.limit_passed), outcome)
        self.summary = summary
