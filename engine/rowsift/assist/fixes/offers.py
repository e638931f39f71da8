"""Choosing the fixes that a problem calls for, and applying them."""

from collections.abc import Callable, Iterable, Sequence

import polars as pl

from rowsift.assist.fixes import empties, outcomes, reading, repairs, replacing
from rowsift.assist.fixes.problem import Failures, Fix
from rowsift.pipeline.findings import LINE, Cause
from rowsift.pipeline.rows import MERGED
from rowsift.rules.shapes import BARE_NUMBER
from rowsift.session import Document, Result, Session
from rowsift.session.hand_edits import set_cells

FixFinder = Callable[[Failures], Iterable[Fix]]


def _pattern_fixes(failures: Failures) -> Iterable[Fix]:
    if failures.column.get("pattern") == BARE_NUMBER:
        return reading.unit_fixes(failures)
    rules = list(replacing.format_fixes(failures))
    return rules if rules else replacing.likely_value_fixes(failures)


_FINDERS_BY_RULE: dict[str, tuple[FixFinder, ...]] = {
    "required": (replacing.likely_value_fixes, empties.blank_fixes),
    "pattern": (empties.placeholder_fixes, _pattern_fixes, reading.retyping_fixes),
    "min_length": (empties.placeholder_fixes,),
    "allowed": (empties.placeholder_fixes, replacing.allowed_fixes, reading.retyping_fixes),
    "lookup": (empties.placeholder_fixes, replacing.lookup_fixes),
    "misspelt": (replacing.misspelling_fixes, reading.retyping_fixes),
    "placeholders": (empties.placeholder_fixes,),
    "expected": (replacing.likely_value_fixes,),
    "derive": (replacing.rounding_fixes,),
    "unique": (outcomes.repeat_fixes,),
}
_FINDERS_FOR_UNREADABLE = (empties.placeholder_fixes, reading.reading_fixes, empties.recurring_word_fixes)


def _finders_for(cause: Cause) -> tuple[FixFinder, ...]:
    if outcomes.is_unreadable(cause):
        return _FINDERS_FOR_UNREADABLE
    if outcomes.is_lookup_miss(cause):
        return (replacing.unmatched_key_fixes,) if len(cause.cells) == 1 else ()
    return _FINDERS_BY_RULE.get(cause.rule, ())


def fixes_for(session: Session, result: Result, cause: Cause) -> tuple[Fix, ...]:
    """The fixes for one problem: the safe ones first, and the exclusive ones last."""
    failures = Failures(session, result, cause)
    if not failures.cells or cause == MERGED:
        return ()
    is_broken_line = cause.column == LINE and not cause.cells
    if is_broken_line:
        return (*repairs.quoting_fixes(failures), *repairs.dropping_fixes(failures))
    fixes = [fix for finder in _finders_for(cause) for fix in finder(failures)]
    fixes += outcomes.last_resorts(failures)
    return tuple(sorted(fixes, key=lambda fix: (fix.exclusive, not fix.safe)))


def with_fixes(session: Session, result: Result, cause: Cause, ticked: Sequence[Fix]) -> Document:
    """The result's document with these fixes, for `Session.change`. An exclusive fix has the last word."""
    document = result.document
    hand_edits = [fix.hand_edits for fix in ticked if fix.hand_edits is not None]
    if hand_edits:
        cells = pl.concat(hand_edits).unique("row", maintain_order=True)
        document = set_cells(session, cells["row"], cause.column, cells["value"])
    for fix in sorted(ticked, key=lambda fix: fix.exclusive):
        document = fix.apply(document)
    return document
