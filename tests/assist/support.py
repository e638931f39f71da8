"""Opening a small table, and applying the fixes that it is offered."""

from typing import NamedTuple

from rowsift.assist.fixes import Fix, fixes_for, preview, with_fixes
from rowsift.pipeline.findings import Cause
from rowsift.session import Result
from tests.support import open_session, write_csv


class Offer(NamedTuple):
    result: Result
    cause: Cause
    fixes: tuple[Fix, ...]


def session_of(values, rules=""):
    """A session on a table whose column `v` has these values and rules, beside keys r0, r1 and so on in `k`."""
    rows = [(f"r{number}", value) for number, value in enumerate(values)]
    source = write_csv("in.csv", [("k", "v"), *rows])
    return open_session(source, rules=f"read.header_line = 1\ncolumns.v = {{ {rules} }}")


def offered(session, rule=None):
    """The fixes for the first problem, or for the first of this rule."""
    result = session.evaluate()
    cause = next(problem.cause for problem in result.problems if rule in (None, problem.cause.rule))
    return Offer(result, cause, fixes_for(session, result, cause))


def apply(session, label=None, rule=None):
    """Apply the fix with these words in its label, or else the ticked ones. Returns the effect that was previewed."""
    result, cause, fixes = offered(session, rule)
    ticked = [next(fix for fix in fixes if label in fix.label)] if label else [fix for fix in fixes if fix.safe]
    effect = preview(session, result, cause, ticked)
    session.change(with_fixes(session, result, cause, ticked), "Fixed")
    assert session.evaluate().counts == effect.after
    return effect


def clean(session, column=1):
    """The text of one column in the clean rows."""
    blocks = session.evaluate().blocks
    return [text for block in blocks for text in block.columns[column].cells.text.filter(block.clean)]
