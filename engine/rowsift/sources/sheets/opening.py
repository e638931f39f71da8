"""Chooses the sheets of a book to read, and opens a source for each."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from rowsift.blocks import FoundTable, Source, are_reject_columns
from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.sources.choosing import has_expected_columns, may_choose_by_columns, only_fitting_table
from rowsift.sources.options import ReadOptions
from rowsift.sources.sheets.book import Book
from rowsift.sources.sheets.source import SheetSource, SheetTop
from rowsift.wording import listed, quoted

_PREVIEW_ROWS = 5


def open_sheets(book: Book, options: ReadOptions) -> list[Source]:
    """A source for each sheet that is to be read, in the book's order."""
    if not book.sheets:
        raise RowsiftError(f"{book.origin.name} is not a workbook with sheets", "Export the table as CSV or xlsx.")
    tops = [SheetTop(book, sheet, options) for sheet in book.sheets]
    chosen = _Chooser(book, tops, options).choose()
    found = tuple(_found_table(top, top in chosen) for top in tops) if len(tops) > 1 else ()
    sources = [SheetSource(top, is_one_of_several=len(chosen) > 1) for top in chosen]
    for source, top in zip(sources, chosen, strict=True):
        source.add_choice(found, learned=() if options.sheets else (("sheet", top.sheet.name),))
    unread = [quoted(top.sheet.name) for top in tops if top not in chosen]
    if unread:
        sources[0].add_note(f"Sheets not read: {listed(unread)}. Set sheet to read one.")
    return list(sources)


class _Chooser:
    def __init__(self, book: Book, tops: list[SheetTop], options: ReadOptions) -> None:
        self._book = book
        self._tops = tops
        self._options = options
        self._path = book.origin.name

    def choose(self) -> list[SheetTop]:
        if not self._options.sheets:
            fitting = self._only_fitting()
            return [self._likeliest() if fitting is None else fitting]
        try:
            names = self._options.chosen_sheets([top.sheet.name for top in self._tops], self._path)
        except RowsiftError:
            stand_in = self._stand_in()
            if stand_in is None:
                raise
            return [stand_in]
        asked = [top for top in self._tops if top.sheet.name in names]
        if len(asked) > 1:
            return self._without_extras(asked)
        if self._is_replay and self._holds_something_else(asked[0]):
            moved = self._only_fitting()
            return asked if moved is None else [moved]
        return asked

    def _stand_in(self) -> SheetTop | None:
        """What to read when the sheet that is named is not there. A profile also reads the rejects that it made."""
        first = SheetTop(self._book, self._book.sheets[0], ReadOptions())
        is_rejects = first.rows and are_reject_columns(first.rows[0].cells)
        return first if is_rejects else self._only_fitting()

    @property
    def _is_replay(self) -> bool:
        """Whether a profile expects one sheet, so that its columns may overrule the name that it remembers."""
        wanted = self._options.sheets
        is_one_sheet = len(wanted) <= 1 and not any("*" in name or "?" in name for name in wanted)
        return is_one_sheet and may_choose_by_columns("sheet", self._options)

    def _holds_something_else(self, top: SheetTop) -> bool:
        return not top.is_empty and not has_expected_columns(_column_names(top), self._options)

    def _only_fitting(self) -> SheetTop | None:
        """On a replay, the visible sheet that has the profile's columns."""
        if not self._is_replay:
            return None
        visible = {top.sheet.name: top for top in self._tops if not top.sheet.is_hidden}
        names = {name: _column_names(top) for name, top in visible.items()}
        fitting = only_fitting_table(names, self._options, self._path, "sheet")
        return None if fitting is None else visible[fitting]

    def _likeliest(self) -> SheetTop:
        """The first visible sheet with a table, or else the first with anything on it."""
        if self._book.main_sheet is not None:
            return self._tops[self._book.sheets.index(self._book.main_sheet)]
        for is_hidden in (False, True):
            tops = [top for top in self._tops if top.sheet.is_hidden == is_hidden]
            for top in tops:
                if top.has_table:
                    return top
            for top in tops:
                if not top.is_empty:
                    return top
        return self._tops[0]

    def _without_extras(self, tops: list[SheetTop]) -> list[SheetTop]:
        """Leaves out what a pattern catches by the way: empty sheets, and covers or hidden lists with other columns."""
        filled = [top for top in tops if not top.is_empty]
        tables = [top for top in filled if top.has_table and not top.sheet.is_hidden]
        if not filled:
            return tops[:1]
        if not tables:
            return filled
        known_names = {loosely(name) for top in tables for name in top.layout.names}
        return [top for top in filled if self._belongs(top, known_names)]

    def _belongs(self, top: SheetTop, known_names: set[str]) -> bool:
        """Whether a sheet was asked for by its name or number, or has one of the known columns."""
        spellings = (top.sheet.name.strip().casefold(), str(self._tops.index(top) + 1))
        is_named = any(wanted.strip().casefold() in spellings for wanted in self._options.sheets)
        return is_named or any(loosely(name) in known_names for name in _column_names(top))


def _column_names(top: SheetTop) -> Sequence[str]:
    """The names in the sheet's header. There are none if no table can be found with the options given."""
    if top.is_empty:
        return ()
    try:
        return top.layout.names
    except RowsiftError:
        return ()


def _found_table(top: SheetTop, is_read: bool) -> FoundTable:
    title = f"Sheet {quoted(top.sheet.name)}"
    if top.sheet.is_hidden:
        title += ", hidden"
    return FoundTable(title, (("sheet", top.sheet.name),), _Preview(top), is_read)


class _Preview(Sequence[tuple[str, ...]]):
    """The header and first rows of a sheet. Only the screen shows them, so they are read on first use."""

    def __init__(self, top: SheetTop) -> None:
        self._top = top

    @cached_property
    def _rows(self) -> list[tuple[str, ...]]:
        top = self._top
        try:
            if not _column_names(top):
                return []
        except RowsiftError as error:
            # A sheet that is damaged can still be listed.
            return [(error.cause,)]
        layout = top.layout
        records = [row.cells for row in top.rows if row.line >= layout.first_line and any(row.cells)]
        shown = [tuple(cells[position] for position in layout.positions) for cells in records[: _PREVIEW_ROWS - 1]]
        return [layout.names, *shown]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        return self._rows[index]
