"""Reshaping the table on screen."""

import shutil

import openpyxl

import rowsift
from tests.support import SAMPLES, read_csv, write
from tests.tui.driving import SMALL, orders, workbench
from tests.tui.replaying import export_and_replay, problem_columns

WIDE = "Account,Owners,Jan,Feb,Mar\nRent,Ann,10,11,12\nFuel,Bo,5,,7\nFood,Cy,3,4,2\n"


def budget():
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, department in enumerate(("Sales", "Legal", "Stores", "Total")):
        sheet = book.create_sheet(department)
        sheet.append(["Account", "Jan", "Feb", "Mar", "Apr"])
        for row, account in enumerate(("Rent", "Travel", "Wages")):
            sheet.append([account, *(100 * number + 17 * row + month for month in (1, 5, 3, 9))])
    book.save("budget.xlsx")
    return "budget.xlsx"


async def test_a_budget_is_all_sheets_and_then_unpivoted_in_a_few_keys():
    shutil.copytree(SAMPLES / "budget", ".", dirs_exist_ok=True)
    async with workbench("budget.xlsx", size=SMALL) as user:
        await user.press("f enter")
        await user.press("f enter")
        assert user.keys_pressed == 4
        rows = await export_and_replay(user)
    rowsift.run("budget.xlsx", "budget.toml", output="expected.csv")
    assert [sorted(row.values()) for row in rows] == [sorted(row.values()) for row in read_csv("expected.csv")]


async def test_a_sheet_of_totals_is_not_offered_with_the_others():
    async with workbench(budget()) as user:
        await user.press("f enter")
        assert user.profile.read["sheet"] == ("Sales", "Legal", "Stores")


async def test_a_tidy_table_gets_no_offer():
    async with orders() as user:
        assert "(shape)" not in problem_columns(user)
    async with workbench("orders.csv") as user:
        assert "(shape)" not in problem_columns(user)


async def test_backing_out_of_an_offer_changes_nothing():
    async with workbench(write("wide.csv", WIDE)) as user:
        await user.press("f")
        assert user.counts == (8, 0, 0)
        await user.press("escape")
        assert user.counts == (3, 0, 0)
        assert user.workbench.is_untouched


async def test_steps_are_added_edited_reordered_and_switched_off():
    async with workbench(write("wide.csv", WIDE.replace("Ann", "Ann+Di"))) as user:
        await user.command("melt")
        await user.press("tab", "mar", "space enter")
        assert user.counts == (5, 0, 0)
        await user.command("split to rows")
        await user.press("o tab", "+", "enter")
        assert user.counts == (7, 0, 0)

        await user.press("r down shift+up")
        assert [step.do for step in user.profile.steps] == ["split_rows", "unpivot"]
        await user.press("space")
        assert user.counts == (5, 0, 0)
        await user.press("space down enter tab tab", "period", "enter escape")
        rows = await export_and_replay(user)
    assert [row["Owners"] + row["period"] for row in rows[:4]] == ["AnnJan", "AnnFeb", "DiJan", "DiFeb"]


async def test_headings_and_a_table_on_its_side():
    report = "Item,Qty,Price\nNorth,,\nnuts,1,2.50\nbolts,2,1.25\nSouth,,\nnails,4,0.10\npins,3,0.20\n"
    async with workbench(write("report.csv", report)) as user:
        await user.command("fill headings")
        await user.press(text="region", then="enter")
        rows = await export_and_replay(user)
    assert [row["region"] for row in rows] == ["North", "North", "South", "South"]

    async with workbench(write("side.csv", "name,Ann,Bo\nage,31,45\ntown,Oslo,Rome\n")) as user:
        await user.command("transpose")
        await user.press("enter")
        assert [column.name for column in user.panes.result.columns] == ["name", "age", "town"]


async def test_a_step_that_is_switched_on_again_has_its_columns_rules():
    async with workbench(write("wide.csv", WIDE)) as user:
        await user.press("f enter 2 end r", "minimum", "enter")
        await user.press(text="3", then="enter")
        with_minimum = user.profile
        assert user.counts == (7, 1, 0)
        await user.press("home space")
        assert user.counts == (3, 0, 0)
        await user.press("space")
        assert user.profile == with_minimum


async def test_the_offer_names_the_total_that_it_leaves_out():
    async with workbench(write("wide.csv", "Line,Jan,Feb,Mar,Total\nRent,1,2,3,6\nFuel,4,5,7,16\n")) as user:
        await user.press("f")
        assert "Jan, Feb, Mar. This leaves out Total" in await user.screen()


async def test_numbered_notes_get_no_offer():
    rows = "".join(f"{number},called them back,no answer yet,left a message\n" for number in range(9))
    async with workbench(write("calls.csv", "id,note_1,note_2,note_3\n" + rows)) as user:
        assert "(shape)" not in problem_columns(user)
