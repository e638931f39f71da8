"""Work kept on disk as it happens, to be offered back after a crash."""

import hashlib
import os
import re
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from platformdirs import user_state_path

from rowsift.documents import read_text
from rowsift.errors import RowsiftError
from rowsift.files import explaining_write_errors, write_atomically
from rowsift.profile import Profile, parse_profile
from rowsift.profile.edits.storage import edits_text, parse_edits
from rowsift.profile.keys import TOP_KEYS
from rowsift.session.history import Document
from rowsift.wording import counted, printable

_KEPT_SECONDS = 30 * 24 * 3600
_MOST_FILES = 50
# While a workbench runs, its autosave's name ends in its process's id and start time. Ids alone are used again.
_OWNER = re.compile(r"\.(\d{1,9})-(\d+)\.jsonl$")
# A start time is worked out from the clock, which may since have been adjusted.
_START_SLACK_SECONDS = 2


def _start_time(pid: int) -> int | None:
    """None unless that process is running."""
    import psutil

    with suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return int(process.create_time())
    return None


def _rules(profile: Profile) -> dict[object, object]:
    """Each thing that a person can set, by where it is."""
    tables = {("columns", one.name): one.settings for one in profile.columns}
    tables |= {(name, ""): getattr(profile, name) for name in ("read", "limits", "reports")}
    rules: dict[object, object] = {(at, key): value for at, table in tables.items() for key, value in table.items()}
    rules |= {check.expr: check for check in profile.checks} | {key.columns: key for key in profile.keys}
    return rules | {("table", name, ""): getattr(profile, name) for name in TOP_KEYS}


@dataclass(frozen=True)
class Recovery:
    path: Path
    saved_at: datetime

    def load(self) -> Document:
        """An autosave is an edits file whose first line also holds the profile."""
        edits, header = parse_edits(read_text(self.path), self.path)
        text, origin = header.get("profile"), header.get("profile_path")
        if not isinstance(text, str):
            raise RowsiftError(f"{printable(str(self.path))} holds no profile", "Delete it.")
        return Document(parse_profile(text, Path(origin) if isinstance(origin, str) else None), edits)

    @property
    def is_in_use(self) -> bool:
        """Whether it belongs to a workbench that is still running."""
        owner = _OWNER.search(self.path.name)
        started = _start_time(int(owner[1])) if owner else None
        return bool(owner and started is not None and abs(started - int(owner[2])) <= _START_SLACK_SECONDS)

    def described(self, profile: Profile) -> str:
        """What it holds that `profile` does not, such as "2 rule changes, 2 edits"."""
        try:
            document = self.load()
        except RowsiftError:
            return "cannot be read"
        ours, theirs = _rules(document.profile), _rules(profile)
        changes = sum(ours.get(key) != theirs.get(key) for key in ours | theirs)
        counts = (changes, "rule change"), (len(document.edits), "edit")
        return ", ".join(counted(*count) for count in counts if count[0]) or "the same rules as now"

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()


class Autosave:
    def __init__(self, names: Sequence[str]) -> None:
        self._folder = user_state_path("rowsift") / "autosaves"
        sources = "\0".join(name if name == "-" or "://" in name else os.path.realpath(name) for name in names)
        self._prefix = hashlib.sha256(os.fsencode(sources)).hexdigest()[:24]
        # Two workbenches on one file each keep their own.
        self._name = f"{self._prefix}-{secrets.token_hex(4)}"

    @cached_property
    def _path(self) -> Path:
        return self._folder / f"{self._name}.{os.getpid()}-{_start_time(os.getpid()) or 0}.jsonl"

    def left_behind(self) -> list[Recovery]:
        """Work on these sources from workbenches that have ended, the newest first."""
        ours = (one for one in self._all() if one.path.name.startswith(self._prefix))
        return [one for one in ours if not one.path.name.startswith(self._name) and not one.is_in_use]

    def release(self) -> None:
        """Let others recover it, though this process may go on to another file."""
        with suppress(OSError):
            self._path.replace(self._folder / f"{self._name}.jsonl")

    def write(self, document: Document) -> None:
        from rowsift.profile.writing import profile_text

        path = document.profile.path
        text = edits_text(
            document.edits, profile=profile_text(document.profile), profile_path=path and str(path.resolve())
        )
        is_first = not self._path.exists()
        with explaining_write_errors(self._folder):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
        write_atomically(self._path, text.encode(), private=True)
        for age, one in enumerate(self._all() if is_first else ()):
            is_old = age >= _MOST_FILES or time.time() - one.saved_at.timestamp() > _KEPT_SECONDS
            if is_old and not one.is_in_use:
                one.discard()

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _all(self) -> list[Recovery]:
        """The newest first."""
        found = []
        for path in self._folder.glob("*.jsonl"):
            with suppress(OSError):
                found.append(Recovery(path, datetime.fromtimestamp(path.stat().st_mtime)))
        return sorted(found, key=lambda one: one.saved_at, reverse=True)
