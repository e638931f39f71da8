"""Checks on the whole table: control totals, running totals and [[table_checks]]."""

from pathlib import Path

import pytest

import rowsift
from rowsift import LimitError, RowsiftError
from rowsift.sources import limits
from tests.support import profile, write

STATEMENT = "date,payee,amount\n2026-03-02,Rent,-900.00\n2026-03-09,Wages,2100.50\n2026-03-20,Shop,-45.25\n"
MATCHES_TOTAL = 'columns.amount = { type = "money", matches_total = true }'
RUNNING_TOTAL = 'columns.amount.type = "money"\ncolumns.balance = { type = "money", running_total_of = "amount" }'
LEDGER = ["a,10.00,110.00", "b,-5.00,105.00", "c,20.00,125.00", "d,-1.50,123.50", "e,7.00,130.50", "f,3.00,133.50"]


@pytest.fixture(params=[40, 10**6], ids=["tiny blocks", "one block"])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", request.param)


def summary_of(text, rules):
    """Return the summary of a run, held or not, once the workbench is known to give the same."""
    source = write("in.csv", text)
    try:
        summary = rowsift.run(source, profile(rules))
    except LimitError as error:
        summary = error.summary
    assert rowsift.clean(source, profile(rules)).summary.as_json() == summary.as_json()
    return summary


def test_a_total_that_agrees_is_dropped(any_block_size):
    summary = summary_of(STATEMENT + "Total,,1155.25\n", MATCHES_TOTAL)
    assert str(summary.counts) == "4 rows = 3 clean + 0 rejected + 1 dropped"
    assert summary.limit_passed is None


def test_a_total_that_disagrees_stops_the_run_with_both_figures(any_block_size):
    summary = summary_of(STATEMENT + "Total,,1205.25\n", MATCHES_TOTAL)
    assert summary.limit_passed == (
        "amount adds up to 1,155.25, but the total on line 5 of in.csv is 1,205.25: a difference of 50.00"
    )
    assert summary.counts.rejected == 1


def test_balances_and_means_are_not_taken_for_totals():
    footer = "Subtotal,,1155.25\nAverage,,385.08\n"
    summary = summary_of(STATEMENT + footer, MATCHES_TOTAL)
    assert (summary.counts.clean, summary.limit_passed) == (3, None)
    assert "has no total" in summary_of(STATEMENT + "Average,,385.08\n", MATCHES_TOTAL).limit_passed


def test_a_closing_balance_that_equals_the_sum_is_not_learned_as_a_total():
    source = write("in.csv", STATEMENT + ",Closing balance,1155.25\n")
    assert rowsift.suggest_profile(source).column("amount").get("matches_total") is None


@pytest.mark.parametrize(
    "footer", ["Total,,2310.50\n", "Subtotal,,1155.25\nTotal,,2000.00\n"], ids=["half is lost", "a group is lost"]
)
def test_lost_records_do_not_hide_behind_another_reading_of_the_totals(footer):
    assert "a difference of" in summary_of(STATEMENT + footer, MATCHES_TOTAL).limit_passed


def test_a_column_with_no_amounts_needs_no_total():
    credits = "date,debit,credit\n2026-03-02,,5.00\n2026-03-03,,6.00\n2026-03-04,,7.00\nTotal,,18.00\n"
    assert summary_of(credits, MATCHES_TOTAL.replace("amount", "debit")).limit_passed is None


@pytest.mark.parametrize("transform", ["-CAST(amount AS DECIMAL(18, 2))", "replace(amount, '.', '')"])
def test_the_total_is_transformed_as_the_records_are(transform):
    rules = f'columns.amount = {{ type = "money", matches_total = true, transform = "{transform}" }}'
    assert summary_of(STATEMENT + "Total,,1155.25\n", rules).limit_passed is None


def test_an_amount_that_fills_a_duplicate_is_added_once(any_block_size):
    rules = MATCHES_TOTAL + '\nkeys = [{ columns = ["payee"], keep = "last", fill = true, on_fail = "drop" }]'
    assert summary_of(STATEMENT + "2026-03-21,Rent,\nTotal,,1155.25\n", rules).limit_passed is None


def test_a_missing_total_stops_the_run():
    assert "has no total for amount" in summary_of(STATEMENT, MATCHES_TOTAL).limit_passed


def test_rejected_records_count_towards_the_total():
    rules = 'columns.amount = { type = "money", matches_total = true, min = 0 }'
    summary = summary_of(STATEMENT + "Total,,1155.25\n", rules)
    assert (summary.counts.rejected, summary.limit_passed) == (2, None)


def test_a_total_can_only_warn():
    rules = 'columns.amount = { type = "money", matches_total = true, on_fail = { matches_total = "warn" } }'
    summary = summary_of(STATEMENT + "Total,,1205.25\n", rules)
    assert summary.limit_passed is None
    assert [problem.outcome for problem in summary.table_problems] == ["warn"]


