"""Files that appear whole or not at all."""

import errno
import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Self

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.wording import printable

_TEMPORARY_SUFFIX = ".rowsift-tmp"
_LARGE_BYTES = 32 << 20
_OWNER_MODE = 0o600
_ORDINARY_MODE = 0o666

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
    """Turn an OSError into a RowsiftError. A closed pipe is left for the caller to be quiet about."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        code = _error_code(error)
        reason = os.strerror(code) if code else str(error)
        remedy = _REMEDIES.get(code, "Choose another path.")
        raise RowsiftError(printable(f"Cannot write {shown}: {reason}"), remedy) from error


def _error_code(error: OSError) -> int:
    """The error's number, or 0. Polars gives only a message, which ends in "(os error 28)"."""
    if error.errno:
        return error.errno
    return next((code for code in _REMEDIES if f"(os error {code})" in str(error)), 0)


class Access(Struct, frozen=True):
    """Who may use a file: its permission bits, and the group to which the group's bits apply."""

    mode: int
    group: int | None = None


OWNER_ONLY = Access(_OWNER_MODE)


def access_of(path: Path) -> Access | None:
    """Who may use the file, or None if there is no regular file there."""
    try:
        status = path.stat()
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return Access(stat.S_IMODE(status.st_mode), status.st_gid)


class AtomicFile:
    """Write to `file`, then `commit`. Closing it before that leaves `path` as it was.

    The new file has the permissions of the one it replaces, less any that go beyond `at_most`.
    """

    file: BinaryIO
    temporary: Path | None = None
    """Where the bytes are until the commit. None when `path` is a device or a pipe, which cannot be replaced."""

    def __init__(self, path: Path, *, at_most: Access | None = None) -> None:
        self.path = path
        self._target = Path(os.path.realpath(path))
        self._is_finished = False
        with explaining_write_errors(path):
            old = _status_if_writable(path)
            if old and not stat.S_ISREG(old.st_mode):
                self.file = tempfile.TemporaryFile()  # noqa: SIM115
                return
            _remove_leftovers(self._target.parent)
            self.temporary, self.file = _create_temporary(self, self._target.parent, _starting_mode(old, at_most))
            if old:
                _copy_permissions(old, self.temporary, at_most)
            if at_most:
                _limit_group(self.temporary, at_most)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, data: bytes) -> None:
        with explaining_write_errors(self.path):
            self.file.write(data)

    def write_behind(self) -> None:
        """Start a large file on its way to the disk, so that `finish` need not wait and its pages can be reused."""
        if self.temporary and hasattr(os, "posix_fadvise") and self.file.tell() > _LARGE_BYTES:
            with suppress(OSError):
                os.posix_fadvise(self.file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def finish(self) -> None:
        """Get the bytes onto the disk, so that a full one shows now and a power cut leaves no half file."""
        with explaining_write_errors(self.path):
            self.file.flush()
            if self.temporary and not self._is_finished:
                os.fsync(self.file.fileno())
        self._is_finished = True

    def commit(self, *, overwrite: bool = True) -> None:
        """Put the new bytes in the place of the old."""
        self.finish()
        with explaining_write_errors(self.path):
            if self.temporary is None:
                self._copy_to_device()
            else:
                self._rename(self.temporary, overwrite)
        self.close()

    def close(self) -> None:
        discard(self.file)
        if self.temporary:
            _remove(self.temporary)

    def _copy_to_device(self) -> None:
        self.file.seek(0)
        with self.path.open("wb") as device:
            shutil.copyfileobj(self.file, device)

    def _rename(self, temporary: Path, overwrite: bool) -> None:
        if sys.platform == "win32":  # It cannot rename an open file.
            self.file.close()
        if overwrite:
            temporary.replace(self._target)
        else:
            _move_unless_taken(temporary, self._target)


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    """Write a whole file. With `private`, only its owner can read it."""
    with AtomicFile(path, at_most=OWNER_ONLY if private else None) as output:
        output.write(data)
        output.commit()


def set_aside(path: Path) -> Path:
    """Rename a file after the time it was written, and return the new path: a.csv becomes a.20260131-080000.csv."""
    with explaining_write_errors(path):
        path = Path(os.path.realpath(path)) if path.is_symlink() else path
        written = datetime.fromtimestamp(path.stat().st_mtime)
        stem = f"{path.stem}.{written:%Y%m%d-%H%M%S}"
        new_path = path.with_stem(stem)
        number = 1
        while new_path.exists():
            number += 1
            new_path = path.with_stem(f"{stem}-{number}")
        _move_unless_taken(path, new_path)
    return new_path


def discard(file: BinaryIO) -> None:
    """Close a file whose bytes are no longer wanted, so that failing to write the last of them is no error."""
    with suppress(OSError):
        file.close()


def same_file(a: str | Path, b: str | Path) -> bool:
    """Whether two paths are one file, or would be once written."""
    first = Path(os.path.realpath(a))
    second = Path(os.path.realpath(b))
    with suppress(OSError):
        return first.samefile(second)
    if first == second:
        return True
    if not first.name or first.name.casefold() != second.name.casefold():
        return False
    if not same_file(first.parent, second.parent):
        return False
    return first.name == second.name or _ignores_case(first.parent)


def first_same_file(path: str | Path, files: Iterable[str]) -> str | None:
    """The first of `files` that is the same file as `path`, or None. It is quick for thousands that exist."""
    status = _status(os.path.realpath(path))
    for file in files:
        its_status = _status(file)
        if its_status is None:
            is_same = same_file(path, file)
        else:
            is_same = status is not None and os.path.samestat(status, its_status)
        if is_same:
            return file
    return None


def _status(path: str) -> os.stat_result | None:
    try:
        return Path(path).stat()
    except OSError:
        return None


def _ignores_case(folder: Path) -> bool:
    try:
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".", suffix=_TEMPORARY_SUFFIX) as probe:
            return (folder / Path(probe.name).name.upper()).exists()
    except OSError:
        return sys.platform in ("darwin", "win32")


def _status_if_writable(path: Path) -> os.stat_result | None:
    """The status of what is at the path, or None if nothing is. Raises if it may not be written over."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(status.st_mode):
        raise OSError(errno.EISDIR, "")
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "")
    return status


def _starting_mode(old: os.stat_result | None, at_most: Access | None) -> int:
    if old:
        return _OWNER_MODE
    return _limited(_ORDINARY_MODE, at_most)


def _limited(mode: int, at_most: Access | None) -> int:
    if at_most is None:
        return mode
    return mode & (at_most.mode | stat.S_IRWXU)


def _copy_permissions(old: os.stat_result, path: Path, at_most: Access | None) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, old.st_gid)
        with suppress(OSError):  # Only root can give a file away.
            os.chown(path, old.st_uid, -1)
    with suppress(OSError):  # Some file systems have no modes.
        path.chmod(_limited(stat.S_IMODE(old.st_mode), at_most))


def _limit_group(path: Path, at_most: Access) -> None:
    """Keep a file that is meant for one group from being read by another."""
    is_public = at_most.mode & stat.S_IROTH
    if sys.platform == "win32" or is_public or at_most.group is None:
        return
    try:
        os.chown(path, -1, at_most.group)
    except OSError:
        with suppress(OSError):
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~stat.S_IRWXG)


def _move_unless_taken(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # The name is taken, or the file system has no hard links.
        if target.exists():
            raise OSError(errno.EEXIST, "") from None
        source.rename(target)
    else:
        _remove(source)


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
    """Delete the temporary files that no running program holds."""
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
