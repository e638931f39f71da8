"""The SQL pane and its reports."""

from tests.support import write
from tests.tui.driving import ORDERS, RULES, orders, workbench

REPORT = """[reports]
units = '''
SELECT item,
  sum(qty) AS units
FROM clean
WHERE qty > 0
GROUP BY item'''
all = "SELECT * FROM clean"
bad = "SELECT price FROM rejected"
"""


def with_reports():
    return workbench(write("orders.csv", ORDERS), profile=write("rules.toml", RULES + REPORT), size=(80, 24))


async def test_a_report_replaces_the_query_in_the_box_line_by_line():
    async with with_reports() as user:
        await user.press("Q")
        assert "count(*)" in await user.screen()
        await user.press("ctrl+o enter")
        rows = [row.strip("│ ") for row in (await user.screen()).splitlines()]
        assert rows[2:7] == ["SELECT item,", "sum(qty) AS units", "FROM clean", "WHERE qty > 0", "GROUP BY item"]


async def test_typing_replaces_a_query_that_ran_and_corrects_one_that_did_not():
    async with orders() as user:
        await user.press("Q", "select 1", "enter")
        await user.press(text="select 2 +", then="enter")
        await user.press(text=" 3")
        assert user.app.screen.box.text == "select 2 + 3"


async def test_only_quantities_get_bars():
    async with orders() as user:
        for sql, has_bars in (("* from rejected", False), ("id from clean", False), ("qty from clean", True)):
            await user.press("Q", f"select {sql}", "enter")
            assert ("▇" in await user.screen()) == has_bars, sql
            await user.press("escape")


async def test_losing_a_column_that_a_report_names_is_said_at_once():
    async with with_reports() as user:
        await user.press("2 end -")
        assert user.message == "Excluded price. u undoes it."
        await user.press("left -")
        assert "The report units needs qty" in user.message
        await user.press("left ^", "product", "enter")
        assert "The report units needs item" in user.message
