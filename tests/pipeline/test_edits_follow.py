"""Hand edits stay with their records when the file or the way of reading it changes, or else the run says so."""

import json
from pathlib import Path

import pytest

import rowsift
from rowsift import LimitError, RowsiftError
from rowsift.pipeline.export import Export
from rowsift.profile.edits import load_edits, save_edits
from rowsift.session import hand_edits
from rowsift.settings import FrozenMap
from rowsift.structs import replace
from tests.support import open_session, read_csv, write

PEOPLE = "id,name,city,note\n1,Ann,Lyon,\n2,Bo,Graz,\n4,Test,Leeds,\n"


@pytest.fixture
def edits():
    """The path of edits that drop the test record and correct a name."""
    session = open_session(write("first.csv", PEOPLE), rules="")
    session.change(hand_edits.drop(session, [2]), "drop")
    session.change(hand_edits.set_cells(session, [1], "name", "Bob"), "edit")
    save_edits(session.document.edits, "edits.jsonl")
    return "edits.jsonl"


def names_after(text, edits, **options):
    rowsift.run(write("next.csv", text), None, "out.csv", as_text=True, edits=edits, **options)
    return [list(row.values())[1] for row in read_csv("out.csv")]


def without_headers(edits):
    """Make it a file of the first release, which did not list the headers."""
    first_line, _, rest = Path(edits).read_text().partition("\n")
    fields = json.loads(first_line)
    del fields["headers"]
    return write(edits, f"{json.dumps(fields)}\n{rest}")


@pytest.mark.parametrize("prepare", [str, without_headers])
def test_edits_outlive_a_new_column_and_a_respelled_header(edits, prepare):
    text = "ID,Name,city,note,region\n1,Ann,Lyon,,S\n2,Bo,Graz,,E\n4,Test,Leeds,,N\n"
    assert names_after(text, prepare(edits)) == ["Ann", "Bob"]


def test_twins_that_a_new_column_tells_apart_keep_their_order():
    session = open_session(write("first.csv", "id,name\n1,Ann\n1,Ann\n"), rules="")
    session.change(hand_edits.set_cells(session, [1], "name", "Second"), "edit")
    save_edits(session.document.edits, "edits.jsonl")
    assert names_after("id,name,n\n1,Ann,x\n1,Ann,\n", "edits.jsonl") == ["Ann", "Second"]


@pytest.mark.parametrize("changed", ["4,Test,York,", "4,TEST,LEEDS,", "4,Test,Leeds,seen"])
def test_a_record_that_has_changed_since_its_edit_stops_the_run(edits, changed):
    text = PEOPLE.replace("4,Test,Leeds,", changed)
    with pytest.raises(LimitError, match=r"hand edit did not apply.*next\.csv line 4"):
        names_after(text, edits)
    assert len(names_after(text, edits, allow_drift=True)) == 3


def test_a_record_that_is_gone_does_not(edits):
    assert names_after(PEOPLE.replace("4,Test,Leeds,", "5,Cy,Leeds,"), edits) == ["Ann", "Bob", "Cy"]


def test_new_edits_join_those_that_were_made_before_a_column_came(edits):
    session = open_session(write("next.csv", PEOPLE.replace(",\n", ",,x\n").replace("note", "note,new")), rules="")
    session.change(replace(session.document, edits=load_edits(edits)), "load")
    session.change(hand_edits.restore(session, [2]), "restore")
    assert session.evaluate().tables().clean["name"].to_list() == ["Ann", "Bob", "Test"]


def test_edits_follow_their_lines_when_the_header_is_read_otherwise():
    session = open_session(write("in.csv", PEOPLE), rules="")
    session.change(hand_edits.drop(session, [2]), "drop")
    session.change(hand_edits.set_cells(session, [1], "name", "Bob"), "edit")
    session.change(replace(session.document.profile, read=FrozenMap({"header_line": 0})), "read")
    assert session.load().tables().clean["column_2"].to_list() == ["name", "Ann", "Bob"]
    session.history.undo()
    assert session.load().tables().clean["name"].to_list() == ["Ann", "Bob"]


def test_an_acceptance_lapses_when_a_rule_changes_the_value():
    session = open_session(write("in.csv", PEOPLE), rules='columns.city.allowed = ["Lyon", "Graz"]')
    session.change(hand_edits.accept(session, [2])[0], "accept")
    assert session.evaluate().counts.rejected == 0
    session.change(session.document.profile.with_setting("city", "map", {"Leeds": "Nowhere"}), "map")
    assert session.evaluate().counts.rejected == 1
    assert session.evaluate().accepted(2) == ()


def test_a_merged_row_names_its_line_and_comes_back_if_that_is_gone():
    session = open_session(write("in.csv", PEOPLE), rules="")
    merged = hand_edits.pair_edits(session, hand_edits.current_edits(session), "merge", [2], [0])
    session.change(replace(session.document, edits=merged), "merge")
    assert [reason.sentence for reason in session.evaluate().reasons(2)] == ["merged into line 2"]
    save_edits(merged, "edits.jsonl")
    assert names_after(PEOPLE, "edits.jsonl") == ["Ann", "Bo"]
    assert names_after(PEOPLE.replace("1,Ann,Lyon,\n", ""), "edits.jsonl") == ["Bo", "Test"]


def test_an_export_from_memory_is_refused_once_the_source_has_changed():
    session = open_session(write("in.csv", PEOPLE), rules="")
    write("in.csv", PEOPLE + "5,Cy,Porto,\n")
    with pytest.raises(RowsiftError, match="changed"):
        session.export(Export("out.csv"))
