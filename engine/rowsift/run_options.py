"""The options that run, query, open and the Python functions have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rowsift.blocks import OnProgress, Source
from rowsift.pipeline.export import Export
from rowsift.pipeline.replay import Job
from rowsift.pipeline.request import make_job, starting_edits, starting_profile
from rowsift.profile import Profile

if TYPE_CHECKING:
    from rowsift.session import Session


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
        self, sources: Sequence[str | Source], export: Export | None = None, on_progress: OnProgress | None = None
    ) -> Job:
        """Open the sources for streaming."""
        return make_job(sources, self.profile, self.as_text, self.read, self.edits, export, on_progress)

    def session(self, sources: Sequence[str | Source]) -> "Session":
        """A session that will hold the sources in memory. Nothing is read until it is loaded."""
        from rowsift.session import Document, Session

        profile, suggest = starting_profile(self.profile, self.as_text, self.read)
        return Session(sources, Document(profile, starting_edits(self.edits)), suggest=suggest)
