"""What all dialogs share."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Generic, Literal, TypeVar

from textual.app import ComposeResult
from textual.widget import Widget

from rowsift.errors import RowsiftError
from rowsift_tui.captions import error_text
from rowsift_tui.commands import key_map
from rowsift_tui.desk import Desk
from rowsift_tui.state.turns import Answer
from rowsift_widgets.canvas import Box, Prose, Scrolling, set_titles
from rowsift_widgets.text import Line

T = TypeVar("T")
Position = Literal["band", "side", "centre", "full"]
"""In the problem list's place, beside it, or over the panes."""


class Dialog(Box, Generic[T]):
    """A command with the id `x`, in one of its `places`, calls its method `do_x`."""

    places: tuple[str, ...] = ("dialog",)
    hints: Mapping[str, str] = {}
    """Its own words for the footer, by command. An empty one leaves the command out."""

    def __init__(self, desk: Desk, title: str, position: Position, intro: Sequence[Line] = ()) -> None:
        super().__init__(classes=position)
        self.desk, self.is_in_band = desk, position in ("band", "side")
        self.floats = not self.is_in_band
        self.answer: Answer[T | None] = Answer(desk.turns)
        self.intro, self.status = Prose(intro, id="intro"), Prose(id="status")
        self.intro.display = bool(intro)
        set_titles(self, title)

    def compose(self) -> ComposeResult:
        yield self.intro
        yield from self.parts()
        yield self.status

    def parts(self) -> Iterable[Widget]:
        return ()

    async def start(self) -> None:
        """Called once it shows, before any key."""

    async def converse(self) -> T | None:
        await self._showing_errors(self.start)
        return await self.answer.wait()

    async def press(self, key: str) -> None:
        """A key that is no command."""

    async def paste(self, text: str) -> None:
        """Text that is pasted or typed."""

    async def clicked(self, click: Scrolling.Clicked) -> None:
        """A click on one of its parts."""

    async def act(self, name: str, *arguments: str) -> None:
        await self._showing_errors(lambda: getattr(self, f"do_{name}")(*arguments))

    def follow(self, action: Callable[[], Awaitable[object]]) -> None:
        """Work for a live preview. It holds up no key, and ends with the dialog."""
        self.desk.turns.follow(self, lambda: self._showing_errors(action))

    async def _showing_errors(self, action: Callable[[], Awaitable[object]]) -> None:
        try:
            await action()
        except RowsiftError as error:
            self.show_error(error)

    def show_error(self, error: RowsiftError) -> None:
        self.status.display = True
        self.status.show([[(f"✗ {self.worded(error)}", "bad")]])

    def worded(self, error: RowsiftError) -> str:
        return error_text(error, self.desk.bench.profile)

    async def do_accept(self) -> None:
        await self.do_cancel()

    async def do_cancel(self) -> None:
        self.answer.give(None)


def step_of(key: str) -> str:
    """Where nothing is typed, the keys that move in the panes move in a dialog too."""
    name, _, step = command.id.partition(" ") if (command := key_map(("anywhere",)).get(key)) else ("", "", "")
    return step if name == "moving.move" else ""


def typed_by(key: str) -> str | None:
    return " " if key == "space" else key if len(key) == 1 else None
