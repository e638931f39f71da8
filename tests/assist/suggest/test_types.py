import json
from datetime import date
from types import SimpleNamespace

import pytest

import rowsift
from rowsift.assist.suggest import centuries, sample
from rowsift.profile import Column
from rowsift.profile.writing import profile_text
from rowsift.rules.shapes import UNROUNDED
from tests.support import open_session, read_jsonl, run, write, write_csv


def column_file(name, values, delimiter=","):
    rows = ([f"r{chr(97 + at % 26)}", value] for at, value in enumerate(values))
    return write_csv("in.csv", [["label", name], *rows], delimiter)


def suggested(name, values, delimiter=","):
    return rowsift.suggest_profile(
        column_file(name, values, delimiter), read={"header_line": 1, "delimiter": delimiter}
    )


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("n", "1|-2|30", "integer"),
        ("n", "0|1|1|0", "integer"),
        ("n", "1,234|5|12,345,678", "integer"),
        ("n", "1|N/A|3|-|NA", "integer"),
        ("n", "1.50|2|-0.25", "decimal"),
        ("change", "+5|-3|+12", "decimal"),
        ("n", "12%|7.5%|0", "decimal"),
        ("n", "1.2e-7|3.5|4E+20", "float"),
        ("n", "$5|$1,200.50|($3.00)", "money"),
        ("n", "5.00-|12.00|(1.50)", "money"),
        ("n", "12.50 USD|7.00 USD", "money"),
        ("population", "331449281|126014024|213317639", "integer"),
        ("n", "yes|No|YES", "boolean"),
        ("n", "Y|N|Y", "boolean"),
        ("n", "true|true", "boolean"),
        ("n", "2026-01-31|Feb 4, 2026|28/01/2026|3-Mar-26", "date"),
        ("n", "31.01.2026|01.02.2026", "date"),
        ("n", "31.01.26|01.02.25|14.03.24", "date"),
        ("order_date", "20260131|20260201", "date"),
        ("n", "20260131|20260201", "integer"),
        ("n", "2026-01-31 08:00|2026-02-01", "datetime"),
        ("n", "2026-01-31T08:00:00Z|2026-02-01T09:30:00+01:00", "datetime"),
        ("n", "Tue, 03 Mar 2026 08:00:00 GMT|Wed, 04 Mar 2026 09:00:00 GMT", "datetime"),
        ("n", "08:00|17:45:10", "time"),
        ("n", "7:10 a.m.|9 pm", "time"),
        ("n", "a@example.com|b.c@example.org", "email"),
        ("n", "00601|10001|94107", "text"),
        ("Zip Code", "10001|94107", "text"),
        ("Postleitzahl", "10115|80331", "text"),
        ("Gegenkonto", "1200|8400", "text"),
        ("Skonto", "2|3", "integer"),
        ("phone", "5551234|5559876", "text"),
        ("n", "+442079460000|+14155550100", "text"),
        ("n", "415 555 010|415 555 987", "text"),
        ("n", "4111111111111111|5500005555555559", "text"),
        ("Account No", "1234|98765", "text"),
        *((name, "1.10|1.2", "text") for name in ("version", "Fix Version/s", "versions", "Version No")),
        ("Conversions", "1.10|1.2", "decimal"),
        ("n", "1.1|1.10|1.2|2", "text"),
        ("n", "1.1|1.10|1.05", "decimal"),
        ("n", "2|2.0|2.5", "decimal"),
        ("price", "1.1|1.10|1.2", "decimal"),
        ("n", "|".join(["1.10", *(f"{at}.1" for at in range(60))]), "decimal"),
        ("n", "yes|no|yes|no|withheld", "text"),
        ("n", "1.2.10|1.3.11|2.1.14", "text"),
        ("n", "192.168.100.200|172.116.254.101", "text"),
        ("n", "33|9e42|107", "text"),
        ("n", "R101|R102|R230", "text"),
        ("n", "1|2|3|4|1|2|3|4|1|2|5+", "text"),
        ("n", "yes|no|yes|no|yes|no|yes|no|yes|no|maybe", "text"),
        ("n", "F|F|F", "text"),
        ("n", "3:45|4:10|12:01", "text"),
        ("n", "NA|DE|US", "text"),
        ("n", "[1, 2]|[3]", "text"),
        ("n", "||", "text"),
        *(("ticket", f"{prefix}-101|{prefix}-12", "text") for prefix in ("CAD", "PHP", "PEN", "INR", "RM", "R")),
        ("amount", "USD-0001|USD-0002", "text"),
        ("n", "101|102|103|104|105|CAD-106", "text"),
        ("n", "101-CAD|102-CAD", "text"),
        ("n", "CAD-101.10|CAD-102.20", "text"),
        ("amount", "CAD-101.10|CAD-102.20", "money"),
        ("course", "COP 3502|COP 4600", "text"),
        ("room", "RM 101|RM 12|14", "text"),
        ("runtime", "PHP 8.1|PHP 7.4", "text"),
        ("sales_ref", "CAD 101|CAD 102", "text"),
        ("height", "100 Ft|20 Ft", "text"),
        ("n", "USD 1,200.50|USD 12", "money"),
        ("n", "EUR -5.00|EUR-7.50", "money"),
        ("n", "12 USD|7 USD", "money"),
        ("n", "R$ 12|R$ 7", "money"),
        ("price", "CHF 12|CHF 7", "money"),
        ("Betrag", "CHF-12|CHF7", "money"),
        ("n", "2026-01-05 08:00-12:00|2026-01-06 09:00-11:30", "text"),
        ("start", "2026-01-05 22:00-06:00|2026-01-06 09:00", "text"),
        ("n", "2026-01-05T08:00-12:00|2026-01-06T09:00-11:30", "text"),
        ("n", "Jan 5, 2026 8:00 AM-12:00 PM|Jan 6, 2026 9:00 AM-1:00 PM", "text"),
        ("n", "2026-01-05 08:00:00-05:00|2026-01-06 03:00:00-05:00", "datetime"),
        ("n", "2026-01-05T08:00-05:00|2026-01-06T03:00-05:00", "datetime"),
        ("n", "2026-01-05 08:00-05:00|2026-01-06 03:00+01:00", "datetime"),
        ("n", "2026-01-05 08:00 -0500|2026-01-06 03:00 -0500", "datetime"),
        ("tags", "101,102|7", "text"),
        ("n", "101,102|103,104,105|101", "text"),
        ("n", "101 102|103 104 105|101", "text"),
        ("n", "101,102|103,204|110,111|300,410|120,121", "text"),
        ("n", "1,3|2,4|2", "text"),
        ("n", "3,1|2,4|2", "text"),
        ("n", "1,3|2,12", "text"),
        ("n", "11,30|20,41|11,20,41|7|8|9", "text"),
        ("n", "1|2|3|4|1|2|3|4|1|2|1,2,4", "text"),
        ("n", "1,5|2,2|3,0", "decimal"),
        ("price", "1,3|2,4", "decimal"),
        ("n", "101,102|99,500|870", "integer"),
        ("sort", "20-11-12|30-10-04|11-01-15", "text"),
        ("sold_at", "20-11-12|30-10-04|11-01-15", "date"),
        ("n", "|".join(f"{day:02}-01-26" for day in range(1, 20)), "date"),
        ("n", "1.13.20|2.14.21", "text"),
        ("n", "10.13.20|11.14.21", "text"),
        ("start_version", "1.13.20|2.14.21", "text"),
        *((name, "20260131|20260201", "integer") for name in ("candidate", "update_count", "mandate", "end_balance")),
        *((name, "20260131|20260201", "date") for name in ("shipdate", "last_update", "value_date", "Lieferdatum")),
        ("gdp", "2.1E+13|4.2E+12", "float"),
        ("n", "5.97E+24|4.2E+12", "float"),
        ("n", "0.5|4.2E+12", "float"),
    ],
)
def test_a_tidy_column_gets_its_type_and_no_reject(name, values, kind):
    profile = suggested(name, values.split("|"))
    assert profile.column(name).type == kind
    assert rowsift.run("in.csv", profile).counts.rejected == 0
    assert rowsift.parse_profile(profile_text(profile)) == profile


