"""Remembering each result, so that a change recomputes only what follows from it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import is_
from typing import Any, Generic, TypeVar

import polars as pl
from msgspec import Struct

from rowsift.threads import side_by_side

T = TypeVar("T")

# The present result and the one before, so that undo and Esc are instant.
_RESULTS_KEPT = 2


class _Entry(Struct, frozen=True, eq=False):
    inputs: tuple[object, ...]
    settings: object
    result: Any

    def is_for(self, inputs: tuple[object, ...], settings: object) -> bool:
        has_same_inputs = len(self.inputs) == len(inputs) and all(map(is_, self.inputs, inputs))
        return has_same_inputs and self.settings == settings


class Memo:
    """One block's results, each in a named slot.

    A result is used again if its inputs are the very same objects and its settings are equal. Inputs are whole
    columns, which would take as long to compare as to compute.
    """

    def __init__(self, parent: "Memo | None" = None, *, keeps: bool = True) -> None:
        """Results in `parent` are used but never displaced.

        A memo that is used once should not keep its results: they refer back to it, and so would be freed late.
        """
        self._parent = parent
        self._keeps = keeps
        self._slots: dict[Hashable, list[_Entry]] = {}

    def recall(self, slot: Hashable, inputs: tuple[object, ...], settings: object) -> Any:
        """Return the remembered result, or None."""
        entries = self._slots.get(slot, [])
        for entry in entries:
            if entry.is_for(inputs, settings):
                if entry is not entries[0]:
                    self._slots[slot] = [entry, *(other for other in entries if other is not entry)]
                return entry.result
        if self._parent is None:
            return None
        return self._parent.recall(slot, inputs, settings)

    def latest(self, slot: Hashable) -> Any:
        """Return the result that a slot gave last, whatever it was for, or None."""
        if slot in self._slots:
            return self._slots[slot][0].result
        return self._parent.latest(slot) if self._parent else None

    def get(self, slot: Hashable, inputs: tuple[object, ...], settings: object, compute: Callable[[], T]) -> T:
        """Return the remembered result, or else compute it."""
        remembered: T | None = self.recall(slot, inputs, settings)
        if remembered is not None:
            return remembered
        result = compute()
        if self._keeps:
            entries = [_Entry(inputs, settings, result), *self._slots.get(slot, ())]
            self._slots[slot] = entries[:_RESULTS_KEPT]
        return result


@dataclass(frozen=True, eq=False)
class SameFrame:
    """Lets a small frame be a memo's setting, by comparing its contents."""

    frame: pl.DataFrame

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SameFrame) and self.frame.equals(other.frame)


class Task(Struct, Generic[T]):
    """A call of `Memo.get` that has not been made yet."""

    memo: Memo
    slot: Hashable
    inputs: tuple[object, ...]
    settings: object
    compute: Callable[[], T]

    def run(self) -> T:
        return self.memo.get(self.slot, self.inputs, self.settings, self.compute)


def run_tasks(tasks: Sequence[Task[T]], *, are_light: bool) -> list[T]:
    """Return the tasks' results. Those that are not remembered are computed side by side.

    Tasks that `are_light` are nearly all Python, and threads would only take turns at them.
    """
    if are_light:
        return [task.run() for task in tasks]
    results = [task.memo.recall(task.slot, task.inputs, task.settings) for task in tasks]
    unknown = [position for position, result in enumerate(results) if result is None]
    computed = side_by_side(Task.run, [tasks[position] for position in unknown])
    for position, result in zip(unknown, computed, strict=True):
        results[position] = result
    return results
