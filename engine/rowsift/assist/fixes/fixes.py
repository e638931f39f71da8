"""Which fixes each rule's failures call for."""

from collections.abc import Callable, Iterator, Sequence

from rowsift.assist.fixes import blanks, outcomes, reading, repairs, values
from rowsift.assist.fixes.model import Fix, Trouble
from rowsift.pipeline.findings import LINE, Cause
from rowsift.rules.shapes import BARE_NUMBER
from rowsift.session import Document, Result, Session

Offers = Callable[[Trouble], Iterator[Fix]]


def _pattern_fixes(trouble: Trouble) -> Iterator[Fix]:
    if trouble.column.get("pattern") == BARE_NUMBER:
        return reading.unit_fixes(trouble)
    return iter(list(values.shape_fixes(trouble)) or values.likely_value_fixes(trouble))


_BY_RULE: dict[str, tuple[Offers, ...]] = {
    "required": (values.likely_value_fixes, values.blank_fixes),
    "pattern": (values.placeholder_fixes, _pattern_fixes),
    "min_length": (values.placeholder_fixes,),
    "allowed": (values.placeholder_fixes, values.allowed_fixes),
    "lookup": (values.placeholder_fixes, values.allowed_fixes),
    "misspelt": (values.misspelling_fixes,),
    "placeholders": (values.placeholder_fixes,),
    "expected": (values.likely_value_fixes,),
    "derive": (values.rounding_fixes,),
    "unique": (outcomes.repeat_fixes,),
}
_FOR_UNREADABLE: tuple[Offers, ...] = (values.placeholder_fixes, reading.reading_fixes, blanks.recurring_word_fixes)


def fixes_for(session: Session, result: Result, cause: Cause) -> tuple[Fix, ...]:
    """The safe ones first, and the exclusive ones last."""
    trouble = Trouble(session, result, cause)
    if not trouble.cells:
        return ()
    if cause.column == LINE and not cause.cells:
        quoting = repairs.quoting_fixes(trouble) if cause.rule == "too long" else ()
        return (*quoting, *outcomes.broken_line_fixes(trouble))
    offers = _FOR_UNREADABLE if outcomes.is_unreadable(cause) else _BY_RULE.get(cause.rule, ())
    fixes = (fix for offer in (*offers, outcomes.last_resorts) for fix in offer(trouble))
    return tuple(sorted(fixes, key=lambda fix: (fix.exclusive, not fix.safe)))


def with_fixes(session: Session, result: Result, cause: Cause, ticked: Sequence[Fix]) -> Document:
    """The result's document with these fixes, for `Session.change`. An exclusive one has the last word."""
    document = result.document
    for fix in sorted(ticked, key=lambda fix: fix.exclusive):
        document = fix.apply(document)
    return document
