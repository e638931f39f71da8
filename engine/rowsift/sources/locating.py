"""From the names a user gives to the files behind them.

In a folder or zip file, a file is left out only where its name shows that it is no part of the table.
Any other is opened, whatever its extension, and stops the job if it cannot be.
"""

import glob
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TypeVar

from msgspec import Struct, field

from rowsift.blocks import OnProgress
from rowsift.errors import RowsiftError
from rowsift.sources.inputs import Input, data_suffix, reading, spooled
from rowsift.sources.own_exports import exports_among
from rowsift.sources.registry import FORMATS
from rowsift.wording import listed, nearest, printable

PathT = TypeVar("PathT", bound=PurePath)

_STANDARD_INPUT = "/dev/stdin"
_DATA_SUFFIXES = {".zip", *(suffix for declaration in FORMATS for suffix in declaration.suffixes)}
# Hidden files, the lock file of an open workbook, and what file managers and batch jobs leave behind.
_CLUTTER = re.compile(r"(?i)\..*|~\$.*|__MACOSX|_SUCCESS|_(?:common_)?metadata|thumbs\.db|desktop\.ini")
_ABOUT_THE_DATA = re.compile(r"(?i)(?:readme|licen[cs]e)(?:\.txt)?")
# Documents, pictures, programs, checksums, databases, logs and backups.
_NEVER_A_TABLE = re.compile(
    r"\.(?:pdf|docx?|odt|rtf|pptx?|md|rst|png|jpe?g|gif|svg|toml|ya?ml|ini|py|ipynb|r|sh|bat|ps1|sql"
    r"|md5|sha\d+|crc|sig|db|sqlite3?|duckdb|log|bak|old|orig|te?mp|.*~)"
)
# The names that rowsift gives to what it writes.
_REJECTS_OR_EDITS = re.compile(r"(?i)\.(?:rejects|edits)\.")
_CLEAN_ROWS = re.compile(r"(?i)\.clean\.")


class Located(Struct):
    """The files behind one name."""

    inputs: list[Input]
    notes: list[str] = field(default_factory=list)
    """Which files were left out."""
    is_listing: bool = False
    """Whether the files were found in a folder or zip file, and not named by the user."""


def has_data_suffix(name: str) -> bool:
    return data_suffix(name) in _DATA_SUFFIXES


def locate(name: str, on_progress: OnProgress | None) -> Located:
    """The files behind a path, folder, glob, URL, or `-` for standard input."""
    if name == "-":
        return Located([_standard_input()])
    if re.match(r"(?i)https?://", name):
        from rowsift.sources.downloads import download

        return Located([download(name, on_progress)])
    scheme = re.match(r"\w{2,}://", name)
    if scheme:
        raise RowsiftError(f"cannot read from {scheme[0]} addresses", "Give a file, or an http or https URL.")
    if not name or "\0" in name:
        raise RowsiftError(f'"{printable(name)}" is not a file name', "Check the path.")
    with reading(printable(name)):
        return _locate_path(name)


def data_members(archive: Input, names: Sequence[str]) -> Located:
    """The files to read in a zip file, from the names of all its members."""
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise RowsiftError(f"{archive.name} holds two files called {printable(repeated[0])}", "Unpack them first.")
    by_path = {PurePath(name): name for name in names}
    visible = [path for path in by_path if not any(_is_clutter(part) for part in path.parts)]
    chosen = visible if len(visible) == 1 else _tables_among(visible)
    if not chosen:
        raise RowsiftError(f"{archive.name} holds no data files", "Export the table as CSV or xlsx.")
    members = [archive.inside(by_path[path]) for path in chosen]
    return Located(members, _left_out(visible, chosen, archive.name), is_listing=True)


def _standard_input() -> Input:
    if sys.stdin is None or sys.stdin.isatty():
        raise RowsiftError("nothing is piped to standard input", "Pipe a file in, or name one.")
    # With `< in.csv`, this is another name for that file.
    files = (_STANDARD_INPUT,) if Path(_STANDARD_INPUT).is_file() else ()
    return spooled("-", sys.stdin.buffer.read, files)


