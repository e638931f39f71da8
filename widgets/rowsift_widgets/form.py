"""Labelled fields, one under another."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual import events
from textual.geometry import Size

from rowsift_widgets.canvas import Scrolling
from rowsift_widgets.fields import Field
from rowsift_widgets.text import Line, fit


class Form(Scrolling):
    DEFAULT_CSS = "Form { height: auto; }"

    def __init__(self, fields: Sequence[Field]) -> None:
        super().__init__()
        self.fields = fields
        self._rows = self._numbered_rows()

    def _numbered_rows(self) -> list[tuple[int, int]]:
        return [(at, row) for at, field in enumerate(self.fields) for row in range(field.rows)]

    def fill(self, text: str, rows: int | None = None) -> None:
        """Put text in the current field, and perhaps give it another height."""
        field, before = self.current, self._rows
        field.set(text)
        field.rows = rows or field.rows
        self._rows = self._numbered_rows()
        self.refresh(layout=self._rows != before)

    def select(self, is_selected: bool) -> None:
        """While the current field's text is selected, typing replaces it."""
        self.current.is_fresh = is_selected
        self.refresh()

    @property
    def count(self) -> int:
        return len(self.fields)

    @property
    def current(self) -> Field:
        return self.fields[self.cursor]

    @property
    def values(self) -> dict[str, str]:
        return {field.key: field.text for field in self.fields}

    @property
    def first_unfilled(self) -> int | None:
        return next((at for at, field in enumerate(self.fields) if field.is_needed and not field.text.strip()), None)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows)

    def line(self, y: int, width: int) -> Line:
        if self.top + y >= len(self._rows):
            return ()
        at, row = self._rows[self.top + y]
        field, label_width = self.fields[at], min(max(cell_len(one.label) for one in self.fields), width // 3)
        label = fit("" if row else field.label, label_width) + "  " if label_width else ""
        drawn = field.drawn(max(width - cell_len(label), 2), at == self.cursor)
        return [(label, "strong accent" if at == self.cursor else "muted"), *drawn[row]]

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None and self.top + offset.y < len(self._rows):
            self.post_message(self.Clicked(self, self._rows[self.top + offset.y][0]))
