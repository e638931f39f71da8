"""What a file's values say about how they are to be read.

A block of a column is parsed in three steps. A *scan* takes its values apart and counts *evidence*, such as "this
date can only be day first". The evidence of the whole file then settles the *conventions*, with which the scan is
finished. Evidence only ever adds up, so the result does not depend on the size of the blocks.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import polars as pl
from msgspec import Struct

from rowsift.batches import Cells


class ColumnSettings(Protocol):
    """The settings of the column being read."""

    @property
    def type(self) -> str: ...

    def get(self, key: str, default: Any = None) -> Any: ...


class NoSettings(Struct, frozen=True):
    """The options of a column that has a type and nothing else."""

    type: str

    def get(self, key: str, default: Any = None) -> Any:
        return default


class _Additive:
    """Evidence whose fields are counts, counters and sets."""

    def add(self, other: "_Additive") -> None:
        ours = vars(self)
        for name, theirs in vars(other).items():
            if isinstance(theirs, int):
                ours[name] += theirs
            elif theirs:
                ours[name].update(theirs)


class Marked(NamedTuple):
    """A point or a comma, in the numbers of one currency. Those with no currency have the empty string."""

    currency: str
    mark: str


class Places(NamedTuple):
    """A number of decimal places, in the numbers of one currency."""

    currency: str
    places: int


@dataclass
class NumberEvidence(_Additive):
    count: int = 0
    zeros: int = 0
    bare_wholes: int = 0
    """Numbers other than zero that have neither a point nor a comma."""
    percents: int = 0
    marks: Counter[Marked] = field(default_factory=Counter)
    """Numbers that only one decimal mark reads, by that mark: `1,5` and `1.234.567` both show a comma."""
    marks_as_saved: int = 0
    marks_against_saved: int = 0
    """How many of those agree and disagree with their column's `decimal_mark_by_default`."""
    ambiguous: Counter[Marked] = field(default_factory=Counter)
    """Numbers like `1.234`, which both marks read, by the one that is in them."""
    ambiguous_ending_in_zero: int = 0
    most_places: set[Places] = field(default_factory=set)
    """The most decimal places in each block, leaving out the ambiguous numbers."""
    fewest_places: set[int] = field(default_factory=set)
    wide: int = 0
    """Blocks with so many digits before the mark that they would not fit every scale."""
    padded: int = 0
    """Numbers with a leading zero or plus sign."""
    currencies: Counter[str] = field(default_factory=Counter)
    sides: Counter[str] = field(default_factory=Counter)
    """Amounts marked CR or DR."""

    @property
    def non_percents(self) -> int:
        """The numbers that would mean something else with a % sign, and have none."""
        return self.count - self.percents - self.zeros


@dataclass
class DateEvidence(_Additive):
    naive: int = 0
    zoned: int = 0
    """Values without and with an offset or a zone."""
    with_offset: int = 0
    """Those of the zoned that are not in UTC."""
    with_nanoseconds: int = 0

    depending_on_order: int = 0
    """Dates whose day and month are bare numbers before the year."""
    with_points: int = 0
    """Those of them that are written like `31.01.2026`."""
    orders: Counter[bool] = field(default_factory=Counter)
    """Those that only one order reads, by whether the day comes first in it."""
    orders_as_saved: int = 0
    orders_against_saved: int = 0
    """How many of those agree and disagree with their column's `day_first_by_default`."""
    first_numbers: set[int] = field(default_factory=set)
    second_numbers: set[int] = field(default_factory=set)
    """Of the dates that both orders read."""

    leading: set[int] = field(default_factory=set)
    trailing: set[int] = field(default_factory=set)
    """The outer numbers of dates like `26-01-15`, where either could be the year."""
    short_years: set[int] = field(default_factory=set)
    """Years written with two digits, as written."""
    long_years: set[int] = field(default_factory=set)

    with_am_or_pm: int = 0
    bare_clocks: int = 0
    """Values with neither am nor pm. A date alone counts, as its midnight."""
    bare_hours: set[int] = field(default_factory=set)
    """Their hours. A block that has one after 12 gives only its latest."""
    blocks_with_times: int = 0
    """Blocks in which some value is not at midnight."""

    @property
    def count(self) -> int:
        return self.naive + self.zoned

    def months(self, day_first: bool) -> set[int]:
        """The months of the dates that both orders read, under this order. They are the days of the other."""
        return self.second_numbers if day_first else self.first_numbers


@dataclass
class Evidence:
    """What some values have shown. It is false for a type that needs no conventions, and true even for empty cells."""

    numbers: NumberEvidence = field(default_factory=NumberEvidence)
    dates: DateEvidence = field(default_factory=DateEvidence)
    errors: int = 0
    """Cells that hold a spreadsheet's error, or its formula, in place of a value."""
    blocks: int = 0

    def __bool__(self) -> bool:
        return self.blocks > 0

    def add(self, other: "Evidence") -> None:
        self.blocks += other.blocks
        self.errors += other.errors
        if other.numbers.count:
            self.numbers.add(other.numbers)
        if other.dates.count:
            self.dates.add(other.dates)

    def copy(self) -> "Evidence":
        copied = Evidence()
        copied.add(self)
        return copied


