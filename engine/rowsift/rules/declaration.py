"""What it takes to declare a column rule."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from rowsift.batches import Cells
from rowsift.series import only_where
from rowsift.settings import Setting
from rowsift.values.evidence import Options


@dataclass(frozen=True, eq=False)
class Subject:
    """The values that a check looks at."""

    tidied: Cells
    cells: Cells
    unknown: pl.Series | None
    """The rows of a derived column that have no value only because an input did not parse."""
    decider: pl.Series | None
    """The tidied text of the column named by `decided_by`."""
    options: Options

    @property
    def text(self) -> pl.Series:
        """Null where the cell is empty or did not parse."""
        text, values = self.tidied.text, self.cells.values
        return text if values is text or not values.has_nulls() else only_where(text, values.is_not_null())

    @property
    def empty(self) -> pl.Series:
        empty = self.tidied.values.is_null()
        return empty if self.unknown is None else empty & ~self.unknown

    def take(self, rows: pl.Series) -> "Subject":
        decider = None if self.decider is None else self.decider[rows]
        return Subject(self.tidied.take(rows), self.cells.take(rows), None, decider, self.options)


@dataclass(frozen=True)
class Rule(Setting):
    """A key of a column. It may change the text, check the value, or only inform another rule."""

    stage: str = ""
    types: tuple[str, ...] = ()
    """The column types that it applies to, if not all."""
    uses: tuple[str, ...] = ()
    """The column's other keys that bear on it."""
    change: Callable[[pl.Series, Any, Options], pl.Series] | None = None
    fails: Callable[[Subject, Any], pl.Series] | None = None
    """True in the rows that fail. Null passes."""
    problem: str = ""
    """What the failing values are, for the problem list; {} stands for the rule's value."""
    reason: str = ""
    """What follows a failing value in a sentence, where "is" and the problem will not do."""
    worded: Callable[[Any, str], tuple[str, str]] | None = None
    """The problem and the reason, where they depend on the rule's value or on its outcome."""
    likely: Callable[[Subject, Any], pl.Series] | None = None
    """The value that was probably meant, given a subject of failing rows."""

    @property
    def can_fail(self) -> bool:
        return bool(self.problem)
