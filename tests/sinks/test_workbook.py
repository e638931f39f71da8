"""One workbook to send on."""

from contextlib import closing
from datetime import date
from pathlib import Path

import openpyxl
import pytest

import rowsift
from rowsift.errors import UsageError
from rowsift.pipeline.export import Export
from rowsift.sinks import Destination
from rowsift.sinks.workbook import WorkbookSink
from tests.sinks.support import column, table
from tests.support import open_session, write

ORDERS = "id,item,amount\n1,pen,0.10\n2,ink,0.20\n3,pad,lots\n"
RULES = 'columns.id = { type = "integer", unique = true }\ncolumns.amount.type = "decimal"\n'


def export_workbook(text=ORDERS, **options):
    open_session(write("in.csv", text), rules=RULES).export(Export(workbook="send.xlsx", **options))
    return openpyxl.load_workbook("send.xlsx")


def filled_cells(sheet):
    return [[value for value in row if value is not None] for row in sheet.values]


def test_it_has_a_summary_the_clean_rows_and_the_rejects():
    book = export_workbook()
    assert book.sheetnames == ["Summary", "Clean", "Rejected"]
    assert filled_cells(book["Clean"]) == [["id", "item", "amount"], [1, "pen", 0.1], [2, "ink", 0.2]]
    [failing] = [cell for cell in book["Rejected"][2] if cell.comment]
    assert failing.value == "lots"
    assert "not a number" in failing.comment.text
    summary = filled_cells(book["Summary"])
    assert summary[:5] == [["Rows", "Count"], ["Read", 3], ["Clean", 2], ["Rejected", 1], ["Dropped", 0]]
    assert ["not a number", 1, "amount", "Rejected", 4] in [row[:5] for row in summary]
    assert summary[-2:] == [["Column", "Total of the clean rows"], ["amount", 0.3]]
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "send.xlsx"]


def test_it_can_go_with_another_output_and_have_no_problems():
    book = export_workbook("id,item,amount\n1,pen,1.50\n", output="out.csv")
    assert book["Rejected"].max_row == 1
    assert rowsift.clean("out.csv").clean.height == 1


def test_it_is_not_replaced_by_a_run_that_is_held():
    export_workbook()
    assert export_workbook("id,item,amount\n1,pen,x\n")["Clean"].max_row == 3


def test_its_bytes_do_not_depend_on_which_sheet_is_written_first():
    clean = table(column("day", [date(2026, 1, 1)] * 2))
    rejects = table(column("line", [2, 3]), column("text", ["a", "b"]))
    for order in (1, -1):
        with closing(WorkbookSink(Destination(f"{order}.xlsx"), clean.output_schema)) as sink:
            sink.open()
            sink.start_rejects(rejects.output_schema)
            for write_to_sheet, rows in [(sink.write, clean), (sink.write_rejects, rejects)][::order]:
                write_to_sheet(next(rows.batches()))
            sink.commit()
    assert Path("1.xlsx").read_bytes() == Path("-1.xlsx").read_bytes()


def test_it_is_an_excel_file():
    with pytest.raises(UsageError, match=r"\.xlsx"):
        Export(workbook="send.csv")
