"""The open sources: their session, the threads that work on it, and what has been saved."""

from collections.abc import Sequence
from contextlib import suppress
from threading import Lock

from msgspec import Struct, field

from rowsift.blocks import Progress
from rowsift.errors import CancelledError, RowsiftError
from rowsift.pipeline.plan import Overrides
from rowsift.profile import Profile, load_profile
from rowsift.profile.edits import Edits, load_edits
from rowsift.run_options import RunOptions
from rowsift.session import Document, Session
from rowsift.session.autosave import Autosave
from rowsift.session.pivot import Pivot
from rowsift.structs import replace
from rowsift_tui.state.worker import Worker

_CLOSING_SECONDS = 3


class Start(Struct, frozen=True):
    """What a workbench starts from."""

    document: Document = field(default_factory=Document)
    suggest: bool = True
    profile_on_disk: Profile | None = None
    edits_path: str | None = None
    has_earlier_work: bool = False
    """Whether the profile was changed by hand on an earlier file."""
    overrides: Overrides = field(default_factory=Overrides)
    typed_keys: tuple[str, ...] = ()
    """The read options that the command line gave."""
    also_read: tuple[str, ...] = ()
    """The files that the command line named besides the sources."""
    has_corrections: bool = False
    """Whether the edits include a file's corrections, and so are not saved yet."""

    @classmethod
    def from_options(cls, options: RunOptions, sources: Sequence[str] = ()) -> "Start":
        given = replace(options, read={}).starting_profile()
        with_read_options = RunOptions(given, read=options.read).starting_profile()
        return cls(
            Document(with_read_options, options.starting_edits(sources)),
            suggest=options.suggests_profile,
            overrides=options.overrides,
            typed_keys=tuple(options.given_read_options),
            also_read=options.files_read,
            has_corrections=options.corrections is not None,
            profile_on_disk=given if given.path else None,
            edits_path=str(options.edits) if options.edits else None,
        )


class Workbench:
    def __init__(self, sources: Sequence[str], start: Start) -> None:
        self.sources = tuple(sources)
        self.start = start
        self.session = Session(
            sources,
            start.document,
            suggest=start.suggest,
            overrides=start.overrides,
            typed_keys=start.typed_keys,
            also_read=start.also_read,
        )
        self.worker = Worker()
        """The only thread that may call the session."""
        self.reader = Worker()
        """The thread that reads results and writes the autosave, so that neither delays a change."""
        self.autosave = Autosave(sources)
        self.profile_on_disk = start.profile_on_disk
        self.edits_on_disk = Edits() if start.has_corrections else start.document.edits
        self.edits_path = start.edits_path
        self.progress = Progress("Opening", 0, None)
        self.offers_made: set[str] = set()
        self.last_typed: dict[str, dict[str, str]] = {}
        """By dialog, what its fields held when it was last used."""
        self.last_pivot: Pivot | None = None
        self._autosaved: Document | None = None
        self._is_discarded = False
        self._is_closed = False
        self._closing = Lock()
        # The source starts to open at once, while the screen is still being built.
        self.first_load_step = self.worker.submit(self._load_first_rows) if sources else None

    @property
    def document(self) -> Document:
        return self.session.document

    @property
    def profile(self) -> Profile:
        return self.document.profile

    @property
    def source_files(self) -> list[str]:
        """The files that saving may never replace."""
        if self.session.needs_opening:
            return list(self.sources)
        return [*self.sources, *self.session.table.inputs.files]

    @property
    def files_also_read(self) -> list[str]:
        """The files besides the sources and the profile that no export may replace."""
        edits = [self.edits_path] if self.edits_path else []
        return [*self.session.also_read, *edits]

    @property
    def is_profile_on_disk(self) -> bool:
        on_disk = self.profile_on_disk
        return on_disk is not None and self.profile == on_disk and self.profile.path == on_disk.path

    @property
    def is_untouched(self) -> bool:
        """Whether the profile is still as it was suggested or given."""
        first_profile = self.session.history.steps[0].document.profile
        return self.profile == first_profile and not self.start.has_earlier_work

    @property
    def has_suggested_profile(self) -> bool:
        return self.start.suggest and self.is_untouched

    @property
    def has_unsaved_profile(self) -> bool:
        return not (self.is_profile_on_disk or self.is_untouched)

    @property
    def has_unsaved_edits(self) -> bool:
        return bool(self.document.edits) and self.document.edits != self.edits_on_disk

    def has_profile_file_changed(self) -> bool:
        """Whether another program has written to the profile since it was loaded or saved. This reads the file."""
        known = self.profile_on_disk
        if known is None or known.path is None:
            return False
        try:
            found = load_profile(known.path)
        except RowsiftError:
            return True
        return found.toml != known.toml if known.toml else found != known

    def has_edits_file_changed(self) -> bool:
        """The same for the hand edits."""
        if self.edits_path is None:
            return False
        try:
            return load_edits(str(self.edits_path)) != self.edits_on_disk
        except RowsiftError:
            return True

    def load_step(self) -> bool:
        """Load some more rows, and return whether there are still more."""
        if self.session.loading:
            self.session.load_step(self._note_progress)
        more = self.session.loading
        self.progress = Progress("Counting", 0, None) if more is None else more
        return more is not None

    def _load_first_rows(self) -> bool:
        """Evaluate them too, so that the screen's first painting can have them. Any mistake shows again then."""
        has_more = self.load_step()
        with suppress(RowsiftError):
            self.session.evaluate()
        return has_more

    def _note_progress(self, progress: Progress) -> None:
        self.stop_if_closed()
        self.progress = progress

    def stop_if_closed(self) -> None:
        """For long jobs to call now and then."""
        if self._is_closed:
            raise CancelledError

    def update_autosave(self) -> None:
        """Write the unsaved work to the autosave, or delete that if there is none. Call it on the reader."""
        document = self.document
        has_unsaved_work = self.has_unsaved_profile or self.has_unsaved_edits
        if self._is_discarded or not has_unsaved_work:
            self.autosave.discard()
            self._autosaved = None
        elif document is not self._autosaved:
            self.autosave.write(document)
            self._autosaved = document

    def discard_work(self) -> None:
        self._is_discarded = True

    def close(self, wait_seconds: float = _CLOSING_SECONDS) -> None:
        """Stop working. Unsaved work stays in the autosave, unless it was discarded."""
        # When the terminal goes, two threads may get here, and neither may leave before the work is saved.
        with self._closing:
            if self._is_closed:
                return
            self._is_closed = True
            self.reader.submit(self._finish_autosave)
            self.reader.close(wait_seconds)
        self.worker.close(wait_seconds)

    def _finish_autosave(self) -> None:
        with suppress(RowsiftError):
            self.update_autosave()
        self.autosave.release()
