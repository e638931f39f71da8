"""Choosing a file."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rowsift.samples import Sample
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.lists import Item, ListDialog
from rowsift_widgets.canvas import set_titles
from rowsift_widgets.text import aligned

_MOST_FILES = 5000


@dataclass(frozen=True)
class Place:
    target: str | Sample
    name: str
    note: str = ""
    is_folder: bool = False


def _size(size: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if size < 1000:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def _places_in(folder: str, suffixes: Sequence[str]) -> list[Place]:
    """Files, then folders. With no suffixes, every file."""
    places = []
    with suppress(OSError, ValueError, RuntimeError):
        for path in sorted(Path(folder).expanduser().iterdir(), key=lambda one: one.name.casefold())[:_MOST_FILES]:
            with suppress(OSError):
                if path.name.startswith("."):
                    continue
                if path.is_dir():
                    places.append(Place(str(path), path.name + os.sep, "folder", is_folder=True))
                elif path.suffix.lower() in suffixes or (not suffixes and path.suffix != ".toml"):
                    places.append(Place(str(path), path.name, _size(path.stat().st_size)))
    return sorted(places, key=lambda one: one.is_folder)


class Picker(ListDialog[Place]):
    """What is typed is a path: the list shows the folder that it has reached."""

    places = ("files", "list", "dialog")

    def __init__(self, desk: Desk, title: str, suffixes: Sequence[str], extras: Sequence[Place], folder: str) -> None:
        super().__init__(desk, title, verb="open", search="Type a name, a path, a pattern or a URL")
        self._heading, self._suffixes, self._extras = title, suffixes, extras
        self.menu.empty = "There is no such file here. ← goes up a folder, or type a path."
        self._enter(folder)

    def _enter(self, folder: str) -> None:
        folder = os.path.normpath(folder)
        self.search.fill("" if folder == os.curdir else folder.rstrip(os.sep) + os.sep)
        self.searched()

    def matching(self, items: Sequence[Item[Place]]) -> Sequence[Item[Place]]:
        return items

    def searched(self) -> None:
        folder, name = os.path.split(self.typed)
        found = [*_places_in(folder or os.curdir, self._suffixes), *(() if folder else self._extras)]
        found = sorted(
            (one for one in found if name.casefold() in one.name.casefold()),
            key=lambda one: (one.name != name, not one.name.casefold().startswith(name.casefold())),
        )
        if name and not found:
            found.append(Place(self.typed, self.typed, "as typed"))
        lines = aligned(
            ([(one.name, "accent" if one.is_folder else ""), (one.note, "muted")] for one in found), widest=44
        )
        self.search.refresh()
        self.show([Item(one, line) for one, line in zip(found, lines, strict=True)], 0)
        set_titles(self, self._heading, "" if "://" in folder else str(Path.cwd() / folder))

    async def do_parent(self) -> None:
        self._enter(str(Path(os.path.split(self.typed)[0], os.pardir)))

    async def do_accept(self) -> None:
        if (place := self.current) and place.is_folder:
            self._enter(str(place.target))
        else:
            await super().do_accept()


async def pick(
    desk: Desk, title: str, suffixes: Sequence[str] = (), extras: Sequence[Place] = (), folder: str = os.curdir
) -> str | Sample | None:
    place = await desk.ask(Picker(desk, title, suffixes, extras, folder))
    return place.target if place else None
