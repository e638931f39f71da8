import random

import pytest

import rowsift
from rowsift.profile.writing import profile_text
from rowsift.reading import limits
from tests.suggest import tables
from tests.support import open_session, read_csv, write_csv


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
    ],
)
def test_what_looks_wrong_is_warned_about(name, values, expected):
    assert warned(name, values) == expected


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
    text = profile_text(profile := rowsift.suggest_profile("in.csv"))
    assert rowsift.parse_profile(text) == profile
    monkeypatch.setattr(limits, "BLOCK_BYTES", 5000)
    assert profile_text(rowsift.suggest_profile("in.csv")) == text
    assert profile_text(open_session("in.csv").document.profile) == text


def test_the_spelling_meant_is_in_the_usual_case():
    values = ["books", "grocery", "toys"] * 20 + ["Books", "GROCERY"] * 25
    write_csv("in.csv", [("n", "kind"), *enumerate(values)])
    assert rowsift.suggest_profile("in.csv").column("kind").get("misspelt") == {"Books": "books", "GROCERY": "grocery"}
