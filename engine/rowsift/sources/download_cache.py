"""The private folder where downloads are kept, each with what its server said about it."""

import hashlib
import json
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs
from msgspec import Struct

CACHE_BYTES = 5 << 30
CACHE_SECONDS = 14 * 24 * 3600
PARTIAL_SUFFIX = ".part"
# Anything newer may be in use, by this run or another.
_IDLE_SECONDS = 3600


def cache_folder() -> Path:
    return platformdirs.user_cache_path("rowsift") / "downloads"


def hashed(address: object) -> str:
    """A name for an address that gives away no password or token in it."""
    return hashlib.sha256(str(address).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Version:
    """What a server said of the file that it sent, by which a change can be told."""

    place: str
    """The hashed address that answered, after any redirects."""
    etag: str
    modified: str
    length: str
    charset: str


class CachedFile:
    def __init__(self, address: object) -> None:
        self.path = cache_folder() / hashed(address)
        self._record = self.path.with_suffix(".json")

    def version(self) -> Version | None:
        """None if nothing is kept, or if another run has replaced the file since the version was written."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            record = json.loads(self._record.read_text("utf-8"))
            if record["file"] == self._identity():
                return Version(**record["version"])
        return None

    def remember(self, version: Version) -> None:
        self._record.touch(mode=0o600)
        self._record.write_text(json.dumps({"file": self._identity(), "version": asdict(version)}), "utf-8")

    def forget(self) -> None:
        self._record.unlink(missing_ok=True)

    def _identity(self) -> str:
        status = self.path.stat()
        return f"{status.st_size} {status.st_mtime_ns}"


class _Entry(Struct):
    """A download and its record, or an abandoned part of one."""

    files: list[Path]
    size: int
    idle_seconds: float


def prune(in_use: Path) -> None:
    """Deletes what was not used for long, then the least recently used past the size limit."""
    total = 0
    for entry in sorted(_entries(in_use.parent), key=lambda entry: entry.idle_seconds):
        total += entry.size
        if entry.idle_seconds <= _IDLE_SECONDS or in_use in entry.files:
            continue
        is_partial = entry.files[0].suffix == PARTIAL_SUFFIX
        if is_partial or entry.idle_seconds > CACHE_SECONDS or total > CACHE_BYTES:
            for file in entry.files:
                with suppress(OSError):
                    file.unlink()


def _entries(folder: Path) -> list[_Entry]:
    by_stem = defaultdict(list)
    for file in folder.iterdir():
        by_stem[file.stem].append(file)
    entries = []
    for files in by_stem.values():
        # Another run may be deleting them too.
        with suppress(OSError):
            statuses = [file.stat() for file in files]
            last_used = max(status.st_mtime for status in statuses)
            entries.append(_Entry(files, sum(status.st_size for status in statuses), time.time() - last_used))
    return entries
