"""Combining sources whose columns differ, on screen."""

import shutil

from tests.support import SAMPLES, write
from tests.tui.driving import SMALL, workbench
from tests.tui.replaying import export_and_replay, problem_columns


async def test_three_banks_become_one_ledger():
    shutil.copytree(SAMPLES / "banks", ".", dirs_exist_ok=True)
    async with workbench("london.csv", size=SMALL) as user:
        await user.press("enter")
        for name in ("boston", "berlin"):
            await user.command("append")
            await user.press(text=name, then="enter")
        assert problem_columns(user)[0] == "(sources)"
        await user.press("f")
        assert "Credit − Debit" in await user.screen()
        await user.press("down n", "Payee", "enter enter")
        assert "boston has 03/02/2026" in await user.screen()
        await user.press("down enter enter")
        assert user.counts == (12, 0, 0)
        assert "(sources)" not in problem_columns(user)
        rows = await export_and_replay(user)
    assert [list(rows[row].values()) for row in (0, 2, 5, 9)] == [
        ["2026-03-02", "RENT MARCH", "-900.00", "london"],
        ["2026-03-06", "INVOICE 1182 ALDER JOINERY", "2310.00", "london"],
        ["2026-03-02", "Harbor Grocer", "-45.25", "boston"],
        ["2026-03-02", "Miete März", "-1150.00", "berlin"],
    ]


async def test_a_reversed_sign_makes_layouts_and_is_kept_when_they_are_changed():
    write("bank.csv", "Payee,Amount\nRent,-900.00\nWages,2000.50\n")
    write("card.csv", "Merchant,Amount\nCafe,4.5\nRefund,-20\n")
    async with workbench("bank.csv", "card.csv") as user:
        await user.press("f enter")
        assert not user.profile.layouts
        assert user.profile.column("Payee").get("from") == ("Merchant",)

        await user.command("match the sources")
        await user.press("down right space tab right enter enter")
        await user.command("match the sources")
        await user.press("s enter")
        rows = await export_and_replay(user)
    assert [list(row.values()) for row in rows[1:]] == [["Wages", "2000.50"], ["Cafe", "-4.5"], ["Refund", "20.0"]]


async def test_a_source_that_fits_no_layout_can_be_added_and_matched():
    shutil.copytree(SAMPLES / "banks", ".", dirs_exist_ok=True)
    write("paris.csv", "Jour,Libellé,Montant\n2026-03-14,Rent,-7.25\n")
    async with workbench("boston.csv", profile="ledger.toml") as user:
        await user.command("union")
        await user.press(text="boston", then="enter")
        assert "open already" in user.message
        await user.command("union")
        await user.press(text="paris", then="enter")
        await user.press("f enter")
        rows = await export_and_replay(user)
    assert list(rows[-1].values()) == ["2026-03-14", "Rent", "-7.25", "Rent", "paris"]
    assert rows[0]["date"] == "2026-03-02"
