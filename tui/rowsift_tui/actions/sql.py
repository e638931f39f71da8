"""The SQL pane, and the reports that are saved from it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from threading import Event

from textual.widget import Widget

from rowsift.errors import RowsiftError
from rowsift.names import sql_name
from rowsift.profile.parsing import check_report
from rowsift.session.listing import Listing
from rowsift.wording import counted, listed
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Dialog, Position, key
from rowsift_tui.dialogs.forms import Field, prompt
from rowsift_tui.dialogs.lists import Choice, choose, confirm_replacing
from rowsift_tui.screens.panes import Panes
from rowsift_tui.state.worker import on_own_thread
from rowsift_widgets.grid import Grid
from rowsift_widgets.inputs import TextBox
from rowsift_widgets.moves import Move
from rowsift_widgets.sheets import ListingSheet

_ABOUT_TYPING = "Typing replaces it, and → lets you change it."


@command(
    "SQL",
    keys="Q",
    help="Query the tables clean and rejected, and save reports",
    also="query, select, report, aggregate",
    group=Group.LOOKING,
)
async def open_sql(controller: Controller) -> None:
    last_typed = controller.workbench.last_typed.get("sql")
    sql = last_typed["sql"] if last_typed else _first_query(controller.panes)
    await SqlDialog(controller, sql).ask()


def _first_query(panes: Panes) -> str:
    """A count of the values in a column of text, if possible the cursor's."""
    text_columns = [column for column in (panes.column, *panes.result.columns) if column.kept and column.type == "text"]
    column = text_columns[0] if text_columns else panes.column
    if not column.kept:
        return "SELECT * FROM clean"
    return f"SELECT {sql_name(column.title)}, count(*) AS rows FROM clean GROUP BY 1 ORDER BY 2 DESC"


class SqlDialog(Dialog[None]):
    keys_heading = "In the SQL pane"

    def __init__(self, controller: Controller, sql: str) -> None:
        super().__init__(controller, "SQL", Position.FULL)
        self.hint_words = {"accept": "run"}
        self.box = TextBox(sql, placeholder="SELECT …")
        self.grid = Grid()
        self.grid.show(None, empty_message=f"enter runs the query. {_ABOUT_TYPING}")
        columns = listed(list(controller.panes.result.plan.titles.values()), 30)
        self._tables_line = [(f"Tables: clean, rejected. Columns: {columns}", "muted")]

    def compose_body(self) -> Iterable[Widget]:
        yield self.box
        yield self.grid

    def typing_target(self) -> Widget:
        return self.box

    async def start(self) -> None:
        self.box.select_all()
        self.show_status(self._tables_line)

    def on_grid_clicked(self, click: Grid.Clicked) -> None:
        self.grid.go_to_click(click)

    async def action_accept(self) -> None:
        self.controller.workbench.last_typed["sql"] = {"sql": self.box.text}
        # Now, and not with the answer, so that what is typed next does the same however long the query takes.
        self.box.select_all()
        self.grid.show(None, empty_message="Running… esc stops it.")
        self.show_status(self._tables_line)
        self.controller.queue.cancel_background(self)
        self.in_background(partial(self._show_answer, self.box.text))

    async def _show_answer(self, sql: str) -> None:
        result = self.controller.panes.result
        stop = Event()
        try:
            listing = await on_own_thread(lambda: Listing(result.query(sql, stop)))
        except RowsiftError:
            self.box.move_cursor(self.box.selection.end)
            self.grid.show(None, empty_message="Correct the query, and press enter.")
            raise
        finally:
            stop.set()
        sheet = ListingSheet(listing, bars=True)
        self.grid.show(sheet, empty_message="No row matches. Change the query and press enter.")
        self.show_status([(counted(len(listing), "row"), "good"), (f" from this query. {_ABOUT_TYPING}", "muted")])

    @key("up", "Up", "In the answer")
    async def action_up(self) -> None:
        self.grid.move(Move.UP)

    @key("down", "Down", "In the answer")
    async def action_down(self) -> None:
        self.grid.move(Move.DOWN)

    @key("pageup", "Page up", "In the answer")
    async def action_previous_page(self) -> None:
        self.grid.move(Move.PAGE_UP)

    @key("pagedown", "Page down", "In the answer")
    async def action_next_page(self) -> None:
        self.grid.move(Move.PAGE_DOWN)

    @key("shift+tab", "Previous column", "In the answer")
    async def action_left(self) -> None:
        self.grid.move(Move.LEFT)

    @key("tab", "Next column", "In the answer", hint="column")
    async def action_right(self) -> None:
        self.grid.move(Move.RIGHT)

    @key("ctrl+s", "Save as report", "In the profile, for rowsift run --reports", hint="save as report")
    async def action_save_report(self) -> None:
        controller = self.controller
        result = controller.panes.result
        sql = self.box.text
        # A query that fails here would fail every replay.
        stop = Event()
        with controller.queue.interruptible(stop.set, "escape", "ctrl+c"):
            await controller.work(lambda: result.query(sql, stop))

        field = Field("name", "Name", help="It is kept in the profile, and rowsift run --reports writes it as CSV.")
        submit = partial(_save_report, controller, sql)
        name = await prompt(controller, "Save as report", field, submit, verb="save", position=Position.CENTRE)
        if name:
            self.show_status([(f"The profile now holds the report {name}.", "good")])

    @key("ctrl+o", "Open a report", "One that the profile holds", hint="reports")
    async def action_open_report(self) -> None:
        reports = self.controller.profile.reports
        if not reports:
            raise RowsiftError("The profile has no reports", "ctrl+s saves this query as one.")
        choices = [Choice(sql, name, " ".join(sql.split())) for name, sql in reports.items()]
        sql = await choose(self.controller, "Reports", "Choose a report to run.", choices)
        if sql:
            self.box.fill(sql)
            await self.action_accept()


async def _save_report(controller: Controller, sql: str, name: str) -> str | None:
    profile = controller.profile
    reports = profile.reports.with_item(name, check_report(name, sql))
    if name in profile.reports and not await confirm_replacing(controller, [f"The report {name}"]):
        return None
    await controller.change(f"Saved the report {name}", lambda _: replace(profile, reports=reports))
    return name
