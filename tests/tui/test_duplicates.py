"""Reviewing likely duplicates."""

import shutil
from pathlib import Path

import rowsift
from tests.support import SAMPLES, read_csv, read_jsonl, write
from tests.tui.driving import SMALL, workbench


def contacts(**options):
    shutil.copytree(SAMPLES / "contacts", ".", dirs_exist_ok=True)
    return workbench("contacts.csv", profile="contacts.toml", **options)


async def test_contacts_are_merged_with_no_phone_number_lost_and_replayed():
    async with contacts() as user:
        await user.press("M")
        assert user.dialog == "Likely duplicates: 20 groups, 43 rows"
        await user.press("A")
        assert "phone in" not in await user.screen()
        assert user.counts == (81, 0, 0)
        await user.press("enter")
        assert user.counts == (58, 0, 23)
        await user.press("escape x ctrl+s enter enter")
        edits = user.workbench.edits_path

    rowsift.run("contacts.csv", "contacts.toml", "unmerged.csv")
    phones = {row["phone"] for row in read_csv("unmerged.csv") if row["phone"]}
    assert {row["phone"] for row in read_jsonl("contacts.clean.jsonl") if row["phone"]} == phones
    rowsift.run("contacts.csv", "contacts.toml", "replayed.jsonl", edits=edits)
    assert Path("replayed.jsonl").read_bytes() == Path("contacts.clean.jsonl").read_bytes()


async def test_each_decision_is_one_step_of_undo_and_is_not_asked_about_again():
    async with contacts(size=SMALL) as user:
        await user.press("M enter n t")
        assert user.counts[2] > 0
        left = user.dialog
        await user.press("u u u u")
        assert user.dialog == "Likely duplicates: 20 groups, 43 rows"
        assert not user.workbench.document.edits
        await user.press("R R R escape M")
        assert user.dialog == left


async def test_the_marked_value_survives_in_the_row_that_stays():
    async with contacts() as user:
        await user.press("M")
        assert "●Marta Kowalczyk" in await user.screen()
        await user.press("down s up space")
        assert "≠Kowalczyk Marta" in await user.screen()
        await user.press("enter escape x enter")
    marta = read_jsonl("contacts.clean.jsonl")[2]
    assert (marta["name"], marta["phone"], marta["city"]) == ("Marta Kowalczyk", "+441164960141", "Leicester")


async def test_a_lower_cut_shows_more_groups_and_merges_nothing():
    async with contacts() as user:
        await user.press("M + + + G")
        assert "James Smith" in await user.screen()
        await user.press("- - -")
        assert user.dialog == "Likely duplicates: 20 groups, 43 rows"
        await user.press("A escape escape")
        assert not user.workbench.document.edits


async def test_the_search_is_repeated_by_the_chosen_columns():
    async with contacts() as user:
        await user.press("M c ctrl+a space down space enter")
        assert "Compared by name, email." in await user.screen()


async def test_a_merge_that_would_reject_a_clean_row_waits_for_another_value():
    shutil.copytree(SAMPLES / "contacts", ".", dirs_exist_ok=True)
    write("contacts.csv", Path("contacts.csv").read_text(encoding="utf-8").replace("+44 116 496 0141", "0141"))
    async with workbench("contacts.csv", profile="contacts.toml") as user:
        await user.press("M")
        while "▸ stays 2 " not in await user.screen():
            await user.press("n")
        await user.press("enter")
        screen = await user.screen()
        assert "●!0141" in screen and "line 2 would be rejected" in screen
        await user.press("right right space enter")
        assert user.counts == (80, 0, 1)


TWO_PHONES = """Name,Email,Phone,Town
ann lee,ANN@x.com,+44 20 7946 0958,Leeds
Ann Lee,ann@x.com,020 7946 0958,Leeds
Bo Ek,bo@y.se,070 123 45 67,Lund
Cy Do,cy@z.com,(415) 555-2671,Reno
Cy Do,cy@z.com,415-555-9999,Salem
Di Fu,di@w.de,030 901820,Bonn
"""


async def test_a_second_phone_number_is_kept_in_a_further_column():
    async with workbench(write("people.csv", TWO_PHONES), size=SMALL) as user:
        await user.press("M enter enter")
        assert "kept in Phone 2. Only one value is kept of Town" in await user.screen()
        await user.press("u")
        assert "Phone 2" not in user.panes.result.plan.positions
        await user.press("right right right b enter escape x enter ctrl+s enter enter")
        edits = user.workbench.edits_path
    rows = read_jsonl("people.clean.jsonl")
    assert (rows[0]["Name"], rows[0]["Email"]) == ("Ann Lee", "ann@x.com")
    assert [row["Phone 2"] for row in rows] == [None, None, "(415) 555-2671", None]
    assert (rows[2]["Phone"], rows[2]["Town"], rows[2]["Town 2"]) == ("415-555-9999", "Salem", "Reno")
    rowsift.run("people.csv", "people.toml", "replayed.jsonl", edits=edits)
    assert read_jsonl("replayed.jsonl") == rows
