"""Textual's option lists, with toned lines and marks that need no colour."""

from collections.abc import Callable, Collection, Sequence

from textual.strip import Strip
from textual.widgets import OptionList, SelectionList
from textual.widgets.option_list import Option
from textual.widgets.selection_list import Selection

from rowsift_widgets.lines import LinesVisual, strip_of
from rowsift_widgets.moves import Move
from rowsift_widgets.text import Line, Span, width_of, wrapped

_CURSOR = ("▸ ", "accent")
_NO_CURSOR = ("  ", "")
_TICKED = ("[x] ", "good strong")
_UNTICKED = ("[ ] ", "muted")


class Menu(OptionList, can_focus=False):
    """Lines to choose one from. It never has the focus: its screen moves it, so that typing can go elsewhere."""

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.empty_message = ""
        """Shown while there are no lines."""
        self.is_ticked: Callable[[int], bool] | None = None
        """If it is set, each line has a box. Boxes are drawn as they come into sight, so a tick rebuilds nothing."""
        self._shown: Sequence[Line] = ()

    @property
    def cursor(self) -> int:
        return 0 if self.highlighted is None else self.highlighted

    def show(self, lines: Sequence[Line], cursor: int = 0) -> None:
        if lines != self._shown:
            self._shown = lines
            margin = [_NO_CURSOR, _UNTICKED] if self.is_ticked else [_NO_CURSOR]
            self.set_options(Option(LinesVisual(self, [[*margin, *line]])) for line in lines)
        self.highlighted = cursor
        self.refresh()

    def position_after(self, move: Move) -> int:
        return move.taken_from(self.cursor, self.option_count, page=max(self.size.height, 1))

    def move(self, move: Move) -> None:
        if not move.is_sideways:
            self.highlighted = self.position_after(move)

    def render_line(self, y: int) -> Strip:
        if not self.option_count:
            return self._empty_message_row(y)
        strip = super().render_line(y)
        position = self.scroll_offset.y + y
        marks = [_CURSOR if position == self.highlighted else _NO_CURSOR]
        if self.is_ticked and position < self.option_count and self.is_ticked(position):
            marks.append(_TICKED)
        if marks == [_NO_CURSOR]:
            return strip
        return Strip.join([_marks(self, marks, strip), strip.crop(width_of(marks))])

    def _empty_message_row(self, y: int) -> Strip:
        rows = wrapped([(self.empty_message, "muted")], self.size.width - 2)
        line = [(" ", ""), *rows[y]] if y < len(rows) else []
        return strip_of(line, self.size.width, self.app.theme, self.rich_style)


class TickMenu(SelectionList[int], can_focus=False):
    """Lines with a box each, wrapped so that nothing is ticked unseen. A line's value is its position."""

    def __init__(self, lines: Sequence[Line], ticked: Collection[int], round_boxes: Collection[int]) -> None:
        super().__init__()
        self._round_boxes = round_boxes
        for position, line in enumerate(lines):
            self.add_option(Selection("", position, position in ticked))
            self.set_line(position, line)
        self.highlighted = 0

    def set_line(self, position: int, line: Line) -> None:
        self.replace_option_prompt_at_index(position, LinesVisual(self, [line], wrap=True))

    @property
    def cursor(self) -> int:
        return 0 if self.highlighted is None else self.highlighted

    def move(self, move: Move) -> None:
        goes_on_below = self._option_at(self.size.height) == self.cursor
        if move is Move.DOWN and goes_on_below:
            self.scroll_relative(y=self.size.height, animate=False, immediate=True)
        elif not move.is_sideways:
            self.highlighted = move.taken_from(self.cursor, self.option_count, page=max(self.size.height, 1))

    def _option_at(self, y: int) -> int | None:
        """The position of the line that is drawn in this row of the widget."""
        if self.scroll_offset.y + y < 0:
            return None
        for segment in OptionList.render_line(self, y):
            if segment.style and "option" in segment.style.meta:
                return int(segment.style.meta["option"])
        return None

    def render_line(self, y: int) -> Strip:
        # Textual's own box tells ticked from unticked by colour alone, and allows each line only one row.
        strip = OptionList.render_line(self, y)
        position = self._option_at(y)
        if position is None:
            return strip
        is_first_row = self._option_at(y - 1) != position
        box = self._box(position) if is_first_row else ("    ", "")
        return Strip.join([_marks(self, [box], strip), strip])

    def _box(self, position: int) -> Span:
        box, tone = _TICKED if position in self.selected else _UNTICKED
        if position in self._round_boxes:
            box = "(•) " if position in self.selected else "( ) "
        return (box, tone)


def _marks(menu: OptionList, marks: Line, row: Strip) -> Strip:
    """Marks to stand before a row, on its background."""
    styles = (segment.style for segment in row if segment.style)
    return strip_of(marks, width_of(marks), menu.app.theme, next(styles, menu.rich_style))
