"""Drawing toned lines. All text reaches the terminal through here, and so is made safe in one place."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from rich.segment import Segment
from rich.style import Style as RichStyle
from rich.text import Text
from textual.content import Content
from textual.css.styles import RulesMap
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual
from textual.widget import Widget

from rowsift_widgets.text import Line, clipped, safe, width_of, wrapped
from rowsift_widgets.themes import style_of


def set_titles(widget: Widget, title: str, subtitle: str = "") -> None:
    """Put plain text in the top and the bottom of a widget's border."""
    # Setting either repaints the whole widget, even if it is the same.
    new_title = Content(safe(title))
    if (widget.border_title or "") != new_title.markup:
        widget.border_title = new_title
    new_subtitle = Content(safe(subtitle))
    if (widget.border_subtitle or "") != new_subtitle.markup:
        widget.border_subtitle = new_subtitle


def strip_of(line: Line, width: int, theme: str, base: RichStyle) -> Strip:
    """The line as Textual paints it, `width` cells wide."""
    segments = []
    # Painting costs by the segment, so neighbours with the same tone are joined.
    for tone, spans in groupby((span for span in line if span[0]), key=itemgetter(1)):
        text = "".join(text for text, _ in spans)
        segments.append(Segment(safe(text), style_of(theme, base, tone)))
    return Strip(segments).adjust_cell_length(width, base)


def rich_text(line: Line, theme: str) -> Text:
    """The line for a part of Textual that takes only text."""
    return Text.assemble(*((safe(text), style_of(theme, RichStyle(), tone)) for text, tone in line))


class LinesVisual(Visual):
    """Toned lines in a form that any Textual widget can show. Each is wrapped, or else cut, to the width given."""

    def __init__(self, owner: Widget, lines: Sequence[Line], *, wrap: bool = False) -> None:
        self._owner = owner
        self._lines = lines
        self._wrap = wrap

    def _rows(self, width: int) -> Sequence[Line]:
        if not self._wrap:
            return self._lines
        return [row for line in self._lines for row in wrapped(line, width - 1)]

    def render_strips(self, width: int, height: int | None, style: Style, options: RenderOptions) -> list[Strip]:
        theme = self._owner.app.theme
        rows = self._rows(width)[:height]
        return [strip_of(clipped(row, max(width, 0)), width, theme, style.rich_style) for row in rows]

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return max(map(width_of, self._lines), default=0)

    def get_height(self, rules: RulesMap, width: int) -> int:
        return len(self._rows(width))


class Lines(Widget):
    """A few lines to read."""

    DEFAULT_CSS = "Lines { height: auto; }"

    def __init__(self, lines: Sequence[Line] = (), *, wrap: bool = True, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines = lines
        self._wrap = wrap

    def show(self, lines: Sequence[Line]) -> None:
        if lines == self.lines:
            return
        height_before = self._height()
        self.lines = lines
        # A layout is slow, so it is asked for only when the height changes.
        self.refresh(layout=self.styles.is_auto_height and self._height() != height_before)

    def _height(self) -> int:
        return self.render().get_height({}, self.size.width)

    def render(self) -> LinesVisual:
        return LinesVisual(self, self.lines, wrap=self._wrap)
