"""Undo, as a pointer into a list of values."""

from collections.abc import Callable

from msgspec import Struct, field

from rowsift.pipeline.tally import Counts
from rowsift.profile import Profile
from rowsift.profile.edits import Edits


class Document(Struct, frozen=True):
    """All of the user's work."""

    profile: Profile = field(default_factory=Profile)
    edits: Edits = field(default_factory=Edits)


class HistoryStep(Struct):
    """The document after one thing that the user did."""

    document: Document
    label: str
    counts: Counts | None = None
    """Known once the document has been evaluated on the whole table."""


class History:
    """Every document since the file was opened, and which of them is the current one."""

    def __init__(self, first: Document) -> None:
        self.steps = [HistoryStep(first, "Opened")]
        self.position = 0

    @property
    def current(self) -> HistoryStep:
        return self.steps[self.position]

    def record(self, document: Document, label: str) -> bool:
        """Add a step in place of any that were undone. Return False, and add none, if it changes nothing."""
        if document == self.current.document:
            return False
        self.steps = [*self.steps[: self.position + 1], HistoryStep(document, label)]
        self.position += 1
        return True

    def undo(self) -> HistoryStep | None:
        """Go back one step, and return the step that was undone, if there was one."""
        if self.position == 0:
            return None
        undone = self.current
        self.position -= 1
        return undone

    def redo(self) -> HistoryStep | None:
        """Go forward one step, and return it, if there was one."""
        if self.position + 1 == len(self.steps):
            return None
        self.position += 1
        return self.current

    def rewrite(self, change: Callable[[Document], Document]) -> None:
        """Change every document, as if it had always been so."""
        for step in self.steps:
            step.document = change(step.document)
