"""The bytes of one source: unpacked, and the same on every read."""

import os
import weakref
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.unpacking import PACKED_SUFFIXES, unpacked
from rowsift.wording import printable

# How far past its size a piece is taken to end with a line.
_LINE_BYTES = 32 << 10
# This much of the start is kept in memory, so a very small file is opened only once.
_KEPT_BYTES = 4 << 10
_COPY_BYTES = 1 << 20
_ZIP_PASSWORD_FLAG = 1


class Piece(NamedTuple):
    data: bytes
    fraction: float
    """How much of the file has been read with it."""
    last: bool


@dataclass(frozen=True)
class Stamp:
    """What changes when a file is written to or replaced."""

    size: int
    modified: int
    inode: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns, status.st_ino)


def data_suffix(name: str) -> str:
    """The extension under any compression: `.csv` for `a.csv.gz`."""
    path = PurePath(name.lower())
    if path.suffix in PACKED_SUFFIXES:
        return PurePath(path.stem).suffix
    return path.suffix


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns the errors of the system and of unpacking libraries, each of which has its own, into RowsiftError."""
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
        self.path = path.absolute()
        self.files = files
        """The user's own files behind it. A download or a temporary copy is none."""
        self.member = member
        self.charset: str | None = None
        """The encoding that its server named."""
        self._container: Input | None = None
        self._kept_start: bytes | None = None
        with reading(self.name):
            self._stamp = Stamp.of(self.path)

    def inside(self, member: str) -> "Input":
        """One member of this zip file."""
        self.check_unchanged()
        part = Input(f"{self.name}/{member}", self.path, self.files, member)
        # A temporary file lasts only as long as its Input.
        part._container = self
        part._stamp = self._stamp
        return part

    def check_unchanged(self) -> None:
        """Raises if the file has been changed or removed since it was opened."""
        try:
            is_unchanged = Stamp.of(self.path) == self._stamp
        except OSError:
            is_unchanged = False
        if not is_unchanged:
            raise RowsiftError(f"{self.name} changed after it was opened", "Open it again once it is complete.")

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Like `reading`, but a change to the file is reported in place of whatever damage it caused."""
        try:
            with reading(self.name):
                yield
        finally:
            self.check_unchanged()

    @contextmanager
    def open(self) -> Iterator["Stream"]:
        with ExitStack() as stack:
            with self.guarded():
                file = stack.enter_context(self.path.open("rb"))
                stored: IO[bytes] = file
                start = 0
                size = self._stamp.size
                if self.member is not None:
                    import zipfile

                    archive = stack.enter_context(zipfile.ZipFile(file))
                    entry = archive.getinfo(self.member)
                    if entry.flag_bits & _ZIP_PASSWORD_FLAG:
                        raise RowsiftError(f"{self.name} is protected by a password", "Unpack it first.")
                    stored = stack.enter_context(archive.open(entry))
                    start = entry.header_offset
                    size = entry.file_size
                content = stack.enter_context(unpacked(stored, size))
            yield Stream(self, file, stored, content, start, size)

    def head(self, size: int) -> bytes:
        """The first bytes."""
        if self._kept_start is None:
            with self.open() as stream:
                self._kept_start = stream.read(_KEPT_BYTES)
        if size <= _KEPT_BYTES or len(self._kept_start) < _KEPT_BYTES:
            return self._kept_start[:size]
        with self.open() as stream:
            return stream.read(size)

    def tail(self, size: int) -> bytes:
        """The last bytes, or none if they could be reached only by unpacking all the others."""
        with self.open() as stream:
            if not stream.is_plain:
                return b""
            with self.guarded():
                stream.file.seek(max(0, stream.size - size))
                return stream.file.read(size)

    def pieces(self, first_size: int, size: int) -> Generator[Piece, None, None]:
        """All the bytes, in pieces of about these sizes that end with a line where they can."""
        start = self.head(_KEPT_BYTES)
        if len(start) < min(first_size, _KEPT_BYTES):
            self.check_unchanged()
            yield Piece(start, 1.0, True)
            return
        with self.open() as stream:
            yield from stream.pieces(first_size, size)

    def zip_members(self) -> list[str]:
        """The names of the files in this zip file, which must be a plain file."""
        import zipfile

        with self.guarded(), zipfile.ZipFile(self.path) as archive:
            return [entry.filename for entry in archive.infolist() if not entry.is_dir()]

    def as_plain_file(self) -> "Input":
        """The same bytes unpacked on disk, for formats that are read by seeking."""
        with self.open() as stream:
            return self if stream.is_plain else spooled(self.name, stream.read, self.files)


class Stream(Struct):
    """One pass over an Input."""

    origin: Input
    file: IO[bytes]
    """The file on disk."""
    stored: IO[bytes]
    """That file or its member, which may still be packed."""
    content: IO[bytes]
    start: int
    """Where `stored` starts in `file`."""
    size: int
    """Of `stored`."""
    unpacked: int = 0
    """How many bytes of `content` have been read."""

    @property
    def is_plain(self) -> bool:
        return self.content is self.file

    def read(self, size: int) -> bytes:
        """Fewer than `size` bytes only at the end."""
        with self.origin.guarded():
            data = self.content.read(size)
        self.unpacked += len(data)
        limits.check_unpacked(self.unpacked, self.file.tell() - self.start, self.origin.name)
        return data

    def pieces(self, first_size: int, size: int) -> Iterator[Piece]:
        read_piece = self._plain_piece if self.is_plain else self._unpacked_piece
        piece = read_piece(first_size)
        yield piece
        if not piece.last and not self.is_plain:
            yield from self._pieces_unpacked_ahead(size)
            return
        while not piece.last:
            piece = read_piece(size)
            yield piece

    def _pieces_unpacked_ahead(self, size: int) -> Iterator[Piece]:
        """Unlike `threads.ahead`, this waits for its thread at the end, since the stream is closed next."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1, "rowsift-unpack") as pool:
            piece = self._unpacked_piece(size)
            while not piece.last:
                coming = pool.submit(self._unpacked_piece, size)
                yield piece
                piece = coming.result()
        yield piece

    def _plain_piece(self, size: int) -> Piece:
        """Looks for the end of the line first, so that the piece need not be copied to cut it there."""
        with self.origin.guarded():
            position = self.file.tell()
            self.file.seek(position + size - 1)
            to_line_end = self.file.read(min(size, _LINE_BYTES)).find(b"\n")
            self.file.seek(position)
        size += max(to_line_end, 0)
        data = self.read(size)
        return Piece(data, self.fraction, len(data) < size)

    def _unpacked_piece(self, size: int) -> Piece:
        data = self.read(size)
        with self.origin.guarded():
            rest_of_line = self.content.readline(min(size, _LINE_BYTES))
        self.unpacked += len(rest_of_line)
        # Unlike `+`, a large join lets other threads run.
        return Piece(b"".join((data, rest_of_line)), self.fraction, len(data) < size)

    @property
    def fraction(self) -> float:
        return min(1.0, (self.stored.tell() + 1) / (self.size + 1))


