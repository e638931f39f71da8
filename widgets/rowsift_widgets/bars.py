"""The lines above and below the panes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual import events
from textual.message import Message

from rowsift.blocks import Progress
from rowsift.pipeline.tally import Counts
from rowsift.wording import counted
from rowsift_widgets.canvas import Canvas
from rowsift_widgets.text import Line, Span, shares, spread, width_of

_WIDEST_METER = 36


def progress_line(progress: Progress, width: int = 24) -> list[Span]:
    if not progress.total:
        return [(f"{progress.doing}…", "accent")]
    done = min(progress.done / progress.total, 1)
    filled = round(done * width)
    return [
        (f"{progress.doing} ", "accent"),
        ("━" * filled, "accent"),
        ("─" * (width - filled), "frame"),
        (f" {done:.0%}", ""),
    ]


class Masthead(Canvas):
    """What is open, and the count line."""

    DEFAULT_CSS = "Masthead { height: 2; padding: 0 1; }"
    _source: Line = ()
    _profile: Line = ()
    _counts: Counts | None = None
    _loading: Progress | None = None

    def show(self, source: Line, profile: Line, counts: Counts | None, loading: Progress | None) -> None:
        self._source, self._profile, self._counts, self._loading = source, profile, counts, loading
        self.refresh()

    def line(self, y: int, width: int) -> Line:
        if y == 0:
            return spread(self._source, [(" ", ""), *self._profile], width)
        if self._loading:
            so_far = f"{self._counts.read:,} rows so far" if self._counts else ""
            return spread([(so_far, "strong")], progress_line(self._loading), width)
        return _count_line(self._counts, width) if self._counts else ()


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
    room = min(width - width_of(line) - 13, _WIDEST_METER)
    if room < 5 or not counts.read:
        return line
    clean, rejected, dropped = shares((counts.clean, counts.rejected, counts.dropped), room)
    # Rounded down, so that 100% means every row.
    percent = f" {counts.clean * 100 // counts.read}% clean"
    return spread(line, [("━" * clean, "good"), ("╍" * rejected, "bad"), ("─" * dropped, "warn"), (percent, "")], width)


class Hint(NamedTuple):
    key: str
    title: str
    rank: int


class KeyBar(Canvas):
    """The keys that apply now. When they do not all fit, the lowest ranks stay."""

    DEFAULT_CSS = "KeyBar { height: 1; padding: 0 1; }"

    @dataclass
    class Pressed(Message):
        position: int

    _hints: Sequence[Hint] = ()

    def show(self, hints: Sequence[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def _fitting(self) -> list[tuple[int, Line]]:
        fitting: list[tuple[int, Line]] = []
        room = self.size.width + 2
        for at, hint in sorted(enumerate(self._hints), key=lambda pair: pair[1].rank):
            if width_of(line := [(hint.key, "key"), (f" {hint.title}  ", "")]) <= room:
                fitting.append((at, line))
                room -= width_of(line)
        return sorted(fitting)

    def line(self, y: int, width: int) -> Line:
        return [span for _, hint in self._fitting() for span in hint]

    def on_click(self, event: events.Click) -> None:
        x = event.x - self.gutter.left
        for position, hint in self._fitting():
            if (x := x - width_of(hint)) < 0:
                self.post_message(self.Pressed(position))
                return
