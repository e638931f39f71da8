"""Turns the tokens of one worksheet into cells of text."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.series import among, nulls
from rowsift.sources import limits
from rowsift.sources.inputs import Input, reading
from rowsift.sources.sheets.book import CELLS, Merge, Run, Sheet, in_reading_order
from rowsift.sources.sheets.number_formats import GENERAL, NumberFormat
from rowsift.sources.sheets.numbers import spell_numbers
from rowsift.sources.xlsx.children import read_children
from rowsift.sources.xlsx.formulas import Placeholders, with_uncalculated_formulas
from rowsift.sources.xlsx.strings import SharedStrings, unescaped
from rowsift.sources.xlsx.tokens import SheetTokens, TokenKind, column_number
from rowsift.threads import ahead

_LAST_ROW = 1 << 24
# Whoever wants only the top of a sheet starts no thread.
_RUNS_WITHOUT_THREAD = 10
_SCAN_BYTES = 1 << 20
_LONGEST_MERGE_TAG = 1000
_MERGE = re.compile(
    rb"""<(?:[\w.-]+:)?mergeCell\s[^<>]*?ref\s*=\s*["']\$?(?P<column>[A-Z]{1,3})\$?(?P<line>\d{1,8})"""
    rb""":\$?[A-Z]{1,3}\$?(?P<last_line>\d{1,8})["']"""
)


class SharedParts(Struct, frozen=True, dict=True):
    """What the sheets of a workbook have in common, which is parsed once for all of them."""

    path: str
    strings: SharedStrings
    formats_by_style: dict[str, NumberFormat]
    from_1904: bool
    asks_for_calculation: bool

    @cached_property
    def formats(self) -> list[NumberFormat]:
        """Each different format once. A number in the format at position n is a token of kind `Kind.NUMBER + n`."""
        return list(dict.fromkeys([GENERAL, *self.formats_by_style.values()]))

    @cached_property
    def format_positions(self) -> dict[str, int]:
        positions = {number_format: position for position, number_format in enumerate(self.formats)}
        return {style: positions[number_format] for style, number_format in self.formats_by_style.items()}

    @cached_property
    def currency_by_kind(self) -> pl.Series:
        currencies = [number_format.currency for number_format in self.formats]
        return pl.Series([None] * TokenKind.NUMBER + currencies, dtype=pl.String)


class XlsxSheet(Sheet):
    def __init__(self, name: str, part: Input | None, shared: SharedParts, *, is_hidden: bool) -> None:
        super().__init__(name, is_hidden=is_hidden)
        self._part_if_present = part
        self._shared = shared

    def runs(self) -> Iterator[Run]:
        currency_by_kind = self._shared.currency_by_kind
        for tokens, fraction_read in self._placed_tokens():
            if tokens["formula"].count():
                tokens = with_uncalculated_formulas(tokens, self._placeholders)
            with reading(self._shared.path):
                texts = self._texts(tokens)
            currencies = currency_by_kind[tokens["kind"]] if currency_by_kind.count() else nulls(tokens.height)
            cells = pl.DataFrame([tokens["line"], tokens["column"], texts, currencies], CELLS)
            yield Run(in_reading_order(cells.filter(texts != "")), fraction_read)

    def merges(self) -> Sequence[Merge]:
        return self._merges

    def may_mix_currencies(self) -> bool:
        return self._shared.currency_by_kind.drop_nulls().n_unique() > 1

    @property
    def _part(self) -> Input:
        if self._part_if_present is None:
            raise RowsiftError(f"{self._shared.path} is damaged: a sheet is missing", "Export or download it again.")
        return self._part_if_present

    @cached_property
    def _merges(self) -> list[Merge]:
        """Merges are listed after all the rows. Searching the bytes is far quicker than parsing up to there."""
        merges = set()
        with self._part.open() as stream, reading(self._shared.path):
            overlap = b""
            for piece in iter(lambda: stream.read(_SCAN_BYTES), b""):
                data = overlap + piece
                overlap = data[-_LONGEST_MERGE_TAG:]
                for found in _MERGE.finditer(data) if b"mergeCell" in data else ():
                    column = column_number(found["column"].decode()) - 1
                    merges.add(Merge(int(found["line"]), column, int(found["last_line"])))
        return sorted(merge for merge in merges if merge.last_line > merge.line)

    @cached_property
    def _placeholders(self) -> Placeholders:
        top = []
        for tokens, _ in self._placed_tokens():
            top.append(tokens.filter(tokens["line"] <= limits.SAMPLE_ROWS))
            if tokens["line"][-1] >= limits.SAMPLE_ROWS:
                break
        return Placeholders.judged_from(pl.concat(top), self._shared.asks_for_calculation)

    def _placed_tokens(self) -> Iterator[tuple[pl.DataFrame, float]]:
        """Runs of tokens, each token with its `line` and `column`, and the share of the sheet read so far."""
        runs = read_children(self._part, SheetTokens(self._shared.format_positions))
        line_before = 0
        for tokens, fraction_read in chain(islice(runs, _RUNS_WITHOUT_THREAD), ahead(runs)):
            if tokens.is_empty():
                continue
            is_row = tokens["kind"] == TokenKind.ROW
            with reading(self._shared.path):
                lines = _row_lines(tokens["place"].filter(is_row), line_before)
            line_before = lines[-1]
            columns = _counted_on(tokens["place"].scatter(is_row.arg_true(), 0)) - 1
            placed = tokens.hstack([lines.gather(is_row.cum_sum() - 1).alias("line"), columns.alias("column")])
            yield placed, fraction_read

    def _texts(self, tokens: pl.DataFrame) -> pl.Series:
        """Each token's text. The values of each kind are read together, and then put back in their places."""
        kinds = tokens["kind"]
        pieces = [nulls(1)]
        places = pl.zeros(len(kinds), pl.UInt32, eager=True)
        has_value = tokens["value"] != ""
        for kind in kinds.filter(has_value).unique():
            rows = ((kinds == kind) & has_value).arg_true()
            start = sum(map(len, pieces))
            places.scatter(rows, pl.int_range(start, start + len(rows), dtype=pl.UInt32, eager=True))
            pieces.append(self._texts_of_kind(kind, tokens["value"].gather(rows)))
        return pl.concat(pieces, rechunk=True).gather(places)

    def _texts_of_kind(self, kind: int, values: pl.Series) -> pl.Series:
        if kind >= TokenKind.NUMBER:
            return spell_numbers(values, self._shared.formats[kind - TokenKind.NUMBER], self._shared.from_1904)
        if kind == TokenKind.SHARED_STRING:
            return self._shared.strings.at(values)
        if kind == TokenKind.BOOLEAN:
            return among(values, pl.Series(["1", "true"])).cast(pl.String)
        return unescaped(values)


def _counted_on(places: pl.Series) -> pl.Series:
    """Fills each missing place with the one after the last: `[3, null, null, 9]` gives `[3, 4, 5, 9]`."""
    if not places.has_nulls():
        return places
    steps = pl.int_range(len(places), eager=True)
    return (places - steps).forward_fill() + steps


def _row_lines(places: pl.Series, line_before: int) -> pl.Series:
    lines = _counted_on(pl.Series([line_before]).extend(places))
    is_wrong = (lines.diff() <= 0) | (lines >= _LAST_ROW)
    if is_wrong.any():
        raise ValueError(f"row {lines.filter(is_wrong)[0]} is out of order")
    return lines[1:]
