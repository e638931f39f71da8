"""What a file's values say about how they are to be read.

A block is parsed in two steps. Scanning counts facts, such as "this date can only be day first".
The facts of the whole file then settle the conventions, with which the scan is finished.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import polars as pl

from rowsift.batches import Cells

# Each key is a tuple whose first item names the kind of fact.
Evidence = Counter[tuple[Any, ...]]


def facts(evidence: Evidence, kind: str) -> Iterator[tuple[Any, ...]]:
    """The facts of one kind, each as its details followed by its count."""
    return ((*fact[1:], count) for fact, count in evidence.items() if fact[0] == kind and count)


class Options(Protocol):
    """The settings of the column being read."""

    @property
    def type(self) -> str: ...

    def get(self, key: str, default: Any = None) -> Any: ...


@dataclass(frozen=True)
class Conventions:
    """How one block of one column is read. What cannot matter to the block is left at its default."""

    mark: str | None = None
    mark_is_sure: bool = False
    point_is_native: bool = False
    currency: str | None = None
    scale: int = 0
    day_first: bool | None = None
    year_may_lead: bool = False
    instants: str = "naive"
    """naive, zoned, or text when no one datetime type can hold every value."""


@dataclass(frozen=True)
class SavedConventions:
    """For a rejects file, what the whole table had settled. A value of None could not be settled."""

    by_column: Mapping[tuple[str, str], str | None] = field(default_factory=dict)
    """By a column's name in the profile, and key."""
    by_header: Mapping[tuple[str | None, str], str | None] = field(default_factory=dict)
    """By its header in the rejects file, and key."""
    stores_numbers: bool = False
    """A value such as 1.125 may have been stored as a number, whatever the decimal mark."""

    def doubts(self, case: "ParseContext", key: str) -> bool:
        return (case.name, key) in self.by_column or self.by_header.get((case.header, key), "") is None


@dataclass
class FileEvidence:
    numbers: str
    untyped: Callable[[], Evidence]
    """Facts from the top of every column, whatever its type. It costs time, so it is asked last."""
    typed: Evidence = field(default_factory=Counter)
    rulings: SavedConventions = field(default_factory=SavedConventions)
    columns: defaultdict[str, Evidence] = field(default_factory=lambda: defaultdict(Counter))


class FormatEvidence:
    """The evidence gathered so far, by source and by column."""

    def __init__(self, new_file: Callable[[int], FileEvidence]) -> None:
        self._new_file = new_file
        self.files: dict[int, FileEvidence] = {}
        self.columns: defaultdict[str, Evidence] = defaultdict(Counter)
        self.thousandths: dict[tuple[str | None, ...], tuple[int, bool]] = {}
        """For each way of reading a column: how many files were searched for them, and whether any had some."""

    def file(self, source: int) -> FileEvidence:
        if source not in self.files:
            self.files[source] = self._new_file(source)
        return self.files[source]

    def add(self, source: int, column: str, evidence: Evidence, *, derived: bool) -> None:
        file = self.file(source)
        for total in (file.columns[column], self.columns[column], *([] if derived else [file.typed])):
            total.update(evidence)


@dataclass(frozen=True)
class ParseContext:
    """A block of a column, whose conventions are to be settled."""

    name: str
    options: Options
    here: Evidence
    source: int
    compared: bool
    """A rule computes with the values."""
    one_dtype: bool
    """Every block must come out in the same Polars type."""
    header: str | None = None


@dataclass(frozen=True)
class Fault:
    """The values that one rule could not read."""

    mask: pl.Series
    problem: str
    reason: str


@dataclass(frozen=True, eq=False)
class Parsed:
    cells: Cells
    faults: Mapping[str, Fault] = field(default_factory=dict)
    """By rule. Any other text that gave no value is simply not of the type."""


class Scan(Protocol):
    @property
    def evidence(self) -> Evidence: ...

    def finish(self, conventions: Conventions) -> Parsed: ...
