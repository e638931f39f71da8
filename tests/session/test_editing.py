from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rowsift
from rowsift import RowsiftError
from rowsift.pipeline.export import Export
from rowsift.profile.edits import save_edits
from rowsift.session import Session, View, editing, hand_edits
from rowsift.session.stats import column_summary, value_counts
from rowsift.sources import limits
from tests.support import FUZZ, open_session, read_jsonl, write, write_csv

TEXT = "id,kind,n\n1,a,5\n2,boks,x\n3,a\n1,a,5\n4,zzz,1\n1,a,5\n5,a,\n"
RULES = """
[columns]
id = { type = "integer", unique = true }
kind = { allowed = ["a", "books"] }
n = { type = "integer", min = 2 }
twice = { derive = "n * 2" }
"""


@pytest.fixture
def session():
    return open_session(write("in.csv", TEXT), rules=RULES)


def statuses(session):
    """Return each row's status as a letter: c for clean, r for rejected, d for dropped."""
    result = session.evaluate()
    return "".join(result.details(row).status[0] for row in range(result.counts.read))


def test_a_row_changes_sides_once_every_cell_is_right(session):
    assert statuses(session) == "crrrrrc"
    session.change(hand_edits.set_cells(session, [1], "n", "7"), "edit")
    assert statuses(session)[1] == "r"
    session.change(editing.remap(session.evaluate(), "kind", ["boks"], "books"), "map")
    assert session.evaluate().details(1).cells[1:] == (("boks", "boks", "books"), ("x", "7", "7"), (None, None, "14"))
    assert statuses(session)[1] == "c"


def test_dropping_a_row_lets_its_repeat_in(session):
    session.change(hand_edits.drop(session, [0]), "drop")
    assert statuses(session) == "drrcrrc"
    session.change(hand_edits.restore(session, [0]), "restore")
    assert statuses(session) == "crrrrrc"


def test_editing_a_key_finds_the_new_repeat(session):
    session.change(hand_edits.set_cells(session, [6], "id", "9"), "edit")
    session.change(hand_edits.set_cells(session, [3], "id", "9"), "edit")
    assert statuses(session) == "crrcrrr"


def test_repairing_a_line(session):
    with pytest.raises(RowsiftError):
        hand_edits.repair(session, 2, "3,a")
    with pytest.raises(RowsiftError, match="Repair the line"):
        hand_edits.set_cells(session, [2], "n", "3")
    session.change(hand_edits.repair(session, 2, "3,a,3"), "repair")
    assert statuses(session)[2] == "c"


def test_accepting_excuses_only_the_present_failures_and_lifts_their_constraints(session):
    document, refused = hand_edits.accept(session, [1, 2, 3, 4])
    session.change(document, "accept")
    assert (statuses(session), refused) == ("crrccrc", 2)
    assert session.export(Export("out.db")).counts.clean == 4
    session.change(session.document.profile.with_setting("kind", "max_length", 2), "rule")
    assert statuses(session)[4] == "r"


def test_edits_follow_their_record_into_another_file(session):
    session.change(hand_edits.set_cells(session, [5], "id", "77"), "edit")
    session.change(hand_edits.drop(session, [4]), "drop")
    save_edits(session.document.edits, "edits.jsonl")
    write("next.csv", "n,kind,id\n9,a,4\n5,a,1\n5,a,1\n5,a,1\n5,a,1\n")
    summary = rowsift.run("next.csv", session.document.profile, "out.jsonl", edits="edits.jsonl")
    assert [row["id"] for row in read_jsonl("out.jsonl")] == [4, 1, 77]
    assert summary.edits_not_applied == 1


@pytest.mark.parametrize("name", ["^a$", "*", "_raw", '"', "a.b"])
def test_any_name_can_be_edited(name):
    session = open_session(write_csv("in.csv", [(name, "b"), ("x", "1"), ("y", "1")]), rules="")
    session.change(hand_edits.set_cells(session, [1], name, "z"), "edit")
    assert session.evaluate().tables().clean.rows() == [("x", "1"), ("z", "1")]


def test_renaming_takes_the_rules_along(session):
    session.change(editing.rename(session.evaluate(), "n", "How many"), "rename")
    assert session.evaluate().tables().clean.row(0, named=True) == {"id": 1, "kind": "a", "How many": 5, "twice": 10}


def test_a_rule_that_makes_no_sense_is_not_recorded(session):
    with pytest.raises(RowsiftError):
        session.change(session.document.profile.with_setting("n", "max", "lots"), "rule")
    assert len(session.history.steps) == 1


