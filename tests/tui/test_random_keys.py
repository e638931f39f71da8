"""Whatever is pressed, the workbench stays up and shows the truth."""

import random
from functools import partial
from pathlib import Path

import pytest

from rowsift.session import Session
from rowsift_tui.actions.general import key_entries
from rowsift_tui.app import key_event
from tests.support import FUZZ, write
from tests.tui.driving import ORDERS, RULES, workbench

# The file picker is left out: from it, random keys could reach any folder.
_LEFT_OUT = {"q", "ctrl+q", "ctrl+c", "o", "ctrl+o", "P", ":", "ctrl+p"}
KEYS = sorted({key for entry in key_entries() for key in entry.shortcut.keys} - _LEFT_OUT)
KEYS += ["enter"] * 14 + ["escape"] * 8 + ["down"] * 8 + ["right", "f", "r", "backspace", "space", "tab"] * 3
TEXTS = ["1", "0", "qty > 1", "item", "a, b", "a = b", "(", '"', "[b]", "日本", "x.csv", "SELECT 1"]
SOURCES = [
    ORDERS,
    ORDERS + "".join(f'{n % 70},{"pen" if n % 9 else "Pen "},{n % 5},"{n},5"\n' for n in range(90)),
    "id,item,qty,price\n",
    "id,thing,qty\n1,日本語,03/04/2026\n1,,05/06/2026\n",
    '{"id": 1, "item": {"a": [1]}, "qty": 0, "price": 1}\n{oops\n{"id": "x", "late": true}\n',
]


@pytest.mark.parametrize("seed", range(len(SOURCES) * FUZZ))
async def test_random_keys(seed):
    chance = random.Random(seed)
    text = SOURCES[seed % len(SOURCES)]
    profile = write("rules.toml", RULES) if chance.random() < 0.6 else None
    size = chance.choice([(80, 24), (120, 35), (40, 12)])
    async with workbench(write("in.txt", text), profile=profile, size=size) as user:
        for _ in range(8):
            for key in random_keys(chance):
                user.controller.queue.submit(partial(press_safely, user, key))
            await user.settle()
            if user.dialog != "Cannot open it" and chance.random() < 0.5:
                await user.click(None, chance.randrange(size[0]), chance.randrange(size[1] - 1))
            if user.panes.shown and not user.dialog:
                assert user.panes.result.document == user.workbench.document
                for grid in user.controller.screen.grids.values():
                    assert grid.cursor_row < max(grid.row_count, 1)
        await user.press("escape " * 4)
        if user.panes.shown:
            fresh = Session(["in.txt"], user.workbench.document, suggest=False).load()
            assert fresh.counts == user.panes.result.counts
    assert Path("in.txt").read_text(encoding="utf-8") == text


def random_keys(chance):
    for _ in range(12):
        if chance.random() < 0.12:
            yield from chance.choice(TEXTS)
        else:
            yield chance.choice(KEYS)


async def press_safely(user, key):
    """No path that leaves the test's folder is ever typed, and no way out of a failure is taken."""
    if user.dialog == "Cannot open it":
        key = "escape"
    if not (user.dialog and key in ("/", "~")):
        await user.app.obey(key_event(key))
