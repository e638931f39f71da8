"""What a form is filled in with: a line of text, several lines, or one of a few choices.

All three have `text`, `fill` and `select_all`, and post a `Changed` message.
"""

from collections.abc import Callable, Mapping
from typing import ClassVar

from rich.cells import cell_len
from rich.highlighter import Highlighter
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message
from textual.reactive import Reactive
from textual.widget import Widget
from textual.widgets import Input, TextArea

from rowsift_widgets.lines import LinesVisual
from rowsift_widgets.text import Line, safe

_FEWEST_ROWS = 3
_MOST_ROWS = 8


def _pasted_text(event: events.Paste) -> str:
    return event.text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")


class _Display(Highlighter):
    """Draws an input's value with its secrets hidden and its control characters made visible."""

    def __init__(self, shown_text: Callable[[], str]) -> None:
        self._shown_text = shown_text

    def highlight(self, text: Text) -> None:
        text.plain = safe(self._shown_text())


class LineInput(Input):
    """One line of text."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+z", "undo", "Undo typing", show=False)]
    # Its width does not follow its text, so a keystroke needs no layout.
    virtual_size = Reactive(Size(0, 0))

    def __init__(self, text: str = "", placeholder: str = "", mask: Callable[[str], str] = str) -> None:
        """`mask` hides any secret in the text, and must keep its length."""
        super().__init__(text, safe(placeholder), select_on_focus=False, compact=True)
        self.highlighter = _Display(lambda: mask(self.value))
        self.cursor_blink = False
        self._earlier_values: list[str] = []

    @property
    def text(self) -> str:
        return self.value

    def fill(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)

    def replace(self, text: str, start: int, end: int) -> None:
        self._earlier_values.append(self.value)
        super().replace(text, start, end)

    def action_undo(self) -> None:
        if self._earlier_values:
            self.fill(self._earlier_values.pop())

    def on_paste(self, event: events.Paste) -> None:
        # Textual would keep only the first line, but a cell may have several.
        event.prevent_default()
        self.replace(_pasted_text(event), *sorted(self.selection))


class TextBox(TextArea):
    """Several lines of text. Enter belongs to the form, so Ctrl+J starts a new line."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+j", "new_line", "New line", show=False)]

    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(text, placeholder=safe(placeholder), compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self._fit_height()

    @staticmethod
    def can_hold(text: str) -> bool:
        """Whether the text would come back unchanged. A text area turns every kind of line break into one kind."""
        return "\n".join(text.splitlines()) == text

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def fill(self, text: str) -> None:
        self.load_text(text)
        self._fit_height()
        self.move_cursor(self.document.end)

    def _fit_height(self) -> None:
        self.styles.height = min(max(self.document.line_count, _FEWEST_ROWS), _MOST_ROWS)

    def get_line(self, line_index: int) -> Text:
        # Tabs are left for the text area to expand, since it places the cursor by them.
        pieces = self.document.get_line(line_index).split("\t")
        return Text("\t".join(map(safe, pieces)), end="", no_wrap=True)

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)
        self._fit_height()

    def action_delete_to_start_of_line(self) -> None:
        if self.selection.is_empty:
            super().action_delete_to_start_of_line()
        else:
            self.action_delete_left()

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        self.replace(_pasted_text(event), *self.selection, maintain_selection_offset=False)
        self._fit_height()


class ChoiceInput(Widget, can_focus=True):
    """One of a few choices, set side by side. The arrows, space, its first letters or a click choose another."""

    DEFAULT_CSS = "ChoiceInput { height: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", "Previous choice", show=False),
        Binding("right", "step(1)", "Next choice", show=False),
    ]

    class Changed(Message):
        """Another choice was made."""

    def __init__(self, labels: Mapping[str, str], text: str) -> None:
        """`labels` has the words that are shown for each value."""
        super().__init__()
        self._labels = {**labels}
        self._labels.setdefault(text, text)
        self.text = text
        self._typed_start = ""
        """The letters that have led to the chosen one."""

    def fill(self, text: str) -> None:
        self._typed_start = ""
        self._labels.setdefault(text, text)
        self.text = text
        self.refresh()
        self.post_message(self.Changed())

    def select_all(self) -> None:
        """There is nothing to select: any key replaces the choice."""

    def _values_from_next(self) -> list[str]:
        """Every value, starting after the chosen one and ending with it."""
        values = list(self._labels)
        after = values.index(self.text) + 1
        return values[after:] + values[:after]

    def action_step(self, by: int) -> None:
        values = list(self._labels)
        self.fill(values[(values.index(self.text) + by) % len(values)])

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return character is not None and character.isprintable()

    def on_key(self, event: events.Key) -> None:
        if event.character is None or not event.is_printable:
            return
        letter = event.character.casefold()
        goes_on = bool(self._typed_start) and self._choose(self._typed_start + letter, [self.text, *self._labels])
        if not goes_on:
            self._choose(letter.strip(), self._values_from_next())

    def on_blur(self) -> None:
        self._typed_start = ""

    def _choose(self, start: str, values: list[str]) -> bool:
        """Choose the first of the values that starts like this, and return whether there is one."""
        for value in values:
            if value.casefold().startswith(start) or self._labels[value].casefold().startswith(start):
                self.fill(value)
                self._typed_start = start
                return True
        return False

    def _values_in_sight(self) -> list[str]:
        """The values from the first that leaves room for the chosen one."""
        values = list(self._labels)
        up_to_chosen = values[: values.index(self.text) + 1]
        while len(up_to_chosen) > 1 and sum(map(self._width_of, up_to_chosen)) >= self.size.width:
            up_to_chosen.pop(0)
        return values[values.index(up_to_chosen[0]) :]

    def _width_of(self, value: str) -> int:
        return cell_len(safe(self._labels[value])) + 2

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for value in self._values_in_sight():
            x -= self._width_of(value)
            if x < 0:
                self.fill(value)
                return

    def render(self) -> LinesVisual:
        return LinesVisual(self, [self._line()])

    def _line(self) -> Line:
        chosen = self._labels[self.text]
        if not self.has_focus:
            return [(chosen, "" if self.text else "muted")]
        return [
            (f"‹{chosen}›", "cursor") if value == self.text else (f" {self._labels[value]} ", "muted")
            for value in self._values_in_sight()
        ]


FormInput = LineInput | TextBox | ChoiceInput