def test_values_that_do_not_fit_an_evident_type_are_rejected():
    days = [f"2026-01-{day:02}" for day in range(1, 29)]
    clean, rejected = run("k,day\n" + "".join(f"a,{day}\n" for day in [*days, "46023", "soon"]), None)
    assert len(clean) == 28
    assert list(rejected) == [30, 31]


@pytest.mark.parametrize(
    ("name", "values", "lost"),
    [
        ("ean", "5.01235E+12|4.00638E+12", 2),
        ("ref", "1234567|3.45679E+11|" * 20, 20),
        ("order_id", "17|1.23E+08", 1),
        ("n", "1234567|5,01235E+12", 1),
        ("part", "AB-1|AB-2|AB-3|5.01235E+12", 1),
    ],
)
def test_codes_that_a_spreadsheet_rounded_stay_text_with_a_warning(name, values, lost):
    values = values.strip("|").split("|")
    summary = rowsift.run(column_file(name, values), None, "out.jsonl", read={"header_line": 1})
    assert [row[name] for row in read_jsonl("out.jsonl")] == values
    [problem] = summary.problems
    assert (problem.cause.outcome, problem.count) == ("warn", lost)
    assert "digits" in problem.cause.problem


def test_null_words_belong_to_a_column():
    clean, _ = run("country,n,note\nNA,NA,NULL\nDE,2,none\nUS,3,x\n", None)
    assert clean[0] == {"country": "NA", "n": None, "note": None}
    assert clean[1]["note"] == "none"


