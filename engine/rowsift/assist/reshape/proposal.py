"""A proposed reshape, and how the evidence for one is declared and weighed."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from msgspec import Struct

from rowsift.layout.model import Evidence
from rowsift.settings import FrozenMap
from rowsift.steps import STEP_KINDS, Step

Candidate = TypeVar("Candidate")

# A step with this many points is proposed.
ENOUGH = 5
_REASONS_SHOWN = 2


class Reshape(Struct, frozen=True):
    """Steps that would make the table tidier."""

    steps: tuple[Step, ...]
    title: str
    """Such as "Turn every column but Account into rows"."""
    reason: str
    """Such as "The headers are dates or periods"."""
    score: int
    """The points of its evidence. More is likelier."""

    def followed_by(self, second: "Reshape") -> "Reshape":
        return Reshape(
            self.steps + second.steps,
            f"{self.title}, then {second.title[0].lower()}{second.title[1:]}",
            f"{self.reason}. {second.reason}",
            self.score + second.score,
        )


class Weighed(Struct, Generic[Candidate], frozen=True):
    candidate: Candidate
    points: int
    reasons: tuple[str, ...]
    """What speaks for it, the weightiest first."""

    def as_reshape(self, do: str, settings: Mapping[str, Any]) -> Reshape:
        reason = ", and ".join(self.reasons[:_REASONS_SHOWN])
        step = Step(do, FrozenMap(settings))
        return Reshape((step,), STEP_KINDS[do].describe(settings), reason[0].upper() + reason[1:], self.points)


class Scales(Generic[Candidate]):
    """The evidence about one kind of step. A candidate's points are the sum of the weights of the pieces that hold."""

    def __init__(self) -> None:
        self._pieces: list[Evidence[Candidate]] = []

    def evidence(
        self, weight: int, because: str
    ) -> Callable[[Callable[[Candidate], bool]], Callable[[Candidate], bool]]:
        """A decorator that declares a test as evidence for the step or, with a negative weight, against it."""

        def declare(holds: Callable[[Candidate], bool]) -> Callable[[Candidate], bool]:
            self._pieces.append(Evidence(weight, because, holds))
            self._pieces.sort(key=lambda piece: -piece.weight)
            return holds

        return declare

    def weigh(self, candidate: Candidate) -> Weighed[Candidate]:
        found = [piece for piece in self._pieces if piece.holds(candidate)]
        reasons = tuple(piece.because for piece in found if piece.weight > 0)
        return Weighed(candidate, sum(piece.weight for piece in found), reasons)

    def best(self, candidates: list[Candidate]) -> Weighed[Candidate] | None:
        """Return the first candidate with the most points, if those are enough."""
        likely = [weighed for weighed in map(self.weigh, candidates) if weighed.points >= ENOUGH]
        return max(likely, key=lambda weighed: weighed.points, default=None)
