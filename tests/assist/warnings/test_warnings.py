import random
from collections import Counter

import pytest

import rowsift
from rowsift.profile.writing import profile_text
from rowsift.sources import limits
from tests.assist import tables
from tests.support import open_session, read_csv, write, write_csv


def flagged(rows):
    """The log's entries for cells that were warned about or rejected."""
    rowsift.run(write_csv("in.csv", rows), None, log="log.csv")
    return [entry for entry in read_csv("log.csv") if entry["outcome"] != "changed"]


def warned(name, values):
    entries = flagged([["row", name], *enumerate(values)])
    assert all(entry["outcome"] == "warned" for entry in entries)
    return {(entry["before"], entry["rule"], entry["suggestion"]) for entry in entries}


@pytest.mark.parametrize("make", tables.TIDY)
@pytest.mark.parametrize("rows", [150, 1000])
def test_tidy_data_stays_quiet(make, rows):
    assert flagged(tables.table(make, rows)) == []


CODES = [f"AB-{1000 + 7 * at}" for at in range(200)]
STATES = ["TX", "CA", "NY", "OH", "WA", "FL", "IL", "GA", "MI", "NV", "UT", "OR", "VT", "ME"]
DEBITS = [f"-{at}.50" for at in range(1, 90)]
TOWNS = [tables.word(random.Random(at), 4) for at in range(50)]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("v", [*TOWNS, ""], {("", "required", "")}),
        ("v", [*TOWNS, "TBD"], {("TBD", "placeholders", "")}),
        ("v", [*TOWNS, *[""] * 20], set()),
        ("v", ["US", "DE"] * 50 + ["NA"], set()),
        ("id", [*CODES, CODES[3]], {(CODES[3], "unique", "")}),
        ("customer_id", CODES * 2, set()),
        ("v", ["Toys", "Books"] * 40 + ["toys", "Boks"], {("toys", "allowed", "Toys"), ("Boks", "allowed", "Books")}),
        ("v", TOWNS * 8 + [TOWNS[0][:-1]], {(TOWNS[0][:-1], "misspelt", TOWNS[0])}),
        ("v", ["Type 1"] * 80 + ["Type 2"], set()),
        ("v", ["active"] * 80 + ["inactive"], set()),
        ("v", [*CODES, "ab-1234", "AB-12"], {("ab-1234", "pattern", "AB-1234"), ("AB-12", "pattern", "")}),
        ("zip", [f"{2000 + 400 * at:05}" for at in range(99)] + ["2134"], {("2134", "pattern", "02134")}),
        ("v", ["12 oz", "16 ounces"] * 20, {("12 oz", "pattern", "12"), ("16 ounces", "pattern", "16")}),
        ("v", [f"{at} min" for at in range(60)], set()),
        ("v", [*range(20, 90), 9999], {("9999", "max", "")}),
        ("age", [*range(20, 90), -4], {("-4", "min", "")}),
        ("v", [f"2026-01-{1 + at % 28:02}" for at in range(60)] + ["1900-01-01"], {("1900-01-01", "min", "")}),
        ("v", [*TOWNS, "Z\ufffdrich"], {("Z\ufffdrich", "pattern", "")}),
        ("v", [*TOWNS, "ZÃ¼rich", "SÃO PAULO", "Châtel", "IRMÃ"], {("ZÃ¼rich", "pattern", "Zürich")}),
        ("v", [*TOWNS, "Wi1ton", "Bos#on"], {("Wi1ton", "pattern", ""), ("Bos#on", "pattern", "")}),
        ("v", [*TOWNS, "Route 66", "5th Avenue", "1917"], set()),
        ("v", [*STATES * 3, "Ohio", "tx"], {("Ohio", "pattern", ""), ("tx", "pattern", "TX")}),
        ("v", [*CODES, "AD-1234"], {("AD-1234", "pattern", "")}),
        ("v", [*(f"{state}-7" for state in STATES * 3), "TXX-7"], {("TXX-7", "pattern", "")}),
        ("v", [f"N{at}" for at in range(985, 1200)], set()),
        ("v", [*CODES, "TBD"], {("TBD", "placeholders", "")}),
        ("v", [*CODES, "TBD", "AB-12"], {("TBD", "pattern", ""), ("AB-12", "pattern", "")}),
        ("v", [*range(60), *["Not Available"] * 5], set()),
        ("v", [*(f"{at}%" for at in range(101)), "788%"], {("788%", "max", "")}),
        ("v", [*(f"{at}%" for at in range(101)), "104%"], set()),
        ("v", [*range(40_000, 90_000, 500), -56_000], {("-56000", "min", "")}),
        ("v", [*range(100), -3], set()),
        ("v", [*list(range(1000, 1030)) * 8, 107], {("107", "min", "")}),
        ("v", [*range(60), "."], set()),
        ("v", [*range(60), ".", ""], {(".", "required", ""), ("", "required", "")}),
        ("v", [*TOWNS, "Confidential"], set()),
        ("v", [*DEBITS, "2400.00", "2500.00"], set()),
        ("v", [*DEBITS, "999999.00"], {("999999.00", "max", "")}),
        ("v", [*range(-90, -1), 999], {("999", "max", "")}),
        ("v", ["empty"] * 90 + ["emtpy"], {("emtpy", "allowed", "empty")}),
    ],
)
def test_what_looks_wrong_is_warned_about(name, values, expected):
    assert warned(name, values) == expected