class Conventions(Struct, frozen=True):
    """How one block of one column is read. What cannot matter to the block is left at its default."""

    mark: str | None = None
    mark_is_sure: bool = False
    """The mark is certain enough to read `1.234` by."""
    point_is_native: bool = False
    """The format stores numbers with a point, although the text ones have another mark."""
    currency: str | None = None
    unmarked_are_foreign: bool = False
    """A workbook formats the plain numbers in another currency than the column's."""
    scale: int = 0
    percent: str = "optional"
    """Whether a number has a % sign: always, never, optional, or `unsettled`."""

    day_first: bool | None = None
    year_may_lead: bool = False
    doubtful_years: frozenset[int] = frozenset()
    """Two-digit years whose century is open."""
    lacks_am_or_pm: bool = False
    lacks_times: bool = False
    instants: str = "naive"
    """naive, zoned, or text when no one datetime type can hold every value."""


class ParseContext(Struct, frozen=True):
    """A block of a column, whose conventions are to be settled."""

    name: str
    options: ColumnSettings
    here: Evidence
    source: int
    compared: bool
    """A rule computes with the values."""
    one_dtype: bool
    """Every block must come out in the same Polars type."""
    header: str | None = None
    """What the column is called in this source."""


@dataclass(frozen=True)
class SavedConventions:
    """For a rejects file, what the whole table had settled. A value of None could not be settled."""

    by_column: Mapping[tuple[str, str], str | None] = field(default_factory=dict)
    """By a column's name in the profile, and key."""
    by_header: Mapping[tuple[str | None, str], str | None] = field(default_factory=dict)
    """By its header in the rejects file, and key."""
    stores_numbers: bool = False
    """A value such as 1.125 may have been stored as a number, whatever the decimal mark."""

    def doubts(self, context: ParseContext, key: str) -> bool:
        """Whether the whole table left this key of the column open, so that its rejects cannot settle it either."""
        return (context.name, key) in self.by_column or self.by_header.get((context.header, key), "") is None

    def shown(self, context: ParseContext, key: str) -> str | None:
        """What the other rows of the table showed for this key of the column."""
        return None if self.doubts(context, key) else self.by_header.get((context.header, key))


@dataclass
class FileEvidence:
    """The evidence of one source."""

    numbers: str
    """How its format writes numbers: with a `point` by habit, as `typed` values, or in an `unknown` way."""
    untyped: Callable[[], Evidence]
    """Evidence from the top of every column, whatever its type. It costs time, so it is asked last."""
    typed: Evidence = field(default_factory=Evidence)
    """The sum over its columns that have a type."""
    from_rejects: SavedConventions = field(default_factory=SavedConventions)
    currencies: Mapping[Any, str] = field(default_factory=dict)
    """By header, the currency in which a workbook formats a column of plain numbers."""
    columns: defaultdict[str, Evidence] = field(default_factory=lambda: defaultdict(Evidence))
    headers: dict[str, str | None] = field(default_factory=dict)
    """What each column that has been settled is called in this source."""


class ThousandthsSearch(NamedTuple):
    """How far the sources have been searched for a column in which `1.234` is a fraction."""

    files_finished: int = 0
    found: bool = False


class FormatEvidence:
    """The evidence gathered so far, by source and by column."""

    def __init__(self, new_file: Callable[[int], FileEvidence]) -> None:
        self._new_file = new_file
        self.files: dict[int, FileEvidence] = {}
        self.columns: defaultdict[str, Evidence] = defaultdict(Evidence)
        self.thousandths: dict[tuple[str | None, ...], ThousandthsSearch] = {}

    def file(self, source: int) -> FileEvidence:
        if source not in self.files:
            self.files[source] = self._new_file(source)
        return self.files[source]

    def file_of(self, context: ParseContext) -> FileEvidence:
        """The evidence of the block's source, which from now on knows the column's header."""
        file = self.file(context.source)
        file.headers[context.name] = context.header
        return file

    def add(self, source: int, column: str, evidence: Evidence, *, derived: bool) -> None:
        """Add a block's evidence. A derived column's says nothing about how its source is written."""
        file = self.file(source)
        file.columns[column].add(evidence)
        self.columns[column].add(evidence)
        if not derived:
            file.typed.add(evidence)


class ParseFailure(Struct, frozen=True):
    """The values that one rule could not read."""

    mask: pl.Series
    problem: str
    """What they are, for the problem list. If empty, they are simply not of the type."""
    reason: str
    """What follows such a value in a sentence."""


@dataclass(frozen=True, eq=False)
class Parsed:
    cells: Cells
    faults: Mapping[str, ParseFailure] = field(default_factory=dict)
    """By rule. Any other text that gave no value is simply not of the type."""


class Scan(Protocol):
    """A block of a column, read as far as it can be without conventions."""

    @property
    def evidence(self) -> Evidence: ...

    def finish(self, conventions: Conventions) -> Parsed: ...


@dataclass(frozen=True, eq=False)
class Finished:
    """The scan of values that need no conventions."""

    cells: Cells
    faults: Mapping[str, ParseFailure] = field(default_factory=dict)

    @property
    def evidence(self) -> Evidence:
        return _NO_EVIDENCE

    def finish(self, conventions: Conventions) -> Parsed:
        return Parsed(self.cells, self.faults)


_NO_EVIDENCE = Evidence()
