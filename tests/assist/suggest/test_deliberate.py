"""Odd values among numbers and dates: marks for no value, marks that say more, and mistakes."""

from datetime import date, timedelta

import pytest

import rowsift
from tests.support import write_csv

WHOLE = [str(10_000 + 37 * row) for row in range(60)]
FRACTIONS = [f"{row}.25" for row in range(60)]
PERCENTAGES = [f"{row}.5%" for row in range(60)]
AMOUNTS = [f"${row}.25" for row in range(60)]
DAYS = [str(date(2026, 1, 1) + timedelta(row)) for row in range(60)]
MOMENTS = [f"{day} 08:00:00" for day in DAYS]


def among(usual, odd):
    return [*usual[:30], *odd.split("|"), *usual[30:]]


def outcome(name, values):
    """The column's clean values, and the rules that any cell fails."""
    write_csv("in.csv", [("row", name), *enumerate(values)])
    profile = rowsift.suggest_profile("in.csv", read={"quote": '"'})
    failed = {problem.cause.rule for problem in rowsift.run("in.csv", profile).problems}
    return rowsift.clean("in.csv", profile).clean[name].to_list(), failed


@pytest.mark.parametrize(
    ("usual", "mark"),
    [
        *((WHOLE, mark) for mark in (":", ": c", "[c]", "[x]", "(D)", "**", "N/D", "Suppressed")),
        (FRACTIONS, "Unreliable"),
        (DAYS, "0000-00-00"),
        (MOMENTS, "0000-00-00 00:00:00"),
    ],
)
def test_a_mark_for_no_value_is_a_null(usual, mark):
    clean, failed = outcome("v", among(usual, mark))
    assert not failed
    assert [row for row, value in enumerate(clean) if value is None] == [30]
    assert not isinstance(clean[0], str)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *(("v", among(FRACTIONS, odd)) for odd in ("6773.9 p|1.5 be|:", "4.5 [e]", "4.5*", "inf|-inf", "'-1.45'")),
        *(("v", among(WHOLE, odd)) for odd in ("2A090", "ACH|EFT", "XX", "250,000+|2,500-|-", "[low]")),
        ("total", among(WHOLE, "250,000+|2,500-")),
        ("v", among(PERCENTAGES, "< 10%|> 90%")),
        ("v", among(AMOUNTS, "<$0.01")),
        ("v", among(DAYS, "2026-03-28 as of 2026-03-27")),
        ("v", among(AMOUNTS, "Processing")),
        ("v", ["Varaus", "Varaus", *DAYS]),
        ("v", [*FRACTIONS, "In transit", "In transit"]),
    ],
)
def test_a_mark_that_says_more_keeps_the_column_text(name, values):
    assert outcome(name, values) == (values, set())


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *(("v", among(WHOLE, odd)) for odd in ("two|two", "1O234", "1x234", "TBD", "12 pc", "#REF!", "ACH|oops")),
        ("qty", among(WHOLE, "TWO")),
        ("v", ["soon", *DAYS]),
        ("v", among(DAYS, "2026-02-30")),
    ],
)
def test_a_mistake_is_still_rejected(name, values):
    clean, failed = outcome(name, values)
    assert (len(clean), failed) == (60, {"type"})


def test_a_mark_in_one_column_of_numbers_is_a_null_in_the_others_next_week():
    header = ("id", "gain", "share", "note")
    profile = rowsift.suggest_profile(write_csv("a.csv", [header, (1, "$5.00", "5%", "x"), (2, "--", "6%", "y")]))
    rows = [header, (3, "$1.00", "--", "--"), ("--", "$2.00", "7%", "z")]
    clean = rowsift.clean(write_csv("b.csv", rows), profile).clean
    assert clean.select("id", "share", "note").rows() == [(3, None, "--")]
