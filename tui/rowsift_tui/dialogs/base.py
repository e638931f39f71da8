"""What all dialogs share: a frame, a status line, keys, and an answer that an action waits for."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from enum import Enum
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.message import Message
from textual.screen import ModalScreen, Screen
from textual.widget import Widget

from rowsift.errors import RowsiftError
from rowsift_tui.controller import Controller
from rowsift_tui.keys import Shortcut
from rowsift_tui.screens.main_screen import Band
from rowsift_tui.state.action_queue import Action, Answer
from rowsift_tui.words import error_text
from rowsift_widgets.bars import Hint, KeyBar
from rowsift_widgets.lines import Lines, set_titles
from rowsift_widgets.moves import Move
from rowsift_widgets.text import Line

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., Awaitable[None]])

_SHORTCUTS: dict[object, Shortcut] = {}
"""By the method that each one calls."""


def key(keys: str, title: str, help: str, hint: str = "") -> Callable[[Method], Method]:
    """Bind keys, with spaces between them, to a dialog's `action_` method. A subclass may override the method."""

    def declare(method: Method) -> Method:
        _SHORTCUTS[method] = Shortcut(tuple(keys.split()), title, help, hint)
        return method

    return declare


def shortcuts_declared_by(dialog_class: type) -> dict[str, Shortcut]:
    """The keys that a class itself declares, by the name of their action."""
    methods = {name: member for name, member in vars(dialog_class).items() if name.startswith("action_")}
    return {
        name.removeprefix("action_"): _SHORTCUTS[method] for name, method in methods.items() if method in _SHORTCUTS
    }


class Position(Enum):
    """Where a dialog goes. The values are classes in workbench.tcss."""

    BAND = "band"
    """In the problem list's place, with the rows in sight for a preview."""
    SIDE = "side"
    """The same, but beside the problem list if there is room."""
    CENTRE = "centre"
    FULL = "full"


class Frame(VerticalGroup):
    """A dialog's border, and all that is in it."""

    class Resized(Message):
        """Textual's own event for this does not reach the screen."""

    def on_resize(self) -> None:
        self.post_message(self.Resized())


@asynccontextmanager
async def on_top(controller: Controller, screen: Screen[Any]) -> AsyncIterator[None]:
    """Show a modal screen over the main one within this block. A dialog that was there is set aside meanwhile.

    It is not left underneath, because Textual repaints the main screen through one modal screen, but not through two.
    """
    app = controller.app
    set_aside = app.screen if controller.has_dialog else None
    earlier_band = controller.panes.band
    with app.batch_update():
        controller.panes.band = screen.first_band if isinstance(screen, Dialog) else None
        if set_aside:
            # Textual keeps a screen that is installed, and discards any other that it leaves.
            app.install_screen(set_aside, name=str(id(set_aside)))
            await app.switch_screen(screen)
        else:
            await app.push_screen(screen)
        controller.redraw()
    try:
        yield
    finally:
        controller.queue.cancel_background(screen)
        if not controller.queue.is_closed:
            controller.panes.band = earlier_band
            await _go_back_to(controller, set_aside)


async def _go_back_to(controller: Controller, dialog: Screen[Any] | None) -> None:
    app = controller.app
    with app.batch_update():
        if dialog:
            app.uninstall_screen(dialog)
            await app.switch_screen(dialog)
        else:
            await app.pop_screen()
        controller.redraw()
    controller.queue.submit(controller.follow_up_loading)


