"""A list in which several items can be ticked."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence

from textual.widget import Widget

from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.base import Dialog, Position, step_of
from rowsift_widgets.canvas import Scrolling
from rowsift_widgets.menu import TickMenu
from rowsift_widgets.text import Line


class TickDialog(Dialog[list[int]]):
    """Gives the positions of the ticked lines or, if there is none, of the one under the cursor."""

    places = ("ticks", "list", "dialog")

    def __init__(
        self,
        desk: Desk,
        title: str,
        lines: Sequence[Line],
        preview: Callable[[list[int]], Awaitable[str]],
        *,
        ticked: Collection[int] = (),
        exclusive: Collection[int] = (),
        position: Position = "side",
    ) -> None:
        """At most one of the `exclusive` lines can be ticked."""
        super().__init__(desk, title, position)
        self.add_class("listing")
        self.hints = {"accept": "apply", "cancel": "cancel"}
        self.menu, self._lines, self._preview = TickMenu(lines, self._box), lines, preview
        self._ticked, self._exclusive = set(ticked), set(exclusive)

    def parts(self) -> Iterable[Widget]:
        return [self.menu]

    @property
    def chosen(self) -> list[int]:
        return sorted(self._ticked) or [self.menu.item]

    async def start(self) -> None:
        self.menu.refresh()
        self.status.show([[("Working out the effect…", "muted")]])
        self.follow(self._show_effect)

    def _box(self, at: int) -> tuple[str, str]:
        box = ("(•) ", "( ) ") if at in self._exclusive else ("[x] ", "[ ] ")
        return (box[0], "good strong") if at in self._ticked else (box[1], "muted")

    async def _show_effect(self) -> None:
        chosen = self.chosen
        effect = await self._preview(chosen)
        if chosen == self.chosen:
            self.status.show([[("" if self._ticked else "This one: ", "muted"), (effect, "strong")]])

    async def press(self, key: str) -> None:
        await self.do_move(step_of(key))

    async def clicked(self, click: Scrolling.Clicked) -> None:
        if click.widget is self.menu:
            self.menu.go_to(click.row)
            await self.do_tick()

    async def do_move(self, step: str) -> None:
        self.menu.move(step)
        if not self._ticked:
            await self.start()

    async def do_tick(self) -> None:
        at = self.menu.item
        self._ticked ^= {at}
        if at in self._exclusive:
            self._ticked -= self._exclusive - {at}
        await self.start()

    async def do_tick_all(self) -> None:
        every = set(range(len(self._lines))) - self._exclusive
        self._ticked = set() if every <= self._ticked else self._ticked | every
        await self.start()

    async def do_accept(self) -> None:
        self.answer.give(self.chosen)
