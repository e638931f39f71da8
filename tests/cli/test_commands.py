import json
import os
import shlex
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.support import SAMPLES, command, read_csv, write

WEEKLY = SAMPLES / "weekly"
SHOP = (SAMPLES / "shop" / "orders.csv", "-p", SAMPLES / "shop" / "shop.toml")
PROGRAM = (sys.executable, "-m", "rowsift_tui.main")


def test_the_summary_has_counts_problems_and_new_values():
    said = command("run", WEEKLY / "week2.csv", "-p", WEEKLY / "weekly.toml", "-o", "out.jsonl").stderr
    assert "comma · header on line 2" in said
    assert "2,001 rows = 1,577 clean + 424 rejected + 0 dropped" in said
    assert '"Furnitur" → Furniture' in said
    assert 'Not in the profile, so kept as text: "Customer"' in said
    assert "Wrote 1,577 clean rows to out.jsonl" in said


def test_the_summary_as_json_and_read_options_as_flags():
    write("in.txt", "note\nk|v\na|1\nb\n")
    done = command("run", "in.txt", "--as-text", "--delimiter", "|", "--header-line", "2", "--json")
    summary = json.loads(done.stdout)
    assert [summary[key] for key in ("read", "clean", "rejected", "dropped", "skipped_lines")] == [2, 1, 1, 0, 1]
    assert summary["sources"][0].items() >= {"format": "csv", "delimiter": "|", "header_line": 2}.items()
    assert summary["problems"][0].items() >= {"rule": "too short", "outcome": "reject", "count": 1}.items()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["run", "nope.csv"], 1, "nope.csv"),
        (["run", *SHOP, "-o", "no/folder/out.csv"], 1, "Create its folder"),
        (["run", WEEKLY / "week2_drift.csv", "-p", WEEKLY / "weekly.toml"], 1, 'renamed to "Total Amount"'),
        (["run", *SHOP, "-o", "out.docx"], 2, ".jsonl"),
        (["run", *SHOP, "--as-text"], 2, "one or the other"),
        (["run", *SHOP, "--max-rejected", "few"], 2, "--max-rejected must be"),
        (["query", *SHOP, "--sql", "DROP TABLE clean"], 1, "SELECT"),
        ([SHOP[0]], 2, "needs a terminal"),
    ],
)
def test_bad_input_gets_one_line(arguments, status, words):
    [line] = command(*arguments, status=status).stderr.splitlines()
    assert words in line
    assert not list(Path().iterdir())


def test_a_passed_limit_exits_with_3():
    assert "the limit is 1" in command("run", *SHOP, "-o", "out.csv", "--max-rejected", "1", status=3).stderr
    assert [path.name for path in Path().iterdir()] == ["out.rejects.csv"]


def test_from_standard_input_to_standard_output():
    assert command("run", "-", "-o", "-", input="k,n\na,1\n").stdout.replace(" ", "") == '{"k":"a","n":1}\n'
    assert read_csv("stdin.rejects.csv") == []


