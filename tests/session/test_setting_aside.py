"""The rules of a step's columns last while it is switched off."""

import pytest

import rowsift
from rowsift.profile.writing import profile_text
from rowsift.structs import replace
from tests.support import open_session, write

RULES = """
[[steps]]
do = "unpivot"
keep = ["line"]

[columns]
line = {}
period = { from = ["name"], split_into = ["month", "year"] }
year = { type = "integer" }
value = { type = "integer", min = 2 }
"""


def saved_after_switching(rules):
    session = open_session(write("wide.csv", "line,Jan 2026,Feb 2026\nRent,1,2\n"), rules=rules)
    [step] = session.document.profile.steps
    session.change(session.profile_with_steps([replace(step, off=not step.off)]), "switch")
    return profile_text(session.document.profile).removeprefix("version = 1")


def test_they_are_saved_and_come_back_another_day():
    switched_off = saved_after_switching(RULES)
    assert open_session("wide.csv", rules=switched_off).evaluate().counts.clean == 1

    switched_on = saved_after_switching(switched_off)
    assert "set_aside" not in switched_on
    assert set(rowsift.parse_profile(switched_on).columns) == set(rowsift.parse_profile(RULES).columns)


def test_a_step_that_is_switched_on_in_the_file_does_not_run_without_them():
    with pytest.raises(rowsift.RowsiftError, match="no step is off"):
        rowsift.parse_profile(saved_after_switching(RULES).replace("off = true", "off = false"))
