"""A replay streams, yet must give what the whole file calls for, and what the workbench gives."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rowsift
from rowsift.sources import limits
from tests.support import FUZZ, profile, read_jsonl, run, write, write_csv


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 200)


def test_evidence_at_the_end_settles_the_start(small_blocks):
    text = "day;n\n" + "03/04/2026;1.234\n" * 100 + "28/01/2026;0,5\n"
    clean, rejected = run(text, 'columns = { day = { type = "date" }, n = { type = "decimal" } }')
    assert (clean[0], rejected) == ({"day": "2026-04-03", "n": 1234}, {})


@pytest.mark.parametrize("later", ["03/04/2026", "01/28/2026"])
def test_evidence_soon_after_the_start_does_too_unless_the_end_contradicts_it(small_blocks, later):
    clean, _ = run(
        "k,day\n" + "a,03/04/2026\n" * 30 + "b,28/01/2026\n" * 500 + f"c,{later}\n", 'columns.day.type = "date"'
    )
    assert (len(clean), clean[0]["day"]) == ((531, "2026-04-03") if later == "03/04/2026" else (501, "2026-01-28"))


def test_contrary_evidence_at_the_end_unsettles_it(small_blocks):
    text = "k,day\na,28/01/2026\n" + "b,03/04/2026\n" * 100 + "c,01/28/2026\n"
    clean, rejected = run(text, 'columns.day.type = "date"')
    assert (len(clean), len(rejected)) == (2, 100)


def test_fill_down_crosses_blocks(small_blocks):
    clean, _ = run("a,b\nx,1\n" + ",2\n" * 300, "columns.a.fill_down = true")
    assert {row["a"] for row in clean} == {"x"}


@pytest.mark.parametrize("output", ["out.jsonl", "out.json", "out.csv"])
def test_working_once_per_distinct_value_changes_nothing(output, monkeypatch):
    usual = [" Books", "toys", "", 'say "{hi}"']
    rare = ["boks", "\\\t", "N/A", "x" * 99]
    rows = [(rare[n // 50 % 4] if n % 50 == 49 else usual[n % 4],) * 3 for n in range(1000)]
    write_csv("in.csv", [("a", "b", "c"), *rows])
    rules = profile("""
        columns.a = { case = "lower", nulls = ["N/A"], max_length = 20, misspelt = { boks = "books" } }
        columns.b = { map = { toys = "" }, default = "none", allowed = ["Books"], on_fail = "null" }
        columns.c = { required = true, on_fail = "warn" }
    """)
    results = []
    for _ in range(2):
        rowsift.run("in.csv", rules, output, log="log.csv")
        results.append([Path(name).read_bytes() for name in (output, "out.rejects.csv", "log.csv")])
        monkeypatch.setattr("rowsift.pipeline.evaluator.codes_of", lambda text: None)
    assert results[0] == results[1]


def test_a_json_key_that_comes_late_can_have_rules(small_blocks):
    clean, _ = run('{"a": 1}\n' * 100 + '{"a": 1, "B": 2}\n', 'columns.b.type = "integer"', "in.jsonl")
    assert (clean[0], clean[-1]) == ({"a": "1", "b": None}, {"a": "1", "b": 2})


def test_a_json_key_that_never_comes_stops_the_run():
    with pytest.raises(rowsift.RowsiftError, match='no column "b"'):
        run('{"a": 1}\n', 'columns.b.type = "integer"', "in.jsonl")
    assert not Path("out.jsonl").exists()


def test_a_query_reads_only_what_it_needs_but_still_rejects(small_blocks):
    Path("in.jsonl").write_text('{"a": "x", "n": 1, "z": 0}\n' * 99 + '{"a": "x", "n": "?", "late": 5}\n')
    rules = profile('columns.n.type = "integer"')
    assert rowsift.query("in.jsonl", "SELECT a, count(*) FROM clean GROUP BY a", rules).rows() == [("x", 99)]
    assert rowsift.query("in.jsonl", "SELECT max(late) FROM clean", profile("")).item() == "5"


def test_with_no_profile_a_query_sees_the_rows_that_a_run_keeps(small_blocks):
    events = ['{"type": "a", "n": 1, "payload": {"id": 1, "size": 5}}'] * 50
    events += ['{"type": "a", "n": 1, "payload": {"id": "x", "late": 7}}', '{"type": "b", "n": "x"}']
    Path("in.jsonl").write_text("\n".join(events))
    assert rowsift.run("in.jsonl").counts.clean == 51
    assert rowsift.query("in.jsonl", "SELECT type, count(*) FROM clean GROUP BY type").rows() == [("a", 51)]
    assert rowsift.query("in.jsonl", "SELECT sum(payload.size), max(payload.late) FROM clean").rows() == [(250, 7)]


RULES = profile("""
    read = { header_line = 1, delimiter = ";" }
    checks = [{ expr = "n < 1000", on_fail = "warn" }]
    keys = [{ columns = ["day", "id"], keep = "last" }]
    [columns]
    id = { type = "integer", fill_down = true }
    day = { type = "date" }
    n = { type = "money" }
    at = { type = "datetime" }
    twice = { derive = "n * 2" }
