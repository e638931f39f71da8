"""A form's input for ticking several names on one line."""

from collections.abc import Sequence

from textual import events

from rowsift.settings import VALUES
from rowsift_widgets.inputs import ChoiceInput
from rowsift_widgets.lines import LinesVisual
from rowsift_widgets.text import Line, Span, width_of

_MORE_BEFORE = ("… ", "muted")


class TickInput(ChoiceInput):
    """Names with a box each. The arrows or typing find one, and space or a click ticks it.

    Its `text` lists the ticked names as a person would type them. With `needs_one`, the name under the cursor
    stands in while none is ticked.
    """

    def __init__(self, names: Sequence[str], text: str, *, needs_one: bool = False, start_at: str = "") -> None:
        super().__init__({}, text)
        self._ticked: list[str] = VALUES.typed(text)
        self._names = list(dict.fromkeys([*names, *self._ticked]))
        self._needs_one = needs_one
        self._cursor = self._names.index(start_at) if start_at in self._names else 0
        self._typed = ""
        self.text = self._chosen_text()

    def _chosen_text(self) -> str:
        if self._needs_one and not self._ticked:
            return VALUES.shown([self._names[self._cursor]])
        return VALUES.shown([name for name in self._names if name in self._ticked])

    def _follow(self) -> None:
        self.text = self._chosen_text()
        self.refresh()
        self.post_message(self.Changed())

    def fill(self, text: str) -> None:
        self._ticked = VALUES.typed(text)
        self._follow()

    def action_step(self, by: int) -> None:
        self._typed = ""
        self._cursor = (self._cursor + by) % len(self._names)
        self._follow()

    def _toggle(self) -> None:
        name = self._names[self._cursor]
        self._typed = ""
        if name in self._ticked:
            self._ticked.remove(name)
        else:
            self._ticked.append(name)
        self._follow()

    def _find(self, letter: str) -> None:
        """Go to the first name that starts with all that was typed, or else with this letter."""
        for typed in (self._typed + letter, letter):
            found = [position for position, name in enumerate(self._names) if name.casefold().startswith(typed)]
            if found:
                self._typed = typed
                self._cursor = found[0]
                self._follow()
                return

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        if event.character in (" ", ","):
            self._toggle()
        elif event.character and event.is_printable:
            self._find(event.character.casefold())

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        first = self._first_in_sight()
        x = event.x - (width_of([_MORE_BEFORE]) if first else 0)
        for position in range(first, len(self._names)):
            x -= width_of(self._box(position))
            if x < 0:
                self._cursor = position
                self._toggle()
                return

    def _box(self, position: int) -> list[Span]:
        name = self._names[position]
        is_ticked = name in self._ticked
        tone = "strong" if is_ticked else "muted"
        if self.has_focus and position == self._cursor:
            return [(f"‹{'[x]' if is_ticked else '[ ]'} {name}›", "cursor")]
        return [(f" {'[x]' if is_ticked else '[ ]'} {name} ", tone)]

    def _first_in_sight(self) -> int:
        room = self.size.width - width_of([_MORE_BEFORE]) - width_of(self._box(self._cursor)) - 1
        first = self._cursor
        while first and width_of(self._box(first - 1)) <= room:
            first -= 1
            room -= width_of(self._box(first))
        return first

    def render(self) -> LinesVisual:
        return LinesVisual(self, [self._line()])

    def _line(self) -> Line:
        if not self.has_focus:
            return [(self.text, "")] if self.text else [("none", "muted")]
        first = self._first_in_sight()
        boxes = [span for position in range(first, len(self._names)) for span in self._box(position)]
        return [_MORE_BEFORE, *boxes] if first else boxes
