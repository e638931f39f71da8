"""A sheet's cells as text."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.series import among, nulls, only_where
from rowsift.sources.inputs import reading
from rowsift.sources.xlsx.children import read_children
from rowsift.sources.xlsx.numbers import spell_numbers
from rowsift.sources.xlsx.parts import Sheet, Workbook
from rowsift.sources.xlsx.strings import unescaped
from rowsift.sources.xlsx.tokens import BOOLEAN, FORMULA, NOTHING, NUMBER, ROW, SHARED, SheetTokens
from rowsift.threads import ahead

# The filled cells of whole rows, in order. `column` counts from 0.
CELLS = pl.Schema({"line": pl.Int64, "column": pl.Int64, "text": pl.String})
_LAST_ROW = 1 << 24
# Whoever wants only the top of a sheet starts no thread.
_TOP_RUNS = 10


def sheet_cells(
    book: Workbook, sheet: Sheet, path: str, signed: Collection[int] = ()
) -> Iterator[tuple[pl.DataFrame, float]]:
    """Frames of CELLS, each with the share read so far. In the `signed` columns, amounts have their currency."""
    for tokens, fraction in _placed_tokens(book, sheet, path):
        with reading(path):
            texts = _texts(tokens, book)
        if signed:
            currencies = only_where(_currencies(tokens, book), tokens["column"].is_in(list(signed)))
            # As text, `€ 1.125` could also be a thousand and more. A fourth decimal settles that.
            amounts = (currencies + " " + texts).str.replace(r"(\.\d{3})$", "${1}0")
            texts = amounts.zip_with(amounts.is_not_null(), texts)
        cells = pl.DataFrame([tokens["line"], tokens["column"], texts], CELLS)
        yield _in_order(cells.filter(cells["text"] != "")), fraction


def mixed_currency_columns(book: Workbook, sheet: Sheet, path: str, first_line: int) -> set[int]:
    """It takes a pass of its own, since a bare first amount would pass for one in the currency of the last."""
    if len({form.currency for form in book.forms} - {""}) < 2:
        return set()
    found = set[tuple[int, str]]()
    for tokens, _ in _placed_tokens(book, sheet, path):
        amounts = tokens.with_columns(currency=_currencies(tokens, book)).filter(pl.col("line") >= first_line)
        found.update(amounts["column", "currency"].drop_nulls().unique().iter_rows())
    return {column for column, count in Counter(column for column, _ in found).items() if count > 1}


def _currencies(tokens: pl.DataFrame, book: Workbook) -> pl.Series:
    by_way = [None] * NUMBER + [form.currency or None for form in book.forms]
    return pl.Series(by_way, dtype=pl.String)[tokens["way"]]


def _placed_tokens(book: Workbook, sheet: Sheet, path: str) -> Iterator[tuple[pl.DataFrame, float]]:
    """Runs of tokens with their `line` and `column`."""
    if (part := book.part(sheet.part)) is None:
        raise RowsiftError(f"{path} is damaged: a sheet is missing", "Export or download it again.")
    reader, line = SheetTokens({style: book.forms.index(form) for style, form in book.formats.items()}), 0
    runs = read_children(part, reader)
    for tokens, fraction in chain(islice(runs, _TOP_RUNS), ahead(runs)):
        if tokens.is_empty():
            continue
        with reading(path):
            is_row = tokens["way"] == ROW
            lines = _lines(tokens["place"].filter(is_row), line)
            columns = _counted_on(tokens["place"].scatter(is_row.arg_true(), 0)) - 1
            tokens.hstack([lines.gather(is_row.cum_sum() - 1).alias("line"), columns.alias("column")], in_place=True)
        line = lines[-1]
        yield tokens, fraction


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


def _texts(tokens: pl.DataFrame, book: Workbook) -> pl.Series:
    """Each token's text. All the values that are read in one way are read together."""
    ways, texts = tokens["way"], [nulls(1)]
    order = pl.zeros(len(ways), pl.UInt32, eager=True)
    for way in set(ways.unique()) - {ROW, NOTHING}:
        rows, start = (ways == way).arg_true(), sum(map(len, texts))
        order.scatter(rows, pl.int_range(start, start + len(rows), dtype=pl.UInt32, eager=True))
        values = tokens["value"].gather(rows)
        if way >= NUMBER:
            texts.append(spell_numbers(values, book.forms[way - NUMBER], book.from_1904))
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