def _locate_path(name: str) -> Located:
    path = Path(name)
    if name.startswith("~") and not path.exists():
        path = path.expanduser()
    if path.is_file():
        return Located([_file(name, path)])
    if path.is_dir():
        return _folder(printable(name), path)
    if path.exists():
        with path.open("rb") as pipe:
            return Located([spooled(name, pipe.read)])
    for parent in path.parents:
        if parent.is_file():
            return Located([_member(_file(str(parent), parent), path.relative_to(parent).as_posix())])
    if re.search(r"[*?[]", name):
        return _matches(printable(name), path)
    siblings = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    closest = nearest(path.name, siblings, at_least=80)
    remedy = f"Did you mean {printable(closest)}?" if closest else "Check the path."
    raise RowsiftError(f"{printable(name)} does not exist", remedy)


def _file(name: str, path: Path) -> Input:
    return Input(name, path, (str(path.absolute()),))


def _member(archive: Input, name: str) -> Input:
    if archive.head(2) != b"PK" or name not in archive.zip_members():
        raise RowsiftError(f"{archive.name} holds no file {printable(name)}", "Check the path.")
    return archive.inside(name)


def _folder(shown: str, folder: Path) -> Located:
    """The files in a folder. Whether those in its subfolders belong to the table, only the user can say."""
    entries = [entry for entry in folder.iterdir() if not _is_clutter(entry.name) and not _is_marker(entry)]
    files = [entry for entry in entries if not entry.is_dir()]
    subfolders = set(entries).difference(files)
    below = [path for subfolder in subfolders for path in _files_below(subfolder)]
    if below:
        exports = exports_among([*files, *below])
        for path in _tables_among([*files, *below]):
            if path.parent != folder and path not in exports:
                raise RowsiftError(
                    f"{shown} has files in subfolders, such as {printable(str(path))}",
                    f'Name "{printable(str(folder / "**"))}" to read them too, '
                    f'or "{printable(str(folder / "*"))}" to leave them out.',
                )
    return _files(shown, files)


def _files_below(folder: Path) -> list[Path]:
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return [path for path in paths if not any(map(_is_clutter, path.relative_to(folder).parts))]


def _matches(shown: str, pattern: Path) -> Located:
    # Path.glob takes no absolute patterns.
    paths = map(Path, glob.glob(str(pattern), recursive=True))  # noqa: PTH207
    files = [path for path in paths if not (path.is_dir() or _is_clutter(path.name) or _is_marker(path))]
    is_asked_for = _REJECTS_OR_EDITS.search(pattern.name) or _NEVER_A_TABLE.fullmatch(data_suffix(pattern.name))
    if is_asked_for and files:
        return Located([_file(str(path), path) for path in sorted(files, key=_natural_order)])
    return _files(shown, files)


def _files(shown: str, files: list[Path]) -> Located:
    exports = exports_among(files)
    chosen = _tables_among([path for path in files if path not in exports])
    if not chosen:
        raise RowsiftError(f"no data files found at {shown}", "Check the path, or name the files one by one.")
    for path in chosen:
        if not path.is_file():
            raise RowsiftError(f"{printable(str(path))} is a broken link, or no ordinary file", "Mend or remove it.")
    return Located([_file(str(path), path) for path in chosen], _left_out(files, chosen, shown), is_listing=True)


def _tables_among(paths: Sequence[PathT]) -> list[PathT]:
    """Those that may hold a table, in natural order. Files of clean rows count only if there are no others."""
    tables = [path for path in paths if _may_be_table(path.name)]
    originals = [path for path in tables if not _CLEAN_ROWS.search(path.name)]
    return sorted(originals if originals else tables, key=_natural_order)


def _may_be_table(name: str) -> bool:
    if _ABOUT_THE_DATA.fullmatch(name) or _REJECTS_OR_EDITS.search(name):
        return False
    return not _NEVER_A_TABLE.fullmatch(data_suffix(name))


def _is_clutter(name: str) -> bool:
    return name != ".." and _CLUTTER.fullmatch(name) is not None


def _is_marker(path: Path) -> bool:
    """Whether it is an empty file such as `done`, by which a job says that it has finished."""
    return not has_data_suffix(path.name) and path.is_file() and path.stat().st_size == 0


def _left_out(paths: Sequence[PathT], chosen: Sequence[PathT], shown: str) -> list[str]:
    left_out = sorted(set(paths).difference(chosen), key=_natural_order)
    if not left_out:
        return []
    names = listed([printable(path.name) for path in left_out])
    return [f"Not read from {shown}, as rowsift's own output or no table: {names}. Name a file to read it."]


def _natural_order(path: PurePath) -> list[str]:
    """A sort key that puts week2 before week10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]
