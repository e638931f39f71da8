"""Streams the children of one element of a large XML part, such as the rows of a sheet, a run at a time.

The XML parser can read any run. But most runs are so plain that one pattern can prove it, and those are cut up in bulk
by `tags.py`, which is many times quicker. Each is whole children, so the parser does not miss them.
"""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Protocol
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, fromstring

import polars as pl

from rowsift.series import matches, with_rows
from rowsift.sources import limits
from rowsift.sources.decoding import is_utf8
from rowsift.sources.inputs import Input, reading

if TYPE_CHECKING:
    from rowsift.sources.xlsx.tags import Tags

# Runs grow from the first size to the largest, so that the first rows come at once.
_FIRST_BYTES = 64 << 10
_LARGEST_BYTES = 4 << 20

# For the patterns of plain runs.
SPACE = r"[ \t\n]"
TEXT = r"[^<&]*(?:&(?:lt|gt|quot|apos|amp|#[0-9]{1,7}|#x[0-9A-Fa-f]{1,6});[^<&]*)*"

# In comments, CDATA sections and instructions, what looks like a tag is none.
_ASIDE = re.compile(rb"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|(?P<unclosed><[!?])", re.DOTALL)
_OTHER_ENCODING = re.compile(rb"""[^<]*<\?xml[^>]*encoding\s*=\s*["'](?!utf-?8["'])""", re.IGNORECASE)


class Children(Protocol):
    """What to read, and two ways of making the same frame of it."""

    parent: str
    child: str
    plain: str
    """A pattern for one plain child, without namespace prefixes."""

    def from_elements(self, elements: list[Element]) -> pl.DataFrame: ...

    def from_tags(self, tags: "Tags") -> pl.DataFrame: ...


def read_children(part: Input, children: Children) -> Iterator[tuple[pl.DataFrame, float]]:
    """A frame for each run, with the share of the part read so far."""
    reader = _Reader(children)
    size = _FIRST_BYTES
    data = b""
    bytes_since_last_child = 0
    with part.open() as stream:
        while True:
            more = stream.read(size)
            data += more
            if not data:
                break
            size = max(size, min(stream.unpacked // 3, _LARGEST_BYTES))
            end = reader.end_of_last_child(data)
            if not end and more and len(data) < _LARGEST_BYTES and reader.is_between_children:
                continue
            run = data[:end] if end else data
            data = data[len(run) :]
            with reading(part.name):
                frame = reader.read(run, ends_with_child=end > 0, in_bulk=stream.unpacked > limits.BULK_BYTES)
            if frame.height:
                bytes_since_last_child = 0
            bytes_since_last_child += len(run)
            limits.check_record_size(bytes_since_last_child, part.name)
            yield frame, stream.fraction
        with reading(part.name):
            frame = reader.close()
    yield frame, 1.0


class _Reader:
    def __init__(self, children: Children) -> None:
        self._children = children
        builder = TreeBuilder()
        # An element around the document, through which the tree can be reached while it grows.
        self._outer = builder.start("outer", {})
        self._parser = XMLParser(target=builder)
        self._parent: Element | None = None
        self._prefix = b""
        self.is_between_children = True
        """Whether every run so far has surely ended with a child. Once in doubt, the parser gets all the rest."""

    def end_of_last_child(self, data: bytes) -> int:
        """The position after the last closing tag of a child, or 0 if there is none."""
        if self._parent is None:
            opening = re.search(rb"<((?:[\w.-]+:)?)%b[\s>]" % self._children.parent.encode(), data)
            self._prefix = opening[1] if opening else b""
        start = data.rfind(self._closing_tag)
        return 0 if start < 0 else start + len(self._closing_tag)

    def read(self, run: bytes, *, ends_with_child: bool, in_bulk: bool) -> pl.DataFrame:
        if not ends_with_child:
            self.is_between_children = False
        if not (in_bulk and self.is_between_children and self._parent is not None):
            return self._parse(run)
        tags = self._plain_tags(run)
        if tags is not None:
            return self._children.from_tags(tags)
        # One odd child should not slow down thousands, so each half gets its own chance.
        middle = run.find(self._closing_tag, len(run) // 2) + len(self._closing_tag)
        can_halve = len(run) >= _FIRST_BYTES and len(run) // 2 < middle < len(run) and not _ends_in_aside(run[:middle])
        if not can_halve:
            return self._parse(run)
        halves = (run[:middle], run[middle:])
        return pl.concat([self.read(half, ends_with_child=True, in_bulk=True) for half in halves])

    def close(self) -> pl.DataFrame:
        self._parser.close()
        return self._take_parsed(is_last_unfinished=False)

    @property
    def _closing_tag(self) -> bytes:
        return b"</%b%b>" % (self._prefix, self._children.child.encode())

    def _plain_tags(self, run: bytes) -> "Tags | None":
        """The tags of the run, without prefixes and with XML's own line ends. None unless it is plain."""
        from rowsift.sources.xlsx.tags import Tags

        if self._prefix:
            run = run.replace(b"<" + self._prefix, b"<").replace(b"</" + self._prefix, b"</")
        if b"\r" in run:
            run = run.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not is_utf8(run):
            return None
        whole = pl.Series([run])
        is_plain = matches(whole.cast(pl.String), f"(?:{SPACE}*(?:{self._children.plain}))+").item()
        return Tags(run, whole) if is_plain else None

    def _parse(self, run: bytes) -> pl.DataFrame:
        if _ends_in_aside(run) or _OTHER_ENCODING.match(run):
            self.is_between_children = False
        self._parser.feed(run)
        return self._take_parsed(is_last_unfinished=not self.is_between_children)

    def _take_parsed(self, *, is_last_unfinished: bool) -> pl.DataFrame:
        """Takes the finished children out of the tree, so that it stays small."""
        if self._parent is None:
            self._parent = self._outer.find(f".//{{*}}{self._children.parent}")
        if self._parent is None:
            return self._children.from_elements([])
        finished = self._parent[:-1] if is_last_unfinished else self._parent[:]
        del self._parent[: len(finished)]
        return self._children.from_elements(finished)


def _ends_in_aside(run: bytes) -> bool:
    """Whether a comment or CDATA section is left open. A DOCTYPE counts as one, since it may change any later tag."""
    return any(found["unclosed"] for found in _ASIDE.finditer(run))


def without_references(text: pl.Series) -> pl.Series:
    """The text with the characters that `&amp;` and the like stand for, as the parser has them."""
    return decoded(text, "&", "[^;]+;", lambda reference: fromstring(f"<t>{reference}</t>").text or "")


def decoded(text: pl.Series, start: str, rest: str, meaning: Callable[[str], str]) -> pl.Series:
    """The text with each code replaced by its meaning. A code is `start`, and then a match of the pattern `rest`."""
    rows = text.str.contains(start, literal=True).arg_true()
    if rows.is_empty():
        return text
    coded = text.gather(rows)
    codes = coded.unique().str.extract_all(start + rest).explode(empty_as_null=False).unique()
    if codes.is_empty():
        return text
    return with_rows(text, rows, coded.str.replace_many({code: meaning(code) for code in codes}))
