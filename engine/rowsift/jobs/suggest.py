"""Suggesting a profile that is fit to be saved and replayed."""

from rowsift.assist.learning import with_what_was_learned
from rowsift.blocks import OnProgress
from rowsift.jobs.replay import Job, replay
from rowsift.names import distinct_names
from rowsift.profile import Profile
from rowsift.structs import replace


def suggest_profile(job: Job, on_progress: OnProgress | None = None, *, reshape: bool = False) -> Profile:
    """Return the suggested rules, with what the whole of the sources showed them to be like.

    With `reshape`, they start with the likeliest steps, if the table needs any.
    """
    if reshape:
        job = _with_likeliest_steps(job)
    replayed = replay(replace(job, suggest=True, measures=True), on_progress)
    last_pass = replayed.last_pass
    profile = with_what_was_learned(
        last_pass.plan,
        job.inputs,
        last_pass.evidence,
        replayed.checks.measure.baseline(),
        last_pass.reconciliations,
        replayed.checks.balances,
    )
    return _with_sheet_column(profile, job).shareable()


def _with_sheet_column(profile: Profile, job: Job) -> Profile:
    """Add the sheet's name as a column if several sheets are read, since it often says what the rows are about."""
    sheets = {source.info.sheet for source in job.inputs.sources}
    if "sheet" not in profile.read or len(sheets) < 2:
        return profile
    name = distinct_names([*(column.name for column in profile.columns), "Sheet"])[-1]
    return profile.with_setting(name, "derive", "_sheet")


def _with_likeliest_steps(job: Job) -> Job:
    from rowsift.assist.reshape import propose_reshapes

    proposals = propose_reshapes(next(job.inputs.sources[0].blocks()))
    if not proposals:
        return job
    return replace(job, profile=replace(job.profile, steps=tuple(proposals[0].steps)))
