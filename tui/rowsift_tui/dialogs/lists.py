"""Dialogs to choose in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from textual.widget import Widget

from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.base import Dialog, Position, step_of, typed_by
from rowsift_widgets.canvas import Scrolling
from rowsift_widgets.fields import Field
from rowsift_widgets.form import Form
from rowsift_widgets.menu import Menu
from rowsift_widgets.text import Line, aligned

T = TypeVar("T")


@dataclass(frozen=True)
class Item(Generic[T]):
    value: T
    line: Line
    name: str = ""
    """What a search looks at first."""


class ListDialog(Dialog[T]):
    places: tuple[str, ...] = ("list", "dialog")

    def __init__(
        self,
        desk: Desk,
        title: str,
        items: Sequence[Item[T]] = (),
        *,
        verb: str = "choose",
        search: str = "",
        cursor: int = 0,
        position: Position = "centre",
        intro: Sequence[Line] = (),
    ) -> None:
        """With `search`, which is the placeholder, typing narrows the list."""
        super().__init__(desk, title, position, intro)
        self.add_class("listing", *(["searching"] if search else []))
        self.hints = {"accept": verb}
        self.status.display = False
        self.menu = Menu(empty="Nothing matches. Backspace widens the search.")
        self.search = Form([Field("search", "", placeholder=search, is_fresh=False)])
        self.search.display = bool(search)
        self.items: Sequence[Item[T]] = ()
        self.show(items, cursor)

    def parts(self) -> Iterable[Widget]:
        return [self.search, self.menu]

    @property
    def typed(self) -> str:
        return self.search.current.text

    @property
    def current(self) -> T | None:
        return self.items[self.menu.cursor].value if self.items else None

    def show(self, items: Sequence[Item[T]], cursor: int | None = None) -> None:
        self._all = items
        self.items = self.matching(items) if self.typed.strip() else items
        self.menu.show([item.line for item in self.items], cursor)

    def matching(self, items: Sequence[Item[T]]) -> Sequence[Item[T]]:
        """Those that hold every word typed, the best names first."""
        typed = self.typed.casefold().strip()

        def rank(item: Item[T]) -> tuple[bool, ...]:
            name = item.name.casefold()
            return name != typed, not name.startswith(typed), typed not in name

        texts = (" ".join([item.name, *(text for text, _ in item.line)]).casefold() for item in items)
        return sorted(
            (item for item, text in zip(items, texts, strict=True) if all(word in text for word in typed.split())),
            key=rank,
        )

    def clear_search(self) -> None:
        self.search.fill("")

    def searched(self) -> None:
        self.search.refresh()
        self.show(self._all, 0)
        self.moved()

    def moved(self) -> None:
        """The cursor is on another item."""

    async def press(self, key: str) -> None:
        if not self.search.display:
            await self.do_move(step_of(key))
        elif text := typed_by(key):
            await self.paste(text)
        else:
            self.search.current.press(key)
            self.searched()

    async def paste(self, text: str) -> None:
        if self.search.display:
            self.search.current.type(text.strip("\r\n"))
            self.searched()

    async def clicked(self, click: Scrolling.Clicked) -> None:
        if click.widget is self.menu:
            was_current = click.row == self.menu.cursor
            self.menu.go_to(click.row)
            self.moved()
            if was_current:
                await self.act("accept")

    async def do_move(self, step: str) -> None:
        self.menu.move(step)
        self.moved()

    async def do_accept(self) -> None:
        if self.items:
            self.answer.give(self.current)


async def choose(desk: Desk, title: str, question: str, *options: tuple[T, str, str]) -> T | None:
    """Each option is its value, a few words, and what it means."""
    lines = aligned(([(words, "strong"), (meaning, "muted")] for _, words, meaning in options), widest=44)
    items = [Item(option[0], line) for option, line in zip(options, lines, strict=True)]
    return await desk.ask(ListDialog(desk, title, items, intro=[[(question, "")]]))


async def confirm_replacing(desk: Desk, what: Sequence[str]) -> bool:
    """True at once if there is nothing to replace."""
    question = f"{', '.join(what)} already {'exists' if len(what) == 1 else 'exist'}."
    options = (True, "Replace", "The old contents are lost"), (False, "Go back", "Choose another name")
    return not what or bool(await choose(desk, "Replace?", question, *options))