def test_first_rules_keep_the_columns_in_their_order():
    session = open_session(write("in.csv", TEXT), rules="")
    for name in ("n", "id", "kind"):
        session.change(session.document.profile.with_setting(name, "required", True), "rule")
    assert [column.name for column in session.evaluate().columns] == ["id", "kind", "n"]


ROW = st.integers(0, 6)
ACTION = st.one_of(
    st.tuples(
        st.just(hand_edits.set_cells),
        st.lists(ROW, min_size=1, max_size=2, unique=True),
        st.sampled_from(["id", "n"]),
        st.sampled_from(["1", "5", "", "x", "2.0"]),
    ),
    st.tuples(st.sampled_from([hand_edits.drop, hand_edits.restore]), st.lists(ROW, max_size=3)),
    st.tuples(st.just(lambda session, rows: hand_edits.accept(session, rows)[0]), st.lists(ROW, max_size=3)),
    st.tuples(st.just(hand_edits.repair), st.just(2), st.sampled_from(["3,a,3", "1,a,9"])),
    st.tuples(
        st.just(lambda session, column, rule: session.document.profile.with_setting(column, *rule)),
        st.sampled_from(["id", "n", "twice"]),
        st.sampled_from(
            [
                ("min", 3),
                ("min", None),
                ("unique", True),
                ("fill_down", True),
                ("type", "decimal"),
                ("required", True),
                ("on_fail", "null"),
                ("on_fail", "drop"),
                ("map", {"x": "4"}),
            ]
        ),
    ),
)


@settings(max_examples=15 * FUZZ)
@given(st.lists(ACTION, min_size=1, max_size=8), st.sampled_from([16, 10**6]))
def test_cached_equals_uncached_equals_replayed_and_undo_restores(actions, block_bytes):
    def exported(write_to):
        write("out.jsonl", "")
        write_to("out.jsonl")
        return Path("out.jsonl").read_bytes(), Path("out.rejects.csv").read_bytes()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "BLOCK_BYTES", block_bytes)
        session = open_session(write("in.csv", TEXT), rules=RULES)
        at_first = exported(lambda out: session.export(Export(out)))
        for action, *arguments in actions:
            try:
                session.change(action(session, *arguments), "step")
            except RowsiftError as error:
                assert "Repair the line" in str(error)
        document = session.document
        save_edits(document.edits, "edits.jsonl")
        assert (
            exported(lambda out: session.export(Export(out)))
            == exported(lambda out: Session(["in.csv"], document, suggest=False).export(Export(out)))
            == exported(lambda out: rowsift.run("in.csv", document.profile, out, edits="edits.jsonl"))
        )
        while session.history.undo():
            session.evaluate()
        assert exported(lambda out: session.export(Export(out))) == at_first


def test_accepting_a_value_does_not_cover_the_next_one_typed(session):
    session.change(hand_edits.accept(session, [4])[0], "accept")
    session.change(hand_edits.set_cells(session, [4], "id", "9"), "edit")
    assert statuses(session)[4] == "c"
    session.change(hand_edits.set_cells(session, [4], "n", "-5"), "edit")
    assert statuses(session)[4] == "r" and session.evaluate().details(4).accepted == (("kind", "allowed"),)


def test_a_database_export_says_which_constraints_an_acceptance_cost(session):
    session.change(hand_edits.accept(session, [3])[0], "accept")
    assert "id unique" in " ".join(session.export(Export("out.db")).notes)
    assert not session.export(Export("out.csv")).notes


def test_a_broken_line_has_no_empty_cells(session):
    result = session.evaluate()
    view = View.of(result, "kept")
    assert [one.count for one in value_counts(view, 2).top if one.value is None] == [1]
    assert (len(view.with_tidied(2, None)), result.columns[2].empty) == (1, 1)
    assert ("empty", "1") in column_summary(view, 2).facts


def test_a_cell_under_another_spelling_is_read_and_emptied_like_any_other():
    source = write("in.jsonl", '{"unitPrice":1}\n{"UnitPrice":2}\n')
    session = open_session(source, rules='extra_columns = "drop"\ncolumns.unit_price.type = "integer"')
    assert session.evaluate().log().is_empty()
    session.change(hand_edits.set_cells(session, [1], "unit_price", None), "edit")
    assert session.evaluate().tables().clean.rows() == [(1,), (None,)]
