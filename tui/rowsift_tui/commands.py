"""The one list of the main screen's commands. The bindings, the footer, the menu, help and the docs all come from it.

A module in `actions` adds to the list with the `command` decorator.
"""

from collections.abc import Awaitable, Callable, Sequence
from enum import Enum

from msgspec import Struct

from rowsift_tui.controller import Controller
from rowsift_tui.keys import Shortcut
from rowsift_tui.screens.main_screen import Pane
from rowsift_widgets.bars import Hint

CommandFunction = Callable[[Controller], Awaitable[object]]

_FOOTER_ORDER = ("pane", "fix", "edit", "drop", "rules", "export", "save", "undo", "details", "values", "find", "menu")
_MOST_NEEDED = ("help", "quit", "undo", "save", "export", "fix", "edit", "menu", "drop", "rules")
"""A footer that is too narrow keeps these first."""


class Group(Enum):
    """The headings of help, in order."""

    PROBLEMS = "Problems"
    ROWS = "Rows"
    RULES = "Rules and columns"
    FILES = "Files"
    HISTORY = "History"
    LOOKING = "Looking"
    MOVING = "Moving"
    GENERAL = "General"


class Where(Enum):
    """Where a command's keys work."""

    ANYWHERE = "Anywhere"
    PROBLEMS = "In the problem list"
    ROWS = "In the clean and rejected panes"

    def includes(self, pane: Pane) -> bool:
        if self is Where.ANYWHERE:
            return True
        return (self is Where.PROBLEMS) == (pane is Pane.PROBLEMS)


class Command(Struct, frozen=True):
    function: CommandFunction
    shortcut: Shortcut
    group: Group
    where: Where
    other_names: tuple[str, ...]
    needs_table: bool

    async def __call__(self, controller: Controller) -> None:
        controller.say("")
        if self.needs_table:
            await controller.wait_for_table()
        if self.where is Where.ROWS:
            # From the menu, it can be run while the problem list has the focus.
            controller.panes.focus_rows()
        await self.function(controller)
        controller.redraw()


_DECLARED: list[Command] = []


def command(
    title: str,
    *,
    help: str,
    group: Group,
    keys: str = "",
    also: str = "",
    hint: str = "",
    where: Where = Where.ANYWHERE,
    needs_table: bool = True,
) -> Callable[[CommandFunction], Command]:
    """Declare a function as a command.

    `keys` has spaces between them; with none, the command is only in the menu. `also` has the other words that people
    use for it, such as Excel's, with commas between them. `hint` is its word in the footer. With `needs_table`, it
    waits until every row is loaded.
    """

    def declare(function: CommandFunction) -> Command:
        shortcut = Shortcut(tuple(keys.split()), title, help, hint)
        other_names = tuple(name.strip() for name in also.split(",") if name.strip())
        declared = Command(function, shortcut, group, where, other_names, needs_table)
        _DECLARED.append(declared)
        return declared

    return declare


def all_commands() -> list[Command]:
    """Every command, group by group. The list is whole once `rowsift_tui.actions` has been imported."""
    groups = list(Group)
    return sorted(_DECLARED, key=lambda declared: groups.index(declared.group))


def footer_for(pane: Pane) -> list[Hint]:
    hints = []
    for declared in all_commands():
        word = declared.shortcut.hint
        if word and declared.where.includes(pane):
            hints.append(declared.shortcut.as_hint(word, rank=_position_or_last(word, _MOST_NEEDED)))
    return sorted(hints, key=lambda hint: _position_or_last(hint.word, _FOOTER_ORDER))


def _position_or_last(word: str, words: Sequence[str]) -> int:
    return words.index(word) if word in words else len(words)
