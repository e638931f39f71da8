"""What every destination takes: typed columns that also know their exact spelling."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

import polars as pl
from msgspec import Struct, field

from rowsift.packing import ByCodes, Stored, stored_like, unpacked
from rowsift.series import Coded
from rowsift.structs import replace
from rowsift.text_survey import TextSurvey, survey_of

ISO_DATETIME = "%Y-%m-%dT%H:%M:%S%.f"


class Cells(Struct, frozen=True, eq=False, dict=True):
    """One column's values."""

    stored: Stored
    stored_spelling: Stored | None = None
    """The text of each value, where the type alone would lose something: a decimal's own digits, a UTC offset."""
    coded: Coded | None = None
    """The same values, if they are text and few of them differ."""
    has_offsets: bool = False
    """They are computed from datetimes that are held in UTC but were written with other offsets."""

    @property
    def values(self) -> pl.Series:
        return unpacked(self.stored)

    @property
    def spelled(self) -> pl.Series | None:
        return None if self.stored_spelling is None else unpacked(self.stored_spelling)

    @property
    def text(self) -> pl.Series:
        """The values as text: numbers as JSON numbers, dates and times as ISO 8601, booleans as true and false."""
        return unpacked(self.stored_text)

    @cached_property
    def stored_text(self) -> Stored:
        """The same text, perhaps packed. Whatever keeps hold of the text should keep this."""
        if self.stored_spelling is not None:
            return self.stored_spelling
        dtype = self.stored.dtype
        if dtype == pl.String:
            return self.stored
        if isinstance(dtype, pl.Datetime):
            offset = "%:z" if dtype.time_zone else ""
            return self.values.dt.to_string(ISO_DATETIME + offset)
        if dtype == pl.Time:
            return self.values.dt.to_string("%H:%M:%S%.f")
        return self.values.cast(pl.String)

    @cached_property
    def survey(self) -> TextSurvey:
        return survey_of(self.coded.distinct if self.coded else self.text)

    def changed(self, change: Callable[[pl.Series], pl.Series]) -> "Cells":
        """The text after a change that treats each cell alone. If nothing changes, the same object."""
        before = self.coded.distinct if self.coded else self.text
        after = change(before)
        if after is before and self.stored.dtype == pl.String:
            return self
        if not self.coded:
            return Cells(stored_like(after, self.stored))
        recoded = Coded(after, self.coded.codes)
        return Cells(ByCodes(recoded), coded=recoded)

    def stored_like(self, origin: "Cells") -> "Cells":
        """The same cells, with their text packed if that of `origin`, from which they were made, is."""
        spelling = None if self.spelled is None else stored_like(self.spelled, origin.stored)
        return replace(self, stored=stored_like(self.values, origin.stored), stored_spelling=spelling)

    def text_at(self, rows: pl.Series | None) -> pl.Series:
        """The text of these rows, or of all rows for None."""
        if rows is None:
            return self.text
        if self.stored_spelling is None:
            return Cells(self.stored[rows]).text
        return self.stored_spelling[rows]

    def take(self, rows: pl.Series) -> "Cells":
        """The cells of these rows."""
        spelled = None if self.stored_spelling is None else self.stored_spelling[rows]
        coded = None if self.coded is None else Coded(self.coded.distinct, self.coded.codes[rows])
        return Cells(self.stored[rows], spelled, coded)


class Field(Struct, frozen=True):
    """An output column, and what is true of every value written to it."""

    name: str
    dtype: pl.DataType
    """String, Int64, Decimal, Float64 (finite), Boolean, Date, Datetime (microseconds, zoned or not) or Time."""
    is_json: bool = False
    """The text is a JSON document on one line."""
    fixed_scale: bool = False
    """The profile sets this decimal's scale. Otherwise the scale is what this run's values need."""
    least_scale: int | None = None
    """The profile's `min_scale`, if it sets no scale. A later run's values may need more places."""
    required: bool = False
    minimum: str | None = None
    """Spelled as `Cells.text` spells values, like `maximum`."""
    maximum: str | None = None


class OutputSchema(Struct, frozen=True):
    """The columns and keys of an output."""

    fields: tuple[Field, ...]
    keys: tuple[tuple[str, ...], ...] = ()
    """Sets of field names that no two rows share, unless one of the values is null."""


class Batch(Struct, frozen=True, eq=False):
    """Rows on their way out. Only the rows in `keep` count; a column is filtered when it is asked for."""

    columns: tuple[Cells, ...]
    source: str | Coded = ""
    """The path of the rows' source, or that of each row's."""
    all_lines: pl.Series | None = None
    keep: pl.Series | None = None
    failing: Callable[[], Iterable[tuple[int, pl.Series]]] = tuple
    """For rejects, gives a column's position, and the reason in each row where that cell failed (else null)."""
    absent: Mapping[int, pl.Series] = field(default_factory=dict)
    """By a column's position, a mask of the rows whose source says nothing of it. An upsert keeps the stored value."""
    incomplete: Mapping[int, pl.Series] = field(default_factory=dict)
    """The same for cells that are computed in part from absent ones. An upsert never empties the stored value."""

    @property
    def height(self) -> int:
        if self.keep is None:
            return len(self.columns[0].values)
        return int(self.keep.sum())

    def values(self, column: int) -> pl.Series:
        return self.kept(self.columns[column].values)

    def text(self, column: int) -> pl.Series:
        return self.kept(self.columns[column].text)

    def lines(self) -> pl.Series | None:
        return None if self.all_lines is None else self.kept(self.all_lines)

    def path_of(self, row: int) -> str:
        """The source of one of the kept rows."""
        if isinstance(self.source, str):
            return self.source
        return str(self.source.distinct[self.kept(self.source.codes)[row]])

    def take(self, rows: pl.Series) -> "Batch":
        """These rows, whether or not they are among those kept."""
        return Batch(
            tuple(cells.take(rows) for cells in self.columns),
            self.source if isinstance(self.source, str) else Coded(self.source.distinct, self.source.codes[rows]),
            None if self.all_lines is None else self.all_lines[rows],
            absent={position: mask[rows] for position, mask in self.absent.items()},
            incomplete={position: mask[rows] for position, mask in self.incomplete.items()},
        )

    def kept(self, series: pl.Series) -> pl.Series:
        """The items of a full-length series that belong to the kept rows."""
        return series if self.keep is None else series.filter(self.keep)


def finer_than_microseconds(times: pl.Series) -> pl.Series:
    """Where a time of day has nanoseconds, which PostgreSQL and DuckDB would round."""
    return times.to_physical() % 1000 != 0


def schema_of(frame: pl.DataFrame) -> OutputSchema:
    """The layout of a frame, such as a query's answer."""
    return OutputSchema(tuple(Field(name, dtype) for name, dtype in frame.schema.items()))


def batch_of(frame: pl.DataFrame) -> Batch:
    """A frame as one batch."""
    return Batch(tuple(map(Cells, frame)))
