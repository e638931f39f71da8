"""Counting rows and problems."""

from collections import Counter
from dataclasses import dataclass

from msgspec import Struct

from rowsift.pipeline.findings import Cause
from rowsift.pipeline.rows import BlockResult
from rowsift.wording import counted

_OUTCOMES_BY_SEVERITY = ("reject", "drop", "null", "warn")


@dataclass(frozen=True)
class Counts:
    """Every row is clean, rejected or dropped."""

    read: int = 0
    """The rows, after any steps."""
    rejected: int = 0
    dropped: int = 0
    skipped_lines: int = 0
    records: int = 0
    """The sources' records, before any steps."""

    @property
    def clean(self) -> int:
        return self.read - self.rejected - self.dropped

    def __str__(self) -> str:
        read = counted(self.read, "row")
        return f"{read} = {self.clean:,} clean + {self.rejected:,} rejected + {self.dropped:,} dropped"


class Problem(Struct, frozen=True):
    """How many rows fail for one cause."""

    cause: Cause
    count: int


class Tally:
    """Adds up the blocks' results."""

    def __init__(self) -> None:
        self.counts = Counts()
        self.edits_applied = 0
        self._rows_by_cause: Counter[Cause] = Counter()

    def add(self, result: BlockResult) -> None:
        self.counts = Counts(
            read=self.counts.read + result.height,
            rejected=self.counts.rejected + result.rejected_count,
            dropped=self.counts.dropped + result.dropped_count,
            skipped_lines=self.counts.skipped_lines + result.block.skipped_lines,
            records=self.counts.records + result.placed.edited.records,
        )
        self.edits_applied += result.placed.edited.edits_applied
        for finding in result.findings:
            self._rows_by_cause[finding.cause] += finding.count

    def problems(self) -> tuple[Problem, ...]:
        """Return the problems: those that reject first, and the largest first among them."""
        problems = [Problem(cause, count) for cause, count in self._rows_by_cause.items()]
        return tuple(sorted(problems, key=_rank))


def _rank(problem: Problem) -> tuple[int, int, str, str]:
    cause = problem.cause
    return _OUTCOMES_BY_SEVERITY.index(cause.outcome), -problem.count, cause.column, cause.problem