def test_a_closed_pipe_is_quiet():
    write("in.csv", "k,v\n" + "a,b\n" * 100_000)
    with subprocess.Popen(
        [*PROGRAM, "run", "in.csv", "--as-text", "-o", "-"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 141


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_run_that_is_stopped_leaves_the_old_output(name):
    write("in.csv", "k,v\n" + "a,b\n" * 5_000_000)
    write("out.jsonl", "old\n")
    with subprocess.Popen(
        [*PROGRAM, "run", "in.csv", "--as-text", "-o", "out.jsonl"], stderr=subprocess.PIPE
    ) as process:
        while len(list(Path().iterdir())) < 3 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(getattr(signal, name))
        try:
            _, said = process.communicate(timeout=60)
        finally:
            process.kill()
    assert Path("out.jsonl").read_text() == "old\n"
    assert b"Traceback" not in said
    if name == "SIGKILL":
        # This is how the system ends a process that it has no memory for.
        assert b"lack of memory" in said
    else:
        assert b"memory" not in said
        assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.jsonl"]


def test_users_text_never_reaches_the_terminal_as_codes():
    write("\x1b[31m.csv", "\x1b]0;h\x07,b\n\x1b[2Jx,1\n")
    write("p.toml", 'columns."\\u001b]0;h\\u0007".type = "integer"')
    said = command("run", "\x1b[31m.csv", "-p", "p.toml").stderr
    assert "␛[2Jx" in said
    assert "\x1b" not in said


def test_a_query_prints_csv_into_a_pipe_and_says_what_it_left_out():
    done = command("query", *SHOP, "--sql", "SELECT sum(quantity * unit_price) AS revenue FROM clean")
    assert done.stdout.split() == ["revenue", "15520.80"]
    assert "2 rejected" in done.stderr


def test_the_printed_suggestion_is_the_one_that_run_uses():
    write("p.toml", command("suggest", WEEKLY / "week1.csv").stdout)
    command("run", WEEKLY / "week1.csv", "-o", "a.csv")
    command("run", WEEKLY / "week1.csv", "-o", "b.csv", "-p", "p.toml")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


def test_schema():
    done = command("schema", SHOP[2])
    assert json.loads(done.stdout)["fields"][0]["constraints"] == {"required": True, "unique": True}
    assert "reports" in done.stderr


def test_version_help_and_completion():
    assert command("--version").stdout == f"rowsift {version('rowsift')}\n"
    assert "Examples:" in command("run", "--help").stdout
    assert "_ROWSIFT_COMPLETE" in command("completion", "zsh").stdout
    typing = {"_ROWSIFT_COMPLETE": "bash_complete", "COMP_WORDS": "rowsift run --if", "COMP_CWORD": "2"}
    assert "--if-exists" in command(env=os.environ | typing).stdout


def test_a_replay_imports_neither_the_screen_nor_what_it_does_not_use():
    imported = command("run", *SHOP, "-o", "out.jsonl", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    packages = {line.split("|")[-1].strip() for line in imported.splitlines()}
    assert "polars" in packages
    assert not packages & {"textual", "rich", "httpx", "tomlkit", "chardet", "psycopg", "duckdb", "rowsift.assist"}


def test_open_questions_reach_the_json_and_the_queries_that_they_concern():
    source = write("in.csv", "name;amount\nAnn;1,234\nBob;2,500\nCy;12,000\nDi;999\n")
    [asked] = json.loads(command("run", source, "--json").stdout)["questions"]
    line = "{column} stays text. {question} {remedy}".format(**asked)
    assert line in command("run", source).stderr
    assert line in command("query", source, "--sql", "SELECT max(amount) FROM clean").stderr
    assert not command("query", source, "--sql", "SELECT max(name) FROM clean").stderr


@pytest.mark.parametrize("verb", [("run",), ("query", "--sql", "SELECT * FROM clean")])
def test_if_exists_fail_keeps_a_file(verb):
    arguments = (*verb, write("in.csv", "a,b\n1,2\n"), "-o", write("out.csv", "old\n"))
    command(*arguments, "--if-exists", "fail", status=1)
    assert Path("out.csv").read_text() == "old\n"
    command(*arguments)
    assert read_csv("out.csv") == [{"a": "1", "b": "2"}]


@pytest.mark.skipif(not Path("/dev/stdin").exists(), reason="needs a name for standard input")
def test_a_source_on_standard_input_is_not_overwritten():
    with Path(write("in.csv", "k,n\na,1\nb\n")).open() as source:
        assert "in.csv" in command("run", "-", "-o", "in.csv", stdin=source, status=1).stderr
    assert Path("in.csv").read_text() == "k,n\na,1\nb\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(("output", "status"), [(["-o", "out.csv"], 0), ([], 1)])
def test_a_lost_summary_fails_the_run_only_if_nothing_was_written(output, status):
    with Path("/dev/full").open("w") as full:
        arguments = [*PROGRAM, "run", write("in.csv", "k,n\na,1\n"), "--json", *output]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == status
    assert "No space" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("-o out.csv 2>/dev/full", 0),
        ("-o out.csv <&- >&- 2>&-", 0),
        ("-o out.csv --json | true", 0),
        ("-o out.csv --max-rejected 0 2>/dev/full", 3),
        ("-o out.csv --no-such-option 2>/dev/full", 2),
        ("-o - >&-", 1),
    ],
)
def test_the_status_says_what_was_written_whatever_the_streams_are(ending, status):
    write("in.csv", "k,n\na,1\nb,2\nc\n")
    line = f"{shlex.join(PROGRAM)} run in.csv --as-text {ending}"
    done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True)
    assert done.returncode == status
    assert done.stdout == ""
    assert "fault of its own" not in done.stderr
    if status:
        assert not Path("out.csv").exists()
    else:
        assert read_csv("out.csv") == [{"k": "a", "n": "1"}, {"k": "b", "n": "2"}]


