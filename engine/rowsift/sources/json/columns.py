"""Turns lines of JSON into blocks. Those that match a template are cut in bulk, and the others are decoded."""

import io
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

import polars as pl
from msgspec import Struct

from rowsift.blocks import Block, SourceInfo
from rowsift.series import mask_of
from rowsift.sources import limits
from rowsift.sources.faults import Fault, broken_frame
from rowsift.sources.json.batches import BatchReader, DecodedLines, RowValues
from rowsift.sources.json.narrowing import Narrower
from rowsift.sources.json.sparse import PlacedCells, in_lanes
from rowsift.sources.json.values import Flattener
from rowsift.sources.scanning import line_bounds

if TYPE_CHECKING:
    from rowsift.sources.json.template import Cut, Template

_TEMPLATE_LINES = 5
# A key is rare if fewer than one record in this many has it.
_RARE_ONE_IN = 100


class _ParsedLines(Struct):
    """Some lines, each read in one of the two ways."""

    cut: "Cut | None"
    other_lines: dict[int, bytes]
    decoded: DecodedLines
    """What came of the other lines."""

    @property
    def height(self) -> int:
        return len(self.other_lines) + (len(self.cut.rows) if self.cut else 0)

    @property
    def cut_columns(self) -> dict[str, pl.Series]:
        return self.cut.columns if self.cut else {}

    def decoded_column(self, name: str) -> RowValues:
        return self.decoded.columns[name] if name in self.decoded.columns else RowValues()

    def is_rare(self, name: str) -> bool:
        return name not in self.cut_columns and len(self.decoded_column(name).rows) * _RARE_ONE_IN < self.height

    def keys_with_nulls(self) -> set[str]:
        cut_keys = {name for name, cells in self.cut_columns.items() if cells.has_nulls()}
        return cut_keys | self.decoded.keys_with_nulls

    def placed(self, name: str) -> PlacedCells:
        column = self.decoded_column(name)
        rows = pl.Series(column.rows, dtype=pl.UInt32)
        cells = pl.Series(column.values, dtype=pl.String)
        if self.cut is None or name not in self.cut.columns:
            return PlacedCells(rows, cells)
        if not column.rows:
            return PlacedCells(self.cut.rows, self.cut.columns[name])
        return PlacedCells(self.cut.rows.clone().append(rows), self.cut.columns[name].clone().append(cells))


class _Columns:
    """The columns of some parsed lines, ready to be laid out a block at a time."""

    def __init__(self, parsed: _ParsedLines, names: tuple[str, ...]) -> None:
        self._names = names
        self._height = parsed.height
        self._lanes = in_lanes({name: parsed.decoded_column(name) for name in names if parsed.is_rare(name)})
        self._common = {name: parsed.placed(name) for name in names if not parsed.is_rare(name)}
        self._stated_empty = {}
        for key in parsed.keys_with_nulls():
            placed = self._common[key] if key in self._common else parsed.placed(key)
            self._stated_empty[key] = placed.empty_mask(self._height)

    def at(self, rows: pl.Series) -> tuple[pl.Series, ...]:
        by_name = {name: placed.at(rows, self._height) for name, placed in self._common.items()}
        for lane in self._lanes:
            by_name |= lane.columns_at(rows, self._height)
        return tuple(by_name[name] for name in self._names)

    def stated_empty_at(self, rows: pl.Series) -> dict[str, pl.Series]:
        """For each key that is null or "" in some records, a mask of those among the `rows`."""
        return {key: mask if len(rows) == self._height else mask[rows] for key, mask in self._stated_empty.items()}


