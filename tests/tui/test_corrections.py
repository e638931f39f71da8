"""Taking back a corrected rejects file."""

import shutil
from pathlib import Path

import openpyxl

import rowsift
from tests.support import SAMPLES, write
from tests.tui.driving import orders, workbench

SOURCE = "corrections/deliveries.csv"
PROFILE = "corrections/deliveries.toml"


def deliveries(**options):
    shutil.copytree(SAMPLES / "corrections", "corrections")
    return workbench(SOURCE, profile=PROFILE, **options)


async def test_corrections_are_shown_first_and_are_one_step_of_undo():
    async with deliveries() as user:
        await user.command("corrections")
        await user.press(text="corrections/returned.csv", then="enter")
        screen = await user.screen()
        assert "+3 clean, -3 rejected" in screen
        assert ["3", "Boxes", "a", "few", "3", "clean"] in [line.strip("│▸ ").split() for line in screen.splitlines()]
        assert user.counts == (2, 4, 0)
        await user.press("enter u")
        assert user.counts == (2, 4, 0)
        await user.press("R x enter")

    rowsift.run(SOURCE, PROFILE, "run.jsonl", corrections="corrections/returned.csv")
    [exported] = Path().rglob("deliveries.clean.jsonl")
    assert exported.read_bytes() == Path("run.jsonl").read_bytes()


async def test_corrections_given_on_opening_are_applied_and_not_yet_saved():
    async with deliveries(corrections="corrections/returned.csv") as user:
        assert user.counts == (5, 1, 0)
        assert user.workbench.has_unsaved_edits
        await user.press("x enter")

    rowsift.run(SOURCE, PROFILE, "run.jsonl", corrections="corrections/returned.csv")
    [exported] = Path().rglob("deliveries.clean.jsonl")
    assert exported.read_bytes() == Path("run.jsonl").read_bytes()


async def test_a_workbook_is_taken_back_and_a_file_that_is_no_rejects_file_is_not():
    async with deliveries() as user:
        rowsift.run(SOURCE, PROFILE, "run.csv", rejects="sent.xlsx")
        book = openpyxl.load_workbook("sent.xlsx")
        [cell] = [cell for row in book.active.iter_rows() for cell in row if cell.value == "heavy"]
        cell.value = 18.4
        book.save("back.xlsx")

        await user.command("corrections")
        await user.press(text="run.csv", then="enter")
        assert "_line" in user.message
        await user.command("corrections")
        await user.press(text="back.xlsx", then="enter enter")
        assert user.counts == (3, 3, 0)


async def test_the_picker_starts_on_a_rejects_file():
    write("a.csv", "n\n1\n")
    async with orders() as user:
        await user.press("x enter")
        await user.command("corrected rejects")
        assert "▸ orders.clean.rejects" in await user.screen()
