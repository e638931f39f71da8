"""The one list of commands, and the menu that searches it."""

import pytest

from rowsift_tui.actions.menu import matches_for
from rowsift_tui.commands import all_commands
from rowsift_tui.screens.main_screen import Pane
from tests.tui.driving import orders


@pytest.mark.parametrize("pane", Pane)
def test_no_key_is_taken_twice(pane):
    keys = [key for command in all_commands() if command.where.includes(pane) for key in command.shortcut.keys]
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize(
    ("search", "title"),
    [
        ("undo", "Undo"),
        ("pivot", "Group and pivot"),
        ("group", "Group and pivot"),
        ("move", "Choose columns"),
        ("transform", "Change this column"),
        ("dedupe", "Remove duplicates"),
        ("text to columns", "Split this column"),
        ("facet", "Value counts"),
        ("delete column", "Exclude or include this column"),
        ("average", "Column summary"),
        ("cluster", "Merge spelling variants"),
    ],
)
def test_the_menu_finds_a_command_by_what_people_call_it(search, title):
    assert matches_for(search)[0].command.shortcut.title == title


async def test_keys_typed_ahead_go_through_the_menu_into_the_dialog_that_it_opens():
    async with orders() as user:
        for key in ["2", ":", *"rename", "enter", *"code", "enter"]:
            user.app.press(key)
        await user.settle()
        assert user.panes.column.name == "code"


async def test_the_menu_stays_open_when_nothing_matches():
    async with orders() as user:
        await user.command("zzz")
        assert "Nothing matches" in await user.screen()
        await user.press("escape 3 d")
        assert user.counts == (3, 2, 1)


async def test_help_lists_the_keys_of_dialogs_too():
    async with orders() as user:
        await user.press("?")
        seen = ""
        for _ in range(9):
            seen += await user.screen()
            await user.press("pagedown")
        assert "Fix this problem" in seen
        assert "Switch off or on" in seen
