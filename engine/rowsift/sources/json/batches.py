"""JSON records of any shape, many at a time: decoded in C, and then taken apart a column at a time."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from rowsift.sources import limits
from rowsift.sources.faults import Fault
from rowsift.sources.json.values import UNDECODABLE, Flattener, encode, encode_lines
from rowsift.sources.scanning import count_of

# Numbers with a point stay as the digits that were written.
_decode = msgspec.json.Decoder(float_hook=msgspec.Raw).decode
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")


class Column(NamedTuple):
    """The rows that have a value, in any order, and their cells."""

    rows: list[int]
    cells: list[Any]


class Batch(NamedTuple):
    columns: defaultdict[str, Column]
    faults: dict[int, Fault]
    blank_rows: list[int]


class BatchReader:
    def __init__(self, path: str, flattener: Flattener) -> None:
        self._path, self._flattener = path, flattener

    def read(self, lines: dict[int, bytes], original: Callable[[int], bytes], encoding: str) -> Batch:
        """`lines` are by row, in order. They may be narrowed, so one in doubt is read from its `original`."""
        batch, doubtful = Batch(_no_columns(), {}, []), set[int]()
        piece, size = dict[int, bytes](), 0
        for row, line in lines.items():
            piece[row] = line
            if (size := size + len(line)) > limits.PIECE_BYTES:
                doubtful |= self._add(piece, batch.columns)
                piece, size = {}, 0
        for row in sorted(doubtful | self._add(piece, batch.columns)):
            line = original(row)
            if not line.strip():
                batch.blank_rows.append(row)
            elif isinstance(cells := self._flattener.cells(line, encoding), Fault):
                batch.faults[row] = cells
            else:
                for name, cell in cells.items():
                    batch.columns[name].rows.append(row)
                    batch.columns[name].cells.append(cell)
        return batch

    def _add(self, lines: dict[int, bytes], columns: defaultdict[str, Column]) -> set[int]:
        """Returns the rows that are left to be read one by one."""
        records = _objects(lines)
        found, colliding = self._take_apart(records)
        if colliding:
            records = {row: record for row, record in records.items() if row not in colliding}
            found, _ = self._take_apart(records)
        for name, (rows, cells) in found.items():
            column = columns[name]
            column.rows.extend(rows)
            column.cells.extend(cells)
        return lines.keys() - records.keys()

    def _take_apart(self, records: dict[int, Any]) -> tuple[dict[str, Column], set[int]]:
        """The cells by name, and the rows where two values want the same name."""
        columns, colliding = dict[str, Column](), set[int]()
        pending = [("", 1, Column(list(records), list(records.values())))]
        while pending:
            prefix, depth, objects = pending.pop()
            limits.check_depth(depth, self._path)
            for key, values in _members(objects).items():
                name, kinds = prefix + key, set(map(type, values.cells))
                if dict in kinds:
                    inner, values = _objects_and_others(values, kinds)
                    if inner.rows:
                        pending.append((f"{name}.", depth + 1, inner))
                if values.rows:
                    column = Column(values.rows, _cells(values.cells, kinds))
                    if other := columns.get(name):
                        colliding |= set(other.rows).intersection(column.rows)
                        column = Column(other.rows + column.rows, other.cells + column.cells)
                    columns[name] = column
        return columns, colliding


def _no_columns() -> defaultdict[str, Column]:
    return defaultdict(lambda: Column([], []))


def _objects(lines: dict[int, bytes]) -> dict[int, Any]:
    """The object on each line, unless there is none or decoding would lose some of it."""
    records = {}
    for row, line in lines.items():
        try:
            if type(record := _decode(line)) is dict:
                records[row] = record
        except UNDECODABLE:
            continue
    if _are_whole(list(records.values()), b"".join(map(lines.__getitem__, records))):
        return records
    return {row: record for row, record in records.items() if _are_whole(record, lines[row])}


def _are_whole(decoded: object, text: bytes) -> bool:
    """A repeated key is lost in decoding, and its colon with it."""
    with suppress(RecursionError):
        escaped = len(_ESCAPED_COLON.findall(text)) if b"\\" in text else 0
        return count_of(encode(decoded), b":") == count_of(text, b":") + escaped
    return False


def _members(objects: Column) -> defaultdict[str, Column]:
    """The values under each key. Objects with the same keys are turned into columns together."""
    shapes, members = defaultdict[tuple[str, ...], list[int]](list), _no_columns()
    for at, keys in enumerate(map(tuple, objects.cells)):
        shapes[keys].append(at)
    for keys, positions in shapes.items():
        rows = [objects.rows[at] for at in positions]
        values = list[Any]()
        for at in positions:
            values += objects.cells[at].values()
        for at, key in enumerate(keys):
            member = members[key]
            member.rows.extend(rows)
            member.cells.extend(values[at :: len(keys)])
    return members


def _objects_and_others(values: Column, kinds: set[type]) -> tuple[Column, Column]:
    """An empty object is a cell like any other."""
    inner, others = Column([], []), Column([], [])
    if len(kinds) == 1 and all(values.cells):
        return values, others
    for row, value in zip(*values, strict=True):
        column = inner if type(value) is dict and value else others
        column.rows.append(row)
        column.cells.append(value)
    return inner, others


def _cells(values: list[Any], kinds: set[type]) -> list[Any]:
    if not kinds & {str, type(None)}:
        return encode_lines(values).decode().split("\n")[:-1]
    if kinds <= {str, type(None)} and "" not in values:
        return values
    return [(value or None) if type(value) is str or value is None else encode(value).decode() for value in values]
