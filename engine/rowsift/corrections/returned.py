"""Reading a rejects file as it came back: perhaps sorted, with rows deleted or columns added, in another format."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import polars as pl
from msgspec import Struct

from rowsift.blocks import Block, Source
from rowsift.errors import RowsiftError
from rowsift.sources import open_sources
from rowsift.sources.rejects import RejectsSource, unguarded_columns
from rowsift.values.cells import read_amount
from rowsift.wording import printable

_SEND_IT_WHOLE = "Give a rejects file that rowsift wrote, with its _source and _line columns as they were."


class ReturnedRow(Struct, frozen=True, eq=False):
    place: str
    """Where it is in the returned file, such as "back.csv line 3"."""
    source: str
    line: int
    reasons: str
    raw: str | None
    cells: Mapping[str, str | None]


class ReturnedFile(Struct, frozen=True, eq=False, dict=True):
    path: str
    rows: tuple[ReturnedRow, ...]
    stores_values: bool
    """It is a workbook or the like, so a number has a point and a date is ISO, whatever the sender's locale."""
    delimiter: str | None

    @cached_property
    def lines(self) -> pl.Series:
        return pl.Series([row.line for row in self.rows], dtype=pl.Int64).unique()


def read_returned(path: str) -> ReturnedFile:
    source = _source_with_lines(path)
    rows = [row for block in source.blocks() for row in _rows_of(block)]
    info = source.info
    return ReturnedFile(info.path, tuple(rows), info.numbers == "typed", info.delimiter)


def _source_with_lines(path: str) -> Source:
    """The file's table that has a _line column. In a workbook, that may not be the first sheet."""
    [first, *_] = _opened(path, {})
    others = _opened(path, {"sheet": "*"}) if len(first.info.sheets) > 1 else []
    for source in (first, *others):
        if "_line" in next(source.blocks()).names:
            return source
    raise RowsiftError(f"{printable(path)} has no _line column, so its rows cannot be found", _SEND_IT_WHOLE)


def _opened(path: str, options: dict[str, Any]) -> list[Source]:
    """The tables in a file, each with all of its columns. A rejects file usually opens without its first four."""
    sources = open_sources([path], {"keep_footer": True, **options})
    return [source.whole if isinstance(source, RejectsSource) else source for source in sources]


def _rows_of(block: Block) -> Iterator[ReturnedRow]:
    path = block.source.path
    if len(block.broken):
        first = block.broken.row(0, named=True)
        raise RowsiftError(f"{path} line {block.lines[first['row']]} {first['reason']}", "Mend that line.")
    columns = {name: cells.to_list() for name, cells in unguarded_columns(block).items()}
    for position, own_line in enumerate(block.lines):
        cells = {name: column[position] for name, column in columns.items()}
        place = f"{path} line {own_line}"
        yield ReturnedRow(
            place,
            source=_text(cells.pop("_source", None)),
            line=_line_number(cells.pop("_line"), place),
            reasons=_text(cells.pop("_reasons", None)),
            raw=cells.pop("_raw", None),
            cells=cells,
        )


def _text(cell: str | None) -> str:
    return "" if cell is None else cell.strip()


def _line_number(cell: str | None, place: str) -> int:
    """A spreadsheet may have written it as 1,234 or 1234.0."""
    amount = read_amount(_text(cell))
    if amount is None or amount.value % 1 or not 0 < amount.value < 2**62:
        raise RowsiftError(f"{place} has no line number in _line", "Corrections change rows, and cannot add any.")
    return int(amount.value)
