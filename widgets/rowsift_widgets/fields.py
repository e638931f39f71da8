"""A value being typed or chosen. A key changes it at once, so no keystroke can overtake another."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

from rich.cells import cell_len, chop_cells

from rowsift.settings import Setting
from rowsift_widgets.text import Line, Span, clipped, safe, toned

_FEWEST_ROWS, _MOST_ROWS = 3, 8
# Of a longer text, only the stretch around the cursor is laid out.
_STRETCH = 2_000


def rows_for(text: str) -> int:
    """The height of a field for text of several lines."""
    return min(max(text.count("\n") + 1, _FEWEST_ROWS), _MOST_ROWS)


@lru_cache(maxsize=4)
def _row_starts(text: str, width: int) -> list[int]:
    """Rows end at line breaks, and otherwise between words where they can."""
    starts, room = [0], width
    for word in re.finditer(r"[^ \n]*[ \n]|[^ \n]+", text):
        at = word.start()
        for piece in chop_cells(safe(word[0]), width):
            if cell_len(piece) > room:
                starts.append(at)
                room = width
            at, room = at + len(piece), room - cell_len(piece)
        if word[0].endswith("\n"):
            starts.append(at)
            room = width
    return starts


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
    line_end: str = "↵"
    """What a line break is drawn as."""
    cursor: int = field(init=False)

    def __post_init__(self) -> None:
        self.cursor = len(self.text)

    @classmethod
    def of(cls, setting: Setting, value: object = None, *, optional: bool = False, placeholder: str = "") -> "Field":
        choices = ("", *setting.kind.choices) if optional and setting.kind.choices else setting.kind.choices
        text = setting.show(value) if value is not None else choices[0] if choices else ""
        hint = placeholder or f"such as {setting.example}"
        rows = rows_for(text) if "\n" in text else 1
        return cls(setting.key, setting.key, text, setting.help, hint, choices, rows, is_fresh=len(text) < 25)

    def set(self, text: str) -> None:
        """Once the field is on the screen, use `Form.fill`, which also repaints it."""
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
        text, cursor = self.masked(self.text), self.cursor if is_current else 0
        start = max(cursor // _STRETCH - 1, 0) * _STRETCH
        text, cursor = text[start : start + 3 * _STRETCH] + " ", cursor - start
        lit = range(len(text) - 1) if self.is_fresh and self.text else range(cursor, cursor + 1)
        rows, has_more = self._rows_in_sight(text, cursor, width)
        drawn = safe(text.replace("\n", self.line_end))
        lines: list[list[Span]] = [
            [(drawn[at], "cursor" if is_current and at in lit else "") for at in row] for row in rows
        ]
        if not self.text:
            lines[0] = [*(lines[0] if is_current else ()), (self.placeholder, "muted")]
        shown = [clipped(one, width) for one in [*lines, *[[]] * self.rows][: self.rows]]
        if has_more:
            shown[-1] = [*clipped(lines[-1], width - 1), ("↓", "accent")]
        return [[(text, f"field {tone}" if is_current else tone) for text, tone in one] for one in shown]

    def _rows_in_sight(self, text: str, cursor: int, width: int) -> tuple[list[range], bool]:
        """The characters of each, and whether more rows follow."""
        if self.rows == 1:
            start = max(cursor - width, 0)
            while start < cursor and cell_len(safe(text[start : cursor + 1])) >= width:
                start += 1
            return [range(start, min(start + 2 * width, len(text)))], False
        starts = _row_starts(text, max(width - 1, 2))
        # Text that is selected whole is there to be read, so it shows from its start.
        top = 0 if self.is_fresh else max(bisect_right(starts, cursor) - self.rows, 0)
        rows = list(map(range, starts, [*starts[1:], len(text)]))
        return rows[top : top + self.rows], top + self.rows < len(rows)

    def _drawn_choices(self, width: int, is_current: bool) -> Line:
        names = [one or self.placeholder for one in self.choices]
        chosen = self.text or self.placeholder
        if not is_current:
            return [(chosen, "" if self.text else "muted")]
        while chosen in names[1:] and cell_len("  ".join(names[: names.index(chosen) + 1])) + 4 > width:
            names.pop(0)
        spans = [(f"‹{name}›", "cursor") if name == chosen else (f" {name} ", "muted") for name in names]
        return [one if one[1] == "cursor" else toned([one], "field")[0] for one in clipped(spans, width)]
