"""The SQL pane, and the reports that are saved from it."""

from collections.abc import Iterable
from functools import partial
from threading import Event

from textual.widget import Widget

from rowsift.errors import RowsiftError
from rowsift.names import sql_name
from rowsift.profile.parsing import check_report
from rowsift.session.listing import Listing
from rowsift.structs import replace
from rowsift.wording import counted, listed
from rowsift_tui.actions.export_shown import Exportable, export_shown, query_command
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
from rowsift_widgets.text import Line

_ABOUT_TYPING = "Typing replaces it, and → lets you change it."


@command(
    "SQL",
    keys="Q",
    help="Query the tables clean and rejected, and save reports",
    also="query, select, report",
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
        self._last_answer: dict[str, Listing] = {}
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
        self._last_answer = {sql: listing}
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
        sql = self.box.text
        # A query that fails here would fail every replay.
        await self._whole_answer(sql)
        saved = await ask_to_save_report(controller, sql)
        if saved:
            self.show_status(saved)

    @key("ctrl+x", "Export", "The answer to this query", hint="export")
    async def action_export(self) -> None:
        sql = self.box.text
        listing = await self._whole_answer(sql)
        what = f"the {counted(len(listing), 'row')} that this query gives"
        exportable = Exportable(listing, what, query_command(self.controller, sql))
        written = await export_shown(self.controller, "answer", exportable)
        if written:
            self.show_status(written)

    async def _whole_answer(self, sql: str) -> Listing:
        """Run a query while other keys wait, unless it has just been run."""
        if sql in self._last_answer:
            return self._last_answer[sql]
        result = self.controller.panes.result
        stop = Event()
        with self.controller.queue.interruptible(stop.set, "escape", "ctrl+c"):
            return await self.controller.work(lambda: Listing(result.query(sql, stop)))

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


async def ask_to_save_report(controller: Controller, sql: str) -> Line:
    """Keep a query in the profile. Returns a line that says so, which is empty if the user backs out."""
    field = Field("name", "Name", help="It is kept in the profile, and rowsift run --reports writes it as CSV.")
    submit = partial(_save_report, controller, sql)
    name = await prompt(controller, "Save as report", field, submit, verb="save", position=Position.CENTRE)
    return [(f"The profile now holds the report {name}.", "good")] if name else []


async def _save_report(controller: Controller, sql: str, name: str) -> str | None:
    profile = controller.profile
    reports = profile.reports.with_item(name, check_report(name, sql))
    if name in profile.reports and not await confirm_replacing(controller, [f"The report {name}"]):
        return None
    await controller.change(f"Saved the report {name}", lambda _: replace(profile, reports=reports))
    return name
