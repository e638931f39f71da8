"""Text in any encoding, as chunks of UTF-8.

Bytes that do not decode stay invalid in the chunks, so that a reader can reject just the record that holds them.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from rowsift.errors import RowsiftError
from rowsift.reading import limits
from rowsift.reading.inputs import Input

_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_EVIDENCE_WINDOW = 2 << 20
_EVIDENCE_BYTES = 16 << 10
# What spreadsheets and exporters write. Rarer encodings win too many short files by chance.
_LEGACY_ENCODINGS = [
    *(f"cp{page}" for page in (*range(1250, 1259), 850, 866, 874, 932, 949)),
    *("big5", "euc-jp", "gb18030", "iso8859-2", "koi8-r", "mac-roman"),
]
# A lone `£` fits many encodings, and chardet then answers with next to no confidence.
_LEAST_CONFIDENCE = 0.03
_USUAL_ENCODING = "cp1252"
_WORD_END = re.compile(rb'[\s,;"]')
_PIECE_BYTES = 32 << 10
_CONTROLS = bytes([*range(9), *range(14, 26)])
_NOT_ASCII = re.compile(rb"[\x80-\xff]")

codecs.register_error("rowsift.mark", lambda error: ("\udcff", error.end))


class Chunk(NamedTuple):
    data: bytes
    fraction: float
    last: bool


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


class Text:
    def __init__(self, origin: Input, encoding: str | None) -> None:
        self.origin = origin
        head = origin.head(limits.SAMPLE_BYTES)
        self.notes: tuple[str, ...] = ()
        self.is_short = len(head) < limits.SAMPLE_BYTES
        self._bom = next((bom for bom in _BOMS if head.startswith(bom)), b"")
        # None while everything read so far is ASCII.
        self._encoding = _BOMS.get(self._bom) or (encoding and codecs.lookup(encoding).name.removesuffix("-sig"))
        if self._encoding in ("utf-16", "utf-32"):
            self._encoding += "-le"
        if not self._encoding and _is_binary(head):
            self._encoding = _detected(head)[0]
            if not self._encoding.startswith(("utf-16", "utf-32")):
                raise RowsiftError(f"{origin.name} is not text or a known table format", "Export it as CSV or xlsx.")
        elif not self._encoding and head.isascii() and b"\x1b$B" in head:
            self._encoding = _detected(head)[0]  # ISO-2022 spells Japanese in ASCII.

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    def chunks(self, first_size: int | None = None, *, scale: float = 1) -> Iterator[Chunk]:
        size, decoder = first_size or limits.first_block_bytes(), None
        with (
            self.origin.open() as stream,
            closing(stream.pieces(len(self._bom), size, first_size or int(scale * limits.BLOCK_BYTES))) as pieces,
        ):
            for data, fraction, last in pieces:
                if not self._encoding and not data.isascii():
                    self._encoding = self._encoding_at_first_accent()
                if self.encoding != "utf-8":
                    decoder = decoder or codecs.getincrementaldecoder(self.encoding)("rowsift.mark")
                    with self.origin.guarded():
                        data = _transcoded(data, decoder, last)
                yield Chunk(data, fraction, last)

    def whole_lines(
        self, first_size: int | None = None, newline: bytes = b"\n", *, scale: float = 1
    ) -> Iterator[Chunk]:
        """Chunks that end with `newline`, the last one too unless it is empty."""
        rest = bytearray()
        for data, fraction, last in self.chunks(first_size, scale=scale):
            limits.check_record_size(len(rest) + (data.find(newline) + 1 or len(data)), self.origin.name)
            if last and (rest or data) and not data.endswith(newline):
                data += newline
            end = data.rfind(newline) + 1
            if end or last:
                is_whole = not rest and end == len(data)
                yield Chunk(data if is_whole else b"".join((rest, memoryview(data)[:end])), fraction, last)
                rest.clear()
            rest += data[end:]

    def head(self) -> bytes:
        return next(self.chunks(limits.SAMPLE_BYTES)).data

    def _encoding_at_first_accent(self) -> str:
        with self.origin.open() as stream:
            before = b""
            while (data := stream.read(_EVIDENCE_WINDOW)) and data.isascii():
                before = data[-200:]
            data = before + data + (more := stream.read(_EVIDENCE_WINDOW))
        is_whole = len(more) < _EVIDENCE_WINDOW
        with suppress(UnicodeDecodeError):
            codecs.utf_8_decode(data, "strict", is_whole)
            return "utf-8"
        words = _accented_words(data, is_whole)
        return "utf-8" if 2 * sum(map(is_utf8, words)) >= len(words) else self._legacy_encoding(words)

    def _legacy_encoding(self, words: list[bytes]) -> str:
        # A word says no more for being repeated. After a space, chardet would take each `£` for a Cyrillic initial.
        evidence = b"\n".join(dict.fromkeys(words))
        name, confidence = _detected(evidence, _LEGACY_ENCODINGS)
        if confidence >= _LEAST_CONFIDENCE:
            return name
        self.notes += (
            "There is too little accented text to be sure of the encoding. If it looks wrong, set encoding.",
        )
        return name if name and "\ufffd" in evidence.decode(_USUAL_ENCODING, "replace") else _USUAL_ENCODING


def _accented_words(data: bytes, is_whole: bool) -> list[bytes]:
    """The ASCII around them says nothing of the encoding, and would drown what does."""
    words, size, position = list[bytes](), 0, 0
    while size < _EVIDENCE_BYTES and (accent := _NOT_ASCII.search(data, position)):
        start = max(position, accent.start() - 30)
        before = _WORD_END.split(data[start : accent.start()])[-1]
        end = _WORD_END.search(data, accent.end())
        if end is None and words and not is_whole:
            break  # It may be cut inside a character.
        position = end.start() if end else len(data)
        words.append(before + data[accent.start() : position])
        size += len(words[-1])
    return words


def _transcoded(data: bytes, decoder: codecs.IncrementalDecoder, last: bool) -> bytes:
    """In pieces, which stay in the processor's cache and let other threads run in between."""
    texts = (decoder.decode(data[start : start + _PIECE_BYTES]) for start in range(0, len(data), _PIECE_BYTES))
    pieces = [text.encode(errors="surrogatepass") for text in texts]
    return b"".join([*pieces, decoder.decode(b"", last).encode(errors="surrogatepass")])


def _is_binary(head: bytes) -> bool:
    head = head.rstrip(b"\0") or head
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return b"\0" in head and controls > max(2, len(head) // 50)


def _detected(data: bytes, among: list[str] | None = None) -> tuple[str, float]:
    import chardet

    found = chardet.detect(data, prefer_superset=True, include_encodings=among)
    return (codecs.lookup(found["encoding"]).name, found["confidence"]) if found["encoding"] else ("", 0)
