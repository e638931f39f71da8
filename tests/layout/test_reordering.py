"""Names that come again in another order, or not at all in a second source."""

import pytest

from tests.formats.writers import workbook

# name: the text, and the lines of the other table.
TABLES = {
    "amounts": ("Date,Debit,Credit\n2026-01-01,5,\n2026-01-02,,6\nDate,Credit,Debit\n2026-01-03,7,\n", [4, 5]),
    "text": ("first,last,city\nAnn,Lee,Rome\nBob,Ray,Oslo\nlast,first,city\nYoung,Cy,Bern\n", [4, 5]),
    "another case": ("first,last\nAnn,Lee\nBob,Ray\n\ufeffLAST,FIRST\nYoung,Cy\n", [4, 5]),
    "one name changed": ("id,net,tax,who\n1,5,1,a\n2,6,2,b\nid,tax,net,by\n3,1,7,c\n", [4, 5]),
    "until the first order returns": ("x,y\n1,2\n3,4\ny,x\n6,5\nx,y\n7,8\n", [4, 5]),
    "under the same units": ("low,high\n(m),(m)\n1,2\n3,4\nhigh,low\n(m),(m)\n6,5\n", [5, 7]),
    "numbers in another order": (",1,2,3\n1,50,2,0\n2,3,47,1\n,2,1,3\n3,8,9,7\n", []),
    "letters in another order": ("A,B,C\nB,C,A\nC,A,B\n", []),
    "two names in a record": ("word,opposite,kind,note\nup,down,a,b\nopposite,word,c,d\nin,out,e,f\n", []),
}


@pytest.mark.parametrize("name", TABLES)
def test_rows_under_a_reordered_header_are_another_table(read, read_source, block_bytes, name):
    text, lines = TABLES[name]
    table = read(text)
    assert table.broken == dict.fromkeys(lines, "second table")
    block_bytes(7)
    assert read_source(table.source) == table


def test_far_below_the_sample(read, block_bytes):
    block_bytes(5000)
    table = read("id,name,v\n" + "1,a,2\n" * 3000 + "id,v,name\n1,2,a\n")
    assert table.broken == dict.fromkeys([3002, 3003], "second table")


def test_in_a_sheet(read):
    def fill(book):
        sheet = book.add_worksheet()
        for row, cells in enumerate([["k", "net", "tax"], ["a", 5, 1], ["b", 6, 2], ["k", "tax", "net"], ["c", 1, 7]]):
            sheet.write_row(row, 1, cells)

    assert read(workbook(fill)).broken == dict.fromkeys([4, 5], "second table")


def test_the_first_order_is_no_title_when_the_second_is_read(read):
    table = read("net,tax\n5,1\ntax,net\n2,6\nnet,tax\n7,3\n", header_line=3)
    assert (table.rows, table.broken) == ([["2", "6"]], dict.fromkeys([5, 6], "second table"))
