from pathlib import Path

import pytest

import rowsift
from rowsift.profile.store import lookup_path
from tests.support import write


@pytest.fixture
def saved():
    Path("rules/lists").mkdir(parents=True)
    write("rules/lists/kinds.csv", "kind\na\n")
    return rowsift.load_profile(write("rules/p.toml", 'columns.kind.lookup = "lists/kinds.csv"'))


def test_saving_elsewhere_brings_the_lookup_files_along(saved):
    moved = rowsift.save_profile(saved, "orders")
    assert lookup_path(moved, "lists/kinds.csv").read_text() == "kind\na\n"


def test_saving_never_replaces_another_lookup_file(saved):
    Path("lists").mkdir()
    write("lists/kinds.csv", "other")
    with pytest.raises(rowsift.RowsiftError, match="not this profile's lookup file"):
        rowsift.save_profile(saved, "p.toml")
    assert Path("lists/kinds.csv").read_text() == "other"


def test_a_profile_opens_no_file_outside_its_folder(saved):
    outside = Path(write("outside.csv", "kind\na\n")).absolute()
    Path("rules/link.csv").symlink_to(outside)
    write("rules/.hidden.csv", "kind\na\n")
    for name in ("../outside.csv", str(outside), "link.csv", ".hidden.csv", "lists"):
        with pytest.raises(rowsift.RowsiftError, match="no lookup file"):
            lookup_path(saved, name)
