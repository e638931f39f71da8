"""What it takes to declare a column rule."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl
from msgspec import Struct

from rowsift.batches import Cells
from rowsift.series import only_where
from rowsift.settings import Setting
from rowsift.values.evidence import ColumnSettings


class Subject(Struct, frozen=True, eq=False):
    """The block of a column that a check looks at."""

    tidied: Cells
    """Its text before parsing."""
    cells: Cells
    """Its parsed values."""
    unknown: pl.Series | None
    """The rows of a derived column that have no value only because an input did not parse."""
    decider: Cells | None
    """The tidied text of the column named by `decided_by`."""
    options: ColumnSettings

    @property
    def text(self) -> pl.Series:
        """The tidied text, and null where the cell is empty or did not parse."""
        text = self.tidied.text
        values = self.cells.values
        if values is text or not values.has_nulls():
            return text
        return only_where(text, values.is_not_null())

    @property
    def empty(self) -> pl.Series:
        """True where the cell is empty, as opposed to unreadable."""
        is_empty = self.tidied.values.is_null()
        return is_empty if self.unknown is None else is_empty & ~self.unknown

    def take(self, rows: pl.Series) -> "Subject":
        """These rows alone."""
        decider = None if self.decider is None else self.decider.take(rows)
        return Subject(self.tidied.take(rows), self.cells.take(rows), None, decider, self.options)


@dataclass(frozen=True)
class Rule(Setting):
    """A key of a column. It may change the text, check the value, or only inform another rule.

    Each function is given the key's value in the profile as its second argument.
    """

    stage: str = ""
    """Where the docs and the rule editor list it: shape, tidy, nulls, map, parse, check or handling."""
    types: tuple[str, ...] = ()
    """The column types that it applies to, if not all."""
    uses: tuple[str, ...] = ()
    """The column's other keys that bear on it."""
    change: Callable[[pl.Series, Any, ColumnSettings], pl.Series] | None = None
    """Gives the new text. It must treat each cell alone, since it may be shown only the distinct ones."""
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
