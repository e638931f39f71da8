"""What a grid shows: rows of a result, or a listing such as the log or a query's answer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rich.cells import cell_len

from rowsift.pipeline.findings import LINE, Cause
from rowsift.session import View
from rowsift.session.listing import Listing
from rowsift.session.page import Cell, Places, Row
from rowsift.session.result import ColumnInfo
from rowsift_widgets.text import bar, fit, shortened

_BAR_WIDTH = 16
_SHORT_NAME, _SHORTEST_NAME = 12, 5


class Heading(NamedTuple):
    title: str
    kind: str = ""
    is_numeric: bool = False
    quality: tuple[int, int, int, int] | None = None
    """How many cells are sound, warned about, failing and empty."""
    is_excluded: bool = False


class Pinned(NamedTuple):
    text: str
    name: str = ""
    """The column that the text is about. Unless it is short, it gives way first when there is too little room."""
    lead: str = ""

    def __str__(self) -> str:
        return f"{self.lead}{self.name}{': ' if self.name else ''}{self.text}"

    def fitted(self, width: int, *, right: bool = False) -> str:
        room = width - len(self.lead) - cell_len(self.text) - 2
        if cell_len(self.name) <= min(_SHORT_NAME, width - _SHORT_NAME - 2):
            return fit(str(self), width, right=right)
        has_room = self.name and room >= min(cell_len(self.name), _SHORTEST_NAME)
        return fit(str(self._replace(name=shortened(self.name, room) if has_room else "")), width, right=right)


class Record(NamedTuple):
    id: int
    pinned: tuple[Pinned, ...]
    cells: tuple[Cell, ...]
    broken: str | None = None
    """Shown across the row in place of cells."""


class Sheet(Protocol):
    @property
    def pinned(self) -> tuple[str, ...]:
        """The titles of the columns that never scroll away."""

    @property
    def headings(self) -> Sequence[Heading]: ...

    def __len__(self) -> int: ...

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[Record]: ...


class RowSheet:
    def __init__(
        self,
        view: View,
        *,
        raw: bool = False,
        why: bool = False,
        plain: bool = False,
        first_cause: Cause | None = None,
        sort: tuple[str, bool] | None = None,
    ) -> None:
        """`sort` is the sorted column's name, and whether it descends. `plain` headings have no type or quality."""
        self.view, self._raw, self._why, self._first_cause, self._sort = view, raw, why, first_cause, sort
        self._places = Places(view.result)
        self.pinned = (self._places.unit, "why") if why else (self._places.unit,)
        self.headings = [Heading(column.title) if plain else self._heading(column) for column in view.result.columns]

    def _heading(self, column: ColumnInfo) -> Heading:
        sound = max(column.cells - column.warned - column.failing - column.empty, 0)
        arrow = "▲▼"[self._sort[1]] if self._sort and self._sort[0] == column.name else ""
        kind = column.type if column.kept else "excluded"
        quality = (sound, column.warned, column.failing, column.empty)
        return Heading(arrow + column.title, kind, column.is_numeric, quality, not column.kept)

    def __len__(self) -> int:
        return len(self.view)

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[Record]:
        rows = self.view.page(start, stop, columns, raw=self._raw)
        return [Record(row.id, self._pinned(row), row.cells, row.broken) for row in rows]

    def _pinned(self, row: Row) -> tuple[Pinned, ...]:
        line = Pinned(self._places.short(row))
        if not self._why:
            return (line,)
        causes = [cause for cause in row.causes if cause.outcome in ("reject", "drop")]
        if not causes:
            return line, Pinned("by hand")
        cause = self._first_cause if self._first_cause in causes else causes[0]
        more = f"+{len(causes) - 1} " if len(causes) > 1 else ""
        is_obvious = cause.column == LINE or cause == self._first_cause
        return line, Pinned(cause.problem, "" if is_obvious else cause.column, more)


class ListingSheet:
    pinned = ()

    def __init__(self, listing: Listing, *, bars: bool = False) -> None:
        self._listing = listing
        self._columns = [
            (at, is_bar)
            for at in range(len(listing.names))
            for is_bar in ((False, True) if bars and len(listing) > 1 and listing.is_quantity(at) else (False,))
        ]
        self.headings = [
            Heading("") if is_bar else Heading(listing.names[at], is_numeric=listing.numeric[at])
            for at, is_bar in self._columns
        ]

    def __len__(self) -> int:
        return len(self._listing)

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[Record]:
        cells = [self._cells(*self._columns[column], start, stop) for column in columns]
        return [Record(row, (), tuple(one[row - start] for one in cells)) for row in range(start, min(stop, len(self)))]

    def _cells(self, column: int, is_bar: bool, start: int, stop: int) -> list[Cell]:
        if not is_bar:
            return [Cell(text) for text in self._listing.texts(column, start, stop)]
        fractions = self._listing.fractions(column, start, stop)
        return [Cell(bar(abs(one), _BAR_WIDTH).rstrip(), "bar" if one >= 0 else "negative bar") for one in fractions]
