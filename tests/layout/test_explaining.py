"""What the user is told: the role of each line, the tables found, skipped lines, doubts and notes."""

import pytest

from rowsift.layout.outline import outline

REPORT = """\
Stock report

item,count,site
,pcs,
North,,
bolt,4,A
# counted twice
nut,9,B
Total,13,

name,age,room
Ann,30,7
"""


def test_each_line_has_a_role_and_reasons(read):
    lines = outline(read(REPORT).info.layout).lines
    assert [line.role for line in lines[:12]] == [
        *["title", "blank", "header", "units", "section heading", "record", "comment", "record", "total", "blank"],
        *["another table"] * 2,
    ]
    header = lines[2]
    assert header.cells == ("item", "count", "site")
    assert "words stand above a column of numbers or dates" in header.reasons
    assert header.runner_up == "record"
    assert "its figures are the sums of their columns" in lines[8].reasons


def test_each_table_has_a_preview_and_the_options_that_read_it(read):
    first, second = outline(read(REPORT).info.layout).tables
    assert first.is_chosen
    assert not second.is_chosen
    assert second.preview == (("Ann", "30", "7"),)
    assert read(REPORT, **dict(second.options)).names == list(second.names) == ["name", "age", "room"]


def test_skipped_lines_are_listed_with_their_text(read):
    table = read("Stock,\nid,k\n1,a\n# checked\n\nid,k\n2,b\n")
    skipped = [(row.line, row.reason, row.raw) for block in table.source.blocks() for row in block.skipped]
    assert skipped == [(1, "title", "Stock,"), (4, "comment", "# checked"), (6, "repeated header or title", "id,k")]
    assert table.skipped == 4


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("#2026-03-01,Tea,3.50\nday,shop,amount\n2026-03-02,Bus,2.00\n2026-03-03,Gym,9.00\n", 1),
        ("who,score,\n,high,low\nBob,5,\nCy,6,\n", 2),
    ],
)
def test_a_doubtful_line_is_a_reject_until_its_question_is_answered(read, text, line):
    table = read(text)
    assert table.broken == {line: "doubtful line"}
    (doubt,) = table.info.layout.doubts
    no_record, record = (read(text, **dict(answer.options)) for answer in doubt.answers)
    assert not no_record.broken
    assert no_record.lines == table.lines
    assert line in record.lines


def test_a_note_says_when_rows_are_joined_into_the_header(read):
    text = "who,net,tare\n,kg,kg\nBob,5,4\nCy,6,3\n"
    assert read(text).info.notes[0].startswith("Joined 2 rows")
    assert read(text, header_rows=2).info.notes == ()
    assert read("id,k\n---,---\n1,a\n").info.notes == ()


def test_lines_that_were_quoted_whole_are_pointed_out(read):
    assert any("quotes" in note for note in read('"id,k,n"\n"1,a,2"\n"3,b,4"\n').info.notes)
    assert not read('name\n"Lee, Ann"\n').info.notes
