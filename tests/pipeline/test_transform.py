"""Changing a column in place, moving it, and keeping an excluded one out."""

from datetime import date
from decimal import Decimal

import pytest

import rowsift
from tests.support import profile, read_csv, run, write


def test_a_transform_sees_the_tidied_text_and_its_result_is_parsed():
    rules = """
        columns.side.case = "upper"
        columns.amount = { type = "money", transform = "if(side = 'DR', '-' || amount, amount)" }
    """
    clean, _ = run("side,amount\n dr,5.00\ncr,7.00\n", rules, log="log.csv")
    assert [row["amount"] for row in clean] == [-5, 7]
    assert ("5.00", "-5.00", "transform") in [(row["before"], row["after"], row["rule"]) for row in read_csv("log.csv")]


def test_transforms_do_not_see_each_other():
    clean, _ = run("a,b\n1,2\n", 'columns.a.transform = "b"\ncolumns.b.transform = "a"')
    assert clean == [{"a": "2", "b": "1"}]


def test_a_computed_number_is_not_read_with_the_sources_decimal_comma():
    rules = """
        columns.kg = { type = "decimal", transform = "CAST(kg AS INTEGER) * 0.001" }
        columns.price.type = "decimal"
    """
    clean, _ = run("kg;price\n1250;2,5\n", rules)
    assert clean[0]["kg"] == Decimal("1.25")


def test_a_row_that_cannot_be_transformed_is_rejected_once_with_its_cell_as_read():
    rules = 'columns.n = { type = "integer", required = true, transform = "CAST(n AS INTEGER) + 1" }'
    cleaned = rowsift.clean(write("in.csv", "k,n\na,1\nb,x\n"), profile(rules))
    assert cleaned.clean["n"].to_list() == [2]
    [reject] = cleaned.rejected.to_dicts()
    assert reject["n"] == "x"
    assert "required" not in reject["_reasons"]


def test_order_puts_columns_first():
    assert list(run("a,b,c\n1,2,3\n", 'order = ["C", "b"]')[0][0]) == ["c", "b", "a"]


def test_current_date_is_the_day_of_the_run():
    rules = 'columns.due.type = "date"\ncolumns.late.derive = "current_date - due"'
    assert run("k,due\na,2026-01-01\n", rules, today=date(2026, 1, 31))[0][0]["late"] == 30


@pytest.mark.parametrize("record", ['"SSN":"222"', '"ssn":"1","ssn":"222"', '"Ssn":{"last":"222"}', '"s_s_n":"222"'])
def test_an_excluded_key_stays_out_however_it_is_spelled(record):
    clean, _ = run(f'{{"id":1,"ssn":"111"}}\n{{"id":2,{record}}}\n', "columns.ssn.exclude = true", "in.jsonl")
    assert clean == [{"id": "1"}, {"id": "2"}]
