"""Folders, globs and zip files: every file is read, or evidently no table, or else the job stops."""

import zipfile
from pathlib import Path

import pytest

import rowsift
from rowsift.errors import RowsiftError
from rowsift.sources import open_sources, remember_export

CSV = "id,k\n1,a\n2,b\n"


def make_folder(files):
    for name, text in files.items():
        path = Path("in", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return "in"


def make_zip(files):
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return "in.zip"


def names_read(*given, **options):
    return [Path(source.info.path).name for source in open_sources(given, options)]


def notes(*given):
    return [note for source in open_sources(given, {}) for note in source.info.notes]


@pytest.fixture(params=[make_folder, make_zip])
def make(request):
    return request.param


def test_what_is_no_table_is_left_out_and_named(make):
    tables = ["license.csv", "r1.csv", "r[1].csv", "w2.csv", "w10.csv"]
    named = ["README.txt", "license.txt", "o.clean.csv", "o.edits.jsonl", "o.rejects.csv", "p.toml", "w2.csv.bak"]
    clutter = [".h.csv", "~$b.xlsx", "__MACOSX/._b.csv", "_SUCCESS"]
    place = make(dict.fromkeys(tables[::-1] + named + clutter, CSV))
    assert names_read(place) == tables
    (note,) = notes(place)
    assert ", ".join(named) + "." in note


def test_parts_are_read_whatever_they_are_called(make):
    parts = ["orders.20260105", "orders.csv", "part-00001"]
    assert names_read(make(dict.fromkeys(parts, CSV))) == parts


def test_a_file_of_unknown_kind_with_other_columns_stops_the_job(make):
    with pytest.raises(RowsiftError, match="NOTES shares no column"):
        names_read(make({"a.csv": CSV, "NOTES": "Ask Ann\nabout March\n"}))


def test_a_glob_reads_what_it_asks_for():
    make_folder(dict.fromkeys(["a.csv", "r[1].csv", "a.log", "o.rejects.csv", "o.clean.csv"], CSV) | {"done": ""})
    assert names_read("in/*") == names_read("in") == ["a.csv", "r[1].csv"]
    assert names_read("in/*.log", "in/*.rejects.csv", "in/*.clean.csv") == ["a.log", "o.rejects.csv", "o.clean.csv"]
    assert names_read("in/r[1].csv") == ["r[1].csv"]


@pytest.mark.parametrize(("name", "words"), [("in/w10.cvs", r"Did you mean w10\.csv"), ("in/*.json", "no data files")])
def test_a_name_that_finds_nothing(name, words):
    make_folder({"w10.csv": CSV})
    with pytest.raises(RowsiftError, match=words):
        names_read(name)


def test_tables_in_subfolders_are_for_the_user_to_decide():
    make_folder({"a.csv": CSV, "docs/guide.pdf": "", "out/a.clean.csv": CSV})
    assert names_read("in") == ["a.csv"]
    make_folder({"2025/b.csv": CSV})
    with pytest.raises(RowsiftError, match="subfolders"):
        names_read("in")
    assert names_read("in/*") == ["a.csv"]
    assert names_read("in/**") == ["b.csv", "a.csv"]


def test_an_export_of_any_name_is_not_read_beside_its_sources():
    make_folder(dict.fromkeys(["a.csv", "all.csv"], CSV))
    remember_export(Path("in/all.csv"), ["in/a.csv"])
    assert names_read("in") == ["a.csv"]
    Path("in/a.csv").rename("in/b.csv")
    assert names_read("in") == ["all.csv", "b.csv"]


def test_an_export_that_was_overwritten_is_data_again():
    make_folder(dict.fromkeys(["a.csv", "all.csv"], CSV))
    remember_export(Path("in/all.csv"), ["in/a.csv"])
    make_folder({"all.csv": CSV + "3,c\n"})
    assert names_read("in") == ["a.csv", "all.csv"]


def test_zip_members():
    make_zip({"b.csv": CSV, "d/a.csv": CSV})
    assert names_read("in.zip") == ["b.csv", "a.csv"]
    assert names_read("in.zip/d/a.csv") == ["a.csv"]
    assert open_sources(["in.zip"], {})[0].files == (str(Path("in.zip").absolute()),)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_members_of_one_name_are_refused():
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("a.csv", CSV)
        archive.writestr("a.csv", CSV * 2)
    with pytest.raises(RowsiftError, match="two files called a"):
        names_read("two.zip")


@pytest.mark.parametrize("headed", ["a.csv", "c.csv"])
def test_a_record_is_not_lost_as_the_header_of_a_second_file(headed):
    make_folder({headed: "name,city\nAnn,Rome\n", "b.csv": "Cy,Bern\nDi,Graz\n"})
    with pytest.raises(RowsiftError, match="may be the cells of a record"):
        names_read("in")
    assert len(names_read("in", header_line=1)) == 2


def test_evident_headers_that_share_no_name_get_a_note_until_a_rule_joins_them():
    make_folder({"a.csv": "day,sum\n2026-01-02,5\n", "b.csv": "Datum,Betrag\n2026-01-03,6\n"})
    (note,) = rowsift.run("in").notes
    assert note.startswith("No column of in/b.csv matches one of in/a.csv")
    joined = rowsift.parse_profile('columns.day.from = ["Datum"]')
    assert rowsift.run("in", joined).notes == ()
