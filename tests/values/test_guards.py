"""Values that look fine one by one, but that their column shows to be in doubt. No saved convention is needed."""

from datetime import date

import pytest

import rowsift
from tests.support import profile, run, write
from tests.values.column import Rejected, all_as, check

AMBIGUOUS = Rejected("ambiguous")
THIS_YEAR = date.today().year


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("decimal", {"-1.200": AMBIGUOUS, "3.000": AMBIGUOUS, "-15": "-15"}),
        ("decimal", {"1.234": AMBIGUOUS, "15": "15"}),
        ("decimal", {"1.200": AMBIGUOUS, "3.450": AMBIGUOUS}),
        ("integer", {"3.000": AMBIGUOUS, "15": "15"}),
        ("decimal", {"1.200": "1.200", "3.125": "3.125", "0": "0"}),
        ("decimal", {"1.200": "1.200", "15": "15", "0.5": "0.5"}),
    ],
)
def test_a_point_before_three_digits_needs_evidence_even_between_commas(kind, expected):
    check(f'type = "{kind}"', expected)


def test_dates_with_points_put_the_decimal_point_in_doubt():
    _, rejected = run("day,v\n14.03.2026,1.234\n15.03.2026,2.871\n", 'columns.v.type = "decimal"')
    assert list(rejected) == [2, 3]


def test_fractions_that_all_read_as_thousands_have_changed_their_mark():
    check('type = "decimal"', {f"{n},{n + 1}57": AMBIGUOUS for n in range(1, 9)} | all_as(AMBIGUOUS, "9,101", "9,102"))
    check('type = "decimal"', {f"{n},500": f"{n}500" for n in range(40, 52)})


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("", {"5%": Rejected("set percent"), "7": "7", "8.5": "8.5"}),
        ("", {f"{n}0%": f"0.{n}0" for n in range(1, 10)} | {"7": Rejected("set percent"), "0": "0"}),
        ("", {"5%": "0.05", "0": "0", "0.0": "0.0"}),
        (', percent = "optional"', {"5%": "0.05", "0.07": "0.07"}),
        (', percent = "always"', {"5": Rejected("no % sign"), "0.00": "0.00", "6%": "0.06"}),
        (', percent = "never"', {"5%": Rejected("has a % sign")}),
        (", pattern = '.*%|[0.,]+'", {"5%": "0.05", "7": Rejected("pattern")}),
    ],
)
def test_percentages_and_plain_numbers_are_not_mixed(rules, expected):
    check('type = "decimal"' + rules, expected)


@pytest.mark.parametrize(
    ("negative", "expected"),
    [
        ("DR", {"10.00 CR": "10.00", "$12.50DR": "-12.50", "Dr 1,200.00": "-1200.00", "3.00": "3.00"}),
        ("CR", {"10.00 CR": "-10.00", "12.50 dr.": "12.50", "0.00 CR": "0.00", "-5.00 CR": Rejected("sign as well")}),
        ("not CR", {"10.00 CR": "10.00", "3.00": "-3.00", "-1.00": "1.00"}),
    ],
)
def test_credit_and_debit_take_the_sign_that_the_profile_gives(negative, expected):
    check(f'type = "money", negative = "{negative}"', expected)


def _in_june(years_from_now):
    year = THIS_YEAR + years_from_now
    return f"15-Jun-{year % 100:02}", f"{year}-06-15"


def test_a_two_digit_year_far_ahead_needs_a_century():
    check('type = "date"', dict([_in_june(-30), _in_june(2)]) | {"15-Jun-49": Rejected("first_year")})
    check('type = "date"', {"15-Jun-49": "2049-06-15", "15-Jun-2045": "2045-06-15"})
    check('type = "date", first_year = 1950', {"15-Jun-49": "2049-06-15"})


def test_the_name_says_which_years_are_unlikely():
    next_year, _ = _in_june(1)
    check('type = "date"', {next_year: AMBIGUOUS, "15-Jun-70": "1970-06-15"}, name="born")
    check('type = "date"', {"15-Jun-49": "2049-06-15", "15-Jun-55": AMBIGUOUS}, name="maturity")


def test_years_that_run_across_the_edge_of_the_default_are_all_in_doubt():
    check('type = "date"', {f"15-Jun-{year}": AMBIGUOUS for year in range(22, 50, 3)} | {"15-Jun-52": "1952-06-15"})


def test_a_clock_that_passes_noon_and_goes_on_at_one_has_lost_its_am_and_pm():
    moments = [f"2026-01-{day}T{hour:02}:30:00" for day in (12, 13, 14) for hour in (9, 10, 11, 12, 1, 2, 3)]
    check('type = "datetime"', all_as(Rejected("am and pm"), *moments))
    check('type = "datetime", clock = "as written"', {moment: moment for moment in moments})
    check('type = "datetime"', {moment: moment for moment in [*moments, "2026-01-15T13:00:00"]})


@pytest.mark.parametrize(
    ("rules", "values"),
    [
        ('type = "decimal"', ["5%", "7", "8"]),
        ('type = "date"', ["15-Jun-22", "15-Jun-31", "15-Jun-40", "15-Jun-49", "15-Jun-52"]),
    ],
)
def test_rejects_do_not_settle_what_the_whole_table_left_open(rules, values):
    rules = profile(f"columns.v = {{ {rules} }}")
    first = rowsift.run(write("in.csv", "k,v\n" + "".join(f"a,{value}\n" for value in values)), rules, "out.csv")
    again = rowsift.clean("out.rejects.csv", rules)
    assert len(again.rejected) == first.counts.rejected > 0
