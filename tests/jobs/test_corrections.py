import shutil
from datetime import date
from pathlib import Path

import openpyxl
import pytest

import rowsift
from rowsift.corrections.respelling import is_respelled
from rowsift.sources import limits
from tests.support import SAMPLES, command, profile, read_csv, write, write_csv

TEXT = """id,zip,day,qty,price
1,02134,31/01/2026,5,"1,50"
2,00501,03/04/2026,lots,"7,00"
3,10115,02/02/2026,2,free
4,04109,soon,6,"2,25"
"""
RULES = """
[columns]
id = { type = "integer", unique = true }
day.type = "date"
qty.type = "integer"
price.type = "decimal"
"""


def rejects(text=TEXT, rules=RULES, name="in.csv"):
    """The rows of the rejects file, to be changed and sent back."""
    rowsift.run(write(name, text), profile(rules), rejects="sent.csv")
    return read_csv("sent.csv")


def as_csv(rows, delimiter=","):
    return write_csv("back.csv", [list(rows[0]), *(row.values() for row in rows)], delimiter)


def as_workbook(rows):
    book = openpyxl.Workbook()
    book.active.append(["Thank you for the list"])
    sheet = book.create_sheet("Rejected")
    for cells in [list(rows[0]), *(list(row.values()) for row in rows)]:
        sheet.append(cells)
    book.save("back.xlsx")
    return "back.xlsx"


def corrected(returned, rules=RULES, name="in.csv"):
    """The clean rows as text, which must be the same streamed and in memory."""
    rowsift.run(name, profile(rules), "out.csv", corrections=returned, max_rejected="100%")
    rowsift.clean(name, profile(rules), corrections=returned).export("held.csv", max_rejected="100%")
    assert Path("held.csv").read_bytes() == Path("out.csv").read_bytes()
    return [",".join(row.values()) for row in read_csv("out.csv")]


def test_the_sample_by_command():
    shutil.copytree(SAMPLES / "corrections", ".", dirs_exist_ok=True)
    arguments = ("deliveries.csv", "-p", "deliveries.toml", "--corrections", "returned.csv")
    said = command("run", *arguments, "-o", "out.csv").stderr
    assert "Applied corrections to 3 of the 4 rows in returned.csv" in said
    assert [",".join(row.values()) for row in read_csv("out.csv")] == [
        "D-1,02134,2026-03-02,4,12.50",
        "D-2,00501,2026-03-02,3,7.00",
        "D-3,10115,2026-03-03,2,3.25",
        "D-4,04109,2026-03-04,6,18.4",
        "D-5,20095,2026-03-04,1,2.00",
    ]


@pytest.mark.parametrize("block_bytes", [40, 10**6])
def test_a_workbook_from_another_locale(block_bytes, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block_bytes)
    second, third, fourth = rejects()
    second |= {"zip": 501, "day": date(2026, 3, 4), "qty": 8, "price": 7}
    third |= {"day": date(2026, 2, 2), "price": 1.234}
    fourth |= {"zip": 4109, "day": date(2026, 5, 6)}
    rows = [{"Checked by": "Ann", **row, "_line": int(row["_line"])} for row in (fourth, second, third)]
    assert corrected(as_workbook(rows)) == [
        "1,02134,2026-01-31,5,1.50",
        "2,00501,2026-04-03,8,7.00",
        "3,10115,2026-02-02,2,1.234",
        "4,04109,2026-05-06,6,2.25",
    ]


def test_new_values_are_spelled_as_the_source_spells_them():
    _, third, fourth = rejects()
    rows = [third | {"price": "12.5", "zip": "10117"}, fourth | {"day": "12/25/2026"}]
    assert corrected(as_csv(rows, ";"))[1:] == ["3,10117,2026-02-02,2,12.5", "4,04109,2026-12-25,6,2.25"]
    assert corrected(as_csv([fourth | {"day": "05/06/2026"}]))[1:] == ["4,04109,2026-06-05,6,2.25"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({1: {"price": "1.234"}}, "decimal point or a decimal comma"),
        ({0: {"day": "4/3/26"}, 2: {"day": "5/6/2026"}}, "day or the month first"),
        ({0: {"qty": "1.23E+15"}}, "lost digits"),
        ({0: {"id": "7", "qty": "8"}}, 'back.csv line 2 is not the record on in.csv line 3: it differs in "id"'),
        ({0: {"_line": "2"}}, "not the record"),
        ({0: {"_line": "99"}}, "has no row"),
        ({0: {"_line": ""}}, "no line number"),
        ({0: {"_source": "other.csv"}}, "not among the sources"),
    ],
)
def test_doubt_stops_the_run(changes, message):
    rows = [row | changes.get(position, {}) for position, row in enumerate(rejects())]
    with pytest.raises(rowsift.RowsiftError, match=message):
        corrected(as_csv(rows))
    assert not Path("out.csv").exists()


