"""The Textual application. It only turns the terminal's events into turns at the desk."""

import asyncio
import os
import signal
from contextlib import suppress
from functools import partial

from textual import events
from textual.app import App
from textual.screen import Screen

from rowsift_tui.commands import key_map
from rowsift_tui.desk import Desk
from rowsift_tui.preferences import preferred_theme
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.bars import KeyBar
from rowsift_widgets.canvas import Scrolling
from rowsift_widgets.themes import THEMES


class RowsiftApp(App[None], inherit_bindings=False):
    TITLE = "rowsift"
    CSS_PATH = "workbench.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, bench: Workbench) -> None:
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = "ansi-dark" if self.no_color else preferred_theme()
        self.crash: BaseException | None = None
        """Raised once the terminal is restored. Textual's own report would print local values, passwords among them."""
        self.desk = Desk(self, bench, self._end_with)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return {"quiet": "ansi_default", "frame": "ansi_default"}

    def get_default_screen(self) -> Screen[None]:
        return self.desk.board

    def on_mount(self) -> None:
        for name in ("SIGTERM", "SIGINT") if not self.is_headless else ():
            with suppress(AttributeError, NotImplementedError):
                number = getattr(signal, name)
                asyncio.get_running_loop().add_signal_handler(number, partial(self.exit, return_code=128 + number))
        self.desk.loader.start()

    def on_unmount(self) -> None:
        self.desk.turns.close()
        self.desk.bench.close()

    def on_resize(self) -> None:
        self.call_after_refresh(self.desk.redraw)

    def _end_with(self, error: BaseException) -> None:
        self.crash = error
        self.desk.turns.close()
        self.exit(return_code=1)

    async def on_event(self, event: events.Event) -> None:
        # Textual would hand a key to whatever has focus as it arrives. Here it waits for the keys before it.
        if isinstance(event, events.Key):
            self.press(event.character if event.is_printable and event.character != " " else event.key)
        elif isinstance(event, events.Paste):
            self.desk.turns.submit(partial(self._paste, event.text))
        else:
            await super().on_event(event)

    def press(self, key: str | None) -> None:
        """A character, or the name of a key."""
        if key and not self.desk.turns.interrupt(key):
            self.desk.turns.submit(partial(self.obey, key))

    async def obey(self, key: str) -> None:
        desk = self.desk
        if command := key_map(desk.places).get(key):
            await desk.run(command)
        elif desk.dialogs:
            await desk.dialogs[-1].press(key)

    async def _paste(self, text: str) -> None:
        if self.desk.dialogs:
            await self.desk.dialogs[-1].paste(text)

    def on_key_bar_pressed(self, message: KeyBar.Pressed) -> None:
        for command in self.desk.hinted[message.position :][:1]:
            self.press(command.keys[0])

    def on_scrolling_clicked(self, click: Scrolling.Clicked) -> None:
        from rowsift_tui.features.mouse import clicked

        self.desk.turns.submit(partial(clicked, self.desk, click))

    async def idle(self) -> None:
        """For tests and scripts: wait until every key has acted, and loading, previews and the autosave are done."""
        await self.desk.turns.idle()
        while not self.desk.turns.is_idle:
            await self.desk.turns.idle()
        if self.crash:
            raise self.crash
