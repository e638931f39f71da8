import csv

import pytest

from rowsift.steps import transpose
from tests.steps.support import cleaned, lines, refusal

TRANSPOSE = '{ do = "transpose" }'


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("name,Ann,Ann,,Bo\nage,31,45,3,4\ncity,Lyon,Graz,Rome,Oslo\n", id="repeated and blank headers"),
        pytest.param("team,A,,B\nname,Ann,Bo,Cy\nage,31,45,22\ncm,170,180,165\n", id="a line like a title"),
        pytest.param("name,Ann,Bo,Cy\nunit,kg,kg,lb\nage,31,45,22\ncm,170,180,165\n", id="a line like units"),
        pytest.param("plan,A,B\nfax,,\nfee,$0,$12\nsize,2 GB,1 TB\nhelp,No,Yes\n", id="an empty line"),
        pytest.param("age,31,45,22\ncm,170,180,165\nkg,60,70,80\n", id="no line like a header"),
        pytest.param("age,31,45,22\nname,Ann,Bo,Cy\ncm,170,180,165\n", id="a later line like a header"),
        pytest.param("id,a,b,c\nnet,31,45,22\ntax,1,2,3\nTotal,32,47,25\n", id="a line like a total"),
        pytest.param("id,a,b,c\nnet,31,45,22\ntax,1,2,3\nNotes,,late,\n", id="a line like a note"),
    ],
)
def test_every_line_becomes_a_column_as_it_was_written(text):
    columns = zip(*csv.reader(text.splitlines()), strict=True)
    assert lines(text, TRANSPOSE) == [",".join(column) for column in columns]


def test_repeated_and_blank_names_are_told_apart():
    assert lines(",Ann,Bo\nage,31,45\nage,1,2\n,5,6\n", TRANSPOSE)[0] == "column_1,age,age_2,column_4"


def test_a_title_stays_out_and_a_broken_line_is_rejected():
    result = cleaned("Report\n\nid,a,b\nnet,31,45\ntax,1,2,3,4\nfee,1,2\n", TRANSPOSE)
    assert result.clean.rows() == [("a", "31", "1"), ("b", "45", "2")]
    assert result.rejected["_line"].to_list() == [5]


def test_a_long_table_is_refused(monkeypatch):
    monkeypatch.setattr(transpose, "MOST_LINES", 2)
    assert "upright already" in refusal("id,n\na,1\nb,2\nc,3\n", TRANSPOSE)