def test_a_file_with_no_lines_is_refused():
    rejects()
    with pytest.raises(rowsift.RowsiftError, match="no _line column"):
        corrected(write("back.csv", TEXT))


def test_a_source_that_was_mended_meanwhile_is_not_overruled():
    returned = as_csv(rejects())
    write("in.csv", TEXT.replace("lots", "9"))
    with pytest.raises(rowsift.RowsiftError, match="not the record"):
        corrected(returned)


def test_the_returned_file_is_never_written_over():
    returned = Path(as_csv(rejects())).rename("out.rejects.csv")
    before = returned.read_bytes()
    rowsift.run("in.csv", profile(RULES), "out.csv", corrections=returned)
    with pytest.raises(rowsift.RowsiftError, match="which this job reads"):
        rowsift.run("in.csv", profile(RULES), returned, corrections=returned)
    assert returned.read_bytes() == before


def test_a_broken_line_is_mended_by_filling_in_its_cells():
    rules = 'columns.n.type = "integer"'
    [broken] = rejects("name;n\nAnn;1\nLee; Bo;2\nCy;3\nDi;4\n", rules)
    assert corrected(as_csv([broken | {"name": "Lee; Bo", "n": "2"}]), rules)[1] == "Lee; Bo,2"


def test_rows_that_a_step_made_of_one_line_are_told_apart():
    rules = """
        steps = [{ do = "unpivot", keep = ["shop"], names_to = "month", values_to = "n" }]
        columns.n.type = "integer"
    """
    january, march = rejects("shop,Jan,Feb,Mar\nA,x,2,x\nB,4,5,6\n", rules)
    rows = [march | {"n": "3"}, january | {"n": "1"}]
    assert corrected(as_csv(rows), rules)[:3] == ["A,Jan,1", "A,Feb,2", "A,Mar,3"]


def test_records_on_one_line_of_json_are_told_apart():
    rules = 'columns.n.type = "integer"'
    _, second = rejects('[{"k":"a","n":"x"},{"k":"b","n":2},{"k":"c","n":"x"}]', rules, "in.json")
    assert corrected(as_csv([second | {"n": "3"}]), rules, "in.json") == ["b,2", "c,3"]


def test_a_workbooks_guess_at_a_rejected_date_is_no_correction():
    rules = 'columns.day.type = "date"'
    [row] = rejects("k,day\na,2026-01-31\nb,03/04/2026\n", rules)
    assert corrected(as_workbook([row | {"day": date(2026, 3, 4)}]), rules) == ["a,2026-01-31"]
    assert corrected(as_csv([row | {"day": "2026-03-04"}]), rules)[1] == "b,2026-03-04"


@pytest.mark.parametrize(
    ("original", "by_a_spreadsheet", "by_a_person"),
    [
        ("00501", "501", "00502"),
        ("$1,200.50", "1200.5", "1200.05"),
        ("12.5%", "0.125", "12.5"),
        ("1234567890123456", "1.23457E+15", "1234567890123457"),
        ("1234567890123456789", "1234567890123450000", "1234567890"),
        ("0.123456789012", "0.123456789", "0.12"),
        ("+4915112345678", "4.91511E+12", "+4915112345679"),
        ("2026-01-31", "1/31/26", "1/30/26"),
        ("2026-01-31", "46053", "46054"),
        ("2026-01-31 20:05:30", "1/31/2026 8:05 PM", "1/31/2026 8:05 AM"),
        ("8:05", "08:05:00", "8:50"),
        ("1-2", "2-Jan", "1-3"),
        ("true", "TRUE", "FALSE"),
        ("Zoë", "ZoÃ«", "Zoe"),
        ("=A1", "#REF!", "A1"),
    ],
)
def test_what_a_spreadsheet_does_is_told_from_what_a_person_does(original, by_a_spreadsheet, by_a_person):
    assert is_respelled(original, by_a_spreadsheet)
    assert not is_respelled(original, by_a_person)
