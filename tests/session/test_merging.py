"""Merging duplicate rows, and what becomes of a merge in next week's file."""

import shutil
import sqlite3
from contextlib import closing

import polars as pl
import pytest

import rowsift
from rowsift.profile.edits import load_edits, save_edits
from rowsift.session import Document, Session, hand_edits, merging, spare_columns
from rowsift.session.duplicate_groups import Search, pairs_told_apart, undecided
from rowsift.session.merging import Choices
from rowsift.session.searched_rows import rows_to_search
from tests.support import SAMPLES, command, open_session, profile, read_csv, write

PEOPLE = """name,phone,city,zip
A Lee,111,,
Ann Lee,,York,Y1
Bo Ek,333,Lund,L2
"""


def tried(session, groups, choices=None):
    result = session.evaluate()
    merges = []
    for group in groups:
        members = list(merging.read_members(result, group).values())
        merges.append(merging.plan_merge(members, merging.editable_columns(result), choices or Choices()))
    return merging.merge_rows(session, merges)


def merge(session, *groups, choices=None):
    """Merge groups of row ids, and return why any was refused."""
    merged = tried(session, groups, choices)
    session.change(merged.document, "merge")
    return [refusal.cause for refusal in merged.refusals]


def merge_keeping_phones(session, *groups):
    """Return in how many groups each column loses a value."""
    result = session.evaluate()
    merged = tried(session, groups)
    phones = spare_columns.phone_columns(result) if spare_columns.can_add_columns(result) else ()
    document, _ = spare_columns.with_values_kept(session, merged, phones)
    session.change(document, "merge")
    return spare_columns.losses(result, merged.made, phones)


def clean_rows(session):
    members = merging.read_members(session.evaluate(), range(session.evaluate().counts.read))
    return [member.values for member in members.values() if member.is_clean]


def replayed(session, *sources):
    save_edits(session.document.edits, "edits.jsonl")
    rowsift.run(list(sources), session.document.profile, "out.csv", edits="edits.jsonl")
    return [tuple(cell or None for cell in row.values()) for row in read_csv("out.csv")]


def test_the_most_complete_row_stays_and_takes_the_commonest_value_that_it_lacks():
    session = open_session(write("in.csv", PEOPLE + "Lee,222,,\nANN LEE,222,,\n"), rules="")
    assert merge(session, [0, 1, 3, 4]) == []
    assert clean_rows(session) == [("Ann Lee", "222", "York", "Y1"), ("Bo Ek", "333", "Lund", "L2")]
    assert [reason.sentence for reason in session.evaluate().reasons(0)] == ["merged into line 3"]
    assert replayed(session, "in.csv") == clean_rows(session)


def test_any_row_can_stay_and_any_cell_survive():
    session = open_session(write("in.csv", PEOPLE), rules="")
    choices = Choices()
    choices.keep_row(0, [0, 1])
    choices.keep_cell(1, 0, [0, 1])
    choices.keep_cell(0, 3, [0, 1])
    merge(session, [0, 1], choices=choices)
    assert clean_rows(session)[0] == ("Ann Lee", "111", "York", None)
    assert session.evaluate().details(1).status == "dropped"


def test_a_default_gives_way_to_a_real_value():
    session = open_session(write("in.csv", PEOPLE), rules='columns.phone.default = "none"')
    merge(session, [0, 1])
    assert clean_rows(session)[0] == ("Ann Lee", "111", "York", "Y1")


def test_a_value_keeps_its_meaning_in_a_source_with_another_day_order_and_decimal_mark():
    write("de.csv", "name;born;paid;city;zip;note\nAnn Lee;;;York;Y1;x\nBo Ek;25/03/1980;2,50;Lund;L2;y\n")
    write("us.csv", 'name,born,paid,city,zip,note\nA Lee,03/04/1980,"1,234.50",,,\nCy Ng,03/25/1980,2.50,Reno,R3,z\n')
    session = open_session("de.csv", "us.csv", rules='columns.born.type = "date"\ncolumns.paid.type = "decimal"')
    assert merge(session, [0, 2]) == []
    assert {"1980-03-04", "1234.50"} < set(clean_rows(session)[0])
    assert replayed(session, "de.csv", "us.csv") == clean_rows(session)


def test_a_date_that_its_own_source_leaves_open_is_not_settled_by_moving_it():
    write("a.csv", "name,born,city,zip\nAnn Lee,,York,Y1\nBo Ek,25/03/1980,Lund,L2\n")
    write("b.csv", "name,born,city,zip\nA Lee,03/04/1980,,\n")
    session = open_session("a.csv", "b.csv", rules='columns.born.type = "date"')
    assert merge(session, [0, 2]) == ['The born "03/04/1980" would be read as something else on line 2']
    assert not session.document.edits


