"""Dialogs to read: a page of text, and a table of results."""

from collections.abc import Iterable, Sequence

from textual.containers import VerticalScroll
from textual.widget import Widget

from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import MovingDialog, Position, key
from rowsift_widgets.grid import Grid
from rowsift_widgets.lines import Lines
from rowsift_widgets.moves import Move
from rowsift_widgets.sheets import Sheet
from rowsift_widgets.text import Line


class PageDialog(MovingDialog[None]):
    keys_heading = "On a page of text"

    def __init__(
        self, controller: Controller, title: str, lines: Sequence[Line], position: Position = Position.CENTRE
    ) -> None:
        super().__init__(controller, title, position)
        self.hint_words = {"accept": "", "cancel": "close"}
        self.status.display = False
        self._page = VerticalScroll(Lines(lines), id="page", can_focus=False)

    def compose_body(self) -> Iterable[Widget]:
        yield self._page

    def move(self, move: Move) -> None:
        page = self._page
        top = move.taken_from(page.scroll_offset.y, page.max_scroll_y + 1, page.size.height)
        page.scroll_to(y=top, animate=False, immediate=True)

    @key("q", "Close", "As esc does")
    async def action_close(self) -> None:
        self.answer.give(None)


class TableDialog(MovingDialog[int]):
    """A sheet of any size. With a `verb`, Enter answers with the position of the row under the cursor."""

    keys_heading = "In a table"

    def __init__(
        self,
        controller: Controller,
        title: str,
        sheet: Sheet | None,
        *,
        verb: str = "",
        empty_message: str = "There are no rows.",
        note: str = "",
    ) -> None:
        super().__init__(controller, title, Position.FULL)
        self.hint_words = {"accept": verb}
        self.grid = Grid()
        self.grid.show(sheet, empty_message=empty_message)
        self.status.show([[(note, "muted")]])

    def compose_body(self) -> Iterable[Widget]:
        yield self.grid

    def move(self, move: Move) -> None:
        self.grid.move(move)

    def on_grid_clicked(self, click: Grid.Clicked) -> None:
        click.stop()
        self.grid.go_to_click(click)
        if click.is_double and click.row is not None:
            self.in_turn(self.action_accept)

    @key("left h", "Left", "One column")
    async def action_left(self) -> None:
        self.move(Move.LEFT)

    @key("right l", "Right", "One column")
    async def action_right(self) -> None:
        self.move(Move.RIGHT)

    async def action_accept(self) -> None:
        self.answer.give(self.grid.cursor_row if self.grid.row_count else None)