@pytest.mark.parametrize(
    ("values", "key", "readings"),
    [
        ("03/04/2026|05/06/2026", "day_first", ["2026-04-03", "2026-03-04"]),
        ("03/04/2026|13/01/2026|01/13/2026", "day_first", ["2026-04-03", "2026-03-04"]),
        ("1.234|12.500|7", "decimal_mark", ["1.234", "1234"]),
        ("5%|7|12%|3", "replace", ["5", "0.05"]),
        ("$5|€6|$7|€8|$9", "currency", ["5", "6"]),
    ],
)
def test_what_the_values_leave_open_is_asked(values, key, readings):
    profile = suggested("v", values.split("|"), ";")
    [question] = profile.questions
    assert profile.column("v").type == "text"
    assert key in question.remedy
    assert key in profile.notes["v"]
    for (_, settings), reading in zip(question.answers, readings, strict=True):
        answered = profile
        for name, value in settings.items():
            answered = answered.with_setting("v", name, value)
        assert str(rowsift.clean("in.csv", answered).clean["v"].cast(str)[0]).rstrip("0").rstrip(".") == reading


def test_another_column_settles_the_order():
    clean, _ = run("a,b\n03/04/2026,28/04/2026\n05/06/2026,07/06/2026\n", None)
    assert clean[0]["a"] == "2026-04-03"


@pytest.mark.parametrize(
    ("this_week", "next_week", "expected"),
    [
        ("28/01/2026|03/02/2026", "01/28/2026|02/03/2026", ["2026-01-28", "2026-02-03"]),
        ("28/01/2026|03/02/2026", "04/02/2026", ["2026-02-04"]),
        ("1,50|2,25", "1.234", ["1234"]),
        ("$5|$6", "€5|€6|$7", ["7"]),
        ("5%|6%", "7|8%", ["0.08"]),
    ],
)
def test_next_week_is_right_or_rejected(this_week, next_week, expected):
    profile = suggested("v", this_week.split("|"))
    rowsift.run(column_file("v", next_week.split("|")), profile, "out.jsonl")
    assert [str(row["v"]) for row in read_jsonl("out.jsonl")] == expected


@pytest.mark.parametrize(
    ("top", "late", "kind", "asks"),
    [
        ("17", ["007"], "text", False),
        ("17", ["2.5"], "decimal", False),
        ("17", ["word"] * 40, "text", False),
        ("17", ["word"], "integer", False),
        ("03/04/2026", ["28/04/2026"], "date", False),
        ("03/04/2026", ["05/06/2026"], "text", True),
        ("$5", ["€5"] * 60, "text", True),
    ],
)
def test_the_whole_file_revises_the_draft(monkeypatch, top, late, kind, asks):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 100)
    profile = suggested("v", [top] * 120 + late)
    assert profile.column("v").type == kind
    assert bool(profile.questions) == asks


