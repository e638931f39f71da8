"""Typed columns as text: Parquet files, and frames from Python."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from decimal import Decimal

import polars as pl

from rowsift.batches import Cells
from rowsift.blocks import Block, Source, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.layout.cells import distinct_names
from rowsift.series import only_where, with_rows
from rowsift.sources import limits
from rowsift.sources.decoding import is_utf8
from rowsift.sources.inputs import Input
from rowsift.wording import printable

_FIRST_ROWS = 2000
_PER_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
_FARTHEST_DAY = 50_000_000


def frame_source(frame: pl.DataFrame | pl.LazyFrame, name: str = "frame") -> Source:
    return FrameSource(frame, SourceInfo(name, "frame", numbers="typed"))


def parquet_source(origin: Input) -> "FrameSource":
    origin = origin.as_plain_file()
    frame = pl.scan_parquet(origin.path, glob=False, hive_partitioning=False)
    return FrameSource(frame, SourceInfo(origin.name, "parquet", numbers="typed"), origin)


class FrameSource:
    """A record's line is its row number, from 1."""

    def __init__(self, frame: pl.DataFrame | pl.LazyFrame, info: SourceInfo, origin: Input | None = None) -> None:
        self._frame, self.info, self._origin = frame.lazy(), info, origin
        self.files = origin.files if origin else ()
        with self._guarded():
            empty = frame.collect_schema().to_frame()
            # Counting the rows of any other lazy frame could take as long as reading it.
            is_counted = origin is not None or isinstance(frame, pl.DataFrame)
            self._height: int = self._frame.select(pl.len()).collect().item() if is_counted else 0
            labels = [(column.name, label) for column in empty for label, _ in _leaves(column, column.name.strip())]
        limits.check_columns(len(labels), info.path)
        self.names = distinct_names({position: label for position, (_, label) in enumerate(labels)})
        self._names: dict[str, list[str]] = {}
        for (column, _), name in zip(labels, self.names, strict=True):
            self._names.setdefault(column, []).append(name)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        groups = list(self._names.values())
        positions = [at for at, group in enumerate(groups) if wanted is None or any(name in wanted for name in group)]
        positions = positions or list(range(len(groups)))[:1]
        names = tuple(name for position in positions for name in groups[position])
        frame, rows, done = self._frame.select(pl.nth(positions)), limits.block_rows(len(names)), 0
        with self._guarded():
            batches = iter(frame.collect_batches(chunk_size=rows))
        while True:
            with self._guarded():
                batch = next(batches, None)
            if batch is None:
                break
            for part in (batch,) if done else (batch.head(_FIRST_ROWS), batch.slice(_FIRST_ROWS)):
                if part.height:
                    yield self._block(names, part, done)
                    done += part.height
        if not done:
            yield self._block(names, frame.collect_schema().to_frame(), 0)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        from rowsift.sources.json.values import parse_record

        return parse_record(raw)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        from rowsift.sources.json.values import spell

        return spell(names, cells)

    def _block(self, names: tuple[str, ...], part: pl.DataFrame, done: int) -> Block:
        with self._guarded():
            # Polars would take a name such as `*` or `^a$` for a pattern.
            cells = tuple(_as_text(leaf.alias("").rechunk()) for column in part for _, leaf in _leaves(column, ""))
        end = done + part.height
        fraction = end / self._height if self._height else 1.0
        return Block(self.info, names, cells, pl.int_range(done + 1, end + 1, eager=True), fraction_read=fraction)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._origin.guarded() if self._origin else nullcontext():
            try:
                yield
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
                detail = printable(str(error).partition("\n")[0][:200])
                remedy = "Export it again." if self._origin else "Check that the frame can be collected."
                raise RowsiftError(f"cannot read {self.info.path}: {detail}", remedy) from None


def _leaves(column: pl.Series, label: str) -> Iterator[tuple[str, pl.Series]]:
    if isinstance(column.dtype, pl.Struct) and column.dtype.fields:
        for field in column.struct.unnest():
            yield from _leaves(field, f"{label}.{field.name}")
    else:
        yield label, column


def _as_text(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind in (pl.Date, pl.Datetime):
        text = _moments(column)
    elif kind == pl.Duration:
        text = column.dt.to_string("iso")
    elif kind.is_float():
        text = column.cast(pl.String).str.strip_suffix(".0")
        exponents = text.str.contains(r"e[-+]?[012]?\d$").arg_true()
        if len(exponents):
            text = text.scatter(exponents, [format(Decimal(number), "f") for number in text[exponents]])
    elif kind.is_nested() or kind in (pl.Binary, pl.Object):
        text = pl.Series([value if value is None else _spelled(value) for value in column.to_list()], dtype=pl.String)
    else:
        text = Cells(column).text
    return text.set(empty, None) if (empty := text == "").any() else text


def _moments(column: pl.Series) -> pl.Series:
    kind, number = column.dtype, column.to_physical()
    # Polars cannot spell the far ends of its range, by which databases mean infinity.
    per_day = _PER_DAY[kind.time_unit] if isinstance(kind, pl.Datetime) else 1
    is_near = (number // per_day).is_between(-_FARTHEST_DAY, _FARTHEST_DAY).fill_null(True)
    column = only_where(column, is_near)
    text = Cells(column).text
    if isinstance(kind, pl.Datetime) and kind.time_zone:
        # Some old zones are off UTC by odd seconds, which an offset cannot spell.
        odd = (column.dt.base_utc_offset().dt.total_seconds() % 60 != 0).arg_true()
        text = with_rows(text, odd, Cells(column[odd].dt.convert_time_zone("UTC")).text)
    return text if is_near.all() else text.zip_with(is_near, "off the calendar: " + number.cast(pl.String))


def _spelled(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode() if is_utf8(value) else f"0x{value.hex()}"
    if isinstance(value, list | dict):
        import msgspec

        return msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode(value).decode()
    return str(value)
