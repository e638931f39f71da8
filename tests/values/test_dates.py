from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsift.values.cells import CellKind, kind_of
from tests.support import FUZZ, run
from tests.values.column import NO, Rejected, all_as, check, read

AMBIGUOUS = Rejected("ambiguous: set day_first")


def test_dates_in_any_spelling():
    in_numbers = [
        "2026-02-04",
        "2026/2/4",
        "2026.02.04",
        "20260204",
        "2026-02-04 00:00:00",
        "2026年2月4日",
        "２０２６/２/４",
    ]
    in_english = [
        "Feb 4, 2026",
        "February 4th, 2026",
        "4 Feb 2026",
        "04-FEB-26",
        "04Feb2026",
        "2026-Feb-04",
        "Feb 4 '26",
    ]
    with_weekdays = ["Wed, 04 Feb 2026", "Wednesday, February 4, 2026"]
    in_other_languages = ["4. Februar 2026", "4 févr. 2026", "4 de febrero de 2026"]
    check('type = "date"', all_as("2026-02-04", *in_numbers, *in_english, *with_weekdays, *in_other_languages))


def test_what_is_no_date():
    check(
        'type = "date"',
        all_as(NO, "2026-02-30", "0000-00-00", "2026-13-01", "31/31/2026", "Thu, 04 Feb 2026")
        | all_as(NO, "March", "Feb 2026", "Feb 4", "2026-02")
        | all_as(NO, "4 Foo 2026", "4 Jui 2026", "1/2/345", "-2026-02-04", "2026-02-04x")
        | {"2026-02-04 08:00": Rejected("has a time of day"), "46065": Rejected("excel"), "9999-12-31": "9999-12-31"},
    )


@pytest.mark.parametrize(
    "expected",
    [
        {"08/02/2026": "2026-02-08", "28/01/2026": "2026-01-28", "1.2.24": "2024-02-01", "1-2-85": "1985-02-01"},
        {"08/02/2026": "2026-08-02", "1/28/2026": "2026-01-28"},
        {"03/04/2026": AMBIGUOUS, "05/05/2026": "2026-05-05", "2026-05-06": "2026-05-06", "31/02/2026": NO},
        {"03/04/2026": AMBIGUOUS, "28/01/2026": "2026-01-28", "01/28/2026": "2026-01-28"},
        all_as(Rejected("its year may come first"), "26-01-15", "26-01-16", "26-02-03"),
    ],
)
def test_the_column_settles_day_or_month_first(expected):
    check('type = "date"', expected)


def test_a_default_order_gives_way_to_the_file():
    rules = 'type = "date", day_first_by_default = true'
    check(rules, {"03/04/2026": "2026-04-03"})
    check(rules, {"03/04/2026": "2026-03-04", "01/28/2026": "2026-01-28"})
    check(rules, {"03/04/2026": AMBIGUOUS, "01/28/2026": "2026-01-28", "28/01/2026": "2026-01-28"})


def test_a_chosen_order_is_final():
    check('type = "date", day_first = true', {"03/04/2026": "2026-04-03", "01/28/2026": NO})


@pytest.mark.parametrize("other", ['columns.b.type = "date"', ""])
def test_other_columns_settle_it_failing_that(other):
    clean, _ = run("a,b\n03/04/2026,04/25/2026\n", 'columns.a.type = "date"\n' + other)
    assert clean[0]["a"] == "2026-03-04"


def test_first_year_places_two_digit_years():
    check('type = "date", first_year = 1930', {"1 Feb 31": "1931-02-01", "1 Feb 29": "2029-02-01"})


def test_datetimes_in_any_spelling():
    spellings = [
        "2026-07-16T20:05:00",
        "2026-07-16T20:05:00.000",
        "2026-07-16 20:05",
        "20260716T200500",
        "16/07/2026 8:05 PM",
        "Jul 16, 2026, 8:05:00 p.m.",
        "July 16, 2026 at 8:05pm",
        "Thu Jul 16 20:05:00 2026",
        "16-JUL-26 08.05.00.000000 PM",
        "16.07.2026 20:05 Uhr",
        "16.7.2026 20.05.00",
        "16 juillet 2026 20h05",
        "2026年7月16日 20:05",
    ]
    check('type = "datetime"', all_as("2026-07-16T20:05:00", *spellings))


