"""What a job did."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from rowsift.blocks import SourceInfo
from rowsift.errors import RowsiftError
from rowsift.pipeline.findings import LINE, Cause, Finding
from rowsift.pipeline.headers import Drift
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.tally import Counts, Problem
from rowsift.profile import Profile

_MOST_VALUES = 12


@dataclass
class Sample:
    """A problem's first row."""

    source: str
    line: int
    reason: str
    values: Counter[tuple[str, str | None]] = field(default_factory=Counter)
    """For values that are not among those allowed: the commonest, each with the one that was probably meant."""


class Sampler:
    def __init__(self) -> None:
        self.samples: dict[Cause, Sample] = {}

    def add(self, sifted: BlockResult) -> None:
        block = sifted.part.edited.block
        for finding in sifted.findings:
            if finding.cause not in self.samples:
                first = finding.mask.arg_true().head(1)
                self.samples[finding.cause] = Sample(
                    block.source.path, block.lines[first[0]], finding.reasons(first)[0]
                )
            if finding.cause.rule in ("allowed", "lookup"):
                self.samples[finding.cause].values.update(_commonest(finding))


def _commonest(finding: Finding) -> dict[tuple[str, str | None], int]:
    assert finding.text is not None
    rows = finding.mask.arg_true()
    values = rows.to_frame("row").with_columns(value=finding.text[rows])
    top = (
        values.group_by("value").agg(pl.len(), pl.first("row")).sort(-pl.col("len").cast(int), "row").head(_MOST_VALUES)
    )
    return dict(zip(zip(top["value"], finding.suggestions(top["row"]), strict=True), top["len"], strict=True))


@dataclass(frozen=True)
class Summary:
    """`counts` (read, clean, rejected, dropped), `problems`, `notes`, and `as_json()` for what --json prints."""

    profile: Profile
    sources: tuple[SourceInfo, ...]
    counts: Counts
    problems: tuple[Problem, ...]
    samples: dict[Cause, Sample]
    drift: Drift
    edits_not_applied: int = 0
    written: tuple[tuple[str, str], ...] = ()
    """What was written, such as "300 clean rows", and where."""
    notes: tuple[str, ...] = ()
    limit_passed: str | None = None
    """Why only the rejects were written."""

    def as_json(self) -> dict[str, Any]:
        counts = ("read", "clean", "rejected", "dropped", "skipped_lines")
        described = ("path", "format", "encoding", "delimiter", "header_line", "sheet", "records")
        return {
            **{name: getattr(self.counts, name) for name in counts},
            "problems": [self._problem_json(problem) for problem in self.problems],
            "sources": [{name: getattr(source, name) for name in described} for source in self.sources],
            "questions": [
                {"column": one.column, "question": one.text, "remedy": one.remedy} for one in self.profile.questions
            ],
            "new_columns": list(self.drift.new),
            "extra_columns": self.profile.extra_columns,
            "edits_not_applied": self.edits_not_applied,
            "written": [{"what": what, "to": where} for what, where in self.written],
            "notes": list(self.notes),
            "limit_passed": self.limit_passed,
        }

    def _problem_json(self, problem: Problem) -> dict[str, Any]:
        cause, sample = problem.cause, self.samples[problem.cause]
        values = [
            {"value": value, "suggestion": likely} for (value, likely), _ in sample.values.most_common(_MOST_VALUES)
        ]
        return {
            "column": None if cause.column == LINE else cause.column,
            "rule": cause.rule,
            "outcome": cause.outcome,
            "count": problem.count,
            "problem": cause.problem,
            "sample": {"source": sample.source, "line": sample.line, "reason": sample.reason},
            **({"values": values} if values else {}),
        }


class LimitError(RowsiftError):
    """A limit was passed, so only the rejects were written."""

    def __init__(self, summary: Summary) -> None:
        outcome = "Only the rejects were written: see what went wrong there." if summary.written else ""
        super().__init__(str(summary.limit_passed), outcome)
        self.summary = summary
