"""What must stay in sight when there is too little room for everything."""

import itertools
import json
import re

import pytest

from tests.support import write, write_csv
from tests.tui.driving import SMALL, orders, weekly, workbench


def long_names(size):
    names = [f"a_rather_long_name_for_a_measurement_{n}" for n in (101, 102)]
    rules = "\n".join(f'columns.{name}.type = "integer"' for name in names)
    source = write_csv("wide.csv", [names, ["x", 1], [2, "x"], *([n, n] for n in range(20))])
    return workbench(source, profile=write("wide.toml", rules), size=size)


async def test_long_names_use_the_room_and_give_way_to_the_reason():
    async with long_names(SMALL) as user:
        assert "a_rather_long_name_for_a_measurement_102  not a whole number" in await user.screen()
        await user.press("3")
        assert "3 not a whole n" in await user.screen()
        await user.pilot.resize_terminal(120, 35)
        screen = await user.screen()
        assert "_102  not a whole number" in screen and "…_102: not a whole number" in screen


async def test_every_variant_of_a_merge_can_be_seen():
    word = "abcdefgh"
    every_case = itertools.product(*zip(word, word.upper(), strict=True))
    variants = ["".join(letters) for letters in every_case][1:200]
    rows = [["k", "v"], *(["a", value] for value in [word, word, *variants, "Pen", "Pen", "pen"])]
    async with workbench(write_csv("v.csv", rows), as_text=True, read={"header_line": 1}, size=SMALL) as user:
        await user.press("2 right C")
        seen = ""
        for _ in range(6):
            seen += await user.screen()
            await user.press("down")
        assert all(variant in seen for variant in variants)
        await user.press("space enter")
        assert user.profile.column("v").get("map") == {"pen": "Pen"}


async def test_the_keys_stay_in_sight_under_every_problem():
    async with weekly(size=SMALL) as user:
        for _ in user.panes.model.problems:
            keys = (await user.screen()).splitlines()[-3]
            assert " f " in keys and "…" not in keys
            await user.press("down")


async def test_a_narrow_footer_keeps_save_and_undo():
    async with orders(size=SMALL) as user:
        for pane in "13":
            await user.press(pane)
            assert "ctrl+s save  u undo  : menu  ? help  q quit" in await user.screen()


async def test_a_long_message_keeps_its_effect_and_the_key_that_undoes_it():
    async with long_names(SMALL) as user:
        await user.press("d")
        assert "…: -1 rejected, +1 dropped. u undoes it." in await user.screen()


async def test_without_colour_only_a_dialog_has_a_heavy_frame(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with orders() as user:
        for keys in ("3", "/", "escape enter"):
            await user.press(keys)
            assert (await user.screen()).count("┏") == 1


@pytest.mark.parametrize(("indent", "place"), [(None, "Record 3"), (1, "Line 8")])
async def test_records_that_share_a_line_go_by_number(indent, place):
    source = write("r.json", json.dumps([{"n": 1}, {"n": 2}, {"n": "x"}], indent=indent))
    async with workbench(source, profile=write("r.toml", 'columns.n.type = "integer"')) as user:
        await user.press("ctrl+g", place.split()[1], "enter")
        assert f"{place}  n:" in await user.screen()
        await user.press("L")
        assert ("record" in await user.screen()) == (indent is None)
        await user.press("escape d")
        assert user.message.startswith(f"Dropped {place.lower()}:")


def ledger(size):
    rows = [["payee", "memo", "reference", "amount", "balance"]]
    rows += [["some words", "and some more", "words", f"-{1448 + n}.50", f"{123456789 + n}.25"] for n in range(30)]
    return workbench(write_csv("ledger.csv", rows), size=size)


async def test_empty_panes_fold_to_strips():
    async with ledger(SMALL) as user:
        screen = await user.screen()
        assert "3 Rejected 0 · Nothing is rejected" in screen
        assert screen.count("some words") > 7
        assert "-1448.50" in screen and "123456789.25" in screen


async def test_a_number_is_never_cut():
    async with ledger(SMALL) as user:
        await user.press("2 d D")
        for width in range(60, 130, 7):
            await user.pilot.resize_terminal(width, 24)
            for keys in ("home", "end"):
                await user.press(keys)
                assert not re.search(r"\d\d\.?…", await user.screen()), width