@pytest.mark.parametrize(
    ("rare", "expected"),
    [
        ("FBO|CFI|EX|Hamburg", "FBO|CFI|EX|Hamburg"),
        ("FBO|CFI|EX|DAP|DAP|DAP|DAP", "FBO|CFI|EX"),
        ("DAP|DDP|FAS|CPT", ""),
    ],
)
def test_slips_show_that_a_list_is_closed(rare, expected):
    found = warned("v", ["FOB", "CIF", "EXW"] * 60 + rare.split("|"))
    assert {value for value, *_ in found} == set(filter(None, expected.split("|")))


@pytest.mark.parametrize("values", ["A|B|D|F|W", "A|B|A+|A-|B+", "CA|NY|GA|WA|NV", "L1|L2|L3|L11|L12"])
def test_rare_members_of_a_list_are_not_slips(values):
    first, second, *rare = values.split("|")
    assert warned("v", [first, second] * 90 + rare) == set()


def test_a_value_as_near_to_two_others_gets_no_likely_value():
    values = ["mouse", "house"] * 40 + ["louse"]
    assert warned("v", values) == {("louse", "allowed", "")}


def test_among_names_only_an_unheard_of_spelling_is_a_slip():
    names = [f"{first} {town}" for first in ("Anna", "Eric", "Jon") for town in TOWNS]
    slips = {name.replace("n", "q", 1): name for name in names[:5]}
    found = warned("v", [*names[:20] * 5, *names[20:], "Erik Oslo", *slips, *["Eric Oslo"] * 6])
    assert found == {(slip, "misspelt", name) for slip, name in slips.items()}


def test_a_word_that_the_table_uses_for_no_value_is_left_alone():
    rows = [[town, "empty" if at % 3 else town] for at, town in enumerate(TOWNS)]
    assert flagged([["town", "annex"], *rows, ["empty", "empty"]]) == []


@pytest.mark.parametrize(
    ("header", "odd_rows", "columns"),
    [
        ("a,b,c,d,e", ["1,2,,7,", "1,2,,8,"], ""),
        ("a,b,c,d,e", ["1,,,7,8"], ""),
        ("a,b,c,d,e", ["1,2,,7,"], "c"),
        ("a,b,c,d,e", ["1,2,,7,", "1,2,,8,", "1,2,,,"], "c"),
        ("a,b,c,d,e", ["1,2,,7,", "1,2,,8,", "1,2,3,9,"], "c"),
        ("2021,2022,2023 [YR2023],d,e", ["1,,3,,"], ""),
        ("a,2022,c,d,e", ["1,,3,,"], "2022"),
    ],
)
def test_blanks_that_belong_to_the_layout_are_left_alone(header, odd_rows, columns):
    rows = [line.split(",") for line in [header, *["1,2,3,,"] * 40, *odd_rows, *["1,2,3,,"] * 40]]
    rowsift.run(write_csv("in.csv", rows), None, log="log.csv", read={"header_line": 1})
    assert {entry["column"] for entry in read_csv("log.csv")} == set(columns.split())


def test_a_second_value_that_recurs_in_its_group_is_no_mistake():
    rows = [[state, TOWNS[at]] for at, state in enumerate(STATES)] * 30 + [["TX", TOWNS[20]]] * 8
    assert flagged([["state", "office"], *rows]) == []


