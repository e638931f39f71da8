import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import rowsift
from rowsift import LimitError, RowsiftError
from rowsift.pipeline.export import Export, replay_command
from rowsift.sinks import Sink
from tests.support import profile, read_csv, write

NUMBERS = 'columns.n = { type = "integer", required = true, unique = true, min = 0 }\n'


@pytest.fixture
def source():
    return write("in.csv", "n,k\n1,a\n2,b\n3,c\nx,=d\n")


@pytest.mark.parametrize(
    ("limits", "option", "passed"),
    [
        ("max_rejected = 1", None, False),
        ("max_rejected = 0", None, True),
        ('max_rejected = "25%"', None, False),
        ('max_rejected = "24.9%"', None, True),
        ("max_rejected = 0", "50%", False),
        ("min_rows = 3", None, False),
        ("min_rows = 4", None, True),
    ],
)
def test_a_passed_limit_writes_only_the_rejects(source, limits, option, passed):
    write("out.csv", "old\n")
    try:
        summary = rowsift.run(source, profile(f"{NUMBERS}limits.{limits}"), "out.csv", max_rejected=option)
    except LimitError as error:
        summary = error.summary
    assert bool(summary.limit_passed) == (Path("out.csv").read_text() == "old\n") == passed
    assert len(read_csv("out.rejects.csv")) == 1


def load(text, output="out.db", rules=NUMBERS, **options):
    return rowsift.run(write("in.csv", "n,k\n" + text), profile(rules), output, **options)


@pytest.mark.parametrize("output", ["out.db", "out.csv"])
@pytest.mark.parametrize(
    ("text", "max_rejected", "reason"),
    [
        ("", None, "No row came out clean"),
        ("", "5%", "No row came out clean"),
        ("x,a\n", None, "Every row was rejected"),
        ("x,a\n", "10", "Every row was rejected"),
        ("1,a\nx,b\ny,c\n", None, "2 of 3 rows were rejected"),
    ],
)
def test_a_bad_file_never_replaces_good_rows(output, text, max_rejected, reason):
    load("1,a\n2,b\n", output)
    before = Path(output).read_bytes()
    with pytest.raises(LimitError, match=reason):
        load(text, output, if_exists="replace", max_rejected=max_rejected)
    assert Path(output).read_bytes() == before


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("1,a\nx,b\n", ""),
        ("1,a\nx,b\ny,c\n", "limits.max_rejected = 2"),
        ("x,a\n", 'limits.max_rejected = "100%"'),
        ("", "limits.min_rows = 0"),
    ],
)
def test_the_users_own_limits_decide(text, limits):
    write("out.csv", "old\n")
    load(text, "out.csv", NUMBERS + limits)
    assert Path("out.csv").read_text().startswith("n,k")


def test_a_new_destination_takes_any_number_of_rejects():
    load("1,a\n", table="other")
    assert load("x,a\n", table="new").counts.rejected == 1


def rejected_values():
    """The values in each rejects file, in order."""
    return sorted([row["n"] for row in read_csv(path)] for path in Path().glob("*rejects*"))


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"table": "other"}, [["apple"], ["pear"]]),
        ({"if_exists": "append"}, [["apple"], ["pear"]]),
        ({"if_exists": "upsert"}, [["apple"], ["pear"]]),
        ({"if_exists": "replace"}, [["pear"]]),
        ({"if_exists": "append", "rejects": "out.rejects.csv"}, [["pear"]]),
    ],
)
def test_earlier_rejects_go_only_with_their_rows_or_when_named(options, kept):
    load("1,a\napple,b\n")
    load("2,a\npear,b\n", **options)
    assert rejected_values() == kept
    assert read_csv("out.rejects.csv")[0]["n"] == "pear"


def test_rejects_that_are_empty_or_the_same_are_not_kept_twice():
    for text in ("1,a\n", "1,a\napple,b\n", "1,a\napple,b\n"):
        load(text, if_exists="upsert")
    assert rejected_values() == [["apple"]]


