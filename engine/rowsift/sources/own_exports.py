"""Remembers exports that were written among their own sources, so that reading the folder again counts no row twice."""

import hashlib
import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from rowsift.sources.inputs import Stamp


def remember_export(path: Path, source_files: Collection[str]) -> None:
    """Notes a file that has just been written, if it lies in or below the folder of one of its sources."""
    # An export that succeeded does not fail for want of a note. Its name or its columns may still give it away.
    with suppress(OSError):
        path = path.resolve()
        sources = [Path(file).resolve() for file in source_files]
        nearby = [_key(source) for source in sources if source.parent in path.parents]
        if not nearby:
            return
        folder = _records_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        record = {"stamp": astuple(Stamp.of(path)), "sources": nearby}
        (folder / _key(path)).write_text(json.dumps(record), "utf-8")


def exports_among(paths: Sequence[Path]) -> set[Path]:
    """Those files that were exported from others of them, and have not been changed since."""
    try:
        recorded = {record.name: record for record in _records_folder().iterdir()}
    except OSError:
        return set()
    folders = {folder: folder.resolve() for folder in {path.parent for path in paths}}
    by_key = {_key(folders[path.parent] / path.name): path for path in paths}
    exports = set()
    for key in by_key.keys() & recorded.keys():
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(recorded[key].read_text("utf-8"))
            is_unchanged = Stamp(*record["stamp"]) == Stamp.of(by_key[key])
            if is_unchanged and not by_key.keys().isdisjoint(record["sources"]):
                exports.add(by_key[key])
    return exports


def _records_folder() -> Path:
    import platformdirs

    return platformdirs.user_state_path("rowsift") / "exports"


def _key(path: Path) -> str:
    return hashlib.sha256(bytes(path)).hexdigest()[:32]
