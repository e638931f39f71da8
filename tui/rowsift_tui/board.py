"""The one screen: its widgets, and where they go."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from rowsift_widgets.bars import KeyBar, Masthead
from rowsift_widgets.canvas import Box, Prose
from rowsift_widgets.grid import Grid
from rowsift_widgets.menu import Menu

PROBLEMS, CLEAN, REJECTED = range(3)
_NARROW = 100


class Board(Screen[None]):
    VERTICAL_BREAKPOINTS = [(0, "short"), (30, "tall")]  # noqa: RUF012
    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self._arranged: tuple[object, ...] = ()
        self.masthead = Masthead()
        self.problems = Menu(id="problems")
        self.evidence = Prose(wrap=False, id="evidence")
        self.grids = (Grid(id="clean"), Grid(id="rejected"))
        self.inspector = Prose(wrap=False, id="inspector")
        self.message = Prose(id="message")
        self.key_bar = KeyBar()
        self.top = Box(self.problems, self.evidence, id="top")
        self.panes = Box(*self.grids, id="panes")
        self._content = Box(self.masthead, self.top, self.panes, self.inspector, self.message, id="body")

    def compose(self) -> ComposeResult:
        yield self._content
        yield self.key_bar

    def arrange_panes(self, pane: int, is_zoomed: bool, dialogs: Sequence[Widget]) -> None:
        """Only the last dialog shows. One in the band takes the problem list's place, and leaves the panes in sight."""
        is_narrow = self.app.size.width < _NARROW
        # Setting a style lays the screen out again even when nothing changes.
        if self._arranged == (wanted := (pane, is_zoomed, is_narrow, *dialogs)):
            return
        self._arranged = wanted
        for dialog in dialogs:
            dialog.display = dialog is dialogs[-1]
        in_band = bool(dialogs) and dialogs[-1].parent is self.top
        is_shared = in_band and dialogs[-1].has_class("side") and not is_narrow
        self.top.set_class(is_shared, "shared")
        self.top.display = in_band or not is_zoomed or pane == PROBLEMS
        self.inspector.display = not in_band
        self.problems.display = is_shared or not in_band
        self.evidence.display = not in_band and not is_narrow
        fills = is_zoomed and pane == PROBLEMS and not in_band
        self.panes.display = not fills
        for widget in (self.top, self.problems, self.evidence):
            widget.styles.height = "1fr" if fills else None
        self.problems.activate(pane == PROBLEMS and not dialogs)
        for at, grid in enumerate(self.grids, CLEAN):
            grid.display = not is_zoomed or pane in (at, PROBLEMS)
            grid.activate(pane == at, has_keys=not dialogs)
        self._content.set_class(bool(dialogs) and not in_band, "dimmed")
