"""A dBase table as a source.

dbfread reads the header, the binary fields and the memos. The records are stepped through here, since it would round
long numbers, stop without a word where a file is cut short, and fail the whole table for one bad date.
"""

import struct
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from itertools import islice
from typing import Any

import polars as pl
from dbfread import DBF, FieldParser
from dbfread.codepages import codepages
from dbfread.memo import open_memofile
from msgspec import Struct

from rowsift.blocks import Block, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.layout.cells import distinct_names
from rowsift.series import any_of, blank_to_null, only_where
from rowsift.sources import limits
from rowsift.sources.decoding import guess_encoding, is_utf8
from rowsift.sources.faults import Fault, bad_encoding, broken_frame
from rowsift.sources.inputs import Input
from rowsift.sources.json.values import parse_record, spell
from rowsift.sources.markup.parsing import known_encoding
from rowsift.sources.options import ReadOptions

_DELETED_MARK = b"*"
_FIRST_RECORDS = 2000
_SAMPLE_CELLS = 1000
_PADDING = b"\0 "
_BOOLEANS = {**dict.fromkeys(b"T t Y y".split(), b"true"), **dict.fromkeys(b"F f N n".split(), b"false"), b"?": b""}
# Visual FoxPro has a hidden field of this type. It has a bit for each field that may be null or of varying length.
_FLAGS_TYPE = "0"
_MAY_BE_NULL = 2
_VARYING_TYPE = "V"
_MEMO_TYPES = "MGP"


class _Field(Struct, frozen=True):
    definition: Any
    span: slice
    """Its bytes in a record."""
    short_flag: int
    """The bit that says that its last byte holds its length, or 0."""
    null_flag: int


