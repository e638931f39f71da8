"""With [layouts], each source has rules of its own, and all come out as one table."""

import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

import rowsift
from rowsift import RowsiftError
from rowsift.profile.writing import profile_text
from rowsift.structs import replace
from tests.support import profile, read_csv, write

RULES = """
columns.date.type = "date"
columns.payee.from = ["Details", "Description"]
columns.amount.type = "money"
columns.bank.derive = "_layout"

[layouts.uk]
has = ["Debit", "Credit"]
columns.date.day_first = true
columns.debit = { type = "money", exclude = true }
columns.credit = { type = "money", exclude = true }
columns.amount.derive = "coalesce(credit, 0) - coalesce(debit, 0)"

[layouts.us]
has = ["Posting Date"]
columns.date = { from = ["Posting Date"], day_first = false }
columns.check = { type = "integer" }
"""
UK = "Date,Details,Debit,Credit\n04/02/2026,Rent,900.00,\n05/02/2026,Wages,,2100.50\n06/02/2026,Odd,lots,\n"
US = "Posting Date,Description,Amount,Check\n04/02/2026,Shop,-45.255,17\n"


@pytest.fixture
def sources():
    return [write("uk.csv", UK), write("us.csv", US)]


def test_each_source_is_read_by_its_own_layout(sources):
    assert rowsift.clean(sources, profile(RULES)).clean.rows() == [
        (date(2026, 2, 4), "Rent", Decimal("-900"), "uk", None),
        (date(2026, 2, 5), "Wages", Decimal("2100.5"), "uk", None),
        (date(2026, 4, 2), "Shop", Decimal("-45.255"), "us", 17),
    ]


def test_the_output_has_the_same_columns_whichever_sources_come(sources):
    rowsift.run(sources[0], profile(RULES), "uk.out.csv")
    rowsift.run(sources[1], profile(RULES), "us.out.csv")
    assert list(read_csv("uk.out.csv")[0]) == list(read_csv("us.out.csv")[0])


def test_a_replay_gives_what_the_workbench_gives(sources):
    rowsift.run(sources, profile(RULES), "streamed.parquet")
    rowsift.clean(sources, profile(RULES)).export("held.parquet")
    assert Path("streamed.parquet").read_bytes() == Path("held.parquet").read_bytes()


def test_a_reject_has_its_own_cells(sources):
    [reject] = rowsift.clean(sources, profile(RULES)).rejected.to_dicts()
    assert (reject["_source"], reject["Debit"], reject["Amount"]) == ("uk.csv", "lots", None)


def test_a_rule_of_one_layout_is_no_constraint_on_the_table(sources):
    rowsift.run(sources[::-1], profile(RULES + "columns.amount.max = 0\n"), "out.db")
    with closing(sqlite3.connect("out.db")) as database:
        assert database.execute("SELECT max(amount) FROM us").fetchone() == (2100.5,)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("Posting Date,Description,Amount (USD),Check", r'no column "amount" \(renamed to "Amount \(USD\)"'),
        ("Day,Description,Amount,Check", 'us.csv fits no layout .*us needs "Posting Date"'),
        ("Posting Date,Description,Debit,Credit", 'us.csv fits several layouts: "uk", "us"'),
    ],
)
def test_a_source_that_does_not_fit_stops_the_run(sources, header, words):
    write("us.csv", f"{header}\n04/02/2026,Shop,-45.25,17\n")
    with pytest.raises(RowsiftError, match=words):
        rowsift.run(sources, profile(RULES), "out.csv")


def test_layouts_must_agree_on_a_type(sources):
    with pytest.raises(RowsiftError, match='do not give "payee" one type'):
        rowsift.run(sources, profile(RULES + 'columns.payee.type = "integer"\n'))


def test_a_layout_is_told_from_a_wider_one_by_what_it_lacks():
    rules = profile("""
        columns.bank.derive = "_layout"
        layouts.short = { has = ["Amount"], lacks = ["Balance"] }
        layouts.long = { has = ["Amount", "Balance"] }
    """)
    sources = [write("a.csv", "Text,Amount\nRent,5\n"), write("b.csv", "Text,Amount,Balance\nPay,6,7\n")]
    assert rowsift.clean(sources, rules).clean["bank"].to_list() == ["short", "long"]
    assert rowsift.parse_profile(profile_text(replace(rules, toml=""))) == rules
