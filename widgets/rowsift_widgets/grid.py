"""A table of any size. Only the rows and columns in sight are ever fetched."""

from collections.abc import Container

from rich.cells import cell_len
from textual import events

from rowsift.session.page import Cell
from rowsift_widgets.canvas import Scrolling
from rowsift_widgets.sheets import Heading, Pinned, Record, Sheet
from rowsift_widgets.text import Line, Span, clipped, fit, revealed, shares, shortened, toned, wrapped

_MARKS = {
    "failed": ("!", "bad"),
    "warned": ("?", "warn"),
    "changed": ("~", "changed"),
    "bar": (" ", "accent"),
    "negative bar": (" ", "bad"),
}
_QUALITY = (("━", "good"), ("╍", "warn"), ("╍", "bad"), ("─", "frame"))
_SPARE_ROWS = 6
_COLUMNS_PER_FETCH = 5
_NARROWEST = 3
_NARROWEST_CUT = 9


class Grid(Scrolling):
    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.sheet: Sheet | None = None
        self.empty = ""
        self.selected: Container[int] = ()
        self.column = self.left = 0
        self._window = range(0)
        self._records: list[Record] = []
        self._cells: dict[int, list[Cell]] = {}
        # Widths only grow, so that columns hold still while rows scroll by.
        self._widths: dict[str, int] = {}
        self._placed: list[tuple[int, int]] | None = None
        self._pinned_widths: list[int] = []

    def show(self, sheet: Sheet | None, row: int = 0, *, empty: str = "") -> None:
        self.sheet, self.empty, self._window, self._records, self._cells = sheet, empty, range(0), [], {}
        if sheet is None:
            self._widths = {}
        self.column = max(min(self.column, self._column_count - 1), 0)
        self.top += row - self.cursor if self.top else 0
        self.go_to(row)

    @property
    def count(self) -> int:
        return 0 if self.sheet is None else len(self.sheet)

    @property
    def _column_count(self) -> int:
        return 0 if self.sheet is None else len(self.sheet.headings)

    @property
    def _header_height(self) -> int:
        is_typed = self.sheet is not None and self.sheet.headings and self.sheet.headings[0].quality
        return 3 if is_typed and self.size.height > 6 else 1

    @property
    def page_height(self) -> int:
        return max(self.size.height - self._header_height, 1)

    def scroll_rows(self, by: int) -> None:
        self._placed = None
        super().scroll_rows(by)

    def fit_size(self) -> None:
        self._placed = None
        super().fit_size()

    def move(self, step: str) -> None:
        count = self._column_count
        if by := {"left": -1, "right": 1, "leftmost": -count, "rightmost": count}.get(step):
            self.go_to_column(self.column + by)
        else:
            super().move(step)

    def go_to_column(self, column: int) -> None:
        self.column = max(min(column, self._column_count - 1), 0)
        self.scroll_rows(0)

    def _fetch(self, column: int) -> None:
        assert self.sheet is not None
        last = min(self.top + self.page_height, self.count)
        if self.top < self._window.start or last > self._window.stop:
            self._window, self._cells = range(max(self.top - _SPARE_ROWS, 0), last + _SPARE_ROWS), {}
        if column in self._cells:
            return
        first = column - column % _COLUMNS_PER_FETCH
        columns = range(first, min(first + _COLUMNS_PER_FETCH, self._column_count))
        self._records = self.sheet.page(self._window.start, self._window.stop, columns) if self.count else []
        for at, fetched in enumerate(columns):
            cells = [one.cells[at] for one in self._records]
            self._cells[fetched] = [Cell(revealed(cell.text), cell.mark) for cell in cells]
            heading = self.sheet.headings[fetched]
            texts = (heading.title, heading.kind, *(cell.text or "" for cell in self._cells[fetched]))
            self._widths[heading.title] = max(self._widths.get(heading.title, _NARROWEST), *map(cell_len, texts))

    def _full_width(self, column: int) -> int:
        """With the mark before it and the gap after it."""
        assert self.sheet is not None
        self._fetch(column)
        return self._widths[self.sheet.headings[column].title] + 2

    def _width(self, column: int, room: int) -> int:
        return min(self._full_width(column), max(self.size.width // 3, 22), room)

    def _placement(self) -> list[tuple[int, int]]:
        """Each column in sight and its width, the cursor's column being whole."""
        if self._placed is not None:
            return self._placed
        assert self.sheet is not None
        self._fetch(self.column)
        # A wide pane gives a reason up to half its width, as long as a whole column still fits beside it.
        widest = max(self.size.width * 3 // 8, min(self.size.width // 2, self.size.width - 30), 10)
        self._pinned_widths = [
            min(max(map(cell_len, (title, *(str(one.pinned[at]) for one in self._records)))), widest)
            for at, title in enumerate(self.sheet.pinned)
        ]
        room = max(self.size.width - sum(self._pinned_widths) - len(self._pinned_widths) - 2, _NARROWEST)
        self._placed = self._place(room) if self._column_count else []
        self.left = self._placed[0][0] if self._placed else 0
        return self._placed

    def _place(self, room: int) -> list[tuple[int, int]]:
        placed, spare = [(self.column, self._width(self.column, room))], room - self._width(self.column, room)

        def extend_left(limit: int) -> None:
            nonlocal spare
            while (column := placed[0][0] - 1) >= limit and (width := self._width(column, room)) <= spare:
                placed.insert(0, (column, width))
                spare -= width

        extend_left(self.left)
        for column in range(self.column + 1, self._column_count):
            if spare < min(width := self._width(column, room), _NARROWEST_CUT):
                return placed
            placed.append((column, min(width, spare)))
            spare -= placed[-1][1]
        # Room beyond the last column goes to earlier ones, and then to its own long cells.
        extend_left(0)
        last, width = placed.pop()
        return [*placed, (last, min(self._full_width(last), width + spare))]

    def line(self, y: int, width: int) -> Line:
        header_height = self._header_height
        if self.sheet is not None and y < header_height:
            return self._header_line(self.sheet, y, width)
        y -= header_height
        if self.sheet is None or not self.count:
            rows = wrapped([(self.empty, "muted")], width - 3)
            return [(" ", ""), *rows[y - 1]] if 0 < y <= len(rows) else ()
        if (row := self.top + y) >= self.count:
            return ()
        return [*self._row_line(self.sheet, row, width - 1), self.scroll_mark(y)]

    def _header_line(self, sheet: Sheet, y: int, width: int) -> Line:
        placed = self._placement()
        titles = sheet.pinned if y == 0 else [""] * len(sheet.pinned)
        line = [(" ", ""), *self._pinned_spans(tuple(map(Pinned, titles)), "muted")]
        for column, size in placed:
            line += self._heading_spans(sheet.headings[column], y, size - 2, column == self.column)
        if y == 0 and placed:
            line[0] = ("‹" if placed[0][0] else " ", "accent")
            line = [*clipped(line, width - 1), ("›" if placed[-1][0] + 1 < self._column_count else " ", "accent")]
        return line

    def _heading_spans(self, heading: Heading, y: int, width: int, is_current: bool) -> list[Span]:
        if y == 2 and heading.quality:
            cells = shares(heading.quality, width)
            spans = [(mark * count, tone) for (mark, tone), count in zip(_QUALITY, cells, strict=True)]
            return [(" ", ""), *clipped(spans, width), (" ", "")]
        tone = "muted" if y else "struck" if heading.is_excluded else "strong accent" if is_current else "strong"
        text = heading.kind if y else shortened(heading.title, width)
        return [(f" {fit(text, width, right=heading.is_numeric)} ", tone)]

    def _pinned_spans(self, texts: tuple[Pinned, ...], tone: str) -> list[Span]:
        return [
            (text.fitted(width, right=not at) + " ", tone if at else "muted")
            for at, (text, width) in enumerate(zip(texts, self._pinned_widths, strict=True))
        ]

    def _row_line(self, sheet: Sheet, row: int, width: int) -> Line:
        placed, at = self._placement(), row - self._window.start
        record, is_current = self._records[at], row == self.cursor
        has_cursor = is_current and self.is_active
        line = [("●" if record.id in self.selected else "▸" if has_cursor else " ", "key")]
        line += self._pinned_spans(record.pinned, "warn")
        cursor = len(line)
        if record.broken is not None:
            line.append((f"!{revealed(record.broken)} ", "bad"))
        for column, size in placed if record.broken is None else ():
            heading, cell = sheet.headings[column], self._cells[column][at]
            mark, tone = _MARKS.get(cell.mark, (" ", ""))
            cursor = len(line) if column == self.column else cursor
            text = fit(mark + (cell.text or ""), size - 1, right=heading.is_numeric)
            line.append((text + " ", "muted" if heading.is_excluded else tone))
        line = clipped(line, width)
        if is_current:
            line = toned(line, "row" if self.is_active else "resting")
        if has_cursor and cursor < len(line):
            line[cursor] = (line[cursor][0], "cursor")
        return line

    def on_click(self, event: events.Click) -> None:
        if self.sheet is None or (offset := event.get_content_offset(self)) is None:
            return
        placed = self._placement()
        x, clicked = offset.x - 1 - sum(self._pinned_widths) - len(self._pinned_widths), None
        for column, size in placed:
            clicked = column if 0 <= x < size else clicked
            x -= size
        y = offset.y - self._header_height
        if y >= 0 and offset.x == self.size.width - 1 and self.count > self.page_height:
            row, clicked = y * (self.count - 1) // max(self.page_height - 1, 1), None
        else:
            row = -1 if y < 0 else self.top + y
        self.post_message(self.Clicked(self, row, clicked, event.chain > 1))
