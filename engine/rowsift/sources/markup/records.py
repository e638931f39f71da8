"""XML in which one element is repeated for each record.

A record is turned into a JSON object, and from there is read as JSON is. Attributes and inner elements become columns,
with dotted names where they are nested. Inner elements that repeat stay together in one cell, as a JSON array.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import polars as pl
from lxml import etree
from msgspec import Struct, field

from rowsift.blocks import Block, FoundTable, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.choosing import has_expected_columns, may_choose_by_columns, only_fitting_table
from rowsift.sources.declaration import SourceFile
from rowsift.sources.faults import Fault
from rowsift.sources.json.columns import BlockMaker
from rowsift.sources.json.source import with_encoding
from rowsift.sources.json.values import CellsByName, encode, names_in, parse_record, preview_of, spell
from rowsift.sources.markup.parsing import XmlStream, local_name, markup_text, text_in
from rowsift.wording import listed, quoted

# The names of the elements that lead to one, from below the root.
Path = tuple[str, ...]

_SURVEY_BYTES = 1 << 20
_SAMPLE_RECORDS = 20
# Attributes and elements in these describe the document, and are no data.
_SCHEMA_NAMESPACES = (
    "{http://www.w3.org/2001/XMLSchema",
    "{urn:schemas-microsoft-com:xml-msdata}",
    "{uuid:BDC6E3F0-6DA3-11d1-A2A3-00AA00C14882}",
)
_ERROR_NAMES = ("error", "errors", "fault", "exception", "errorresponse")
# Documents whose repeated elements are not records.
_NOT_RECORDS = ("{http://www.w3.org/2000/svg}", "{urn:oasis:names:tc:opendocument:")


class _Shapes:
    """What is known of the elements at each path, from the start of the file."""

    def __init__(self) -> None:
        self.covers_whole_file = True
        self.repeated: set[Path] = set()
        self.weights: Counter[Path] = Counter()
        """How many elements and attributes there are at and below each path."""
        self.samples: defaultdict[Path, list[Any]] = defaultdict(list)

    def add(self, element: Any, path: Path, file_name: str) -> int:
        """Takes in an element and all that is inside it. Returns their weight."""
        limits.check_depth(len(path), file_name)
        weight = 1 + len(element.attrib)
        seen_names = set()
        for child in _children(element):
            name = local_name(child.tag)
            if name in seen_names:
                self.repeated.add((*path, name))
            seen_names.add(name)
            weight += self.add(child, (*path, name), file_name)
        self.weights[path] += weight
        if len(self.samples[path]) < _SAMPLE_RECORDS:
            self.samples[path].append(element)
        return weight

    @property
    def candidates(self) -> list[Path]:
        """The repeated paths, which may hold the records. The likeliest is first: large, and inside no other."""
        repeated = [
            path for path in self.weights if path in self.repeated and not _has_named_fields(self.samples[path])
        ]

        def rank(path: Path) -> tuple[bool, bool, int]:
            is_outermost = not any(path[:depth] in repeated for depth in range(len(path)))
            return is_outermost, self._has_fields(path), self.weights[path]

        return sorted(repeated, key=rank, reverse=True)

    @property
    def is_error_message(self) -> bool:
        names = [local_name(elements[0].tag).lower() for elements in self.samples.values() if len(elements[0])]
        return not self.candidates and any(name in _ERROR_NAMES for name in names)

    @property
    def lone_record(self) -> Path | None:
        """Where nothing repeats, the element below the root that has the most fields of its own."""

        def field_count(path: Path) -> int:
            element = self.samples[path][0]
            return len(element.attrib) + sum(len(child) == 0 for child in element)

        paths = [path for path in self.weights if path and self._has_fields(path)]
        return max(paths, key=field_count, default=None)

    def path_named(self, dotted: str) -> Path:
        """The path that a dotted name stands for. An element's own name may have dots in it."""
        return next((path for path in self.weights if path and ".".join(path) == dotted), tuple(dotted.split(".")))

    def _has_fields(self, path: Path) -> bool:
        return any(len(element) or element.attrib for element in self.samples[path])