def test_the_edges_of_a_day_and_fractions_of_a_second():
    check(
        'type = "datetime"',
        {
            "2026-07-16": "2026-07-16T00:00:00",
            "2026-07-16 12:30 AM": "2026-07-16T00:30:00",
            "2026-07-16 12 pm": "2026-07-16T12:00:00",
            "9999-12-31 23:59:59": "9999-12-31T23:59:59",
            "16.07.2026 08:00:30:989": "2026-07-16T08:00:30.989",
            "2026-07-16 8:00:00.120000": "2026-07-16T08:00:00.120",
            "2026-07-16 08:00:00,25": "2026-07-16T08:00:00.250",
        }
        | all_as(NO, "2026-07-16 24:00", "2026-07-16T23:59:60", "2026-07-16 13:00 PM", "2026-07-16 08:60")
        | all_as(NO, "20:05", "2026-07-16 08:00 XYZ", "2026-07-16 8:00:5"),
    )


def test_offsets_are_kept():
    check(
        'type = "datetime"',
        {
            "2026-07-16T08:00:00Z": "2026-07-16T08:00:00Z",
            "2026-07-16 08:00:00 +0530": "2026-07-16T08:00:00+05:30",
            "16/Jul/2026:08:00:00 -0700": "2026-07-16T08:00:00-07:00",
            "2026-07-16 08:00:00.1234567+02": "2026-07-16T08:00:00.123456700+02:00",
            "2026-07-16 8:00 AM EDT": "2026-07-16T08:00:00-04:00",
            "2026-07-16 08:00 Europe/Paris": "2026-07-16T08:00:00+02:00",
            "2026-07-16T08:00:00": "2026-07-16T08:00:00",
            "2026-07-16 08:00 CST": Rejected("ambiguous"),
        },
    )


def test_a_timezone_gives_local_times_their_offset():
    check(
        'type = "datetime", timezone = "America/Chicago"',
        {
            "2026-01-16T08:00:00": "2026-01-16T08:00:00-06:00",
            "2026-07-16 08:00": "2026-07-16T08:00:00-05:00",
            "2026-01-16 08:00 CST": "2026-01-16T08:00:00-06:00",
            "2026-03-08 02:30": Rejected("exactly once"),
            "2026-11-01 01:30": Rejected("exactly once"),
        },
    )


def test_rules_compare_instants_and_never_guess_a_zone():
    expected = {"2026-07-16T08:00:00Z": "2026-07-16T08:00:00Z", "2026-07-16T10:00:00+02:00": Rejected("repeats line 2")}
    check('type = "datetime", unique = true', expected | {"2026-07-16T09:00:00": Rejected("ambiguous")})


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (
            'type = "date", formats = ["auto", "excel"]',
            {"46065": "2026-02-12", "4 Feb 2026": "2026-02-04", "60": NO, "46065.5": NO},
        ),
        (
            'type = "datetime", formats = ["excel"]',
            {"46065.75": "2026-02-12T18:00:00", "46065.333333333336": "2026-02-12T08:00:00"},
        ),
        ('type = "date", formats = ["excel1904"]', {"0": "1904-01-01"}),
        ('type = "datetime", formats = ["epoch"]', {"1700000000": "2023-11-14T22:13:20Z", "1700000000000": NO}),
        ('type = "datetime", formats = ["epoch_ms"]', {"1700000000123": "2023-11-14T22:13:20.123Z"}),
        (
            'type = "date", formats = ["%m/%d/%Y"]',
            {"03/04/2026": "2026-03-04", "28/01/2026": NO, "03/04/26": NO, "2026-01-02": "2026-01-02"},
        ),
        ('type = "date", formats = ["%y-%m-%d"]', {"26-01-15": "2026-01-15", "60-01-15": "1960-01-15"}),
        ('type = "date", formats = ["%Y-%d-%m"]', {"2026-03-04": "2026-04-03"}),
        ('type = "datetime", formats = ["%Y%m%d %H%M %z"]', {"20260716 0800 +0200": "2026-07-16T08:00:00+02:00"}),
        ('type = "time", formats = ["%H%M"]', {"0805": "08:05:00"}),
    ],
)
def test_formats(rules, expected):
    check(rules, expected)


