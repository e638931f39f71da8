"""A replay guesses a day order that the first blocks leave open. A guess saves a pass, and never changes a value."""

import sqlite3
from contextlib import closing
from datetime import date

import pytest

import rowsift
from rowsift.pipeline.runner import Runner
from rowsift.sources import limits
from tests.support import profile, read_jsonl, write

RULES = 'columns.day.type = "date"\n'


@pytest.fixture(autouse=True)
def passes(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 4000)
    finished = []
    accepts = Runner.accepts
    monkeypatch.setattr(Runner, "accepts", lambda self, one: finished.append(one) or accepts(self, one))
    return finished


def sorted_export(days, spelling, delimiter=","):
    lines = [f"r{number}{delimiter}{day:{spelling}}\n" for number, day in enumerate(days)]
    return write("in.csv", f"ref{delimiter}day\n" + "".join(lines))


def march(first, last, rows_a_day):
    return [date(2026, 3, day) for day in range(first, last + 1) for _ in range(rows_a_day)]


@pytest.mark.parametrize(
    ("spelling", "delimiter", "rows_of_first_day", "passes_needed"),
    [
        ("%d/%m/%Y", ",", 500, 2),
        ("%m/%d/%Y", ";", 500, 2),
        ("%d/%m/%Y", ",", 5, 1),
        ("%d.%m.%Y", ",", 500, 1),
        ("%d/%m/%Y", ";", 500, 1),
        ("%m/%d/%Y", ",", 500, 1),
    ],
)
def test_a_sorted_file_is_read_right_whatever_was_guessed(
    passes, spelling, delimiter, rows_of_first_day, passes_needed
):
    days = march(2, 2, rows_of_first_day) + march(3, 14, 60)
    rowsift.run(sorted_export(days, spelling, delimiter), profile(RULES), "out.jsonl")
    assert [row["day"] for row in read_jsonl("out.jsonl")] == [str(day) for day in days]
    assert len(passes) == passes_needed


def test_a_guess_that_nothing_bears_out_is_taken_back():
    summary = rowsift.run(sorted_export(march(4, 12, 100), "%d.%m.%Y"), profile(RULES), "out.jsonl")
    assert (summary.counts.clean, summary.counts.rejected) == (0, 900)


def test_a_database_never_sees_a_guess():
    with closing(sqlite3.connect("out.db")) as database:
        database.execute("create table t (ref text, day text check (day like '2026-03-%'))")
    days = march(2, 2, 500) + march(13, 14, 200)
    summary = rowsift.run(sorted_export(days, "%d/%m/%Y"), profile(RULES), "out.db", table="t", if_exists="append")
    assert summary.counts.clean == len(days)
