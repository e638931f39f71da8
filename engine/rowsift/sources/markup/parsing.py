"""The text of a markup file, and a safe way to stream XML."""

import codecs
import re
from collections.abc import Iterator
from typing import Any, Literal

from lxml import etree

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.declaration import SourceFile
from rowsift.sources.decoding import Text
from rowsift.wording import printable

_DECLARED_ENCODING = re.compile(
    rb"""<(?:\?xml[^>]*?encoding|meta[^>]*?charset)\s*=\s*["']?(?P<name>[\w:.-]+)""", re.IGNORECASE
)
# Browsers read what is declared as one of these as Windows-1252, so pages are written that way.
_MEANS_WINDOWS_1252 = ("ascii", "iso8859-1")
_FEED_BYTES = 64 << 10


def declared_encoding(markup: bytes) -> str | None:
    declared = _DECLARED_ENCODING.search(markup, 0, limits.SAMPLE_BYTES)
    return known_encoding(declared["name"].decode()) if declared else None


def known_encoding(name: str) -> str | None:
    """Python's name for a declared encoding, or None if it knows of no such text encoding."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return None
    codec = codecs.lookup(name).name
    return "cp1252" if codec in _MEANS_WINDOWS_1252 else codec


def markup_text(file: SourceFile) -> Text:
    """The file in the encoding that it declares. Templates often claim UTF-8 wrongly, so that claim is not taken."""
    declared = declared_encoding(file.text_head)
    if file.options.encoding or declared is None or declared.startswith("utf"):
        return file.text
    return Text(file.origin, declared, is_remembered=True)


class XmlStream:
    """Parses an XML file a piece at a time. Whoever reads it discards the elements that they are done with."""

    def __init__(self, text: Text) -> None:
        self.fraction_read = 0.0
        self.bytes_read = 0
        self._text = text
        self._path = text.origin.name
        self._blank_lines_above = 0
        self._bytes_at_discard = 0

    def events(self, *kinds: Literal["start", "end"], tags: tuple[str, ...] | None = None) -> Iterator[tuple[str, Any]]:
        """Each "start" or "end" of an element, with that element."""
        parser = etree.XMLPullParser(
            kinds,
            tag=tags,
            encoding="utf-8",
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            huge_tree=True,
            remove_comments=True,
            remove_pis=True,
        )
        is_checked = False
        try:
            for piece in self._pieces():
                parser.feed(piece)
                for kind, element in parser.read_events():
                    if not is_checked:
                        self._refuse_entities(element)
                        is_checked = True
                    yield kind, element
            parser.close()
            yield from parser.read_events()
        except etree.XMLSyntaxError as error:
            raise self._not_well_formed(error) from None

    def line_of(self, element: Any) -> int:
        return int(element.sourceline) + self._blank_lines_above

    def discard(self, element: Any) -> None:
        """Frees a finished element, and those before it under the same parent."""
        self._bytes_at_discard = self.bytes_read
        element.clear(keep_tail=True)
        while element.getprevious() is not None:
            del element.getparent()[0]

    def _pieces(self) -> Iterator[bytes]:
        for data, fraction_read, _ in self._text.chunks(_FEED_BYTES):
            if not self.bytes_read:
                # Templates often leave blank lines above the XML declaration, which the parser would refuse.
                start = len(data) - len(data.lstrip())
                self._blank_lines_above += data.count(b"\n", 0, start)
                data = data[start:]
            self.fraction_read = fraction_read
            self.bytes_read += len(data)
            limits.check_record_size(self.bytes_read - len(data) - self._bytes_at_discard, self._path)
            yield data

    def _refuse_entities(self, element: Any) -> None:
        """An entity can name a file to read, or grow without end. Left unexpanded, it would leave a hole in a value."""
        definitions = element.getroottree().docinfo.internalDTD
        if definitions is not None and definitions.entities():
            raise RowsiftError(f"{self._path} defines XML entities, which are not read", "Export it without them.")

    def _not_well_formed(self, error: Any) -> RowsiftError:
        problem = printable(re.sub(r", line \d+, column \d+", "", error.msg or "").strip()[:120])
        line = (error.lineno or 1) + self._blank_lines_above
        return RowsiftError(
            f"{self._path} is damaged or cut short: it is not well-formed XML at line {line:,} ({problem})",
            "Correct it, or export it again.",
        )


def local_name(tag: str) -> str:
    """The name of an element or attribute without its namespace."""
    return tag.rpartition("}")[2]


def text_in(element: Any) -> str:
    """All the text inside an element. An entity that is defined in some other file stays as it is spelled."""
    return "".join(element.itertext()) if len(element) else element.text or ""
