"""gzip, bz2, xz and zstd, known by their first bytes."""

import io
import sys
from collections.abc import Callable
from itertools import chain
from typing import IO, Any

_LEAST_SIP = 4 << 10
_GULP = 16 << 10


class _Sipped(io.RawIOBase):
    """Gives a hundredth of a file at a time. An unpacker that reads far ahead would overstate the progress."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._most = file, max(_LEAST_SIP, size // 100)

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), self._most))
        buffer[: len(data)] = data
        return len(data)


class _Streams(io.RawIOBase):
    """Packed streams, end to end. The libraries' own readers stop without a word at one that starts badly."""

    def __init__(self, file: IO[bytes], new_unpacker: Callable[[], Any]) -> None:
        self._file, self._new_unpacker, self._unpacker = file, new_unpacker, new_unpacker()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._unpacker.eof:
                rest = chain([self._unpacker.unused_data], iter(lambda: self._file.read(_GULP), b""))
                if not (packed := next(filter(None, (one.lstrip(b"\0") for one in rest)), b"")):
                    return 0
                self._unpacker = self._new_unpacker()
            elif self._unpacker.needs_input and not (packed := self._file.read(_GULP)):
                raise EOFError("it ends before its last mark")
            data = self._unpacker.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)


def unpacked(file: IO[bytes], head: bytes, size: int) -> Any:
    if head.startswith(b"\x1f\x8b"):
        from isal import igzip

        return igzip.open(_Sipped(file, size))  # type: ignore[no-untyped-call]
    if head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        import bz2

        return io.BufferedReader(_Streams(file, bz2.BZ2Decompressor))
    if head.startswith(b"\xfd7zXZ\0"):
        import lzma

        return io.BufferedReader(_Streams(file, lzma.LZMADecompressor))
    if head.startswith((b"\x28\xb5\x2f\xfd", b"P*M\x18")):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        return io.BufferedReader(_Streams(file, zstd.ZstdDecompressor))
    return file
