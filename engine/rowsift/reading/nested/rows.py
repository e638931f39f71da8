"""A JSON array of arrays whose first one is a header, as spreadsheet and statistics services reply."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import polars as pl

from rowsift.blocks import Block
from rowsift.reading.cells import distinct_names, look, value_columns
from rowsift.reading.faults import Fault
from rowsift.reading.nested.values import Flattener

_SAMPLE_ROWS = 40


def header_names(elements: bytes) -> dict[str, str]:
    """The name for each `column_1`, `column_2`, ..., if the first array is all words and there are values below."""
    lines = elements.split(b"\n", _SAMPLE_ROWS)[:-1]
    header, *others = [*map(Flattener("the array", objects_only=False).cells, lines)] or [{}]
    if isinstance(header, Fault) or "column_1" not in header:
        return {}
    labels = [cell or "" for cell in header.values()]
    rows = [[cell or "" for cell in row.values()] for row in others if not isinstance(row, Fault)]
    if any(look(label) != "text" for label in labels) or not value_columns(rows):
        return {}
    return dict(zip(header, distinct_names(dict(enumerate(labels))), strict=True))


def under_header(blocks: Iterable[Block], names: Mapping[str, str]) -> Iterator[Block]:
    """The blocks without their first record, and with its names."""
    is_first = True
    for block in blocks:
        if is_first and block.height:
            is_first = False
            block = replace(
                block,
                cells=tuple(column.slice(1) for column in block.cells),
                lines=block.lines.slice(1),
                broken=block.broken.with_columns(pl.col("row") - 1),
                skipped_lines=1,
            )
        yield replace(block, names=tuple(names.get(name, name) for name in block.names))
