"""The open sources: their session, the threads that work on it, and what has been saved."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rowsift.blocks import Progress
from rowsift.errors import CancelledError, RowsiftError
from rowsift.pipeline.request import starting_edits, starting_profile
from rowsift.profile import Profile, load_profile
from rowsift.profile.edits import Edits
from rowsift.session import Document, Session
from rowsift.session.autosave import Autosave
from rowsift_tui.state.worker import Worker

_CLOSING_SECONDS = 3


@dataclass(frozen=True)
class Start:
    """What a workbench starts from."""

    document: Document = field(default_factory=Document)
    suggest: bool = True
    profile_on_disk: Profile | None = None
    edits_path: str | None = None
    is_work: bool = False
    """The profile was made by hand on an earlier file."""

    @classmethod
    def of(
        cls,
        profile: str | None = None,
        as_text: bool = False,
        edits: str | None = None,
        read: Mapping[str, Any] | None = None,
    ) -> "Start":
        given, suggest = starting_profile(profile, as_text, None)
        with_options = starting_profile(given, False, read)[0]
        return cls(Document(with_options, starting_edits(edits)), suggest, given if given.path else None, edits)


class Workbench:
    def __init__(self, sources: Sequence[str], start: Start) -> None:
        self.sources, self.start = tuple(sources), start
        self.session = Session(sources, start.document, suggest=start.suggest)
        self.worker = Worker()
        """The only thread that may call the session."""
        self.reader = Worker()
        """For reading results and writing the autosave, so that neither delays a change."""
        self.autosave = Autosave(sources)
        self.profile_on_disk = start.profile_on_disk
        self.edits_on_disk: Edits = start.document.edits
        self.edits_path = start.edits_path
        self.progress = Progress("Opening", 0, None)
        self.asked: set[str] = set()
        """What has been offered or asked, and must not be again."""
        self.last_typed: dict[str, dict[str, str]] = {}
        """What each dialog held when it was last used."""
        self._autosaved: Document | None = None
        self._is_closed = self._is_discarded = False
        self.first_step = self.worker.submit(self.load_step) if sources else None

    @property
    def document(self) -> Document:
        return self.session.document

    @property
    def profile(self) -> Profile:
        return self.document.profile

    @property
    def files(self) -> list[str]:
        """Those that saving may not replace."""
        return [*self.sources, *(() if self.session.needs_opening else self.session.table.inputs.files)]

    @property
    def is_profile_on_disk(self) -> bool:
        on_disk = self.profile_on_disk
        return on_disk is not None and self.profile == on_disk and self.profile.path == on_disk.path

    @property
    def is_untouched(self) -> bool:
        return not self.start.is_work and self.profile == self.session.history.steps[0].document.profile

    @property
    def has_unsaved_profile(self) -> bool:
        return not (self.is_profile_on_disk or self.is_untouched)

    @property
    def has_unsaved_edits(self) -> bool:
        return bool(self.document.edits) and self.document.edits != self.edits_on_disk

    def has_profile_file_changed(self) -> bool:
        """Whether another program has written to it since it was loaded or saved. This reads it."""
        if not (known := self.profile_on_disk) or not known.path:
            return False
        with suppress(RowsiftError):
            found = load_profile(known.path)
            return found.toml != known.toml if known.toml else found != known
        return True

    def has_edits_file_changed(self) -> bool:
        with suppress(RowsiftError):
            return bool(self.edits_path) and starting_edits(self.edits_path) != self.edits_on_disk
        return True

    def load_step(self) -> bool:
        """Whether there is more to load."""
        if self.session.loading:
            self.session.load_step(self._note_progress)
        self.progress = self.session.loading or Progress("Counting", 0, None)
        return self.session.loading is not None

    def _note_progress(self, progress: Progress) -> None:
        self.check_open()
        self.progress = progress

    def check_open(self) -> None:
        if self._is_closed:
            raise CancelledError

    def keep_work(self) -> None:
        """Bring the autosave up to date. Call it on the reader."""
        if self._is_discarded or not (self.has_unsaved_profile or self.has_unsaved_edits):
            self.autosave.discard()
            self._autosaved = None
        elif (document := self.document) is not self._autosaved:
            self.autosave.write(document)
            self._autosaved = document

    def discard_work(self) -> None:
        self._is_discarded = True

    def close(self, wait_seconds: float = _CLOSING_SECONDS) -> None:
        """Unsaved work stays in the autosave, unless it was discarded."""
        if self._is_closed:
            return
        self._is_closed = True

        def keep_work() -> None:
            with suppress(RowsiftError):
                self.keep_work()
            self.autosave.release()

        self.reader.submit(keep_work)
        self.reader.close(wait_seconds)
        self.worker.close(wait_seconds)
