"""A rejects file loads again under the same profile."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
import xlsxwriter

import rowsift
from tests.support import profile, read_csv, read_jsonl, write

INTEGER = 'columns.n.type = "integer"\n'


def reloaded(sources, old="", new="", rules=""):
    """The clean rows of the rejects file, after a correction."""
    rowsift.run(sources, profile(rules), rejects="bad.csv")
    write("bad.csv", Path("bad.csv").read_text("utf-8").replace(old, new))
    return rowsift.clean("bad.csv", profile(rules)).clean.rows()


def test_corrected_rejects_load_again():
    source = write("in.csv", "n,k\n1,a\n2,b\n3,c\nx,=d\n")
    rowsift.run(source, profile(INTEGER), "out.jsonl")
    write("out.rejects.csv", Path("out.rejects.csv").read_text().replace(",x,", ",4,"))
    rowsift.run("out.rejects.csv", profile(INTEGER), "out.jsonl")
    assert read_jsonl("out.jsonl") == [{"n": 4, "k": "=d"}]
    assert read_csv("out.rejects.2.csv") == []


def test_a_total_does_not_come_back_as_a_record():
    rowsift.run(write("in.csv", "k,note,n\na,x,1\nb,y,2\nc,z,3\nTOTAL,,6\n"), output="out.jsonl", as_text=True)
    again = rowsift.clean("out.rejects.csv", as_text=True)
    assert (again.clean.height, again.rejected["_raw"].to_list()) == (0, ["TOTAL,,6"])


def test_a_page_with_no_records_does_not_come_back_as_a_record():
    pages = '{"data": [{"id": 1}, {"id": 2}], "next": 2}\n' * 3 + '{"error": {"id": 9}, "next": 3}\n'
    assert reloaded(write("in.jsonl", pages)) == []
    assert len(read_csv("bad.csv")) == 1


def test_a_repaired_line_goes_by_the_header_of_its_own_source():
    sources = [write("a.csv", "id,first,last\n1,Al,Ito\n"), write("b.csv", "id,last,first\n2,Ng,Bo\n4,Kim,Dee,x\n")]
    assert reloaded(sources, ",x", "") == [("4", "Dee", "Kim")]


@pytest.mark.parametrize(
    ("text", "wrong", "right", "row"),
    [
        ("id,tags,amt\n1,a,5\n2,x|y|z,6,oops\n", ",oops", "", ("2", "x|y|z", "6")),
        ("a;b;c\n1;2;3\n4;5;6\n3,5,7\n", "3,5,7", "3,5;7,5;1,5", ("3,5", "7,5", "1,5")),
        ("a\tb\n1\t2\n3\t4\n5,6\n", "5,6", "5,6\t7", ("5,6", "7")),
        (",a,b,c\n,1,2,3\n,4,5,6\n,7,8\n", ",7,8", ",7,8,9", ("7", "8", "9")),
        ("'a','b'\n'1','x,y'\n'2','z'\n'3','w',oops\n", ",oops", "", ("3", "w")),
    ],
)
def test_a_line_is_read_in_the_dialect_of_its_source(text, wrong, right, row):
    assert reloaded(write("in.csv", text)) == []
    rowsift.run("bad.csv", profile(""), rejects="worse.csv")
    assert reloaded("worse.csv", wrong, right) == [row]


def test_a_long_line_does_not_fit_the_columns_of_another_source():
    assert reloaded([write("a.csv", "id,name\n1,Al\n3,Ito, Jo\n"), write("b.csv", "id,name,city\n4,Bo,Oslo\n")]) == []


def test_a_repaired_json_record_joins_the_columns_of_other_sources():
    sources = [write("a.csv", "N,v\n1,a\nx,b\n"), write("b.jsonl", '{"n":2,"v":"c"}\n{"n":3,"v":oops}\n')]
    assert reloaded(sources, "oops", "5", INTEGER) == [(3, "5")]


@pytest.mark.parametrize(
    ("option", "text", "encoding"),
    [
        ('encoding = "cp1252"', 'n,k\n1,a\nx,Zoë"\n', "cp1252"),
        ('encoding = "utf-16"', 'n,k\n1,a\nx,Zoë"\n', "utf-16"),
        ('delimiter = ";"', 'n;k\n1;a\nx;Zoë"\n', "utf-8"),
        ('quote = "none"', 'n,k\n1,a\nx,Zoë"\n', "utf-8"),
        ('format = "json"', '[{"n":1,"k":"a"},{"n":"x","k":"Zoë\\""}]', "utf-8"),
    ],
)
def test_read_options_are_for_the_source_and_not_its_rejects(option, text, encoding):
    assert reloaded(write("in.txt", text, encoding), ",x,", ",2,", f"{INTEGER}read.{option}") == [(2, 'Zoë"')]


@pytest.mark.parametrize("extension", ["csv", "tsv", "json", "jsonl", "xlsx", "parquet"])
def test_uncorrected_rejects_stay_rejected_in_every_format(extension):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet("Orders")
        for at, row in enumerate([("k", "note", "n"), ("a", "p", 1), ("b", "q", "x"), ("c", "r", 3), ("Total", "", 4)]):
            sheet.write_row(at, 0, row)
    rules = profile(INTEGER + 'read.sheet = "Orders"')
    rowsift.run("in.xlsx", rules, rejects=f"bad.{extension}")
    again = rowsift.clean(f"bad.{extension}", rules)
    assert (again.clean.shape, again.rejected["_raw"].to_list()) == ((0, 3), [None, "Total,,4"])


@pytest.mark.parametrize(
    ("kind", "plain", "doubtful", "value"),
    [
        ("date", "25/03/2026", "03/04/2026", date(2026, 4, 3)),
        ("date", "3/25/26", "3/4/26", date(2026, 3, 4)),
        ("decimal", "12,50", "1.234", 1234),
        ("decimal", "12.50", "1,234", 1234),
        ("money", "12,50 €", "1,234 €", Decimal("1.234")),
    ],
)
def test_a_value_keeps_the_reading_that_the_clean_rows_gave_it(kind, plain, doubtful, value):
    source = write("in.csv", f"n;v\n1;{plain}\nx;{doubtful}\n")
    assert reloaded(source, ",x,", ",2,", f'{INTEGER}columns.v.type = "{kind}"') == [(2, value)]


def test_rejects_from_sources_with_other_day_orders_are_not_read_by_either():
    sources = [write(f"{at}.csv", f"n,v\n1,{day}\nx,03/04/2026\n") for at, day in enumerate(["25/3/26", "3/25/26"])]
    assert reloaded(sources, ",x,", ",2,", f'{INTEGER}columns.v.type = "date"') == []


def test_a_repaired_line_is_not_read_by_the_habits_of_another_source():
    european = write("eu.csv", "n;d;kg\n1;25/03/2026;2,5\nx;03/04/2026;1,234\n")
    american = write("us.csv", 'n,d,kg\n5,03/25/2026,2.5\n7,05/06/2026,1.5,oops\n8,5/26/2026,"1,500",oops\n')
    rules = f'{INTEGER}columns.d.type = "date"\ncolumns.kg.type = "decimal"'
    assert reloaded([european, american], ",oops", "", rules) == []


@pytest.mark.parametrize("extension", ["csv", "jsonl", "xlsx"])
def test_a_stored_fraction_does_not_come_back_as_thousands(extension):
    rules = profile('columns.kg = { type = "decimal", decimal_mark = "," }')
    rowsift.run(write("in.jsonl", '{"kg":1.125}\n{"kg":2}\n'), rules, rejects=f"bad.{extension}")
    assert rowsift.clean(f"bad.{extension}", rules).rejected["kg"].to_list() == ["1.125"]


def test_a_source_keeps_its_own_apostrophes_and_column_names():
    source = write("in.csv", "n,_source,k\nx,web,'+41 79\n1,app,b\n")
    assert reloaded(source, ",x,", ",2,", f"{INTEGER}columns._source = {{}}") == [(2, "web", "'+41 79")]


def test_a_source_keeps_its_own_apostrophe_before_a_formula():
    assert reloaded(write("in.csv", "n,k\n1,a\nx,'=1+1\nx,=2\n"), ",x,", ",2,", INTEGER) == [(2, "'=1+1"), (2, "=2")]


def test_each_column_keeps_its_own_day_order():
    source = write("in.csv", "n,a,b\n1,25/03/2026,03/25/2026\nx,03/04/2026,03/04/2026\n")
    rules = f'{INTEGER}columns.a.type = "date"\ncolumns.b.type = "date"'
    assert reloaded(source, ",x,", ",2,", rules) == [(2, date(2026, 4, 3), date(2026, 3, 4))]


def test_a_line_keeps_its_escapes_and_alignment():
    assert reloaded(write("a.csv", "n,k\n1,a\\,b\n2,c\\\\d,oops\n"), ",oops", "", "read.escape = '\\'") == [
        ("2", "c\\d")
    ]
    aligned = write("b.txt", "n    k\n1    aa\n2    bb\n3    cc   oops\n")
    assert reloaded(aligned, "   oops", "", 'read.delimiter = "aligned"') == [("3", "cc")]


@pytest.mark.parametrize(("usual", "odd"), [("12%", "5"), ("12", "5%")])
def test_a_number_that_differs_in_its_percent_sign_stays_rejected(usual, odd):
    source = write("in.csv", "k,rate\n" + f"a,{usual}\n" * 40 + f"b,{odd}\n")
    assert reloaded(source, rules='columns.rate.type = "decimal"\n') == []
    assert len(read_csv("bad.csv")) == 1
