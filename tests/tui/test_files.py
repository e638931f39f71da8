"""Opening, saving, exporting, quitting and recovering."""

import asyncio
import re
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from rowsift.profile import load_profile, parse_profile, save_profile
from rowsift.session import Document, Session
from rowsift.session.autosave import Autosave
from rowsift_tui.actions.exporting import masked
from rowsift_tui.state.problems import Severity
from tests.support import read_jsonl, write
from tests.tui.driving import ORDERS, RULES, orders, workbench


async def test_nothing_is_replaced_without_asking():
    write("orders.clean.jsonl", "old")
    write("other.toml", "old")
    async with orders() as user:
        await user.press("x enter")
        assert user.dialog == "Replace?"
        await user.press("escape escape ctrl+s", "other.toml", "enter down enter escape")
        assert Path("orders.clean.jsonl").read_text() == Path("other.toml").read_text() == "old"
        await user.press("x", "orders.csv", "enter")
        assert "would replace" in await user.screen()
        await user.press("ctrl+u", "no/such/folder.csv", "enter")
        assert user.dialog.startswith("Export") and "✗" in await user.screen()
        await user.press("escape x enter enter")
        assert len(read_jsonl("orders.clean.jsonl")) == 3


async def test_a_second_export_to_a_table_asks_one_question():
    def rows():
        with closing(sqlite3.connect("shop.db")) as database:
            return database.execute("SELECT count(*) FROM orders").fetchone()[0]

    async with orders() as user:
        await user.press("x", "shop.db", "enter x enter")
        assert user.dialog == "Replace or append?" and "shop.rejects.csv" in await user.screen()
        await user.press("end enter")
        assert user.dialog.startswith("Export") and rows() == 3
        await user.press("enter enter")
        assert not user.dialog and rows() == 3
        await user.press("2 home r", "unique", "delete escape x enter enter x enter down enter")
        assert not user.dialog and rows() == 6
        await user.press("x")
        assert "If table exists" in await user.screen()
        await user.press(text="shop.csv")
        assert "If table exists" not in await user.screen()


async def test_an_export_can_be_cancelled(monkeypatch):
    started = threading.Event()
    go_on = threading.Event()
    export = Session.export

    def held_up(*arguments):
        started.set()
        go_on.wait(30)
        return export(*arguments)

    monkeypatch.setattr(Session, "export", held_up)
    async with orders() as user:
        user.app.press("x")
        user.app.press("enter")
        await asyncio.to_thread(started.wait, 30)
        while user.dialog != "Exporting":
            await user.pilot.pause()
        user.app.press("escape")
        go_on.set()
        assert "was cancelled" in await user.screen()
    assert not list(Path().glob("*clean*"))


@pytest.mark.parametrize("url", ["postgresql://ann:s3cr3t@db/shop", "postgresql://db/shop?password=s3cr3t"])
async def test_a_password_is_never_shown(url):
    assert not any("s3" in masked(url[:typed]) for typed in range(len(url) + 1))
    async with orders() as user:
        await user.press("x", url[: url.index("3t")])
        assert "s3" not in await user.screen()
        await user.press(text=url[url.index("3t") :])
        screen = await user.screen()
        assert "s3" not in screen and "-o postgresql://" in screen


async def test_work_is_offered_back_unless_it_was_discarded():
    async with orders() as user:
        await user.press("3 d ~")
    async with orders() as user:
        assert user.dialog == "Recover your work?"
        await user.press("enter")
        assert user.counts == (3, 2, 1) and user.profile.column("id").type == "text"
        await user.press("q escape")
        assert user.app.is_running
        await user.press("q end enter")
    async with orders() as user:
        assert not user.dialog


async def test_all_work_left_behind_is_offered_but_not_that_of_a_running_workbench():
    async with orders() as user:
        await user.press("3 d d ~")
    async with orders() as user:
        await user.press("escape 3 d")
    running = Autosave(["orders.csv"])
    running.write(Document())
    async with orders() as user:
        offered = [row for row in (await user.screen()).splitlines() if re.search(r"Recover \d", row)]
        assert len(offered) == 2 and any("1 edit" in row for row in offered)
        older = next(at for at, row in enumerate(offered) if "1 rule change, 2 edits" in row)
        await user.press("down " * older + "enter")
        assert user.counts == (3, 1, 2)
        assert len(running.left_behind()) == 1


