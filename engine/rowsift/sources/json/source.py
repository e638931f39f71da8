"""The sources for a file of JSON lines, and for a JSON document."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import polars as pl
from msgspec import Struct, field

from rowsift.blocks import Block, FoundTable, SourceInfo
from rowsift.sources import limits
from rowsift.sources.decoding import Text
from rowsift.sources.faults import Fault
from rowsift.sources.json.columns import BlockMaker
from rowsift.sources.json.envelopes import has_metadata_first
from rowsift.sources.json.headers import BlockRenamer, CellNames
from rowsift.sources.json.survey import Survey
from rowsift.sources.json.values import CellsByName, parse_record, preview_of, spell
from rowsift.sources.options import ReadOptions
from rowsift.structs import replace
from rowsift.threads import ahead
from rowsift.wording import listed, quoted

if TYPE_CHECKING:
    from rowsift.sources.json.document import Document
    from rowsift.sources.json.pages import PageReader, Records

# Keys take up room, so it takes this many times as many bytes of JSON as of CSV to fill a block.
_BULKINESS = 1.7
# Whoever wants only the top of a document starts no thread.
_BATCHES_WITHOUT_THREAD = 2
_LINE_WITH_OBJECT = re.compile(rb"(?m)^\s*\{")


class _JsonSource:
    """What the two kinds of JSON source have in common."""

    def __init__(self, text: Text, info: SourceInfo, objects_only: bool) -> None:
        self.files = text.origin.files
        self._text = text
        self._info = info
        self._objects_only = objects_only

    @property
    def info(self) -> SourceInfo:
        return with_encoding(self._info, self._text)

    def parse_record(self, raw: str) -> CellsByName:
        return parse_record(raw, self._objects_only)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return spell(names, cells)


class JsonLinesSource(_JsonSource):
    """Each line is a record."""

    def __init__(self, text: Text, notes: tuple[str, ...] = (), tables: tuple[FoundTable, ...] = ()) -> None:
        info = SourceInfo(text.origin.name, "jsonl", numbers="typed", notes=notes, tables=tables)
        super().__init__(text, info, objects_only=_LINE_WITH_OBJECT.search(text.head()) is not None)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        maker = BlockMaker(self._info.path, self._objects_only, wanted)
        line = 1
        for data, fraction_read, _ in self._text.whole_lines(scale=_BULKINESS):
            for block in maker.blocks(data, line, self.info, fraction_read):
                line += block.height + block.skipped_lines
                yield block


class _Gathered(Struct):
    """Runs of records under the same header, gathered until there are enough for a block."""

    labels: list[str] | None
    parts: list[bytes] = field(default_factory=list)
    lines: list[pl.Series] = field(default_factory=lambda: [pl.Series(dtype=pl.Int64)])
    faults: dict[int, Fault] = field(default_factory=dict)
    size: int = 0
    height: int = 0
    headers_skipped: int = 0
    fraction_read: float = 1.0

    def add(self, records: "Records") -> None:
        if records.fault:
            self.faults[self.height] = records.fault
        self.parts.append(records.data)
        self.lines.append(records.lines)
        self.size += len(records.data)
        self.height += len(records.lines)
        self.headers_skipped += records.headers_skipped


class JsonDocumentSource(_JsonSource):
    """The records are the elements of an array, on one page or many, or else the objects at the top level."""

    def __init__(self, text: Text, survey: Survey) -> None:
        self._options = survey.options
        self._path = survey.records_path()
        self._header = None if self._path is None else survey.header(self._path)
        is_learned = bool(self._path) and survey.options.records is None
        info = SourceInfo(
            text.origin.name,
            "json",
            numbers="typed",
            records=self._path if self._path else None,
            learned=(("records", self._path),) if is_learned else (),
            tables=_found_tables(survey, self._path),
        )
        array = None if self._path is None else survey.arrays[self._path]
        super().__init__(text, info, objects_only=array is None or array.has_objects or not array.size)
        self._note_unread([path for path, array in survey.arrays.items() if array.size], survey.other_keys)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        from rowsift.sources.json.pages import PageReader

        pages = PageReader(lambda: _open_document(self._text, self._options), self._path, self._header)
        maker = BlockMaker(self._info.path, self._objects_only, None if self._header else wanted)
        renamer = BlockRenamer()
        batches = self._gathered(pages)
        for gathered in chain(islice(batches, _BATCHES_WITHOUT_THREAD), ahead(batches)):
            data = b"".join(gathered.parts)
            lines = pl.concat(gathered.lines, rechunk=True)
            skipped = gathered.headers_skipped
            for block in maker.blocks(data, lines, self.info, gathered.fraction_read, gathered.faults):
                # An empty array, or a comma after the last element, leaves a blank that is no line of the file.
                block = replace(block, skipped_lines=skipped)
                skipped = 0
                yield renamer.renamed(block, gathered.labels) if gathered.labels else block

    def _gathered(self, pages: "PageReader") -> Iterator[_Gathered]:
        """The records, enough for a block at a time."""
        gathered = _Gathered(self._header.labels if self._header else None)
        enough_bytes = limits.first_block_bytes() // 2
        for records in pages.records():
            if records.labels != gathered.labels or gathered.size >= enough_bytes:
                yield replace(gathered, fraction_read=pages.document.fraction_read)
                gathered = _Gathered(records.labels)
                enough_bytes = limits.BLOCK_BYTES // 2
            gathered.add(records)
        self._note_unread(pages.unread_arrays, pages.unread_keys)
        yield gathered

    def parse_record(self, raw: str) -> CellsByName:
        record = super().parse_record(raw)
        return CellNames(self._header.labels).renamed(record) if self._header else record

    def _note_unread(self, arrays: Iterable[str], keys: Collection[str]) -> None:
        if self._path is None:
            return
        read_paths = (self._path, self._header.path if self._header else None)
        unread_arrays = [quoted(path or ".") for path in arrays if path not in read_paths]
        notes = []
        if unread_arrays:
            notes.append(f"Arrays not read: {listed(unread_arrays)}. Set records to read one.")
        if keys:
            shown = listed([quoted(key) for key in keys])
            notes.append(f'Keys outside the records, not read: {shown}. Set records to "." to read the whole as one.')
        self._info = replace(self._info, notes=tuple(notes))


def with_encoding(info: SourceInfo, text: Text) -> SourceInfo:
    """Adds what is known of the encoding, which is settled only once something other than ASCII has been read."""
    return replace(info, encoding=text.encoding, notes=info.notes + text.notes, learned=info.learned + text.learned)


def open_document(text: Text, options: ReadOptions) -> JsonDocumentSource:
    return JsonDocumentSource(text, _survey(text, options))


def open_lines_or_pages(text: Text, options: ReadOptions) -> JsonDocumentSource | JsonLinesSource:
    """For JSON lines that hold arrays: either the lines are the records, or the elements of those arrays are."""
    survey = _survey(text, options)
    is_settled = options.records is not None or options.expected_columns
    reads_array = survey.records_path() is not None if is_settled else survey.is_paged
    if reads_array:
        return JsonDocumentSource(text, survey)
    path = survey.likeliest
    if not path or not survey.arrays[path].has_objects:
        return JsonLinesSource(text)
    note = f"Each line is one record. Set records to {quoted(path)} to read that array instead."
    return JsonLinesSource(text, (note,), _found_tables(survey, None))


def _open_document(text: Text, options: ReadOptions, chunk_size: int | None = None) -> "Document":
    from rowsift.sources.json.document import Document

    enters_outer_array = options.records != "." and has_metadata_first(text.head())
    return Document(text.chunks(chunk_size), text.origin.name, enters_outer_array)


def _survey(text: Text, options: ReadOptions) -> Survey:
    return Survey.of(_open_document(text, options, limits.SAMPLE_BYTES), text.origin.name, options)


def _found_tables(survey: Survey, read_path: str | None) -> tuple[FoundTable, ...]:
    """The arrays of records, if one of them could be read in place of what is."""
    paths = [path for path, array in survey.arrays.items() if array.has_records]
    if paths in ([], [read_path]):
        return ()
    return tuple(
        FoundTable(
            f"Array {quoted(path or '.')}",
            (("records", path or "."),),
            preview_of(survey.sample(path)),
            path == read_path,
        )
        for path in paths
    )
