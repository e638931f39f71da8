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
from rowsift.sources import limits
from rowsift.sources.inputs import Input

_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_SAMPLE_WORDS = 2000
_WORD_BREAKS = bytes.maketrans(b',;"', b"   ")
# With no words around it, a `£` is as likely to be a Polish `Ł`.
_CONTEXT = b"the date and the amount of the order"
_DOUBTFUL = 0.2
_PIECE_BYTES = 32 << 10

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
        self.notes: tuple[str, ...] = ()
        # A mark outranks the option, which may have been saved for an earlier file. Nor does utf-16 name a byte order.
        named = _codec(encoding) if encoding and not origin.head(3).startswith(_MARKS) else None
        # None while everything read so far is ASCII.
        self._encoding = None if named in ("utf-16", "utf-32") else named

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    def chunks(self, first_size: int | None = None, *, scale: float = 1) -> Iterator[Chunk]:
        sizes = first_size or limits.first_block_bytes(), first_size or int(scale * limits.BLOCK_BYTES)
        decoder = None
        with self.origin.open() as stream, closing(stream.pieces(*sizes)) as pieces:
            for number, (data, fraction, last) in enumerate(pieces):
                order_mark = b"" if number else codecs.BOM_UTF8
                if not self._encoding and not number and _is_wide(data):
                    self._encoding = self._detected(data)
                elif not self._encoding and not data.isascii():
                    self._encoding = self._detected(sample) if (sample := _sample(self.origin)) else "utf-8"
                if self.encoding != "utf-8":
                    decoder = decoder or codecs.getincrementaldecoder(self.encoding)("rowsift.mark")
                    with self.origin.guarded():
                        data = _transcoded(data.removeprefix(order_mark), decoder, last)
                yield Chunk(data.removeprefix(order_mark), fraction, last)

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

    def _detected(self, sample: bytes) -> str:
        import chardet

        found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
        if not found["encoding"]:
            raise RowsiftError(f"{self.origin.name} is not text or a known table format", "Export it as CSV or xlsx.")
        name = _codec(found["encoding"])
        if found["confidence"] < _DOUBTFUL:
            self.notes += (f"Read as {name}, on too little accented text to be sure. If it looks wrong, set encoding.",)
        return name


def _codec(name: str) -> str:
    return codecs.lookup(name).name.removesuffix("-sig")


def _is_wide(data: bytes) -> bool:
    """UTF-16 pads ASCII with zeros."""
    return b"\0" in data and data.rstrip(b"\0").count(0) > max(2, len(data) // 50)


def _sample(origin: Input) -> bytes | None:
    """The first accented words, however late: in a table, figures and ASCII would drown them.

    None if most are UTF-8. For one damaged word, chardet would read all the others another way.
    """
    with origin.open() as stream, closing(stream.pieces(limits.SAMPLE_BYTES, limits.SAMPLE_BYTES)) as pieces:
        texts = (piece[0] for piece in pieces)
        data = next(filterfalse(bytes.isascii, texts), b"") + next(texts, b"")
    words = list(islice(filterfalse(bytes.isascii, data.translate(_WORD_BREAKS).split()), _SAMPLE_WORDS))
    if 2 * sum(map(is_utf8, words)) >= len(words):
        return None
    return b" ".join((*dict.fromkeys(re.sub(rb"[0-9][0-9.]*", b"1", word) for word in words), _CONTEXT))


def _transcoded(data: bytes, decoder: codecs.IncrementalDecoder, last: bool) -> bytes:
    """In pieces, which stay in the processor's cache and let other threads run in between."""
    texts = (decoder.decode(data[start : start + _PIECE_BYTES]) for start in range(0, len(data), _PIECE_BYTES))
    pieces = [text.encode(errors="surrogatepass") for text in texts]
    return b"".join([*pieces, decoder.decode(b"", last).encode(errors="surrogatepass")])
