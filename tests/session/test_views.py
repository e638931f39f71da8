from pathlib import Path

import pytest

import rowsift
from rowsift import RowsiftError
from rowsift.session import View, stats
from rowsift.session.exporting import export_rows
from rowsift.session.filters import Condition, ValueFilter, as_check, describe, stacked, usable
from rowsift.session.view import row_at_line
from rowsift.sinks import Destination
from rowsift.sources import limits
from rowsift.structs import replace
from tests.support import open_session, read_csv, write

TEXT = """name,n,kind
Ann,10,a
 Bo,9,a
Cy,x,boks
short
Di,,a
ann,2.50,a
Ed,1,boks
"""
RULES = """
columns.n.type = "decimal"
columns.kind.allowed = ["a", "books"]
"""
NAME, N, KIND = range(3)


@pytest.fixture(params=[20, 10**6], ids=["small blocks", "one block"])
def result(request, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", request.param)
    return open_session(write("in.csv", TEXT), rules=RULES).evaluate()


@pytest.fixture
def clean(result):
    return View.of(result, "clean")


@pytest.fixture
def kept(result):
    return View.of(result, "kept")


def names(view):
    return [row.cells[0].text for row in view.page(0, 99, [NAME])]


def test_pages_have_lines_marks_and_reasons(result, clean):
    rows = clean.page(1, 3, [NAME])
    assert [(row.line, row.cells[0]) for row in rows] == [(3, ("Bo", "changed")), (6, ("Di", ""))]

    bad, short, _ = View.of(result, "rejected").page(0, 9, [NAME, N], raw=True)
    assert bad.cells == (("Cy", ""), ("x", "failed"))
    assert [cause.rule for cause in bad.causes] == ["type", "allowed"]
    assert short.broken == "short"


def test_positions(result, clean):
    assert [clean.position_of(row) for row in range(7)] == [0, 1, 2, 2, 2, 3, 3]
    assert clean.id_at(3) == 5
    assert [row for row in range(9) if clean.has(row)] == [0, 1, 4, 5]
    assert [row_at_line(result, line) for line in (1, 6, 99)] == [0, 4, 6]


def test_sorting_is_by_value_with_the_unreadable_and_empty_last(clean, kept):
    assert names(kept.sorted(N)) == ["Ed", "ann", "Bo", "Ann", "Cy", None, "Di"]
    assert names(clean.sorted(N, descending=True).filtered("n < 10")) == ["Bo", "ann"]


def test_find_wraps_round_in_both_directions(kept):
    assert kept.find("ANN", (0, 0)) == (5, 0)
    assert kept.find("ANN", (5, 0)) == (0, 0)
    assert kept.find("boks", (0, 0), backward=True) == (6, 2)
    assert kept.find("shor", (0, 0)) == (3, 0)
    assert kept.find(".*", (0, 0)) is None
    assert kept.sorted(N).find("ann", (1, 0)) == (3, 0)


# Filters


def test_a_filter_must_be_a_condition(clean):
    with pytest.raises(RowsiftError, match="true or false"):
        clean.filtered("n")


@pytest.mark.parametrize(
    ("filters", "words", "shown"),
    [
        ([Condition("n > 5 -- large")], "n > 5 -- large", ["Ann", "Bo"]),
        ([ValueFilter("name", ("Bo", "Di"))], 'name is one of "Bo", "Di"', ["Bo", "Di"]),
        ([ValueFilter("n", (None,))], "n is empty", ["Di"]),
        ([ValueFilter("n", (None,), keep=False)], "n is not empty", ["Ann", "Bo", "ann"]),
        ([ValueFilter("n", ("2.50", None))], 'n is one of "2.50", empty', ["Di", "ann"]),
        ([ValueFilter("n", ("2.50", "x"), keep=False)], 'n is not one of "2.50", "x"', ["Ann", "Bo", "Di"]),
        ([ValueFilter("n", ("9", None), keep=False)], 'n is not one of "9", empty', ["Ann", "ann"]),
        (
            [Condition("n > 9 OR n < 5"), ValueFilter("name", ("Ann",), keep=False)],
            'n > 9 OR n < 5, and name is not "Ann"',
            ["ann"],
        ),
    ],
)
def test_filters_show_the_rows_that_their_check_keeps(result, clean, filters, words, shown):
    assert names(clean.filtered(filters)) == shown
    assert describe(filters) == words
    checked = replace(result.plan.profile, checks=(as_check(result, filters),))
    assert rowsift.clean("in.csv", checked).clean["name"].to_list() == shown


@pytest.mark.parametrize(
    ("kind", "chosen", "other"),
    [
        ("text", "O'Neil", "x"),
        ("money", "($1.50)", "$2"),
        ("float", "1e-7", "2"),
        ("boolean", "yes", "no"),
        ("date", "31/01/2026", "2026-02-01"),
        ("datetime", "2026-01-31 08:00+01:00", "2026-01-31 08:00Z"),
        ("time", "8pm", "8am"),
    ],
)
def test_a_value_of_any_type_becomes_a_check(kind, chosen, other):
    source = write("in.csv", f"k,the value\na,{chosen}\nb,{other}\n")
    result = open_session(source, rules=f'columns."the value".type = "{kind}"').evaluate()
    check = as_check(result, [ValueFilter("the value", (chosen,))])
    assert rowsift.clean(source, replace(result.plan.profile, checks=(check,))).clean["k"].to_list() == ["a"]


@pytest.mark.parametrize("first_keeps", [True, False])
@pytest.mark.parametrize("second_keeps", [True, False])
def test_two_filters_on_a_column_become_one(kept, first_keeps, second_keeps):
    first = ValueFilter("name", ("Ann", "Bo"), first_keeps)
    second = ValueFilter("name", ("Bo", "Cy"), second_keeps)
    [merged] = stacked([first], second)
    assert names(kept.filtered([merged])) == names(kept.filtered([first, second]))


def test_filters_that_the_rules_have_broken_are_left_out(result):
    good = Condition("n > 1")
    assert usable(result, [Condition("kind > 1"), good, ValueFilter("gone", ("a",))]) == (good,)


# Counts and summaries


def test_value_counts_and_bad_values(result, kept):
    counts = stats.value_counts(kept, KIND)
    assert counts.top == (stats.ValueCount("a", 4), stats.ValueCount("boks", 2, failing=True))
    assert stats.bad_values(result, result.problems[0].cause).top == (stats.ValueCount("boks", 2, True, "books"),)


def test_column_summary(kept):
    summary = stats.column_summary(kept, N, bins=3)
    expected = {"values": "4", "unreadable": "1", "failing": "1", "smallest": "1.00", "largest": "10.00"}
    assert dict(summary.facts).items() >= {**expected, "sum": "22.50"}.items()
    assert summary.histogram == (("1.00", 2), ("4.01", 0), ("7.02", 2))


def test_counts_under_a_filter_are_of_the_filtered_rows(kept):
    view = kept.filtered("n > 5")
    assert dict(stats.column_summary(view, N).facts).items() >= {"rows": "2", "failing": "0", "sum": "19.00"}.items()
    assert stats.value_counts(view, KIND) == stats.ValueCounts((stats.ValueCount("a", 2),), distinct=1, total=2)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("date", ["2026-01-01", "2026-03-01"]),
        ("datetime", ["2026-01-01T08:00Z", "2026-01-01T09:00Z"]),
        ("time", ["8:00", "9:00"]),
        ("float", ["-1e300", "1e300"]),
        ("boolean", ["y", "n"]),
        ("text", ["a", "a"]),
        ("integer", [-(2**63), 2**63 - 1]),
    ],
)
def test_every_type_has_a_histogram(kind, values):
    write("in.csv", "k,v\n" + "".join(f"a,{value}\n" for value in values))
    result = open_session("in.csv", rules=f'columns.v.type = "{kind}"').evaluate()
    histogram = stats.column_summary(View.of(result, "clean"), 1).histogram
    assert sum(count for _, count in histogram) == 2


