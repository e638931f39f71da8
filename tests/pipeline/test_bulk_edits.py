"""Thousands of rows dropped at once are named briefly, and still by their content."""

import json
from pathlib import Path

import polars as pl
import pytest

import rowsift
from rowsift import LimitError, RowsiftError
from rowsift.profile.edits import load_edits, save_edits
from rowsift.profile.edits.model import digests_of
from rowsift.session import hand_edits
from rowsift.structs import replace
from tests.support import open_session, read_csv, write

HEADER = "id,name,note"
ROWS = [f"{number},Name {number % 7},{'a long remark ' * 9}" for number in range(5_300)]
KEPT_IDS = [str(number) for number in range(5_200, 5_300)]


def table(name, rows, header=HEADER):
    return write(name, "".join(f"{line}\n" for line in [header, *rows]))


def session_after_dropping(rows):
    session = open_session(table("first.csv", rows), rules="")
    edits = hand_edits.current_edits(session).adding(session.identify(range(5_200), may_abridge=True), "drop")
    session.change(replace(session.document, edits=edits), "drop")
    return session


@pytest.fixture
def edits():
    save_edits(session_after_dropping(ROWS).document.edits, "edits.jsonl")
    return "edits.jsonl"


def ids_after(rows, edits, header=HEADER):
    rowsift.run(table("next.csv", rows, header), None, "out.csv", as_text=True, edits=edits)
    return [row["id"] for row in read_csv("out.csv")]


def test_digests_never_change():
    assert digests_of(pl.Series(["abc"])).to_list() == ["ungWv48Bz+pB"]


def test_a_record_is_spelled_as_json():
    cells = {"a\tb": 'say "é" \\ \x01\x7f', "plain": "x"}
    session = open_session(write("odd.jsonl", json.dumps(cells)), rules="")
    assert session.identify([0])["record"][0] == json.dumps(cells, ensure_ascii=False, separators=(",", ":"))


def test_each_takes_tens_of_bytes(edits):
    assert Path(edits).stat().st_size < 70 * 5_200
    assert load_edits(edits) == session_after_dropping(ROWS).document.edits


def test_they_follow_their_records_into_another_order_and_a_new_column(edits):
    assert ids_after(ROWS[::-1], edits) == KEPT_IDS[::-1]
    assert ids_after([f"x,{row}" for row in ROWS], edits, f"new,{HEADER}") == KEPT_IDS


def test_one_that_has_changed_stops_the_run_and_one_that_is_gone_does_not(edits):
    assert ids_after(ROWS[1:], edits) == KEPT_IDS
    with pytest.raises(LimitError, match=r"next\.csv line 2"):
        ids_after([ROWS[0].replace("Name", "Other"), *ROWS[1:]], edits)


def test_twins_are_told_apart():
    rows = ["1,Ann,"] * 5_203
    save_edits(session_after_dropping(rows).document.edits, "edits.jsonl")
    assert ids_after(rows, "edits.jsonl") == ["1"] * 3


def test_single_edits_mix_with_them():
    session = session_after_dropping(ROWS)
    session.change(hand_edits.restore(session, [7]), "restore")
    session.change(hand_edits.drop(session, [8, 5_200]), "drop")
    save_edits(session.document.edits, "edits.jsonl")
    assert len(session.document.edits) == 5_200
    assert ids_after(ROWS, "edits.jsonl") == ["7", *KEPT_IDS[1:]]


def test_a_file_that_is_cut_short_is_refused(edits):
    write(edits, Path(edits).read_text()[:-5_000])
    with pytest.raises(RowsiftError, match="damaged"):
        load_edits(edits)


def test_a_record_is_named_without_its_empty_cells_wherever_they_are():
    records = [{"a": "1", "b": '"', "c": "3"}, {"b": "2", "c": "3"}, {"a": "1", "c": "3"}, {"a": "1"}]
    session = open_session(write("gaps.jsonl", "\n".join(map(json.dumps, records))), rules="")
    expected = [json.dumps(record, separators=(",", ":")) for record in records]
    assert session.identify([0, 1, 2, 3])["record"].to_list() == expected
    assert session.identify([0, 2])["record"].to_list() == expected[::2]