class DbaseSource:
    """A record's line is its number, from 1. Deleted records count as skipped lines."""

    def __init__(self, origin: Input, options: ReadOptions) -> None:
        self.files = origin.files
        self._origin = origin
        with origin.guarded():
            # Latin-1 keeps the bytes of names and memos, until their encoding is known.
            self._table = DBF(str(origin.path), "latin-1", ignorecase=False, ignore_missing_memofile=True)
            self._fields, self._flags_span = _lay_out(self._table.fields)
            self._check_whole()
        self._encoding = options.encoding or self._stated_encoding() or self._detected_encoding()
        labels = [field.definition.name.encode("latin-1").decode(self._encoding, "replace") for field in self._fields]
        self.names = distinct_names(dict(enumerate(label.strip() for label in labels)))
        self.info = SourceInfo(origin.name, "dbf", encoding=self._encoding, numbers="typed")

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        records_done = 0
        with self._origin.guarded(), self._open_memos() as memos:
            parser = FieldParser(self._table, memos)
            for records in self._runs():
                yield self._block(records, records_done, parser)
                records_done += len(records)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return parse_record(raw)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return spell(names, cells)

    def _check_whole(self) -> None:
        header = self._table.header
        name = self._origin.name
        limits.check_columns(len(self._fields), name)
        if not self._fields or 1 + sum(field.length for field in self._table.fields) > header.recordlen:
            raise ValueError("its fields do not fit its records")
        present = (self._origin.path.stat().st_size - header.headerlen) // header.recordlen
        if present != header.numrecords and not (present > header.numrecords and self._ends_after_last_record()):
            raise ValueError(f"it has {max(present, 0):,} records, and should have {header.numrecords:,}")
        has_memos = any(field.definition.type in _MEMO_TYPES for field in self._fields)
        if has_memos and self._table.memofilename is None:
            raise RowsiftError(
                f"{name} keeps some of its text in a .dbt or .fpt file, which is not beside it",
                "Put both files in one folder, unpacked.",
            )

    def _ends_after_last_record(self) -> bool:
        """Whether the end mark comes where the header says, so that what follows is only left over."""
        header = self._table.header
        with self._origin.path.open("rb") as file:
            file.seek(header.headerlen + header.numrecords * header.recordlen)
            return file.read(1) in (b"\x1a", b"\0")

    def _stated_encoding(self) -> str | None:
        """The one in the `.cpg` file that mapping programs put beside a table, or else in the header."""
        beside = self._origin.path.with_suffix(".cpg")
        with self._origin.guarded():
            stated = beside.read_text("latin-1")[:40].strip() if beside.is_file() else ""
        encoding = known_encoding(stated.removeprefix("ANSI ")) if stated else None
        code_page = self._table.header.language_driver
        if encoding is None and code_page and code_page in codepages:
            return known_encoding(codepages[code_page][0])
        return encoding

    def _accented_cells(self) -> Iterator[bytes]:
        spans = [field.span for field in self._fields if field.definition.type in "CV"]
        for records in self._runs():
            cells = (record[span] for record in records if not record.isascii() for span in spans)
            yield from (cell.rstrip(_PADDING) for cell in cells if not cell.isascii())

    def _detected_encoding(self) -> str:
        with self._origin.guarded():
            accented = list(islice(self._accented_cells(), _SAMPLE_CELLS))
        if 2 * sum(map(is_utf8, accented)) >= len(accented):
            return "utf-8"

        name, _ = guess_encoding(accented)
        return name or "cp1252"

    def _open_memos(self) -> AbstractContextManager[Any]:
        if self._table.memofilename is None:
            return nullcontext()
        memos: AbstractContextManager[Any] = open_memofile(self._table.memofilename, self._table.header.dbversion)
        return memos

    def _runs(self) -> Iterator[list[bytes]]:
        """The records, a block at a time. There is at least one run."""
        header = self._table.header
        size = header.recordlen
        most = max(1, min(limits.block_rows(len(self._fields)), limits.BLOCK_BYTES // size))
        count = min(header.numrecords, most, _FIRST_RECORDS)
        records_left = header.numrecords
        with self._origin.path.open("rb") as file:
            file.seek(header.headerlen)
            while True:
                data = file.read(count * size)
                self._origin.check_unchanged()
                yield [data[start : start + size] for start in range(0, len(data), size)]
                records_left -= count
                count = min(records_left, most)
                if not count:
                    return

    def _block(self, records: list[bytes], records_before: int, parser: Any) -> Block:
        lines = [line for line, record in enumerate(records, records_before + 1) if record[:1] != _DELETED_MARK]
        present = [records[line - records_before - 1] for line in lines]
        stored = [_stored_texts(field, present, self._flags_span, parser) for field in self._fields]
        decoded = [_decoded(texts, self._encoding) for texts in stored]
        bad_rows = any_of(len(present), (cells.is_null() for cells in decoded))
        faults = {row: self._fault([texts[row] for texts in stored]) for row in bad_rows.arg_true()}
        return Block(
            self.info,
            self.names,
            tuple(blank_to_null(only_where(cells, ~bad_rows)) for cells in decoded),
            pl.Series(lines, dtype=pl.Int64),
            broken_frame(list(faults), list(faults.values())),
            skipped_lines=len(records) - len(present),
            fraction_read=(records_before + len(records)) / self._table.header.numrecords if records else 1.0,
        )

    def _fault(self, stored: list[bytes]) -> Fault:
        cells = [text.decode(self._encoding, "replace") if text else None for text in stored]
        return bad_encoding(self._encoding, spell(self.names, cells))


def _decoded(texts: list[bytes], encoding: str) -> pl.Series:
    """The texts, with null for one that is not in the encoding."""
    joined = b"".join(texts)
    if joined.isascii() and joined.decode(encoding, "replace") == joined.decode():
        return pl.Series(texts, dtype=pl.Binary).cast(pl.String)
    decoded: list[str | None] = []
    for text in texts:
        try:
            decoded.append(text.decode(encoding))
        except UnicodeDecodeError:
            decoded.append(None)
    return pl.Series(decoded, dtype=pl.String)


def _lay_out(definitions: list[Any]) -> tuple[list[_Field], slice]:
    """The fields that hold data, and the place of the hidden flags."""
    fields = []
    flags_span = slice(0, 0)
    has_flags = any(definition.type == _FLAGS_TYPE for definition in definitions)
    start = len(_DELETED_MARK)
    next_flag = 1
    for definition in definitions:
        span = slice(start, start + definition.length)
        start = span.stop
        if definition.type == _FLAGS_TYPE:
            flags_span = span
            continue
        short_flag = 0
        null_flag = 0
        if definition.type == _VARYING_TYPE:
            short_flag = next_flag
            next_flag *= 2
        if has_flags and definition.reserved1 & _MAY_BE_NULL:
            null_flag = next_flag
            next_flag *= 2
        fields.append(_Field(definition, span, short_flag, null_flag))
    return fields, flags_span


def _stored_texts(field: _Field, records: list[bytes], flags_span: slice, parser: Any) -> list[bytes]:
    """The text of a field in each record, still in the table's encoding."""
    span = field.span
    values = [record[span] for record in records]
    if not field.null_flag and not field.short_flag:
        return _texts_of(field, values, parser)
    texts = []
    for record, data in zip(records, values, strict=True):
        flags = int.from_bytes(record[flags_span], "little")
        if flags & field.null_flag:
            texts.append(b"")
        elif flags & field.short_flag and data:
            texts.append(data[: data[-1]])
        else:
            texts += _texts_of(field, [data], parser)
    return texts


def _texts_of(field: _Field, values: list[bytes], parser: Any) -> list[bytes]:
    """A value that is not of its field's type is left for the rules."""
    field_type = field.definition.type
    if field_type in "CV":
        return [data.rstrip(_PADDING) for data in values]
    if field_type not in "NFDL":
        return [_binary_text(field, data, parser) for data in values]
    texts = [data.strip(_PADDING) for data in values]
    if field_type in "NF":
        # Mapping programs fill a number that has no value with stars.
        return [text.replace(b",", b".") if text.strip(b"*") else b"" for text in texts]
    if field_type == "D":
        return [_date_text(text) for text in texts]
    return [_BOOLEANS.get(text, text) for text in texts]


def _date_text(text: bytes) -> bytes:
    if not text.strip(b"0"):
        return b""
    is_date = len(text) == len("yyyymmdd") and text.isdigit()
    return b"-".join((text[:4], text[4:6], text[6:])) if is_date else text


def _binary_text(field: _Field, data: bytes, parser: Any) -> bytes:
    try:
        value = parser.parse(field.definition, data)
    except (ValueError, OverflowError, struct.error):
        value = data
    if value is None:
        return b""
    if isinstance(value, bytes):
        return f"0x{value.hex()}".encode()
    if isinstance(value, datetime):
        return value.isoformat().encode()
    return str(value).encode("latin-1")
