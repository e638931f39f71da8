"""A file that is unlike the usual one, and checks on the whole table."""

from pathlib import Path

import pytest

from rowsift.profile import load_profile
from tests.support import read_jsonl, write, write_csv
from tests.tui.driving import SMALL, orders, workbench
from tests.tui.replaying import export_and_replay


def week(name, factor):
    rows = [[f"item {number % 7}", f"{(20 + number % 50) * factor}.50"] for number in range(300)]
    return write_csv(name, [["item", "amount"], *rows])


async def test_saving_writes_a_baseline_and_a_departure_waits_until_it_is_the_new_one():
    week("cents.csv", factor=100)
    async with workbench(week("usual.csv", factor=1), size=SMALL) as user:
        await user.press("ctrl+s enter")
        usual = load_profile("usual.toml").baseline
        assert usual is not None
        assert user.workbench.is_profile_on_disk

        await user.press("o", "cents", "enter")
        assert user.panes.model.problem.subject.rule == "baseline"
        await user.press("f enter x")
        assert "If the file is unusual" in await user.screen()
        await user.press("enter escape")
        assert not Path("cents.clean.jsonl").exists()

        await user.press("f end enter ctrl+s enter x", "good.jsonl", "enter")
        assert not user.panes.model.problems
    assert len(read_jsonl("good.jsonl")) == 300
    assert load_profile("usual.toml").baseline != usual


async def test_the_next_file_is_compared_with_this_one_and_can_be_exported_anyway():
    week("cents.csv", factor=100)
    async with workbench(week("usual.csv", factor=1)) as user:
        await user.press("o", "cents", "enter x up y enter")
        assert user.panes.model.problem.subject.rule == "baseline"
    assert len(read_jsonl("cents.clean.jsonl")) == 300


async def test_a_failed_table_check_is_a_problem_that_can_become_a_warning():
    async with orders() as user:
        await user.command("control total")
        await user.press(text="sum(qty) > 100", then="enter 1 g")
        assert "The export waits for this" in await user.screen()
        await user.press("f end enter x enter")
        assert user.profile.table_checks[0].on_fail == "warn"
    assert len(read_jsonl("orders.clean.jsonl")) == 3


async def test_a_statements_total_and_balance_are_offered_as_rules():
    lines = ["Payee,Amount,Balance", "Pay,900.00,1000.00", "Rent,-400.50,599.50", "Food,-20.25,579.25"]
    lines += ["Fuel,-9.00,570.25", "Gift,30.00,600.25", "Total,500.25,"]
    async with workbench(write("march.csv", "\n".join(lines) + "\n")) as user:
        await user.press("f enter f enter")
        assert user.profile.column("Amount").get("matches_total")
        assert user.profile.column("Balance").get("running_total_of") == "Amount"
        assert user.counts == (5, 0, 1)
        assert len(await export_and_replay(user)) == 5


BROKEN_STATEMENT = "Payee,Amount,Balance\nPay,900,1000\nRent,-400,600\nFood,-20,580\nFuel,-9,551\nGift,30,581\n"


async def test_a_balance_that_breaks_is_pointed_out_and_found_in_the_menu():
    async with workbench(write("march.csv", BROKEN_STATEMENT), size=SMALL) as user:
        assert "does not follow Amount on line 5" in await user.screen()
        await user.command("balance")
        await user.press("enter")
        assert [problem.line for problem in user.panes.result.table_problems] == [5]


async def test_the_check_against_the_total_asks_for_its_column():
    async with workbench(write("march.csv", BROKEN_STATEMENT + "Total,481,\n")) as user:
        assert "looks like a row of totals" in await user.screen()
        await user.press("2 home")
        await user.command("total row")
        await user.press("enter")
        assert "If it fails" in await user.screen()
        await user.press("enter")
        assert user.profile.column("Amount").get("matches_total")


@pytest.mark.parametrize("sign", ["", "-"])
async def test_a_balance_is_checked_against_money_in_and_money_out(sign):
    rows = ["Pay,,900.00,1000.00", f"Rent,{sign}400.50,,599.50", f"Food,{sign}20.25,,579.25"]
    rows += [f"Fuel,{sign}9.00,,550.25", "Gift,,30.00,580.25", f"Tea,{sign}2.00,,578.25"]
    async with workbench(write("march.csv", "\n".join(["Payee,Paid out,Paid in,Balance", *rows, ""]))) as user:
        assert "check it against Paid in and Paid out" in await user.screen()
        await user.command("balance")
        await user.press("enter")
        assert [problem.line for problem in user.panes.result.table_problems] == [5]
