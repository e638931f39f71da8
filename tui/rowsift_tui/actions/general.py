"""Help, the theme and quitting."""

from typing import Any

from msgspec import Struct

from rowsift_tui.actions.saving import settle_unsaved_work
from rowsift_tui.commands import Group, all_commands, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Dialog, Position, shortcuts_declared_by
from rowsift_tui.dialogs.pages import PageDialog
from rowsift_tui.keys import Shortcut
from rowsift_tui.preferences import prefer_theme
from rowsift_widgets.text import BLANK, Line, aligned
from rowsift_widgets.themes import DARK, LIGHT

_INTRODUCTION: tuple[Line, ...] = (
    [("Choose a problem, fix it, and watch its rows change sides. Then export, and save the profile to replay.", "")],
    [("The source is never changed, and everything can be undone.", "muted")],
    BLANK,
    [
        ("!", "bad"),
        (" fails a rule   ", ""),
        ("?", "warn"),
        (" has a warning   ", ""),
        ("~", "changed"),
        (" was changed   · odd white space", ""),
    ],
    [
        ("Under each heading: ", ""),
        ("━━", "good"),
        (" sound  ", ""),
        ("╍╍", "warn"),
        (" warned  ", ""),
        ("╍╍", "bad"),
        (" failing  ", ""),
        ("──", "frame"),
        (" empty", ""),
    ],
)


class KeyEntry(Struct, frozen=True):
    """A line of help, and of the docs' page of keys."""

    heading: str
    shortcut: Shortcut
    where: str = ""
    """Where a command of the main screen works. For a dialog's key, the heading says that."""


def key_entries() -> list[KeyEntry]:
    """The main screen's commands, and then the keys of each dialog, from the most general to the most particular."""
    entries = [KeyEntry(declared.group.value, declared.shortcut, declared.where.value) for declared in all_commands()]
    dialog_classes: list[type[Dialog[Any]]] = [Dialog]
    for dialog_class in dialog_classes:
        dialog_classes += sorted(dialog_class.__subclasses__(), key=lambda subclass: subclass.__name__)
        for shortcut in shortcuts_declared_by(dialog_class).values():
            entries.append(KeyEntry(dialog_class.keys_heading, shortcut))
    return entries


@command(
    "Help",
    keys="? f1",
    help="Every key, and what the marks mean",
    also="keys, shortcuts, manual",
    hint="help",
    group=Group.GENERAL,
    needs_table=False,
)
async def show_help(controller: Controller) -> None:
    entries = key_entries()
    rows = []
    for entry in entries:
        shortcut = entry.shortcut
        keys = " ".join(shortcut.shown_keys[:2]) if shortcut.keys else ":"
        rows.append([(keys, "key"), (shortcut.title, ""), (shortcut.help, "muted")])

    lines = list(_INTRODUCTION)
    heading = None
    for entry, row in zip(entries, aligned(rows, widest=36), strict=True):
        if entry.heading != heading:
            heading = entry.heading
            lines += [BLANK, [(heading, "strong accent")]]
        lines.append(row)
    await PageDialog(controller, "Help", lines, Position.FULL).ask()


@command(
    "Light or dark theme",
    keys="T",
    help="Remembered for next time",
    also="colours, colors, appearance",
    group=Group.GENERAL,
    needs_table=False,
)
async def switch_theme(controller: Controller) -> None:
    app = controller.app
    if app.no_color:
        controller.say("NO_COLOR is set, so there are no themes.", "muted")
        return
    app.theme = LIGHT.name if app.theme == DARK.name else DARK.name
    prefer_theme(app.theme)


@command(
    "Quit",
    keys="q ctrl+q ctrl+c",
    help="Asks first if there is unsaved work",
    also="exit, close",
    hint="quit",
    group=Group.GENERAL,
    needs_table=False,
)
async def quit_workbench(controller: Controller) -> None:
    if await settle_unsaved_work(controller, "Quit"):
        controller.queue.close()
        controller.app.exit()
