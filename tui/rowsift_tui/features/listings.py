"""The log and the SQL pane."""

from collections.abc import Iterable
from dataclasses import replace
from threading import Event

from textual.widget import Widget

from rowsift.errors import RowsiftError
from rowsift.names import sql_name
from rowsift.profile.parsing import check_report
from rowsift.session.listing import Listing
from rowsift.wording import counted, listed
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.base import Dialog, step_of
from rowsift_tui.dialogs.forms import FormDialog, Values, prompt
from rowsift_tui.dialogs.lists import choose, confirm_replacing
from rowsift_tui.features.looking import show_row
from rowsift_tui.state.worker import on_own_thread
from rowsift_widgets.canvas import Scrolling
from rowsift_widgets.fields import Field, rows_for
from rowsift_widgets.grid import Grid
from rowsift_widgets.sheets import ListingSheet

_TYPING = "Typing replaces it, and → lets you change it."


def _click_in(grid: Grid, click: Scrolling.Clicked) -> None:
    if click.widget is grid:
        grid.go_to(grid.cursor if click.row < 0 else click.row)
        grid.go_to_column(grid.column if click.column is None else click.column)


class LogDialog(Dialog[int]):
    places = ("table", "list", "dialog")

    def __init__(self, desk: Desk, log: Listing) -> None:
        super().__init__(desk, f"Log · {counted(len(log), 'line')}", "full")
        self.hints = {"accept": "go to the row"}
        self._listing, self.grid = log, Grid()
        self.grid.show(ListingSheet(log), empty="No cell was changed, warned about or rejected. esc goes back.")
        self.status.show([(), [("The export dialog and rowsift run --log write this to a file.", "muted")]])

    def parts(self) -> Iterable[Widget]:
        return [self.grid]

    async def press(self, key: str) -> None:
        await self.do_move(step_of(key))

    async def clicked(self, click: Scrolling.Clicked) -> None:
        _click_in(self.grid, click)

    async def do_move(self, step: str) -> None:
        self.grid.move(step)

    async def do_accept(self) -> None:
        self.answer.give(self._listing.row_id(self.grid.cursor))


async def show_log(desk: Desk) -> None:
    result = desk.panes.result
    log = await desk.work(lambda: Listing.of_log(result))
    if (row := await desk.ask(LogDialog(desk, log))) is not None:
        await show_row(desk, row)


class SqlDialog(FormDialog[None]):
    places = ("sql", "dialog")

    def __init__(self, desk: Desk) -> None:
        panes = desk.panes
        texts = (one for one in (panes.column, *panes.result.columns) if one.kept and one.type == "text")
        column = next(texts, panes.column)
        name = sql_name(column.title)
        first = f"SELECT {name}, count(*) AS rows FROM clean GROUP BY 1 ORDER BY 2 DESC"
        sql = desk.bench.last_typed.get("sql", {}).get("sql", first if column.kept else "SELECT * FROM clean")
        help = f"Tables: clean, rejected. Columns: {listed(list(panes.result.plan.titles.values()), 30)}"
        field = Field("sql", "", sql, help, "SELECT …", rows=rows_for(sql), line_end=" ")
        super().__init__(desk, "SQL", [field], self._run_query, verb="run", position="full")
        self.hints = {"accept": "run"}
        self.grid = Grid()
        self.grid.show(None, empty=f"enter runs the query. {_TYPING}")

    def parts(self) -> Iterable[Widget]:
        return [self.form, self.grid]

    async def _run_query(self, values: Values) -> None:
        result, stop = self.desk.panes.result, Event()
        self.desk.bench.last_typed["sql"] = values
        # Now, not with the answer, so that what is typed next does the same however long the query takes.
        self.form.select(True)
        self.grid.show(None, empty="Running… esc stops it.")

        async def answer() -> None:
            try:
                listing = await on_own_thread(lambda: Listing(result.query(values["sql"], stop)))
            except RowsiftError:
                self.form.select(False)
                self.grid.show(None, empty="Correct the query, and press enter.")
                raise
            finally:
                stop.set()
            self.grid.show(ListingSheet(listing, bars=True), empty="No row matches. Change the query and press enter.")
            self.status.show([(), [(counted(len(listing), "row"), "good"), (f" from this query. {_TYPING}", "muted")]])

        self.follow(answer)

    async def clicked(self, click: Scrolling.Clicked) -> None:
        _click_in(self.grid, click)

    async def do_scroll(self, step: str) -> None:
        self.grid.move(step)

    async def do_save(self) -> None:
        desk, sql, result = self.desk, self.form.current.text, self.desk.panes.result
        stop = Event()
        with desk.turns.interruptible(stop.set, "escape", "ctrl+c"):
            await desk.work(lambda: result.query(sql, stop))

        async def submit(name: str) -> str | None:
            profile = desk.bench.profile
            reports = profile.reports.with_item(name, check_report(name, sql))
            if not await confirm_replacing(desk, [f"The report {name}"] if name in profile.reports else []):
                return None
            await desk.change(f"Saved the report {name}", lambda _: replace(profile, reports=reports))
            return name

        field = Field("name", "Name", help="It is kept in the profile, and rowsift run --reports writes it as CSV.")
        if name := await prompt(desk, "Save as report", field, submit, verb="save", position="centre"):
            self.status.show([(), [(f"The profile now holds the report {name}.", "good")]])

    async def do_reports(self) -> None:
        if not (reports := self.desk.bench.profile.reports):
            raise RowsiftError("The profile has no reports", "ctrl+s saves this query as one.")
        options = ((sql, name, " ".join(sql.split())) for name, sql in reports.items())
        if sql := await choose(self.desk, "Reports", "Choose a report to run.", *options):
            self.form.fill(sql, rows_for(sql))
            await self.do_accept()


async def ask_sql(desk: Desk) -> None:
    await desk.ask(SqlDialog(desk))