def test_a_held_run_keeps_the_rejects_of_the_output_that_stays():
    load("1,a\napple,b\n", "out.csv")
    for text in ("pear,b\n", "plum,b\n"):
        with pytest.raises(LimitError):
            load(text, "out.csv")
    assert rejected_values() == [["apple"], ["pear"], ["plum"]]


@pytest.mark.skipif(os.name == "nt", reason="needs modes")
@pytest.mark.parametrize("output", ["out.csv", "out.db"])
def test_the_other_outputs_are_as_private_as_the_main_one(output):
    Path(output).touch(0o600)
    Path("log.csv").touch(0o644)
    load("1,a\nx,b\n", output, NUMBERS + 'reports.all = "SELECT * FROM clean"', log="log.csv", reports="reports")
    for name in ("out.rejects.csv", "log.csv", "reports/all.csv"):
        assert Path(name).stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name == "nt", reason="needs modes")
def test_the_rejects_of_a_server_load_are_private(postgres_url):
    load("1,a\nx,b\n", postgres_url, table="private_rejects", if_exists="replace")
    assert Path("in.rejects.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("verbatim", [False, True])
def test_formulas_and_apostrophes_come_back_from_the_rejects(verbatim):
    load("x,=a\ny,'=b\n", "out.csv", verbatim=verbatim)
    assert rowsift.clean("out.rejects.csv", profile("")).clean["k"].to_list() == ["=a", "'=b"]


def test_a_folder_is_read_again_without_what_was_written_into_it():
    Path("in").mkdir()
    write("in/january.csv", "n,k\n1,a\n2,b\nx,c\n")
    rowsift.run("in", profile(NUMBERS), "in/all.csv")
    write("in/january.csv", "n,k\n1,a\ny,b\nz,c\n")
    with pytest.raises(LimitError):
        rowsift.run("in", profile(NUMBERS), "in/all.csv")
    assert len(list(Path("in").glob("*rejects*"))) == 2
    assert rowsift.run("in", profile(NUMBERS)).counts.read == 3


def test_rejects_that_cannot_be_printed_leave_the_output_as_it_was(monkeypatch):
    def closed(*_):
        raise BrokenPipeError

    monkeypatch.setattr("shutil.copyfileobj", closed)
    with pytest.raises(BrokenPipeError):
        load("1,a\nx,b\n", "out.csv", rejects="-")
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("option", ["output", "rejects", "log"])
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_no_output_is_a_source_under_another_name(source, option, link):
    link(source, "alias.csv")
    before = Path(source).read_bytes()
    with pytest.raises(RowsiftError, match="which this job reads"):
        rowsift.run(source, profile(""), **{"output": "out.csv", option: "alias.csv"})
    assert Path(source).read_bytes() == before


def test_no_output_is_the_lookup_file_or_another_output(source):
    write("keys.csv", "k\na\n")
    with pytest.raises(RowsiftError, match="which this job reads"):
        rowsift.run(source, profile('columns.k.lookup = "keys.csv"'), "keys.csv")
    with pytest.raises(RowsiftError, match="which this job reads"):
        rowsift.run(source, profile('lookups.keys = { file = "keys.csv", on = { k = "k" } }'), "keys.csv")
    with pytest.raises(RowsiftError, match="Two outputs"):
        rowsift.run(source, profile(""), "out.csv", log="./out.csv")


def test_a_failing_report_leaves_everything_as_it_was(source):
    with pytest.raises(RowsiftError, match=r"reports\.bad"):
        rowsift.run(source, profile('reports.bad = "SELECT nope FROM clean"'), "out.csv", reports="reports")
    assert [path.name for path in Path().iterdir()] == [source]


@pytest.mark.parametrize(("on_fail", "constraints"), [("reject", 3), ("warn", 0), ("null", 2)])
def test_a_rule_is_a_constraint_only_if_every_clean_row_keeps_it(on_fail, constraints):
    write("in.csv", "n,k\n1,a\n1,b\n-1,c\n,d\nx,e\n")
    rowsift.run("in.csv", profile(NUMBERS.replace(" }", f', on_fail = "{on_fail}" }}')), "out.db")
    with closing(sqlite3.connect("out.db")) as db:
        schema = " ".join(sql or "" for (sql,) in db.execute("SELECT sql FROM sqlite_master"))
    assert sum(word in schema for word in ("NOT NULL", "UNIQUE", "CHECK")) == constraints


def test_the_replay_command_has_no_password():
    export = Export("postgresql://ann:secret@db/shop", table="my orders", if_exists="upsert", verbatim=True)
    assert replay_command(["-a b.csv"], "orders", export) == (
        "rowsift run './-a b.csv' -p orders -o postgresql://ann@db/shop "
        "--table 'my orders' --if-exists upsert --verbatim"
    )


@pytest.mark.parametrize("rejects", ["bad.csv", "bad.xlsx", "bad.jsonl"])
@pytest.mark.parametrize(
    ("rules", "values", "reason"),
    [
        ('type = "money"', ["$1", "$2", "€3"], "is not in $"),
        ('type = "money"', ["1", "$2", "€3", "€4", "$5"], "mixes currencies"),
        ('type = "date", day_first_by_default = true', ["13/01/2026", "01/13/2026", "03/04/2026"], "ambiguous"),
    ],
)
def test_rejects_are_judged_again_by_the_whole_table(rules, values, reason, rejects):
    rules = profile(f"columns.v = {{ {rules} }}")
    rowsift.run(write("in.csv", "k,v\n" + "".join(f"a,{value}\n" for value in values)), rules, rejects=rejects)
    again = rowsift.clean(rejects, rules)
    assert again.clean.is_empty()
    assert again.rejected["_reasons"].str.contains(reason, literal=True).all()


@pytest.mark.parametrize("if_exists", ["append", "upsert"])
def test_a_file_is_not_replaced_by_someone_who_asked_to_add_to_it(if_exists):
    with pytest.raises(rowsift.RowsiftError, match="for database tables"):
        rowsift.run(write("in.csv", "a,b\n1,2\n"), None, write("out.csv", "old\n"), if_exists=if_exists)


def test_reports_need_a_folder():
    with pytest.raises(rowsift.RowsiftError, match="needs a folder"):
        rowsift.run(write("in.csv", "a,b\n1,2\n"), profile('reports.all = "SELECT * FROM clean"'), reports="in.csv")


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_file_is_kept_only_for_someone_who_asked_to_fail(output):
    source = write("in.csv", "a,b\n1,2\n")
    with pytest.raises(rowsift.RowsiftError, match="already is a file"):
        rowsift.run(source, None, write(output, "old"), if_exists="fail")
    assert Path(output).read_bytes() == b"old"
    assert not Path("out.rejects.csv").exists()
    rowsift.run(source, None, output)
    replaced = Path(output).read_bytes()
    Path(output).unlink()
    rowsift.run(source, None, output, if_exists="fail")
    assert Path(output).read_bytes() == replaced != b"old"


def test_ctrl_c_between_two_commits_leaves_both_outputs(source, monkeypatch):
    commit = Sink.commit

    def interrupted(sink):
        commit(sink)
        if sink.destination.format.is_database:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Sink, "commit", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            rowsift.run(source, profile(NUMBERS), "out.db")
    finally:
        signal.signal(signal.SIGINT, before)
    assert Path("out.db").exists()
    assert len(read_csv("out.rejects.csv")) == 1


def test_a_password_given_for_edits_is_not_shown(source):
    with pytest.raises(RowsiftError) as caught:
        rowsift.run(source, edits="http://ann:secret@localhost/edits")
    assert "secret" not in str(caught.value)
