"""Lines of JSON as blocks. Those that match a template are cut in bulk, and the others are decoded."""

import io
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

import polars as pl

from rowsift.blocks import Block, SourceInfo
from rowsift.series import mask_of, nulls, places_among
from rowsift.sources import limits
from rowsift.sources.faults import Fault, broken_frame
from rowsift.sources.json.batches import Batch, BatchReader, Column
from rowsift.sources.json.narrowing import Narrower
from rowsift.sources.json.values import Flattener
from rowsift.sources.scanning import line_bounds

if TYPE_CHECKING:
    from rowsift.sources.json.template import Cut, Template

_TEMPLATE_TRIES = 5
_RARE_ONE_IN = 100


class Columns:
    """One pass over a source, which remembers the names seen so far."""

    def __init__(self, path: str, objects_only: bool, wanted: Collection[str] | None) -> None:
        self._path, self._wanted = path, wanted
        self._flattener = Flattener(path, objects_only)
        self._reader = BatchReader(path, self._flattener)
        self._narrower = Narrower.of(wanted) if wanted is not None and objects_only else None
        self._names: dict[str, None] = {}
        self._records_differ, self._fraction = False, 0.0

    def blocks(self, data: bytes, lines: pl.Series | int, info: SourceInfo, fraction: float) -> Iterator[Block]:
        """`data` has one record on each line. `lines` is their numbers, or just the first of consecutive ones."""
        cut, texts = self._split(data)
        bounds = cache(lambda: line_bounds(data).to_list())
        batch = self._reader.read(texts, lambda row: data[bounds()[row] : bounds()[row + 1]], info.encoding or "")
        self._add_names(cut, batch, texts)
        height = len(texts) + (len(cut.rows) if cut else 0)
        if isinstance(lines, int):
            lines = pl.int_range(lines, lines + height, eager=True)
        # A few calls to Polars for each of thousands of rare keys would cost more than all their values.
        rare = [name for name in self._names if _is_rare(name, cut, batch, height)]
        rare_cells = _end_to_end([batch.columns[name] for name in rare])
        columns = {name: _column(name, cut, batch) for name in self._names.keys() - rare}
        kept = ~mask_of(height, pl.Series(batch.blank_rows, dtype=pl.UInt32))

        step = max(1, limits.BLOCK_CELLS // max(1, len(self._names)))
        for start in range(0, max(1, height), step):
            part = kept.slice(start, step)
            rows = part.arg_true() + start
            faults = {row: fault for row, fault in batch.faults.items() if start <= row < start + step}
            broken = broken_frame(rows.search_sorted(pl.Series(list(faults), dtype=pl.UInt32)), list(faults.values()))
            found = {name: _at(rows, *column, height) for name, column in columns.items()}
            found.update(zip(rare, _laid_out(rows, rare_cells, len(rare)), strict=True))
            cells = tuple(found[name] for name in self._names)
            done = fraction - (fraction - self._fraction) * max(0, height - start - step) / max(1, height)
            yield Block(info, tuple(self._names), cells, lines[rows], broken, len(part) - len(rows), done)
        self._fraction = fraction

    def _split(self, data: bytes) -> tuple["Cut | None", dict[int, bytes]]:
        """The lines that are cut in bulk, and the others by row."""
        is_large, narrower = len(data) >= limits.BULK_BYTES, self._narrower
        template = self._template(data) if is_large and not self._records_differ else None
        if narrower and not template:
            # Records that differ are often alike in what is wanted of them.
            self._records_differ |= is_large
            data, narrower = narrower.narrowed(data), None
            template = self._template(data) if is_large else None
        if not (cut := template and template.cut(data)):
            return None, dict(enumerate(io.BytesIO(narrower.narrowed(data) if narrower else data)))
        if not narrower:
            return cut, cut.others
        return cut, dict(zip(cut.others, io.BytesIO(narrower.narrowed(b"".join(cut.others.values()))), strict=True))

    def _template(self, data: bytes) -> "Template | None":
        """A template that most of the first few lines fit."""
        from rowsift.sources.json.template import Template

        first = list(islice(io.BytesIO(data), _TEMPLATE_TRIES))
        # In an array, the first element is often indented unlike the rest.
        for line in reversed(first[1:]):
            if isinstance(cells := self._flattener.cells(line), Fault):
                continue
            template = Template.of(line[:-1].decode(), tuple(cells))
            if template and template.count_alike(b"".join(first)) > len(first) // 2:
                return template
        return None

    def _add_names(self, cut: "Cut | None", batch: Batch, texts: dict[int, bytes]) -> None:
        bulk = cut.cells if cut else {}
        seen = {*bulk, *batch.columns}
        limits.check_columns(len(seen), self._path)
        new = {name for name in seen.difference(self._names) if self._wanted is None or name in self._wanted}
        if not new:
            return
        # A null in place of an object is no column of its own.
        parents = {name[:at] for name in (*seen, *self._names) for at, mark in enumerate(name) if mark == "."}
        new -= {name for name in new & parents if _column(name, cut, batch)[1].count() == 0}
        # Names go in the order of the file, so the records that first have them are looked at again.
        firsts = {min(batch.columns[name].rows) for name in new.intersection(batch.columns)}
        decoded = {row: self._flattener.cells(texts[row]) for row in firsts}
        records = {row: list(cells) for row, cells in decoded.items() if not isinstance(cells, Fault)}
        if cut:
            records[cut.rows[0]] = list(bulk)
        self._names |= {name: None for row in sorted(records) for name in records[row] if name in new}
        self._names |= dict.fromkeys(sorted(new))
        limits.check_columns(len(self._names), self._path)


def _column(name: str, cut: "Cut | None", batch: Batch) -> tuple[pl.Series, pl.Series]:
    """The rows that have this name, in any order, and their cells."""
    rows, cells = batch.columns.get(name, ([], []))
    decoded = pl.Series(rows, dtype=pl.UInt32), pl.Series(cells, dtype=pl.String)
    if not cut or name not in cut.cells:
        return decoded
    if not rows:
        return cut.rows, cut.cells[name]
    return cut.rows.clone().append(decoded[0]), cut.cells[name].clone().append(decoded[1])


def _is_rare(name: str, cut: "Cut | None", batch: Batch, height: int) -> bool:
    count = len(batch.columns[name].rows) if name in batch.columns else 0
    return 0 < count * _RARE_ONE_IN < height and not (cut and name in cut.cells)


def _end_to_end(columns: list[Column]) -> pl.DataFrame:
    positions = [at for at, column in enumerate(columns) for _ in column.rows]
    rows, cells = [row for one in columns for row in one.rows], [cell for one in columns for cell in one.cells]
    return pl.DataFrame([positions, rows, cells], {"at": pl.Int64, "row": pl.UInt32, "cell": pl.String}, orient="col")


def _laid_out(wanted: pl.Series, cells: pl.DataFrame, count: int) -> list[pl.Series]:
    """Those `count` columns in the `wanted` rows."""
    if not count:
        return []
    height, cells = len(wanted), cells.filter(cells["row"].is_in(wanted.implode()))
    used = cells["at"].unique(maintain_order=True)
    places = cells["at"].rle_id().cast(pl.Int64) * height + wanted.search_sorted(cells["row"])
    texts = cells["cell"][places_among(len(used) * height, places)]
    starts, empty = {at: number * height for number, at in enumerate(used)}, nulls(height)
    return [texts.slice(starts[at], height) if at in starts else empty.clone() for at in range(count)]


def _at(wanted: pl.Series, rows: pl.Series, cells: pl.Series, height: int) -> pl.Series:
    """The cells of the `wanted` rows, and null where there is none."""
    if rows.is_empty():
        return nulls(len(wanted))
    if len(wanted) == len(rows) and wanted.equals(rows):
        return cells
    first, stop = (wanted[0], wanted[-1] + 1) if len(wanted) else (0, 0)
    if stop - first < height:
        inside = (rows >= first) & (rows < stop)
        rows, cells = rows.filter(inside) - first, cells.filter(inside)
    positions = places_among(stop - first, rows)
    return cells[positions if len(wanted) == len(positions) else positions[wanted - first]]