""")
ROW = st.tuples(
    st.sampled_from(["1", "2", "", "x", "1.000"]),
    st.sampled_from(["03/04/2026", "28/01/2026", "01/28/2026", "2026-01-28", ""]),
    st.sampled_from(["1", "1.5", "2,25", "1.234", "0.12345", "$5", "5 €", "12345678901234567890.5", ""]),
    st.sampled_from(["2026-01-01T08:00:00", "2026-01-01T08:00:00+01:00", "03/04/2026 8pm", ""]),
)


@settings(max_examples=15 * FUZZ)
@given(st.lists(ROW | st.just(("short", "row")), min_size=1, max_size=15), st.sampled_from(["jsonl", "csv", "parquet"]))
def test_any_block_size_and_the_workbench_give_the_same_bytes(rows, extension):
    write_csv("in.csv", [("id", "day", "n", "at"), *rows], ";")
    files = {"output": f"out.{extension}", "rejects": "bad.jsonl", "log": "log.csv"}

    def outcome(write, block_bytes):
        Path(files["output"]).unlink(missing_ok=True)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(limits, "BLOCK_BYTES", block_bytes)
            summary = write()
        assert summary.counts.rejected == len(read_jsonl("bad.jsonl"))
        return summary.as_json(), [Path(name).read_bytes() for name in files.values()]

    def replay():
        return rowsift.run("in.csv", RULES, **files)

    def workbench():
        return rowsift.clean("in.csv", RULES).export(**files)

    assert outcome(replay, 10**6) == outcome(replay, 90) == outcome(workbench, 150)


def test_a_derived_day_is_not_taken_from_utc():
    rules = profile('columns.at.type = "datetime"\ncolumns.day = { derive = "at", type = "date" }')
    with pytest.raises(rowsift.RowsiftError, match="no time zone"):
        rowsift.run(write("in.csv", "k,at\na,2026-01-31T19:00:00-05:00\n"), rules)


def test_a_late_long_fraction_limits_only_the_numbers_that_are_too_wide_for_it(small_blocks):
    text = f"k,n\na,{'9' * 14}.5\nb,{'9' * 15}\n" + "c,0.12345678901234567\n" * 50 + f"d,0.{'1' * 24}\n"
    clean, rejected = run(text, 'columns.n.type = "decimal"')
    assert (len(clean), str(clean[0]["n"]), list(rejected)) == (52, "9" * 14 + ".5", [3])


def test_a_query_sees_a_key_that_is_respelled_late(small_blocks):
    source = write("in.jsonl", '{"unit_price":1,"k":{"a":1}}\n' * 50 + '{"unitPrice":1000,"k":{"a":1}}\n')
    rules = profile('columns.unit_price.type = "integer"')
    assert rowsift.query(source, "SELECT sum(unit_price) FROM clean", rules).item() == 1050
