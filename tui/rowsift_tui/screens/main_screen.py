"""The main screen: its widgets, and which of them get the room."""

from enum import Enum

from msgspec import Struct
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import Screen

from rowsift_widgets.bars import KeyBar, Masthead
from rowsift_widgets.grid import Grid
from rowsift_widgets.lines import Lines
from rowsift_widgets.menus import Menu

NARROW_BELOW = 100
TALL_FROM = 30


class Pane(Enum):
    """The three panes, each with the key that goes to it."""

    PROBLEMS = "1"
    CLEAN = "2"
    REJECTED = "3"


class Band(Struct, frozen=True):
    """The room that a dialog takes above the rows, in the problem list's place or beside it."""

    height: int | None
    """None until the dialog has been laid out."""
    is_beside_problems: bool


class Arrangement(Struct, frozen=True):
    focus: Pane = Pane.PROBLEMS
    is_zoomed: bool = False
    has_dialog: bool = False
    band: Band | None = None
    folded: Pane | None = None
    """A pane of rows that is empty, and so is only a strip."""
    has_nothing_to_report: bool = False
    """Whether there are neither problems nor notes on the source."""


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.masthead = Masthead()
        self.problems = Menu(id="problems")
        self.evidence = Lines(wrap=False, id="evidence")
        self.grids = {Pane.CLEAN: Grid(id="clean"), Pane.REJECTED: Grid(id="rejected")}
        self.inspector = Lines(wrap=False, id="inspector")
        self.message = Lines(id="message")
        self.key_bar = KeyBar()
        self._top = Horizontal(self.problems, self.evidence, id="top")
        self._rows = Horizontal(*self.grids.values(), id="rows")

    def compose(self) -> ComposeResult:
        yield self.masthead
        yield self._top
        yield self._rows
        yield self.inspector
        yield self.message
        yield self.key_bar

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # Its styles were kept up to date under the dialog, and working them out again is slow.
        event.refresh_styles = False

    def share_room(self, arrangement: Arrangement) -> None:
        """Set the classes by which workbench.tcss shares out the room."""
        band = arrangement.band
        has_problem_focus = arrangement.focus is Pane.PROBLEMS
        is_zoomed_on_problems = arrangement.is_zoomed and has_problem_focus and band is None
        is_zoomed_on_rows = arrangement.is_zoomed and not has_problem_focus

        self._top.set_class(band is not None, "under-dialog")
        self._top.set_class(band is not None and band.is_beside_problems, "beside-dialog")
        self._top.set_class(is_zoomed_on_problems, "zoomed")
        self._top.set_class(is_zoomed_on_rows and band is None, "hidden")
        self._top.set_class(arrangement.has_nothing_to_report and band is None, "folded")
        self._reserve_band(band)
        self.problems.set_class(has_problem_focus and not arrangement.has_dialog, "active")
        self.inspector.set_class(band is not None, "hidden")

        folded = None if is_zoomed_on_rows else arrangement.folded
        self._rows.set_class(is_zoomed_on_problems, "hidden")
        self._rows.set_class(folded is not None, "stacked")
        for pane, grid in self.grids.items():
            has_focus = pane is arrangement.focus
            grid.set_active(has_focus)
            grid.set_class(has_focus and not arrangement.has_dialog, "active")
            grid.set_class(is_zoomed_on_rows and not has_focus, "hidden")
            grid.set_class(pane is folded, "folded")

    def _reserve_band(self, band: Band | None) -> None:
        height = band.height if band else None
        reserved = self._top.styles.inline.height
        # Setting a style lays the screen out again, even if it is the same.
        if height != (reserved.cells if reserved else None):
            self._top.styles.height = height
