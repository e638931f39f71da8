"""A sheet's cells as text."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.reading.inputs import reading
from rowsift.reading.workbook.children import read_children
from rowsift.reading.workbook.numbers import NumberFormat, spell_numbers
from rowsift.reading.workbook.parts import Sheet, Workbook
from rowsift.reading.workbook.strings import unescaped
from rowsift.reading.workbook.tokens import BOOLEAN, FORMULA, NOTHING, NUMBER, ROW, SHARED, SheetTokens
from rowsift.series import among, nulls
from rowsift.threads import ahead

# The filled cells of whole rows, in order. `column` counts from 0.
CELLS = pl.Schema({"line": pl.Int64, "column": pl.Int64, "text": pl.String})
_LAST_ROW = 1 << 24
# Whoever wants only the top of a sheet starts no thread.
_TOP_RUNS = 10


def sheet_cells(book: Workbook, sheet: Sheet, path: str) -> Iterator[tuple[pl.DataFrame, float]]:
    """Frames of CELLS, each with the share read so far."""
    if (part := book.part(sheet.part)) is None:
        raise RowsiftError(f"{path} is damaged: a sheet is missing", "Export or download it again.")
    forms = list(dict.fromkeys([NumberFormat(), *book.formats.values()]))
    reader, line = SheetTokens({style: forms.index(form) for style, form in book.formats.items()}), 0
    runs = read_children(part, reader)
    for tokens, fraction in chain(islice(runs, _TOP_RUNS), ahead(runs)):
        if tokens.is_empty():
            continue
        with reading(path):
            is_row = tokens["way"] == ROW
            lines = _lines(tokens["place"].filter(is_row), line)
            columns = _counted_on(tokens["place"].scatter(is_row.arg_true(), 0)) - 1
            cells = pl.DataFrame([lines.gather(is_row.cum_sum() - 1), columns, _texts(tokens, book, forms)], CELLS)
        line = lines[-1]
        yield _in_order(cells.filter(cells["text"] != "")), fraction


def as_rows(cells: pl.DataFrame) -> Iterator[tuple[int, list[str]]]:
    """Each row's number, and its cells up to the last filled one."""
    for line, its_cells in groupby(cells.iter_rows(), itemgetter(0)):
        row: list[str] = []
        for _, column, text in its_cells:
            row += [""] * (column - len(row)) + [text]
        yield line, row


def _counted_on(places: pl.Series) -> pl.Series:
    """Each missing place is the one after the last."""
    if not places.has_nulls():
        return places
    steps = pl.int_range(len(places), eager=True)
    return (places - steps).forward_fill() + steps


def _lines(places: pl.Series, previous: int) -> pl.Series:
    lines = _counted_on(pl.Series([previous]).extend(places))
    if (is_wrong := (lines.diff() <= 0) | (lines >= _LAST_ROW)).any():
        raise ValueError(f"row {lines.filter(is_wrong)[0]} is out of order")
    return lines[1:]


def _texts(tokens: pl.DataFrame, book: Workbook, forms: Sequence[NumberFormat]) -> pl.Series:
    """Each token's text. All the values that are read in one way are read together."""
    ways, texts = tokens["way"], [nulls(1)]
    order = pl.zeros(len(ways), pl.UInt32, eager=True)
    for way in set(ways.unique()) - {ROW, NOTHING}:
        rows, start = (ways == way).arg_true(), sum(map(len, texts))
        order.scatter(rows, pl.int_range(start, start + len(rows), dtype=pl.UInt32, eager=True))
        values = tokens["value"].gather(rows)
        if way >= NUMBER:
            texts.append(spell_numbers(values, forms[way - NUMBER], book.from_1904))
        elif way == SHARED:
            texts.append(book.strings.at(values))
        elif way == BOOLEAN:
            texts.append(among(values, pl.Series(["1", "true"])).cast(pl.String))
        else:
            texts.append(unescaped("=" + values if way == FORMULA else values))
    return pl.concat(texts, rechunk=True).gather(order)


def _in_order(cells: pl.DataFrame) -> pl.DataFrame:
    """A row may name its cells in any order. Of two in one place, the later counts."""
    if not ((cells["column"].diff() <= 0) & (cells["line"].diff() == 0)).any():
        return cells
    return cells.unique(["line", "column"], keep="last").sort("line", "column")
