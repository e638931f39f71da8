"""How one file spells its records, and the exact but slow way to split them."""

import csv
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct

# Stands for the delimiter of a file with one column.
NO_DELIMITER = "\0"
# Exports write `="00123"` so that a spreadsheet keeps the zeros.
FORMULA_TEXT = r'^="([^"]*)"$'


def is_spaces(delimiter: str) -> bool:
    return not delimiter.strip(" ")


class Record(NamedTuple):
    cells: list[str]
    end: int
    """Where the next record starts."""


class Dialect(Struct, frozen=True, dict=True):
    delimiter: str = ","
    quote: str = '"'
    escape: str = ""
    padded: bool = False
    """White space before a cell is not part of it."""
    loose: bool = False
    """Quotes inside a quoted cell are not doubled."""
    formulas: bool = False
    """A cell may be written as a formula that gives its text: `="00123"`."""

    @property
    def is_standard(self) -> bool:
        """Whether Polars reads its regular lines as they are."""
        return not (self.padded or self.escape or self.formulas)

    @property
    def padding(self) -> str:
        """The characters that may pad a cell."""
        return " " if "\t" in self.delimiter else " \t"

    def split(self, data: bytes, start: int = 0) -> Record | None:
        """The record at `start`, or None if its quotes are wrong.

        `data` ends with a line feed. Bytes that are not UTF-8 come out as U+FFFD.
        """
        end = data.index(b"\n", start) + 1
        cells = self._split_quickly(data[start:end].decode(errors="replace").rstrip("\r\n"))
        return self.split_by_fields(data, start) if cells is None else Record(cells, end)

    def split_by_fields(self, data: bytes, start: int) -> Record | None:
        """The same as `split`, with no short cut for simple lines."""
        cells = []
        while field := self._patterns.field.match(data, start):
            cells.append(self._cell(field))
            start = field.end()
            if field["line_end"]:
                return Record(cells, start)
        return None

    def split_line(self, text: str) -> list[str] | None:
        """The cells of a text that is exactly one record."""
        data = text.rstrip("\r\n").encode(errors="replace") + b"\n"
        record = self.split(data)
        return record.cells if record and record.end == len(data) else None

    def split_loosely(self, line: bytes) -> list[str] | None:
        """The cells of a line whose quotes were written as they are: `"say "hi" now"`, `"5" pipe"`, `"Best" mug`."""
        patterns = self._patterns
        cells = []
        start = 0
        while start < len(line):
            field = patterns.field.match(line, start)
            if field is None:
                field = patterns.field_with_quotation.match(line, start)
            if field is None:
                return None
            cells.append(self._cell(field))
            start = field.end()
        return cells

    def is_unclosed(self, data: bytes, start: int) -> bool:
        """Whether the record at `start`, which does not split, has a quote still open at the end of `data`."""
        while field := self._patterns.field.match(data, start):
            start = field.end()
        return self._patterns.open_field.fullmatch(data, start) is not None

    def damaged_record_end(self, data: bytes, start: int, stop: int, width: int) -> int | None:
        """Where a record ends whose quoted cells hold stray quotes, if it has `width` cells and ends before `stop`."""
        patterns = self._patterns
        for count in range(1, width + 1):
            field = patterns.field.match(data, start, stop)
            if field is None:
                field = patterns.field_with_stray_quotes.match(data, start, stop)
            if field is None:
                return None
            start = field.end()
            if field["line_end"]:
                return start if count == width else None
        return None

    def without_ditto_marks(self, line: str) -> str:
        """The line with each cell emptied that is just one quote, which people type for "the same as above"."""
        return self.delimiter.join("" if cell.strip() == self.quote else cell for cell in line.split(self.delimiter))

    def splits_a_quotation(self, record: bytes) -> bool:
        """Whether a quote opens in the middle of a cell and closes in a later one, as when a delimiter is missing."""
        if self.quote != '"' or self.loose or record.count(b'"') < 2:
            return False
        return self._patterns.split_quotation.search(record) is not None

    def spell(self, cells: Sequence[str]) -> str:
        """The text of a record with these cells."""
        is_plain = not is_spaces(self.delimiter) and self._special.search("".join(cells)) is None
        return self.delimiter.join(cells if is_plain and not self.padded else map(self._spelled, cells))

    def _split_quickly(self, line: str) -> list[str] | None:
        """The cells of a line that needs nothing special, or else None."""
        if self.padded or self.formulas or (self.escape and self.escape in line):
            return None
        # A quote is a character like any other, as in `5" pipe`, unless it opens a cell.
        opens_a_cell = line.startswith(self.quote) or self.delimiter + self.quote in line
        if not self.quote or not opens_a_cell:
            return line.split(self.delimiter)
        if self._standard is None or "\r" in line:
            return None
        try:
            return next(csv.reader((line,), self._standard))
        except csv.Error:
            return None

    def _cell(self, field: re.Match[bytes]) -> str:
        """The text of a matched field, without its quotes and escapes."""
        is_quoted = field["quoted"] is not None
        text = field["quoted" if is_quoted else "bare"].decode(errors="replace")
        if not is_quoted and self.delimiter == "  ":
            text = text.rstrip(" ")
        if self.escape and self.escape in text:
            text = self._unescaped(text, is_quoted)
        elif is_quoted:
            text = text.replace(self.quote * 2, self.quote)
        if self.formulas and text.endswith('"'):
            return re.sub(FORMULA_TEXT, r"\1", text)
        return text

    def _unescaped(self, text: str, is_quoted: bool) -> str:
        """An escape before any other character stays, as in `C:\\dir`."""
        escape = re.escape(self.escape)
        quote = re.escape(self.quote)
        pattern = f"{escape}([{escape}{quote}'{re.escape(self.delimiter)}])"
        if is_quoted:
            pattern += f"|{quote}{quote}"
        return re.sub(pattern, lambda match: match[0][-1], text)

    def _spelled(self, cell: str) -> str:
        if self.escape:
            cell = cell.replace(self.escape, self.escape * 2)
        if not self.quote:
            return cell.replace(self.delimiter, self.escape + self.delimiter)
        has_special = any(special in cell for special in (self.delimiter, self.quote, "\r", "\n"))
        would_lose_spaces = self.padded and cell.startswith((" ", "\t"))
        would_vanish = not cell and is_spaces(self.delimiter)
        if not (has_special or would_lose_spaces or would_vanish):
            return cell
        before_quote = self.escape if self.escape else self.quote
        return self.quote + cell.replace(self.quote, before_quote + self.quote) + self.quote

    @cached_property
    def _special(self) -> re.Pattern[str]:
        """The characters for which a cell may need quotes or escapes."""
        return re.compile(f"[{re.escape(self.delimiter + self.quote + self.escape)}\r\n]")

    @cached_property
    def _standard(self) -> Any:
        """For the standard library's reader, which is several times quicker on the lines that it accepts."""
        if len(self.delimiter.encode()) > 1 or self.delimiter in (self.quote, NO_DELIMITER):
            return None
        try:
            return csv.reader((), delimiter=self.delimiter, quotechar=self.quote, strict=True).dialect
        except ValueError:
            return None

    @cached_property
    def _patterns(self) -> "_FieldPatterns":
        return _FieldPatterns(self)


