from datetime import date, datetime

import openpyxl
import polars as pl
import pytest

from rowsift.batches import Batch
from rowsift.errors import CancelledError, RowsiftError
from rowsift.sinks import Destination, open_sink, write_frame
from tests.sinks.support import DECIMAL, column, export, table


@pytest.mark.parametrize(
    ("value", "dtype", "stored", "number_format"),
    [
        ("=1+1", None, "=1+1", "@"),
        ("<r><t>a</t></r>", None, "<r><t>a</t></r>", "@"),
        ("https://example.com", None, "https://example.com", "@"),
        (0.1 + 0.2, None, 0.1 + 0.2, "General"),
        ("007", None, "007", "@"),
        ("img_x1080", None, "img_x1080", "@"),
        (10**15 - 1, None, 10**15 - 1, "0"),
        (10**15 + 1, None, "1000000000000001", "@"),
        ("20.00", DECIMAL, 20, "0.00"),
        (date(2026, 7, 16), None, datetime(2026, 7, 16), "yyyy-mm-dd"),
        (date(1899, 12, 31), None, "1899-12-31", "@"),
        (datetime(2026, 7, 16, 8, 0, 0, 1), None, "2026-07-16T08:00:00.000001", "@"),
        ("2026-07-16T08:00:00+02:00", pl.Datetime("us", "UTC"), "2026-07-16T08:00:00+02:00", "@"),
    ],
)
def test_a_cell_is_native_only_where_that_is_exact(tmp_path, value, dtype, stored, number_format):
    export(tmp_path / "out.xlsx", table(column("a", [value], dtype)))
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert cell.value == stored
    assert cell.number_format == number_format
    assert cell.data_type != "f"


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 16_384], ids=["letters", "emoji"])
def test_text_past_a_cells_limit_is_refused(tmp_path, text):
    with pytest.raises(RowsiftError, match=r'column "note" of in\.csv line 3.*32,767'):
        export(tmp_path / "out.xlsx", table(column("note", ["é" * 32_767, text])))


def test_rows_past_a_sheets_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("rowsift.sinks.xlsx.MAX_ROWS", 4)
    export(tmp_path / "out.xlsx", table(column("a", [1, 2, 3])))
    with pytest.raises(RowsiftError, match="line 5"):
        export(tmp_path / "out.xlsx", table(column("a", [1, 2, 3, 4])), size=2)


def test_failing_cells_are_marked_and_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("rowsift.sinks.xlsx.MAX_COMMENTS", 2)
    rows = table(column("email", ["gone", "x" * 99, "a@b.c", "?"]), column("age", ["1", "2", None, "4"]))
    failing = (
        (0, pl.Series(["unseen", "no @ <here>", None, "no @"])),
        (0, pl.Series([None, "too long", None, None])),
        (1, pl.Series([None, None, "required", None])),
    )
    with open_sink(Destination(str(tmp_path / "out.xlsx")), rows.output_schema) as sink:
        sink.write(Batch(rows.columns, keep=pl.Series([False, True, True, True]), failing=lambda: failing))
        sink.commit()
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    cells = [cell for row in sheet["A2:B4"] for cell in row]
    marked = {cell.coordinate: cell.comment.text if cell.comment else None for cell in cells if cell.fill.fill_type}
    assert marked == {"A2": "no @ <here>\ntoo long", "B3": "required", "A4": None}
    assert sheet["A1"].value == "email"
    assert sheet.freeze_panes == "A2"
    assert sheet.column_dimensions["A"].width == 60
    assert "All 3 failing cells" in sink.notes[0]


def test_a_time_just_past_a_whole_second_is_text(tmp_path):
    export(tmp_path / "out.xlsx", table(column("a", [10**9 + 100], pl.Time())))
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == "00:00:01.000000100"


def test_a_long_batch_reports_progress_and_can_be_cancelled(tmp_path, monkeypatch):
    monkeypatch.setattr("rowsift.sinks.xlsx._CELLS_AT_A_TIME", 2)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    reports = []

    def cancel_at_the_second(progress):
        reports.append(progress.doing)
        if len(reports) == 2:
            raise CancelledError

    with pytest.raises(CancelledError):
        write_frame(pl.DataFrame({"a": range(9)}), Destination(str(tmp_path / "out.xlsx")), cancel_at_the_second)
    assert reports == ["Writing 2 rows", "Writing 4 rows"]
    assert list(tmp_path.iterdir()) == []
