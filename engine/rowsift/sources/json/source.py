"""A JSON document, or a file of JSON lines."""

import re
from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from rowsift.blocks import Block, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.decoding import Text
from rowsift.sources.json.columns import Columns
from rowsift.sources.json.envelopes import Array, has_metadata_first, is_page, likeliest
from rowsift.sources.json.rows import header_names, listed_names, under_header
from rowsift.sources.json.values import parse_record, spell
from rowsift.sources.options import Options
from rowsift.wording import listed, quoted

if TYPE_CHECKING:
    from rowsift.sources.json.document import Document

# An array still open after this much of a document is taken for its records.
_SURVEY_BYTES = 1 << 20
# Keys take up room, so it takes more bytes of JSON than of CSV to fill a block.
_BULKIER = 1.7


class JsonLinesSource:
    def __init__(self, text: Text, notes: tuple[str, ...] = ()) -> None:
        self._text, self.files = text, text.origin.files
        self._info = SourceInfo(text.origin.name, "jsonl", numbers="typed", notes=notes)
        self._objects_only = re.search(rb"(?m)^\s*\{", text.head()) is not None

    @property
    def info(self) -> SourceInfo:
        return replace(self._info, encoding=self._text.encoding, notes=self._info.notes + self._text.notes)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        columns, line = Columns(self._info.path, self._objects_only, wanted), 1
        for data, fraction, _ in self._text.whole_lines(scale=_BULKIER):
            for block in columns.blocks(data, line, self.info, fraction):
                line += block.height + block.skipped_lines
                yield block

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return parse_record(raw, self._objects_only)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return spell(names, cells)


class JsonDocumentSource(JsonLinesSource):
    """The records are the elements of an array, or else the values at the top level."""

    def __init__(self, text: Text, options: Options) -> None:
        super().__init__(text)
        self._path = "" if options.records == "." else options.records
        self._enters_outer_array = self._path != "" and has_metadata_first(text.head())
        arrays, other_keys, is_sequence = self._survey()
        self.is_paged = is_page(arrays, other_keys)
        self.inner_records = likeliest(arrays)
        if self._path is None:
            # Several objects in a row are records themselves, unless they are pages.
            self._path = None if is_sequence and not self.is_paged else self.inner_records
        elif self._path not in arrays:
            if self._path:
                known = listed([quoted(path or ".") for path in arrays])
                remedy = f"Set records to one of: {known}." if arrays else "Leave records unset."
                raise RowsiftError(f"{self._info.path} has no array at {quoted(self._path)}", remedy)
            self._path = None
        self._objects_only = self._path is None or b"{" in arrays[self._path].openers or not arrays[self._path].size
        self._info = replace(self._info, format="json", records=self._path or None)
        self._names: dict[str, str] = {}
        self._names_path: str | None = None
        if self._path is not None and not self._objects_only and 0 not in (options.header_line, options.header_rows):
            self._names_path, self._names = listed_names(arrays, self._path)
            self._names = self._names or header_names(arrays[self._path].start)
        if self._path is not None:
            self._note_unread([path for path, array in arrays.items() if array.size], other_keys)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        if not self._names:
            return self._blocks(wanted)
        return under_header(self._blocks(None), self._names, drops_first=self._names_path is None)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return {self._names.get(name, name): cell for name, cell in super().parse_record(raw).items()}

    def _blocks(self, wanted: Collection[str] | None) -> Iterator[Block]:
        columns, document = Columns(self._info.path, self._objects_only, wanted), self._document()
        parts, numbers, size, limit = list[bytes](), [pl.Series(dtype=pl.Int64)], 0, limits.first_block_bytes()

        def gathered(fraction: float) -> Iterator[Block]:
            for block in columns.blocks(b"".join(parts), pl.concat(numbers, rechunk=True), self.info, fraction):
                yield replace(block, skipped_lines=0)
            del parts[:], numbers[1:]

        for data, lines in self._records(document):
            parts.append(data)
            numbers.append(lines)
            if (size := size + len(data)) >= limit // 2:
                yield from gathered(document.fraction)
                size, limit = 0, limits.BLOCK_BYTES
        yield from gathered(1.0)

    def _document(self, chunk_size: int | None = None) -> "Document":
        from rowsift.sources.json.document import Document

        return Document(self._text.chunks(chunk_size), self._info.path, self._enters_outer_array)

    def _records(self, document: "Document") -> Iterator[tuple[bytes, pl.Series]]:
        if self._path is None:
            yield from document.elements(in_array=False)
            return
        unread: dict[str, None] = {}
        for path in document.arrays():
            for records in document.elements():
                if path == self._path:
                    yield records
                elif records.data.strip():
                    unread[path] = None
        self._note_unread(list(unread), document.other_keys)

    def _survey(self) -> tuple[dict[str, Array], Collection[str], bool]:
        """The arrays near the start of the document, by path, the other keys, and whether more objects follow."""
        arrays, document = dict[str, Array](), self._document(limits.SAMPLE_BYTES)

        def seen_enough() -> bool:
            is_far = document.bytes_read > _SURVEY_BYTES or document.top_level_values > 1
            return is_far and (not self._path or self._path in arrays)

        # Damage is reported when the records are read, with their lines.
        with nullcontext() if self._path else suppress(RowsiftError):
            for path in document.arrays(until=seen_enough):
                array = arrays.setdefault(path, Array())
                for data, _ in document.elements():
                    array.size += len(data.strip())
                    if len(array.start) < limits.SAMPLE_BYTES:
                        array.start += data
                    array.openers.update(re.findall(rb"(?m)^[ \t\r]*([{[])", data[:4096]))
                    if seen_enough():
                        return arrays, document.other_keys, False
        starts_with_array = "" in arrays or self._enters_outer_array
        return arrays, document.other_keys, document.top_level_values > 1 and not starts_with_array

    def _note_unread(self, arrays: list[str], other_keys: Collection[str]) -> None:
        notes = []
        if unread := [quoted(path or ".") for path in arrays if path not in (self._path, self._names_path)]:
            notes.append(f"Arrays not read: {listed(unread)}. Set records to read one.")
        if other_keys:
            keys = listed([quoted(key) for key in other_keys])
            notes.append(f'Keys outside the records, not read: {keys}. Set records to "." to read the whole as one.')
        self._info = replace(self._info, notes=tuple(notes))


def lines_or_pages(text: Text, options: Options) -> JsonLinesSource:
    """For JSON lines that hold arrays of objects: either the lines are the records, or those objects are."""
    pages = JsonDocumentSource(text, options)
    if pages.is_paged:
        return pages
    path = pages.inner_records
    notes = (f"Each line is one record. Set records to {quoted(path)} to read that array instead.",) if path else ()
    return JsonLinesSource(text, notes)
