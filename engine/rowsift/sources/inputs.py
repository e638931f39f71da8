"""The bytes of one source: unpacked, and the same on every read."""

import os
import weakref
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import IO

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.unpacking import unpacked
from rowsift.wording import printable

_PACKED_SUFFIXES = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
# How far past its size a piece is taken to end with a line.
_LINE_BYTES = 32 << 10


def data_suffix(name: str) -> str:
    """The extension under any compression: `.csv` for `a.csv.gz`."""
    path = Path(name.lower())
    return (Path(path.stem) if path.suffix in _PACKED_SUFFIXES else path).suffix


@contextmanager
def reading(name: str) -> Iterator[None]:
    """For calls into the system and into unpacking libraries, each of which has errors of its own."""
    try:
        yield
    except (RowsiftError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise RowsiftError(f"cannot read {name}: {error.strerror}", "Check the path and its permissions.") from None
        detail = printable(str(error).partition("\n")[0][:120]) or type(error).__name__
        raise RowsiftError(f"{name} is damaged or cut short ({detail})", "Export or download it again.") from None


class Input:
    """A file on disk, or one member of a zip file."""

    def __init__(self, name: str, path: Path, files: tuple[str, ...] = (), member: str | None = None) -> None:
        self.name = printable(name.encode(errors="replace").decode())
        self.path, self.files, self.member = path.absolute(), files, member
        self._container: Input | None = None
        with reading(self.name):
            self._stamp = _stamp(self.path.stat())

    def inside(self, member: str) -> "Input":
        self.check_unchanged()
        part = Input(f"{self.name}/{member}", self.path, self.files, member)
        # A temporary file lasts as long as its Input.
        part._container, part._stamp = self, self._stamp
        return part

    def check_unchanged(self) -> None:
        try:
            unchanged = _stamp(self.path.stat()) == self._stamp
        except OSError:
            unchanged = False
        if not unchanged:
            raise RowsiftError(f"{self.name} changed after it was opened", "Open it again once it is complete.")

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A change to the file is reported in place of whatever damage it caused."""
        try:
            with reading(self.name):
                yield
        finally:
            self.check_unchanged()

    @contextmanager
    def open(self) -> Iterator["Stream"]:
        with ExitStack() as stack:
            with self.guarded():
                file = content = stack.enter_context(self.path.open("rb"))
                start, size = 0, self._stamp[0]
                if self.member is not None:
                    import zipfile

                    archive = stack.enter_context(zipfile.ZipFile(file))
                    entry = archive.getinfo(self.member)
                    if entry.flag_bits & 1:
                        raise RowsiftError(f"{self.name} is protected by a password", "Unpack it first.")
                    content = stack.enter_context(archive.open(entry))  # type: ignore[arg-type]
                    start, size = entry.header_offset, entry.file_size
                plain = stack.enter_context(unpacked(content, content.peek(10), size))
            yield Stream(self, file, content, plain, start, size)

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def zip_members(self) -> list[str]:
        """The names of the files in this zip file, which must be a plain file."""
        import zipfile

        with self.guarded(), zipfile.ZipFile(self.path) as archive:
            return [entry.filename for entry in archive.infolist() if not entry.is_dir()]

    def as_plain_file(self) -> "Input":
        """For formats that are read by seeking."""
        with self.open() as stream:
            return self if stream.content is stream.file else spooled(self.name, stream, self.files)


@dataclass
class Stream:
    origin: Input
    file: IO[bytes]
    stored: IO[bytes]
    """The file or its member, of `size` bytes, which may still be packed."""
    content: IO[bytes]
    start: int
    size: int
    unpacked: int = 0

    def read(self, size: int) -> bytes:
        """Fewer than `size` bytes only at the end."""
        with self.origin.guarded():
            data = self.content.read(size)
        self.unpacked += len(data)
        limits.check_unpacked(self.unpacked, self.file.tell() - self.start, self.origin.name)
        return data

    def pieces(self, first_size: int, size: int) -> Generator[tuple[bytes, float, bool], None, None]:
        """Each piece, with the fraction read and whether it is the last."""
        if self.content is self.file:
            for wanted in chain([first_size], repeat(size)):
                data = self.read(wanted := self._size_to_line_end(wanted))
                yield data, self.fraction, len(data) < wanted
                if len(data) < wanted:
                    return
        if not (piece := self._unpacked_piece(first_size))[2]:
            from concurrent.futures import ThreadPoolExecutor

            # Whoever wants only the first piece starts no thread. After it, unpacking keeps one piece ahead.
            # Unlike `threads.ahead`, this waits for its thread, since the stream is closed next.
            yield piece
            with ThreadPoolExecutor(1, "rowsift-unpack") as pool:
                coming = pool.submit(self._unpacked_piece, size)
                while not (piece := coming.result())[2]:
                    coming = pool.submit(self._unpacked_piece, size)
                    yield piece
        yield piece

    def _unpacked_piece(self, size: int) -> tuple[bytes, float, bool]:
        data = self.read(size)
        with self.origin.guarded():
            line_end = self.content.readline(min(size, _LINE_BYTES))
        self.unpacked += len(line_end)
        # Unlike `+`, a large join lets other threads run.
        return b"".join((data, line_end)), self.fraction, len(data) < size

    def _size_to_line_end(self, size: int) -> int:
        """`size` or a little more, so that a read ends with a line where it can and need not be copied to cut it."""
        with self.origin.guarded():
            here = self.file.tell()
            self.file.seek(here + size - 1)
            extra = self.file.read(min(size, _LINE_BYTES)).find(b"\n")
            self.file.seek(here)
        return size + max(extra, 0)

    @property
    def fraction(self) -> float:
        return min(1.0, (self.stored.tell() + 1) / (self.size + 1))


def spooled(name: str, stream: IO[bytes] | Stream, files: tuple[str, ...] = ()) -> Input:
    """A private copy of what can be read only once. It is deleted with the Input, or at exit."""
    import tempfile

    with ExitStack() as cleanup:
        try:
            handle, path = tempfile.mkstemp(prefix="rowsift-")
            cleanup.callback(Path(path).unlink, missing_ok=True)
            with os.fdopen(handle, "wb") as copy:
                copy.writelines(iter(lambda: stream.read(1 << 20), b""))
        except OSError as error:
            raise RowsiftError(
                f"cannot keep a temporary copy of {printable(name)}: {error.strerror}",
                "Free some space, or point TMPDIR at another folder.",
            ) from None
        origin = Input(name, Path(path), files)
        weakref.finalize(origin, cleanup.pop_all().close)
    return origin


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_size, status.st_mtime_ns, status.st_ino
