"""Tells what each source is, by its content before its name, and opens it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rowsift.blocks import OnProgress, Progress, Source
from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.decoding import Text
from rowsift.sources.frames import parquet_source
from rowsift.sources.inputs import Input, data_suffix
from rowsift.sources.json.envelopes import has_metadata_first, may_be_page
from rowsift.sources.json.wrapping import UnwrappedText, lines_above_json
from rowsift.sources.locating import data_members, locate, zip_names
from rowsift.sources.options import Options
from rowsift.sources.rejects import starts_like_rejects, without_reject_columns
from rowsift.sources.schema_mismatch import note_strangers

_SAVE_AS = "Open it in a spreadsheet and save it as xlsx or CSV."
_UNREADABLE = {
    rb"\xd0\xcf\x11\xe0": ("an old .xls workbook, or one with a password", _SAVE_AS),
    rb"%PDF-": ("a PDF document", "Export the table as CSV or xlsx."),
    rb"SQLite format 3\0": ("a SQLite database", "Export the table as CSV."),
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": ("an archive other than zip", "Unpack it first."),
    rb"(?i:(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|\?xml|table[ >]|head>|meta ))": (
        "a web page or XML, not a table",
        "If it is a sign-in or error page, download the file again; otherwise save it as xlsx or CSV.",
    ),
}
_DEEPEST_ARCHIVE = 2
_SAMPLE_LINES = 50
_ARRAY_OF_OBJECTS = re.compile(rb"\[\s*(?:\{.*\}\s*)?\]")
_JSON_START = re.compile(rb'\{\s*(?:"(?:[^"\\]|\\.)*"\s*:|\}|$)|\[\s*(?:[][{"]|$)')


def open_sources(
    names: Sequence[str],
    options: Mapping[str, Any],
    on_progress: OnProgress | None = None,
    expected_columns: tuple[tuple[str, ...], ...] = (),
) -> list[Source]:
    """A source for each table behind the names: files, folders, globs, URLs, or `-` for standard input."""
    checked = replace(Options.checked(options), expected_columns=expected_columns)
    origins = [origin for name in names for origin in locate(name, on_progress)]
    sources: list[Source] = []
    for done, origin in enumerate(origins):
        if on_progress and len(origins) > 1:
            on_progress(Progress("Opening", done, len(origins)))
        sources += _opened(origin, checked, 0)
    note_strangers(sources)
    return sources


def _opened(origin: Input, options: Options, depth: int) -> Iterator[Source]:
    head = origin.head(512)
    if starts_like_rejects(head):
        options = Options()
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield from _opened_zip(origin.as_plain_file(), options, depth)
    elif re.match(rb"PAR1[\x00-\x1f]", head) or options.format == "parquet":
        table = parquet_source(origin)
        yield without_reject_columns(table, table.names)
    else:
        for pattern, (what, remedy) in _UNREADABLE.items():
            if options.format in (None, "xlsx") and re.match(pattern, head, re.DOTALL):
                raise RowsiftError(f"{origin.name} is {what}", remedy)
        if options.format == "xlsx":
            raise RowsiftError(f"{origin.name} is not an xlsx workbook", "Leave format unset.")
        yield _opened_text(Text(origin, options.encoding), options)


def _opened_zip(archive: Input, options: Options, depth: int) -> Iterator[Source]:
    names = zip_names(archive)
    if "xl/workbook.bin" in names or {"mimetype", "content.xml"} <= set(names):
        raise RowsiftError(f"{archive.name} is a spreadsheet in a format other than xlsx", _SAVE_AS)
    if "[Content_Types].xml" in names or "xl/workbook.xml" in names:
        from rowsift.sources.xlsx.source import SheetSource

        sheet = SheetSource(archive, names, options)
        yield without_reject_columns(sheet, sheet.names)
    elif depth >= _DEEPEST_ARCHIVE:
        raise RowsiftError(f"{archive.name} is an archive inside archives", "Unpack it first.")
    else:
        for member in data_members(archive, names):
            yield from _opened(member, options, depth + 1)


def _opened_text(text: Text, options: Options) -> Source:
    head = text.head()
    if options.format != "csv" and (wrapping := lines_above_json(head)):
        text = UnwrappedText(text.origin, options.encoding, wrapping)
        head = text.head()
    head = head.lstrip()
    if not head and len(text.origin.head(limits.SAMPLE_BYTES)) < limits.SAMPLE_BYTES:
        raise RowsiftError(f"{text.origin.name} is empty", "Check that the export finished.")
    kind = options.format or _text_format(head, data_suffix(text.origin.name), options)
    if kind == "csv":
        from rowsift.sources.delimited.source import DelimitedSource

        table = DelimitedSource(text, options)
        return without_reject_columns(table, table.names)
    from rowsift.sources.json.source import JsonDocumentSource, JsonLinesSource, lines_or_pages

    source: JsonLinesSource
    if kind == "json" or options.records not in (None, "."):
        source = JsonDocumentSource(text, options)
    elif options.format is None and options.records is None and _starts_like_page(head):
        source = lines_or_pages(text, options)
    else:
        source = JsonLinesSource(text)
    keys = re.findall(rb'"(_[a-z]+)"\s*:', head) if re.match(rb'[\s[]*\{\s*"_source"', head) else []
    return without_reject_columns(source, [key.decode() for key in keys])


def _text_format(head: bytes, suffix: str, options: Options) -> str:
    lines = [line for line in map(bytes.strip, head.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES]) if line] or [b""]
    whole = sum(map(_is_json, lines))
    named_lines = suffix in (".jsonl", ".ndjson")
    if not _JSON_START.match(head) and not (head.startswith((b"{", b"[")) and (named_lines or suffix == ".json")):
        # JSON lines can start with a broken one.
        return "jsonl" if 2 * whole > len(lines) or (whole and named_lines) else "csv"
    if options.records not in (None, ".") or has_metadata_first(head) or all(map(_ARRAY_OF_OBJECTS.fullmatch, lines)):
        return "json"
    if len(lines) == 1:
        return "jsonl" if named_lines and not head.startswith(b"[{") else "json"
    # A document can have an object on each line too, but then with commas between them.
    has_commas = head.startswith(b"[") or any(line.endswith(b"},") for line in lines) or lines[-1].startswith(b"]")
    is_lines = _is_json(lines[0]) or (whole > 0 and not has_commas and (named_lines or 2 * whole >= len(lines)))
    return "jsonl" if is_lines else "json"


def _starts_like_page(head: bytes) -> bool:
    first, is_whole, _ = head.partition(b"\n")
    return may_be_page(first) and (not is_whole or _is_json(first))


def _is_json(line: bytes) -> bool:
    try:
        return line.startswith((b"{", b"[")) and json.loads(line.decode(errors="replace"), parse_int=str) is not None
    except (ValueError, RecursionError):
        return False
