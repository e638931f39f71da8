"""Dialogs to choose in: one item, or several."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from typing import Generic, TypeVar

from msgspec import Struct
from textual.widget import Widget
from textual.widgets import Input, OptionList, SelectionList

from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import MovingDialog, Position, key
from rowsift_tui.keyboard import messages_handled
from rowsift_widgets.inputs import LineInput
from rowsift_widgets.menus import Menu, TickMenu
from rowsift_widgets.moves import Move
from rowsift_widgets.text import Line, aligned, text_of

T = TypeVar("T")
Answer = TypeVar("Answer")


class Item(Struct, Generic[T], frozen=True):
    value: T
    line: Line
    name: str = ""
    """What a search looks at first."""


def matching_items(items: Sequence[Item[T]], search: str) -> Sequence[Item[T]]:
    """The items that hold every word of a search, with those whose name fits best first."""
    search = search.casefold().strip()
    if not search:
        return items

    def holds_every_word(item: Item[T]) -> bool:
        text = f"{item.name} {text_of(item.line)}".casefold()
        return all(word in text for word in search.split())

    def misfit(item: Item[T]) -> tuple[bool, ...]:
        name = item.name.casefold()
        return name != search, not name.startswith(search), search not in name

    return sorted(filter(holds_every_word, items), key=misfit)


class _SearchInput(LineInput):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        # A dialog may have a use of its own for the space bar.
        return key != "space" and super().check_consume_key(key, character)


class ListDialog(MovingDialog[Answer], Generic[T, Answer]):
    """A list of items. With `search`, which is the placeholder, typing narrows the list."""

    def __init__(
        self,
        controller: Controller,
        title: str,
        items: Sequence[Item[T]] = (),
        *,
        verb: str = "choose",
        search: str = "",
        cursor: int = 0,
        position: Position = Position.CENTRE,
        intro: Sequence[Line] = (),
    ) -> None:
        super().__init__(controller, title, position, intro)
        self.add_class("list")
        self.set_class(bool(search), "searchable")
        self.hint_words = {"accept": verb}
        self.status.display = False
        self.search = _SearchInput(placeholder=search)
        self.menu = Menu()
        self.menu.empty_message = "Nothing matches. Backspace widens the search."
        self._last_search = ""
        self._all_items = items
        self._shown_items = items
        self.show_items(items, cursor)

    def compose_body(self) -> Iterable[Widget]:
        if self.has_class("searchable"):
            yield self.search
        yield self.menu

    def typing_target(self) -> Widget | None:
        return self.search if self.has_class("searchable") else None

    @property
    def current(self) -> T | None:
        """The value under the cursor."""
        return self._shown_items[self.menu.cursor].value if self._shown_items else None

    def show_items(self, items: Sequence[Item[T]], cursor: int = 0) -> None:
        self._all_items = items
        self._shown_items = self.narrowed(items)
        self.menu.show([item.line for item in self._shown_items], cursor)

    def narrowed(self, items: Sequence[Item[T]]) -> Sequence[Item[T]]:
        return matching_items(items, self.search.text)

    def set_search(self, text: str) -> None:
        """Put text in the search box, without searching."""
        self._last_search = text
        self.search.fill(text)

    async def search_changed(self) -> None:
        self.show_items(self._all_items)

    async def on_input_changed(self, message: Input.Changed) -> None:
        if self.search.text != self._last_search:
            self._last_search = self.search.text
            await self.search_changed()

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        self.in_turn(self.action_accept)

    def move(self, move: Move) -> None:
        self.menu.move(move)


class PickDialog(ListDialog[T, T]):
    """Answers with the value of one item."""

    async def action_accept(self) -> None:
        if self._shown_items:
            self.answer.give(self.current)


class SearchTickDialog(ListDialog[T, list[T]]):
    """A long list to search and tick in. It answers with the ticked values, in the order in which they were ticked.

    If no box was touched, Enter answers with just the value under the cursor, so that one is chosen as in any list.
    """

    keys_heading = "In a list with boxes"

    def __init__(
        self,
        controller: Controller,
        title: str,
        items: Sequence[Item[T]] = (),
        *,
        ticked: Iterable[T] = (),
        verb: str = "choose",
        position: Position = Position.CENTRE,
    ) -> None:
        super().__init__(controller, title, verb=verb, search="Type to search", position=position)
        self.ticked = dict.fromkeys(ticked)
        """An ordered set."""
        self._has_touched_boxes = False
        self.menu.is_ticked = lambda position: self._shown_items[position].value in self.ticked
        cursor = next((position for position, item in enumerate(items) if item.value in self.ticked), 0)
        self.show_items(items, cursor)

    @property
    def chosen(self) -> list[T]:
        if self._has_touched_boxes and self.ticked:
            return list(self.ticked)
        return [self._shown_items[self.menu.cursor].value] if self._shown_items else []

    def ticks_changed(self) -> None:
        """For a subclass to fill in."""

    def _toggle(self, items: Sequence[Item[T]]) -> None:
        """Tick these or, if they all are ticked, untick them."""
        values = [item.value for item in items]
        if all(value in self.ticked for value in values):
            for value in values:
                del self.ticked[value]
        else:
            self.ticked.update(dict.fromkeys(values))
        self._has_touched_boxes = True
        self.menu.refresh()
        # What is typed next starts a new search.
        self.search.select_all()
        self.ticks_changed()

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        message.prevent_default()
        self.in_turn(self._tick)

    @key("space", "Tick or untick", "With no box touched, enter takes just the line under the cursor", hint="tick")
    async def action_space(self) -> None:
        if self._is_between_words():
            self.search.insert_text_at_cursor(" ")
        else:
            await self._tick()

    def _is_between_words(self) -> bool:
        """Whether a space belongs to what is being typed, as it does after "New" if there is a "New York"."""
        last_word = self.search.text.casefold().rpartition(" ")[2]
        is_typing = bool(last_word) and self.search.selection.is_empty
        return is_typing and any(f"{last_word} " in item.name.casefold() for item in self._shown_items)

    async def _tick(self) -> None:
        self._toggle(self._shown_items[self.menu.cursor : self.menu.cursor + 1])

    def move(self, move: Move) -> None:
        super().move(move)
        self.search.select_all()

    @key("ctrl+a", "Tick all or none", "Of those that the search finds", hint="all")
    async def action_tick_all(self) -> None:
        self._toggle(self._shown_items)

    async def action_accept(self) -> None:
        if self.chosen:
            self.answer.give(self.chosen)


class Choice(Struct, Generic[T], frozen=True):
    value: T
    title: str
    meaning: str = ""


async def choose(controller: Controller, title: str, question: str, choices: Sequence[Choice[T]]) -> T | None:
    """Ask a question that has a few answers. Enter alone takes the first."""
    lines = aligned(([(choice.title, "strong"), (choice.meaning, "muted")] for choice in choices), widest=44)
    items = [Item(choice.value, line) for choice, line in zip(choices, lines, strict=True)]
    return await PickDialog(controller, title, items, intro=[[(question, "")]]).ask()


async def confirm(controller: Controller, title: str, question: str, yes: str, consequence: str = "") -> bool:
    """Ask before doing something. `yes` names it, as in "Replace"."""
    choices = [Choice(True, yes, consequence), Choice(False, "Go back", "Nothing is changed")]
    return bool(await choose(controller, title, question, choices))


async def confirm_replacing(controller: Controller, names: Sequence[str]) -> bool:
    """Ask before these files or tables are written over. With none, there is nothing to ask."""
    if not names:
        return True
    question = f"{', '.join(names)} already {'exists' if len(names) == 1 else 'exist'}."
    return await confirm(controller, "Replace?", question, "Replace", "The old contents are lost")


class TickDialog(MovingDialog[list[int]]):
    """Answers with the positions of the ticked lines or, if there is none, of the line under the cursor."""

    keys_heading = "Among fixes and merges"

    def __init__(
        self,
        controller: Controller,
        title: str,
        lines: Sequence[Line],
        describe_effect: Callable[[list[int]], Awaitable[str]],
        *,
        ticked: Collection[int] = (),
        exclusive: Collection[int] = (),
        position: Position = Position.SIDE,
    ) -> None:
        """At most one of the `exclusive` lines can be ticked."""
        super().__init__(controller, title, position)
        self.add_class("list")
        self.hint_words = {"accept": "apply", "cancel": "cancel"}
        self.menu = TickMenu(lines, ticked, round_boxes=exclusive)
        self._describe_effect = describe_effect
        self._exclusive = set(exclusive)

    def compose_body(self) -> Iterable[Widget]:
        yield self.menu

    @property
    def chosen(self) -> list[int]:
        return sorted(self.menu.selected) if self.menu.selected else [self.menu.cursor]

    async def start(self) -> None:
        self.update_effect()

    def update_effect(self) -> None:
        self.show_status([("Working out the effect…", "muted")])
        self.in_background(self._show_effect)

    async def _show_effect(self) -> None:
        chosen = self.chosen
        effect = await self._describe_effect(chosen)
        if chosen == self.chosen:
            self.show_status([("" if self.menu.selected else "This one: ", "muted"), (effect, "strong")])

    def move(self, move: Move) -> None:
        self.menu.move(move)
        if not self.menu.selected:
            self.update_effect()

    def on_selection_list_selection_toggled(self, message: SelectionList.SelectionToggled[int]) -> None:
        toggled = message.selection_index
        if toggled in self._exclusive:
            for other in self._exclusive - {toggled}:
                self.menu.deselect(other)
        self.update_effect()

    @key("space", "Tick or untick", "The effect follows", hint="tick")
    async def action_tick(self) -> None:
        self.menu.toggle(self.menu.cursor)
        await messages_handled(self.menu)

    @key("a", "Tick all or none", "Last resorts are left out", hint="all")
    async def action_tick_all(self) -> None:
        ordinary = set(range(self.menu.option_count)) - self._exclusive
        if ordinary <= set(self.menu.selected):
            self.menu.deselect_all()
        else:
            for position in ordinary:
                self.menu.select(position)
        self.update_effect()

    async def action_accept(self) -> None:
        self.answer.give(self.chosen)