def test_times():
    expected = {"8:05": "08:05:00", "7:10 a.m.": "07:10:00", "12:00 AM": "00:00:00", "8pm": "20:00:00"}
    check(
        'type = "time"',
        expected | {"20:05:30.25": "20:05:30.250"} | all_as(NO, "25:00", "8", "8:05+02:00", "2026-01-01 08:05"),
    )


@settings(max_examples=20 * FUZZ)
@given(
    st.lists(st.datetimes(datetime(1950, 1, 1), datetime(2049, 12, 31)), max_size=20),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y", "%d-%b-%y", "%A, %d %B %Y", "%Y/%m/%d"]),
    st.sampled_from([" %H:%M:%S", " %I:%M:%S %p", "T%H:%M:%S"]),
)
def test_every_spelling_gives_the_moment_back(moments, day, clock):
    moments = [moment.replace(microsecond=0) for moment in [*moments, datetime(2026, 1, 28)]]
    spelled = [moment.strftime(day + clock) for moment in moments]
    assert read('type = "datetime", first_year = 1950', spelled) == [moment.isoformat() for moment in moments]


PIECES = ["2026", "13", "1", "04", "00", "2026-01-02", "08:30", "pm", "Feb", *"-/: TZ+.é"]


@settings(max_examples=20 * FUZZ)
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join), min_size=1, max_size=60))
def test_whatever_is_read_is_a_valid_date(values):
    for kind, parse in (("date", date.fromisoformat), ("datetime", datetime.fromisoformat)):
        for value, result in zip(values, read(f'type = "{kind}"', values), strict=True):
            if isinstance(result, str):
                assert parse(result).year >= 1000
                assert kind_of(value) is not CellKind.TEXT


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (
            'type = "time", formats = ["%H:%M:%S,%f"]',
            {"03:04:05,123": "03:04:05.123", "03:04:05,123456": "03:04:05.123456", "03:04:05,1234567": NO},
        ),
        ('type = "datetime", formats = ["%Y%m%d%H%M%S%f"]', {"20260102030405123": "2026-01-02T03:04:05.123"}),
        ('type = "datetime", formats = ["%Y%m%d %H%M%S.%f"]', {"20260102 030405.1234567": NO}),
        ('type = "date", formats = ["%Y%m%d"]', {"2026111": NO, "20260111": "2026-01-11"}),
        ('type = "time", formats = ["%H%M"]', {"105": NO, "10:30:00": "10:30:00"}),
        (
            'type = "datetime", formats = ["%d/%m/%Y %H:%M%z"]',
            {"01/02/2026 23:00-05:30": "2026-02-01T23:00:00-05:30", "01/02/2026 23:00Z": "2026-02-01T23:00:00Z"},
        ),
        (
            'type = "datetime", formats = ["%d/%m/%Y %H:%M"], timezone = "Europe/Paris"',
            {"2026-02-01T10:00:00": "2026-02-01T10:00:00+01:00", "2026-02-01T10:00:00Z": "2026-02-01T10:00:00Z"},
        ),
        (
            'type = "datetime", timezone = "America/New_York", max = 9999-12-31T23:59:59',
            {"2026-01-01 09:00": "2026-01-01T09:00:00-05:00"},
        ),
        ('type = "datetime", min = 2026-01-01T00:00:00Z', {"": None, "2026-02-01 10:00": Rejected("timezone")}),
        (
            'type = "datetime", timezone = "Asia/Tokyo", min = "2026-01-01T09:00:00", allowed = [2026-01-01T00:00:00Z]',
            {"2026-01-01 09:00": "2026-01-01T09:00:00+09:00", "2026-01-01 08:00": Rejected("below")},
        ),
    ],
)
def test_formats_and_bounds_lose_nothing(rules, expected):
    check(rules, expected)
