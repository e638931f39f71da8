"""Text in any encoding, as chunks of UTF-8.

Bytes that do not decode stay invalid in the chunks, so that a reader can reject just the record that holds them.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from operator import itemgetter
from typing import NamedTuple

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.inputs import Input

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WIDE_ENCODINGS = ("utf-16", "utf-32")
_SAMPLE_LINES = 1000
_HIGH_BYTES = bytes(range(0x80, 0x100))
# Greek, Cyrillic and Asian scripts fill whole words with such bytes. Latin scripts have a few among plain letters.
_WORD_OF_ANOTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
_WESTERN = "cp1252"
_LATIN_ENCODINGS = (_WESTERN, "cp1250", "cp1254", "cp1257", "iso8859-2")
# Most exports that are not UTF-8 are Western, so another Latin code page has to be likelier by this much.
_WESTERN_HEAD_START = 0.02
_CELL_BREAKS = bytes.maketrans(b',;"\t\r', b"\n" * 5)
# Text in another encoding is hardly ever valid UTF-8 by chance, so a small share of valid cells shows UTF-8.
_LEAST_UTF8_SHARE = 0.2
_DOUBTFUL_CONFIDENCE = 0.2
# Transcoding this much at a time stays in the processor's cache, and lets other threads run in between.
_PIECE_BYTES = 32 << 10

# A lone surrogate comes out as bytes that are invalid in UTF-8.
codecs.register_error("rowsift.mark", lambda error: ("\udcff", error.end))


class Chunk(NamedTuple):
    data: bytes
    fraction: float
    """How much of the file has been read with it."""
    last: bool


def is_utf8(data: bytes) -> bool:
    if data.isascii():
        return True
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


class Text:
    """A file as text. Its encoding is settled at the first byte outside ASCII, however late that comes."""

    def __init__(self, origin: Input, encoding: str | None, *, is_remembered: bool = False) -> None:
        """An encoding that is only remembered from an earlier file, or claimed by a server, gives way to UTF-8."""
        self.origin = origin
        self.notes: tuple[str, ...] = ()
        self.learned: tuple[tuple[str, object], ...] = ()
        """The `encoding` option that a profile should keep, if the encoding had to be guessed."""
        self._named = _named_codec(encoding or origin.charset, origin)
        self.encoding = self._named or "utf-8"
        self._is_settled = self._named is not None and encoding is not None and not is_remembered

    def chunks(self, first_size: int | None = None, *, scale: float = 1) -> Iterator[Chunk]:
        """The whole text, in chunks of `first_size` if that is given, and else a small one and then blocks."""
        later_size = first_size or int(scale * limits.BLOCK_BYTES)
        decoder = None
        is_first = True
        with closing(self.origin.pieces(first_size or limits.first_block_bytes(), later_size)) as pieces:
            for data, fraction, last in pieces:
                if not self._is_settled:
                    self._settle_encoding(data, is_first)
                byte_order_mark = codecs.BOM_UTF8 if is_first else b""
                if self.encoding != "utf-8":
                    if decoder is None:
                        decoder = codecs.getincrementaldecoder(self.encoding)("rowsift.mark")
                    with self.origin.guarded():
                        data = _transcoded(data.removeprefix(byte_order_mark), decoder, last)
                yield Chunk(data.removeprefix(byte_order_mark), fraction, last)
                is_first = False

    def whole_lines(
        self, first_size: int | None = None, newline: bytes = b"\n", *, scale: float = 1
    ) -> Iterator[Chunk]:
        """Chunks that end with `newline`, the last one too unless it is empty."""
        unfinished = bytearray()
        for data, fraction, last in self.chunks(first_size, scale=scale):
            first_end = data.find(newline)
            rest_of_line = len(data) if first_end < 0 else first_end + 1
            limits.check_record_size(len(unfinished) + rest_of_line, self.origin.name)
            if last and (unfinished or data) and not data.endswith(newline):
                data += newline
            end = data.rfind(newline) + 1
            if end or last:
                yield Chunk(_joined(unfinished, data, end), fraction, last)
                unfinished.clear()
            unfinished += data[end:]

    def head(self) -> bytes:
        """The start of the text, from which its format and dialect are told."""
        return next(self.chunks(limits.SAMPLE_BYTES)).data

    def _settle_encoding(self, data: bytes, is_first: bool) -> None:
        if is_first and (b"\0" in data or data.startswith(_WIDE_MARKS)):
            name = next(iter(_confidences(data)), None)
            if name is not None and name.startswith(_WIDE_ENCODINGS):
                self.encoding = name
                self._is_settled = True
                return
        if not data.isascii():
            self.encoding = self._encoding_of(_accented_lines(self.origin))
            self._is_settled = True

    def _encoding_of(self, sample: bytes) -> str:
        # chardet would read a whole UTF-8 file another way for the sake of one damaged record.
        utf8_share = _utf8_share(sample)
        if self._named is not None:
            return "utf-8" if utf8_share == 1 else self._named
        if utf8_share >= _LEAST_UTF8_SHARE:
            return "utf-8"
        name, confidence = guess_encoding(_accented_cells(sample))
        if name is None:
            raise RowsiftError(
                f"{self.origin.name} is not text or a known table format",
                "Export it as CSV or xlsx, or set encoding if it is text.",
            )
        if name != _WESTERN and confidence < _DOUBTFUL_CONFIDENCE:
            self.notes += (f"Read as {name}, on too little accented text to be sure. If it looks wrong, set encoding.",)
        self.learned = (("encoding", name),)
        return name


def _joined(start: bytearray, data: bytes, end: int) -> bytes:
    """`start` and the data up to `end`, with no copy where that is all of the data."""
    if not start and end == len(data):
        return data
    return b"".join((start, memoryview(data)[:end]))


def guess_encoding(accented_cells: Iterable[bytes]) -> tuple[str | None, float]:
    """The likeliest encoding of cells that are not UTF-8, or None if they are not text, and how sure that is."""
    sample = b" ".join(accented_cells)
    if _WORD_OF_ANOTHER_SCRIPT.search(sample):
        confidences = _confidences(sample)
    else:
        confidences = _confidences(sample, among=_LATIN_ENCODINGS)
        confidences[_WESTERN] = confidences.get(_WESTERN, 0) + _WESTERN_HEAD_START
    return max(confidences.items(), key=itemgetter(1), default=(None, 0))


def _confidences(sample: bytes, among: Iterable[str] | None = None) -> dict[str, float]:
    """How sure chardet is of each encoding, the likeliest first."""
    import chardet

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        include_encodings=among,
    )
    confidences: dict[str, float] = {}
    for guess in guesses:
        if guess["encoding"] is not None:
            confidences.setdefault(_codec(guess["encoding"]), guess["confidence"])
    return confidences


def _codec(name: str) -> str:
    return codecs.lookup(name).name.removesuffix("-sig")


def _named_codec(name: str | None, origin: Input) -> str | None:
    """The codec to read with, or None where the name does not decide it."""
    if name is None or origin.head(3).startswith((codecs.BOM_UTF8, *_WIDE_MARKS)):
        return None
    codec = _codec(name)
    # With no mark, these names do not say which byte comes first.
    return None if codec in _WIDE_ENCODINGS else codec


def _accented_lines(origin: Input) -> bytes:
    """The first lines that are not ASCII, wherever they are, and some from the end of the file."""
    lines: list[bytes] = []
    size = 0
    cut_off = b""
    with closing(origin.pieces(limits.SAMPLE_BYTES, limits.SAMPLE_BYTES)) as pieces:
        for piece, _, last in pieces:
            data = cut_off + piece
            # A piece of a very long line may end in the middle of a character.
            whole = data if last or len(data) > 2 * limits.SAMPLE_BYTES else data.rstrip(_HIGH_BYTES)
            cut_off = data[len(whole) :]
            accented = _without_ascii_lines(whole)
            lines += accented
            size += sum(map(len, accented))
            if not last and (len(lines) >= _SAMPLE_LINES or size > 2 * limits.SAMPLE_BYTES):
                # Exports that were joined may start in one encoding and go on in another.
                ending = _without_ascii_lines(origin.tail(limits.SAMPLE_BYTES).partition(b"\n")[2])
                lines = lines[:_SAMPLE_LINES] + ending[-_SAMPLE_LINES:]
                break
    return b"\n".join(lines).removeprefix(codecs.BOM_UTF8) + b"\n"


def _without_ascii_lines(data: bytes) -> list[bytes]:
    if data.isascii():
        return []
    return [line for line in data.splitlines() if not line.isascii()]


def _utf8_share(sample: bytes) -> float:
    """The share of the distinct accented cells that are valid UTF-8."""
    if is_utf8(sample):
        return 1
    cells = _accented_cells(sample)
    return sum(map(is_utf8, cells)) / len(cells)


def _accented_cells(sample: bytes) -> list[bytes]:
    """The distinct cells that are not ASCII. Figures and dates beside them would only blur a guess."""
    cells = sample.translate(_CELL_BREAKS).split(b"\n")
    return [cell for cell in dict.fromkeys(cells) if not cell.isascii()]


def _transcoded(data: bytes, decoder: codecs.IncrementalDecoder, last: bool) -> bytes:
    pieces = []
    for start in range(0, len(data), _PIECE_BYTES):
        text = decoder.decode(data[start : start + _PIECE_BYTES])
        pieces.append(text.encode(errors="surrogatepass"))
    pieces.append(decoder.decode(b"", last).encode(errors="surrogatepass"))
    return b"".join(pieces)
