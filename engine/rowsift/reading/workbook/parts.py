"""The XML parts of a workbook: its sheets, their number formats and the strings they share."""

import posixpath
import re
import threading
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from rowsift.errors import RowsiftError
from rowsift.reading import limits
from rowsift.reading.decoding import is_utf8
from rowsift.reading.inputs import Input, reading
from rowsift.reading.workbook.numbers import BUILT_IN_FORMATS, Speller, speller

_FEED_BYTES = 64 << 10
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}
PLAIN_TEXT = r"[^<&\r]*(?:&(?:lt|gt|quot|apos|amp);[^<&\r]*)*"
PLAIN_STRING = rf'<t(?: xml:space="preserve")?>({PLAIN_TEXT})</t>'
_PLAIN_ITEM = re.compile(f"<si>{PLAIN_STRING}</si>|(.)", re.DOTALL)
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_")


class Sheet(NamedTuple):
    name: str
    part: str
    is_hidden: bool


class Batch(NamedTuple):
    """Some children of an element, in one form or the other."""

    elements: list[Element]
    matches: list[tuple[str, ...]]
    fraction: float


def children(part: Input, parent_name: str, end_tag: bytes, plain: re.Pattern[str]) -> Iterator[Batch]:
    """The children of one element, a few at a time.

    A run of them that `plain` matches throughout bypasses the XML parser, which takes several times as long.
    The last group of `plain` catches any other character.
    """
    builder = TreeBuilder()
    top, parser, parent = builder.start("top", {}), XMLParser(target=builder), None
    with part.open() as stream:
        rest, pending, is_between_children = b"", 0, True
        while data := rest + stream.read(_FEED_BYTES):
            whole, found, rest = data.rpartition(end_tag)
            data, rest = (whole + found, rest) if found else (data, b"")
            # In a comment or a CDATA section, an end tag ends nothing.
            is_between_children &= bool(found) and b"<!" not in data and b"<?" not in data[5:]
            if parent is not None and is_between_children and is_utf8(data):
                matches = plain.findall(data.decode())
                if not any(map(itemgetter(-1), matches)):
                    yield Batch([], matches, stream.fraction)
                    continue
            with reading(part.name):
                parser.feed(data)
            parent = top.find(f".//{{*}}{parent_name}") if parent is None else parent
            if parent is not None and (count := len(parent) - (not is_between_children)) > 0:
                finished, pending = parent[:count], 0
                del parent[:count]
                yield Batch(finished, [], stream.fraction)
            limits.check_record_size(pending := pending + len(data), part.name)
        with reading(part.name):
            parser.close()
        yield Batch(list(() if parent is None else parent), [], 1.0)


def without_entities(text: str) -> str:
    for entity, character in _ENTITIES.items() if "&" in text else ():
        text = text.replace(entity, character)
    return text


def rich_text(element: Element) -> str:
    """The text of a string item, without its phonetic guide."""
    if len(element) == 1 and not len(element[0]):
        text = element[0].text or ""
    else:
        pieces = [*element.iterfind("{*}t"), *element.iterfind("{*}r/{*}t")]
        text = "".join(piece.text or "" for piece in pieces)
    return text


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


class Workbook:
    def __init__(self, archive: Input, members: list[str]) -> None:
        self._archive, self._members = archive, {member.lower().replace("\\", "/"): member for member in members}
        book = next((part for _, kind, part in self._related("") if kind == "officeDocument"), "xl/workbook.xml")
        related = self._related(book)
        sheets = {key: part for key, kind, part in related if kind == "worksheet"}
        by_kind = {kind: part for _, kind, part in related}
        root = self._tree(book)
        self.sheets = [
            Sheet(sheet.get("name", ""), sheets[key], sheet.get("state", "visible") != "visible")
            for sheet in root.iterfind(".//{*}sheet")
            for attribute, key in sheet.items()
            if attribute.endswith("}id") and key in sheets
        ]
        if not self.sheets:
            raise RowsiftError(f"{archive.name} is not a workbook with sheets", "Export the table as CSV or xlsx.")
        from_1904 = any(item.get("date1904") in ("1", "true") for item in root.iterfind(".//{*}workbookPr"))
        self.spellers = _spellers(self._tree(by_kind.get("styles", "")), from_1904)
        self.strings = SharedStrings(self.part(by_kind.get("sharedStrings", "xl/sharedStrings.xml")))

    def part(self, name: str) -> Input | None:
        member = self._members.get(name.lower())
        return self._archive.inside(member) if member else None

    def _tree(self, name: str) -> Element:
        if (part := self.part(name)) is None:
            return Element("absent")
        data, parser = part.head(limits.RECORD_BYTES), XMLParser()
        with reading(part.name):
            parser.feed(data)
            root: Element = parser.close()
        return root

    def _related(self, name: str) -> list[tuple[str, str, str]]:
        """The id, kind and name of each part that this one refers to."""
        folder, base = posixpath.split(name)
        return [
            (
                link.get("Id", ""),
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in self._tree(posixpath.join(folder, "_rels", f"{base}.rels"))
        ]


class SharedStrings(dict[str, str]):
    """By index, as a sheet spells it. They are read only as far as they are needed, so first rows come at once."""

    def __init__(self, part: Input | None) -> None:
        self._unread = children(part, "sst", b"</si>", _PLAIN_ITEM) if part else iter(())
        self._lock = threading.Lock()

    def __missing__(self, key: str) -> str:
        key = str(int(key))
        with self._lock:
            while key not in self and (batch := next(self._unread, None)):
                texts = [*map(rich_text, batch.elements), *(without_entities(text) for text, _ in batch.matches)]
                self.update({str(index): unescaped(text) for index, text in enumerate(texts, len(self))})
        if (text := self.get(key)) is None:
            raise ValueError(f"shared string {key} is missing")
        return text


def _spellers(styles: Element, from_1904: bool) -> dict[str, Speller]:
    """By a cell's style attribute."""
    formats = {str(number): code for number, code in BUILT_IN_FORMATS.items()}
    formats |= {item.get("numFmtId", ""): item.get("formatCode", "") for item in styles.iterfind("{*}numFmts/*")}
    by_id = {key: speller(code, from_1904) for key, code in formats.items()}
    spellers: dict[str, Speller] = {
        str(index): by_id[key]
        for index, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if (key := style.get("numFmtId", "")) in by_id
    }
    return spellers | ({"": spellers["0"]} if "0" in spellers else {})
