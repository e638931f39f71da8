"""A profile is suggested for one file, and replayed on the next."""

import polars as pl
import pytest

import rowsift
from rowsift.profile.writing import profile_text
from tests.support import profile, write_csv

REJECTED = None


def table_file(name, columns, delimiter=","):
    """A file of these columns, each given as its values joined by |."""
    cells = [values.split("|") for values in columns.values()]
    rows = [(f"r{row}", *values) for row, values in enumerate(zip(*cells, strict=True))]
    return write_csv(name, [("row", *columns), *rows], delimiter)


def saved_for(columns):
    return rowsift.parse_profile(profile_text(rowsift.suggest_profile(table_file("first.csv", columns))))


def replayed(saved, columns, delimiter=","):
    """The first of these columns as text, with REJECTED for each rejected row."""
    name, values = next(iter(columns.items()))
    rowsift.run(table_file("next.csv", columns, delimiter), saved, "out.csv", allow_drift=True, max_rejected="100%")
    output = pl.read_csv("out.csv", infer_schema=False)
    clean = dict(zip(output["row"], output[name], strict=True))
    return [clean.get(f"r{row}", REJECTED) for row in range(values.count("|") + 1)]


US_WEEK = "01/19/2026|01/20/2026|01/21/2026"
FEBRUARY = "2026-02-03|2026-02-04|2026-02-05"
KILOS = "1.234|2.5|3.871"
AFTERNOONS = "2026-01-19 9:00 AM|2026-01-19 1:30 PM|2026-01-19 4:00 PM"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (US_WEEK, "02/03/2026|02/04/2026|02/05/2026", FEBRUARY),
        (US_WEEK, FEBRUARY, FEBRUARY),
        (US_WEEK, "2/3/26|2/4/26|2/5/26", FEBRUARY),
        (US_WEEK, "03.02.2026|04.02.2026|05.02.2026", FEBRUARY),
        (US_WEEK, "03/02/2026|14/02/2026", "2026-02-03|2026-02-14"),
        ("01.19.2026|01.20.2026", "02.03.2026|03.04.2026", "2026-02-03|2026-03-04"),
        ("15 Jun 1935|15 Jun 1990", "15 Jun 48|15 Jun 92", "1948-06-15|1992-06-15"),
        (AFTERNOONS, "2026-02-03T13:30:00|2026-02-03T09:00:00", "2026-02-03T13:30:00|2026-02-03T09:00:00"),
        (KILOS, "1.234|5", "1.234|5"),
        (KILOS, "1,234|2,5|0,75|3,25", "1.234|2.5|0.75|3.25"),
        ("1.5|2.5", "2.25|3.125", "2.25|3.125"),
        ("$950.50|$20.25", "$1,250|$1,100.50|$3", "1250.00|1100.50|3.00"),
        ("1,50|2,25", "1.234", "1234"),
        ("1,50|2,25", "1.50|2.25", "1.50|2.25"),
        ("950|20", "1,250|1,100", "1250|1100"),
        ("00601|02134|10001", "94107|SW1A 1AA", "94107|SW1A 1AA"),
    ],
)
def test_a_harmless_change_is_read_right(first, second, expected):
    assert replayed(saved_for({"v": first}), {"v": second}) == expected.split("|")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (US_WEEK, "03/02/2026|04/02/2026|05/02/2026"),
        (US_WEEK, "03.02.2026"),
        ("15 Jun 1850|15 Jun 1990", "15 Jun 60"),
        (AFTERNOONS, "2026-02-03 9:00|2026-02-03 1:30|2026-02-03 4:00"),
        (AFTERNOONS, FEBRUARY),
        (AFTERNOONS, "2026-02-03T14:00:00Z"),
        ("2026-01-19T14:00:00Z|2026-01-19T15:00:00Z", "2026-02-03 14:00"),
        (KILOS, "1,234|2,500"),
        ("1.25|2.75", "1,250|2,750|3,100"),
        ("1.25|2.75", "1.25%|2.75%"),
        ("5%|6%", "5|6"),
        ("$5.25|$6.75", "€5.25"),
        ("$5.25|$6.75", "5.25 CR"),
        ("1,200|15", "1.200|3.000"),
        ("00601|02134|10001", "601|2134|10001.0"),
        ("5012345678900|4006381333931", "5.01235E+12"),
    ],
)
def test_a_harmful_change_is_rejected(first, second):
    assert set(replayed(saved_for({"v": first}), {"v": second})) == {REJECTED}