def test_a_query_past_a_limit_gives_no_answer():
    done = command("query", *SHOP, "--sql", "SELECT count(*) FROM clean", "--max-rejected", "1", status=3)
    assert done.stdout == ""
    assert "2 rejected" in done.stderr
    assert "the limit is 1" in done.stderr


# A command whose work is one of these functions, each of which ends in an awkward way.
AWKWARD = """
import signal, sys, time, click
from rowsift.cli.console import exit_status

class Swallower:
    def __del__(self):
        raise KeyboardInterrupt

def swallow_ctrl_c():
    Swallower()
    for _ in range(6000):
        time.sleep(0.01)

def disguise_ctrl_c():
    try:
        raise KeyboardInterrupt
    finally:
        int("x")

def run_out_of_memory():
    bytearray(2**60)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(exit_status(click.command()({work})))
"""


@pytest.mark.parametrize(
    ("work", "status", "words"),
    [("swallow_ctrl_c", 130, "Stopped."), ("disguise_ctrl_c", 130, "Stopped."), ("run_out_of_memory", 1, "of memory")],
)
def test_an_awkward_end_gets_one_plain_line(work, status, words):
    done = subprocess.run([sys.executable, "-c", AWKWARD.format(work=work)], capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    assert words in line
    assert done.returncode == status


@pytest.mark.parametrize("verb", [("run",), ("query", "--sql", "SELECT count(*) FROM clean")])
def test_allow_drift_turns_a_stop_into_a_warning(verb):
    rules = write("p.toml", 'columns.n.type = "integer"\nbaseline.rows = 100000')
    arguments = (*verb, write("in.csv", "k,n\na,1\nb,2\n"), "-p", rules, "-o", "out.csv")
    assert "100,000" in command(*arguments, status=3).stderr
    assert not Path("out.csv").exists()
    said = command(*arguments, "--allow-drift").stderr
    assert "Warning: " in said
    assert "100,000" in said
    assert Path("out.csv").exists()


CTRL_C_IN_POLARS = """
import signal
from concurrent.futures import ThreadPoolExecutor
import polars as pl
from rowsift.cli.console import leave_ctrl_c_to_python

def press_ctrl_c(frame):
    signal.raise_signal(signal.SIGINT)
    return frame

leave_ctrl_c_to_python()
rows = pl.LazyFrame({"n": [1]}).map_batches(press_ctrl_c)
pool = ThreadPoolExecutor()
try:
    pool.submit(rows.sink_parquet, "out.parquet").result()
except KeyboardInterrupt:
    pool.shutdown()
print(pl.read_parquet("out.parquet").height)
"""


def test_ctrl_c_does_not_make_polars_abort_the_thread_that_writes_parquet():
    done = subprocess.run([sys.executable, "-c", CTRL_C_IN_POLARS], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1\n", "")
