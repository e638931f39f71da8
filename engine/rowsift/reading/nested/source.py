"""A JSON document, or a file of JSON lines."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from rowsift.blocks import Block, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.reading import limits
from rowsift.reading.decoding import Text
from rowsift.reading.nested.columns import Columns
from rowsift.reading.nested.values import parse_record, spell
from rowsift.wording import listed, quoted

if TYPE_CHECKING:
    from rowsift.reading.nested.document import Document

# An array still open after this much of a document is taken for its records.
_SURVEY_BYTES = 1 << 20
_NO_RECORDS = ("errors", "warnings", "links", "included", "columns", "fields")


class JsonLinesSource:
    def __init__(self, text: Text) -> None:
        self._text, self.files = text, text.origin.files
        self._info = SourceInfo(text.origin.name, "jsonl", numbers="typed")
        self._objects_only = re.search(rb"(?m)^\s*\{", text.head()) is not None

    @property
    def info(self) -> SourceInfo:
        return replace(self._info, encoding=self._text.encoding)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        columns, line = Columns(self._info.path, self._objects_only, wanted), 1
        for data, fraction, _ in self._text.whole_lines():
            for block in columns.blocks(data, line, self.info, fraction):
                line += block.height + block.skipped_lines
                yield block

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return parse_record(raw, self._objects_only)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return spell(names, cells)


class JsonDocumentSource(JsonLinesSource):
    """The records are the elements of an array, or else the values at the top level."""

    def __init__(self, text: Text, records: str | None) -> None:
        super().__init__(text)
        self._path = "" if records == "." else records
        objects, sizes, other_keys = self._survey()
        if self._path is None:
            likely = [path for path in objects if path.rpartition(".")[2] not in _NO_RECORDS] or list(objects)
            # An empty list under a usual name is a reply with no records, not a record.
            usual = [path for path in sizes if path in ("", "data", "items", "records", "results", "rows", "values")]
            self._path = max(likely, key=lambda path: objects[path], default=None) or next(iter(usual), None)
        elif self._path not in sizes:
            if self._path:
                known = listed([quoted(path or ".") for path in sizes])
                remedy = f"Set records to one of: {known}." if sizes else "Leave records unset."
                raise RowsiftError(f"{self._info.path} has no array at {quoted(self._path)}", remedy)
            self._path = None
        self._objects_only = self._path is None or self._path in objects
        self._info = replace(self._info, format="json", records=self._path or None)
        if self._path is not None:
            self._note_unread([path for path in sizes if sizes[path]], other_keys)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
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
        from rowsift.reading.nested.document import Document

        return Document(self._text.chunks(chunk_size), self._info.path)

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

    def _survey(self) -> tuple[Counter[str], Counter[str], dict[str, None]]:
        """By path: the bytes in the first arrays of objects, and in all the first arrays. Then the other keys."""
        objects, sizes, document = Counter[str](), Counter[str](), self._document(limits.SAMPLE_BYTES)

        def seen_enough() -> bool:
            return document.bytes_read > _SURVEY_BYTES and (self._path in sizes if self._path else bool(sizes))

        with suppress(RowsiftError) if self._path is None else nullcontext():
            for path in document.arrays():
                sizes[path] += 0
                for data, _ in document.elements():
                    sizes[path] += len(data.strip())
                    if re.search(rb"(?m)^[ \t\r]*\{", data[:1000]):
                        objects[path] += data.count(b"\n")
                    if seen_enough():
                        return objects, sizes, document.other_keys
                if self._path is None and path and document.top_level_values > 1:
                    break
                if document.bytes_read > _SURVEY_BYTES and self._path is None:
                    break
        if self._path is None and document.top_level_values > 1 and "" not in sizes:
            return Counter(), Counter(), {}
        return objects, sizes, document.other_keys

    def _note_unread(self, arrays: list[str], other_keys: Collection[str]) -> None:
        notes = []
        if unread := [quoted(path or ".") for path in arrays if path != self._path]:
            notes.append(f"Arrays not read: {listed(unread)}. Set records to read one.")
        if other_keys:
            keys = listed([quoted(key) for key in other_keys])
            notes.append(f'Keys outside the records, not read: {keys}. Set records to "." to read the whole as one.')
        self._info = replace(self._info, notes=tuple(notes))
