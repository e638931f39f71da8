"""Counting rows and problems."""

from dataclasses import dataclass, replace

from rowsift.pipeline.findings import Cause
from rowsift.pipeline.rows import BlockResult
from rowsift.wording import counted

_SEVERITY = ("reject", "drop", "null", "warn")


@dataclass(frozen=True)
class Counts:
    read: int = 0
    rejected: int = 0
    dropped: int = 0
    skipped_lines: int = 0

    @property
    def clean(self) -> int:
        return self.read - self.rejected - self.dropped

    def __str__(self) -> str:
        read = counted(self.read, "row")
        return f"{read} = {self.clean:,} clean + {self.rejected:,} rejected + {self.dropped:,} dropped"


@dataclass(frozen=True)
class Problem:
    cause: Cause
    count: int


class Tally:
    def __init__(self) -> None:
        self.counts = Counts()
        self._problems: dict[Cause, int] = {}

    def add(self, sifted: BlockResult) -> None:
        counts, (rejected, dropped) = self.counts, sifted.counts
        self.counts = replace(
            counts,
            read=counts.read + sifted.part.height,
            rejected=counts.rejected + rejected,
            dropped=counts.dropped + dropped,
            skipped_lines=counts.skipped_lines + sifted.part.edited.block.skipped_lines,
        )
        for finding in sifted.findings:
            self._problems[finding.cause] = self._problems.get(finding.cause, 0) + finding.count

    def problems(self) -> tuple[Problem, ...]:
        """Those that reject first, and the largest first among them."""
        ranked = sorted(
            self._problems.items(),
            key=lambda item: (_SEVERITY.index(item[0].outcome), -item[1], item[0].column, item[0].problem),
        )
        return tuple(Problem(cause, count) for cause, count in ranked)
