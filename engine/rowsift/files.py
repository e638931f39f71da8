"""Files that appear whole or not at all."""

import errno
import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from rowsift.errors import RowsiftError
from rowsift.wording import printable

_TEMPORARY_SUFFIX = ".rowsift-tmp"
_LARGE_BYTES = 32 << 20

_REMEDIES = {
    errno.ENOENT: "Create its folder first.",
    errno.ENOSPC: "Free some space, or write to another disk.",
    errno.EDQUOT: "Free some space, or write to another disk.",
    errno.EFBIG: "Write to a disk with space for a file this large.",
    errno.EACCES: "Check the permissions of the file and its folder, or choose another path.",
    errno.EISDIR: "Name a file, not a folder.",
    errno.EEXIST: "Another program created it meanwhile: run again.",
}


@contextmanager
def explaining_write_errors(shown: object) -> Iterator[None]:
    """Turns an OSError into a RowsiftError. A closed pipe is left for the caller to be quiet about."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        # Polars gives only a message, which ends in "(os error 28)".
        code = error.errno or next((code for code in _REMEDIES if f"(os error {code})" in str(error)), 0)
        cause = printable(f"Cannot write {shown}: {os.strerror(code) if code else error}")
        raise RowsiftError(cause, _REMEDIES.get(code, "Choose another path.")) from error


class AtomicFile:
    """Write to `file`, then `commit`. Closing it before that leaves `path` as it was."""

    file: BinaryIO
    temporary: Path | None = None
    """Where the bytes are until the commit. None when `path` is a device or a pipe, which cannot be replaced."""

    def __init__(self, path: Path, *, private: bool = False) -> None:
        self.path = path
        self._target = Path(os.path.realpath(path))
        self._is_finished = False
        with explaining_write_errors(path):
            old = _status(path)
            if old and stat.S_ISDIR(old.st_mode):
                raise OSError(errno.EISDIR, "")
            if old and not os.access(path, os.W_OK):
                raise OSError(errno.EACCES, "")
            if old and not stat.S_ISREG(old.st_mode):
                self.file = tempfile.TemporaryFile()  # noqa: SIM115
                return
            _remove_leftovers(self._target.parent)
            self.temporary, self.file = _create_temporary(self, self._target.parent, 0o600 if private or old else 0o666)
            if old and not private:
                _copy_permissions(old, self.temporary)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, data: bytes) -> None:
        with explaining_write_errors(self.path):
            self.file.write(data)

    def write_behind(self) -> None:
        """Starts a large file on its way to the disk, so that `finish` need not wait and its pages can be reused."""
        if self.temporary and hasattr(os, "posix_fadvise") and self.file.tell() > _LARGE_BYTES:
            with suppress(OSError):
                os.posix_fadvise(self.file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def finish(self) -> None:
        """Gets the bytes onto the disk, so that a full one shows now and a power cut leaves no half file."""
        with explaining_write_errors(self.path):
            self.file.flush()
            if self.temporary and not self._is_finished:
                os.fsync(self.file.fileno())
        self._is_finished = True

    def commit(self, *, overwrite: bool = True) -> None:
        self.finish()
        with explaining_write_errors(self.path):
            if self.temporary is None:
                self.file.seek(0)
                with self.path.open("wb") as device:
                    shutil.copyfileobj(self.file, device)
            else:
                if sys.platform == "win32":  # It cannot rename an open file.
                    self.file.close()
                (os.replace if overwrite else _move_unless_taken)(self.temporary, self._target)
        self.close()

    def close(self) -> None:
        discard(self.file)
        if self.temporary:
            _remove(self.temporary)


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    """With `private`, only the file's owner can read it."""
    with AtomicFile(path, private=private) as output:
        output.write(data)
        output.commit()


def discard(file: BinaryIO) -> None:
    """Closes a file whose bytes are no longer wanted, so that failing to write the last of them is no error."""
    with suppress(OSError):
        file.close()


def same_file(a: str | Path, b: str | Path) -> bool:
    """Whether two paths are one file, or would be once written."""
    first, second = Path(os.path.realpath(a)), Path(os.path.realpath(b))
    with suppress(OSError):
        return first.samefile(second)
    if first == second:
        return True
    if first.name.casefold() != second.name.casefold() or not first.name:
        return False
    return same_file(first.parent, second.parent) and (first.name == second.name or _ignores_case(first.parent))


def _ignores_case(folder: Path) -> bool:
    try:
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".", suffix=_TEMPORARY_SUFFIX) as probe:
            return (folder / Path(probe.name).name.upper()).exists()
    except OSError:
        return sys.platform in ("darwin", "win32")


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # Only root can give a file away.
                os.chown(path, owner, group)
    with suppress(OSError):  # Some file systems have no modes.
        path.chmod(stat.S_IMODE(old.st_mode))


def _move_unless_taken(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # The name is taken, or the file system has no hard links.
        if target.exists():
            raise OSError(errno.EEXIST, "") from None
        source.rename(target)


def _create_temporary(owner: object, folder: Path, mode: int) -> tuple[Path, BinaryIO]:
    """A new file, locked for as long as it is open, which tells it from the leftover of a killed run."""
    while True:
        path = folder / f".{os.urandom(8).hex()}{_TEMPORARY_SUFFIX}"
        # Ctrl-C may come before anything else knows of the file.
        weakref.finalize(owner, _remove, path)
        file = open(path, "x+b", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
        try:
            _lock(file)
        except BlockingIOError:
            pass  # Another run took it for a leftover in the instant before the lock.
        except OSError:
            return path, file  # Without locks, nothing in this folder is ever taken for a leftover.
        else:
            if path.exists():
                return path, file
        file.close()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _remove_leftovers(folder: Path) -> None:
    for path in folder.glob(f".*{_TEMPORARY_SUFFIX}"):
        with suppress(OSError):
            if sys.platform == "win32":  # It refuses to delete a file that is open.
                path.unlink()
            elif path.is_file():
                with path.open("r+b") as file:
                    _lock(file)
                    path.unlink()


def _lock(file: BinaryIO) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
