"""The base of every widget here: the one place where text goes to the terminal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget

from rowsift_widgets.text import Line, Span, clipped, safe, wrapped
from rowsift_widgets.themes import style_of

_WHEEL_LINES = 3


def set_titles(widget: Widget, title: str, subtitle: str = "") -> None:
    widget.border_title = Content(safe(title))
    widget.border_subtitle = Content(safe(subtitle))


class _Uncut(Strip):
    """A line that nothing covers.

    Textual cuts a line at the edges of the widgets behind it too, and blanks a wide character that lies across one.
    """

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        return [self, *(Strip([], 0) for _ in list(cuts)[1:])]


class Box(Widget):
    """A widget that Textual never scrolls, so a new size needs no second layout and painting."""

    virtual_size = Reactive(Size(0, 0), repaint=False)
    floats = False
    """It lies over other widgets, and nothing but its children lies over it."""

    def render_lines(self, crop: Region) -> list[Strip]:
        strips = super().render_lines(crop)
        if not (self.floats or (isinstance(self.parent, Box) and self.parent.floats)):
            return strips
        covered = range(self.gutter.top, self.gutter.top + self.size.height) if self.children else ()
        return [
            strip if y in covered or len(strip.text) == strip.cell_length else _Uncut(strip, strip.cell_length)
            for y, strip in enumerate(strips, crop.y)
        ]


class Canvas(Box):
    ALLOW_SELECT = False
    _base = Style()
    _painted_size = Size(0, 0)

    def line(self, y: int, width: int) -> Line:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style
        if self._painted_size != (size := self.size):
            self._painted_size = size
            self.fit_size()
        return super().render_lines(crop)

    def fit_size(self) -> None:
        """Called before the first painting at a new size."""

    def render_line(self, y: int) -> Strip:
        theme, base, width = self.app.theme, self._base, self._painted_size.width
        # Textual's cost is by the segment.
        runs = groupby((span for span in self.line(y, width) if span[0]), itemgetter(1))
        segments = [Segment(safe("".join(text for text, _ in run)), style_of(theme, base, tone)) for tone, run in runs]
        return Strip(segments).adjust_cell_length(width, base)


class Scrolling(Canvas):
    """A window on any number of rows, with a cursor. Scrolling repaints and never lays out."""

    @dataclass
    class Clicked(Message):
        widget: "Scrolling"
        row: int
        """Negative for a heading."""
        column: int | None = None
        twice: bool = False

    top = 0
    cursor = 0
    is_active = True
    _thumb: range | None = None

    @property
    def count(self) -> int:
        raise NotImplementedError

    @property
    def page_height(self) -> int:
        return max(self.size.height, 1)

    def stepped(self, step: str) -> int:
        """Where up, down, pageup, pagedown, first or last leads."""
        page, count = self.page_height, self.count
        by = {"up": -1, "down": 1, "pageup": -page, "pagedown": page, "first": -count, "last": count}.get(step, 0)
        return max(min(self.cursor + by, count - 1), 0)

    def move(self, step: str) -> None:
        self.go_to(self.stepped(step))

    def go_to(self, row: int) -> None:
        self.cursor = max(min(row, self.count - 1), 0)
        self.scroll_rows(self._top_with_cursor() - self.top)

    def _top_with_cursor(self) -> int:
        return min(max(self.top, self.cursor - self.page_height + 1), self.cursor)

    def _within_rows(self, top: int) -> int:
        return max(min(top, self.count - self.page_height), 0) if self.size.height else 0

    def scroll_rows(self, by: int) -> None:
        self.top = self._within_rows(self.top + by)
        self.refresh()

    def activate(self, is_active: bool, *, has_keys: bool = True) -> None:
        """Behind a dialog, which has the keys, it keeps its cursor but not its highlighted frame."""
        if is_active != self.is_active:
            self.is_active = is_active
            self.refresh()
        self.set_class(is_active and has_keys, "active")

    def render_lines(self, crop: Region) -> list[Strip]:
        self._thumb = None
        return super().render_lines(crop)

    def scroll_mark(self, y: int) -> Span:
        """One cell of the scroll bar."""
        if self._thumb is None:
            page, count = self.page_height, self.count
            size = max(page * page // count, 1) if count > page else 0
            start = round(self.top / (count - page) * (page - size)) if size else 0
            self._thumb = range(start, start + size)
        return ("▐", "muted") if y in self._thumb else (" ", "")

    def fit_size(self) -> None:
        self.top = self._within_rows(self._top_with_cursor())

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_rows(_WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_rows(-_WHEEL_LINES)


class Prose(Scrolling):
    """Lines to read, wrapped unless told otherwise."""

    DEFAULT_CSS = "Prose { height: auto; }"

    def __init__(self, lines: Sequence[Line] = (), *, wrap: bool = True, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines, self._wrap = lines, wrap
        self._laid_out: dict[int, Sequence[Line]] = {}

    def show(self, lines: Sequence[Line]) -> None:
        if lines != self.lines:
            before = self.count
            self.lines, self._laid_out, self.top, self.cursor = lines, {}, 0, 0
            self.refresh(layout=self.styles.is_auto_height and self.count != before)

    def _rows(self, width: int) -> Sequence[Line]:
        if not self._wrap or width < 2:
            return self.lines
        if width not in self._laid_out:
            self._laid_out[width] = [row for line in self.lines for row in wrapped(line, width - 2)]
        return self._laid_out[width]

    @property
    def count(self) -> int:
        return len(self._rows(self.size.width))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def move(self, step: str) -> None:
        self.cursor = self.top
        self.scroll_rows(self.stepped(step) - self.top)

    def line(self, y: int, width: int) -> Line:
        rows = self._rows(width)
        return [*clipped(rows[self.top + y], width - 1), self.scroll_mark(y)] if self.top + y < len(rows) else ()
