"""Bringing columns from another table on screen."""

import shutil
from pathlib import Path

from tests.support import SAMPLES, write
from tests.tui.driving import SMALL, workbench
from tests.tui.replaying import export_and_replay


async def test_orders_get_their_customers_and_a_near_miss_is_mended():
    shutil.copytree(SAMPLES / "customers", ".", dirs_exist_ok=True)
    async with workbench("orders.csv", size=SMALL) as user:
        await user.command("vlookup")
        await user.press(text="cust", then="enter")
        assert "10 of 12 rows match (83%)" in await user.screen()
        await user.press(text="disc", then="space enter 1 g f")
        assert "ELMWOD → ELMWOOD" in await user.screen()
        await user.press("down enter")
        assert user.counts == (11, 1, 0)

        await user.press("r", "lookups", "space")
        assert user.counts == (12, 0, 0)
        assert [column.kept for column in user.panes.result.columns][-2:] == [False, False]
        await user.press("space escape")
        rows = await export_and_replay(user)
    assert list(rows[3].values())[2:] == ["ELMWOOD", "415.20", "Elmwood School", "West"]


async def test_a_file_from_elsewhere_is_copied_only_if_it_is_used(monkeypatch):
    elsewhere = Path(shutil.copy(SAMPLES / "banks" / "categories.csv", ".")).resolve()
    Path("work/saved").mkdir(parents=True)
    monkeypatch.chdir("work")
    write("categories.csv", "something else\n")
    async with workbench(write("in.csv", "payee,amount\nNORTH RAIL 0042,5\nCorner Grocer,7\nBakery,2\n")) as user:
        await user.command("categorise")
        await user.press(text=str(elsewhere), then="enter enter escape")
        assert not Path("categories_2.csv").exists()

        await user.command("categorise")
        await user.press(text=str(elsewhere), then="enter enter enter")
        assert "The lookup reads the copy" in user.message
        rows = await export_and_replay(user, "saved/job.toml")
    assert [row["category"] for row in rows] == ["Travel", "Food", ""]
    assert str(elsewhere.parent) not in Path("saved/job.toml").read_text()
    assert Path("categories.csv").read_text() == "something else\n"
