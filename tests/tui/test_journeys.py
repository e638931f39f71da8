"""From opening a file to replaying what was saved."""

from decimal import Decimal
from pathlib import Path

import rowsift
from rowsift.session import View
from rowsift_tui.state.problems import Severity
from tests.support import DATA, command, read_csv, read_jsonl
from tests.tui.driving import orders, weekly


async def test_the_command_shown_gives_the_same_bytes():
    async with orders() as user:
        await user.press("3 right right e", "7", "enter")
        await user.press("r", "max", "enter")
        await user.press(text="6", then="enter escape x")
        assert "Once you save the profile and the edits" in await user.screen()
        await user.press("ctrl+s enter enter")
        replay = "rowsift run orders.csv -p rules.toml --edits orders.edits.jsonl -o orders.clean.jsonl"
        screen = await user.screen()
        assert "This repeats it" in screen and all(word in screen for word in replay.split())
        await user.press("enter")
    outputs = [Path("orders.clean.jsonl"), Path("orders.clean.rejects.csv")]
    written = [path.read_bytes() for path in outputs]
    for path in outputs:
        path.unlink()
    command(*replay.split()[1:])
    assert [path.read_bytes() for path in outputs] == written


async def test_a_messy_week_is_cleaned_in_under_forty_keys_and_replayed():
    async with weekly() as user:

        async def go_to(column, rule):
            model = user.panes.model
            causes = [(entry.column, entry.cause.rule if entry.cause else None) for entry in model.problems]
            distance = causes.index((column, rule)) - model.problem_position
            key = "down " if distance > 0 else "up "
            await user.press(key * abs(distance))

        await go_to("Category", "allowed")
        await user.press("f enter")
        for column, rule in (("Order ID", "unique"), ("Qty", "pattern"), ("Qty", "min")):
            await go_to(column, rule)
            await user.press("!")
        await user.press("x enter ctrl+s enter")
        assert user.keys_pressed < 40 and not user.dialog
        clean = View.of(user.panes.result, "clean")
        lines = [row.line for row in clean.page(0, len(clean), ())]

    rows = read_jsonl("week1.clean.jsonl")
    assert {row["Category"] for row in rows} - {None} == {"Electronics", "Furniture", "Office Supplies", "Toys"}
    answers = {int(answer["line"]): answer for answer in read_csv(DATA / "week1.answers.csv")}
    exported = dict(zip(lines, rows, strict=True))
    # The others repeat an order whose first row, with its category mended, is now the one that is kept.
    assert len(answers.keys() - exported.keys()) < 10 and len(rows) > len(answers) + 180
    assert len({row["Order ID"] for row in rows}) == len(rows)
    for line in answers.keys() & exported.keys():
        answer = answers[line]
        assert exported[line]["Order Date"] == answer["order_date"]
        assert exported[line]["Amount"] == (Decimal(answer["amount"]) if answer["amount"] else None)

    rowsift.run("week2.csv", "week1.toml", "week2.jsonl")
    reasons = [row["_reasons"] for row in read_csv("week2.rejects.csv")]
    assert any('"Furnitur"' in reason and 'probably "Furniture"' in reason for reason in reasons)


async def test_keys_typed_before_the_table_is_loaded_act_in_order():
    async with weekly(profile="weekly.toml", wait=False) as user:
        await user.press("f enter d u")
        labels = [step.label for step in user.workbench.session.history.steps]
        assert "category" in labels[1] and labels[2].startswith("Dropped 52 rows (amount")
        assert user.counts[0] > 1780 and user.counts[2] == 0
        assert user.panes.model.problem.column == "amount"


async def test_enter_alone_applies_no_fix_that_is_not_safe():
    async with weekly() as user:
        before = user.profile
        first = user.panes.model.problem
        await user.pilot.press("f", "enter")
        await user.settle()
        assert user.profile == before and user.panes.model.problem != first


async def test_the_next_file_gets_this_profile_and_a_renamed_column_is_mapped():
    async with weekly(profile="weekly.toml") as user:
        await user.press("f enter o", "week2_d", "enter")
        assert user.workbench.sources == ("week2_drift.csv",) and user.workbench.has_unsaved_profile
        assert user.panes.model.problem.severity is Severity.STOP
        await user.press("x")
        assert "has no column" in user.message and not user.dialog
        await user.press("f enter")
        assert not user.panes.result.plan.drift.missing
