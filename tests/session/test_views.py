import pytest

from rowsift import RowsiftError
from rowsift.session import View, stats
from rowsift.session.view import row_at_line
from rowsift.sources import limits
from tests.support import open_session, write


@pytest.fixture(params=[20, 10**6])
def result(request, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", request.param)
    write("in.csv", "name,n,kind\nAnn,10,a\n Bo,9,a\nCy,x,boks\nshort\nDi,,a\nann,2.50,a\nEd,1,boks\n")
    rules = 'columns.n.type = "decimal"\ncolumns.kind.allowed = ["a", "books"]'
    return open_session("in.csv", rules=rules).evaluate()


def names(view):
    return [row.cells[0].text for row in view.page(0, 99, [0])]


def test_pages_have_lines_marks_and_reasons(result):
    assert [(row.line, row.cells[0]) for row in View.of(result, "clean").page(1, 3, [0])] == [
        (3, ("Bo", "changed")),
        (6, ("Di", "")),
    ]
    bad, short, _ = View.of(result, "rejected").page(0, 9, [0, 1], raw=True)
    assert (bad.cells, [cause.rule for cause in bad.causes]) == ((("Cy", ""), ("x", "failed")), ["type", "allowed"])
    assert short.broken == "short"


def test_positions(result):
    clean = View.of(result, "clean")
    assert [clean.position_of(row) for row in range(7)] == [0, 1, 2, 2, 2, 3, 3]
    assert (clean.id_at(3), clean.has(4), clean.has(3)) == (5, True, False)
    assert [row_at_line(result, line) for line in (1, 6, 99)] == [0, 4, 6]


def test_sorting_is_by_value_with_the_unreadable_and_empty_last(result):
    assert names(View.of(result, "kept").sorted(1)) == ["Ed", "ann", "Bo", "Ann", "Cy", None, "Di"]
    assert names(View.of(result, "clean").sorted(1, descending=True).filtered("n < 10")) == ["Bo", "ann"]


def test_a_filter_must_be_a_condition(result):
    with pytest.raises(RowsiftError, match="true or false"):
        View.of(result, "clean").filtered("n")


def test_find_wraps_round_in_both_directions(result):
    kept = View.of(result, "kept")
    assert [kept.find("ANN", (0, 0)), kept.find("ANN", (5, 0)), kept.find("boks", (0, 0), backward=True)] == [
        (5, 0),
        (0, 0),
        (6, 2),
    ]
    assert (kept.find("shor", (0, 0)), kept.find(".*", (0, 0))) == ((3, 0), None)
    assert kept.sorted(1).find("ann", (1, 0)) == (3, 0)


def test_value_counts_and_bad_values(result):
    counts = stats.value_counts(View.of(result, "kept"), 2)
    assert [(one.value, one.count, one.failing) for one in counts.top[:2]] == [("a", 4, False), ("boks", 2, True)]
    assert stats.bad_values(result, result.problems[0].cause).top == (stats.ValueCount("boks", 2, True, "books"),)


def test_column_summary(result):
    summary = stats.column_summary(View.of(result, "kept"), 1, bins=3)
    facts = dict(summary.facts)
    assert [facts[name] for name in ("values", "unreadable", "smallest", "largest", "sum")] == [
        "4",
        "1",
        "1.00",
        "10.00",
        "22.50",
    ]
    assert summary.histogram == (("1.00", 2), ("4.01", 0), ("7.02", 2))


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
    assert sum(count for _, count in stats.column_summary(View.of(result, "clean"), 1).histogram) == 2
