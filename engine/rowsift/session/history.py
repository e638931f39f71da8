"""Undo, as a pointer into a list of values."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rowsift.pipeline.tally import Counts
from rowsift.profile import Profile
from rowsift.profile.edits import Edits


@dataclass(frozen=True)
class Document:
    """All of the user's work."""

    profile: Profile = field(default_factory=Profile)
    edits: Edits = field(default_factory=Edits)


@dataclass
class Step:
    document: Document
    label: str
    counts: Counts | None = None
    """Known once the document has been evaluated on the whole table."""


class History:
    def __init__(self, first: Document) -> None:
        self.steps = [Step(first, "Opened")]
        self.position = 0

    @property
    def current(self) -> Step:
        return self.steps[self.position]

    def record(self, document: Document, label: str) -> bool:
        """Add a step in place of any that were undone, unless it changes nothing."""
        if document == self.current.document:
            return False
        self.steps = [*self.steps[: self.position + 1], Step(document, label)]
        self.position += 1
        return True

    def undo(self) -> Step | None:
        """The step that was undone, if there was one."""
        if not self.position:
            return None
        self.position -= 1
        return self.steps[self.position + 1]

    def redo(self) -> Step | None:
        if self.position + 1 == len(self.steps):
            return None
        self.position += 1
        return self.current

    def rewrite(self, change: Callable[[Document], Document]) -> None:
        for step in self.steps:
            step.document = change(step.document)
