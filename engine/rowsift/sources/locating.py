"""From the names a user gives to the files behind them."""

import glob
import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePath

from rowsift.blocks import OnProgress
from rowsift.errors import RowsiftError
from rowsift.sources.inputs import Input, data_suffix, reading, spooled
from rowsift.sources.registry import FORMATS
from rowsift.wording import nearest, printable

_STANDARD_INPUT = "/dev/stdin"
_DATA_SUFFIXES = {".zip", *(suffix for declaration in FORMATS for suffix in declaration.suffixes)}


def locate(name: str, on_progress: OnProgress | None) -> list[Input]:
    if name == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise RowsiftError("nothing is piped to standard input", "Pipe a file in, or name one.")
        # With `< in.csv`, this is another name for that file.
        return [spooled("-", sys.stdin.buffer, (_STANDARD_INPUT,) if Path(_STANDARD_INPUT).is_file() else ())]
    if re.match(r"(?i)https?://", name):
        from rowsift.sources.downloads import download

        return [download(name, on_progress)]
    if scheme := re.match(r"(\w{2,})://", name):
        raise RowsiftError(f"cannot read from {scheme[0]} addresses", "Give a file, or an http or https URL.")
    shown = printable(name)
    if not name or "\0" in name:
        raise RowsiftError(f'"{shown}" is not a file name', "Check the path.")
    with reading(shown):
        path = Path(name)
        if not path.exists() and name.startswith("~"):
            path = path.expanduser()
        if path.is_file():
            return [_file(name, path)]
        if path.is_dir():
            return _files(shown, path.iterdir(), "")
        if path.exists():
            with path.open("rb") as pipe:
                return [spooled(name, pipe)]
        if archive := next((parent for parent in path.parents if parent.is_file()), None):
            return [_member(_file(str(archive), archive), path.relative_to(archive).as_posix())]
        if re.search(r"[*?[]", name):
            # Path.glob takes no absolute patterns.
            return _files(shown, map(Path, glob.glob(str(path), recursive=True)), data_suffix(name))  # noqa: PTH207
        siblings = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    close = nearest(path.name, siblings, at_least=80)
    raise RowsiftError(f"{shown} does not exist", f"Did you mean {printable(close)}?" if close else "Check the path.")


def data_members(archive: Input, names: list[str]) -> list[Input]:
    visible = [name for name in names if not re.search(r"(?:^|/)(?:\.[^./]|__MACOSX/)", name)]
    chosen = visible if len(visible) == 1 else [name for name in visible if _is_data(PurePath(name), "")]
    if not chosen:
        raise RowsiftError(f"{archive.name} holds no data files", "Export the table as CSV or xlsx.")
    if twice := [name for name, count in Counter(chosen).items() if count > 1]:
        raise RowsiftError(f"{archive.name} holds two files called {printable(twice[0])}", "Unpack them first.")
    return [archive.inside(name) for name in sorted(chosen, key=_natural)]


def _file(name: str, path: Path) -> Input:
    return Input(name, path, (str(path.absolute()),))


def _member(archive: Input, name: str) -> Input:
    if archive.head(2) != b"PK" or name not in archive.zip_members():
        raise RowsiftError(f"{archive.name} holds no file {printable(name)}", "Check the path.")
    return archive.inside(name)


def _files(shown: str, paths: Iterable[Path], asked_suffix: str) -> list[Input]:
    files = [str(path) for path in paths if _is_data(path, asked_suffix) and path.is_file()]
    if not files:
        raise RowsiftError(f"no data files found at {shown}", "Check the path, or name the files one by one.")
    return [_file(name, Path(name)) for name in sorted(files, key=_natural)]


def _is_data(path: PurePath, asked_suffix: str) -> bool:
    name, suffix = path.name.lower(), data_suffix(path.name)
    # `~$` starts the lock file that Excel keeps beside an open workbook.
    if name.startswith((".", "~$")) or ".rejects." in name or name in ("readme.txt", "license.txt", "licence.txt"):
        return False
    return suffix in _DATA_SUFFIXES or (bool(suffix) and suffix == asked_suffix)


def _natural(name: str) -> list[str]:
    """Sorts week2 before week10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
