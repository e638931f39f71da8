"""Reads many JSON records of any shape: they are decoded in C, and then taken apart a column at a time.

A record that this way might not keep whole, such as one with a repeated key, is left to `values.Flattener`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec import Struct, field

from rowsift.sources import limits
from rowsift.sources.faults import Fault
from rowsift.sources.json.values import UNDECODABLE, Flattener, encode, encode_lines
from rowsift.sources.scanning import count_of

# Numbers with a point stay as the digits that were written.
_decode = msgspec.json.Decoder(float_hook=msgspec.Raw).decode
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")
_TEXT_OR_NULL = {str, type(None)}


class RowValues(Struct):
    """The rows that have a value, in any order, and those values."""

    rows: list[int] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)

    def append(self, row: int, value: Any) -> None:
        self.rows.append(row)
        self.values.append(value)

    def extend(self, rows: list[int], values: list[Any]) -> None:
        self.rows += rows
        self.values += values


class DecodedLines(Struct):
    columns: defaultdict[str, RowValues] = field(default_factory=lambda: defaultdict(RowValues))
    faults: dict[int, Fault] = field(default_factory=dict)
    blank_rows: list[int] = field(default_factory=list)
    keys_with_nulls: set[str] = field(default_factory=set)


class BatchReader:
    def __init__(self, path: str, flattener: Flattener) -> None:
        self._path = path
        self._flattener = flattener

    def read(self, lines: dict[int, bytes], original: Callable[[int], bytes], encoding: str) -> DecodedLines:
        """`lines` are by row, in order. They may be narrowed, so one in doubt is read again from its `original`."""
        decoded = DecodedLines()
        doubtful_rows: set[int] = set()
        for piece in _pieces(lines):
            doubtful_rows |= piece.keys() - self._add_sure_records(piece, decoded)
        for row in sorted(doubtful_rows):
            line = original(row)
            if not line.strip():
                decoded.blank_rows.append(row)
                continue
            cells = self._flattener.cells(line, encoding)
            if isinstance(cells, Fault):
                decoded.faults[row] = cells
                continue
            for name, cell in cells.items():
                decoded.columns[name].append(row, cell)
                if cell is None:
                    decoded.keys_with_nulls.add(name)
        return decoded

    def _add_sure_records(self, lines: dict[int, bytes], decoded: DecodedLines) -> set[int]:
        """Returns the rows that were added."""
        records = _objects(lines)
        columns, colliding_rows = self._take_apart(records)
        if colliding_rows:
            records = {row: record for row, record in records.items() if row not in colliding_rows}
            columns, _ = self._take_apart(records)
        for name, column in columns.items():
            decoded.columns[name].extend(column.rows, column.values)
            if not all(column.values):
                decoded.keys_with_nulls.add(name)
        return set(records)

    def _take_apart(self, records: dict[int, Any]) -> tuple[dict[str, RowValues], set[int]]:
        """The cells by name, and the rows in which two values want one name, as in `{"a.b": 1, "a": {"b": 2}}`."""
        columns: dict[str, RowValues] = {}
        colliding_rows: set[int] = set()
        for name, cells in self._leaves(RowValues(list(records), list(records.values())), prefix="", depth=1):
            if name in columns:
                colliding_rows |= set(columns[name].rows).intersection(cells.rows)
                columns[name].extend(cells.rows, cells.values)
            else:
                columns[name] = cells
        return columns, colliding_rows

    def _leaves(self, objects: RowValues, prefix: str, depth: int) -> Iterator[tuple[str, RowValues]]:
        """The cells under each dotted name. A name comes twice if there are two ways to it."""
        limits.check_depth(depth, self._path)
        for key, member in _members(objects).items():
            types = set(map(type, member.values))
            if dict in types:
                inner_objects, member = _objects_and_others(member, types)
                if inner_objects.rows:
                    yield from self._leaves(inner_objects, f"{prefix}{key}.", depth + 1)
            if member.rows:
                yield prefix + key, RowValues(member.rows, _as_cells(member.values, types))


def _pieces(lines: dict[int, bytes]) -> Iterator[dict[int, bytes]]:
    """A few of the lines at a time, so that their objects stay in the processor's cache."""
    piece = {}
    size = 0
    for row, line in lines.items():
        piece[row] = line
        size += len(line)
        if size > limits.PIECE_BYTES:
            yield piece
            piece = {}
            size = 0
    yield piece


def _objects(lines: dict[int, bytes]) -> dict[int, Any]:
    """The object on each line, unless there is none or decoding would lose some of it."""
    records = {}
    for row, line in lines.items():
        try:
            record = _decode(line)
        except UNDECODABLE:
            continue
        if type(record) is dict:
            records[row] = record
    if _kept_every_key(list(records.values()), b"".join(map(lines.__getitem__, records))):
        return records
    return {row: record for row, record in records.items() if _kept_every_key(record, lines[row])}


def _kept_every_key(decoded: object, text: bytes) -> bool:
    """A repeated key is lost in decoding, and its colon with it, so the colons are counted before and after."""
    escaped_colons = len(_ESCAPED_COLON.findall(text)) if b"\\" in text else 0
    try:
        return count_of(encode(decoded), b":") == count_of(text, b":") + escaped_colons
    except RecursionError:
        return False


def _members(objects: RowValues) -> defaultdict[str, RowValues]:
    """The values under each key. Objects with the same keys are laid end to end, and each key's values sliced out."""
    positions_by_keys = defaultdict(list)
    for position, keys in enumerate(map(tuple, objects.values)):
        positions_by_keys[keys].append(position)
    members: defaultdict[str, RowValues] = defaultdict(RowValues)
    for keys, positions in positions_by_keys.items():
        rows = [objects.rows[position] for position in positions]
        values: list[Any] = []
        for position in positions:
            values += objects.values[position].values()
        for offset, key in enumerate(keys):
            members[key].extend(rows, values[offset :: len(keys)])
    return members


def _objects_and_others(member: RowValues, types: set[type]) -> tuple[RowValues, RowValues]:
    """Parts the objects to go into from the other values. An empty object is a cell like any other."""
    if types == {dict} and all(member.values):
        return member, RowValues()
    objects = RowValues()
    others = RowValues()
    for row, value in zip(member.rows, member.values, strict=True):
        if type(value) is dict and value:
            objects.append(row, value)
        else:
            others.append(row, value)
    return objects, others


def _as_cells(values: list[Any], types: set[type]) -> list[Any]:
    if types.isdisjoint(_TEXT_OR_NULL):
        return encode_lines(values).decode().split("\n")[:-1]
    if types <= _TEXT_OR_NULL and "" not in values:
        return values
    cells = [value if type(value) in _TEXT_OR_NULL else encode(value).decode() for value in values]
    return [None if cell == "" else cell for cell in cells]
