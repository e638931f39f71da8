"""Proposing which columns of several sources belong together, and what the profile for that gives."""

import pytest

import rowsift
from rowsift.assist.layouts import Feed, Term, combined_profile, propose_combination
from tests.support import open_session, read_csv, write

SIGNED = "Day,Payee,Amount\n2026-03-20,Cafe,-4.50\n"


def combined(*texts, change=lambda combination: combination):
    """The combined rows of some sources, without the column that names the source."""
    sources = [write(f"s{number}.csv", text) for number, text in enumerate(texts)]
    result = open_session(*sources).evaluate()
    profile = combined_profile(change(propose_combination(result)), result.plan)
    assert not rowsift.run(sources, profile, output="out.csv").counts.rejected
    return [list(row.values())[:-1] for row in read_csv("out.csv")]


@pytest.mark.parametrize(
    ("statement", "amounts"),
    [
        ("Day,Payee,Paid out,Paid in\n2026-03-01,a,9.00,\n2026-03-02,b,,5.25\n2026-03-03,c,,\n", ["-9.00", "5.25", ""]),
        ("Day,Payee,Credit,Debit\n2026-03-01,a,0.00,-9.00\n2026-03-02,b,5.25,0.00\n", ["-9.00", "5.25"]),
        ("Day,Payee,Debit,Credit\n2026-03-01,a,9.00,\n2026-03-02,b,5.25,\n", ["-9.00", "-5.25"]),
        ("Tag;Payee;Soll;Haben\n2026-03-01;a;1.009,00;\n2026-03-02;b;;5,25\n", ["-1009.00", "5.25"]),
    ],
)
def test_debits_and_credits_become_one_amount(statement, amounts):
    assert [row[2] for row in combined(SIGNED, statement)] == ["-4.50", *amounts]


def test_columns_are_matched_by_shared_values_whatever_their_order():
    first = "who,where\nAnn,Oslo\nBo,Rome\nCy,Bern\n"
    second = "town,person,remark\nRome,Bo,late\nOslo,Di,new\n"
    assert combined(first, second)[3] == ["Bo", "Rome", "late"]


def test_each_source_keeps_its_own_day_order():
    rows = combined("Date,qty\n25/03/2026,1\n04/03/2026,2\n", "Posted,qty\n03/25/2026,3\n03/04/2026,4\n")
    assert [row[0] for row in rows] == ["2026-03-25", "2026-03-04"] * 2


def test_a_header_goes_where_it_is_put_even_if_another_column_has_its_name():
    def use_description(combination):
        return combination.with_feed("Payee", combination.groups[1], Feed((Term("Text"),)))

    rows = combined(SIGNED, "Day,Payee,Text,Amount\n2026-03-21,Me,Rent,-9.00\n", change=use_description)
    assert rows == [["2026-03-20", "Cafe", "-4.50", ""], ["2026-03-21", "Rent", "-9.00", "Me"]]


def test_a_column_can_be_kept_apart_from_its_namesake():
    def keep_apart(combination):
        return combination.with_feed("Amount", combination.groups[1], None)

    rows = combined(SIGNED, "Day,Merchant,Amount\n2026-03-21,Rent,9.00\n", change=keep_apart)
    assert rows == [["2026-03-20", "Cafe", "-4.50", ""], ["2026-03-21", "Rent", "", "9.00"]]
