"""Suggesting a profile that is fit to be saved and replayed."""

from dataclasses import replace

from rowsift.assist.learning import with_what_was_learned
from rowsift.blocks import OnProgress
from rowsift.jobs.replay import Job, replay
from rowsift.profile import Profile


def suggest_profile(job: Job, on_progress: OnProgress | None = None) -> Profile:
    """Return the suggested rules, with what the whole of the sources showed them to be like."""
    replayed = replay(replace(job, suggest=True, measures=True), on_progress)
    last_pass = replayed.last_pass
    return with_what_was_learned(
        last_pass.plan,
        job.inputs,
        last_pass.evidence,
        replayed.checks.measure.baseline(),
        last_pass.reconciliations,
        replayed.checks.balances,
    ).shareable()
