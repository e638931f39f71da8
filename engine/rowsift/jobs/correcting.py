"""Adding a returned rejects file's corrections to a job."""

from functools import partial

from rowsift.blocks import OnProgress
from rowsift.corrections import apply_corrections, candidates_in, read_returned
from rowsift.jobs.replay import Job, replay
from rowsift.pipeline.export import Export
from rowsift.structs import replace


def with_corrections(job: Job, path: str, on_progress: OnProgress | None = None) -> Job:
    """Return the job with the corrections among its edits. Finding their rows takes a run that writes nothing."""
    returned = read_returned(path)
    trial = replace(job, export=Export(), keep=partial(candidates_in, returned=returned))
    candidates = [candidate for found in replay(trial, on_progress).kept for candidate in found]
    corrected = apply_corrections(returned, candidates, job.inputs, job.edits)
    profile = replace(job.profile, warnings=(*job.profile.warnings, corrected.note))
    return replace(job, profile=profile, edits=corrected.edits)