def test_a_row_takes_a_value_in_a_column_that_its_source_lacks():
    write("a.csv", "name,city,zip\nAnn Lee,York,Y1\nBo Ek,Lund,L2\n")
    write("b.csv", "name,phone\nA Lee,111\n")
    session = open_session("a.csv", "b.csv", rules="")
    assert merge(session, [0, 2]) == []
    assert clean_rows(session) == [("Ann Lee", "York", "Y1", "111"), ("Bo Ek", "Lund", "L2", None)]
    assert replayed(session, "a.csv", "b.csv") == clean_rows(session)


def test_a_clean_row_stays_rather_than_a_fuller_one_that_is_rejected():
    rules = 'columns.name = {}\ncolumns.phone = { type = "integer", min = 100 }'
    session = open_session(write("in.csv", PEOPLE.replace(",,York", ",5,York")), rules=rules)
    merge(session, [0, 1])
    assert clean_rows(session)[0] == ("A Lee", "111", "York", "Y1")


def test_a_merge_that_would_reject_a_clean_row_is_left_and_the_others_are_made():
    text = PEOPLE.replace("111", "one") + "B Ek,,,\n"
    session = open_session(write("in.csv", text), rules='columns.phone.type = "integer"')
    [refusal] = merge(session, [0, 1], [2, 3])
    assert refusal.startswith("Merged, line 3 would be rejected (phone:")
    assert session.evaluate().counts.dropped == 1


@pytest.mark.parametrize(
    ("text", "rules", "group"),
    [
        ("name,team\nAnn,\nBo,\nANN,red\n", "columns.team.fill_down = true", [0, 2]),
        ("name,team\nAnn|Bo,\nANN,red\n", '[[steps]]\ndo = "split_rows"\ncolumn = "name"\non = "|"', [0, 2]),
    ],
)
def test_a_value_is_not_taken_if_other_rows_would_get_it_too(text, rules, group):
    session = open_session(write("in.csv", text), rules=rules)
    choices = Choices()
    choices.keep_row(0, group)
    assert merge(session, group, choices=choices) == ["Changing line 2 would change rows outside its group too"]
    assert merge(session, group) == []
    assert len(clean_rows(session)) == 2
    assert replayed(session, "in.csv") == clean_rows(session)


def test_a_value_is_not_taken_if_it_would_displace_a_stranger_by_a_key():
    text = "name,phone,city\nAnn Lee,,York\nBo Ek,111,Lund\nA Lee,111,\n"
    session = open_session(write("in.csv", text), rules="columns.phone.unique = true")
    assert merge(session, [0, 2]) == ["Changing line 2 would change rows outside its group too"]


def test_restoring_a_row_takes_back_its_values_however_far_they_went():
    session = open_session(write("in.csv", PEOPLE + "Anne Lee,,York,\n"), rules="")
    merge(session, [0, 1])
    merge(session, [1, 3], choices=Choices(staying={3}))
    assert clean_rows(session)[-1] == ("Anne Lee", "111", "York", "Y1")
    session.change(hand_edits.restore(session, [0]), "restore")
    assert clean_rows(session)[0] == ("A Lee", "111", None, None)
    assert clean_rows(session)[-1] == ("Anne Lee", None, "York", "Y1")


def test_merges_of_different_weeks_never_go_round_in_a_circle():
    rows = ["Ann Lee,1\n", "A Lee,1\n", "ANN LEE,1\n"]
    edits = Document().edits
    for week in range(3):
        write("in.csv", "name,phone\n" + rows[week] + rows[(week + 1) % 3])
        session = Session(["in.csv"], Document(profile(""), edits), suggest=False)
        session.load()
        merge(session, [0, 1], choices=Choices(staying={1}))
        edits = session.document.edits
    assert replayed(session, write("in.csv", "name,phone\n" + "".join(rows))) == [("Ann Lee", "1")]


@pytest.mark.parametrize(
    ("old", "new", "lees"),
    [
        ("A Lee,111,,\n", "", [("Ann Lee", "111", "York", "Y1")]),
        ("Ann Lee,,York,Y1\n", "", [("A Lee", "111", None, None)]),
        ("Y1", "Y9", [("A Lee", "111", None, None), ("Ann Lee", None, "York", "Y9")]),
        ("111", "999", [("A Lee", "999", None, None), ("Ann Lee", "111", "York", "Y1")]),
    ],
)
def test_next_week_no_value_is_lost_if_either_row_is_gone_or_has_changed(old, new, lees):
    session = open_session(write("in.csv", PEOPLE), rules="")
    merge(session, [0, 1])
    assert replayed(session, write("next.csv", PEOPLE.replace(old, new)))[:-1] == lees


def undecided_groups(session, group):
    result = session.evaluate()
    members = pl.DataFrame({"row": pl.Series(group, dtype=pl.UInt32)}).with_columns(group=1, reason=pl.lit(""))
    members = undecided(members, rows_to_search(result), pairs_told_apart(result))
    return members.group_by("group", maintain_order=True).agg("row")["row"].to_list()


