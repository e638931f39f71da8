"""Keeps the main screen in step with the view model, and knows where the cursor is."""

from collections.abc import Sequence

from rowsift.errors import RowsiftError
from rowsift.pipeline.findings import LINE, Cause
from rowsift.session import Result, Selection, View
from rowsift.session.result import ColumnInfo
from rowsift_tui.screens import captions
from rowsift_tui.screens.main_screen import NARROW_BELOW, Arrangement, Band, MainScreen, Pane
from rowsift_tui.state.view_model import ViewModel
from rowsift_widgets.grid import Grid
from rowsift_widgets.lines import set_titles
from rowsift_widgets.sheets import ViewSheet

_AROUND_A_PROBLEM = 5
"""The list's frame, the cursor's mark and the scroll bar."""


class Panes:
    def __init__(self, screen: MainScreen) -> None:
        self._screen = screen
        self._focus = Pane.PROBLEMS
        self.shown: ViewModel | None = None
        """None while no table is open."""
        self.is_zoomed = False
        self.band: Band | None = None
        self.selected = Selection()
        """It is emptied when other rows come into sight, so that a key never acts on rows that are hidden."""

    # Where the cursor is

    @property
    def focus(self) -> Pane:
        return self._focus

    @focus.setter
    def focus(self, pane: Pane) -> None:
        if pane is not self._focus:
            self.clear_selection()
        self._focus = pane

    def select(self, selection: Selection) -> None:
        self.selected = selection
        for grid in self._screen.grids.values():
            grid.selected = selection
            grid.refresh()

    def clear_selection(self) -> None:
        if self.selected:
            self.select(Selection())

    @property
    def model(self) -> ViewModel:
        if self.shown is None:
            raise RowsiftError("No table is open", "o opens a file.")
        return self.shown

    @property
    def result(self) -> Result:
        return self.model.result

    @property
    def rows_pane(self) -> Pane:
        """The pane of rows in question: the focused one, or else the one that holds the chosen problem's rows."""
        if self.focus is not Pane.PROBLEMS:
            return self.focus
        if self.shown is None:
            return Pane.CLEAN
        cause = self.shown.narrowed_to
        is_rejecting = cause is not None and cause.outcome in ("reject", "drop")
        return Pane.REJECTED if is_rejecting or self._folded_pane() is Pane.CLEAN else Pane.CLEAN

    @property
    def grid(self) -> Grid:
        return self._screen.grids[self.rows_pane]

    @property
    def view(self) -> View:
        return _view_in(self.model, self.rows_pane)

    def view_in(self, pane: Pane) -> View:
        return _view_in(self.model, pane)

    @property
    def column_position(self) -> int:
        return self.grid.cursor_column

    @property
    def column(self) -> ColumnInfo:
        if not self.result.columns:
            raise RowsiftError("The source has no columns", "O changes how it is read.")
        return self.result.columns[self.column_position]

    @property
    def row(self) -> int:
        """The id of the row under the cursor."""
        if not len(self.view):
            raise RowsiftError("There is no row here", "Tab goes to another pane.")
        return self.view.id_at(self.grid.cursor_row)

    def cause_at_cursor(self) -> Cause | None:
        """Of the row's problems, the one that the user most likely means."""
        if not len(self.view):
            return None
        position = self.grid.cursor_row
        causes = list(self.view.page(position, position + 1, ())[0].causes)
        in_this_cell = [cause for cause in causes if cause.column == LINE or self.column.name in cause.cells]
        candidates = in_this_cell if in_this_cell else causes
        if self.model.narrowed_to in candidates:
            return self.model.narrowed_to
        return candidates[0] if candidates else None

    # Moving it

    def focus_rows(self) -> None:
        self.focus = self.rows_pane

    def go_to_column(self, position: int) -> None:
        for grid in self._screen.grids.values():
            grid.go_to_column(position)

    def reveal(self, columns: Sequence[str]) -> None:
        """Go to the first of these columns that there is."""
        positions = self.result.plan.positions
        self.go_to_column(next((positions[name] for name in columns if name in positions), 0))

    def go_to_row(self, row: int) -> bool:
        """Go to a row in whichever pane shows it, and return whether one does."""
        for pane, grid in self._screen.grids.items():
            view = self.view_in(pane)
            if view.has(row):
                self.focus = pane
                grid.go_to_row(view.position_of(row))
                return True
        return False

    # Showing

    def show(self, model: ViewModel) -> None:
        previous = self.shown
        self.shown = model
        if previous and previous.result.inputs is not model.result.inputs:
            previous = None
        if previous is None or not previous.has_same_scope_as(model):
            self.clear_selection()
        for pane in self._screen.grids:
            self._show_rows(pane, previous)
        if model.problem and self.focus is Pane.PROBLEMS and _has_moved_to_other_column(previous, model):
            self.reveal(model.problem.columns)

    def show_nothing(self, message: str) -> None:
        self.shown = None
        self.clear_selection()
        self._screen.problems.empty_message = message
        self._screen.problems.show([])
        set_titles(self._screen.problems, "1 Problems")
        for pane, grid in self._screen.grids.items():
            grid.show(None)
            set_titles(grid, f"{pane.value} {pane.name.title()}")

    def arrange(self, *, has_dialog: bool) -> None:
        """Share out the room, and write the titles and the problem list, which depend on it."""
        model = self.shown
        has_nothing_to_report = model is not None and not model.problems and not captions.source_notes(model.result)
        folded = self._folded_pane()
        self._screen.share_room(
            Arrangement(self.focus, self.is_zoomed, has_dialog, self.band, folded, has_nothing_to_report)
        )
        if model is None:
            return
        self._show_problems(model, has_nothing_to_report)
        for pane, grid in self._screen.grids.items():
            status = _status_in(model, pane)
            title = captions.pane_title(model, pane.value, status, grid.row_count)
            if grid.has_class("folded"):
                title = f" {title} · {captions.empty_pane_message(model, pane.value, status)} "
            set_titles(grid, title, captions.pane_subtitle(model))

    def _folded_pane(self) -> Pane | None:
        """The pane of rows that is empty while the other is not."""
        if self.shown is None:
            return None
        empty = [pane for pane in self._screen.grids if not len(self.view_in(pane))]
        return empty[0] if len(empty) == 1 else None

    def _show_problems(self, model: ViewModel, is_folded: bool) -> None:
        problems = self._screen.problems
        problems.empty_message = captions.no_problems_message(model.result)
        problems.show(captions.problem_lines(model.problems, self._problem_width()), model.problem_position)
        title = f"1 Problems {len(model.problems)}" if model.problems else "1 Problems"
        set_titles(problems, title, captions.source_facts(model.result) if is_folded else "")

    def _problem_width(self) -> int:
        width = self._screen.app.size.width
        if width >= NARROW_BELOW:
            width = width * 2 // 5 if self.band else width // 2
        return width - _AROUND_A_PROBLEM

    def _show_rows(self, pane: Pane, previous: ViewModel | None) -> None:
        model = self.model
        sheet = ViewSheet(
            self.view_in(pane),
            as_read=model.options.as_read,
            with_reasons=pane is Pane.REJECTED,
            chosen_cause=model.narrowed_to,
            sort=model.options.sort,
        )
        grid = self._screen.grids[pane]
        message = captions.empty_pane_message(model, pane.value, _status_in(model, pane))
        grid.show(sheet, self._kept_position(pane, previous), empty_message=message)

    def _kept_position(self, pane: Pane, previous: ViewModel | None) -> int:
        """Where a pane's cursor goes: to the same row if it is still there, and otherwise to the next."""
        if previous is None or previous.options.sort != self.model.options.sort:
            return 0
        old_view = _view_in(previous, pane)
        view = self.view_in(pane)
        if not len(old_view) or not len(view):
            return 0
        position = self._screen.grids[pane].cursor_row
        has_other_problem = pane is Pane.REJECTED and previous.narrowed_to != self.model.narrowed_to
        if self.focus is Pane.PROBLEMS and (position == 0 or has_other_problem):
            return 0
        row = old_view.id_at(position)
        is_gone_from_sorted_rows = view.order is not None and not view.has(row)
        return position if is_gone_from_sorted_rows else view.position_of(row)


def _view_in(model: ViewModel, pane: Pane) -> View:
    return model.rejected if pane is Pane.REJECTED else model.clean


def _status_in(model: ViewModel, pane: Pane) -> str:
    return model.rejected_status if pane is Pane.REJECTED else "clean"


def _has_moved_to_other_column(previous: ViewModel | None, model: ViewModel) -> bool:
    """Whether the panes have just been narrowed to a problem in another column than before."""
    if model.problem is None or not model.options.only_problem_rows:
        return False
    if previous is None or previous.problem is None or not previous.options.only_problem_rows:
        return True
    return previous.problem.column != model.problem.column
