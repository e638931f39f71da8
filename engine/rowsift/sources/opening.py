"""Tells what each file is, by its content before its name, and opens it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rowsift.blocks import OnProgress, Progress, Source
from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.declaration import Format, SourceFile
from rowsift.sources.inputs import Input
from rowsift.sources.locating import data_members, locate
from rowsift.sources.options import Options
from rowsift.sources.read_options import checked_options
from rowsift.sources.registry import FORMATS, format_named
from rowsift.sources.rejects import starts_like_rejects, without_reject_columns
from rowsift.sources.schema_mismatch import note_strangers

_DEEPEST_ARCHIVE = 2


@dataclass(frozen=True)
class _Unreadable:
    """A kind of file that people try to open, and that no format reads."""

    start: bytes
    """A pattern for its first bytes."""
    what: str
    remedy: str


_SAVE_AS = "Open it in a spreadsheet and save it as xlsx or CSV."
_UNREADABLE = [
    _Unreadable(rb"\xd0\xcf\x11\xe0", "an old .xls workbook, or one with a password", _SAVE_AS),  # TRANSITION
    _Unreadable(rb"%PDF-", "a PDF document", "Export the table as CSV or xlsx."),
    _Unreadable(rb"SQLite format 3\0", "a SQLite database", "Export the table as CSV."),
    _Unreadable(rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", "an archive other than zip", "Unpack it first."),
]
if all(declaration.name != "html" for declaration in FORMATS):  # TRANSITION
    _UNREADABLE.append(
        _Unreadable(
            rb"(?i:(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|\?xml|table[ >]|head>|meta ))",
            "a web page or XML, not a table",
            "If it is a sign-in or error page, download the file again; otherwise save it as xlsx or CSV.",
        )
    )


def open_sources(
    names: Sequence[str],
    options: Mapping[str, Any],
    on_progress: OnProgress | None = None,
    expected_columns: tuple[tuple[str, ...], ...] = (),
    typed_keys: frozenset[str] = frozenset(),
) -> list[Source]:
    """A source for each table behind the names: files, folders, globs, URLs, or `-` for standard input."""
    checked = replace(checked_options(options), expected_columns=expected_columns, typed_keys=typed_keys)
    origins = [origin for name in names for origin in locate(name, on_progress)]
    sources: list[Source] = []
    for done, origin in enumerate(origins):
        if on_progress and len(origins) > 1:
            on_progress(Progress("Opening", done, len(origins)))
        sources += _open(origin, checked)
    note_strangers(sources)
    return sources


def _open(origin: Input, options: Options, depth: int = 0) -> list[Source]:
    """The sources in one file, which lies inside `depth` archives."""
    file = SourceFile(origin, options)
    if starts_like_rejects(file.head):
        # A rejects file is not spelled as its source was, so the source's options would misread it.
        file = SourceFile(origin, Options())
    declaration = _binary_format(file)
    if declaration is None and file.is_zip:
        return _open_archive(file, depth)
    if declaration is None:
        declaration = _text_format(file)
    return [without_reject_columns(source, _first_names(source, file)) for source in declaration.open(file)]


def _open_archive(file: SourceFile, depth: int) -> list[Source]:
    if "xl/workbook.bin" in file.zip_members or {"mimetype", "content.xml"} <= set(file.zip_members):  # TRANSITION
        raise RowsiftError(f"{file.name} is a spreadsheet in a format other than xlsx", _SAVE_AS)
    if depth >= _DEEPEST_ARCHIVE:
        raise RowsiftError(f"{file.name} is an archive inside archives", "Unpack it first.")
    members = data_members(file.seekable, file.zip_members)
    return [source for member in members for source in _open(member, file.options, depth + 1)]


def _binary_format(file: SourceFile) -> Format | None:
    for declaration in FORMATS:
        if not declaration.is_text and declaration.recognises(file):
            return declaration
    return None


def _text_format(file: SourceFile) -> Format:
    """The format of a file that no binary format recognises. Raises if it is not text, or is empty."""
    asked = format_named(file.options.format) if file.options.format else None
    if asked is None or not asked.is_text:
        for kind in _UNREADABLE:
            if re.match(kind.start, file.head, re.DOTALL):
                raise RowsiftError(f"{file.name} is {kind.what}", kind.remedy)
    if asked is not None and not asked.is_text:
        raise RowsiftError(f"{file.name} is not {asked.title}", "Leave format unset.")
    if not file.text_head.strip() and len(file.origin.head(limits.SAMPLE_BYTES)) < limits.SAMPLE_BYTES:
        raise RowsiftError(f"{file.name} is empty", "Check that the export finished.")
    if asked is not None:
        return asked
    return next(declaration for declaration in FORMATS if declaration.is_text and declaration.recognises(file))


def _first_names(source: Source, file: SourceFile) -> Sequence[str]:
    """A source's first column names, where they could be those of a rejects file."""
    if not source.info.is_keyed:
        return getattr(source, "names", ())
    if not starts_like_rejects(file.head):
        return ()
    return next(source.blocks()).names