class _Flattener:
    """Gives the values of a record by name. A value is text, None, or a list of what repeats."""

    def __init__(self, repeated: Collection[Path], file_name: str) -> None:
        """An element at a `repeated` path is put in a list even where there is just one, to keep to one column."""
        self._repeated = repeated
        self._file_name = file_name

    def values(self, element: Any, path: Path) -> dict[str, Any]:
        values = self._values_by_suffix(element, path)
        # The record's own text has no name but the record's.
        return {suffix[1:] if suffix else path[-1]: value for suffix, value in values.items()}

    def cells(self, element: Any, path: Path) -> CellsByName:
        return parse_record(encode(self.values(element, path)).decode())

    def _values_by_suffix(self, element: Any, path: Path, key_attribute: str | None = None) -> dict[str, Any]:
        """The element's own text is under "", and the rest under `.name`."""
        limits.check_depth(len(path), self._file_name)
        children = _children(element) if len(element) else []
        values: dict[str, Any] = {}
        own_text = _own_text(element, children)
        if own_text or not (children or element.attrib):
            values[""] = own_text
        for name, value in element.items():
            if name != key_attribute and not name.startswith(_SCHEMA_NAMESPACES):
                _put(values, f".{local_name(name)}", value)
        if children:
            self._add_children(values, children, path)
        return values or {"": None}

    def _add_children(self, values: dict[str, Any], children: list[Any], path: Path) -> None:
        if _has_named_fields(children):
            for child in children:
                inner = self._values_by_suffix(child, (*path, local_name(child.tag)), key_attribute="name")
                for suffix, value in inner.items():
                    _put(values, f".{child.get('name')}{suffix}", value)
            return
        children_by_name = defaultdict(list)
        for child in children:
            children_by_name[local_name(child.tag)].append(child)
        for name, group in children_by_name.items():
            inner_path = (*path, name)
            if len(group) > 1 or inner_path in self._repeated:
                _put(values, f".{name}", [self._item(child, inner_path) for child in group])
            elif len(group[0]) == 0 and not group[0].attrib:
                _put(values, f".{name}", group[0].text)
            else:
                for suffix, value in self._values_by_suffix(group[0], inner_path).items():
                    _put(values, f".{name}{suffix}", value)

    def _item(self, element: Any, path: Path) -> Any:
        is_only_text = len(element) == 0 and not element.attrib
        return element.text if is_only_text else self.values(element, path)


class _Gathered(Struct):
    """Records as lines of JSON, gathered until there are enough for a block."""

    json_lines: list[bytes] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    faults: dict[int, Fault] = field(default_factory=dict)
    size: int = 0

    def add(self, line: int, record: dict[str, Any] | Fault) -> None:
        if isinstance(record, Fault):
            self.faults[len(self.lines)] = record
            record = {}
        self.json_lines.append(encode(record) + b"\n")
        self.lines.append(line)
        self.size += len(self.json_lines[-1])


