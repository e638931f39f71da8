"""The rule list, and the forms that it opens."""

import re

from rowsift.rules import RULES
from rowsift.values import TYPES
from rowsift_tui.actions.rule_forms import ColumnRuleForm, rule_forms
from tests.support import open_session, write
from tests.tui.driving import ORDERS, orders, workbench
from tests.tui.replaying import export_and_replay


async def test_the_panes_follow_each_keystroke_and_escape_restores():
    async with orders() as user:
        await user.press("2 right right r", "min", "enter 3")
        assert "2 clean + 4 rejected" in await user.screen()
        await user.press("backspace 9")
        assert "0 clean + 6 rejected" in await user.screen()
        await user.press("backspace 3")
        await user.press("x")
        assert user.counts == (2, 4, 0) and "✗" in await user.screen()
        await user.press("enter")
        assert user.dialog == "qty: Minimum"
        await user.press("escape")
        assert user.counts == (3, 3, 0) and user.workbench.is_untouched
        await user.press("enter 4 backspace 5 enter escape")
        assert user.counts == (1, 5, 0)
        await user.press("u")
        assert user.workbench.is_untouched


async def test_outcome_switching_off_and_deleting():
    async with orders() as user:
        await user.press("2 right right r", "min", "enter tab d enter")
        assert user.counts == (3, 2, 1) and "1 fail" in await user.screen()
        await user.press("space")
        assert user.counts == (4, 2, 0)
        await user.press("space")
        assert user.counts == (3, 2, 1)
        await user.press("delete")
        assert dict(user.profile.column("qty").settings) == {"type": "integer"}


async def test_a_rule_that_only_warns_shows_its_effect_too():
    async with orders() as user:
        await user.press("2 right right r", "max", "enter 2 tab w")
        assert "The counts stay the same; warnings 0 → 2" in await user.screen()


async def test_derived_columns_checks_and_keys():
    async with orders() as user:
        await user.press("=", "total")
        assert "✗" not in await user.screen()
        await user.press("enter")
        await user.press(text="qty * price", then="enter")
        assert user.panes.column.name == "total"
        await user.command("row check")
        await user.press(text="total < 10", then="enter")
        assert user.counts == (2, 4, 0)
        await user.command("remove duplicates")
        await user.press(text="price", then="tab l enter")
        assert user.counts == (1, 5, 0) and user.profile.keys[0].keep == "last"
        await user.press("r", "row check", "ctrl+u")
        await user.press(text="total<", then="ctrl+u down delete down delete home delete")
        assert not user.profile.checks and not user.profile.keys and not user.profile.column("total").settings


def test_every_declared_rule_has_a_form_that_takes_its_example():
    offered = set()
    for type_name in TYPES:
        result = open_session(write("in.csv", ORDERS), rules=f'[columns.qty]\ntype = "{type_name}"').evaluate()
        for form in rule_forms(result, 2):
            if isinstance(form, ColumnRuleForm):
                values = {field.key: field.text for field in form.fields()}
                profile = form.with_values(values | {form.toml_key: RULES[form.toml_key].example})
                assert form.toml_key in profile.column("qty").settings
                offered.add(form.toml_key)
    assert offered == RULES.keys() - {"derive", "on_fail", "off"}


async def test_a_mistake_names_the_rule_rather_than_its_place_in_the_file():
    async with orders() as user:
        await user.press("2 right right r", "min", "enter")
        await user.press(text="abc")
        screen = await user.screen()
        assert "✗ Minimum of qty: " in screen and "columns." not in screen


async def test_a_rule_goes_by_an_analysts_words_and_by_its_key():
    async with orders() as user:
        await user.press("2 right right r")
        assert re.search(r"● Minimum min +1 +reject +1 fail", await user.screen())
        for search in ("split_into", "split into col"):
            await user.press("ctrl+u", search, "enter")
            assert user.dialog == "qty: Split into columns"
            await user.press("escape")


async def test_names_are_completed_in_a_formula():
    async with orders() as user:
        await user.press("=", "double", "enter")
        await user.press(text="round(pri")
        assert "ctrl+n price" in await user.screen()
        await user.press("ctrl+n", " * 2, 1)", "enter")
        assert user.profile.column("double").get("derive") == "round(price * 2, 1)"


async def test_the_newest_duplicate_stays_and_is_filled_by_choosing_columns():
    text = "email,phone,updated\na@x.org,,2026-03-01\na@x.org,none known,2026-01-01\nb@x.org,ask,2026-02-01\n"
    async with workbench(write("people.csv", text)) as user:
        await user.command("remove duplicates")
        await user.press("space tab l tab u tab y tab d enter")
        rows = await export_and_replay(user)
    assert list(rows[0].values()) == ["a@x.org", "none known", "2026-03-01"]
    assert len(rows) == 2


async def test_the_day_order_is_asked_about_a_date_of_the_file():
    async with workbench(write("days.csv", "day,n\n25/12/2025,1\n26/12/2025,2\n")) as user:
        await user.press("r", "day before", "enter")
        assert 'before the month in "25/12/2025"' in await user.screen()
