"""How much it takes to settle a decimal mark or a day order."""

from decimal import Decimal
from pathlib import Path

import pytest

import rowsift
from tests.support import profile, run, write
from tests.values.column import Rejected, all_as, check

AMBIGUOUS = Rejected("ambiguous")


def test_one_typo_does_not_overrule_the_usual_mark():
    check('type = "money"', all_as(AMBIGUOUS, "$52,000", "$61,500", "$48,250") | {"$45,00": "45.00"})
    check('type = "decimal"', all_as(AMBIGUOUS, "300.999", "1.001") | {"1.234,56": "1234.56"})


def test_one_value_settles_a_format_that_has_no_usual_mark():
    check('type = "decimal"', {"1.234": "1234", "2.500": "2500", "3.750": "3750", "0,5": "0.5"}, ";")


def test_lists_of_answers_do_not_settle_another_column():
    _, rejected = run('k,choices,gpa\na,"1,3",3.125\nb,"2,4",2.875\n', 'columns.gpa.type = "decimal"')
    assert list(rejected) == [2, 3] and "ambiguous" in rejected[2]


@pytest.mark.parametrize(
    "expected",
    [
        {"Rp 15.000": AMBIGUOUS, "Rp 990": "990"},
        {"1.234 €": AMBIGUOUS},
        {"$3.459": "3.459", "$3.5": "3.5"},
        {"KWD 1.250": "1.250"},
        {"$1,250": "1250"},
    ],
)
def test_thousandths_of_a_currency_need_evidence(expected):
    check('type = "money"', expected)


@pytest.mark.parametrize("code", ["09-21-27", "1.13.20"])
def test_codes_do_not_settle_a_day_order(code):
    clean, _ = run(f"day,code\n03/04/2026,{code}\n", 'columns.day = { type = "date", day_first_by_default = true }')
    assert clean[0]["day"] == "2026-04-03"


@pytest.mark.parametrize("rules", ['type = "date"', 'type = "date", day_first_by_default = true'])
def test_a_stray_date_does_not_turn_a_week_into_months(rules):
    check(rules, {f"0{day}/02/2026": AMBIGUOUS for day in (1, 3, 4, 5, 6)} | {"02/13/2026": "2026-02-13"})


def test_one_date_settles_a_week():
    check('type = "date"', {f"{day:02}/02/2026": f"2026-02-{day:02}" for day in range(7, 14)})


def test_the_odd_mark_that_was_rejected_does_not_settle_the_rejects():
    rules = profile('columns.v.type = "decimal"\ncolumns.k.max_length = 1')
    rowsift.run(write("in.csv", "k,v\n" + "a,1.50\n" * 40 + 'b,"45,00"\ncc,"1,234"\n'), rules, "out.csv")
    corrected = write("again.csv", Path("out.rejects.csv").read_text("utf-8").replace(",cc,", ",c,"))
    again = rowsift.clean(corrected, rules)
    assert again.clean.rows() == [(Decimal(45), "b")] and "ambiguous" in again.rejected["_reasons"].item()


@pytest.mark.parametrize("mark", ["", ', decimal_mark = ","'])
def test_a_profile_spells_its_numbers_with_a_point(mark):
    rules = f'columns.v = {{ type = "decimal", default = 1.250, map = {{ x = -12.125 }}{mark} }}'
    clean, _ = run("k;v\na;\nb;x\nc;2,5\nd;1.250\n", rules)
    assert [row["v"] for row in clean] == [Decimal("1.25"), Decimal("-12.125"), Decimal("2.5"), 1250]


def test_a_default_is_no_evidence_and_keeps_its_spelling():
    rules = 'columns.v = { type = "decimal", default = 1.234, pattern = "[0-9.]+" }'
    clean, rejected = run("k;v\na;2.500\nb;\n", rules)
    assert [row["v"] for row in clean] == [Decimal("1.234")] and "ambiguous" in rejected[2]