class XmlSource:
    """A record's line is that of its opening tag."""

    def __init__(self, file: SourceFile) -> None:
        self.files = file.origin.files
        self._name = file.name
        self._options = file.options
        self._text = markup_text(file)
        shapes = self._survey()
        self._is_surveyed_whole = shapes.covers_whole_file
        self._flattener = _Flattener(shapes.repeated, file.name)
        samples = {
            ".".join(path): [self._flattener.cells(element, path) for element in shapes.samples[path]]
            for path in shapes.candidates
        }
        asked = file.options.records
        records = self._choose(shapes, samples) if asked is None else self._checked(asked, shapes, list(samples))
        self._path = shapes.path_named(records)
        elements = shapes.samples[self._path]
        self._usual_names = {name for element in elements for name in self._flattener.values(element, self._path)}
        self._info = SourceInfo(
            file.name,
            "xml",
            records=records,
            numbers="point",
            notes=_notes_on_unread(samples, records),
            learned=(("records", records),) if asked is None else (),
            tables=_found_tables(samples, records),
        )

    @property
    def info(self) -> SourceInfo:
        return with_encoding(self._info, self._text)

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        stream = XmlStream(self._text)
        maker = BlockMaker(self._name, objects_only=True, wanted=wanted)

        def blocks_of(gathered: _Gathered, fraction_read: float) -> Iterator[Block]:
            lines = pl.Series(gathered.lines, dtype=pl.Int64)
            return maker.blocks(b"".join(gathered.json_lines), lines, self.info, fraction_read, gathered.faults)

        gathered = _Gathered()
        enough_bytes = limits.first_block_bytes()
        for line, record in self._records(stream):
            if gathered.size >= enough_bytes:
                yield from blocks_of(gathered, stream.fraction_read)
                gathered = _Gathered()
                enough_bytes = limits.BLOCK_BYTES // 2
            gathered.add(line, record)
        if not gathered.lines and not self._is_surveyed_whole:
            raise self._no_such_elements(".".join(self._path), [])
        yield from blocks_of(gathered, 1.0)

    def parse_record(self, raw: str) -> CellsByName:
        return parse_record(raw)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return spell(names, cells)

    @property
    def _is_replay(self) -> bool:
        return may_choose_by_columns("records", self._options)

    def _survey(self) -> _Shapes:
        """Parses the start of the file, keeping the tree."""
        stream = XmlStream(self._text)
        root = None
        shapes = _Shapes()
        for _, element in stream.events("start"):
            if root is None:
                root = element
            if stream.bytes_read > _SURVEY_BYTES:
                shapes.covers_whole_file = False
                break
        if root is not None and not root.tag.startswith(_NOT_RECORDS):
            shapes.add(root, (), self._name)
        return shapes

    def _checked(self, asked: str, shapes: _Shapes, known: list[str]) -> str:
        """Other elements with the same fields are never taken in place of those asked for. They may be refunds, say."""
        is_present = shapes.path_named(asked) in shapes.weights
        if is_present or not shapes.covers_whole_file or self._is_quiet_week(shapes):
            return asked
        raise self._no_such_elements(asked, known)

    def _choose(self, shapes: _Shapes, samples: dict[str, list[CellsByName]]) -> str:
        """The dotted path of the records."""
        if self._is_replay:
            names = {path: names_in(sample) for path, sample in samples.items()}
            fitting = only_fitting_table(names, self._options, self._name, "records")
            if fitting is not None:
                return fitting
        path = shapes.candidates[0] if shapes.candidates else shapes.lone_record
        if path is None or shapes.is_error_message:
            raise RowsiftError(
                f"{self._name} is XML that holds no records",
                "If it is an error message, download the file again; otherwise export it as CSV or xlsx.",
            )
        return ".".join(path)

    def _is_quiet_week(self, shapes: _Shapes) -> bool:
        """Whether this is a replay on a file that has no record at all, under any name."""
        if not self._is_replay or shapes.candidates or shapes.is_error_message:
            return False
        path = shapes.lone_record
        return path is None or not has_expected_columns(
            self._flattener.values(shapes.samples[path][0], path), self._options
        )

    def _records(self, stream: XmlStream) -> Iterator[tuple[int, dict[str, Any] | Fault]]:
        """Each record's line and values. Only elements as deep as the records are looked at, or less deep."""
        depth = -1
        open_names: list[str] = []
        for kind, element in stream.events("start", "end"):
            if kind == "start":
                depth += 1
                if 0 < depth <= len(self._path):
                    open_names.append(local_name(element.tag))
                continue
            if 0 < depth <= len(self._path):
                record = self._record(element, tuple(open_names))
                if record is not None:
                    yield stream.line_of(element), record
                open_names.pop()
                stream.discard(element)
            depth -= 1

    def _record(self, element: Any, path: Path) -> dict[str, Any] | Fault | None:
        """An element beside the records that has their fields under another name is rejected, so that none is lost."""
        if path == self._path:
            return self._flattener.values(element, path)
        if len(path) != len(self._path) or path[:-1] != self._path[:-1]:
            return None
        shared_names = self._usual_names.intersection(self._flattener.values(element, path))
        if 2 * len(shared_names) <= len(self._usual_names):
            return None
        reason = f"is a <{path[-1]}> element, where the records are <{self._path[-1]}>"
        return Fault("another shape", reason, etree.tostring(element, encoding="unicode", with_tail=False))

    def _no_such_elements(self, path: str, known: list[str]) -> RowsiftError:
        remedy = f"Set records to one of: {listed(list(map(quoted, known)))}." if known else "Leave records unset."
        return RowsiftError(f"{self._name} has no elements at {quoted(path)}", remedy)


def _notes_on_unread(candidates: Collection[str], records: str) -> tuple[str, ...]:
    unread = [quoted(path) for path in candidates if not f"{path}.".startswith(f"{records}.")]
    return (f"Elements not read: {listed(unread)}. Set records to read them.",) if unread else ()


def _found_tables(samples: dict[str, list[CellsByName]], records: str) -> tuple[FoundTable, ...]:
    """The repeated elements, if there is a choice."""
    if len(samples) < 2:
        return ()
    return tuple(
        FoundTable(f"Elements {quoted(path)}", (("records", path),), preview_of(sample), path == records)
        for path, sample in samples.items()
    )


def _children(element: Any) -> list[Any]:
    return [child for child in element.iterchildren("*") if not child.tag.startswith(_SCHEMA_NAMESPACES)]


def _own_text(element: Any, children: list[Any]) -> str | None:
    """The text in an element. If there is some between its children, as in `a <b>bold</b> word`, it is all of it."""
    if not children:
        text = text_in(element).strip()
        return text if text else None
    pieces = [element.text, *(child.tail for child in children)]
    return text_in(element) if any(piece and not piece.isspace() for piece in pieces) else None


def _has_named_fields(elements: list[Any]) -> bool:
    """Whether they are the fields of a record, as in `<field name="id">7</field>`, and not records themselves."""
    if elements[0].get("name") is None:
        return False
    is_field_tag = local_name(elements[0].tag).lower() in ("field", "column", "col", "property", "attribute", "value")
    return is_field_tag and all(element.get("name") and element.tag == elements[0].tag for element in elements)


def _put(values: dict[str, Any], name: str, value: Any) -> None:
    """Where two values want one name, as an attribute and an element may, the later gets `name#2`."""
    free_name = name
    copies = 1
    while free_name in values:
        copies += 1
        free_name = f"{name}#{copies}"
    values[free_name] = value