def test_a_saved_order_outranks_other_columns():
    saved = saved_for({"uk": "19/01/2026|20/01/2026", "us": "01/19/2026|01/20/2026"})
    assert replayed(saved, {"uk": "03/02/2026|04/03/2026", "us": "01/29/2026|01/30/2026"}) == [
        "2026-02-03",
        "2026-03-04",
    ]


def test_a_column_follows_when_the_whole_file_changes_its_order():
    saved = saved_for({"v": US_WEEK, "other": US_WEEK})
    other = "19/01/2026|20/01/2026|21/01/2026"
    assert replayed(saved, {"v": "03/02/2026|04/02/2026|05/02/2026", "other": other}) == FEBRUARY.split("|")
    assert replayed(saved, {"v": "03/02/2026|07/04/2026|05/06/2026", "other": other}) == [REJECTED] * 3


def test_a_column_follows_when_the_whole_file_changes_its_mark():
    saved = saved_for({"kg": KILOS, "price": "1.25|2.75|3.50"})
    assert replayed(saved, {"kg": "1,234|2,500", "price": "1,25|2,75"}, ";") == ["1.234", "2.500"]
    assert replayed(saved, {"kg": "1.234|2.500", "price": "1,25|2,75"}, ";") == ["1.234", "2.500"]


@pytest.mark.parametrize("starts", ["01/01/2026|01/02/2026|01/03/2026", "01/03/2026|01/03/2026|01/03/2026"])
def test_the_first_of_each_month_is_not_taken_for_a_swap(starts):
    saved = saved_for({"start": starts, "end": "31/01/2026|28/02/2026|31/03/2026"})
    later = {"start": "01/04/2026|01/05/2026|01/06/2026", "end": "30/04/2026|31/05/2026|30/06/2026"}
    assert replayed(saved, later) == ["2026-04-01", "2026-05-01", "2026-06-01"]


@pytest.mark.parametrize(
    ("learned_under", "days", "expected"),
    [
        ("", "04/02/2026|05/07/2026", [REJECTED, REJECTED]),
        ("", "04/02/2026|05/02/2026", ["2026-02-04", "2026-02-05"]),
        (', learned_under = "Posted"', "04/02/2026|05/07/2026", ["2026-02-04", "2026-07-05"]),
    ],
)
def test_a_saved_order_holds_for_the_header_that_it_was_learned_under(learned_under, days, expected):
    saved = profile(f'columns.day = {{ from = ["Posted"], type = "date", day_first_by_default = true{learned_under} }}')
    clean = rowsift.clean(table_file("in.csv", {"Posted": days}), saved).clean
    assert list(map(str, clean["day"])) == [day for day in expected if day is not REJECTED]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("$5.49|$6.25", "$5|$6"),
        ("$5|$6", "$5.49|$6.25"),
        ("$5.49|$6.25", "|"),
        ("1.5|2.5", "1.25|3"),
        (KILOS, "1.5|2"),
        ("2026-01-19T14:00:00Z|2026-01-19T15:00:00Z", "|"),
    ],
)
def test_one_profile_gives_one_schema(first, second):
    saved = saved_for({"v": first})
    rowsift.run("first.csv", saved, "first.parquet")
    rowsift.run(table_file("next.csv", {"v": second}), saved, "next.parquet", allow_drift=True)
    assert pl.read_parquet_schema("next.parquet") == pl.read_parquet_schema("first.parquet")


def test_what_is_saved_changes_no_row_of_the_file_that_showed_it():
    columns = {"a": US_WEEK, "b": KILOS, "c": AFTERNOONS, "d": "5%|0|7.5%", "e": "$5|$6.5|($1.25)", "f": "1|x|3"}
    saved = saved_for(columns)
    rowsift.run("first.csv", None, "guessed.csv")
    rowsift.run("first.csv", saved, "replayed.csv")
    assert pl.read_csv("replayed.csv", infer_schema=False).equals(pl.read_csv("guessed.csv", infer_schema=False))


def test_comments_quote_no_cell():
    columns = {"age": "31|42|53|64|75|Ann Lee", "room": "1|2|3|4|5|712B", "born": "|".join(["03/04/1971"] * 6)}
    text = profile_text(rowsift.suggest_profile(table_file("in.csv", columns)))
    assert [cell for cell in ("Ann Lee", "712B", "1971") if cell in text] == []
