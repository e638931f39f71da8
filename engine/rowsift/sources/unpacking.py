"""gzip, bz2, xz and zstd, known by their first bytes."""

import io
import sys
from collections.abc import Callable
from typing import IO, Any

PACKED_SUFFIXES = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")

_GZIP_START = b"\x1f\x8b"
_BZ2_BLOCK_STARTS = (b"1AY&SY", b"\x17rE8P\x90")
_XZ_START = b"\xfd7zXZ\0"
_ZSTD_STARTS = (b"\x28\xb5\x2f\xfd", b"P*M\x18")
_SMALLEST_READ = 4 << 10
_PACKED_READ = 16 << 10


class _SmallReads(io.RawIOBase):
    """Gives a hundredth of a file at a time. An unpacker that reads far ahead would overstate the progress."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file = file
        self._most = max(_SMALLEST_READ, size // 100)

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), self._most))
        buffer[: len(data)] = data
        return len(data)


class _JoinedStreams(io.RawIOBase):
    """Packed streams, end to end. The libraries' own readers stop without a word at one that starts badly."""

    def __init__(self, file: IO[bytes], new_unpacker: Callable[[], Any]) -> None:
        self._file = file
        self._new_unpacker = new_unpacker
        self._unpacker = new_unpacker()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._unpacker.eof:
                packed = self._start_of_next_stream()
                if not packed:
                    return 0
                self._unpacker = self._new_unpacker()
            elif self._unpacker.needs_input:
                packed = self._file.read(_PACKED_READ)
                if not packed:
                    raise EOFError("it ends before its last mark")
            data = self._unpacker.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _start_of_next_stream(self) -> bytes:
        """The bytes after any padding of zeros, or none at the end of the file."""
        packed: bytes = self._unpacker.unused_data.lstrip(b"\0")
        while not packed:
            more = self._file.read(_PACKED_READ)
            if not more:
                break
            packed = more.lstrip(b"\0")
        return packed


def unpacked(file: Any, size: int) -> Any:
    """A reader of the content of a file of `size` bytes, which is the file itself if it is not packed."""
    head = file.peek(10)
    if head.startswith(_GZIP_START):
        from isal import igzip

        return igzip.open(_SmallReads(file, size))  # type: ignore[no-untyped-call]
    if head.startswith(b"BZh") and head[4:10] in _BZ2_BLOCK_STARTS:
        import bz2

        return io.BufferedReader(_JoinedStreams(file, bz2.BZ2Decompressor))
    if head.startswith(_XZ_START):
        import lzma

        return io.BufferedReader(_JoinedStreams(file, lzma.LZMADecompressor))
    if head.startswith(_ZSTD_STARTS):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        return io.BufferedReader(_JoinedStreams(file, zstd.ZstdDecompressor))
    return file
