"""The tables of a web page, each as a sheet. A record's line is the number of its row in the table."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

from lxml import etree
from msgspec import Struct, field

from rowsift.errors import RowsiftError
from rowsift.layout.cells import distinct_names, is_value
from rowsift.sources import limits
from rowsift.sources.declaration import SourceFile
from rowsift.sources.decoding import is_utf8
from rowsift.sources.faults import bad_encoding
from rowsift.sources.inputs import reading
from rowsift.sources.markup.parsing import declared_encoding, known_encoding, markup_text
from rowsift.sources.sheets.book import Book, Merge
from rowsift.sources.sheets.grids import SPELLING
from rowsift.sources.sheets.loaded import CellCollector, LoadedSheet
from rowsift.values.cells import CellKind, kind_of, read_amount

_FEED_CHARACTERS = 1 << 20
_WIDEST_SPAN = 1000
# A table this short with a box to fill in is a form, and one of so few cells inside a cell is part of that cell.
_FORM_ROWS = 5
_INLINE_TABLE_CELLS = 20
_LINE_BREAK_TAGS = frozenset(["br", "p", "div", "li"])
_UNSHOWN_TAGS = frozenset(["script", "style", "select", "template"])
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
# Stands for a line break in a cell, until its white space has been collapsed. The parser lets none through.
_BREAK = "\0"
_BREAKS = re.compile(f" ?{_BREAK}[ {_BREAK}]*")
# What exports write so that Excel keeps leading zeros.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_TABLE_TAG = re.compile(r"<(/?)(table|tr|td|th|body|html)\b", re.IGNORECASE)
_ENDING_CHARACTERS = 1 << 20
_BARE_TABLE = re.compile(r"\s*<table", re.IGNORECASE)
_TITLE_OF_REFUSAL = re.compile(
    r"<title[^<>]{0,200}>[^<]{0,200}?"
    r"(?:error|not found|forbidden|unauthori|denied|unavailable|expired|maintenance|(?:sign|log)[ -]?[io]n\b)",
    re.IGNORECASE,
)
_DOWNLOAD_AGAIN = "If it is a sign-in or error page, download the file again; otherwise save it as xlsx or CSV."


def read_html(file: SourceFile) -> Book:
    text = markup_text(file)
    page = b"".join(chunk.data for chunk in text.chunks())
    reader = _PageReader(file.name)
    reader.read(page.decode(errors="replace"), bad_bytes_encoding=None if is_utf8(page) else text.encoding)
    return _book(file, "html", reader.data_tables(), text.encoding)


def read_mhtml(file: SourceFile) -> Book:
    """MHTML is a mail message that has a part for each page. Excel saves each sheet as one."""
    import email

    data = b"".join(piece for piece, _, _ in file.origin.pieces(limits.BLOCK_BYTES, limits.BLOCK_BYTES))
    with reading(file.name):
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    reader = _PageReader(file.name)
    encoding = "utf-8"
    for part in message.walk():
        page = part.get_payload(decode=True)
        if part.get_content_type() != "text/html" or not isinstance(page, bytes):
            continue
        charset = known_encoding(part.get_content_charset() or "")
        encoding = _encoding_of_part(page, file.options.encoding, charset)
        decoded = page.decode(encoding, errors="replace")
        reader.read(decoded, bad_bytes_encoding=encoding if "\ufffd" in decoded else None)
    return _book(file, "mhtml", reader.data_tables(), encoding)


def _encoding_of_part(page: bytes, asked: str | None, charset: str | None) -> str:
    stated = [asked] if is_utf8(page) else [asked, charset, declared_encoding(page)]
    return next((encoding for encoding in stated if encoding), "utf-8")


class _Table(Struct):
    rows: list[list[str]] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    caption: str = ""
    has_headings: bool = False
    has_empty_box: bool = False
    bad_bytes_encoding: str | None = None
    """The encoding, if the page has bytes that are not valid in it."""
    last_piece_rows: int = 0
    """How many rows the last `<table>` had, where several were joined."""

    @property
    def width(self) -> int:
        return max(map(len, self.rows[: limits.SAMPLE_ROWS]), default=0)

    @property
    def cell_count(self) -> int:
        return sum(len(row) - row.count("") for row in self.rows)

    @property
    def has_values(self) -> bool:
        """Whether more than one row has a number or a date."""
        return sum(any(map(is_value, row)) for row in self.rows[: limits.SAMPLE_ROWS]) > 1

    @property
    def holds_data(self) -> bool:
        """Whether it is more than a form, or a way to lay a page out."""
        if self.has_empty_box and len(self.rows) < _FORM_ROWS:
            return False
        wide_rows = sum(len(row) - row.count("") > 1 for row in self.rows[: limits.SAMPLE_ROWS])
        return wide_rows > 1 or (self.has_headings and self.cell_count > 1)

    def continues_in(self, later: "_Table") -> bool:
        """Whether a later table of the same width is more of this one, as when a report has a table on each page."""
        if later.caption not in ("", self.caption):
            return False
        repeats_header = later.rows[0] == self.rows[0]
        starts_with_record = not later.has_headings and any(map(is_value, later.rows[0]))
        follows_lone_row = self.last_piece_rows == 1 and not later.has_headings
        return repeats_header or starts_with_record or follows_lone_row

    def extend(self, later: "_Table") -> None:
        offset = len(self.rows)
        self.merges += [Merge(merge.line + offset, merge.column, merge.last_line + offset) for merge in later.merges]
        self.rows += later.rows
        self.last_piece_rows = len(later.rows)

    def collect(self, path: str) -> CellCollector:
        collector = CellCollector(path)
        collector.merges = self.merges
        for line, row in enumerate(self.rows, 1):
            for column, text in enumerate(row):
                collector.add(line, column, text)
            if self.bad_bytes_encoding and any("\ufffd" in text for text in row):
                collector.faults[line] = bad_encoding(self.bad_bytes_encoding, SPELLING.spell(row))
        return collector


class _OpenTable:
    """A table that is being parsed."""

    def __init__(self, path: str) -> None:
        self.table = _Table()
        self.pieces: list[str] | None = None
        """The text so far of the open cell or caption."""
        self._path = path
        self._attributes: Mapping[str, str] = {}
        self._is_in_row = False
        self._covered_until: dict[int, int] = {}
        """For each column under a cell that spans rows, the last line that it covers."""

    def start_row(self) -> None:
        self.end_cell()
        self.table.rows.append([])
        self._is_in_row = True

    def end_row(self) -> None:
        self.end_cell()
        self._is_in_row = False

    def start_cell(self, attributes: Mapping[str, str]) -> None:
        self.end_cell()
        if not self._is_in_row:
            self.start_row()
        self._attributes = attributes
        self.pieces = []

    def end_cell(self) -> None:
        if self.pieces is None or not self._is_in_row:
            return
        row = self.table.rows[-1]
        line = len(self.table.rows)
        while self._covered_until.get(len(row), 0) >= line:
            row.append("")
        column = len(row)
        row.append(self.take_text())
        if self._attributes:
            row[column] = _unrounded(row[column], self._attributes.get("x:num"))
            row += [""] * (min(_span(self._attributes, "colspan"), _WIDEST_SPAN) - 1)
            last_line = line + _span(self._attributes, "rowspan") - 1
            if last_line > line:
                self.table.merges.append(Merge(line, column, last_line))
                self._covered_until.update(dict.fromkeys(range(column, len(row)), last_line))
        limits.check_columns(len(row), self._path)

    def take_text(self) -> str:
        """The text of the open cell or caption, as a browser shows it."""
        text = _WHITE_SPACE.sub(" ", "".join(self.pieces or ()))
        self.pieces = None
        if _BREAK in text:
            text = _BREAKS.sub("\n", text)
        text = text.strip()
        formula = _TEXT_FORMULA.fullmatch(text) if text.startswith("=") else None
        return formula[1] if formula else text


class _PageReader:
    """Gathers tables as the HTML parser calls `start`, `data` and `end`. No tree is built, which saves much memory."""

    def __init__(self, path: str) -> None:
        self._tables: list[_Table] = []
        self._starts_with_table = False
        self._is_titled_as_refusal = False
        self._path = path
        self._open_tables: list[_OpenTable] = []
        self._latest_by_width: dict[int, _Table] = {}
        self._hidden_depth = 0
        self._bad_bytes_encoding: str | None = None

    def read(self, page: str, bad_bytes_encoding: str | None) -> None:
        if _stops_inside_row(page):
            raise RowsiftError(f"{self._path} is cut short in the middle of a table", "Export or download it again.")
        self._bad_bytes_encoding = bad_bytes_encoding
        self._starts_with_table = _BARE_TABLE.match(page) is not None
        self._is_titled_as_refusal = _TITLE_OF_REFUSAL.search(page, 0, limits.SAMPLE_BYTES) is not None
        parser: Any = etree.HTMLParser(target=self, encoding="utf-8", no_network=True, huge_tree=True)  # type: ignore
        with reading(self._path):
            parser.feed(b" ")
            for piece in _pieces(page):
                parser.feed(piece)
            parser.close()

    def data_tables(self) -> list[_Table]:
        """The tables that were read, without those that only lay the page out."""
        if self._starts_with_table and len(self._tables) == 1 and not self._tables[0].has_empty_box:
            return self._tables
        tables = [table for table in self._tables if table.holds_data]
        if self._is_titled_as_refusal:
            # A server's error page lists its details in a table. A report on errors has numbers or dates in it.
            return [table for table in tables if table.has_values]
        return tables

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "input" and attributes.get("type", "").lower() == "password":
            raise RowsiftError(f"{self._path} is a web page that asks you to sign in", _DOWNLOAD_AGAIN)
        if self._hidden_depth or tag in _UNSHOWN_TAGS:
            self._hidden_depth += 1
        elif tag == "table":
            limits.check_depth(len(self._open_tables) + 1, self._path)
            self._open_tables.append(_OpenTable(self._path))
        elif self._open_tables:
            self._start_inside(self._open_tables[-1], tag, attributes)

    def data(self, text: str) -> None:
        if self._open_tables and not self._hidden_depth:
            pieces = self._open_tables[-1].pieces
            if pieces is not None:
                pieces.append(text)

    def end(self, tag: str) -> None:
        if self._hidden_depth:
            self._hidden_depth -= 1
        elif not self._open_tables:
            return
        elif tag in ("td", "th"):
            self._open_tables[-1].end_cell()
        elif tag == "tr":
            self._open_tables[-1].end_row()
        elif tag == "caption":
            self._open_tables[-1].table.caption = self._open_tables[-1].take_text()
        elif tag == "table":
            self._end_table()

    def close(self) -> None:
        while self._open_tables:
            self._end_table()

    def _start_inside(self, current: _OpenTable, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in ("td", "th"):
            current.start_cell(attributes)
            current.table.has_headings |= tag == "th"
        elif tag == "tr":
            current.start_row()
        elif tag == "caption":
            current.end_row()
            current.pieces = []
        elif current.pieces is None:
            return
        elif _HIDDEN_STYLE.search(attributes.get("style", "")):
            # Tables that can be sorted hide a sort key in each cell.
            self._hidden_depth = 1
        elif tag in _LINE_BREAK_TAGS:
            current.pieces.append(_BREAK)
        elif tag == "input" and attributes.get("type", "text").lower() in ("text", "email", "number", "date"):
            current.pieces.append(attributes.get("value", ""))
            current.table.has_empty_box |= not attributes.get("value")

    def _end_table(self) -> None:
        finished = self._open_tables.pop()
        finished.end_row()
        table = finished.table
        table.bad_bytes_encoding = self._bad_bytes_encoding
        table.last_piece_rows = len(table.rows)
        if not table.cell_count:
            return
        if table.cell_count <= _INLINE_TABLE_CELLS:
            self.data(" ".join(text for row in table.rows for text in row))
        earlier = self._latest_by_width.get(table.width)
        if earlier is not None and table.width > 1 and earlier.continues_in(table):
            earlier.extend(table)
        else:
            self._tables.append(table)
            self._latest_by_width[table.width] = table


def _book(file: SourceFile, format_name: str, tables: list[_Table], encoding: str) -> Book:
    if not tables:
        raise RowsiftError(f"{file.name} is a web page with no table of data", _DOWNLOAD_AGAIN)
    names = distinct_names({index: table.caption or f"Table {index + 1}" for index, table in enumerate(tables)})
    sheets = [LoadedSheet(name, partial(table.collect, file.name)) for name, table in zip(names, tables, strict=True)]
    # The first table is often a letterhead, so the one to read is the largest.
    largest = max(range(len(tables)), key=lambda index: tables[index].cell_count)
    return Book(file.origin, format_name, sheets, sheets[largest], numbers="unknown", encoding=encoding)


def _pieces(page: str) -> Iterator[bytes]:
    for start in range(0, len(page), _FEED_CHARACTERS):
        yield page[start : start + _FEED_CHARACTERS].encode(errors="replace")


def _stops_inside_row(page: str) -> bool:
    """Whether the page ends with a row open. The parser would close it, and half an amount would pass for whole."""
    tags = _TABLE_TAG.findall(page[-_ENDING_CHARACTERS:])
    if not tags:
        return False
    slash, name = tags[-1]
    return name.lower() in ("td", "th") or (name.lower() == "tr" and not slash)


def _span(attributes: Mapping[str, str], name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,8})", attributes.get(name, ""))
    return max(1, int(digits[1])) if digits else 1


def _unrounded(shown: str, stored: str | None) -> str:
    """Excel saves a number as it is shown, with all its digits in `x:num`. They count if the cell just rounds them."""
    if not stored or kind_of(shown) is not CellKind.NUMBER:
        return shown
    amount = read_amount(shown)
    try:
        exact = Decimal(f"{float(stored):.15g}")
        if amount is None or amount.is_percent or exact == amount.value:
            return shown
        is_rounded = exact.quantize(amount.value, "ROUND_HALF_UP") == amount.value
    except (ValueError, InvalidOperation):
        return shown
    return format(exact, "f") if is_rounded else shown
