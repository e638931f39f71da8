"""A file has one way to say that a number is missing, even where this week's column has no gap."""

from collections.abc import Sequence

from rowsift.assist.suggest.hints import LABELS, hints
from rowsift.assist.suggest.proposal import Proposal
from rowsift.values import NUMBER_TYPES


def null_marks(proposals: Sequence[Proposal]) -> set[str]:
    return {mark for one in proposals if one.column.type in NUMBER_TYPES for mark in one.column.get("nulls", ())}


def with_null_marks(proposal: Proposal, marks: set[str]) -> Proposal:
    """A mark in place of an identifier is still a fault."""
    column = proposal.column
    if not marks or column.type not in NUMBER_TYPES or hints(column.name) & LABELS:
        return proposal
    # on_fail reads best after the rules that it names.
    return proposal.setting(nulls=sorted(marks), on_fail=None).setting(on_fail=column.get("on_fail"))
