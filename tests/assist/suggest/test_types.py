"""Which type is suggested for a column."""

import json

import pytest

import rowsift
from rowsift.assist.suggest import sample
from rowsift.profile.writing import profile_text
from rowsift.rules.shapes import UNROUNDED
from tests.assist.suggest.columns import column_file, read_options, suggested
from tests.support import open_session, read_jsonl, run, write, write_csv

# By the type that each should get: a name, and values joined by |.
TIDY_COLUMNS = {
    "integer": [
        ("n", "1|-2|30"),
        ("n", "0|1|1|0"),
        ("n", "1,234|5|12,345,678"),
        ("n", "1|N/A|3|-|NA"),
        ("population", "331449281|126014024|213317639"),
        ("n", "20260131|20260201"),
        ("Skonto", "2|3"),
        ("n", "101,102|99,500|870"),
        ("candidate", "20260131|20260201"),
        ("update_count", "20260131|20260201"),
        ("mandate", "20260131|20260201"),
        ("end_balance", "20260131|20260201"),
    ],
    "decimal": [
        ("n", "1.50|2|-0.25"),
        ("change", "+5|-3|+12"),
        ("n", "12%|7.5%|0"),
        ("Conversions", "1.10|1.2"),
        ("n", "1.1|1.10|1.05"),
        ("n", "1.5|1.50|2.25"),
        ("n", "2|2.0|2.5"),
        ("price", "1.1|1.10|1.2"),
        ("n", "|".join(["1.10", *(f"{whole}.1" for whole in range(60))])),
        ("n", "1,5|2,2|3,0"),
        ("price", "1,3|2,4"),
    ],
    "float": [
        ("n", "1.2e-7|3.5|4E+20"),
        ("gdp", "2.1E+13|4.2E+12"),
        ("n", "5.97E+24|4.2E+12"),
        ("n", "0.5|4.2E+12"),
    ],
    "money": [
        ("n", "$5|$1,200.50|($3.00)"),
        ("n", "5.00-|12.00|(1.50)"),
        ("n", "12.50 USD|7.00 USD"),
        ("amount", "CAD-101.10|CAD-102.20"),
        ("n", "USD 1,200.50|USD 12"),
        ("n", "EUR -5.00|EUR-7.50"),
        ("n", "12 USD|7 USD"),
        ("n", "R$ 12|R$ 7"),
        ("price", "CHF 12|CHF 7"),
        ("Betrag", "CHF-12|CHF7"),
    ],
    "boolean": [
        ("n", "yes|No|YES"),
        ("n", "Y|N|Y"),
        ("n", "true|true"),
    ],
    "date": [
        ("n", "2026-01-31|Feb 4, 2026|28/01/2026|3-Mar-26"),
        ("n", "31.01.2026|01.02.2026"),
        ("n", "31.01.26|01.02.25|14.03.24"),
        ("order_date", "20260131|20260201"),
        ("sold_at", "20-11-12|30-10-04|11-01-15"),
        ("n", "|".join(f"{day:02}-01-26" for day in range(1, 20))),
        ("shipdate", "20260131|20260201"),
        ("last_update", "20260131|20260201"),
        ("value_date", "20260131|20260201"),
        ("Lieferdatum", "20260131|20260201"),
    ],
    "datetime": [
        ("n", "2026-01-31 08:00|2026-02-01"),
        ("n", "2026-01-31T08:00:00Z|2026-02-01T09:30:00+01:00"),
        ("n", "Tue, 03 Mar 2026 08:00:00 GMT|Wed, 04 Mar 2026 09:00:00 GMT"),
        ("n", "2026-01-05 08:00:00-05:00|2026-01-06 03:00:00-05:00"),
        ("n", "2026-01-05T08:00-05:00|2026-01-06T03:00-05:00"),
        ("n", "2026-01-05 08:00-05:00|2026-01-06 03:00+01:00"),
        ("n", "2026-01-05 08:00 -0500|2026-01-06 03:00 -0500"),
    ],
    "time": [
        ("n", "08:00|17:45:10"),
        ("n", "7:10 a.m.|9 pm"),
    ],
    "email": [
        ("n", "a@example.com|b.c@example.org"),
    ],
    "text": [
        ("n", "00601|10001|94107"),
        ("Zip Code", "10001|94107"),
        ("Postleitzahl", "10115|80331"),
        ("Gegenkonto", "1200|8400"),
        ("phone", "5551234|5559876"),
        ("n", "+442079460000|+14155550100"),
        ("n", "415 555 010|415 555 987"),
        ("n", "4111111111111111|5500005555555559"),
        ("Account No", "1234|98765"),
        ("version", "1.10|1.2"),
        ("Fix Version/s", "1.10|1.2"),
        ("versions", "1.10|1.2"),
        ("Version No", "1.10|1.2"),
        ("n", "1.1|1.10|1.2|2"),
        ("n", "1.2|1.19|1.20"),
        ("n", "yes|no|yes|no|withheld"),
        ("n", "1.2.10|1.3.11|2.1.14"),
        ("n", "192.168.100.200|172.116.254.101"),
        ("n", "33|9e42|107"),
        ("n", "R101|R102|R230"),
        ("n", "1|2|3|4|1|2|3|4|1|2|5+"),
        ("n", "yes|no|yes|no|yes|no|yes|no|yes|no|maybe"),
        ("n", "F|F|F"),
        ("n", "3:45|4:10|12:01"),
        ("n", "NA|DE|US"),
        ("n", "[1, 2]|[3]"),
        ("n", "||"),
        ("ticket", "CAD-101|CAD-12"),
        ("ticket", "PHP-101|PHP-12"),
        ("ticket", "PEN-101|PEN-12"),
        ("ticket", "INR-101|INR-12"),
        ("ticket", "RM-101|RM-12"),
        ("ticket", "R-101|R-12"),
        ("amount", "USD-0001|USD-0002"),
        ("n", "101|102|103|104|105|CAD-106"),
        ("n", "101-CAD|102-CAD"),
        ("n", "CAD-101.10|CAD-102.20"),
        ("course", "COP 3502|COP 4600"),
        ("room", "RM 101|RM 12|14"),
        ("runtime", "PHP 8.1|PHP 7.4"),
        ("sales_ref", "CAD 101|CAD 102"),
        ("height", "100 Ft|20 Ft"),
        ("n", "2026-01-05 08:00-12:00|2026-01-06 09:00-11:30"),
        ("start", "2026-01-05 22:00-06:00|2026-01-06 09:00"),
        ("n", "2026-01-05T08:00-12:00|2026-01-06T09:00-11:30"),
        ("n", "Jan 5, 2026 8:00 AM-12:00 PM|Jan 6, 2026 9:00 AM-1:00 PM"),
        ("tags", "101,102|7"),
        ("n", "101,102|103,104,105|101"),
        ("n", "101 102|103 104 105|101"),
        ("n", "101,102|103,204|110,111|300,410|120,121"),
        ("n", "1,3|2,4|2"),
        ("n", "3,1|2,4|2"),
        ("n", "1,3|2,12"),
        ("n", "11,30|20,41|11,20,41|7|8|9"),
        ("n", "1|2|3|4|1|2|3|4|1|2|1,2,4"),
        ("sort", "20-11-12|30-10-04|11-01-15"),
        ("n", "1.13.20|2.14.21"),
        ("n", "10.13.20|11.14.21"),
        ("start_version", "1.13.20|2.14.21"),
    ],
}
TIDY_CASES = [(name, values, kind) for kind, columns in TIDY_COLUMNS.items() for name, values in columns]


