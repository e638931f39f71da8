"""Work kept on disk as it happens, to be offered back after a crash."""

import hashlib
import os
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from datetime import datetime
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from platformdirs import user_state_path

from rowsift.documents import read_text
from rowsift.errors import RowsiftError
from rowsift.files import explaining_write_errors, write_atomically
from rowsift.profile import Profile, parse_profile
from rowsift.profile.edits.storage import edits_text, parse_edits
from rowsift.session.history import Document
from rowsift.wording import counted, printable

_KEPT_SECONDS = 30 * 24 * 3600
_MOST_FILES = 50
# While a workbench runs, its autosave's name ends in its process's id and start time. Ids alone are used again.
_OWNER = re.compile(r"\.(?P<pid>\d{1,9})-(?P<started>\d+)\.jsonl$")
# A start time is worked out from the clock, which may since have been adjusted.
_START_SLACK_SECONDS = 2


class Recovery(Struct, frozen=True):
    """An autosave on disk: an edits file whose first line also holds the profile."""

    path: Path
    saved_at: datetime

    def load(self) -> Document:
        edits, header = parse_edits(read_text(self.path), self.path)
        text = header.get("profile")
        if not isinstance(text, str):
            raise RowsiftError(f"{printable(str(self.path))} holds no profile", "Delete it.")
        origin = header.get("profile_path")
        return Document(parse_profile(text, Path(origin) if isinstance(origin, str) else None), edits)

    @property
    def is_in_use(self) -> bool:
        """Whether it belongs to a workbench that is still running."""
        owner = _OWNER.search(self.path.name)
        if owner is None:
            return False
        started = _start_time(int(owner["pid"]))
        return started is not None and abs(started - int(owner["started"])) <= _START_SLACK_SECONDS

    def described(self, profile: Profile) -> str:
        """What it holds that `profile` does not, such as "2 rule changes, 2 edits"."""
        try:
            document = self.load()
        except RowsiftError:
            return "cannot be read"
        differences = []
        rule_changes = _count_changes(document.profile, profile)
        if rule_changes:
            differences.append(counted(rule_changes, "rule change"))
        if document.edits:
            differences.append(counted(len(document.edits), "edit"))
        return ", ".join(differences) if differences else "the same rules as now"

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()


class Autosave:
    """One workbench's autosave, which is found again by the names of its sources."""

    def __init__(self, names: Sequence[str]) -> None:
        self._folder = user_state_path("rowsift") / "autosaves"
        sources = "\0".join(map(_canonical_name, names))
        self._prefix = hashlib.sha256(os.fsencode(sources)).hexdigest()[:24]
        # Two workbenches on one file each keep their own.
        self._name = f"{self._prefix}-{secrets.token_hex(4)}"

    @cached_property
    def _path(self) -> Path:
        started = _start_time(os.getpid())
        return self._folder / f"{self._name}.{os.getpid()}-{0 if started is None else started}.jsonl"

    def left_behind(self) -> list[Recovery]:
        """Work on these sources from workbenches that have ended, the newest first."""
        return [
            recovery
            for recovery in self._newest_first()
            if recovery.path.name.startswith(self._prefix)
            and not recovery.path.name.startswith(self._name)
            and not recovery.is_in_use
        ]

    def write(self, document: Document) -> None:
        from rowsift.profile.writing import profile_text

        profile = document.profile
        origin = str(profile.path.resolve()) if profile.path else None
        text = edits_text(document.edits, profile=profile_text(profile), profile_path=origin)
        is_first = not self._path.exists()
        with explaining_write_errors(self._folder):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
        write_atomically(self._path, text.encode(), private=True)
        if is_first:
            self._discard_old()

    def release(self) -> None:
        """Let other workbenches recover it, though this process may go on to another file."""
        with suppress(OSError):
            self._path.replace(self._folder / f"{self._name}.jsonl")

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _discard_old(self) -> None:
        for newer_files, recovery in enumerate(self._newest_first()):
            age = time.time() - recovery.saved_at.timestamp()
            is_old = newer_files >= _MOST_FILES or age > _KEPT_SECONDS
            if is_old and not recovery.is_in_use:
                recovery.discard()

    def _newest_first(self) -> list[Recovery]:
        """Every autosave, whatever its sources."""
        recoveries = []
        for path in self._folder.glob("*.jsonl"):
            with suppress(OSError):
                recoveries.append(Recovery(path, datetime.fromtimestamp(path.stat().st_mtime)))
        return sorted(recoveries, key=lambda recovery: recovery.saved_at, reverse=True)


def _canonical_name(name: str) -> str:
    is_path = name != "-" and "://" not in name
    return os.path.realpath(name) if is_path else name


def _start_time(pid: int) -> int | None:
    """When a process started, or None unless it is running."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return int(process.create_time())
    return None


def _count_changes(profile: Profile, other: Profile) -> int:
    ours = _rules(profile)
    theirs = _rules(other)
    return sum(ours.get(place) != theirs.get(place) for place in ours | theirs)


def _rules(profile: Profile) -> dict[object, object]:
    """Each thing that a person can set in a profile, by where it is."""
    rules: dict[object, object] = {}
    for column in profile.columns:
        rules.update({("columns", column.name, key): value for key, value in column.settings.items()})
    for section in fields(profile):
        if not section.compare or section.name == "columns":
            continue
        content = getattr(profile, section.name)
        if isinstance(content, Mapping):
            rules.update({(section.name, key): value for key, value in content.items()})
        elif isinstance(content, tuple):
            rules.update({(section.name, position): entry for position, entry in enumerate(content)})
        else:
            rules[section.name] = content
    return rules
