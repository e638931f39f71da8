import pytest

from tests.support import open_session, write_csv

LANGUAGES = ["English", "French", "German", "Spanish"]


@pytest.fixture
def session():
    """Journals that each have one language, with a typo, a wrong language and a code off its pattern."""
    rows = [[f"J-{100 + row % 20}", LANGUAGES[row % 20 % 4], f"AB-{1000 + 7 * row}"] for row in range(400)]
    rows[4][1] = "Englsh"
    rows[8][1] = "French"
    rows[9][2] = "AB-1"
    return open_session(write_csv("in.csv", [["journal", "language", "code"], *rows]))


def warnings_after(session, column, key, value):
    """Change a rule, and return the value and the advice of each warning."""
    session.change(session.document.profile.with_setting(column, key, value), "Changed")
    result = session.evaluate()
    return {(reason.value, reason.suggestion) for row in range(400) for reason in result.reasons(row)}


def test_warnings_follow_a_replaced_value_and_back(session):
    replaced = warnings_after(session, "language", "map", {"English": "EN"})
    assert replaced == {("Englsh", None), ("French", "EN"), ("AB-1", None)}
    restored = warnings_after(session, "language", "map", None)
    assert restored == {("Englsh", "English"), ("French", "English"), ("AB-1", None)}


def test_warnings_follow_a_change_of_case(session):
    found = warnings_after(session, "language", "case", "upper")
    assert found == {("ENGLSH", "ENGLISH"), ("FRENCH", "ENGLISH"), ("AB-1", None)}


def test_warnings_follow_the_column_that_decides_them(session):
    assert ("French", "English") in warnings_after(session, "journal", "case", "lower")


def test_a_suggested_pattern_goes_once_a_rule_outdates_it(session):
    assert warnings_after(session, "code", "case", "lower") == {("Englsh", "English"), ("French", "English")}


def test_warnings_follow_a_transform(session):
    assert ("Fre", "Eng") in warnings_after(session, "language", "transform", "substr(language, 1, 3)")
