"""Comparing two exports, each cleaned by the same profile."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from rowsift.blocks import OnProgress
from rowsift.compare import Comparison, Extract, Side, compare
from rowsift.jobs.replay import Job, replay
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.profile import Profile
from rowsift.settings import FrozenMap
from rowsift.structs import replace


def diff_jobs(old: Job, new: Job, key: Sequence[str] = (), on_progress: OnProgress | None = None) -> Comparison:
    """Clean both jobs' sources, and compare them."""
    return compare(*cleaned_sides(old, new, on_progress), key)


def cleaned_sides(old: Job, new: Job, on_progress: OnProgress | None = None) -> tuple[Side, Side]:
    """Clean both jobs' sources at once, by the new one's profile. The output's columns are held in memory."""
    profile = _suggested_for_both(old, new, on_progress) if new.suggest else new.profile
    pool = ThreadPoolExecutor(1, "rowsift-old")
    try:
        old_side = pool.submit(cleaned_side, old, profile, None)
        new_side = cleaned_side(new, profile, on_progress)
        return old_side.result(), new_side
    finally:
        pool.shutdown(wait=False)


def _suggested_for_both(old: Job, new: Job, on_progress: OnProgress | None) -> Profile:
    both = replace(new, inputs=Inputs([*old.inputs.sources, *new.inputs.sources]))
    profile = replay(both, on_progress).summary.profile
    for column in profile.source_columns:
        # What is unique in both together is in only one of them, and so is no key.
        profile = profile.with_column(column.with_setting("may_be_absent", True).with_setting("unique", None))
    return profile


def cleaned_side(job: Job, profile: Profile, on_progress: OnProgress | None) -> Side:
    """Clean one job's sources by this profile."""
    # These guard a load. A comparison is how someone finds out why they fail.
    profile = replace(profile, baseline=None, limits=FrozenMap(), table_checks=())
    replayed = replay(replace(job, profile=profile, suggest=False, keep=_extract), on_progress)
    return Side(replayed.last_pass.plan, replayed.kept)


def _extract(plan: Plan, block: BlockResult) -> Extract:
    return Extract.of(block)
