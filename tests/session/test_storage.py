import os
import stat
from pathlib import Path

import pytest
from platformdirs import user_state_path

import rowsift
from rowsift import RowsiftError
from rowsift.profile.edits import load_edits
from rowsift.session import Document, Session, hand_edits
from rowsift.session.autosave import Autosave, Recovery
from tests.support import DATA, open_session, profile, write

VERSION_1 = DATA / "version1"


def test_work_is_offered_back_to_the_next_workbench_on_the_same_file():
    session = open_session(write("in.csv", "a,b\n1,x\n"), rules="# mine\ncolumns.a.required = true")
    document = hand_edits.drop(session, [0])
    crashed = Autosave(["in.csv"])
    crashed.write(document)
    assert not Autosave(["in.csv"]).left_behind(), "its workbench is running"
    crashed.release()
    assert crashed.left_behind() == Autosave(["other.csv"]).left_behind() == []
    [recovery] = Autosave(["./in.csv"]).left_behind()
    assert recovery.load() == document
    assert "# mine" in recovery.load().profile.toml
    assert os.name == "nt" or stat.S_IMODE(recovery.path.stat().st_mode) == 0o600
    assert recovery.described(document.profile) == "1 edit"
    assert recovery.described(profile("columns.b.unique = true")) == "2 rule changes, 1 edit"
    recovery.discard()
    assert not Autosave(["in.csv"]).left_behind()


def test_work_is_offered_when_its_process_id_has_gone_to_another():
    Autosave(["in.csv"]).write(Document())
    [path] = user_state_path("rowsift").glob("autosaves/*")
    path.rename(path.with_name(f"{path.name.split('.')[0]}.{os.getpid()}-1.jsonl"))
    assert len(Autosave(["in.csv"]).left_behind()) == 1


def test_autosaves_do_not_pile_up():
    for number in range(55):
        autosave = Autosave([f"{number}.csv"])
        autosave.write(Document())
        autosave.release()
    old = Autosave(["54.csv"]).left_behind()[0].path
    os.utime(old, (0, 0))
    Autosave(["new.csv"]).write(Document())
    assert len(list(old.parent.iterdir())) == 50
    assert not old.exists()


def test_version_1_edits_and_autosaves_open_whole():
    document = Recovery(VERSION_1 / "autosave.jsonl", None).load()
    assert document.edits == load_edits(VERSION_1 / "edits.jsonl")
    assert not Recovery(VERSION_1 / "autosave.jsonl", None).is_in_use
    cleaned = rowsift.clean(VERSION_1 / "source.csv", document.profile, edits=VERSION_1 / "edits.jsonl")
    assert cleaned.clean.rows() == [(1, "set"), (2, "repaired"), (-4, "accepted")]
    assert cleaned.summary.counts.dropped == 1
    assert cleaned.summary.edits_not_applied == 0


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:-20], "damaged"),
        (lambda text: "\n".join(text.splitlines()[:-1]), "damaged"),
        (lambda text: text.replace('"drop"', '"explode"'), "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1]\n", "damaged"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer rowsift"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(damage, words):
    text = damage((VERSION_1 / "autosave.jsonl").read_text())
    for load in (load_edits, lambda path: Recovery(path, None).load()):
        with pytest.raises(RowsiftError, match=words):
            load(Path(write("saved.jsonl", text)))
    assert Path("saved.jsonl").read_text() == text


def test_a_file_too_large_for_the_workbench_points_to_run(monkeypatch):
    monkeypatch.setenv("ROWSIFT_MEMORY_GB", "0.01")
    write("in.csv", "a,b,c,d\n" + "1,2,3,4\n" * 200_000)
    session = Session(["in.csv"], Document(profile("")), suggest=False)
    with pytest.raises(RowsiftError, match="rowsift run"):
        session.load()
    assert session.needs_opening
    assert rowsift.run("in.csv", profile("")).counts.clean == 200_000
