"""Keeps the board in step with the scene, and knows where the cursor is."""

from collections.abc import Sequence
from functools import partial

from rowsift.errors import RowsiftError
from rowsift.pipeline.findings import LINE, Cause
from rowsift.session import Result, View
from rowsift.session.result import ColumnInfo
from rowsift_tui import captions
from rowsift_tui.board import CLEAN, PROBLEMS, REJECTED, Board
from rowsift_tui.commands import key_of
from rowsift_tui.state.scene import Scene
from rowsift_widgets.canvas import set_titles
from rowsift_widgets.grid import Grid
from rowsift_widgets.sheets import RowSheet


class Panes:
    def __init__(self, board: Board) -> None:
        self._board = board
        self.shown: Scene | None = None
        self._focus = PROBLEMS
        self.is_zoomed = False
        self.selected: set[int] = set()
        """It ends when other rows come into sight, so that a key never acts on rows that are hidden."""

    @property
    def focus(self) -> int:
        return self._focus

    @focus.setter
    def focus(self, pane: int) -> None:
        if pane != self._focus and self.selected:
            self.selected.clear()
            self.grid.refresh()
        self._focus = pane

    @property
    def scene(self) -> Scene:
        if self.shown is None:
            raise RowsiftError("No table is open", f"{key_of('opening.open_next')} opens a file.")
        return self.shown

    @property
    def result(self) -> Result:
        return self.scene.result

    @property
    def side(self) -> int:
        """The pane of rows in question: the focused one, or the one that holds the chosen problem's rows."""
        if self.focus != PROBLEMS:
            return self.focus - CLEAN
        cause = self.shown.cause if self.shown else None
        return int(cause is not None and (cause.outcome in ("reject", "drop") or not len(self.scene.views[0])))

    @property
    def grid(self) -> Grid:
        return self._board.grids[self.side]

    @property
    def view(self) -> View:
        return self.scene.views[self.side]

    @property
    def column_position(self) -> int:
        return self.grid.column

    @property
    def column(self) -> ColumnInfo:
        if not self.result.columns:
            raise RowsiftError("The source has no columns", f"{key_of('reading.read_options')} changes how it is read.")
        return self.result.columns[self.column_position]

    @property
    def row(self) -> int:
        if not len(self.view):
            raise RowsiftError("There is no row here", "Tab goes to another pane.")
        return self.view.id_at(self.grid.cursor)

    def show(self, scene: Scene) -> None:
        before, board = self.shown, self._board
        self.shown = scene
        if before and before.result.inputs is not scene.result.inputs:
            before, self.selected = None, set()
        if before and before.scope != scene.scope:
            self.selected.clear()
        board.problems.empty = (
            f"No problems. {key_of('exporting.export')} exports, {key_of('rule_editor.open_rules')} adds rules, "
            f"and {key_of('values.show_values')} counts a column's values."
            if scene.result.is_complete
            else "None so far."
        )
        board.problems.show_fitted(partial(captions.problem_lines, scene.entries), scene.position)
        set_titles(board.problems, f"1 Problems {len(scene.entries) or ''}".strip())
        outlook = scene.outlook
        for side, (grid, view) in enumerate(zip(board.grids, scene.views, strict=True)):
            sheet = RowSheet(view, raw=outlook.raw, why=bool(side), first_cause=scene.cause, sort=outlook.sort)
            grid.selected = self.selected
            grid.show(sheet, self._kept_cursor(before, side), empty=captions.empty_pane(scene, side))
            set_titles(grid, *captions.pane_titles(scene, side))
        is_new = not before or before.entry is None or before.entry.column != (scene.entry and scene.entry.column)
        was_narrowed = before and before.outlook.is_narrowed
        if scene.entry and outlook.is_narrowed and self.focus == PROBLEMS and (is_new or not was_narrowed):
            self.reveal(scene.entry.columns)

    def show_nothing(self, message: str) -> None:
        self.shown, self.selected, board = None, set(), self._board
        board.problems.empty = message
        board.problems.show(())
        for widget, title in zip((board.problems, *board.grids), ("1 Problems", "2 Clean", "3 Rejected"), strict=True):
            set_titles(widget, title)
        for grid in board.grids:
            grid.show(None)

    def _kept_cursor(self, before: Scene | None, side: int) -> int:
        """On the same row if it is still there, and otherwise on the next."""
        view, cursor = self.scene.views[side], self._board.grids[side].cursor
        if not before or not len(before.views[side]) or not len(view) or before.outlook.sort != self.scene.outlook.sort:
            return 0
        if self.focus == PROBLEMS and (not cursor or (side and before.cause != self.scene.cause)):
            return 0
        row = before.views[side].id_at(cursor)
        return view.position_of(row) if view.order is None or view.has(row) else cursor

    def reveal(self, columns: Sequence[str]) -> None:
        """Scroll both panes to the first of these columns that there is."""
        positions = self.result.plan.positions
        self.go_to_column(next((positions[name] for name in columns if name in positions), 0))

    def go_to_column(self, position: int) -> None:
        for grid in self._board.grids:
            grid.go_to_column(position)

    def go_to_row(self, row: int) -> bool:
        """Focus the pane that shows a row, if one does."""
        for pane, view, grid in zip((CLEAN, REJECTED), self.scene.views, self._board.grids, strict=True):
            if view.has(row):
                self.focus = pane
                grid.go_to(view.position_of(row))
                return True
        return False

    def cause_at_cursor(self) -> Cause | None:
        """The row's problem that the user most likely means."""
        causes = self.view.page(self.grid.cursor, self.grid.cursor + 1, ())[0].causes if len(self.view) else ()
        here = [cause for cause in causes if cause.column == LINE or self.column.name in cause.cells]
        candidates = here or causes
        return self.scene.cause if self.scene.cause in candidates else next(iter(candidates), None)
