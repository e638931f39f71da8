"""What is proposed for tables that are wide, packed, sectioned or on their side, and that nothing is for tidy ones."""

from datetime import date, timedelta

import pytest

from rowsift.assist.reshape import propose_reshapes
from tests.assist.reshape.labelled import first_block, first_guess, labelled_tables

TABLES = {table.name: table for table in labelled_tables("tables.txt")}


def best(text):
    return propose_reshapes(first_block(text))[0]


@pytest.mark.parametrize("name", TABLES)
def test_the_first_guess_is_right(name):
    assert first_guess(TABLES[name].text) == TABLES[name].answer


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("budget", {"keep": ("Account",), "drop": ("Total",), "names_to": ("month",), "values_to": "amount"}),
        ("months and quarters", {"keep": ("Line", "Owner"), "drop": ("Q1", "Q2")}),
        ("age bands", {"drop": ("All ages",), "names_to": ("band",)}),
        ("month columns with average", {"keep": ("City", "Average")}),
        ("two measures by year", {"names_to": (".value", "year"), "names_split": " "}),
        ("countries across", {"names_to": ("country",)}),
        ("products by date", {"names_to": ("Product",)}),
        ("survey codes", {"names_to": ("question",), "values_to": "answer"}),
        ("regions", {"into": "region"}),
        ("customers and invoices", {"into": "customer"}),
        ("headings in their own column", {"into": "Department"}),
        ("header under each heading", {"first_above": True}),
    ],
)
def test_the_settings_that_are_proposed(name, settings):
    [step] = best(TABLES[name].text).steps
    assert {key: step.settings.get(key) for key in settings} == settings


def test_a_proposal_says_what_and_why():
    proposal = best(TABLES["budget"].text)
    assert proposal.title == "Turn every column but Account into rows"
    assert proposal.reason.startswith("The headers are dates or periods")


def test_the_first_step_is_also_offered_without_the_second():
    proposals = propose_reshapes(first_block(TABLES["profit and loss by month"].text))
    offers = [[step.do for step in proposal.steps] for proposal in proposals]
    assert offers[0] == ["sections", "unpivot"]
    assert ["sections"] in offers


def test_headings_in_capitals_are_told_from_a_record_with_only_its_name():
    [step] = best("item,qty,price\nNORTH,,\nPen,1,2.50\nInk,,\nNib,2,1.00\nSOUTH,,\nPad,3,1.00\nPin,1,0.10\n").steps
    assert step.do == "sections"
    assert step.settings["pattern"] != "."


def test_a_new_column_never_takes_the_name_of_one_that_is_kept():
    [step] = best("Year,Value,2024,2025\n1990,a,1,2\n1991,b,3,4\n").steps
    assert (step.settings["names_to"], step.settings["values_to"]) == (("year_2",), "value_2")


def test_a_very_wide_table_is_judged_by_its_ends():
    days = [str(date(2026, 1, 1) + timedelta(number)) for number in range(200)]
    rows = [["Meter", *days, "Owner"], *([f"M-{row}", *["7"] * len(days), "Ann"] for row in range(3))]
    [step] = best("\n".join(map(",".join, rows))).steps
    assert step.settings["keep"] == ("Meter", "Owner")


@pytest.mark.parametrize("text", ["a,b\n", "a\n1\n", 'a,b\n",",|\n",,",||\n', "a,b\n1e999,0\n-0,1e-999\n"])
def test_an_odd_little_table_gets_no_offer(text):
    assert first_guess(text) == "none"
