"""Excel workbooks, with any failing cells marked and explained."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from rowsift.batches import Batch, Cells, OutputSchema
from rowsift.errors import RowsiftError
from rowsift.series import positional
from rowsift.sinks.base import FileSink, refuse_values
from rowsift.sinks.xlsx_cells import MAX_CHARACTERS, TEXT_FORMAT, SheetColumn, is_too_long, sheet_column

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
# Spreadsheets crawl with many more.
MAX_COMMENTS = 10_000

_REMEDY = "Write CSV, Parquet or SQLite instead."
_CELLS_AT_A_TIME = 50_000
# In place of the clock's date, so that the same rows give the same bytes.
_CREATED = datetime(2000, 1, 1)

_NARROWEST = 8
_WIDEST = 60
_MARGIN = 3
_PIXELS_A_CHARACTER = 7
_HEADER_STYLE = {"num_format": TEXT_FORMAT, "bold": True, "bg_color": "#E7E6E6"}
_FAILING_STYLE = {"num_format": TEXT_FORMAT, "font_color": "#9C0006", "bg_color": "#FFC7CE"}
_COMMENT_BOX = {"author": "rowsift", "width": 320, "height": 100}

_NOT_XML = "\x00-\x08\x0b-\x1f\ufffe\uffff"
_NEEDS_A_CODE = re.compile(f"[{_NOT_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_XML}])")


class _ExactWorksheet(Worksheet):  # type: ignore[misc]
    @staticmethod
    def _escape_control_characters(data: object) -> str:
        """Write as _xHHHH_ what XML cannot hold, and each underscore that would be read as the start of such a code.

        XlsxWriter misses an underscore that two codes share, as in _x0041_x0042_.
        """
        return _NEEDS_A_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(data))


class Sheet:
    """A worksheet, written from top to bottom."""

    def __init__(self, book: Workbook, name: str) -> None:
        self.height = 0
        self.failing_cells = 0
        self._book = book
        self._worksheet = book.add_worksheet(name, _ExactWorksheet)
        self._header_style = book.add_format(_HEADER_STYLE)
        self._failing_style = book.add_format(_FAILING_STYLE)
        self._number_styles: dict[str, Any] = {}
        self._longest: defaultdict[int, int] = defaultdict(int)
        # A style is numbered when it is first used. These are all that rejects need, so numbering them now keeps the
        # bytes from depending on how two sheets take turns.
        for style in (self._header_style, self._failing_style, self._style(TEXT_FORMAT), self._style("0")):
            style._get_xf_index()

    def start_table(self, output_schema: OutputSchema) -> None:
        """Write a header, below any earlier table."""
        if len(output_schema.fields) > MAX_COLUMNS:
            raise RowsiftError(f"A worksheet holds {MAX_COLUMNS:,} columns, not {len(output_schema.fields):,}", _REMEDY)
        self._output_schema = output_schema
        if self.height:
            self.height += 1
        header = Batch(tuple(Cells(pl.Series([field.name])) for field in output_schema.fields))
        for position, field in enumerate(output_schema.fields):
            self._measure(header, position, header.text(position))
            self._worksheet.write_string(self.height, position, field.name, self._header_style)
        self.height += 1

    def write(self, batch: Batch, on_rows_written: Callable[[int], None] | None = None) -> None:
        """Add rows to the table. `on_rows_written` is told now and then how many of them are done."""
        room = MAX_ROWS - self.height
        if batch.height > room:
            is_past = pl.int_range(batch.height, eager=True) >= room
            refuse_values(self._output_schema, batch, 0, is_past, f"a worksheet ends at row {MAX_ROWS:,}", _REMEDY)
        positions = range(len(batch.columns))
        values = [batch.values(position) for position in positions]
        texts = [batch.text(position) for position in positions]
        for position in positions:
            self._measure(batch, position, texts[position])
        reasons = _reasons_by_column(batch)
        step = max(1, _CELLS_AT_A_TIME // len(positions))
        for start in range(0, batch.height, step):
            if start and on_rows_written:
                on_rows_written(start)
            rows = slice(start, start + step)
            self._write_rows(
                [sheet_column(values[position][rows], texts[position][rows]) for position in positions],
                {position: text[rows].to_list() for position, text in reasons.items()},
            )

    def add_filters(self) -> None:
        """Freeze the header of the sheet's only table, and give it filter buttons."""
        self._worksheet.freeze_panes(1, 0)
        self._worksheet.autofilter(0, 0, self.height - 1, len(self._output_schema.fields) - 1)

    def fit_columns(self) -> None:
        for position, length in self._longest.items():
            width = min(max(length + _MARGIN, _NARROWEST), _WIDEST)
            self._worksheet.set_column_pixels(position, position, width * _PIXELS_A_CHARACTER)

    def close(self) -> None:
        """Close the file of its rows, which XlsxWriter leaves open in a workbook that is given up."""
        with suppress(OSError):
            self._worksheet.row_data_fh.close()
        with suppress(OSError):
            self._worksheet.fh.close()

    def _measure(self, batch: Batch, position: int, text: pl.Series) -> None:
        """Note how wide the column must be. Raises for text that no cell can hold."""
        why = f"a worksheet cell holds {MAX_CHARACTERS:,} characters"
        refuse_values(self._output_schema, batch, position, is_too_long(text), why, _REMEDY)
        longest = text.str.len_chars().max()
        if isinstance(longest, int):
            self._longest[position] = max(self._longest[position], longest)

    def _write_rows(self, columns: list[SheetColumn], reasons: dict[int, list[str | None]]) -> None:
        for row in range(len(columns[0].texts)):
            for position, column in enumerate(columns):
                reason = reasons[position][row] if position in reasons else None
                if reason is None:
                    self._write_cell(position, column, row)
                else:
                    self._write_failing_cell(position, column.texts[row], reason)
            self.height += 1

    def _write_cell(self, position: int, column: SheetColumn, row: int) -> None:
        number = column.numbers[row]
        text = column.texts[row]
        if isinstance(number, bool):
            self._worksheet.write_boolean(self.height, position, number)
        elif number is not None:
            self._worksheet.write_number(self.height, position, number, self._style(column.formats[row]))
        elif text is not None:
            self._worksheet.write_string(self.height, position, text, self._style(TEXT_FORMAT))
        elif position == 0:
            # Without any cell, an empty last row would not be in the file.
            self._worksheet.write_blank(self.height, position, None, self._style(TEXT_FORMAT))

    def _write_failing_cell(self, position: int, text: str | None, reason: str) -> None:
        if text is None:
            self._worksheet.write_blank(self.height, position, None, self._failing_style)
        else:
            self._worksheet.write_string(self.height, position, text, self._failing_style)
        self.failing_cells += 1
        if self.failing_cells <= MAX_COMMENTS:
            self._worksheet.write_comment(self.height, position, reason[: MAX_CHARACTERS // 2], _COMMENT_BOX)

    def _style(self, number_format: str) -> Any:
        if number_format not in self._number_styles:
            self._number_styles[number_format] = self._book.add_format({"num_format": number_format})
        return self._number_styles[number_format]


class XlsxSink(FileSink):
    """A workbook of one sheet."""

    def _open(self) -> None:
        super()._open()
        # XlsxWriter keeps the rows in files of its own until the workbook is closed.
        folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="rowsift-"))
        self._book = Workbook(self.file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        self._book.set_properties({"created": _CREATED})
        self._sheets: list[Sheet] = []
        self._add_sheets()
        self._rows.start_table(self.output_schema)

    def _add_sheets(self) -> None:
        self._rows = self._add_sheet("Rows")

    def _add_sheet(self, name: str) -> Sheet:
        sheet = Sheet(self._book, name)
        self._resources.callback(sheet.close)
        self._sheets.append(sheet)
        return sheet

    def _write(self, batch: Batch) -> None:
        self._rows.write(batch, self.report_progress)

    def _finish(self) -> None:
        self._rows.add_filters()
        for sheet in self._sheets:
            sheet.fit_columns()
            if sheet.failing_cells > MAX_COMMENTS:
                self.notes.append(
                    f"All {sheet.failing_cells:,} failing cells in {self.destination.shown} are marked, "
                    f"and the first {MAX_COMMENTS:,} also have their reason as a note."
                )
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError that it wraps.
        super()._finish()


def _reasons_by_column(batch: Batch) -> dict[int, pl.Series]:
    """For each column with failing cells, every cell's reasons on separate lines, or null."""
    grouped: defaultdict[int, list[pl.Series]] = defaultdict(list)
    for position, reasons in batch.failing():
        grouped[position].append(batch.kept(reasons))
    joined = pl.concat_str(pl.all(), separator="\n", ignore_nulls=True).replace("", None)
    return {position: positional(reasons).select(joined).to_series() for position, reasons in grouped.items()}
