"""The Textual application. It binds the commands, and gives each key and click its turn in the queue."""

import asyncio
import os
import signal
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import OptionList

from rowsift_tui import garbage
from rowsift_tui.actions import moving, offers
from rowsift_tui.commands import all_commands, footer_for
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Dialog
from rowsift_tui.keyboard import deliver
from rowsift_tui.preferences import preferred_theme
from rowsift_tui.screens.main_screen import NARROW_BELOW, TALL_FROM, Pane
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.bars import KeyBar
from rowsift_widgets.grid import Grid
from rowsift_widgets.themes import THEMES

_COMMANDS = all_commands()


def key_event(key: str) -> events.Key:
    """The event that a terminal would send for a key, given its name or the character that it types."""
    if key in ("space", " "):
        return events.Key("space", " ")
    if len(key) > 1:
        return events.Key(key, None)
    if key == ",":
        return events.Key("comma", key)
    # A binding knows Textual's name for each sign, such as "question_mark".
    (binding,) = Binding.make_bindings([Binding(key, "")])
    return events.Key(binding.key, key)


class RowsiftApp(App[None], inherit_bindings=False):
    TITLE = "rowsift"
    CSS_PATH = "workbench.tcss"
    ALLOW_SELECT = False
    # The palette is opened by a command of ours, so that it waits its turn.
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (NARROW_BELOW, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (TALL_FROM, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(",".join(command.shortcut.keys), f"command({number})", command.shortcut.title)
        for number, command in enumerate(_COMMANDS)
        if command.shortcut.keys
    ]

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = "ansi-dark" if self.no_color else preferred_theme()
        self.crash: BaseException | None = None
        """Raised once the terminal is restored. Textual's own report would print local values, passwords among them."""
        self._next_collection: asyncio.TimerHandle | None = None
        self.controller = Controller(
            self,
            workbench,
            footers={pane: footer_for(pane) for pane in Pane},
            on_loaded=offers.make_offers,
            on_crash=self._end_with_crash,
        )

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return {"quiet": "ansi_default", "frame": "ansi_default"}

    def get_default_screen(self) -> Screen[None]:
        return self.controller.screen

    def on_mount(self) -> None:
        if not self.is_headless and os.name != "nt":
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, partial(self.exit, return_code=128 + number))
        self.controller.queue.open()
        self.controller.start_loading()

    def on_unmount(self) -> None:
        self.controller.queue.close()
        self.controller.workbench.close()

    def on_resize(self) -> None:
        self.call_after_refresh(self.controller.redraw)

    def _end_with_crash(self, error: BaseException) -> None:
        self.crash = error
        self.controller.queue.close()
        self.exit(return_code=1)

    # Keys

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent):
            self._collect_garbage_later()
        if isinstance(event, events.Key | events.Paste):
            self._queue_input(event)
        else:
            await super().on_event(event)

    def _collect_garbage_later(self) -> None:
        if self._next_collection:
            self._next_collection.cancel()
        self._next_collection = asyncio.get_running_loop().call_later(garbage.QUIET_SECONDS, garbage.collect_if_due)

    def press(self, key: str) -> None:
        """Queue a key, given its name or the character that it types."""
        self._queue_input(key_event(key))

    def _queue_input(self, event: events.Key | events.Paste) -> None:
        queue = self.controller.queue
        has_interrupted = isinstance(event, events.Key) and queue.interrupt(event.key)
        if not has_interrupted:
            queue.submit(partial(self.obey, event))

    async def obey(self, event: events.Key | events.Paste) -> None:
        """Act on a key or a paste whose turn has come."""
        # Textual takes the focus from every widget while the terminal's window does not have it.
        self.app_focus = True
        screen = self.screen
        if isinstance(screen, Dialog):
            screen.take_focus()
            await screen.showing_errors(partial(deliver, self, event))
        else:
            await deliver(self, event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "command" and isinstance(parameters[0], int):
            return _COMMANDS[parameters[0]].where.includes(self.controller.panes.focus)
        return True

    async def action_command(self, number: int) -> None:
        await _COMMANDS[number](self.controller)

    # Clicks

    def on_key_bar_pressed(self, message: KeyBar.Pressed) -> None:
        self.press(message.key)

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        if message.option_list is self.controller.screen.problems:
            self.controller.queue.submit(partial(moving.click_problem, self.controller, message.option_index))

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.controller.screen.problems and event.chain > 1:
            self.press("enter")

    def on_grid_clicked(self, click: Grid.Clicked) -> None:
        if click.grid not in self.controller.screen.grids.values():
            return
        self.controller.queue.submit(partial(moving.click_rows, self.controller, click))
        if click.is_double and click.row is not None:
            self.press("enter")

    async def wait_until_idle(self) -> None:
        """For tests and scripts: wait until every key has acted, and loading, previews and the autosave are done."""
        await self.controller.queue.wait_until_idle()
        if self.crash:
            raise self.crash
