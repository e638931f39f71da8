"""Hands-on work, and looking around."""

import asyncio
import re
from threading import Event

import pytest
from textual import events

from rowsift.session import Result
from rowsift_tui.screens.main_screen import Pane
from tests.support import write, write_csv
from tests.tui.driving import orders, workbench


async def test_drop_restore_accept_and_history():
    async with orders() as user:
        await user.press("3 d")
        assert user.counts == (3, 2, 1) and user.line == 5
        await user.press("D")
        assert user.line == 3 and "by hand" in await user.screen()
        await user.press("d D S a")
        assert user.counts == (4, 2, 0) and "2 rows cannot be accepted" in user.message
        await user.press("2 s s d")
        assert user.counts == (2, 2, 2)
        await user.press("u u R H")
        assert "-1 rejected, +1 dropped" in await user.screen()
        await user.press("home enter")
        assert user.counts == (3, 3, 0)


async def test_slow_work_gives_the_message_back():
    async with orders() as user:
        await user.press("3 d")
        said = user.message
        finish = Event()
        work = asyncio.create_task(user.controller.work(finish.wait))
        while user.message == said:
            await user.pilot.pause()
        assert user.message == "Working…"
        finish.set()
        await work
        assert "+1 dropped" in said and user.message == said


async def test_editing_a_cell_and_repairing_a_line():
    async with orders() as user:
        await user.press("3 down ! E", "2", "enter")
        assert user.counts == (4, 2, 0) and user.profile.column("qty").get("map") == {"two": "2"}
        await user.press("G e enter")
        assert user.dialog == "Repair line 6" and "✗" in await user.screen()
        await user.press(text=",9.99")
        assert "price 9.99" in await user.screen()
        await user.press("enter e", "8", "enter")
        assert user.counts == (6, 0, 0) and "Nothing is rejected" in await user.screen()


async def test_column_keys():
    async with orders() as user:
        await user.press("2 ^", "Order No", "enter _ right right ~ right -")
        columns = user.panes.result.columns
        assert [(column.title, column.type) for column in columns if column.kept] == [
            ("order_no", "integer"),
            ("item", "text"),
            ("qty", "text"),
        ]
        await user.press("- home right |", "a, b", "tab e enter")
        assert [column.name for column in user.panes.result.columns] == ["Order No", "item", "a", "b", "qty", "price"]


async def test_find_filter_sort_and_go_to_line():
    async with orders() as user:
        await user.press("2 /", "INK", "enter")
        assert user.line == 7
        await user.press("n")
        assert user.line == 3
        await user.press("y 2 right ]")
        assert user.app.clipboard == "ink" and user.line == 4
        await user.press("&", "qty <", "enter")
        assert user.dialog == "Filter"
        await user.press(text="3", then="enter")
        assert len(user.panes.view) == 1 and user.counts == (3, 3, 0)
        await user.press("ctrl+g", "7", "enter")
        assert user.line == 7


async def test_values_clusters_log_and_sql():
    async with orders() as user:
        await user.press("2 right F", "ink", "ctrl+e")
        await user.press(text="toner", then="enter escape C space enter")
        assert len(user.profile.column("item").get("map")) == 2
        await user.press("I")
        assert "distinct" in await user.screen()
        await user.press("escape L end enter")
        assert user.line == 7
        await user.press("Q", "SELECT item, sum(qty) AS n FROM clean GROUP BY 1", "enter")
        assert "▇" * 16 in await user.screen()
        await user.press("ctrl+s", "units", "enter")
        assert list(user.profile.reports) == ["units"]
        await user.press("ctrl+u", "DROP TABLE clean", "enter")
        assert "✗" in await user.screen()


async def test_a_query_that_is_left_stops(monkeypatch):
    started = Event()
    ended = Event()
    query = Result.query

    def watched(*arguments):
        started.set()
        try:
            return query(*arguments)
        finally:
            ended.set()

    monkeypatch.setattr(Result, "query", watched)
    endless = "SELECT sum(t0.id * t29.id) FROM " + ", ".join(f"clean t{at}" for at in range(30))
    async with orders() as user:
        await user.press("Q")
        user.app.screen.box.fill(endless)
        user.app.press("enter")
        await asyncio.to_thread(started.wait, 60)
        await user.press("escape")
        assert await asyncio.to_thread(ended.wait, 60) and not user.dialog