async def test_an_untouched_suggestion_is_not_unsaved_work():
    async with workbench(write("orders.csv", ORDERS)) as user:
        await user.press("q")
        assert user.app.return_code == 0


async def test_a_named_profile_is_offered_and_edits_are_loaded():
    save_profile(parse_profile(RULES), "shop")
    async with workbench(write("orders.csv", ORDERS)) as user:
        await user.press("enter 3 d")
        assert user.counts == (3, 2, 1) and user.workbench.is_profile_on_disk
        await user.command("save the edits")
        await user.press("enter u")
        await user.command("load edits")
        await user.press("enter ~ ctrl+s enter")
        assert user.counts == (3, 2, 1) and load_profile("shop").column("id").type == "text"


async def test_an_ambiguous_date_is_asked_about_once():
    days = "".join(f"{n},0{n % 9 + 1}/0{n % 7 + 1}/2026\n" for n in range(30))
    async with workbench(write("days.csv", "n,day\n" + days)) as user:
        assert user.dialog == "day"
        await user.press("escape")
        assert not user.dialog and user.panes.model.problem.severity is Severity.QUESTION
        await user.press("f enter")
        assert user.profile.column("day").type == "date" and "day_first" in user.profile.column("day").settings


async def test_read_options_rescue_a_file_that_does_not_open():
    async with workbench(write("orders.csv", ORDERS), read={"format": "xlsx"}) as user:
        assert user.dialog == "Cannot open it" and "is not an xlsx workbook" in await user.screen()
        await user.press("enter right right")
        assert "1 of the first 6 rows broken" in await user.screen()
        await user.press("enter")
        assert sum(user.counts) == 6


async def test_a_missing_file_or_a_senseless_profile_leaves_the_workbench_open():
    write("orders.csv", ORDERS)
    write("good.toml", RULES)
    async with workbench("order.csv", profile=write("bad.toml", '[columns.x]\nderive = "1 +"')) as user:
        await user.press("escape d")
        assert "Did you mean orders.csv?" in user.message
        await user.press("o enter")
        await user.press("enter", "good", "enter")
        assert user.counts == (3, 3, 0)
        await user.press("u")
        assert user.dialog == "Cannot open it" and user.panes.shown is None


async def test_with_no_source_a_sample_can_be_opened():
    async with workbench() as user:
        await user.press(text="sample: orders", then="enter")
        assert user.counts == (4, 3, 0)


async def test_edits_that_find_no_row_are_pointed_out():
    async with workbench(write("in.csv", "k,name\n1,Zoë\n2,Al\n"), as_text=True) as user:
        await user.press("2 d ctrl+s enter enter")
    async with workbench(write("in.csv", "k,name\n3,Bo\n2,Al\n"), as_text=True, edits="in.edits.jsonl") as user:
        assert user.counts == (2, 0, 0) and "1 edit not applied" in user.message
        await user.press("x")
        assert "1 edit, 1 not applied" in await user.screen()
        await user.press("enter")
        assert "Wrote" in user.message and "1 edit not applied" in user.message


async def test_a_profile_that_another_program_changed_is_not_overwritten_unasked():
    async with orders() as user:
        write("rules.toml", RULES + "# mine\n")
        await user.press("x")
        assert "Once you save the profile" in await user.screen()
        await user.press("escape 2 - ctrl+s enter")
        assert "another program" in await user.screen()
        await user.press("enter")
        assert Path("rules.toml").read_text().endswith("# mine\n")
        await user.press("enter down enter")
        assert "exclude" in Path("rules.toml").read_text()


async def test_an_answered_question_leaves_no_comment_and_the_cursor_on_the_problem():
    rows = "".join(f"0{at % 9 + 1}/0{at % 7 + 1}/2026,{at}\n" for at in range(60))
    async with workbench(write("in.csv", f"day,km\n{rows}01/02/2026,far\n")) as user:
        await user.press("enter")
        assert user.profile.column("day").type == "date" and user.panes.column.name == "km"
        await user.press("ctrl+s enter")
        assert "Left as text" not in Path("in.toml").read_text()