class Dialog(ModalScreen[None], Generic[T], inherit_bindings=False):
    """A modal screen whose keys act in the queue's order. `await dialog.ask()` shows it, and gives its answer."""

    AUTO_FOCUS = ""
    keys_heading: ClassVar[str] = "In every dialog"
    """The heading under which help lists the keys that this class declares."""

    def __init_subclass__(cls, **options: Any) -> None:
        cls.BINDINGS = _bindings_for(cls)
        super().__init_subclass__(**options)

    def __init__(self, controller: Controller, title: str, position: Position, intro: Sequence[Line] = ()) -> None:
        super().__init__(classes=position.value)
        # Textual would add these after the first layout, and then need another.
        self.add_class(*(controller.screen.classes & {"narrow", "wide", "short", "tall"}))
        self.controller = controller
        self.position = position
        self.answer: Answer[T | None] = Answer(controller.queue)
        self.hint_words: dict[str, str] = {}
        """Its own words for the footer, by action, as in {"accept": "save"}. An empty word leaves the key out."""
        self.intro = Lines(intro, id="intro")
        self.intro.display = bool(intro)
        self.status = Lines(id="status")
        self.frame = Frame()
        set_titles(self.frame, title)

    # What a subclass fills in

    def compose_body(self) -> Iterable[Widget]:
        return ()

    async def start(self) -> None:
        """Called once the dialog shows, before any key."""

    def typing_target(self) -> Widget | None:
        """The widget that typing goes to."""
        return None

    def worded(self, error: RowsiftError) -> str:
        return error_text(error, self.controller.profile)

    @key("enter", "Confirm", "Apply, choose or run", hint="confirm")
    async def action_accept(self) -> None:
        self.answer.give(None)

    @key("escape ctrl+c ctrl+q", "Cancel", "Close, and put everything back", hint="back")
    async def action_cancel(self) -> None:
        self.answer.give(None)

    # What it can call

    async def ask(self) -> T | None:
        """Show the dialog until it is answered. The answer is None if the user backs out."""
        async with on_top(self.controller, self):
            self.take_focus()
            await self.showing_errors(self.start)
            return await self.answer.wait()

    def in_background(self, action: Action) -> None:
        """Do the work of a live preview. It holds up no key, only the latest runs, and it ends with the dialog."""
        self.controller.queue.in_background(self, partial(self.showing_errors, action))

    def in_turn(self, action: Action) -> None:
        """Act on a click after the keys that came before it, if the dialog is then still on top."""

        async def act() -> None:
            if self.controller.app.screen is self:
                await self.showing_errors(action)

        self.controller.queue.submit(act)

    async def showing_errors(self, action: Action) -> None:
        try:
            await action()
        except RowsiftError as error:
            self.show_error([(f"✗ {self.worded(error)}", "bad")])

    def show_error(self, line: Line) -> None:
        self.show_status(line)

    def show_status(self, *lines: Line) -> None:
        if not self.status.display:
            self.status.display = True
        self.status.show(lines)

    def take_focus(self) -> None:
        self.set_focus(self.typing_target(), scroll_visible=False)

    # Layout

    def compose(self) -> ComposeResult:
        with self.frame:
            yield self.intro
            yield from self.compose_body()
            yield self.status
        yield KeyBar(_footer_for(type(self), self.hint_words))

    @property
    def first_band(self) -> Band | None:
        """The room that the main screen makes for it, until its height is known."""
        if self.position not in (Position.BAND, Position.SIDE):
            return None
        return Band(None, is_beside_problems=self.position is Position.SIDE)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # Textual would work out every widget's styles a second time.
        event.refresh_styles = False

    def on_frame_resized(self) -> None:
        band = self.first_band
        height = self.frame.outer_size.height
        if band and height and self.is_active:
            self.controller.panes.band = Band(height, band.is_beside_problems)
            self.controller.redraw()


def _bindings_for(dialog_class: type) -> list[Any]:
    """Bindings for the keys of a class and of its bases. Where they share a key, the class's own wins."""
    by_key = {}
    for declaring_class in reversed(dialog_class.__mro__):
        for action, shortcut in shortcuts_declared_by(declaring_class).items():
            for name in shortcut.keys:
                # With priority, it comes before the bindings of the widget that has the focus.
                by_key[name] = Binding(name, action, shortcut.title, priority=True)
    return list(by_key.values())


def _footer_for(dialog_class: type, words: Mapping[str, str]) -> list[Hint]:
    """Enter comes first and Esc last, and these two stay longest in a narrow footer."""
    hints = {}
    for declaring_class in reversed(dialog_class.__mro__):
        for action, shortcut in shortcuts_declared_by(declaring_class).items():
            word = words.get(action, shortcut.hint)
            if word:
                hints[action] = shortcut.as_hint(word, rank=0 if declaring_class is Dialog else 1)
    return [hints[action] for action in sorted(hints, key=lambda action: action == "cancel")]


class MovingDialog(Dialog[T]):
    """A dialog with a list, a table or a page to move in. Where nothing is typed, j, k, g and G move as well."""

    keys_heading = "In a list"

    def move(self, move: Move) -> None:
        raise NotImplementedError

    @key("up shift+tab k", "Up", "One line")
    async def action_up(self) -> None:
        self.move(Move.UP)

    @key("down tab j", "Down", "One line")
    async def action_down(self) -> None:
        self.move(Move.DOWN)

    @key("pageup ctrl+b", "Page up", "One screen")
    async def action_previous_page(self) -> None:
        self.move(Move.PAGE_UP)

    @key("pagedown ctrl+f", "Page down", "One screen")
    async def action_next_page(self) -> None:
        self.move(Move.PAGE_DOWN)

    @key("home g", "Top", "The first line")
    async def action_top(self) -> None:
        self.move(Move.TOP)

    @key("end G", "Bottom", "The last line")
    async def action_bottom(self) -> None:
        self.move(Move.BOTTOM)
