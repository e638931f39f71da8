"""Tells what each file is, by its content before its name, and opens it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from msgspec import Struct

from rowsift.blocks import OnProgress, Progress, Source, are_reject_columns
from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.declaration import SourceFile, SourceFormat
from rowsift.sources.inputs import FileCopy, Input
from rowsift.sources.locating import Located, data_members, has_data_suffix, locate
from rowsift.sources.options import ReadOptions
from rowsift.sources.read_options import checked_options
from rowsift.sources.registry import FORMATS, format_named
from rowsift.sources.rejects import RejectsSource, starts_like_rejects
from rowsift.sources.together import check_shared_columns, first_names, with_notes
from rowsift.structs import replace

_DEEPEST_ARCHIVE = 2


class _Unreadable(Struct, frozen=True):
    """A kind of file that people try to open, and that no format reads."""

    start: bytes
    """A pattern for its first bytes."""
    what: str
    remedy: str


_UNREADABLE = (
    _Unreadable(rb"%PDF-", "a PDF document", "Export the table as CSV or xlsx."),
    _Unreadable(rb"SQLite format 3\0", "a SQLite database", "Export the table as CSV."),
    _Unreadable(rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", "an archive other than zip", "Unpack it first."),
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
    return _Opener(checked, on_progress).open_all([locate(name, on_progress) for name in names])


def sources_from_file(
    file: IO[bytes] | IO[str],
    options: Mapping[str, Any],
    name: str | None = None,
    expected_columns: tuple[tuple[str, ...], ...] = (),
    typed_keys: frozenset[str] = frozenset(),
) -> list[Source]:
    """The sources in an open binary or text file, which is read from its position to its end and left open."""
    checked = replace(checked_options(options), expected_columns=expected_columns, typed_keys=typed_keys)
    copy = FileCopy(file, name)
    if copy.is_text:
        checked = replace(checked, encoding="utf-8")
    return _Opener(checked, None).open_all([Located([copy.origin])])


def check_unchanged(sources: Iterable[Source]) -> None:
    """Raises RowsiftError if a file has changed since it was opened, so that rows in memory are no longer its own."""
    for source in sources:
        if source.files:
            next(source.blocks())


class _Opener:
    """Opens the files of one job."""

    def __init__(self, options: ReadOptions, on_progress: OnProgress | None) -> None:
        self._options = options
        self._on_progress = on_progress
        self._sources: list[Source] = []
        self._notes: list[str] = []
        self._not_named_as_data: list[Source] = []

    def open_all(self, places: Sequence[Located]) -> list[Source]:
        total = sum(len(place.inputs) for place in places)
        done = 0
        for place in places:
            self._notes += place.notes
            for origin in place.inputs:
                if self._on_progress and total > 1:
                    self._on_progress(Progress("Opening", done, total))
                self._open(origin, is_listed=place.is_listing, depth=0)
                done += 1
        check_shared_columns(self._sources, self._not_named_as_data, self._options)
        return with_notes(self._sources, self._notes)

    def _open(self, origin: Input, *, is_listed: bool, depth: int) -> None:
        """Adds the sources in one file, which lies inside `depth` archives."""
        file = SourceFile(origin, self._options, self._sources[-1] if self._sources else None)
        if starts_like_rejects(file.head):
            # A rejects file is not spelled as its source was, so the source's options would misread it.
            file = SourceFile(origin, ReadOptions())
        declaration = _binary_format(file)
        if declaration is None and file.is_zip:
            self._open_archive(file, depth)
            return
        if declaration is None:
            declaration = _text_format(file)
        for opened in declaration.open(file):
            source = RejectsSource(opened) if _is_rejects(opened, declaration, file) else opened
            self._sources.append(source)
            if is_listed and not has_data_suffix(origin.name):
                self._not_named_as_data.append(source)

    def _open_archive(self, file: SourceFile, depth: int) -> None:
        if depth >= _DEEPEST_ARCHIVE:
            raise RowsiftError(f"{file.name} is an archive inside archives", "Unpack it first.")
        members = data_members(file.seekable, file.zip_members)
        self._notes += members.notes
        for member in members.inputs:
            self._open(member, is_listed=len(members.inputs) > 1, depth=depth + 1)


def _binary_format(file: SourceFile) -> SourceFormat | None:
    for declaration in FORMATS:
        if not declaration.is_text and declaration.recognises(file):
            return declaration
    return None


def _text_format(file: SourceFile) -> SourceFormat:
    """The format of a file that no binary format recognises. Raises if it is not text, or is empty."""
    asked = format_named(file.options.format) if file.options.format else None
    if asked is None or not asked.is_text:
        _refuse_if_unreadable(file)
    if asked is not None and not asked.is_text:
        raise RowsiftError(f"{file.name} is not {asked.title}", "Leave format unset.")
    if not file.text_head.strip() and len(file.origin.head(limits.SAMPLE_BYTES)) < limits.SAMPLE_BYTES:
        raise RowsiftError(f"{file.name} is empty", "Check that the export finished.")
    if asked is not None:
        return asked
    return next(declaration for declaration in FORMATS if declaration.is_text and declaration.recognises(file))


def _refuse_if_unreadable(file: SourceFile) -> None:
    for kind in _UNREADABLE:
        if re.match(kind.start, file.head, re.DOTALL):
            raise RowsiftError(f"{file.name} is {kind.what}", kind.remedy)


def _is_rejects(source: Source, declaration: SourceFormat, file: SourceFile) -> bool:
    if declaration.is_keyed and not starts_like_rejects(file.head):
        return False
    return are_reject_columns(first_names(source))
