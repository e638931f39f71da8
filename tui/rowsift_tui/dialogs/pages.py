"""Dialogs to read."""

from collections.abc import Iterable, Sequence

from textual.widget import Widget

from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.base import Dialog, Position, step_of
from rowsift_widgets.canvas import Prose
from rowsift_widgets.text import Line


class PageDialog(Dialog[None]):
    places = ("list", "dialog")

    def __init__(self, desk: Desk, title: str, lines: Sequence[Line], position: Position = "centre") -> None:
        super().__init__(desk, title, position)
        self.hints = {"accept": "", "cancel": "close"}
        self.text = Prose(lines, id="text")
        self.status.display = False

    def parts(self) -> Iterable[Widget]:
        return [self.text]

    async def press(self, key: str) -> None:
        await (self.do_cancel() if key == "q" else self.do_move(step_of(key)))

    async def do_move(self, step: str) -> None:
        self.text.move(step)
