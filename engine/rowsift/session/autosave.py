"""Work kept on disk as it happens, to be offered back after a crash."""

import hashlib
import os
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from platformdirs import user_state_path

from rowsift.documents import read_text
from rowsift.edits.storage import edits_text, parse_edits
from rowsift.errors import RowsiftError
from rowsift.files import explaining_write_errors, write_atomically
from rowsift.profile import parse_profile
from rowsift.session.history import Document
from rowsift.wording import printable

_KEPT_SECONDS = 30 * 24 * 3600
_MOST_FILES = 50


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

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()


class Autosave:
    def __init__(self, names: Sequence[str]) -> None:
        self._folder = user_state_path("rowsift") / "autosaves"
        sources = "\0".join(name if name == "-" or "://" in name else os.path.realpath(name) for name in names)
        self._prefix = hashlib.sha256(os.fsencode(sources)).hexdigest()[:24]
        # Two workbenches on one file each keep their own.
        self._path = self._folder / f"{self._prefix}-{secrets.token_hex(4)}.jsonl"

    def left_behind(self) -> Recovery | None:
        """The latest work on these sources from a workbench that did not quit."""
        ours = (one for one in self._all() if one.path.name.startswith(self._prefix) and one.path != self._path)
        return next(ours, None)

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
            if age >= _MOST_FILES or time.time() - one.saved_at.timestamp() > _KEPT_SECONDS:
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
