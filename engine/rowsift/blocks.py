"""What every reader produces: records as columns of text."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar

import polars as pl
from msgspec import Struct

from rowsift.packing import PackedColumns, Stored, unpacked
from rowsift.series import end_to_end, filled, mask_of, nulls

if TYPE_CHECKING:
    from rowsift.layout.layout import Layout
    from rowsift.sources.declaration import SourceFormat

KeyT = TypeVar("KeyT")

# The columns that a rejects file has before the cells.
REJECT_COLUMNS = ("_source", "_line", "_reasons", "_raw")

# Text that a spreadsheet would run. It skips leading white space, and "-5" is harmless without a call or a pipe.
FORMULA = r"(?s)\s*(?:=|[+\-@].*(?:[\p{L}_][\w.]*\s*\(|\|))"

# Text that loses one apostrophe when a rejects file is read again. To keep it whole, it is written with one more.
GUARDED_FORMULA = f"'+{FORMULA}"

# `row` is a position in the block, `kind` a short stable name such as "too short", `reason` a sentence.
BROKEN_SCHEMA = pl.Schema({"row": pl.UInt32, "kind": pl.String, "reason": pl.String, "raw": pl.String})

_NONE_BROKEN = BROKEN_SCHEMA.to_frame()

_DELIMITER_NAMES = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "pipe",
    " ": "spaces",
    "  ": "aligned with spaces",
    "": "one column",
}


def are_reject_columns(names: Sequence[str]) -> bool:
    """Whether a table with these column names is a rejects file."""
    return tuple(names[: len(REJECT_COLUMNS)]) == REJECT_COLUMNS


class Progress(Struct, frozen=True):
    doing: str
    done: int
    total: int | None


# It may raise CancelledError.
OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class FoundTable:
    """A table or sheet that a file holds, which the user may choose to read."""

    title: str
    """Such as `Sheet "Stock"` or `Table 2, from line 40`."""
    options: tuple[tuple[str, object], ...]
    """The read options that choose it."""
    preview: Sequence[tuple[str, ...]] = field(default=(), compare=False)
    """Its first few rows, starting with the header. They may be read only when they are first used."""
    is_read: bool = False


class SkippedLine(Struct, frozen=True):
    """A line that is neither blank nor a record, such as a title."""

    line: int
    reason: str
    raw: str


@dataclass(frozen=True)
class SourceInfo:
    """A source and how it is read."""

    path: str
    """As the user named it, without any password."""
    format: str
    """The name of its format, such as "csv". Ask `declaration` what that format is like."""
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    cuts: tuple[int, ...] = ()
    """In fixed-width text, how many characters come before each column but the first."""
    header_line: int = 0
    cell_names: tuple[str, ...] = ()
    """The column of each cell in a record's raw text, where they go by position. A cell in an empty margin has ""."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    records: str | None = None
    numbers: Literal["point", "typed", "unknown"] = "unknown"
    """What the format says of the decimal mark: a point unless the values disagree (comma-separated text),
    always a point in the cells that the file stores as numbers (JSON, xlsx, Parquet), or nothing."""
    currencies: tuple[tuple[str, str], ...] = ()
    """Columns of plain numbers whose number format states one currency, each with its sign or code."""
    notes: tuple[str, ...] = ()
    """What the user should know, such as sheets that were not read."""
    learned: tuple[tuple[str, object], ...] = ()
    """Read options that were detected and that a saved profile must remember, such as which of several sheets."""
    tables: tuple[FoundTable, ...] = ()
    """The tables, sheets or arrays that the file holds, if there is a choice."""
    layout: "Layout | None" = field(default=None, compare=False, repr=False)
    """Where the table was found among the rows, and why. None for formats such as JSON."""

    @property
    def declaration(self) -> "SourceFormat":
        # Every format's reader imports this module, so the list of formats cannot be imported at the top.
        from rowsift.sources.registry import format_named

        return format_named(self.format)

    @property
    def is_keyed(self) -> bool:
        """Whether each record names its own columns, so that one may come late."""
        return self.declaration.is_keyed

    @property
    def description(self) -> str:
        """How it is read, such as "UTF-8 · comma · header on line 2"."""
        declaration = self.declaration
        details = []
        if "delimiter" not in declaration.options:
            details.append(self.format.upper())
        if self.encoding:
            details.append(self.encoding.upper())
        if "delimiter" in declaration.options:
            details.append(_DELIMITER_NAMES.get(self.delimiter or "", f"separated by {self.delimiter}"))
        if self.sheet:
            details.append(f"sheet {self.sheet}")
        if self.records:
            details.append(f"records in {self.records}")
        if declaration.header_unit and self.header_line:
            details.append(f"header on {declaration.header_unit} {self.header_line}")
        elif declaration.header_unit:
            details.append("no header")
        return " · ".join(details)


