"""A table of any size. Only the rows and columns in sight are ever fetched."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from msgspec import Struct
from rich.cells import cell_len
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget

from rowsift.session.page import Cell
from rowsift_widgets.lines import strip_of
from rowsift_widgets.moves import Move, within
from rowsift_widgets.sheets import Heading, PinnedCell, Sheet, SheetRow
from rowsift_widgets.text import BLANK, Line, Span, clipped, fit, revealed, shares, shortened, toned, wrapped

_MARKS = {
    "failed": ("!", "bad"),
    "warned": ("?", "warn"),
    "changed": ("~", "changed"),
    "chosen": ("●", "good"),
    "chosen failed": ("●", "bad"),
    "differs": ("≠", "warn"),
    "bar": (" ", "accent"),
    "negative bar": (" ", "bad"),
}
_BAR_MARKS = ("bar", "negative bar")
_NO_MARK = (" ", "")
_QUALITY_MARKS = (("━", "good"), ("╍", "warn"), ("╍", "bad"), ("─", "frame"))

# Figures: digits among signs and marks, as in -1,448.50, $12 or 2026-03-04. With their end cut off, they mislead.
_FIGURES = re.compile(r"(?=.*\d)[\d\W]{1,42}(?:[eE][-+]?\d+)?")

_WHEEL_ROWS = 3
_SPARE_ROWS = 6
_COLUMNS_PER_FETCH = 5
_CELL_MARGINS = 2
"""The mark before a cell, and the gap after it."""
_EDGES = 2
"""The cursor's mark on the left of a row, and the scroll bar on its right."""
_NARROWEST_COLUMN = 3
_NARROWEST_CUT_COLUMN = 9
_NARROWEST_REASON = 4


class _ColumnWidth(Struct):
    """The widest text seen so far in a column. It only grows, so that columns hold still while rows scroll by."""

    text: int = _NARROWEST_COLUMN
    figures: int = 0

    def widen(self, heading: Heading, cells: Sequence[Cell]) -> None:
        self.text = max(self.text, cell_len(heading.title), cell_len(heading.kind))
        for text, mark in cells:
            if not text:
                continue
            width = cell_len(text)
            self.text = max(self.text, width)
            # A bar that is cut misleads as much as a number.
            if width > self.figures and (mark in _BAR_MARKS or _FIGURES.fullmatch(text)):
                self.figures = width


class _PlacedColumn(Struct):
    position: int
    width: int
    """With its margins."""


class _Placement(Struct, frozen=True):
    """The columns in sight."""

    pinned_widths: list[int]
    columns: list[_PlacedColumn]


class _Window:
    """The rows in and near sight. Their cells are fetched a few columns at a time, when they are first drawn."""

    def __init__(self, sheet: Sheet, span: range) -> None:
        self.sheet = sheet
        self.span = span
        self.rows: list[SheetRow] = []
        self.cells: dict[int, list[Cell]] = {}

    def fetch(self, column: int) -> range:
        """Fetch a column with its neighbours, and return their positions."""
        first = column - column % _COLUMNS_PER_FETCH
        columns = range(first, min(first + _COLUMNS_PER_FETCH, len(self.sheet.headings)))
        if len(self.sheet):
            self.rows = self.sheet.page(self.span.start, self.span.stop, columns)
        for offset, position in enumerate(columns):
            cells = (row.cells[offset] for row in self.rows)
            self.cells[position] = [Cell(revealed(cell.text), cell.mark) for cell in cells]
        return columns


