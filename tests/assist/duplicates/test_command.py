from pathlib import Path

from click.testing import CliRunner

from rowsift.cli.commands.duplicates import duplicates
from rowsift.errors import RowsiftError
from tests.support import SAMPLES, read_jsonl, write

PEOPLE = """\
Full Name,street,born
Marta Kowalczyk,12 Birch Lane,1984-03-12
Daniel Okafor,7 Quay Street,1979-11-02
Priya Raman,301 High Road,1991-07-25
Tomas Lindqvist,45 Mill Close,1966-01-30
Aiko Tanabe,9 Castle Walk,2000-05-18
"""


def members(*arguments):
    CliRunner().invoke(duplicates, [*arguments, "-o", "groups.jsonl"], catch_exceptions=False)
    return read_jsonl("groups.jsonl")


def test_members_are_listed_with_their_place_and_cells_even_if_rejected():
    more = write("b.csv", "Full Name,street,born\nKowalczyk Marta,12 Birch Ln,1984-13-12\n")
    first, second = members(write("a.csv", PEOPLE), more)
    assert list(first) == ["_group", "_score", "_source", "_line", "Full Name", "street", "born", "_why"]
    assert (first["_group"], first["_source"], first["_line"]) == (1, "a.csv", 2)
    assert (second["_group"], second["_source"], second["born"]) == (1, "b.csv", "1984-13-12")


def test_columns_are_chosen_in_any_case():
    source = write("a.csv", PEOPLE + "Priya Raman,2 Other Way,1950-01-01\n")
    assert members(source) == []
    assert [row["_line"] for row in members(source, "--columns", "full_name")] == [4, 7]


def test_an_excluded_column_is_not_written():
    source = write("a.csv", PEOPLE + "Priya Raman,301 High Rd,1991-07-25\n")
    first, _ = members(source, "-p", write("p.toml", "version = 1\ncolumns.born.exclude = true"))
    assert "born" not in first


def test_the_source_is_never_overwritten():
    done = CliRunner().invoke(duplicates, [write("a.csv", PEOPLE), "-o", "a.csv"])
    assert isinstance(done.exception, RowsiftError)
    assert Path("a.csv").read_text() == PEOPLE


def test_a_week_of_orders_has_next_to_none():
    assert len(members(str(SAMPLES / "weekly" / "week1.csv"))) < 60
