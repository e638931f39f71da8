"""The palette, help, the theme and quitting."""

from itertools import groupby

from rowsift_tui.board import CLEAN, PROBLEMS
from rowsift_tui.commands import COMMANDS, MAIN_PLACES, PLACES
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.lists import Item, ListDialog
from rowsift_tui.dialogs.pages import PageDialog
from rowsift_tui.features.saving import settle_unsaved
from rowsift_tui.preferences import prefer_theme
from rowsift_widgets.text import Line, aligned
from rowsift_widgets.themes import DARK, LIGHT

_INTRODUCTION: tuple[Line, ...] = (
    [("Choose a problem, fix it, and watch its rows change sides. Then export, and save the profile to replay.", "")],
    [("The source is never changed, and everything can be undone.", "muted")],
    (),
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


async def palette(desk: Desk) -> None:
    commands = [
        one for one in COMMANDS if one.where in MAIN_PLACES and one.group != "Moving" and one.title != "Commands"
    ]
    lines = aligned(
        [(one.title, "strong"), ("".join(one.shown_keys[:1]), "key"), (one.help, "muted")] for one in commands
    )
    items = [Item(one, line, one.title) for one, line in zip(commands, lines, strict=True)]
    if command := await desk.ask(ListDialog(desk, "Commands", items, verb="run", search="Type what you want to do")):
        if command.where == "rows" and desk.panes.focus == PROBLEMS:
            desk.panes.focus = CLEAN + desk.panes.side
        await desk.run(command)


async def show_help(desk: Desk) -> None:
    rows = aligned(
        [(" ".join(one.shown_keys[:2]) or ":", "key"), (one.title, ""), (one.help, "muted")] for one in COMMANDS
    )
    lines = list(_INTRODUCTION)
    titled = (
        (one.group if one.where in MAIN_PLACES else PLACES[one.where], row)
        for one, row in zip(COMMANDS, rows, strict=True)
    )
    for title, group in groupby(titled, lambda pair: pair[0]):
        lines += [(), [(title, "strong accent")], *(row for _, row in group)]
    await desk.ask(PageDialog(desk, "Help", lines, "full"))


async def switch_theme(desk: Desk) -> None:
    if desk.app.no_color:
        desk.say("NO_COLOR is set, so there are no themes.", "muted")
        return
    desk.app.theme = LIGHT.name if desk.app.theme == DARK.name else DARK.name
    prefer_theme(desk.app.theme)


async def leave(desk: Desk) -> None:
    if await settle_unsaved(desk, "Quit"):
        desk.turns.close()
        desk.app.exit()
