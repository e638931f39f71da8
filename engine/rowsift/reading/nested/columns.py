"""Lines of JSON as blocks. Those that match a template are cut in bulk, and the others one by one."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from rowsift.blocks import Block, SourceInfo
from rowsift.reading import limits
from rowsift.reading.faults import Fault, broken_frame
from rowsift.reading.nested.values import Cells, Flattener
from rowsift.reading.scanning import line_bounds, split_lines

if TYPE_CHECKING:
    from rowsift.reading.nested.template import Template

_TEMPLATE_TRIES = 5


def _set_apart(data: bytes, rows: pl.Series) -> tuple[list[bytes], bytes]:
    """Some of the lines, and the data without them."""
    if rows.is_empty():
        return [], data
    bounds, view = line_bounds(data), memoryview(data)
    starts, ends = bounds.gather(rows).to_list(), bounds.gather(rows + 1).to_list()
    rest = b"".join(view[end:start] for end, start in zip([0, *ends], [*starts, len(data)], strict=True))
    return [data[start : end - 1] for start, end in zip(starts, ends, strict=True)], rest


class Columns:
    """One pass over a source, which remembers the names seen so far."""

    def __init__(self, path: str, objects_only: bool, wanted: Collection[str] | None) -> None:
        self._path, self._wanted = path, None if wanted is None else frozenset(wanted)
        self._whole = Flattener(path, objects_only)
        self._flattener = Flattener(path, objects_only, wanted)
        self._names: dict[str, None] = {}

    def blocks(self, data: bytes, lines: pl.Series | int, info: SourceInfo, fraction: float) -> Iterator[Block]:
        """`data` has one record on each line. `lines` is their numbers, or just the first of consecutive ones."""
        template = self._template(data) if len(data) >= limits.BULK_BYTES else None
        bulk: dict[str, pl.Series] = {}
        if template:
            regular = template.matches(split_lines(data))
            others = (~regular).arg_true()
            slow, regular_data = _set_apart(data, others)
            bulk = dict(zip(template.names, template.cells(regular_data), strict=True))
        else:
            slow = data.split(b"\n")[:-1]
            regular = pl.repeat(False, len(slow), eager=True)
            others = (~regular).arg_true()
        if isinstance(lines, int):
            lines = pl.int_range(lines, lines + len(regular), eager=True)
        rows = [row for row, text in zip(others.to_list(), slow, strict=True) if text and not text.isspace()]
        slow = [text for text in slow if text and not text.isspace()]
        records = dict(zip(rows, self._flattener.records(slow, info.encoding or ""), strict=True))
        self._add_names(bulk, regular.arg_max() or 0, records)

        step = max(1, limits.BLOCK_CELLS // max(1, len(self._names)))
        for start in range(0, max(1, len(regular)), step):
            before, part = int(regular.head(start).sum()), regular.slice(start, step)
            part_bulk = {name: column.slice(before, int(part.sum())) for name, column in bulk.items()}
            part_records = {row - start: records[row] for row in records if start <= row < start + step}
            block = self._block(info, part, part_bulk, part_records, lines.slice(start, step))
            yield replace(block, fraction_read=fraction)

    def _template(self, data: bytes) -> "Template | None":
        """A template that most of the first few lines fit."""
        from rowsift.reading.nested.template import Template

        end = 0
        for _ in range(_TEMPLATE_TRIES):
            end = data.find(b"\n", end) + 1 or end
        first = data[:end].split(b"\n")[:-1]
        # In an array, the first element is often indented unlike the rest.
        for line in reversed(first[1:]):
            if isinstance(cells := self._whole.carefully(line, ""), Fault):
                continue
            template = Template.of(line.decode(), tuple(cells))
            if template and template.matches(split_lines(data[:end])).sum() > len(first) // 2:
                return template
        return None

    def _add_names(self, bulk: dict[str, pl.Series], first_regular: int, records: dict[int, Cells | Fault]) -> None:
        seen: dict[str, object] = {}
        for row, record in records.items():
            if row > first_regular and bulk:
                seen |= bulk
                first_regular = 1 << 62
            if not isinstance(record, Fault):
                seen |= record
        seen |= bulk
        limits.check_columns(len(seen), self._path)
        new = [name for name in seen if name not in self._names and (self._wanted is None or name in self._wanted)]
        # A null in place of an object is no column of its own.
        parents = {name[:at] for name in (*seen, *self._names) if new for at, mark in enumerate(name) if mark == "."}
        for name in new:
            in_bulk = name in bulk and bulk[name].null_count() < len(bulk[name])
            if name not in parents or in_bulk or any(isinstance(r, dict) and r.get(name) for r in records.values()):
                self._names[name] = None
        limits.check_columns(len(self._names), self._path)

    def _block(
        self,
        info: SourceInfo,
        regular: pl.Series,
        bulk: dict[str, pl.Series],
        records: dict[int, Cells | Fault],
        lines: pl.Series,
    ) -> Block:
        # A line that is neither regular nor among the records is blank.
        kept = regular.clone().scatter(list(records), True) if records else regular
        positions = (kept.cum_sum() - 1).gather(list(records)).to_list() if records else []
        regular, lines = regular.filter(kept), lines.filter(kept)
        sparse: dict[str, tuple[list[int], list[str]]] = {name: ([], []) for name in self._names}
        faults: dict[int, Fault] = {}
        for position, record in zip(positions, records.values(), strict=True):
            if isinstance(record, Fault):
                faults[position] = record
                continue
            for name, cell in record.items():
                if cell is not None and (column := sparse.get(name)):
                    column[0].append(position)
                    column[1].append(cell)
        nulls = pl.repeat(None, len(lines), dtype=pl.String, eager=True)
        spread = (regular.cum_sum() - 1).set(~regular, None) if records and bulk else None
        cells = []
        for name, (rows, texts) in sparse.items():
            series = bulk.get(name, nulls).rechunk()
            if name in bulk and spread is not None:
                series = series.gather(spread)
            if rows:
                values = pl.Series(texts, dtype=pl.String)
                series = values if len(rows) == len(lines) else series.clone().scatter(rows, values)
            cells.append(series)
        broken = broken_frame(list(faults), list(faults.values()))
        return Block(info, tuple(self._names), tuple(cells), lines, broken, len(kept) - len(lines))