@pytest.mark.parametrize(("name", "values", "kind"), TIDY_CASES)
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
    summary = rowsift.run(column_file(name, values), None, "out.jsonl", read=read_options())
    assert [row[name] for row in read_jsonl("out.jsonl")] == values
    [problem] = summary.problems
    assert (problem.cause.outcome, problem.count) == ("warn", lost)
    assert "digits" in problem.cause.problem


def test_null_words_belong_to_a_column():
    clean, _ = run("country,n,note\nNA,NA,NULL\nDE,2,none\nUS,3,x\n", None)
    assert clean[0] == {"country": "NA", "n": None, "note": None}
    assert clean[1]["note"] == "none"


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
        ("17|18", "|".join([*(f"x{'y' * number}z" for number in range(12)), "2.5", "n/a"]), "decimal"),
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
    def without_warnings(profile):
        column = profile.column("v")
        warnings = {"on_fail", "decided_by", *column.get("on_fail", ())}
        return {key: value for key, value in column.settings.items() if key not in warnings}

    monkeypatch.setattr(sample, "SAMPLE_ROWS", 200)
    usual = usual.split("|") * 150
    odd = odd.split("|")
    early = suggested("v", odd + usual)
    late = suggested("v", usual + odd)
    assert late.column("v").type == kind
    assert without_warnings(late) == without_warnings(early)
    assert [question.answers for question in late.questions] == [question.answers for question in early.questions]
    assert (late.column("v").get("pattern") == UNROUNDED) == ("E+" in odd[0])


def test_the_workbench_revises_as_a_run_does(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 100)
    source = write_csv("in.csv", [("a", "b"), *[(17, 18)] * 150, (2.5, "007"), *[(17, 18)] * 20])
    columns = open_session(source).document.profile.columns
    assert [column.type for column in columns] == ["decimal", "text"]


@pytest.mark.parametrize("sample_rows", [100, 1000])
@pytest.mark.parametrize("value", ["12.50", "2026-01-05"])
def test_failed_formulas_reject_their_rows_and_leave_the_type(monkeypatch, sample_rows, value):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", sample_rows)
    profile = suggested("v", [value, "#N/A", value, "#DIV/0!", "=B2*C2"] * 30)
    assert profile.column("v").type != "text"
    assert rowsift.run("in.csv", profile, allow_drift=True).counts.rejected == 90


def test_a_guard_for_codes_that_the_rest_of_the_file_fails_is_taken_back(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 100)
    codes = [f"{number:05}" for number in range(150)]
    assert suggested("v", codes).column("v").get("code_digits") == 5
    assert suggested("v", [*codes, "123"]).column("v").get("code_digits") is None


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
    assert [(column.name, column.type, column.get("may_be_absent")) for column in profile.columns] == [
        ("Order ID", "integer", None),
        ("*", "integer", None),
        ("note", "text", True),
        ("tags", "json", True),
        ("^a$", "decimal", True),
    ]
    in_workbench = open_session(first, second).document.profile.columns
    assert [column.type for column in in_workbench] == [column.type for column in profile.columns]


def test_a_key_that_comes_after_the_sample_is_left_alone(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 100)
    records = [{"n": number} for number in range(120)] + [{"n": 1, "late": "007"}]
    profile = rowsift.suggest_profile(write("in.jsonl", "\n".join(map(json.dumps, records))))
    assert [column.name for column in profile.columns] == ["n"]


def test_a_header_alone_gives_plain_columns():
    assert [column.name for column in rowsift.suggest_profile(write("in.csv", "a,b\n")).columns] == ["a", "b"]


@pytest.mark.parametrize("guard", ['="{}"', "'{}"])
def test_spreadsheet_guards_come_off_codes(guard):
    codes = ["00123", "10124", "02134"]
    write_csv("in.csv", [("n", "zip"), *((number, guard.format(code)) for number, code in enumerate(codes))])
    assert rowsift.clean("in.csv").clean["zip"].to_list() == codes
