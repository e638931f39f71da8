"""From what a user names to what a job needs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rowsift.blocks import OnProgress, Source
from rowsift.errors import UsageError
from rowsift.pipeline.export import Export
from rowsift.pipeline.inputs import open_inputs
from rowsift.pipeline.replay import Job
from rowsift.profile import Profile, load_profile
from rowsift.profile.edits import Edits, load_edits
from rowsift.settings import FrozenMap, find_setting
from rowsift.sources import READ_OPTIONS


def starting_profile(
    profile: Profile | str | Path | None, as_text: bool, read: Mapping[str, Any] | None
) -> tuple[Profile, bool]:
    """The profile with `read` laid over its own read options, and whether its columns are to be suggested."""
    if profile is not None and as_text:
        raise UsageError("--as-text applies no rule, so it cannot go with a profile", "Give one or the other.")
    if profile is None:
        base = Profile(trim=not as_text)
    else:
        base = profile if isinstance(profile, Profile) else load_profile(profile)
    given = {
        key: find_setting(key, READ_OPTIONS).check(value) for key, value in (read or {}).items() if value is not None
    }
    return replace(base, read=FrozenMap({**base.read, **given})), profile is None and not as_text


def starting_edits(path: str | Path | None) -> Edits:
    return Edits() if path is None else load_edits(path)


def make_job(
    sources: Sequence[str | Source],
    profile: Profile | str | Path | None,
    as_text: bool,
    read: Mapping[str, Any] | None,
    edits: str | Path | None = None,
    export: Export | None = None,
    on_progress: OnProgress | None = None,
) -> Job:
    base, suggest = starting_profile(profile, as_text, read)
    by_hand, also_read = starting_edits(edits), () if edits is None else (str(edits),)
    return Job(open_inputs(sources, base.read, on_progress), base, export or Export(), by_hand, suggest, also_read)
