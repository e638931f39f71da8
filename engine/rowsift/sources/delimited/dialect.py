"""How one file spells its records, and the exact but slow way to split them."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

# Stands for the delimiter of a file with one column.
NO_DELIMITER = "\0"


def is_spaces(delimiter: str) -> bool:
    return not delimiter.strip(" ")


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    quote: str = '"'
    escape: str = ""
    padded: bool = False
    """Spaces before a cell are not part of it."""
    loose: bool = False
    """Quotes inside a quoted cell are not doubled."""

    def split(self, data: bytes, start: int = 0) -> tuple[list[str], int] | None:
        """The cells of the record at `start` and where it ends, or None if its quotes are wrong.

        `data` ends with a line feed. Bytes that are not UTF-8 come out as U+FFFD.
        """
        end = data.index(b"\n", start) + 1
        line = data[start:end].decode(errors="replace").rstrip("\r\n")
        if not (self.padded or (self.escape and self.escape in line)):
            # A quote is a character like any other, as in `5" pipe`, unless it opens a cell.
            if not self.quote or (self.delimiter + self.quote not in line and not line.startswith(self.quote)):
                return line.split(self.delimiter), end
            if self._standard and "\r" not in line:
                try:
                    return next(csv.reader((line,), self._standard)), end
                except csv.Error:
                    pass
        return self._split_by_fields(data, start)

    def _split_by_fields(self, data: bytes, start: int) -> tuple[list[str], int] | None:
        cells = []
        while field := self._field.match(data, start):
            quoted, bare, line_end = field.groups()
            cells.append(self._unescaped(bare if quoted is None else quoted, quoted is not None))
            start = field.end()
            if line_end:
                return cells, start
        return None

    def split_line(self, text: str) -> list[str] | None:
        """The cells of a text that is exactly one record."""
        data = text.rstrip("\r\n").encode(errors="replace") + b"\n"
        record = self.split(data)
        return record[0] if record and record[1] == len(data) else None

    def is_unclosed(self, data: bytes, start: int) -> bool:
        """Whether the record at `start`, which does not split, has a quote still open at the end of `data`."""
        while field := self._field.match(data, start):
            start = field.end()
        return self._open_field.fullmatch(data, start) is not None

    def loose_end(self, data: bytes, start: int, stop: int) -> tuple[int, int] | None:
        """The cell count and end of a record whose quoted cells hold quotes that were not doubled."""
        count = 0
        while field := self._field.match(data, start, stop) or self._loose_field.match(data, start, stop):
            start, count = field.end(), count + 1
            if data[start - 1] == ord("\n"):
                return count, start
        return None

    def split_loosely(self, line: bytes) -> list[str] | None:
        """The cells of a line with quotations that were written as they are: `"say "hi" now"`, `"Best" mug`."""
        cells, start = list[str](), 0
        while field := self._field.match(line, start) or self._field_with_quotation.match(line, start):
            quoted, bare, _ = field.groups()
            cells.append(self._unescaped(bare if quoted is None else quoted, quoted is not None))
            start = field.end()
        return cells if start == len(line) else None

    def spell(self, cells: Sequence[str]) -> str:
        return self.delimiter.join(map(self._spelled, cells))

    def _spelled(self, cell: str) -> str:
        if self.escape:
            cell = cell.replace(self.escape, self.escape * 2)
        if not self.quote:
            return cell.replace(self.delimiter, self.escape + self.delimiter)
        needs_quotes = any(mark in cell for mark in (self.delimiter, self.quote, "\r", "\n"))
        if needs_quotes or (self.padded and cell.startswith(" ")) or (not cell and is_spaces(self.delimiter)):
            return self.quote + cell.replace(self.quote, (self.escape or self.quote) + self.quote) + self.quote
        return cell

    def _unescaped(self, field: bytes, is_quoted: bool) -> str:
        text = field.decode(errors="replace")
        if self.escape and self.escape in text:
            escape, quote = re.escape(self.escape), re.escape(self.quote)
            doubled = f"|{quote}({quote})" if is_quoted else ""
            pattern = f"{escape}([{escape}{quote}'{re.escape(self.delimiter)}]){doubled}"
            return re.sub(pattern, lambda match: match[match.lastindex or 0], text)
        return text.replace(self.quote * 2, self.quote) if is_quoted else text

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
    def _parts(self) -> dict[str, str]:
        delimiter, quote, escape = map(re.escape, (self.delimiter, self.quote, self.escape))
        spaced = is_spaces(self.delimiter)
        if len(self.delimiter.encode()) == 1:
            plain = rf"[^{delimiter}{escape}\r\n]*+"
        else:
            plain = rf"(?:(?!{delimiter})[^{escape}\r\n])*"
        inside = f"[^{quote}{escape}]*+" if quote else ""
        return {
            "pad": " *(?! )" if self.padded else "",
            "quote": quote or "(?!)",
            "delimiter": delimiter,
            "unquoted": f"[^{quote}]*+" if quote else "",
            "inside": f"{inside}(?:(?:{quote}{quote}{f'|{escape}.' if escape else ''}){inside})*" if quote else "",
            "bare": rf"{plain}(?:(?:\r(?!\r*\n)"
            + (rf"|{escape}(?:[^\r\n]|(?=[\r\n]))" if escape else "")
            + f"){plain})*",
            "after": "" if spaced else " *",
            "end": rf"(?:({' *' if spaced else ''}\r*\n)|{delimiter})",
        }

    def _compiled(self, template: str) -> re.Pattern[bytes]:
        return re.compile(template.format_map(self._parts).encode(), re.DOTALL)

    @cached_property
    def _field(self) -> re.Pattern[bytes]:
        return self._compiled("{pad}(?:{quote}({inside}){quote}{after}|(?!{quote})({bare})){end}")

    @cached_property
    def _open_field(self) -> re.Pattern[bytes]:
        return self._compiled("{pad}{quote}{inside}")

    @cached_property
    def _field_with_quotation(self) -> re.Pattern[bytes]:
        # Only pairs that open before a word: in `"a" or "b"`, the outer quotes may be part of the cell.
        words = r"(?:(?!{quote}|{delimiter})[^\r\n])+"
        quotation = r"{quote}(?! )" + words + "{quote}"
        within = "{quote}({unquoted}(?:(?<=[ (])" + quotation + "{unquoted})+){quote}"
        return self._compiled("{pad}(?:" + within + "|(" + quotation + " " + words + ")){end}")

    @cached_property
    def _loose_field(self) -> re.Pattern[bytes]:
        # A quote at the start of a cell opens the next cell, so the one before it was never closed.
        stray = r"(?<!{delimiter})(?<!\n){quote}(?!{end})"
        return self._compiled("{pad}{quote}{unquoted}(?:" + stray + "{unquoted})*{quote}{end}")
