"""What a reader of sheets provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.sources.faults import Fault
from rowsift.sources.inputs import Input

# Filled cells, in reading order. `line` is the row's number from 1, and `column` counts from 0.
# `currency` is the sign or code in a number's format, and null elsewhere.
CELLS = pl.Schema({"line": pl.Int64, "column": pl.Int64, "text": pl.String, "currency": pl.String})


class Run(NamedTuple):
    """The cells of some whole rows."""

    cells: pl.DataFrame
    fraction_read: float


class Merge(NamedTuple):
    """A cell that is merged with those below it."""

    line: int
    column: int
    last_line: int


class Sheet(ABC):
    def __init__(self, name: str, *, is_hidden: bool = False) -> None:
        self.name = name
        self.is_hidden = is_hidden

    @abstractmethod
    def runs(self) -> Iterator[Run]:
        """All the cells, from the top. It may be called any number of times."""

    @abstractmethod
    def merges(self) -> Sequence[Merge]:
        """The cells that are merged downwards. Finding them may take a pass over the sheet."""

    @abstractmethod
    def may_mix_currencies(self) -> bool:
        """Whether its number formats may name more than one currency."""

    def faults(self) -> Mapping[int, Fault]:
        """The rows that could not be read properly, by line."""
        return {}


class Book(Struct, frozen=True):
    """A file of one or more sheets."""

    origin: Input
    format: str
    sheets: Sequence[Sheet]
    """In the file's own order."""
    main_sheet: Sheet | None = None
    """The one to read unless told otherwise. By default it is the first with a table."""
    numbers: Literal["point", "typed", "unknown"] = "typed"
    encoding: str | None = None


def password_error(path: str) -> RowsiftError:
    return RowsiftError(f"{path} is protected by a password", "Open it in a spreadsheet and save a copy without one.")


def as_rows(cells: pl.DataFrame) -> Iterator[tuple[int, list[str]]]:
    """Each row's line, and its cells up to the last filled one."""
    for line, cells_of_row in groupby(cells["line", "column", "text"].iter_rows(), itemgetter(0)):
        row: list[str] = []
        for _, column, text in cells_of_row:
            row += [""] * (column - len(row))
            row.append(text)
        yield line, row


def in_reading_order(cells: pl.DataFrame) -> pl.DataFrame:
    """Sorts the cells if need be. Of two in one place, the later counts."""
    line_steps = cells["line"].diff()
    goes_back = (line_steps < 0) | ((line_steps == 0) & (cells["column"].diff() <= 0))
    if not goes_back.any():
        return cells
    places = cells.select(place=pl.col("line") * (pl.col("column").max() + 1) + pl.col("column"))
    order = places.with_row_index().sort("place", maintain_order=True)
    is_last_in_its_place = order["place"].ne_missing(order["place"].shift(-1))
    return cells[order["index"].filter(is_last_in_its_place)]
