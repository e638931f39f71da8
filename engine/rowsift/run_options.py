"""The options that run, query, open and the Python functions have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

from rowsift.blocks import OnProgress, Source
from rowsift.pipeline.export import Export
from rowsift.pipeline.replay import Job
from rowsift.pipeline.request import make_job, starting_edits, starting_profile
from rowsift.profile import Profile
from rowsift.sources import sources_from_file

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

    @property
    def suggests_profile(self) -> bool:
        return self.profile is None and not self.as_text

    def job(
        self, sources: Sequence[GivenSource], export: Export | None = None, on_progress: OnProgress | None = None
    ) -> Job:
        """Open the sources for streaming."""
        return make_job(
            self._with_files_read(sources), self.profile, self.as_text, self.read, self.edits, export, on_progress
        )

    def session(self, sources: Sequence[GivenSource]) -> "Session":
        """A session that will hold the sources in memory. Nothing is read until it is loaded."""
        from rowsift.session import Document, Session

        profile, suggest = starting_profile(self.profile, self.as_text, self.read)
        return Session(self._with_files_read(sources), Document(profile, starting_edits(self.edits)), suggest=suggest)

    def _with_files_read(self, given: Sequence[GivenSource]) -> list[str | Source]:
        """The sources with each file object opened now, because it can be read only once."""
        sources: list[str | Source] = []
        for source in given:
            if isinstance(source, str) or hasattr(source, "blocks"):
                sources.append(cast(str | Source, source))
                continue
            profile, _ = starting_profile(self.profile, self.as_text, self.read)
            expected_columns = tuple(column.spellings for column in profile.source_columns)
            typed_keys = frozenset(key for key, value in self.read.items() if value is not None)
            sources += sources_from_file(source, profile.read, None, expected_columns, typed_keys)
        return sources
