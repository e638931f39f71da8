"""A list to choose from."""

from collections.abc import Sequence

from textual import events
from textual.geometry import Size

from rowsift_widgets.canvas import Scrolling
from rowsift_widgets.text import Line, clipped, toned, wrapped


class Menu(Scrolling):
    def __init__(self, *, empty: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Line] = ()
        self.empty = empty

    def show(self, lines: Sequence[Line], cursor: int | None = None) -> None:
        if lines == self.lines and cursor == self.cursor and lines:
            return
        self.refresh(layout=self.styles.is_auto_height and len(lines) != len(self.lines))
        self.lines = lines
        self.go_to(self.cursor if cursor is None else cursor)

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
        line = clipped([("▸ " if at == self.cursor else "  ", "accent"), *self.lines[at]], width - 1)
        if at == self.cursor:
            line = toned(line, "row" if self.is_active else "resting")
        return [*line, self.scroll_mark(y)]

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None and self.top + offset.y < self.count:
            self.post_message(self.Clicked(self, self.top + offset.y, twice=event.chain > 1))
