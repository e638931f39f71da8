"""The roles that a row can play, and how evidence for them is declared and weighed."""

from collections import defaultdict
from collections.abc import Callable
from enum import Enum
from typing import Generic, TypeVar

from msgspec import Struct

Features = TypeVar("Features")


class Role(Enum):
    """What a row is. The values are shown to the user."""

    TITLE = "title"
    """Above the header: a title, a comment or metadata."""
    GROUPS = "column groups"
    """Directly above the header, with a name for each group of columns."""
    HEADER = "header"
    UNITS = "units"
    """Directly below the header, with units, subheadings or longer names."""
    ATTRIBUTE = "attribute"
    """One of several rows between the header and a time series that describe its columns."""
    RECORD = "record"
    SECTION = "section heading"
    CONTINUATION = "continuation"
    """The rest of a cell of the record above."""
    TOTAL = "total"
    NOTE = "note"
    OTHER_TABLE = "another table"
    DOUBTFUL = "doubtful line"
    COMMENT = "comment"
    REPEAT = "repeated header or title"
    BLANK = "blank"


class Evidence(Struct, Generic[Features], frozen=True):
    """One observation about a row. A negative weight speaks against the role."""

    weight: int
    because: str
    holds: Callable[[Features], bool]


class Score(Struct, frozen=True):
    points: int
    reasons: tuple[str, ...]
    """What speaks for the role, the weightiest first."""


class Verdict(Struct, frozen=True):
    """The role that a row was given, and why."""

    role: Role
    reasons: tuple[str, ...] = ()
    runner_up: Role | None = None
    margin: float = float("inf")
    """By how many points the role beat the runner-up."""


class Model(Generic[Features]):
    """A collection of evidence. A row's score for a role is the sum of the weights of the pieces that hold."""

    def __init__(self) -> None:
        self.pieces: dict[Role, list[Evidence[Features]]] = defaultdict(list)

    def evidence(
        self, *roles: Role, weight: int, because: str
    ) -> Callable[[Callable[[Features], bool]], Callable[[Features], bool]]:
        """A decorator that declares a test of a row's features as evidence for or against these roles."""

        def declare(holds: Callable[[Features], bool]) -> Callable[[Features], bool]:
            for role in roles:
                self.pieces[role].append(Evidence(weight, because, holds))
                self.pieces[role].sort(key=lambda piece: -piece.weight)
            return holds

        return declare

    def score(self, role: Role, features: Features) -> Score:
        found = [piece for piece in self.pieces[role] if piece.holds(features)]
        reasons = tuple(piece.because for piece in found if piece.weight > 0)
        return Score(sum(piece.weight for piece in found), reasons)