def reports():
    """Ten sources on each of twelve trains. Only half agree on when it left, and one does not say."""
    for train in range(12):
        for source, late in enumerate([0, 0, 0, 0, 0, 1, 1, 2, 3, None]):
            yield [TOWNS[source], CODES[train], f"{8 + train}:00", "" if late is None else f"{8 + train}:1{late}"]


def test_reports_that_only_have_a_plurality_get_no_likely_value():
    entries = flagged([["source", "train", "planned_time", "actual_time"], *reports()])
    assert Counter((entry["column"], entry["rule"], entry["suggestion"]) for entry in entries) == {
        ("actual_time", "expected", ""): 48,
        ("actual_time", "required", ""): 12,
    }


def test_rows_of_different_days_are_not_rival_reports():
    rows = [[f"2026-03-{10 + at % 10}", *row[1:]] for at, row in enumerate(reports())]
    assert flagged([["day", "train", "planned_time", "actual_time"], *rows]) == []


def test_a_row_that_breaks_a_dependency_gets_the_likely_value():
    rows = [[f"{10_000 + at % 20}", TOWNS[at % 20 // 2]] for at in range(200)]
    rows[7][1] = TOWNS[0]
    [entry] = flagged([["zip", "city"], *rows])
    assert (entry["line"], entry["column"], entry["rule"], entry["suggestion"]) == ("9", "city", "expected", TOWNS[3])


@pytest.mark.parametrize(
    "faults", [[tables.overwritten], [tables.mistyped], [tables.mistyped, tables.swapped, tables.blanked]]
)
def test_most_spoiled_cells_are_found(faults):
    tidy = tables.table(tables.inspections, 1000, seed=5)
    rows, wrong = tables.spoil(tidy, faults, tidy[0][1:], rate=0.03)
    found = {(int(entry["line"]), entry["column"]) for entry in flagged(rows)}
    assert 2 * len(found & wrong) / (len(found) + len(wrong)) >= 0.85


def test_the_profile_is_the_same_on_the_screen_and_at_any_block_size(monkeypatch):
    tidy = tables.table(tables.orders, 400)
    write_csv("in.csv", tables.spoil(tidy, [tables.mistyped, tables.swapped, tables.blanked], tidy[0])[0])
    profile = rowsift.suggest_profile("in.csv")
    text = profile_text(profile)
    assert rowsift.parse_profile(text) == profile.shareable()
    monkeypatch.setattr(limits, "BLOCK_BYTES", 5000)
    assert profile_text(rowsift.suggest_profile("in.csv")) == text
    assert profile_text(open_session("in.csv").evaluate().learned_profile()) == text


def test_the_spelling_meant_is_in_the_usual_case():
    values = ["books", "grocery", "toys"] * 20 + ["Books", "GROCERY"] * 25
    write_csv("in.csv", [("n", "kind"), *enumerate(values)])
    assert rowsift.suggest_profile("in.csv").column("kind").get("misspelt") == {"Books": "books", "GROCERY": "grocery"}


@pytest.mark.parametrize(
    ("right", "other", "count", "is_allowed"),
    [
        ("Müller GmbH", "Mueller GmbH", 18, False),
        ("Bäckerei Groß", "Backerei Gross", 17, False),
        ("Łódź Fabryczna", "Lodz Fabryczna", 35, False),
        ("Electronics", "Eletronics", 25, False),
        ("Australia", "Austria", 25, True),
    ],
)
def test_a_second_spelling_is_not_listed_as_right(right, other, count, is_allowed):
    values = [right] * 80 + [other] * count + ["REWE"] * 100 + ["Rewe"] * 5
    profile = rowsift.suggest_profile(write_csv("in.csv", [("n", "brand"), *enumerate(values)]))
    assert set(profile.column("brand").get("allowed")) == {right, "REWE", *[other] * is_allowed}
    assert (f'Check the list: "{other}"' in " ".join(profile.notes["brand"].split())) == is_allowed


def test_garbled_text_is_pointed_out_however_few_the_rows():
    source = write("few.csv", "id,name\n1,MÃ¼ller\n2,Zoë\n3,Lee\n")
    assert [problem.cause.problem for problem in rowsift.run(source).problems] == ["garbled text"]
