"""Names for the cells of records that are arrays, as spreadsheet and statistics services reply."""

import json
from collections.abc import Sequence

from rowsift.blocks import Block
from rowsift.layout.cells import distinct_names, value_columns
from rowsift.series import filled, nulls
from rowsift.sources.json.values import CellsByName
from rowsift.structs import replace
from rowsift.values.cells import CellKind, kind_of

_SAMPLE_ROWS = 40
# Where a list of names holds objects, the key of each one's name.
_NAME_KEYS = ("name", "id", "label", "title")


def listed_labels(elements: bytes) -> list[str]:
    """The name that each element of an array such as `columns` gives, or "". There is one element on each line."""
    return [_label(element) for element in elements.split(b"\n") if element.strip()]


def _label(element: bytes) -> str:
    try:
        value = json.loads(element, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return ""
    if isinstance(value, dict):
        value = next((value[key] for key in _NAME_KEYS if key in value), None)
    return value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""


def header_labels(records: Sequence[CellsByName]) -> list[str]:
    """The cells of the first record, if they are all words and there are numbers or dates below. Otherwise none."""
    labels, *rows = [[cell or "" for cell in record.values()] for record in records[:_SAMPLE_ROWS]]
    is_all_words = "column_1" in records[0] and all(kind_of(label) is CellKind.TEXT for label in labels)
    return labels if is_all_words and value_columns(rows) else []


class CellNames:
    """Renames `column_1`, `column_2` and so on after a header."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.names = distinct_names(dict(enumerate(labels)))
        self._names = {f"column_{number}": name for number, name in enumerate(self.names, 1)}

    def name_for(self, positional_name: str) -> str:
        """An object in a cell gives names such as `column_2.id`, of which the first part is renamed."""
        position, dot, inner_keys = positional_name.partition(".")
        return self._names.get(position, position) + dot + inner_keys

    def renamed(self, record: CellsByName) -> CellsByName:
        return {self.name_for(name): cell for name, cell in record.items()}


class BlockRenamer:
    """Renames the blocks of one pass. Pages may have different headers, yet each column keeps its place."""

    def __init__(self) -> None:
        self._names: dict[str, None] = {}

    def renamed(self, block: Block, labels: Sequence[str]) -> Block:
        cell_names = CellNames(labels)
        columns = {}
        for positional_name, cells in zip(block.names, block.cells, strict=True):
            name = cell_names.name_for(positional_name)
            # A column that has no name here, and nothing in it, is left over from a wider page.
            if name != positional_name or cells.count():
                columns[name] = cells
        self._names |= dict.fromkeys(columns)
        all_cells = tuple(columns[name] if name in columns else nulls(block.height) for name in self._names)
        # A service may leave out the empty cells at the end of a row, so the header says which cells there are.
        stated_empty = dict.fromkeys(cell_names.names, filled(block.height, True))
        return replace(block, names=tuple(self._names), cells=all_cells, stated_empty=stated_empty)