@pytest.mark.parametrize(
    ("usual", "odd", "kind"),
    [
        ("17|18", "N/A|NULL|-", "integer"),
        ("17|18", "|".join([*(f"x{'y' * at}z" for at in range(12)), "2.5", "n/a"]), "decimal"),
        ("17|18", "N/A|007", "text"),
        ("17|18", "$5.00", "money"),
        ("17|18", "12A", "text"),
        ("17|18", "CAD-101", "text"),
        ("17|18", "5.01235E+12", "text"),
        ("17|18", "4111111111111111", "text"),
        ("1.5|2.5", "5%", "text"),
        ("1.5|2.5", "1.2e-7", "float"),
        ("yes|no", "maybe|1", "text"),
        ("yes|no", "yess|N/A", "boolean"),
        ("Ann|Bob", "NULL|NA", "text"),
        ("AB-1|AB-2", "5.01235E+12", "text"),
        ("2026-01-05|2026-01-06", "2026-01-07 08:00|unknown", "datetime"),
        ("2026-01-05 08:00|2026-01-06 09:00", "2026-01-07 08:00-12:00", "text"),
        ("15-Feb-60|15-Feb-75|15-Feb-89", "14-Mar-48", "date"),
    ],
)
def test_an_oddity_counts_the_same_wherever_it_is(monkeypatch, usual, odd, kind):
    def rules(profile):
        column = profile.column("v")
        warned = {"on_fail", "decided_by", *column.get("on_fail", ())}
        return {key: value for key, value in column.settings.items() if key not in warned}, profile.questions

    monkeypatch.setattr(sample, "SAMPLE_ROWS", 200)
    usual, odd = usual.split("|") * 150, odd.split("|")
    early, late = suggested("v", odd + usual), suggested("v", usual[20:] + odd + usual[:20])
    assert late.column("v").type == kind
    assert rules(late) == rules(early)
    assert (late.column("v").get("pattern") == UNROUNDED) == ("E+" in odd[0])
    assert open_session("in.csv").document.profile.columns == late.columns


@pytest.mark.parametrize(
    ("name", "years", "expected"),
    [
        ("maturity", "45 53 55", "2045 2053 2055"),
        ("maturity", "53 55", "2053 2055"),
        ("hired", "45 48", "1945 1948"),
        ("hired", "19 26", "2019 2026"),
        ("due", "98 99 01", "1998 1999 2001"),
        ("v", "60 75 89 48", "1960 1975 1989 1948"),
        ("v", "45 55 65 75 85 95 05 15", "1945 1955 1965 1975 1985 1995 2005 2015"),
        ("v", "1944 46 47", "1944 1946 1947"),
        ("v", "98 05 26", "1998 2005 2026"),
        ("v", "70 25 26", "1970 2025 2026"),
        ("v", "45 53 55", None),
        ("v", "10 30 49 50 70 90", None),
        ("expiry", "26 70", None),
    ],
)
def test_two_digit_years_get_their_century_or_a_question(monkeypatch, name, years, expected):
    monkeypatch.setattr(centuries, "date", SimpleNamespace(today=lambda: date(2026, 6, 1)))
    profile = suggested(name, [f"15-Feb-{year}" for year in years.split()])

    def read(profile):
        return " ".join(str(day.year) for day in rowsift.clean("in.csv", profile).clean[name])

    if expected:
        assert read(profile) == expected
    else:
        [question] = profile.questions
        assert profile.column(name).type == "text"
        assert len({read(profile.with_column(Column(name, settings))) for _, settings in question.answers}) == 2


def test_a_warning_that_the_rest_of_the_file_makes_noisy_is_taken_back(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 100)
    assert suggested("v", ["", *["x"] * 150]).column("v").get("required")
    profile = suggested("v", ["", *["x"] * 150, *[""] * 50])
    assert not profile.column("v").settings
    assert not profile.notes


def test_sources_join_by_loose_name():
    first = write("a.csv", "Order ID,*,note\n1,2,x\n")
    second = write("b.jsonl", '{"order_id": 2, "*": 3, "tags": [1], "^a$": 1.5}\n{"order_id": 3, "*": 4, "tags": []}\n')
    profile = rowsift.suggest_profile([first, second])
    assert [(one.name, one.type, one.get("may_be_absent")) for one in profile.columns] == [
        ("Order ID", "integer", None),
        ("*", "integer", None),
        ("note", "text", True),
        ("tags", "json", True),
        ("^a$", "decimal", True),
    ]
    assert open_session(first, second).document.profile == profile


def test_a_key_that_comes_after_the_sample_is_left_alone(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 100)
    records = [{"n": at} for at in range(120)] + [{"n": 1, "late": "007"}]
    profile = rowsift.suggest_profile(write("in.jsonl", "\n".join(map(json.dumps, records))))
    assert [one.name for one in profile.columns] == ["n"]


def test_a_header_alone_gives_plain_columns():
    assert [one.name for one in rowsift.suggest_profile(write("in.csv", "a,b\n")).columns] == ["a", "b"]


@pytest.mark.parametrize("guard", ['="{}"', "'{}"])
def test_spreadsheet_guards_come_off_codes(guard):
    codes = ["00123", "10124", "02134"]
    write_csv("in.csv", [("n", "zip"), *((at, guard.format(code)) for at, code in enumerate(codes))])
    assert rowsift.clean("in.csv").clean["zip"].to_list() == codes
