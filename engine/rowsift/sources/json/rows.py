"""A JSON array of arrays with a header, in it or beside it, as spreadsheet and statistics services reply."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import polars as pl

from rowsift.blocks import Block
from rowsift.layout.cells import distinct_names, look, value_columns
from rowsift.sources.faults import Fault
from rowsift.sources.json.envelopes import Array, last_key
from rowsift.sources.json.values import Flattener

_SAMPLE_ROWS = 40
_LIST_OF_NAMES = re.compile(r"(?i)(?:col(?:umn)?_?)?(?:names|headers?)|columns|cols|fields")
_NAME_KEYS = ("name", "id", "label", "title")


def listed_names(arrays: Mapping[str, Array], records: str) -> tuple[str | None, dict[str, str]]:
    """The path of an array such as `columns` that has a name for each cell of the first record, and those names."""
    first = Flattener("the array", objects_only=False).cells(arrays[records].start.partition(b"\n")[0])
    for path, array in arrays.items():
        if path != records and _LIST_OF_NAMES.fullmatch(last_key(path)) and not isinstance(first, Fault):
            labels = [_label(line) for line in array.start.split(b"\n")[:-1]]
            # An object in a cell makes several dotted columns.
            cells = list(dict.fromkeys(name.partition(".")[0] for name in first))
            if len(labels) == len(cells) and any(labels):
                return path, dict(zip(cells, distinct_names(dict(enumerate(labels))), strict=True))
    return None, {}


def _label(element: bytes) -> str:
    try:
        value = json.loads(element, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return ""
    if isinstance(value, dict):
        value = next((value[key] for key in _NAME_KEYS if key in value), None)
    return value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""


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


def under_header(blocks: Iterable[Block], names: Mapping[str, str], drops_first: bool) -> Iterator[Block]:
    """The blocks with these names, and without their first record if that is the header."""
    is_first = drops_first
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
