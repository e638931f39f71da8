"""Text in any encoding, as chunks of UTF-8.

Bytes that do not decode stay invalid in the chunks, so that a reader can reject just the record that holds them.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import filterfalse, islice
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
_EVIDENCE_WINDOW = 1 << 20
_EVIDENCE_MARGIN = 256 << 10
_EVIDENCE_WORDS = 2000
_NOT_ASCII = bytes(range(0x80, 0x100))
_TO_SPACES = bytes.maketrans(b',;"', b"   ")
# What spreadsheets and exporters write. Rarer encodings win too many short files by chance.
_CANDIDATES = [
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    *("big5", "euc-jp", "gb18030", "iso2022-jp", "iso8859-2", "koi8-r"),
    *(f"utf-{bits}-{end}" for bits in (16, 32) for end in ("le", "be")),
]
# With no words around it, a `£` is as likely to be a Polish `Ł`.
_CONTEXT = b"the date and the amount of the order"
_DOUBTFUL = 0.2
_PIECE_BYTES = 32 << 10
_CONTROLS = bytes([*range(9), *range(14, 26)])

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
        if not self._encoding and (_is_binary(head) or (head.isascii() and b"\x1b$B" in head)):
            # UTF-16 and ISO-2022 spell everything in bytes that pass for ASCII.
            self._encoding = self._detected(head)
            if _is_binary(head) and not self._encoding.startswith("utf-"):
                raise RowsiftError(f"{origin.name} is not text or a known table format", "Export it as CSV or xlsx.")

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
            data = before + data + (more := stream.read(_EVIDENCE_MARGIN))
        if len(more) == _EVIDENCE_MARGIN:
            data = data.rstrip(_NOT_ASCII)  # It may end inside a character.
        if is_utf8(data):
            return "utf-8"
        accented = list(islice(filterfalse(bytes.isascii, data.translate(_TO_SPACES).split()), _EVIDENCE_WORDS))
        # A few damaged words in UTF-8 are rejects, and no reason to read the rest another way.
        if 2 * sum(map(is_utf8, accented)) >= len(accented):
            return "utf-8"
        # Repeats, figures and the ASCII around them say nothing of the encoding, and would drown what does.
        words = dict.fromkeys(re.sub(rb"[0-9][0-9.]*", b"1", word) for word in accented)
        return self._detected(b" ".join((_CONTEXT, *words)))

    def _detected(self, evidence: bytes) -> str:
        import chardet

        found = chardet.detect(evidence, prefer_superset=True, include_encodings=_CANDIDATES)
        name = codecs.lookup(found["encoding"] or "ascii").name
        if found["confidence"] < _DOUBTFUL:
            self.notes += (f"Read as {name}, on too little accented text to be sure. If it looks wrong, set encoding.",)
        return name


def _transcoded(data: bytes, decoder: codecs.IncrementalDecoder, last: bool) -> bytes:
    """In pieces, which stay in the processor's cache and let other threads run in between."""
    texts = (decoder.decode(data[start : start + _PIECE_BYTES]) for start in range(0, len(data), _PIECE_BYTES))
    pieces = [text.encode(errors="surrogatepass") for text in texts]
    return b"".join([*pieces, decoder.decode(b"", last).encode(errors="surrogatepass")])


def _is_binary(head: bytes) -> bool:
    head = head.rstrip(b"\0") or head
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return b"\0" in head and controls > max(2, len(head) // 50)
