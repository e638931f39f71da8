"""What looks wrong, as rules that only warn. A rule is proposed only if some cell fails it."""

from collections.abc import Sequence

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.suggest.types import Typed
from rowsift.assist.warnings.dependencies import Dependency
from rowsift.assist.warnings.gaps import (
    designed_gaps,
    habitual_placeholders,
    rare_placeholders,
    with_blanks,
    with_placeholders,
    with_repeats,
)
from rowsift.assist.warnings.observed import Observed
from rowsift.assist.warnings.outliers import with_bounds
from rowsift.assist.warnings.shapes import with_shape, with_units
from rowsift.assist.warnings.variants import with_variants

# With fewer rows, nothing is usual enough for anything else to be odd.
_FEWEST_ROWS = 20
_MOST_COLUMNS = 150


def with_warnings(typed: Sequence[Typed]) -> list[Proposal]:
    if not typed or len(typed[0].text) < _FEWEST_ROWS:
        return [one.proposal for one in typed]
    columns = [Observed(one) for one in typed[:_MOST_COLUMNS]]
    dependencies = _dependencies(columns)
    key = next((column for column in columns if column.is_key_like), None)
    habits, by_design = habitual_placeholders(columns), designed_gaps(columns)
    warned = [_warned(column, dependencies.get(column.name), habits, by_design, column is key) for column in columns]
    return [*warned, *(one.proposal for one in typed[_MOST_COLUMNS:])]


def _dependencies(columns: Sequence[Observed]) -> dict[str, Dependency]:
    repeating = [column for column in columns if column.repeats]
    if len(repeating) < 2 or not any(column.can_decide for column in repeating):
        return {}
    # This brings in NumPy, which takes a while to import.
    from rowsift.assist.warnings.discovery import find_dependencies

    return find_dependencies(columns)


def _warned(
    column: Observed, dependency: Dependency | None, habits: set[str], by_design: set[str], is_key: bool
) -> Proposal:
    proposal = with_blanks(column.typed.proposal, column, dependency, is_by_design=column.name in by_design)
    if column.filled < _FEWEST_ROWS or proposal.column.type == "json":
        return proposal
    if is_key:
        proposal = with_repeats(proposal, column)
    if (with_pattern := with_units(proposal, column)) != proposal:
        return with_pattern
    # A cell needs one warning. Each step passes on the values that it has spoken for.
    placeholders, flagged = rare_placeholders(column, habits), set[str]()
    if proposal.column.type == "text":
        proposal, flagged = with_variants(proposal, column, dependency, placeholders)
    if dependency:
        proposal = dependency.added_to(proposal, flagged)
        flagged |= dependency.wrong_values
    if not proposal.column.get("allowed"):
        vouched = {*proposal.deliberate, *(dependency.vouched if dependency else ())}
        proposal = with_shape(proposal, column, flagged, vouched)
    return with_placeholders(with_bounds(proposal, column), column, placeholders)
