"""What fixes would do, worked out by evaluating them."""

from collections.abc import Sequence
from dataclasses import dataclass

from rowsift.assist.fixes.fixes import with_fixes
from rowsift.assist.fixes.model import Fix
from rowsift.pipeline.findings import Cause
from rowsift.pipeline.tally import Counts
from rowsift.series import any_of
from rowsift.session import Result, Session
from rowsift.wording import counted


@dataclass(frozen=True)
class Effect:
    before: Counts
    after: Counts
    remaining: int
    """The problem's rows that still have it."""
    failing_otherwise: int
    """The problem's rows that lose it, but are rejected for another."""
    warnings_gone: int

    def __str__(self) -> str:
        before, after = self.before, self.after
        clean = f"clean stays {after.clean:,}"
        if gain := after.clean - before.clean:
            clean = f"clean {before.clean:,} → {after.clean:,} ({gain:+,})"
        dropped = after.dropped - before.dropped
        parts = (
            (self.warnings_gone, f"{counted(self.warnings_gone, 'warning')} {_verb(self.warnings_gone, 'go', 'es')}"),
            (True, clean),
            (dropped > 0, f"{dropped:,} dropped"),
            (self.failing_otherwise, f"{self.failing_otherwise:,} {_verb(self.failing_otherwise)} something else"),
            (self.remaining, f"{self.remaining:,} still {_verb(self.remaining)} this"),
        )
        return "; ".join(words for applies, words in parts if applies)


def _verb(count: int, plural: str = "fail", ending: str = "s") -> str:
    return plural + ending if count == 1 else plural


def preview(session: Session, result: Result, cause: Cause, ticked: Sequence[Fix]) -> Effect:
    after = session.evaluate(with_fixes(session, result, cause, ticked), aside=True) if ticked else result
    remaining = failing_otherwise = warned = 0
    for had, was, sifted in zip(result.masks_of(cause), result.parts, after.parts, strict=False):
        same = [one for one in sifted.findings if one.cause.waiver == cause.waiver]
        counts = ("reject", cause.outcome)
        has = had & any_of(len(had), (one.mask for one in same if one.cause.outcome in counts))
        remaining += int(has.sum())
        warned += int(had.sum()) - sum(one.count for one in same if one.cause.outcome == "warn")
        # A row that was only warned about, and is rejected as it was before, is no news.
        news = had if cause.outcome == "reject" else had & ~was.rejected
        failing_otherwise += int((news & ~has & sifted.rejected).sum())
    return Effect(result.counts, after.counts, remaining, failing_otherwise, max(warned, 0) * (cause.outcome == "warn"))