# Exporting


def exported(view):
    export_rows(view, Destination("view.csv"))
    return read_csv("view.csv")


@pytest.mark.parametrize(("status", "file"), [("clean", "out.csv"), ("rejected", "out.rejects.csv")])
def test_a_whole_pane_exports_the_same_bytes_as_a_run(result, status, file):
    rowsift.run("in.csv", result.plan.profile, "out.csv")
    exported(View.of(result, status))
    assert Path("view.csv").read_bytes() == Path(file).read_bytes()


def test_an_export_has_the_views_rows_in_its_order(result, clean):
    rows = exported(clean.sorted(N).selected([0, 1, 5, 6]))
    assert [(row["name"], row["n"]) for row in rows] == [("ann", "2.50"), ("Bo", "9"), ("Ann", "10")]
    assert [row["_line"] for row in exported(View.of(result, "rejected").sorted(N).selected([2, 6]))] == ["8", "4"]
    assert exported(clean.sorted(N).filtered("n > 99")) == []


def test_mixed_rows_are_exported_with_what_did_not_parse(kept):
    rows = exported(kept.selected([1, 2, 3]))
    assert [(row["_status"], row["n"], row["_raw"]) for row in rows] == [
        ("clean", "9", ""),
        ("rejected", "x", ""),
        ("rejected", "", "short"),
    ]


def test_an_export_never_replaces_the_source(clean):
    with pytest.raises(RowsiftError, match="which this job reads"):
        export_rows(clean, Destination("in.csv"))
