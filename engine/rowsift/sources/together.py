"""Sources that are opened together: whether they belong together, and notes about them all."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from rowsift.blocks import Block, Source, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.layout.cells import value_columns
from rowsift.names import loosely
from rowsift.sources.options import ReadOptions
from rowsift.sources.rejects import RejectsSource
from rowsift.structs import replace
from rowsift.wording import listed, quoted

_ROWS_LOOKED_AT = 50


def first_names(source: Source) -> tuple[str, ...]:
    """The names of a source's columns, without any that come late. Most sources know them without being read."""
    names: tuple[str, ...] | None = getattr(source, "names", None)
    return next(source.blocks()).names if names is None else names


def check_shared_columns(sources: Sequence[Source], unnamed: Collection[Source], options: ReadOptions) -> None:
    """Raises if a source shares no column with the first, and that may hide a wrong reading.

    `unnamed` are those that were found in a folder or zip file, with no extension that says they are data.
    """
    if len(sources) < 2:
        return
    names = [first_names(source) for source in sources]
    unlike = [number for number in range(1, len(names)) if _share_nothing(names[0], names[number])]
    if not unlike:
        return
    widths = Counter(map(len, names))
    for number in (*unlike, 0):
        if _is_expected(names[number], options):
            continue
        source = sources[number]
        other = sources[0 if number else unlike[0]]
        if source in unnamed:
            raise RowsiftError(_mismatch(source, other), "Move it elsewhere, or name the files to read.")
        if widths[len(names[number])] > 1 and _header_may_be_a_record(source, options):
            raise RowsiftError(
                f"{_mismatch(source, other)}, which may be the cells of a record",
                "Give the file a header, or set header_line: 0 if no file has one, or 1 if all do.",
            )


def with_notes(sources: list[Source], notes: Sequence[str]) -> list[Source]:
    """The same sources, the first of which also carries these notes."""
    for number, source in enumerate(sources):
        if notes and not isinstance(source, RejectsSource):
            return [*sources[:number], _NotedSource(source, tuple(notes)), *sources[number + 1 :]]
    return sources


def _share_nothing(names: Sequence[str], others: Sequence[str]) -> bool:
    """Whether both have names, and none in common."""
    if not names or not others or names == others:
        return False
    return set(map(loosely, names)).isdisjoint(map(loosely, others))


def _is_expected(names: Sequence[str], options: ReadOptions) -> bool:
    """Whether the profile knows one of these names, which shows that they are a header."""
    expected = {loosely(header) for headers in options.expected_columns for header in headers}
    return not expected.isdisjoint(map(loosely, names))


def _mismatch(source: Source, other: Source) -> str:
    ours = listed([quoted(name) for name in first_names(source)])
    theirs = listed([quoted(name) for name in first_names(other)])
    return f"{source.info.path} shares no column with {other.info.path}: instead of {theirs} it has {ours}"


def _header_may_be_a_record(source: Source, options: ReadOptions) -> bool:
    """Whether a row was taken for the header though no column of numbers or dates shows it to be one."""
    if options.header_line is not None or not source.info.header_line:
        return False
    columns = [cells.head(_ROWS_LOOKED_AT).fill_null("") for cells in next(source.blocks()).cells]
    return not value_columns(list(zip(*columns, strict=True)))


class _NotedSource:
    """Another source, with more notes."""

    def __init__(self, source: Source, notes: tuple[str, ...]) -> None:
        self._source = source
        self._notes = notes
        self.files = source.files

    @property
    def info(self) -> SourceInfo:
        info = self._source.info
        return replace(info, notes=info.notes + self._notes)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        return self._source.blocks(wanted)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        return self._source.parse_record(raw)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return self._source.raw_record(names, cells)
