"""Remembering each step's result, so that a change recomputes only what follows from it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import is_
from typing import Any, Generic, TypeVar

from rowsift.threads import side_by_side

T = TypeVar("T")

# The present result and the one before, so that undo and Esc are instant.
_DEPTH = 2


class Memo:
    """One block's results. A step is the same if its inputs are the same objects and its settings are equal."""

    def __init__(self, parent: "Memo | None" = None, *, keeps: bool = True) -> None:
        """Results in `parent` are used but never displaced.

        One that is used once should not keep its results: they refer back to it, and so would be freed late.
        """
        self._parent, self._keeps = parent, keeps
        self._slots: dict[Hashable, list[tuple[tuple[object, ...], object, Any]]] = {}

    def recall(self, slot: Hashable, inputs: tuple[object, ...], settings: object) -> Any:
        entries = self._slots.get(slot, [])
        for entry in entries:
            if len(entry[0]) == len(inputs) and all(map(is_, entry[0], inputs)) and entry[1] == settings:
                if entry is not entries[0]:
                    self._slots[slot] = [entry, *(other for other in entries if other is not entry)]
                return entry[2]
        return self._parent and self._parent.recall(slot, inputs, settings)

    def get(self, slot: Hashable, inputs: tuple[object, ...], settings: object, compute: Callable[[], T]) -> T:
        known: T | None = self.recall(slot, inputs, settings)
        if known is not None:
            return known
        value = compute()
        if self._keeps:
            self._slots[slot] = [(inputs, settings, value), *self._slots.get(slot, ())][:_DEPTH]
        return value


@dataclass(slots=True)
class Step(Generic[T]):
    memo: Memo
    slot: Hashable
    inputs: tuple[object, ...]
    settings: object
    compute: Callable[[], T]

    def run(self) -> T:
        return self.memo.get(self.slot, self.inputs, self.settings, self.compute)


def run_steps(steps: Sequence[Step[T]]) -> list[T]:
    """The results, those that are not remembered being computed side by side."""
    results = [step.memo.recall(step.slot, step.inputs, step.settings) for step in steps]
    unknown = [position for position, result in enumerate(results) if result is None]
    computed = side_by_side(Step.run, [steps[position] for position in unknown])
    for position, result in zip(unknown, computed, strict=True):
        results[position] = result
    return results