@dataclass(frozen=True, eq=False)
class Block:
    """A run of records from one source, in order."""

    source: SourceInfo
    names: tuple[str, ...]
    """Distinct column names. A later block may add names at the end, as when a JSON key comes late."""
    cells: Sequence[pl.Series]
    """One String series per name, untrimmed. An empty cell is null, and so is every cell of a broken record."""
    lines: pl.Series
    """Int64: the 1-based physical line, or sheet row, where each record starts."""
    broken: pl.DataFrame = field(default_factory=_NONE_BROKEN.clone)
    """The records that did not parse, ordered by row."""
    skipped_lines: int = 0
    """Titles, comments, blank rows and repeated headers since the block before."""
    fraction_read: float = 1.0
    skipped: tuple[SkippedLine, ...] = ()
    """Those of the skipped lines that are not blank."""
    is_last: bool = False
    """Whether it is known to end its source."""
    stated_empty: Mapping[str, pl.Series] = field(default_factory=dict)
    """Where records name their own columns, a mask of those that have a key and nothing in it, as in `"phone": null`.
    Cells that were emptied by hand count too. The key may be that of an object, which has no column of its own."""

    @property
    def height(self) -> int:
        return len(self.lines)

    @cached_property
    def stored(self) -> dict[str, Stored]:
        """Each column by its name, perhaps packed. It is the same object each time, as an unpacked one is not."""
        columns = self.cells.stored if isinstance(self.cells, PackedColumns) else self.cells
        return dict(zip(self.names, columns, strict=True))

    def stored_under(self, header: str | None) -> Stored | None:
        return None if header is None else self.stored.get(header)

    def under(self, header: str | None) -> pl.Series | None:
        """The cells of a column, or None if the block has no such column."""
        cells = self.stored_under(header)
        return None if cells is None else unpacked(cells)

    def first_under(self, headers: Iterable[str | None]) -> Stored | None:
        """In each row, the first of these cells that is not empty."""
        first = None
        for header in headers:
            cells = self.stored_under(header)
            if first is None:
                first = cells
            elif cells is not None:
                first = unpacked(first)
                first = first.zip_with(first.is_not_null(), unpacked(cells))
        return first

    @cached_property
    def is_broken(self) -> pl.Series:
        return mask_of(self.height, self.broken["row"])

    def raw_texts(self, rows: pl.Series) -> pl.Series:
        """The text of each of these records that is broken, and null for the others."""
        if self.broken.is_empty():
            return nulls(len(rows))
        return rows.replace_strict(self.broken["row"], self.broken["raw"], default=None, return_dtype=pl.String)


def joined_masks(masks_by_piece: Sequence[Mapping[KeyT, pl.Series]], heights: Sequence[int]) -> dict[KeyT, pl.Series]:
    """The masks of consecutive pieces, end to end under each key. One that a piece lacks is false in its rows."""
    pieces = list(zip(masks_by_piece, heights, strict=True))
    keys = {key for masks in masks_by_piece for key in masks}
    return {key: end_to_end(masks.get(key, filled(height, False)) for masks, height in pieces) for key in keys}


class Source(Protocol):
    """One table, which can be read any number of times."""

    @property
    def info(self) -> SourceInfo: ...

    @property
    def files(self) -> tuple[str, ...]:
        """The user's own files behind it, which no output may replace."""

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        """At least one block, the first of them small so that it comes at once.

        Columns whose names are not `wanted` may be left out. Raises RowsiftError if its file has changed.
        """

    def parse_record(self, raw: str) -> dict[str, str | None]:
        """The cells of one repaired record, by name. Raises RowsiftError if it is still broken."""

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        """The record spelled in the source's own format."""
