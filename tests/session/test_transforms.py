"""Changing a column in place, in terms of the values on the screen."""

import pytest

from rowsift.errors import RowsiftError
from rowsift.session import transforms
from rowsift.session.filters import Condition
from tests.support import open_session, write

TABLE = 'name,qty,cost\nZoë a-1,9,"$1,200.00"\nb,10,$5.00\n'
RULES = """[columns]
name = {}
qty = { type = "integer" }
cost = { type = "money" }
"""


@pytest.fixture
def session():
    return open_session(write("in.csv", TABLE), rules=RULES)


def change(session, column, formula, only=()):
    result = session.evaluate()
    on_text = not transforms.is_about_values(result, formula)
    session.change(transforms.with_change(result, column, formula, only, on_text=on_text), "Changed")
    return session.evaluate().tables().clean[column].to_list()


@pytest.mark.parametrize(
    ("title", "answers", "expected"),
    [
        ("Multiply by a number", ["-2"], -18),
        ("Divide by a number", ["0.5"], 18),
        ("Add or subtract a number", ["-1"], 8),
        ("Round", ["0"], 9),
        ("Change the sign", [], -9),
        ("Find and replace", ["a-", "'"], "Zoë '1"),
        ("Set to one value", [""], None),
        ("Proper Case", [], "Zoë A-1"),
        ("Remove accents", [], "Zoe a-1"),
        ("Add text at the start", ["{x}"], "{x}Zoë a-1"),
        ("Keep only the digits", [], "1"),
        ("Keep what is before some text", [" "], "Zoë"),
        ("Keep what is after some text", ["-"], "1"),
        ("Keep the last characters", ["3"], "a-1"),
        ("Copy from another column", ["qty"], "9"),
    ],
)
def test_changes_by_name(session, title, answers, expected):
    (named,) = [known for known in transforms.CHANGES if known.title == title]
    column = "qty" if named.is_arithmetic else "name"
    assert change(session, column, named.sql(column, answers))[0] == expected


def test_a_change_and_its_condition_see_the_values_that_earlier_changes_left(session):
    assert change(session, "qty", "qty + 1 -- one more") == [10, 11]
    assert change(session, "qty", "qty * 2", [Condition("qty > 10")]) == [10, 22]


def test_a_formula_on_text_can_mend_a_column_of_numbers(session):
    assert change(session, "qty", "replace(qty, '9', '7')") == [7, 10]


def test_formatted_numbers_are_compared_and_calculated_with_as_numbers(session):
    assert change(session, "name", "if(cost > qty, 'dear', 'cheap')") == ["dear", "cheap"]
    assert change(session, "cost", "cost * 2", [Condition("cost > 100")]) == [2400, 5]
    assert change(session, "cost", "cost + 1") == [2401, 6]
    assert session.evaluate().tables().clean.columns == ["name", "qty", "cost"]


def test_a_result_that_would_be_read_as_thousands_is_refused():
    rules = '[columns]\nqty = { type = "integer" }\nweight = { type = "decimal", decimal_mark = "," }'
    session = open_session(write("in.csv", "qty;weight\n1;1,5\n"), rules=rules)
    change(session, "weight", "qty * 1.001", [Condition("qty = 1")])
    with pytest.raises(RowsiftError, match=r"1\.001 would be read as another number"):
        transforms.check_read_back(session.evaluate(), "weight")
