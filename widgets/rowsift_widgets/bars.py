"""The lines above and below the panes."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct
from textual import events
from textual.message import Message
from textual.widget import Widget

from rowsift.blocks import Progress
from rowsift.pipeline.tally import Counts
from rowsift.wording import counted
from rowsift_widgets.lines import LinesVisual
from rowsift_widgets.text import BLANK, Line, shares, spread, width_of

_PROGRESS_WIDTH = 24
_NARROWEST_METER = 5
_WIDEST_METER = 36
_ROOM_BESIDE_METER = len("  ") + len(" 100% clean")


def progress_line(progress: Progress) -> Line:
    if not progress.total:
        return [(f"{progress.doing}…", "accent")]
    fraction = min(progress.done / progress.total, 1)
    filled = round(fraction * _PROGRESS_WIDTH)
    return [
        (f"{progress.doing} ", "accent"),
        ("━" * filled, "accent"),
        ("─" * (_PROGRESS_WIDTH - filled), "frame"),
        (f" {fraction:.0%}", ""),
    ]


class Masthead(Widget):
    """What is open, and under it the count line, or the progress of loading."""

    DEFAULT_CSS = "Masthead { height: 2; padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._source = BLANK
        self._profile = BLANK
        self._counts: Counts | None = None
        self._progress: Progress | None = None

    def show(self, source: Line, profile: Line, counts: Counts | None, progress: Progress | None) -> None:
        if (source, profile, counts, progress) == (self._source, self._profile, self._counts, self._progress):
            return
        self._source = source
        self._profile = profile
        self._counts = counts
        self._progress = progress
        self.refresh()

    def render(self) -> LinesVisual:
        width = self.size.width
        first_line = spread(self._source, [(" ", ""), *self._profile], width)
        return LinesVisual(self, [first_line, self._second_line(width)])

    def _second_line(self, width: int) -> Line:
        if self._progress:
            so_far = f"{self._counts.read:,} rows so far" if self._counts else ""
            return spread([(so_far, "strong")], progress_line(self._progress), width)
        if self._counts:
            return _count_line(self._counts, width)
        return BLANK


def _count_line(counts: Counts, width: int) -> Line:
    line = [
        (counted(counts.read, "row"), "strong"),
        (" = ", "muted"),
        (f"{counts.clean:,} clean", "strong good"),
        (" + ", "muted"),
        (f"{counts.rejected:,} rejected", "strong bad" if counts.rejected else "muted"),
        (" + ", "muted"),
        (f"{counts.dropped:,} dropped", "strong warn" if counts.dropped else "muted"),
    ]
    meter_width = min(width - width_of(line) - _ROOM_BESIDE_METER, _WIDEST_METER)
    if meter_width < _NARROWEST_METER or not counts.read:
        return line
    clean, rejected, dropped = shares((counts.clean, counts.rejected, counts.dropped), meter_width)
    # Rounded down, so that 100% means every row.
    percent = counts.clean * 100 // counts.read
    meter = [("━" * clean, "good"), ("╍" * rejected, "bad"), ("─" * dropped, "warn"), (f" {percent}% clean", "")]
    return spread(line, meter, width)


class Hint(Struct, frozen=True):
    """A key in the footer."""

    key: str
    """Its name, as in a binding."""
    shown_key: str
    word: str
    rank: int = 0
    """When the hints do not all fit, those with the lowest ranks stay."""

    @property
    def line(self) -> Line:
        return [(self.shown_key, "key"), (f" {self.word}  ", "")]


class KeyBar(Widget):
    """The keys that apply now. Unlike Textual's footer, it keeps the most needed ones when it is narrow."""

    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; padding: 0 1; background: $background; }"

    @dataclass
    class Pressed(Message):
        key: str

    def __init__(self, hints: Sequence[Hint] = ()) -> None:
        super().__init__()
        self._hints = hints

    def show(self, hints: Sequence[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def _hints_that_fit(self) -> list[Hint]:
        # The gap after the last hint needs no room.
        room = self.size.width + 2
        kept = set()
        for hint in sorted(self._hints, key=lambda hint: hint.rank):
            if width_of(hint.line) <= room:
                kept.add(hint)
                room -= width_of(hint.line)
        return [hint for hint in self._hints if hint in kept]

    def render(self) -> LinesVisual:
        line = [span for hint in self._hints_that_fit() for span in hint.line]
        return LinesVisual(self, [line])

    def on_click(self, event: events.Click) -> None:
        x = event.x - self.gutter.left
        for hint in self._hints_that_fit():
            x -= width_of(hint.line)
            if x < 0:
                self.post_message(self.Pressed(hint.key))
                return
