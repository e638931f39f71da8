"""The children of one element of a large XML part, a run at a time.

The XML parser can read any run. Most are so plain that they can be cut up in bulk, which is many times quicker.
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

# Runs grow from the first size to the last, so that the first rows come at once.
_FIRST_BYTES = 64 << 10
_LAST_BYTES = 4 << 20

# For the patterns of plain runs.
SPACE = r"[ \t\n]"
TEXT = r"[^<&]*(?:&(?:lt|gt|quot|apos|amp|#[0-9]{1,7}|#x[0-9A-Fa-f]{1,6});[^<&]*)*"

# In these, what looks like a tag is none.
_ASIDE = re.compile(rb"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|(<[!?])", re.DOTALL)
_OTHER_ENCODING = re.compile(rb"""[^<]*<\?xml[^>]*encoding\s*=\s*["'](?!utf-?8["'])""", re.IGNORECASE)


class Children(Protocol):
    """Two ways to the same frame."""

    parent: str
    child: str
    plain: str
    """A pattern for one child, without namespace prefixes."""

    def from_elements(self, elements: list[Element]) -> pl.DataFrame: ...

    def from_tags(self, tags: "Tags") -> pl.DataFrame: ...


def read_children(part: Input, children: Children) -> Iterator[tuple[pl.DataFrame, float]]:
    """Each run, with the share read so far."""
    reader, size, rest, pending = _Reader(children), _FIRST_BYTES, b"", 0
    with part.open() as stream:
        while data := rest + (more := stream.read(size)):
            size, cut = max(size, min(stream.unpacked // 3, _LAST_BYTES)), reader.last_end(data)
            if not cut and more and len(data) < _LAST_BYTES and reader.is_between:
                rest = data
                continue
            run, rest = (data[:cut], data[cut:]) if cut else (data, b"")
            with reading(part.name):
                frame = reader.read(run, ends_a_child=bool(cut), in_bulk=stream.unpacked > limits.BULK_BYTES)
            pending = len(run) + (0 if frame.height else pending)
            limits.check_record_size(pending, part.name)
            yield frame, stream.fraction
        with reading(part.name):
            frame = reader.close()
    yield frame, 1.0


class _Reader:
    def __init__(self, children: Children) -> None:
        self._children, builder = children, TreeBuilder()
        self._top, self._parser = builder.start("top", {}), XMLParser(target=builder)
        self._parent: Element | None = None
        self._prefix = b""
        self.is_between = True
        """Every run so far has surely ended with a child. Once that is in doubt, the parser gets all the rest."""

    def last_end(self, data: bytes) -> int:
        """Where the last child ends, or 0."""
        if self._parent is None:
            start = re.search(rb"<([\w.-]+:)?%b[\s>]" % self._children.parent.encode(), data)
            self._prefix = start[1] or b"" if start else b""
        at = data.rfind(self._end_tag)
        return 0 if at < 0 else at + len(self._end_tag)

    @property
    def _end_tag(self) -> bytes:
        return b"</%b%b>" % (self._prefix, self._children.child.encode())

    def read(self, run: bytes, *, ends_a_child: bool, in_bulk: bool) -> pl.DataFrame:
        self.is_between &= ends_a_child
        if not (in_bulk and self.is_between and self._parent is not None):
            return self._parsed(run)
        if tags := self._plain(run):
            return self._children.from_tags(tags)
        # One odd child should not slow down thousands.
        middle = run.find(self._end_tag, len(run) // 2) + len(self._end_tag)
        if len(run) < _FIRST_BYTES or not len(run) // 2 < middle < len(run) or _ends_aside(run[:middle]):
            return self._parsed(run)
        return pl.concat([self.read(half, ends_a_child=True, in_bulk=True) for half in (run[:middle], run[middle:])])

    def close(self) -> pl.DataFrame:
        self._parser.close()
        return self._taken(leave_last=False)

    def _plain(self, run: bytes) -> "Tags | None":
        """The run without prefixes and with XML's own line ends, if it is plain."""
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

    def _parsed(self, run: bytes) -> pl.DataFrame:
        self.is_between &= not _ends_aside(run) and not _OTHER_ENCODING.match(run)
        self._parser.feed(run)
        return self._taken(leave_last=not self.is_between)

    def _taken(self, *, leave_last: bool) -> pl.DataFrame:
        if self._parent is None:
            self._parent = self._top.find(f".//{{*}}{self._children.parent}")
        finished: list[Element] = []
        if self._parent is not None:
            finished = self._parent[: -1 if leave_last else None]
            del self._parent[: len(finished)]
        return self._children.from_elements(finished)


def _ends_aside(run: bytes) -> bool:
    """Whether a comment or a CDATA section is left open. So it seems after a DOCTYPE, which may change any tag."""
    return any(found[1] for found in _ASIDE.finditer(run))


def without_references(text: pl.Series) -> pl.Series:
    """The characters that `&amp;` and the like stand for, as the parser has them."""
    return decoded(text, "&", "[^;]+;", lambda code: fromstring(f"<t>{code}</t>").text or "")


def decoded(text: pl.Series, start: str, rest: str, meaning: Callable[[str], str]) -> pl.Series:
    """With each code replaced, asking for its meaning once. A code is `start` and then a match of `rest`."""
    rows = text.str.contains(start, literal=True).arg_true()
    if rows.is_empty():
        return text
    some = text.gather(rows)
    codes = some.unique().str.extract_all(start + rest).explode(empty_as_null=False).unique()
    return with_rows(text, rows, some.str.replace_many({code: meaning(code) for code in codes})) if len(codes) else text
