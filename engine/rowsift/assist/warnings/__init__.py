"""Suggesting warnings: rules that point out what looks wrong, and reject nothing.

A warning is suggested only if some cell of the sample fails it.
"""

from collections.abc import Sequence

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.suggest.types import Typed
from rowsift.assist.warnings.dependencies import Dependency, with_expected
from rowsift.assist.warnings.gaps import (
    columns_with_intended_blanks,
    habitual_placeholders,
    rare_placeholders,
    with_blanks,
    with_placeholders,
    with_repeats,
)
from rowsift.assist.warnings.observed import ObservedColumn
from rowsift.assist.warnings.outliers import with_bounds
from rowsift.assist.warnings.patterns import with_garbled_text, with_pattern, with_units
from rowsift.assist.warnings.variants import with_variants

# With fewer rows, nothing is usual enough for anything else to be odd.
_FEWEST_ROWS = 20
_MOST_COLUMNS = 150


def with_warnings(typed: Sequence[Typed]) -> list[Proposal]:
    """Each column's proposal, with the warnings that its sample calls for."""
    columns = [ObservedColumn(column) for column in typed[:_MOST_COLUMNS]]
    unobserved = [column.proposal for column in typed[_MOST_COLUMNS:]]
    if not typed or len(typed[0].text) < _FEWEST_ROWS:
        return [with_garbled_text(column.typed.proposal, column, set()) for column in columns] + unobserved

    dependencies = _find_dependencies(columns)
    key_column = next((column for column in columns if column.is_key_like), None)
    habits = habitual_placeholders(columns)
    intended_blanks = columns_with_intended_blanks(columns)

    proposals = []
    for column in columns:
        dependency = dependencies.get(column.name)
        proposal = with_blanks(column.typed.proposal, column, dependency, are_intended=column.name in intended_blanks)
        if column.filled >= _FEWEST_ROWS and column.type != "json":
            if column is key_column:
                proposal = with_repeats(proposal, column)
            proposal = _with_odd_values(proposal, column, dependency, habits)
        proposals.append(proposal)
    return proposals + unobserved


def _find_dependencies(columns: Sequence[ObservedColumn]) -> dict[str, Dependency]:
    repeating = [column for column in columns if column.has_groups]
    if len(repeating) < 2 or not any(column.can_decide for column in repeating):
        return {}
    # This brings in NumPy, which takes a while to import.
    from rowsift.assist.warnings.dependency_search import find_dependencies

    return find_dependencies(columns)


def _with_odd_values(
    proposal: Proposal, column: ObservedColumn, dependency: Dependency | None, habits: set[str]
) -> Proposal:
    """Add the warnings about values. A cell needs only one, so each step is told which values are flagged already."""
    about_units = with_units(proposal, column)
    if about_units != proposal:
        return about_units

    placeholders = rare_placeholders(column, habits)
    flagged: set[str] = set()
    confirmed = set(proposal.deliberate)
    if column.type == "text":
        proposal, flagged = with_variants(proposal, column, dependency, placeholders)
    if dependency:
        proposal = with_expected(proposal, dependency, flagged)
        flagged |= dependency.wrong_values
        confirmed |= dependency.confirmed_values
    if not proposal.column.get("allowed"):
        proposal = with_pattern(proposal, column, flagged, confirmed)
    proposal = with_bounds(proposal, column)
    return with_placeholders(proposal, column, placeholders)
