"""What changed since last week, on screen."""

import shutil
from pathlib import Path

import pytest

from tests.support import SAMPLES, command, read_csv, write
from tests.tui.driving import SMALL, workbench


async def compare_with(user, name):
    await user.command("diff")
    await user.press(text=name, then="enter")


@pytest.mark.parametrize("profile", ["prices.toml", None])
async def test_changes_are_marked_and_exported_as_the_command_writes_them(profile):
    shutil.copytree(SAMPLES / "prices", ".", dirs_exist_ok=True)
    async with workbench("february.csv", profile=profile, size=SMALL) as user:
        await compare_with(user, "january.csv")
        await user.press("enter")
        assert user.dialog == "From january.csv to february.csv, by SKU"
        assert "~24.50 → 26.00" in await user.screen()
        await user.press("x", "screen.csv", "enter")
    options = ["-p", profile] if profile else ["--key", "SKU"]
    command("diff", "january.csv", "february.csv", *options, "-o", "command.csv")
    assert Path("screen.csv").read_bytes() == Path("command.csv").read_bytes()


async def test_a_key_of_two_columns_is_proposed_and_the_changes_are_narrowed_and_swapped():
    old = write("old.csv", "shop,item,price\nA,pen,1.50\nA,ink,4.00\nB,pen,1.60\n")
    async with workbench(write("new.csv", "shop,item,price\nA,pen,1.55\nB,pen,1.60\nB,pad,2.00\n")) as user:
        await compare_with(user, old)
        assert "1 added, 1 removed, 1 changed, 1 unchanged" in await user.screen()
        await user.press("space enter")
        assert "The key repeats" in await user.screen()
        await user.press("space enter tab x", "added.csv", "enter")
        await user.press("x", old, "enter")
        assert "old.csv" in await user.screen() and read_csv(old)[0]["price"] == "1.50"
        await user.press("escape s tab enter")
        assert user.line == 4
    assert [(row["item"], row["_change"]) for row in read_csv("added.csv")] == [("pad", "added")]