def spooled(name: str, read: Callable[[int], bytes], files: tuple[str, ...] = ()) -> Input:
    """A private copy of what can be read only once. It is deleted with the Input, or at exit."""
    import tempfile

    with ExitStack() as cleanup:
        try:
            handle, path = tempfile.mkstemp(prefix="rowsift-")
            cleanup.callback(Path(path).unlink, missing_ok=True)
            with os.fdopen(handle, "wb") as copy:
                copy.writelines(iter(lambda: read(_COPY_BYTES), b""))
        except OSError as error:
            raise RowsiftError(
                f"cannot keep a temporary copy of {printable(name)}: {error.strerror}",
                "Free some space, or point TMPDIR at another folder.",
            ) from None
        origin = Input(name, Path(path), files)
        weakref.finalize(origin, cleanup.pop_all().close)
    return origin


class FileCopy:
    """The rest of a file object from Python, as an Input. Text is copied as UTF-8."""

    def __init__(self, file: IO[bytes] | IO[str], name: str | None) -> None:
        self._file = file
        self.is_text = False
        own_name = getattr(file, "name", None)
        path = Path(own_name) if isinstance(own_name, str | Path) else None
        is_on_disk = path is not None and path.is_file()
        self._name = name or (str(path) if is_on_disk else "file")
        self.origin = spooled(self._name, self._read, (str(path.absolute()),) if path and is_on_disk else ())

    def _read(self, size: int) -> bytes:
        try:
            data = self._file.read(size)
        except UnicodeDecodeError as error:
            cause = f"{printable(self._name)} is not {error.encoding} text"
            raise RowsiftError(cause, 'Open it with "rb", and its encoding is detected.') from None
        except (OSError, ValueError, EOFError) as error:
            cause = f"cannot read {printable(self._name)}: {printable(str(error))}"
            raise RowsiftError(cause, "Give a file that is open for reading.") from None
        if isinstance(data, str):
            self.is_text = True
            return data.encode(errors="surrogatepass")
        return data
