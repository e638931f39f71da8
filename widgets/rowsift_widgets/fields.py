"""A value being typed or chosen. A key changes it at once, so no keystroke can overtake another."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from rich.cells import cell_len

from rowsift.settings import Setting
from rowsift_widgets.text import Line, Span, clipped, safe, toned


@dataclass
class Field:
    key: str
    label: str
    text: str = ""
    help: str = ""
    placeholder: str = ""
    choices: tuple[str, ...] = ()
    rows: int = 1
    masked: Callable[[str], str] = str
    """Hides secrets, and keeps the length."""
    is_fresh: bool = True
    """The whole text is selected, so typing replaces it."""
    is_needed: bool = False
    """While it is empty, the form is unfinished rather than wrong."""
    cursor: int = field(init=False)

    def __post_init__(self) -> None:
        self.cursor = len(self.text)

    @classmethod
    def of(cls, setting: Setting, value: object = None, *, optional: bool = False, placeholder: str = "") -> "Field":
        choices = ("", *setting.kind.choices) if optional and setting.kind.choices else setting.kind.choices
        text = setting.show(value) if value is not None else choices[0] if choices else ""
        hint = placeholder or f"such as {setting.example}"
        return cls(setting.key, setting.key, text, setting.help, hint, choices, is_fresh=len(text) < 25)

    def set(self, text: str) -> None:
        self.text, self.cursor = text, len(text)

    def type(self, typed: str) -> None:
        if self.choices:
            after = self.choices.index(self.text) + 1 if self.text in self.choices else 0
            onward = (*self.choices[after:], *self.choices[:after])
            self.text = next((one for one in onward if one.startswith(typed.strip())), self.text)
        else:
            self._replace(self.cursor, self.cursor, typed)

    def press(self, key: str) -> None:
        if self.choices:
            if key in ("left", "right"):
                at = self.choices.index(self.text) if self.text in self.choices else 0
                self.text = self.choices[(at + (1 if key == "right" else -1)) % len(self.choices)]
            return
        at, end = self.cursor, len(self.text)
        word_start = len(re.sub(r"\w*\W*$", "", self.text[:at][-200:], count=1)) + max(at - 200, 0)
        word_end = end - len(re.sub(r"^\W*\w*", "", self.text[at:]))
        moves = {"left": at - 1, "right": at + 1, "ctrl+left": word_start, "ctrl+right": word_end}
        moves |= {"home": 0, "ctrl+a": 0, "end": end, "ctrl+e": end}
        cuts = {"backspace": (max(at - 1, 0), at), "delete": (at, at + 1), "ctrl+w": (word_start, at)}
        cuts |= {"ctrl+u": (0, at), "ctrl+k": (at, end)}
        if key in moves:
            self.cursor, self.is_fresh = max(min(moves[key], end), 0), False
        elif key in cuts:
            self._replace(*cuts[key], "")

    def _replace(self, start: int, stop: int, typed: str) -> None:
        start, stop = (0, len(self.text)) if self.is_fresh else (start, stop)
        self.text, self.cursor, self.is_fresh = self.text[:start] + typed + self.text[stop:], start + len(typed), False

    def drawn(self, width: int, is_current: bool) -> list[Line]:
        """Its `rows` lines, scrolled to the cursor."""
        if self.choices:
            return [self._drawn_choices(width, is_current)]
        text = self.masked(self.text)
        start = max(self.cursor - width * self.rows, 0) if is_current else 0
        text, cursor = safe(text[start : start + 2 * width * self.rows]) + " ", self.cursor - start
        lines: list[list[Span]] = [[]]
        room, cursor_line = width, 0
        if self.rows == 1 and is_current:
            while cursor and cell_len(text[: cursor + 1]) >= width:
                text, cursor = text[1:], cursor - 1
        for at, character in enumerate(text):
            if cell_len(character) > room and self.rows > 1:
                lines.append([])
                room = width
            is_lit = is_current and (at < len(text) - 1 if self.is_fresh and self.text else at == cursor)
            cursor_line = len(lines) - 1 if at == cursor else cursor_line
            lines[-1].append((character, "cursor" if is_lit else ""))
            room -= cell_len(character)
        if not self.text:
            lines[0] = [*(lines[0] if is_current else ()), (self.placeholder, "muted")]
        shown = [*lines[max(cursor_line - self.rows + 1, 0) :], *[[]] * self.rows][: self.rows]
        return [
            [(text, f"field {tone}" if is_current else tone) for text, tone in clipped(one, width)] for one in shown
        ]

    def _drawn_choices(self, width: int, is_current: bool) -> Line:
        names = [one or self.placeholder for one in self.choices]
        chosen = self.text or self.placeholder
        if not is_current:
            return [(chosen, "" if self.text else "muted")]
        while chosen in names[1:] and cell_len("  ".join(names[: names.index(chosen) + 1])) + 4 > width:
            names.pop(0)
        spans = [(f"‹{name}›", "cursor") if name == chosen else (f" {name} ", "muted") for name in names]
        return [one if one[1] == "cursor" else toned([one], "field")[0] for one in clipped(spans, width)]
