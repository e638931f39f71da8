"""The menu: Textual's command palette, which finds each command by its title or by what else people call it."""

from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.command import Command as PaletteOption
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.containers import Vertical
from textual.widgets import OptionList

from rowsift_tui.commands import Command, Group, all_commands, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import on_top
from rowsift_tui.state.action_queue import Answer
from rowsift_widgets.bars import Hint, KeyBar
from rowsift_widgets.lines import rich_text, set_titles
from rowsift_widgets.text import Line, aligned


class Match(Struct, frozen=True):
    command: Command
    score: int = 0
    other_name: str = ""
    """The name by which it was found, unless that is its title or just what was typed."""


def menu_commands() -> list[Command]:
    return [listed for listed in all_commands() if listed.group is not Group.MOVING and listed is not open_menu]


def matches_for(search: str) -> list[Match]:
    """The commands that a search finds, with the best first."""
    matches = (max(_ways_to_match(listed, search), key=_score, default=None) for listed in menu_commands())
    return sorted(filter(None, matches), key=_score, reverse=True)


def _score(match: Match) -> int:
    return match.score


def _ways_to_match(candidate: Command, search: str) -> Iterator[Match]:
    """A title beats another name that fits as well, and either beats words found here and there."""
    shortcut = candidate.shortcut
    title_fit = _fit(shortcut.title, search)
    if title_fit:
        yield Match(candidate, 2 * title_fit + 1)
    for name in candidate.other_names:
        name_fit = _fit(name, search)
        if name_fit:
            is_what_was_typed = name.casefold() == search.casefold()
            yield Match(candidate, 2 * name_fit, "" if is_what_was_typed else name)
    if _fit(" ".join([shortcut.title, shortcut.help, *candidate.other_names]), search):
        yield Match(candidate, 1)


def _fit(name: str, search: str) -> int:
    """3 if the name is what was typed, 2 if it starts so, 1 if it has a word that starts with each typed one, or 0."""
    name = name.casefold()
    search = search.casefold()
    if name == search:
        return 3
    if name.startswith(search):
        return 2
    return int(all(f" {word}" in f" {name}" for word in search.split()))


def _lines(matches: list[Match]) -> list[Line]:
    rows = []
    for match in matches:
        shortcut = match.command.shortcut
        note = f"Also called {match.other_name}. {shortcut.help}" if match.other_name else shortcut.help
        rows.append([(shortcut.title, "strong"), ("".join(shortcut.shown_keys[:1]), "key"), (note, "muted")])
    return aligned(rows, widest=36)


class _Pick(Struct, frozen=True):
    """What a line of the palette stands for. The palette wants something to call, but `open_menu` does the running."""

    command: Command | None

    def __call__(self) -> None:
        pass


class _CommandProvider(Provider):
    async def discover(self) -> Hits:
        matches = [Match(listed) for listed in menu_commands()]
        for match, line in zip(matches, _lines(matches), strict=True):
            yield DiscoveryHit(rich_text(line, self.app.theme), _Pick(match.command))

    async def search(self, query: str) -> Hits:
        matches = matches_for(query)
        for match, line in zip(matches, _lines(matches), strict=True):
            yield Hit(match.score, rich_text(line, self.app.theme), _Pick(match.command))
        if not matches:
            nothing = [("Nothing matches. Backspace widens the search.", "muted")]
            yield Hit(0, rich_text(nothing, self.app.theme), _Pick(None))


class CommandMenu(CommandPalette):
    """The palette, which answers as a dialog does, so that keys typed ahead reach the command that it runs."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "Run", priority=True),
        Binding("escape,ctrl+c,ctrl+q", "cancel", "Cancel", priority=True),
        Binding("tab", "cursor_down", "Next command", priority=True),
        Binding("shift+tab", "command_list('cursor_up')", "Previous command", priority=True),
    ]

    def __init__(self, controller: Controller) -> None:
        super().__init__([_CommandProvider], placeholder="Type what you want to do")
        self._controller = controller
        self._answer: Answer[Command | None] = Answer(controller.queue)

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield KeyBar([Hint("enter", "enter", "run"), Hint("escape", "esc", "back")])

    async def ask(self) -> Command | None:
        async with on_top(self._controller, self):
            set_titles(self.query(Vertical).first(), "Commands")
            await self.workers.wait_for_complete()
            return await self._answer.wait()

    def action_accept(self) -> None:
        option = self.query_one(OptionList).highlighted_option
        pick = option.hit.command if isinstance(option, PaletteOption) else None
        if isinstance(pick, _Pick) and pick.command:
            self._answer.give(pick.command)

    def action_cancel(self) -> None:
        self._answer.give(None)

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        message.prevent_default()
        self.action_accept()

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if event.widget is self:
            self.action_cancel()


@command(
    "Commands",
    keys=": ctrl+p",
    help="Find any command by name, or by what other tools call it",
    hint="menu",
    group=Group.GENERAL,
    needs_table=False,
)
async def open_menu(controller: Controller) -> None:
    chosen = await CommandMenu(controller).ask()
    if chosen:
        await chosen(controller)
