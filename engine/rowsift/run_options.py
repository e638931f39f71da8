"""The options that run, query, open and the Python functions have in common."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

from rowsift.blocks import OnProgress, Source
from rowsift.errors import UsageError
from rowsift.jobs.replay import Job
from rowsift.pipeline.export import Export
from rowsift.pipeline.inputs import expected_columns, open_inputs
from rowsift.pipeline.plan import Overrides
from rowsift.profile import Profile, load_profile
from rowsift.profile.edits import Edits, load_edits
from rowsift.settings import FrozenMap, find_setting
from rowsift.sources import READ_OPTIONS, sources_from_file
from rowsift.structs import replace
from rowsift.wording import nearest, quoted

if TYPE_CHECKING:
    from rowsift.session import Session

# A path or a URL, a source that is open already, or a file object.
GivenSource = str | Source | IO[Any]


@dataclass(frozen=True)
class RunOptions:
    """How to read the sources, and what to do to their rows."""

    profile: Profile | str | Path | None = None
    as_text: bool = False
    edits: str | Path | None = None
    read: Mapping[str, Any] = field(default_factory=dict)
    """Read options, which are laid over the profile's own."""
    with_files: Mapping[str, str | Path] = field(default_factory=dict)
    """Files by name. Each replaces the file of the lookup of that name, and is a table for queries."""
    today: date | None = None
    """What current_date means."""
    corrections: str | Path | None = None
    """A rejects file that someone has corrected."""

    @property
    def suggests_profile(self) -> bool:
        return self.profile is None and not self.as_text

    @property
    def given_read_options(self) -> dict[str, Any]:
        """The read options that were given for this run, checked."""
        given = {key: value for key, value in self.read.items() if value is not None}
        return {key: find_setting(key, READ_OPTIONS).check(value) for key, value in given.items()}

    @property
    def overrides(self) -> Overrides:
        return Overrides(self.today, {name: os.fspath(path) for name, path in self.with_files.items()})

    @property
    def files_read(self) -> tuple[str, ...]:
        """The files that the options name, besides the profile. No output may replace them."""
        files = [os.path.expanduser(file) for file in (self.edits, self.corrections) if file is not None]  # noqa: PTH111
        return (*files, *self.overrides.tables.values())

    def starting_profile(self) -> Profile:
        """Return the profile with the given read options laid over its own. One to be suggested has no columns yet."""
        if self.profile is not None and self.as_text:
            raise UsageError("--as-text applies no rule, so it cannot go with a profile", "Give one or the other.")
        if self.profile is None:
            profile = Profile(trim=not self.as_text)
        elif isinstance(self.profile, Profile):
            profile = self.profile
        else:
            profile = load_profile(self.profile)
        return replace(profile, read=FrozenMap({**profile.read, **self.given_read_options}))

    def starting_edits(self, sources: Sequence[GivenSource] = ()) -> Edits:
        """Return the hand edits, with the corrections among them. To place those, the sources are read once."""
        if self.corrections is None:
            return self._saved_edits()
        if not sources or "-" in sources:
            raise UsageError("--corrections needs the file that was rejected", "Name it as the source.")
        return self.job(sources).edits

    def _saved_edits(self) -> Edits:
        return Edits() if self.edits is None else load_edits(self.edits)

    def job(
        self, sources: Sequence[GivenSource], export: Export | None = None, on_progress: OnProgress | None = None
    ) -> Job:
        """Open the sources for streaming."""
        profile = self.starting_profile()
        edits = self._saved_edits()
        if export and export.output:
            self._refuse_unused_files(profile)
        inputs = open_inputs(self._with_files_read(sources, profile), profile, on_progress, self.given_read_options)
        job = Job(inputs, profile, export or Export(), edits, self.suggests_profile, self.files_read, self.overrides)
        if self.corrections is None:
            return job
        from rowsift.jobs.correcting import with_corrections

        return with_corrections(job, os.fspath(self.corrections), on_progress)

    def jobs_to_compare(
        self, old: Sequence[GivenSource], new: Sequence[GivenSource], on_progress: OnProgress | None = None
    ) -> tuple[Job, Job]:
        """Open both sides of a comparison. The corrections are of the new one."""
        return replace(self, corrections=None).job(old, None, on_progress), self.job(new, None, on_progress)

    def session(self, sources: Sequence[GivenSource]) -> "Session":
        """Return a session that will hold the sources in memory. Nothing is read until it is loaded."""
        from rowsift.session import Document, Session

        profile = self.starting_profile()
        opened = self._with_files_read(sources, profile)
        document = Document(profile, self._saved_edits())
        if self.corrections is not None:
            job = self.job(opened)
            opened = list(job.inputs.sources)
            document = Document(job.profile, job.edits)
        return Session(
            opened,
            document,
            suggest=self.suggests_profile,
            overrides=self.overrides,
            typed_keys=self.given_read_options,
            also_read=self.files_read,
        )

    def _refuse_unused_files(self, profile: Profile) -> None:
        """A mistyped name would leave a lookup with its old file."""
        lookup_names = [lookup.name for lookup in profile.lookups]
        for name in self.with_files:
            if name not in lookup_names:
                likeliest = nearest(name, lookup_names)
                remedy = f"Did you mean {quoted(likeliest)}?" if likeliest else "Add it under [lookups]."
                raise UsageError(f"--with names {quoted(name)}, but the profile has no such lookup", remedy)

    def _with_files_read(self, given: Sequence[GivenSource], profile: Profile) -> list[str | Source]:
        """Return the sources with each file object opened now, because it can be read only once."""
        sources: list[str | Source] = []
        for source in given:
            if isinstance(source, str) or hasattr(source, "blocks"):
                sources.append(cast(str | Source, source))
            else:
                typed_keys = frozenset(self.given_read_options)
                sources += sources_from_file(source, profile.read, None, expected_columns(profile), typed_keys)
        return sources