def test_a_total_is_read_as_its_records_are():
    text = "item;amount\na;1.000,50\nb;200,50\nc;33,00\nTotal;1.234\n"
    assert summary_of(text, MATCHES_TOTAL).counts.dropped == 1


def test_totals_go_through_the_steps():
    text = "Account,Jan,Feb\nRent,100,110\nPower,10,20\nWater,1,2\nTotal,111,132\n"
    rules = 'steps = [{ do = "unpivot", keep = ["Account"], values_to = "amount" }]\n' + MATCHES_TOTAL
    summary = summary_of(text, rules)
    assert (summary.counts.clean, summary.counts.dropped, summary.limit_passed) == (6, 1, None)


def test_each_source_has_its_own_total():
    sources = [write("a.csv", STATEMENT + "Total,,1155.25\n"), write("b.csv", STATEMENT + "Total,,1155.00\n")]
    with pytest.raises(LimitError, match=r"b\.csv is 1,155\.00") as caught:
        rowsift.run(sources, profile(MATCHES_TOTAL), "out.csv")
    assert (caught.value.summary.counts.dropped, Path("out.csv").exists()) == (1, False)


def test_with_no_profile_a_total_that_agrees_is_suggested_and_one_that_disagrees_warns():
    suggested = rowsift.suggest_profile(write("good.csv", STATEMENT + "Total,,1155.25\n"))
    assert suggested.column("amount").get("matches_total")
    [warning] = rowsift.run(write("bad.csv", STATEMENT + "Total,,1205.25\n")).table_problems
    assert (warning.rule, warning.outcome, warning.line) == ("matches_total", "warn", 5)


def test_totals_can_be_dropped_unchecked():
    assert summary_of(STATEMENT + "Total,,9.00\n", 'drop_lines = ["total"]').counts.dropped == 1


def ledger(lines):
    return "\n".join(["ref,amount,balance", *lines, ""])


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_a_running_total_shows_where_a_row_is_missing(order, any_block_size):
    assert summary_of(ledger(LEDGER[::order]), RUNNING_TOTAL).limit_passed is None
    [problem] = summary_of(ledger((LEDGER[:2] + LEDGER[3:])[::order]), RUNNING_TOTAL).table_problems
    assert "a difference of 20.00" in problem.message
    assert problem.line == (4 if order == 1 else 5)


def test_a_balance_that_is_given_once_a_day_is_followed(any_block_size):
    lines = [LEDGER[0], "b,-5.00,", "c,20.00,", *LEDGER[3:]]
    assert summary_of(ledger(lines), RUNNING_TOTAL).limit_passed is None
    assert summary_of(ledger(lines[:1] + lines[2:]), RUNNING_TOTAL).limit_passed


def test_a_row_that_is_rejected_as_unreadable_does_not_also_break_the_balance(any_block_size):
    summary = summary_of(ledger([*LEDGER[:2], "c,lots,125.00", *LEDGER[3:]]), RUNNING_TOTAL)
    assert (summary.counts.rejected, summary.limit_passed) == (1, None)


def test_a_running_total_is_suggested_only_where_the_file_shows_one():
    assert rowsift.suggest_profile(write("a.csv", ledger(LEDGER))).column("balance").get("running_total_of") == "amount"
    broken = write("b.csv", ledger(LEDGER[:2] + LEDGER[3:]))
    assert not rowsift.suggest_profile(broken).column("balance").get("running_total_of")


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("sum(qty) BETWEEN 10 AND 20", "sum(qty) is 65, a difference of 45"),
        ("sum(qty) = sum(ordered)", "sum(qty) is 65 and sum(ordered) is 70, a difference of 5"),
        ("count(*) > 1 AND max(qty) < 10", "fails count(*) > 1 AND max(qty) < 10"),
        ("sum(qty) FILTER (qty > 100) > 0", "is empty"),
    ],
)
def test_a_table_check_gives_its_figures(condition, words):
    rules = f"""
        columns = {{ qty.type = "integer", ordered.type = "integer" }}
        table_checks = [{{ expr = "{condition}", message = "implausible" }}, {{ expr = "count(*) = 2" }}]
    """
    summary = summary_of("qty,ordered\n5,10\n60,60\nx,1\n", rules)
    assert summary.limit_passed.startswith("implausible. ")
    assert summary.limit_passed.endswith(words)


@pytest.mark.parametrize(("condition", "words"), [("sum(qty)", "not true or false"), ("qty > 0", "table check")])
def test_a_table_check_that_is_no_condition_on_the_table_is_refused(condition, words):
    with pytest.raises(RowsiftError, match=words):
        summary_of("qty,n\n5,1\n", f'columns.qty.type = "integer"\ntable_checks = [{{ expr = "{condition}" }}]')