def test_a_new_row_joins_the_one_that_it_is_most_like_of_two_that_were_told_apart():
    session = open_session(write("in.csv", PEOPLE + "Anne Lee,,York,Y1\n"), rules="")
    session.change(merging.tell_apart(session, [0, 1]), "apart")
    assert undecided_groups(session, [0, 1]) == []
    assert undecided_groups(session, [0, 1, 3]) == [[1, 3]]


def test_rows_that_a_step_made_are_told_apart_one_by_one():
    rules = '[[steps]]\ndo = "split_rows"\ncolumn = "name"\non = "|"'
    session = open_session(write("in.csv", "name,team\nAnn|Bo,red\nAnne|BO,red\n"), rules=rules)
    session.change(merging.take_out(session, 0, [0, 2]), "apart")
    assert pairs_told_apart(session.evaluate()).rows() == [(0, 2)]


def test_a_second_phone_is_kept_under_layouts():
    sources = [write("a.csv", "name,phone\nAnn,111\nBo,333\n"), write("b.csv", "who,tel\nAnn,222\n")]
    rules = """layouts.a.has = ["name"]
    layouts.b = { has = ["who"], columns = { name.from = ["who"], phone.from = ["tel"] } }
    columns = { name = {}, phone = {} }"""
    session = open_session(*sources, rules=rules)
    assert merge_keeping_phones(session, [0, 2]) == {}
    assert replayed(session, *sources) == clean_rows(session) == [("Ann", "111", "222"), ("Bo", "333", None)]


def test_a_second_phone_is_kept_under_headings():
    text = "name,phone,age\nNorth,,\nAnn,111,30\nBo,333,40\nAnn,222,30\n"
    session = open_session(write("in.csv", text), rules='steps = [{ do = "sections", into = "area" }]')
    assert merge_keeping_phones(session, [0, 2]) == {}
    assert replayed(session, "in.csv") == [("North", "Ann", "111", "30", "222"), ("North", "Bo", "333", "40", None)]


def test_a_second_phone_goes_to_no_other_row_of_its_line():
    text = "name,phone\nAnn,111\nAnn,222\nBo|Cy,333\nBo,444\n"
    session = open_session(write("in.csv", text), rules='steps = [{ do = "split_rows", column = "name", on = "|" }]')
    assert merge_keeping_phones(session, [0, 1], [2, 4]) == {"phone": 1}
    assert replayed(session, "in.csv") == [("Ann", "111", "222"), ("Bo", "333", None), ("Cy", "333", None)]


def test_a_second_phone_overwrites_no_column_that_was_renamed():
    text = "phone,phone 2,name\n111,999,Ann\n222,999,Ann\n"
    session = open_session(write("in.csv", text), rules='columns.work.from = ["phone 2"]')
    merge_keeping_phones(session, [0, 1])
    assert clean_rows(session) == [("111", "999", "Ann", "222")]


def test_an_upsert_stores_what_a_merge_added_and_empties_nothing_else():
    sources = [write("a.csv", "id,phone\n1,111\n2,333\n"), write("b.csv", "id,phone,city\n1,222,York\n")]
    session = open_session(*sources, rules="columns = { id.unique = true, city.may_be_absent = true }")
    merge_keeping_phones(session, [0, 2])
    save_edits(session.document.edits, "edits.jsonl")
    with closing(sqlite3.connect("out.db", isolation_level=None)) as database:
        database.execute('CREATE TABLE t (id text UNIQUE, phone text, city text, "phone 2" text)')
        database.execute("INSERT INTO t VALUES (1, 'old', 'old', 'old'), (2, 'old', 'old', 'old')")
        rowsift.run(sources, session.document.profile, "out.db", edits="edits.jsonl", table="t", if_exists="upsert")
        stored = database.execute("SELECT * FROM t ORDER BY id").fetchall()
    assert stored == [("1", "111", "York", "222"), ("2", "333", "old", "old")]


def test_the_command_lists_only_the_groups_that_are_not_decided():
    shutil.copytree(SAMPLES / "contacts", ".", dirs_exist_ok=True)
    session = open_session("contacts.csv")
    groups = Search(session.evaluate(), None).open_groups(session.evaluate(), 0.5)
    merge(session, groups[0].rows)
    session.change(merging.tell_apart(session, groups[1].rows), "apart")
    save_edits(session.document.edits, "edits.jsonl")
    assert load_edits("edits.jsonl") == session.document.edits
    command("duplicates", "contacts.csv", "--edits", "edits.jsonl", "-o", "groups.csv")
    assert {int(row["_group"]) for row in read_csv("groups.csv")} == set(range(1, len(groups) - 1))
