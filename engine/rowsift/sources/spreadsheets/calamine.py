"""Reads the values of xlsb and ods workbooks with calamine."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import partial

from msgspec import Struct, field
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.inputs import Input, reading
from rowsift.sources.sheets.book import Book, Merge, password_error
from rowsift.sources.sheets.loaded import CellCollector, LoadedSheet
from rowsift.sources.sheets.number_formats import GENERAL, NumberFormat

_MOST_CELLS = 50_000_000
_DURATION = NumberFormat(is_duration=True)


class Formatting(Struct):
    """What is known of a sheet besides the values that calamine gives. Cells go by line and column."""

    merges: list[Merge] | None = None
    """None where calamine knows them."""
    formats: dict[tuple[int, int], NumberFormat] = field(default_factory=dict)
    texts: dict[tuple[int, int], str] = field(default_factory=dict)
    """The cells that stand for this text, whatever their value."""


def check_span(rows: int, columns: int, path: str) -> None:
    """calamine keeps room for every cell up to the last row and column in use."""
    limits.check_columns(columns, path)
    if rows * columns > _MOST_CELLS:
        raise RowsiftError(
            f"{path} has a sheet that spans more than the limit of {_MOST_CELLS:,} cells", "Save it as xlsx or CSV."
        )


def check_members(archive: Input, members: list[str]) -> None:
    """Unpacks each part once, so that damage and the limit on unpacking are met here. calamine has no such limit."""
    for member in members:
        if member.endswith((".bin", ".xml", ".rels")):
            with archive.inside(member).open() as stream:
                while stream.read(limits.PIECE_BYTES):
                    pass


def read_with_calamine(archive: Input, format_name: str, formatting_of: Callable[[str], Formatting]) -> Book:
    """`formatting_of` takes the name of a sheet, and is asked before the sheet is loaded."""
    with _calamine_errors(archive.name), archive.path.open("rb") as file:
        # Given a path, calamine would go by its extension.
        workbook = CalamineWorkbook.from_filelike(file)
    lock = threading.Lock()

    def collect(name: str) -> CellCollector:
        with lock, _calamine_errors(archive.name):
            return _collect(workbook, name, formatting_of(name), archive.name)

    sheets = [
        LoadedSheet(sheet.name, partial(collect, sheet.name), is_hidden=sheet.visible != SheetVisibleEnum.Visible)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    ]
    return Book(archive, format_name, sheets)


@contextmanager
def _calamine_errors(path: str) -> Iterator[None]:
    with reading(path):
        try:
            yield
        except PasswordError:
            raise password_error(path) from None
        except BaseException as error:
            # A panic in Rust is no `Exception`, and its class cannot be imported.
            if type(error).__name__ == "PanicException":
                raise ValueError(str(error)) from None
            raise


def _collect(workbook: CalamineWorkbook, name: str, formatting: Formatting, path: str) -> CellCollector:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=formatting.merges is None)
    collector = CellCollector(path)
    if formatting.merges is None:
        ranges = sheet.merged_cell_ranges
        collector.merges = [Merge(top + 1, left, bottom + 1) for (top, left), (bottom, _) in ranges if bottom > top]
    else:
        collector.merges = formatting.merges
    for (line, column), text in formatting.texts.items():
        collector.add(line, column, text)
    rows: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
    first_row, first_column = sheet.start or (0, 0)
    for line, row in enumerate(rows, first_row + 1):
        for column, value in enumerate(row, first_column):
            if value == "" or (line, column) in formatting.texts:
                continue
            if isinstance(value, str):
                collector.add(line, column, value)
            else:
                collector.add(line, column, *_stored(value, formatting.formats.get((line, column), GENERAL)))
    return collector


def _stored(value: object, number_format: NumberFormat) -> tuple[str, NumberFormat | None]:
    """A value as text, or as a stored number with its format."""
    if isinstance(value, bool):
        return str(value).lower(), None
    if isinstance(value, int | float):
        return repr(value), number_format
    if isinstance(value, timedelta):
        return repr(value / timedelta(days=1)), _DURATION
    if isinstance(value, datetime | time):
        return value.isoformat(timespec="milliseconds").removesuffix(".000"), None
    if isinstance(value, date):
        return value.isoformat(), None
    return value.value if isinstance(value, CellError) else str(value), None
