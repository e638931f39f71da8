import pytest

from tests.steps.support import lines, refusal

SPLIT = '{ do = "split_rows", column = "tags", on = "|" }'


@pytest.mark.parametrize(
    ("cell", "items"), [("a|b", ["a", "b"]), (" a | b||", ["a", "b"]), ("a|a", ["a", "a"]), ("|", [""]), ("", [""])]
)
def test_each_item_gets_a_row_and_no_record_is_lost(cell, items):
    assert lines(f"id,tags\n1,x\n2,{cell}\n3,y\n", SPLIT)[2:-1] == [f"2,{item}" for item in items]


def test_an_empty_separator_is_refused():
    assert "not empty" in refusal("id,tags\n1,a\n", '{ do = "split_rows", column = "tags", on = "" }')