class BlockMaker:
    """Makes the blocks of one pass over a source, remembering the names that it has seen so far."""

    def __init__(self, path: str, objects_only: bool, wanted: Collection[str] | None) -> None:
        self._path = path
        self._wanted = wanted
        self._flattener = Flattener(path, objects_only)
        self._reader = BatchReader(path, self._flattener)
        self._narrower = Narrower.of(wanted) if wanted is not None and objects_only else None
        self._names: dict[str, None] = {}
        self._whole_records_differ = False
        self._fraction_read = 0.0

    def blocks(
        self,
        data: bytes,
        lines: pl.Series | int,
        info: SourceInfo,
        fraction_read: float,
        known_faults: Mapping[int, Fault] | None = None,
    ) -> Iterator[Block]:
        """At least one block, for `data` that has one record on each line.

        `lines` has their line numbers, or just the first of consecutive ones. `known_faults` has, by row, the records
        that the caller found wrong. Each has `{}` for its line.
        """
        parsed = self._parse(data, info.encoding or "")
        self._add_names(parsed)
        height = parsed.height
        if isinstance(lines, int):
            lines = pl.int_range(lines, lines + height, eager=True)
        all_faults = sorted({**parsed.decoded.faults, **(known_faults or {})}.items())
        is_record = ~mask_of(height, pl.Series(parsed.decoded.blank_rows, dtype=pl.UInt32))
        columns = _Columns(parsed, tuple(self._names))

        fraction_before = self._fraction_read
        self._fraction_read = fraction_read
        step = max(1, limits.BLOCK_CELLS // max(1, len(self._names)))
        for start in range(0, max(1, height), step):
            stop = min(start + step, height)
            rows = is_record[start:stop].arg_true() + start
            faults = {row: fault for row, fault in all_faults if start <= row < stop}
            fault_positions = rows.search_sorted(pl.Series(list(faults), dtype=pl.UInt32))
            share_left = (height - stop) / max(1, height)
            yield Block(
                info,
                tuple(self._names),
                columns.at(rows),
                lines[rows],
                broken_frame(fault_positions, list(faults.values())),
                skipped_lines=stop - start - len(rows),
                fraction_read=fraction_read - (fraction_read - fraction_before) * share_left,
                stated_empty=columns.stated_empty_at(rows),
            )

    def _parse(self, data: bytes, encoding: str) -> _ParsedLines:
        bounds = cache(lambda: line_bounds(data).to_list())

        def original(row: int) -> bytes:
            return data[bounds()[row] : bounds()[row + 1]]

        cut, other_lines = self._cut_in_bulk(data)
        return _ParsedLines(cut, other_lines, self._reader.read(other_lines, original, encoding))

    def _cut_in_bulk(self, data: bytes) -> tuple["Cut | None", dict[int, bytes]]:
        """The lines that fit a template, and the others by row. Those keep only their wanted members, if possible."""
        is_large = len(data) >= limits.BULK_BYTES
        narrower = self._narrower
        template = self._template(data) if is_large and not self._whole_records_differ else None
        if narrower and not template:
            # Records that differ are often alike in what is wanted of them.
            self._whole_records_differ |= is_large
            data = narrower.narrowed(data)
            narrower = None
            template = self._template(data) if is_large else None
        cut = template.cut(data) if template else None
        if cut is None:
            return None, dict(enumerate(io.BytesIO(narrower.narrowed(data) if narrower else data)))
        if narrower is None:
            return cut, cut.other_lines
        narrowed = narrower.narrowed(b"".join(cut.other_lines.values()))
        return cut, dict(zip(cut.other_lines, io.BytesIO(narrowed), strict=True))

    def _template(self, data: bytes) -> "Template | None":
        """A template that most of the first few lines fit."""
        from rowsift.sources.json.template import Template

        first_lines = list(islice(io.BytesIO(data), _TEMPLATE_LINES))
        # In an array, the first element is often indented unlike the rest.
        for line in reversed(first_lines[1:]):
            cells = self._flattener.cells(line)
            if isinstance(cells, Fault):
                continue
            template = Template.of(line[:-1].decode(), tuple(cells))
            if template and template.count_fitting(b"".join(first_lines)) > len(first_lines) // 2:
                return template
        return None

    def _add_names(self, parsed: _ParsedLines) -> None:
        seen = {*parsed.cut_columns, *parsed.decoded.columns}
        limits.check_columns(len(seen), self._path)
        new = {name for name in seen.difference(self._names) if self._wanted is None or name in self._wanted}
        if not new:
            return
        # A null in place of an object is no column of its own.
        for name in new & _parents([*seen, *self._names]):
            if parsed.placed(name).cells.count() == 0:
                new.remove(name)
        self._names |= dict.fromkeys(self._in_file_order(new, parsed))
        limits.check_columns(len(self._names), self._path)

    def _in_file_order(self, names: set[str], parsed: _ParsedLines) -> list[str]:
        """Decoding by column loses the order of the keys, so the records that first have each are looked at again."""
        first_rows = {min(parsed.decoded.columns[name].rows) for name in names.intersection(parsed.decoded.columns)}
        keys_by_row = {}
        for row in first_rows:
            cells = self._flattener.cells(parsed.other_lines[row])
            if not isinstance(cells, Fault):
                keys_by_row[row] = list(cells)
        if parsed.cut:
            keys_by_row[parsed.cut.rows[0]] = list(parsed.cut.columns)
        ordered = [key for row in sorted(keys_by_row) for key in keys_by_row[row] if key in names]
        return ordered + sorted(names.difference(ordered))


def _parents(names: list[str]) -> set[str]:
    """`a` and `a.b`, for the name `a.b.c`."""
    return {name[:position] for name in names for position, character in enumerate(name) if character == "."}
