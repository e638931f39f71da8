"""The tutorial's keys do what it says."""

import re
from pathlib import Path

from scripts.tutorial import PAGE, steps
from tests.support import command, read_csv, read_jsonl
from tests.tui.driving import weekly


async def test_the_screen_says_what_the_tutorial_does():
    text = PAGE.read_text("utf-8")
    assert len(steps()) == len(re.findall(r"(?m)^\| (?!Keys|---)", text))
    async with weekly() as user:
        for step in steps():
            await user.press(" ".join(step.keys))
            screen = await user.screen()
            assert step.says in screen and "✗" not in screen, f"{step}\n{screen}"
        await user.press("q")
        assert user.app.return_code == 0

    command(*re.search(r"(?m)^rowsift (run .*)", text)[1].split())
    assert any('(probably "Furniture")' in row["_reasons"] for row in read_csv("week2.rejects.csv"))
    assert len(read_jsonl("week2.jsonl")) > 1800
    command("run", "week1.csv", "-p", "week1.toml", "--edits", "week1.edits.jsonl", "-o", "again.jsonl")
    assert Path("again.jsonl").read_bytes() == Path("week1.clean.jsonl").read_bytes()


def test_the_pictures_need_nothing_from_outside():
    for picture in (PAGE.parent / "images").glob("*.svg"):
        assert re.findall(r"https?://[^/]*", picture.read_text("utf-8")) == ["http://www.w3.org"], picture.name
