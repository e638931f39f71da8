"""Whatever is pressed, the workbench stays up and shows the truth."""

import random
from pathlib import Path

import pytest

from rowsift.session import Session
from rowsift_tui.commands import COMMANDS
from tests.support import FUZZ, write
from tests.tui.driving import ORDERS, RULES, workbench

# The file picker is left out: from it, random keys could reach any folder.
_LEFT_OUT = {"q", "ctrl+q", "ctrl+c", "o", "ctrl+o", "P", ":", "ctrl+p"}
KEYS = sorted({key for one in COMMANDS for key in one.keys} - _LEFT_OUT)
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
        desk = user.desk
        for _ in range(12):
            for _ in range(12):
                for key in chance.choice(TEXTS) if chance.random() < 0.12 else [chance.choice(KEYS)]:
                    desk.turns.submit(lambda key=key: _press_safely(user, key))
            await user.settle()
            if user.dialog != "Cannot open it" and chance.random() < 0.5:
                await user.click(None, chance.randrange(size[0]), chance.randrange(size[1] - 1))
            if (scene := desk.panes.shown) and not desk.dialogs:
                assert scene.result.document == desk.bench.document
                assert all(grid.cursor < max(grid.count, 1) for grid in desk.board.grids)
        await user.press("escape " * 4)
        if desk.panes.shown:
            fresh = Session(["in.txt"], desk.bench.document, suggest=False).load()
            assert fresh.counts == desk.panes.result.counts
    assert Path("in.txt").read_text(encoding="utf-8") == text


async def _press_safely(user, key):
    """No path that leaves the test's folder is ever typed, and no way out of a failure is taken."""
    if user.dialog == "Cannot open it":
        key = "escape"
    if not (user.dialog and key in ("/", "~")):
        await user.app.obey("space" if key == " " else key)