class _FieldPatterns:
    """Regular expressions for one field of a dialect, with the delimiter or line end after it.

    The text is in the group `quoted` or `bare`, and the group `line_end` is set for the last field of a record.
    """

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._delimiter = re.escape(dialect.delimiter)
        self._escape = re.escape(dialect.escape)
        self._quote = re.escape(dialect.quote) if dialect.quote else "(?!)"
        self._not_quotes = f"[^{self._quote}]*+" if dialect.quote else ""
        self._padding = f"[{dialect.padding}]*+" if dialect.padded else ""
        self._line_end = r" *\r*\n" if is_spaces(dialect.delimiter) and dialect.padded else r"\r*\n"
        self._end = f"(?:(?P<line_end>{self._line_end})|{self._delimiter})"
        # A formula opens a cell only if its text is closed on the same line.
        self._opening = r'(?:=(?="(?:[^"\n]|"")*+"))?"' if dialect.formulas else self._quote

    @cached_property
    def field(self) -> re.Pattern[bytes]:
        quoted = f"{self._opening}(?P<quoted>{self._inside_quotes()}){self._quote}{self._space_after_quote()}"
        bare = f"(?!{self._quote})(?P<bare>{self._bare_text()})"
        return self._compiled(f"(?:{quoted}|{bare}){self._end}")

    @cached_property
    def open_field(self) -> re.Pattern[bytes]:
        """A quoted field that has not been closed."""
        return self._compiled(self._opening + self._inside_quotes())

    @cached_property
    def field_with_quotation(self) -> re.Pattern[bytes]:
        """A field with undoubled quotes that has only one reading. In `"a" or "b"`, the outer ones may be text."""
        quote = self._quote
        words = rf"(?:(?!{quote}|{self._delimiter})[^\r\n])+"
        quotation = f"{quote}(?! ){words}{quote}"
        within_cell = f"(?<=[ (]){quotation}"
        # As in 5" and, where cells are in single quotes, O'Neil and girls'.
        mark = rf"(?<=[0-9]){quote}" if self._dialect.quote == '"' else rf"(?<=\w){quote}"
        inner = f"(?:{within_cell}|{mark}(?!{self._delimiter}))"
        quoted = f"{quote}(?P<quoted>{self._not_quotes}(?:{inner}{self._not_quotes})+){quote}"
        return self._compiled(f"(?:{quoted}|(?P<bare>{quotation} {words})){self._end}")

    @cached_property
    def field_with_stray_quotes(self) -> re.Pattern[bytes]:
        quote = self._quote
        # A quote at the start of a cell opens the next cell, so the one before it was never closed.
        stray = rf"(?<!{self._delimiter})(?<!\n){quote}(?!{self._line_end}|{self._delimiter})"
        return self._compiled(f"{quote}{self._not_quotes}(?:{stray}{self._not_quotes})*{quote}{self._end}")

    @cached_property
    def split_quotation(self) -> re.Pattern[bytes]:
        """As in `Shoes"Soft, warm"`. A quote after a digit is an inch mark."""
        text = r'(?:[^"\n]|"")'
        up_to_delimiter = f"(?:(?!{self._delimiter}){text})*+{self._delimiter}"
        return re.compile(rf'"(?<=[\w.\x27!?)%]")\w{up_to_delimiter}{text}*+(?<![0-9])"{self._end}'.encode())

    def _compiled(self, pattern: str) -> re.Pattern[bytes]:
        return re.compile((self._padding + pattern).encode(), re.DOTALL)

    def _inside_quotes(self) -> str:
        if not self._dialect.quote:
            return ""
        plain = f"[^{self._quote}{self._escape}]*+"
        special = self._quote * 2
        if self._escape:
            special += f"|{self._escape}."
        return f"{plain}(?:(?:{special}){plain})*"

    def _bare_text(self) -> str:
        if len(self._dialect.delimiter.encode()) == 1:
            plain = rf"[^{self._delimiter}{self._escape}\r\n]*+"
        else:
            plain = rf"(?:(?!{self._delimiter})[^{self._escape}\r\n])*"
        # A carriage return is text unless the line ends after it.
        special = r"\r(?!\r*\n)"
        if self._escape:
            special += rf"|{self._escape}(?:[^\r\n]|(?=[\r\n]))"
        return f"{plain}(?:(?:{special}){plain})*"

    def _space_after_quote(self) -> str:
        return rf"(?:(?!{self._delimiter})(?:[ \t]|\xc2\xa0))*"
