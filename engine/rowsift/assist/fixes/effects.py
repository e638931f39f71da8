"""Working out what some fixes would do, by evaluating them."""

from collections.abc import Sequence

from msgspec import Struct

from rowsift.assist.fixes.offers import with_fixes
from rowsift.assist.fixes.problem import Fix
from rowsift.pipeline.findings import Cause
from rowsift.pipeline.tally import Counts
from rowsift.series import any_of
from rowsift.session import Result, Session


class Effect(Struct, frozen=True):
    before: Counts
    after: Counts
    remaining: int
    """How many of the problem's rows still have it."""
    failing_otherwise: int
    """How many of the problem's rows lose it, but are rejected for another."""
    warnings_gone: int

    def __str__(self) -> str:
        """The effect in a line, such as: clean 1 → 2 (+1); 1 still fails this."""
        parts = []
        if self.warnings_gone:
            parts.append(_phrase(self.warnings_gone, "warning goes", "warnings go"))
        gain = self.after.clean - self.before.clean
        if gain:
            parts.append(f"clean {self.before.clean:,} → {self.after.clean:,} ({gain:+,})")
        else:
            parts.append(f"clean stays {self.after.clean:,}")
        if self.after.dropped > self.before.dropped:
            parts.append(f"{self.after.dropped - self.before.dropped:,} dropped")
        if self.failing_otherwise:
            parts.append(_phrase(self.failing_otherwise, "fails something else", "fail something else"))
        if self.remaining:
            parts.append(_phrase(self.remaining, "still fails this", "still fail this"))
        return "; ".join(parts)


def _phrase(count: int, singular: str, plural: str) -> str:
    return f"{count:,} {singular if count == 1 else plural}"


def preview(session: Session, result: Result, cause: Cause, ticked: Sequence[Fix]) -> Effect:
    """What would become of a problem's rows with these fixes. Nothing is changed."""
    after = session.evaluate(with_fixes(session, result, cause, ticked), aside=True) if ticked else result
    remaining = 0
    failing_otherwise = 0
    for had_it, old_block, new_block in zip(result.masks_of(cause), result.blocks, after.blocks, strict=False):
        same_rule = [finding for finding in new_block.findings if finding.cause.waiver == cause.waiver]
        unsolved = [finding.mask for finding in same_rule if finding.cause.outcome in ("reject", cause.outcome)]
        has_it = had_it & any_of(len(had_it), unsolved)
        remaining += int(has_it.sum())
        is_rejected_otherwise = had_it & ~has_it & new_block.rejected
        if cause.outcome != "reject":
            # A row that was only warned about, and is rejected as it was before, is no news.
            is_rejected_otherwise &= ~old_block.rejected
        failing_otherwise += int(is_rejected_otherwise.sum())
    warnings_gone = max(_warnings(result, cause) - _warnings(after, cause), 0)
    return Effect(result.counts, after.counts, remaining, failing_otherwise, warnings_gone)


def _warnings(result: Result, cause: Cause) -> int:
    """How many cells the cause's rule warns about."""
    same_rule = [problem for problem in result.problems if problem.cause.waiver == cause.waiver]
    return sum(problem.count for problem in same_rule if problem.cause.outcome == "warn")
