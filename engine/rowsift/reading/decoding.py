"""Text in any encoding, as chunks of UTF-8.

Bytes that do not decode stay invalid in the chunks, so that a reader can reject just the record that holds them.
"""

import codecs
import re
from collections.abc import Iterator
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
_EVIDENCE_BYTES = 32 << 10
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
        self.is_short = len(head) < limits.SAMPLE_BYTES
        self._bom = next((bom for bom in _BOMS if head.startswith(bom)), b"")
        # None while everything read so far is ASCII.
        self._encoding = _BOMS.get(self._bom) or (encoding and codecs.lookup(encoding).name.removesuffix("-sig"))
        if self._encoding in ("utf-16", "utf-32"):
            self._encoding += "-le"
        if not self._encoding and _is_binary(head):
            self._encoding = _detected(head)
            if not self._encoding.startswith(("utf-16", "utf-32")):
                raise RowsiftError(f"{origin.name} is not text or a known table format", "Export it as CSV or xlsx.")
        elif not self._encoding and head.isascii() and b"\x1b$B" in head:
            self._encoding = _detected(head)  # ISO-2022 spells Japanese in ASCII.

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    def chunks(self, first_size: int | None = None) -> Iterator[Chunk]:
        size, decoder = first_size or limits.first_block_bytes(), None
        with self.origin.open() as stream:
            stream.read(len(self._bom))
            last = False
            while not last:
                data = stream.read(size := stream.size_to_line_end(size))
                last = len(data) < size
                if not self._encoding and not data.isascii():
                    self._encoding = self._encoding_at_first_accent()
                if self.encoding != "utf-8":
                    decoder = decoder or codecs.getincrementaldecoder(self.encoding)("rowsift.mark")
                    with self.origin.guarded():
                        data = _transcoded(data, decoder, last)
                yield Chunk(data, stream.fraction, last)
                size = first_size or limits.BLOCK_BYTES

    def whole_lines(self, first_size: int | None = None, newline: bytes = b"\n") -> Iterator[Chunk]:
        """Chunks that end with `newline`, the last one too unless it is empty."""
        rest = b""
        for data, fraction, last in self.chunks(first_size):
            limits.check_record_size(len(rest) + (data.find(newline) + 1 or len(data)), self.origin.name)
            if last:
                data = rest + data
                yield Chunk(data + newline if data and not data.endswith(newline) else data, 1.0, True)
            elif end := data.rfind(newline) + 1:
                is_whole = not rest and end == len(data)
                yield Chunk(data if is_whole else b"".join((rest, memoryview(data)[:end])), fraction, False)
                rest = data[end:]
            else:
                rest += data

    def head(self) -> bytes:
        return next(self.chunks(limits.SAMPLE_BYTES)).data

    def _encoding_at_first_accent(self) -> str:
        with self.origin.open() as stream:
            before = b""
            while (data := stream.read(_EVIDENCE_WINDOW)) and data.isascii():
                before = data[-200:]
            data = before + data + stream.read(_EVIDENCE_WINDOW)
        evidence, size, position = [], 0, 0
        while size < _EVIDENCE_BYTES and (accent := _NOT_ASCII.search(data, position)):
            start = max(data.rfind(b"\n", position, accent.start()) + 1, position, accent.start() - 200)
            # Stopping at a line end or a space never cuts a character in two.
            position = (
                data.find(b"\n", accent.end(), start + 2000) + 1 or data.find(b" ", start + 2000) + 1 or len(data)
            )
            evidence.append(data[start:position])
            size += position - start
        if position == len(data) >= _EVIDENCE_WINDOW:
            evidence[-1] = evidence[-1].rstrip(bytes(range(0x80, 0x100)))
        if 2 * sum(map(is_utf8, evidence)) >= len(evidence):
            return "utf-8"
        return _detected(b"".join(evidence)) or "utf-8"


def _transcoded(data: bytes, decoder: codecs.IncrementalDecoder, last: bool) -> bytes:
    """In pieces, which stay in the processor's cache and let other threads run in between."""
    texts = (decoder.decode(data[start : start + _PIECE_BYTES]) for start in range(0, len(data), _PIECE_BYTES))
    pieces = [text.encode(errors="surrogatepass") for text in texts]
    return b"".join([*pieces, decoder.decode(b"", last).encode(errors="surrogatepass")])


def _is_binary(head: bytes) -> bool:
    head = head.rstrip(b"\0") or head
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return b"\0" in head and controls > max(2, len(head) // 50)


def _detected(data: bytes) -> str:
    import chardet

    name = chardet.detect(data, prefer_superset=True)["encoding"]
    return codecs.lookup(name).name if name else ""
