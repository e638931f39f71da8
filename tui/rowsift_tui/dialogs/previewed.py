"""Choosing among a few changes, with the panes showing the one under the cursor."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from rowsift.profile import Profile
from rowsift.session import Session
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position
from rowsift_tui.dialogs.lists import Item, PickDialog
from rowsift_tui.screens.captions import effect
from rowsift_widgets.moves import Move


class Change(Struct, frozen=True):
    title: str
    make: Callable[[Session], Profile]
    """Runs on the session's thread."""


_NO_CHANGE = Change("Leave it as it is", lambda session: session.document.profile)


class _ChangesDialog(PickDialog[Change]):
    def __init__(self, controller: Controller, title: str, reason: str, changes: Sequence[Change]) -> None:
        items = [Item(change, [(change.title, "strong")]) for change in (*changes, _NO_CHANGE)]
        super().__init__(controller, title, items, verb="apply", position=Position.BAND, intro=[[(reason, "")]])
        # A failed check is explained after the counts.
        self.status.styles.height = 2
        self._before = controller.panes.result

    async def start(self) -> None:
        self.in_background(self._preview)

    def move(self, move: Move) -> None:
        super().move(move)
        self.in_background(self._preview)

    async def _preview(self) -> None:
        change = self.current
        if change:
            controller = self.controller
            after = await controller.preview(await controller.work(lambda: change.make(controller.session)))
            self.show_status([(effect(self._before, after), "strong")])


async def offer_changes(controller: Controller, title: str, reason: str, changes: Sequence[Change]) -> bool:
    """Let the user make one of the changes, or none. Returns False if they back out."""
    chosen = await _ChangesDialog(controller, title, reason, changes).ask()
    if chosen is None or chosen is _NO_CHANGE:
        await controller.update_view()
    else:
        await controller.change(chosen.title, chosen.make)
    return chosen is not None
