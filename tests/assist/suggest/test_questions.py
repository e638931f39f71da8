"""What is asked when the values do not settle how to read them, and what is only offered."""

import polars as pl
import pytest

import rowsift
from rowsift.assist.suggest.offers import offers_for
from rowsift.profile import Column
from tests.assist.suggest.columns import suggested
from tests.support import run, write


def answered(profile, settings):
    """The clean values of the one column that is asked about, once it has these settings."""
    name = profile.questions[0].column
    return rowsift.clean("in.csv", profile.with_column(Column(name, settings))).clean[name]


@pytest.mark.parametrize(
    ("name", "values", "key", "examples", "outcomes"),
    [
        ("v", "03/04/2026|03/04/2026", "day_first", "03/04/2026", "3 Apr 2026|4 Mar 2026"),
        ("v", "03/04/2026|13/01/2026|01/13/2026", "day_first", "03/04/2026", "3 Apr 2026|4 Mar 2026"),
        ("v", "1.234|12.500|7", "decimal_mark", "1.234|12.500", "1.234; 12.5|1234; 12500"),
        ("v", "5%|7|3", "replace", "5%", "5|0.05"),
        ("v", "$5|€6|$5|€6", "currency", "$5|€6", "5; rejected|rejected; 6"),
        ("v", "5.00 CR|7.25 DR", "negative", "5.00 CR|7.25 DR", "-5; 7.25|5; -7.25"),
        ("v", "1.50|2.50|3.50|250.00 CR", "negative", "250.00 CR", "-250|250"),
        ("v", "15-Feb-48|15-Feb-48", "first_year", "15-Feb-48", "15 Feb 1948|15 Feb 2048"),
        ("Hire Date", "46023|46023", "excel", "46023", "1 Jan 2026|2 Jan 2030|46023"),
        ("v", "1|1,3|2", "decimal_mark", "1,3", "1,3|1.3"),
    ],
)
def test_a_question_shows_what_each_answer_gives(name, values, key, examples, outcomes):
    profile = suggested(name, values.split("|"), ";")
    [question] = profile.questions
    assert profile.column(name).type == "text"
    assert key in question.remedy
    assert key in profile.notes[name]
    assert question.examples == tuple(examples.split("|"))
    assert question.outcomes == tuple(outcomes.split("|"))
    results = [tuple(answered(profile, settings)) for _, settings in question.answers]
    assert len(set(results)) == len(results)


@pytest.mark.parametrize("name", ["salary", "Sales to date", "update_count"])
def test_numbers_under_another_name_are_no_day_numbers(name):
    assert suggested(name, ["46023", "45100"]).column(name).type == "integer"


def test_another_column_settles_the_order():
    clean, _ = run("a,b\n03/04/2026,28/04/2026\n05/06/2026,07/06/2026\n", None)
    assert clean[0]["a"] == "2026-04-03"


@pytest.mark.parametrize(("scores", "kind"), [(("0.5", "1.5"), "text"), (("0,5", "1,25"), "decimal")])
def test_another_column_says_whether_commas_join_choices(scores, kind):
    profile = rowsift.suggest_profile(write("in.tsv", "q\tscore\n1,3\t{}\n2\t{}\n".format(*scores)))
    assert (profile.column("q").type, profile.questions) == (kind, ())


def in_february(years):
    return [f"15-Feb-{year}" for year in years.split()]


@pytest.mark.parametrize(
    ("name", "years", "expected"),
    [
        ("maturity", "45 53 55", "2045 2053 2055"),
        ("maturity", "53 55", "2053 2055"),
        ("hired", "45 48", "1945 1948"),
        ("hired", "19 26", "2019 2026"),
        ("born", "48", "1948"),
        ("due", "98 99 01", "1998 1999 2001"),
        ("v", "60 75 89 48", "1960 1975 1989 1948"),
        ("v", "45 55 65 75 85 95 05 15", "1945 1955 1965 1975 1985 1995 2005 2015"),
        ("v", "1944 46 47", "1944 1946 1947"),
        ("v", "98 05 26", "1998 2005 2026"),
        ("v", "70 25 26", "1970 2025 2026"),
    ],
)
def test_two_digit_years_get_their_evident_century(name, years, expected):
    days = rowsift.clean("in.csv", suggested(name, in_february(years))).clean[name]
    assert " ".join(str(day.year) for day in days) == expected


@pytest.mark.parametrize(("name", "years"), [("v", "45 53 55"), ("v", "10 30 49 50 70 90"), ("expiry", "26 70")])
def test_an_open_century_is_asked(name, years):
    profile = suggested(name, in_february(years))
    [question] = profile.questions
    assert profile.column(name).type == "text"
    assert len({tuple(answered(profile, settings)) for _, settings in question.answers}) == 2


@pytest.mark.parametrize(
    ("name", "values", "settings"),
    [
        ("phone", "(202) 555-0143|202.555.0178", {"type": "phone", "region": "US"}),
        ("Mobile", "+49 30 901820|030 901821", {"type": "phone", "region": "DE"}),
        ("contact", "+44 20 7946 0958|+1 202 555 0143", {"type": "phone"}),
        ("Country", "USA|DE|France", {"type": "country"}),
    ],
)
def test_phones_and_countries_are_offered_and_not_imposed(name, values, settings):
    profile = suggested(name, values.split("|"))
    assert profile.column(name).type == "text"
    assert f'type = "{settings["type"]}"' in " ".join(profile.notes[name].split())
    assert next(offers_for(name, pl.Series(values.split("|")))).settings == settings


def test_states_are_not_offered_as_countries():
    assert list(offers_for("state", pl.Series(["CA", "DE", "IN"]))) == []