class Grid(Widget):
    """A sheet with a cursor. It never has the focus: its screen moves it. Scrolling repaints, and never lays out."""

    # Textual never scrolls it, so a new size needs no second layout.
    virtual_size = Reactive(Size(0, 0), repaint=False)

    @dataclass
    class Clicked(Message):
        grid: "Grid"
        row: int | None
        """None for the headings."""
        column: int | None
        is_double: bool

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.sheet: Sheet | None = None
        self.cursor_row = 0
        self.cursor_column = 0
        self.selected: Container[int] = ()
        """The ids of the rows that are marked as selected."""
        self.is_active = True
        """Whether it shows its cursor."""
        self._empty_message = ""
        self._top_row = 0
        self._left_column = 0
        self._column_widths: dict[str, _ColumnWidth] = {}
        self._window: _Window | None = None
        self._placement: _Placement | None = None
        # Asking Textual for these is slow, so they are taken once for each painting.
        self._painted_size = Size(0, 0)
        self._painted_style = Style()

    def show(self, sheet: Sheet | None, row: int = 0, *, empty_message: str = "") -> None:
        """Show a sheet, with the cursor on `row`, and as far from the top as it was."""
        self.sheet = sheet
        self._empty_message = empty_message
        self._window = None
        if sheet is None:
            self._column_widths = {}
        if self._top_row:
            self._top_row += row - self.cursor_row
        self.cursor_column = within(self.cursor_column, self.column_count)
        self.go_to_row(row)

    def set_active(self, is_active: bool) -> None:
        if is_active != self.is_active:
            self.is_active = is_active
            self.refresh()

    @property
    def row_count(self) -> int:
        return 0 if self.sheet is None else len(self.sheet)

    @property
    def column_count(self) -> int:
        return 0 if self.sheet is None else len(self.sheet.headings)

    # Moving and scrolling

    def move(self, move: Move) -> None:
        if move.is_sideways:
            self.go_to_column(move.taken_from(self.cursor_column, self.column_count))
        else:
            self.go_to_row(move.taken_from(self.cursor_row, self.row_count, self._page_height))

    def go_to_row(self, row: int) -> None:
        self.cursor_row = within(row, self.row_count)
        self._bring_cursor_into_sight()
        self.refresh()

    def go_to_column(self, column: int) -> None:
        self.cursor_column = within(column, self.column_count)
        self._placement = None
        self.refresh()

    def go_to_click(self, click: Clicked) -> None:
        if click.row is not None:
            self.go_to_row(click.row)
        if click.column is not None:
            self.go_to_column(click.column)

    def _bring_cursor_into_sight(self) -> None:
        lowest_top = self.cursor_row - self._page_height + 1
        self._scroll_to_row(min(max(self._top_row, lowest_top), self.cursor_row))

    def _scroll_to_row(self, top_row: int) -> None:
        last_top = self.row_count - self._page_height if self._painted_size.height else 0
        self._top_row = max(min(top_row, last_top), 0)
        self._placement = None

    @property
    def _header_height(self) -> int:
        """Three rows where headings have a type and a quality bar and there is room for them, and otherwise one."""
        if self.sheet is None or not self.sheet.headings:
            return 1
        has_room = self._painted_size.height > 6
        return 3 if has_room and self.sheet.headings[0].quality else 1

    @property
    def _page_height(self) -> int:
        return max(self._painted_size.height - self._header_height, 1)

    # The mouse

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self._scroll_to_row(self._top_row + _WHEEL_ROWS)
        self.refresh()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self._scroll_to_row(self._top_row - _WHEEL_ROWS)
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if self.sheet is None:
            return
        offset = event.get_content_offset(self)
        if offset is None:
            self.post_message(self.Clicked(self, row=None, column=None, is_double=False))
            return
        y = offset.y - self._header_height
        is_on_scroll_bar = offset.x == self.size.width - 1 and self.row_count > self._page_height
        if y < 0:
            row = None
        elif is_on_scroll_bar:
            row = y * (self.row_count - 1) // max(self._page_height - 1, 1)
        else:
            row = self._top_row + y
        self.post_message(self.Clicked(self, row, self._column_at(self.sheet, offset.x), event.chain > 1))

    def _column_at(self, sheet: Sheet, x: int) -> int | None:
        placement = self._placed(sheet)
        start = 1 + _total_width(placement.pinned_widths)
        for column in placement.columns:
            if start <= x < start + column.width:
                return column.position
            start += column.width
        return None

    # Choosing the columns in sight

    def _window_with(self, sheet: Sheet, column: int) -> _Window:
        """The rows in sight, with this column's cells fetched."""
        bottom = min(self._top_row + self._page_height, self.row_count)
        window = self._window
        if window is None or self._top_row < window.span.start or bottom > window.span.stop:
            window = _Window(sheet, range(max(self._top_row - _SPARE_ROWS, 0), bottom + _SPARE_ROWS))
            self._window = window
        if column not in window.cells:
            for position in window.fetch(column):
                heading = sheet.headings[position]
                self._column_widths.setdefault(heading.title, _ColumnWidth()).widen(heading, window.cells[position])
        return window

    def _widths_of(self, sheet: Sheet, column: int) -> _ColumnWidth:
        self._window_with(sheet, column)
        return self._column_widths[sheet.headings[column].title]

    def _usual_width(self, sheet: Sheet, column: int) -> int:
        """A column's width with its margins. Long text gets about a third of the grid, and figures all they need."""
        widths = self._widths_of(sheet, column)
        most_for_text = max(self._painted_size.width // 3, 22) - _CELL_MARGINS
        return max(min(widths.text, most_for_text), widths.figures) + _CELL_MARGINS

    def _placed(self, sheet: Sheet) -> _Placement:
        if self._placement is None:
            pinned_widths = self._pinned_widths(sheet)
            room = max(self._painted_size.width - _EDGES - _total_width(pinned_widths), _NARROWEST_COLUMN)
            columns = self._place_columns(sheet, room) if sheet.headings else []
            self._left_column = columns[0].position if columns else 0
            self._placement = _Placement(pinned_widths, columns)
        return self._placement

    def _pinned_widths(self, sheet: Sheet) -> list[int]:
        """The first pinned column, the line, is whole. The second, the reason, gives way to the cursor's figures."""
        rows = self._window_with(sheet, self.cursor_column).rows
        widths = []
        for position, title in enumerate(sheet.pinned_titles):
            texts = [title, *(str(row.pinned[position]) for row in rows)]
            widths.append(max(map(cell_len, texts)))
        if len(widths) > 1:
            widths[1] = min(widths[1], self._room_for_reason(sheet, line_width=widths[0]))
        return widths

    def _room_for_reason(self, sheet: Sheet, line_width: int) -> int:
        width = self._painted_size.width
        # A wide grid gives a reason up to half its width, as long as a whole column still fits beside it.
        fair_share = max(width * 3 // 8, min(width // 2, width - 30), 10)
        figures = self._widths_of(sheet, self.cursor_column).figures if sheet.headings else 0
        left_over = width - _EDGES - _total_width([line_width, 0]) - figures - _CELL_MARGINS
        return max(min(fair_share, left_over), _NARROWEST_REASON)

    def _place_columns(self, sheet: Sheet, room: int) -> list[_PlacedColumn]:
        """The cursor's column, those before it that were in sight, and as many after it as fit."""
        cursor_width = min(self._usual_width(sheet, self.cursor_column), room)
        placed = [_PlacedColumn(self.cursor_column, cursor_width)]
        self._place_earlier(sheet, placed, room, first=self._left_column)
        for column in range(self.cursor_column + 1, self.column_count):
            width = self._usual_width(sheet, column)
            spare = _spare(placed, room)
            narrowest = max(_NARROWEST_CUT_COLUMN, self._widths_of(sheet, column).figures + _CELL_MARGINS)
            if spare < min(width, narrowest):
                return placed
            placed.append(_PlacedColumn(column, min(width, spare)))
        # Room beyond the last column goes to earlier ones, and then to its own long cells.
        self._place_earlier(sheet, placed, room, first=0)
        last = placed[-1]
        full_width = self._widths_of(sheet, last.position).text + _CELL_MARGINS
        last.width = min(full_width, last.width + _spare(placed, room))
        return placed

    def _place_earlier(self, sheet: Sheet, placed: list[_PlacedColumn], room: int, first: int) -> None:
        """Put whole columns before those placed, back as far as `first`."""
        for column in reversed(range(first, placed[0].position)):
            width = self._usual_width(sheet, column)
            if width > _spare(placed, room):
                return
            placed.insert(0, _PlacedColumn(column, width))

    # Drawing

    def render_lines(self, crop: Region) -> list[Strip]:
        self._painted_style = self.rich_style
        if self.size != self._painted_size:
            self._painted_size = self.size
            self._bring_cursor_into_sight()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return strip_of(self._line(y), self._painted_size.width, self.app.theme, self._painted_style)

    def _line(self, y: int) -> Line:
        if self.sheet is not None and y < self._header_height:
            return self._header_line(self.sheet, y)
        y -= self._header_height
        if self.sheet is None or not self.row_count:
            return self._empty_message_line(y)
        row = self._top_row + y
        if row >= self.row_count:
            return BLANK
        return [*self._row_line(self.sheet, row), self._scroll_bar_cell(y)]

    def _empty_message_line(self, y: int) -> Line:
        rows = [BLANK, *wrapped([(self._empty_message, "muted")], self._painted_size.width - 3)]
        return [(" ", ""), *rows[y]] if 0 <= y < len(rows) else BLANK

    def _scroll_bar_cell(self, y: int) -> Span:
        page = self._page_height
        hidden_rows = self.row_count - page
        if hidden_rows <= 0:
            return (" ", "")
        thumb_height = max(page * page // self.row_count, 1)
        thumb_top = round(self._top_row / hidden_rows * (page - thumb_height))
        return ("▐", "muted") if thumb_top <= y < thumb_top + thumb_height else (" ", "")

    def _header_line(self, sheet: Sheet, y: int) -> Line:
        placement = self._placed(sheet)
        titles = [PinnedCell(title if y == 0 else "") for title in sheet.pinned_titles]
        line = _pinned_spans(titles, placement.pinned_widths, "muted")
        for column in placement.columns:
            is_current = column.position == self.cursor_column
            line += _heading_spans(sheet.headings[column.position], y, column.width - _CELL_MARGINS, is_current)
        if y > 0 or not placement.columns:
            return [(" ", ""), *line]
        has_more_left = placement.columns[0].position > 0
        has_more_right = placement.columns[-1].position < self.column_count - 1
        return [
            ("‹" if has_more_left else " ", "accent"),
            *clipped(line, max(self._painted_size.width - _EDGES, 0)),
            ("›" if has_more_right else " ", "accent"),
        ]

    def _row_line(self, sheet: Sheet, position: int) -> Line:
        placement = self._placed(sheet)
        window = self._window_with(sheet, self.cursor_column)
        offset = position - window.span.start
        row = window.rows[offset]
        if row.banner is not None:
            return clipped([(" ", ""), *row.banner], max(self._painted_size.width - 1, 0))
        is_current = position == self.cursor_row
        has_cursor = is_current and self.is_active

        line = [self._row_mark(row, has_cursor), *_pinned_spans(row.pinned, placement.pinned_widths, "warn")]
        cursor_span = len(line)
        if row.broken is None:
            cursor_span += self.cursor_column - self._left_column
            for column in placement.columns:
                cell = window.cells[column.position][offset]
                line.append(_cell_span(cell, sheet.headings[column.position], column.width))
        else:
            line.append((f"!{revealed(row.broken)} ", "bad"))

        line = clipped(line, max(self._painted_size.width - 1, 0))
        if is_current:
            line = toned(line, "row" if self.is_active else "resting")
        if has_cursor and cursor_span < len(line):
            line[cursor_span] = (line[cursor_span][0], "cursor")
        return line

    def _row_mark(self, row: SheetRow, has_cursor: bool) -> Span:
        if row.id in self.selected:
            return ("●", "key")
        return ("▸" if has_cursor else " ", "key")


def _total_width(pinned_widths: Sequence[int]) -> int:
    """The room that pinned columns take, with the gap after each."""
    return sum(pinned_widths) + len(pinned_widths)


def _spare(placed: Sequence[_PlacedColumn], room: int) -> int:
    return room - sum(column.width for column in placed)


def _pinned_spans(cells: Sequence[PinnedCell], widths: Sequence[int], reason_tone: str) -> list[Span]:
    spans = []
    for position, (cell, width) in enumerate(zip(cells, widths, strict=True)):
        is_line = position == 0
        usual_tone = "muted" if is_line else reason_tone
        spans.append((cell.fitted(width, right=is_line) + " ", usual_tone if cell.tone is None else cell.tone))
    return spans


def _heading_spans(heading: Heading, y: int, width: int, is_current: bool) -> list[Span]:
    """One row of a heading: its title, its type, or its quality bar."""
    if y == 2 and heading.quality:
        lengths = shares(heading.quality, width)
        quality_bar = [(mark * length, tone) for (mark, tone), length in zip(_QUALITY_MARKS, lengths, strict=True)]
        return [(" ", ""), *clipped(quality_bar, width), (" ", "")]
    text = shortened(heading.title, width)
    if y > 0:
        text = heading.kind
        tone = "muted"
    elif heading.is_excluded:
        tone = "struck"
    else:
        tone = "strong accent" if is_current else "strong"
    return [(f" {fit(text, width, right=heading.is_numeric)} ", tone)]


def _cell_span(cell: Cell, heading: Heading, width: int) -> Span:
    mark, tone = _MARKS.get(cell.mark, _NO_MARK)
    text = "" if cell.text is None else cell.text
    room = width - _CELL_MARGINS
    if len(text) > room and _FIGURES.fullmatch(text):
        # Only a grid that is narrower than the number comes to this. A spreadsheet shows the same.
        text = "#" * room
    return (fit(mark + text, width - 1, right=heading.is_numeric) + " ", "muted" if heading.is_excluded else tone)
