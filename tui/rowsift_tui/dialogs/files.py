"""Choosing a file."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import key
from rowsift_tui.dialogs.lists import Item, PickDialog
from rowsift_tui.state.worker import on_own_thread
from rowsift_widgets.lines import set_titles
from rowsift_widgets.text import aligned

_MOST_FILES = 5000


class FileChoice(Struct, frozen=True):
    target: str
    """A path, a pattern or a URL, or whatever an extra choice stands for."""
    name: str
    note: str = ""
    is_folder: bool = False


def checked_path(text: str) -> Path:
    """The path that was typed. Raises if no file could have that name."""
    error = RowsiftError("That is not a file name", "Type one.")
    try:
        path = Path(text.strip()).expanduser()
        path.exists()
    except (OSError, RuntimeError, ValueError):
        raise error from None
    if not path.name or "\0" in text:
        raise error
    return path


def _shown_size(size: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if size < 1000:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def _choices_in(folder: str, suffixes: Sequence[str]) -> list[FileChoice]:
    """A folder's files, and then its folders. With no suffixes, that is every file but profiles."""
    try:
        paths = sorted(Path(folder).expanduser().iterdir(), key=lambda path: path.name.casefold())
    except (OSError, ValueError, RuntimeError):
        return []
    files = []
    folders = []
    for path in paths[:_MOST_FILES]:
        if path.name.startswith("."):
            continue
        is_wanted = path.suffix.lower() in suffixes if suffixes else path.suffix != ".toml"
        with suppress(OSError):
            if path.is_dir():
                folders.append(FileChoice(str(path), path.name + os.sep, "folder", is_folder=True))
            elif is_wanted:
                files.append(FileChoice(str(path), path.name, _shown_size(path.stat().st_size)))
    return files + folders


class FilePicker(PickDialog[FileChoice]):
    """What is typed is a path, and the list shows the folder that it has reached."""

    keys_heading = "In the file picker"

    def __init__(
        self,
        controller: Controller,
        title: str,
        *,
        suffixes: Sequence[str] = (),
        extras: Sequence[FileChoice] = (),
        folder: str = os.curdir,
    ) -> None:
        """`extras` are listed after the files of the current folder."""
        super().__init__(controller, title, verb="open", search="Type a name, a path, a pattern or a URL")
        self.menu.empty_message = "There is no such file here. ← goes up a folder, or type a path."
        self._heading = title
        self._suffixes = suffixes
        self._extras = extras
        self._first_folder = folder
        self._listed: dict[str, list[FileChoice]] = {}

    async def start(self) -> None:
        await self._enter(self._first_folder)

    async def _enter(self, folder: str) -> None:
        folder = os.path.normpath(folder)
        self.set_search("" if folder == os.curdir else folder.rstrip(os.sep) + os.sep)
        await self.search_changed()

    def narrowed(self, items: Sequence[Item[FileChoice]]) -> Sequence[Item[FileChoice]]:
        return items

    async def search_changed(self) -> None:
        folder, name = os.path.split(self.search.text)
        if folder not in self._listed:
            self._listed[folder] = await on_own_thread(lambda: _choices_in(folder, self._suffixes))
        choices = self._choices_named(folder, name)
        if name and not choices:
            choices = [FileChoice(self.search.text, self.search.text, "as typed")]
        rows = [[(choice.name, "accent" if choice.is_folder else ""), (choice.note, "muted")] for choice in choices]
        self.show_items([Item(choice, line) for choice, line in zip(choices, aligned(rows, widest=44), strict=True)])
        set_titles(self.frame, self._heading, "" if "://" in folder else str(Path.cwd() / folder))

    def _choices_named(self, folder: str, name: str) -> list[FileChoice]:
        """The choices in a folder whose names hold `name`, with the best first."""
        choices = self._listed[folder] if folder else [*self._listed[folder], *self._extras]
        wanted = name.casefold()
        found = [choice for choice in choices if wanted in choice.name.casefold()]
        return sorted(found, key=lambda choice: (choice.name != name, not choice.name.casefold().startswith(wanted)))

    @key("left", "Up a folder", "Or type any path, pattern or URL", hint="up a folder")
    async def action_parent_folder(self) -> None:
        folder, _ = os.path.split(self.search.text)
        await self._enter(str(Path(folder, os.pardir)))

    async def action_accept(self) -> None:
        if self.current and self.current.is_folder:
            await self._enter(self.current.target)
        else:
            await super().action_accept()