async def test_the_mouse():
    async with workbench(write("n.csv", "n,name\n" + "".join(f"{n},x{n % 7}y\n" for n in range(200)))) as user:
        grid = user.controller.screen.grids[Pane.CLEAN]
        await user.click(grid, 9, 6)
        assert user.line == 4
        await user.click(grid, 9, 1)
        await user.click(grid, 9, 1)
        assert user.line == 201
        grid.post_message(events.MouseScrollDown(grid, 9, 5, 0, 1, 0, False, False, False))
        await user.click(grid, 9, 5, times=2)
        assert user.dialog.startswith("Line 197")


async def test_pasted_text_is_never_taken_for_keys():
    async with orders() as user:
        user.app.post_message(events.Paste("ddd"))
        await user.press("2 /")
        user.app.post_message(events.Paste("ink\n"))
        await user.press("enter")
        assert user.counts == (3, 3, 0) and user.line == 7


async def test_five_hundred_columns():
    rows = (",".join(f"{start}{n}" for n in range(500)) for start in ("name", "a", "b"))
    async with workbench(write("wide.csv", "\n".join(rows)), as_text=True, size=(80, 24)) as user:
        await user.press("2 end")
        assert "b499" in await user.screen()
        await user.press("c", "name250", "enter")
        assert "b250" in await user.screen()


async def test_a_problem_is_dropped_or_accepted_only_as_far_as_the_filter_shows_it():
    source = write("n.csv", "id,n\n" + "".join(f"{n},{-n}\n" for n in range(1, 21)))
    rules = write("n.toml", 'columns.id.type = "integer"\ncolumns.n = { type = "integer", min = 0 }')
    async with workbench(source, profile=rules, size=(80, 24)) as user:
        await user.press("&", "id <= 2", "enter")
        assert "see 2 of 20   d drop 2   a accept 2" in await user.screen()
        await user.press("a")
        assert user.counts == (2, 18, 0)
        await user.press("u d")
        assert user.counts == (0, 18, 2)
        await user.press("d")
        assert user.counts == (0, 18, 2) and "The filter hides" in user.message


async def test_find_also_searches_the_source_text():
    source = 'k,sum\na,"1,00"\nb,"2.084,60"\n'
    rules = 'columns.sum.type = "decimal"'
    async with workbench(write("n.csv", source), profile=write("n.toml", rules)) as user:
        for text in ("2.084,60", "2084.60"):
            await user.press("2 g home /", text, "enter")
            assert user.line == 3
        await user.press("/", "zz", "enter")
        assert "No cell holds" in await user.screen() and "filter" not in await user.screen()
        await user.press("escape &", "k = 'a'", "enter / enter")
        assert "clear the filter" in await user.screen()


@pytest.mark.parametrize(("keys", "counts"), [("3 s 2 d", (2, 3, 1)), ("enter s 1 down d", (3, 2, 1))])
async def test_a_selection_that_is_out_of_sight_is_not_dropped(keys, counts):
    async with orders() as user:
        await user.press(keys.removesuffix(" d"))
        assert not user.panes.selected
        await user.press("d")
        assert user.counts == counts


async def test_an_accepted_row_says_so():
    async with orders() as user:
        await user.press("3 a 2 down")
        assert user.line == 3 and "Accepted despite qty: min" in await user.screen()


async def test_value_counts_and_the_summary_keep_to_the_filter():
    async with orders() as user:
        await user.press("2 &", "item = 'ink'", "enter end I")
        screen = await user.screen()
        assert "Summary of price where item = 'ink'" in screen
        assert re.search(r"sum +8\.00", screen)
        await user.press("escape F")
        screen = await user.screen()
        assert "1 distinct in 2 rows" in screen


async def test_a_merge_can_keep_another_spelling_and_leave_one_out():
    rows = [["k", "name"], *(["a", name] for name in ["Ann Lee"] * 3 + ["ann lee"] * 2 + ["ANN LEE"])]
    async with workbench(write_csv("v.csv", rows), as_text=True, read={"header_line": 1}) as user:
        await user.press("2 right C delete end enter e down enter enter")
        assert user.profile.column("name").get("map") == {"Ann Lee": "ann lee"}


async def test_the_mouse_in_lists_and_on_the_footer():
    async with orders() as user:
        await user.click(user.controller.screen.problems, 5, 2)
        assert user.panes.model.problem_position == 1
        await user.press("c")
        await user.click(user.app.screen.menu, 5, 3)
        assert user.panes.column.name == "price"
        await user.press(":", "history")
        await user.click(user.app.screen.query_one("OptionList"), 5, 0)
        assert user.dialog == "History"
        footer = (await user.screen()).splitlines()[-1]
        await user.click(None, footer.index("esc"), 34)
        assert not user.dialog
