"""Writing into a profile what its file was like, so that a replay checks the next file and does not guess afresh."""

from collections import defaultdict
from collections.abc import Mapping

from rowsift.assist.suggest import with_conventions
from rowsift.pipeline.control_totals import Reconciliation
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.placing import needs_whole_sources
from rowsift.pipeline.plan import Plan
from rowsift.profile import Profile
from rowsift.profile.baseline import Baseline
from rowsift.settings import FrozenMap
from rowsift.sources import READ_OPTIONS
from rowsift.structs import replace
from rowsift.values.evidence import FormatEvidence


def with_what_was_learned(
    plan: Plan,
    inputs: Inputs,
    evidence: FormatEvidence,
    baseline: Baseline,
    reconciliations: list[Reconciliation],
    balances: Mapping[str, str],
) -> Profile:
    """Return the plan's profile with what was learned. Whatever it says already stays.

    `balances` names, for each column that proved to be a running total, the column that it is a running total of.
    """
    profile = with_conventions(plan.profile, evidence)
    read_options = _learned_read_options(inputs)
    if needs_whole_sources(profile.steps_in_force):
        # The lines of a table on its side are unlike each other, and can pass for several tables.
        read_options.pop("table_number", None)
    profile = replace(profile, read=FrozenMap({**read_options, **profile.read}))
    for name in _columns_that_match_their_totals(reconciliations, len(inputs.sources)):
        profile = _with_new_setting(profile, name, "matches_total", True)
    for name, amount_name in balances.items():
        profile = _with_new_setting(profile, name, "running_total_of", amount_name)
    return replace(profile, baseline=_with_new_columns(profile.baseline, baseline))


def _learned_read_options(inputs: Inputs) -> dict[str, object]:
    """Return the detected read options on which no two sources disagree."""
    values: defaultdict[str, set[object]] = defaultdict(set)
    for source in inputs.sources:
        for key, value in source.info.learned:
            values[key].add(value)
    return {key: READ_OPTIONS[key].check(found.pop()) for key, found in values.items() if len(found) == 1}


def _columns_that_match_their_totals(reconciliations: list[Reconciliation], source_count: int) -> list[str]:
    agreeing_sources: defaultdict[str, int] = defaultdict(int)
    for reconciliation in reconciliations:
        # Zero adds up by accident.
        if reconciliation.agrees and reconciliation.sum:
            agreeing_sources[reconciliation.column.name] += 1
    return [name for name, count in agreeing_sources.items() if count == source_count]


def _with_new_setting(profile: Profile, name: str, key: str, value: object) -> Profile:
    if key in profile.column(name).settings:
        return profile
    return profile.with_setting(name, key, value)


def _with_new_columns(saved: Baseline | None, measured: Baseline) -> Baseline:
    """A saved baseline stays until the user replaces it, and only gains the columns that are new."""
    if saved is None:
        return measured
    return replace(saved, columns=FrozenMap({**measured.columns, **saved.columns}))
