"""Sources whose columns are typed and named already, so that there is no table to find."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from rowsift.blocks import Block, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.layout.cells import distinct_names
from rowsift.series import positional
from rowsift.sources import limits
from rowsift.sources.frames.text import as_text
from rowsift.wording import printable

# The first block is small, so that it is on screen at once.
_FIRST_ROWS = 2000


class TypedSource(ABC):
    """Gives typed columns as blocks of text. A record's line is its row number, from 1.

    A struct gives a dotted column for each of its fields, such as `who.id`.
    """

    files: tuple[str, ...] = ()

    def __init__(self, info: SourceInfo, empty_columns: Sequence[tuple[str, pl.Series]], height: int | None) -> None:
        """`empty_columns` has each column's label and type. `height` is None where counting the rows would be slow."""
        self.info = info
        self._empty_columns = [column for _, column in empty_columns]
        self._height = height
        labels_by_column = [_leaf_labels(column, label.strip()) for label, column in empty_columns]
        labels = [label for labels in labels_by_column for label in labels]
        limits.check_columns(len(labels), info.path)
        self.names = distinct_names(dict(enumerate(labels)))
        unused_names = iter(self.names)
        self._names_by_column = [[next(unused_names) for _ in labels] for labels in labels_by_column]

    @abstractmethod
    def _batches(self, positions: list[int], rows: int) -> Iterator[list[pl.Series]]:
        """The columns at these positions, up to `rows` at a time."""

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        positions = self._positions(wanted)
        names = tuple(name for position in positions for name in self._names_by_column[position])
        rows_done = 0
        for columns in self._batches(positions, limits.block_rows(len(names))) if positions else ():
            parts = [columns]
            if not rows_done:
                parts = [[column[:_FIRST_ROWS] for column in columns], [column[_FIRST_ROWS:] for column in columns]]
            for part in parts:
                if len(part[0]):
                    yield self._block(names, part, rows_done)
                    rows_done += len(part[0])
        if not rows_done:
            yield self._block(names, [self._empty_columns[position] for position in positions], 0)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        from rowsift.sources.json.values import parse_record

        return parse_record(raw)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        from rowsift.sources.json.values import spell

        return spell(names, cells)

    def _positions(self, wanted: Collection[str] | None) -> list[int]:
        """The columns that have a wanted name. If none has, the first is read, to count the rows."""
        everything = list(range(len(self._names_by_column)))
        if wanted is None:
            return everything
        needed = [
            position for position in everything if any(name in wanted for name in self._names_by_column[position])
        ]
        return needed or everything[:1]

    def _block(self, names: tuple[str, ...], columns: list[pl.Series], rows_before: int) -> Block:
        with polars_errors(self.info.path):
            cells = tuple(as_text(leaf) for column in columns for leaf in _leaves(column))
        rows_done = rows_before + (len(columns[0]) if columns else 0)
        lines = pl.int_range(rows_before + 1, rows_done + 1, eager=True)
        fraction = rows_done / self._height if self._height else 1.0
        return Block(self.info, names, cells, lines, fraction_read=fraction)


class FrameSource(TypedSource):
    """A frame that a Python program hands over."""

    def __init__(
        self,
        frame: pl.DataFrame | pl.LazyFrame,
        name: str,
        labels: Sequence[str] | None = None,
        spelled_positions: Collection[int] = (),
    ) -> None:
        """`labels` replace the frame's own names. At `spelled_positions` are columns that had to become text."""
        self._frame = frame.lazy()
        self._spelled_positions = spelled_positions
        with polars_errors(name):
            empty = frame.collect_schema().to_frame()
        super().__init__(
            SourceInfo(name, "frame", numbers="typed"),
            list(zip(labels or empty.columns, empty, strict=True)),
            frame.height if isinstance(frame, pl.DataFrame) else None,
        )

    def stored_column(self, name: str) -> pl.Series | None:
        """The caller's own values behind one of `names`, with their dtype. None if Polars has no such dtype."""
        for position, names in enumerate(self._names_by_column):
            if name in names and position not in self._spelled_positions:
                with polars_errors(self.info.path):
                    column = self._frame.select(pl.nth(position)).collect().to_series()
                return _leaves(column)[names.index(name)].alias(name)
        return None

    def _batches(self, positions: list[int], rows: int) -> Iterator[list[pl.Series]]:
        with polars_errors(self.info.path):
            for batch in self._frame.select(pl.nth(positions)).collect_batches(chunk_size=rows):
                yield batch.get_columns()


def is_frame(data: object) -> bool:
    """Whether this is a Polars frame, a pandas frame or an Arrow table."""
    return isinstance(data, pl.DataFrame | pl.LazyFrame) or _is_pandas(data) or hasattr(data, "__arrow_c_stream__")


def frame_source(data: Any, name: str = "frame") -> FrameSource:
    """A source for anything that `is_frame`."""
    if isinstance(data, pl.Series) or _is_pandas(data, "Series"):
        data = data.to_frame()
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return FrameSource(data, name)

    import pyarrow as pa

    from rowsift.sources.frames.arrow import becomes_text, pandas_columns, to_series

    try:
        if _is_pandas(data):
            columns = pandas_columns(data)
        else:
            table = pa.table(data)
            columns = list(zip(table.column_names, table.columns, strict=True))
        with polars_errors(name):
            frame = positional(to_series(array) for _, array in columns)
    except pa.ArrowException as error:
        raise _unreadable(name, error) from None
    spelled_positions = [position for position, (_, array) in enumerate(columns) if becomes_text(array.type)]
    return FrameSource(frame, name, [label for label, _ in columns], spelled_positions)


@contextmanager
def polars_errors(name: str) -> Iterator[None]:
    """Reports what Polars cannot do with the data as an error of ours."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _unreadable(name, error) from None


def _unreadable(name: str, error: BaseException) -> RowsiftError:
    detail = printable(str(error).partition("\n")[0][:200])
    return RowsiftError(f"cannot read {name}: {detail}", "Check that Polars can collect it.")


def _is_pandas(data: object, class_name: str = "DataFrame") -> bool:
    """Importing pandas is slow, and whoever has one of its frames has imported it already."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, getattr(pandas, class_name))


def _has_fields(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.Struct) and bool(column.dtype.fields)


def _leaves(column: pl.Series) -> list[pl.Series]:
    """The column itself or, for a struct, its fields at any depth."""
    if not _has_fields(column):
        return [column]
    return [leaf for field in column.struct.unnest() for leaf in _leaves(field)]


def _leaf_labels(column: pl.Series, label: str) -> list[str]:
    """The dotted name of each of `_leaves`."""
    if not _has_fields(column):
        return [label]
    return [leaf for field in column.struct.unnest() for leaf in _leaf_labels(field, f"{label}.{field.name}")]
