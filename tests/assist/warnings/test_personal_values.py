import pytest

import rowsift
from rowsift.profile.writing import profile_text
from tests.assist.support import apply, clean
from tests.support import open_session, read_csv, write_csv

SURNAMES = ["Okafor", "Lindqvist", "Tanabe", "Kowalczyk", "Raman", "Fontaine", "Haddad", "Whitlock", "Nguyen", "Brandt"]
PERSONAL_COLUMNS = {
    "surname": SURNAMES,
    "Sachbearbeiter": [f"T. {surname}" for surname in SURNAMES],
    "c1": [f"Xolani {surname}" for surname in SURNAMES],
    "c2": ["Anna", "Peter", "Xolani", "Ngozi", "Maria", "Tadeusz", "Oriol", "Wanjiru", "Ilse", "Yusuf"],
    "c3": [f"{surname.lower()}@example.com" for surname in SURNAMES],
    "c4": [f"0113 496 01{number}7" for number in range(10)],
    "c5": [f"900-45-67{number}1" for number in range(10)],
    "c6": [f"12 {surname.lower()} road" for surname in SURNAMES],
    "c7": [f"t.{surname.lower()}" for surname in SURNAMES],
    "dob": [f"19{70 + number}-03-14" for number in range(10)],
    "patient_id": [str(48_211 + 7 * number) for number in range(10)],
}
TOWNS = ["Leeds", "Bristol", "York", "Derby", "Exeter", "Truro", "Bath", "Ely", "Hull", "Perth"]


def one_typo(rows):
    rows[77][1] = rows[77][1][:2] + rows[77][1][3:]


def another_case(rows):
    rows[77][1] = rows[77][1].upper()


def another_persons_value(rows):
    rows[77][1] = rows[78][1]


def another_town(rows):
    rows[77][2] = rows[78][2]


def a_value_in_the_wrong_column(rows):
    rows[77][2] = rows[77][1]


def visits(name, fault):
    rows = [[row, PERSONAL_COLUMNS[name][row % 10], TOWNS[row % 10]] for row in range(120)]
    fault(rows)
    return write_csv("in.csv", [["visit", name, "town"], *rows])


@pytest.mark.parametrize("name", PERSONAL_COLUMNS)
def test_no_personal_value_reaches_a_suggested_profile(name):
    for fault in (one_typo, another_case, another_persons_value, another_town, a_value_in_the_wrong_column):
        text = profile_text(rowsift.suggest_profile(visits(name, fault))).lower()
        assert [value for value in PERSONAL_COLUMNS[name] if value.lower() in text] == [], fault.__name__


def test_the_warnings_still_work_with_no_profile():
    rowsift.run(visits("surname", one_typo), None, log="log.csv")
    [entry] = read_csv("log.csv")
    assert (entry["before"], entry["outcome"], entry["suggestion"]) == ("Whtlock", "warned", "Whitlock")


@pytest.mark.parametrize("fault", [one_typo, another_case])
def test_the_ticked_fixes_mend_the_cell_and_save_no_name(fault):
    session = open_session(visits("surname", fault))
    apply(session)
    assert set(clean(session)) == set(SURNAMES)
    assert "whitlock" not in profile_text(session.document.profile).lower()


def test_a_warning_that_is_made_a_rule_is_saved():
    session = open_session(visits("surname", one_typo))
    apply(session, "puts the column's values in the profile")
    saved = rowsift.parse_profile(profile_text(session.document.profile))
    assert rowsift.run("in.csv", saved).counts.rejected == 1


def test_lists_of_things_are_saved():
    values = ["Office Supplies", "Garden Tools", "San Antonio"] * 40 + ["Ofice Supplies"]
    source = write_csv("in.csv", [("n", "category"), *enumerate(values)])
    saved = rowsift.parse_profile(profile_text(rowsift.suggest_profile(source)))
    assert saved.column("category").get("allowed") == ("Garden Tools", "Office Supplies", "San Antonio")
