"""What reaches the terminal. ROWSIFT_SNAPSHOTS=update rewrites the snapshots."""

import os
import re
from pathlib import Path

import pytest
from rich.cells import cell_len

from rowsift_tui.screens.main_screen import Pane
from tests.support import write_csv
from tests.tui.driving import orders, workbench

HOSTILE = [
    "[/b]",
    "[red]x[/] [@click=app.quit]y",
    "\x1b[2J\x1b]0;title\x07",
    "a\tb\nc\x9b",
    "\u202eabc",
    "日本語" * 900,
]


@pytest.mark.parametrize(
    ("name", "size", "keys"),
    [
        ("wide", (120, 35), "down"),
        ("small", (80, 24), "3 !"),
        ("row", (80, 24), "3 enter"),
    ],
)
async def test_snapshots(name, size, keys):
    snapshot = Path(__file__).with_name("snapshots") / f"{name}.txt"
    async with orders(size=size) as user:
        await user.press(keys)
        screen = await user.screen()
    if os.environ.get("ROWSIFT_SNAPSHOTS") == "update":
        snapshot.write_text(screen, encoding="utf-8")
    assert screen == snapshot.read_text(encoding="utf-8")


async def test_text_is_never_markup_or_an_escape_code():
    name = "[b]x.csv" if os.name == "nt" else "[b]\x1b[31m.csv"
    rows = [HOSTILE[:3], *([text] * 3 for text in HOSTILE), HOSTILE[:4]]
    async with workbench(write_csv(name, rows), as_text=True, read={"header_line": 1, "delimiter": ","}) as user:
        screen = await user.screen()
        assert "[/b]" in screen and "[red]x[/]" in screen
        for keys in ("#", "f", "3 enter", "e", "right right F", "I", "r", "H", "L", "Q enter", "x", "^", "y"):
            await user.press(keys)
            assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", await user.screen()), keys
            if user.dialog:
                await user.press("escape")


@pytest.mark.parametrize("lead", ["", "a"])
async def test_a_dialog_keeps_wide_characters_where_the_panes_meet_behind_it(lead):
    async with workbench(write_csv("w.csv", [["k", "v"], ["a", lead + "長" * 300]]), size=(80, 24)) as user:
        await user.press("2 enter")
        rows = (await user.screen()).splitlines()
        assert sum("長" * 20 in row for row in rows) > 10
        assert not any("長  長" in row for row in rows)
        assert max(map(cell_len, rows)) == 80


async def test_without_colour_the_cursor_still_shows(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with orders() as user:
        await user.press("3")
        await user.screen()
        segments = user.controller.screen.grids[Pane.REJECTED].render_line(3)
        assert [segment.text.strip() for segment in segments if segment.style.reverse] == ["2"]


async def test_the_theme_is_remembered():
    async with orders() as user:
        await user.press("T")
    async with orders() as user:
        assert user.app.theme == "rowsift-light"
