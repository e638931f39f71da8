"""What a grid shows: rows of a result, or a listing such as the log or a query's answer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct
from rich.cells import cell_len

from rowsift.pipeline.findings import LINE, Cause
from rowsift.session import View
from rowsift.session.listing import Listing
from rowsift.session.page import Cell, PageRow, Places
from rowsift.session.result import ColumnInfo
from rowsift.session.view import Sort
from rowsift.structs import replace
from rowsift_widgets.text import Line, bar, fit, shortened

_BAR_WIDTH = 16
_SHORT_NAME = 12
_SHORTEST_NAME = 5


class Quality(NamedTuple):
    """How many of a column's cells are in each state."""

    sound: int
    warned: int
    failing: int
    empty: int


class Heading(Struct, frozen=True):
    title: str
    kind: str = ""
    is_numeric: bool = False
    quality: Quality | None = None
    is_excluded: bool = False


class PinnedCell(Struct, frozen=True):
    """A cell of a column that never scrolls away, such as "+1 qty: below 0"."""

    text: str
    column: str = ""
    """The name of the column that the text is about."""
    prefix: str = ""
    tone: str | None = None
    """By default, that of its column."""

    def __str__(self) -> str:
        if self.column:
            return f"{self.prefix}{self.column}: {self.text}"
        return f"{self.prefix}{self.text}"

    def fitted(self, width: int, *, right: bool = False) -> str:
        """The cell in exactly `width` cells. A long column name gives way before the text does."""
        is_name_short = cell_len(self.column) <= min(_SHORT_NAME, width - _SHORT_NAME - 2)
        if is_name_short:
            return fit(str(self), width, right=right)
        room_for_name = width - len(self.prefix) - cell_len(self.text) - len(": ")
        is_worth_showing = room_for_name >= min(cell_len(self.column), _SHORTEST_NAME)
        name = shortened(self.column, room_for_name) if is_worth_showing else ""
        return fit(str(replace(self, column=name)), width, right=right)


class SheetRow(Struct, frozen=True):
    id: int
    pinned: tuple[PinnedCell, ...]
    cells: tuple[Cell, ...]
    broken: str | None = None
    """The text of a line that did not parse, which is shown in place of cells."""
    banner: Line | None = None
    """A line that is shown across the row, in place of its cells."""


class Sheet(Protocol):
    """Anything that a grid can show."""

    @property
    def pinned_titles(self) -> tuple[str, ...]:
        """The titles of the columns that never scroll away."""

    @property
    def headings(self) -> Sequence[Heading]: ...

    def __len__(self) -> int: ...

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[SheetRow]:
        """The rows from `start` up to `stop`, with the cells of the columns at these positions."""


class ViewSheet:
    """Rows of a result, each with its line."""

    def __init__(
        self,
        view: View,
        *,
        as_read: bool = False,
        with_reasons: bool = False,
        with_types: bool = True,
        chosen_cause: Cause | None = None,
        sort: Sort | None = None,
    ) -> None:
        """A row that has several reasons shows `chosen_cause`, if that is among them."""
        self._view = view
        self._as_read = as_read
        self._with_reasons = with_reasons
        self._chosen_cause = chosen_cause
        self._sort = sort
        self._places = Places(view.result)
        self.pinned_titles = (self._places.unit, "why") if with_reasons else (self._places.unit,)
        columns = view.result.columns
        self.headings = [self._heading(column) if with_types else Heading(column.title) for column in columns]

    def _heading(self, column: ColumnInfo) -> Heading:
        title = column.title
        if self._sort and self._sort.column == column.name:
            title = ("▼" if self._sort.descending else "▲") + title
        sound = max(column.cells - column.warned - column.failing - column.empty, 0)
        return Heading(
            title,
            kind=column.type if column.kept else "excluded",
            is_numeric=column.is_numeric,
            quality=Quality(sound, column.warned, column.failing, column.empty),
            is_excluded=not column.kept,
        )

    def __len__(self) -> int:
        return len(self._view)

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[SheetRow]:
        rows = self._view.page(start, stop, columns, raw=self._as_read)
        return [SheetRow(row.id, self._pinned_cells(row), row.cells, row.broken) for row in rows]

    def _pinned_cells(self, row: PageRow) -> tuple[PinnedCell, ...]:
        line = PinnedCell(self._places.short(row))
        return (line, self._reason(row)) if self._with_reasons else (line,)

    def _reason(self, row: PageRow) -> PinnedCell:
        causes = [cause for cause in row.causes if cause.outcome in ("reject", "drop")]
        if not causes:
            return PinnedCell("by hand")
        cause = self._chosen_cause if self._chosen_cause in causes else causes[0]
        is_column_obvious = cause.column == LINE or cause == self._chosen_cause
        return PinnedCell(
            cause.problem,
            column="" if is_column_obvious else cause.column,
            prefix=f"+{len(causes) - 1} " if len(causes) > 1 else "",
        )


class _ListingColumn(Struct, frozen=True):
    position: int
    is_bar: bool


class ListingSheet:
    """Any table of values. With `bars`, each column of quantities is followed by one of bars."""

    pinned_titles = ()

    def __init__(self, listing: Listing, *, bars: bool = False) -> None:
        self._listing = listing
        self._columns: list[_ListingColumn] = []
        self.headings: list[Heading] = []
        for position, name in enumerate(listing.names):
            self._columns.append(_ListingColumn(position, is_bar=False))
            self.headings.append(Heading(name, is_numeric=listing.numeric[position]))
            if bars and len(listing) > 1 and listing.is_quantity(position):
                self._columns.append(_ListingColumn(position, is_bar=True))
                self.headings.append(Heading(""))

    def __len__(self) -> int:
        return len(self._listing)

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[SheetRow]:
        by_column = [self._cells(self._columns[column], start, stop) for column in columns]
        rows = range(start, min(stop, len(self)))
        return [SheetRow(row, (), tuple(cells[row - start] for cells in by_column)) for row in rows]

    def _cells(self, column: _ListingColumn, start: int, stop: int) -> list[Cell]:
        if column.is_bar:
            return [bar_cell(fraction) for fraction in self._listing.fractions(column.position, start, stop)]
        return [Cell(text) for text in self._listing.texts(column.position, start, stop)]


def bar_cell(fraction: float) -> Cell:
    mark = "bar" if fraction >= 0 else "negative bar"
    return Cell(bar(abs(fraction), _BAR_WIDTH).rstrip(), mark)
