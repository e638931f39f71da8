"""How read options and a profile's columns overrule what would be detected."""

import pytest

from rowsift.errors import RowsiftError
from rowsift.layout.layout import fit
from rowsift.layout.rows import Row
from rowsift.sources import open_sources
from tests.layout.test_files import spelled
from tests.support import write

TWO_TABLES = "item,price\nPen,1.50\nInk,4.00\nPad,2.00\n\nStaff\nname,age\nAnn,30\nBo,40\n"


@pytest.fixture
def replay(read_source):
    """Reads a text as a profile with these columns does."""

    def replay(text, columns, **options):
        expected = tuple((name,) for name in columns.split())
        (source,) = open_sources([write("in.csv", text)], options, expected_columns=expected)
        return read_source(source)

    return replay


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a,b\n1,2\n", {"header_line": 0}, "column_1|column_2\na|b\n1|2\n"),
        ("a;b;c\nx,y\n1,2\n", {"header_line": 2}, "x|y\n1|2\n"),
        ("a,b\nx,y\nz,w\n", {"header_rows": 2}, "a x|b y\nz|w\n"),
        ("a,b\n1,2\n", {"delimiter": "none"}, "a,b\n1,2\n"),
        ("a,x\tb\n1\t2\n", {"delimiter": "\\t"}, "a,x|b\n1|2\n"),
        ('a::b\n1:2::"x::y"\n', {"delimiter": "::"}, "a|b\n1:2|x::y\n"),
        ("a¦b\n1¦2\n", {"delimiter": "¦"}, "a|b\n1|2\n"),
        ('a,b\n"1,2"\n', {"quote": "none"}, 'a|b\n"1|2"\n'),
        ("a,b,c\n1,2,\n3\n", {"pad_short_rows": True}, "a|b|c\n1|2|\n3||\n"),
        ("a,b\n1,2\n3,4\n5,6,\n", {"pad_short_rows": False}, "a|b\n1|2\n3|4\n"),
        ("k,a,n\nx,p,1\nTotal,,1\n", {"keep_footer": True}, "k|a|n\nx|p|1\nTotal||1\n"),
        (TWO_TABLES, {"table_number": 2}, "name|age\nAnn|30\nBo|40\n"),
    ],
)
def test_options_overrule_detection(read, text, options, expected):
    assert spelled(read(text, **options)) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [({"table_number": 3}, "no table 3: its first rows hold 2 tables"), ({"header_line": 5}, "no header on line 5")],
)
def test_a_table_that_is_not_there_is_refused(read, options, message):
    with pytest.raises(RowsiftError, match=message):
        read(TWO_TABLES, **options)


def test_the_first_order_is_no_title_when_the_second_is_read(read):
    table = read("net,tax\n5,1\ntax,net\n2,6\nnet,tax\n7,3\n", header_line=3)
    assert table.rows == [["2", "6"]]
    assert table.broken == {5: "second table", 6: "second table"}


def test_a_profile_chooses_the_table_with_its_columns_and_remembers_which(replay):
    table = replay(TWO_TABLES, "name age")
    assert table.lines == [8, 9]
    assert table.info.learned == (("table_number", 2),)


@pytest.mark.parametrize("options", [{}, {"header_line": 1}, {"header_line": 3}, {"table_number": 4}])
def test_a_profile_finds_its_header_wherever_it_has_moved(replay, options):
    table = replay("Staff,Leeds\nwho,team\nAnn,Sales\nBo,Stores\n", "who team", **options)
    assert table.names == ["who", "team"]
    assert table.lines == [3, 4]


@pytest.mark.parametrize("columns", ["a", "a 1 2"])
def test_a_row_with_the_expected_names_is_the_header_even_if_it_looks_like_a_record(replay, columns):
    assert replay("a,1,2,3\nx,5,6,7\ny,1,2,9\nz,4,4,4\n", columns).lines == [2, 3, 4]


def test_a_profile_for_a_table_with_no_header_keeps_its_first_record(replay):
    assert replay("Ann,Oslo\nBo,Rome\n", "column_1 column_2").lines == [1, 2]


def test_records_above_the_header_that_a_profile_expects_are_rejects(replay):
    table = replay("id,amount\n1,5.00\n2,6.00\nid,amount,note\n3,7.00,ok\n", "id amount note")
    assert table.lines == [5]
    assert table.broken == dict.fromkeys([1, 2, 3], "second table")
    assert table.raws == ["id,amount", "1,5.00", "2,6.00"]
    assert table.skipped == 0


def test_padding_is_learned_once_and_never_guessed_under_a_profile(read, replay):
    text = "id,discount,amount,tax\n" + "1,100.00,19.00\n" * 5
    assert read(text).info.learned == (("pad_short_rows", True),)
    assert set(replay(text, "id discount amount tax").broken.values()) == {"too short"}
    assert not replay(text, "id discount amount tax", pad_short_rows=True).broken


def test_spilling_is_learned_once_and_never_guessed_under_a_profile(read, replay):
    text = "id;n;text\n1;90;Rent;Flat 2\n2;0;Bus\n3;20;Kiosk;Thanks\n4;5;Tea\n5;6;Tea\n"
    assert read(text).info.learned == (("join_extra_cells", True),)
    assert replay(text, "id n text").broken == {2: "too long", 4: "too long"}
    assert read(text, join_extra_cells=False).broken == {2: "too long", 4: "too long"}

    once = text.replace(";Thanks", "")
    assert replay(once, "id n text", join_extra_cells=True).rows[0] == ["1", "90", "Rent;Flat 2"]
    assert replay(once + '6;7;"a;b"\n', "id n text", join_extra_cells=True).broken == {2: "too long"}


def test_a_new_cell_with_no_name_shifts_nothing_under_a_profile(replay):
    text = "day,net\n" + "2026-03-01,1.00,5.00\n" * 5
    assert set(replay(text, "day net").broken.values()) == {"too long"}
    assert not replay(text, "day net column_3").broken


def test_fit_is_the_share_of_the_columns_that_the_best_table_has():
    rows = [Row(number, line.split(",")) for number, line in enumerate(TWO_TABLES.splitlines(), 1)]
    assert fit(rows, [["Name"], ["years", "age"]]) == 1
    assert fit(rows, [["item"], ["weight"]]) == 0.5
    assert fit([], [["item"]]) == 0


def test_a_repaired_record_keeps_the_margins_and_dialect_of_its_file(read):
    source = read(";id;k\n;1;a\n;2;b\n").source
    assert source.parse_record(source.raw_record(("id", "k"), ("3", 'x;"y"'))) == {"id": "3", "k": 'x;"y"'}
    for raw in (";1", ';1;"a', "x;1;a", ";1;a\n;2;b"):
        with pytest.raises(RowsiftError):
            source.parse_record(raw)
