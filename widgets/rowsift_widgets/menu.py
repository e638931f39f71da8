"""A list to choose from."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from textual import events
from textual.geometry import Size

from rowsift_widgets.canvas import Scrolling
from rowsift_widgets.text import Line, Span, clipped, toned, wrapped

_BOX_WIDTH = 4


class Menu(Scrolling):
    def __init__(self, *, empty: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Line] = ()
        self.empty = empty
        self._fitted: Callable[[int], Sequence[Line]] | None = None

    def show(self, lines: Sequence[Line], cursor: int | None = None) -> None:
        self._fitted = None
        if lines == self.lines and cursor == self.cursor and lines:
            return
        self.refresh(layout=self.styles.is_auto_height and len(lines) != len(self.lines))
        self.lines = lines
        self.go_to(self.cursor if cursor is None else cursor)

    def show_fitted(self, fitted: Callable[[int], Sequence[Line]], cursor: int) -> None:
        """`fitted` gives the lines for a width, now and whenever that changes."""
        self.show(fitted(self._room), cursor)
        self._fitted = fitted

    @property
    def _room(self) -> int:
        """What the cursor's mark and the scroll bar leave."""
        return self._painted_size.width - 3

    def fit_size(self) -> None:
        if self._fitted:
            self.lines = self._fitted(self._room)
        super().fit_size()

    def _row(self, at: int) -> tuple[Line, bool]:
        """Its text, and whether the cursor is on it."""
        return self.lines[at], at == self.cursor

    @property
    def count(self) -> int:
        return len(self.lines)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max(self.count, 1)

    def line(self, y: int, width: int) -> Line:
        if not self.lines:
            rows = wrapped([(self.empty, "muted")], width - 2)
            return [(" ", ""), *rows[y]] if y < len(rows) else ()
        if (at := self.top + y) >= self.count:
            return ()
        row, is_current = self._row(at)
        line = clipped([("▸ " if at == self.cursor else "  ", "accent"), *row], width - 1)
        if is_current:
            line = toned(line, "row" if self.is_active else "resting")
        return [*line, self.scroll_mark(y)]

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None and self.top + offset.y < self.count:
            self.post_message(self.Clicked(self, self.top + offset.y, twice=event.chain > 1))


class TickMenu(Menu):
    """Items with a box each, wrapped so that nothing is ticked unseen."""

    def __init__(self, items: Sequence[Line], box: Callable[[int], Span]) -> None:
        super().__init__()
        self._items, self._box = items, box
        self.lines, self._starts = items, list(range(len(items) + 1))

    @property
    def item(self) -> int:
        return bisect_right(self._starts, self.cursor) - 1

    def fit_size(self) -> None:
        current, rows, self._starts = self.item, list[Line](), [0]
        for item in self._items:
            rows += wrapped(item, max(self._room - _BOX_WIDTH - 1, 8))
            self._starts.append(len(rows))
        self.lines, self.cursor = rows, self._starts[current]
        super().fit_size()

    def _row(self, at: int) -> tuple[Line, bool]:
        item = bisect_right(self._starts, at) - 1
        box = self._box(item) if at == self._starts[item] else (" " * _BOX_WIDTH, "")
        return [box, *self.lines[at]], item == self.item

    def _stretch(self, row: int) -> range:
        """The rows that come into sight together: an item's, or one page of them."""
        item = bisect_right(self._starts, row) - 1
        start = row - (row - self._starts[item]) % self.page_height
        return range(start, min(start + self.page_height, self._starts[item + 1]))

    def move(self, step: str) -> None:
        self.go_to(self._stretch(self.cursor).stop if step == "down" else self.stepped(step))

    def go_to(self, row: int) -> None:
        stretch = self._stretch(max(min(row, self.count - 1), 0))
        super().go_to(stretch.stop - 1)
        super().go_to(stretch.start)
